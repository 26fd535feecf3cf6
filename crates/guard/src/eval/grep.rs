//! Whether a search of a folder would print a value from its environment files.

use crate::args::Args;
use crate::judge::Judge;
use crate::pattern::wildcard;

use super::Machine;

/// Looked up by name, because walking the folder would slow every search.
const ENV_FILES: &str = ".env .env.local .env.development .env.development.local .env.staging .env.production .env.production.local .dev.vars";
const MAX_FILE_BYTES: u64 = 64 << 10;

/// The marks of the secret files in `folder` that the search would print from.
pub(super) fn secrets_found(
    judge: &mut Judge<'_>,
    program: &str,
    args: &Args<'_>,
    folder: &str,
) -> String {
    let sees_all = program.ends_with("grep")
        || args.count("-u") > 1
        || args.has("--hidden -.") && args.has("-u --no-ignore --no-ignore-vcs");
    if !sees_all || args.has("-v --invert-match -t --type") || judge.scope.machine != Machine::Local
    {
        return String::new();
    }
    let mut patterns = args.values("-e --regexp");
    if !args.has("-e --regexp -f --file") {
        patterns.push(args.operand(0));
    }
    let folder = judge.locate(&judge.scope.cwd.clone(), folder, true);
    let mut found = String::new();
    for name in ENV_FILES.split(' ').filter(|name| is_searched(args, name)) {
        let path = folder.join(name);
        let is_small = judge.spend(100)
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_FILE_BYTES);
        let Some(Ok(text)) = is_small.then(|| std::fs::read_to_string(&path)) else { continue };
        let has_value = |line: &&str| line.split_once('=').is_some_and(|pair| !pair.1.is_empty());
        let choices = patterns.iter().flat_map(|pattern| pattern.split('|'));
        let is_hit = choices
            .take_while(|choice| judge.spend(text.len() + choice.len()))
            .any(|choice| text.lines().filter(has_value).any(|line| matches(args, choice, line)));
        if is_hit {
            found += &judge.read(path.as_str());
        }
    }
    found
}

fn is_searched(args: &Args<'_>, name: &str) -> bool {
    let (mut left_out, mut only) = (args.values("--exclude"), args.values("--include"));
    for glob in args.values("-g --glob --iglob") {
        match glob.strip_prefix('!') {
            Some(glob) => left_out.push(glob),
            None => only.push(glob),
        }
    }
    let covers = |glob: &&str| wildcard(glob.trim_start_matches("**/"), name);
    !left_out.iter().any(covers) && (only.is_empty() || only.iter().any(covers))
}

/// Knows plain words, a leading `^` and `.*`. Other syntax is taken as text, and so misses.
fn matches(args: &Args<'_>, choice: &str, line: &str) -> bool {
    let ignores_case = args.has("-i --ignore-case");
    let fold = |text: &str| if ignores_case { text.to_lowercase() } else { text.to_owned() };
    let (choice, line) = (fold(choice.trim_matches(['(', ')', '\\'])), fold(line));
    if args.has("-w --word-regexp") {
        return line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == choice);
    }
    let plain = choice.trim_start_matches('^');
    let starts_right =
        plain == choice || plain.split(".*").next().is_some_and(|first| line.starts_with(first));
    // `-o` prints the match alone, which holds a value only if it runs on.
    let shows_value = !args.has("-o --only-matching") || plain.ends_with(".*");
    let rest = plain
        .split(".*")
        .try_fold(line.as_str(), |rest, part| rest.split_once(part).map(|pair| pair.1));
    !plain.is_empty() && starts_right && shows_value && rest.is_some()
}
