//! `baba agents check`: the token budget as a gate.

use baba_guides::{HARD_LIMIT, TokenGuard};
use serde::Serialize;

use crate::failure::Failure;
use crate::target::{Reach, Target};
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The budget in o200k tokens [default: `max_tokens` in the settings, else 250]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    status: &'static str,
    command: &'static str,
    valid: bool,
    files: &'a [String],
    token_guard: TokenGuard,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let repository = args.target.open(Reach::WhatGitCarries, global, ui)?;
    let Some(loaded) = baba_guides::loaded(&repository.snapshot) else {
        return Err(Failure::refusal("there is no AGENTS.md").hint("`baba fix` writes one"));
    };
    let max = args.max_tokens.or(repository.settings.guides.max_tokens).unwrap_or(HARD_LIMIT);
    let token_guard = TokenGuard::new(loaded.tokens, max);
    let valid = token_guard.within_budget;
    let summary = format!("{}: {} tokens on every turn", loaded.files.join(" + "), loaded.tokens);
    if ui.wants_json() {
        let status = if valid { "success" } else { "failed" };
        ui.json(&Document {
            status,
            command: "agents check",
            valid,
            files: &loaded.files,
            token_guard,
        })?;
    } else if valid {
        ui.print(&plain(format!("{summary}, within the budget of {max}.\n")))?;
    }
    if !valid {
        let hint = "move detail to a skill (`baba agents migrate`), or raise `max_tokens` under [guides] in matryoshka.toml";
        ui.error(
            &format!("{summary}, {} over the budget of {max}", token_guard.exceeded_by),
            Some(hint),
        );
    }
    Ok(if valid { Outcome::Fine } else { Outcome::Failed })
}
