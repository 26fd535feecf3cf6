//! Puts the new name into a file as it is saved, whatever its line ends.

use baba_repo::text::with_unix_newlines;
use baba_repo::{Plan, PlanError};

use super::search::Form;

/// `places` are in order, and count in `text`, which has `\n` line ends. Returns where the new name
/// stands in such a text afterwards.
pub(super) fn rewrite(
    plan: &mut Plan,
    (path, text): (&str, &str),
    places: &[(usize, Form)],
    (old, new): (&str, &str),
) -> Result<Vec<usize>, PlanError> {
    let saved = plan.read(path)?.filter(|saved| with_unix_newlines(saved.clone()) == text);
    let saved = saved.ok_or_else(|| PlanError::Changed(path.to_owned()))?;
    let (mut result, mut copied, mut moved) = (String::new(), 0, Vec::new());
    // Line ends aside the two texts are one, so the name's nth place is the same in both.
    for ((at, _), (in_saved, _)) in text.match_indices(old).zip(saved.match_indices(old)) {
        let Ok(index) = places.binary_search_by_key(&at, |(at, _)| *at) else { continue };
        let (before, after) = match places[index].1 {
            Form::Plain => (String::new(), String::new()),
            Form::Member => (String::new(), format!(": {old}")),
            Form::Variable => (format!("{old}: "), String::new()),
        };
        result += &saved[copied..in_saved];
        result += &before;
        moved.push(result.len() - (in_saved - at));
        result += new;
        result += &after;
        copied = in_saved + old.len();
    }
    result += &saved[copied..];
    plan.write(path, &result)?;
    Ok(moved)
}
