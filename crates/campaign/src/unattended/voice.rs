//! What the loop says, and to whom: the terminal gets all of it, and chats get the alerts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::chat::Chat;

const COOLDOWN: Duration = Duration::from_secs(600);

/// Every text is masked, and may hold control characters.
#[derive(Debug, Clone, Copy)]
pub enum News<'a> {
    Progress(&'a str),
    Warning(&'a str),
    /// The line that a slice leaves.
    Slice(&'a str),
}

pub trait Watcher {
    fn see(&self, news: News<'_>);
}

pub(super) struct Voice<'a> {
    watcher: &'a dyn Watcher,
    chat: Chat,
    advised: RefCell<HashMap<String, Instant>>,
}

impl<'a> Voice<'a> {
    pub fn new(watcher: &'a dyn Watcher, chat: Chat) -> Self {
        Self { watcher, chat, advised: RefCell::default() }
    }

    /// Whether someone can give orders from afar.
    pub fn has_remote(&self) -> bool {
        self.chat.has_remote()
    }

    pub fn tell(&self, news: News<'_>) {
        self.watcher.see(news);
        self.chat.troubles().iter().for_each(|trouble| self.remark(trouble));
    }

    pub fn say(&self, text: &str) {
        self.tell(News::Progress(text));
    }

    pub fn warn(&self, text: &str) {
        self.tell(News::Warning(text));
    }

    /// To the chats alone.
    pub fn post(&self, text: &str) {
        self.chat.post(text);
    }

    pub fn alert(&self, text: &str) {
        self.say(text);
        self.post(text);
    }

    /// At most once in ten minutes for each `topic`.
    pub fn advise(&self, topic: &str, text: &str) {
        if self.is_due(topic) {
            self.warn(text);
            self.post(text);
        }
    }

    /// A warning for the terminal, which texts that differ only in their numbers share.
    pub fn remark(&self, text: &str) {
        if self.is_due(&text.replace(|c: char| c.is_ascii_digit(), "")) {
            self.watcher.see(News::Warning(text));
        }
    }

    fn is_due(&self, topic: &str) -> bool {
        let mut advised = self.advised.borrow_mut();
        advised.retain(|_, at| at.elapsed() < COOLDOWN);
        !advised.contains_key(topic) && advised.insert(topic.to_owned(), Instant::now()).is_none()
    }
}

impl Drop for Voice<'_> {
    fn drop(&mut self) {
        self.chat.flush();
        self.chat.troubles().iter().for_each(|trouble| self.remark(trouble));
    }
}
