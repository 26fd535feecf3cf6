//! `baba agents`: the guides, one job at a time.

mod audit;
mod check;
mod context;
mod generate;
mod migrate;
mod profile;
mod skill;

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    generate: generate::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write AGENTS.md, the skills, and the files that lead clients to them [default]
    Generate(generate::Args),
    /// Move the team's instructions, whole, to a skill
    Migrate(migrate::Args),
    /// Check the guides, rules and skills against the repository
    Audit(audit::Args),
    /// Show what each client loads, in tokens, and what it never sees
    Context(context::Args),
    /// Exit 1 if AGENTS.md is missing or over its token budget
    #[command(visible_alias = "guard")]
    Check(check::Args),
    /// Show the stack, the commands and the skills that apply
    #[command(visible_alias = "seams")]
    Profile(profile::Args),
    /// Print one skill as it would be generated
    #[command(visible_alias = "skills")]
    Skill(skill::Args),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    if args.command.is_some() && args.generate != generate::Args::default() {
        return Err(Failure::input("a flag or folder came before the subcommand")
            .hint("put it after, as in `baba agents generate --dry-run`"));
    }
    match args.command.unwrap_or(Command::Generate(args.generate)) {
        Command::Generate(args) => generate::run(&args, global, ui),
        Command::Migrate(args) => migrate::run(&args, global, ui),
        Command::Audit(args) => audit::run(&args, global, ui),
        Command::Context(args) => context::run(&args, global, ui),
        Command::Check(args) => check::run(&args, global, ui),
        Command::Profile(args) => profile::run(&args, global, ui),
        Command::Skill(args) => skill::run(&args, global, ui),
    }
}
