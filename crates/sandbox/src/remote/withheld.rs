//! The files that do not go up, and those that may not come back.

use std::collections::BTreeSet;

use baba_guard::{Place, Policy};
use camino::{Utf8Path, Utf8PathBuf};

use crate::Spec;

/// Paths are from the workdir.
pub(super) struct Withheld {
    place: Place,
    policy: Policy,
    hidden: BTreeSet<Utf8PathBuf>,
    protected: BTreeSet<Utf8PathBuf>,
}

impl Withheld {
    pub fn new(spec: &Spec) -> Self {
        let inside = |path: &Utf8PathBuf| {
            let path = spec.workdir.join(path);
            let real = path.canonicalize_utf8().unwrap_or_else(|_| path.clone());
            [path, real].map(|path| Some(path.strip_prefix(&spec.workdir).ok()?.to_owned()))
        };
        let (cwd, root) = (spec.workdir.clone(), spec.workdir.clone());
        Self {
            place: Place { cwd, root, home: None, temp: spec.temp() },
            policy: Policy::default(),
            hidden: spec.hidden.iter().chain([&spec.private]).flat_map(inside).flatten().collect(),
            protected: spec.protected.iter().flat_map(inside).flatten().collect(),
        }
    }

    pub fn hide(&mut self, paths: impl IntoIterator<Item = Utf8PathBuf>) {
        self.hidden.extend(paths);
    }

    pub fn stays_here(&self, path: &str) -> bool {
        Utf8Path::new(path).ancestors().any(|above| self.hidden.contains(above))
            || self.policy.withholds(path, &self.place)
    }

    /// A file in the place of a folder would take with it what is hidden there.
    pub fn may_change(&self, path: &str) -> bool {
        let file = Utf8Path::new(path);
        let holds = |paths: &BTreeSet<Utf8PathBuf>| {
            paths.range(file.to_owned()..).next().is_some_and(|next| next.starts_with(file))
        };
        !(self.stays_here(path)
            || file.ancestors().any(|above| self.protected.contains(above))
            || holds(&self.hidden)
            || holds(&self.protected))
    }
}
