//! Which clients learn of our MCP server, from `fix` or on request.

mod clients;
mod file;

use std::collections::BTreeSet;

use baba_guides::Writer;
use baba_repo::settings::Client;
use baba_repo::{Ledger, Settings, Snapshot, git, path};

pub use self::clients::{Registry, Server, WORKSPACE_FOLDER};
use crate::fix::save_ledger;
use crate::{FixError, Installation};

pub struct Request {
    /// Without any: to add, the clients in use; to remove, all.
    pub targets: BTreeSet<Client>,
    pub servers: Vec<Server>,
}

/// While the ledger has this key, `fix` leaves the client as it is: whoever took our entry out
/// meant it.
fn ledger_key(registry: &Registry) -> String {
    format!("mcp:{}", registry.client.name())
}

/// The `mcp` part of `fix`.
pub(crate) fn plan_missing(
    targets: &BTreeSet<Client>,
    writer: &mut Writer<'_>,
    notes: &mut Vec<String>,
) {
    let in_use = baba_guides::clients_in_use(writer, targets);
    for registry in Registry::ALL {
        let is_wanted = in_use.contains(&registry.client) || writer.snapshot.has(registry.file);
        let is_settled = !writer.force && writer.ledger.get(&ledger_key(registry)).is_some();
        if is_wanted
            && !is_settled
            && writer.may_write(registry.file)
            && wire(registry, &[Server::Matryoshka], writer, notes)
        {
            writer.ledger.record(&ledger_key(registry), "");
        }
    }
}

/// Returns whether anything was added.
fn wire(
    registry: &Registry,
    servers: &[Server],
    writer: &mut Writer<'_>,
    notes: &mut Vec<String>,
) -> bool {
    let mut has_added = false;
    for server in servers {
        match registry.add(*server, &mut writer.plan) {
            Ok(was_missing) => has_added |= was_missing,
            Err(cause) => writer.skip(registry.file, cause.to_string()),
        }
    }
    notes.extend(registry.first_step.filter(|_| has_added).map(str::to_owned));
    has_added
}

/// Writes nothing.
pub fn add(
    snapshot: &Snapshot,
    settings: &Settings,
    request: &Request,
) -> Result<Installation, FixError> {
    let root = snapshot.root();
    let mut writer = Writer::new(snapshot, &Ledger::default(), false);
    let mut remaining = Vec::new();
    let in_use = baba_guides::clients_in_use(&writer, &settings.fix.targets);
    // Unlike `fix`, this also serves a person whose editor's folder git ignores.
    let has_folder = |registry: &Registry| root.join(path::parent(registry.file)).is_dir();
    let is_wanted = |registry: &&Registry| match request.targets.is_empty() {
        true => in_use.contains(&registry.client) || has_folder(registry),
        false => request.targets.contains(&registry.client),
    };
    for registry in Registry::ALL.iter().filter(is_wanted) {
        let file = registry.file;
        if let Some(cause) = writer.generator_of(file).filter(|_| request.targets.is_empty()) {
            writer.skip(file, format!("{cause}: add `baba mcp serve` there, or use --targets"));
        } else if wire(registry, &request.servers, &mut writer, &mut remaining)
            && (snapshot.is_ignored(file) || git::user_ignores(file))
            && !git::tracks(root, file)
        {
            remaining.push(format!(
                "Git ignores {file}, so only this checkout has the server. `git add -f {file}` shares it."
            ));
        }
    }
    if request.targets.contains(&Client::Copilot) && !writer.plan.exists(".mcp.json") {
        remaining.push("Only VS Code reads .vscode/mcp.json. Copilot CLI reads .mcp.json, which `--targets claude` writes.".into());
    }
    Ok(Installation { plan: writer.plan, skipped: writer.skipped, remaining })
}

/// Writes nothing.
pub fn remove(snapshot: &Snapshot, request: &Request) -> Result<Installation, FixError> {
    let old_ledger = Ledger::load(snapshot.root())?;
    let mut writer = Writer::new(snapshot, &old_ledger, false);
    let (targets, mut remaining) = (&request.targets, Vec::new());
    for registry in
        Registry::ALL.iter().filter(|r| targets.is_empty() || targets.contains(&r.client))
    {
        let changes = writer.plan.changes().len();
        for server in &request.servers {
            match registry.remove(*server, &mut writer.plan) {
                Ok(theirs) => remaining.extend(theirs.iter().map(|name| {
                    format!(
                        "{} still has your own entry `{name}`, which starts the server.",
                        registry.file
                    )
                })),
                Err(cause) => writer.skip(registry.file, cause.to_string()),
            }
        }
        // Where `fix` has never run, nothing of ours is left behind.
        if writer.plan.changes().len() > changes && !old_ledger.is_empty() {
            writer.ledger.record(&ledger_key(registry), "");
        }
    }
    save_ledger(&old_ledger, &mut writer)?;
    Ok(Installation { plan: writer.plan, skipped: writer.skipped, remaining })
}
