//! Findings in each output format.

pub mod excerpts;
pub mod github;
pub mod sarif;
