//! Puts generated text into a plan, respecting what people wrote, changed, deleted or ignore.

use std::collections::BTreeSet;

use baba_repo::ledger::{self, Ledger};
use baba_repo::{Plan, PlanError, Snapshot, git, path, text};

/// Folders whose presence means that another program writes the clients' files.
const GENERATORS: [(&str, &str); 2] = [(".ruler", "ruler"), (".rulesync", "rulesync")];
const GENERATED_BY_THEM: &[&str] = &[
    ".mcp.json",
    ".vscode/mcp.json",
    ".codex/config.toml",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".cursorrules",
    ".claude",
    ".cursor",
    ".gemini",
    ".windsurf",
    ".clinerules",
    ".github/instructions",
];

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// How a generated file that someone edited is brought up to date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    /// Our lines change and theirs stay.
    Lines,
    /// Not at all, since a merge could break its structure.
    IfUntouched,
}

pub struct Writer<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: Plan,
    pub ledger: Ledger,
    pub skipped: Vec<Skipped>,
    /// Bring back deleted files, and rewrite edited ones after saving a copy.
    pub force: bool,
    /// The facts are incomplete for now, so what was generated from whole ones stays as it is.
    pub is_frozen: bool,
    /// The paths that this run still stands behind.
    current: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    pub fn new(snapshot: &'a Snapshot, ledger: &Ledger, force: bool) -> Self {
        let (plan, ledger) = (Plan::new(snapshot.root()), ledger.clone());
        Self {
            snapshot,
            plan,
            ledger,
            skipped: Vec::new(),
            force,
            is_frozen: false,
            current: BTreeSet::new(),
        }
    }

    pub fn skip(&mut self, path: &str, reason: impl Into<String>) {
        if !self.skipped.iter().any(|skipped| skipped.path == path) {
            self.skipped.push(Skipped { path: path.to_owned(), reason: reason.into() });
        }
    }

    /// Which other program would overwrite `path`, as the reason to leave it alone.
    pub fn generator_of(&self, path: &str) -> Option<String> {
        let is_clients = GENERATED_BY_THEM.iter().any(|owned| path::strip(path, owned).is_some());
        let is_used = |dir: &str| is_clients && self.snapshot.root().join(dir).is_dir();
        let (dir, name) = GENERATORS.iter().find(|(dir, _)| is_used(dir))?;
        Some(format!("{name} generates it from {dir}/"))
    }

    /// Why nothing may be put at `path`, whatever is there now.
    fn place_obstacle(&self, path: &str) -> Option<String> {
        let real = match self.plan.real_path(path) {
            Ok(real) => real,
            Err(error) => return Some(error.reason()),
        };
        let is_ignored = |file: &str| self.snapshot.is_ignored(file) || git::user_ignores(file);
        let is_tracked =
            |file: &str| self.plan.exists(file) && git::tracks(self.snapshot.root(), file);
        if let Some(reason) = self.generator_of(path) {
            Some(reason)
        } else if self.snapshot.is_excluded(path) {
            Some("it is excluded".into())
        } else if (is_ignored(path) || real != path && is_ignored(&real)) && !is_tracked(&real) {
            Some("git ignores it".into())
        } else {
            None
        }
    }

    /// Why the file at `path` may not be written.
    pub fn obstacle(&mut self, path: &str) -> Option<String> {
        self.place_obstacle(path).or_else(|| match self.plan.read(path) {
            Err(error) => Some(error.reason()),
            Ok(Some(text)) if names_a_generator(&text) => {
                Some("its header says that another program generates it".into())
            }
            Ok(_) => None,
        })
    }

    /// Notes the reason if not.
    pub fn may_write(&mut self, path: &str) -> bool {
        self.obstacle(path).map(|reason| self.skip(path, reason)).is_none()
    }

    /// For settings files, which git may ignore and a template may have started.
    pub fn may_write_own(&mut self, path: &str) -> bool {
        self.plan.read(path).map_err(|error| self.skip(path, error.reason())).is_ok()
    }

    /// `name`, or the root's file that differs from it only in letter case. The two would collide
    /// in a checkout on macOS or Windows.
    pub fn as_spelt(&self, name: &str) -> String {
        let files = self.snapshot.all_files().iter().map(|file| file.path.as_str());
        let mut variants = files.filter(|file| file.eq_ignore_ascii_case(name));
        self.snapshot.get(name).map_or_else(|| variants.next().unwrap_or(name), |_| name).to_owned()
    }

    /// Whether we wrote `path` once and someone has deleted it since.
    pub fn was_deleted(&self, path: &str) -> bool {
        !self.force && self.ledger.get(path).is_some() && !self.plan.exists(path)
    }

    /// Whether `path` is ours to bring up to date in this run.
    fn may_refresh(&mut self, path: &str) -> bool {
        let is_held = self.was_deleted(path) || self.is_frozen && self.ledger.get(path).is_some();
        !is_held && self.may_write(path)
    }

    /// Writes or refreshes a file that is wholly ours. Someone else's file of that name stays.
    pub fn generate(&mut self, path: &str, fresh: &str, refresh: Refresh) -> Result<(), PlanError> {
        let path = &self.as_spelt(path);
        self.current.insert(path.clone());
        if !self.may_refresh(path) {
            return Ok(());
        }
        let present = self.plan.read(path)?.filter(|text| !text.trim().is_empty());
        match present {
            None if self.force || self.ledger.get(path).is_none() => self.replace(path, fresh),
            Some(text) if ledger::Mark::all(&text) == ledger::Mark::all(fresh) => {
                self.ledger.record(path, fresh);
                Ok(())
            }
            _ if self.ledger.get(path).is_none() => {
                self.skip(path, "it is yours");
                Ok(())
            }
            Some(text) if self.ledger.is_untouched(path, &text) => self.replace(path, fresh),
            _ if self.force => {
                self.back_up(path)?;
                self.replace(path, fresh)
            }
            _ if refresh == Refresh::Lines => self.contribute(path, fresh),
            _ => Ok(()),
        }
    }

    /// Sets the whole text, with the line ends that the file has.
    pub fn replace(&mut self, path: &str, fresh: &str) -> Result<(), PlanError> {
        let newline = text::newline(&self.plan.read(path)?.unwrap_or_default());
        self.ledger.record(path, fresh);
        self.plan.write(path, &fresh.replace('\n', newline))
    }

    /// Makes `fresh` our part of a file that may also hold people's lines.
    pub fn contribute(&mut self, path: &str, fresh: &str) -> Result<(), PlanError> {
        self.current.insert(path.to_owned());
        if !self.may_refresh(path) {
            return Ok(());
        }
        let present = self.plan.read(path)?;
        let base = self.ledger.get(path).filter(|_| present.is_some()).unwrap_or_default();
        let present = present.unwrap_or_default();
        let merged = match self.force {
            true => ledger::merge(&[], &ledger::merge(base, &present, ""), fresh),
            false => ledger::merge(base, &present, fresh),
        };
        self.ledger.record(path, fresh);
        self.plan.write(path, &merged)
    }

    /// Links `path` to `target`, unless something is there or the link was deleted.
    pub fn link(&mut self, path: &str, target: &str) -> Result<(), PlanError> {
        self.current.insert(path.to_owned());
        if self.was_deleted(path) || self.plan.exists(path) && self.plan.real_path(path).is_ok() {
            return Ok(());
        }
        let outcome = match self.place_obstacle(path) {
            Some(reason) => Err(reason),
            None => self.plan.link(path, target).map_err(|error| error.reason()),
        };
        match outcome {
            Ok(()) => self.ledger.record(path, ""),
            Err(reason) => self.skip(path, reason),
        }
        Ok(())
    }

    /// Copies a file to `<name>.bak`, or to `<name>.2.bak` and so on: a backup is never overwritten.
    pub fn back_up(&mut self, path: &str) -> Result<String, PlanError> {
        let mut backup = format!("{path}.bak");
        for number in 2.. {
            if !self.plan.exists(&backup) {
                break;
            }
            backup = format!("{path}.{number}.bak");
        }
        self.plan.copy(path, &backup)?;
        Ok(backup)
    }

    /// Removes what we generated below `dir` and no longer would. An edited file becomes its editor's.
    pub fn retire(&mut self, dir: &str) -> Result<(), PlanError> {
        let is_stale = |file: &&str| {
            let is_plain = path::resolve("", file).as_deref() == Some(file);
            is_plain
                && !self.is_frozen
                && path::strip(file, dir).is_some()
                && !self.current.contains(*file)
        };
        let stale: Vec<_> = self.ledger.paths().filter(is_stale).map(str::to_owned).collect();
        for file in stale {
            if !self.plan.exists(&file) || self.place_obstacle(&file).is_some() {
                continue;
            }
            let is_ours = match self.plan.is_link(&file) {
                true => self.ledger.get(&file).is_some_and(<[_]>::is_empty),
                false => {
                    matches!(self.plan.read(&file), Ok(Some(text)) if self.ledger.is_untouched(&file, &text))
                }
            };
            if is_ours {
                self.plan.remove(&file)?;
            }
            self.ledger.forget(&file);
        }
        Ok(())
    }
}

/// A sentence about other generated code is no such header.
fn names_a_generator(text: &str) -> bool {
    let head =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("- ")).take(4);
    head.map(str::to_lowercase).any(|line| {
        let clauses = line.split(['.', ':', '!', ',', '—']).flat_map(|clause| clause.split(" - "));
        line.starts_with("<!-- source: .ruler/")
            || line.contains("@generated")
            || clauses.into_iter().any(|clause| {
                let fillers = [
                    "this",
                    "file",
                    "document",
                    "is",
                    "was",
                    "has",
                    "been",
                    "auto",
                    "automatically",
                ];
                let mut words = clause
                    .split(|c: char| !c.is_alphanumeric())
                    .filter(|w| !w.is_empty() && !fillers.contains(w));
                matches!(words.next(), Some("generated" | "autogenerated"))
                    && matches!(words.next(), None | Some("by" | "from" | "with" | "do"))
                    && (!line.starts_with("##") || clause.contains(" by "))
            })
    })
}
