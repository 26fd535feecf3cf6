//! The commands from repositories that this user has agreed to run.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::settings::{FormatError, parse_versioned};
use crate::{Home, git, home};

const FILE: &str = "approvals.toml";
const VERSION: i64 = 1;

/// By repository and by the command's exact text, so that a changed command is asked for again.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Approvals {
    version: i64,
    commands: BTreeMap<Utf8PathBuf, BTreeSet<String>>,
}

/// All work trees of one clone share its approvals.
fn clone_of(root: &Utf8Path) -> Utf8PathBuf {
    let shared = git::top(root).and_then(|top| {
        let mut main = git::main_work_tree(top)?;
        main.extend(root.strip_prefix(top).ok()?);
        Some(main)
    });
    shared.unwrap_or_else(|| root.to_owned())
}

impl Approvals {
    pub fn load(home: &Home) -> Result<Self, FormatError> {
        let file = home.config.join(FILE);
        let parse = |text: crate::text::Text| parse_versioned(file.as_str(), text.content, VERSION);
        home::read(&file)?.map_or_else(|| Ok(Self::default()), parse)
    }

    pub fn covers(&self, root: &Utf8Path, command: &str) -> bool {
        self.commands.get(&clone_of(root)).is_some_and(|commands| commands.contains(command))
    }

    /// Changes the approved commands of one repository.
    pub fn update(
        home: &Home,
        root: &Utf8Path,
        change: impl FnOnce(&mut BTreeSet<String>),
    ) -> Result<(), FormatError> {
        let file = home.config.join(FILE);
        let unwritable = |cause: String| {
            FormatError::of(file.as_str(), format!("it cannot be written: {cause}"))
        };
        let _lock = home::lock(&home.config).map_err(|error| unwritable(error.to_string()))?;
        let mut approvals = Self { version: VERSION, ..Self::load(home)? };
        change(approvals.commands.entry(clone_of(root)).or_default());
        approvals.commands.retain(|_, commands| !commands.is_empty());
        let text =
            toml_edit::ser::to_string_pretty(&approvals).map_err(|e| unwritable(e.to_string()))?;
        home::replace(&file, text.as_bytes()).map_err(|error| unwritable(error.to_string()))
    }
}
