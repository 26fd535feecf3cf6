//! The repository's own scripts, run directly or through an interpreter.

use baba_repo::path;

use super::{Call, Missing, without_environment};
use crate::checks::paths::{bare, is_file_name, is_output, path_in};
use crate::checks::{Life, suggest};
use crate::document::has;
use crate::tree::{Tree, stem};

const INTERPRETERS: &str =
    "bash|sh|zsh|source|node|python|python3|ruby|php|perl|tsx|ts-node|pwsh|bun|deno";
/// These run what follows `run` or `exec`.
const LAUNCHERS: &str = "uv|poetry|pipenv|pdm|bundle|bun|deno|go";
const SCRIPTS: &str = "sh|bash|py|js|mjs|cjs|ts|mts|rb|php|pl|ps1|go";
/// With no folder and no extension, any other program is taken for one that a build makes.
const WRAPPERS: &str = "gradlew|mvnw";
const ANY_SCRIPT: &str = "script|file|test|arquivo|program";

/// Whether a code span is something to run, and not the name of a file.
pub fn is_invocation(text: &str) -> bool {
    let is_program =
        matches!(path::extension(text), "sh" | "bash" | "ps1") || has(path::name(text), WRAPPERS);
    text.contains(' ') || text.starts_with("./") && is_program
}

/// The file that a command runs.
pub fn script_of(words: &[String]) -> Option<&str> {
    let mut words = without_environment(words);
    let mut is_interpreted = false;
    loop {
        words = match words {
            [launcher, verb, rest @ ..] if has(launcher, LAUNCHERS) && has(verb, "run|exec") => {
                rest
            }
            [program, rest @ ..] if has(program, INTERPRETERS) || program == "npx" => rest,
            [file, ..] => {
                let is_script = has(path::extension(file), SCRIPTS);
                let is_program = file.starts_with("./")
                    && (is_script || path::extension(file).is_empty())
                    || file.contains('/') && is_script
                    || ["bin/", "script/", "scripts/"].iter().any(|dir| file.starts_with(dir));
                let is_file =
                    if is_interpreted { is_script } else { is_program && !file.ends_with('/') };
                return (is_file && !file.starts_with('-')).then_some(file);
            }
            [] => return None,
        };
        is_interpreted = true;
    }
}

pub(super) fn missing(tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
    let script = script_of(call.words).and_then(path_in)?;
    let is_there = match call.dir {
        Some(dir) => call.origin.finds(tree, &path::resolve(dir, &script)?),
        None => call.origin.finds(tree, &script),
    };
    let life = if is_there { return None } else { call.origin.life(tree, &script) };
    let name = bare(&script);
    let is_named = (is_file_name(name) || has(name, WRAPPERS)) && !has(stem(name), ANY_SCRIPT);
    let is_claimed = (is_named && !name.contains('/')
        || name.starts_with("bin/") && !tree.holds_anywhere("go.mod") && tree.holds("bin"))
        && !call.guide.is_portable
        && !is_output(name);
    let life = match life {
        Life::Living => return None,
        _ if is_claimed => Life::Dead,
        // A compiler puts its programs there.
        _ if name.starts_with("bin/") && !is_file_name(name) => Life::Doubtful,
        life => life,
    };
    let remedy = suggest(call.origin.nearest(tree, &script), "remove the command");
    Some(Missing::new(life, &script, format!("there is no script `{script}`"), remedy))
}
