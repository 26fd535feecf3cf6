//! The jobs that combine the layers.

pub mod answer;
pub mod audit;
pub mod board;
mod ci;
pub mod config;
mod fast_gate;
mod fix;
mod gitignore;
mod hooks;
pub mod refusals;
mod report;
mod sensors;
pub mod stack;
mod survey;
pub mod wire;
mod workspace;
pub mod wrap;

pub use crate::fast_gate::Silence;
pub use crate::fix::{Fix, FixError, GUIDE_PARTS, Options};
pub use crate::hooks::{Caller, Installation};
pub use crate::report::REPORT_FILE;
pub use crate::survey::{Depth, Survey};
pub use crate::workspace::Workspace;
