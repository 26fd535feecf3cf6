//! Gives a definition a new name, in every place that is known to mean it.
//!
//! The result is checked by resolving it: the new name must lead to the definition from just the
//! places that were changed. That one test finds duplicates, shadowing and captured names.

mod by_name;
mod kin;
mod occurrence;
mod rewrite;
mod search;
mod typed;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use baba_repo::{Plan, PlanError, path, secret, text};
use serde::Serialize;

pub use self::occurrence::Doubt;
use self::search::{Form, Hits, Search};
use crate::languages::Family;
use crate::query::{Definition, QueryError, Target, family};
use crate::{Graph, Language, SymbolId};

const MAX_SHOWN_CHARS: usize = 120;
const MAX_COLLISIONS: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error("`{name}` {fault} {}", language.name())]
    BadName { name: String, fault: &'static str, language: Language },
    #[error("{place} is inside {definition}, and names no function, method or type itself")]
    NotADefinition { place: String, definition: Definition },
    #[error("{definition} cannot be renamed: {cause}")]
    Fixed { definition: Definition, cause: String },
    #[error("`{name}` would collide:{}", places.iter().map(|it| format!("\n  {it}")).collect::<String>())]
    Collision { name: String, places: Vec<Place> },
    #[error("{0} is not among the uncertain places or the mentions")]
    NotListed(String),
}

impl RenameError {
    /// Whether the request was sound, and only its outcome would not be.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Fixed { .. } | Self::Collision { .. })
    }

    pub fn remedy(&self) -> &'static str {
        match self {
            Self::BadName { .. } => "choose another name",
            Self::NotADefinition { .. } => "give the line of a definition's name, or the name",
            Self::Collision { .. } => "choose another name, or rename the other one first",
            Self::NotListed(_) => "give a place as a dry run lists it",
            Self::Query(_) | Self::Plan(_) | Self::Fixed { .. } => "nothing was changed",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub reason: &'static str,
    /// The line, cut short and with secrets masked.
    pub text: String,
}

impl Place {
    fn new(file: &str, text: &str, at: usize, reason: &'static str) -> Self {
        let line = words::line_around(text, at).trim();
        let line = &line[..line.floor_char_boundary(MAX_SHOWN_CHARS * 8)];
        let masked = baba_gates::mask_source(file, line);
        let shown = secret::mask(&masked).chars().take(MAX_SHOWN_CHARS).collect();
        Self { file: file.to_owned(), line: text::line_at(text, at), reason, text: shown }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}  {}  ({})", self.file, self.line, self.text, self.reason)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Rename {
    /// With its overrides, overloads and twins.
    pub definitions: Vec<Definition>,
    /// How many places change.
    pub renamed: usize,
    /// Code that may mean it, and is left as it is.
    pub uncertain: Vec<Place>,
    /// Comments and documents, likewise.
    pub mentions: Vec<Place>,
    pub notes: Vec<String>,
}

pub struct Request<'a> {
    /// As for [`Target::find`].
    pub target: &'a str,
    pub here: &'a str,
    pub name: &'a str,
    /// Uncertain places and mentions to change too: `FILE:LINE`, or all in a file or folder.
    pub also: &'a [String],
}

pub fn rename(
    graph: &Graph<'_>,
    request: &Request<'_>,
    plan: &mut Plan,
) -> Result<Rename, RenameError> {
    let target = choose(graph, request)?;
    let (old, new) = (graph.symbol(target).name.as_str(), request.name);
    let mut found = search::search(graph, target)?;
    check_freedom(graph, target, &found, new)?;
    found.files.extend(search::elsewhere(graph, old, graph.family(target.file)));
    found.files.sort_by(|a, b| a.path.cmp(&b.path));

    let definitions = found.kin.symbols.iter().map(|id| Definition::of(graph, *id)).collect();
    let note = |base: &String| {
        format!(
            "Its class extends {base}, from outside the repository. If that calls `{old}`, this breaks it."
        )
    };
    let mut notes: Vec<_> = found.kin.outside_bases.iter().map(note).collect();
    if graph.family(target.file) == Family::Go && found.kin.is_member && words::is_go_protocol(old)
    {
        notes.push(format!("Go's standard library calls `{old}` through an interface, which the type will no longer satisfy."));
    }
    if let Some(property) = words::bean_property(old)
        && graph.family(target.file) == Family::Jvm
        && found.kin.is_member
    {
        notes.push(format!("Templates, JSON and Kotlin know `{old}` as the property `{property}`, which is not renamed."));
    }
    let mut report =
        Rename { definitions, renamed: 0, uncertain: Vec::new(), mentions: Vec::new(), notes };
    let mut unused: BTreeSet<_> = request.also.iter().collect();
    let mut written = BTreeMap::new();
    for hits in &found.files {
        let mut places = hits.ours.clone();
        for (at, doubt) in &hits.doubtful {
            let place = Place::new(&hits.path, &hits.text, *at, doubt.reason());
            let asking: Vec<_> = request.also.iter().filter(|it| covers(it, &place)).collect();
            let list = match doubt {
                Doubt::Mention => &mut report.mentions,
                _ => &mut report.uncertain,
            };
            if !asking.is_empty() {
                unused.retain(|it| !asking.contains(it));
                places.push((*at, Form::Plain));
            } else if list.last() != Some(&place) {
                list.push(place);
            }
        }
        if places.is_empty() || old == new {
            continue;
        }
        places.sort_by_key(|(at, _)| *at);
        report.renamed += places.len();
        let moved = rewrite::rewrite(plan, (&hits.path, &hits.text), &places, (old, new))?;
        let is_certain = |place: &(usize, Form)| hits.ours.contains(place);
        let path = follow_class(graph, &found, &hits.path, new, plan)?;
        let moved = moved.into_iter().zip(places.iter().map(is_certain));
        written.insert(path, (hits, moved.collect::<BTreeMap<_, _>>()));
    }
    if let Some(asked) = unused.first() {
        return Err(RenameError::NotListed((*asked).clone()));
    }
    if old != new {
        check_result(graph, target, new, plan, &written)?;
    }
    Ok(report)
}

fn covers(asked: &str, place: &Place) -> bool {
    let asked = asked.replace('\\', "/");
    let asked = asked.trim_start_matches("./").trim_end_matches('/');
    asked == "."
        || asked == format!("{}:{}", place.file, place.line)
        || asked == place.file
        || path::strip(&place.file, asked).is_some()
}

fn fixed(graph: &Graph<'_>, id: SymbolId, cause: impl Into<String>) -> RenameError {
    RenameError::Fixed { definition: Definition::of(graph, id), cause: cause.into() }
}

fn choose(graph: &Graph<'_>, request: &Request<'_>) -> Result<SymbolId, RenameError> {
    let Target { id, members } = Target::find(graph, request.target, request.here)?;
    let (symbol, language) = (graph.symbol(id), graph.language(id.file));
    // To a query, any line of a body means its function. Here it may be a variable that was meant.
    let line = request.target.split(':').skip(1).find_map(|part| part.parse::<u32>().ok());
    let names = |id: &SymbolId| {
        let symbol = graph.symbol(*id);
        line.is_none_or(|line| (symbol.first_line..=symbol.line).contains(&line))
    };
    if !members.iter().any(names) {
        let (place, definition) = (request.target.to_owned(), Definition::of(graph, id));
        return Err(RenameError::NotADefinition { place, definition });
    }
    let is_method = symbol.kind == crate::Kind::Method;
    let is_special = |name: &str| {
        name.starts_with("__") && name.ends_with("__")
            || name == "main" && !matches!(graph.family(id.file), Family::Python | Family::Script)
    };
    if id.index == 0 {
        return Err(fixed(graph, id, "it is a file; name a function, method or type in it"));
    } else if family::is_constructor(graph, id) {
        return Err(fixed(graph, id, "it is a constructor; name its class"));
    } else if is_special(&symbol.name) || words::fault(&symbol.name, language, is_method).is_some()
    {
        return Err(fixed(graph, id, "the language gives that name a meaning"));
    }
    match words::fault(request.name, language, is_method) {
        Some(fault) => Err(RenameError::BadName { name: request.name.into(), fault, language }),
        None => Ok(id),
    }
}

/// Whether the repository alone decides what it is called.
fn check_freedom(
    graph: &Graph<'_>,
    target: SymbolId,
    found: &Search,
    new: &str,
) -> Result<(), RenameError> {
    let hits_of = |id: SymbolId| found.files.iter().find(|it| it.path == graph.path(id.file));
    let overrides = |id: &SymbolId| {
        let head = hits_of(*id).map_or("", |hits| search::head(&hits.text, graph.symbol(*id)));
        let head = head.split(&format!("{}(", graph.symbol(*id).name)).next().unwrap_or_default();
        ["override", "Override"].iter().any(|word| !words::places(head, word).is_empty())
    };
    let calls_outside = |id: &SymbolId| {
        let Some(hits) = hits_of(*id) else { return false };
        let mut open = hits.doubtful.iter().map(|(at, _)| *at);
        open.any(|at| {
            graph.symbol(*id).bytes.contains(&(at as u32))
                && ["super().", "super."].iter().any(|lead| hits.text[..at].ends_with(lead))
        })
    };
    let extends_outside =
        !found.kin.outside_bases.is_empty() && found.kin.symbols.iter().any(calls_outside);
    let folder = path::parent(graph.path(target.file));
    let is_apart = |hits: &&Hits| !hits.ours.is_empty() && path::parent(&hits.path) != folder;
    let hides = graph.family(target.file) == Family::Go && !new.starts_with(char::is_uppercase);
    let cause = if let Some(name) = &found.kin.outside_trait {
        format!("{name}, a trait from outside the repository, gives it its name")
    } else if extends_outside || found.kin.is_member && found.kin.symbols.iter().all(overrides) {
        "it overrides a method from outside the repository".to_owned()
    } else if let Some(hits) = found.files.iter().find(is_apart).filter(|_| hides) {
        format!("`{new}` would not be exported, and {} needs it", hits.path)
    } else if hits_of(target).is_none_or(|hits| hits.ours.is_empty()) {
        "its name is not written as one word".to_owned()
    } else {
        return Ok(());
    };
    Err(fixed(graph, target, cause))
}

/// Java, and PHP's autoloading, find a class by the name of its file. Returns the file's new path.
fn follow_class(
    graph: &Graph<'_>,
    found: &Search,
    file: &str,
    new: &str,
    plan: &mut Plan,
) -> Result<String, RenameError> {
    let extension = path::extension(file);
    let names_it = |id: &&SymbolId| {
        let symbol = graph.symbol(**id);
        graph.path(id.file) == file
            && symbol.kind.is_type()
            && matches!(graph.language(id.file), Language::Java | Language::Php)
            && path::name(file) == format!("{}.{extension}", symbol.name)
    };
    let Some(class) = found.kin.symbols.iter().find(names_it) else { return Ok(file.to_owned()) };
    let moved = path::join(path::parent(file), &format!("{new}.{extension}"));
    if plan.exists(&moved) {
        return Err(fixed(graph, *class, format!("its file would become {moved}, which exists")));
    }
    plan.copy(file, &moved)?;
    plan.remove(file)?;
    Ok(moved)
}

/// By each file's new path: the file before, and where the new name was put, with whether that
/// place was certain.
type Written<'a> = BTreeMap<String, (&'a Hits, BTreeMap<usize, bool>)>;

fn check_result(
    graph: &Graph<'_>,
    target: SymbolId,
    new: &str,
    plan: &Plan,
    written: &Written<'_>,
) -> Result<(), RenameError> {
    let (preview, changes) = (plan.preview(graph.snapshot), plan.changes());
    let changed: Vec<_> = changes.iter().map(|change| change.path.as_str()).collect();
    let after = Graph::of(&preview, graph.index.with_changes(&preview, &changed));
    let home = written.iter().find(|(_, (hits, _))| hits.path == graph.path(target.file));
    let home = home.and_then(|(path, _)| after.file(path));
    let is_it = |(_, symbol): &(SymbolId, &crate::Symbol)| {
        symbol.name == new && symbol.line == graph.symbol(target).line
    };
    let Some((renamed, _)) = home.and_then(|file| after.symbols_in(file).skip(1).find(is_it))
    else {
        let language = graph.language(target.file);
        return Err(RenameError::BadName {
            name: new.into(),
            fault: "cannot stand here in",
            language,
        });
    };
    let (mut taken, mut hidden) = (Vec::new(), Vec::new());
    for hits in search::search(&after, renamed)?.files {
        let (before, put) = written.get(&hits.path).map(|(hits, put)| (*hits, put)).unzip();
        let place = |at: usize, reason| {
            let line = text::line_at(&hits.text, at);
            let before = before.unwrap_or(&hits);
            let start = before.text.split_inclusive('\n').take(line - 1).map(str::len).sum();
            Place::new(&before.path, &before.text, start, reason)
        };
        let is_put = |at: &usize| put.is_some_and(|put| put.contains_key(at));
        let others = hits.ours.iter().map(|(at, _)| *at).filter(|at| !is_put(at));
        taken.extend(others.map(|at| place(at, "this has that name already")));
        let certain = put.into_iter().flatten().filter(|(_, is_certain)| **is_certain);
        let lost = certain.filter(|(at, _)| hits.ours.iter().all(|(ours, _)| ours != *at));
        hidden.extend(lost.map(|(at, _)| place(*at, "here the name would mean something else")));
    }
    let mut places = [taken, hidden].concat();
    places.dedup();
    places.truncate(MAX_COLLISIONS);
    if places.is_empty() {
        Ok(())
    } else {
        Err(RenameError::Collision { name: new.into(), places })
    }
}
