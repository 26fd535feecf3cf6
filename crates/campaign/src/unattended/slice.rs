//! One try at one task, up to its verdict. Each step is in the journal, so none is taken twice.

use baba_agent::{Event, Person, Shift, handoff_in};
use baba_board::{Board, BoardError, Claim, Status, Task};
use jiff::Timestamp;

use super::account::Account;
use super::config::in_words;
use super::engine::Engine;
use super::faults::Fault;
use super::pick::{self, Next};
use super::record::{Begun, Entry, Halt, Work};
use super::worker::{Assignment, Ending, Words};
use super::{handoff, prompt};
use crate::Error;

/// Why a slice is still open.
pub(super) enum Setback {
    Fault(Fault),
    Halt(Halt),
}

impl Account {
    /// Of the open slice.
    pub fn shift(&self) -> Shift {
        let id = format!("{}-{}-{}", self.owner(), &self.origin.key[..4], self.serial);
        Shift { id, start: self.tip.clone(), trusted: self.origin.base.clone() }
    }

    pub fn holds(&self, task: &Task) -> bool {
        task.status == Status::InProgress && task.owner == self.owner() && !task.is_waiting()
    }
}

impl Engine<'_> {
    pub fn begin(&self, next: &Next) -> Result<(), Error> {
        let account = self.journal.account();
        self.move_branch(&account.tip)?;
        let description = baba_board::excerpt(&next.task.description, 200);
        self.voice.say(&format!(
            "Slice {}: {} {description}",
            account.slices.len() + 1,
            next.task.id
        ));
        self.journal.record(Entry::Begun(Begun {
            serial: account.serial + 1,
            task: next.task.id.clone(),
            description,
            is_chosen: next.is_chosen,
            since: Timestamp::now(),
        }))
    }

    /// Takes the open slice as far as its verdict.
    pub fn advance(&self) -> Result<Option<Setback>, Error> {
        let account = self.journal.account();
        if let Some(open) = account.open.as_ref().filter(|open| open.work.is_none()) {
            if let Some(halt) = self.spent_up() {
                return Ok(Some(Setback::Halt(halt)));
            }
            let Some(task) = self.claim(&account, &open.begun.task)? else {
                return self.drop_slice().map(|()| None);
            };
            if let Some(setback) = self.have_worked(&task, open.begun.is_chosen)? {
                return Ok(Some(setback));
            }
        }
        let account = self.journal.account();
        if let Some((open, work)) =
            account.open.as_ref().and_then(|it| Some((it, it.work.as_ref()?)))
        {
            self.journal.record(Entry::Judged(self.judge(&account, &open.begun, work)?))?;
        }
        Ok(None)
    }

    /// `None` if someone else has taken or changed the task.
    fn claim(&self, account: &Account, id: &str) -> Result<Option<Task>, Error> {
        let claim = Claim { owner: account.owner(), head: Some(account.tip.clone()) };
        let claimed =
            Board::edit(self.desk.root(), |draft| match draft.tasks()?.get(id).cloned() {
                Some(task) if task.status == Status::Planned => {
                    let verified = pick::verified(draft, account)?;
                    draft.start_after(id, &claim, &verified).map(Some)
                }
                task => Ok(task.filter(|task| account.holds(task))),
            });
        match claimed {
            // It would be picked again at once, and refused again.
            Err(BoardError::Refused(objection)) if objection.reason == "dependencies-unmet" => {
                Ok(None)
            }
            claimed => Ok(claimed?),
        }
    }

    fn have_worked(&self, task: &Task, is_chosen: bool) -> Result<Option<Setback>, Error> {
        let mail = self.take_messages()?;
        let (account, caps) = (self.journal.account(), &self.config.caps);
        let gate = pick::gate(&self.desk, self.config, task)?.command;
        let assignment = Assignment {
            shift: account.shift(),
            prompt: prompt::of(self, &account, task, &gate, is_chosen)?,
            gate: self.in_board_folder(&gate),
            mail,
            money: caps.cost - account.spent_before.cost.unwrap_or(0.0),
            spent: account.open.as_ref().map(|open| open.spent).unwrap_or_default(),
        };
        let limit = caps.slice_time.min(self.time_left());
        let effort = self.control.within(limit, || self.worker.work(&assignment, self))?;
        self.journal.record(Entry::Spent(effort.spent))?;
        if effort.spent.cost.is_none()
            && matches!(effort.ending, Ending::Finished)
            && account.slices.is_empty()
        {
            self.voice
                .warn("the worker's cost is not known, so only the caps on slices and time hold");
        }
        let unfinished = match effort.ending {
            Ending::Finished => None,
            Ending::Unfinished(cause) => Some(cause),
            Ending::Fault(fault) => return Ok(Some(Setback::Fault(fault))),
            Ending::OutOfMoney => return Ok(Some(Setback::Halt(self.out_of_money()))),
            Ending::Cancelled if self.control.is_ending() => return Err(Error::Cancelled),
            Ending::Cancelled => match self.spent_up() {
                Some(halt) => return Ok(Some(Setback::Halt(halt))),
                None => Some(format!("the worker was stopped after {}", in_words(limit))),
            },
        };
        let gone = || Error::new("the worker's files are gone", "`baba loop resume` tries again");
        self.journal.record(Entry::Worked(Work {
            tree: self.worker.salvage(&assignment.shift)?.ok_or_else(gone)?,
            unfinished,
            words: Words::of(&effort.said),
            run: self.worker.is_ours().then_some(assignment.shift.id),
        }))?;
        Ok(None)
    }

    pub fn in_board_folder(&self, gate: &str) -> String {
        match self.loops.inside().as_str() {
            "" => gate.to_owned(),
            inside => format!("cd {} || exit\n{gate}", baba_profile::quote(&format!("./{inside}"))),
        }
    }

    fn take_messages(&self) -> Result<Vec<String>, Error> {
        let take = |(file, text): (camino::Utf8PathBuf, String)| {
            self.journal.record(Entry::Heard { text: text.clone() })?;
            std::fs::remove_file(&file).map_err(baba_agent::at(&file)).map(|()| text)
        };
        self.loops.messages().into_iter().map(take).collect()
    }
}

/// To our own agent, the loop is the one who watches.
impl Person for Engine<'_> {
    fn see(&self, event: &Event) {
        match event {
            Event::Notice { text } => self.voice.remark(text),
            Event::Said { text } => {
                let write =
                    |notes| handoff::write(&self.desk, &self.journal.account(), Some(notes));
                if let Some(Err(error)) = handoff_in(text).map(write) {
                    self.voice.warn(&error.with_remedy());
                }
            }
            _ => {}
        }
    }

    fn messages(&self) -> Vec<String> {
        self.take_messages()
            .inspect_err(|error| self.voice.remark(&error.with_remedy()))
            .unwrap_or_default()
    }
}
