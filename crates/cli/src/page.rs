//! Text for a person, within 80 columns.

use std::borrow::Cow;

use anstyle::Style;
use camino::Utf8Path;
use unicode_width::UnicodeWidthChar;

use crate::ui::{BOLD, DIM, PLAIN, paint, plain};

pub const WIDTH: usize = 80;

#[derive(Default)]
pub struct Page(String);

impl Page {
    /// A page that starts with the repository's name.
    pub fn titled(root: &Utf8Path) -> Self {
        let mut page = Self::default();
        page.paragraph(0, BOLD, root.file_name().unwrap_or(root.as_str()));
        page
    }

    pub fn finish(self) -> String {
        self.0
    }

    pub fn line(&mut self, line: &str) {
        self.0.push_str(line);
        self.0.push('\n');
    }

    pub fn blank(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, style: Style, text: &str) {
        self.blank();
        self.paragraph(0, style, text);
    }

    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        for line in wrap(text, WIDTH - indent) {
            self.line(&format!("{:indent$}{}", "", paint(style, line)));
        }
    }

    pub fn labelled(&mut self, style: Style, label: &str, text: &str) {
        let mut lead = paint(style, label);
        for line in wrap(text, WIDTH - label.len() - 1) {
            self.line(&format!("{lead} {}", paint(PLAIN, line)));
            lead = " ".repeat(label.len());
        }
    }

    /// Ends a list that was cut short.
    pub fn more(&mut self, count: usize, flag: &str) {
        if count > 0 {
            self.paragraph(2, DIM, &format!("and {count} more; {flag} lists them"));
        }
    }
}

/// Breaks at blanks, and inside a word only if it is wider than a line.
pub fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    // As it will be shown, since that is wider than a control character.
    let words = plain(text.split_whitespace().collect::<Vec<_>>().join(" "));
    let lines = textwrap::wrap(&words, wrapping(width)).into_iter();
    lines.filter(|line| !line.is_empty()).map(Cow::into_owned).collect()
}

pub fn columns(c: char) -> usize {
    c.width().unwrap_or(1)
}
