//! `baba guard`.
