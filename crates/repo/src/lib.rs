//! A repository as data. Every other crate reads the tree through [`Snapshot`].

mod approvals;
pub mod disk;
pub mod failures;
mod finding;
pub mod git;
pub mod home;
pub mod ledger;
pub mod path;
pub mod plan;
mod platform;
mod role;
pub mod secret;
pub mod settings;
pub mod shell;
mod snapshot;
pub mod state;
pub mod tally;
pub mod text;
mod walk;

pub use approvals::Approvals;
pub use finding::{Detail, Excerpt, Finding, Severity};
pub use home::Home;
pub use ledger::Ledger;
pub use plan::{Plan, PlanError};
pub use platform::{is_executable, is_writable_folder};
pub use role::Role;
pub use settings::Settings;
pub use snapshot::{File, MAX_DOCUMENT_BYTES, ReadError, Snapshot, read_limited};
pub use walk::{Gap, GapKind, WalkError, WalkOptions, rules_match, rules_mention};
