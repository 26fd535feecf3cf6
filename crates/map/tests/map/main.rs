//! Maps real folders.

mod folders;
mod go;
mod hostile;
mod java;
mod javascript;
mod laravel;
mod project;
mod python;
mod rails;
mod rust;
mod selection;
