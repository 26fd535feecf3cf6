//! Many tasks, one agent after another.

pub mod eval;
mod lines;
mod outside;
pub mod unattended;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use baba_agent::AgentError as Error;

pub use crate::lines::own_file;
pub use crate::outside::Spent;

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn digest(of: &impl serde::Serialize) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(lines::line(of).as_bytes()))
}
