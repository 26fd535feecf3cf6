//! The repository's settings that change what a client loads.

use baba_guides::clients::GEMINI_SETTINGS;
use baba_repo::Finding;
use baba_repo::plan::jsonc::Document as JsonDocument;
use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

use super::tree::Tree;

pub(super) const CODEX_SETTINGS: &str = ".codex/config.toml";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

#[derive(Default)]
pub(super) struct Settings {
    /// More names for guides.
    pub guide_names: Vec<String>,
    /// Files that are loaded on every turn.
    pub instruction_globs: Vec<String>,
    /// Of absolute paths.
    pub excluded_globs: Vec<String>,
    pub max_bytes: Option<usize>,
    /// Text that is loaded on every turn.
    pub instructions: Option<String>,
}

impl Settings {
    pub fn read(dialect: Dialect, tree: &Tree<'_>) -> Self {
        let mut settings = Self::default();
        let list = |files: &[&str], key: &str| -> Vec<String> {
            files.iter().flat_map(|file| texts(parse(file, tree).pointer(key))).collect()
        };
        match dialect {
            Dialect::Claude => {
                let files = [".claude/settings.json", ".claude/settings.local.json"];
                settings.excluded_globs = list(&files, "/claudeMdExcludes");
            }
            Dialect::Gemini => settings.guide_names = list(&[GEMINI_SETTINGS], "/context/fileName"),
            Dialect::OpenCode => {
                let files = [
                    "opencode.json",
                    "opencode.jsonc",
                    ".opencode/opencode.json",
                    ".opencode/opencode.jsonc",
                ];
                settings.instruction_globs = list(&files, "/instructions");
            }
            Dialect::Codex => {
                let config = parse(CODEX_SETTINGS, tree);
                settings.guide_names = texts(config.get("project_doc_fallback_filenames"));
                settings.max_bytes =
                    config["project_doc_max_bytes"].as_u64().and_then(|max| max.try_into().ok());
                settings.instructions = texts(config.get("developer_instructions")).pop();
            }
        }
        settings
    }
}

/// A glob that is not valid matches nothing.
pub(super) fn glob_set(globs: &[String]) -> GlobSet {
    let glob = |glob: &String| {
        GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build().ok()
    };
    GlobSet::new(globs.iter().filter_map(glob)).unwrap_or_default()
}

/// Null if the file is missing or, with a warning, if it does not parse.
fn parse(file: &str, tree: &Tree<'_>) -> Value {
    let Some(document) = tree.read(file) else { return Value::Null };
    let text = &document.text;
    let parsed = if file.ends_with(".toml") {
        toml_edit::de::from_str(text).map_err(|e| format!("it does not parse: {}", e.message()))
    } else {
        JsonDocument::parse(text).map_err(|error| error.to_string()).and_then(|_| {
            jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|e| e.to_string())
        })
    };
    parsed.unwrap_or_else(|cause| {
        let remediation = "Correct the file; until then the client's defaults are assumed.";
        tree.report(Finding::warning("unread-file", file, &cause, remediation));
        Value::Null
    })
}

/// A text, or a list of them.
fn texts(value: Option<&Value>) -> Vec<String> {
    let items = match value {
        Some(Value::Array(items)) => items.iter().collect(),
        other => Vec::from_iter(other),
    };
    items.into_iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
