//! The least work that reaches the next level.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::assessment::{Assessment, CheckResult, DimensionScore, Score};
use crate::level::Requirement;
use crate::rubric::Dimension;

/// Checks to close. The lesser choice is the cheaper, then the one with earlier checks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    cost: u32,
    /// A bit for each index into the assessment's checks.
    checks: u64,
}

/// The best choice for each number of points gained.
#[derive(Default)]
struct Choices(BTreeMap<u32, Choice>);

impl Choices {
    fn offer(&mut self, gain: u32, choice: Choice) {
        self.0.entry(gain).and_modify(|best| *best = choice.min(*best)).or_insert(choice);
    }

    fn combine(self, other: Self) -> Self {
        let mut both = Self::default();
        for (gain, one) in self.0 {
            for (more, two) in &other.0 {
                let checks = one.checks | two.checks;
                both.offer(gain + more, Choice { cost: one.cost + two.cost, checks });
            }
        }
        both
    }
}

impl Assessment {
    /// The cheapest set of failed checks whose closing reaches the next level, in the order to
    /// close them. Those in `fixable` cost next to nothing. Empty if there is no level to reach.
    pub fn route_to_next_level(&self, fixable: &BTreeSet<&str>) -> Vec<&CheckResult> {
        let ladder = self.rubric.ladder();
        let Some(step) = ladder.get(usize::from(self.level.index)) else { return Vec::new() };
        // No step has more than one `Either`, so trying both sides covers every way.
        let best = [false, true].into_iter().filter_map(|side| self.cheapest(step, side, fixable));
        let chosen = best.min().map_or(0, |choice| choice.checks);
        let indexed = self.checks.iter().enumerate();
        let route = indexed.filter(|(index, _)| chosen >> index & 1 == 1).map(|(_, check)| check);
        in_order(route.collect(), fixable)
    }

    /// Every failed check that costs points, in the order to close them.
    pub fn gaps(&self, fixable: &BTreeSet<&str>) -> Vec<&CheckResult> {
        in_order(self.checks.iter().filter(|check| check.is_gap()).collect(), fixable)
    }

    fn cheapest(
        &self,
        step: &[Requirement],
        side: bool,
        fixable: &BTreeSet<&str>,
    ) -> Option<Choice> {
        let floor = |id: Dimension| {
            step.iter().find_map(|requirement| match *requirement {
                Requirement::Share(dimension, least) => (dimension == id).then_some(least),
                Requirement::Either(one, other, least) => {
                    (id == if side { other } else { one }).then_some(least)
                }
                Requirement::Total(_) | Requirement::Points(_) => None,
            })
        };
        let is_enough = |gain: u32| {
            let total = Score::new(self.score.earned + gain, self.score.max);
            step.iter().all(|requirement| match *requirement {
                Requirement::Total(least) => total.percent >= least,
                Requirement::Points(least) => total.earned >= least,
                Requirement::Share(..) | Requirement::Either(..) => true,
            })
        };
        let asks_for_total = !is_enough(0);
        let relevant = self.dimensions.iter().filter(|d| asks_for_total || floor(d.id).is_some());
        let each = relevant.map(|d| self.choices_in(d, floor(d.id).unwrap_or(0), fixable));
        let all = each.reduce(Choices::combine)?.0.into_iter();
        all.filter(|(gain, _)| is_enough(*gain)).map(|(_, choice)| choice).min()
    }

    /// Tries every subset, since a dimension has at most eight checks.
    fn choices_in(&self, within: &DimensionScore, floor: u32, fixable: &BTreeSet<&str>) -> Choices {
        let indexed = self.checks.iter().enumerate();
        let own = indexed.filter(|(_, check)| check.dimension == within.id && check.is_gap());
        let mut subsets = vec![(0, Choice::default())];
        for (index, check) in own {
            // What a check needs comes before it, so that is already decided in each subset.
            let needed = self.checks.iter().position(|c| c.is_gap() && Some(c.id) == check.needs);
            let ready =
                subsets.iter().filter(|(_, s)| needed.is_none_or(|n| s.checks >> n & 1 == 1));
            let own_cost = cost(check, fixable);
            let grown = ready.map(|(gain, subset)| {
                let checks = subset.checks | 1 << index;
                (gain + check.points, Choice { cost: subset.cost + own_cost, checks })
            });
            subsets.extend(grown.collect::<Vec<_>>());
        }
        let mut choices = Choices::default();
        for (gain, choice) in subsets {
            if Score::new(within.score.earned + gain, within.score.max).percent >= floor {
                choices.offer(gain, choice);
            }
        }
        choices
    }
}

/// Any work by hand outweighs all that is fixable.
fn cost(check: &CheckResult, fixable: &BTreeSet<&str>) -> u32 {
    if fixable.contains(check.id) { 1 } else { 100 * check.effort as u32 }
}

/// Cheapest first, but never before a check that it needs.
fn in_order<'a>(checks: Vec<&'a CheckResult>, fixable: &BTreeSet<&str>) -> Vec<&'a CheckResult> {
    let mut ordered = checks.clone();
    ordered.sort_by_cached_key(|check| {
        let needed = checks.iter().find(|other| Some(other.id) == check.needs);
        let lead = needed.unwrap_or(check);
        let cost = cost(lead, fixable).max(cost(check, fixable));
        (cost, Reverse(lead.points), lead.id, needed.is_some())
    });
    ordered
}

#[cfg(test)]
mod tests {
    use baba_repo::{Snapshot, WalkOptions};

    use crate::Config;

    #[test]
    fn fixable_checks_are_preferred_and_come_first() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().try_into().unwrap();
        let snapshot = Snapshot::walk(root, &WalkOptions::default()).unwrap();
        let assessment = crate::score(&snapshot, &Config::default());
        let route = |fixable: &[&str]| -> Vec<_> {
            let route = assessment.route_to_next_level(&fixable.iter().copied().collect());
            route.iter().map(|check| check.id).collect()
        };
        assert_eq!(route(&[]), ["CTX-01", "CTX-02"]);
        assert_eq!(route(&["CTX-03"]), ["CTX-03", "CTX-01"]);
        assert_eq!(route(&["CTX-03", "CTX-04"]), ["CTX-03", "CTX-04"]);
        assert_eq!(route(&["CTX-04"]), ["CTX-03", "CTX-04"], "what a check needs comes before it");
    }
}
