//! Makes room in the window. A model sums up the old turns; code carries all that must not be lost.

use baba_model::Message;

use crate::Event;
use crate::agent::{Agent, Halt};
use crate::budget::{tokens, tokens_of};
use crate::dispatch::subject;
use crate::hooks::Moment;
use crate::think::{Ask, Refused};
use crate::transcript::Entry;

const MOST_KEPT: u64 = 20_000;
const MOST_SUMMARY: u64 = 2000;
const MOST_FILES: usize = 100;
/// Of each result, for the summariser.
const RESULT_TOKENS: usize = 500;
const SUMMARY_TITLE: &str = "# What happened so far";
const BRIEF: &str = "You are given the record of a coding agent's work so far. Write the notes from \
which it can go on without the record: what it learnt about the code (with paths and names), what it \
decided and why, what it tried that failed, and what it was about to do. Leave out the task and the \
plan, which it gets separately. Be brief and exact.";

impl Agent<'_> {
    /// False if there is nothing old to drop.
    pub fn compact(&mut self) -> Result<bool, Halt> {
        let (before, window) = (self.context(), self.budget.limits.context);
        let messages = &self.state().messages;
        let kept = kept(messages, MOST_KEPT.min(window / 4));
        let old = &messages[..messages.len() - kept];
        if old.len() < 2 {
            return Ok(false);
        }
        let record = record(old);
        self.hook(&Moment::PreCompact)?;
        self.events.busy("Compacting");
        let summary = match self.state().watch.handoff.clone() {
            Some(handoff) => Some(self.fit(handoff)),
            None => self.summarise(record)?,
        };
        let opening = self.carried()?
            + &summary.map(|text| format!("\n{SUMMARY_TITLE}\n{text}\n")).unwrap_or_default();
        self.record(Entry::Compacted { opening: self.events.mask_tokens(&opening), kept })?;
        self.events.emit(Event::Compacted { before, after: self.context() });
        Ok(true)
    }

    /// `None` if the model gave none, which the run survives.
    fn summarise(&mut self, record: String) -> Result<Option<String>, Halt> {
        let window = self.budget.limits.context.min(self.summariser.window().unwrap_or(u64::MAX));
        let text = baba_tools::cut_to(record, (window * 2 / 5) as usize);
        let input = tokens(BRIEF) + tokens(&text);
        let (messages, most_output) = (&[Message::User { text }], MOST_SUMMARY.min(window / 10));
        let ask = Ask {
            purpose: "compaction",
            model: self.summariser,
            system: BRIEF,
            tools: &[],
            messages,
            input,
            most_output,
        };
        let asked = self.ask(&ask);
        let cause = match self.settle(asked)? {
            Ok(reply) => {
                self.book(&reply, false)?;
                return Ok(Some(baba_tools::cut_to(reply.turn.text, most_output as usize)));
            }
            Err(Refused::Halt(Halt::Failed(cause))) => cause,
            Err(Refused::Halt(halt)) => return Err(halt),
            Err(Refused::Overflow { .. }) => "they overflow its window".to_owned(),
        };
        self.events.notice(format!("the old turns are dropped with no summary: {cause}"));
        Ok(None)
    }

    fn carried(&self) -> Result<String, Halt> {
        let (state, git) = (self.state(), self.site.git());
        let mut text = state.heard.join("\n\nThe user added later:\n");
        text += "\n\n---\nYou are partway through this task. Your earlier turns were removed to make room.\n";
        let mut section = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                text += &format!("\n# {title}\n{}\n", lines.join("\n"));
            }
        };
        section("Your plan", state.plan.iter().map(ToString::to_string).collect());
        let files = git.stats(&state.report.base, &git.content()?)?;
        let listed = files
            .iter()
            .take(MOST_FILES)
            .map(|file| format!("{} +{} -{}", file.path, file.added, file.removed));
        let more =
            (files.len() > MOST_FILES).then(|| format!("and {} more", files.len() - MOST_FILES));
        section("Files that you have changed", listed.chain(more).collect());
        let checks = state.report.checks.iter().map(|check| check.told());
        section(
            "The last check",
            checks.map(|told| baba_tools::cut_to(told, self.budget.result_tokens() / 4)).collect(),
        );
        Ok(text)
    }
}

/// How many of the last messages fit in `room`. They start with a reply, so no call loses its result.
fn kept(messages: &[Message], room: u64) -> usize {
    let (mut used, mut kept) = (0, 0);
    // The first reply always goes, so that something does.
    for (count, message) in (1..).zip(messages.iter().skip(2).rev()) {
        used += tokens_of(std::slice::from_ref(message));
        if used > room {
            break;
        } else if matches!(message, Message::Assistant(_)) {
            kept = count;
        }
    }
    kept
}

fn record(messages: &[Message]) -> String {
    let tell = |(index, message): (usize, &Message)| match message {
        Message::User { text } if index == 0 => format!("USER: {text}"),
        Message::User { text } => {
            format!("USER: {}", baba_tools::cut_to(text.clone(), RESULT_TOKENS))
        }
        Message::Tool { text, .. } => {
            format!("RESULT: {}", baba_tools::cut_to(text.clone(), RESULT_TOKENS))
        }
        Message::Assistant(turn) => {
            let calls =
                turn.calls.iter().map(|call| format!("\nCALL {}: {}", call.name, subject(call)));
            format!("AGENT: {}{}", turn.text, calls.collect::<String>())
        }
    };
    messages.iter().enumerate().map(tell).collect::<Vec<_>>().join("\n\n")
}
