//! Every change to a user's files: listed first, then applied as a whole, journalled and undoable.

mod apply;
mod diff;
mod git_hook;
mod journal;
pub mod jsonc;
mod node;

use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use self::apply::{recover, undo, undo_plan, was_interrupted};
pub use self::git_hook::{GitHooks, PRE_COMMIT};
use self::node::Node;
use crate::platform;
pub use crate::platform::HAS_LINKS;
use crate::text::{self, Text};
use crate::{File, Role, Snapshot, path};

const MAX_LINK_HOPS: usize = 40;

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("{0} leads outside the repository's working tree")]
    Outside(String),
    #[error("{path} {cause}")]
    Unusable { path: String, cause: &'static str },
    #[error("{0} changed while the plan was being made; nothing was written")]
    Changed(String),
    #[error("undoing would discard later edits to {}; nothing was changed", .0.join(", "))]
    EditedSince(Vec<String>),
    #[error("cannot change {path}")]
    Io { path: String, source: io::Error },
    #[error("{} is or holds a link, so it is not ours", crate::state::DIR)]
    StateIsLink,
    #[error("{} is tracked by git, so it is not ours", crate::state::DIR)]
    StateIsTracked,
    #[error("the undo journal {path} cannot be used: {cause}")]
    Journal { path: String, cause: String },
}

impl PlanError {
    /// Why a file is left alone, to follow its name.
    pub fn reason(&self) -> String {
        match self {
            Self::Outside(_) => "it leads outside the repository".into(),
            Self::Unusable { cause, .. } => format!("it {cause}"),
            Self::Io { source, .. } => format!("it cannot be read: {source}"),
            other => other.to_string(),
        }
    }
}

pub(crate) fn io_error(path: &str) -> impl FnOnce(io::Error) -> PlanError + use<> {
    let path = path.to_owned();
    move |source| PlanError::Io { path, source }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
    Link,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub path: String,
    pub action: Action,
}

#[derive(Debug, Clone)]
struct Edit {
    before: Node,
    after: Node,
}

impl Edit {
    fn action(&self) -> Option<Action> {
        match (&self.before, &self.after) {
            (before, after) if before.same_content(after) => None,
            (_, Node::Absent) => Some(Action::Delete),
            (_, Node::Link(_)) => Some(Action::Link),
            (Node::Absent, _) => Some(Action::Create),
            _ => Some(Action::Update),
        }
    }
}

/// A view of the repository with pending edits on top. Reads see earlier writes.
#[derive(Debug, Clone)]
pub struct Plan {
    root: Utf8PathBuf,
    /// By real path. Holds everything that was read, so that applying can notice any later change.
    edits: BTreeMap<String, Edit>,
    /// The one path in git's folder that may be changed, once it is admitted.
    git_hook: Option<String>,
    limit: node::Limit,
}

impl Plan {
    /// `root` is absolute and free of links, as [`Snapshot::root`] is.
    pub fn new(root: &Utf8Path) -> Self {
        Self {
            root: root.to_owned(),
            edits: BTreeMap::new(),
            git_hook: None,
            limit: node::DOCUMENT,
        }
    }

    /// For files that the user has named, which may be far larger than any document.
    pub fn for_large_files(root: &Utf8Path) -> Self {
        Self { limit: node::LARGE, ..Self::new(root) }
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The path with every link followed: two paths to one file give one answer.
    pub fn real_path(&self, path: &str) -> Result<String, PlanError> {
        if self.is_git_hook(path) {
            return Ok(path.to_owned());
        }
        let outside = || PlanError::Outside(path.to_owned());
        let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
        let (mut real, mut hops) = (self.root.clone(), 0);
        while let Some(part) = pending.pop() {
            match part.as_str() {
                "" | "." => continue,
                ".." => drop(real.pop()),
                name => real.push(name),
            }
            if let Some(target) = self.link_target(&real) {
                hops += 1;
                if hops > MAX_LINK_HOPS {
                    return Err(PlanError::Unusable { path: path.into(), cause: "is a link loop" });
                }
                real.pop();
                pending.extend(target.components().rev().map(|part| part.as_str().to_owned()));
            }
        }
        let inside = real.strip_prefix(&self.root).map_err(|_| outside())?;
        let parts: Vec<_> = inside.iter().collect();
        if parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(outside());
        }
        Ok(parts.join("/"))
    }

    fn link_target(&self, absolute: &Utf8Path) -> Option<Utf8PathBuf> {
        let inside = absolute.strip_prefix(&self.root).map(|path| path.as_str().replace('\\', "/"));
        match inside.ok().and_then(|path| self.edits.get(&path)).map(|edit| &edit.after) {
            Some(Node::Link(target)) => Some(target.into()),
            Some(_) => None,
            None => Utf8PathBuf::try_from(fs::read_link(absolute).ok()?).ok(),
        }
    }

    /// Like [`Self::real_path`], but a link at the very end is itself what is meant.
    fn entry_path(&self, path: &str) -> Result<String, PlanError> {
        if self.is_git_hook(path) {
            return Ok(path.to_owned());
        }
        let name = path::name(path);
        if matches!(name, "" | "." | "..") || name.eq_ignore_ascii_case(".git") {
            return Err(PlanError::Outside(path.to_owned()));
        }
        Ok(path::join(&self.real_path(path::parent(path))?, name))
    }

    fn edit(&mut self, real: String) -> Result<&mut Edit, PlanError> {
        use std::collections::btree_map::Entry;
        Ok(match self.edits.entry(real) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let before = Node::load_within(&self.root, entry.key(), self.limit)?;
                entry.insert(Edit { after: before.clone(), before })
            }
        })
    }

    /// Whether there is a file, folder or link at `path`, even a broken link.
    pub fn exists(&self, path: &str) -> bool {
        let Ok(entry) = self.entry_path(path) else { return true };
        match self.edits.get(&entry) {
            Some(edit) => edit.after != Node::Absent,
            None => self.root.join(entry).symlink_metadata().is_ok(),
        }
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.entry_path(path).is_ok_and(|entry| self.link_target(&self.root.join(entry)).is_some())
    }

    /// The file's text with its own line ends, or `None` if there is no file.
    pub fn read(&mut self, path: &str) -> Result<Option<String>, PlanError> {
        Ok(self.decode(path)?.map(|text| text.content))
    }

    fn decode(&mut self, path: &str) -> Result<Option<Text>, PlanError> {
        let Node::File { bytes, .. } = &self.edit(self.real_path(path)?)?.after else {
            return Ok(None);
        };
        // Text that would not be saved back as the same bytes is not safe to edit.
        let text = Text::decode(bytes.clone()).filter(|text| text.encode(&text.content) == *bytes);
        text.map(Some).ok_or(PlanError::Unusable { path: path.into(), cause: "is not valid text" })
    }

    /// Sets the file's text, keeping its encoding and permissions. Line ends are taken as given.
    pub fn write(&mut self, path: &str, content: &str) -> Result<(), PlanError> {
        let bytes = self.decode(path)?.unwrap_or_default().encode(content);
        let edit = self.edit(self.real_path(path)?)?;
        edit.after = Node::File { bytes, mode: edit.before.mode() };
        Ok(())
    }

    /// Like [`Self::write`], and a new file is executable.
    pub fn write_executable(&mut self, path: &str, content: &str) -> Result<(), PlanError> {
        self.write(path, content)?;
        if let Node::File { mode, .. } = &mut self.edit(self.real_path(path)?)?.after {
            mode.get_or_insert(0o755);
        }
        Ok(())
    }

    /// Adds whole lines at the end, with the file's own line ends.
    pub fn append(&mut self, path: &str, lines: &str) -> Result<(), PlanError> {
        let mut content = self.read(path)?.unwrap_or_default();
        let newline = text::newline(&content);
        if !content.is_empty() && !content.ends_with('\n') {
            content.push_str(newline);
        }
        content.push_str(&lines.replace('\n', newline));
        self.write(path, &content)
    }

    /// Copies the bytes and permissions of a file.
    pub fn copy(&mut self, from: &str, to: &str) -> Result<(), PlanError> {
        let node = self.edit(self.real_path(from)?)?.after.clone();
        self.edit(self.entry_path(to)?)?.after = node;
        Ok(())
    }

    /// Makes `path` a relative link to `target`, another path in the repository.
    pub fn link(&mut self, path: &str, target: &str) -> Result<(), PlanError> {
        let entry = self.entry_path(path)?;
        let way = path::relative(path::parent(&entry), &self.real_path(target)?);
        self.edit(entry)?.after = Node::Link(way);
        Ok(())
    }

    /// Removes a file, or a link without touching what it points to.
    pub fn remove(&mut self, path: &str) -> Result<(), PlanError> {
        self.edit(self.entry_path(path)?)?.after = Node::Absent;
        Ok(())
    }

    fn changed(&self) -> impl Iterator<Item = (&str, &Edit, Action)> {
        self.edits.iter().filter_map(|(path, edit)| Some((path.as_str(), edit, edit.action()?)))
    }

    /// In path order.
    pub fn changes(&self) -> Vec<Change> {
        self.changed().map(|(path, _, action)| Change { path: path.to_owned(), action }).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.changed().next().is_none()
    }

    /// The repository as it would be after this plan.
    pub fn preview(&self, snapshot: &Snapshot) -> Snapshot {
        let mut preview = snapshot.clone();
        // Links to an edited file show the edit too, and a broken one may come to life.
        let links = snapshot.files.iter().filter(|file| file.linked).map(|file| file.path.as_str());
        let links = links.chain(snapshot.broken_links.iter().map(String::as_str));
        let links =
            links.filter_map(|link| Some((link, self.edits.get(&self.real_path(link).ok()?)?)));
        let in_tree = self.changed().filter(|(path, ..)| !self.is_git_hook(path));
        for (path, edit) in links.chain(in_tree.map(|(path, edit, _)| (path, edit))) {
            let place = preview.files.binary_search_by(|file| file.path.as_str().cmp(path));
            match (&edit.after, place) {
                (Node::File { bytes, .. }, place) => {
                    preview.overlay.insert(path.to_owned(), bytes.clone());
                    if let Err(index) = place {
                        preview.files.insert(index, new_file(snapshot, path));
                    }
                }
                (Node::Absent, Ok(index)) => drop(preview.files.remove(index)),
                _ => {}
            }
        }
        preview
    }
}

fn new_file(snapshot: &Snapshot, path: &str) -> File {
    File {
        path: path.to_owned(),
        role: Role::of(path),
        ignored: snapshot.is_ignored(path),
        in_output_dir: path::parent(path).split('/').any(crate::walk::is_output_dir),
        linked: false,
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
