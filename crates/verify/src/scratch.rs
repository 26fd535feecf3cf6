//! A copy of the working tree with a sandbox around it. Nothing is ever run anywhere else.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use baba_profile::Profile;
use baba_repo::git::{self, GitError};
use baba_repo::settings::AgentSettings;
use baba_repo::{Home, Snapshot, WalkOptions, home, shell};
use baba_sandbox::{Access, Confinement, Ending, Job, Ran, Sandbox, SandboxError, Spec};
use camino::{Utf8Path, Utf8PathBuf};

/// A copy that is older was left by a process that was killed.
const STALE: Duration = Duration::from_secs(24 * 60 * 60);
/// Hooks and linters ask git for the root, and for the files.
const MAKE_REPOSITORY: &str = "git init -q -b main . && git add -A && \
    git -c user.name=baba -c user.email=baba@localhost commit -q --no-verify -m Scratch";
const MAX_NESTING: usize = 8;

/// The user's side of a trial.
pub struct Lab<'a> {
    pub home: Option<&'a Home>,
    /// The user's own, which may widen the sandbox.
    pub settings: &'a AgentSettings,
    /// `None` asks for the best that works.
    pub confinement: Option<Confinement>,
    /// For one run of one command.
    pub timeout: Duration,
    /// Whether a file is kept out of the copy.
    pub is_secret: &'a dyn Fn(&str) -> bool,
    pub cancel: &'a AtomicBool,
    /// Told what is about to be done.
    pub progress: &'a dyn Fn(&str),
}

#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    #[error("interrupted")]
    Cancelled,
    #[error("cannot make the scratch copy of {path}")]
    Copy { path: Utf8PathBuf, source: io::Error },
    #[error("`--sandbox {0}` is for the agent, and trials run on this machine")]
    Remote(&'static str),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Git(#[from] GitError),
}

fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> TrialError + use<> {
    let path = path.to_owned();
    |source| TrialError::Copy { path, source }
}

/// Removes itself, even where a tool has left folders read-only.
struct Folder(Utf8PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = git::remove_if_there(self.0.as_ref());
    }
}

pub struct Scratch<'a> {
    pub lab: &'a Lab<'a>,
    pub root: Utf8PathBuf,
    sandbox: Sandbox,
    spec: Spec,
    _folder: Folder,
}

/// A file's new bytes, or `None` to remove it.
pub type Edit = (String, Option<Vec<u8>>);

impl<'a> Scratch<'a> {
    pub fn of(
        checkout: &Utf8Path,
        profile: &Profile,
        lab: &'a Lab<'a>,
    ) -> Result<Self, TrialError> {
        Self::borrowing(checkout, checkout, profile, lab)
    }

    /// With the dependencies that are installed in `lender`.
    pub fn borrowing(
        checkout: &Utf8Path,
        lender: &Utf8Path,
        profile: &Profile,
        lab: &'a Lab<'a>,
    ) -> Result<Self, TrialError> {
        if let Some(remote) = lab.confinement.filter(|wanted| wanted.is_remote()) {
            return Err(TrialError::Remote(remote.name()));
        }
        (lab.progress)("Copying the repository");
        let folder = new_folder(lab.home)?;
        let root = folder.0.join("tree").join(checkout.file_name().unwrap_or("repository"));
        fs::create_dir_all(&root).map_err(at(&root))?;
        copy_tree(checkout, "", &root, lab, 0)?;

        let real = |paths: &[String]| -> Vec<_> {
            paths
                .iter()
                .filter_map(|path| Home::expand(lab.home, path).canonicalize_utf8().ok())
                .collect()
        };
        let passed = lab
            .settings
            .pass_env
            .iter()
            .filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)));
        let mut spec = Spec {
            workdir: root.clone(),
            private: folder.0.join("private"),
            readable: real(&lab.settings.readable),
            writable: real(&lab.settings.writable),
            hidden: BTreeSet::from([checkout, lender]).into_iter().map(Into::into).collect(),
            variables: passed.collect(),
            wanted: lab.confinement,
            ..Spec::default()
        };
        lend_ourselves(&folder.0.join("bin"), &mut spec).map_err(at(&folder.0))?;
        let projects: Vec<_> = profile.projects.iter().map(|project| project.dir.clone()).collect();
        let lent = baba_sandbox::lend_dependencies(lender, &projects, &mut spec);

        let scratch =
            Self { lab, root, sandbox: Sandbox::open(spec.clone())?, spec, _folder: folder };
        let apart: String = lent.iter().map(|path| format!("/{path}\n")).collect();
        let command = format!("mkdir -p .git/info && cat > .git/info/exclude && {MAKE_REPOSITORY}");
        scratch.run(&Job {
            stdin: Some(apart.as_bytes()),
            ..Job::new(&command, Duration::from_secs(300))
        })?;
        Ok(scratch)
    }

    /// Takes away the folders that the user lets commands write, and says whether any confinement is left.
    pub fn confined(&self) -> Result<Option<Sandbox>, TrialError> {
        let spec = Spec { writable: Vec::new(), ..self.spec.clone() };
        Ok((self.sandbox.confinement() != Confinement::None)
            .then(|| Sandbox::open(spec))
            .transpose()?)
    }

    pub fn run(&self, job: &Job<'_>) -> Result<Ran, TrialError> {
        self.run_in(&self.sandbox, job)
    }

    pub fn run_in(&self, sandbox: &Sandbox, job: &Job<'_>) -> Result<Ran, TrialError> {
        let ran = sandbox.run(job, self.lab.cancel);
        // Ctrl-C reaches the command too, which must not pass for its failure.
        if self.lab.cancel.load(Ordering::Relaxed) { Err(TrialError::Cancelled) } else { Ok(ran?) }
    }

    /// Runs `job` with these edits, and then takes them back.
    pub fn run_with(&self, edits: &[Edit], job: &Job<'_>) -> Result<Ran, TrialError> {
        let undo = edits.iter().map(|edit| self.apply(edit)).collect::<Result<Vec<_>, _>>()?;
        let ran = self.run(job)?;
        undo.iter().flatten().try_for_each(|edit| self.apply(edit).map(drop))?;
        Ok(ran)
    }

    /// Returns the edit that undoes it. A command may have left a link in the way, which is not followed out.
    fn apply(&self, (file, bytes): &Edit) -> Result<Option<Edit>, TrialError> {
        let real = self.sandbox.resolve(file, Access::Write).ok();
        let Some(real) =
            real.filter(|real| real.starts_with(&self.root) && (real.is_file() || !real.exists()))
        else {
            return Ok(None);
        };
        let old = fs::read(&real).ok();
        match bytes {
            Some(bytes) => fs::create_dir_all(real.parent().unwrap_or(&real))
                .and_then(|()| fs::write(&real, bytes)),
            None => git::remove_if_there(real.as_ref()),
        }
        .map_err(at(&real))?;
        Ok(Some((file.clone(), old)))
    }
}

/// Not in the system's temporary folder, where a guard may rightly allow anything.
fn new_folder(home: Option<&Home>) -> Result<Folder, TrialError> {
    let temp = || Utf8PathBuf::try_from(std::env::temp_dir()).unwrap_or_else(|_| "/tmp".into());
    let own =
        home.map(|home| home.cache.join("scratch")).filter(|all| home::create_private(all).is_ok());
    for entry in own.iter().flat_map(|all| all.read_dir()).flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|it| it.modified())
            .ok()
            .and_then(|at| SystemTime::now().duration_since(at).ok());
        if age.is_some_and(|age| age > STALE) {
            let _ = git::remove_if_there(&entry.path());
        }
    }
    let all = own.unwrap_or_else(temp);
    let made = tempfile::Builder::new()
        .prefix("baba-")
        .tempdir_in(&all)
        .and_then(|dir| dir.keep().canonicalize());
    made.and_then(|dir| Utf8PathBuf::try_from(dir).map_err(|error| error.into_io_error()))
        .map(Folder)
        .map_err(at(&all))
}

/// Copies what git would carry of `dir`, submodules included. Links stay links.
fn copy_tree(
    checkout: &Utf8Path,
    dir: &str,
    root: &Utf8Path,
    lab: &Lab<'_>,
    nesting: usize,
) -> Result<(), TrialError> {
    let from = checkout.join(dir);
    let listed =
        git::top(&from).and_then(|_| git::carried(&from).ok()).filter(|files| !files.is_empty());
    let files: Vec<String> = match listed {
        Some(files) => files
            .into_iter()
            .filter_map(|(file, _)| file.into_os_string().into_string().ok())
            .collect(),
        None => Snapshot::walk(&from, &WalkOptions::default())
            .iter()
            .flat_map(Snapshot::files)
            .map(|file| file.path.clone())
            .collect(),
    };
    for file in files.iter().map(|file| baba_repo::path::join(dir, file.trim_end_matches('/'))) {
        if lab.cancel.load(Ordering::Relaxed) {
            return Err(TrialError::Cancelled);
        }
        let (source, target) = (checkout.join(&file), root.join(&file));
        // The index may still list what is now below a link, which could lead anywhere.
        let is_in_place = source
            .parent()
            .is_some_and(|dir| dir.canonicalize_utf8().is_ok_and(|real| real == dir));
        let Some(metadata) =
            source.symlink_metadata().ok().filter(|_| is_in_place && !(lab.is_secret)(&file))
        else {
            continue;
        };
        fs::create_dir_all(target.parent().unwrap_or(root)).map_err(at(&source))?;
        if metadata.is_dir() && nesting < MAX_NESTING && source.join(".git").exists() {
            copy_tree(checkout, &file, root, lab, nesting + 1)?;
        } else if metadata.is_symlink() && !target.is_symlink() {
            source.read_link().and_then(|to| link(&to, &target)).map_err(at(&source))?;
        } else if metadata.is_file() {
            fs::copy(&source, &target).map_err(at(&source))?;
        }
    }
    Ok(())
}

fn link(to: &std::path::Path, link: &Utf8Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(to, link);
    #[cfg(not(unix))]
    return fs::write(link, to.as_os_str().as_encoded_bytes());
}

/// A hook that calls us gets this very program, wherever it is installed.
fn lend_ourselves(folder: &Utf8Path, spec: &mut Spec) -> io::Result<()> {
    let program = std::env::current_exe()?.canonicalize()?;
    fs::create_dir(folder)?;
    ["baba", "matryoshka", "bbyg"]
        .iter()
        .try_for_each(|name| link(&program, &folder.join(name)))?;
    spec.readable.extend(Utf8PathBuf::try_from(program).into_iter().chain([folder.to_owned()]));
    spec.path.push(folder.to_owned());
    Ok(())
}

/// Why a run says nothing about the repository: a clause, if a tool is missing or time ran out.
pub fn inconclusive(ran: &Ran, timeout: Duration) -> Option<String> {
    let output = format!("{}{}", ran.stderr, ran.output);
    let lacks_program = |code| {
        shell::Ran { ending: shell::Ending::Exit(Some(code)), output: output.clone() }
            .lacks_program()
    };
    match ran.ending {
        Ending::Timeout => Some(format!("took more than {} s", timeout.as_secs())),
        Ending::Signal(_) | Ending::Cancelled => Some("was killed".to_owned()),
        Ending::Exit(code) => {
            lacks_program(code).then(|| format!("lacks a program here ({})", last_words(&output)))
        }
    }
}

/// The line of a failed run's output that most likely says why.
pub fn last_words(output: &str) -> String {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
    let tells = |line: &&str| {
        ["not found", "No module", "rror", "FAIL"].iter().any(|sign| line.contains(sign))
    };
    crate::evidence::quoted(
        lines().find(tells).or_else(|| lines().next_back()).unwrap_or("no output"),
    )
}
