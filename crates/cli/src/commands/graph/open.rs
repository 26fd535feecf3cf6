//! Opens the graph of the repository around the working directory.

use std::time::{Duration, Instant};

use baba_graph::{Graph, Options, Progress};
use baba_harness::Workspace;
use baba_repo::{Home, Snapshot};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::Global;
use crate::failure::Failure;
use crate::target::{Reach, Repository, Target};
use crate::ui::Ui;

/// Shorter work shows no bar.
const QUIET_TIME: Duration = Duration::from_millis(300);

/// From a sub-folder it is still the whole repository, since callers may be anywhere.
pub fn repository(global: &Global, ui: &Ui) -> Result<Repository, Failure> {
    let here = Snapshot::locate(".".into())?;
    let root = Workspace::root_of(&here).to_owned();
    Target { path: Some(root) }.open(Reach::WhatGitCarries, global, ui)
}

pub fn graph<'r>(repository: &'r Repository, ui: &Ui) -> Graph<'r> {
    let graph = with_options(|options| Graph::open(&repository.snapshot, options));
    warn_if_unsaved(&graph, ui);
    graph
}

pub fn with_options<T>(open: impl FnOnce(Options<'_>) -> T) -> T {
    let (home, bar) =
        (Home::from_env(), Bar { bar: ProgressBar::hidden(), started: Instant::now() });
    let cache = home.as_ref().map(|home| home.cache.as_path());
    let opened = open(Options { cache, progress: Some(&bar), ..Options::default() });
    bar.bar.finish_and_clear();
    opened
}

pub fn warn_if_unsaved(graph: &Graph<'_>, ui: &Ui) {
    if let Some(cause) = graph.unsaved() {
        ui.warn(&format!(
            "the index could not be kept in {cause}. XDG_CACHE_HOME names another folder."
        ));
    }
}

struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Progress for Bar {
    fn begin(&self, files: usize) {
        self.bar.set_length(files as u64);
    }

    fn advance(&self) {
        self.bar.inc(1);
        if self.bar.is_hidden()
            && self.started.elapsed() > QUIET_TIME
            && std::io::IsTerminal::is_terminal(&std::io::stderr())
            && let Ok(style) = ProgressStyle::with_template("Indexing {bar:30} {pos}/{len} files")
        {
            self.bar.set_style(style);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
