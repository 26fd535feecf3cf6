//! Follows a script as the shell would, without running it: folders, variables and pipes.
//!
//! Each step returns what it would print, with [marks](crate::mark) for what cannot be known.

mod builtins;
mod cmdlets;
mod expand;
mod grep;
mod scope;
mod streams;
mod wrappers;

pub(crate) use self::scope::{Machine, Scope};
use crate::args::{Invocation, program_name};
use crate::judge::Judge;
use crate::mark::{DOWNLOAD, UNKNOWN};
use crate::shell::{self, Assignment, Command, Joint, Kind, MAX_DEPTH, Redirect, Script, Word};
use crate::{Shell, commands};

const COMMAND_COST: usize = 200;

impl Judge<'_> {
    /// Text that a shell receives as its program.
    pub fn run_text(&mut self, text: &str, shell: Shell, stdin: &str) -> String {
        if !self.spend(text.len()) {
            return String::new();
        }
        let outer = std::mem::replace(&mut self.shell, shell);
        let printed = match shell::parse(text, shell) {
            Ok(script) => self.run(&script, stdin),
            Err(error) => {
                commands::wrong_shell::check_unparsable(self, text);
                self.give_up(&error.to_string());
                String::new()
            }
        };
        self.shell = outer;
        printed
    }

    fn run(&mut self, script: &Script, stdin: &str) -> String {
        let mut printed = String::new();
        for step in script {
            if !self.spend(1) {
                break;
            }
            if step.joint != Joint::And {
                self.scope.allow_for_failed_cd(step.joint);
            }
            if let [command] = step.pipeline.as_slice() {
                printed += &self.command(command, stdin);
                continue;
            }
            let mut flowing = None;
            for command in &step.pipeline {
                flowing = Some(self.in_subshell(|judge| {
                    judge.command(command, flowing.as_deref().unwrap_or(stdin))
                }));
            }
            printed.extend(flowing);
        }
        printed
    }

    pub fn in_subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        if !self.spend(self.scope.size()) {
            // The verdict is settled, so the scope no longer matters.
            return run(self);
        }
        let outer = self.scope.clone();
        let result = run(self);
        self.scope = outer;
        result
    }

    fn deeper(&mut self, cost: usize, run: impl FnOnce(&mut Self) -> String) -> String {
        if self.depth >= 2 * MAX_DEPTH {
            self.give_up("it nests too deeply");
            self.spend(usize::MAX);
        }
        if !self.spend(cost) {
            return String::new();
        }
        self.depth += 1;
        let printed = run(self);
        self.depth -= 1;
        if self.spend(printed.len()) { printed } else { String::new() }
    }

    fn command(&mut self, command: &Command, stdin: &str) -> String {
        self.deeper(COMMAND_COST, |judge| {
            let outer = std::mem::take(&mut judge.commands);
            let mut input = None;
            for redirect in &command.redirects {
                input = match redirect {
                    Redirect::Read(file) => {
                        let file = judge.joined(file);
                        Some(judge.read(&file))
                    }
                    Redirect::HereString(text) => Some(judge.joined(text)),
                    Redirect::Heredoc(body) => body.get().map(|body| judge.joined(body)),
                    Redirect::Write { .. } => continue,
                };
            }
            let mut printed = judge.compound(&command.kind, input.as_deref().unwrap_or(stdin));
            for redirect in &command.redirects {
                if let Redirect::Write { target, appends, is_stdout } = redirect {
                    let target = judge.joined(target);
                    commands::wrong_shell::check_redirect(judge, &target);
                    if !matches!(target.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
                        let content =
                            if *is_stdout { std::mem::take(&mut printed) } else { UNKNOWN.into() };
                        judge.store(&target, &content, *appends);
                    }
                }
            }
            judge.commands = outer;
            printed
        })
    }

    fn compound(&mut self, kind: &Kind, stdin: &str) -> String {
        match kind {
            // `$(< file)` prints the file.
            Kind::Simple { assignments, words }
                if assignments.is_empty() && words.is_empty() && self.shell == Shell::Posix =>
            {
                stdin.to_owned()
            }
            Kind::Simple { assignments, words } => self.simple(assignments, words, stdin),
            Kind::Subshell(script) => self.in_subshell(|judge| judge.run(script, stdin)),
            Kind::Group(script) => self.run(script, stdin),
            Kind::Choice { head, branches } => {
                let mut printed = self.run(head, stdin);
                let mut outcomes = Vec::new();
                for branch in branches {
                    if !self.spend(self.scope.size()) {
                        break;
                    }
                    outcomes.push(self.in_subshell(|judge| {
                        printed += &judge.run(branch, stdin);
                        judge.scope.clone()
                    }));
                }
                self.scope.merge(outcomes);
                printed
            }
            Kind::For { name, values, body } => {
                let mut printed = String::new();
                for value in self.fields(values) {
                    self.scope.set(name, &value);
                    printed += &self.run(body, stdin);
                }
                printed
            }
            Kind::Function { name, body } => {
                self.scope.functions.insert(name.as_str().into(), body.clone());
                String::new()
            }
            Kind::Test(words) => {
                self.fields(words);
                String::new()
            }
            Kind::Value(words) => self.fields(words).join("\n"),
        }
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], stdin: &str) -> String {
        commands::wrong_shell::check_words(self, words);
        let words = self.fields(words);
        let mut outer = Vec::new();
        for Assignment { name, appends, value } in assignments {
            let before = self.scope.variables.get(name.as_str()).cloned();
            let mut value = self.joined(value);
            if let Some(before) =
                before.as_ref().filter(|before| *appends && self.spend(before.len()))
            {
                value.insert_str(0, before);
            }
            self.scope.set(name, &value);
            outer.push((name, before));
        }
        if words.is_empty() {
            return String::new();
        }
        commands::wrong_shell::check_command(self, &words);
        let printed = match self.shell {
            Shell::Posix => self.invoke(&words, stdin),
            Shell::PowerShell => self.invoke_cmdlet(&words, stdin),
        };
        // An assignment before a command lasts for that command only.
        for (name, before) in outer.into_iter().rev() {
            match before {
                Some(value) => self.scope.set(name, &value),
                None => drop(self.scope.variables.remove(name.as_str())),
            }
        }
        printed
    }

    /// A program and its arguments, after expansion.
    pub fn invoke(&mut self, words: &[String], stdin: &str) -> String {
        let Some((name, args)) = words.split_first() else { return String::new() };
        let cost =
            COMMAND_COST + stdin.len() + words.iter().map(|word| word.len() + 16).sum::<usize>();
        self.deeper(cost, |judge| {
            if name.starts_with(DOWNLOAD) {
                commands::interpreters::refuse_download(judge, "the shell");
            }
            // Taken out while it runs, so that recursion ends.
            if let Some((name, body)) = judge.scope.functions.remove_entry(name.as_str()) {
                let outer = judge.scope.set_arguments(args);
                let printed = judge.command(&body, stdin);
                judge.scope.arguments = outer;
                judge.scope.functions.insert(name, body);
                return printed;
            }
            if let Some((name, text)) = judge.scope.aliases.remove_entry(name.as_str()) {
                let outer = judge.scope.set_arguments(args);
                let printed = judge.run_text(&format!("{text} \"$@\""), Shell::Posix, stdin);
                judge.scope.arguments = outer;
                judge.scope.aliases.insert(name, text);
                return printed;
            }
            let program = program_name(name);
            let call = Invocation { program: &program, args, stdin };

            let wrappers = judge.commands.len();
            judge.commands.push(words.to_vec());
            judge.custom_rules(&program, args);
            if judge.confines.is_some() {
                judge.check_network(&call);
            }
            let printed = builtins::run(judge, &call)
                .or_else(|| wrappers::run(judge, &call))
                .or_else(|| judge.run_written(name, stdin))
                .or_else(|| commands::check(judge, &call))
                .unwrap_or_else(|| streams::output(judge, &call));
            judge.commands.truncate(wrappers + 1);
            printed
        })
    }

    /// A script that this call wrote, and now runs by its path.
    fn run_written(&mut self, name: &str, stdin: &str) -> Option<String> {
        let text = name.contains('/').then(|| self.written_to(name))??;
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell = if first_line.starts_with("#!") {
            first_line.ends_with("sh")
        } else {
            name.ends_with(".sh")
        };
        is_shell.then(|| self.in_subshell(|judge| judge.run_text(&text, Shell::Posix, stdin)))
    }
}
