//! The runs and records that are far beyond the usual.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Run, pattern};

const LONG_BYTES: u64 = 20_000;
const SLOW_SECONDS: u64 = 60;
const TIMES_THE_MEDIAN: u64 = 3;
/// Fewer runs have no usual size.
const LEAST_RUNS: usize = 4;
const KEPT_OF_A_KIND: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutlierKind {
    /// In tokens.
    LargeRun,
    /// In bytes.
    LongReply,
    LongResult,
    /// In seconds.
    SlowCall,
}

#[derive(Debug, Serialize)]
pub struct Outlier {
    pub kind: OutlierKind,
    pub run: String,
    /// In the transcript or, for a slow call, in the trace.
    pub line: Option<u64>,
    pub subject: String,
    pub amount: u64,
}

/// The largest of each kind, the largest first.
#[derive(Default)]
pub(super) struct Outliers(BTreeMap<OutlierKind, Vec<Outlier>>);

impl Outliers {
    /// Keeps it if it is one.
    pub fn offer(
        &mut self,
        kind: OutlierKind,
        (run, line): (&str, Option<u64>),
        amount: u64,
        subject: impl FnOnce() -> String,
    ) {
        let least = match kind {
            OutlierKind::LargeRun => 1,
            OutlierKind::LongReply | OutlierKind::LongResult => LONG_BYTES,
            OutlierKind::SlowCall => SLOW_SECONDS,
        };
        let kept = self.0.entry(kind).or_default();
        let rank = kept.partition_point(|other| other.amount >= amount);
        if amount >= least && rank < KEPT_OF_A_KIND {
            let subject = pattern::shown(&subject());
            kept.insert(rank, Outlier { kind, run: run.to_owned(), line, subject, amount });
            kept.truncate(KEPT_OF_A_KIND);
        }
    }

    /// The kinds take turns, so that a short list has the worst of each.
    pub fn finish(mut self, runs: &[Run]) -> Vec<Outlier> {
        let mut sizes: Vec<_> = runs.iter().map(|run| run.meter.all_tokens()).collect();
        sizes.retain(|tokens| *tokens > 0);
        sizes.sort_unstable();
        if sizes.len() >= LEAST_RUNS {
            let least = sizes[sizes.len() / 2].saturating_mul(TIMES_THE_MEDIAN);
            for run in runs.iter().filter(|run| run.meter.all_tokens() >= least) {
                let tokens = run.meter.all_tokens();
                self.offer(OutlierKind::LargeRun, (&run.id, None), tokens, || run.task.clone());
            }
        }
        let ranked = self.0.into_values().flat_map(|kept| kept.into_iter().enumerate());
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, outlier)| outlier).collect()
    }
}
