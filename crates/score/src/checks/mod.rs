//! The checks: a module for each dimension, and in it a row for each check.

pub mod ci;
pub mod classic;
pub mod context;
pub mod hooks;
pub mod hygiene;
mod mcp;
pub mod sensors;
mod signal;
pub mod skills;

pub use self::mcp::key_words;
use crate::artefact::{Artefact, Kind};
use crate::assessment::Warning;
use crate::tree::Tree;

/// The checks that find exposed credentials. No setting turns them off.
pub const LEAK_CHECKS: &[&str] = &["HYG-03", "HYG-04", "HYG-06"];

/// How many names or faults the evidence spells out.
const SHOWN: usize = 3;

pub struct Check {
    pub id: &'static str,
    pub title: &'static str,
    pub points: u32,
    pub effort: Effort,
    /// An earlier check of the same dimension, without which this one cannot pass.
    pub needs: Option<&'static str>,
    pub remediation: &'static str,
    pub run: fn(&Tree<'_>) -> Outcome,
}

/// The work of closing a check honestly by hand, once what it needs is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Slight = 1,
    Moderate = 2,
    /// It changes the code, or is not the developer's alone to decide.
    Heavy = 5,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    NotApplicable,
}

pub struct Outcome {
    pub status: Status,
    pub evidence: String,
    pub files: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// A file, and the rest of a sentence that says what is wrong with it.
type Fault<'a> = (&'a str, String);

impl Outcome {
    fn pass(evidence: impl Into<String>) -> Self {
        let (files, warnings) = (Vec::new(), Vec::new());
        Self { status: Status::Passed, evidence: evidence.into(), files, warnings }
    }

    /// `file` is at fault, or is the one to create.
    fn fail(evidence: impl Into<String>, file: &str) -> Self {
        Self::fail_in(evidence, vec![file.to_owned()])
    }

    fn fail_in(evidence: impl Into<String>, files: Vec<String>) -> Self {
        Self { status: Status::Failed, files, ..Self::pass(evidence) }
    }

    fn not_applicable(evidence: impl Into<String>) -> Self {
        Self { status: Status::NotApplicable, ..Self::pass(evidence) }
    }

    /// Passes if there is no fault.
    fn unless<'a>(
        faults: impl IntoIterator<Item = Fault<'a>>,
        otherwise: impl Into<String>,
    ) -> Self {
        let (files, sentences): (Vec<_>, Vec<_>) = faults
            .into_iter()
            .map(|(file, rest)| (file.to_owned(), format!("{file} {rest}")))
            .unzip();
        if files.is_empty() {
            return Self::pass(otherwise);
        }
        Self::fail_in(format!("{}.", few(&sentences, "; ")), files)
    }

    fn found(paths: &[&str]) -> Self {
        Self::pass(format!("Found {}.", few(paths, ", ")))
    }
}

fn few(items: &[impl AsRef<str>], separator: &str) -> String {
    let shown: Vec<_> = items.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(separator),
        more => format!("{}{separator}and {more} more", shown.join(separator)),
    }
}

/// The artefacts of one kind. Every check about them fails if there is none.
struct Group {
    kind: Kind,
    noun: &'static str,
    /// Where the first one could go.
    example: &'static str,
}

impl Group {
    fn exists(&self, tree: &Tree<'_>) -> Outcome {
        let paths: Vec<_> = tree.artefacts(self.kind).iter().map(|file| file.path).collect();
        if paths.is_empty() {
            return Outcome::fail(format!("There is no {}.", self.noun), self.example);
        }
        Outcome::found(&paths)
    }

    /// Passes if `fault` finds nothing in any of them, each of which then has this `virtue`.
    fn each(
        &self,
        tree: &Tree<'_>,
        virtue: &str,
        fault: impl Fn(&Artefact<'_>) -> Option<String>,
    ) -> Outcome {
        let files = tree.artefacts(self.kind);
        if files.is_empty() {
            return self.exists(tree);
        }
        let faults = files.iter().filter_map(|file| {
            let fault = fault(file)?;
            Some((file.path, tree.obstacle(file.path).map_or(fault, str::to_owned)))
        });
        Outcome::unless(faults, format!("Every {} {virtue}.", self.noun))
    }
}

/// Passes on one of `names`. Otherwise it points out a file that starts with one of `stems`.
fn root_file(tree: &Tree<'_>, names: &[&'static str], stems: &[&str]) -> Outcome {
    if let Some(name) = tree.first_of(names) {
        return Outcome::found(&[name]);
    }
    let wanted = names.join(", ");
    match tree.lookalike(stems) {
        Some(other) => Outcome::fail(
            format!("Found {other}, but only the exact name counts: {wanted}."),
            other,
        ),
        None => Outcome::fail(format!("The root has no {}.", names[0]), names[0]),
    }
}
