//! The folder that the tools work in, and that no path may leave.

use std::sync::{Arc, OnceLock};

use baba_graph::{Graph, Options};
use baba_harness::Workspace;
use baba_harness::board::Desk;
use baba_repo::{Home, Settings, Snapshot, WalkOptions};
use camino::{Utf8Path, Utf8PathBuf};

use crate::ToolError;
use crate::agent::Bench;

pub struct Served {
    root: Utf8PathBuf,
    exclude: Vec<String>,
    home: Option<Home>,
    /// Our folder for the index.
    cache: Option<Utf8PathBuf>,
    bench: OnceLock<Result<Arc<Bench>, ToolError>>,
}

/// Read afresh for each call, so that no answer is older than the last edit.
pub(crate) struct Repository {
    pub snapshot: Snapshot,
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    WhatGitCarries,
    /// The compatible score also counts ignored files.
    IgnoredToo,
}

impl Served {
    /// `root` is absolute, with links resolved.
    pub fn new(root: Utf8PathBuf, exclude: Vec<String>, home: Option<Home>) -> Self {
        let cache = home.as_ref().map(|home| home.cache.clone());
        Self { root, exclude, home, cache, bench: OnceLock::new() }
    }

    /// A run's worktree. Its index is kept with the run's other files, and goes with them.
    pub fn on_bench(bench: Arc<Bench>, exclude: Vec<String>) -> Self {
        let (root, home) = (bench.root().to_owned(), bench.workspace.place.home.clone());
        let cache = bench.layout.sandbox.private.parent().map(Utf8Path::to_owned);
        Self { root, exclude, home, cache, bench: OnceLock::from(Ok(bench)) }
    }

    pub(crate) fn bench(&self) -> Result<&Bench, ToolError> {
        let bench =
            self.bench.get_or_init(|| Bench::in_place(&self.root, self.home.clone()).map(Arc::new));
        bench.as_deref().map_err(Clone::clone)
    }

    /// The bench, if one is open already, as a run's always is.
    pub(crate) fn own_bench(&self) -> Option<&Bench> {
        self.bench.get()?.as_deref().ok()
    }

    /// The policy for this folder. A run's is read where its agent cannot have changed it.
    pub(crate) fn workspace(&self) -> Result<Workspace, ToolError> {
        let checkout = self.own_bench().map_or(&self.root, |bench| &bench.layout.checkout);
        let mut workspace = Workspace::open(checkout, self.root.clone(), self.home.clone());
        if *checkout != self.root {
            workspace.place.root = self.root.clone();
        }
        workspace.unread.pop().map_or(Ok(workspace), |error| Err(error.into()))
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// A file or folder that exists, from the root and with links followed. The refusal is the
    /// same whether or not something is there, so that it tells nothing of the world outside.
    pub(crate) fn inside(&self, path: Option<&str>) -> Result<String, ToolError> {
        let path = path.unwrap_or_default();
        let real = dunce::canonicalize(self.root.join(path)).ok();
        let real = real.and_then(|real| Utf8PathBuf::try_from(real).ok());
        match real.as_ref().and_then(|real| real.strip_prefix(&self.root).ok()) {
            Some(inside) if !inside.iter().any(|name| name == ".git") => {
                Ok(inside.iter().collect::<Vec<_>>().join("/"))
            }
            _ => Err(ToolError::with_remedy(
                format!("{path:?} is not a file or folder in the served repository, {}", self.root),
                "Give a path inside it, or none for the whole.",
            )),
        }
    }

    /// The repository, or a folder of it as a project of its own.
    pub(crate) fn open(&self, path: Option<&str>, reach: Reach) -> Result<Repository, ToolError> {
        let inside = self.inside(path)?;
        let root = if inside.is_empty() { self.root.clone() } else { self.root.join(&inside) };
        if !root.is_dir() {
            return Err(ToolError::with_remedy(format!("{inside} is a file"), "Give a folder."));
        }
        let settings = Settings::load(&root)?;
        let options = WalkOptions {
            exclude: [&settings.exclude[..], &self.exclude].concat(),
            enter_ignored: reach == Reach::IgnoredToo,
        };
        Ok(Repository { snapshot: Snapshot::walk(&root, &options)?, settings })
    }

    pub(crate) fn desk(&self) -> Desk {
        Desk::open(&self.root, self.home.clone())
    }

    pub fn index(&self) -> Options<'_> {
        Options { cache: self.cache.as_deref(), ..Options::default() }
    }

    pub(crate) fn with_graph<T>(
        &self,
        ask: impl FnOnce(&Graph<'_>, &Repository) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let repository = self.open(None, Reach::WhatGitCarries)?;
        ask(&Graph::open(&repository.snapshot, self.index()), &repository)
    }
}
