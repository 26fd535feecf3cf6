//! One task: plan, act, observe and recover, in a sandbox and within a budget.

mod agent;
mod atif;
mod budget;
mod checks;
mod compact;
mod deliver;
mod dispatch;
mod ending;
mod error;
mod event;
mod hooks;
mod in_place;
mod options;
mod origin;
mod prompt;
mod retell;
mod review;
mod session;
mod setup;
mod site;
mod stage;
mod state;
mod store;
mod think;
mod tools;
mod trace;
mod transcript;
mod watch;

pub use baba_model::Provider;
pub use baba_sandbox::Confinement;
pub use baba_tools::agent::{Item, Progress};

pub use crate::atif::Trajectory;
pub use crate::checks::{CHECK_VARIABLES, Check, Verdict};
pub use crate::ending::close;
pub use crate::error::{AgentError, at};
pub use crate::event::{Answer, Event, Opening, Person, Question};
pub use crate::options::{Limits, Options, Setup, Shift, Transport};
pub use crate::session::{Start, forget, run};
pub use crate::site::{furnish, pattern};
pub use crate::stage::{Stage, Yard};
pub use crate::state::{Report, Spend, Status};
pub use crate::store::Runs;
pub use crate::transcript::VERSION as TRANSCRIPT_VERSION;
pub use crate::watch::handoff_in;
