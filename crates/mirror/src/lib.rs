//! The board's mirrors. [`sync`] holds every rule; an adapter only implements [`Mirror`].

mod block;
mod card;
mod checklist;
mod engine;
mod error;
mod fields;
mod mirror;
mod tracker;
mod vault;

pub use crate::card::Card;
pub use crate::checklist::Checklist;
pub use crate::engine::{Action, Change, Disagreement, Options, Report, sync};
pub use crate::error::{MirrorError, Result, Severity};
pub use crate::fields::{Fields, Marks, STATE, State, TITLE, marks};
pub use crate::mirror::{Item, Mirror, Overview, Role};
pub use crate::tracker::Tracker;
pub use crate::vault::Vault;
