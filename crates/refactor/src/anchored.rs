//! An edit that is placed by the text around it, so that nobody has to read or resend the file.

use std::ops::Range;

use baba_repo::text::{self, with_unix_newlines};
use camino::Utf8Path;

use crate::{RefactorError, Refactoring};

const MAX_LISTED_LINES: usize = 5;

#[derive(Debug, Clone, Copy)]
pub struct Anchored<'a> {
    /// Text that stands once in the file. The edit is after it.
    pub after: Option<&'a str>,
    /// The edit is before this: its first place past `after`, or else its only one.
    pub before: Option<&'a str>,
    /// It stands once between the anchors. Without it, all between two anchors is replaced, and
    /// beside one anchor nothing is.
    pub old: Option<&'a str>,
    pub new: &'a str,
}

struct Haystack<'a> {
    file: &'a str,
    text: &'a str,
    newline: &'static str,
}

impl Haystack<'_> {
    fn as_saved(&self, given: &str) -> String {
        with_unix_newlines(given.to_owned()).replace('\n', self.newline)
    }

    /// Places that overlap count too, since either could be meant.
    fn all(&self, wanted: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let saved = self.as_saved(wanted);
        // A file with mixed line ends may have the other kind just here.
        let is_as_saved = self.text[within.clone()].contains(&saved);
        let wanted = if is_as_saved { saved } else { wanted.to_owned() };
        let mut from = within.start;
        std::iter::from_fn(move || {
            let at = from + self.text.get(from..within.end)?.find(&wanted)?;
            from = self.text.ceil_char_boundary(at + 1);
            Some(at..at + wanted.len())
        })
    }

    fn missing(&self, role: &str, within: &Range<usize>) -> RefactorError {
        let lines = [within.start, within.end].map(|at| text::line_at(self.text, at));
        let place = match within.len() == self.text.len() {
            true => self.file.to_owned(),
            false => format!("lines {} to {} of {}", lines[0], lines[1], self.file),
        };
        RefactorError::Refused {
            cause: format!("the text of `{role}` is not in {place}"),
            remedy: "copy it from the file as it is now, blanks included",
        }
    }

    fn only(
        &self,
        role: &str,
        wanted: &str,
        within: Range<usize>,
    ) -> Result<Range<usize>, RefactorError> {
        let found: Vec<_> = self.all(wanted, within.clone()).take(MAX_LISTED_LINES + 1).collect();
        match &found[..] {
            [] => Err(self.missing(role, &within)),
            [only] => Ok(only.clone()),
            several => {
                let lines = several.iter().take(MAX_LISTED_LINES);
                let lines: Vec<_> =
                    lines.map(|place| text::line_at(self.text, place.start).to_string()).collect();
                let more = if several.len() > lines.len() { " and more" } else { "" };
                Err(RefactorError::Refused {
                    cause: format!(
                        "the text of `{role}` is in {} more than once: at lines {}{more}",
                        self.file,
                        lines.join(", ")
                    ),
                    remedy: "make it longer, or narrow the place with `after` and `before`",
                })
            }
        }
    }
}

pub fn edit(root: &Utf8Path, file: &str, edit: Anchored<'_>) -> Result<Refactoring, RefactorError> {
    let Anchored { after, before, old, new } = edit;
    let given = [after, before, old];
    if given.iter().all(Option::is_none) || given.contains(&Some("")) {
        return Err(RefactorError::Input {
            cause: "the edit has no place".into(),
            remedy: "give `old`, `after` or `before`, and none of them empty",
        });
    }
    let (mut plan, mut text) = crate::open(root, file)?;
    let haystack = Haystack { file, text: &text, newline: text::newline(&text) };
    let whole = 0..text.len();
    let start = after.map(|anchor| haystack.only("after", anchor, whole.clone())).transpose()?;
    let start = start.map(|anchor| anchor.end);
    let end = before.map(|anchor| match start.map(|start| start..text.len()) {
        Some(rest) => {
            let first = haystack.all(anchor, rest.clone()).next();
            first.ok_or_else(|| haystack.missing("before", &rest))
        }
        None => haystack.only("before", anchor, whole),
    });
    let end = end.transpose()?.map(|anchor| anchor.start);
    let place = match old {
        Some(old) => haystack.only("old", old, start.unwrap_or(0)..end.unwrap_or(text.len()))?,
        None => start.or(end).unwrap_or(0)..end.or(start).unwrap_or(0),
    };
    let new = haystack.as_saved(new);
    text.replace_range(place, &new);
    plan.write(file, &text)?;
    Ok(Refactoring::of(plan))
}
