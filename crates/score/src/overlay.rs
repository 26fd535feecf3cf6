//! Agent files outside the repository, seen as if they were in it: the user's, and extra roots.

use std::collections::BTreeMap;
use std::fs;

use baba_repo::{ReadError, path};
use camino::{Utf8Path, Utf8PathBuf};

use crate::artefact::is_agent_file;
use crate::config::ExtraRoot;
use crate::report::{Reason, ReasonCode};
use crate::tree::MAX_READ_BYTES;

const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 5000;

/// Paths in the home folder that mean the same in a repository.
#[rustfmt::skip]
const SAME_PATH: &[&str] = &[
    ".cursor/skills", ".cursor/commands", ".cursor/agents", ".cursor/rules", ".cursor/mcp.json",
    ".claude/skills", ".claude/commands", ".claude/agents", ".claude/settings.json", ".mcp.json",
    ".agents/skills", ".agents/rules", ".agents/workflows", ".agent/rules", ".agent/workflows",
    ".gemini/rules", ".windsurf/rules", ".windsurf/workflows", ".continue/rules",
    ".continue/prompts", ".zed/commands",
];

/// Paths in the home folder, and what each stands for. The last one wins.
const OTHER_PATH: &[(&str, &str)] = &[
    ("Documents/Cline/Rules", ".clinerules"),
    ("Cline/Rules", ".clinerules"),
    (".junie/AGENTS.md", "AGENTS.md"),
    (".agents/AGENTS.md", "AGENTS.md"),
    (".codex/AGENTS.md", "AGENTS.md"),
    (".codeium/windsurf/memories/global_rules.md", ".windsurf/rules/global_rules.md"),
    (".codeium/windsurf/mcp_config.json", ".agents/mcp_config.json"),
];

/// Where the `user` scope looks.
#[derive(Debug, Clone)]
pub struct UserFolders {
    pub home: Utf8PathBuf,
    /// `$XDG_CONFIG_HOME`, or `.config` in the home folder.
    pub config: Utf8PathBuf,
}

pub struct Overlay {
    pub scope: String,
    pub root: Utf8PathBuf,
    /// What could not be seen.
    pub reasons: Vec<Reason>,
    /// From the path that is scored to the real one.
    files: BTreeMap<String, Utf8PathBuf>,
}

impl Overlay {
    fn new(scope: &str, root: Utf8PathBuf) -> Self {
        Self { scope: scope.to_owned(), root, reasons: Vec::new(), files: BTreeMap::new() }
    }

    pub fn user(folders: &UserFolders) -> Self {
        let mut overlay = Self::new("user", folders.home.clone());
        // First, so that a skill of the same name in `.agents/skills` wins.
        overlay.add(&folders.home.join(".codex/skills"), ".agents/skills");
        overlay.add(&folders.config.join("opencode/agents"), ".opencode/agents");
        let same = SAME_PATH.iter().map(|path| (*path, *path));
        for (real, seen_as) in same.chain(OTHER_PATH.iter().copied()) {
            overlay.add(&folders.home.join(real), seen_as);
        }
        overlay
    }

    pub fn extra(repository: &Utf8Path, extra: &ExtraRoot) -> Self {
        let named = repository.join(&extra.path);
        let root = baba_repo::Snapshot::locate(&named).unwrap_or(named);
        let mut overlay = Self::new(&extra.id, root.clone());
        match root.file_name() {
            Some(name) if root.is_file() => overlay.add(&root, name),
            _ => overlay.add_folder(&root, "", 0),
        }
        overlay
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.reasons.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// `None` if this overlay has no such file.
    pub fn read(&self, path: &str) -> Option<Result<Vec<u8>, ReadError>> {
        self.files.get(path).map(|real| {
            if real.metadata()?.len() > MAX_READ_BYTES {
                return Err(ReadError::TooLarge { limit: MAX_READ_BYTES });
            }
            Ok(fs::read(real)?)
        })
    }

    fn add(&mut self, real: &Utf8Path, seen_as: &str) {
        if real.is_dir() {
            self.add_folder(real, seen_as, 0);
        } else if real.is_file() && is_agent_file(seen_as) {
            self.files.insert(seen_as.to_owned(), real.to_owned());
        }
    }

    /// Links inside the folder are not followed.
    fn add_folder(&mut self, real: &Utf8Path, seen_as: &str, depth: usize) {
        let Ok(entries) = real.read_dir_utf8() else {
            return self.miss(ReasonCode::UnreadableDirectory, seen_as, None);
        };
        let mut entries: Vec<_> = entries.flatten().collect();
        entries.sort_by(|a, b| a.file_name().cmp(b.file_name()));
        for entry in entries {
            let path = path::join(seen_as, entry.file_name());
            if self.files.len() >= MAX_FILES {
                return self.miss(ReasonCode::FileCountLimit, &path, Some(MAX_FILES));
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && depth >= MAX_DEPTH => {
                    self.miss(ReasonCode::DepthLimit, &path, Some(MAX_DEPTH));
                }
                Ok(kind) if kind.is_dir() => self.add_folder(entry.path(), &path, depth + 1),
                Ok(kind) if kind.is_file() && is_agent_file(&path) => {
                    self.files.insert(path, entry.into_path());
                }
                _ => {}
            }
        }
    }

    fn miss(&mut self, code: ReasonCode, path: &str, limit: Option<usize>) {
        let path = format!("{}:{}", self.scope, if path.is_empty() { "." } else { path });
        self.reasons.push(Reason { limit, ..Reason::at(code, &path) });
    }
}
