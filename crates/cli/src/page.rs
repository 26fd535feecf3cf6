//! Text for a person, within 80 columns.

use anstyle::Style;
use camino::Utf8Path;

use crate::ui::{BOLD, DIM, PLAIN, paint};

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
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = width;
    for word in text.split_whitespace() {
        let fits = used + 1 + word.chars().map(columns).sum::<usize>() <= width;
        used = if fits { used } else { width };
        for c in fits.then_some(' ').into_iter().chain(word.chars()) {
            match lines.last_mut().filter(|_| used + columns(c) <= width) {
                Some(line) => line.push(c),
                None => {
                    lines.push(c.to_string());
                    used = 0;
                }
            }
            used += columns(c);
        }
    }
    lines
}

/// Scripts from the CJK blocks on, and emoji, are mostly two columns wide.
pub fn columns(c: char) -> usize {
    if c >= '\u{2e80}' { 2 } else { 1 }
}
