//! The flags of `fix`, and the options that they make of the remembered ones.

use std::collections::BTreeSet;

use baba_guides::Migration;
use baba_harness::Options;
use baba_repo::Settings;
use baba_repo::settings::{Client, Part};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::target::Target;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub target: Target,
    /// Apply the plan without asking
    #[arg(short, long)]
    pub yes: bool,
    /// Show the diff and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Exit 1 if a generated part is out of date, and write nothing
    #[arg(long, conflicts_with_all = ["undo", "force", "migrate", "agent"])]
    pub check: bool,
    /// Take back the last run that changed something
    #[arg(long, conflicts_with_all = ["only", "skip", "targets", "force", "migrate", "no_migrate", "agent"])]
    pub undo: bool,
    /// Write only these parts; remembered
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = parts())]
    only: Vec<Vec<Part>>,
    /// Leave these parts out; remembered
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = parts(), hide_possible_values = true)]
    skip: Vec<Vec<Part>>,
    /// Also write these clients' files; remembered
    #[arg(long, alias = "target", value_name = "CLIENTS", value_delimiter = ',', value_parser = clients())]
    targets: Vec<Client>,
    /// Move the team's instructions to a skill, however short
    #[arg(long, overrides_with = "no_migrate")]
    migrate: bool,
    /// Keep the team's instructions always loaded, however long; remembered
    #[arg(long)]
    no_migrate: bool,
    /// Take back an earlier --no-ci
    #[arg(long, overrides_with = "no_ci")]
    ci: bool,
    /// The same as --skip ci
    #[arg(long)]
    no_ci: bool,
    /// Also bring back deleted generated files, and rewrite edited ones after saving a .bak
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    pub delegation: crate::commands::run::Delegation,
}

fn parts() -> impl TypedValueParser<Value = Vec<Part>> {
    let names = Part::ALL.iter().map(|part| part.name()).chain(["all"]);
    PossibleValuesParser::new(names).map(|name| {
        Part::ALL.iter().copied().filter(|part| name == "all" || part.name() == name).collect()
    })
}

fn clients() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::ALL.iter().map(|client| client.name())).try_map(|name| {
        Client::ALL.iter().copied().find(|client| client.name() == name).ok_or("unknown client")
    })
}

impl Args {
    pub fn options(&self, settings: &Settings) -> Options {
        let mut options = Options { force: self.force, ..Options::remembered(settings) };
        let choices = &mut options.choices;
        if !self.only.is_empty() {
            choices.skip = &options.within - &BTreeSet::from_iter(self.only.concat());
        }
        choices.skip.extend(self.skip.concat().into_iter().chain(self.no_ci.then_some(Part::Ci)));
        if self.ci {
            choices.skip.remove(&Part::Ci);
        }
        choices.targets.extend(&self.targets);
        if self.migrate {
            (choices.migrate, options.migration) = (None, Migration::Always);
        } else if self.no_migrate {
            (choices.migrate, options.migration) = (Some(false), Migration::Never);
        }
        // The lines that call us never change, so they are never out of date, and git's hook is in
        // no fresh clone.
        if self.check {
            options.within.remove(&Part::Hooks);
            options.within.remove(&Part::Mcp);
        }
        options
    }
}
