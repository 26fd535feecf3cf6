//! `checkpoint`, `resume` and `render`.

use std::collections::BTreeMap;

use baba_board::handoff::{self, LARGE_CHARS};
use baba_board::projection::State;
use baba_board::{Board, resume};
use baba_harness::board::Desk;

use super::overview::NO_BOARD;
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::{Ui, plain};

#[derive(clap::Args)]
#[command(after_help = "A list that you leave out stays as it is, and an empty value clears it.")]
pub struct Checkpoint {
    /// Where the work stands [default: as the last handoff says]
    #[arg(value_name = "TEXT", allow_hyphen_values = true, value_parser = super::edit::prose)]
    context: Option<String>,
    /// What to do next (repeatable)
    #[arg(long, value_name = "TEXT")]
    next: Option<Vec<String>>,
    /// What stands in the way (repeatable)
    #[arg(long, value_name = "TEXT")]
    blocker: Option<Vec<String>>,
    /// What is still open (repeatable)
    #[arg(long, value_name = "TEXT")]
    question: Option<Vec<String>>,
    /// The task in focus (repeatable) [default: those in progress]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    task: Vec<String>,
}

#[derive(clap::Args)]
pub struct Resume {
    /// The most that the text may take, in o200k tokens
    #[arg(long, value_name = "N", default_value_t = resume::DEFAULT_TOKENS as u32, value_parser = clap::value_parser!(u32).range(100..))]
    tokens: u32,
}

#[derive(clap::Args)]
pub struct Render {
    /// Exit 1 if a generated part is out of date, and write nothing
    #[arg(long)]
    check: bool,
}

pub fn checkpoint(args: Checkpoint, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let (handoff, rendered) = desk.checkpoint(&handoff::Checkpoint {
        context: args.context,
        next_actions: args.next,
        blockers: args.blocker,
        open_questions: args.question,
        tasks: args.task,
        ..handoff::Checkpoint::default()
    })?;
    if handoff.size() > LARGE_CHARS {
        ui.warn(&format!(
            "the handoff has {} characters, over {LARGE_CHARS}: put detail in the tasks' notes.",
            handoff.size()
        ));
    }
    if ui.wants_json() {
        ui.json(&handoff)?;
    } else {
        let files: Vec<_> = [".project/handoff.json"].into_iter().chain(rendered).collect();
        let focus = Some(handoff.current_tasks.join(", ")).filter(|ids| !ids.is_empty());
        let focus = focus.map(|ids| format!(" The focus is {ids}.")).unwrap_or_default();
        ui.print(&plain(format!("Wrote {}.{focus}\n", files.join(", "))))?;
    }
    Ok(Outcome::Fine)
}

pub fn resume(args: &Resume, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let briefing = desk.resume(args.tokens as usize)?;
    match () {
        () if ui.wants_json() => ui.json(&briefing),
        () if Board::exists(desk.root()) => ui.print(&plain(&briefing.text)),
        () => ui.print(&format!("{NO_BOARD}\n")),
    }?;
    Ok(Outcome::Fine)
}

pub fn render(args: &Render, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    if !Board::exists(desk.root()) {
        return Err(
            Failure::input("there is no board here").hint("`baba board add TEXT` starts one")
        );
    }
    let (key, files) = match args.check {
        true => {
            let drifted =
                desk.board().projections()?.into_iter().filter(|page| page.state == State::Drifted);
            ("drifted", drifted.map(|page| page.file).collect())
        }
        false => ("written", Board::edit(desk.root(), |draft| draft.render(|_| true))?),
    };
    let has_drifted = args.check && !files.is_empty();
    if has_drifted {
        ui.error(&format!("out of date: {}", files.join(", ")), Some("run `baba board render`"));
    }
    match () {
        () if ui.wants_json() => ui.json(&BTreeMap::from([(key, files)]))?,
        () if files.is_empty() => ui.print("Nothing is out of date.\n")?,
        () if !has_drifted => ui.print(&format!("Wrote {}.\n", files.join(" and ")))?,
        () => {}
    }
    Ok(if has_drifted { Outcome::Failed } else { Outcome::Fine })
}
