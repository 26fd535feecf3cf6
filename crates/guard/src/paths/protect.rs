//! The files that make the checks run, which an agent may not change.

use camino::{Utf8Path, Utf8PathBuf};

use super::disposable::{is_cache, is_output};
use super::{Depth, below, exists};
use crate::commands::find::Selection;
use crate::eval::Machine;
use crate::judge::{Judge, Subject};
use crate::pattern::{any_wildcard, wildcard};
use crate::rules::{self, Rule};

struct Protected {
    rule: &'static Rule,
    /// Below the repository, any folder of it, or home. A folder stands for all that it holds.
    paths: &'static [&'static str],
    is: &'static str,
    instead: &'static str,
}

const ASK_THE_USER: &str = "Fix what the check reports. If the check itself is wrong, tell the user which change you need and why.";
const POLICY: Protected = Protected {
    rule: &rules::EDIT_POLICY,
    paths: &["matryoshka.toml", ".babaignore"],
    is: "decides what your work is checked against",
    instead: "Fix what the check reports. To change a setting, run `baba config set KEY VALUE`, which the user approves, or tell the user which change you need and why.",
};
const GIT_HOOKS: Protected = Protected {
    rule: &rules::EDIT_HOOKS,
    paths: &[".git/hooks", ".husky", ".githooks"],
    is: "is part of git's hooks",
    instead: ASK_THE_USER,
};
const PROTECTED: &[Protected] = &[
    POLICY,
    Protected {
        rule: &rules::EDIT_BASELINE,
        paths: &["matryoshka-baseline.json"],
        is: "lists the findings that the checks overlook",
        instead: ASK_THE_USER,
    },
    GIT_HOOKS,
    Protected {
        rule: &rules::EDIT_HOOKS,
        paths: &[
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".cursor/hooks.json",
            ".gemini/settings.json",
            ".codex/hooks.json",
            ".codex/config.toml",
            ".github/hooks",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".copilot/hooks",
            ".copilot/settings.json",
        ],
        is: "wires up the hooks that check your work",
        instead: "Tell the user which setting you need and why, and let them change it.",
    },
    Protected {
        rule: &rules::EDIT_HOOK_MANAGER,
        paths: &[
            ".pre-commit-config.yaml",
            ".pre-commit-config.yml",
            "prek.toml",
            "lefthook.yml",
            "lefthook.yaml",
            "lefthook.toml",
            ".lefthook.yml",
            "lefthook-local.yml",
        ],
        is: "decides which checks run before a commit",
        instead: ASK_THE_USER,
    },
    Protected {
        rule: &rules::EDIT_GIT,
        paths: &[".git"],
        is: "belongs to git",
        instead: "Use a git command, such as `git config`, `git remote` or `git rebase --abort`.",
    },
    Protected {
        rule: &rules::EDIT_BOARD,
        paths: &[".project/*.json", ".project/archive/*.jsonl", ".project/runtime/baba/*"],
        is: "is the board's own record",
        instead: "Use `baba board add`, `start`, `note`, `verify` or `complete`; see `baba board --help`.",
    },
];
/// The files in `.git` that are meant for an editor.
const EDITABLE_IN_GIT: &str = "*/.git/info/exclude */.git/*_EDITMSG */.git/*_MSG */git-rebase-todo";
const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-* /dev/mapper/*";
const MAX_LISTED: usize = 5000;

impl Judge<'_> {
    pub fn write(&mut self, text: &str) {
        if any_wildcard(DISKS, text) {
            let reason = format!("This overwrites the disk {}.", crate::mark::shown(text));
            return self.refuse(
                &rules::WIPE_DEVICE,
                reason,
                "Work on an image file, or ask the user to run it.",
            );
        } else if let Some(selection) = self.selection(text) {
            // An edit across all files, such as a rename, is not aimed at the protected ones.
            if selection.names().is_some() {
                self.protect_selection(&selection);
            }
            return;
        }
        for path in self.aliases(text) {
            for path in self.glob(&path).into_iter().chain([path]) {
                self.protect(&path);
                self.check_write(&path);
                if path.is_symlink() {
                    let target = self.locate(Utf8Path::new(""), path.as_str(), true);
                    self.protect(&target);
                }
            }
        }
    }

    /// Moving a folder, or changing all of it, changes the protected files that it holds.
    pub fn write_tree(&mut self, text: &str) {
        self.write(text);
        for path in self.locations(text, false) {
            self.protect_tree(&path);
        }
    }

    pub(super) fn protect_tree(&mut self, path: &Utf8Path) {
        self.protect(path);
        if self.scope.machine != Machine::Local
            || !path.symlink_metadata().is_ok_and(|file| file.is_dir())
        {
            return;
        }
        for file in self.protected_files(path).iter().filter(|file| file.starts_with(path)) {
            self.protect(file);
        }
    }

    pub(super) fn protect_selection(&mut self, selection: &Selection) {
        for root in &selection.roots {
            for file in self.protected_files(root) {
                if !file.ends_with(".git") && selection.reaches(root, &file, Depth::File) {
                    self.protect(&file);
                }
            }
        }
    }

    /// The protected files that exist, at least those below `folder`.
    fn protected_files(&mut self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        if !self.spend(2000) {
            return Vec::new();
        }
        let home = self.place.home.as_ref();
        let bases = [&self.place.root].into_iter().chain(home.map(|home| &home.dir));
        let rows = bases.flat_map(|base| {
            PROTECTED.iter().flat_map(|row| row.paths).map(move |path| base.join(path))
        });
        let mut files = Vec::new();
        for path in rows
            .chain(home.into_iter().flat_map(|home| [home.config.clone(), home.state.clone()]))
            .filter(|path| path.starts_with(folder))
        {
            files.extend(self.glob(&path));
            files.extend(exists(&path).then_some(path));
        }
        if !self.policy.user.protect.is_empty() || !self.policy.repository.protect.is_empty() {
            let listed = self.descendants(folder, MAX_LISTED);
            files.extend(
                listed
                    .into_iter()
                    .filter(|file| self.policy.protects(&self.spellings(file)).is_some()),
            );
        }
        files
    }

    pub(super) fn protect(&mut self, path: &Utf8Path) {
        if self.scope.machine != Machine::Local || !self.spend(200 + 8 * path.as_str().len()) {
            return;
        }
        let spellings = self.spellings(path);
        if let Some(layer) = self.policy.protects(&spellings) {
            let reason = format!("{} is protected by `guard.protect`.", self.shown(path));
            let instead = "Leave it as it is, or tell the user which change you need and why.";
            self.refuse_for(
                &rules::PROTECTED_PATH,
                Subject { path: Some(path), layer: Some(layer) },
                reason,
                instead,
            );
        }
        let Some(inside) =
            spellings.in_repository.or(spellings.in_home).or(self.is_users_own(path).then_some(""))
        else {
            return;
        };
        if inside.split('/').any(is_cache)
            || inside.split_once('/').is_some_and(|(first, _)| is_output(first))
        {
            return;
        }
        let inside = format!("/{inside}/");
        let covers = |row: &&Protected| {
            row.paths.iter().any(|path| wildcard(&format!("*/{path}/*"), &inside))
        };
        let row = match PROTECTED.iter().find(covers) {
            _ if self.is_users_own(path) => &POLICY,
            Some(_) if any_wildcard(EDITABLE_IN_GIT, path.as_str()) => return,
            Some(row) => row,
            None if self.hooks_folder().is_some_and(|hooks| below(path, &hooks).is_some()) => {
                &GIT_HOOKS
            }
            None => return,
        };
        self.refuse_path(row.rule, path, format!("{} {}.", self.shown(path), row.is), row.instead);
    }

    fn is_users_own(&self, path: &Utf8Path) -> bool {
        // Our own agent's worktree and temporary folder are kept among the user's state.
        let is_worktree = |folder: &Utf8Path| {
            let holds =
                |own: &&Utf8PathBuf| own.starts_with(folder.join("work")) && path.starts_with(own);
            [&self.place.root, &self.place.temp].iter().any(holds)
        };
        self.place
            .home
            .iter()
            .flat_map(|home| [&home.config, &home.state])
            .any(|folder| below(path, folder).is_some() && !is_worktree(folder))
    }

    /// `core.hooksPath`, read from the file because asking git would cost every edit a process.
    fn hooks_folder(&self) -> Option<Utf8PathBuf> {
        let file = self.place.root.join(".git/config");
        file.metadata().ok().filter(|file| file.is_file() && file.len() < 1 << 20)?;
        let config = std::fs::read_to_string(file).ok()?;
        let (_, value) = config
            .lines()
            .filter_map(|line| line.split_once('='))
            .rfind(|(key, _)| key.trim().eq_ignore_ascii_case("hookspath"))?;
        let folder = self.expand_tilde(value.trim().trim_matches('"').trim_start_matches("./"));
        (!matches!(folder.as_str(), "" | ".")).then(|| self.place.root.join(folder))
    }
}
