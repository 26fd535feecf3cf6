//! Whether a hook's command does anything.

use baba_repo::{Snapshot, path};

use super::lex::{self, Command, Join};
use super::{MAX_DEPTH, SHELLS, is_shell_script};
use crate::lists;
use crate::prose::Prose;

/// Nothing that these do depends on what the hook is told.
const INERT: &str = ": true false exit return echo printf cat sleep set cd pwd date read export ls tee touch mkdir \
    dirname trap shift local umask whoami";
const INTERPRETERS: &str = "python python3 node ruby perl php bun deno";
/// A script in another language that has only these words does nothing either.
const INERT_WORDS: &str = "import sys os json exit pass print process console log return def main if name puts stdin \
    read load use strict raise systemexit";
/// The ways to say "from the project's root".
const ROOTS: &str = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT GEMINI_PROJECT_DIR CURSOR_PROJECT_DIR DEVIN_PROJECT_DIR PWD";
/// An absolute path below one of these may be on every machine.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin/", "/usr/", "/opt/homebrew/", "/nix/"];

const BUDGET: usize = 300;

/// Each is more than those before it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Idle,
    /// It prints a fixed text.
    Speaks,
    /// It gives a fixed refusal.
    Refuses,
    Works,
    /// A script, and the rest of a sentence that says why it does not start.
    Broken(String, &'static str),
}

pub fn activity(snapshot: &Snapshot, script: &str, dir: &str) -> Activity {
    Reader { snapshot, root: dir, budget: BUDGET }.script(script, 0)
}

struct Reader<'a> {
    snapshot: &'a Snapshot,
    root: &'a str,
    /// How many more commands may be looked at.
    budget: usize,
}

impl Reader<'_> {
    fn script(&mut self, script: &str, depth: usize) -> Activity {
        if depth > MAX_DEPTH || self.budget == 0 {
            return Activity::Works;
        }
        let commands = lex::commands(script);
        self.budget = self.budget.saturating_sub(commands.len());
        let (mut most, mut dir, mut is_unconditional) =
            (Activity::Idle, Some(self.root.to_owned()), true);
        let tests_for_files = commands.iter().any(|it| lists("[ [[ test", it.program()));
        for command in &commands {
            if let [cd, target, ..] = &command.words[..]
                && cd == "cd"
            {
                dir = dir.and_then(|dir| self.locate(&dir, target));
            }
            let own = match self.command(command, dir.as_deref(), depth) {
                // A line that tests for its script does not need it, and a script may make its own.
                Activity::Broken(..) if depth > 0 => Activity::Works,
                Activity::Broken(..) if tests_for_files => Activity::Idle,
                own => own,
            };
            let inner = command.substitutions.iter().map(|inner| self.script(inner, depth + 1));
            most = inner
                .filter(|it| *it == Activity::Works)
                .chain([most, own])
                .max()
                .unwrap_or(Activity::Idle);
            let has_left = command.program() == "exit" && command.depth == 0 && is_unconditional;
            if has_left || most == Activity::Works && depth > 0 {
                break;
            }
            is_unconditional = command.join == Join::Then;
        }
        most
    }

    /// `None` if it depends on a variable, or lies outside.
    fn locate(&self, dir: &str, word: &str) -> Option<String> {
        let (head, rest) = word.split_once('/').unwrap_or((word, ""));
        let variable = head.trim_matches(['$', '{', '}']).split(':').next().unwrap_or_default();
        match head.starts_with('$') && (lists(ROOTS, variable) || head.contains("--show-toplevel"))
        {
            true if !rest.contains('$') => path::resolve(self.root, rest),
            _ if word.contains(['$', '*']) || word.starts_with(['/', '~']) => None,
            _ => path::resolve(dir, word),
        }
    }

    fn command(&mut self, command: &Command, dir: Option<&str>, depth: usize) -> Activity {
        let (program, words) = (command.program(), &command.words);
        let inline = words
            .iter()
            .position(|word| lists("-c -lc -ec", word) || *word == "-e" && !lists(SHELLS, program))
            .and_then(|at| words.get(at + 1));
        match (program, inline) {
            ("", _) => Activity::Idle,
            ("[" | "[[" | "test", _) if words.iter().any(|word| lists("-x -f -e", word)) => {
                Activity::Idle
            }
            ("exit", _) if words.get(1).is_some_and(|code| code != "0") => Activity::Refuses,
            ("echo" | "printf" | "cat", _) => {
                let said = words[1..].join(" ") + &command.input;
                match Prose::of(&said).hollowness(|| program == "cat") {
                    _ if ["\"deny\"", "\"block\"", "\"ask\""]
                        .iter()
                        .any(|word| said.contains(word)) =>
                    {
                        Activity::Refuses
                    }
                    None => Activity::Speaks,
                    Some(_) => Activity::Idle,
                }
            }
            _ if lists(INERT, program) => Activity::Idle,
            (_, Some(code)) if lists(SHELLS, program) => self.script(code, depth + 1),
            (_, Some(code)) if lists(INTERPRETERS, program) => foreign(code),
            _ => self.file(words, dir, depth).unwrap_or(Activity::Works),
        }
    }

    /// `None` if it runs no file that we can speak of.
    fn file(&mut self, words: &[String], dir: Option<&str>, depth: usize) -> Option<Activity> {
        let is_direct = words[0].contains('/')
            && !lists(SHELLS, path::name(&words[0]))
            && !words[0].ends_with("/env");
        let mut plain: Vec<_> = words
            .iter()
            .filter(|word| !word.starts_with('-') && !word.ends_with("/env"))
            .cloned()
            .collect();
        if !is_direct {
            let program = plain.first_mut()?;
            *program = path::name(program).to_owned();
        }
        let by_shell = plain.get(1).filter(|_| lists(SHELLS, &plain[0])).map(String::as_str);
        let named = if is_direct {
            &words[0]
        } else {
            by_shell.or_else(|| baba_audit::script_of(&plain))?
        };
        let broken = |why| Some(Activity::Broken(named.to_owned(), why));
        if named.starts_with(['/', '~']) || named.starts_with("$HOME") {
            let is_system = is_direct
                && SYSTEM_FOLDERS.iter().any(|folder| named.starts_with(folder))
                && path::extension(named).is_empty();
            return if is_system { None } else { broken("is outside the repository") };
        }
        let file = self.locate(dir?, named)?;
        let is_installed =
            ["node_modules/", "venv/", "vendor/", "target/", "dist/", "build/", ".husky/_"];
        if !self.snapshot.has(&file) {
            return match self.snapshot.get(&file) {
                _ if is_installed.iter().any(|folder| file.contains(folder))
                    || self.snapshot.is_excluded(&file) =>
                {
                    None
                }
                Some(_) => broken("git ignores"),
                // Below a link to a folder, which the walk does not list.
                None if self
                    .snapshot
                    .real_path(&file)
                    .is_some_and(|real| self.snapshot.has(&real)) =>
                {
                    None
                }
                None => broken("does not exist"),
            };
        }
        if is_direct && !self.snapshot.is_executable(&file) {
            return broken("is not executable");
        }
        let text = self.snapshot.read(&file).ok()?;
        Some(if is_shell_script(&file, &text) {
            self.script(&text, depth + 1)
        } else {
            foreign(&text)
        })
    }
}

fn foreign(code: &str) -> Activity {
    let lines = code
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let mut words = code.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    match words.all(|word| lists(INERT_WORDS, word)) {
        true if code.contains("exit(2") => Activity::Refuses,
        true => Activity::Idle,
        false => Activity::Works,
    }
}
