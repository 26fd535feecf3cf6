//! The check in a shell script: a plain git hook, or husky's.

use baba_repo::{Plan, path, text};

use super::check::Check;
use crate::install::Obstacle;

const SHEBANG: &str = "#!/bin/sh\n";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];
/// Ends our line, and so also keeps a carriage return out of the command.
const MARK: &str = " # Added by baba hook install";

/// Git gives a script without a `#!` line to `sh`.
fn is_shell(script: &str) -> bool {
    let Some(line) = script.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return true;
    };
    let mut words = line.split_whitespace().map(path::name);
    let program = words.find(|word| *word != "env" && !word.starts_with('-'));
    program.is_some_and(|program| SHELLS.contains(&program.trim_end_matches(".exe")))
}

/// Our line goes first, since the script may end in `exit` or `exec`.
pub(super) fn add(check: &Check, file: &str, plan: &mut Plan) -> Result<(), Obstacle> {
    let Some(script) = plan.read(file)? else {
        return Ok(plan.write_executable(file, &format!("{SHEBANG}{}{MARK}\n", check.line()))?);
    };
    if !is_shell(&script) {
        return Err(Obstacle::Unfit("it is not a shell script"));
    }
    let newline = text::newline(&script);
    let mut lines: Vec<_> = script.split_inclusive('\n').collect();
    // Up to husky 8, this line starts the script again with the user's PATH.
    let husky = lines.iter().position(|line| line.starts_with(". ") && line.contains("husky.sh"));
    let place = husky.map_or(usize::from(script.starts_with("#!")), |index| index + 1);
    let follows_open_line = lines[..place].last().is_some_and(|line| !line.ends_with('\n'));
    let ours =
        format!("{}{}{MARK}{newline}", if follows_open_line { newline } else { "" }, check.line());
    lines.insert(place, &ours);
    Ok(plan.write(file, &lines.concat())?)
}

/// The checks of sub-folders that we have put in `script`.
pub(super) fn checks_in(script: &str) -> impl Iterator<Item = Check> {
    script.lines().filter_map(|line| Check::of_line(line.trim_end().strip_suffix(MARK)?))
}

pub(super) fn remove(check: &Check, file: &str, plan: &mut Plan) -> Result<(), Obstacle> {
    let script = plan.read(file)?.unwrap_or_default();
    let is_ours = |line: &str| line.trim_end().ends_with(MARK) && check.is_in(line);
    let rest: String = script.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
    if rest.trim_end() == SHEBANG.trim_end() && rest != script && !plan.is_link(file) {
        plan.remove(file)?;
    } else if rest != script {
        plan.write(file, &rest)?;
    }
    Ok(())
}
