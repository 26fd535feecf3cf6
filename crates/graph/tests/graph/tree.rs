//! A throwaway folder, and its graph.

use baba_graph::{Graph, Options};
use baba_repo::{Snapshot, WalkOptions};

pub struct Tree {
    _folder: tempfile::TempDir,
    snapshot: Snapshot,
}

impl Tree {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let file = folder.path().join(path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let snapshot = Snapshot::walk(folder.path().try_into().unwrap(), &WalkOptions::default());
        Self { snapshot: snapshot.unwrap(), _folder: folder }
    }

    pub fn graph(&self) -> Graph<'_> {
        Graph::open(&self.snapshot, Options::default())
    }
}
