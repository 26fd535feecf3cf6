//! The way to a value: `a.b[0]."c.d"`, or the JSON Pointer `/a/b/0/c.d`.

use super::Fault;
use crate::RefactorError;

const MAX_STEPS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Step {
    /// In a list, a number or `-` is read as a place.
    Key(String),
    Index(usize),
    Append,
}

impl Step {
    /// The place in a list of this length. One past the end adds to it. `depth` is this step's.
    pub fn place(&self, length: usize, depth: usize) -> Result<usize, Fault> {
        let place = match self {
            Self::Index(index) => *index,
            Self::Append => length,
            Self::Key(key) if key == "-" => length,
            Self::Key(key) => key
                .parse()
                .map_err(|_| Fault::Path(depth, format!("is a list, and has no key `{key}`")))?,
        };
        let beyond = || Fault::Path(depth, format!("has {length} items, and no place {place}"));
        Some(place).filter(|place| *place <= length).ok_or_else(beyond)
    }

    pub fn key(&self, depth: usize) -> Result<&str, Fault> {
        match self {
            Self::Key(key) => Ok(key),
            _ => Err(Fault::Path(depth, "is not a list".into())),
        }
    }
}

pub(super) fn single_value(depth: usize) -> Fault {
    Fault::Path(depth, "is a single value, with nothing inside it".into())
}

/// Readers differ on which of two equal keys counts, so neither is changed.
pub(super) fn twice(depth: usize, key: &str) -> Fault {
    Fault::Path(depth, format!("has the key `{key}` twice"))
}

pub(super) fn parse(path: &str) -> Result<Vec<Step>, RefactorError> {
    let steps = match path.strip_prefix('/') {
        Some(pointer) => {
            let key = |part: &str| Step::Key(part.replace("~1", "/").replace("~0", "~"));
            Some(pointer.split('/').map(key).collect())
        }
        None => dotted(path.strip_prefix("$.").or(path.strip_prefix('.')).unwrap_or(path)),
    };
    steps.filter(|steps: &Vec<_>| (1..=MAX_STEPS).contains(&steps.len())).ok_or_else(|| {
        RefactorError::Input {
            cause: format!("`{path}` is not a path of 1 to {MAX_STEPS} steps"),
            remedy: "write it as a.b[0].c, with a key that holds a dot in quotes",
        }
    })
}

/// What stands in the quotes that open `text`, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    text[1..].split_once(quote)
}

fn dotted(mut rest: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let step;
        (step, rest) = if let Some(inside) = rest.strip_prefix('[') {
            match quoted(inside) {
                Some((key, rest)) => (Step::Key(key.into()), rest.strip_prefix(']')?),
                None => match inside.split_once(']')? {
                    ("", rest) => (Step::Append, rest),
                    (index, rest) => (Step::Index(index.parse().ok()?), rest),
                },
            }
        } else {
            let rest = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
            let (key, rest) = match rest.starts_with(['"', '\'']) {
                true => quoted(rest)?,
                false => Some(rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())))
                    .filter(|(key, _)| !key.is_empty())?,
            };
            (Step::Key(key.into()), rest)
        };
        steps.push(step);
    }
    Some(steps)
}

pub(super) fn show(steps: &[Step]) -> String {
    let part = |step: &Step| match step {
        Step::Key(key) if key.contains(['.', '[']) => format!(".\"{key}\""),
        Step::Key(key) => format!(".{key}"),
        Step::Index(index) => format!("[{index}]"),
        Step::Append => "[]".to_owned(),
    };
    match steps.iter().map(part).collect::<String>().trim_start_matches('.') {
        "" => "the top level".to_owned(),
        path => format!("`{path}`"),
    }
}
