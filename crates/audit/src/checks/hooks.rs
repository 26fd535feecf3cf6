//! `dead-path` for the scripts that a client's hooks run.

use baba_repo::{Snapshot, path};
use serde_json::Value;

use super::commands::script_of;
use super::{Context, Found, Problem, suggest};
use crate::rule::DEAD_PATH;

const SETTINGS: [&str; 7] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".devin/hooks.v1.json",
    ".gemini/settings.json",
    ".windsurf/hooks.json",
    "hooks/hooks.json",
];
const COPILOT_HOOKS: &str = ".github/hooks";
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];
/// The ways to say "from the repository's root".
const ROOTS: [&str; 6] = [
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_PLUGIN_ROOT",
    "GEMINI_PROJECT_DIR",
    "CURSOR_PROJECT_DIR",
    "DEVIN_PROJECT_DIR",
    "(git rev-parse --show-toplevel)",
];

pub fn files(snapshot: &Snapshot) -> Vec<&str> {
    let copilot = snapshot.under(COPILOT_HOOKS).map(|file| file.path.as_str());
    let copilot = copilot.filter(|file| path::extension(file) == "json");
    SETTINGS.into_iter().filter(|file| snapshot.has(file)).chain(copilot).collect()
}

fn commands<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| commands(item, found)),
        // A hook that starts elsewhere names its script from there.
        Value::Object(fields) if fields.get("cwd").is_none_or(|dir| dir == ".") => {
            found.extend(COMMAND_KEYS.iter().filter_map(|key| fields.get(*key)?.as_str()));
            fields.values().for_each(|field| commands(field, found));
        }
        _ => {}
    }
}

pub fn check(cx: &Context<'_>, file: &str, text: &str, found: &mut Found) {
    let Some(settings) = crate::json::parse(text) else { return };
    let mut lines = Vec::new();
    commands(
        settings.get("hooks").unwrap_or(if file.contains("hooks") {
            &settings
        } else {
            &Value::Null
        }),
        &mut lines,
    );
    // A line that tests for its script does not need it.
    for line in lines.into_iter().filter(|line| !line.contains("[ -") && !line.contains("test -")) {
        let line = ROOTS.iter().fold(line.to_owned(), |line, root| {
            line.replace(&format!("${{{root}}}"), ".").replace(&format!("${root}"), ".")
        });
        for command in baba_profile::simple_commands(&super::commands::plain(&line), "") {
            let Some(script) = script_of(&command.words).filter(|script| script.contains('/'))
            else {
                continue;
            };
            let places = ["", path::parent(file)]
                .map(|base| path::resolve(&path::join(base, &command.dir), script));
            let [Some(from_root), _] = &places else { continue };
            let is_there =
                places.iter().flatten().any(|it| cx.tree.holds(it) || cx.tree.is_unseen(it));
            if is_there || super::paths::is_output(from_root) || found.is_full(&DEAD_PATH) {
                continue;
            }
            let range = text.find(from_root.as_str()).map_or(0..0, |at| at..at + from_root.len());
            let message = format!("a hook runs `{from_root}`, which does not exist");
            let remedy = suggest(cx.tree.nearest(from_root), "remove the hook");
            found.add(range, Problem::new(&DEAD_PATH, from_root, message, remedy));
        }
    }
}
