//! What a mirror is given, and what the board then records of it. The record comes last: if it is
//! lost, the next run finds each item by the task that it names.

use baba_board::{Draft, Result};

use super::links::{Entry, Link, pair};
use super::rules::{Case, Verdict};
use super::{Action, Change, Disagreement, Session, Standing};
use crate::card::{DISAGREEMENT_TAG, Dealer};
use crate::fields::mark;
use crate::{Card, Item, Marks, Overview, Role, Severity, marks};

/// A link to store on a task, or to remove.
struct Record {
    task: String,
    link: Option<Link>,
    note: Option<String>,
}

/// How one task stands with the mirror after its turn.
#[derive(Default)]
struct Turn {
    action: Option<Action>,
    link: Option<Link>,
    verdict: Verdict,
}

impl Session<'_> {
    pub(super) fn give_out(&mut self, standing: &mut Standing) -> Result<()> {
        let Standing { board, entries } = &*standing;
        let (name, role, secrets) =
            (self.report.name.clone(), self.report.role, self.options.secrets);
        let (dealer, items) = (Dealer::new(board, secrets)?, std::mem::take(&mut self.items));
        let (mut records, mut cards, taken_in) =
            (Vec::new(), Vec::new(), self.report.changes.len());
        for (entry, items) in entries.iter().zip(pair(entries, &name, &items)) {
            let is_wanted =
                role == Role::View || role == Role::Copy && !entry.task.status.is_closed();
            if !is_wanted && items.is_empty() && !entry.links.contains_key(&name) {
                continue;
            }
            let card = dealer.card(&entry.task);
            let turn = match items.first() {
                Some(_) => self.with_item(entry, &card, &items),
                None => self.without_item(entry, &card),
            };
            match turn {
                Ok(turn) => records.extend(self.account(entry, &card, turn)),
                Err(error) => {
                    let goes_on = error.severity == Severity::Skipped;
                    self.report.errors.push(error);
                    if !goes_on {
                        break;
                    }
                }
            }
            cards.extend((role == Role::View).then_some(card));
        }

        // An index must not be made from a part of the cards.
        let is_partial = role == Role::View && cards.len() < entries.len();
        let overview = Overview { board, cards: &cards, secrets, is_dry_run: !self.options.apply };
        let finished = (!is_partial).then(|| self.mirror.finish(&overview));
        let Some(Ok(others)) = finished else {
            self.report.errors.extend(finished.and_then(|finished| finished.err()));
            self.report.changes.truncate(taken_in);
            return Ok(());
        };
        self.report.changes.extend(others.into_iter().map(|item| Change {
            action: Action::Write,
            task: None,
            title: String::new(),
            item: Some(item),
            fields: Vec::new(),
        }));
        if self.options.apply && !records.is_empty() {
            standing
                .edit(|draft| records.iter().try_for_each(|record| record.store(draft, &name)))?;
        }
        Ok(())
    }

    fn with_item(&mut self, entry: &Entry, card: &Card, items: &[&Item]) -> crate::Result<Turn> {
        let (role, link) = (self.report.role, entry.links.get(&self.report.name));
        let wanted = &self.mirror.fields(card);
        let mut verdict = Case { role, entry, link, wanted, items }.judge(self.options);
        let item = Item { task: Some(card.id.clone()), ..items[0].clone() };
        if verdict.is_behind && link.is_none() {
            // The other clone's link will come with its board, and ours would conflict with it.
            return Ok(Turn {
                verdict: Verdict { is_behind: true, ..Verdict::default() },
                ..Turn::default()
            });
        }
        let is_update =
            !verdict.changed.is_empty() || role != Role::Source && verdict.written != item.written;
        let mut link = Link::to(&item, role, std::mem::take(&mut verdict.agreed));
        if self.options.apply && is_update {
            let is_unmarked = item.written.is_empty();
            let written = if is_unmarked { &link.agreed } else { &verdict.written };
            self.mirror.update(&item, &verdict.changed, written)?;
        }
        if self.options.apply && items[0].task.is_none() && role <= Role::Source {
            link.key = self.mirror.claim(&item, &card.id)?;
        }
        Ok(Turn { action: is_update.then_some(Action::Update), link: Some(link), verdict })
    }

    fn without_item(&mut self, entry: &Entry, card: &Card) -> crate::Result<Turn> {
        let link = entry.links.get(&self.report.name).cloned();
        let mut turn = Turn::default();
        match self.report.role {
            Role::Inbox => {}
            Role::Source | Role::Copy if card.status.is_closed() => turn.link = link,
            Role::Source | Role::Copy if link.is_some() && !self.options.overwrite => {
                turn.verdict.dispute("item", "", "it is gone, but the task is open");
                turn.link = link;
            }
            Role::Source => {}
            Role::Copy | Role::View => {
                turn.action = Some(Action::Create);
                if self.options.apply {
                    let item = self.mirror.create(&card.id, &self.mirror.fields(card))?;
                    let agreed = Some(&item.written).filter(|written| !written.is_empty());
                    let agreed = agreed.cloned().unwrap_or_else(|| marks(&item.fields));
                    turn.link = Some(Link::to(&item, self.report.role, agreed));
                }
            }
        }
        Ok(turn)
    }

    /// Reports the turn, and gives what the board must record of it.
    fn account(&mut self, entry: &Entry, card: &Card, turn: Turn) -> Option<Record> {
        let Turn { action, mut link, verdict } = turn;
        let (report, task) = (&mut self.report, &card.id);
        let old = entry.links.get(&report.name);
        let item = link.as_ref().map(|link| link.place().to_owned());
        let change = |action, fields: &crate::Fields| Change {
            action,
            task: Some(task.clone()),
            title: card.title.clone(),
            item: item.clone(),
            fields: fields.keys().cloned().collect(),
        };
        let listed = report.changes.len();
        report.changes.extend(action.map(|action| change(action, &verdict.changed)));
        report.behind.extend(verdict.is_behind.then(|| task.clone()));

        let noted = (!verdict.disputed.is_empty())
            .then(|| mark(&serde_json::json!(verdict.disputed).to_string()));
        let mut note = None;
        if noted.is_some() {
            let (fields, cause) = (Vec::from_iter(verdict.disputed.keys().cloned()), verdict.cause);
            if !entry.is_archived && old.is_none_or(|old| old.noted != noted) {
                let (name, fields) = (&report.name, fields.join(", "));
                note = Some(format!("{DISAGREEMENT_TAG} {name} disagrees on {fields}: {cause}"));
                report.changes.push(change(Action::Note, &verdict.disputed));
            }
            let item = item.clone().unwrap_or_default();
            report.disagreements.push(Disagreement { task: task.clone(), item, fields, cause });
        }

        // A view's items hold their own marks, and an inbox's are done with once they are claimed.
        link = link.filter(|_| noted.is_some() || matches!(report.role, Role::Source | Role::Copy));
        if let Some(link) = &mut link {
            link.noted = noted;
            if report.role == Role::View {
                link.agreed = Marks::new();
            }
        }
        if entry.is_archived || link.as_ref() == old {
            return None;
        }
        if report.changes.len() == listed && !self.taken_in.contains(task) {
            report.changes.push(change(Action::Link, &verdict.changed));
        }
        Some(Record { task: task.clone(), link, note })
    }
}

impl Record {
    /// The task may have been archived meanwhile, or synced by another run.
    fn store(&self, draft: &mut Draft, mirror: &str) -> Result<()> {
        let Some(task) = draft.tasks()?.get(&self.task) else { return Ok(()) };
        if Link::all_of(draft, task)?.get(mirror) == self.link.as_ref() {
            return Ok(());
        }
        Link::store(self.link.as_ref(), draft, &self.task, mirror)?;
        self.note.iter().try_for_each(|note| draft.note(&self.task, note).map(drop))
    }
}
