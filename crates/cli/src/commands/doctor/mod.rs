//! `baba doctor`: what is wrong here, and the command that mends it.

mod view;

use baba_repo::Home;
use baba_upkeep::clean::{DEFAULT_MAX_MB, Fate, Scope, Sweep};
use baba_upkeep::doctor::{self, Health, Visit};
use baba_upkeep::plots::Plots;
use camino::Utf8Path;
use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::run::failure;
use crate::failure::Failure;
use crate::target::{Target, project_root};
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Make only these checks
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', value_parser = PossibleValuesParser::new(doctor::names()))]
    only: Vec<String>,
    /// Exit 1 on a warning too
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List baba's old files that hold no work, and with --yes remove them
    Clean(Clean),
    /// Commit the work in a leftover worktree to a branch, and remove the worktree
    Rescue {
        /// As `baba doctor` names it
        name: String,
    },
}

#[derive(clap::Args)]
struct Clean {
    /// Remove them
    #[arg(long, short)]
    yes: bool,
    /// Only list them, even with --yes
    #[arg(long)]
    dry_run: bool,
    /// Also the records of runs that ended over 7 days ago, beyond the newest 20
    #[arg(long)]
    runs: bool,
    /// The most to remove at once; 0 for no limit
    #[arg(long, value_name = "MB", default_value_t = DEFAULT_MAX_MB)]
    max_mb: u64,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let root = &project_root()?;
    let home = || {
        Home::from_env().ok_or_else(|| Failure::input("there is no home folder").hint("set HOME"))
    };
    match &args.action {
        None => examine(args, root, global, ui),
        Some(Action::Clean(flags)) => clean(flags, root, &home()?, ui),
        Some(Action::Rescue { name }) => {
            let rescued = Plots::of(root, &home()?).rescue(name).map_err(failure)?;
            match ui.wants_json() {
                true => ui.json(&rescued)?,
                false => ui.print(&view::rescued(&rescued))?,
            }
            Ok(Outcome::Fine)
        }
    }
}

fn examine(args: &Args, root: &Utf8Path, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let here = Target::default().root()?;
    let from = global.directory.is_none().then_some(&*here);
    let checkup = doctor::examine(Visit { root, from, exclude: &global.exclude, only: &args.only });
    match ui.wants_json() {
        true => ui.json(&checkup)?,
        false => ui.print(&view::checkup(root, &checkup))?,
    }
    let least = if args.strict { Health::Warning } else { Health::Error };
    Ok(if checkup.status >= least { Outcome::Failed } else { Outcome::Fine })
}

fn clean(flags: &Clean, root: &Utf8Path, home: &Home, ui: &Ui) -> Result<Outcome, Failure> {
    let max_bytes = if flags.max_mb == 0 { u64::MAX } else { flags.max_mb.saturating_mul(1 << 20) };
    let mut sweep =
        Sweep::plan(root, home, &Scope { runs: flags.runs, max_bytes }).map_err(failure)?;
    let applies = flags.yes && !flags.dry_run;
    if applies {
        sweep.apply();
    }
    let bytes = sweep.bytes(if applies { &Fate::Removed } else { &Fate::Planned });
    match ui.wants_json() {
        true => ui.json(&json!({ "applied": applies, "bytes": bytes, "items": sweep.items }))?,
        false => ui.print(&view::sweep(&sweep.items, applies, bytes))?,
    }
    let has_failed = sweep.items.iter().any(|item| matches!(item.fate, Fate::Kept { .. }));
    Ok(if has_failed { Outcome::Failed } else { Outcome::Fine })
}
