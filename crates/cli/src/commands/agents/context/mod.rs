//! `baba agents context`: what each client really loads.

mod view;

use baba_audit::context::{self, AS_OF, Context, Files, READERS, Reader};
use baba_repo::Snapshot;
use baba_repo::git::Commit;
use clap::builder::PossibleValuesParser;
use serde::Serialize;

use crate::failure::Failure;
use crate::target::{Reach, Target};
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// List every file for this client; repeatable [default: a summary of all]
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        ignore_case = true,
        value_parser = PossibleValuesParser::new(READERS.iter().map(|reader| reader.id))
    )]
    client: Vec<String>,
    /// Compare the cost of a turn with that of this commit's files
    #[arg(long, value_name = "REF")]
    since: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    as_of: &'static str,
    tokenizer: &'static str,
    /// The id of the commit that `--since` names.
    since: Option<String>,
    clients: Vec<Client>,
}

#[derive(Serialize)]
struct Client {
    #[serde(flatten)]
    context: Context,
    change: Option<Change>,
}

/// Tokens on every turn, from the files that git carries: a commit holds no others.
#[derive(Clone, Copy, Serialize)]
struct Change {
    before: usize,
    after: usize,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    // Clients read what git ignores too.
    let snapshot = &args.target.open(Reach::IgnoredToo, global, ui)?.snapshot;
    let is_named =
        |reader: &&Reader| args.client.iter().any(|id| id.eq_ignore_ascii_case(reader.id));
    let readers: Vec<_> =
        READERS.iter().filter(|reader| args.client.is_empty() || is_named(reader)).collect();
    let commit = args.since.as_ref().map(|name| Commit::open(snapshot.root(), name)).transpose()?;

    let now = context::contexts(snapshot, Files::OnDisk, &readers);
    ui.warn_of(&now.problems);
    let changes = commit.as_ref().map(|commit| changes(snapshot, commit, &readers, ui));
    let mut changes = changes.into_iter().flatten();
    let clients = now.clients.into_iter().map(|context| Client { context, change: changes.next() });
    let document = Document {
        as_of: AS_OF,
        tokenizer: "o200k",
        since: commit.map(|commit| commit.id),
        clients: clients.collect(),
    };
    if ui.wants_json() {
        ui.json(&document)?;
    } else {
        ui.print(&view::render(snapshot.root(), &document, !args.client.is_empty()))?;
    }
    Ok(Outcome::Fine)
}

fn changes(snapshot: &Snapshot, commit: &Commit, readers: &[&Reader], ui: &Ui) -> Vec<Change> {
    let mut before = context::contexts(snapshot, Files::Committed(commit), readers);
    for problem in &mut before.problems {
        problem.file = format!("{:.7}:{}", commit.id, problem.file);
        problem.remediation = "The earlier figures leave it out.".to_owned();
    }
    ui.warn_of(&before.problems);
    let after = context::contexts(snapshot, Files::Shared, readers);
    let change = |(before, after): (&Context, &Context)| Change {
        before: before.every_turn.tokens,
        after: after.every_turn.tokens,
    };
    before.clients.iter().zip(&after.clients).map(change).collect()
}
