//! What particular fields mean, where that settles a merge or forbids one.

use serde_json::Value;

use super::json::Versions;
use crate::json::{self, Sequence};

/// What a record is about. Two new records that differ here are not the same one.
const SUBJECTS: [&str; 4] = ["description", "decision", "target", "title"];
/// Each side's value is as true as the other's.
const EITHER: [&str; 3] = ["verification", "candidate", "base_commit"];

fn text(value: Option<&str>) -> Option<String> {
    value.map_or(Some(String::new()), |value| json::read(value).ok())
}

/// For a field that both sides changed. `path` leads to it.
pub(super) fn settle(path: &[String], versions: Versions<'_>) -> Option<String> {
    let [base, ours, theirs] = [versions.base, versions.ours, versions.theirs].map(text);
    let (base, ours, theirs) = (base?, ours?, theirs?);
    let merged = match path {
        [_, _, key] if key == "notes" => notes(&base, &ours, &theirs)?,
        [key] if key == "context" => format!("{ours}\n{theirs}"),
        [_, _, key] if EITHER.contains(&key.as_str()) && !ours.is_empty() && !theirs.is_empty() => {
            ours
        }
        _ => return None,
    };
    Some(Value::from(merged).to_string())
}

/// `None` unless a side has only added lines.
fn notes(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let added = |notes: &str, start: &str| {
        let (notes, start) = (notes.trim_end_matches('\n'), start.trim_end_matches('\n'));
        let rest = notes.strip_prefix(start)?;
        (start.is_empty() || rest.is_empty() || rest.starts_with('\n'))
            .then(|| rest.trim_start_matches('\n').to_owned())
    };
    let joined = |notes: &str, more: String| {
        let notes = notes.trim_end_matches('\n');
        let own = added(notes, base).unwrap_or_else(|| notes.to_owned());
        // The same note may have reached both sides, as by a cherry-pick.
        let is_there = format!("\n{own}\n").contains(&format!("\n{more}\n"));
        if is_there {
            notes.to_owned()
        } else {
            format!("{notes}\n{more}").trim_start_matches('\n').to_owned()
        }
    };
    match (added(theirs, base), added(ours, base)) {
        (Some(_), Some(_)) if added(theirs, ours).is_some() => Some(theirs.to_owned()),
        (Some(more), _) => Some(joined(ours, more)),
        (None, more) => Some(joined(theirs, more?)),
    }
}

fn field(record: &Sequence, key: &str) -> Option<Value> {
    json::read(record.get(key)?.value()).ok()
}

/// Whether one side completed a task while the other changed what completing it takes.
pub(super) fn is_completion_disputed(base: &Sequence, ours: &Sequence, theirs: &Sequence) -> bool {
    let is_completed =
        |task: &Sequence| field(task, "status").is_some_and(|status| status == "completed");
    let disputes = |done: &Sequence, other: &Sequence| {
        let is_changed = |key: &&str| {
            field(other, key) != field(base, key) && field(other, key) != field(done, key)
        };
        is_completed(done) && !is_completed(other) && ["gate", "strategic"].iter().any(is_changed)
    };
    !is_completed(base) && (disputes(ours, theirs) || disputes(theirs, ours))
}

/// Whether two records that were each added under one id are about different things.
pub(super) fn are_strangers(ours: &str, theirs: &str) -> bool {
    let records = Sequence::parse(ours, b'{').zip(Sequence::parse(theirs, b'{'));
    records.is_some_and(|(ours, theirs)| {
        SUBJECTS.iter().any(|key| field(&ours, key) != field(&theirs, key))
    })
}
