//! `dead-command`: the scripts, targets and recipes that a guide tells an agent to run.

mod managers;
mod node;
mod recipes;
mod script;

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use baba_profile::simple_commands;
use baba_repo::path;

pub use self::script::{is_invocation, script_of};
use super::paths::{Origin, bare};
use super::{Context, Found, Life, Problem, suggest};
use crate::cues::{is_crossed_out, is_placeholder};
use crate::document::has;
use crate::guide::{Guide, Kind};
use crate::rule::DEAD_COMMAND;
use crate::tree::Tree;

const SHELLS: &str = "bash|sh|shell|zsh|fish|console|terminal|shell-session|powershell|pwsh";
/// A longer block is a program, and no list of commands.
const MAX_SCRIPT_BYTES: usize = 8192;
/// After one of these, a block works in folders and on files that it made itself.
const SCAFFOLDERS: &str =
    "mkdir|clone|init|create|new|worktree|cmake|./configure|curl|wget|tar|unzip";

/// What the repository lets one run, each kind read when it is first asked for.
#[derive(Default)]
pub struct Runnable {
    packages: OnceCell<node::Packages>,
    make: OnceCell<recipes::Runner>,
    just: OnceCell<recipes::Runner>,
    managers: OnceCell<managers::Managers>,
}

/// One command of a guide.
struct Call<'c> {
    guide: &'c Guide,
    origin: &'c Origin<'c>,
    /// From the program on.
    words: &'c [String],
    /// Where `cd` led, if it was used.
    dir: Option<&'c str>,
    /// Every word of the guide, in lower case.
    vocabulary: &'c HashSet<String>,
}

/// A name that a command needs, and the repository lacks.
struct Missing {
    life: Life,
    name: String,
    problem: Problem,
}

impl Missing {
    fn new(life: Life, name: &str, message: String, remedy: String) -> Self {
        let problem = Problem::new(&DEAD_COMMAND, bare(name), message, remedy);
        let life = if is_placeholder(name) { Life::Doubtful } else { life };
        Self { life, name: name.to_owned(), problem }
    }
}

impl Call<'_> {
    /// The folder that `cd`, and then a flag, lead to. `None` if it is not in the repository.
    fn folder(&self, tree: &Tree<'_>, flag: Option<&str>) -> Option<String> {
        let way = path::join(self.dir.unwrap_or_default(), flag.unwrap_or_default());
        match way.as_str() {
            "" => Some(self.guide.home.clone()),
            _ if flag.is_some_and(|dir| dir.starts_with(['/', '~'])) => None,
            way => self.origin.places(way).find(|place| tree.holds(place)),
        }
    }

    /// Whether the reader may be expected to be in `dir`, though the command does not go there.
    fn may_mean(&self, dir: &str) -> bool {
        let is_above = path::strip(&self.guide.home, dir).is_some();
        is_above
            || self.guide.kind == Kind::Rule
            || self.vocabulary.contains(&path::name(dir).to_lowercase())
    }

    /// With no manifest at all, a skill's command is taken for advice on other projects.
    fn life_without_manifest(&self) -> Life {
        if self.guide.kind >= Kind::Imported { Life::Doubtful } else { Life::Dead }
    }
}

/// `script` with pipes, redirections, variables and placeholders blanked, so that the start of
/// their command can still be read.
pub fn plain(script: &str) -> String {
    let mut plain = String::with_capacity(script.len());
    let script = script.find("<<").map_or(script, |heredoc| &script[..heredoc]);
    let script = script.replace("2>&1", "    ");
    for part in script.split_inclusive(['\n', '&', ';']) {
        let code = part.trim_end_matches(['\n', '&', ';']);
        let prompt = code.len() - code.trim_start().trim_start_matches("$ ").len();
        let odd =
            code[prompt..].find(['|', '<', '>', '$', '`', '{', '[', '…']).map(|at| prompt + at);
        match odd.filter(|_| !code[prompt..].trim_start_matches('(').starts_with("cd ")) {
            Some(at) => {
                let kept = code[..at].trim_end_matches(|c: char| !c.is_whitespace());
                plain.extend([kept, &" ".repeat(code.len() - kept.len()), &part[code.len()..]]);
            }
            None => plain += part,
        }
    }
    plain
}

/// The words from the program on.
fn without_environment(words: &[String]) -> &[String] {
    let is_setup = |word: &&String| word.contains('=') || has(word, "env|time|sudo|corepack");
    &words[words.iter().take_while(is_setup).count()..]
}

impl Runnable {
    fn missing(&self, tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
        match call.words.first()?.as_str() {
            "npm" | "pnpm" | "yarn" | "bun" if script_of(call.words).is_none() => {
                self.packages.get_or_init(|| node::Packages::read(tree)).missing(tree, call)
            }
            "make" => {
                self.make.get_or_init(|| recipes::Runner::read(tree, false)).missing(tree, call)
            }
            "just" => {
                self.just.get_or_init(|| recipes::Runner::read(tree, true)).missing(tree, call)
            }
            _ => script::missing(tree, call),
        }
    }

    fn judge(&self, tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
        if let Some(dir) = call.dir.filter(|_| call.folder(tree, None).is_none()) {
            let life = call.origin.life(tree, &format!("{dir}/"));
            let nearest = call.origin.nearest(tree, dir);
            // One word is as often the folder of a clone.
            let life = if dir.contains('/') || nearest.is_some() {
                life
            } else {
                life.min(Life::Doubtful)
            };
            let remedy = suggest(nearest, "remove the command");
            let message = format!("the command starts in `{dir}`, which does not exist");
            return (life != Life::Living).then(|| Missing::new(life, dir, message, remedy));
        }
        let missing = self.missing(tree, call);
        if missing.as_ref().is_some_and(|missing| missing.life == Life::Dead) {
            return missing;
        }
        self.managers.get_or_init(|| managers::Managers::read(tree)).wrong(tree, call).or(missing)
    }
}

/// `runnable` is for the tree, and for the one before the change.
pub fn check(cx: &Context<'_>, runnable: &[Runnable; 2], guide: &Guide, found: &mut Found) {
    let (text, document, origin) = (&guide.text, &guide.document, &Origin::of(guide));
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    let vocabulary = &words.map(str::to_lowercase).collect();
    let spans = document.code.iter().filter(|span| is_invocation(&span.text));
    let is_shell = |language: &str| language.is_empty() || has(language, SHELLS);
    let blocks =
        document.blocks.iter().filter(|block| block.language.as_deref().is_none_or(is_shell));
    let spans = spans.map(|span| (span.range.clone(), None));
    let sources = spans.chain(blocks.map(|block| (block.body.clone(), Some(block))));
    let mut sound = HashSet::new();

    for (range, block) in sources.filter(|(range, _)| range.len() <= MAX_SCRIPT_BYTES) {
        let source = &text[range.clone()];
        let script =
            plain(&if block.is_some() { source.to_owned() } else { source.replace('\n', " ") });
        let is_labelled =
            block.is_none_or(|it| it.language.as_ref().is_some_and(|name| !name.is_empty()));
        let around = document.around(range.start);
        for command in simple_commands(&script, "") {
            let words = without_environment(&command.words);
            if words.iter().take(2).any(|word| has(word, SCAFFOLDERS))
                && script_of(words).is_none_or(|it| it == "./configure")
            {
                break;
            }
            // An unlabelled block is as often prose, or a drawing of the tree.
            let is_prose =
                !is_labelled && (words.len() == 1 || has(&command.text, "sure|the|a|it|to|of|and"));
            let is_warning = has(
                &command.comment.to_lowercase().replace([':', ',', '.'], " "),
                "bad|wrong|not|don't|never|❌|errado",
            );
            let key = (command.dir.clone(), command.text.clone());
            if is_prose || is_warning || sound.contains(&key) || found.is_full(&DEAD_COMMAND) {
                continue;
            }
            let dir = Some(command.dir.as_str()).filter(|dir| !dir.is_empty());
            let call = Call { guide, origin, words, dir, vocabulary };
            // An earlier line's `cd` may belong to another example.
            let line = script[..command.offset].rsplit('\n').next().unwrap_or_default();
            let is_carried = !line.contains("cd ");
            let judge = |runnable: &Runnable, tree: &Tree<'_>| {
                let missing = runnable.judge(tree, &call)?;
                if dir.is_some() && is_carried {
                    runnable.judge(tree, &Call { dir: None, ..call })?;
                }
                Some(missing)
            };
            let Some(Missing { life, name, problem }) = judge(&runnable[0], &cx.tree) else {
                sound.insert(key);
                continue;
            };
            let is_doubtful = around.is_example()
                || around.announces_command()
                || guide.is_portable && script_of(words).is_none();
            let life = if is_doubtful { Life::Doubtful } else { life };
            if !around.disclaims()
                && !is_crossed_out(text, range.start + command.offset)
                && cx.reports(life, |former| {
                    !guide.is_portable && judge(&runnable[1], former).is_none()
                })
            {
                let start = range.start + command.offset;
                let place = place_of(&name, text, start..range.end);
                found.add(place, problem.also_at(block.map_or(start, |block| block.start)));
            }
        }
    }
}

/// Where `name` is in the command that starts `within`; else the command's first line.
fn place_of(name: &str, text: &str, within: Range<usize>) -> Range<usize> {
    let rest = &text[within.start..text.floor_char_boundary(within.end.min(within.start + 400))];
    let line = rest.lines().next().unwrap_or_default();
    let is_word = |at: &usize| line[..*at].chars().next_back().is_none_or(|c| " \"'=".contains(c));
    let own =
        line.match_indices(name).map(|(at, _)| at).find(is_word).map(|at| at..at + name.len());
    let own = own.unwrap_or(0..line.len());
    within.start + own.start..within.start + own.end
}
