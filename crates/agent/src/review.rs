//! `--review`: a second reading of the finished work, by a model that can only read.

use baba_model::Message;

use crate::agent::{Agent, Halt};
use crate::budget::{tokens, tokens_of, tokens_of_tools};
use crate::think::{Ask, Refused};
use crate::transcript::Entry;

const MOST_TURNS: usize = 8;
const MOST_PATCH_BYTES: u64 = 1 << 20;
const BRIEF: &str = "You review another agent's change before it is delivered. Its checks pass. You can \
read the repository, and change nothing. Look for what matters: a part of the task that is missing, a \
bug, a weakened test, a change that nobody asked for. Then reply without a tool call. Start with APPROVE \
if it can go as it is, or with REVISE and then what must change, by file and line. You are asked only once.";

impl Agent<'_> {
    /// What the reviewer wants changed. It is heard once in a run.
    pub fn review(&mut self) -> Result<Option<String>, Halt> {
        if !self.options.review || self.state().report.review.is_some() {
            return Ok(None);
        }
        self.events.busy("Reviewing");
        let verdict = match self.read_over() {
            Ok(verdict) => verdict,
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            // The checks have passed, so the work stands.
            Err(Halt::Budget(cause) | Halt::Failed(cause)) => format!("Not reviewed: {cause}."),
        };
        let text = self.events.mask(verdict.trim());
        self.events.notice(format!("reviewer: {text}"));
        self.record(Entry::Reviewed { text })?;
        let mut words = verdict.split(|c: char| !c.is_ascii_alphabetic());
        let wants_more = words.find(|word| ["APPROVE", "REVISE"].contains(word)) == Some("REVISE");
        Ok(wants_more.then(|| {
            format!(
                "A reviewer asks for changes. Make those that are right, then finish.\n\n{verdict}"
            )
        }))
    }

    fn read_over(&mut self) -> Result<String, Halt> {
        let (state, git) = (self.state(), self.site.git());
        let patch = git.patch(&state.report.base, &git.content()?, MOST_PATCH_BYTES)?;
        let patch = baba_tools::cut_to(patch, (self.budget.limits.context / 5) as usize);
        let text = format!("# The task\n{}\n\n# The change\n{patch}", state.heard.join("\n\n"));
        let mut messages = vec![Message::User { text: self.events.mask_tokens(&text) }];
        let mut tools = self.tools.specs.clone();
        tools.retain(|tool| {
            self.tools.only_reads(&tool.name)
                && self.tools.server_of(&tool.name).is_none()
                && tool.name != "todo_write"
        });
        for turn in 1..=MOST_TURNS {
            self.budget.allow_turn(&self.state().report.spend)?;
            if turn == MOST_TURNS {
                messages.push(Message::User { text: "Give your verdict now.".into() });
            }
            let input = tokens(BRIEF) + tokens_of_tools(&tools) + tokens_of(&messages);
            let ask = Ask {
                purpose: "review",
                model: self.model,
                system: BRIEF,
                tools: &tools,
                messages: &messages,
                input,
                most_output: u64::MAX,
            };
            let asked = self.ask(&ask);
            let reply = self.settle(asked)?.map_err(|refused| match refused {
                Refused::Halt(halt) => halt,
                Refused::Overflow { .. } => Halt::Failed("the change overflows the window".into()),
            })?;
            self.book(&reply, true)?;
            if reply.turn.calls.is_empty() {
                return Ok(reply.turn.text);
            }
            messages.push(Message::Assistant(reply.turn.clone()));
            for call in reply.turn.calls {
                let (text, is_error) = match tools.iter().any(|tool| tool.name == call.name) {
                    true => self.dispatch(&call, false).map(|done| (done.text, done.is_error))?,
                    false => {
                        (format!("A reviewer has no tool {}: it can only read.", call.name), true)
                    }
                };
                messages.push(Message::Tool { call_id: call.id, text, is_error });
            }
        }
        Err(Halt::Failed(format!("the reviewer gave no verdict in {MOST_TURNS} turns")))
    }
}
