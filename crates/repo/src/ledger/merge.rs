//! A three-way merge of lines in which people always win.

use std::collections::{BTreeMap, HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Mark;
use crate::text;

/// A line with the blank lines before it, which are too alike to be matched on their own.
struct Line<'a> {
    blanks: &'a str,
    text: &'a str,
    mark: Mark,
}

/// The lines, and the blank ones after the last.
fn split(text: &str) -> (Vec<Line<'_>>, &str) {
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if !line.trim().is_empty() {
            lines.push(Line { blanks: &text[start..end], text: line, mark: Mark::of(line) });
            start = end + line.len();
        }
        end += line.len();
    }
    (lines, &text[start..])
}

/// For each mark of `base`, where it still stands in `lines`.
fn positions(base: &[Mark], lines: &[Line<'_>]) -> Vec<Option<usize>> {
    // Lines that only one side has cannot match, and leaving them out keeps the diff short.
    let (known, present): (HashSet<_>, HashSet<_>) =
        (base.iter().copied().collect(), lines.iter().map(|line| line.mark).collect());
    let (old_index, old): (Vec<_>, Vec<_>) =
        base.iter().copied().enumerate().filter(|(_, mark)| present.contains(mark)).unzip();
    let (new_index, new): (Vec<_>, Vec<_>) =
        lines.iter().map(|line| line.mark).enumerate().filter(|(_, m)| known.contains(m)).unzip();

    let mut positions = vec![None; base.len()];
    for op in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if let DiffOp::Equal { old_index: from, new_index: to, len } = op {
            for step in 0..len {
                positions[old_index[from + step]] = Some(new_index[to + step]);
            }
        }
    }
    // A line that was only moved is still the same line.
    let taken: HashSet<_> = positions.iter().flatten().copied().collect();
    let mut moved: HashMap<_, _> =
        new.iter().zip(new_index).filter(|(_, index)| !taken.contains(index)).collect();
    for (position, mark) in positions.iter_mut().zip(base).filter(|(at, _)| at.is_none()) {
        *position = moved.remove(mark);
    }
    positions
}

/// Brings `current` from the generated text `base` to the generated text `fresh`.
///
/// Lines that people added or changed stay, and lines that they removed stay away, even if the
/// fresh text has a new version of them. With no base, `fresh` goes at the end.
pub fn merge(base: &[Mark], current: &str, fresh: &str) -> String {
    let ((current_lines, trailing), (fresh_lines, _)) = (split(current), split(fresh));
    let (in_current, in_fresh) = (positions(base, &current_lines), positions(base, &fresh_lines));

    let mut origin = vec![None; fresh_lines.len()];
    let mut outdated_by_topic: HashMap<u16, Vec<usize>> = HashMap::new();
    let mut dropped = HashSet::new();
    for (index, position) in in_fresh.iter().enumerate().rev() {
        match position {
            Some(position) => origin[*position] = Some(index),
            None => {
                outdated_by_topic.entry(base[index].topic).or_default().push(index);
                dropped.extend(in_current[index]);
            }
        }
    }

    let ours: HashSet<_> = in_current.iter().flatten().collect();
    let theirs = current_lines.iter().enumerate().filter(|(index, _)| !ours.contains(index));
    let theirs: HashSet<_> = theirs.map(|(_, line)| line.mark).collect();
    let mut inserted: BTreeMap<usize, Vec<&Line<'_>>> = BTreeMap::new();
    let mut tight = HashSet::new();
    let mut slot = in_current.iter().flatten().min().copied().unwrap_or(current_lines.len());
    for (line, origin) in fresh_lines.iter().zip(origin) {
        let outdated = || outdated_by_topic.get_mut(&line.mark.topic)?.pop();
        match origin.or_else(outdated).map(|index| in_current[index]) {
            Some(None) => {}
            Some(Some(position)) => {
                slot = position + 1;
                if line.blanks.is_empty() {
                    tight.insert(position);
                }
                if origin.is_none() {
                    inserted.entry(position).or_default().push(line);
                }
            }
            None if !base.is_empty() && theirs.contains(&line.mark) => {}
            None => {
                // A new paragraph goes after what people added to the one before it.
                let continues = |at: usize| {
                    current_lines
                        .get(at)
                        .is_some_and(|l| l.blanks.is_empty() && !ours.contains(&at))
                };
                while !line.blanks.is_empty() && continues(slot) {
                    slot += 1;
                }
                inserted.entry(slot).or_default().push(line);
            }
        }
    }

    let splice = Splice { inserted, dropped, tight };
    splice.render(&current_lines, text::newline(current)) + trailing
}

/// What a merge does to the current lines, by their index.
struct Splice<'a> {
    /// Fresh lines, by the current line that they go before.
    inserted: BTreeMap<usize, Vec<&'a Line<'a>>>,
    dropped: HashSet<usize>,
    /// Our lines that have no blank line before them in the fresh text.
    tight: HashSet<usize>,
}

impl Splice<'_> {
    fn render(self, current_lines: &[Line<'_>], newline: &str) -> String {
        let Self { mut inserted, dropped, tight } = self;
        let mut merged = String::new();
        // The blank lines of a dropped line, so that the paragraph it opened stays a paragraph.
        let mut gap = "";
        for index in 0..=current_lines.len() {
            let fresh = inserted.remove(&index).unwrap_or_default();
            let is_replaced = fresh.last().zip(current_lines.get(index));
            let is_replaced =
                is_replaced.is_some_and(|(new, old)| new.mark.topic == old.mark.topic);
            for line in &fresh {
                if !merged.is_empty() && !merged.ends_with('\n') {
                    merged.push_str(newline);
                }
                let opens_paragraph = !line.blanks.is_empty() || !gap.is_empty();
                if opens_paragraph && !merged.is_empty() {
                    merged.push_str(newline);
                }
                merged.push_str(line.text.trim_end_matches(['\r', '\n']));
                merged.push_str(newline);
                gap = "";
            }
            match current_lines.get(index) {
                Some(line) if dropped.contains(&index) => {
                    gap = if is_replaced || line.blanks.is_empty() { gap } else { line.blanks };
                }
                Some(line) => {
                    // A fresh line that took over the head of a list also took its blank line.
                    let lost_head = fresh.iter().any(|l| !l.blanks.is_empty());
                    let is_tight = lost_head && tight.contains(&index);
                    let blanks = if line.blanks.is_empty() { gap } else { line.blanks };
                    if !is_tight && (index == 0 || !merged.is_empty()) {
                        merged.push_str(blanks);
                    }
                    merged.push_str(line.text);
                    gap = "";
                }
                None => {}
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const BASE: &str =
        "# Shop\n\n## Commands\n\n- Test: `a`\n- Lint: `b`\n\n## Rules\n\n- Be brief.\n";

    #[test]
    fn refreshes_our_lines_around_peoples() {
        let current = BASE.replace("- Lint", "- Deploy: ask\n- Lint") + "\nMine.";
        let fresh = BASE.replace("`a`", "`c`").replace("- Lint: `b`\n", "");
        let merged = merge(&Mark::all(BASE), &current.replace('\n', "\r\n"), &fresh);
        let expected = fresh.replace("`c`\n", "`c`\n- Deploy: ask\n") + "\nMine.";
        assert_eq!(merged, expected.replace('\n', "\r\n"));
    }

    #[test]
    fn an_edited_or_deleted_line_is_not_brought_back() {
        let current = BASE.replace("`a`", "`mine`").replace("- Lint: `b`\n", "");
        let fresh = BASE.replace("`a`", "`c`").replace("`b`", "`d`");
        assert_eq!(merge(&Mark::all(BASE), &current, &fresh), current);
    }

    #[test]
    fn a_new_head_of_a_list_leaves_no_gap() {
        let fresh = BASE.replace("- Test", "- Install: `i`\n- Test");
        assert_eq!(merge(&Mark::all(BASE), BASE, &fresh), fresh);
        assert_eq!(merge(&Mark::all(&fresh), &fresh, BASE), BASE);
    }

    #[test]
    fn a_formatter_does_not_make_our_lines_peoples() {
        let formatted = BASE.replace("- ", "*   ");
        assert!(merge(&Mark::all(BASE), &formatted, &BASE.replace("`a`", "`c`")).contains("`c`"));
    }

    fn document(ids: &std::collections::BTreeSet<u8>) -> String {
        ids.iter()
            .map(|id| format!("{}- line {id}\n", if id % 4 == 0 { "\n" } else { "" }))
            .collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn keeps_every_line_of_peoples_and_settles(
            base in prop::collection::btree_set(0..20u8, 0..12),
            fresh in prop::collection::btree_set(0..20u8, 0..12),
            places in prop::collection::vec(0..30usize, 0..5),
        ) {
            let (base, fresh) = (document(&base), document(&fresh));
            let mut lines: Vec<_> = base.lines().map(str::to_owned).collect();
            for (number, place) in places.iter().enumerate() {
                lines.insert(place % (lines.len() + 1), format!("mine {number}"));
            }
            let current = lines.join("\n");
            let merged = merge(&Mark::all(&base), &current, &fresh);
            let only = |text: &str, start: &str| -> Vec<String> {
                text.lines().filter(|line| line.starts_with(start)).map(str::to_owned).collect()
            };
            prop_assert_eq!(only(&merged, "mine"), only(&current, "mine"));
            prop_assert_eq!(only(&merged, "- "), only(&fresh, "- "));
            prop_assert_eq!(merge(&Mark::all(&fresh), &merged, &fresh), merged);
        }
    }
}
