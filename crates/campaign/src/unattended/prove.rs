//! The loop's own judgement. The gate runs in a fresh worktree, on exactly what would be delivered.

use std::collections::BTreeMap;
use std::time::Duration;

use baba_agent::{CHECK_VARIABLES, Shift, Stage};
use baba_board::evidence::{Circumstances, Run, rationale};
use baba_board::{Board, Task, Verification, excerpt};
use baba_repo::{Role, shell};
use baba_sandbox::{Ending, Job};

use super::account::Account;
use super::engine::Engine;
use super::record::{Begun, Entry, Evidence, Verdict, Work};
use super::scope::{Reason, Scope, Skipped};
use super::{Delivery, pick};
use crate::Error;

const GATE_SECONDS: u64 = 1200;

pub(super) fn gate_stage(work: &Shift, commit: &str) -> Shift {
    Shift {
        id: format!("{}.gate", work.id),
        start: commit.to_owned(),
        trusted: work.trusted.clone(),
    }
}

/// Why a run proves nothing.
fn flaw(record: &Verification) -> Option<String> {
    match &record.changed_meanwhile[..] {
        _ if !record.has_passed() => Some(format!("the gate {}", record.summary())),
        [] => None,
        files => Some(format!("the gate passed, but it changed {}", files.join(", "))),
    }
}

impl Engine<'_> {
    pub fn judge(&self, account: &Account, begun: &Begun, work: &Work) -> Result<Verdict, Error> {
        let (git, board) = (self.yard.git(), self.desk.board());
        let changed = git.differing(&account.tip, &work.tree)?;
        let mut verdict = Verdict::default();
        verdict.failure = match board.tasks()?.get(&begun.task).filter(|task| account.holds(task)) {
            Some(task) => self.try_out(account, begun, work, task, &changed, &mut verdict)?,
            None => Some("the task is no longer the loop's".into()),
        };
        if verdict.failure.is_some() {
            let known: std::collections::BTreeSet<_> =
                verdict.skipped.iter().map(|it| it.path.clone()).collect();
            let rest = changed.iter().filter(|file| !known.contains(*file));
            verdict.skipped.extend(
                rest.map(|file| Skipped::new(file, Reason::NoEvidence, "the slice failed")),
            );
            (verdict.commit, verdict.promoted) = (None, Vec::new());
        }
        Ok(verdict)
    }

    /// Fills in `verdict`, and gives the failure.
    fn try_out(
        &self,
        account: &Account,
        begun: &Begun,
        work: &Work,
        task: &Task,
        changed: &[String],
        verdict: &mut Verdict,
    ) -> Result<Option<String>, Error> {
        let (git, tip) = (self.yard.git(), &account.tip);
        let gate = pick::gate(&self.desk, self.config, task)?;
        if !self.config.may_run(&gate) {
            return Ok(Some(
                "its gate has changed, and needs approval to run with no sandbox".into(),
            ));
        }
        let added = git.ask_list(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--diff-filter=A",
            tip,
            &work.tree,
        ])?;
        let scope = Scope {
            task,
            gate: &gate.command,
            is_chosen: begun.is_chosen,
            grants: self.config.yes,
            inside: &self.loops.inside(),
            workspace: self.yard.workspace(),
            filtered: git.filtered(changed)?,
            added,
        };
        verdict.skipped = scope.skipped(changed);
        if let Some(cause) = &work.words.blocked {
            return Ok(Some(format!("the worker cannot go on: {cause}")));
        } else if let Some(cause) = &work.unfinished {
            return Ok(Some(cause.clone()));
        }
        let skipped: std::collections::BTreeSet<_> =
            verdict.skipped.iter().map(|it| &*it.path).collect();
        let tree = match skipped.is_empty() {
            true => Ok(work.tree.clone()),
            false => {
                git.patched(tip, &git.exact_patch(tip, &work.tree, |file| !skipped.contains(file))?)
            }
        };
        let Ok(tree) = tree else {
            return Ok(Some("its files cannot be promoted without those that were skipped".into()));
        };
        verdict.promoted = git.stats(tip, &tree)?;
        if !verdict.promoted.is_empty() {
            verdict.commit = Some(git.commit_on(tip, &tree, &message(task, work))?);
        } else if task.gate.is_empty() {
            return Ok(Some(
                "nothing was changed, and the project's tests say nothing about this task".into(),
            ));
        }
        let is_old_test =
            |file: &&String| Role::of(file) == Role::Test && !scope.added.contains(file);
        let test = verdict.promoted.iter().map(|file| &file.path).find(is_old_test);
        verdict.sensitive = rationale::declared(task)
            .map(|found| found.cause)
            .or(test.map(|file| format!("changes the test {file}")));

        let place = gate_stage(&account.shift(), verdict.commit.as_ref().unwrap_or(tip));
        self.yard.clear(&place.id)?;
        let stage = self.yard.stage(&place, self)?;
        let objections = stage.objections(tip, self.config.yes)?;
        if !objections.is_empty() {
            return Ok(Some(format!("`wrap` objects: {}", excerpt(&objections.join("; "), 600))));
        }
        let run = self.run_gate(&stage, &gate.command)?;
        let record = Board::edit(self.desk.root(), |draft| draft.record(&task.id, &run))?;
        let failure = flaw(&record);
        verdict.evidence = Some(Evidence {
            summary: record.summary(),
            output: if failure.is_some() { record.evidence } else { String::new() },
            id: record.id,
            tree_hash: record.tree_hash,
        });
        Ok(failure)
    }

    fn run_gate(&self, stage: &Stage<'_>, gate: &str) -> Result<Run, Error> {
        let limit = Duration::from_secs(self.config.options.check_seconds.unwrap_or(GATE_SECONDS));
        let root = stage.git().tree().join(self.loops.inside());
        Run::through(gate, &root, &self.desk.mirror_paths()?, limit, || {
            let command = self.in_board_folder(gate);
            let ran =
                stage.run(&Job { variables: &CHECK_VARIABLES, ..Job::new(&command, limit) })?;
            let ending = match ran.ending {
                Ending::Exit(code) => shell::Ending::Exit(Some(code)),
                Ending::Signal(_) => shell::Ending::Exit(None),
                Ending::Timeout => shell::Ending::Deadline,
                Ending::Cancelled => return Err(Error::Cancelled),
            };
            Ok(shell::Ran { ending, output: ran.output })
        })
    }

    pub fn tip_stage(&self) -> Shift {
        let account = self.journal.account();
        gate_stage(&account.shift(), &account.tip)
    }

    /// Later slices may have broken earlier ones. It also leaves evidence for the branch as it is merged.
    pub fn check_tip(&self) -> Result<(), Error> {
        let (account, board) = (self.journal.account(), self.desk.board());
        let last = account.slices.iter().rfind(|slice| slice.commit().is_some());
        let Some(last) = last.filter(|_| account.origin.delivery != Delivery::ReportOnly) else {
            return Ok(());
        };
        let is_later = |id: &String| {
            account.slices[last.number - 1..]
                .iter()
                .any(|it| it.has_passed() && it.begun.task == *id)
        };
        let mut by_gate = BTreeMap::<_, Vec<_>>::new();
        for id in account.delivered().iter().filter(|id| !is_later(id)) {
            let is_own = !account.origin.inherited.contains(id);
            let is_due = |task: &&Task| {
                task.is_waiting() || is_own && task.status == baba_board::Status::Completed
            };
            if let Some(task) = board.tasks()?.get(id).filter(is_due)
                && let Ok(gate) = pick::gate(&self.desk, self.config, task)
                && self.config.may_run(&gate)
            {
                by_gate.entry(gate.command).or_default().push(task.id.clone());
            }
        }
        let place = self.tip_stage();
        for (gate, ids) in by_gate {
            self.voice.say(&format!("Checking {} on the whole branch", ids.join(", ")));
            // What one gate leaves behind must not help or hinder the next.
            self.yard.clear(&place.id)?;
            let run = self.run_gate(&self.yard.stage(&place, self)?, &gate)?;
            for task in ids {
                if let Some(cause) = self.confirm(&task, &gate, &run)? {
                    self.voice.alert(&format!("Later work has broken {task}: {cause}"));
                    self.journal.record(Entry::Regressed { task })?;
                }
            }
        }
        Ok(())
    }

    /// Records `run`, and gives its flaw.
    fn confirm(&self, id: &str, gate: &str, run: &Run) -> Result<Option<String>, Error> {
        Ok(Board::edit(self.desk.root(), |draft| {
            let (record, is_waiting) = (draft.record(id, run)?, draft.find_live(id)?.is_waiting());
            let (cause, tree_hash) = (flaw(&record), record.tree_hash);
            let said = cause.as_ref().map(|cause| format!("later work has broken it: {cause}"));
            match said {
                Some(said) if is_waiting => drop(draft.block(id, &said)?),
                Some(said) => drop(draft.note(id, &format!("[loop] {said}"))?),
                None if is_waiting => {
                    draft.nominate(
                        id,
                        &Circumstances { default_gate: Some(gate.to_owned()), tree_hash },
                    )?;
                }
                None => {}
            }
            Ok(cause)
        })?)
    }
}

/// The subject is the task's own, so it is in the team's language.
fn message(task: &Task, work: &Work) -> String {
    let subject = excerpt(
        task.description.lines().find(|line| !line.trim().is_empty()).unwrap_or_default(),
        72,
    );
    let assumed: String =
        work.words.assumptions.iter().map(|it| format!("Assumed: {it}\n")).collect();
    // `git am` would take a line of dashes or `diff` for the start of the patch.
    let body = baba_board::clip(&work.words.summary, 600);
    let body = if body.is_empty() { body } else { format!("> {body}\n\n") };
    format!("{subject}\n\n{body}{assumed}Task: {}", baba_board::clip(&task.id, 96))
        // `git log` would send an escape code to the terminal.
        .replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
