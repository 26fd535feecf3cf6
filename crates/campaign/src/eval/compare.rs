//! Arms side by side, on the tasks that all of them have tried.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

use super::{Attempt, RESULTS};
use crate::Error;

/// All intervals are of 95%.
const ALPHA: f64 = 0.05;
const Z: f64 = 1.959_964;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// pass@1: the share of a task's attempts that pass.
    Pass,
    Turns,
    Cost,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// `None` with a single task.
    pub interval: Option<(f64, f64)>,
}

#[derive(Serialize)]
pub struct Comparison {
    pub tasks: Vec<String>,
    /// Those that only some of the arms have a result for.
    pub left_out: usize,
    /// The others are measured against the first.
    pub arms: Vec<Standing>,
    pub contrasts: Vec<Contrast>,
}

#[derive(Serialize)]
pub struct Standing {
    pub arm: String,
    pub agent: String,
    pub model: Option<String>,
    /// A measure that some attempt lacks is left out.
    #[serde(flatten)]
    pub estimates: BTreeMap<Measure, Estimate>,
    /// In the order of the tasks.
    pub passes: Vec<f64>,
}

/// An arm less the first, task by task.
#[derive(Serialize)]
pub struct Contrast {
    pub arm: String,
    pub measure: Measure,
    pub difference: Estimate,
    /// On how many tasks it is higher, and lower.
    pub higher: u64,
    pub lower: u64,
    /// Of the exact sign test, which for one attempt a task is McNemar's.
    pub p: f64,
    /// False if the sample cannot tell the two apart.
    pub differs: bool,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::Pass, Self::Turns, Self::Cost];

    fn of(self, attempt: &Attempt) -> Option<f64> {
        match self {
            Self::Pass => attempt.pass.map(f64::from),
            Self::Turns => attempt.turns.map(f64::from),
            Self::Cost => attempt.cost,
        }
    }
}

/// By task and its digest, then by number.
type Tried<'a> = BTreeMap<(&'a str, &'a str), BTreeMap<u32, &'a Attempt>>;

/// With no `names`, all arms. `only` narrows the tasks.
pub fn compare(
    results: &[Attempt],
    names: &[String],
    only: impl Fn(&str) -> bool,
) -> Result<Comparison, Error> {
    let mut all: Vec<(&Attempt, Tried<'_>)> = Vec::new();
    for attempt in results.iter().filter(|it| it.pass.is_some() && only(&it.task)) {
        let at = all.iter().position(|(first, _)| first.arm == attempt.arm).unwrap_or_else(|| {
            all.push((attempt, Tried::new()));
            all.len() - 1
        });
        all[at]
            .1
            .entry((&attempt.task, &attempt.task_digest))
            .or_default()
            .insert(attempt.attempt, attempt);
    }
    let known = all.iter().map(|(first, _)| &*first.arm).collect::<Vec<_>>().join(", ");
    let find = |name: &String| {
        let found = all.iter().find(|(first, _)| first.arm == *name);
        found.ok_or_else(|| {
            Error::new(
                format!("the arm {name:?} has no graded result"),
                format!("the arms are: {known}"),
            )
        })
    };
    let arms = if names.is_empty() {
        all.iter().collect()
    } else {
        names.iter().map(find).collect::<Result<Vec<_>, _>>()?
    };
    let [(_, baseline), _, ..] = arms[..] else {
        return Err(Error::new(
            format!("a comparison needs two arms with graded results in {RESULTS}"),
            "`baba eval compare --vary harness --model NAME` runs two",
        ));
    };
    let shared: Vec<_> = baseline
        .keys()
        .filter(|task| arms.iter().all(|(_, tried)| tried.contains_key(*task)))
        .collect();
    if shared.is_empty() {
        return Err(Error::new(
            "these arms have no task in common",
            format!("name two that do, of: {known}"),
        ));
    }
    let by_task = |tried: &Tried<'_>, measure: Measure| -> Option<Vec<f64>> {
        let of_task =
            |task| tried.get(task)?.values().map(|it| measure.of(it)).collect::<Option<Vec<_>>>();
        shared.iter().map(|task| Some(mean(&of_task(*task)?))).collect()
    };
    let standing = |(first, tried): &&(&Attempt, Tried<'_>)| Standing {
        arm: first.arm.clone(),
        agent: first.agent.clone(),
        model: first.model.clone(),
        estimates: Measure::ALL
            .into_iter()
            .filter_map(|it| Some((it, level(it, &by_task(tried, it)?))))
            .collect(),
        passes: by_task(tried, Measure::Pass).unwrap_or_default(),
    };
    let pairs = arms[1..].iter().flat_map(|arm| Measure::ALL.map(|measure| (arm, measure)));
    let contrasts = pairs.filter_map(|((first, tried), measure)| {
        let differences: Vec<_> = by_task(tried, measure)?
            .iter()
            .zip(by_task(baseline, measure)?)
            .map(|(own, base)| own - base)
            .collect();
        Some(contrast(first.arm.clone(), measure, &differences))
    });
    let every: std::collections::BTreeSet<_> =
        arms.iter().flat_map(|(_, tried)| tried.keys()).collect();
    Ok(Comparison {
        tasks: shared.iter().map(|(task, _)| (*task).to_owned()).collect(),
        left_out: every.len() - shared.len(),
        arms: arms.iter().map(standing).collect(),
        contrasts: contrasts.collect(),
    })
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Student's interval.
fn student(values: &[f64]) -> Estimate {
    let (mean, count) = (mean(values), values.len() as f64);
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let reach = |t: StudentsT| t.inverse_cdf(1.0 - ALPHA / 2.0) * (variance / count).sqrt();
    let reach = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(reach);
    Estimate { mean, interval: reach.map(|reach| (mean - reach, mean + reach)) }
}

/// For a share, Wilson's interval, which stays wide at none and at all.
fn level(measure: Measure, values: &[f64]) -> Estimate {
    let Estimate { mean, interval } = student(values);
    if measure != Measure::Pass {
        return Estimate { mean, interval: interval.map(|(low, high)| (low.max(0.0), high)) };
    }
    let (count, weight) = (values.len() as f64, Z * Z / values.len() as f64);
    let centre = (mean + weight / 2.0) / (1.0 + weight);
    let reach = Z * (mean * (1.0 - mean) / count + weight / (4.0 * count)).sqrt() / (1.0 + weight);
    Estimate { mean, interval: Some(((centre - reach).max(0.0), (centre + reach).min(1.0))) }
}

/// For paired shares, Agresti and Min's interval: half a task is added to each of the four outcomes.
fn paired_shares(differences: &[f64]) -> Estimate {
    let count = differences.len() as f64 + 2.0;
    let centre = differences.iter().sum::<f64>() / count;
    let squares = (differences.iter().map(|it| it * it).sum::<f64>() + 1.0) / count;
    let reach = Z * ((squares - centre * centre) / count).sqrt();
    Estimate {
        mean: mean(differences),
        interval: Some(((centre - reach).max(-1.0), (centre + reach).min(1.0))),
    }
}

fn contrast(arm: String, measure: Measure, differences: &[f64]) -> Contrast {
    let difference =
        if measure == Measure::Pass { paired_shares(differences) } else { student(differences) };
    let [higher, lower] =
        [1.0, -1.0].map(|sign| differences.iter().filter(|it| sign * **it > 1e-12).count() as u64);
    let p = Binomial::new(0.5, higher + lower)
        .map_or(1.0, |coin| (2.0 * coin.cdf(higher.min(lower))).min(1.0));
    let is_clear = |(low, high)| if higher > lower { low > 0.0 } else { high < 0.0 };
    Contrast {
        arm,
        measure,
        difference,
        higher,
        lower,
        p,
        differs: p < ALPHA && difference.interval.is_some_and(is_clear),
    }
}
