//! `baba agents migrate`: the team's instructions become a skill.

use baba_guides::Migration;
use baba_harness::GUIDE_PARTS;
use baba_harness::Options;
use baba_repo::path;
use serde::Serialize;

use crate::commands::fix;
use crate::commands::fix::session::{Consent, Session};
use crate::failure::Failure;
use crate::target::Target;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Move only this file [default: AGENTS.md, CLAUDE.md and .cursorrules]
    #[arg(long, value_name = "FILE")]
    from: Option<String>,
    /// Go on if a .bak exists; the new backup gets a number
    #[arg(short, long)]
    force: bool,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Accepted for scripts: migrating never asks
    #[arg(short, long, hide = true)]
    yes: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    #[serde(flatten)]
    fix: fix::Document<'a>,
    success: bool,
    dry_run: bool,
    source_file: &'a str,
    backup_path: &'a str,
    backup_created: bool,
    skill_path: &'a str,
    root_agents_path: Option<&'a str>,
    root_agents_tokens: usize,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    // PATH may be the file to move.
    let (target, from) = match args.target.path.as_deref().filter(|path| path.is_file()) {
        Some(file) => {
            let folder = file.parent().filter(|folder| !folder.as_str().is_empty());
            (Target { path: folder.map(Into::into) }, file.file_name())
        }
        None => (Target { path: args.target.path.clone() }, args.from.as_deref()),
    };
    let session = Session::open(
        &target,
        if args.dry_run { Consent::DryRun } else { Consent::Given },
        global,
        ui,
    )?;
    let migration = match from {
        None => Migration::Always,
        Some(from) => {
            let snapshot = &session.repository.snapshot;
            let inside = path::strip(from, snapshot.root().as_str()).unwrap_or(from);
            let file = path::resolve("", inside).filter(|file| snapshot.get(file).is_some());
            let missing = || {
                Failure::refusal(format!("there is no {from} in the repository"))
                    .hint("--from takes a path from the repository's root")
            };
            Migration::From(file.ok_or_else(missing)?)
        }
    };
    let remembered = Options::remembered(&session.repository.settings);
    let options = Options { within: GUIDE_PARTS.into(), migration, ..remembered };
    let fix = session.plan(&session.survey(), &options)?;

    let Some((moved, (source_file, backup_path))) =
        fix.moved.as_ref().and_then(|m| Some((m, m.sources.first()?)))
    else {
        let refusal = Failure::refusal("there are no instructions of the team's that can be moved");
        return Err(match fix.skipped.first() {
            Some(skipped) => refusal.hint(format!("{}: {}", skipped.path, skipped.reason)),
            None => refusal
                .hint("`baba fix` writes and refreshes the guides; --from names another file"),
        });
    };
    let mut sources = moved.sources.iter();
    if let Some((source, _)) =
        sources.find(|(source, backup)| !args.force && *backup != format!("{source}.bak"))
    {
        return Err(Failure::refusal(format!("{source}.bak already exists"))
            .hint("--force keeps it and numbers the new backup"));
    }
    let status = session.settle(&fix)?;
    if ui.wants_json() {
        ui.json(&Document {
            fix: fix::Document::new(&fix, status),
            success: true,
            dry_run: args.dry_run,
            source_file,
            backup_path,
            backup_created: !args.dry_run,
            skill_path: &moved.skill,
            root_agents_path: fix.guide.as_deref(),
            root_agents_tokens: fix.loaded.as_ref().map_or(0, |loaded| loaded.tokens),
        })?;
    }
    Ok(status.outcome())
}
