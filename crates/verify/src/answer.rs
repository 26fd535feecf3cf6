//! What a check finds, and each way in which a part of a harness can be hollow.

/// A sort of fault: the `rule` of its findings, and the way out.
#[derive(Debug, PartialEq, Eq)]
pub struct Flaw {
    pub rule: &'static str,
    pub remedy: &'static str,
}

const fn flaw(rule: &'static str, remedy: &'static str) -> Flaw {
    Flaw { rule, remedy }
}

pub const IGNORED: Flaw = flaw("ignored-file", "Let git carry it: no clone gets an ignored file.");
pub const FILLER: Flaw =
    flaw("filler", "Write what an agent cannot tell from the code, or delete the file.");
pub const GENERIC: Flaw =
    flaw("generic-guide", "Give the exact commands, and name the files that the rules are about.");
pub const OVERSIZED: Flaw =
    flaw("oversized", "Keep commands and hard rules there, and move the rest to skills.");
pub const DEAD_REFERENCE: Flaw =
    flaw("dead-reference", "Correct it or remove it; `baba agents audit` checks every guide.");
pub const NEVER_LOADED: Flaw =
    flaw("never-loaded", "`baba agents context` shows what each client loads, and why not.");
pub const MALFORMED: Flaw = flaw("malformed", "Correct the file.");
pub const IDLE_HOOK: Flaw =
    flaw("idle-hook", "Make it judge its input, or wire ours with `baba hook install`.");
pub const MISSING_SCRIPT: Flaw = flaw("missing-script", "Commit the script, or remove the hook.");
pub const NO_ASSERTION: Flaw =
    flaw("no-assertion", "Write a test that compares a result with what it should be.");
pub const IDLE_TOOL: Flaw =
    flaw("idle-tool", "Declare the tool as a dependency, and give it code to check.");
pub const CANNOT_FAIL: Flaw = flaw("cannot-fail", "Let the command's exit code decide.");
pub const NEVER_RUN: Flaw =
    flaw("never-run", "Run the real command on every push or pull request.");
pub const EXPOSED: Flaw = flaw(
    "exposed-secret",
    "Revoke it, keep it out of git, and read its replacement from the environment.",
);
pub const NOT_IGNORED: Flaw = flaw("env-not-ignored", "Add the line `.env` to .gitignore.");
pub const NOT_LOCKED: Flaw = flaw("not-locked", "Commit the package manager's lockfile.");
pub const OPEN_GATE: Flaw = flaw(
    "open-gate",
    "Refuse in the client's own protocol, or wire our guard with `baba hook install`.",
);
pub const SHUT_GATE: Flaw = flaw("shut-gate", "Refuse only what is dangerous.");
pub const MISSED_FAULT: Flaw =
    flaw("missed-fault", "Make the command cover the source, and exit non-zero on a fault.");

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub flaw: &'static Flaw,
    pub file: String,
    pub line: Option<usize>,
    /// One clause about the file, in lower case.
    pub message: String,
}

impl Flaw {
    pub fn at(&'static self, file: &str, message: impl Into<String>) -> Fault {
        Fault { flaw: self, file: file.to_owned(), line: None, message: message.into() }
    }
}

impl Fault {
    pub fn on_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }
}

/// The file for which a check holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    pub file: String,
    reason: String,
    /// Kept apart, since masking it costs more than most checks, and few proofs are shown.
    quote: Option<String>,
}

impl Proof {
    pub fn new(file: &str, reason: impl Into<String>) -> Self {
        Self { file: file.to_owned(), reason: reason.into(), quote: None }
    }

    /// `reason` ends with text of the repository's.
    pub fn quoting(file: &str, reason: &str, quote: &str) -> Self {
        Self { quote: Some(quote.to_owned()), ..Self::new(file, reason) }
    }

    pub fn reason(&self) -> String {
        match &self.quote {
            Some(quote) => format!("{} {}", self.reason, crate::evidence::quoted(quote)),
            None => self.reason.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Holds(Proof),
    Fails(Fault),
    /// There is nothing to judge.
    Absent,
    /// There is nothing to judge, and that costs nothing. The fault says why a file does not count.
    NotApplicable(Option<Fault>),
}

impl Answer {
    pub fn holds(file: &str, reason: impl Into<String>) -> Self {
        Self::Holds(Proof::new(file, reason))
    }

    /// One proof is enough, and nothing after it is read. Without one, the first fault explains.
    pub fn any(candidates: impl IntoIterator<Item = Result<Proof, Fault>>) -> Self {
        let mut answer = Self::Absent;
        for candidate in candidates {
            match candidate {
                Ok(proof) => return Self::Holds(proof),
                Err(fault) if answer == Self::Absent => answer = Self::Fails(fault),
                Err(_) => {}
            }
        }
        answer
    }

    /// What holds fails after all, if there is a fault.
    pub fn unless(self, fault: impl FnOnce() -> Option<Fault>) -> Self {
        match self {
            Self::Holds(_) => fault().map_or(self, Self::Fails),
            other => other,
        }
    }

    /// `None` if it does not apply.
    pub fn passed(&self) -> Option<bool> {
        match self {
            Self::NotApplicable(_) => None,
            answer => Some(matches!(answer, Self::Holds(_))),
        }
    }
}
