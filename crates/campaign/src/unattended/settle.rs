//! Carries a verdict out: the branch, the patches, the board and the handoff. It can be done twice.

use baba_board::evidence::{Circumstances, Closer};
use baba_board::{Board, BoardError, Draft, Status, Task};

use super::account::{Account, Open, short};
use super::engine::Engine;
use super::prove::gate_stage;
use super::record::{Entry, Settlement, Verdict, Work};
use super::{Delivery, Fate, News, handoff, pick, report};
use crate::Error;

impl Engine<'_> {
    /// The open slice, if it has its verdict.
    pub fn settle(&self) -> Result<(), Error> {
        let account = self.journal.account();
        let Some(open @ Open { work: Some(work), verdict: Some(verdict), .. }) = &account.open
        else {
            return Ok(());
        };
        let (git, id, serial) = (self.yard.git(), &open.begun.task, open.begun.serial);
        let mark = format!("[loop {} slice {}]", account.origin.id, account.slices.len() + 1);
        let mut fate = self.fate(&account, id, work, verdict, &mark)?;
        let commit = verdict.commit.as_ref().filter(|_| fate.has_passed());
        let mut patch = None;
        if let Some(commit) = commit {
            self.move_branch(commit)?;
            if account.origin.delivery == Delivery::PatchArtifact {
                let name = format!("patches/{serial:04}.patch");
                patch = Some(self.loops.save(&account.origin.id, &name, &git.mail(commit)?)?);
            }
        }
        let left = self.save_left(&account, commit.unwrap_or(&account.tip), &work.tree)?;

        let (gate, account) = (self.gate_of(id)?, self.journal.account());
        let note = format!("{mark} {}", self.outcome(&account, verdict, patch.as_deref()));
        let task = Board::edit(self.desk.root(), |draft| match draft.tasks()?.get(id).cloned() {
            Some(task) if account.holds(&task) => {
                write(draft, id, fate, &note, work, proof(verdict, gate)).map(Some)
            }
            task => Ok(task),
        })?;
        if fate == Fate::Closed && task.is_some_and(|task| task.status != Status::Completed) {
            fate = Fate::Candidate;
        }
        self.tidy(&account)?;

        let mut settlement = Settlement { fate, next: None, patch, left };
        let mut after = Account::clone(&account);
        after.settle(settlement.clone());
        settlement.next = self.pick(&after)?.next.map(|next| next.task.id);
        self.journal.record(Entry::Settled(settlement))?;
        self.publish()
    }

    fn gate_of(&self, id: &str) -> Result<Option<String>, Error> {
        let board = self.desk.board();
        let gate = board.tasks()?.get(id).map(|task| pick::gate(&self.desk, self.config, task));
        Ok(gate.and_then(Result::ok).map(|gate| gate.command))
    }

    fn fate(
        &self,
        account: &Account,
        id: &str,
        work: &Work,
        verdict: &Verdict,
        mark: &str,
    ) -> Result<Fate, Error> {
        let (board, now) = (self.desk.board(), proof(verdict, self.gate_of(id)?));
        let has_passed = verdict.failure.is_none();
        let stands = |task: &&Task| {
            task.notes.contains(mark)
                || account.holds(task) && (!has_passed || board.clearance(task, &now, None).is_ok())
        };
        let Some(task) = board.tasks()?.get(id).filter(stands) else { return Ok(Fate::Withdrawn) };
        let closes = self.config.closes || self.desk.settings()?.board.close_on_evidence;
        let is_last_try = account.tries(id).count() + 1 >= self.config.caps.tries as usize;
        Ok(match account.origin.delivery {
            _ if !has_passed && (is_last_try || work.words.blocked.is_some()) => Fate::Blocked,
            _ if !has_passed => Fate::Retry,
            Delivery::ReportOnly => Fate::Reported,
            _ if closes
                && !task.strategic
                && verdict.sensitive.is_none()
                && verdict.commit.is_some() =>
            {
                Fate::Closed
            }
            _ => Fate::Candidate,
        })
    }

    /// For the task's note.
    fn outcome(&self, account: &Account, verdict: &Verdict, patch: Option<&str>) -> String {
        let mut parts =
            vec![match (&verdict.failure, &verdict.commit, patch.or(account.branch.as_deref())) {
                (Some(failure), ..) => format!("failed: {failure}"),
                (None, None, _) => "its gate passes with no change".into(),
                (None, Some(commit), Some(place)) => {
                    format!("passed: {} in {place}", short(commit))
                }
                (None, Some(_), None) => "passed, in a loop that only reports".into(),
            }];
        let drift: Vec<_> = verdict.skipped.iter().filter(|it| it.is_drift()).collect();
        parts.extend(
            drift.iter().take(3).map(|it| format!("skipped {} ({})", it.path, it.reason.name())),
        );
        parts.extend((drift.len() > 3).then(|| format!("and {} more", drift.len() - 3)));
        parts.extend(verdict.oversize());
        baba_board::excerpt(&parts.join("; "), 900)
    }

    /// A branch that someone has checked out or moved is theirs, so the work goes on under a new name.
    pub fn move_branch(&self, commit: &str) -> Result<(), Error> {
        let (git, account) = (self.yard.git(), self.journal.account());
        if account.origin.delivery != Delivery::ApplyToBranch {
            return Ok(());
        }
        let first = format!("agent/loop-{}", account.origin.id);
        let others = (2..100).map(|number| format!("{first}-{number}"));
        for name in account.branch.iter().cloned().chain([first.clone()]).chain(others) {
            let full = format!("refs/heads/{name}");
            let found =
                git.ask(&["for-each-ref", "--format=%(objectname) %(worktreepath)", &full])?;
            let (old, checkout) = found.split_once(' ').unwrap_or_default();
            let is_own = account.branch.as_ref() == Some(&name);
            if old != commit {
                if !old.is_empty() && (!is_own || old != account.tip || !checkout.is_empty()) {
                    continue;
                }
                git.ask(&["update-ref", "-m", "loop", &full, commit, old])?;
            }
            if let Some(old) = account.branch.as_ref().filter(|_| !is_own) {
                self.voice.warn(&format!(
                    "{old} is checked out or was changed, so the loop goes on in {name}"
                ));
            }
            return if is_own { Ok(()) } else { self.journal.record(Entry::Branched { name }) };
        }
        Err(Error::new(format!("no name like {first} is free"), "delete some of those branches"))
    }

    /// What the worker wrote and the tip does not have is kept as a patch.
    fn save_left(&self, account: &Account, tip: &str, tree: &str) -> Result<Option<String>, Error> {
        let patch = self.yard.git().exact_patch(tip, tree, |_| true)?;
        let name = format!("left/{:04}.patch", account.serial);
        (!patch.is_empty()).then(|| self.loops.save(&account.origin.id, &name, &patch)).transpose()
    }

    fn tidy(&self, account: &Account) -> Result<(), Error> {
        let shift = account.shift();
        self.worker.forget(&shift)?;
        self.yard.clear(&gate_stage(&shift, &account.tip).id)
    }

    fn publish(&self) -> Result<(), Error> {
        let account = self.journal.account();
        let Some(slice) = account.slices.last() else { return Ok(()) };
        handoff::write(&self.desk, &account, None)?;
        report::write(self.loops, &account)?;
        let (task, fate) = (&slice.begun.task, slice.settlement.fate);
        let cause =
            slice.verdict.failure.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        let said = format!("{task} {}{cause}", fate.words());
        if fate == Fate::Retry {
            self.voice.say(&said)
        } else {
            self.voice.alert(&said)
        }
        if let Some(size) = slice.verdict.oversize() {
            self.voice.advise("size", &format!("slice {} is {size}", slice.number));
        }
        self.voice.tell(News::Slice(&slice.line()));
        Ok(())
    }

    /// Gives the open slice up. Its task is free again, and its files are kept as a patch.
    pub fn drop_slice(&self) -> Result<(), Error> {
        let account = self.journal.account();
        let Some(open) = &account.open else { return Ok(()) };
        let tree = match &open.work {
            Some(work) => Some(work.tree.clone()),
            None => self.worker.salvage(&account.shift())?,
        };
        let patch =
            tree.map(|tree| self.save_left(&account, &account.tip, &tree)).transpose()?.flatten();
        if let Some(spent) = self.worker.spent(&account.shift()) {
            self.journal.record(Entry::Spent(spent))?;
        }
        let id = &open.begun.task;
        Board::edit(self.desk.root(), |draft| {
            if draft.tasks()?.get(id).is_some_and(|task| account.holds(task)) {
                let note = |file| {
                    format!(
                        "[loop {}] it ended first; the work so far is in {file}",
                        account.origin.id
                    )
                };
                patch.iter().try_for_each(|file| draft.note(id, &note(file)).map(drop))?;
                draft.reopen(id)?;
            }
            Ok(())
        })?;
        self.tidy(&account)?;
        self.journal.record(Entry::Dropped { patch })
    }
}

fn proof(verdict: &Verdict, gate: Option<String>) -> Circumstances {
    let tree_hash = verdict.evidence.as_ref().map(|it| it.tree_hash.clone()).unwrap_or_default();
    Circumstances { default_gate: gate, tree_hash }
}

fn write(
    draft: &mut Draft,
    id: &str,
    fate: Fate,
    note: &str,
    work: &Work,
    now: Circumstances,
) -> Result<Task, BoardError> {
    if fate == Fate::Withdrawn {
        return draft.reopen(id);
    }
    draft.note(id, note)?;
    if fate.has_passed() {
        for assumption in &work.words.assumptions {
            draft.note(id, &format!("[assumption] {assumption}"))?;
        }
        work.words.rationale.iter().try_for_each(|text| draft.explain(id, None, text).map(drop))?;
    }
    match fate {
        Fate::Closed if draft.waits_for(&draft.find_live(id)?)?.is_empty() => {
            draft.complete(id, &now, None, &Closer::Unattended)
        }
        Fate::Closed | Fate::Candidate => draft.nominate(id, &now),
        Fate::Blocked => draft.block(id, "the loop has given it up; its last note says why"),
        Fate::Reported | Fate::Retry | Fate::Withdrawn => draft.reopen(id),
    }
}
