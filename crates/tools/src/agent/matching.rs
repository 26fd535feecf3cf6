//! Finds the one place that an edit means. It forgives blanks and typography, and never guesses by
//! likeness. Every byte outside that place stays.

use std::fmt;

use baba_gates::mask_tokens;
use baba_repo::text::{line_at, newline};

use crate::reply::shorten;

const MAX_LISTED: usize = 10;
const MAX_CLOSEST_LINES: usize = 20;

#[derive(Debug, PartialEq)]
pub(super) enum Miss {
    /// The lines, numbered, that are most like what was asked for.
    Nowhere(Vec<String>),
    /// The lines at which it stands.
    Several(Vec<usize>),
    /// The lines are there, but nest in another way.
    Indentation(usize),
    Masked,
}

/// What two lines must share to match, from the strictest.
const LADDER: [fn(&str) -> String; 4] = [
    |line| line.trim_end().to_owned(),
    |line| line.trim().to_owned(),
    plain,
    // The model is shown a secret only as a mask.
    |line| plain(&mask_tokens(line)),
];

fn plain(line: &str) -> String {
    let fold = |c| match c {
        '‘' | '’' | '‚' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '‑' | '‒' | '–' | '—' | '−' => '-',
        other => other,
    };
    line.split_whitespace().collect::<Vec<_>>().join(" ").chars().map(fold).collect()
}

pub(super) fn replace(text: &str, old: &str, new: &str) -> Result<String, Miss> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    let usual = newline(text);
    let as_saved = old.replace('\n', usual);
    // In a file with mixed line ends, only whole lines show every place.
    let is_mixed = old.contains('\n')
        && text.contains("\r\n")
        && text.matches("\r\n").count() < text.matches('\n').count();
    let places = occurrences(text, &as_saved);
    let by_line = || by_lines(text, &old, &new);
    match places[..] {
        [_] if is_mixed && let Err(Miss::Several(lines)) = by_line() => Err(Miss::Several(lines)),
        [at] if !splits_indent(text, at, &old, &new) => {
            Ok([&text[..at], &new.replace('\n', usual), &text[at + as_saved.len()..]].concat())
        }
        [at] => by_line().or_else(|_| {
            Ok([&text[..at], &new.replace('\n', usual), &text[at + as_saved.len()..]].concat())
        }),
        [] => by_line(),
        _ => Err(Miss::Several(places.iter().map(|at| line_at(text, *at)).collect())),
    }
}

/// Overlapping ones too, and no more than are listed.
fn occurrences(text: &str, wanted: &str) -> Vec<usize> {
    let after = |at: &usize| {
        let from = text.ceil_char_boundary(at + 1);
        text[from..].find(wanted).map(|found| from + found)
    };
    std::iter::successors(text.find(wanted), after).take(MAX_LISTED + 1).collect()
}

/// Whether one line was quoted with too little indentation, which the new lines then lack as well.
/// What is appended to it, or follows a blank line, may well be meant for an outer level.
fn splits_indent(text: &str, at: usize, old: &str, new: &str) -> bool {
    let lead = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
    let mut further = new.lines().skip(1).take_while(|line| !line.trim().is_empty());
    !lead.is_empty()
        && !new.starts_with(old.trim_end())
        && lead.trim().is_empty()
        && old.trim_end().lines().count() == 1
        && further.any(|line| !line.starts_with(lead))
}

fn by_lines(text: &str, old: &str, new: &str) -> Result<String, Miss> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut old_lines, mut new_lines): (Vec<_>, Vec<_>) =
        (old.lines().collect(), new.lines().collect());
    trim_blank_ends(&mut old_lines, &mut new_lines);
    for key in LADDER.iter().filter(|_| !old_lines.is_empty()) {
        let wanted: Vec<_> = old_lines.iter().map(|line| key(line)).collect();
        let keys: Vec<_> = lines.iter().map(|line| key(line)).collect();
        let starts = keys.windows(wanted.len()).enumerate().filter(|(_, window)| *window == wanted);
        match starts.map(|(start, _)| start).take(MAX_LISTED + 1).collect::<Vec<_>>()[..] {
            [] => {}
            [start] => {
                let end = start + wanted.len();
                let middle = rewrite(&lines[start..end], &old_lines, &new_lines, newline(text));
                let middle = middle.map_err(|miss| miss.unwrap_or(Miss::Indentation(start + 1)))?;
                return Ok(lines[..start].concat() + &middle + &lines[end..].concat());
            }
            ref several => return Err(Miss::Several(several.iter().map(|at| at + 1).collect())),
        }
    }
    Err(Miss::Nowhere(closest(&lines, &old_lines)))
}

fn trim_blank_ends(old: &mut Vec<&str>, new: &mut Vec<&str>) {
    let is_blank = |line: &mut &str| line.trim().is_empty();
    for _ in 0..2 {
        while old.pop_if(is_blank).is_some() {
            new.pop_if(is_blank);
        }
        old.reverse();
        new.reverse();
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `new` in the file's indentation and line ends. A line that the edit only repeats keeps its bytes.
fn rewrite(
    found: &[&str],
    old: &[&str],
    new: &[&str],
    usual: &str,
) -> Result<String, Option<Miss>> {
    let filled = old.iter().zip(found).filter(|(line, _)| !line.trim().is_empty());
    let mut levels: Vec<_> = filled.map(|(said, real)| (indent(said), indent(real))).collect();
    levels.sort_by_key(|(said, real)| (said.len(), real.len()));
    levels.dedup();
    if !levels.is_sorted_by(|a, b| a.0.len() < b.0.len() && a.1.len() < b.1.len()) {
        return Err(None);
    }
    let ending =
        |line: &str| ["\r\n", "\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or("");
    let own = Some(ending(found[0])).filter(|end| !end.is_empty()).unwrap_or(usual);
    let has_mask =
        old.iter().zip(found).any(|(said, real)| said.contains("****") && !real.contains("****"));
    let (mut text, mut next) = (String::new(), 0);
    for line in new {
        match old[next..].iter().position(|said| said == line).map(|at| next + at) {
            Some(at) => {
                text += found[at];
                text += if ending(found[at]).is_empty() { own } else { "" };
                next = at + 1;
            }
            None if has_mask && line.contains("****") => return Err(Some(Miss::Masked)),
            None if line.trim().is_empty() => text += own,
            None => {
                text +=
                    &[&reindent(indent(line), &levels), line.trim_start_matches([' ', '\t']), own]
                        .concat()
            }
        }
    }
    if found.last().is_some_and(|last| ending(last).is_empty()) {
        text.truncate(text.len() - ending(&text).len());
    }
    Ok(text)
}

/// `levels` pairs the model's indentation with the file's, from the shallowest.
fn reindent(said: &str, levels: &[(&str, &str)]) -> String {
    let Some(first) = levels.first() else { return said.to_owned() };
    let (base, real) = levels.iter().rfind(|(level, _)| level.len() <= said.len()).unwrap_or(first);
    let (last_said, last_real) = levels.last().unwrap_or(first);
    let has_tabs = |indent: &str| indent.contains('\t');
    // How many of the model's characters make how many of the file's.
    let (theirs, ours) = match (last_said.len() - first.0.len(), last_real.len() - first.1.len()) {
        (0, _) if has_tabs(last_real) && !has_tabs(said) => (4, 1),
        (0, _) if has_tabs(said) && !last_real.is_empty() && !has_tabs(last_real) => (1, 4),
        (0, _) => (1, 1),
        steps => steps,
    };
    let change = said.len().abs_diff(base.len()) * ours;
    if said.len() < base.len() {
        return real[..real.len().saturating_sub(change.div_ceil(theirs))].to_owned();
    }
    let unit = last_real.chars().chain(said.chars()).next().unwrap_or(' ');
    real.chars().chain(std::iter::repeat_n(unit, change.div_ceil(theirs))).collect()
}

/// The stretch of the file that shares most lines with `old`, or else holds the line most like its longest.
fn closest(lines: &[&str], old: &[&str]) -> Vec<String> {
    let old = &old[..old.len().min(MAX_CLOSEST_LINES)];
    let shared = |start: &usize| {
        let same =
            old.iter().zip(&lines[*start..]).filter(|(said, real)| said.trim() == real.trim());
        same.map(|(said, _)| said.trim().len()).sum::<usize>()
    };
    let alike = || {
        let (offset, longest) = old.iter().enumerate().max_by_key(|(_, line)| line.trim().len())?;
        let likeness =
            |line: &str| strsim::sorensen_dice(&shorten(longest, 200), &shorten(line, 200));
        let scores = lines.iter().map(|line| likeness(line)).enumerate();
        let (at, score) = scores.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (score >= 0.5).then_some(at.saturating_sub(offset))
    };
    let start =
        (0..lines.len()).rev().max_by_key(shared).filter(|start| shared(start) > 3).or_else(alike);
    let shown =
        start.into_iter().flat_map(|start| lines.iter().enumerate().skip(start).take(old.len()));
    shown.map(|(at, line)| format!("{}\t{}", at + 1, shorten(line.trim_end(), 500))).collect()
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nowhere(lines) if lines.is_empty() => {
                write!(f, "nothing in it is like `old`. Read it again.")
            }
            Self::Nowhere(lines) => {
                write!(f, "`old` is not in it. The closest is:\n{}", lines.join("\n"))
            }
            Self::Several(lines) => {
                let listed: Vec<_> = lines.iter().take(MAX_LISTED).map(usize::to_string).collect();
                let more = if lines.len() > MAX_LISTED { " and more" } else { "" };
                write!(
                    f,
                    "`old` stands at lines {}{more}. Add lines around it to single one out.",
                    listed.join(", ")
                )
            }
            Self::Indentation(line) => {
                write!(
                    f,
                    "`old` stands at line {line}, but nested differently. Read those lines again."
                )
            }
            Self::Masked => write!(
                f,
                "**** stands for a secret, which `new` would overwrite. Leave that line as it is, or take the secret out."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_are_forgiven_and_the_rest_keeps_its_bytes() {
        let cases = [
            ("a\r\nb\r\nc", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc"),
            ("a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nb\nz", "a\r\nb\nz\r\nd\n"),
            ("one  \ntwo\t\n", "one\ntwo\n", "one\n2\n", "one  \n2\n"),
            (
                "if a:\n    b\n    c",
                "b\nc",
                "b\nif d:\n    c",
                "if a:\n    b\n    if d:\n        c",
            ),
            (
                "f {\n\tif a {\n\t\tb\n\t}\n}\n",
                "    if a {\n        b",
                "    if a {\n        if c {\n            b }",
                "f {\n\tif a {\n\t\tif c {\n\t\t\tb }\n\t}\n}\n",
            ),
            (
                "def f():\n    return 1\n",
                "return 1",
                "x = 1\nreturn x",
                "def f():\n    x = 1\n    return x\n",
            ),
            (
                "def f():\n    return 1\n",
                "return 1",
                "x = 1\n    return x",
                "def f():\n    x = 1\n    return x\n",
            ),
            (
                "say “hi” – now\nend\n",
                "say \"hi\" - now\nend",
                "say \"hi\" - now\nstop",
                "say “hi” – now\nstop\n",
            ),
            ("def f():\n  x\n", "x\n", "y\n\ndef g():\n  z\n", "def f():\n  y\n\ndef g():\n  z\n"),
            ("def f():\n  x\n", "x", "x\nf()", "def f():\n  x\nf()\n"),
            ("a\n  b\nc\n", "\n\nb  \n\n", "", "a\nc\n"),
        ];
        for (text, old, new, wanted) in cases {
            assert_eq!(replace(text, old, new).as_deref(), Ok(wanted), "{text:?}");
        }
    }

    #[test]
    fn an_edit_that_could_mean_two_places_or_none_is_refused() {
        assert_eq!(replace("aaa", "aa", "b"), Err(Miss::Several(vec![1, 1])));
        assert_eq!(replace(" a\n b\n\ta\n\tb\n", "a\nb", "c"), Err(Miss::Several(vec![1, 3])));
        assert_eq!(replace("a\nb\na\r\nb\n", "a\nb", "c"), Err(Miss::Several(vec![1, 3])));
        assert_eq!(replace("if a:\n  b\nc\n", "if a:\n  b\n  c", "d"), Err(Miss::Indentation(1)));
        let closest = Miss::Nowhere(vec!["2\treturn total_price".into()]);
        assert_eq!(replace("x\nreturn total_price\n", "return total_prise", "y"), Err(closest));
        assert_eq!(replace("a\n", " \n", "b"), Err(Miss::Nowhere(Vec::new())));
    }
}
