//! The rules for one task and its item. Nothing here reads or writes.

use super::links::{Entry, Link};
use crate::card::{mask, split};
use crate::fields::{mark, value};
use crate::{Fields, Item, Marks, Options, Role, STATE, State, TITLE};

const EDITED: &str = "changed there, and not on the board";

#[derive(Debug, Default)]
pub(super) struct Verdict {
    /// To be written to the item.
    pub changed: Fields,
    /// The marks that both sides hold once that is done.
    pub agreed: Marks,
    /// The item's own marks, once that is done.
    pub written: Marks,
    /// The item's value of each field that neither side may overwrite.
    pub disputed: Fields,
    pub cause: &'static str,
    pub is_behind: bool,
    /// The task's new first line.
    pub new_title: Option<String>,
    /// The task is to be completed, if it has the evidence.
    pub may_complete: bool,
}

impl Verdict {
    pub fn dispute(&mut self, field: &str, theirs: &str, cause: &'static str) {
        self.disputed.insert(field.to_owned(), theirs.to_owned());
        if matches!(self.cause, "" | EDITED) {
            self.cause = cause;
        }
    }

    fn agree(&mut self, field: &str, text: &str) {
        self.agreed.insert(field.to_owned(), mark(text));
        self.written.entry(field.to_owned()).and_modify(|old| *old = mark(text));
    }

    fn write(&mut self, field: &str, text: &str) {
        self.changed.insert(field.to_owned(), text.to_owned());
        self.agree(field, text);
    }

    fn closed_outside(&mut self, entry: &Entry) {
        let cause = match entry.task.strategic {
            true => "closed there, but only a person may close a strategic task",
            false => "closed there, but the board has not cleared it for completion",
        };
        self.dispute(STATE, State::Done.name(), cause);
        self.may_complete = true;
    }
}

/// The words of an item, as a task's first line.
pub(super) fn title_of(item: &Item, options: &Options<'_>) -> String {
    // The second pass is the one that the task's own words get.
    let once = |text: &str| split(&mask(text, options.secrets)).0;
    once(&once(value(&item.fields, TITLE)))
}

pub(super) struct Case<'a> {
    pub role: Role,
    pub entry: &'a Entry,
    pub link: Option<&'a Link>,
    pub wanted: &'a Fields,
    /// Never empty. All but the first are duplicates.
    pub items: &'a [&'a Item],
}

impl Case<'_> {
    pub fn judge(&self, options: &Options<'_>) -> Verdict {
        let [item, duplicates @ ..] = self.items else { return Verdict::default() };
        let agreed = self.link.map(|link| link.agreed.clone()).unwrap_or_default();
        let mut verdict = Verdict { agreed, written: item.written.clone(), ..Verdict::default() };
        let is_live = |other: &&&Item| {
            self.role == Role::Source || State::given(&other.fields) == State::Open
        };
        if let Some(other) = duplicates.iter().find(is_live).filter(|_| self.role != Role::Inbox) {
            verdict.dispute(
                "duplicate",
                &other.key,
                "a second item names this task: take our comment out of one",
            );
        }
        match self.role {
            Role::Inbox => {}
            Role::Source => self.follow(item, options, &mut verdict),
            Role::Copy | Role::View => self.lead(item, options, &mut verdict),
        }
        verdict
    }

    fn agreed(&self, field: &str) -> Option<&String> {
        self.link?.agreed.get(field)
    }

    /// The board is the authority, but overwrites only what a sync wrote.
    fn lead(&self, item: &Item, options: &Options<'_>, verdict: &mut Verdict) {
        let is_open = !self.entry.task.status.is_closed();
        for (field, ours) in self.wanted {
            let theirs = value(&item.fields, field);
            if ours == theirs {
                verdict.agree(field, ours);
                continue;
            }
            let (their_mark, written) = (mark(theirs), item.written.get(field));
            // An archived task's link is no longer kept up.
            let agreed =
                self.agreed(field).filter(|_| !self.entry.is_archived || written.is_none());
            let is_synced = written == Some(&their_mark);
            let is_ahead = match agreed {
                Some(agreed) => *agreed == mark(ours),
                None => self.role == Role::Copy && field == STATE && is_open,
            };
            if options.overwrite || agreed == Some(&their_mark) {
                verdict.write(field, ours);
            } else if is_synced && is_ahead {
                verdict.is_behind = true;
            } else if is_synced && (field != STATE || agreed.is_none()) {
                verdict.write(field, ours);
            } else if self.role == Role::Copy && field == STATE && is_open && theirs == "done" {
                verdict.closed_outside(self.entry);
            } else {
                verdict.dispute(field, theirs, EDITED);
            }
        }
    }

    /// The item is the authority on what is to be done, and the board on whether it is done.
    fn follow(&self, item: &Item, options: &Options<'_>, verdict: &mut Verdict) {
        let (ours, theirs) = (State::of(self.entry.task.status), State::given(&item.fields));
        let (our_title, their_title) = (value(self.wanted, TITLE), title_of(item, options));
        let are_open = (ours, theirs) == (State::Open, State::Open);
        let is_unedited = self.agreed(TITLE) == Some(&mark(our_title));
        let may_reword = are_open && is_unedited || options.overwrite && !self.entry.is_archived;
        if our_title == their_title {
            verdict.agree(TITLE, our_title);
        } else if may_reword && !their_title.is_empty() && verdict.disputed.is_empty() {
            verdict.new_title = Some(their_title);
        } else if ours == State::Open || theirs == State::Open {
            verdict.dispute(TITLE, &their_title, "its words are not the task's");
        }

        let is_clear = verdict.disputed.is_empty();
        let was_done = self.agreed(STATE) == Some(&mark(State::Done.name()));
        let cause = match (ours, theirs) {
            (State::Open, State::Open)
            | (State::Done, State::Done)
            | (State::Dropped, State::Done | State::Dropped) => {
                return verdict.agree(STATE, theirs.name());
            }
            (State::Open, State::Done) if was_done => "closed there, but reopened on the board",
            (State::Open, State::Done) if is_clear => return verdict.closed_outside(self.entry),
            (State::Open, State::Done) => "closed there",
            (_, State::Dropped) => "dropped there, but not cancelled on the board",
            (State::Dropped, State::Open) => "open there, but cancelled on the board",
            (State::Done, State::Open) if was_done => "reopened there, but completed on the board",
            (State::Done, State::Open) if self.entry.is_archived => "open there, but archived",
            (State::Done, State::Open) if is_clear && self.entry.is_verified => {
                return verdict.write(STATE, State::Done.name());
            }
            (State::Done, State::Open) => "open there, and completed without evidence",
        };
        verdict.dispute(STATE, theirs.name(), cause);
    }
}
