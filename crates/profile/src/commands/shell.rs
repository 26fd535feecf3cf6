//! Just enough of the shell to read the commands that people write down. Nothing is run.

use std::borrow::Cow;

use baba_repo::{path, secret};

/// A longer line is a script, not a command to remember.
const MAX_COMMAND_BYTES: usize = 160;

/// `word` as one argument.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:@+=,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// `run` as typed from the repository's root.
pub fn in_dir(dir: &str, run: &str) -> String {
    match dir {
        "" => run.to_owned(),
        _ if dir.starts_with('-') => format!("cd {} && {run}", quote(&format!("./{dir}"))),
        _ => format!("cd {} && {run}", quote(dir)),
    }
}

/// A command with no pipe, redirection, variable or placeholder.
pub struct Simple {
    /// Where it starts in the script.
    pub offset: usize,
    pub dir: String,
    pub text: String,
    pub words: Vec<String>,
    /// What follows a `#` on its line, or stands as a comment on the line before.
    pub comment: String,
}

/// The simple commands of a script that starts in `dir`, following `cd`.
pub fn simple_commands(script: &str, dir: &str) -> Vec<Simple> {
    let mut commands = Vec::new();
    let mut here = Some(dir.to_owned());
    let mut heading = "";
    let script = script.replace("\\\n", "  ");
    for line in script.lines().map(str::trim) {
        let line = line.strip_prefix("$ ").unwrap_or(line);
        if let Some(comment) = line.strip_prefix('#') {
            heading = comment;
            continue;
        }
        let (code, comment) = line.split_once(" #").unwrap_or((line, std::mem::take(&mut heading)));
        let code = code.trim().strip_prefix('(').and_then(|c| c.strip_suffix(')')).unwrap_or(code);
        let start = here.clone();
        let is_quoted_chain = code.contains(['"', '\'']) && code.contains(" -c ");
        for part in code.split("&&").flat_map(|part| part.split(';')).filter(|_| !is_quoted_chain) {
            let text = part.split_whitespace().collect::<Vec<_>>().join(" ");
            let is_simple = !text.contains(['|', '<', '>', '$', '`', '&', '{', '…'])
                && text.len() <= MAX_COMMAND_BYTES;
            match shlex::split(&text).filter(|_| is_simple).as_deref() {
                Some([cd, target]) if cd == "cd" => {
                    here = here.and_then(|at| path::resolve(&at, target))
                }
                _ if text.starts_with("cd ") => here = None,
                Some(words @ [_, ..]) => commands.extend(here.clone().map(|dir| Simple {
                    offset: part.trim_start().as_ptr().addr() - script.as_ptr().addr(),
                    dir,
                    text,
                    words: words.to_vec(),
                    comment: comment.to_owned(),
                })),
                _ => {}
            }
        }
        // People list `cd a && x` and `cd b && y` as alternatives, each from the same place.
        if code.contains("&&") {
            here = start;
        }
    }
    commands
}

pub(super) fn holds_secret(text: &str) -> bool {
    // Most commands have no word long enough, and are spared the patterns' start-up cost.
    text.split(' ').any(|word| {
        word.len() >= 14 && word.contains(|c: char| c.is_ascii_digit() || c == '=' || c == '@')
    }) && secret::mask(text) != text
}
