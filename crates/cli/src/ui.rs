//! Results to stdout, everything else to stderr. Colour is dropped off a terminal and by `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use baba_repo::Finding;
use serde::Serialize;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CODE: Style = AnsiColor::Cyan.on_default();

const MAX_WARNINGS: usize = 10;

/// `text` in `style`, with control characters defused, since it may come from the repository.
pub fn paint(style: Style, text: impl Display) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    format!("{style}{}{style:#}", text.to_string().replace(is_unsafe, "\u{fffd}"))
}

/// [`paint`] without a style.
pub fn plain(text: impl Display) -> String {
    paint(PLAIN, text)
}

pub struct Ui {
    json: bool,
}

impl Ui {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn wants_json(&self) -> bool {
        self.json
    }

    pub fn print(&self, text: &str) -> io::Result<()> {
        unless_closed(anstream::stdout().lock().write_all(text.as_bytes()))
    }

    /// For a program: nothing is stripped from it.
    pub fn line(&self, line: &str) -> io::Result<()> {
        unless_closed(writeln!(io::stdout().lock(), "{line}"))
    }

    pub fn json(&self, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec_pretty(value)?;
        bytes.push(b'\n');
        unless_closed(io::stdout().lock().write_all(&bytes))
    }

    /// A line on stderr. There is nowhere to report a failure to write it.
    pub fn note(&self, line: &str) {
        let _ = writeln!(anstream::stderr().lock(), "{line}");
    }

    pub fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    /// `None` if there is no one to ask. Anything but a yes is a no.
    pub fn confirm(&self, question: &str) -> Option<bool> {
        self.can_ask().then_some(())?;
        self.print(&format!("{} [y/N] ", paint(BOLD, question))).ok()?;
        io::stdout().flush().ok()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).ok()?;
        Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    pub fn warn(&self, message: &str) {
        self.note(&format!("{} {}", paint(WARN.bold(), "warning:"), plain(message)));
    }

    pub fn warn_of(&self, findings: &[Finding]) {
        for finding in findings.iter().take(MAX_WARNINGS) {
            let message = finding.message.trim_end_matches('.');
            self.warn(&format!("{}: {message}. {}", finding.place(), finding.remediation));
        }
        if findings.len() > MAX_WARNINGS {
            self.warn(&format!("and {} more", findings.len() - MAX_WARNINGS));
        }
    }

    pub fn error(&self, message: &str, hint: Option<&str>) {
        self.note(&format!("{} {}", paint(BAD.bold(), "error:"), plain(message)));
        if let Some(hint) = hint {
            self.note(&format!("{} {}", paint(CODE.bold(), "hint:"), plain(hint)));
        }
    }
}

/// A reader that has seen enough, as `head` has, is no error.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
