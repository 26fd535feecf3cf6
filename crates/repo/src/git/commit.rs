//! The files of one commit, read without checking it out.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::changes::read_blobs;
use super::{GitError, git, list, output};
use crate::{ReadError, path};

/// As many links as Linux follows for one path.
const MAX_LINK_HOPS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

/// What a commit holds below one folder of the work tree.
#[derive(Debug)]
pub struct Commit {
    pub id: String,
    root: Utf8PathBuf,
    /// Each regular file's blob.
    blobs: BTreeMap<String, String>,
    /// Each link's target, as written.
    links: BTreeMap<String, String>,
}

impl Commit {
    pub fn open(root: &Utf8Path, revision: &str) -> Result<Self, GitError> {
        output(git(root).args(["rev-parse", "--git-dir"]))?;
        let name = format!("{revision}^{{commit}}");
        let id =
            output(git(root).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &name]));
        let id = id.map_err(|_| GitError::UnknownRevision(revision.to_owned()))?.trim().to_owned();

        let (mut blobs, mut link_blobs) = (BTreeMap::new(), BTreeMap::new());
        for record in list(git(root).args(["ls-tree", "-r", "-z", &id]))? {
            let Some((fields, file)) = record.split_once('\t') else { continue };
            if let [mode, "blob", blob] = fields.split(' ').collect::<Vec<_>>()[..] {
                let kind = if mode == "120000" { &mut link_blobs } else { &mut blobs };
                kind.insert(file.to_owned(), blob.to_owned());
            }
        }
        let targets = read_blobs(root, link_blobs.values(), MAX_LINK_BYTES)?;
        let links = link_blobs.into_keys().zip(targets);
        let links = links.filter_map(|(link, to)| Some((link, String::from_utf8(to.ok()?).ok()?)));
        Ok(Self { id, root: root.to_owned(), blobs, links: links.collect() })
    }

    /// The regular files, in path order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.blobs.keys().map(String::as_str)
    }

    /// The links, in path order.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.links.keys().map(String::as_str)
    }

    /// `file` with its links followed. `None` if they loop or lead outside.
    pub fn real_path(&self, file: &str) -> Option<String> {
        let mut pending: Vec<_> = file.rsplit('/').collect();
        let (mut real, mut hops) = (String::new(), 0);
        while let Some(part) = pending.pop() {
            let next = path::resolve(&real, part)?;
            match self.links.get(&next) {
                Some(target) if hops == MAX_LINK_HOPS || target.starts_with('/') => return None,
                Some(target) => {
                    hops += 1;
                    pending.extend(target.rsplit('/'));
                }
                None => real = next,
            }
        }
        Some(real)
    }

    /// The bytes of a regular file.
    pub fn read_bytes(&self, file: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        let blob = self.blobs.get(file).ok_or(ReadError::NotAFile)?;
        read_blobs(&self.root, [blob].into_iter(), limit)?.pop().ok_or(ReadError::NotAFile)?
    }
}
