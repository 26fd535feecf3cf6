//! Commands in the syntax of a shell other than the one that would run them.

use crate::args::listed;
use crate::eval::Machine;
use crate::judge::Judge;
use crate::shell::{Part, Word};
use crate::{Shell, mark, rules};

/// Cmdlets, and the POSIX way to do the same.
const CMDLETS: &[(&str, &str)] = &[
    ("remove-item", "rm -r PATH"),
    ("get-childitem", "ls PATH"),
    ("get-content", "cat FILE"),
    ("set-content out-file", "COMMAND > FILE"),
    ("add-content", "COMMAND >> FILE"),
    ("new-item", "mkdir -p FOLDER"),
    ("copy-item", "cp -r FROM TO"),
    ("move-item rename-item", "mv FROM TO"),
    ("set-location push-location", "cd FOLDER"),
    ("get-location", "pwd"),
    ("select-string", "grep PATTERN FILE"),
    ("test-path", "test -e PATH"),
    ("write-host write-output", "echo TEXT"),
    ("invoke-webrequest invoke-restmethod iwr irm", "curl URL"),
    ("get-process", "ps"),
    ("stop-process", "kill PID"),
    ("start-sleep", "sleep SECONDS"),
    ("get-command", "command -v NAME"),
    ("select-object", "head -n COUNT"),
    ("where-object", "grep PATTERN"),
    ("measure-object", "wc -l"),
    ("foreach-object", "xargs COMMAND"),
    ("expand-archive", "unzip FILE"),
    ("invoke-expression", "sh FILE"),
];
/// cmd's commands, known by a switch such as `/s`.
const CMD: &[(&str, &str)] = &[
    ("del erase", "rm FILE"),
    ("rd rmdir", "rm -r FOLDER"),
    ("dir", "ls PATH"),
    ("copy xcopy", "cp -r FROM TO"),
];

fn refuse(judge: &mut Judge<'_>, what: &str, form: &str) {
    let (theirs, ours) = match judge.shell {
        Shell::Posix => ("PowerShell or cmd", "a POSIX shell"),
        Shell::PowerShell => ("POSIX", "PowerShell"),
    };
    if judge.scope.machine == Machine::Local {
        let reason =
            format!("{} is {theirs} syntax, but this command runs in {ours}.", mark::shown(what));
        judge.refuse(&rules::WRONG_SHELL, reason, &format!("Write it as `{form}`."));
    }
}

pub(crate) fn check_command(judge: &mut Judge<'_>, words: &[String]) {
    let Some((written, args)) = words.split_first() else { return };
    let name = written.to_ascii_lowercase();
    let first = args.first().map_or("", String::as_str);
    if judge.scope.functions.contains_key(written.as_str()) {
        return;
    }
    let form = match (judge.shell, name.as_str()) {
        (Shell::Posix, "set")
            if args.len() == 1 && !first.starts_with('-') && first.contains('=') =>
        {
            Some("export NAME=value")
        }
        (Shell::Posix, _) => {
            let has_switch = args.iter().any(|arg| matches!(arg.as_bytes(), [b'/', letter] if b"sqfbaeyi".contains(&letter.to_ascii_lowercase())));
            CMDLETS
                .iter()
                .chain(CMD.iter().filter(|_| has_switch))
                .find(|row| listed(row.0, &name))
                .map(|row| row.1)
        }
        (Shell::PowerShell, "export") => Some("$env:NAME = 'value'"),
        (Shell::PowerShell, "source") => Some(". ./script.ps1"),
        (Shell::PowerShell, "rm") if listed("-rf -fr -Rf", first) => {
            Some("Remove-Item -Recurse -Force PATH")
        }
        (Shell::PowerShell, "ls") if listed("-la -al -lah", first) => Some("Get-ChildItem -Force"),
        (Shell::PowerShell, _) if args.iter().any(|arg| arg.starts_with("<<")) => {
            Some("@'\nTEXT\n'@ | COMMAND")
        }
        (Shell::PowerShell, _) => {
            let is_variable = |name: &str| {
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
            };
            (!args.is_empty() && written.split_once('=').is_some_and(|(name, _)| is_variable(name)))
                .then_some("$env:NAME = 'value'; COMMAND")
        }
    };
    if let Some(form) = form {
        refuse(judge, written.split_inclusive('=').next().unwrap_or(written), form);
    }
}

/// `$env:NAME` as a command, which a POSIX shell reads as `$env` and some text.
pub(crate) fn check_words(judge: &mut Judge<'_>, words: &[Word]) {
    if let Some([Part::Variable { name, .. }, Part::Bare(rest), ..]) =
        words.first().map(Vec::as_slice)
        && name.eq_ignore_ascii_case("env")
        && rest.starts_with(':')
    {
        refuse(judge, "$env:NAME", "export NAME=value");
    }
}

pub(crate) fn check_redirect(judge: &mut Judge<'_>, target: &str) {
    match judge.shell {
        Shell::Posix if target.eq_ignore_ascii_case("nul") => refuse(judge, "> nul", "> /dev/null"),
        // PowerShell on other systems has a `/dev/null`, but `$null` is right everywhere.
        Shell::PowerShell if target == "/dev/null" => refuse(judge, "/dev/null", "> $null"),
        _ => {}
    }
}

/// Text that does not parse may be another shell's.
pub(crate) fn check_unparsable(judge: &mut Judge<'_>, text: &str) {
    if judge.shell == Shell::PowerShell {
        if text.contains("<<") {
            refuse(judge, "<<", "@'\nTEXT\n'@ | COMMAND");
        }
        return;
    }
    let mut words = text.split([' ', '(', ';', '\n']).take(200).filter(|word| word.contains('-'));
    if let Some((word, row)) = words.find_map(|word| {
        Some((word, CMDLETS.iter().find(|row| listed(row.0, &word.to_ascii_lowercase()))?))
    }) {
        refuse(judge, word, row.1);
    }
}
