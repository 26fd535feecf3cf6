//! A linter for instruction files, and what each client really loads of them.

pub mod context;
