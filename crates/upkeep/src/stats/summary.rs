//! Totals, and the same by run, model and tool.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use baba_agent::{AgentError, Runs};
use serde::Serialize;

use super::outliers::Outliers;
use super::reading::{Fact, Reading};
use super::{Damage, Meter, Outlier, OutlierKind, Run, Selection, Share, pattern};
use crate::records::Span;

/// A model can make up any number of tools' names.
const MAX_NAMES: usize = 1000;
const OTHERS: &str = "(others)";

#[derive(Debug, Serialize)]
pub struct Summary {
    pub total: Total,
    /// The newest first.
    pub runs: Vec<Run>,
    /// These two by their tokens, the most first.
    pub models: Vec<ModelUse>,
    pub tools: Vec<ToolUse>,
    pub failures: Vec<Failure>,
    pub outliers: Vec<Outlier>,
    pub damaged: Vec<Damage>,
}

#[derive(Debug, Default, Serialize)]
pub struct Total {
    pub runs: usize,
    pub statuses: BTreeMap<&'static str, usize>,
    #[serde(flatten)]
    pub meter: Meter,
    pub calls: u64,
    pub failed_calls: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct ModelUse {
    pub model: String,
    pub runs: u64,
    #[serde(flatten)]
    pub meter: Meter,
    /// After every retry.
    pub failed_requests: u64,
    pub milliseconds: u64,
    #[serde(skip)]
    last_run: String,
}

#[derive(Debug, Default, Serialize)]
pub struct ToolUse {
    pub tool: String,
    pub calls: u64,
    pub failed_calls: u64,
    pub result_bytes: u64,
    pub milliseconds: u64,
    #[serde(flatten)]
    pub share: Share,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Run,
    Request,
    Check,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// Without paths and numbers.
    pub cause: String,
    pub count: u64,
}

/// Rows by name, of which there are never too many.
#[derive(Default)]
struct Table<T>(BTreeMap<String, T>);

impl<T: Default> Table<T> {
    fn row(&mut self, name: &str) -> &mut T {
        let has_room = self.0.len() < MAX_NAMES || self.0.contains_key(name);
        self.0.entry(if has_room { name } else { OTHERS }.to_owned()).or_default()
    }

    fn rows(self) -> impl Iterator<Item = (String, T)> {
        self.0.into_iter().map(|(name, row)| (pattern::shown(&name), row))
    }
}

#[derive(Default)]
struct Tally {
    models: Table<ModelUse>,
    tools: Table<ToolUse>,
    failures: BTreeMap<FailureKind, Table<u64>>,
    outliers: Outliers,
}

impl Tally {
    fn fail(&mut self, kind: FailureKind, cause: &str) {
        *self.failures.entry(kind).or_default().row(cause) += 1;
    }

    fn model(&mut self, name: &str, run: &str) -> &mut ModelUse {
        let row = self.models.row(name);
        if row.last_run != run {
            (row.runs, row.last_run) = (row.runs + 1, run.to_owned());
        }
        row
    }

    fn fact(&mut self, run: &str, fact: Fact<'_>) {
        match fact {
            Fact::Request { model, meter, place } => {
                self.model(model, run).meter += meter;
                let at = (run, Some(place.line));
                self.outliers.offer(OutlierKind::LongReply, at, place.bytes, || model.to_owned());
            }
            Fact::Call { call, share, answer } => {
                let row = self.tools.row(&call.name);
                row.calls += 1;
                row.share += share;
                let Some(answer) = answer else { return };
                row.failed_calls += u64::from(answer.is_error);
                row.result_bytes += answer.place.bytes;
                let subject = || format!("{} {}", call.name, pattern::subject(call));
                let at = (run, Some(answer.place.line));
                self.outliers.offer(OutlierKind::LongResult, at, answer.place.bytes, subject);
            }
            Fact::FailedCheck { name } => self.fail(FailureKind::Check, &pattern::of_command(name)),
            Fact::Message { .. } => {}
        }
    }

    fn span(&mut self, run: &str, span: &Span, line: u64) {
        let time = span.milliseconds();
        match span.name.split_once(' ') {
            Some(("chat", model)) => {
                let row = self.model(model, run);
                row.milliseconds = row.milliseconds.saturating_add(time);
                if let Some(error) = span.error().filter(|error| *error != "cancelled") {
                    row.failed_requests += 1;
                    self.fail(FailureKind::Request, &format!("{model}: {error}"));
                }
            }
            Some(("execute_tool", tool)) => {
                // A reviewer's calls are in the trace alone.
                if let Some(row) = self.tools.0.get_mut(tool) {
                    row.milliseconds = row.milliseconds.saturating_add(time);
                }
                let at = (run, Some(line));
                self.outliers.offer(OutlierKind::SlowCall, at, time / 1000, || tool.to_owned());
            }
            _ => {}
        }
    }
}

impl Summary {
    pub fn of(records: &Runs, selection: &Selection) -> Result<Self, AgentError> {
        let mut reading = Reading { runs: records, selection, damage: Vec::new() };
        let (mut tally, mut total, mut runs) = (Tally::default(), Total::default(), Vec::new());
        for id in &selection.ids(records)? {
            let Some(run) = reading.transcript(id, &mut |fact| tally.fact(id, fact)) else {
                continue;
            };
            reading.trace(id, &mut |span, line| tally.span(id, span, line));
            if run.has_failed() {
                let cause = run.reason.as_deref().unwrap_or(run.status.name());
                tally.fail(FailureKind::Run, &pattern::of_text(cause));
            }
            total.runs += 1;
            *total.statuses.entry(run.status.name()).or_default() += 1;
            total.meter += run.meter;
            total.calls += run.calls;
            total.failed_calls += run.failed_calls;
            runs.push(run);
        }
        runs.sort_by_key(|run| Reverse(run.started));

        let mut models: Vec<_> =
            tally.models.rows().map(|(model, row)| ModelUse { model, ..row }).collect();
        models.sort_by_key(|row| Reverse(row.meter.all_tokens()));
        let mut tools: Vec<_> =
            tally.tools.rows().map(|(tool, row)| ToolUse { tool, ..row }).collect();
        tools.sort_by_key(|row| Reverse(row.share.tokens));
        let of_kind = |(kind, causes): (FailureKind, Table<u64>)| {
            causes.rows().map(move |(cause, count)| Failure { kind, cause, count })
        };
        let mut failures: Vec<_> = tally.failures.into_iter().flat_map(of_kind).collect();
        failures.sort_by_key(|failure| Reverse(failure.count));
        let outliers = tally.outliers.finish(&runs);
        Ok(Self { total, runs, models, tools, failures, outliers, damaged: reading.damage })
    }
}
