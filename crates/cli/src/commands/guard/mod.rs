//! `baba guard`: the policy's answer for one command, its rules, and what it has refused.

mod log;
mod rules;

use baba_guard::{Call, Decision, Refusal, Shell};
use baba_harness::{Workspace, refusals};
use serde::Serialize;

use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::target;
use crate::ui::{BAD, CODE, GOOD, PLAIN, Ui, WARN, paint, plain};

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(override_usage = "baba guard [OPTIONS] [--] <COMMAND>\n       baba guard <log|rules>")]
#[command(subcommand_help_heading = "Reports")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The command, as one argument. It is never run
    #[arg(required = true, value_name = "COMMAND")]
    words: Vec<String>,
    /// Read it as PowerShell would
    #[arg(long)]
    powershell: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what was refused in this repository, newest last
    Log(log::Args),
    /// List the rules, and what each does here
    Rules,
}

#[derive(Serialize)]
struct Verdict<'a> {
    decision: Decision,
    rule: Option<&'a str>,
    reason: Option<&'a str>,
    instead: Option<&'a str>,
}

fn style(decision: Decision) -> anstyle::Style {
    match decision {
        Decision::Allow => GOOD,
        Decision::Ask => WARN,
        Decision::Block => BAD,
    }
}

pub fn run(args: Args, ui: &Ui) -> Result<Outcome, Failure> {
    match &args.action {
        Some(Action::Log(args)) => log::run(args, &target::workspace_as_it_is()?, ui),
        Some(Action::Rules) => rules::run(&target::workspace(ui)?, ui),
        None => judge(args, &target::workspace(ui)?, ui),
    }
}

fn judge(args: Args, workspace: &Workspace, ui: &Ui) -> Result<Outcome, Failure> {
    let Ok([command]) = <[String; 1]>::try_from(args.words) else {
        return Err(Failure::input("the command must be one argument")
            .hint("put it in single quotes, so that your own shell runs none of it"));
    };
    let shell = if args.powershell { Shell::PowerShell } else { Shell::Posix };
    let calls = [Call::Shell { command, shell }];
    let consult = || {
        let silent =
            |why: baba_harness::Silence| ui.warn(&format!("{why}; the rules' answer stands"));
        workspace.consult(&calls).map_err(silent).ok()?
    };
    let refusal = workspace.judge_by_rules(&calls).or_else(consult).map(|(_, refusal)| refusal);
    if let Some((home, refusal)) = workspace.place.home.as_ref().zip(refusal.as_ref())
        && let Err(error) =
            refusals::record(home, &workspace.place.root, "guard", &calls[0], refusal)
    {
        ui.warn(&format!("the refusal was not logged in {}: {error}", home.state));
    }
    match &refusal {
        None if ui.wants_json() => {
            ui.json(&Verdict {
                decision: Decision::Allow,
                rule: None,
                reason: None,
                instead: None,
            })?;
        }
        Some(Refusal { decision, rule, reason, instead }) if ui.wants_json() => {
            ui.json(&Verdict {
                decision: *decision,
                rule: Some(rule),
                reason: Some(reason),
                instead: Some(instead),
            })?
        }
        None => ui.print(&format!("{}\n", paint(GOOD.bold(), "allow")))?,
        // A script gets each part on one line.
        Some(Refusal { decision, rule, reason, instead }) if ui.can_ask() => {
            let mut page = Page::default();
            page.paragraph(0, style(*decision).bold(), &format!("{} {rule}", decision.name()));
            page.paragraph(0, PLAIN, reason);
            page.labelled(CODE.bold(), "Instead:", instead);
            ui.print(&page.finish())?
        }
        Some(Refusal { decision, rule, reason, instead }) => ui.print(&format!(
            "{} {}: {}\n{} {}\n",
            paint(style(*decision).bold(), decision.name()),
            plain(rule),
            plain(reason),
            paint(CODE.bold(), "Instead:"),
            plain(instead),
        ))?,
    }
    Ok(if refusal.is_some() { Outcome::Failed } else { Outcome::Fine })
}
