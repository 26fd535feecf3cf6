//! The repository as the checks read it: only what git would carry, and each part when first asked for.

use std::borrow::Cow;
use std::cell::OnceCell;

use baba_audit::Audit;
use baba_profile::Profile;
use baba_repo::{Finding, Ledger, Role, Settings, Snapshot, git, path};
use serde_json::Value;

use crate::answer::{Fault, IGNORED, MALFORMED};
use crate::checks::hooks::Hook;
use crate::inventory::Inventory;
use crate::pipeline::Pipeline;

/// A repository, as a survey knows it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub profile: &'a Profile,
}

/// The same, with the files that were committed in spite of an ignore rule.
pub struct Carried<'a> {
    snapshot: Cow<'a, Snapshot>,
    settings: &'a Settings,
    profile: Cow<'a, Profile>,
}

impl<'a> Carried<'a> {
    pub fn of(subject: Subject<'a>) -> Self {
        let Subject { snapshot, settings, profile } = subject;
        let may_matter = |file: &baba_repo::File| file.ignored && !file.in_output_dir;
        let tracked = match snapshot.all_files().iter().any(may_matter) {
            true if git::top(snapshot.root()).is_some() => {
                git::tracked_but_ignored(snapshot.root())
            }
            _ => Vec::new(),
        };
        if tracked.is_empty() {
            return Self {
                snapshot: Cow::Borrowed(snapshot),
                settings,
                profile: Cow::Borrowed(profile),
            };
        }
        let snapshot = snapshot.with_tracked(&tracked);
        let profile =
            Profile::of(&snapshot, settings, &Ledger::load(snapshot.root()).unwrap_or_default());
        Self { snapshot: Cow::Owned(snapshot), settings, profile: Cow::Owned(profile) }
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence {
            snapshot: &self.snapshot,
            settings: self.settings,
            profile: &self.profile,
            inventory: Inventory::take(&self.snapshot),
            untruths: OnceCell::new(),
            hooks: OnceCell::new(),
            pipelines: OnceCell::new(),
            manifests: OnceCell::new(),
            tool_settings: OnceCell::new(),
        }
    }
}

pub struct Evidence<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub profile: &'a Profile,
    pub inventory: Inventory<'a>,
    untruths: OnceCell<Vec<Finding>>,
    pub hooks: OnceCell<Vec<Result<Hook, Fault>>>,
    pub pipelines: OnceCell<Vec<Result<Pipeline, Fault>>>,
    /// Each file that may declare a tool, and its text.
    pub manifests: OnceCell<Vec<(String, String)>>,
    pub tool_settings: OnceCell<Vec<String>>,
}

impl Evidence<'_> {
    pub fn carried(&self, file: &str) -> Result<(), Fault> {
        let is_link = self.snapshot.get(file).is_some_and(|file| file.linked);
        let target = is_link.then(|| self.snapshot.real_path(file)).flatten();
        match target {
            _ if !self.snapshot.has(file) => Err(IGNORED.at(file, "git ignores it")),
            Some(target) if !self.snapshot.has(&target) => {
                Err(IGNORED.at(file, format!("it is a link to {target}, which git ignores")))
            }
            _ => Ok(()),
        }
    }

    /// The text of a file that git would carry.
    pub fn text(&self, file: &str) -> Result<String, Fault> {
        self.carried(file)?;
        self.snapshot.read(file).map_err(|error| MALFORMED.at(file, error.to_string()))
    }

    /// JSON with comments, TOML or YAML, by the file's name.
    pub fn data(&self, file: &str) -> Result<Value, Fault> {
        let text = self.text(file)?;
        let (format, data) = match path::extension(file) {
            _ if text.trim().is_empty() => ("", Some(Value::Null)),
            "toml" => ("TOML", toml_edit::de::from_str(&text).ok()),
            "yml" | "yaml" => ("YAML", serde_saphyr::from_str(&text).ok()),
            _ => ("JSON", baba_audit::parse_json(&text)),
        };
        data.ok_or_else(|| MALFORMED.at(file, format!("it is not valid {format}")))
    }

    /// What the audit finds untrue in one instruction file.
    pub fn untruths(&self, file: &str) -> Vec<&Finding> {
        let all = self.untruths.get_or_init(|| Audit::untruths(self.snapshot));
        all.iter().filter(|finding| finding.file == file).collect()
    }

    /// The root's files whose names, in lower case, are `wanted`. Ignored ones come last.
    pub fn in_root(&self, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut files = self.inventory.in_root.clone();
        files.retain(|file| wanted(&file.to_ascii_lowercase()));
        files.sort_by_key(|file| !self.snapshot.has(file));
        files
    }

    /// Whether the repository has code of its own with one of these extensions.
    pub fn has_code(&self, extensions: &str) -> bool {
        self.snapshot.files().any(|file| {
            matches!(file.role, Role::Source | Role::Test)
                && crate::lists(extensions, path::extension(&file.path))
                && self.snapshot.root().join(&file.path).metadata().is_ok_and(|it| it.len() > 1)
        })
    }
}

/// A value that may be one item or a list of them.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// `text` on one short line, between backticks.
pub fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 70;
    // Masked first, since half a secret is no longer recognised.
    let line = baba_gates::mask_tokens(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let line = baba_repo::secret::mask_command(&line);
    format!("`{}`", baba_repo::text::shorten(&line, MAX_CHARS))
}
