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

/// A path as someone typed it, from `root` and with links followed. `None` if it is empty or
/// leads outside. Every spelling gives one answer, and so one name for its mirror.
pub fn place(root: &camino::Utf8Path, given: &str) -> Option<String> {
    let given = camino::Utf8PathBuf::from(given.trim().replace('\\', "/"));
    let inside = given.strip_prefix(root).unwrap_or(&given);
    let is_usable = !given.as_str().is_empty() && !inside.has_root() && !inside.starts_with("~");
    baba_repo::Plan::new(root).real_path(inside.as_str()).ok().filter(|_| is_usable)
}
