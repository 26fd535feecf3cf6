//! The ways in which clients differ: the columns of the table.

use baba_guides::clients::{RuleFolder, SIGNS};
use baba_repo::settings::Client;

use super::report::Kind;
use super::settings::Dialect;
use super::tree::Tree;

/// One client, as a reader of repositories.
pub struct Reader {
    /// Its name on the command line.
    pub id: &'static str,
    pub name: &'static str,
    /// The version whose requests were compared with this row. `None` if it was only read about.
    pub tested_version: Option<&'static str>,
    pub(super) client: Option<Client>,
    /// Paths that show it in use, besides those by which `fix` picks its targets.
    pub(super) more_signs: &'static [&'static str],
    pub(super) guides: Guides,
    /// The guides of the folders below the root.
    pub(super) nested: Guides,
    pub(super) empty_guide_hides: bool,
    /// In the names of guides, even where the file system does not.
    pub(super) ignores_case: bool,
    /// HTML comments that stand alone in a guide or rule never reach the model.
    pub(super) drops_comments: bool,
    /// Of a folder's Markdown guides that have the same text, one is read.
    pub(super) drops_copies: bool,
    pub(super) imports: Option<Imports>,
    pub(super) rules: &'static [(RuleFolder, Scope)],
    pub(super) skills: Skills,
    /// Other files that wait until they are called.
    pub(super) listed: &'static [(Kind, RuleFolder)],
    pub(super) limit: Option<Limit>,
    pub(super) settings: Option<Dialect>,
    /// Where people put a file, and where it belongs.
    pub(super) misplaced: &'static [(&'static str, &'static str)],
}

impl Reader {
    pub(super) fn is_in_use(&self, tree: &Tree<'_>) -> bool {
        let shared = SIGNS.iter().filter(|(client, _)| Some(*client) == self.client);
        let mut signs = shared.flat_map(|(_, signs)| *signs).chain(self.more_signs);
        signs.any(|sign| tree.in_any_case(sign).is_some() || tree.has_dir(sign))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Guides {
    All(&'static [&'static str]),
    /// Only the first that exists.
    First(&'static [&'static str]),
    /// The second group only if the root has none of the first.
    Either(&'static [&'static str], &'static [&'static str]),
}

impl Guides {
    /// Groups of names, each hiding those after it. `more` are the names that settings add.
    pub fn ranks(self, more: &[String]) -> Vec<Vec<&str>> {
        let more = more.iter().map(String::as_str);
        match self {
            Self::All(names) => vec![names.iter().copied().chain(more).collect()],
            Self::First(names) => {
                names.iter().copied().chain(more).map(|name| vec![name]).collect()
            }
            Self::Either(own, others) => vec![own.to_vec(), others.to_vec()],
        }
    }
}

/// How `@path` is expanded.
pub(super) struct Imports {
    pub depth: usize,
    pub in_rules: bool,
    /// Guides that it reads as plain text.
    pub not_in: &'static [&'static str],
    /// The full stop in `See @a.md.` is part of the name, which must start with a letter or a dot.
    pub takes_whole_word: bool,
}

/// How a rule's front matter says when it applies.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// Always, unless `key` has globs and none of them is one of `everything`.
    Globs { key: &'static str, everything: &'static [&'static str] },
    /// By `alwaysApply`, `globs` and `description`. A rule without front matter is skipped.
    AlwaysApply,
    /// By `trigger`.
    Trigger,
    /// Every Markdown or text file in the folder itself applies always, unless it is `disabled`.
    TopLevel,
}

pub(super) struct Skills {
    /// Of two skills with one name, that in the earlier root wins.
    pub roots: &'static [&'static str],
    pub depth: Depth,
    pub needs: Needs,
    pub lists_descriptions: bool,
    pub lists_namesakes: bool,
    /// Front matter keys that keep a skill out of the list that the model sees.
    pub withheld_by: &'static [&'static str],
    /// A file in the skill's folder that can do the same.
    pub policy_file: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    OneLevel,
    /// Any depth, but not inside another skill.
    ToFirstSkill,
    Any,
}

/// What a skill's front matter must have for the skill to be loaded.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    Nothing,
    Description,
    NameAndDescription,
    /// And a description.
    ValidYaml,
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// For all the guides from the root down to the working directory.
    ChainBytes(usize),
    /// For each Markdown guide.
    GuideBytes(usize),
    RuleCharacters(usize),
}
