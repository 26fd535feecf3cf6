//! Whether deleting a path would lose anything.

use baba_repo::git::{self, Entry, State};
use baba_repo::path::{name, strip};
use camino::{Utf8Path, Utf8PathBuf};

use super::disposable::{in_output, is_cache, is_database, is_output, is_scratch, may_be_output};
use super::{below, exists};
use crate::commands::find::Selection;
use crate::eval::Machine;
use crate::judge::Judge;
use crate::pattern::is_glob;
use crate::{mark, rules};

const KEEP_A_COPY: &str = "Commit or stash it first (`git stash push -u -- PATH`), or move it to a temporary folder. If it really should go, ask the user.";
const STAY_INSIDE: &str = "Delete only inside the repository or a temporary folder. If this really should go, ask the user to delete it.";
const NAME_THE_FILES: &str = "Name the files or folders that should go. Build output and committed files are fine to delete.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    File,
    Tree,
}

impl Judge<'_> {
    pub fn delete(&mut self, text: &str, depth: Depth) {
        if text.is_empty() || self.scope.machine == Machine::Throwaway {
            return;
        }
        if let Some(selection) = self.selection(text) {
            return self.delete_selection(&selection, depth);
        }
        for mut path in self.locations(text, false) {
            // All that a folder holds is as good as the folder.
            let is_everything = |name: &str| matches!(name, "*" | "**") || name.starts_with("!(");
            if depth == Depth::Tree && path.file_name().is_some_and(is_everything) {
                path.pop();
            }
            let matches = self.glob(&path);
            let matches_nothing = is_glob(path.file_name().unwrap_or_default())
                && !exists(&path)
                && self.is_in_visible_folder(&path);
            if matches.is_empty() && !matches_nothing {
                self.delete_path(&path, depth, text.starts_with(".."));
            }
            for path in matches.iter().filter(|path| depth == Depth::Tree || !path.is_dir()) {
                self.delete_path(path, depth, text.starts_with(".."));
            }
        }
    }

    /// Cutting a file to nothing loses as much as deleting it.
    pub fn empty(&mut self, text: &str) {
        let path = self.locate(&self.scope.cwd.clone(), text, true);
        if self.scope.machine == Machine::Local
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        {
            self.delete_path(&path, Depth::File, false);
        }
    }

    fn is_in_visible_folder(&self, path: &Utf8Path) -> bool {
        self.scope.machine == Machine::Local
            && path.starts_with(&self.place.root)
            && path.parent().is_some_and(Utf8Path::is_dir)
    }

    /// `climbs`: it was named by way of `..`, so it is a neighbour even in a temporary folder.
    fn delete_path(&mut self, path: &Utf8Path, depth: Depth, climbs: bool) {
        if !self.spend(2000) {
            return;
        }
        let file_name = path.file_name().unwrap_or_default();
        let is_local = self.scope.machine == Machine::Local;
        let inside = below(path, &self.place.root).filter(|_| is_local);
        if is_local && below(&self.place.root, path).is_some() {
            let (rule, what) = if inside.is_some() {
                (&rules::DELETE_REPOSITORY, "is")
            } else {
                (&rules::DELETE_OUTSIDE, "holds")
            };
            return self.refuse_path(
                rule,
                path,
                format!("{} {what} the whole repository.", self.shown(path)),
                NAME_THE_FILES,
            );
        }
        let climbs = climbs && self.scope.cwd.starts_with(&self.place.root);
        if inside.is_none() && !climbs && is_scratch(path, self.place) {
            return self.protect(path);
        }
        if file_name.eq_ignore_ascii_case(".git")
            && !inside.is_some_and(in_output)
            && !self.was_created(path)
        {
            let reason = format!("{} holds the repository's history.", self.shown(path));
            return self.refuse_path(
                &rules::DELETE_REPOSITORY,
                path,
                reason,
                "Leave it in place, and use git's own commands to undo changes.",
            );
        }
        if inside.is_some_and(|inside| inside.starts_with(".git/") && inside.ends_with(".lock")) {
            return;
        }
        self.protect_tree(path);
        if is_cache(file_name) || self.was_created(path) {
            return;
        }
        if !mark::is_known(path.as_str()) {
            let known_part = inside.unwrap_or(file_name);
            if depth == Depth::Tree && !in_output(known_part) {
                let instead = "Write the path out, or set the variable in the same command. List the files first if you are unsure.";
                self.refuse(
                    &rules::DELETE_UNKNOWN,
                    "What this would delete is only known when it runs, and may hold work.",
                    instead,
                );
            }
        } else if let Some(inside) = inside {
            self.delete_inside(path, inside, depth);
        } else {
            let is_harmless = match depth {
                Depth::File => !is_local || is_output(file_name),
                Depth::Tree => !is_local && is_output(file_name),
            };
            if is_harmless {
                return;
            }
            let place = if is_local {
                "outside the repository"
            } else {
                "on another machine or in a container"
            };
            let reason = format!(
                "{} is {place}, where git cannot bring it back.",
                if is_local {
                    self.shown(path)
                } else {
                    mark::shown(path.as_str().trim_start_matches("/remote/"))
                }
            );
            self.refuse_path(&rules::DELETE_OUTSIDE, path, reason, STAY_INSIDE);
        }
    }

    fn delete_inside(&mut self, path: &Utf8Path, inside: &str, depth: Depth) {
        let is_own = self.confines.is_some_and(|it| it.is_agents_own);
        if is_own || inside.split('/').any(is_cache) || path.is_symlink() {
            return;
        }
        let reason = if exists(path) {
            match self.work_below(path) {
                Some(work) => work.first().map(|(file, state)| self.loss(file, *state)),
                None if in_output(inside) => None,
                None => Some(format!(
                    "Git cannot say that {} is committed, so it may hold work.",
                    self.shown(path)
                )),
            }
        } else {
            // One file that is plainly absent from a folder that we can see holds nothing.
            let is_absent = depth == Depth::File
                && self.is_in_visible_folder(path)
                && self.secret_layer(path).is_none();
            (!is_absent && !may_be_output(inside)).then(|| {
                format!(
                    "{} was not found from here, so it is assumed to hold work.",
                    self.shown(path)
                )
            })
        };
        if let Some(reason) = reason {
            self.refuse_path(&rules::DELETE_WORK, path, reason, KEEP_A_COPY);
        }
    }

    fn loss(&self, file: &Utf8Path, state: State) -> String {
        let what = match state {
            State::Untracked => "was never committed",
            State::Ignored if is_database(file.file_name().unwrap_or_default()) => {
                "is an ignored database"
            }
            State::Ignored if is_board(file) => "is the task board and is ignored",
            State::Ignored => "holds secrets and is ignored",
            _ => "has uncommitted changes",
        };
        format!("{} {what}, so git cannot bring it back.", self.shown(file))
    }

    /// The files at or below `path` that git could not bring back. `None` if it cannot say.
    pub fn work_below(&mut self, path: &Utf8Path) -> Option<Vec<(Utf8PathBuf, State)>> {
        let top = git::top(path)?;
        let (status, inside) = (self.status(top)?, below(path, top)?);
        if !self.spend(10 * status.len()) {
            return None;
        }
        let mut work = Vec::new();
        if top == path
            && top != self.place.root
            && top.join(".git").is_dir()
            && !below(path, &self.place.root).is_some_and(in_output)
        {
            work.push((top.join(".git"), State::Untracked));
        }
        for Entry { path: file, state } in
            status.iter().filter(|entry| strip(&entry.path, inside).is_some())
        {
            let is_work = match state {
                State::Deleted => false,
                State::Ignored => {
                    is_database(file)
                        || is_board(&top.join(file))
                        || self.secret_layer(&top.join(file)).is_some()
                }
                State::Untracked => !in_output(file) && self.tree.keeps_untracked(),
                State::Modified | State::Staged => {
                    !is_output(name(file)) && self.tree.keeps_changes()
                }
            };
            work.extend(is_work.then(|| (top.join(file), *state)));
        }
        Some(work)
    }

    fn delete_selection(&mut self, selection: &Selection, depth: Depth) {
        let names = selection.names();
        if selection.only_empty()
            || names.as_ref().is_some_and(|names| names.iter().all(|name| is_cache(name)))
        {
            return;
        }
        let only_output = names.is_some_and(|names| names.iter().all(|name| is_output(name)));
        for root in &selection.roots {
            let is_inside =
                self.scope.machine == Machine::Local && root.starts_with(&self.place.root);
            if !is_inside || !exists(root) {
                // What a filter picks from a temporary folder is temporary.
                let sample =
                    if selection.is_filtered() { root.join("found") } else { root.clone() };
                if !(is_inside && only_output) && (is_inside || !is_scratch(&sample, self.place)) {
                    self.delete_path(root, Depth::Tree, false);
                }
                continue;
            }
            let is_hit = |file: &Utf8Path| selection.reaches(root, file, depth);
            let head = self.place.root.join(".git/HEAD");
            if selection.enters_git && is_hit(&head) {
                self.delete_path(&self.place.root.join(".git"), Depth::Tree, false);
            }
            self.protect_selection(selection);
            match self.work_below(root) {
                Some(work) => {
                    for (file, state) in work.iter().filter(|(file, _)| is_hit(file)).take(64) {
                        self.refuse_path(
                            &rules::DELETE_WORK,
                            file,
                            self.loss(file, *state),
                            KEEP_A_COPY,
                        );
                    }
                }
                None if only_output => {}
                None => self.delete_inside(
                    root,
                    below(root, &self.place.root).unwrap_or_default(),
                    Depth::Tree,
                ),
            }
        }
    }
}

/// The rule for Eclipse's `.project` file also covers the board's folder.
fn is_board(path: &Utf8Path) -> bool {
    path.ends_with(".project") && path.join("tasks.json").is_file()
}
