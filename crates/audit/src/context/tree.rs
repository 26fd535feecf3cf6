//! The files as a client finds them, links followed: in the working tree, or in a commit.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use baba_repo::git::Commit;
use baba_repo::text::Text;
use baba_repo::{Finding, MAX_DOCUMENT_BYTES, ReadError, Snapshot, path};

use super::document::Document;

/// Which files to look at.
#[derive(Clone, Copy)]
pub enum Files<'a> {
    /// With those that git ignores, such as `CLAUDE.local.md`.
    OnDisk,
    /// Those that git would carry, which every clone has.
    Shared,
    Committed(&'a Commit),
}

pub(super) struct Tree<'a> {
    pub snapshot: &'a Snapshot,
    files: Files<'a>,
    /// Sorted. Links to files are among them.
    paths: Vec<&'a str>,
    documents: RefCell<HashMap<String, Option<Rc<Document>>>>,
    problems: RefCell<BTreeSet<Finding>>,
}

impl<'a> Tree<'a> {
    pub fn new(snapshot: &'a Snapshot, files: Files<'a>) -> Self {
        let paths = match files {
            Files::OnDisk => snapshot.all_files().iter().map(|file| file.path.as_str()).collect(),
            Files::Shared => snapshot.files().map(|file| file.path.as_str()).collect(),
            Files::Committed(commit) => {
                let mut paths: Vec<_> = commit.files().chain(commit.links()).collect();
                paths.sort_unstable();
                paths
            }
        };
        let (documents, problems) = Default::default();
        Self { snapshot, files, paths, documents, problems }
    }

    pub fn paths(&self) -> &[&'a str] {
        &self.paths
    }

    pub fn report(&self, problem: Finding) {
        self.problems.borrow_mut().insert(problem);
    }

    pub fn into_problems(self) -> Vec<Finding> {
        self.problems.into_inner().into_iter().collect()
    }

    /// `None` if there is no text at `file`.
    pub fn read(&self, file: &str) -> Option<Rc<Document>> {
        let real = self.real_path(file).filter(|real| self.is_listed(real))?;
        // Where the file system ignores case, the answer must still be the one for Linux.
        if real != file && real.eq_ignore_ascii_case(file) && !self.is_listed(file) {
            return None;
        }
        if real != file && !self.is_visible(file) {
            return None;
        }
        let mut documents = self.documents.borrow_mut();
        documents.entry(real).or_insert_with_key(|real| self.load(real)).clone()
    }

    /// How a file is spelt here, whatever the case of its name.
    pub fn in_any_case(&self, file: &str) -> Option<String> {
        if self.read(file).is_some() {
            return Some(file.to_owned());
        }
        let mut beside = self.under(path::parent(file)).iter();
        beside.find(|other| other.eq_ignore_ascii_case(file)).map(|other| (*other).to_owned())
    }

    pub fn has_dir(&self, dir: &str) -> bool {
        !self.below(dir).is_empty()
    }

    /// The files at any depth below `dir`, in path order, through the links to folders in it too.
    pub fn below(&self, dir: &str) -> Vec<String> {
        let Some(real) = self.real_path(dir).filter(|real| !real.is_empty()) else {
            return Vec::new();
        };
        let seen_as = |place: &str, real: &str| -> Vec<String> {
            let rests = self.under(real).iter().filter_map(|file| path::strip(file, real));
            rests.map(|rest| path::join(place, rest)).collect()
        };
        let mut files = seen_as(dir, &real);
        let mut entered = BTreeSet::new();
        for link in self.links_below(&real) {
            if let Some((target, rest)) = self.real_path(&link).zip(path::strip(&link, &real))
                && path::strip(&link, &target).is_none()
                && self.is_visible(&link)
                && entered.insert(target.clone())
            {
                files.extend(seen_as(&path::join(dir, rest), &target));
            }
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    fn is_listed(&self, file: &str) -> bool {
        self.paths.binary_search(&file).is_ok()
    }

    /// For a link, which the walk may not have listed.
    fn is_visible(&self, link: &str) -> bool {
        !matches!(self.files, Files::Shared) || !self.snapshot.is_ignored(link)
    }

    fn under(&self, dir: &str) -> &[&'a str] {
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let rest = &self.paths[self.paths.partition_point(|file| **file < *prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }

    /// `None` if it leads outside the repository.
    fn real_path(&self, file: &str) -> Option<String> {
        if let Files::Committed(commit) = self.files {
            return commit.real_path(file);
        }
        if self.snapshot.get(file).is_some_and(|file| !file.linked) {
            return Some(file.to_owned());
        }
        let real = dunce::canonicalize(self.snapshot.root().join(file)).ok()?;
        Some(real.strip_prefix(self.snapshot.root()).ok()?.to_str()?.replace('\\', "/"))
    }

    /// The walk does not list links to folders, so these are looked up.
    fn links_below(&self, dir: &str) -> Vec<String> {
        if let Files::Committed(commit) = self.files {
            let links = commit.links().filter(|link| path::strip(link, dir).is_some());
            return links.map(str::to_owned).collect();
        }
        let (mut links, mut pending) = (Vec::new(), vec![dir.to_owned()]);
        while let Some(dir) = pending.pop() {
            for entry in self.snapshot.root().join(&dir).read_dir_utf8().into_iter().flatten() {
                let Ok((entry, Ok(kind))) =
                    entry.map(|e| (e.file_name().to_owned(), e.file_type()))
                else {
                    continue;
                };
                let entry = path::join(&dir, &entry);
                if kind.is_symlink() {
                    links.push(entry);
                } else if kind.is_dir() && self.may_hold_links(&entry) {
                    pending.push(entry);
                }
            }
        }
        links.sort_unstable();
        links
    }

    /// Keeps the search out of dependencies and work trees, but not out of a folder of links.
    fn may_hold_links(&self, dir: &str) -> bool {
        path::name(dir) != "node_modules" && !self.snapshot.is_ignored(&path::join(dir, "link"))
    }

    fn load(&self, real: &str) -> Option<Rc<Document>> {
        let bytes = match self.files {
            Files::Committed(_) if self.snapshot.is_excluded(real) => return None,
            Files::Committed(commit) => commit.read_bytes(real, MAX_DOCUMENT_BYTES),
            _ => self.snapshot.read_bytes(real, MAX_DOCUMENT_BYTES),
        };
        match bytes.and_then(|bytes| Text::decode(bytes).ok_or(ReadError::Binary)) {
            Ok(text) => Some(Rc::new(Document::new(real.to_owned(), text.content))),
            Err(error) => {
                self.report(error.finding(real));
                None
            }
        }
    }
}
