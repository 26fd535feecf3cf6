//! The whole tree on each side of a change, for a question that one file cannot answer.

use std::collections::BTreeMap;

use super::changes::{differences, fork_point, read_blobs};
use super::{Comparison, GitError, git, head_or_nothing, output};
use crate::snapshot::MAX_DOCUMENT_BYTES;
use crate::{File, Role, Snapshot, path, walk};

pub struct Sides {
    /// A merge has two.
    pub before: Vec<Snapshot>,
    pub after: Snapshot,
}

/// Each file's blob, or `None` where there is no file.
type Blobs = BTreeMap<String, Option<String>>;

impl Sides {
    /// `working` is the tree on disk. A changed file that nobody `reads` is listed, but empty.
    pub fn of(
        working: &Snapshot,
        comparison: &Comparison,
        reads: impl Fn(&str) -> bool,
    ) -> Result<Self, GitError> {
        let root = working.root();
        output(git(root).args(["rev-parse", "--git-dir"]))?;
        let side = |base: &str, is_staged: bool| -> Result<Blobs, GitError> {
            let pick = |(path, [old, new]): (_, [_; 2])| (path, if is_staged { new } else { old });
            Ok(differences(root, Some(base), is_staged)?.into_iter().map(pick).collect())
        };
        let tree = |blobs: &Blobs| with_blobs(working, blobs, &reads);
        if let Comparison::Since(revision) = comparison {
            let before = tree(&side(&fork_point(root, revision)?, false)?)?;
            return Ok(Self { before: vec![before], after: working.clone() });
        }
        let head = head_or_nothing(root).ok_or_else(|| GitError::UnknownRevision("HEAD".into()))?;
        let mut blobs = side(&head, false)?;
        let mut before = vec![tree(&blobs)?];
        if let Ok(merged) = output(git(root).args(["rev-parse", "--verify", "-q", "MERGE_HEAD"])) {
            before.push(tree(&side(merged.trim(), false)?)?);
        }
        blobs.extend(side(&head, true)?);
        Ok(Self { before, after: tree(&blobs)? })
    }
}

fn with_blobs(
    working: &Snapshot,
    blobs: &Blobs,
    reads: impl Fn(&str) -> bool,
) -> Result<Snapshot, GitError> {
    let root = working.root();
    let mut tree = working.clone();
    let is_link = |path: &str| working.get(path).is_some_and(|file| file.linked);
    tree.files.retain(|file| match blobs.get(&file.path) {
        Some(blob) => file.linked && blob.is_none(),
        None => true,
    });
    let present = blobs.iter().filter_map(|(path, blob)| Some((path, blob.as_ref()?)));
    let present: Vec<_> = present.filter(|(path, _)| !working.is_excluded(path)).collect();
    for (path, _) in &present {
        tree.overlay.insert((*path).clone(), Vec::new());
        tree.files.push(File {
            path: (*path).clone(),
            role: Role::of(path),
            ignored: working.is_ignored(path),
            in_output_dir: path::parent(path).split('/').any(walk::is_output_dir),
            linked: false,
        });
    }
    let read: Vec<_> = present.into_iter().filter(|(path, _)| reads(path)).collect();
    let contents = read_blobs(root, read.iter().map(|(_, id)| *id), MAX_DOCUMENT_BYTES)?;
    for ((path, _), bytes) in read.into_iter().zip(contents) {
        tree.overlay.insert(path.clone(), bytes.unwrap_or_default());
    }

    // A link shows what its target holds on this side.
    let Snapshot { files, overlay, .. } = &mut tree;
    files.retain(|file| {
        let Some(real) = file.linked.then(|| working.real_path(&file.path)).flatten() else {
            return true;
        };
        if let Some(bytes) = overlay.get(&real).cloned() {
            overlay.insert(file.path.clone(), bytes);
        }
        is_link(&real) || blobs.get(&real).is_none_or(Option::is_some)
    });
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tree)
}
