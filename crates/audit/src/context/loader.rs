//! One client's pass over the files, and the tally that it keeps.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use baba_guides::markdown;
use baba_repo::{path, text};
use globset::GlobSet;

use super::document::Document;
use super::reader::{Imports, Reader};
use super::report::{Cause, Context, Hidden, Item, Kind, Load, Part};
use super::said::Said;
use super::settings::{self, Settings};
use super::table::LEFTOVER;
use super::tree::Tree;

/// A file, under the path by which the client reaches it.
#[derive(Clone)]
pub(super) struct Found {
    pub file: String,
    pub document: Rc<Document>,
}

impl Found {
    pub fn item(&self, kind: Kind, part: Part, tokens: usize, when: Option<&str>) -> Item {
        Item {
            file: self.file.clone(),
            links_to: Some(self.document.real.clone()).filter(|real| *real != self.file),
            kind,
            part,
            tokens,
            imported_by: None,
            when: when.map(str::to_owned),
        }
    }

    pub fn hidden(&self, cause: Cause, reason: String, remedy: String) -> Hidden {
        let (file, tokens) = (self.file.clone(), self.document.tokens(false, false));
        Hidden { file, line: None, cause, tokens, reason, remedy, mistake: true, by: None }
    }
}

pub(super) struct Loader<'a> {
    pub reader: &'a Reader,
    pub tree: &'a Tree<'a>,
    pub settings: &'a Settings,
    excluded: GlobSet,
    context: Context,
    /// By real path, with whether it is loaded on every turn.
    loaded: HashMap<String, (Rc<Document>, bool)>,
    /// Each with the real path of a file that is lost only if it is loaded in no other way.
    hidden: Vec<(Option<String>, Hidden)>,
}

impl<'a> Loader<'a> {
    pub fn run(reader: &'a Reader, tree: &'a Tree<'a>) -> Context {
        let settings = reader.settings.map(|dialect| Settings::read(dialect, tree));
        let settings = &settings.unwrap_or_default();
        let context = Context {
            client: reader.id,
            name: reader.name,
            in_use: reader.is_in_use(tree),
            tested_version: reader.tested_version,
            every_turn: Load::default(),
            on_demand: Load::default(),
            hidden: Vec::new(),
        };
        let excluded = settings::glob_set(&settings.excluded_globs);
        let (loaded, hidden) = Default::default();
        let mut loader = Loader { reader, tree, settings, excluded, context, loaded, hidden };

        let root = loader.load_root_guides();
        loader.load_from_settings();
        let misnamed_rules = loader.load_rules();
        let always = loader.said(|is_always| is_always);
        loader.note_unread_guides(&root, &always);
        loader.load_nested_guides(&root);
        loader.load_skills(&always);
        loader.load_listed();
        loader.note_misnamed_rules(misnamed_rules);
        loader.note_misplaced();
        loader.finish()
    }

    fn finish(mut self) -> Context {
        let mut seen = HashSet::new();
        for (real, mut hidden) in self.hidden {
            hidden.mistake &= self.context.in_use || hidden.by.as_deref() == Some(LEFTOVER);
            if !real.is_some_and(|real| self.loaded.contains_key(&real))
                && seen.insert(hidden.file.clone())
            {
                self.context.hidden.push(hidden);
            }
        }
        self.context
    }

    pub fn find(&self, file: &str) -> Option<Found> {
        Some(Found { document: self.tree.read(file)?, file: file.to_owned() })
    }

    /// What the loaded files say, of those that are `wanted` by whether they are always loaded.
    pub fn said(&self, wanted: fn(bool) -> bool) -> Said {
        let loaded = self.loaded.values().filter(|(_, is_always)| wanted(*is_always));
        Said::by(loaded.map(|(document, _)| &**document))
    }

    pub fn is_always_loaded(&self, found: &Found) -> bool {
        self.loaded.get(&found.document.real).is_some_and(|(_, is_always)| *is_always)
    }

    pub fn add(&mut self, item: Item) {
        let context = &mut self.context;
        if item.when.is_some() { &mut context.on_demand } else { &mut context.every_turn }
            .add(item);
    }

    pub fn hide(&mut self, found: &Found, hidden: Hidden) {
        self.hidden.push((Some(found.document.real.clone()), hidden));
    }

    /// False if the file is loaded already, or the settings keep it out.
    pub fn claim(&mut self, found: &Found, when: Option<&str>) -> bool {
        if self.excluded.is_match(self.tree.snapshot.root().join(&found.file)) {
            let reason = "`claudeMdExcludes` in the settings covers it".to_owned();
            let hidden = found.hidden(Cause::Excluded, reason, "Take it off that list.".into());
            self.hide(found, Hidden { mistake: false, ..hidden });
            return false;
        }
        let real = &found.document.real;
        let is_new =
            self.loaded.get(real).is_none_or(|(_, is_always)| !is_always && when.is_none());
        if is_new {
            self.loaded.insert(real.clone(), (Rc::clone(&found.document), when.is_none()));
        }
        is_new
    }

    /// Loads a guide or rule and what it imports: on every turn, unless `when` says otherwise.
    pub fn load(&mut self, found: &Found, kind: Kind, when: Option<&str>) {
        if found.document.is_blank() || !self.claim(found, when) {
            return;
        }
        let is_rule = kind == Kind::Rule;
        let tokens = found.document.tokens(is_rule, self.reader.drops_comments);
        self.add(found.item(kind, Part::Whole, tokens, when));
        if let Some(imports) = &self.reader.imports
            && (imports.in_rules || !is_rule)
            && !imports.not_in.iter().any(|name| name.eq_ignore_ascii_case(path::name(&found.file)))
        {
            self.load_imports(found, imports, when);
        }
    }

    fn load_imports(&mut self, first: &Found, imports: &Imports, when: Option<&str>) {
        let mut pending = VecDeque::from([(first.clone(), 1)]);
        while let Some((importer, depth)) = pending.pop_front() {
            for file in imported_paths(&importer.document, imports) {
                let Some(found) = self.find(&file) else { continue };
                if depth > imports.depth {
                    let reason = format!("imports are followed only {} deep", imports.depth);
                    let remedy = format!("Import it from {}.", first.file);
                    self.hide(&found, found.hidden(Cause::Cut, reason, remedy));
                } else if self.claim(&found, when) {
                    let tokens = found.document.tokens(false, self.reader.drops_comments);
                    let item = found.item(Kind::Import, Part::Whole, tokens, when);
                    self.add(Item { imported_by: Some(importer.file.clone()), ..item });
                    pending.push_back((found, depth + 1));
                }
            }
        }
    }

    /// Loads the first `kept` bytes of a file as it is saved, and notes the loss of the rest.
    pub fn load_start(
        &mut self,
        found: &Found,
        kind: Kind,
        when: Option<&str>,
        kept: usize,
        loss: Hidden,
    ) {
        let saved = &found.document.saved;
        let (start, rest) = saved.split_at(saved.floor_char_boundary(kept));
        if rest.trim_start().is_empty() {
            return self.load(found, kind, when);
        }
        let start = text::with_unix_newlines(start.to_owned());
        let tokens = baba_tokens::count(&start);
        if !start.is_empty() && self.claim(found, when) {
            self.add(found.item(kind, Part::Start, tokens, when));
        }
        let line = (!start.is_empty()).then(|| text::line_at(&start, start.len()));
        self.hidden
            .push((None, Hidden { line, tokens: loss.tokens.saturating_sub(tokens), ..loss }));
    }
}

fn imported_paths(document: &Document, imports: &Imports) -> Vec<String> {
    let dir = path::parent(&document.real);
    let mut paths = markdown::imports(&document.text, dir);
    if !imports.takes_whole_word {
        paths.iter_mut().for_each(|file| file.truncate(file.find('#').unwrap_or(file.len())));
    } else {
        let words = document.text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
        let words =
            words.filter(|word| word.starts_with(|c: char| c == '.' || c.is_ascii_alphabetic()));
        let whole: HashSet<_> = words.filter_map(|word| path::resolve(dir, word)).collect();
        paths.retain(|file| whole.contains(file));
    }
    paths
}
