//! Discarding changes by hand: writing what git printed back over the work tree.

use camino::{Utf8Path, Utf8PathBuf};

use super::discard::{CHANGES, discard};
use crate::args::Args;
use crate::judge::Judge;
use crate::mark;
use crate::paths::exists;

/// What the call's latest git commands printed.
#[derive(Default)]
pub(crate) struct Printed {
    /// The file whose committed version was shown.
    version: Option<Utf8PathBuf>,
    /// The paths whose uncommitted changes were shown.
    changes: Vec<String>,
}

impl Printed {
    pub fn is_version_of(&self, path: &Utf8Path, content: &str) -> bool {
        self.version.as_deref() == Some(path) && content.trim_end() == mark::UNKNOWN
    }
}

pub(super) fn check(judge: &mut Judge<'_>, subcommand: &str, args: &Args<'_>) {
    let changes = std::mem::take(&mut judge.printed.changes);
    match subcommand {
        "show" | "cat-file" => {
            // `:2:file` is one side of a conflict, which git keeps.
            let named = args.operands.last().and_then(|name| name.split_once(':'));
            judge.printed.version =
                named.map(|(_, file)| judge.locate(&judge.scope.cwd.clone(), file, true));
        }
        "diff" => {
            let paths = Vec::from_iter(args.operands.iter().filter(|name| **name != "HEAD"));
            if paths.is_empty() {
                judge.printed.changes = vec![":/".into()];
            } else if paths.iter().all(|path| exists(&judge.scope.cwd.join(path))) {
                judge.printed.changes = paths.iter().map(ToString::to_string).collect();
            }
        }
        "apply"
            if args.has("-R --reverse")
                && !args.has("--check --cached --stat")
                && args.operands.iter().all(|file| *file == "-") =>
        {
            discard(judge, &Vec::from_iter(changes.iter().map(String::as_str)), CHANGES);
        }
        _ => {}
    }
}
