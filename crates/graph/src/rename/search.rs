//! Finds every place that holds a name, and decides which of them mean one definition.

use baba_repo::{Role, path};
use baba_syntax::Node;
use rayon::prelude::*;

use super::kin::Kin;
use super::occurrence::{Doubt, Findings, Key, Occurrence, Reading};
use super::{RenameError, by_name, typed, words};
use crate::extract::trail::{Parsed, Trail};
use crate::facts::Site;
use crate::languages::Family;
use crate::resolve::Finder;
use crate::{FileId, Graph, Symbol, SymbolId, extract};

/// One file that holds the name.
pub(super) struct Source<'a> {
    pub file: FileId,
    pub name: &'a str,
    pub text: &'a str,
    pub trail: Trail,
    parsed: Parsed,
}

impl Source<'_> {
    pub fn node(&self, at: usize) -> Node<'_> {
        self.parsed.node_at(at..at + self.name.len())
    }

    pub fn symbol(&self, at: usize) -> Option<SymbolId> {
        self.parsed.places.symbols.get(&at).map(|index| self.file.symbol(*index))
    }

    pub fn site(&self, at: usize) -> Option<(u32, &Site)> {
        let index = *self.parsed.places.sites.get(&at)?;
        Some((index, self.parsed.facts.body.sites.get(index as usize)?))
    }

    pub fn head(&self, symbol: &Symbol) -> &str {
        head(self.text, symbol)
    }

    /// The definitions of the same name and kind beside one.
    pub fn siblings(&self, graph: &Graph<'_>, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        let ours = graph.symbol(id);
        let is_like = move |other: &Symbol| {
            (&other.name, other.parent, other.kind) == (&ours.name, ours.parent, ours.kind)
        };
        graph.symbols_in(id.file).filter(move |(_, other)| is_like(other)).map(|(id, _)| id)
    }

    /// The same definition in the `.pyi` or `.d.ts` file beside this one.
    pub fn stubs(&self, graph: &Graph<'_>, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        let file = graph.path(id.file);
        let stub = match file.rsplit_once('.') {
            Some((stem, "py")) => graph.file(&format!("{stem}.pyi")),
            Some((stem, "js")) => graph.file(&format!("{stem}.d.ts")),
            Some((stem, "mjs")) => graph.file(&format!("{stem}.d.mts")),
            Some((stem, "cjs")) => graph.file(&format!("{stem}.d.cts")),
            _ => None,
        };
        let name = graph.qualified_name(id);
        let all = stub.into_iter().flat_map(|stub| graph.symbols_in(stub)).map(|(id, _)| id);
        all.filter(move |other| graph.qualified_name(*other) == name)
    }
}

/// A definition's decorators and signature.
pub(super) fn head<'t>(text: &'t str, symbol: &Symbol) -> &'t str {
    text.get(symbol.bytes.start as usize..symbol.body_start as usize).unwrap_or_default()
}

/// How a place is written once the definition has its new name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// `{ old }` becomes `{ new: old }`.
    Member,
    /// `{ old }` becomes `{ old: new }`.
    Variable,
}

/// The places of one file, in order.
pub(super) struct Hits {
    pub path: String,
    /// With `\n` line ends.
    pub text: String,
    pub ours: Vec<(usize, Form)>,
    pub doubtful: Vec<(usize, Doubt)>,
}

pub(super) struct Search {
    /// In path order.
    pub files: Vec<Hits>,
    pub kin: Kin,
}

pub(super) struct Read {
    pub file: FileId,
    text: String,
    pub found: Findings,
}

fn read(graph: &Graph<'_>, file: FileId, name: &str) -> Result<Option<Read>, RenameError> {
    let path = graph.path(file);
    let Ok(text) = graph.snapshot.read(path) else { return Ok(None) };
    let places = words::places(&text, name);
    if places.is_empty() {
        return Ok(None);
    }
    let mut trail = Trail::new(name, &places);
    let Ok(parsed) = extract::parse(path, graph.language(file), &text, Some(&mut trail)) else {
        let unparsed = |at: &usize| Occurrence::doubtful(*at, Some(Doubt::Unparsed));
        let occurrences = places.iter().map(unparsed).collect();
        return Ok(Some(Read {
            file,
            text,
            found: Findings { occurrences, ..Findings::default() },
        }));
    };
    // The trail's numbers are those of the index only if both are of the same text.
    if parsed.facts.symbols != graph.symbols(file) || parsed.facts.body != *graph.body(file) {
        return Err(baba_repo::PlanError::Changed(path.to_owned()).into());
    }
    let source = Source { file, name, text: &text, trail, parsed };
    let found = match Finder::new(graph, file, name) {
        Some(finder) => typed::read(graph, &source, finder),
        None => by_name::read(graph, &source),
    };
    Ok(Some(Read { file, text, found }))
}

pub(super) fn search(graph: &Graph<'_>, target: SymbolId) -> Result<Search, RenameError> {
    let (name, family) = (&graph.symbol(target).name, graph.family(target.file));
    let files: Vec<_> = graph.files().filter(|file| graph.family(*file) == family).collect();
    let all = files.into_par_iter().filter_map(|file| read(graph, file, name).transpose());
    let all = all.collect::<Result<Vec<_>, _>>()?;
    let kin = Kin::of(graph, target, &all);
    let is_generated = |file| matches!(graph.role(file), Role::Vendored | Role::BuildOutput);
    let judge = |Read { file, text, found }: Read| {
        let (mut ours, mut doubtful) = (Vec::new(), Vec::new());
        for occurrence in &found.occurrences {
            let is_lookalike = || kin.lookalikes.contains(&(file, occurrence.at));
            let verdict = match verdict(occurrence, &kin) {
                Err(None) if is_lookalike() => Err(Some(Doubt::SameShape)),
                verdict => verdict,
            };
            match verdict {
                Ok(_) if is_generated(file) && !is_generated(target.file) => {
                    doubtful.push((occurrence.at, Doubt::Generated));
                }
                Ok(form) => ours.push((occurrence.at, form)),
                Err(_) if is_generated(file) => {}
                Err(doubt) => doubtful.extend(doubt.map(|doubt| (occurrence.at, doubt))),
            }
        }
        Hits { path: graph.path(file).to_owned(), text, ours, doubtful }
    };
    Ok(Search { files: all.into_iter().map(judge).collect(), kin })
}

/// How the place is rewritten, or else whether it is worth a look.
fn verdict(occurrence: &Occurrence, kin: &Kin) -> Result<Form, Option<Doubt>> {
    let any = |keys: &[Key]| keys.iter().any(|key| kin.has(*key));
    let all = |keys: &[Key]| any(keys) && keys.iter().all(|key| kin.has(*key));
    match &occurrence.reading {
        Reading::OneOf(keys) if all(keys) => Ok(Form::Plain),
        Reading::AllOf(keys) if any(keys) => Ok(Form::Plain),
        Reading::Shorthand { member, variable } if all(member) && any(variable) => Ok(Form::Plain),
        Reading::Shorthand { member, .. } if all(member) => Ok(Form::Member),
        Reading::Shorthand { variable, .. } if any(variable) => Ok(Form::Variable),
        Reading::OneOf(keys) | Reading::Shorthand { member: keys, .. } if any(keys) => {
            Err(Some(Doubt::SeveralTypes))
        }
        Reading::Guess(keys) if any(keys) && kin.is_member => Err(Some(Doubt::UnknownReceiver)),
        Reading::Guess(keys) if any(keys) => Err(Some(Doubt::SeveralTypes)),
        _ => Err(occurrence.doubt.filter(|doubt| match doubt {
            // A module can be passed around too, but a member of that name is far likelier.
            Doubt::UnknownReceiver => kin.is_member || !kin.has_member_namesake,
            Doubt::Unresolved => !kin.is_member,
            _ => true,
        })),
    }
}

/// The name in the files that the graph does not read: documents, templates and settings.
pub(super) fn elsewhere(graph: &Graph<'_>, name: &str, family: Family) -> Vec<Hits> {
    const MAX_BYTES: u64 = 1 << 20;
    let embeds: &[&str] = match family {
        Family::Script => &["vue", "svelte", "astro", "mdx"],
        Family::Python => &["pyx", "ipynb"],
        Family::Ruby => &["erb", "haml", "slim"],
        _ => &[],
    };
    let is_wanted = |file: &&baba_repo::File| {
        !file.linked
            && crate::Language::of_file(&file.path).is_none()
            && !matches!(file.role, Role::Vendored | Role::BuildOutput)
    };
    let files: Vec<_> = graph.snapshot.files().filter(is_wanted).collect();
    let hits = |file: &baba_repo::File| {
        let text = graph.snapshot.read_within(&file.path, MAX_BYTES).ok()?;
        let is_code = embeds.contains(&path::extension(&file.path));
        let doubt = |at: usize| match is_code {
            true => Some((at, Doubt::Unparsed)),
            false => words::reads_as_code(&text, at, name).then_some((at, Doubt::Mention)),
        };
        let doubtful: Vec<_> = words::places(&text, name).into_iter().filter_map(doubt).collect();
        let path = file.path.clone();
        (!doubtful.is_empty()).then_some(Hits { path, text, ours: Vec::new(), doubtful })
    };
    files.into_par_iter().filter_map(hits).collect()
}
