//! `impact`: what a change touches, what depends on that, and which tests to run.

mod bindings;
mod command;
mod lines;
mod mentions;
mod reach;
mod runner;
mod selection;
mod text;
mod touched;
mod values;

use std::collections::BTreeSet;

use baba_profile::Profile;
use baba_repo::Snapshot;
use baba_repo::git::{self, Changed, Comparison, GitError};
use rayon::prelude::*;
use serde::Serialize;

use self::mentions::Gone;
use self::reach::{Reach, Reason};
use super::version::Side;
use super::{Definition, Extent, Page, Standing, is_fact};
use crate::extract::LIMITS;
use crate::{Graph, Route, SymbolId};

#[derive(Debug, Clone, Copy)]
pub struct ImpactOptions {
    /// Dependents further away are not listed. Routes and tests are found at any depth.
    pub depth: Option<usize>,
    /// For each list.
    pub page: Page,
}

#[derive(Debug, Serialize)]
pub struct List<T> {
    pub items: Vec<T>,
    #[serde(flatten)]
    pub extent: Extent,
}

#[derive(Debug, Serialize)]
pub struct Impact {
    pub files: List<String>,
    pub changed: List<Touched>,
    /// Where a deleted or renamed definition is still named.
    pub broken: List<Broken>,
    pub dependents: List<Dependent>,
    pub routes: List<AffectedRoute>,
    pub tests: List<Definition>,
    /// To be run from the repository's root.
    pub commands: Vec<TestCommand>,
    /// Guessed calls that were not followed.
    pub guesses: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Modified,
    Renamed,
    Deleted,
}

#[derive(Debug, Serialize)]
pub struct Touched {
    /// A deleted one has its old line.
    #[serde(flatten)]
    pub definition: Definition,
    pub change: Change,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Broken {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub uses: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Calls,
    /// Through a method that it overrides, or the class that it constructs.
    MayCall,
    /// Names it without calling it, which only the text shows.
    LikelyUses,
    Extends,
    Imports,
    IsIn,
    Holds,
}

#[derive(Debug, Serialize)]
pub struct Dependent {
    #[serde(flatten)]
    pub definition: Definition,
    pub depth: usize,
    pub relation: Relation,
    pub on: String,
}

#[derive(Debug, Serialize)]
pub struct AffectedRoute {
    pub method: &'static str,
    pub path: String,
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TestCommand {
    /// `None` if the project has no known test command.
    pub run: Option<String>,
    /// Why it runs all of a project's tests.
    pub whole_because: Option<String>,
}

/// What the working tree has that the fork from `since` has not; without one, that `HEAD` has not.
pub fn changes(snapshot: &Snapshot, since: Option<&str>) -> Result<Vec<Changed>, GitError> {
    let (root, limit) = (snapshot.root(), LIMITS.bytes as u64);
    let is_wanted = |file: &str| !snapshot.is_excluded(file);
    match (since, since.is_none().then(|| git::head_or_nothing(root)).flatten()) {
        (None, Some(head)) => git::changes_from(root, &head, is_wanted, limit),
        _ => {
            git::changes(root, &Comparison::Since(since.unwrap_or("HEAD").into()), is_wanted, limit)
        }
    }
}

#[derive(Default)]
struct Edits {
    touched: Vec<Touched>,
    present: Vec<SymbolId>,
    gone: Vec<Gone>,
}

/// `None` for a file that the graph can't see into.
fn edits(graph: &Graph<'_>, changed: &Changed) -> Option<Edits> {
    let path = changed.path.as_str();
    let (before, after) = (Side::of(path, &changed.before)?, Side::of(path, &changed.after)?);
    let describe = |side: &Side<'_>, index: usize| Definition {
        name: if index == 0 { path.to_owned() } else { side.names[index].clone() },
        kind: side.symbols[index].kind,
        file: path.to_owned(),
        line: side.symbols[index].line,
    };
    let mut edits = Edits::default();
    for touched::Difference { change, before: old, after: new } in
        touched::differences(&before, &after)
    {
        let change = match (&changed.before, &changed.after) {
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ => change,
        };
        let was = old.map(|index| describe(&before, index));
        if let Some(index) = old.filter(|_| matches!(change, Change::Deleted | Change::Renamed))
            && !before.symbols[index].is_test
        {
            let (name, language) = (before.symbols[index].name.clone(), before.language);
            edits.gone.push(Gone { definition: describe(&before, index), name, language });
        }
        if let (Some(index), Some(file)) = (new, graph.file(path))
            && index < graph.symbols(file).len()
        {
            edits.present.push(file.symbol(index as u32));
        }
        let definition = new.map(|index| describe(&after, index)).or(was.clone())?;
        let was = was.filter(|_| change == Change::Renamed).map(|was| was.name);
        edits.touched.push(Touched { definition, change, was });
    }
    Some(edits)
}

fn list<T, R>(all: Vec<T>, page: Page, row: impl FnMut(T) -> R) -> List<R> {
    let (part, extent) = page.cut(all);
    List { items: part.into_iter().map(row).collect(), extent }
}

pub fn impact(
    graph: &Graph<'_>,
    profile: &Profile,
    changes: &[Changed],
    options: ImpactOptions,
) -> Impact {
    let (mut all, mut opaque) = (Edits::default(), Vec::new());
    let by_file: Vec<_> = changes.par_iter().map(|changed| edits(graph, changed)).collect();
    for (changed, edits) in changes.iter().zip(by_file) {
        opaque.extend(edits.is_none().then_some(changed.path.as_str()));
        let Edits { touched, present, gone } = edits.unwrap_or_default();
        all.touched.extend(touched);
        all.present.extend(present);
        all.gone.extend(gone);
    }
    let broken = mentions::of_gone(graph, &all.gone);
    let start = |depth| Reason { depth, on: None, is_edited: true };
    let users = broken.iter().map(|(file, line, _)| (graph.enclosing(*file, *line), start(1)));
    let mut reach = Reach::new(graph);
    reach.spread(all.present.iter().map(|id| (*id, start(0))).chain(users).collect());

    let is_affected = |route: &&Route| {
        let handler = route.handler.filter(|link| is_fact(link.confidence)).map(|link| link.to);
        let inline = || graph.file(&route.file).map(|file| graph.enclosing(file, route.line));
        let reason = handler.or_else(inline).and_then(|id| reach.found.get(&id));
        reason.is_some_and(|reason| !matches!(reason.on, Some((Relation::Imports, _))))
    };
    let is_product_reached = reach.found.keys().any(|id| !graph.is_test_code(*id));
    let routes = if is_product_reached { graph.routes() } else { &[] };
    let routes: Vec<_> = routes.iter().filter(is_affected).collect();
    let requesters = mentions::of_routes(graph, &routes).into_iter();
    reach.spread(requesters.map(|id| (id, Reason { is_edited: false, ..start(1) })).collect());

    let edited: BTreeSet<_> =
        all.touched.iter().map(|touched| touched.definition.file.as_str()).collect();
    let selection = selection::select(graph, &reach, &edited);
    let commands = command::commands(graph, profile, &selection, &edited, &opaque);
    let mut dependents: Vec<_> = (reach.found.iter())
        .filter(|(id, _)| !graph.is_test_code(**id))
        .filter(|(_, reason)| options.depth.is_none_or(|most| reason.depth <= most))
        .filter_map(|(id, reason)| Some((reason.depth, *id, reason.on?)))
        .collect();
    dependents.sort_by_cached_key(|(depth, id, _)| (*depth, Standing::of(graph, *id)));
    let page = options.page;
    Impact {
        files: list(changes.iter().collect(), page, |changed| changed.path.clone()),
        changed: list(all.touched, page, |touched| touched),
        broken: list(broken, page, |(file, line, gone)| Broken {
            name: graph.qualified_name(graph.enclosing(file, line)),
            file: graph.path(file).to_owned(),
            line,
            uses: all.gone[gone].definition.name.clone(),
        }),
        dependents: list(dependents, page, |(depth, id, (relation, on))| Dependent {
            definition: Definition::of(graph, id),
            depth,
            relation,
            on: graph.qualified_name(on),
        }),
        routes: list(routes, page, |Route { method, path, file, line, .. }| AffectedRoute {
            method,
            path: path.clone(),
            file: file.clone(),
            line: *line,
        }),
        tests: list(
            selection.into_values().flat_map(|chosen| chosen.tests).collect(),
            page,
            |id| Definition::of(graph, id),
        ),
        commands,
        guesses: reach.guesses,
    }
}
