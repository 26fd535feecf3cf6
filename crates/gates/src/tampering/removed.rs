//! The names, routes and modules that a change takes out of the product. A test may go with them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use baba_repo::path;

use super::Sides;
use super::pairing::Placed;
use super::words::{self, hash};
use crate::assertion::suite::FILE;

#[rustfmt::skip]
const DEFINERS: [&str; 11] =
    ["def", "class", "fn", "func", "function", "struct", "enum", "trait", "interface", "mod", "macro_rules"];
const BINDERS: [&str; 5] = ["const", "let", "var", "static", "type"];
const VERBS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
/// File names that say nothing about what is in them.
const PLAIN_STEMS: [&str; 7] = ["index", "mod", "__init__", "route", "page", "main", "lib"];
/// Set-up methods, which a test uses without naming them.
const SET_UPS: [&str; 6] =
    ["setUp", "setUpClass", "setUpTestData", "setup_method", "setup_class", "SetupTest"];

/// What one side of the change has in its product code.
#[derive(Default)]
struct Inventory {
    words: HashSet<u64>,
    /// How often each function, type or top-level variable is defined.
    definitions: HashMap<u64, usize>,
    /// Fields, keys, parameters and variants, whose definitions look much like their uses.
    members: HashSet<u64>,
    strings: HashSet<u64>,
    /// How often each HTTP method, or none, is served at a path's last fixed segment.
    routes: HashMap<(Option<&'static str>, u64), usize>,
}

#[derive(Default)]
pub struct Removed {
    names: HashSet<u64>,
    strings: HashSet<u64>,
    routes: HashSet<(Option<&'static str>, u64)>,
    /// The stems of the deleted files whose code did not move.
    modules: HashSet<String>,
    /// By file: the helpers that use removed code.
    helpers: RefCell<HashMap<usize, HashSet<u64>>>,
    /// By file and scope: whether a group's set-up uses removed code.
    groups: RefCell<HashMap<(usize, usize), bool>>,
}

impl Removed {
    pub fn of(files: &[Sides<'_>]) -> Self {
        let (mut before, mut after) = (Inventory::default(), Inventory::default());
        for file in files {
            before.add(&file.before.product());
            after.add(&file.after.product());
        }
        let mut removed = Self::default();
        let fewer = before
            .definitions
            .iter()
            .filter(|(name, count)| after.definitions.get(name).unwrap_or(&0) < count);
        removed.names.extend(fewer.map(|(name, _)| name));
        removed.names.extend(before.members.difference(&after.words));
        removed.strings.extend(before.strings.difference(&after.strings));
        let fewer = before
            .routes
            .iter()
            .filter(|(route, count)| after.routes.get(route).unwrap_or(&0) < count);
        removed.routes.extend(fewer.map(|(route, _)| route));
        for file in files.iter().filter(|file| file.change.after.is_none()) {
            let mut own = Inventory::default();
            own.add(&file.before.product());
            let is_gone = own.definitions.is_empty()
                || own.definitions.keys().any(|name| removed.names.contains(name));
            if is_gone && !own.words.is_empty() {
                let module = module_of(&file.change.path);
                removed.names.insert(hash(module));
                removed.modules.insert(module.to_owned());
            }
        }
        removed
    }

    /// Whether this test code names something that is gone.
    pub fn is_used_by(&self, code: &str) -> bool {
        uses(code, &self.names) || self.is_quoted_in(code)
    }

    /// Whether a test named something that is gone, and no longer does.
    pub fn is_dropped_from(&self, old: &str, new: &str) -> bool {
        let kept: HashSet<_> = new.lines().map(str::trim).collect();
        let dropped: Vec<_> = old.lines().filter(|line| !kept.contains(line.trim())).collect();
        self.is_used_by(&dropped.join("\n"))
    }

    fn is_quoted_in(&self, code: &str) -> bool {
        let verbs = VERBS.map(|verb| {
            words::split(code).any(|(_, word)| word.eq_ignore_ascii_case(verb)).then_some(verb)
        });
        strings(code).any(|(_, text)| {
            let segments =
                words::split(text).filter(|_| text.contains('/')).map(|(_, segment)| hash(segment));
            self.strings.contains(&hash(text))
                || segments.into_iter().any(|segment| {
                    [None].iter().chain(&verbs).any(|verb| self.routes.contains(&(*verb, segment)))
                })
        })
    }

    /// Whether a deleted test went with its code: what it, its helpers or its set-up use, or the
    /// module that its file is named after.
    pub fn explains_loss(&self, test: &Placed<'_, '_>, file: &Sides<'_>) -> bool {
        let version = test.version;
        let code = version.text(&test.scope.extent());
        let mut helpers = self.helpers.borrow_mut();
        let helpers = helpers.entry(test.file).or_insert_with(|| {
            // Only a helper that goes too: one that stays has been mended.
            let kept: HashSet<_> = file.after.functions.iter().map(|(name, _)| *name).collect();
            let gone = version
                .functions
                .iter()
                .filter(|(name, _)| !kept.contains(name) && !SET_UPS.contains(name));
            gone.filter(|(_, range)| self.is_used_by(version.text(range)))
                .map(|(name, _)| hash(name))
                .collect()
        });
        let is_group_explained = || {
            test.scope.parent != FILE
                && !file.after.code.contains(test.group.0)
                && self.is_used_by(version.text(&test.group.1))
        };
        let is_file_explained = || {
            let first = version.tests.first().map_or(0, |first| first.scope.extent().start);
            let module = module_of(&file.change.path);
            let subject = module.trim_start_matches("test_").trim_end_matches("_test");
            file.after.tests.is_empty()
                && (self.modules.contains(subject) || self.is_used_by(version.text(&(0..first))))
        };
        let mut groups = self.groups.borrow_mut();
        self.is_used_by(code)
            || uses(code, helpers)
            || *groups.entry((test.file, FILE)).or_insert_with(is_file_explained)
            || *groups.entry((test.file, test.scope.parent)).or_insert_with(is_group_explained)
    }
}

/// Whether `code` has one of `names`, other than as a variable of its own.
fn uses(code: &str, names: &HashSet<u64>) -> bool {
    let (mut used, mut own) = (HashSet::new(), HashSet::new());
    for (at, word) in words::split(code).filter(|(_, word)| names.contains(&hash(word))) {
        let (before, rest) = (&code[..at], &code[at + word.len()..]);
        if before.ends_with('.') {
            return true;
        }
        used.insert(word);
        own.extend((rest.starts_with(" = ") || rest.starts_with(" := ")).then_some(word));
    }
    used.len() > own.len()
}

fn module_of(file: &str) -> &str {
    let stem = path::name(file).split('.').next().unwrap_or_default();
    if PLAIN_STEMS.contains(&stem) { path::name(path::parent(file)) } else { stem }
}

/// The contents of the quotes on each line, and the code before them on that line.
fn strings(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.lines().flat_map(|line| {
        let mut rest = line;
        std::iter::from_fn(move || {
            let (before, quoted) = rest.split_at(rest.find(['"', '\'', '`'])?);
            let (text, after) = quoted[1..].split_once(&quoted[..1])?;
            rest = after;
            Some((before, text))
        })
    })
}

impl Inventory {
    fn add(&mut self, code: &str) {
        code.lines().for_each(|line| self.add_line(line));
        for (before, text) in strings(code) {
            if text.len() >= 4 && !before.contains("import") && !before.contains("from") {
                self.strings.insert(hash(text));
            }
            let callee = words::split(before).last().map_or("", |(_, callee)| callee);
            let verb = VERBS.into_iter().find(|verb| verb.eq_ignore_ascii_case(callee));
            let is_fixed = |segment: &&str| {
                !segment.is_empty() && !segment.starts_with([':', '{', '<', '*', '$'])
            };
            let segment =
                text.rsplit('/').find(is_fixed).and_then(|segment| words::split(segment).last());
            if let Some((_, segment)) =
                segment.filter(|_| text.starts_with('/') || text.ends_with('/'))
            {
                *self.routes.entry((verb, hash(segment))).or_default() += 1;
            }
        }
    }

    fn add_line(&mut self, line: &str) {
        let is_top_level = !line.starts_with([' ', '\t']);
        let is_go_method = line.starts_with("func (");
        let receiver_end = line.find(')').filter(|_| is_go_method).map(|end| end + 2);
        let opens_block = line.trim_end().ends_with('{');
        let (mut previous, mut is_signature) = ("", false);
        for (at, word) in words::split(line) {
            let (name, rest) =
                (hash(word), line[at + word.len()..].trim_start_matches(['"', '\'', '?']));
            let is_first = matches!(
                previous,
                "" | "async" | "pub" | "public" | "static" | "self" | "this" | "readonly"
            );
            let is_defined =
                DEFINERS.contains(&previous) && !is_go_method && line[..at].ends_with(' ')
                    || receiver_end == Some(at)
                    || is_top_level
                        && (BINDERS.contains(&previous) || at == 0 && rest.starts_with(" = "));
            let is_member = is_first && (!rest.starts_with(['(', '.']) || opens_block)
                || is_signature
                || rest.starts_with(':');
            if is_defined && word.len() > 1 {
                *self.definitions.entry(name).or_default() += 1;
            } else if is_member && word.len() > 2 && !is_keyword(word) {
                self.members.insert(name);
            }
            self.words.insert(name);
            is_signature |= is_defined && rest.starts_with('(');
            previous = word;
        }
    }
}

/// Such a word can leave a small file without any feature's leaving.
#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    DEFINERS.contains(&word) || BINDERS.contains(&word) || matches!(word,
        "for" | "while" | "return" | "else" | "elif" | "try" | "with" | "import" | "from" | "raise" | "throw"
        | "await" | "async" | "assert" | "self" | "this" | "use" | "pub" | "match" | "None" | "True" | "False"
        | "true" | "false" | "null" | "nil" | "err" | "error" | "str" | "int" | "string" | "not" | "mut" | "new")
}
