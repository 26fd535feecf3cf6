//! What the board takes from a mirror: new tasks, new words, and closes that have their evidence.
//! Nothing else comes in, and so never a gate.

use std::collections::{HashMap, HashSet};

use baba_board::evidence::rationale::{self, Sensitivity};
use baba_board::evidence::{Circumstances, Closer};
use baba_board::{BoardError, Changes, Draft, Result, Status, Task, derived_id};

use super::links::{Entry, Link, pair, seed};
use super::rules::{Case, title_of};
use super::{Action, Change, Session, Standing};
use crate::card::{Dealer, split};
use crate::{Role, State, marks};

#[derive(Default)]
struct Intake {
    added: Vec<Entry>,
    /// The entry's place, and its new first line.
    reworded: Vec<(usize, String)>,
    completed: Vec<(usize, Option<Sensitivity>)>,
    now: Option<Circumstances>,
}

impl Session<'_> {
    pub(super) fn take_in(&mut self, standing: &mut Standing) -> Result<()> {
        if self.report.role == Role::View {
            return Ok(());
        }
        if self.report.role == Role::Source {
            let known: HashSet<_> = standing.entries.iter().map(|entry| &entry.task.id).collect();
            let open = self
                .items
                .iter()
                .filter(|item| !item.is_ignored && State::given(&item.fields) == State::Open);
            self.report
                .behind
                .extend(open.filter_map(|item| item.task.clone()).filter(|id| !known.contains(id)));
        }
        let mut intake = self.intake(standing)?;
        if intake.added.is_empty() && intake.reworded.is_empty() && intake.completed.is_empty() {
            return Ok(());
        }
        if self.options.apply {
            let entries = std::mem::take(&mut standing.entries);
            standing.edit(|draft| intake.apply(draft, &entries, &self.report.name))?;
            self.list(&intake, &entries);
        } else {
            self.list(&intake, &standing.entries);
            intake.pretend(&mut standing.entries);
        }
        Ok(())
    }

    fn intake(&self, Standing { board, entries }: &Standing) -> Result<Intake> {
        let (name, role) = (&self.report.name, self.report.role);
        let (dealer, paired) =
            (Dealer::new(board, self.options.secrets)?, pair(entries, name, &self.items));
        let (mut intake, mut closed) = (Intake::default(), Vec::new());
        for (at, (entry, items)) in entries.iter().zip(&paired).enumerate() {
            let is_closed = items.first().map(|item| State::given(&item.fields) == State::Done);
            if is_closed.is_some_and(|is_closed| is_closed || role == Role::Source) {
                let wanted = &self.mirror.fields(&dealer.card(&entry.task));
                let case = Case { role, entry, link: entry.links.get(name), wanted, items };
                let verdict = case.judge(self.options);
                intake.reworded.extend(verdict.new_title.map(|title| (at, title)));
                closed.extend(verdict.may_complete.then_some(at));
            }
        }
        if !closed.is_empty() {
            let now = (self.options.circumstances)()?;
            let fresh =
                board.verifications()?.all().iter().filter(|r| r.tree_hash == now.tree_hash);
            let fresh: HashSet<_> = fresh.map(|record| &record.target).collect();
            for at in closed.into_iter().filter(|at| fresh.contains(&entries[*at].task.id)) {
                let task = &entries[at].task;
                let sensitivity = rationale::found(task, board.root());
                let proof = board.clearance(task, &now, sensitivity.as_ref());
                if proof.is_ok_and(|proof| !task.strategic || proof.id != task.candidate) {
                    intake.completed.push((at, sensitivity));
                }
            }
            intake.now = Some(now);
        }
        if matches!(role, Role::Inbox | Role::Source) {
            let known = paired.iter().flatten().map(|item| item.key.as_str()).collect();
            intake.added = self.new_tasks(entries, &known);
        }
        Ok(intake)
    }

    /// An item that names a task which this board lacks is another branch's or clone's.
    fn new_tasks(&self, entries: &[Entry], known: &HashSet<&str>) -> Vec<Entry> {
        let name = &self.report.name;
        let mut taken: HashSet<_> = entries.iter().map(|e| e.task.id.to_lowercase()).collect();
        let mut added = Vec::new();
        for item in self.items.iter().filter(|item| !item.is_ignored && item.task.is_none()) {
            if known.contains(item.key.as_str()) || State::given(&item.fields) != State::Open {
                continue;
            }
            let description = title_of(item, self.options);
            if description.is_empty() {
                continue;
            }
            let id = derived_id(&seed(name, item), |id| taken.contains(&id.to_lowercase()));
            taken.insert(id.to_lowercase());
            let link =
                Link::to(item, self.report.role, marks(&State::Open.with_title(&description)));
            let task = Task { id, description, status: Status::Planned, ..Task::default() };
            added.push(Entry { task, links: [(name.clone(), link)].into(), ..Entry::default() });
        }
        added
    }

    fn list(&mut self, intake: &Intake, entries: &[Entry]) {
        let added = intake.added.iter().map(|entry| (Action::Add, entry));
        let reworded = intake.reworded.iter().map(|(at, _)| (Action::Reword, &entries[*at]));
        let completed = intake.completed.iter().map(|(at, _)| &entries[*at]);
        let completed =
            completed.map(|e| (if e.task.strategic { Action::Wait } else { Action::Complete }, e));
        let new_titles: HashMap<_, _> =
            intake.reworded.iter().map(|(at, title)| (&entries[*at].task.id, title)).collect();
        for (action, entry) in added.chain(reworded).chain(completed) {
            let words =
                new_titles.get(&entry.task.id).map_or(&entry.task.description, |title| title);
            self.taken_in.insert(entry.task.id.clone());
            self.report.changes.push(Change {
                action,
                task: Some(entry.task.id.clone()),
                title: split(&crate::card::mask(words, self.options.secrets)).0,
                item: entry.links.get(&self.report.name).and_then(|link| link.url.clone()),
                fields: Vec::new(),
            });
        }
    }
}

fn reworded(task: &Task, title: &str) -> String {
    match task.description.trim().split_once('\n') {
        Some((_, rest)) => format!("{title}\n{rest}"),
        None => title.to_owned(),
    }
}

impl Intake {
    /// Drops whatever another writer has overtaken since `entries` were read.
    fn apply(&mut self, draft: &mut Draft, entries: &[Entry], mirror: &str) -> Result<()> {
        let tasks = draft.tasks()?;
        let is_unchanged =
            |at: &usize| tasks.get(&entries[*at].task.id) == Some(&entries[*at].task);
        self.added.retain(|entry| tasks.get(&entry.task.id).is_none());
        self.reworded.retain(|(at, _)| is_unchanged(at));
        self.completed.retain(|(at, _)| is_unchanged(at));

        draft.add_all(self.added.iter().map(|entry| &entry.task))?;
        for entry in &self.added {
            Link::store(entry.links.get(mirror), draft, &entry.task.id, mirror)?;
        }
        for (at, title) in &self.reworded {
            let task = &entries[*at].task;
            let description = Some(reworded(task, title));
            draft.update(&task.id, &Changes { description, ..Changes::default() })?;
            // Words from outside must not pass for one of the board's tags.
            let was = split(&task.description).0.replace('[', "(").replace(']', ")");
            draft.note(&task.id, &format!("[reworded] by {mirror}, from: {was}"))?;
        }
        let Some(now) = &self.now else { return Ok(()) };
        for (at, sensitivity) in std::mem::take(&mut self.completed) {
            let id = &entries[at].task.id;
            match draft.complete(id, now, sensitivity.as_ref(), &Closer::Unattended) {
                Ok(_) => self.completed.push((at, sensitivity)),
                Err(BoardError::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn pretend(self, entries: &mut Vec<Entry>) {
        for (at, title) in &self.reworded {
            entries[*at].task.description = reworded(&entries[*at].task, title);
        }
        for (at, _) in self.completed {
            let Entry { task, is_verified, .. } = &mut entries[at];
            task.status = if task.strategic { Status::InProgress } else { Status::Completed };
            *is_verified = true;
        }
        entries.extend(self.added);
    }
}
