//! The pairs of shapes that are alike, without comparing all of them.

use rustc_hash::FxHashMap;

use super::shape::Shape;

/// A shape is compared with no more of those that share one run with it. Only a large family of
/// near copies reaches this, and its members still link up through their neighbours.
const MAX_PER_RUN: usize = 64;

/// Two sets that are alike must share one of their few rarest members, so only those are indexed.
pub(super) fn alike(shapes: &[&Shape], threshold: f64) -> Vec<(usize, usize)> {
    let mut frequency = FxHashMap::<u64, u32>::default();
    for run in shapes.iter().flat_map(|shape| &shape.0) {
        *frequency.entry(*run).or_default() += 1;
    }
    let mut holders = FxHashMap::<u64, Vec<usize>>::default();
    let mut pairs = Vec::new();
    for (index, shape) in shapes.iter().enumerate() {
        let mut rarest: Vec<_> = shape.0.iter().map(|run| (frequency[run], *run)).collect();
        rarest.sort_unstable();
        rarest.truncate(shape.size() - (threshold * shape.size() as f64) as usize + 1);
        let mut candidates = Vec::new();
        for (_, run) in rarest.into_iter().filter(|(frequency, _)| *frequency > 1) {
            let earlier = holders.entry(run).or_default();
            candidates.extend(earlier.iter().rev().take(MAX_PER_RUN).copied());
            earlier.push(index);
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|other| shape.likeness(shapes[*other], threshold).is_some());
        pairs.extend(candidates.into_iter().map(|other| (other, index)));
    }
    pairs
}
