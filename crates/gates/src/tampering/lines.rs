//! Where a line of the old text stood, in the new one.

use std::collections::HashMap;
use std::ops::Range;

pub struct LineMap {
    /// The start of each old line, and the index of the new line that is now there.
    places: Vec<(usize, usize)>,
    /// The new lines that are not blank, less their indentation.
    lines: Vec<Range<usize>>,
}

fn filled_lines(text: &str) -> Vec<(usize, &str)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line)).collect()
}

/// The index of each line that occurs once.
fn unique<'t>(lines: &[(usize, &'t str)]) -> HashMap<&'t str, Option<usize>> {
    let mut indexes = HashMap::new();
    for (index, (_, line)) in lines.iter().enumerate() {
        indexes.entry(*line).and_modify(|index| *index = None).or_insert(Some(index));
    }
    indexes
}

impl LineMap {
    /// Lines that occur once on each side are anchors, and the rest follow them in step.
    pub fn between(before: &str, after: &str) -> Self {
        let (old, new) = (filled_lines(before), filled_lines(after));
        let (old_indexes, new_indexes) = (unique(&old), unique(&new));
        let (mut places, mut next) = (Vec::new(), 0);
        for (start, line) in &old {
            let anchor = old_indexes
                .get(line)
                .copied()
                .flatten()
                .and(new_indexes.get(line).copied().flatten());
            next = anchor.unwrap_or(next);
            places.push((*start, next));
            next += usize::from(new.get(next).is_some_and(|(_, same)| same == line));
        }
        Self { places, lines: new.iter().map(|(start, line)| *start..start + line.len()).collect() }
    }

    /// The line that has taken the place of the one that holds `offset`, or else the last.
    pub fn place_of(&self, offset: usize) -> Range<usize> {
        let old = self.places.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
        let line = self.places.get(old).and_then(|(_, new)| self.lines.get(*new));
        line.or(self.lines.last()).cloned().unwrap_or(0..0)
    }
}
