//! Which files commands see: the one description that each confinement and the file tools follow.

use std::collections::BTreeMap;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::Spec;
use crate::toolchains::Toolchains;

pub(crate) const MAX_LINKS: usize = 40;
/// Other names for the private temporary folder.
const TEMP_NAMES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mode {
    Write,
    Read,
    Hidden,
    /// The private temporary folder appears here, in place of the host's.
    Temp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct View {
    pub temp: Utf8PathBuf,
    /// By real path, so a folder comes before what is in it.
    pub entries: BTreeMap<Utf8PathBuf, Mode>,
    /// Links that lead to an entry from a place that is not visible, such as `/bin`.
    pub links: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
}

impl View {
    pub fn new(spec: &Spec, toolchains: &Toolchains) -> Self {
        let mut view = Self { temp: spec.temp(), ..Self::default() };
        let hidden: Vec<_> = spec.hidden.iter().map(|path| view.real(spec, path)).collect();
        for path in &toolchains.secrets {
            view.add(spec, path, Mode::Hidden);
        }
        for path in &toolchains.folders {
            // `PATH` often leads into the user's checkout.
            let real = view.real(spec, path);
            if !hidden.iter().any(|hidden| real.starts_with(hidden)) {
                view.entries.entry(real).or_insert(Mode::Read);
            }
        }
        for name in TEMP_NAMES {
            view.entries.insert(name.into(), Mode::Temp);
        }
        // Our own records lie beside the two folders.
        view.entries.insert(spec.private.clone(), Mode::Hidden);
        let own = [spec.workdir.clone(), spec.temp(), spec.home()];
        for (paths, mode) in [
            (&spec.readable[..], Mode::Read),
            (&spec.writable, Mode::Write),
            (&own, Mode::Write),
            (&spec.protected, Mode::Read),
            (&hidden, Mode::Hidden),
        ] {
            paths.iter().for_each(|path| view.add(spec, path, mode));
        }
        view.simplify(spec);
        view
    }

    /// The most specific entry that holds `path`.
    pub fn entry<'a>(&self, path: &'a Utf8Path) -> Option<(&'a Utf8Path, Mode)> {
        path.ancestors().find_map(|above| Some((above, *self.entries.get(above)?)))
    }

    /// The mode that `path` would have without an entry of its own.
    pub fn around(&self, path: &Utf8Path) -> Option<Mode> {
        Some(self.entry(path.parent()?)?.1)
    }

    /// The entries strictly inside `path`.
    pub fn below(&self, path: &Utf8Path) -> impl Iterator<Item = (&Utf8PathBuf, &Mode)> {
        use std::ops::Bound::{Excluded, Unbounded};
        let after = self.entries.range::<Utf8Path, _>((Excluded(path), Unbounded));
        after.take_while(move |(entry, _)| entry.starts_with(path))
    }

    fn add(&mut self, spec: &Spec, path: &Utf8Path, mode: Mode) {
        let real = self.real(spec, path);
        self.entries.insert(real, mode);
    }

    /// Follows and records the links in `path`, which need not exist.
    fn real(&mut self, spec: &Spec, path: &Utf8Path) -> Utf8PathBuf {
        let (mut real, mut rest) = (Utf8PathBuf::new(), spec.workdir.join(path));
        'links: for _ in 0..MAX_LINKS {
            let mut components = rest.components();
            while let Some(component) = components.next() {
                if component == Utf8Component::ParentDir {
                    real.pop();
                } else if component != Utf8Component::CurDir {
                    real.push(component);
                }
                // Commands choose where a link in their own folders leads: it grants nothing.
                let is_theirs = real.starts_with(&spec.workdir) || real.starts_with(&spec.private);
                if !is_theirs && let Ok(target) = real.read_link_utf8() {
                    rest = target.join(components.as_path());
                    self.links.insert(real.clone(), target);
                    real.pop();
                    continue 'links;
                }
            }
            break;
        }
        real
    }

    /// Drops what changes nothing, since each entry costs a mount for each command.
    fn simplify(&mut self, spec: &Spec) {
        for (path, mode) in std::mem::take(&mut self.entries) {
            let around = self.around(&path);
            let is_idle = match (mode, around) {
                (Mode::Hidden, None) => true,
                (Mode::Hidden, Some(Mode::Temp)) => path == spec.private,
                _ => around == Some(mode) && path != spec.workdir,
            };
            if !is_idle {
                self.entries.insert(path, mode);
            }
        }
        let mut links = std::mem::take(&mut self.links);
        links.retain(|link, _| {
            !self.entries.contains_key(link)
                && !matches!(self.around(link), Some(Mode::Read | Mode::Write))
        });
        self.links = links;
    }
}
