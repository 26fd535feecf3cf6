//! `baba graph`.

mod index;
mod open;

use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the calls of a function, method or class
    Callers {
        target: String,
        #[arg(long)]
        limit: Option<usize>,
        #[arg(long)]
        guesses: bool,
    },
    #[command(flatten)]
    Index(index::Action),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match args.action {
        Action::Callers { target, guesses, .. } => {
            let repository = open::repository(global, ui)?;
            let graph = open::graph(&repository, ui);
            let at = target
                .rsplit_once(':')
                .and_then(|(file, line)| Some((graph.file(file)?, line.parse::<u32>().ok()?)));
            let id = match at {
                Some((file, line)) => {
                    graph.symbols_in(file).skip(1).find(|(_, s)| s.line == line).map(|(id, _)| id)
                }
                None => graph.named(&target).first().copied(),
            };
            let calls = graph.callers(id.ok_or_else(|| Failure::input("no such symbol"))?);
            let shown = calls
                .iter()
                .filter(|call| guesses || call.confidence > baba_graph::Confidence::Guess);
            let row = |call: &baba_graph::Call| {
                serde_json::json!({
                    "name": graph.qualified_name(call.caller), "file": graph.path(call.file), "line": call.line, "confidence": call.confidence,
                })
            };
            ui.json(&serde_json::json!({ "callers": shown.map(row).collect::<Vec<_>>() }))?;
            Ok(Outcome::Fine)
        }
        Action::Index(action) => index::run(&action, global, ui),
    }
}
