//! Works through the board with nobody there. The cycle is in `engine.rs`, and one slice in `slice.rs`.

mod account;
mod chat;
mod config;
mod control;
mod engine;
mod faults;
mod handoff;
mod pick;
mod prompt;
mod protected;
mod prove;
mod record;
mod rehearse;
mod report;
mod scope;
mod session;
mod settle;
mod slice;
mod store;
mod summary;
mod voice;
mod worker;

pub use self::config::{Caps, Config, Delivery, duration};
pub use self::control::Order;
pub use self::record::{Fate, Stop};
pub use self::rehearse::{Decision, Rehearsal, rehearse};
pub use self::session::{resume, run, wind_up};
pub use self::store::Loops;
pub use self::summary::{State, Summary};
pub use self::voice::{News, Watcher};
