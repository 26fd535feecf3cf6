//! The work that agents keep redoing, by what it cost.

use std::collections::BTreeMap;

use baba_agent::{AgentError, Runs};
use baba_tools::agent::Intent;
use serde::Serialize;

use super::reading::{Fact, Reading};
use super::{Damage, Selection, Share, pattern};
use crate::records::Call;

const MAX_PATTERNS: usize = 20_000;
/// A shorter request, such as "go on", names no work.
const LEAST_REQUEST_CHARS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RepeatKind {
    Task,
    Message,
    Command,
    Call,
}

#[derive(Debug, Serialize)]
pub struct Repeat {
    pub kind: RepeatKind,
    pub pattern: String,
    /// The first that was seen.
    pub example: String,
    pub count: u64,
    pub runs: u64,
    pub failures: u64,
    #[serde(flatten)]
    pub share: Share,
    /// `script`, `skill` or `guide`: what could take the work over.
    pub candidate: &'static str,
    #[serde(skip)]
    last_run: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ranking {
    Cost,
    /// Some work has no price, and must not pass for free.
    Tokens,
}

#[derive(Debug, Serialize)]
pub struct Repeats {
    pub runs: usize,
    pub ranked_by: Ranking,
    /// False if there were so many patterns that rare ones were forgotten on the way.
    pub exact: bool,
    pub repeats: Vec<Repeat>,
    pub damaged: Vec<Damage>,
}

#[derive(Default)]
struct Groups {
    all: BTreeMap<(RepeatKind, String), Repeat>,
    runs: usize,
    has_forgotten: bool,
}

/// One piece of work: its kind, its pattern, and its own text.
type Work = (RepeatKind, String, String);

fn of_request(kind: RepeatKind, text: &str) -> Option<Work> {
    let pattern = pattern::of_request(text);
    (pattern.chars().count() >= LEAST_REQUEST_CHARS)
        .then(|| (kind, pattern, pattern::first_line(text).to_owned()))
}

fn of_call(call: &Call) -> Option<Work> {
    let subject = pattern::subject(call);
    let text = format!("{} {subject}", call.name);
    let pattern = match Intent::of(&call.name, &call.arguments) {
        Intent::Shell { .. } => {
            return Some((RepeatKind::Command, pattern::of_command(&subject), subject));
        }
        // These are the work itself, which no script can take over.
        Intent::Plan(_) | Intent::Edit { .. } | Intent::Git(_) => return None,
        _ if call.id.is_empty() => return None,
        // Without its path, nothing would be left of it.
        Intent::Read { .. } => pattern::shown(&text),
        Intent::Search { .. } | Intent::Other => pattern::of_text(&text),
    };
    Some((RepeatKind::Call, pattern, text))
}

impl Groups {
    fn add(&mut self, work: Option<Work>, share: Share, has_failed: bool) {
        let Some((kind, pattern, text)) = work else { return };
        if self.all.len() >= MAX_PATTERNS {
            self.forget_rarest();
        }
        let group = self.all.entry((kind, pattern.clone())).or_insert_with(|| Repeat {
            kind,
            pattern,
            example: pattern::shown(&text),
            count: 0,
            runs: 0,
            failures: 0,
            share: Share::default(),
            candidate: match kind {
                RepeatKind::Command => "script",
                RepeatKind::Task => "skill",
                RepeatKind::Message | RepeatKind::Call => "guide",
            },
            last_run: usize::MAX,
        });
        group.count += 1;
        group.failures += u64::from(has_failed);
        group.share += share;
        group.runs += u64::from(std::mem::replace(&mut group.last_run, self.runs) != self.runs);
    }

    /// At least half of them, so that this is seldom needed.
    fn forget_rarest(&mut self) {
        let weight = |group: &Repeat| (group.count, group.share.tokens);
        let mut weights: Vec<_> = self.all.values().map(weight).collect();
        let median = *weights.select_nth_unstable(MAX_PATTERNS / 2).1;
        self.all.retain(|_, group| weight(group) > median);
        self.has_forgotten = true;
    }

    fn fact(&mut self, fact: Fact<'_>) {
        match fact {
            Fact::Call { call, share, answer } => {
                self.add(of_call(call), share, answer.is_some_and(|answer| answer.is_error));
            }
            Fact::Message { text, share } => {
                self.add(of_request(RepeatKind::Message, text), share, false);
            }
            Fact::Request { .. } | Fact::FailedCheck { .. } => {}
        }
    }
}

impl Repeats {
    pub fn of(runs: &Runs, selection: &Selection) -> Result<Self, AgentError> {
        let mut reading = Reading { runs, selection, damage: Vec::new() };
        let mut groups = Groups::default();
        for id in selection.ids(runs)? {
            if let Some(run) = reading.transcript(&id, &mut |fact| groups.fact(fact)) {
                let task = of_request(RepeatKind::Task, &run.task);
                groups.add(task, run.meter.whole(), run.has_failed());
                groups.runs += 1;
            }
        }
        let mut repeats: Vec<_> = groups.all.into_values().filter(|it| it.count > 1).collect();
        let is_priced = repeats.iter().all(|repeat| repeat.share.cost.unpriced == 0);
        let dollars = |it: &Repeat| it.share.cost.dollars.filter(|_| is_priced).unwrap_or(0.0);
        repeats.sort_by(|a, b| {
            let by_size = (b.share.tokens, b.count).cmp(&(a.share.tokens, a.count));
            dollars(b).total_cmp(&dollars(a)).then(by_size)
        });
        Ok(Self {
            runs: groups.runs,
            ranked_by: if is_priced { Ranking::Cost } else { Ranking::Tokens },
            exact: !groups.has_forgotten,
            repeats,
            damaged: reading.damage,
        })
    }
}
