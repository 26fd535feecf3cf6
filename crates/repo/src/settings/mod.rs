//! `matryoshka.toml`: the repository's optional settings.

mod agent;
mod board;
pub mod edit;
mod fast_gate;
mod guard;
mod hooks;
mod user;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::Utf8Path;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml_edit::Value;

pub use self::agent::AgentSettings;
pub use self::board::{BoardSettings, Servers};
pub use self::fast_gate::FastGateSettings;
pub use self::guard::{CustomRule, Exception, GuardSettings};
pub use self::hooks::HookSettings;
pub use self::user::UserSettings;
use crate::snapshot::read_unlisted_text;
use crate::{Plan, PlanError, text};

pub const FILE: &str = "matryoshka.toml";
const VERSION: i64 = 1;

/// An enum whose variants are written as fixed words in settings, flags and JSON.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl<'de> Deserialize<'de> for $name {
            /// In any letter case.
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let word = String::deserialize(input)?;
                let known = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(&word));
                known.copied().ok_or_else(|| serde::de::Error::unknown_variant(&word, &[$($word),+]))
            }
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }
    };
}

words! {
    /// A job that a repository has a command for.
    Job {
        Install = "install", Build = "build", Test = "test",
        Lint = "lint", Typecheck = "typecheck", Format = "format",
    }
}

words! {
    /// A part of what `fix` writes.
    Part {
        Agents = "agents", Architecture = "architecture", Skills = "skills", Rules = "rules",
        Bridges = "bridges", Hooks = "hooks", Ci = "ci", Gitignore = "gitignore", Report = "report",
        Mcp = "mcp",
    }
}

words! {
    /// What happens to a call, from the mildest to the strictest.
    Decision { Allow = "allow", Ask = "ask", Block = "block" }
}

words! {
    /// What a forge's issues are to the board.
    IssueRole { Copy = "copy", Source = "source" }
}

words! {
    /// A coding agent or editor.
    Client {
        Claude = "claude", Cursor = "cursor", Gemini = "gemini", Codex = "codex",
        Copilot = "copilot", Windsurf = "windsurf", Cline = "cline", Zed = "zed",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The format of this file.
    version: Option<i64>,
    /// Patterns in `.gitignore` syntax that every command leaves out.
    pub exclude: Vec<String>,
    /// Overrides what is detected. An empty string says that there is no such command.
    pub commands: BTreeMap<Job, String>,
    pub guides: GuideSettings,
    pub fix: FixSettings,
    pub wrap: WrapSettings,
    pub guard: GuardSettings,
    pub hooks: HookSettings,
    pub board: BoardSettings,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WrapSettings {
    /// Whether the gates read tests too.
    pub include_tests: bool,
    /// More functions that count as assertions. A `*` stands for any characters.
    pub assertions: Vec<String>,
    /// The lowest score that `--strict` accepts.
    #[schemars(range(max = 100))]
    pub threshold: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GuideSettings {
    /// The most that the always-loaded instructions may cost.
    #[schemars(extend("default" = 250))]
    pub max_tokens: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FixSettings {
    /// The parts that `fix` leaves out.
    pub skip: BTreeSet<Part>,
    /// Beyond Claude Code and the clients that the repository shows in use.
    pub targets: BTreeSet<Client>,
    /// `false` keeps a team's instructions where they are, however long.
    #[schemars(extend("default" = true))]
    pub migrate: Option<bool>,
}

#[derive(Debug, thiserror::Error)]
pub struct FormatError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
}

impl FormatError {
    pub fn of(file: &str, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), line: None, cause: cause.to_string() }
    }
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
    let text = read_unlisted_text(root, file).map_err(|error| FormatError::of(file, error))?;
    text.map(|text| parse_versioned(file, text.content, supported)).transpose()
}

pub(crate) fn parse_versioned<T: serde::de::DeserializeOwned>(
    file: &str,
    text: String,
    supported: i64,
) -> Result<T, FormatError> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<i64>,
    }
    let error = |line, cause| FormatError { file: file.to_owned(), line, cause };
    let text = text::with_unix_newlines(text);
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
        _ => toml_edit::de::from_str(&text).map_err(explain),
    }
}

/// Another program's settings, which may have comments and trailing commas. A blank file is `{}`.
pub fn parse_json<T: serde::de::DeserializeOwned>(
    file: &str,
    text: &str,
) -> Result<T, FormatError> {
    let text = if text.trim().is_empty() { "{}" } else { text };
    jsonc_parser::parse_to_serde_value(text, &crate::plan::jsonc::JSONC).map_err(|error| {
        FormatError {
            file: file.to_owned(),
            line: Some(error.line_display()),
            cause: crate::secret::mask(&error.kind().to_string()).into_owned(),
        }
    })
}

impl Settings {
    pub fn load(root: &Utf8Path) -> Result<Self, FormatError> {
        Ok(load_versioned(root, FILE, VERSION)?.unwrap_or_default())
    }

    pub fn parse(text: String) -> Result<Self, FormatError> {
        parse_versioned(FILE, text, VERSION)
    }

    /// Plans the edits that make the file's `[guides]` and `[fix]` say what `wanted` says.
    /// Comments, order and everything else stay.
    pub fn plan_update(&self, wanted: &Self, plan: &mut Plan) -> Result<(), PlanError> {
        let changed = self.remembered().into_iter().zip(wanted.remembered());
        let changed: Vec<_> = changed
            .filter(|(old, new)| {
                old.2.as_ref().map(Value::to_string) != new.2.as_ref().map(Value::to_string)
            })
            .map(|(_, new)| new)
            .collect();
        if changed.is_empty() {
            return Ok(());
        }
        let mut document = edit::Document::parse(FILE, plan.read(FILE)?)
            .map_err(|_| PlanError::Changed(FILE.to_owned()))?;
        for (table, key, value) in changed {
            document.set(&[table, key], value).map_err(|_| PlanError::Changed(FILE.to_owned()))?;
        }
        plan.write(FILE, &document.text())
    }

    /// Table, key and value of each setting that `fix` may write.
    fn remembered(&self) -> [(&'static str, &'static str, Option<Value>); 4] {
        let FixSettings { skip, targets, migrate } = &self.fix;
        let skip = (!skip.is_empty()).then(|| skip.iter().map(|part| part.name()).collect());
        let targets =
            (!targets.is_empty()).then(|| targets.iter().map(|client| client.name()).collect());
        [
            ("guides", "max_tokens", self.guides.max_tokens.map(|max| Value::from(max as i64))),
            ("fix", "skip", skip),
            ("fix", "targets", targets),
            ("fix", "migrate", migrate.map(Value::from)),
        ]
    }
}
