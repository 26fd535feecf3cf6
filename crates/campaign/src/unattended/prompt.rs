//! All that a fresh worker is told. No line begins with a mark, so an echo of it says nothing.

use baba_board::{Task, clip, shown_command};

use super::account::{Account, Slice};
use super::engine::Engine;
use super::scope;
use crate::Error;

const MOST_NOTES: usize = 8;
const MOST_MESSAGES: usize = 10;
const RULES: [&str; 6] = [
    "Do this task alone, in the smallest change that does it well. Do not commit or push: the loop runs the gate itself, and commits what passes.",
    "Nobody can answer you. Where a safe, reversible default exists, take it, go on, and give it in your last reply on a line that begins with `ASSUMPTION:`.",
    "Only where there is none (data could be lost, or security is at stake), change nothing and end with a line that begins with `BLOCKED:`.",
    "If you refactor or change an existing test, say why on a line that begins with `RATIONALE:`.",
    "Leave `.project/` alone: only the loop writes the board.",
    "Write comments, documents and your last reply in the human language that the repository uses, whatever the language of these rules.",
];

pub(super) fn of(
    engine: &Engine<'_>,
    account: &Account,
    task: &Task,
    gate: &str,
    is_chosen: bool,
) -> Result<String, Error> {
    let board = engine.desk.board();
    let mut text = format!(
        "{}\n\nThis is task {}. Its gate, which must pass:\n    {}\n",
        task.description.trim(),
        task.id,
        shown_command(gate)
    );
    let inside = engine.loops.inside();
    if !inside.is_empty() {
        text += &format!("The gate runs in {inside}, and the task's paths start there.\n");
    }
    section(&mut text, "Done when", task.acceptance_criteria.iter().cloned());
    section(&mut text, "Only changes to these files are kept", scope::stated(task));
    section(
        &mut text,
        "Decided",
        board.decisions_on(&task.id)?.iter().map(|it| clip(&it.decision, 400)),
    );
    let notes: Vec<_> = task
        .note_lines()
        .rev()
        .take(MOST_NOTES)
        .map(|note| format!("note: {}", clip(note, 400)))
        .collect();
    section(&mut text, "On the task", notes.into_iter().rev());

    let handoff = board.handoff()?;
    let context =
        handoff.context.lines().filter(|line| !line.trim().is_empty()).map(|line| clip(line, 1500));
    let actions = handoff.next_actions.iter().filter(|it| !it.starts_with(super::handoff::MARK));
    section(
        &mut text,
        "The handoff",
        context.take(20).chain(actions.take(5).map(|it| clip(it, 300))),
    );
    let earlier = account
        .slices
        .iter()
        .filter(|it| it.has_passed() && task.depends_on.contains(&it.begun.task));
    section(
        &mut text,
        "It builds on work that is here already",
        earlier.map(|slice| {
            let files: Vec<_> =
                slice.verdict.promoted.iter().take(10).map(|file| &*file.path).collect();
            format!(
                "{} ({}) {}",
                slice.begun.task,
                files.join(", "),
                clip(&slice.work.words.summary, 300)
            )
        }),
    );
    if let Some(last) = account.tries(&task.id).next() {
        section(&mut text, "The last try failed, and none of its changes are here", last_try(last));
    }
    let messages = &account.messages[account.messages.len().saturating_sub(MOST_MESSAGES)..];
    section(
        &mut text,
        "Messages from the user",
        messages.iter().map(|(_, message)| message.clone()),
    );

    let subjects = baba_repo::git::recent_commits(&engine.loops.checkout, 2).join("; ");
    let mut rules = RULES.map(str::to_owned).to_vec();
    rules.push(format!("As a sample of it, its latest commits are: {}", clip(&subjects, 200)));
    rules.extend(
        (!is_chosen).then(|| "Changes to CI, publishing and lock files are not kept.".into()),
    );
    let was_large = account.slices.last().is_some_and(|slice| slice.verdict.oversize().is_some());
    rules.extend(
        was_large.then(|| "The last change was too large to review. Keep this one small.".into()),
    );
    section(&mut text, "How to work", rules);
    Ok(baba_gates::mask_tokens(&text))
}

fn last_try(last: &Slice) -> Vec<String> {
    let (verdict, words) = (&last.verdict, &last.work.words);
    let mut items: Vec<_> = verdict.failure.iter().cloned().collect();
    let output =
        verdict.evidence.iter().map(|evidence| evidence.output.trim()).filter(|it| !it.is_empty());
    items.extend(output.map(|output| format!("the gate printed:\n{output}")));
    let drift = verdict.skipped.iter().filter(|it| it.is_drift()).take(10);
    items.extend(drift.map(|it| format!("{} was left out: {}", it.path, it.detail)));
    items.extend(
        (!words.summary.is_empty())
            .then(|| format!("its last words: {}", clip(&words.summary, 800))),
    );
    if words.summary.ends_with(['?', '？']) {
        items.push(
            "that question gets no answer: take the safe default, and record the assumption".into(),
        );
    }
    items
}

fn section(text: &mut String, title: &str, items: impl IntoIterator<Item = String>) {
    let items: String =
        items.into_iter().map(|item| format!("- {}\n", item.replace('\n', "\n  | "))).collect();
    if !items.is_empty() {
        *text += &format!("\n{title}:\n{items}");
    }
}
