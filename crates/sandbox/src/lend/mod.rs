//! Lends a fresh worktree the dependencies that are installed in the user's checkout.
//!
//! Each lent folder is a real folder in the worktree, of links into the read-only original. So
//! tools can keep their caches in it, and what refers to the project's own code can be pointed at
//! the worktree.

mod caches;
mod node;
mod python;
mod vendor;

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use crate::environment::Host;
use crate::{Spec, files};

/// In the private folder, beyond commands' reach: what we made, a path a line. It tells our folders
/// from the repository's, when a run is resumed.
const RECORD: &str = "lent";

/// Extends `spec`, and returns the relative paths that it made in the worktree, now or earlier.
///
/// `projects` are the folders that hold a manifest, with `""` for the root. What cannot be lent is
/// left out, and the project's own tools then say what they miss. Since it makes the package caches
/// read-only, it does not go with a set-up command that installs packages.
pub fn lend_dependencies(checkout: &Utf8Path, projects: &[String], spec: &mut Spec) -> Vec<String> {
    let (Ok(checkout), Ok(())) = (checkout.canonicalize_utf8(), crate::sandbox::prepare(spec))
    else {
        return Vec::new();
    };
    let record = spec.private.join(RECORD);
    let made = fs::read_to_string(&record).unwrap_or_default().lines().map(String::from).collect();
    let mut lender = Lender { checkout, host: Host::current(), spec, record, made };
    caches::lend(&mut lender);

    // The root comes first, and so do its programs on `PATH`.
    let mut projects: Vec<_> = projects.iter().map(String::as_str).chain([""]).collect();
    projects.sort_unstable();
    projects.dedup();
    for project in projects.into_iter().map(Utf8Path::new) {
        let is_real = |root: &Utf8Path| {
            let folder = root.join(project);
            folder.starts_with(root) && folder.canonicalize_utf8().is_ok_and(|real| real == folder)
        };
        if is_real(&lender.checkout) && is_real(&lender.spec.workdir) {
            node::lend(&mut lender, project);
            python::lend(&mut lender, project);
            vendor::lend(&mut lender, project);
        }
    }
    lender.made
}

struct Lender<'a> {
    checkout: Utf8PathBuf,
    host: Host,
    spec: &'a mut Spec,
    record: Utf8PathBuf,
    made: Vec<String>,
}

impl Lender<'_> {
    /// The checkout's own folder of this name. A link is not followed: it could lead anywhere.
    fn installed(&self, relative: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = self.checkout.join(relative);
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()).then_some(path)
    }

    /// Has `fill` make the worktree's `relative` out of `source`, once, and says whether it is
    /// lent. What the worktree has already is tracked by git, and stays as it is.
    fn lend(
        &mut self,
        source: &Utf8Path,
        relative: &Utf8Path,
        fill: impl FnOnce(&Move<'_>, &Utf8Path) -> io::Result<()>,
    ) -> bool {
        let target = self.spec.workdir.join(relative);
        let is_ours = self.made.iter().any(|made| made == relative);
        if target.symlink_metadata().is_err() {
            if !is_ours {
                // First, so that what a crash leaves behind is known to be ours.
                self.made.push(relative.to_string());
                let _ = fs::write(&self.record, self.made.join("\n"));
            }
            let moved = Move([(source, &target), (&self.checkout, &self.spec.workdir)]);
            if fs::create_dir(&target).and_then(|()| fill(&moved, &target)).is_err() {
                let _ = fs::remove_dir_all(&target);
                return false;
            }
        } else if !is_ours {
            return false;
        }
        self.show(source);
        true
    }

    fn show(&mut self, path: &Utf8Path) {
        if !self.spec.readable.iter().any(|known| known == path) {
            self.spec.readable.push(path.to_owned());
        }
    }

    fn put_on_path(&mut self, folder: Utf8PathBuf) {
        if !self.spec.path.contains(&folder) {
            self.spec.path.push(folder);
        }
    }

    /// The caller's own value stands.
    fn set(&mut self, name: &str, value: &str) {
        self.spec.variables.entry(name.into()).or_insert_with(|| value.into());
    }
}

/// Old and new places: the lent folder's, then the checkout's.
struct Move<'a>([(&'a Utf8Path, &'a Utf8Path); 2]);

impl Move<'_> {
    /// Replaces whole names only, and in one pass, since a new place may lie inside an old one.
    fn apply(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let (mut moved, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let found = self.0.iter().find_map(|(old, new)| {
                let after = rest.strip_prefix(old.as_str())?;
                (!after.starts_with(is_in_name) && !moved.ends_with(is_in_name))
                    .then_some((new.as_str(), after))
            });
            let (piece, after) = found.unwrap_or_else(|| rest.split_at(next.len_utf8()));
            moved.push_str(piece);
            rest = after;
        }
        moved
    }

    /// A link stays as it is written, so that a relative one now leads into the worktree.
    fn link(&self, source: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
        let link = folder.join(name(source));
        match source.read_link_utf8() {
            Ok(target) => files::symlink(self.apply(target.as_str()).as_str().into(), &link),
            Err(_) => files::symlink(source, &link),
        }
    }

    /// Copies a small text file with its paths moved, and links anything else.
    fn copy(&self, source: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
        const MAX_BYTES: u64 = 8 << 20;
        let metadata = source.symlink_metadata()?;
        let is_small = metadata.is_file() && metadata.len() <= MAX_BYTES;
        match is_small.then(|| fs::read_to_string(source)) {
            Some(Ok(text)) => {
                files::create(&folder.join(name(source)), self.apply(&text).as_bytes())?
                    .set_permissions(metadata.permissions())
            }
            _ => self.link(source, folder),
        }
    }
}

fn name(path: &Utf8Path) -> &str {
    path.file_name().unwrap_or_default()
}

/// Makes a folder of the same name in `folder`, and hands each of the entries to `each`.
fn descend(
    source: &Utf8Path,
    folder: &Utf8Path,
    each: impl Fn(&Utf8Path, &Utf8Path) -> io::Result<()>,
) -> io::Result<()> {
    let inner = files::make_folder(folder, name(source).into())?;
    files::entries(source).iter().try_for_each(|(entry, _)| each(entry, &inner))
}

#[test]
fn only_whole_paths_move() {
    let moved = Move([("/a/.venv".into(), "/a/w/.venv".into()), ("/a".into(), "/a/w".into())]);
    assert_eq!(
        moved.apply("#!/a/.venv/bin/python '/a' /a/é /a-b /x/a file:///a/src"),
        "#!/a/w/.venv/bin/python '/a/w' /a/w/é /a-b /x/a file:///a/w/src"
    );
}
