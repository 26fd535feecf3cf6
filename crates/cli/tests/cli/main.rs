//! Tests through the binary, on real folders. One test program, since each extra one is another link.
#![allow(clippy::unwrap_used)]

mod program;
mod project;
mod scan;
mod scan_checks;
mod scan_outputs;
