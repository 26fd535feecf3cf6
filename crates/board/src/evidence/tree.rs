//! The working tree's content, as one hash. Committing or staging changes nothing in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use baba_repo::git;
use camino::Utf8Path;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::projection::{HANDOFF, ROADMAP};
use crate::{BoardError, DIR, Result};

/// Running any Python writes these, and many repositories forget to ignore them.
const NEVER_CONTENT: [&str; 2] = [DIR, "__pycache__"];
/// What test runs rewrite each time.
const OUTPUT_FOLDERS: &str = ".pytest_cache .ruff_cache .mypy_cache .hypothesis .cache coverage htmlcov test-results node_modules target build dist log tmp";
const OUTPUT_ENDINGS: &str =
    ".log .coverage coverage.xml coverage.out lcov.info junit.xml .tsbuildinfo";

pub struct Tree {
    /// From the top of the work tree.
    files: BTreeMap<PathBuf, File>,
}

#[derive(Clone, Copy)]
struct File {
    hash: u128,
    is_tracked: bool,
}

impl Tree {
    /// All that git carries or would, in the whole work tree that holds `root`, without the board
    /// and its projections. `mirrors` are Markdown files and folders of them, from `root`.
    pub fn of(root: &Utf8Path, mirrors: &[String]) -> Result<Self> {
        let top =
            git::top(root).filter(|top| *top == root || git::tracks(root, ".")).unwrap_or(root);
        let projections = [HANDOFF, ROADMAP].into_iter().chain(mirrors.iter().map(String::as_str));
        let projections: Vec<_> = projections.map(|path| root.join(path)).collect();
        let is_content = |path: &Path| {
            let is_markdown =
                path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"));
            let is_projected =
                || projections.iter().any(|own| top.as_std_path().join(path).starts_with(own));
            !(path.iter().any(|name| NEVER_CONTENT.iter().any(|never| name == *never))
                || is_markdown && is_projected())
        };
        let mut listed = list(top)?;
        listed.retain(|(path, _)| is_content(path));
        let hashed = listed.into_par_iter().filter_map(|(path, is_tracked)| {
            let hash = hash_file(&top.as_std_path().join(&path));
            let hash = hash.map_err(BoardError::io(&path.to_string_lossy())).transpose()?;
            Some(hash.map(|hash| (path, File { hash, is_tracked })))
        });
        Ok(Self { files: hashed.collect::<Result<_>>()? })
    }

    pub fn hash(&self) -> String {
        let mut hasher = Xxh3::new();
        for (path, file) in &self.files {
            path.iter().for_each(|name| hasher.update(&[b"/", name.as_encoded_bytes()].concat()));
            hasher.update(&[&[0][..], &file.hash.to_le_bytes()].concat());
        }
        format!("xxh3:{:032x}", hasher.digest128())
    }

    /// The files that were here and are not the same in `later`, apart from a test run's own output.
    pub fn disturbed_in(&self, later: &Self) -> Vec<String> {
        let is_output = |path: &Path| {
            path.iter().any(|name| OUTPUT_FOLDERS.split(' ').any(|folder| name == folder))
                || OUTPUT_ENDINGS.split(' ').any(|ending| path.to_string_lossy().ends_with(ending))
        };
        let changed = self.files.iter().filter(|(path, file)| {
            later.files.get(*path).is_none_or(|now| now.hash != file.hash)
                && (file.is_tracked || !is_output(path))
        });
        changed.map(|(path, _)| path.to_string_lossy().into_owned()).collect()
    }
}

/// Each file, and whether git tracks it. Submodules and nested repositories are entered.
fn list(top: &Utf8Path) -> Result<Vec<(PathBuf, bool)>> {
    if !top.join(".git").exists() {
        let walk =
            ignore::WalkBuilder::new(top).hidden(false).parents(false).require_git(false).build();
        let files =
            walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        return Ok(files
            .filter_map(|file| Some((file.path().strip_prefix(top).ok()?.into(), false)))
            .collect());
    }
    let mut files =
        git::carried(top).map_err(|error| BoardError::io(top.as_str())(io::Error::other(error)))?;
    let nested = files.iter().filter_map(|(path, _)| Some(top.join(path.to_str()?)));
    let nested: Vec<_> =
        nested.filter(|dir| dir.join(".git").exists() && !dir.is_symlink()).collect();
    for dir in nested {
        let within = dir.strip_prefix(top).unwrap_or(&dir).as_std_path();
        files.extend(
            list(&dir)?.into_iter().map(|(path, is_tracked)| (within.join(path), is_tracked)),
        );
    }
    Ok(files)
}

/// `None` for what is gone, or is no file.
fn hash_file(file: &Path) -> io::Result<Option<u128>> {
    let metadata = match file.symlink_metadata() {
        Err(e) if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        found => found?,
    };
    let mut hasher = Xxh3::new();
    if metadata.is_symlink() {
        hasher.update(&[b"l", fs::read_link(file)?.as_os_str().as_encoded_bytes()].concat());
    } else if metadata.is_file() {
        hasher.update(if baba_repo::is_executable(&metadata) { b"x" } else { b"f" });
        let mut reader = io::BufReader::with_capacity(64 << 10, fs::File::open(file)?);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            hasher.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
    } else {
        return Ok(None);
    }
    Ok(Some(hasher.digest128()))
}
