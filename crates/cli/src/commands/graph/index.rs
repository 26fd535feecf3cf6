//! `baba graph index`, `export` and `import`.

use std::fs::File;
use std::io::Read;

use baba_graph::{Counts, Graph, ImportError, Options};
use baba_repo::{Finding, Snapshot};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::open;
use crate::failure::Failure;
use crate::ui::{Ui, plain};
use crate::{Global, Outcome, output};

const EXPORT: &str = "graph.zst";
const ZSTD: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

#[derive(clap::Subcommand)]
pub enum Action {
    /// Bring the index up to date, as every query does by itself
    Index {
        /// Parse every file again
        #[arg(long)]
        rebuild: bool,
    },
    /// Save the index in one compressed file, for CI or a team
    Export {
        /// The file to write
        #[arg(default_value = EXPORT)]
        file: Utf8PathBuf,
        /// The same as FILE
        #[arg(long, short, value_name = "FILE", conflicts_with = "file")]
        output: Option<Utf8PathBuf>,
    },
    /// Start from an exported index, and parse only the files that differ from it
    Import {
        /// What `graph export` wrote
        #[arg(default_value = EXPORT)]
        file: Utf8PathBuf,
    },
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    counts: Counts,
    skipped: Vec<Skipped<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a Utf8Path>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    file: &'a str,
    reason: &'a str,
}

pub fn run(action: &Action, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let repository = open::repository(global, ui)?;
    let snapshot = &repository.snapshot;
    let (graph, path) = match action {
        Action::Index { rebuild } => (verified(snapshot, *rebuild), None),
        Action::Export { file, output } => {
            let file = output.as_ref().unwrap_or(file);
            (export(snapshot, file)?, Some(file.as_path()))
        }
        Action::Import { file } => (import(snapshot, file, ui)?, None),
    };
    open::warn_if_unsaved(&graph, ui);
    let skipped = |(file, reason)| {
        Finding::warning(
            "unread-file",
            file,
            &format!("skipped: {reason}"),
            "If it is generated, list it in .babaignore.",
        )
    };
    ui.warn_of(&graph.skipped().map(skipped).collect::<Vec<_>>());

    let counts = graph.counts();
    if ui.wants_json() {
        let skipped = graph.skipped().map(|(file, reason)| Skipped { file, reason }).collect();
        ui.json(&Report { counts, skipped, path })?;
    } else {
        let Counts { files, symbols, calls } = counts;
        let saved = path.map(|path| format!(" Wrote {}.", plain(path))).unwrap_or_default();
        ui.print(&format!("Files: {files}, symbols: {symbols}, calls: {calls}.{saved}\n"))?;
    }
    ui.note(&format!("Files parsed this time: {}.", graph.parsed()));
    Ok(Outcome::Fine)
}

fn verified(snapshot: &Snapshot, rebuild: bool) -> Graph<'_> {
    open::with_options(|options| {
        Graph::open(snapshot, Options { rebuild, verify: true, ..options })
    })
}

fn export<'s>(snapshot: &'s Snapshot, file: &Utf8Path) -> Result<Graph<'s>, Failure> {
    let mut start = Vec::new();
    if file.is_file() && File::open(file)?.take(4).read_to_end(&mut start)? > 0 && start != ZSTD {
        return Err(Failure::refusal(format!("{file} exists, and is not an exported graph"))
            .hint("name another file"));
    }
    let (graph, mut bytes) = (verified(snapshot, false), Vec::new());
    graph.export(&mut bytes)?;
    output::write(file, &bytes)?;
    Ok(graph)
}

fn import<'s>(snapshot: &'s Snapshot, file: &Utf8Path, ui: &Ui) -> Result<Graph<'s>, Failure> {
    match open::with_options(|options| Graph::import(snapshot, File::open(file)?, options)) {
        Ok(graph) => Ok(graph),
        // An upgrade must not fail a pipeline that restores an older export from its cache.
        Err(error @ ImportError::Outdated) => {
            ui.warn(&format!(
                "{file} was not used, since {error}. The sources are indexed instead."
            ));
            Ok(verified(snapshot, false))
        }
        Err(error) => Err(Failure::input(format!("cannot import {file}: {error}"))
            .hint("make it with `baba graph export`; queries also work without it")),
    }
}
