//! One file's text, and what is worked out from it at most once.

use std::cell::OnceCell;

use baba_repo::text;
use pulldown_cmark::{Event, Parser, Tag};

use super::front_matter::FrontMatter;
use super::said::Said;

pub(super) struct Document {
    /// Its path with links followed.
    pub real: String,
    /// With `\n` line ends.
    pub text: String,
    /// With its own line ends, which count towards a limit in bytes.
    pub saved: String,
    front_matter: OnceCell<FrontMatter>,
    said: OnceCell<Said>,
    /// By whether front matter, and then comments, are left out.
    tokens: [[OnceCell<usize>; 2]; 2],
}

impl Document {
    pub fn new(real: String, saved: String) -> Self {
        let text = text::with_unix_newlines(saved.clone());
        let (front_matter, said, tokens) = Default::default();
        Self { real, text, saved, front_matter, said, tokens }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn front_matter(&self) -> &FrontMatter {
        self.front_matter.get_or_init(|| FrontMatter::parse(&self.text))
    }

    pub fn body(&self) -> &str {
        &self.text[self.front_matter().end..]
    }

    pub fn said(&self) -> &Said {
        self.said.get_or_init(|| Said::by([self]))
    }

    pub fn tokens(&self, only_body: bool, drops_comments: bool) -> usize {
        *self.tokens[usize::from(only_body)][usize::from(drops_comments)].get_or_init(|| {
            let text = if only_body { self.body() } else { &self.text };
            match drops_comments && text.contains("<!--") {
                true => baba_tokens::count(&without_comments(text)),
                false => baba_tokens::count(text),
            }
        })
    }
}

fn without_comments(text: &str) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        let block = &text[range.clone()];
        if matches!(event, Event::Start(Tag::HtmlBlock))
            && block.trim_start().starts_with("<!--")
            && let Some(end) = block.find("-->")
            && let Some(before) = text.get(copied..range.start)
        {
            kept.push_str(before);
            copied = range.start + end + "-->".len();
        }
    }
    kept + &text[copied..]
}
