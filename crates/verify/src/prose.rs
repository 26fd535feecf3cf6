//! Whether a text says anything. This tells filler from writing, and not good advice from bad.

use std::collections::HashSet;

use baba_repo::{Snapshot, path};

use crate::lists;

const MIN_WORDS: usize = 3;
/// What follows is not read: it cannot turn writing into filler.
const MAX_WORDS: usize = 5_000;
const MAX_BYTES: usize = 64 << 10;

const FILLER: &str = "lorem ipsum dolor sit amet consectetur adipiscing elit sed eiusmod tempor incididunt ut \
    labore dolore magna aliqua enim minim veniam quis nostrud exercitation ullamco laboris nisi aliquip commodo \
    consequat duis aute irure reprehenderit voluptate velit esse cillum fugiat nulla pariatur excepteur sint \
    occaecat cupidatat proident sunt culpa officia deserunt mollit anim laborum foo bar baz qux blah bla asdf \
    qwerty xxx todo tbd fixme wip placeholder filler dummy padding";
/// A text that speaks only of itself has none but these.
const ABOUT_ITSELF: &str = "line lines rule rules guide guides skill skills file text section heading title item \
    content contents description describe instructions agent agents command subagent goes coming soon later \
    something some stuff number write written add fill example sample more";
/// The commonest words of English, Portuguese, Spanish, French, German, Italian, Dutch and Indonesian.
const GRAMMAR: &str = "a an the and or but if of to in on at by for from with without as is are be it its this that \
    these here not no do we you our your all any each every only when before after then than must should never \
    always use prefer avoid keep run please don o os um uma de da em para com que se el la los las y en con por le \
    les et des du pour dans der die das und nicht ist il di per non het een van voor dan yang untuk";
/// Programs whose presence makes a code span a command.
const PROGRAMS: &str = "npm pnpm yarn bun npx deno node make just task cargo go uv uvx poetry pdm hatch pip python \
    python3 pytest tox nox ruff mypy bundle rake rails composer php mvn gradle dotnet mix swift flutter dart cmake \
    ctest meson ninja bazel buck2 docker nix mise zig sbt cabal stack terraform helm pre-commit baba";

/// The words of a Markdown text.
pub struct Prose {
    words: usize,
    filler: usize,
    /// Distinct words that are neither grammar nor filler.
    pub telling: usize,
    /// The words by which it reads as a language.
    grammar: usize,
    lines: usize,
    distinct_lines: usize,
}

/// `text` without its front matter and HTML comments.
pub fn body(text: &str) -> String {
    let mut parts = text[baba_audit::FrontMatter::of(text).body..].split("<!--");
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |kept, part| {
        kept + part.split_once("-->").map_or("", |(_, rest)| rest)
    })
}

/// Scripts that are written without blanks count by the character.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let runs = line.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty());
    runs.flat_map(|run| {
        run.split_inclusive(|c: char| c >= '\u{2e80}' || ('\u{e00}'..'\u{f00}').contains(&c))
    })
}

impl Prose {
    pub fn of(text: &str) -> Self {
        let text = text[..text.floor_char_boundary(MAX_BYTES)].to_lowercase();
        let [filler, about_itself, grammar] =
            [FILLER, ABOUT_ITSELF, GRAMMAR].map(|list| list.split(' ').collect::<HashSet<_>>());
        let mut prose =
            Self { words: 0, filler: 0, telling: 0, grammar: 0, lines: 0, distinct_lines: 0 };
        let (mut telling, mut lines) = (HashSet::new(), HashSet::new());
        for line in text.lines() {
            let line: Vec<_> = words(line).take(MAX_WORDS - prose.words).collect();
            for word in &line {
                let is_run = word.len() > 2 && word.bytes().all(|byte| byte == word.as_bytes()[0]);
                if is_run || filler.contains(word) {
                    prose.filler += 1;
                } else if grammar.contains(word) {
                    prose.grammar += 1;
                } else if word.len() > 1 && !about_itself.contains(word) {
                    prose.grammar += usize::from(!word.is_ascii());
                    telling.insert(*word);
                }
            }
            prose.words += line.len();
            if !line.is_empty() {
                prose.lines += 1;
                lines.insert(line);
            }
        }
        Self { telling: telling.len(), distinct_lines: lines.len(), ..prose }
    }

    /// Why it is filler, whatever its length.
    pub fn filler(&self) -> Option<&'static str> {
        let repeats =
            self.lines >= 8 && self.distinct_lines * 2 < self.lines && self.telling < self.lines
                || self.words >= 40 && self.telling * 20 < self.words && self.telling < 20;
        match () {
            () if self.words == 0 => Some("is empty"),
            () if self.filler * 3 > self.words => Some("is placeholder text"),
            () if repeats => Some("repeats the same few words"),
            () => None,
        }
    }

    /// Why it tells an agent nothing. A text that names a real command or file may be terse.
    pub fn hollowness(&self, is_grounded: impl FnOnce() -> bool) -> Option<&'static str> {
        self.filler().or_else(|| match () {
            () if self.telling >= MIN_WORDS && self.grammar * 25 >= self.words || is_grounded() => {
                None
            }
            () if self.telling < MIN_WORDS => Some("says next to nothing"),
            () => Some("is a list of words, and no sentence"),
        })
    }
}

/// Whether `text` names this many distinct commands, files and folders of this repository.
pub fn has_references(snapshot: &Snapshot, file: &str, text: &str, count: usize) -> bool {
    let exists = |name: &str| {
        let mut places =
            path::ancestors(path::parent(file)).filter_map(|dir| path::resolve(dir, name));
        places
            .any(|it| !it.is_empty() && it != file && (snapshot.has(&it) || snapshot.has_dir(&it)))
    };
    // A fence is three backticks, so every other part is code.
    let parts = text[..text.floor_char_boundary(MAX_BYTES)]
        .split('`')
        .zip([false, true].into_iter().cycle());
    let mut pieces =
        parts.flat_map(|(part, is_code)| part.lines().map(move |line| (line, is_code)));
    let mut found = HashSet::new();
    pieces.any(|(piece, is_code)| {
        let piece = piece.trim_start_matches([' ', '\t', '$', '-', '*']).trim_end();
        let words: Vec<_> =
            piece.split_whitespace().map(|word| word.trim_end_matches(['.', ','])).collect();
        let is_tool = |start: usize| baba_profile::job_of_tool(&words[start..]).is_some();
        // Outside code, `make` and `go` are English, unless a task's name follows.
        let is_call = |pair: &[&str]| {
            lists(PROGRAMS, pair[0])
                && (pair[1] == "run" || baba_profile::job_of_task(pair[1]).is_some())
        };
        let starts_program =
            is_code && words.first().is_some_and(|program| lists(PROGRAMS, program));
        if starts_program || words.windows(2).any(is_call) || (0..words.len()).any(is_tool) {
            found.insert(piece);
        }
        let names = piece.split(|c: char| c.is_whitespace() || "()[]<>\"',;:@#*".contains(c));
        let names = names.map(|name| name.trim_end_matches('.'));
        found.extend(names.filter(|name| {
            (name.contains(['/', '.']) || is_code && *name == piece) && exists(name)
        }));
        found.len() >= count
    })
}
