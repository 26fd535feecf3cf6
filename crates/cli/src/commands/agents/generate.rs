//! `baba agents generate`: the guides alone, without a question.

use baba_guides::{SKILLS_DIR, TokenGuard};
use baba_harness::Options;
use baba_profile::Archetype;
use baba_repo::settings::Part;
use serde::Serialize;

use crate::commands::fix;
use crate::commands::fix::session::{Consent, Session};
use crate::failure::Failure;
use crate::target::Target;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args, Default, PartialEq)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Start afresh: the team's text moves to a skill, and what is replaced is saved as .bak
    #[arg(short, long)]
    force: bool,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write a CI workflow if there is none
    #[arg(long)]
    ci: bool,
    /// Show the plan and ask first
    #[arg(short, long)]
    interactive: bool,
    /// Do not ask, even with --interactive
    #[arg(short, long)]
    yes: bool,
    /// The budget for AGENTS.md in o200k tokens [default: 250]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Exit 1, writing nothing, if AGENTS.md would be over the budget
    #[arg(long, alias = "strict-token-guard")]
    strict: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    #[serde(flatten)]
    fix: fix::Document<'a>,
    archetype: Archetype,
    dry_run: bool,
    root_agents_path: Option<&'a str>,
    root_tokens: usize,
    skills_dir: &'static str,
    token_guard: TokenGuard,
    backup_created: bool,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let consent = match () {
        () if args.dry_run => Consent::DryRun,
        () if args.interactive && !args.yes => Consent::Ask,
        () => Consent::Given,
    };
    let session = Session::open(&args.target, consent, global, ui)?;
    let mut options = Options::guides(&session.repository.settings, args.force, args.max_tokens);
    options.within.extend(args.ci.then_some(Part::Ci));
    let survey = session.survey();
    let fix = session.plan(&survey, &options)?;

    let root_tokens = fix.loaded.as_ref().map_or(0, |loaded| loaded.tokens);
    let token_guard = TokenGuard::new(root_tokens, fix.max_tokens);
    if args.strict && !token_guard.within_budget {
        let message = format!(
            "AGENTS.md would be {root_tokens} tokens, over the budget of {}",
            fix.max_tokens
        );
        return Err(Failure::refusal(message)
            .hint("raise --max-tokens, or move the team's text with `baba agents migrate`"));
    }
    let status = session.settle(&fix)?;
    if ui.wants_json() {
        ui.json(&Document {
            fix: fix::Document::new(&fix, status),
            archetype: survey.profile.archetype,
            dry_run: args.dry_run,
            root_agents_path: fix.guide.as_deref(),
            root_tokens,
            skills_dir: SKILLS_DIR,
            token_guard,
            backup_created: !args.dry_run
                && fix.plan.changes().iter().any(|change| change.path.ends_with(".bak")),
        })?;
    }
    Ok(status.outcome())
}
