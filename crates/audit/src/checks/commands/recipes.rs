//! The targets of Makefiles and the recipes of justfiles.

use std::collections::{BTreeMap, BTreeSet};

use baba_profile::recipe_names;
use baba_repo::path;

use super::{Call, Missing};
use crate::checks::globs::fixed_dir;
use crate::checks::{Life, suggest};
use crate::document::has;
use crate::tree::{Tree, nearest};

const MAKEFILES: [&str; 2] = ["GNUmakefile", "Makefile"];
const JUSTFILES: [&str; 2] = ["justfile", ".justfile"];
/// Where one of these is, the Makefile is generated.
const GENERATORS: [&str; 6] =
    ["CMakeLists.txt", "Makefile.am", "Makefile.in", "Makefile.PL", "configure", "configure.ac"];
const MAX_INCLUDES: usize = 200;
/// Flags that take no value, and still run what follows.
const PLAIN_FLAGS: &str = "-s|-k|-B|-n|-q|-v|-i|--silent|--quiet|--keep-going|--always-make|--dry-run|--no-print-directory|--yes|--verbose";

/// What one file offers, with all that it includes.
#[derive(Default)]
struct Recipes {
    file: String,
    names: BTreeSet<String>,
    /// What stands before and after the `%` or variable in a target.
    patterns: Vec<(String, String)>,
    /// The words that variables hold, where a variable names targets.
    variable_words: BTreeSet<String>,
    /// It may have targets that cannot be read from its text.
    is_open: bool,
}

/// Make's or just's files, by folder.
pub(super) struct Runner {
    is_just: bool,
    by_dir: BTreeMap<String, Recipes>,
    is_generated: bool,
}

impl Recipes {
    fn read(tree: &Tree<'_>, file: &str, is_just: bool) -> Self {
        let mut recipes = Self { file: file.to_owned(), ..Self::default() };
        let (mut pending, mut seen) = (vec![file.to_owned()], BTreeSet::new());
        let (mut values, mut has_variable_targets) = (BTreeSet::new(), false);
        while let Some(next) = pending.pop() {
            if !seen.insert(next.clone()) {
                continue;
            }
            let Some(text) = tree.snapshot.read(&next).ok().filter(|_| seen.len() <= MAX_INCLUDES)
            else {
                // Settings and dependency lists bring no targets.
                recipes.is_open |= !next.contains(".env") && path::extension(&next) != "d";
                continue;
            };
            let mut text = text.replace("\\\n", " ");
            if !is_just {
                text =
                    text.split_inclusive('\n').map(|line| line.trim_start_matches(' ')).collect();
            }
            for line in text.lines().filter(|line| !line.starts_with(['#', '\t', ' '])) {
                let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
                match words.next() {
                    Some("include" | "-include" | "sinclude") => {
                        pending.extend(
                            words.flat_map(|name| included(tree, path::parent(file), name)),
                        );
                    }
                    Some("import" | "import?") if is_just => {
                        let name = words.next().unwrap_or_default().trim_matches(['"', '\'']);
                        pending.extend(included(tree, path::parent(&next), name));
                    }
                    Some("alias" | "mod" | "mod?") if is_just => {
                        recipes.names.extend(words.next().map(str::to_owned))
                    }
                    Some("set") if is_just => recipes.is_open |= words.next() == Some("fallback"),
                    _ if is_just => {}
                    _ if line.contains("$(eval") || line.starts_with(".DEFAULT:") => {
                        recipes.is_open = true
                    }
                    _ => values.extend(
                        line.split_once('=')
                            .into_iter()
                            .flat_map(|it| it.1.split_whitespace())
                            .map(str::to_owned),
                    ),
                }
            }
            for name in recipe_names(&text, is_just) {
                match (name.find(['%', '$']), name.rfind(['%', ')', '}'])) {
                    (Some(start), end) if !is_just => {
                        let (before, after) =
                            (&name[..start], end.map_or("", |end| &name[end + 1..]));
                        match before.is_empty() && after.is_empty() && name != "%" {
                            true => has_variable_targets = true,
                            false => recipes.patterns.push((before.to_owned(), after.to_owned())),
                        }
                    }
                    _ => drop(recipes.names.insert(name)),
                }
            }
        }
        if has_variable_targets {
            recipes.is_open |= values
                .iter()
                .any(|word| has(word, "$(addprefix|$(addsuffix|$(patsubst|$(foreach|$(notdir"));
            recipes.variable_words = values;
        }
        recipes
    }

    fn offers(&self, name: &str) -> bool {
        self.is_open
            || self.names.contains(name)
            || self.variable_words.contains(name)
            || self
                .patterns
                .iter()
                .any(|(before, after)| name.starts_with(before) && name.ends_with(after))
    }
}

/// The files that an `include` names. One that cannot be found stays as it is written.
fn included(tree: &Tree<'_>, dir: &str, name: &str) -> Vec<String> {
    let name = name.trim_end_matches(')');
    match path::resolve(dir, name) {
        _ if name == "$(wildcard" => Vec::new(),
        Some(pattern) if pattern.contains('*') && !pattern.contains('$') => {
            let files = tree.snapshot.under(fixed_dir(&pattern)).map(|file| &file.path);
            let ending = pattern.rsplit('*').next().unwrap_or_default();
            files.filter(|file| file.ends_with(ending)).take(MAX_INCLUDES + 1).cloned().collect()
        }
        file => vec![file.unwrap_or_else(|| name.to_owned())],
    }
}

impl Runner {
    pub fn read(tree: &Tree<'_>, is_just: bool) -> Self {
        let mut by_dir = BTreeMap::new();
        for file in tree.named(if is_just { &JUSTFILES } else { &MAKEFILES }) {
            by_dir
                .entry(path::parent(file).to_owned())
                .or_insert_with(|| Recipes::read(tree, file, is_just));
        }
        Self { is_just, by_dir, is_generated: !is_just && !tree.named(&GENERATORS).is_empty() }
    }

    /// The folder that a flag names, and the targets. `None` with a flag whose meaning is not known.
    fn parse<'c>(&self, words: &'c [String]) -> Option<(Option<&'c str>, Vec<&'c str>)> {
        let (mut dir, mut targets) = (None, Vec::new());
        let mut words = words[1..].iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "-C" | "--directory" if !self.is_just => dir = Some(words.next()?),
                _ if let Some(value) =
                    word.strip_prefix("--directory=").or(word.strip_prefix("-C")) =>
                {
                    dir = Some(value)
                }
                _ if word.starts_with("-j")
                    || word.starts_with("--jobs")
                    || has(word, PLAIN_FLAGS) => {}
                _ if word.starts_with('-') => return None,
                _ if word.contains('=') || word.parse::<u32>().is_ok() => {}
                // The words after a recipe may be its arguments.
                _ if self.is_just => return Some((None, word.split("::").take(1).collect())),
                _ => targets.push(word),
            }
        }
        Some((dir, targets))
    }

    pub fn missing(&self, tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
        let (dir, mut targets) = self.parse(call.words)?;
        let folder = call.folder(tree, dir)?;
        let is_name = |c: char| c.is_alphanumeric() || "-_:".contains(c);
        targets.retain(|name| {
            name.chars().all(is_name) && !name.is_empty() && !has(name, "target|recipe")
        });
        tree.may_compare(self.by_dir.len()).then_some(())?;
        let own = path::ancestors(&folder).take(if self.is_just { usize::MAX } else { 1 });
        let own = own.into_iter().find_map(|dir| self.by_dir.get(dir));
        let is_placed = call.dir.is_some() || dir.is_some();
        let others = self
            .by_dir
            .iter()
            .filter(|(dir, _)| !is_placed && (own.is_none() || call.may_mean(dir)));
        let files: Vec<_> = own.into_iter().chain(others.map(|(_, recipes)| recipes)).collect();
        let name =
            *targets.iter().find(|name| !files.iter().any(|recipes| recipes.offers(name)))?;

        let (kind, what) =
            if self.is_just { ("justfile", "recipe") } else { ("Makefile", "target") };
        let (life, message) = match files.first() {
            _ if self.is_generated && own.is_none() => {
                (Life::Doubtful, format!("there is no {kind}"))
            }
            Some(recipes) => (Life::Dead, format!("{} has no `{name}` {what}", recipes.file)),
            None => (
                call.life_without_manifest(),
                format!("there is no {kind} there, so no `{name}` {what}"),
            ),
        };
        let remedy = match self.by_dir.values().find(|recipes| recipes.names.contains(name)) {
            Some(recipes) => format!("Say to run it beside {}, which has it", recipes.file),
            None => {
                let names = files.iter().flat_map(|recipes| &recipes.names).take(2000);
                suggest(nearest(name, names.map(String::as_str)), "remove the command")
            }
        };
        Some(Missing::new(life, name, message, remedy))
    }
}
