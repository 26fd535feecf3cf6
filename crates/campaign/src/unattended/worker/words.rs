//! What the worker says for the record, on lines that begin with a mark.

use baba_board::clip;
use serde::{Deserialize, Serialize};

const MARKS: [&str; 3] = ["ASSUMPTION", "BLOCKED", "RATIONALE"];
const MOST_ASSUMPTIONS: usize = 10;
const SUMMARY_LINES: usize = 12;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::unattended) struct Words {
    /// The end of its last reply, without the marked lines.
    pub summary: String,
    pub assumptions: Vec<String>,
    pub blocked: Option<String>,
    pub rationale: Option<String>,
}

/// Models dress a line up as a list item, or in bold.
fn marked(line: &str, mark: &str) -> Option<String> {
    let rest = line.trim_start_matches(['-', '*', '#', '`', '_', ' ']).strip_prefix(mark)?;
    let text =
        rest.trim_start_matches(['*', '_']).strip_prefix(':')?.trim_start_matches(['*', '`', '_']);
    let is_empty =
        ["", "none", "no", "n/a"].contains(&&*text.trim().trim_end_matches('.').to_lowercase());
    (!is_empty).then(|| clip(&text.replace(char::is_control, " "), 400))
}

impl Words {
    pub fn of(said: &[String]) -> Self {
        let last = said.iter().rfind(|text| !text.trim().is_empty()).map_or("", String::as_str);
        let all = |mark| {
            said.iter().flat_map(|text| text.lines()).filter_map(move |line| marked(line, mark))
        };
        let mut assumptions = Vec::new();
        for assumption in all(MARKS[0]) {
            if assumptions.len() < MOST_ASSUMPTIONS && !assumptions.contains(&assumption) {
                assumptions.push(assumption);
            }
        }
        let is_plain = |line: &&str| {
            !line.trim().is_empty() && MARKS.iter().all(|mark| marked(line, mark).is_none())
        };
        let lines: Vec<_> = last.lines().filter(is_plain).collect();
        let summary = lines[lines.len().saturating_sub(SUMMARY_LINES)..]
            .join(" ")
            .replace(char::is_control, " ");
        Self {
            summary: clip(&summary, 1200),
            assumptions,
            blocked: last.lines().find_map(|line| marked(line, MARKS[1])),
            rationale: all(MARKS[2]).next_back(),
        }
    }
}
