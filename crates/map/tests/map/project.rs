//! A temporary project, and its map in a form that is easy to compare.

use baba_map::{App, Map};
use baba_repo::{Snapshot, WalkOptions};
use camino::Utf8Path;

pub struct Mapped(pub Map);

pub fn app(dir: &str, name: &str, framework: &'static str) -> App {
    App { dir: dir.into(), name: Some(name.into()), frameworks: vec![framework] }
}

/// Maps the files of `listing`, each of which starts with a line `--- path`.
pub fn map(listing: &str) -> Mapped {
    map_apps(&[], listing)
}

pub fn map_apps(apps: &[App], listing: &str) -> Mapped {
    let files = listing.split("\n--- ").skip(1).filter_map(|file| file.split_once('\n'));
    map_files(apps, files.map(|(name, text)| (name, format!("{text}\n"))))
}

pub fn map_files(
    apps: &[App],
    files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> Mapped {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let root = Utf8Path::from_path(folder.path()).expect("a UTF-8 path");
    for (name, content) in files {
        let file = root.join(name.as_ref());
        std::fs::create_dir_all(file.parent().expect("a folder")).expect("the folder is created");
        std::fs::write(file, content).expect("the file is written");
    }
    let snapshot = Snapshot::walk(root, &WalkOptions::default()).expect("the folder is walked");
    Mapped(Map::of(&snapshot, apps))
}

/// `expected` is a list, in any order, with commas or line ends between its items.
#[track_caller]
fn assert_same(found: impl Iterator<Item = String>, expected: &str) {
    let mut found: Vec<_> = found.collect();
    let mut expected: Vec<_> =
        expected.split([',', '\n']).map(str::trim).filter(|it| !it.is_empty()).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

impl Mapped {
    #[track_caller]
    pub fn routes(&self, expected: &str) -> &Self {
        assert_same(self.0.routes.iter().map(|it| format!("{} {}", it.method, it.path)), expected);
        self
    }

    #[track_caller]
    pub fn handlers(&self, expected: &str) -> &Self {
        assert_same(self.0.routes.iter().filter_map(|it| it.handler.clone()), expected);
        self
    }

    #[track_caller]
    pub fn models(&self, expected: &str) -> &Self {
        assert_same(self.0.models.iter().map(|it| format!("{} {}", it.library, it.name)), expected);
        self
    }

    #[track_caller]
    pub fn controllers(&self, expected: &str) -> &Self {
        assert_same(self.0.controllers.iter().map(|it| it.name.clone()), expected);
        self
    }

    #[track_caller]
    pub fn skipped(&self, expected: &str) -> &Self {
        let files: std::collections::BTreeSet<_> =
            self.0.findings.iter().map(|it| it.file.clone()).collect();
        assert_same(files.into_iter(), expected);
        self
    }
}
