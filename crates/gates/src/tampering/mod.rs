//! Changes that weaken tests while the code that they test remains.

mod lines;
mod modules;
mod pairing;
mod removed;
mod report;
mod version;
mod weakening;
mod words;

use baba_syntax::ParseError;
use rayon::prelude::*;

use self::pairing::Pairing;
use self::removed::Removed;
use self::report::Report;
use self::version::Version;
use self::weakening::Gains;
use crate::{Options, Violation};

/// A renamed file is a deletion and an addition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    /// Its present path, or the old one if it is deleted.
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tampered {
    /// An index into the changes.
    pub change: usize,
    /// Whether the violation's offsets are in `before`, as for a deleted file, and not in `after`.
    pub is_in_before: bool,
    pub violation: Violation,
}

/// Both sides of a change. A side that does not exist is empty.
struct Sides<'a> {
    change: &'a FileChange,
    before: Version<'a>,
    after: Version<'a>,
}

/// `changes` has every changed source file, production code included. A file that cannot be parsed
/// within the limits is not judged, and is returned with the reason.
pub fn check(
    changes: &[FileChange],
    options: &Options,
) -> (Vec<Tampered>, Vec<(usize, ParseError)>) {
    let read: Vec<_> = changes.par_iter().map(|change| Sides::read(change, options)).collect();
    let (mut files, mut failures) = (Vec::new(), Vec::new());
    for (index, (sides, change)) in read.into_iter().zip(changes).enumerate() {
        files.push(sides.unwrap_or_else(|error| {
            failures.push((index, error));
            Sides { change, before: Version::default(), after: Version::default() }
        }));
    }
    if files.iter().all(|file| file.before.tests.is_empty() && file.after.tests.is_empty()) {
        return (modules::undeclared(&files), failures);
    }
    let (pairing, removed, gains) = (Pairing::of(&files), Removed::of(&files), Gains::of(&files));
    let mut report = Report::new(&files);
    for (old, new) in &pairing.pairs {
        if let Some(fault) = weakening::between(old, new, &gains, &removed) {
            report.weakened(new, fault);
        }
    }
    for old in &pairing.lost {
        if !removed.explains_loss(old, &files[old.file]) && !gains.hold_all_of(old) {
            report.deleted(old);
        }
    }
    report.focused(&pairing);
    ([report.finish(), modules::undeclared(&files)].concat(), failures)
}

impl<'a> Sides<'a> {
    fn read(change: &'a FileChange, options: &'a Options) -> Result<Self, ParseError> {
        let side = |text: &'a Option<String>| {
            Version::read(&change.path, text.as_deref().unwrap_or_default(), options)
        };
        Ok(Self { change, before: side(&change.before)?, after: side(&change.after)? })
    }
}
