//! Where commands run.
//!
//! A [`Spec`] becomes one view of the file system, which every confinement enforces and
//! [`Sandbox::resolve`] follows. Each command runs below a helper, which is this program started
//! again: it confines the command, and ends all that the command started. A remote
//! confinement runs it on a rented machine instead, on a copy of the files.

mod capture;
mod direct;
mod environment;
mod error;
mod files;
mod job;
mod launch;
mod lend;
#[cfg(target_os = "linux")]
mod linux;
mod mirrors;
mod remote;
mod resolve;
mod sandbox;
mod seatbelt;
mod spec;
mod toolchains;
#[cfg(unix)]
mod unix;
mod view;

pub use error::SandboxError;
pub use job::{Ending, Job, Ran};
pub use launch::{enter_if_helper, run_on_host, shell};
pub use lend::lend_dependencies;
pub use resolve::{Access, Outside};
pub use sandbox::Sandbox;
pub use spec::{Confinement, Spec};
