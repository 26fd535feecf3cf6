//! Looking after the tool: figures from past runs, and what is wrong here.

pub mod clean;
pub mod doctor;
mod lines;
pub mod plots;
mod records;
pub mod search_path;
pub mod stats;
mod usage;

pub use crate::usage::size;
