//! `find` and `fd`. Their tests are kept, and tried on the files that matter in place of a walk.

use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::args::{Args, Invocation, listed};
use crate::judge::Judge;
use crate::mark::Mark;
use crate::paths::Depth;
use crate::pattern::wildcard;

const MAX_TESTS: usize = 256;
const VALUED: &str = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex -iregex -links -inum -samefile -lname";

/// The files that a search would name.
#[derive(Debug)]
pub(crate) struct Selection {
    pub roots: Vec<Utf8PathBuf>,
    pub enters_git: bool,
    /// Each root as it was written, which is what `-path` sees.
    written: Vec<String>,
    max_depth: usize,
    min_depth: usize,
    test: Test,
}

#[derive(Debug)]
enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name(String),
    Path(String),
    IsFolder(bool),
    /// Only empty files, or links: nothing with content of its own.
    Empty,
    Prune,
    /// Age, size and the like: any file may pass or fail.
    Unknown,
}

impl Test {
    /// `None` if it cannot be told.
    fn holds(&self, path: &str, is_folder: bool) -> Option<bool> {
        let combine = |tests: &[Self], decisive: bool| {
            let results: Vec<_> = tests.iter().map(|test| test.holds(path, is_folder)).collect();
            if results.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!results.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::All(tests) => combine(tests, false),
            Self::Any(tests) => combine(tests, true),
            Self::Not(test) => test.holds(path, is_folder).map(|holds| !holds),
            Self::Name(pattern) => Some(wildcard(pattern, baba_repo::path::name(path))),
            Self::Path(pattern) => Some(wildcard(pattern, path)),
            Self::IsFolder(wanted) => Some(*wanted == is_folder),
            Self::Empty => Some(false),
            Self::Prune => Some(true),
            Self::Unknown => None,
        }
    }

    /// Patterns of which every selected name matches one.
    fn names(&self) -> Option<Vec<&str>> {
        match self {
            Self::Name(pattern) => Some(vec![pattern]),
            Self::Empty => Some(Vec::new()),
            Self::All(tests) => tests.iter().find_map(Self::names),
            Self::Any(tests) => tests
                .iter()
                .map(Self::names)
                .collect::<Option<Vec<_>>>()
                .map(|names| names.concat()),
            _ => None,
        }
    }
}

impl Selection {
    pub fn names(&self) -> Option<Vec<&str>> {
        self.test.names()
    }

    pub fn only_empty(&self) -> bool {
        self.names().is_some_and(|names| names.is_empty())
    }

    pub fn is_filtered(&self) -> bool {
        [true, false].into_iter().all(|is_folder| self.test.holds("any", is_folder) != Some(true))
    }

    pub fn matches(&self, root: &Utf8Path, file: &Utf8Path, is_folder: bool) -> bool {
        let Ok(inside) = file.strip_prefix(root) else { return false };
        let written = self.roots.iter().zip(&self.written).find(|(known, _)| *known == root);
        let path = baba_repo::path::join(
            written.map_or(".", |(_, text)| text.trim_end_matches('/')),
            inside.as_str(),
        );
        (self.min_depth..=self.max_depth).contains(&inside.iter().count())
            && self.test.holds(&path, is_folder) != Some(false)
    }

    /// Whether deleting the selection would take `file`, by itself or with a folder above it.
    pub fn reaches(&self, root: &Utf8Path, file: &Utf8Path, depth: Depth) -> bool {
        self.matches(root, file, false)
            || depth == Depth::Tree
                && file.ancestors().skip(1).any(|folder| self.matches(root, folder, true))
    }
}

impl Judge<'_> {
    /// A mark for the files below `roots` whose names match one of `names`, or for all of them.
    pub fn select_names(&mut self, roots: &[&str], names: &[String]) -> String {
        let any = Test::Any(names.iter().take(MAX_TESTS).cloned().map(Test::Name).collect());
        let test =
            if names.is_empty() || names.len() > MAX_TESTS { Test::All(Vec::new()) } else { any };
        self.select(
            roots,
            Selection {
                roots: Vec::new(),
                written: Vec::new(),
                enters_git: false,
                min_depth: 1,
                max_depth: usize::MAX,
                test,
            },
        )
    }

    fn select(&mut self, roots: &[&str], mut selection: Selection) -> String {
        for text in if roots.is_empty() { &["."] } else { roots } {
            for root in self.locations(text, true) {
                let matches = self.glob(&root);
                for root in if matches.is_empty() { vec![root] } else { matches } {
                    selection.roots.push(root);
                    selection.written.push((*text).to_owned());
                }
            }
        }
        self.selections.push(Rc::new(selection));
        Mark::Selection(self.selections.len() - 1).text()
    }
}

#[derive(Default)]
struct Expression<'a> {
    words: &'a [String],
    commands: Vec<&'a [String]>,
    deletes: bool,
    min_depth: usize,
    max_depth: Option<usize>,
    tests: usize,
}

impl Expression<'_> {
    fn alternatives(&mut self) -> Test {
        let (mut alternatives, mut all) = (Vec::new(), Vec::new());
        while let Some(word) = self.words.split_off_first().filter(|word| *word != ")") {
            if listed("-o -or", word) {
                // `… -prune -o …` leaves those files out of what follows.
                let skipped = matches!(all.last(), Some(Test::Prune));
                let group = Test::All(std::mem::take(&mut all));
                if skipped {
                    all.push(Test::Not(Box::new(group)))
                } else {
                    alternatives.push(group)
                }
            } else {
                all.extend(self.test(word));
            }
        }
        alternatives.push(Test::All(all));
        Test::Any(alternatives)
    }

    fn test(&mut self, word: &str) -> Option<Test> {
        self.tests += 1;
        let mut value = || self.words.split_off_first().cloned().unwrap_or_default();
        match word {
            "-delete" => self.deletes = true,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let end = self.words.iter().position(|word| word == ";" || word == "+");
                let (command, rest) = self.words.split_at(end.unwrap_or(self.words.len()));
                self.commands.push(command);
                self.words = rest;
            }
            _ if self.tests > MAX_TESTS => {}
            "-maxdepth" => self.max_depth = value().parse().ok(),
            "-mindepth" => self.min_depth = value().parse().unwrap_or(0),
            "-name" | "-iname" => return Some(Test::Name(value())),
            "-path" | "-ipath" | "-wholename" => return Some(Test::Path(value())),
            "-type" | "-xtype" => {
                return Some(match value().as_str() {
                    "d" => Test::IsFolder(true),
                    "l" => Test::Empty,
                    _ => Test::IsFolder(false),
                });
            }
            "-empty" => return Some(Test::Empty),
            "-prune" => return Some(Test::Prune),
            "(" => return Some(self.alternatives()),
            "!" | "-not" => {
                let next = value();
                return Some(match self.test(&next)? {
                    Test::Empty => Test::Unknown,
                    test => Test::Not(Box::new(test)),
                });
            }
            _ if listed(VALUED, word) => {
                value();
                return Some(Test::Unknown);
            }
            _ => {}
        }
        None
    }
}

pub(super) fn find(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let words =
        &call.args[call.args.iter().take_while(|word| listed("-L -H -P -E -x", word)).count()..];
    let (roots, words) =
        words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let mut expression = Expression { words, ..Expression::default() };
    let test = expression.alternatives();
    let Expression { min_depth, max_depth, commands, deletes, .. } = expression;
    let selection = Selection {
        roots: Vec::new(),
        written: Vec::new(),
        enters_git: true,
        min_depth,
        max_depth: max_depth.unwrap_or(usize::MAX),
        test,
    };
    let found = judge.select(&Vec::from_iter(roots.iter().map(String::as_str)), selection);
    if deletes {
        judge.delete(&found, Depth::File);
    }
    if commands.is_empty() {
        return found + "\n";
    }
    commands.iter().map(|command| execute(judge, command, &found)).collect()
}

pub(super) fn fd(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let end = call.args.iter().position(|word| listed("-x -X --exec --exec-batch", word));
    let (own, command) = call.args.split_at(end.unwrap_or(call.args.len()));
    let args = Args::parse(own, "-e -t -d -E --extension --type --max-depth --exclude");
    let mut names: Vec<_> =
        args.values("-e --extension").iter().map(|extension| format!("*.{extension}")).collect();
    let pattern = args.operand(0).replace(['\\', '^', '$'], "");
    if names.is_empty() && !matches!(pattern.as_str(), "" | "." | ".*") {
        names.push(
            if args.has("-g --glob") || !pattern.starts_with('.') && pattern.contains('_') {
                pattern
            } else {
                format!("*{pattern}*")
            },
        );
    }
    let found = judge.select_names(args.operands_from(1), &names);
    let Some(command) = command.get(1..) else { return found + "\n" };
    let implied = (!command.iter().any(|word| word.contains("{}"))).then(|| "{}".to_owned());
    execute(judge, &Vec::from_iter(command.iter().cloned().chain(implied)), &found)
}

fn execute(judge: &mut Judge<'_>, command: &[String], found: &str) -> String {
    let words: Vec<_> = command.iter().map(|word| word.replace("{}", found)).collect();
    judge.in_subshell(|judge| judge.invoke(&words, ""))
}
