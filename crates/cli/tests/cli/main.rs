//! Tests through the binary, on real folders. One test program, since each extra one is another link.
#![allow(clippy::unwrap_used)]

mod agents;
mod audit;
mod board;
mod board_sync;
mod commands;
mod config;
mod context;
mod detect;
mod fix;
mod graph_index;
mod graph_queries;
mod guard;
mod hook_dialects;
mod hook_install;
mod hook_sensors;
mod mcp_client;
mod mcp_http;
mod mcp_tools;
mod mcp_wire;
mod program;
mod project;
mod real_clients;
mod samples;
mod scan;
mod scan_checks;
mod scan_outputs;
mod scripted_model;
mod team_guides;
mod undo;
mod walk;
mod workflow;
mod wrap;
mod wrap_changes;
mod wrap_outputs;
