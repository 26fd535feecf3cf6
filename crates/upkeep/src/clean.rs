//! Removes old files of ours that hold no work. Nothing else is ever on its list.

use std::time::Duration;

use baba_agent::{AgentError, Runs, Status, at};
use baba_repo::{Home, git};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::plots::{self, Plots, Standing};
use crate::usage::{self, Claim, DAY, HOUR};

pub const DEFAULT_MAX_MB: u64 = 2048;
const OLD: Duration = DAY.saturating_mul(14);
const OLD_RUN: Duration = DAY.saturating_mul(7);
const RUNS_KEPT: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Worktree,
    /// Of a repository, made by `eval` or `scan --verify`.
    Copy,
    Index,
    /// Of a benchmark's repository.
    Download,
    Report,
    Run,
}

/// Each folder of the cache, and how long an entry of it must have been left alone.
const CACHES: [(Kind, &str, Duration); 4] = [
    (Kind::Copy, "copies", HOUR),
    (Kind::Copy, "scratch", DAY),
    (Kind::Index, "graph", OLD),
    (Kind::Download, "repositories", OLD),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Fate {
    Planned,
    Removed,
    /// It would pass the limit of one clean-up.
    Deferred,
    Kept {
        cause: String,
    },
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub path: Utf8PathBuf,
    pub bytes: u64,
    #[serde(flatten)]
    pub fate: Fate,
}

pub struct Scope {
    /// Whether the records of old runs go too.
    pub runs: bool,
    pub max_bytes: u64,
}

pub struct Sweep<'a> {
    pub items: Vec<Item>,
    plots: Plots,
    home: &'a Home,
}

fn if_idle(kind: Kind, path: Utf8PathBuf, least: Duration) -> Option<Item> {
    let footprint = usage::footprint(&path);
    let is_idle = footprint.idle >= least && claim(kind, &path).is_some();
    is_idle.then_some(Item { kind, path, bytes: footprint.bytes, fate: Fate::Planned })
}

fn claim(kind: Kind, path: &Utf8Path) -> Option<Claim> {
    let lock = match kind {
        Kind::Run => path.join("transcript.jsonl"),
        Kind::Download => path.join(".lock"),
        Kind::Worktree | Kind::Copy | Kind::Index | Kind::Report => path.to_owned(),
    };
    Claim::on(&lock).filter(|_| !usage::is_occupied(path))
}

pub(crate) fn caches(home: &Home) -> impl Iterator<Item = Item> {
    // A running evaluation reads its downloads with no lock on them.
    let arms = usage::entries(&home.state.join("arms"));
    let is_evaluating = arms.iter().any(|arm| usage::is_locked(arm));
    let free =
        CACHES.into_iter().filter(move |(kind, ..)| *kind != Kind::Download || !is_evaluating);
    free.flat_map(|(kind, folder, least)| {
        let entries = usage::entries(&home.cache.join(folder)).into_iter();
        entries.filter_map(move |path| if_idle(kind, path, least))
    })
}

/// A killed run has not saved its work, and an edit in place is undone by the patch in its record.
fn old_runs(checkout: &Utf8Path, plots: &Plots) -> Result<Vec<Item>, AgentError> {
    let runs = Runs::open(checkout)?;
    let mut old: Vec<_> = runs.list().0.into_iter().skip(RUNS_KEPT).collect();
    old.retain(|run| {
        !matches!(run.status, Status::Running | Status::Interrupted)
            && run.branch.is_some()
            && !plots.dir(&run.id).exists()
            && !plots::loop_is_running(checkout)
    });
    Ok(old
        .iter()
        .rev()
        .filter_map(|run| if_idle(Kind::Run, runs.folder(&run.id), OLD_RUN))
        .collect())
}

fn old_report(root: &Utf8Path) -> Option<Item> {
    let file = root.join(baba_harness::REPORT_FILE);
    // That question also refuses a state folder that is tracked, or has links in it.
    let is_ours = file.is_file() && baba_repo::plan::was_interrupted(root).is_ok();
    is_ours.then(|| if_idle(Kind::Report, file, OLD)).flatten()
}

impl<'a> Sweep<'a> {
    /// Writes nothing.
    pub fn plan(root: &Utf8Path, home: &'a Home, scope: &Scope) -> Result<Self, AgentError> {
        let plots = Plots::of(root, home);
        let spent =
            plots.names().into_iter().filter(|name| plots.inspect(name).0 == Standing::Spent);
        let mut items: Vec<_> = spent
            .filter_map(|name| if_idle(Kind::Worktree, plots.dir(&name), Duration::ZERO))
            .collect();
        items.extend(caches(home).chain(old_report(root)));
        if scope.runs {
            items.extend(old_runs(git::top(root).unwrap_or(root), &plots)?);
        }
        let mut room = scope.max_bytes;
        for item in &mut items {
            match room.checked_sub(item.bytes) {
                Some(left) => room = left,
                None => item.fate = Fate::Deferred,
            }
        }
        Ok(Self { items, plots, home })
    }

    pub fn bytes(&self, fate: &Fate) -> u64 {
        self.items.iter().filter(|item| item.fate == *fate).map(|item| item.bytes).sum()
    }

    /// Each item is locked while it is removed. One that fails stops no other.
    pub fn apply(&mut self) {
        let mut items = std::mem::take(&mut self.items);
        for item in items.iter_mut().filter(|item| item.fate == Fate::Planned) {
            item.fate = match self.remove(item) {
                Ok(()) => Fate::Removed,
                Err(error) => Fate::Kept { cause: error.with_remedy() },
            };
        }
        self.items = items;
    }

    fn remove(&self, Item { kind, path, .. }: &Item) -> Result<(), AgentError> {
        let name = path.file_name().unwrap_or_default();
        let in_use = || AgentError::new("it has come into use", "clean again later");
        if *kind == Kind::Worktree {
            let (standing, _claim) = self.plots.inspect(name);
            return if standing == Standing::Spent {
                self.plots.discard(name)
            } else {
                Err(in_use())
            };
        }
        let _claim = claim(*kind, path).ok_or_else(in_use)?;
        git::remove_if_there(path.as_ref()).map_err(at(path))?;
        if *kind == Kind::Run {
            baba_agent::forget(self.home, name);
        }
        Ok(())
    }
}
