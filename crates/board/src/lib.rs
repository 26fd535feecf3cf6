//! The task board in `.project/`: plain JSON that loses no write, and closes tasks only on evidence.

mod archive;
mod board;
mod cycles;
mod edit;
mod error;
pub mod evidence;
pub mod handoff;
mod ids;
mod json;
pub mod merge;
mod packet;
mod plans;
pub mod projection;
pub mod query;
mod records;
mod recover;
pub mod resume;
mod status;
mod store;
pub mod validate;
pub mod watch;

pub use crate::archive::{Archive, Archived};
pub use crate::board::{Board, Draft};
pub use crate::edit::{Changes, MAX_TEXT_CHARS};
pub use crate::error::{BoardError, Objection, Result};
pub use crate::ids::derived_id;
pub use crate::packet::Packet;
pub use crate::query::Filter;
pub use crate::records::{Decision, Requirement, Status, Task, Verification};
pub use crate::recover::Lost;
pub use crate::status::Claim;
pub use crate::store::{Record, Table};

pub const DIR: &str = ".project";

/// `text` on one line of at most `chars` characters.
pub fn clip(text: &str, chars: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut line: Vec<_> = words.skip(1).take(chars + 1).collect();
    if line.len() > chars {
        line.truncate(chars.saturating_sub(1));
        line.push('…');
    }
    String::from_iter(line)
}

/// [`clip`] with secrets masked, for what leaves the board.
pub fn excerpt(text: &str, chars: usize) -> String {
    // A secret that the cut would halve must be seen whole.
    const LONGEST_SECRET: usize = 600;
    clip(&baba_gates::mask_prose(&clip(text, chars + LONGEST_SECRET)), chars)
}

/// A command with its secrets masked, however weak they are.
pub fn shown_command(command: &str) -> String {
    baba_repo::secret::mask_command(&baba_gates::mask_prose(command)).into_owned()
}
