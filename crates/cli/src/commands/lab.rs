//! What `scan --verify` and `wrap --red-green` need to run the repository's code: the user's sandbox.

use std::time::Duration;

use baba_harness::{Survey, Workspace};
use baba_repo::Home;
use baba_sandbox::Confinement;
use baba_verify::{Lab, Subject, TrialError};
use camino::Utf8Path;

use crate::failure::Failure;
use crate::ui::{self, DIM, Ui};

pub struct Limits {
    pub confinement: Option<Confinement>,
    pub seconds: u64,
    pub is_quiet: bool,
}

pub fn subject<'a>(survey: &'a Survey<'_>) -> Subject<'a> {
    Subject { snapshot: survey.snapshot, settings: survey.settings, profile: &survey.profile }
}

pub fn with<T>(
    root: &Utf8Path,
    limits: &Limits,
    ui: &Ui,
    work: impl FnOnce(&Lab<'_>) -> Result<T, TrialError>,
) -> Result<T, Failure> {
    let home = Home::from_env();
    let mut workspace = Workspace::open(root, root.to_owned(), home.clone());
    if let Some(error) = workspace.unread.pop() {
        return Err(error.into());
    }
    let cancel = super::run::cancellation()?;
    let lab = Lab {
        home: home.as_ref(),
        settings: &workspace.user.agent,
        confinement: limits.confinement,
        timeout: Duration::from_secs(limits.seconds),
        is_secret: &|file| workspace.policy.withholds(file, &workspace.place),
        cancel: &cancel,
        progress: &|step| {
            if !limits.is_quiet {
                ui.note(&ui::paint(DIM, step));
            }
        },
    };
    work(&lab).map_err(|error| match error {
        TrialError::Cancelled => Failure::interrupted(),
        TrialError::Git(cause) => cause.into(),
        TrialError::Copy { .. } => Failure::from(error)
            .hint("check its permissions, and the free space in your cache folder"),
        TrialError::Remote(_) => Failure::from(error).hint("leave --sandbox out"),
        TrialError::Sandbox(_) => error.into(),
    })
}
