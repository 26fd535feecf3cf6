//! Runs the hidden tests on a change, in a copy that no agent has touched.

use std::collections::BTreeSet;

use baba_agent::at;
use baba_repo::{failures, git, tally};
use baba_sandbox::{Ending, Job, Sandbox};
use baba_tools::agent::describe;

use super::arm::Harness;
use super::copy::{Copy, Unfit, last_words};
use super::files::{RUNNER_FILES, is_hidden};
use super::{Lab, Task, swe};
use crate::Error;

/// A sandbox returns only the ends of an output, and the names of all tests are needed.
const OUTPUT: &str = "baba-test-output";
const MAX_OUTPUT_BYTES: u64 = 32 << 20;

pub(super) struct Grader<'a> {
    lab: &'a Lab<'a>,
    task: &'a Task,
    // Before the copy, so that it is dropped first.
    sandbox: Sandbox,
    copy: Copy,
    suite: Suite,
    /// The untracked paths that setting up has left.
    installed: BTreeSet<String>,
    /// For one run of the tests.
    pub limit: std::time::Duration,
}

/// A task's tests.
pub(super) struct Suite {
    pub command: String,
    /// What its `test_patch` changes.
    pub files: BTreeSet<String>,
    /// What its true `patch` changes.
    pub solution_files: BTreeSet<String>,
}

pub(super) struct Tested {
    pub ending: Ending,
    pub output: String,
}

impl Suite {
    pub fn of(lab: &Lab<'_>, task: &Task, copy: &Copy) -> Result<Self, Unfit> {
        let changed = |patch: &str, more: &[&str]| {
            let tree = copy.git.patched(&copy.base, patch.as_bytes())?;
            copy.git.ask_list(
                &[&["diff-tree", "-r", "-z", "--name-only"], more, &[&copy.base, &tree]].concat(),
            )
        };
        let unfit = |error| format!("its patches do not apply: {error}");
        let mut runnable = changed(&task.test_patch, &["--diff-filter=d"]).map_err(unfit)?;
        runnable.retain(|file| {
            let name = baba_repo::path::name(file);
            let is_test = ["test", "spec"].iter().any(|word| name.to_lowercase().contains(word));
            is_test
                && baba_graph::Language::of_file(file).is_some()
                && !RUNNER_FILES.contains(&name)
        });
        let command = lab
            .test
            .clone()
            .or(task.test_command.clone())
            .or_else(|| swe::test_command(task, &runnable));
        let command = command.ok_or("it names no Python tests; give --test, or --no-grade")?;
        let words = runnable.iter().map(|file| {
            baba_profile::quote(&format!("{}{file}", if file.starts_with('-') { "./" } else { "" }))
                .into_owned()
        });
        Ok(Self {
            command: command.replace("{tests}", &words.collect::<Vec<_>>().join(" ")),
            files: changed(&task.test_patch, &[]).map_err(unfit)?.into_iter().collect(),
            solution_files: changed(&task.patch, &[]).map_err(unfit)?.into_iter().collect(),
        })
    }

    pub fn hides(&self, file: &str) -> bool {
        self.files.contains(file) || is_hidden(file) && !self.solution_files.contains(file)
    }
}

impl<'a> Grader<'a> {
    pub fn new(
        lab: &'a Lab<'a>,
        task: &'a Task,
        setup: Option<&str>,
    ) -> Result<Result<Self, Unfit>, Error> {
        let mut copy = Copy::new(lab, &lab.source(task)?, &task.base_commit, Harness::Commit)?;
        let suite = match Suite::of(lab, task, &copy) {
            Ok(suite) => suite,
            Err(unfit) => return Ok(Err(unfit)),
        };
        let sandbox = copy.equip(lab, lab.sandbox, setup, &[])?;
        let installed = untracked(&copy)?.into_iter().collect();
        Ok(sandbox.map(|sandbox| Self {
            lab,
            task,
            sandbox,
            copy,
            suite,
            installed,
            limit: lab.test_limit,
        }))
    }

    /// With all that `patch` does to tests and to their runner's settings left out.
    pub fn test(&self, patch: &[u8]) -> Result<Tested, Error> {
        let Copy { git, base, .. } = &self.copy;
        let compose = || {
            let code =
                git.exact_patch(base, &git.patched(base, patch)?, |file| !self.suite.hides(file))?;
            git.patched(&git.patched(base, &code)?, self.task.test_patch.as_bytes())
        };
        match compose() {
            Ok(tree) => git.lay_out(&tree)?,
            Err(error) => {
                return Ok(Tested {
                    ending: Ending::Exit(1),
                    output: format!("the change does not apply: {error}"),
                });
            }
        }
        // What an earlier run has built could stand in for this change. Cargo sees through that.
        for path in untracked(&self.copy)? {
            let is_cargos = path.ends_with("target/")
                && self.copy.root().join(&path).join("CACHEDIR.TAG").exists();
            if !is_cargos
                && !self.installed.iter().any(|own| path.starts_with(own) || own.starts_with(&path))
            {
                let path = self.copy.root().join(path);
                git::remove_if_there(path.as_ref()).map_err(at(&path))?;
            }
        }
        let command = format!(
            "out=$(mktemp); ({}\n) >\"$out\" 2>&1; code=$?; rm -rf {OUTPUT}; tail -c {MAX_OUTPUT_BYTES} \"$out\" | tr -d '\\000' >{OUTPUT}; exit $code",
            self.suite.command
        );
        let job = Job { variables: &baba_agent::CHECK_VARIABLES, ..Job::new(&command, self.limit) };
        let mut ran = self.lab.run_in(&self.sandbox, &job)?;
        ran.output += &git::working_copy(self.copy.root(), OUTPUT, MAX_OUTPUT_BYTES)
            .and_then(Result::ok)
            .unwrap_or_default();
        Ok(Tested { ending: ran.ending, output: describe(&ran) })
    }
}

fn untracked(copy: &Copy) -> Result<Vec<String>, Error> {
    Ok(copy.git.ask_list(&["ls-files", "-z", "--others", "--directory"])?)
}

impl Tested {
    /// `None` if it does as well as the true change. An exit code alone is too easily had.
    pub fn shortfall(&self, task: &Task) -> Option<String> {
        if !matches!(self.ending, Ending::Exit(_)) {
            return Some(last_words(&self.output));
        } else if !task.is_mined() && !task.fail_to_pass.is_empty() {
            let missing = swe::missing(task, &self.output)?;
            return Some(format!("{missing} did not pass: {}", last_words(&self.output)));
        }
        let failed = failures::named(&self.output);
        let new = failed.iter().find(|name| !task.failing.iter().any(|old| old == *name));
        let passed = tally::passed(&self.output).unwrap_or(0);
        match (self.ending == Ending::Exit(0), new, task.passing) {
            (false, Some(name), _) => Some(format!("{} failed", last_words(name))),
            (false, None, _) if failed.is_empty() => Some(last_words(&self.output)),
            (_, _, Some(wanted)) if passed < wanted => {
                Some(format!("{passed} of {wanted} tests passed"))
            }
            _ => None,
        }
    }
}
