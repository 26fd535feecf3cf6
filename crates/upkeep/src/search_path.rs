//! What `PATH` gives, which is where hooks and editors look for `baba`. Nothing on it is started.

use std::env;
use std::path::{Path, PathBuf};

pub const TEMPORARY: &str =
    "`baba` is on PATH only for this run, so hooks and editors will not find it";
pub const TEMPORARY_REMEDY: &str =
    "Install the same package with `npm install --global` or `uv tool install`";

/// uv's cache has `archive-v0` and the like, with the environments that `uvx` runs.
const UV_BUCKETS: [&str; 3] = ["archive", "builds", "environments"];

pub(crate) fn folders() -> Vec<PathBuf> {
    env::var_os("PATH").iter().flat_map(env::split_paths).collect()
}

pub(crate) fn find(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    // An empty list would be read as the working directory.
    let path = env::join_paths(folders).ok().filter(|_| !folders.is_empty())?;
    which::which_in_global(name, Some(path)).ok()?.next()
}

/// Whether `baba` is found only in folders that `npx`, `bunx` or `uvx` added for one command.
pub fn is_baba_temporary() -> bool {
    let (temporary, lasting): (Vec<_>, Vec<_>) =
        folders().into_iter().partition(|folder| is_temporary(folder));
    find("baba", &temporary).is_some() && find("baba", &lasting).is_none()
}

fn is_temporary(folder: &Path) -> bool {
    let bucket = folder.iter().nth_back(2).and_then(|name| name.to_str()?.split_once("-v"));
    folder.ends_with("node_modules/.bin")
        || bucket.is_some_and(|(name, version)| {
            UV_BUCKETS.contains(&name) && version.parse::<u8>().is_ok()
        })
}
