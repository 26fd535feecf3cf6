//! `baba hook install` and `uninstall`.

use std::collections::BTreeSet;

use baba_guides::Skipped;
use baba_harness::{Caller, Installation};
use baba_repo::plan::Change;
use baba_repo::settings::Client;
use baba_repo::{git, ledger, settings};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::commands::fix::session::{Consent, Session, Status};
use crate::commands::fix::view;
use crate::failure::Failure;
use crate::page::Page;
use crate::target::Target;
use crate::ui::{CODE, Ui};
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

#[derive(Serialize)]
struct Document<'a> {
    status: Status,
    changes: &'a [Change],
    skipped: &'a [Skipped],
    remaining: &'a [String],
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

/// The nearest folder that has our files, or else the top of the work tree.
fn project_root() -> Result<Utf8PathBuf, Failure> {
    let here = Target::default().root()?;
    // Dotfiles under git do not make the home folder, with the user's own settings, the project.
    let is_home = |dir: &Utf8Path| std::env::home_dir().is_some_and(|home| home == dir);
    let top = git::top(&here).filter(|top| !is_home(top)).unwrap_or(&here);
    let signs = [settings::FILE, ledger::FILE, baba_repo::state::DIR];
    let mut upwards = here.ancestors().take_while(|dir| dir.starts_with(top));
    let nearest = upwards.find(|dir| signs.iter().any(|sign| dir.join(sign).exists()));
    Ok(nearest.unwrap_or(top).to_owned())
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
    let Installation { plan, skipped, remaining } = &installation;
    let changes = &plan.changes();
    let status = match (plan.is_empty(), args.dry_run) {
        (true, _) => Status::Unchanged,
        (false, true) => Status::Planned,
        (false, false) => installation.apply().map(|()| Status::Success)?,
    };
    if ui.wants_json() {
        ui.json(&Document { status, changes, skipped, remaining })?;
        return Ok(Outcome::Fine);
    }

    let place = match plan.root() == Target::default().root()? {
        true => String::new(),
        false => format!(" in {}", plan.root()),
    };
    let mut page = Page::default();
    match status {
        Status::Planned => {
            view::diff(&mut page, plan);
            view::changes(&mut page, &format!("Plan{place}"), changes);
        }
        Status::Success => view::changes(&mut page, &format!("Written{place}"), changes),
        Status::Unchanged | Status::Declined => page.line("Nothing to change."),
    }
    view::skipped(&mut page, skipped);
    view::remaining(&mut page, remaining);
    let next = match (status, direction) {
        (Status::Planned, _) => {
            "Nothing was written. Run it without --dry-run to apply the plan.".into()
        }
        (Status::Success, Direction::Install) => format!(
            "Restart any agent that is running, and commit the settings. `baba fix --undo`{place} takes this back."
        ),
        (Status::Success, Direction::Uninstall) => {
            "Commit the changes. `baba fix` now leaves these hooks out, until `baba hook install`."
                .into()
        }
        (Status::Unchanged | Status::Declined, _) => String::new(),
    };
    if !next.is_empty() {
        page.blank();
        page.labelled(CODE.bold(), "Next:", &next);
    }
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
