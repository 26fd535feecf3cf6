//! `baba mcp wire`.

use std::collections::BTreeSet;

use baba_harness::wire::{self, Registry, Request, Server};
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
    /// Any of claude, cursor, gemini, codex, vscode, zed, or all
    /// [default: the clients in use; with --remove, all]
    #[arg(long, alias = "target", value_name = "TARGETS", value_delimiter = ',', value_parser = clients)]
    targets: Vec<BTreeSet<Client>>,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the server out again
    #[arg(long)]
    remove: bool,
    /// Do the same for codebase-memory-mcp, which clients then fetch with npx
    #[arg(long)]
    codebase_memory: bool,
    /// Has no effect, since nothing is asked
    #[arg(short, long)]
    yes: bool,
}

fn clients(name: &str) -> Result<BTreeSet<Client>, String> {
    let name = name.trim().to_lowercase();
    let name = if name == "vscode" { Client::Copilot.name() } else { &name };
    let all = Registry::ALL.iter().map(|registry| registry.client);
    let named = BTreeSet::from_iter(all.filter(|client| name == "all" || client.name() == name));
    if !named.is_empty() {
        return Ok(named);
    }
    Err(match Client::ALL.iter().any(|client| client.name() == name) {
        true => "this client keeps its servers outside the project: add `baba mcp serve` in its settings",
        false => "choose from claude, cursor, gemini, codex, vscode, zed or all",
    }
    .into())
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let target = Target { path: Some(args.path.clone().map_or_else(project_root, Ok)?) };
    let consent = if args.dry_run { Consent::DryRun } else { Consent::Given };
    let repository = Session::open(&target, consent, global, ui)?.repository;
    let mut servers = vec![Server::Matryoshka];
    servers.extend(args.codebase_memory.then_some(Server::CodebaseMemory));
    let request = Request { targets: args.targets.iter().flatten().copied().collect(), servers };
    let installation = match args.remove {
        true => wire::remove(&repository.snapshot, &request)?,
        false => wire::add(&repository.snapshot, &repository.settings, &request)?,
    };
    installation::settle(&installation, args.dry_run, ui, |place| match args.remove {
        true => "Commit the changes.".into(),
        false => format!(
            "Restart the client, and approve the server if it asks. `baba mcp wire --remove`{place} takes this back."
        ),
    })?;
    if !args.remove {
        installation::warn_if_temporary(ui);
    }
    let left: Vec<_> = installation.skipped.iter().map(|skipped| skipped.path.as_str()).collect();
    if left.is_empty() {
        return Ok(Outcome::Fine);
    }
    ui.error(&format!("could not change {}", left.join(", ")), None);
    Ok(Outcome::Incomplete)
}
