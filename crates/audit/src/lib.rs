//! A linter for instruction files, and what each client really loads of them.

mod audit;
mod checks;
pub mod context;
mod cues;
mod document;
mod front_matter;
mod guide;
mod json;
mod rule;
mod tree;

pub use crate::audit::{Audit, Options, Side, reads};
pub use crate::checks::commands::script_of;
pub use crate::front_matter::{FrontMatter, skill_description};
pub use crate::json::parse as parse_json;
pub use crate::rule::{RULES, TOKEN_BUDGET};
