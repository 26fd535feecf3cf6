//! Every command in these tests is text to judge. None is run.

#![allow(clippy::unwrap_used)]

mod commands;
mod files;
mod git;
mod limits;
mod policy;
mod world;
