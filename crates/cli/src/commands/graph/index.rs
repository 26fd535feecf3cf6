//! `baba graph index`.

use baba_graph::{Graph, Options};

use super::open;
use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Bring the index up to date, as every query does by itself
    Index {
        /// Parse every file again
        #[arg(long)]
        rebuild: bool,
    },
}

pub fn run(action: &Action, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let repository = open::repository(global, ui)?;
    let Action::Index { rebuild } = *action;
    let graph = open::with_options(|options| {
        Graph::open(&repository.snapshot, Options { rebuild, verify: true, ..options })
    });
    ui.json(&graph.counts())?;
    Ok(Outcome::Fine)
}
