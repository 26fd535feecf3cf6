//! Interpreters: a download as their program, and one-liners whose effect is plain to see.

use super::sql::string_length;
use crate::args::{Args, Invocation, listed};
use crate::judge::Judge;
use crate::mark::{self, DOWNLOAD, UNKNOWN};
use crate::paths::Depth;
use crate::{Shell, rules};

/// Each interpreter, and the flags whose value is its program.
const INTERPRETERS: &[(&str, &str)] = &[
    ("python pypy py", "-c"),
    ("node nodejs bun deno tsx", "-e -p --eval --print"),
    ("ruby perl lua", "-e -E"),
    ("php", "-r"),
];

#[derive(Clone, Copy)]
enum Effect {
    Delete(Depth),
    Run,
    Open,
}

/// Functions, by the last part of their name, and what they do to a literal first argument.
const FUNCTIONS: &[(&str, Effect)] = &[
    ("rmtree rmSync rmdirSync rm_rf rm_r remove_tree removeSync", Effect::Delete(Depth::Tree)),
    ("unlink unlinkSync", Effect::Delete(Depth::File)),
    ("system execSync popen shell_exec", Effect::Run),
    ("open readFileSync writeFileSync file_get_contents read", Effect::Open),
];

pub(crate) fn refuse_download(judge: &mut Judge<'_>, receiver: &str) {
    judge.refuse(
        &rules::RUN_DOWNLOAD,
        format!("This hands a download to {receiver}, which runs whatever the server sends."),
        "Install it with a package manager, or save it to a file, read it, and run it in a later command.",
    );
}

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    let language = call.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (_, inline) = INTERPRETERS.iter().find(|row| listed(row.0, language))?;
    let (flags, rest) = Args::leading(call.args, &format!("{inline} -m -W -X --require"));
    if let Some(module) = flags.value("-m") {
        let at = call.args.iter().position(|arg| arg == module)?;
        return Some(match module {
            "json.tool" => {
                rest.iter().map(|file| judge.read(file)).collect::<String>()
                    + &mark::residue(call.stdin)
            }
            _ => judge
                .invoke(&[&[module.replace('_', "-")], &call.args[at + 1..]].concat(), call.stdin),
        });
    }
    let code = match (flags.value(inline), rest.first().map(String::as_str)) {
        (Some(code), _) if listed("perl ruby", language) && flags.has("-i") => {
            rest.iter().for_each(|file| judge.write(file));
            code.to_owned()
        }
        (Some(_), _) if listed("perl ruby", language) && flags.has("-p -n") => {
            return Some(mark::residue(
                &(rest.iter().map(|file| judge.read(file)).collect::<String>() + call.stdin),
            ));
        }
        (Some(code), _) if code.contains("exec(sys.stdin") => call.stdin.to_owned(),
        (Some(code), _) => code.to_owned(),
        (None, None | Some("-")) => call.stdin.to_owned(),
        (None, Some(file)) if listed("manage.py artisan console", baba_repo::path::name(file)) => {
            return Some(judge.invoke(rest, call.stdin));
        }
        (None, Some(file)) => {
            judge.written_to(file).filter(|code| code.starts_with(DOWNLOAD))?.to_string()
        }
    };
    if code.trim_start().starts_with(DOWNLOAD) {
        refuse_download(judge, &mark::shown(call.program));
    }
    Some(one_liner(judge, &code))
}

fn one_liner(judge: &mut Judge<'_>, code: &str) -> String {
    let (mut printed, mut rest) = (UNKNOWN.to_owned(), code);
    let prints = code.trim().lines().nth(1).is_none()
        && ["print", "console.log", "puts", "echo"].iter().any(|word| code.contains(word));
    while let Some(at) = rest.find(['\'', '"'])
        && judge.spend(100)
    {
        let (before, from) = rest.split_at(at);
        let quote = if from.starts_with('"') { "\"" } else { "'" };
        if let Some(long) = from.strip_prefix(&quote.repeat(3)) {
            rest = long.split_once(&quote.repeat(3)).map_or("", |(_, after)| after);
            continue;
        }
        let (literal, after) =
            from.split_at(string_length(from, if quote == "'" { '\'' } else { '"' }, true));
        rest = after;
        if let Some(call) = before.strip_suffix("([")
            && call
                .trim_end_matches(|c: char| c.is_alphabetic() || c == '_')
                .ends_with("subprocess.")
        {
            let list = from.split(']').next().unwrap_or_default();
            let words =
                list.split(',').map(|word| word.trim().trim_matches(['\'', '"']).to_owned());
            printed += &judge.in_subshell(|judge| judge.invoke(&Vec::from_iter(words), ""));
            continue;
        }
        let before = before.trim_end_matches("os.path.expanduser(");
        let Some(callee) = before.strip_suffix('(').filter(|_| after.starts_with([',', ')']))
        else {
            continue;
        };
        let name =
            callee.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let argument = judge.expand_tilde(literal.trim_matches(['\'', '"']));
        let writes = name.starts_with("write")
            || after.trim_start_matches([',', ' ', '\'', '"']).starts_with(['w', 'a']);
        match FUNCTIONS.iter().find(|row| listed(row.0, name)).map(|row| row.1) {
            Some(Effect::Delete(depth)) => judge.delete(&argument, depth),
            Some(Effect::Run) => {
                printed += &judge.in_subshell(|judge| judge.run_text(&argument, Shell::Posix, ""))
            }
            Some(Effect::Open) if writes => judge.write(&argument),
            Some(Effect::Open) if prints => printed += &judge.read(&argument),
            _ => {}
        }
    }
    printed
}
