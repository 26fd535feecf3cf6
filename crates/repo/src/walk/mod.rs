//! The one parallel walk.

mod ignores;

use std::collections::BTreeMap;
use std::fs::{self, FileType};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::ignores::Ignores;
use self::ignores::Verdict;
pub use self::ignores::{rules_match, rules_mention};
use crate::{File, Finding, Role, Snapshot, path};

pub const MAX_FILES: usize = 1_000_000;

/// Folders that only ever hold dependencies, caches or our own state.
#[rustfmt::skip]
const NEVER_ENTERED: &[&str] = &[
    ".git", "node_modules", "__pycache__", ".venv", ".tox", ".next", ".nuxt", ".cache", ".turbo",
    ".idea", ".nx", ".pnp", ".parcel-cache", ".angular", ".pytest_cache", ".mypy_cache",
    ".ruff_cache", ".devbox", ".matryoshka",
];
const NEVER_LISTED: &[&str] = &[".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz"];

/// Folders that usually hold output, but are sometimes source: entered unless git ignores them.
const OUTPUT_DIRS: &[&str] = &["dist", "build", "out", "coverage", "target", "vendor", "venv"];
/// Files by which such a folder declares itself a cache.
const CACHE_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

pub(crate) fn is_output_dir(name: &str) -> bool {
    OUTPUT_DIRS.contains(&name)
}

#[derive(Debug, Clone, Default)]
pub struct WalkOptions {
    /// Patterns in `.gitignore` syntax that win over every ignore file.
    pub exclude: Vec<String>,
    /// Also list what is inside the folders that git ignores. Only the score needs that.
    pub enter_ignored: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum WalkError {
    #[error("cannot open the folder {path}")]
    Open { path: Utf8PathBuf, source: io::Error },
    #[error("bad exclude pattern: {0}")]
    BadPattern(String),
}

/// Something that the walk could not look into.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub path: String,
    pub kind: GapKind,
    pub ignored: bool,
    pub in_output_dir: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapKind {
    LinkLeavesRoot,
    UnreadableDir,
    NameNotUnicode,
    TooManyFiles,
    IgnoreFileTooLarge,
}

impl Gap {
    pub fn finding(&self) -> Finding {
        let (rule, message) = match self.kind {
            GapKind::LinkLeavesRoot => ("outside-link", "the link leaves the repository".into()),
            GapKind::UnreadableDir => ("unread-folder", "the folder cannot be read".into()),
            GapKind::NameNotUnicode => ("unread-file", "the name is not valid Unicode".into()),
            GapKind::TooManyFiles => ("too-many-files", format!("past {MAX_FILES} files")),
            GapKind::IgnoreFileTooLarge => {
                ("unread-file", "it has too many rules, so none of them holds".into())
            }
        };
        let remediation = match self.kind {
            GapKind::IgnoreFileTooLarge => "Ignore folders, in place of each file in them.",
            _ => "List it in .babaignore if it does not matter.",
        };
        Finding::warning(rule, &self.path, &format!("skipped: {message}"), remediation)
    }
}

#[derive(Clone)]
struct Dir {
    path: String,
    ignores: Ignores,
    ignored: bool,
    in_output_dir: bool,
    linked: bool,
}

#[derive(Default)]
struct Found {
    files: Vec<File>,
    gaps: Vec<Gap>,
    broken_links: Vec<String>,
    /// Links to folders that the score would not otherwise see, with their real paths.
    aliases: Vec<(Dir, String)>,
}

struct Walker<'a> {
    root: &'a Utf8Path,
    enter_ignored: bool,
    /// Read once, since the snapshot keeps them too.
    root_ignores: &'a Ignores,
    count: AtomicUsize,
    found: Mutex<Found>,
}

impl Snapshot {
    /// The absolute, link-free form of a folder that the user named.
    pub fn locate(folder: &Utf8Path) -> Result<Utf8PathBuf, WalkError> {
        let open = || {
            fs::read_dir(folder)?;
            Utf8PathBuf::try_from(dunce::canonicalize(folder)?).map_err(|e| e.into_io_error())
        };
        open().map_err(|source| WalkError::Open { path: folder.to_owned(), source })
    }

    pub fn walk(folder: &Utf8Path, options: &WalkOptions) -> Result<Self, WalkError> {
        let root = Self::locate(folder)?;
        let ignores = Ignores::above(&root, &options.exclude)?.at_root(&root);
        let walker = Walker {
            root: &root,
            enter_ignored: options.enter_ignored,
            root_ignores: &ignores,
            count: AtomicUsize::new(0),
            found: Mutex::default(),
        };
        let Found { mut files, mut gaps, broken_links, .. } = walker.run();
        // Stable sorting merges the folders' already sorted runs.
        files.sort_by(|a, b| a.path.cmp(&b.path));
        gaps.sort();
        let (ignores, overlay) = (Arc::new(ignores), BTreeMap::new());
        Ok(Self { root, files, gaps, broken_links, ignores, overlay })
    }

    /// The ignore rules, and of the files only `paths`: for a job too short to afford a walk.
    pub fn of_files(
        root: &Utf8Path,
        exclude: &[String],
        paths: &[&str],
    ) -> Result<Self, WalkError> {
        let ignores = Ignores::above(root, exclude)?.at_root(root);
        let is_listed = |path: &&&str| {
            dunce::canonicalize(root.join(path))
                .is_ok_and(|real| real.starts_with(root) && real.is_file())
                && !path.split('/').any(|name| NEVER_ENTERED.contains(&name))
                && !ignores.excludes_file(root, path)
        };
        let file = |path: &&str| File {
            path: (*path).to_owned(),
            role: Role::of(path),
            ignored: ignores.ignores_file(root, path),
            in_output_dir: path::parent(path).split('/').any(is_output_dir),
            linked: root.join(path).is_symlink(),
        };
        let mut files: Vec<_> = paths.iter().filter(is_listed).map(file).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let (ignores, overlay) = (Arc::new(ignores), BTreeMap::new());
        let (gaps, broken_links) = (Vec::new(), Vec::new());
        Ok(Self { root: root.to_owned(), files, gaps, broken_links, ignores, overlay })
    }
}

impl Walker<'_> {
    fn run(self) -> Found {
        let top = Dir {
            path: String::new(),
            ignores: self.root_ignores.clone(),
            ignored: false,
            in_output_dir: false,
            linked: false,
        };
        rayon::scope(|scope| self.visit(scope, top));

        // Each real folder is listed through at most one link, which also ends loops.
        let mut aliases = std::mem::take(&mut self.lock().aliases);
        aliases.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        let mut seen: Vec<String> = Vec::new();
        for (dir, real) in aliases {
            if !seen.iter().any(|outer| path::strip(&real, outer).is_some()) {
                seen.push(real);
                rayon::scope(|scope| self.visit(scope, dir));
            }
        }
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, dir: &Dir, path: String, kind: GapKind, ignored: bool) {
        self.lock().gaps.push(Gap { path, kind, ignored, in_output_dir: dir.in_output_dir });
    }

    fn list(&self, dir: &Dir) -> io::Result<Vec<(String, FileType)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.root.join(&dir.path))? {
            let entry = entry?;
            match entry.file_name().into_string() {
                Ok(name) => entries.push((name, entry.file_type()?)),
                Err(name) => {
                    let path = path::join(&dir.path, &name.to_string_lossy());
                    let verdict = dir.ignores.judge(&path, false, dir.ignored);
                    if verdict != Verdict::Excluded {
                        self.report(dir, path, GapKind::NameNotUnicode, verdict != Verdict::Kept);
                    }
                }
            }
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, mut dir: Dir) {
        if self.count.load(Ordering::Relaxed) > MAX_FILES {
            return;
        }
        let Ok(entries) = self.list(&dir) else {
            return self.report(&dir, dir.path.clone(), GapKind::UnreadableDir, dir.ignored);
        };
        let exists = |name: &str| entries.iter().any(|entry| entry.0 == name);
        if OUTPUT_DIRS.contains(&path::name(&dir.path)) && CACHE_MARKERS.iter().any(|m| exists(m)) {
            return;
        }
        if !dir.path.is_empty() {
            dir.ignores = dir.ignores.enter(self.root, &dir.path, exists);
        }
        for file in std::mem::take(&mut dir.ignores.too_large) {
            self.report(&dir, file, GapKind::IgnoreFileTooLarge, dir.ignored);
        }

        let mut dir_role = None;
        let mut files = Vec::new();
        for (name, kind) in &entries {
            let entry = path::join(&dir.path, name);
            let verdict = dir.ignores.judge(&entry, kind.is_dir(), dir.ignored);
            let is_cache = !kind.is_file() && NEVER_ENTERED.contains(&name.as_str());
            if verdict == Verdict::Excluded || is_cache || NEVER_LISTED.contains(&entry.as_str()) {
                continue;
            }
            let ignored = verdict == Verdict::Ignored;
            if kind.is_dir() {
                if let Some(child) = self.child(&dir, entry, ignored) {
                    scope.spawn(move |scope| self.visit(scope, child));
                }
            } else if kind.is_file() || kind.is_symlink() && self.follow(&dir, &entry, ignored) {
                files.push(File {
                    role: dir_role.get_or_insert_with(|| Role::of_dir(&dir.path)).of_file(name),
                    path: entry,
                    ignored,
                    in_output_dir: dir.in_output_dir,
                    linked: dir.linked || kind.is_symlink(),
                });
            }
        }

        if !files.is_empty() {
            let before = self.count.fetch_add(files.len(), Ordering::Relaxed);
            if before <= MAX_FILES && before + files.len() > MAX_FILES {
                self.report(&dir, dir.path.clone(), GapKind::TooManyFiles, false);
            }
            self.lock().files.append(&mut files);
        }
    }

    fn child(&self, parent: &Dir, path: String, ignored: bool) -> Option<Dir> {
        let in_output_dir = parent.in_output_dir || OUTPUT_DIRS.contains(&path::name(&path));
        let wanted = !ignored || self.enter_ignored && !in_output_dir;
        let (ignores, linked) = (parent.ignores.clone(), parent.linked);
        wanted.then_some(Dir { path, ignores, ignored, in_output_dir, linked })
    }

    /// Whether a link stands for a file. Broken and looping links stand for nothing.
    fn follow(&self, dir: &Dir, link: &str, ignored: bool) -> bool {
        let Ok(real) = dunce::canonicalize(self.root.join(link)) else {
            if dir.path.is_empty() {
                self.lock().broken_links.push(link.to_owned());
            }
            return false;
        };
        if OUTPUT_DIRS.contains(&path::name(link)) {
            return false;
        }
        let Ok(inside) = real.strip_prefix(self.root) else {
            self.report(dir, link.to_owned(), GapKind::LinkLeavesRoot, ignored);
            return false;
        };
        let inside = inside.to_string_lossy().replace('\\', "/");
        let is_hidden = |name| OUTPUT_DIRS.contains(&name) || NEVER_ENTERED.contains(&name);
        if real.is_dir()
            && !dir.linked
            && inside.split('/').any(is_hidden)
            && let Some(alias) = self.child(dir, link.to_owned(), ignored)
        {
            self.lock().aliases.push((Dir { linked: true, ..alias }, inside));
        }
        real.is_file()
    }
}
