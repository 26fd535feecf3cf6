//! The agents' worktrees in the user's state folder: whose each is, and whether it holds work.

use std::collections::BTreeSet;
use std::fs;

use baba_agent::{AgentError, Runs, Status, at};
use baba_repo::Home;
use baba_repo::git::{self, GitError, Pinned, Worktree};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::usage::{self, Claim, HOUR};

const LOOPS: &str = ".agent/loop";
const LOOP_PREFIX: &str = "loop-";
/// Of the worktrees in which a run's base commit, or a loop's work, is only tested.
const TRIAL_SUFFIXES: [&str; 2] = [".base", ".gate"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Standing {
    InUse,
    /// A killed run of this checkout can go on in it.
    Run(Utf8PathBuf),
    /// So can a killed loop.
    Loop(Utf8PathBuf),
    /// It was given to a person, or locked by one.
    Persons,
    /// No record leads to it, and it has work that no branch has.
    Stranded,
    /// It holds no work.
    Spent,
    /// Another repository knows it.
    Elsewhere,
    /// No repository knows it, so nothing can say what is new in it.
    Orphan,
}

#[derive(Debug, Serialize)]
pub struct Rescued {
    pub branch: String,
    pub commit: String,
    /// The files that were committed without their git filter.
    pub unfiltered: Vec<String>,
}

pub struct Plots {
    all: Utf8PathBuf,
    /// Where `eval` keeps its throwaway repositories.
    copies: Utf8PathBuf,
    main: Option<Pinned>,
    /// Those that this repository has on record.
    registered: Vec<Pinned>,
    /// The user's own work trees, any of which may have started a run.
    checkouts: Vec<Utf8PathBuf>,
}

/// With links followed as far as it exists.
fn real(path: &Utf8Path) -> Utf8PathBuf {
    let known = |start: &Utf8Path| {
        Some(start.canonicalize_utf8().ok()?.join(path.strip_prefix(start).ok()?))
    };
    path.ancestors().find_map(known).map_or(path.into(), |real| real.components().collect())
}

fn without_trial(name: &str) -> &str {
    TRIAL_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

pub(crate) fn loop_is_running(checkout: &Utf8Path) -> bool {
    usage::is_locked(&checkout.join(LOOPS).join("lock"))
}

impl Plots {
    pub fn of(folder: &Utf8Path, home: &Home) -> Self {
        let (all, main) = (real(&home.state.join("work")), Pinned::of(folder).ok());
        let linked = main.iter().flat_map(|git| git.linked().unwrap_or_default());
        let (registered, own): (Vec<_>, Vec<_>) =
            linked.partition(|git| git.tree().starts_with(&all));
        let mut checkouts = vec![folder.to_owned()];
        checkouts.extend(main.iter().chain(&own).map(|git| git.tree().to_owned()));
        checkouts.extend(main.as_ref().and_then(|git| git::main_work_tree(git.tree())));
        checkouts.dedup();
        Self { all, copies: real(&home.cache.join("copies")), main, registered, checkouts }
    }

    /// Also of those whose folders are gone while git still has them on record.
    pub(crate) fn names(&self) -> BTreeSet<String> {
        let folders = usage::entries(&self.all).into_iter().filter(|dir| dir.is_dir());
        let paths = folders.chain(self.registered.iter().map(|git| git.tree().to_owned()));
        let name =
            |path: Utf8PathBuf| Some(path.strip_prefix(&self.all).ok()?.iter().next()?.into());
        paths.filter_map(name).collect()
    }

    pub(crate) fn dir(&self, name: &str) -> Utf8PathBuf {
        self.all.join(name)
    }

    /// The folder with the repository's files.
    pub(crate) fn tree(&self, name: &str) -> Option<Utf8PathBuf> {
        let registered = self.git(name).map(|git| git.tree().to_owned());
        registered.or_else(|| usage::entries(&self.dir(name).join("tree")).pop())
    }

    fn git(&self, name: &str) -> Option<&Pinned> {
        self.registered.iter().find(|git| git.tree().starts_with(self.dir(name)))
    }

    /// It stays so while the claim lives, since a run takes the same lock before it works there.
    pub(crate) fn inspect(&self, name: &str) -> (Standing, Option<Claim>) {
        let dir = self.dir(name);
        let claim = Claim::on(&dir).filter(|_| !usage::is_occupied(&dir));
        let standing = match (&claim, self.git(name)) {
            (None, _) => Standing::InUse,
            (_, git) => self.by_records(name).unwrap_or_else(|| match git {
                Some(git) if is_persons(git, &dir) => Standing::Persons,
                // What git cannot judge may be work.
                Some(git) if self.holds_work(git, name).unwrap_or(true) => Standing::Stranded,
                Some(_) => Standing::Spent,
                None => self.unregistered(name),
            }),
        };
        (standing, claim)
    }

    fn by_records(&self, name: &str) -> Option<Standing> {
        let id = without_trial(name);
        self.checkouts.iter().find_map(|checkout| {
            let is_loops = |record: &Utf8PathBuf| {
                name.starts_with(&format!(
                    "{LOOP_PREFIX}{}-",
                    record.file_name().unwrap_or_default()
                ))
            };
            if name.starts_with(LOOP_PREFIX) {
                if loop_is_running(checkout) {
                    return Some(Standing::InUse);
                } else if id == name && usage::entries(&checkout.join(LOOPS)).iter().any(is_loops) {
                    return Some(Standing::Loop(checkout.clone()));
                }
            }
            let report = Runs::open(checkout).ok()?.find(id).ok().filter(|run| run.id == id)?;
            let is_open = report.status == Status::Interrupted || report.worktree.is_some();
            match report.status {
                Status::Running => Some(Standing::InUse),
                _ => (is_open && id == name).then(|| Standing::Run(checkout.clone())),
            }
        })
    }

    /// Asked of the main checkout, since git cannot be run in a folder that is gone.
    fn about_head(&self, git: &Pinned, question: &[&str]) -> Result<String, GitError> {
        let head = format!("worktrees/{}/HEAD", git.git_dir().file_name().unwrap_or_default());
        self.main.as_ref().unwrap_or(git).ask(&[question, &[&head]].concat())
    }

    fn holds_work(&self, git: &Pinned, name: &str) -> Result<bool, GitError> {
        let refs = ["for-each-ref", "--count=1", "refs/heads", "refs/remotes", "refs/tags"];
        let is_held = !self.about_head(git, &[&refs[..], &["--contains"]].concat())?.is_empty();
        // What differs in a trial's worktree was copied there, or made by the tests.
        let left = git.as_left(&self.dir(name).join("git")).filter(|_| without_trial(name) == name);
        Ok(!is_held || left.map_or(Ok(false), |left| left.has_changes())?)
    }

    fn unregistered(&self, name: &str) -> Standing {
        let dir = self.dir(name);
        let said = fs::read_to_string(dir.join("git/objects/info/alternates")).unwrap_or_default();
        let owner = Utf8Path::new(said.trim_end_matches('\n')).parent();
        let leads_here = |record: &Utf8PathBuf| {
            let said = fs::read_to_string(record.join("gitdir"));
            said.is_ok_and(|said| real(&record.join(said.trim_end_matches('\n'))).starts_with(&dir))
        };
        // A run in place has no files here.
        let is_bare = dir.join("tree").read_dir().is_ok_and(|mut files| files.next().is_none());
        if is_bare || owner.is_some_and(|owner| owner.starts_with(&self.copies)) {
            // A new one is not locked at once.
            if usage::footprint(&dir).idle < HOUR { Standing::InUse } else { Standing::Spent }
        } else if owner
            .is_some_and(|it| usage::entries(&it.join("worktrees")).iter().any(leads_here))
        {
            Standing::Elsewhere
        } else {
            Standing::Orphan
        }
    }

    pub(crate) fn discard(&self, name: &str) -> Result<(), AgentError> {
        if let Some((main, git)) = self.main.as_ref().zip(self.git(name)) {
            Worktree::discard(main, git.tree())?;
        }
        let dir = self.dir(name);
        git::remove_if_there(dir.as_ref()).map_err(at(&dir))
    }

    /// Commits a worktree's files to its branch, or to a new one, and only then removes it.
    pub fn rescue(&self, name: &str) -> Result<Rescued, AgentError> {
        let Some(git) = self.names().contains(name).then(|| self.git(name)).flatten() else {
            let cause = format!("this repository has no agent's worktree {name:?}");
            return Err(AgentError::new(cause, "`baba doctor` lists those that were left"));
        };
        let (dir, (standing, _claim)) = (self.dir(name), self.inspect(name));
        if standing == Standing::InUse {
            let remedy = "end the run, the loop or the shell that works in it";
            return Err(AgentError::new(format!("{name} is in use"), remedy));
        } else if is_persons(git, &dir) {
            let remedy = "commit there with your own git, and run `git worktree remove` on it";
            return Err(AgentError::new(format!("{} is yours now", git.tree()), remedy));
        }
        let mut unfiltered = Vec::new();
        if let Some(left) = git.as_left(&dir.join("git")) {
            let before = left.head()?;
            left.commit(&format!("Unfinished: the work left in {name}"))?;
            unfiltered = left.filtered(&left.differing(&before, "HEAD")?)?;
        }
        let commit = self.about_head(git, &["rev-parse", "--verify"])?;
        let head = self.about_head(git, &["rev-parse", "--symbolic-full-name"])?;
        let branch = match head.strip_prefix("refs/heads/") {
            Some(branch) => branch.to_owned(),
            None => new_branch(self.main.as_ref().unwrap_or(git), name, &commit)?,
        };
        self.discard(name)?;
        Ok(Rescued { branch, commit, unfiltered })
    }
}

fn is_persons(git: &Pinned, dir: &Utf8Path) -> bool {
    let pointer = git.tree().join(".git");
    let said = pointer.is_file().then(|| fs::read_to_string(&pointer).ok()).flatten();
    let target = said.as_deref().and_then(|said| said.trim_end().strip_prefix("gitdir: "));
    // Until the view is written, a new worktree also leads straight to its repository.
    let is_ordinary = dir.join("git").exists()
        && target.is_some_and(|target| git.tree().join(target).join("commondir").exists());
    let reason = fs::read_to_string(git.git_dir().join("locked"));
    is_ordinary || reason.is_ok_and(|reason| reason.trim() != "initializing")
}

/// No branch that exists is moved.
fn new_branch(main: &Pinned, name: &str, commit: &str) -> Result<String, GitError> {
    let create =
        |branch: String| main.ask(&["branch", "--no-track", &branch, commit]).map(|_| branch);
    create(format!("agent/{name}")).or_else(|_| create(format!("rescued-{name}-{commit:.7}")))
}
