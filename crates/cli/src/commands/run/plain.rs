//! A run as lines: for a pipe, a log, or a program.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use baba_agent::{Answer, Event, Person, Question, Report};
use serde::Serialize;

use super::rows;
use crate::ui::Ui;

pub struct Plain<'a> {
    pub ui: &'a Ui,
    pub cancel: &'a AtomicBool,
    pub as_json: bool,
}

/// The last line of `--events`.
#[derive(Serialize)]
pub struct Ended<'a> {
    pub event: &'static str,
    #[serde(flatten)]
    pub report: &'a Report,
}

impl Person for Plain<'_> {
    /// A reader that has left is no reason to lose the work, so no failure to write is.
    fn see(&self, event: &Event) {
        if self.as_json {
            let _ = serde_json::to_string(event).map(|line| self.ui.line(&line));
            return;
        }
        let text = match event {
            Event::Planned { plan } => {
                rows::painted(&plan.iter().map(rows::item).collect::<Vec<_>>())
            }
            event => rows::painted(&rows::of(event)),
        };
        if !self.ui.wants_json() {
            let _ = self.ui.print(&text);
        } else if !text.is_empty() {
            self.ui.note(text.trim_end_matches('\n'));
        }
    }

    fn ask(&self, question: &Question) -> Option<Answer> {
        (self.ui.can_ask() && !self.as_json).then_some(())?;
        self.ui
            .print(&format!(
                "{}{}\n",
                rows::painted(&rows::question(question)),
                rows::choices(question)
            ))
            .ok()?;
        // Reading goes on through a signal, so it is left to a thread.
        let (sender, typed) = mpsc::channel();
        std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
        let line = loop {
            match typed.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) if !self.cancel.load(Ordering::Relaxed) => {}
                line => break line.ok().flatten().and_then(Result::ok).unwrap_or_default(),
            }
        };
        Some(rows::answer(&line, question.offers_always).unwrap_or(Answer::No))
    }
}
