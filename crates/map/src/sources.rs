//! The source files: which of them can matter, and their code, parsed at most once.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use baba_repo::{File, Finding, ReadError, Role, Snapshot, path};
use baba_syntax::{Language, Limits};
use rayon::prelude::*;

use crate::App;
use crate::code::Program;
use crate::lower::{self, MAX_DEPTH};
use crate::outline::{Outline, may_be_ancestor};

/// A position in [`Sources::files`].
pub type FileId = usize;

pub struct Source<'s> {
    pub path: &'s str,
    pub language: Language,
    pub outline: Outline,
    /// It may hold routes, models or controllers. Other files are parsed only if these lead there.
    pub is_candidate: bool,
    parsed: OnceLock<Parsed>,
}

#[derive(Default)]
struct Parsed {
    program: Program,
    finding: Option<Finding>,
}

pub struct Sources<'s> {
    pub snapshot: &'s Snapshot,
    pub apps: &'s [App],
    project_folders: HashSet<&'s str>,
    /// Sorted by path.
    pub files: Vec<Source<'s>>,
}

/// Whether a file is part of the product, and is listed under its real path.
pub fn is_own(file: &File) -> bool {
    file.role == Role::Source && !file.linked
}

pub fn own_files(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.files().filter(|file| is_own(file)).map(|file| file.path.as_str())
}

pub fn read(snapshot: &Snapshot, file: &str) -> Result<String, ReadError> {
    snapshot.read_within(file, Limits::default().bytes as u64)
}

/// Says that the map may lack something from `file`.
pub fn incomplete(file: &str, message: &str) -> Finding {
    let remediation = "If the file is generated, list it in .babaignore.";
    Finding::warning("unmapped-file", file, message, remediation)
}

pub fn too_involved(file: &str) -> Finding {
    incomplete(file, "partly skipped: following its code takes too many steps")
}

impl<'s> Sources<'s> {
    pub fn scan(snapshot: &'s Snapshot, apps: &'s [App]) -> Self {
        let listed: Vec<_> = own_files(snapshot)
            .filter(|file| !file.ends_with(".d.ts") && !file.ends_with(".blade.php"))
            .filter_map(|file| Some((file, Language::of_extension(path::extension(file))?)))
            .collect();
        let look = |(path, language)| {
            let (outline, parsed) = match read(snapshot, path) {
                Ok(text) => (Outline::of(language, &text), OnceLock::new()),
                Err(error) => (Outline::default(), Parsed::skipped(error.finding(path)).into()),
            };
            let is_candidate = outline.may_route || outline.may_declare;
            Source { path, language, outline, is_candidate, parsed }
        };
        let project_folders = apps.iter().map(|app| app.dir.as_str()).collect();
        let mut sources = Self {
            snapshot,
            apps,
            project_folders,
            files: listed.into_par_iter().map(look).collect(),
        };
        for file in sources.files_with_heirs() {
            sources.files[file].is_candidate = true;
        }
        sources.preload(&sources.candidates().collect::<Vec<_>>());
        sources
    }

    /// The files with a class that, going by names alone, descends from a model or a controller.
    fn files_with_heirs(&self) -> Vec<FileId> {
        let mut heirs: HashMap<&str, Vec<(&str, Option<FileId>)>> = HashMap::new();
        let mut pending = Vec::new();
        for (file, Source { outline, .. }) in self.files.iter().enumerate() {
            let classes = outline.heirs.iter().map(|pair| (pair, Some(file)));
            for ((heir, base), file) in
                classes.chain(outline.aliases.iter().map(|pair| (pair, None)))
            {
                heirs.entry(base).or_default().push((heir, file));
                if may_be_ancestor(base) {
                    pending.push(base.as_str());
                }
                if outline.may_declare {
                    pending.push(heir);
                }
            }
        }
        let mut files = HashSet::new();
        while let Some(base) = pending.pop() {
            for (heir, file) in heirs.remove(base).unwrap_or_default() {
                pending.push(heir);
                files.extend(file);
            }
        }
        files.into_iter().collect()
    }

    pub fn candidates(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len()).filter(|&file| self.files[file].is_candidate)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|source| source.path.cmp(path)).ok()
    }

    /// The files at any depth below `dir`.
    pub fn under(&self, dir: &str) -> std::ops::Range<FileId> {
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let start = self.files.partition_point(|source| source.path < prefix.as_str());
        start..start + self.files[start..].partition_point(|it| it.path.starts_with(&prefix))
    }

    /// The innermost project folder that holds `file`, or the root.
    pub fn project_of(&self, file: &str) -> &'s str {
        path::ancestors(file).find_map(|dir| self.project_folders.get(dir)).copied().unwrap_or("")
    }

    /// Parses files in parallel, ahead of their use.
    pub fn preload(&self, files: &[FileId]) {
        files.par_iter().with_max_len(1).for_each(|&file| {
            self.program(file);
        });
    }

    /// Empty if the file was skipped.
    pub fn program(&self, file: FileId) -> &Program {
        let source = &self.files[file];
        &source.parsed.get_or_init(|| self.parse(source).unwrap_or_else(Parsed::skipped)).program
    }

    fn parse(&self, source: &Source<'_>) -> Result<Parsed, Finding> {
        let text = read(self.snapshot, source.path).map_err(|error| error.finding(source.path))?;
        let tree = baba_syntax::parse(source.language, &text, Limits::default())
            .map_err(|error| incomplete(source.path, &format!("skipped: {error}")))?;
        let (program, is_cut) = lower::lower(source.language, tree.root_node(), &text);
        let cut = || format!("partly skipped: it nests more than {MAX_DEPTH} levels deep");
        Ok(Parsed { program, finding: is_cut.then(|| incomplete(source.path, &cut())) })
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.files.iter().filter_map(|source| source.parsed.get()?.finding.clone())
    }
}

impl Parsed {
    fn skipped(finding: Finding) -> Self {
        Self { finding: Some(finding), ..Self::default() }
    }
}
