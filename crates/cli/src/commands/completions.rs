//! `baba completions`: the script that completes our commands in a shell.

use std::path::Path;

use clap_complete::Shell;
use serde_json::json;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

/// The one of our names that the user types, and so wants completed.
fn program_name() -> &'static str {
    let started_as = std::env::args_os().next().unwrap_or_default();
    let stem = Path::new(&started_as).file_stem().unwrap_or_default();
    ["matryoshka", "bbyg"].into_iter().find(|name| stem == *name).unwrap_or("baba")
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    let (name, mut script) = (program_name(), Vec::new());
    clap_complete::generate(args.shell, &mut crate::command().name(name), name, &mut script);
    let script = String::from_utf8_lossy(&script);
    if ui.wants_json() {
        ui.json(&json!({"shell": args.shell.to_string(), "script": script}))?;
    } else {
        ui.print(&script)?;
    }
    Ok(Outcome::Fine)
}
