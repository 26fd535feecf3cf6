//! Findings in each output format, and the flags that `wrap` and `agents audit` share.

pub mod baseline;
pub mod destination;
pub mod excerpts;
pub mod github;
pub mod sarif;
pub mod scope;

use camino::Utf8Path;

use crate::failure::Failure;
use crate::ui::Ui;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

impl Format {
    /// What `--format` and `--json` ask for together.
    pub fn chosen(flag: Option<Self>, ui: &Ui) -> Result<Self, Failure> {
        match (flag, ui.wants_json()) {
            (None | Some(Self::Json), true) => Ok(Self::Json),
            (Some(_), true) => Err(Failure::input("--json and --format ask for different output")
                .hint("give one of them")),
            (format, false) => Ok(format.unwrap_or(Self::Text)),
        }
    }
}

/// The way from the top of the work tree to `root`, with a `/` after each folder. GitHub places a
/// finding only by its path from the top.
fn way_from_top(root: &Utf8Path) -> String {
    let below = baba_repo::git::top(root).and_then(|top| root.strip_prefix(top).ok());
    below.into_iter().flat_map(Utf8Path::iter).flat_map(|folder| [folder, "/"]).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
