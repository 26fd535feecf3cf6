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
mod text;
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
pub use crate::text::{clip, excerpt, masked, shown_command};

pub const DIR: &str = ".project";
