//! A path as commands would see it, for tools that run on the host.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::view::{MAX_LINKS, Mode, View};

const MAX_PATH: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// It says nothing of what exists there.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{path} is outside what the sandbox may {}", match access { Access::Read => "read", Access::Write => "write" })]
pub struct Outside {
    pub path: String,
    pub access: Access,
}

/// Walks `path` a name at a time, and never asks the host about a name that is not visible.
pub(crate) fn resolve(view: &View, path: &Utf8Path, access: Access) -> Option<Utf8PathBuf> {
    if path.as_str().len() > MAX_PATH || path.as_str().contains('\0') {
        return None;
    }
    let (mut seen, mut rest) = (Utf8PathBuf::new(), path.to_owned());
    'links: for _ in 0..MAX_LINKS {
        let mut components = rest.components();
        while let Some(component) = components.next() {
            if component == Utf8Component::ParentDir {
                seen.pop();
            } else if component != Utf8Component::CurDir {
                seen.push(component);
            }
            let is_on_the_way = || {
                view.below(&seen).next().is_some()
                    || view.links.keys().any(|link| link.starts_with(&seen))
            };
            let target = match (view.links.get(&seen), on_host(view, &seen)) {
                (Some(target), _) => Some(target.clone()),
                // A target that is not UTF-8 cannot be judged.
                (None, Some((host, _))) if host.is_symlink() => Some(host.read_link_utf8().ok()?),
                (None, Some(_)) => None,
                (None, None) if is_on_the_way() => None,
                (None, None) => return None,
            };
            if let Some(target) = target {
                rest = target.join(components.as_path());
                seen.pop();
                continue 'links;
            }
        }
        let (host, mode) = on_host(view, &seen)?;
        let is_device = seen.starts_with("/dev") && !host.starts_with("/dev/shm");
        let is_kernel = is_device || seen.starts_with("/proc") || seen.starts_with("/sys");
        let may = access == Access::Read
            || (mode != Mode::Read && !is_in_other_case(view, &seen, Mode::Read));
        return (may && !is_kernel).then_some(host);
    }
    None
}

fn on_host(view: &View, seen: &Utf8Path) -> Option<(Utf8PathBuf, Mode)> {
    match view.entry(seen)? {
        (_, Mode::Hidden) => None,
        (name, Mode::Temp) => {
            let mut host = view.temp.clone();
            host.extend(seen.strip_prefix(name).ok()?);
            Some((host, Mode::Temp))
        }
        (_, mode) => (!is_in_other_case(view, seen, Mode::Hidden)).then(|| (seen.into(), mode)),
    }
}

/// Where the file system ignores case, `.GIT` is `.git`.
fn is_in_other_case(view: &View, seen: &Utf8Path, mode: Mode) -> bool {
    let Some((nearest, _)) = view.entry(seen) else { return false };
    view.below(nearest).filter(|(_, other)| **other == mode).any(|(entry, _)| {
        seen.ancestors().any(|above| {
            above.as_str().to_lowercase() == entry.as_str().to_lowercase() && above.exists()
        })
    })
}
