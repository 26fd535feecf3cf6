//! Sets one value in a JSON, TOML or YAML file. Every other byte stays.

mod json;
mod steps;
mod toml;
mod value;
mod yaml;
mod yaml_tree;

use baba_repo::settings::FormatError;
use baba_repo::text::{self, with_unix_newlines};
use baba_repo::{path, secret};
use camino::Utf8Path;

use self::value::Given;
pub use self::value::Reading;
use crate::{RefactorError, Refactoring};

/// A tree that keeps the layout takes up to seventy times the text's size.
const MAX_BYTES: usize = 16 << 20;
/// Files that are JSON, though their names do not say so.
const JSON_NAMES: [&str; 5] = [".babelrc", ".eslintrc", ".jshintrc", ".prettierrc", ".swcrc"];

pub struct Assignment<'a> {
    /// Such as `jobs.test.steps[0].run`, or a JSON Pointer.
    pub path: &'a str,
    pub value: &'a str,
    pub reading: Reading,
    /// Which of a YAML file's documents, from 1.
    pub document: Option<usize>,
}

/// What is wrong in a file whose name the caller knows.
enum Fault {
    Syntax {
        line: usize,
        cause: String,
    },
    /// With how many steps of the path were sound.
    Path(usize, String),
    Other {
        cause: String,
        remedy: &'static str,
    },
}

pub fn set(
    root: &Utf8Path,
    file: &str,
    assignment: &Assignment<'_>,
) -> Result<Refactoring, RefactorError> {
    let steps = steps::parse(assignment.path)?;
    let given = Given::new(assignment.value, assignment.reading)?;
    let (mut plan, saved) = crate::open(root, file)?;
    let text = with_unix_newlines(saved.clone());
    let edited = match path::extension(file).to_ascii_lowercase().as_str() {
        _ if text.len() > MAX_BYTES => Err(Fault::Other {
            cause: format!("it is larger than {} MiB", MAX_BYTES >> 20),
            remedy: "change it with an anchored edit",
        }),
        "yaml" | "yml" => yaml::set(&text, &steps, &given, assignment.document),
        _ if assignment.document.is_some() => Err(Fault::Other {
            cause: "it is not YAML, so it has no documents to choose from".into(),
            remedy: "leave the document's number out",
        }),
        "toml" => toml::set(&text, &steps, &given),
        "json" | "jsonc" | "code-workspace" | "webmanifest" => json::set(&text, &steps, &given),
        _ if JSON_NAMES.contains(&path::name(file)) => json::set(&text, &steps, &given),
        _ if path::name(file) == "Pipfile" => toml::set(&text, &steps, &given),
        _ => Err(Fault::Other {
            cause: "its name does not say that it is JSON, TOML or YAML".into(),
            remedy: "change it with an anchored edit",
        }),
    };
    let edited = edited.map_err(|fault| match fault {
        Fault::Syntax { line, cause } => {
            FormatError { line: Some(line), ..FormatError::of(file, secret::mask(&cause)) }.into()
        }
        Fault::Path(sound, cause) => RefactorError::Input {
            cause: format!("{file}: {} {cause}", steps::show(&steps[..sound])),
            remedy: "check the path against the file; lists count from 0, and `[]` adds to one",
        },
        Fault::Other { cause, remedy } => {
            RefactorError::Input { cause: format!("{file}: {cause}"), remedy }
        }
    })?;
    if edited != text {
        plan.write(file, &with_line_ends_of(&saved, &edited))?;
    }
    Ok(Refactoring::of(plan))
}

/// The lines before and after the change keep their own ends, and the rest get the usual ones.
fn with_line_ends_of(saved: &str, edited: &str) -> String {
    if !saved.contains('\n') && saved.contains('\r') {
        return edited.replace('\n', "\r");
    }
    let old: Vec<_> = saved.split_inclusive('\n').collect();
    let new: Vec<_> = edited.split_inclusive('\n').collect();
    let is_same = |(old, new): &(&&str, &&str)| {
        old == new || old.strip_suffix("\r\n").is_some_and(|it| Some(it) == new.strip_suffix('\n'))
    };
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let middle = new[head..new.len() - tail].concat().replace('\n', text::newline(saved));
    [old[..head].concat(), middle, old[old.len() - tail..].concat()].concat()
}
