//! The working tree's content, as one hash. Committing or staging changes nothing in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use baba_repo::{Role, git};
use camino::Utf8Path;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::{BoardError, DIR, Result, projection};

/// Running any Python writes it, and many repositories forget to ignore it.
const PYTHON_CACHE: &str = "__pycache__";
/// Whatever a run writes in these is its own output, code included.
const TOOL_FOLDERS: &str = ".pytest_cache .ruff_cache .mypy_cache .hypothesis .cache .venv .tox \
                            coverage htmlcov test-results node_modules target";
/// What else test runs rewrite each time.
const OUTPUT_FOLDERS: &str = "build dist log tmp";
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
        // Dotfiles under git do not make the home folder a project.
        let is_home = |dir: &Utf8Path| std::env::home_dir().is_some_and(|home| home == dir);
        let mut top = git::top(root).filter(|top| !is_home(top)).unwrap_or(root);
        let mut listed = list(top)?;
        let within = root.strip_prefix(top).unwrap_or(root);
        if !listed.iter().any(|(path, _)| path.starts_with(within)) {
            // Git ignores the whole project.
            (top, listed) = (root, list(root)?);
        }
        let mirrors: Vec<_> = mirrors.iter().map(|path| root.join(path)).collect();
        let is_mirror = |path: &Path| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
                && mirrors.iter().any(|own| top.as_std_path().join(path).starts_with(own))
        };
        let own_board = root.join(DIR);
        // Other projects' boards too, but not those that tests read.
        let is_board = |path: &Path| {
            has_folder(path, DIR)
                && (top.as_std_path().join(path).starts_with(&own_board)
                    || !matches!(Role::of(&path.to_string_lossy()), Role::Test | Role::Fixture))
        };
        listed.retain(|(path, _)| {
            !has_folder(path, PYTHON_CACHE) && !is_board(path) && !is_mirror(path)
        });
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

    /// What differs in `later` and is not a test run's own output. A new file is that, unless it is code.
    pub fn disturbed_in(&self, later: &Self) -> Vec<String> {
        let is_code = |path: &Path| {
            let name = path.to_string_lossy();
            baba_profile::language_of(&name).is_some() || name.ends_with(".sh")
        };
        let is_output = |path: &Path| {
            let is_usual = has_folder(path, OUTPUT_FOLDERS)
                || OUTPUT_ENDINGS.split(' ').any(|ending| path.to_string_lossy().ends_with(ending));
            let is_built = path.iter().next().is_some_and(|top| top == "build" || top == "dist");
            has_folder(path, TOOL_FOLDERS)
                || is_built
                || !is_code(path) && (is_usual || !self.files.contains_key(path))
        };
        let changed = self
            .files
            .iter()
            .filter(|(path, file)| later.files.get(*path).is_none_or(|now| now.hash != file.hash));
        let new = later.files.iter().filter(|(path, _)| !self.files.contains_key(*path));
        let disturbed =
            changed.chain(new).filter(|(path, file)| file.is_tracked || !is_output(path));
        disturbed.map(|(path, _)| path.to_string_lossy().into_owned()).collect()
    }
}

fn has_folder(path: &Path, names: &str) -> bool {
    path.parent()
        .into_iter()
        .flatten()
        .any(|folder| names.split_whitespace().any(|name| folder == name))
}

/// Each file, and whether git tracks it. Submodules, a worktree's copies of them, and nested
/// repositories are entered.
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
        nested.filter(|dir| dir.symlink_metadata().is_ok_and(|found| found.is_dir())).collect();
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
    } else if metadata.is_file()
        && let Some(by_hand) = projection::peoples_text(file)
    {
        if by_hand.is_empty() {
            return Ok(None);
        }
        hasher.update(by_hand.as_bytes());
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
