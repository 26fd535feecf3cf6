//! Steers a loop's run as its context fills: narrow searches, then a handoff, then a compaction.

use baba_board::watch::Level;

use crate::agent::{Agent, Halt};
use crate::transcript::Entry;

const MARK: &str = "HANDOFF:";
const NARROW: &str = "Your context is half full. From here on, search narrowly and read only the \
lines that you need. Go on.";
const CHECKPOINT: &str = "Your earlier turns will soon be removed to make room. Begin your next \
reply with `HANDOFF:` and the notes from which you could go on without them: what you learnt (with \
paths), what you decided, what failed, and what is next. Then go on with your work.";

/// Since the last compaction.
#[derive(Default)]
pub(crate) struct Watch {
    told: Level,
    pub handoff: Option<String>,
}

/// The notes in a reply that gives a handoff.
pub fn handoff_in(reply: &str) -> Option<&str> {
    let notes = reply.trim_start_matches(['#', '*', '`', ' ', '\n']).strip_prefix(MARK)?;
    Some(notes.trim_start_matches(['*', '`']).trim()).filter(|notes| !notes.is_empty())
}

impl Watch {
    pub fn see(&mut self, entry: &Entry) {
        match entry {
            Entry::Told { text } if text == NARROW => self.told = Level::Warn,
            Entry::Told { text } if text == CHECKPOINT => self.told = Level::Checkpoint,
            Entry::Replied { turn, .. } if self.is_answered_by(&turn.text) => {
                self.handoff = handoff_in(&turn.text).map(str::to_owned);
            }
            Entry::Compacted { .. } => *self = Self::default(),
            _ => {}
        }
    }

    pub fn is_answered_by(&self, reply: &str) -> bool {
        self.told == Level::Checkpoint && self.handoff.is_none() && handoff_in(reply).is_some()
    }
}

impl Agent<'_> {
    /// Whether it is time to compact. That waits one turn for a handoff that was never asked for.
    pub fn watch(&mut self) -> Result<bool, Halt> {
        if self.options.shift.is_none() {
            return Ok(false);
        }
        let percent = self.context() * 100 / self.budget.limits.context.max(1);
        let (level, told) = (Level::at(percent.min(100) as u8), self.state().watch.told);
        match level {
            Level::Compact if told == Level::Checkpoint => return Ok(true),
            Level::Checkpoint | Level::Compact if told < Level::Checkpoint => {
                self.record(Entry::Told { text: CHECKPOINT.into() })?;
            }
            Level::Warn if told < Level::Warn => {
                self.record(Entry::Told { text: NARROW.into() })?
            }
            _ => {}
        }
        Ok(false)
    }
}
