//! What a path names, and what reading, writing or deleting it would do.

mod delete;
mod disposable;
mod protect;
mod secret;

use std::rc::Rc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

pub(crate) use self::delete::Depth;
pub(crate) use self::secret::SecretRead;
use crate::commands::find::Selection;
use crate::eval::Machine;
use crate::judge::Judge;
use crate::mark::{self, Mark};
use crate::pattern::{Spellings, is_glob, wildcard};

/// What one look at the file system costs, in the judge's fuel.
const LOOKUP_COST: usize = 100;
const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: usize = 40;

pub(crate) fn exists(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The part of `path` below `folder`, without regard to letter case.
pub(crate) fn below<'p>(path: &'p Utf8Path, folder: &Utf8Path) -> Option<&'p str> {
    let folder = folder.as_str().trim_end_matches('/');
    let (start, rest) = path.as_str().split_at_checked(folder.len())?;
    start
        .eq_ignore_ascii_case(folder)
        .then(|| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })?
}

impl Judge<'_> {
    /// The absolute path that `text` names. Links are followed, the last one only if `follows`.
    pub fn locate(&mut self, cwd: &Utf8Path, text: &str, follows: bool) -> Utf8PathBuf {
        if text.starts_with(mark::is_mark) || cwd.as_str().len() + text.len() > MAX_PATH_BYTES {
            let name =
                Utf8Path::new(text).file_name().filter(|name| name.len() < 256 && *name != text);
            return Utf8PathBuf::from(format!("/{}/{}", mark::UNKNOWN, name.unwrap_or_default()));
        }
        self.spend(cwd.as_str().len() + text.len());
        let follows = follows || text.ends_with('/') || text.ends_with("/.");
        let mut path = cwd.to_owned();
        let mut pending: Vec<_> = Utf8Path::new(text)
            .components()
            .rev()
            .map(|part| Utf8PathBuf::from(part.as_str()))
            .collect();
        let mut links = 0;
        while let Some(part) = pending.pop() {
            match part.components().next() {
                Some(Utf8Component::CurDir) | None => continue,
                Some(Utf8Component::ParentDir) if mark::is_known(path.as_str()) => drop(path.pop()),
                _ => path.push(&part),
            }
            let looks = self.scope.machine == Machine::Local
                && (follows || !pending.is_empty())
                && !path.starts_with("/dev");
            if looks
                && links < MAX_LINKS
                && self.spend(LOOKUP_COST)
                && let Ok(target) = path.read_link_utf8()
            {
                links += 1;
                path.pop();
                pending
                    .extend(target.components().rev().map(|part| Utf8PathBuf::from(part.as_str())));
            }
        }
        if cfg!(windows) { path.as_str().replace('\\', "/").into() } else { path }
    }

    /// What `text` names from each folder that the shell may be in.
    pub fn locations(&mut self, text: &str, follows: bool) -> Vec<Utf8PathBuf> {
        let other = self.scope.other_cwd.clone().filter(|_| !text.starts_with('/'));
        [self.scope.cwd.clone()]
            .into_iter()
            .chain(other)
            .map(|cwd| self.locate(&cwd, text, follows))
            .collect()
    }

    /// Its locations, and the path as it is spelled: `.ssh` may be a link to a folder of any name.
    pub fn aliases(&mut self, text: &str) -> Vec<Utf8PathBuf> {
        let mut paths = self.locations(text, false);
        let spelled = self.scope.cwd.join(text);
        let is_plain = !text.contains("..") && mark::is_known(text) && text.len() < MAX_PATH_BYTES;
        if is_plain && !paths.contains(&spelled) {
            paths.push(spelled.components().collect());
        }
        paths
    }

    /// The files that a glob matches. Empty if `path` is not a glob.
    pub fn glob(&mut self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        if !is_glob(path.as_str()) || self.scope.machine != Machine::Local || exists(path) {
            return Vec::new();
        }
        let mut found = vec![Utf8PathBuf::new()];
        for pattern in path {
            let mut next = Vec::new();
            for folder in found {
                if !is_glob(pattern) || exists(&folder.join(pattern)) {
                    next.push(folder.join(pattern));
                    continue;
                }
                let matches = |name: &str| {
                    (pattern.starts_with('.') || !name.starts_with('.')) && wildcard(pattern, name)
                };
                next.extend(
                    self.children(&folder)
                        .into_iter()
                        .filter(|child| child.file_name().is_some_and(matches)),
                );
            }
            found = next;
        }
        found.retain(|path| exists(path));
        found
    }

    pub fn children(&mut self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        let mut children: Vec<_> = entries
            .take_while(|_| self.spend(LOOKUP_COST))
            .map(|entry| entry.into_path())
            .collect();
        children.sort();
        children
    }

    /// Up to `limit` paths below `folder`, the nearest first, outside `.git` and caches.
    pub fn descendants(&mut self, folder: &Utf8Path, limit: usize) -> Vec<Utf8PathBuf> {
        let mut found = self.children(folder);
        let mut next = 0;
        while let Some(path) = found.get(next).filter(|_| found.len() < limit).cloned() {
            let name = path.file_name().unwrap_or_default();
            if name != ".git"
                && !disposable::is_output(name)
                && path.symlink_metadata().is_ok_and(|file| file.is_dir())
            {
                found.extend(self.children(&path));
            }
            next += 1;
        }
        found.truncate(limit);
        found
    }

    /// The search whose results `text` stands for.
    pub fn selection(&mut self, text: &str) -> Option<Rc<Selection>> {
        let mut chars = text.trim_end_matches(['/', '*']).chars();
        match (Mark::of(chars.next()?)?, chars.next()) {
            (Mark::Selection(index), None) => self
                .selections
                .get(index)
                .cloned()
                .filter(|selection| self.spend(2000 * selection.roots.len())),
            _ => None,
        }
    }

    pub fn spellings<'p>(&self, path: &'p Utf8Path) -> Spellings<'p> {
        let in_home = self.place.home.as_ref().and_then(|home| below(path, &home.dir));
        Spellings { absolute: path.as_str(), in_repository: below(path, &self.place.root), in_home }
    }

    /// A path as a reason quotes it.
    pub fn shown(&self, path: &Utf8Path) -> String {
        match self.spellings(path) {
            Spellings { in_repository: Some(inside), .. } if !inside.is_empty() => {
                mark::shown(inside)
            }
            Spellings { in_home: Some(inside), .. } => mark::shown(&format!("~/{inside}")),
            _ => mark::shown(path.as_str()),
        }
    }

    /// Notes that this call makes `text`, unless it is there already.
    pub fn create(&mut self, text: &str) {
        let path = self.locate(&self.scope.cwd.clone(), text, true);
        if mark::is_known(path.as_str()) && !exists(&path) && self.spend(LOOKUP_COST) {
            self.created.push(path);
        }
    }

    pub fn was_created(&mut self, path: &Utf8Path) -> bool {
        self.spend(self.created.len() * 4)
            && self.created.iter().any(|created| {
                path.starts_with(created) || created.starts_with(path) && !exists(path)
            })
    }

    pub fn written_to(&mut self, text: &str) -> Option<Rc<str>> {
        if self.written.is_empty() {
            return None;
        }
        let path = self.locate(&self.scope.cwd.clone(), text, true);
        self.written.get(&path).cloned().filter(|content| self.spend(content.len()))
    }

    /// Judges writing `content` to a file, and remembers it for the commands that follow.
    pub fn store(&mut self, text: &str, content: &str, appends: bool) {
        if matches!(text, "" | "/dev/null" | "$null") || !self.spend(content.len()) {
            return;
        }
        self.write(text);
        let path = self.locate(&self.scope.cwd.clone(), text, true);
        if !appends && (content.is_empty() || self.printed.is_version_of(&path, content)) {
            self.empty(text);
        }
        let before = if appends { self.written_to(text) } else { None };
        self.create(text);
        self.written.insert(path, [before.as_deref().unwrap_or_default(), content].concat().into());
    }
}
