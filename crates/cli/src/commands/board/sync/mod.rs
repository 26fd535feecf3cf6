//! `baba board sync`: chooses the mirrors, runs the engine, and reports.

mod forge;
mod report;

use baba_forge::Kind;
use baba_harness::board::Desk;
use baba_mirror::{Checklist, Mirror, Options, Report, Severity, Vault};
use baba_repo::settings::BoardSettings;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    /// Make the changes. Without it, nothing is written anywhere
    #[arg(long)]
    apply: bool,
    /// End disagreements: the board overwrites its copies, and a source's words a task's
    #[arg(long)]
    overwrite: bool,
    /// List every change, not only the first of each mirror
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    forge: forge::Args,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Mirrors (without any, those in [board] of matryoshka.toml)")]
struct Named {
    /// A page per task, an index and an inbox in this folder, from the repository's root
    #[arg(long, value_name = "DIR")]
    obsidian: Option<String>,
    /// Take tasks from this Markdown checklist, and tick those that are verified
    #[arg(long, value_name = "FILE")]
    checklist: Option<String>,
    /// This repository's issues on GitHub. The token is GITHUB_TOKEN or GH_TOKEN
    #[arg(long, value_name = "OWNER/NAME")]
    github: Option<String>,
    /// This repository's issues on Gitea. The token is GITEA_TOKEN
    #[arg(long, value_name = "OWNER/NAME")]
    gitea: Option<String>,
}

impl Named {
    fn of(settings: &BoardSettings) -> Self {
        let set = |value: &Option<String>| value.clone().filter(|text| !text.trim().is_empty());
        Self {
            obsidian: set(&settings.obsidian),
            checklist: set(&settings.checklist),
            github: set(&settings.github),
            gitea: set(&settings.gitea),
        }
    }
}

pub fn run(args: &Args, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let (root, settings) = (desk.root(), &desk.settings()?.board);
    let saved = Named::of(settings);
    let named = if args.named == Named::default() { &saved } else { &args.named };
    let place = |given: &String| {
        baba_mirror::place(root, given).ok_or_else(|| {
            Failure::input(format!("{given:?} is no path inside the repository"))
                .hint("name it from the repository's root; a vault elsewhere can link to it")
        })
    };
    let mut mirrors: Vec<Box<dyn Mirror>> = Vec::new();
    if let Some(folder) = &named.obsidian {
        let vault = Vault::new(root, &place(folder)?);
        mirrors.extend([Box::new(vault.inbox()) as Box<dyn Mirror>, Box::new(vault)]);
    }
    if let Some(file) = &named.checklist {
        mirrors.push(Box::new(Checklist::new(root, &place(file)?)));
    }
    for (kind, repository) in [(Kind::GitHub, &named.github), (Kind::Gitea, &named.gitea)] {
        if let Some(repository) = repository {
            mirrors.push(Box::new(args.forge.tracker(kind, repository, args.apply, desk, ui)?));
        }
    }
    if mirrors.is_empty() {
        return Err(Failure::input("no mirror is set up").hint(
            "try --obsidian DIR, --checklist FILE, --github OWNER/NAME or --gitea OWNER/NAME; \
             `baba config set board.obsidian DIR` keeps one",
        ));
    }

    let secrets: Vec<_> =
        [Kind::GitHub, Kind::Gitea].into_iter().filter_map(forge::token).collect();
    let options = Options {
        apply: args.apply,
        overwrite: args.overwrite,
        secrets: &secrets,
        circumstances: &|| desk.circumstances(),
    };
    let mut mirrors: Vec<_> = mirrors.iter_mut().map(|m| &mut **m as &mut dyn Mirror).collect();
    let reports = baba_mirror::sync(root, &mut mirrors, &options)?;
    report::print(&reports, args, ui)?;
    if args.apply && reports.iter().any(|report| !report.changes.is_empty()) {
        desk.set_up_merging();
        let files = [
            ("obsidian", &named.obsidian, &saved.obsidian),
            ("checklist", &named.checklist, &saved.checklist),
        ];
        for (key, given, _) in files.into_iter().filter(|(.., saved)| saved.is_none()) {
            given.iter().for_each(|path| {
                ui.warn(&format!(
                    "changes to {path} make evidence stale until `baba config set board.{key} {path}`"
                ));
            });
        }
    }
    Ok(outcome(&reports))
}

fn outcome(reports: &[Report]) -> Outcome {
    let mut errors = reports.iter().flat_map(|report| &report.errors);
    if errors.any(|error| error.severity == Severity::Failed) {
        Outcome::Incomplete
    } else if reports.iter().any(|report| report.has_conflicts() || !report.errors.is_empty()) {
        Outcome::Failed
    } else {
        Outcome::Fine
    }
}
