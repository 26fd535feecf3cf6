//! The graph, on real folders.
#![allow(clippy::unwrap_used)]

mod cypher;
mod derived;
mod incremental;
mod languages;
mod resolution;
mod tree;
