//! The shell's own commands, which change its scope or print known text.

use crate::Shell;
use crate::args::{Args, Invocation};
use crate::eval::Machine;
use crate::judge::Judge;
use crate::mark::{self, UNKNOWN};

pub(super) fn run(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    let args = || Args::parse(call.args, "");
    match call.program {
        "cd" | "chdir" | "pushd" => {
            if call.program == "pushd" {
                judge.scope.pushed.push(judge.scope.cwd.clone());
            }
            let folder = match args().operand(0) {
                "" => judge.expand_tilde("~"),
                "-" => judge.scope.get("OLDPWD").unwrap_or(UNKNOWN).to_owned(),
                folder => folder.to_owned(),
            };
            judge.change_folder(&folder);
        }
        "popd" => judge.scope.cwd = judge.scope.pushed.pop()?,
        "printenv" => return Some(mark::residue(&judge.scope.loaded)),
        "env" | "set" if call.args.is_empty() => return Some(mark::residue(&judge.scope.loaded)),
        "export" | "declare" | "typeset" | "local" | "readonly" => {
            for (name, value) in call.args.iter().filter_map(|arg| arg.split_once('=')) {
                let value = judge.expand_tilde(value);
                judge.scope.set(name, &value);
            }
        }
        "unset" => args().operands.iter().for_each(|name| judge.scope.set(name, "")),
        "alias" => {
            let aliases = call.args.iter().filter_map(|arg| arg.split_once('='));
            judge.scope.aliases.extend(aliases.map(|(name, text)| (name.into(), text.into())));
        }
        "set" => {
            let (flags, rest) = Args::leading(call.args, "-o");
            judge.scope.exits_on_error |=
                flags.has("-e") || flags.values("-o").contains(&"errexit");
            if flags.dashes.is_some() {
                judge.scope.set_arguments(rest);
            }
        }
        "shift" => judge.scope.arguments = judge.scope.arguments.as_ref()?.get(1..).map(Into::into),
        "read" | "mapfile" | "readarray" => {
            let lines: String = call.stdin.lines().flat_map(|line| [line, "\0"]).collect();
            let valued = if call.program == "read" { "-d -p -t -n -N -u" } else { "-d -n" };
            for name in Args::parse(call.args, valued).operands {
                if !judge.spend(lines.len()) {
                    break;
                }
                judge.scope.set(name, if lines.is_empty() { UNKNOWN } else { &lines });
            }
        }
        "eval" => return Some(judge.run_text(&call.args.join(" "), Shell::Posix, call.stdin)),
        "trap" => {
            return Some(
                judge.in_subshell(|judge| judge.run_text(args().operand(0), Shell::Posix, "")),
            );
        }
        "source" | "." => {
            judge.scope.loaded = judge.read(args().operand(0)).into();
            return Some(judge.run_file(args().operand(0), Shell::Posix, call.stdin));
        }
        "echo" => {
            let flags = call
                .args
                .iter()
                .take_while(|arg| matches!(arg.as_str(), "-n" | "-e" | "-ne" | "-en" | "-E"))
                .count();
            let text = call.args[flags..].join(" ") + "\n";
            return Some(if flags > 0 { text.replace("\\n", "\n") } else { text });
        }
        "printf" => return Some(printf(judge, Args::leading(call.args, "-v").1)),
        "pwd" => return Some(judge.scope.cwd.to_string()),
        "mktemp" => {
            let args = Args::parse(call.args, "-p --suffix");
            let name = format!("tmp.{}", judge.created.len());
            let template = args.operands.first().filter(|_| !args.has("-t --tmpdir"));
            let path = match (args.value("-p"), template) {
                (Some(folder), _) => format!("{folder}/{name}"),
                (None, Some(template)) => format!("{template}{name}"),
                (None, None) => judge.place.temp.join(name).into_string(),
            };
            judge.create(&path);
            return Some(path);
        }
        "dirname" => {
            return Some(
                args()
                    .operand(0)
                    .rsplit_once('/')
                    .map_or_else(
                        || if mark::is_known(args().operand(0)) { "." } else { UNKNOWN },
                        |(folder, _)| if folder.is_empty() { "/" } else { folder },
                    )
                    .into(),
            );
        }
        "realpath" | "readlink" | "which" => return Some(args().operand(0).into()),
        ":" | "true" | "false" | "test" | "[" => {}
        _ => return None,
    }
    Some(String::new())
}

fn printf(judge: &mut Judge<'_>, words: &[String]) -> String {
    let Some((format, mut values)) = words.split_first() else { return String::new() };
    let format = format.replace("\\n", "\n").replace("\\0", "\n").replace("%%", "");
    let mut printed = String::new();
    while judge.spend(format.len() + 1) {
        let mut pieces = format.split('%');
        printed.extend(pieces.next());
        for piece in pieces {
            printed.extend(values.split_off_first().map(String::as_str));
            printed
                .extend(piece.split_once(|c: char| c.is_ascii_alphabetic()).map(|(_, rest)| rest));
        }
        if values.is_empty() || !format.contains('%') {
            break;
        }
    }
    printed
}

impl Judge<'_> {
    pub fn change_folder(&mut self, folder: &str) {
        let target = self.locate(&self.scope.cwd.clone(), folder, true);
        let is_there =
            self.scope.machine != Machine::Local || self.was_created(&target) || target.is_dir();
        let before = std::mem::replace(&mut self.scope.cwd, target.as_path().into());
        self.scope.set("OLDPWD", before.as_str());
        if !is_there {
            self.scope.before_cd.get_or_insert(before);
        } else if folder.starts_with('/') {
            self.scope.other_cwd = None;
        }
    }

    /// A file that a shell receives as its program. Only one that this call wrote is followed.
    pub(super) fn run_file(&mut self, file: &str, shell: Shell, stdin: &str) -> String {
        match self.written_to(file) {
            _ if matches!(file, "-" | "/dev/stdin") => self.run_text(stdin, shell, ""),
            Some(text) => self.run_text(&text, shell, stdin),
            None => UNKNOWN.into(),
        }
    }
}
