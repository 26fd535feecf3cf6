//! Why a command stopped, and the way out. Libraries state facts; the hints live here.

use std::process::ExitCode;

use baba_board::BoardError;
use baba_harness::FixError;
use baba_repo::git::GitError;
use baba_repo::settings::FormatError;
use baba_repo::{PlanError, WalkError};
use baba_score::ConfigError;
use serde::Serialize;

use crate::ui::Ui;

pub struct Failure {
    error: anyhow::Error,
    hint: Option<String>,
    exit_code: u8,
}

impl Failure {
    /// Bad usage or input: exit 2.
    pub fn input(message: impl Into<String>) -> Self {
        Self { error: anyhow::Error::msg(message.into()), hint: None, exit_code: 2 }
    }

    /// A request that was understood and not granted: exit 1.
    pub fn refusal(message: impl Into<String>) -> Self {
        Self { exit_code: 1, ..Self::input(message) }
    }

    /// Ctrl-C, with the shell's usual code for it.
    pub fn interrupted() -> Self {
        Self { exit_code: 130, ..Self::input("interrupted") }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn report(self, ui: &Ui, command: &str) -> ExitCode {
        #[derive(Serialize)]
        struct Report<'a> {
            status: &'a str,
            command: &'a str,
            message: &'a str,
            hint: Option<&'a str>,
        }
        let (message, hint) = (&format!("{:#}", self.error), self.hint.as_deref());
        ui.error(message, hint);
        if ui.wants_json() {
            // If stdout itself is what failed, stderr has already said so.
            let _ = ui.json(&Report { status: "error", command, message, hint });
        }
        ExitCode::from(self.exit_code)
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        if let Some(cause) = error.downcast_ref::<BoardError>() {
            let is_refusal = matches!(cause, BoardError::Refused(_) | BoardError::Locked(_));
            let hint = Some(cause.remedy().to_owned());
            return Self { hint, exit_code: if is_refusal { 1 } else { 2 }, error };
        }
        let plan_error = match error.downcast_ref() {
            Some(FixError::Plan(cause)) => Some(cause),
            _ => error.downcast_ref(),
        };
        let is_refusal =
            matches!(plan_error, Some(PlanError::EditedSince(_) | PlanError::Changed(_)));
        let hint = plan_error.map(plan_hint).or_else(|| input_hint(&error));
        Self { hint: hint.map(str::to_owned), exit_code: if is_refusal { 1 } else { 2 }, error }
    }
}

fn plan_hint(error: &PlanError) -> &'static str {
    match error {
        PlanError::Changed(_) => "run the command again",
        PlanError::EditedSince(_) => {
            "move those files aside or revert your edits, then run `baba fix --undo` again"
        }
        PlanError::Outside(_) | PlanError::Unusable { .. } => {
            "replace it with a regular file, or leave that part out with --skip"
        }
        PlanError::Io { .. } => {
            "check its permissions and the free space; `baba fix --undo` takes back anything left half done"
        }
        PlanError::StateIsLink => "remove .matryoshka and run again",
        PlanError::StateIsTracked => {
            "run `git rm -r .matryoshka`: it only holds a report and the undo journal"
        }
        PlanError::Journal { .. } => "remove that folder to give up undoing its run",
    }
}

fn input_hint(error: &anyhow::Error) -> Option<&'static str> {
    if matches!(error.downcast_ref(), Some(FixError::Ledger(_))) {
        return Some("restore it from git; in a merge conflict, take either side");
    }
    if let Some(error) = error.downcast_ref::<GitError>() {
        return Some(match error {
            GitError::UnknownRevision(_) => {
                "name a branch, tag or commit; a shallow clone may have to fetch it first"
            }
            _ => "--staged and --since need git, and a git repository",
        });
    }
    if error.is::<FormatError>() || error.is::<ConfigError>() {
        return Some("correct the file and run again; nothing was changed");
    }
    Some(match error.downcast_ref::<WalkError>()? {
        WalkError::Open { .. } => "name a folder that exists, or run from inside the repository",
        WalkError::BadPattern(_) => "write it as a line of .gitignore, such as `generated/`",
    })
}
