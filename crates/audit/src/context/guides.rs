//! The guides in the root and in the folders below it, and which of them hide which.

use std::collections::{BTreeMap, HashMap};

use baba_guides::clients::GEMINI_SETTINGS;
use baba_repo::{Role, path};

use super::loader::{Found, Loader};
use super::reader::{Guides, Limit};
use super::report::{Cause, Hidden, Kind, Part};
use super::said::Said;
use super::settings::{self, CODEX_SETTINGS, Dialect};
use super::table::{AGENTS, LEFTOVER};

/// The guides of one folder.
#[derive(Default)]
pub(super) struct Choice {
    read: Vec<Found>,
    /// The place of their names in the client's order.
    rank: usize,
    passed_over: Vec<Found>,
}

impl Choice {
    fn bytes(&self) -> usize {
        self.read.iter().map(|found| found.document.saved.len()).sum()
    }
}

impl Loader<'_> {
    pub fn load_root_guides(&mut self) -> Choice {
        let mut ranked = Vec::new();
        for (rank, names) in self.reader.guides.ranks(&self.settings.guide_names).iter().enumerate()
        {
            let spelt = |name: &&str| match self.reader.ignores_case {
                true => self.find(&self.tree.in_any_case(name)?),
                false => self.find(name),
            };
            ranked.extend(names.iter().filter_map(spelt).map(|found| (rank, found)));
        }
        let choice = self.choose(ranked);
        choice.read.iter().for_each(|found| self.load_guide(found, None, 0));
        choice
    }

    pub fn load_from_settings(&mut self) {
        if let Some((text, found)) =
            self.settings.instructions.as_ref().zip(self.find(CODEX_SETTINGS))
        {
            self.add(found.item(Kind::Setting, Part::Whole, baba_tokens::count(text), None));
        }
        let globs = settings::glob_set(&self.settings.instruction_globs);
        if !globs.is_empty() {
            for file in self.tree.paths().iter().filter(|file| globs.is_match(file)) {
                if let Some(found) = self.find(file) {
                    self.load(&found, Kind::Guide, None);
                }
            }
        }
    }

    /// `always` is what the client loads on every turn.
    pub fn note_unread_guides(&mut self, root: &Choice, always: &Said) {
        self.note_passed_over(root, always, true);
        for name in self.reader.guides.ranks(&[]).concat() {
            let spelt = self.tree.in_any_case(name).filter(|spelt| spelt != name);
            if let Some(found) = spelt.and_then(|spelt| self.find(&spelt)) {
                let reason = format!("on Linux it looks only for the exact name {name}");
                let hidden =
                    found.hidden(Cause::Misplaced, reason, format!("Rename it to {name}."));
                self.hide(&found, Hidden { mistake: !always.names_file(&found.file), ..hidden });
            }
        }
        if self.reader.settings == Some(Dialect::Gemini)
            && let Some(found) = self.find(AGENTS)
        {
            // Gemini's review bot has a `.gemini` folder too, with other files in it.
            let is_cli = !root.read.is_empty() || self.find(GEMINI_SETTINGS).is_some();
            let mistake = is_cli && !always.stands_for(AGENTS, &found.document, "GEMINI.md");
            let reason = "it reads only GEMINI.md and the names in `context.fileName`".to_owned();
            let remedy = format!("Add {AGENTS} to `context.fileName` in {GEMINI_SETTINGS}.");
            self.hide(&found, Hidden { mistake, ..found.hidden(Cause::Misplaced, reason, remedy) });
        }
    }

    pub fn load_nested_guides(&mut self, root: &Choice) {
        let mut rank_of = HashMap::new();
        for (rank, names) in self.reader.nested.ranks(&self.settings.guide_names).iter().enumerate()
        {
            for name in names {
                rank_of.entry(*name).or_insert(rank);
            }
        }
        let mut folders: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for file in self.tree.paths() {
            let dir = path::parent(file);
            // Hidden folders hold the clients' own files and other work trees, not code.
            if let Some(rank) = rank_of.get(path::name(file))
                && !dir.is_empty()
                && !dir.split('/').any(|name| name.starts_with('.') && name != ".github")
                && let Some(found) = self.find(file)
            {
                folders.entry(dir).or_default().push((*rank, found));
            }
        }

        let root_hider = root.read.first().filter(|_| root.rank == 0);
        let root_hider = root_hider.filter(|_| matches!(self.reader.nested, Guides::Either(..)));
        // A folder sorts after those that hold it.
        let mut chain_bytes = HashMap::from([("", root.bytes())]);
        for (dir, ranked) in folders {
            let choice = self.choose(ranked);
            if let Some(hider) = root_hider.filter(|_| choice.rank > 0) {
                choice.read.iter().for_each(|found| self.note_hidden_by_root(found, hider));
                continue;
            }
            let above = path::ancestors(dir).find_map(|dir| chain_bytes.get(dir)).copied();
            let above = above.unwrap_or_default();
            chain_bytes.insert(dir, above + choice.bytes());
            let when = format!("working in {dir}/");
            choice.read.iter().for_each(|found| self.load_guide(found, Some(&when), above));
            if let Some(hider) = choice.read.first().filter(|_| !choice.passed_over.is_empty()) {
                self.note_passed_over(&choice, hider.document.said(), is_own(&hider.file));
            }
        }
    }

    fn choose(&self, mut ranked: Vec<(usize, Found)>) -> Choice {
        ranked.retain(|(_, found)| self.reader.empty_guide_hides || !found.document.is_blank());
        let rank = ranked.iter().map(|(rank, _)| *rank).min().unwrap_or_default();
        let mut choice = Choice { rank, ..Choice::default() };
        for (own_rank, found) in ranked {
            let is_copy = |read: &Found| read.document.text.trim() == found.document.text.trim();
            if self.reader.drops_copies && found.file != LEFTOVER && choice.read.iter().any(is_copy)
            {
                continue;
            }
            if own_rank == rank { &mut choice.read } else { &mut choice.passed_over }.push(found);
        }
        choice
    }

    /// `above` is the size of the guides in the folders that hold this one.
    fn load_guide(&mut self, found: &Found, when: Option<&str>, above: usize) {
        if let Some(Limit::GuideBytes(limit)) = self.reader.limit
            && found.document.saved.len() > limit
            && found.file != LEFTOVER
        {
            let reason = format!("it stops after {limit} bytes of a guide");
            let loss = found.hidden(Cause::Cut, reason, "Move detail to skills.".into());
            let loss = Hidden { mistake: is_own(&found.file), ..loss };
            return self.load_start(found, Kind::Guide, when, limit, loss);
        }
        let Some(Limit::ChainBytes(default)) = self.reader.limit else {
            return self.load(found, Kind::Guide, when);
        };
        let limit = self.settings.max_bytes.unwrap_or(default);
        let (room, size) = (limit.saturating_sub(above), found.document.saved.len());
        if size <= room {
            return self.load(found, Kind::Guide, when);
        }
        let reason = match above {
            0 => format!("it stops after {limit} bytes of guides, and this one has {size}"),
            _ => format!(
                "it stops after {limit} bytes of guides, and with those above it this one ends at {}",
                above + size
            ),
        };
        let remedy =
            format!("Move detail to skills, or raise `project_doc_max_bytes` in {CODEX_SETTINGS}.");
        // A limit of 0 is how guides are switched off. If those above are cut, that is the news.
        let mistake = limit > 0 && above <= limit && is_own(&found.file);
        let loss = Hidden { mistake, ..found.hidden(Cause::Cut, reason, remedy) };
        self.load_start(found, Kind::Guide, when, room, loss);
    }

    fn note_passed_over(&mut self, choice: &Choice, said: &Said, matters: bool) {
        let Some(hider) = choice.read.first().map(|found| found.file.as_str()) else { return };
        for found in &choice.passed_over {
            let way = path::relative(path::parent(hider), &found.file);
            let remedy = match self.reader.imports {
                Some(_) => format!("Add the line `@{way}` to {hider}."),
                None => format!("Point to {way} from {hider}, or merge them and remove {hider}."),
            };
            // The other names are other clients' own guides, which are right to stay unread.
            let mistake = matters
                && path::name(&found.file) == AGENTS
                && !said.stands_for(&found.file, &found.document, hider);
            let hidden = found.hidden(Cause::Replaced, format!("it reads {hider} instead"), remedy);
            self.hide(found, Hidden { mistake, by: Some(hider.to_owned()), ..hidden });
        }
    }

    fn note_hidden_by_root(&mut self, found: &Found, hider: &Found) {
        let (name, own) = (path::name(&found.file), path::name(&hider.file));
        let reason = format!("with {} at the root, it looks for no {name} below", hider.file);
        let remedy = format!("Put a {own} beside it with the line `@{name}`.");
        self.hide(
            found,
            Hidden { mistake: false, ..found.hidden(Cause::Replaced, reason, remedy) },
        );
    }
}

/// Guides in fixtures, examples and vendored code are not this repository's instructions.
fn is_own(file: &str) -> bool {
    matches!(Role::of(file), Role::Source | Role::Test)
}
