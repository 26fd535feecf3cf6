//! Why a command stopped, and the way out. Libraries state facts; the hints live here.

use std::process::ExitCode;

use baba_repo::WalkError;
use baba_repo::settings::FormatError;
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
        Self { hint: hint_for(&error).map(str::to_owned), error, exit_code: 2 }
    }
}

fn hint_for(error: &anyhow::Error) -> Option<&'static str> {
    if error.is::<FormatError>() {
        return Some("correct the file and run again; nothing was changed");
    }
    Some(match error.downcast_ref::<WalkError>()? {
        WalkError::Open { .. } => "name a folder that exists, or run from inside the repository",
        WalkError::BadPattern(_) => "write it as a line of .gitignore, such as `generated/`",
    })
}
