//! The jobs that combine the layers.

mod ci;
mod fix;
mod gitignore;
mod report;
mod survey;
pub mod wrap;

pub use crate::fix::{Fix, FixError, Options};
pub use crate::report::REPORT_FILE;
pub use crate::survey::{Depth, Survey};
