//! The `duplicate` gate: the only one that opens the code graph.

use baba_gates::Judged;
use baba_graph::query::{Additions, Duplicate};
use baba_graph::{Graph, Options};
use baba_repo::Snapshot;
use baba_repo::git::Changed;

use super::Request;

/// The findings of each file that has some.
pub(super) fn judge(
    snapshot: &Snapshot,
    request: &Request,
    changes: &[Changed],
    index: Options<'_>,
) -> Vec<(String, Judged)> {
    let additions = Additions::of(changes);
    if additions.is_empty() {
        return Vec::new();
    }
    let found = additions.duplicates(&Graph::open(snapshot, index));
    let violation = |Duplicate { added, range, existing, similarity }: &Duplicate| {
        let place = format!("{}:{}", existing.file, existing.line);
        baba_gates::duplicate::violation(
            &added.name,
            range.clone(),
            &existing.name,
            &place,
            *similarity,
        )
    };
    let judge = |change: &Changed| {
        let own = found.iter().filter(|duplicate| duplicate.added.file == change.path);
        let violations: Vec<_> = own.map(violation).collect();
        let text = change.after.as_ref()?.as_ref().ok().filter(|_| !violations.is_empty())?;
        Some((change.path.clone(), baba_gates::findings(&change.path, text, &violations)))
    };
    changes.iter().filter(|change| request.covers(&change.path)).filter_map(judge).collect()
}
