//! All that a fresh agent needs to go on, within a budget.

use serde::Serialize;

use crate::evidence::Circumstances;
use crate::handoff::{Handoff, LARGE_CHARS};
use crate::{Board, Filter, Result, Status, Task, excerpt};

pub const DEFAULT_TOKENS: usize = 600;
const MAX_FOCUS: usize = 3;
const MAX_READY: usize = 3;
const MAX_NOTES: usize = 3;
/// No more of a list is looked at.
const MAX_ITEMS: usize = 12;

#[derive(Debug, Serialize)]
pub struct Briefing {
    pub text: String,
    pub tokens: usize,
    pub focus: Vec<String>,
    /// The handoff's tasks that are closed or gone.
    pub stale_focus: Vec<String>,
    pub handoff_too_large: bool,
    /// Lines that did not fit.
    pub left_out: usize,
}

/// What gives way last when the budget is short comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Warning,
    Essential,
    Useful,
    Background,
}

#[derive(Default)]
struct Lines {
    /// Each with its place in its own list, so that every list gets its first lines.
    all: Vec<((Need, usize), String)>,
    passed_over: usize,
}

impl Lines {
    fn add(&mut self, need: Need, line: String) {
        self.all.push(((need, 0), line));
    }

    fn list(&mut self, need: Need, label: &str, items: &[impl AsRef<str>]) {
        self.passed_over += items.len().saturating_sub(MAX_ITEMS);
        for (at, item) in items.iter().take(MAX_ITEMS).enumerate() {
            let need = if at < 2 { need } else { need.max(Need::Useful) };
            self.all.push(((need, at), format!("{label}: {}", excerpt(item.as_ref(), 200))));
        }
    }

    /// The text, and how many lines are not in it.
    fn within(mut self, budget: usize) -> (String, usize) {
        let more = |count: usize| format!("(+{count} more: `baba board resume --tokens 2000`)\n");
        self.all.iter_mut().for_each(|(_, line)| line.push('\n'));
        let costs: Vec<_> = self.all.iter().map(|(_, line)| baba_tokens::count(line)).collect();
        let all_fit = self.passed_over == 0 && costs.iter().sum::<usize>() <= budget;
        let mut room =
            if all_fit { budget } else { budget.saturating_sub(baba_tokens::count(&more(9999))) };
        let mut order: Vec<_> = (0..costs.len()).collect();
        order.sort_by_key(|at| self.all[*at].0);
        order.retain(|at| room.checked_sub(costs[*at]).map(|left| room = left).is_some());
        order.sort_unstable();
        let left_out = costs.len() - order.len() + self.passed_over;
        let text: String = order.iter().map(|at| self.all[*at].1.as_str()).collect();
        (if left_out > 0 { text + &more(left_out) } else { text }, left_out)
    }
}

impl Board {
    /// The handoff's tasks that are closed or gone, each with what became of it.
    pub fn stale_focus<'h>(&self, handoff: &'h Handoff) -> Result<Vec<(&'h str, &'static str)>> {
        let mut stale = Vec::new();
        for id in &handoff.current_tasks {
            match self.task(id)? {
                Some(task) if !task.status.is_closed() => {}
                found => {
                    stale.push((id.as_str(), found.map_or("not on the board", |t| t.status.name())))
                }
            }
        }
        Ok(stale)
    }

    /// The handoff's open tasks, then the others in progress.
    pub fn focus(&self, handoff: &Handoff) -> Result<Vec<&Task>> {
        let is_named =
            |task: &Task| handoff.current_tasks.contains(&task.id) && !task.status.is_closed();
        let all = self.tasks()?.all().iter();
        let mut focus: Vec<_> =
            all.filter(|t| is_named(t) || t.status == Status::InProgress).collect();
        focus.sort_by_key(|task| (task.is_waiting(), !is_named(task), task.rank()));
        Ok(focus)
    }

    /// `now` is needed only if there is a [`Self::focus`]. Of that, `owner`'s tasks come first.
    pub fn resume(
        &self,
        budget: usize,
        owner: &str,
        now: Option<&Circumstances>,
    ) -> Result<Briefing> {
        let (handoff, mut lines) = (self.handoff()?, Lines::default());
        let stale = self.stale_focus(&handoff)?;
        if !stale.is_empty() {
            let said: Vec<_> = stale.iter().map(|(id, fate)| format!("{id} is {fate}")).collect();
            let said = excerpt(&said.join(", "), 120);
            lines.add(
                Need::Warning,
                format!("The handoff's focus is stale: {said}. Trust the board over it."),
            );
        }
        let handoff_too_large = handoff.size() > LARGE_CHARS;
        if handoff_too_large {
            let size = handoff.size();
            lines.add(Need::Warning, format!("The handoff is too large ({size} characters, over {LARGE_CHARS}): write a shorter one."));
        }

        let mut focus = self.focus(&handoff)?;
        focus.sort_by_key(|task| task.owner != owner || task.is_waiting());
        for (at, task) in focus.iter().take(MAX_FOCUS).enumerate() {
            self.describe(task, at == 0, now, &mut lines)?;
        }
        lines.passed_over += focus.len().saturating_sub(MAX_FOCUS);
        if !handoff.context.is_empty() {
            let written = excerpt(handoff.timestamp.get(..16).unwrap_or(&handoff.timestamp), 16);
            lines.add(
                Need::Essential,
                format!("Handoff ({written}): {}", excerpt(&handoff.context, budget.max(200))),
            );
        }
        lines.list(Need::Essential, "Next", &handoff.next_actions);
        lines.list(Need::Essential, "Blocker", &handoff.blockers);
        lines.list(Need::Useful, "Open question", &handoff.open_questions);

        let ready = self.ready(&Filter::default())?;
        let ready =
            ready.iter().filter(|task| !handoff.current_tasks.contains(&task.id)).take(MAX_READY);
        let ready: Vec<_> =
            ready.map(|task| format!("{} {}", task.id, excerpt(&task.description, 120))).collect();
        lines.list(
            if focus.is_empty() { Need::Essential } else { Need::Background },
            "Ready",
            &ready,
        );
        if focus.is_empty() && ready.is_empty() {
            lines.add(Need::Essential, "No task is in progress or ready.".into());
        }
        if !handoff.files_in_flux.is_empty() {
            lines.add(
                Need::Useful,
                format!("Files in flux: {}", excerpt(&handoff.files_in_flux.join(", "), 240)),
            );
        }
        lines.list(Need::Background, "Checked", &handoff.recent_validation);
        lines.list(Need::Background, "Commit", &handoff.recent_commits);
        lines.add(Need::Essential, "Use `baba board show|start|note ID`, `complete ID --verify`, and `checkpoint TEXT` before you stop.".into());

        let (text, left_out) = lines.within(budget);
        Ok(Briefing {
            tokens: baba_tokens::count(&text),
            text,
            focus: focus.iter().take(MAX_FOCUS).map(|task| task.id.clone()).collect(),
            stale_focus: stale.iter().map(|(id, _)| (*id).to_owned()).collect(),
            handoff_too_large,
            left_out,
        })
    }

    /// Only the first task gets its details.
    fn describe(
        &self,
        task: &Task,
        is_first: bool,
        now: Option<&Circumstances>,
        lines: &mut Lines,
    ) -> Result<()> {
        let state = if task.is_waiting() { "waits for a person" } else { task.status.name() };
        let owner = if task.owner.is_empty() {
            String::new()
        } else {
            format!(", {}", excerpt(&task.owner, 40))
        };
        let (need, label, chars) =
            if is_first { (Need::Essential, "Focus", 400) } else { (Need::Useful, "Also", 120) };
        lines.add(
            need,
            format!(
                "{label}: {} ({state}{owner}) {}",
                excerpt(&task.id, 80),
                excerpt(&task.description, chars)
            ),
        );
        if !is_first {
            return Ok(());
        }
        if let Some((now, gate)) = now.and_then(|now| Some((now, now.gate_of(task)?))) {
            let standing = self.standing(task, now)?.name();
            lines.add(need, format!("  Gate: `{}` (evidence: {standing})", excerpt(gate, 200)));
        }
        lines.list(need, "  Done when", &task.acceptance_criteria);
        if !task.files.is_empty() {
            lines.add(Need::Useful, format!("  Files: {}", excerpt(&task.files.join(", "), 200)));
        }
        let decisions =
            self.decisions_on(&task.id)?.into_iter().filter(|d| d.status != "superseded");
        lines.list(Need::Useful, "  Decided", &decisions.map(|d| &d.decision).collect::<Vec<_>>());
        let notes: Vec<_> = task.note_lines().rev().take(MAX_NOTES).collect();
        for (age, note) in notes.iter().enumerate().rev() {
            let need = if age == 0 { need } else { Need::Useful };
            lines.all.push(((need, age), format!("  Note: {}", excerpt(note, 240))));
        }
        Ok(())
    }
}
