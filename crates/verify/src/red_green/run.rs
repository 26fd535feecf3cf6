//! What one run of the tests says about each of them.

use baba_gates::Test;
use baba_repo::text::without_escapes;
use baba_repo::{failures, path};
use baba_sandbox::{Ending, Ran};

use super::change::TestFile;

/// After one of these, a test that is not named may not have run.
const CUT_SHORT: [&str; 8] = [
    "could not compile",
    "stopping after",
    "Interrupted:",
    "error TS",
    "COMPILATION ERROR",
    "while loading conftest",
    "bytes left out]",
    "to rerun pass",
];

pub struct Run {
    pub ran: Ran,
    failed: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Passed,
    /// The output names it, or its file, as failed.
    Failed,
    /// The run failed as a whole, as when nothing compiles.
    Stopped,
}

fn has_word(text: &str, word: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |(at, _): (usize, _)| {
        !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
    };
    !word.is_empty() && text.match_indices(word).any(is_whole)
}

impl Run {
    pub fn new(mut ran: Ran) -> Self {
        ran.output = without_escapes(&ran.output);
        let failed = failures::named(&ran.output).into_iter().map(str::to_owned).collect();
        Self { ran, failed }
    }

    pub fn passed(&self) -> bool {
        self.ran.ending == Ending::Exit(0)
    }

    fn names(&self, file: &TestFile, test: &Test) -> bool {
        // A title with a placeholder is printed with a value in its place.
        let fixed = test.name.split(['%', '$']).next().unwrap_or_default().trim_end();
        let is_title = !file.path.ends_with(".py")
            && !file.path.ends_with(".rs")
            && !file.path.ends_with(".go");
        self.failed.iter().any(|failure| {
            let is_elsewhere = failure
                .split_once(".py::")
                .is_some_and(|(module, _)| !file.path.ends_with(&format!("{module}.py")));
            let is_named = match is_title && fixed == test.name {
                // One title may be the start of another.
                true => failure.trim_end_matches(':').ends_with(fixed) && has_word(failure, fixed),
                false => has_word(failure, fixed),
            };
            is_named && !is_elsewhere
        })
    }

    /// Whether the runner gave up on the whole file, or on its Go package.
    fn names_file(&self, file: &TestFile) -> bool {
        let name = path::name(&file.path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let is_about_file = |failure: &String| match path::extension(name) {
            "go" => failure.ends_with(" failed]") || self.ran.output.contains("\npanic: "),
            "py" => {
                has_word(failure, stem)
                    && (failure.ends_with(".py")
                        || failure.contains("_FailedTest")
                        || failure.contains("setUp"))
            }
            "rs" => false,
            _ => has_word(failure, stem),
        };
        self.failed.iter().any(is_about_file)
    }

    /// `None` stands for the whole file.
    pub fn saw(&self, file: &TestFile, test: Option<&Test>) -> Seen {
        let is_cut_short = CUT_SHORT.iter().any(|sign| self.ran.output.contains(sign))
            && !self.ran.output.contains(" target failed:")
            && !self.ran.output.contains(" targets failed:");
        match test {
            _ if self.passed() => Seen::Passed,
            None => Seen::Stopped,
            Some(test) if self.names(file, test) => Seen::Failed,
            Some(test) if self.lists_as_passed(test) => Seen::Passed,
            _ if is_cut_short || self.failed.is_empty() => Seen::Stopped,
            // Another of its tests ran, so the file was loaded.
            _ if file.all.iter().any(|other| self.names(file, other))
                && !self.ran.output.contains("\npanic: ") =>
            {
                Seen::Passed
            }
            _ if self.names_file(file) => Seen::Failed,
            _ => Seen::Passed,
        }
    }

    /// Cargo lists every test that it runs.
    pub fn lists_as_passed(&self, test: &Test) -> bool {
        let endings =
            [format!("{} ... ok", test.name), format!("{} - should panic ... ok", test.name)];
        self.ran.output.lines().any(|line| {
            endings.iter().any(|ending| line.ends_with(ending) && has_word(line, &test.name))
        })
    }
}
