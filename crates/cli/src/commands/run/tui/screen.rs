//! What is on the screen, and what keys do to it.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::Instant;

use baba_agent::{Answer, Event, Item, Limits, Question, Spend};
use ratatui::crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::commands::run::rows::{self, Row, Tone};

const MAX_ROWS: usize = 5000;

pub enum Wish {
    Send(String),
    Stop,
}

pub struct Asking {
    pub choices: &'static str,
    offers_always: bool,
    answer: Sender<Answer>,
}

#[derive(Default)]
pub struct Screen {
    pub title: String,
    pub plan: Vec<Item>,
    pub rows: VecDeque<Row>,
    /// The reply that is still coming.
    pub writing: String,
    /// Typed, and not yet with the model.
    pub queued: Vec<String>,
    pub draft: String,
    pub asking: Option<Asking>,
    pub busy: Option<(String, Instant)>,
    pub spend: Spend,
    pub limits: Option<Limits>,
    /// How many rows are hidden below, and how many a page has.
    pub back: usize,
    pub page: usize,
    pub is_stopping: bool,
    /// Since the model last called a tool.
    closing: Vec<Row>,
}

impl Screen {
    pub fn see(&mut self, event: Event) {
        let new = rows::of(&event);
        match event {
            Event::Opened(opened) => {
                self.title = opened.task.split_whitespace().take(60).collect::<Vec<_>>().join(" ");
                self.limits = Some(opened.limits);
            }
            Event::Busy { with } => self.busy = Some((with, Instant::now())),
            Event::Writing { text } => self.writing += &text,
            Event::Planned { plan } => self.plan = plan,
            Event::Spent(spend) => self.spend = spend,
            Event::Heard { .. } => drop(self.queued.drain(..self.queued.len().min(1))),
            Event::Calling { .. } => self.closing.clear(),
            Event::Said { .. } => (self.writing, self.closing) = (String::new(), new.clone()),
            Event::Notice { .. } | Event::Checked(_) => {
                self.writing.clear();
                self.closing.extend(new.clone());
            }
            _ => {}
        }
        self.push(new);
    }

    fn push(&mut self, new: Vec<Row>) {
        // Whoever has scrolled back keeps their place.
        if self.back > 0 {
            self.back += new.len();
        }
        self.rows.extend(new);
        self.rows.drain(..self.rows.len().saturating_sub(MAX_ROWS));
    }

    pub fn ask(&mut self, question: &Question, answer: Sender<Answer>) {
        self.back = 0;
        self.push(rows::question(question));
        self.asking = Some(Asking {
            choices: rows::choices(question),
            offers_always: question.offers_always,
            answer,
        });
    }

    pub fn dismiss_question(&mut self) {
        self.asking = None;
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.dismiss_question();
    }

    /// The plan, the model's last words, and any message that came too late for it.
    pub fn parting(&self) -> Vec<Row> {
        let unheard =
            self.queued.iter().flat_map(|text| rows::rows(Tone::Warning, "not sent: ", text));
        self.plan
            .iter()
            .map(rows::item)
            .chain(self.closing.iter().cloned())
            .chain(unheard)
            .collect()
    }

    pub fn input(&mut self, input: Input) -> Option<Wish> {
        match input {
            Input::Key(key) if key.kind != KeyEventKind::Release => return self.key(key),
            Input::Paste(text) => self.draft += &text.replace("\r\n", "\n").replace('\r', "\n"),
            _ => {}
        }
        None
    }

    fn key(&mut self, key: KeyEvent) -> Option<Wish> {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Char('c') if has_control => return Some(Wish::Stop),
            KeyCode::Char('u') if has_control => self.draft.clear(),
            KeyCode::Char('w') if has_control => {
                self.draft.truncate(self.draft.trim_end().rfind(' ').map_or(0, |at| at + 1))
            }
            KeyCode::Char(_) if has_control => {}
            KeyCode::Up => self.back += 1,
            KeyCode::Down => self.back = self.back.saturating_sub(1),
            KeyCode::PageUp => self.back += self.page.max(1),
            KeyCode::PageDown => self.back = self.back.saturating_sub(self.page.max(1)),
            KeyCode::Home => self.back = self.rows.len(),
            KeyCode::End => self.back = 0,
            KeyCode::Char(c) => self.draft.push(c),
            KeyCode::Backspace => drop(self.draft.pop()),
            KeyCode::Esc => self.draft.clear(),
            KeyCode::Enter if self.answers() => {}
            KeyCode::Enter if !self.draft.trim().is_empty() => {
                let message = std::mem::take(&mut self.draft).trim().to_owned();
                self.queued.push(message.clone());
                self.back = 0;
                return Some(Wish::Send(message));
            }
            _ => {}
        }
        None
    }

    /// Only a whole line answers, so that no key of a message can.
    fn answers(&mut self) -> bool {
        let answer =
            self.asking.as_ref().and_then(|asking| rows::answer(&self.draft, asking.offers_always));
        let Some(answer) = answer else { return false };
        let _ = self.asking.take().map(|asking| asking.answer.send(answer));
        let typed = std::mem::take(&mut self.draft);
        self.push(rows::rows(Tone::Strong, "you: ", &typed));
        true
    }
}
