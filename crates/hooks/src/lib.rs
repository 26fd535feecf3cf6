//! How coding agents call us: each client's dialect, and the wiring that makes them.

pub mod install;
