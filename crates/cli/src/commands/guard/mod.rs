//! `baba guard`: the policy's answer for one command.

use baba_guard::{Call, Decision, Place, Policy, Shell};
use baba_repo::settings::UserSettings;
use baba_repo::{Home, Settings, Snapshot};
use serde_json::json;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    /// The command, as one argument. It is never run
    command: String,
    /// Read it as PowerShell would
    #[arg(long)]
    powershell: bool,
}

pub fn run(args: Args, ui: &Ui) -> Result<Outcome, Failure> {
    let cwd = Snapshot::locate(".".into())?;
    let root = baba_repo::git::top(&cwd).unwrap_or(&cwd).to_owned();
    let place = Place { cwd, root, home: Home::from_env(), temp: std::env::temp_dir().try_into()? };
    let user = place.home.as_ref().map(UserSettings::load).transpose()?.unwrap_or_default();
    let (policy, _) = Policy::new(&user.guard, &Settings::load(&place.root)?.guard);
    let shell = if args.powershell { Shell::PowerShell } else { Shell::Posix };
    let refusal = policy.judge(&Call::Shell { command: args.command, shell }, &place);
    match &refusal {
        Some(refusal) => ui.json(refusal)?,
        None => ui.json(
            &json!({"decision": Decision::Allow, "rule": null, "reason": null, "instead": null}),
        )?,
    }
    Ok(if refusal.is_some() { Outcome::Failed } else { Outcome::Fine })
}
