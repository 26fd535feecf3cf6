//! The gates over a change: the files that it touches, before and after.

use std::collections::BTreeSet;

use baba_gates::tampering::{self, FileChange};
use baba_gates::{Gate, Known};
use baba_repo::git::{self, Changed, Comparison, GitError};
use baba_repo::{Role, Snapshot, path};
use rayon::prelude::*;

use super::{Request, Selection, Wrap, duplicate};

/// What a change brings. A merge brings only what is new to both of its sides.
pub(super) fn run(
    snapshot: &Snapshot,
    request: &Request,
    comparison: &Comparison,
    baseline: &Known,
    index: baba_graph::Options<'_>,
) -> Result<Wrap, GitError> {
    let seeks_duplicates = request.gates.gates.contains(&Gate::Duplicate);
    let is_wanted = |file: &str| {
        let is_indexed = seeks_duplicates && baba_graph::Language::of_file(file).is_some();
        (request.reads_changed(file) || is_indexed) && !snapshot.is_excluded(file)
    };
    let judge = |mut changes: Vec<Changed>| {
        let mut wrap = Wrap::default();
        if seeks_duplicates {
            for (file, judged) in duplicate::judge(snapshot, request, &changes, index) {
                wrap.record(&file, Ok(judged));
            }
        }
        changes.retain(|change| {
            request.reads_changed(&change.path) || wrap.files.contains(&change.path)
        });
        wrap.with_changes(snapshot, request, changes, baseline)
    };
    let changes = git::changes(snapshot.root(), comparison, is_wanted, request.limit())?;
    let mut wrap = judge(changes);
    if *comparison == Comparison::Staged
        && !wrap.findings.is_empty()
        && let Some(changes) =
            git::staged_against_merged(snapshot.root(), is_wanted, request.limit())?
    {
        let other = Known::of(&judge(changes).findings);
        let found = wrap.findings.len();
        wrap.findings.retain(|finding| other.has(finding));
        wrap.known += found - wrap.findings.len();
    }
    Ok(wrap)
}

/// Returns the findings that were there before, and the files that they were looked for in.
pub(super) fn judge(
    snapshot: &Snapshot,
    request: &Request,
    changes: Vec<Changed>,
    wrap: &mut Wrap,
) -> (Known, BTreeSet<String>) {
    let is_named_in_vain = |path: &&String| {
        !path.is_empty()
            && !snapshot.has_dir(path)
            && !changes.iter().any(|c| path::strip(&c.path, path).is_some())
    };
    for path in request.paths.iter().filter(is_named_in_vain) {
        wrap.record(
            path,
            Err("it is not part of the change, or no gate in this run reads it".into()),
        );
    }
    let selection = |change: &Changed| request.select(&change.path, Role::of(&change.path));
    wrap.tests_left_out = changes
        .iter()
        .filter(|c| c.after.is_some() && selection(c) == Selection::LeftOutAsTest)
        .count();

    let judged: Vec<_> =
        changes.iter().filter(|change| selection(change) == Selection::Judged).collect();
    let judge = |change: &&Changed| {
        let side = |version: &git::Version| match version.as_ref()? {
            Ok(text) => Some(request.judge(&change.path, text)),
            Err(error) => Some(Err(error.to_string())),
        };
        (side(&change.before).and_then(Result::ok), side(&change.after))
    };
    let (before, after): (Vec<_>, Vec<_>) = judged.par_iter().map(judge).unzip();
    for (change, outcome) in judged.iter().zip(after) {
        outcome.into_iter().for_each(|outcome| wrap.record(&change.path, outcome));
    }
    let known = Known::of(before.iter().flatten().flat_map(|judged| &judged.findings));
    let files = judged.iter().map(|change| change.path.clone()).collect();

    if request.gates.gates.contains(&Gate::Tampering) {
        judge_tampering(changes, request, wrap);
    }
    (known, files)
}

/// It sees the whole change, since a test may move to any file, and its code may go from any.
fn judge_tampering(changes: Vec<Changed>, request: &Request, wrap: &mut Wrap) {
    let mut sources = Vec::new();
    for Changed { path, before, after } in changes {
        if baba_gates::language_of(&path).is_none() || Role::of(&path) == Role::Vendored {
            continue;
        }
        match (before.transpose(), after.transpose()) {
            (Ok(before), Ok(after)) => sources.push(FileChange { path, before, after }),
            (Err(error), _) | (_, Err(error)) if request.covers(&path) => {
                wrap.record(&path, Err(error.to_string()))
            }
            _ => {}
        }
    }
    let (mut found, failures) = tampering::check(&sources, &request.gates);
    let covered = sources.iter().filter(|source| request.covers(&source.path));
    wrap.files.extend(covered.map(|source| source.path.clone()));
    found.sort_by_key(|tampered| (tampered.change, tampered.is_in_before));
    for group in found.chunk_by(|a, b| (a.change, a.is_in_before) == (b.change, b.is_in_before)) {
        let source = &sources[group[0].change];
        let text = if group[0].is_in_before { &source.before } else { &source.after };
        let violations: Vec<_> = group.iter().map(|tampered| tampered.violation.clone()).collect();
        if request.covers(&source.path) {
            wrap.record(
                &source.path,
                Ok(baba_gates::findings(
                    &source.path,
                    text.as_deref().unwrap_or_default(),
                    &violations,
                )),
            );
        }
    }
    for (index, error) in
        failures.into_iter().filter(|(index, _)| request.covers(&sources[*index].path))
    {
        wrap.record(&sources[index].path, Err(error.to_string()));
    }
    for skipped in &wrap.skipped {
        wrap.files.remove(&skipped.file);
    }
}
