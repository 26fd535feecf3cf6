//! A linked work tree for an agent.
//!
//! Its `.git` leads to a view: a git folder of ours with the objects, the tags and this one branch,
//! and none of the repository's settings or hooks. So the agent's own git can look, and only look.

use std::path::Path;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::pinned::copy_index;
use super::{GitError, Pinned};

/// The settings that decide whether a file counts as changed.
const SHOWN_SETTINGS: &str =
    r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$";
const RESET: [&str; 4] = ["reset", "--quiet", "--hard", "--no-recurse-submodules"];
const AWAY: &str = "away";

pub struct Worktree {
    pub git: Pinned,
    /// Whether it was made just now, and so holds no uncommitted work.
    pub is_new: bool,
    main: Pinned,
}

impl Worktree {
    /// Opens the work tree at `tree`, or makes it: on `branch`, which starts at `start` if it is
    /// new, or else detached at `start`. A `view` is only there once the checkout is whole.
    pub fn open(
        main: &Pinned,
        tree: &Utf8Path,
        view: &Utf8Path,
        branch: Option<&str>,
        start: &str,
    ) -> Result<Self, GitError> {
        let whole = registration(main, tree)?.filter(|_| is_whole(tree, view));
        let is_new = whole.is_none();
        let git_dir = match whole {
            Some(git_dir) => git_dir,
            None => {
                remove_if_there(view.as_ref())?;
                add(main, tree, branch, start)?
            }
        };
        let mut git = Pinned::at(git_dir, tree.to_owned());
        if is_new {
            git.ask(&RESET)?;
        }
        git.view = Some(view.to_owned());
        if !is_new {
            git.restore_pointer()?;
        }
        Ok(Self { git, is_new, main: main.clone() })
    }

    /// The user's own folder, with its [shadow](Pinned::shadow).
    pub fn in_place(shadow: &Pinned) -> Self {
        Self { git: shadow.clone(), is_new: false, main: shadow.clone() }
    }

    /// Commits these files as the main checkout has them.
    pub fn carry(&self, files: &[String], message: &str) -> Result<(), GitError> {
        let mut from = self.git.clone();
        (from.tree, from.view) = (self.main.tree.clone(), None);
        from.update_index(&["--add", "--remove", "--replace"], files)?;
        from.commit_tree(&from.ask(&["write-tree"])?, message)?;
        self.git.ask(&RESET).map(drop)
    }

    /// Runs `work` on the files of another commit. Everything must be committed: while the files
    /// are not the branch's, the view is marked, so that a killed run's work tree is made anew.
    pub fn visit<T>(&self, commit: Option<&str>, work: impl FnOnce() -> T) -> Result<T, GitError> {
        let Some((commit, view)) = commit.zip(self.git.view.as_ref()) else { return Ok(work()) };
        fs::write(view.join(AWAY), "")?;
        let done = self.git.ask(&["read-tree", "--reset", "-u", commit]).map(|_| work());
        self.git.ask(&RESET)?;
        fs::remove_file(view.join(AWAY))?;
        done
    }

    /// Takes the tracked files that are `secret` off the disk, and leaves them in every commit.
    pub fn withhold(&self, is_secret: impl Fn(&str) -> bool) -> Result<Vec<String>, GitError> {
        let mut files = self.git.ask_list(&["ls-files", "-z"])?;
        files.retain(|file| is_secret(file));
        self.git.update_index(&["--skip-worktree"], &files)?;
        for file in files.iter().map(|file| self.git.tree.join(file)) {
            // In a resumed run, a folder on the way may have become a link.
            if file
                .parent()
                .is_some_and(|dir| dir.canonicalize_utf8().is_ok_and(|real| real == dir))
            {
                let _ = fs::remove_file(file);
            }
        }
        Ok(files)
    }

    /// Writes the view, and returns what the agent must be able to read for it to work.
    /// `apart` are the untracked paths that are never committed, in `.gitignore` syntax.
    pub fn show(&mut self, apart: Vec<String>) -> Result<Vec<Utf8PathBuf>, GitError> {
        let git = &mut self.git;
        git.apart = apart;
        let Some(view) = git.view.clone() else { return Ok(Vec::new()) };
        let objects = git.git_path("objects")?.canonicalize_utf8()?;
        for folder in ["objects/info", "refs/heads", "info"] {
            fs::create_dir_all(view.join(folder))?;
        }
        fs::write(view.join("objects/info/alternates"), format!("{objects}\n"))?;
        let excluded = fs::read_to_string(git.git_path("info/exclude")?).unwrap_or_default();
        fs::write(view.join("info/exclude"), format!("{excluded}\n{}\n", git.apart.join("\n")))?;
        let _ = fs::copy(git.git_path("shallow")?, view.join("shallow"));
        let tags = git.ask(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])?;
        let tags: String = tags.lines().flat_map(|line| [line, "\n"]).collect();
        fs::write(view.join("packed-refs"), tags)?;
        fs::write(view.join("config"), git.shown_settings()?)?;
        git.refresh_view()?;
        git.restore_pointer()?;

        let borrowed = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
        let borrowed =
            borrowed.lines().filter_map(|dir| objects.join(dir).canonicalize_utf8().ok());
        Ok(borrowed.chain([objects.clone(), view]).collect())
    }

    /// Makes it an ordinary work tree, for a person to go on in.
    pub fn hand_over(&self) -> io::Result<()> {
        point(&self.git.tree, &self.git.git_dir)
    }

    /// Removes the work tree at `tree`, with all that is not committed. Its branch stays.
    /// Not `git worktree prune`, which would also forget the user's own on an unplugged disk.
    pub fn discard(main: &Pinned, tree: &Utf8Path) -> Result<(), GitError> {
        if let Some(git_dir) = registration(main, tree)? {
            let _lock = lock(main);
            fs::remove_dir_all(git_dir)?;
        }
        Ok(remove_if_there(tree.as_ref())?)
    }
}

impl Pinned {
    /// The linked work trees that the repository has on record. Their folders may be gone.
    pub fn linked(&self) -> Result<Vec<Self>, GitError> {
        let all = self.git_path("worktrees")?;
        let open = |entry: camino::Utf8DirEntry| {
            let said = fs::read_to_string(entry.path().join("gitdir")).ok()?;
            let tree = entry.path().join(said.trim_end_matches('\n')).parent()?.to_owned();
            Some(Self::at(entry.into_path(), tree.canonicalize_utf8().unwrap_or(tree)))
        };
        Ok(all.read_dir_utf8().into_iter().flatten().flatten().filter_map(open).collect())
    }

    /// A linked work tree as its agent left it, with nothing written. `None` if its files are
    /// missing, half made or another commit's, and so hold no work.
    pub fn as_left(&self, view: &Utf8Path) -> Option<Self> {
        let excluded = fs::read_to_string(view.join("info/exclude")).unwrap_or_default();
        let patterns = excluded.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        is_whole(&self.tree, view).then(|| Self {
            apart: patterns.map(str::to_owned).collect(),
            view: Some(view.to_owned()),
            ..self.clone()
        })
    }

    /// Whether a commit would change anything. Unlike [`Self::content`], it writes no object.
    pub fn has_changes(&self) -> Result<bool, GitError> {
        let mut unstaged = vec!["ls-files", "--modified", "--others", "--exclude-standard"];
        unstaged.extend(self.apart.iter().flat_map(|pattern| ["--exclude", pattern]));
        let staged = ["diff-index", "--cached", "--name-only", "HEAD", "--"];
        Ok(!self.ask(&unstaged)?.is_empty() || !self.ask(&staged)?.is_empty())
    }

    pub fn git_dir(&self) -> &Utf8Path {
        &self.git_dir
    }

    fn shown_settings(&self) -> Result<String, GitError> {
        let format = self.ask(&["rev-parse", "--show-object-format"])?;
        let mut text = format!("[extensions]\nobjectformat = {format}\n");
        text += "[core]\nrepositoryformatversion = 1\nbare = false\n";
        let set = self.ask(&["config", "--get-regexp", SHOWN_SETTINGS]).unwrap_or_default();
        for (key, value) in
            set.lines().filter_map(|line| line.strip_prefix("core.")?.split_once(' '))
        {
            if value.chars().all(|c| c.is_ascii_alphanumeric()) {
                text += &format!("{key} = {value}\n");
            }
        }
        Ok(text)
    }

    pub(super) fn refresh_view(&self) -> Result<(), GitError> {
        let Some(view) = &self.view else { return Ok(()) };
        let mut head = self.head()?;
        if let Some(branch) = self.branch() {
            let file = view.join("refs/heads").join(&branch);
            fs::create_dir_all(file.parent().unwrap_or(view))?;
            fs::write(file, head + "\n")?;
            head = format!("ref: refs/heads/{branch}");
        }
        fs::write(view.join("HEAD"), head + "\n")?;
        Ok(copy_index(self.git_dir.join("index").as_ref(), view.join("index").as_ref())?)
    }

    /// To be called after each of the agent's commands: not every sandbox can protect `.git`.
    pub fn restore_pointer(&self) -> io::Result<()> {
        self.view.as_ref().map_or(Ok(()), |view| point(&self.tree, view))
    }
}

fn is_whole(tree: &Utf8Path, view: &Utf8Path) -> bool {
    view.exists() && !view.join(AWAY).exists() && tree.exists()
}

fn point(tree: &Utf8Path, git_dir: &Utf8Path) -> io::Result<()> {
    let (file, line) = (tree.join(".git"), format!("gitdir: {git_dir}\n"));
    let is_like = |found: fs::Metadata| found.is_file() && found.len() == line.len() as u64;
    if file.symlink_metadata().is_ok_and(is_like)
        && fs::read(&file).is_ok_and(|now| now == line.as_bytes())
    {
        return Ok(());
    }
    remove_if_there(file.as_ref())?;
    fs::write(file, line)
}

fn add(
    main: &Pinned,
    tree: &Utf8Path,
    branch: Option<&str>,
    start: &str,
) -> Result<Utf8PathBuf, GitError> {
    Worktree::discard(main, tree)?;
    let exists = |name| main.ask(&["rev-parse", "--verify", &format!("refs/heads/{name}")]).is_ok();
    let place: &[&str] = match branch {
        Some(name) if exists(name) => &[tree.as_str(), name],
        Some(name) => &["--no-track", "-b", name, tree.as_str(), start],
        None => &["--detach", tree.as_str(), start],
    };
    // Git reads the other work trees' folders, and stumbles on one that is half made.
    let _lock = lock(main);
    main.ask(&[&["worktree", "add", "--quiet", "--no-checkout"], place].concat())?;
    registration(main, tree)?.ok_or_else(|| GitError::Failed(format!("{tree} was not registered")))
}

fn lock(main: &Pinned) -> Option<fs::File> {
    let file = fs::File::open(main.git_path("objects").ok()?).ok()?;
    file.lock().ok().map(|()| file)
}

/// The folder in which the repository keeps this work tree. Its own `.git` is not to be believed.
fn registration(main: &Pinned, tree: &Utf8Path) -> Result<Option<Utf8PathBuf>, GitError> {
    let all = main.git_path("worktrees")?;
    let leads_here = |dir: &Utf8PathBuf| {
        let Ok(said) = fs::read_to_string(dir.join("gitdir")) else { return false };
        let said = dir.join(said.trim_end_matches('\n'));
        let real = || said.parent()?.canonicalize_utf8().ok();
        said.parent() == Some(tree) || real().is_some_and(|real| real == tree)
    };
    let folders = all.read_dir_utf8().into_iter().flatten().flatten();
    Ok(folders.map(camino::Utf8DirEntry::into_path).find(leads_here))
}

/// A file, a link or a whole folder, also one that a tool has made read-only.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        let mut pending = vec![path.to_owned()];
        while let Some(folder) = pending.pop() {
            let _ = Utf8Path::from_path(&folder).map(|dir| crate::platform::set_mode(dir, 0o700));
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(folders.map(|entry| entry.path()));
        }
        fs::remove_dir_all(path)
    })
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    remove(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
