//! `matryoshka.toml`: the repository's optional settings.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::snapshot::read_unlisted_text;
use crate::text;

pub const FILE: &str = "matryoshka.toml";
const VERSION: i64 = 1;

/// A job that a repository has a command for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Install,
    Build,
    Test,
    Lint,
    Typecheck,
    Format,
}

impl Job {
    pub const ALL: [Self; 6] =
        [Self::Install, Self::Build, Self::Test, Self::Lint, Self::Typecheck, Self::Format];

    pub fn name(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Build => "build",
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Typecheck => "typecheck",
            Self::Format => "format",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Option<i64>,
    /// Patterns in `.gitignore` syntax that every command leaves out.
    pub exclude: Vec<String>,
    /// Overrides what is detected. An empty string says that there is no such command.
    pub commands: BTreeMap<Job, String>,
}

#[derive(Debug, thiserror::Error)]
pub struct FormatError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

/// Reads one of our own TOML files. A newer format is refused before its keys are looked at.
pub(crate) fn load_versioned<T: serde::de::DeserializeOwned>(
    root: &Utf8Path,
    file: &str,
    supported: i64,
) -> Result<Option<T>, FormatError> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<i64>,
    }
    let error = |line, cause| FormatError { file: file.to_owned(), line, cause };
    let Some(text) = read_unlisted_text(root, file).map_err(|e| error(None, e.to_string()))? else {
        return Ok(None);
    };
    let text = text::with_unix_newlines(text.content);
    let explain = |cause: toml_edit::de::Error| {
        let line = cause.span().map(|span| text::line_at(&text, span.start));
        error(line, crate::secret::mask(cause.message().trim()).into_owned())
    };
    match toml_edit::de::from_str::<Header>(&text).map_err(explain)?.version {
        Some(version) if version > supported => Err(error(
            None,
            format!(
                "it is format {version}, and this release reads up to {supported}: upgrade baba"
            ),
        )),
        _ => toml_edit::de::from_str(&text).map(Some).map_err(explain),
    }
}

impl Settings {
    pub fn load(root: &Utf8Path) -> Result<Self, FormatError> {
        Ok(load_versioned(root, FILE, VERSION)?.unwrap_or_default())
    }
}
