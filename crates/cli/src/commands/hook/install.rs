//! `baba hook install` and `uninstall`.

use std::collections::BTreeSet;

use baba_harness::{Caller, Installation};
use baba_repo::settings::Client;
use camino::Utf8PathBuf;

use crate::commands::fix::session::{Consent, Session};
use crate::commands::installation;
use crate::failure::Failure;
use crate::target::{Target, project_root};
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the one that holds the working directory]
    #[arg(value_name = "PATH")]
    path: Option<Utf8PathBuf>,
    /// Any of claude, cursor, gemini, codex, copilot, git (the pre-commit check), or all
    /// [default: to install, the clients in use; to uninstall, all]
    #[arg(long, alias = "target", value_name = "TARGETS", value_delimiter = ',', value_parser = callers)]
    targets: Vec<BTreeSet<Caller>>,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Has no effect, since nothing is asked
    #[arg(short, long)]
    yes: bool,
}

fn callers(name: &str) -> Result<BTreeSet<Caller>, String> {
    let named = BTreeSet::from_iter(Caller::all().filter(|c| name == "all" || c.name() == name));
    if !named.is_empty() {
        return Ok(named);
    }
    let cause = match Client::ALL.iter().any(|client| client.name() == name) {
        true => "baba has no hooks for this client, so only the pre-commit check (git) guards it",
        false => "there is no such target",
    };
    let names: Vec<_> = Caller::all().map(Caller::name).collect();
    Err(format!("{cause}; choose from {} or all", names.join(", ")))
}

#[derive(Clone, Copy)]
enum Direction {
    Install,
    Uninstall,
}

pub fn install(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    run(Direction::Install, args, global, ui)
}

pub fn uninstall(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    run(Direction::Uninstall, args, global, ui)
}

fn run(direction: Direction, args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let target = Target { path: Some(args.path.clone().map_or_else(project_root, Ok)?) };
    let consent = if args.dry_run { Consent::DryRun } else { Consent::Given };
    let repository = Session::open(&target, consent, global, ui)?.repository;
    let callers = args.targets.iter().flatten().copied().collect();
    let plan = match direction {
        Direction::Install => Installation::install,
        Direction::Uninstall => Installation::uninstall,
    };
    let installation = plan(&repository.snapshot, &repository.settings, &callers)?;
    installation::settle(&installation, args.dry_run, ui, |place| match direction {
        Direction::Install => format!(
            "Restart any agent that is running, and commit the settings. `baba fix --undo`{place} takes this back."
        ),
        Direction::Uninstall => {
            "Commit the changes. `baba fix` now leaves these hooks out, until `baba hook install`."
                .into()
        }
    })?;
    if matches!(direction, Direction::Install) {
        installation::warn_if_temporary(ui);
    }
    Ok(Outcome::Fine)
}
