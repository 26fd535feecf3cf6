//! `--in-place`: the agent edits the folder itself. A repository of ours, out of its reach, keeps
//! the files as they were, so that the change can be judged, listed and taken back.

use std::fs::File;
use std::sync::Arc;

use baba_repo::git::{self, Pinned};
use baba_repo::{Home, home};
use baba_sandbox::Confinement;
use baba_tools::agent::{Bench, Layout};
use camino::{Utf8Path, Utf8PathBuf};

use crate::AgentError;
use crate::error::at;
use crate::site::{Host, LITTER};
use crate::store::Log;

const PATCH: &str = "changes.patch";
const SECRET_ENDINGS: [&str; 4] = ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"];

/// Locked for as long as it lives, since two runs in one folder would take each other's edits.
pub(crate) struct Shadow {
    dir: Utf8PathBuf,
    _lock: File,
}

impl Shadow {
    pub fn open(folder: &Utf8Path, home: &Home) -> Result<(Self, Pinned), AgentError> {
        if home.state.starts_with(folder) {
            let cause = format!("{folder} holds baba's own state, which the agent must not edit");
            return Err(AgentError::new(cause, "name a folder below it, or set XDG_STATE_HOME"));
        }
        let name = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(folder.as_str().as_bytes()));
        let dir = home.state.join("shadows").join(name);
        let lock = home::create_private(&dir)
            .and_then(|()| File::create(dir.with_extension("lock")))
            .map_err(at(&dir))?;
        lock.try_lock().map_err(|_| {
            AgentError::new(
                format!("another run is editing {folder} in place"),
                "wait for it to end",
            )
        })?;
        // It is ours alone, so this is from a run that was killed.
        let _ = std::fs::remove_file(dir.join("index.lock"));
        let apart =
            LITTER.iter().chain(&["/.agent/runs/", "/.agent/state.json", "/.agent/.gitignore"]);
        let git = Pinned::shadow(folder, &dir, apart.map(|&line| line.to_owned()).collect())?;
        Ok((Self { dir, _lock: lock }, git))
    }

    /// Leaves the change beside the transcript. Only an unfinished run still needs the copy.
    pub fn close(&self, git: &Pinned, log: &Log, is_done: bool) -> Result<(), AgentError> {
        let file = log.folder.join(PATCH);
        let patch = git.exact_patch(&log.state.origin.commit, "HEAD", |_| true)?;
        std::fs::write(&file, patch).map_err(at(&file))?;
        if is_done {
            git::remove_if_there(self.dir.as_ref()).map_err(at(&self.dir))
        } else {
            Ok(())
        }
    }
}

pub(crate) fn bench(host: &Host, private: &Utf8Path) -> Result<Arc<Bench>, AgentError> {
    let root = host.checkout();
    let mut layout = Layout::in_place(root, private, &host.workspace)?;
    let spec = &mut layout.sandbox;
    spec.wanted = host.wanted;
    spec.protected.push(root.join(".agent"));
    spec.path.push(root.join(".venv/bin"));
    // A container's tools expect its own home and variables.
    if host.wanted == Some(Confinement::None) {
        let all = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        spec.variables
            .extend(all.filter(|(name, _)| !SECRET_ENDINGS.iter().any(|end| name.ends_with(end))));
    }
    Ok(Arc::new(Bench::open(layout, Some(host.home.clone()), host.cancel.clone())?))
}
