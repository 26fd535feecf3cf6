//! The files that are scored: the repository's, and below them those of any overlay.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use baba_repo::{GapKind, ReadError, Snapshot};
use serde_json::Value;

use crate::artefact::{Artefact, Client, Kind, ROOT_GUIDES};
use crate::front_matter::FrontMatter;
use crate::hooks::Selection;
use crate::inventory::Inventory;
use crate::json;
use crate::overlay::Overlay;
use crate::report::{Reason, ReasonCode, Verdict};

/// A larger file exists, but has no content.
pub const MAX_READ_BYTES: u64 = 512 << 10;

#[derive(Clone)]
enum Content {
    Text(Rc<str>),
    TooLarge,
    Unreadable,
}

pub struct Tree<'a> {
    snapshot: &'a Snapshot,
    overlays: &'a [Overlay],
    /// Sorted.
    paths: Vec<&'a str>,
    pub inventory: Inventory<'a>,
    contents: RefCell<BTreeMap<String, Content>>,
    package: OnceCell<Value>,
    composer: OnceCell<Vec<(&'a str, Value)>>,
    hooks: OnceCell<Option<Selection>>,
}

impl<'a> Tree<'a> {
    pub fn new(snapshot: &'a Snapshot, overlays: &'a [Overlay]) -> Self {
        let files = snapshot.all_files().iter().filter(|file| !file.in_output_dir);
        let mut paths: Vec<_> = files.map(|file| file.path.as_str()).collect();
        if !overlays.is_empty() {
            paths.extend(overlays.iter().flat_map(Overlay::paths));
            paths.sort();
            paths.dedup();
        }
        Self {
            inventory: Inventory::take(snapshot.root().file_name().unwrap_or(""), &paths),
            snapshot,
            overlays,
            paths,
            contents: RefCell::default(),
            package: OnceCell::new(),
            composer: OnceCell::new(),
            hooks: OnceCell::new(),
        }
    }

    pub fn root_name(&self) -> &str {
        self.snapshot.root().file_name().unwrap_or("")
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.binary_search(&path).is_ok()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first = self.paths.get(self.paths.partition_point(|path| *path < prefix.as_str()));
        first.is_some_and(|path| path.starts_with(&prefix))
    }

    pub fn first_of(&self, paths: &[&'static str]) -> Option<&'static str> {
        paths.iter().copied().find(|path| self.has(path))
    }

    /// A file in the root whose name starts with one of `stems`, in any case.
    pub fn lookalike(&self, stems: &[&str]) -> Option<&'a str> {
        self.paths.iter().copied().find(|path| {
            let starts_with =
                |stem: &&str| path.get(..stem.len()).is_some_and(|s| s.eq_ignore_ascii_case(stem));
            stems.iter().any(starts_with) && !path.contains('/')
        })
    }

    pub fn artefacts(&self, kind: Kind) -> Vec<&Artefact<'a>> {
        self.inventory.artefacts.iter().filter(|artefact| artefact.kind == kind).collect()
    }

    pub fn clients(&self) -> BTreeSet<Client> {
        let named_by_guide = ROOT_GUIDES.iter().filter(|guide| self.has(guide));
        let named_by_guide = named_by_guide.filter_map(|guide| match *guide {
            "AGENTS.md" => None,
            "GEMINI.md" => Some(Client::Antigravity),
            _ => Some(Client::ClaudeCode),
        });
        self.inventory.clients.iter().copied().chain(named_by_guide).collect()
    }

    /// As UTF-8, whatever it really is. Empty if the file is absent or cannot be read.
    pub fn read(&self, path: &str) -> Rc<str> {
        match self.content(path) {
            Some(Content::Text(text)) => text,
            _ => Rc::default(),
        }
    }

    /// Why a file's text is lost on the checks; it completes a sentence that starts with its name.
    pub fn obstacle(&self, path: &str) -> Option<&'static str> {
        match self.content(path)? {
            Content::TooLarge => Some("is over 512 KiB, so it is not read"),
            Content::Unreadable => Some("cannot be read"),
            Content::Text(text) => text
                .contains('\0')
                .then_some("is saved as UTF-16 or binary, and only UTF-8 is read"),
        }
    }

    pub fn front_matter(&self, path: &str) -> FrontMatter {
        FrontMatter::parse(&self.read(path))
    }

    /// The error completes a sentence that starts with the file's name.
    pub fn json(&self, path: &str) -> Result<Value, String> {
        match self.obstacle(path) {
            Some(obstacle) => Err(obstacle.to_owned()),
            None => json::parse(&self.read(path)),
        }
    }

    /// The root's `package.json`; null if it is absent or broken.
    pub fn package(&self) -> &Value {
        self.package.get_or_init(|| self.json("package.json").unwrap_or_default())
    }

    /// Every `composer.json` that parses.
    pub fn composer(&self) -> &[(&'a str, Value)] {
        self.composer.get_or_init(|| {
            let paths = self.inventory.composer_manifests.iter();
            paths.filter_map(|path| Some((*path, self.json(path).ok()?))).collect()
        })
    }

    pub fn hooks(&self) -> Option<&Selection> {
        self.hooks.get_or_init(|| Selection::of(self)).as_ref()
    }

    /// Whether anything that the checks needed so far was out of reach.
    pub fn verdict(&self) -> Verdict {
        let gaps = self.snapshot.gaps().iter().filter(|gap| !gap.in_output_dir);
        let walked = gaps.filter_map(|gap| match gap.kind {
            GapKind::UnreadableDir => Some(Reason::at(ReasonCode::UnreadableDirectory, &gap.path)),
            GapKind::TooManyFiles => Some(Reason::at(ReasonCode::FileCountLimit, &gap.path)),
            GapKind::LinkLeavesRoot | GapKind::NameNotUnicode | GapKind::IgnoreFileTooLarge => None,
        });
        let overlaid = self.overlays.iter().flat_map(|overlay| overlay.reasons.iter().cloned());
        let contents = self.contents.borrow();
        let unread = contents.iter().filter(|(_, content)| matches!(content, Content::Unreadable));
        let unread = unread.map(|(path, _)| Reason::at(ReasonCode::UnreadablePath, path));
        Verdict::new(walked.chain(overlaid).chain(unread))
    }

    fn content(&self, path: &str) -> Option<Content> {
        self.has(path).then(|| {
            let mut contents = self.contents.borrow_mut();
            contents.entry(path.to_owned()).or_insert_with(|| self.load(path)).clone()
        })
    }

    fn load(&self, path: &str) -> Content {
        let is_own = self.snapshot.get(path).is_some_and(|file| !file.in_output_dir);
        let mut overlays = self.overlays.iter().rev().filter(|_| !is_own);
        let overlaid = overlays.find_map(|overlay| overlay.read(path));
        match overlaid.unwrap_or_else(|| self.snapshot.read_bytes(path, MAX_READ_BYTES)) {
            Ok(bytes) => Content::Text(String::from_utf8_lossy(&bytes).into()),
            Err(ReadError::TooLarge { .. }) => Content::TooLarge,
            Err(_) => Content::Unreadable,
        }
    }
}
