//! `edit_file`.

use std::fs;
use std::time::Duration;

use baba_gates::Gate;
use baba_harness::wrap::{self, Request, Wrap};
use baba_repo::git::{Changed, Standing};
use baba_repo::text::{Text, with_unix_newlines};
use baba_sandbox::Access;
use camino::Utf8Path;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::MAX_FILE_BYTES;
use super::{Bench, matching};
use crate::arguments::Leniency;
use crate::tool::{Call, Effect};
use crate::{Served, ToolError};

/// The model has just written a new file, and need not read it all again.
const NEW_FILE_LINES: usize = 12;

#[derive(Deserialize, JsonSchema)]
pub struct EditFile {
    pub path: String,
    pub old: String,
    pub new: String,
}

impl Call for EditFile {
    const NAME: &str = "edit_file";
    const DESCRIPTION: &str =
        "Replace the one place where `old` stands. An empty `old` creates the file.";
    const EFFECT: Effect = Effect::Rewrites;
    const LENIENCY: Leniency = Leniency {
        aliases: &[
            ("file_path", "path"),
            ("old_string", "old"),
            ("new_string", "new"),
            ("old_str", "old"),
            ("new_str", "new"),
        ],
        harmless: &[("replace_all", Some("false"))],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let (bench, path) = (served.bench()?, &self.path);
        let file = bench.resolve(path, Access::Write)?;
        let standing = bench.layout.git.as_ref().filter(|_| bench.is_worktree());
        let standing =
            standing.and_then(|git| git.standing(file.strip_prefix(bench.root()).ok()?.as_str()));
        let warning = match standing {
            Some(Standing::InSubmodule) => {
                return Err(
                    self.failed("it is in a submodule, whose changes this run cannot keep.")
                );
            }
            Some(Standing::LeftOut) => {
                return Err(self.failed("it is committed, and left out of this worktree."));
            }
            Some(Standing::Ignored) => {
                "\nNew problems in this edit:\nGit ignores this file, so it will be lost. If it belongs to the change, add a `!` line to .gitignore."
            }
            None => "",
        };
        let (before, after) = if self.old.is_empty() {
            self.create(&file)?;
            (None, self.new)
        } else {
            let (before, after) = self.replace(&bench.existing_file(path, Access::Write)?)?;
            (Some(with_unix_newlines(before)), after)
        };
        let (name, after) = (bench.shown(&file), with_unix_newlines(after));
        Ok(diff(name, before.as_deref(), &after) + &findings(bench, name, before, after) + warning)
    }
}

impl EditFile {
    fn failed(&self, error: impl std::fmt::Display) -> ToolError {
        ToolError::new(format!("{} was not changed: {error}", self.path))
    }

    fn create(&self, file: &Utf8Path) -> Result<(), ToolError> {
        if file.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0) {
            return Err(self.failed(
                "it exists. Give the text to replace as `old`, or remove the file first.",
            ));
        }
        let made = fs::create_dir_all(file.parent().unwrap_or(file));
        made.and_then(|()| fs::write(file, &self.new)).map_err(|error| self.failed(error))
    }

    fn replace(&self, file: &Utf8Path) -> Result<(String, String), ToolError> {
        const BY_COMMAND: &str = "Change it with a command in run_shell.";
        if file.metadata()?.len() > MAX_FILE_BYTES {
            return Err(self.failed(format!("it is over 8 MB. {BY_COMMAND}")));
        }
        let bytes = fs::read(file).map_err(|error| self.failed(error))?;
        let text = Text::decode(bytes.clone()).filter(|text| text.encode(&text.content) == bytes);
        let text = text.ok_or_else(|| self.failed(format!("it is not text. {BY_COMMAND}")))?;
        let after = matching::replace(&text.content, &self.old, &self.new)
            .map_err(|miss| self.failed(miss))?;
        if after == text.content {
            return Err(self.failed("`new` is what it already says."));
        }
        let saved = text.encode(&after);
        // As UTF-8, the rest of a file in another code page would turn into other characters.
        if text.encoding == baba_repo::text::Encoding::Windows1252
            && !after.is_ascii()
            && saved.ends_with(after.as_bytes())
        {
            return Err(self.failed("it is not UTF-8, and its encoding cannot hold all of `new`."));
        }
        baba_repo::home::replace(file, &saved).map_err(|error| self.failed(error))?;
        Ok((text.content, after))
    }
}

fn diff(name: &str, before: Option<&str>, after: &str) -> String {
    let Some(before) = before else {
        let count = after.lines().count();
        let start: String =
            after.lines().take(NEW_FILE_LINES).map(|line| format!("+{line}\n")).collect();
        let rest = if count > NEW_FILE_LINES {
            format!("[and {} more lines]\n", count - NEW_FILE_LINES)
        } else {
            String::new()
        };
        return format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{count} @@\n{start}{rest}");
    };
    let lines =
        similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
    format!("--- a/{name}\n+++ b/{name}\n{}", lines.unified_diff().context_radius(2))
}

fn findings(bench: &Bench, name: &str, before: Option<String>, after: String) -> String {
    let settings = &bench.workspace.settings;
    let snapshot = wrap::glance(bench.root(), settings, &[name.to_owned()]);
    let Some(snapshot) = snapshot.ok().filter(|snapshot| snapshot.has(name)) else {
        return String::new();
    };
    let mut request = Request::everything(settings);
    request.gates.include_tests = settings.wrap.include_tests;
    // A test that moves is deleted by one edit and added by the next.
    request.gates.gates.retain(|gate| *gate != Gate::Tampering);
    let edit = Changed { path: name.to_owned(), before: before.map(Ok), after: Some(Ok(after)) };
    let found = Wrap::of_edits(&snapshot, &request, vec![edit]).findings;
    let lines: String = found.iter().map(|finding| format!("\n{}", finding.sentence())).collect();
    if lines.is_empty() { lines } else { format!("\nNew problems in this edit:{lines}") }
}
