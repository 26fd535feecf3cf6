//! Reads the name's places in a file whose language goes by scope and name.

use baba_syntax::Node;

use super::occurrence::{
    Doubt, Findings, Key, Member, Occurrence, Reading, doubt_of_text, fills, is_token,
};
use super::search::Source;
use super::words::{self, Lead};
use crate::facts::{Receiver, Site};
use crate::languages::Family;
use crate::query::{Target, family};
use crate::resolve::MAX_GUESSES;
use crate::{Confidence, Graph, Language, SymbolId};

const IMPORTS: [&str; 3] = ["import ", "use ", "using "];

pub(super) fn read(graph: &Graph<'_>, source: &Source<'_>) -> Findings {
    let mut found = Findings::default();
    let places = || source.trail.steps.iter().map(|step| (step.at, source.node(step.at)));
    let is_name = |(at, node): &(usize, Node<'_>)| is_token(*node, &(*at..at + source.name.len()));
    let has_variable = graph.body(source.file).variables.iter().any(|it| it.name == source.name)
        || places().filter(is_name).any(|(at, node)| source.symbol(at).is_none() && declares(node));
    for place @ (at, node) in places() {
        let occurrence = match (source.symbol(at), source.site(at)) {
            (Some(id), _) if graph.symbol(id).name == source.name => {
                definition(graph, source, at, id, &mut found)
            }
            (_, Some(site)) if site.1.name == source.name => {
                call(graph, source, at, site, &mut found)
            }
            _ if !is_name(&place) && node.kind() == "keyword" && is_import(source, at) => {
                Occurrence::doubtful(at, Some(Doubt::Unresolved))
            }
            _ if !is_name(&place) => {
                Occurrence::doubtful(at, doubt_of_text(node, source.text, at, source.name))
            }
            _ if is_prototype(node) => prototype(graph, source, at, &mut found),
            _ if declares(node) => Occurrence::doubtful(at, None),
            _ => reference(graph, source, node, has_variable),
        };
        found.occurrences.push(occurrence);
    }
    found
}

fn is_import(source: &Source<'_>, at: usize) -> bool {
    IMPORTS.iter().any(|word| words::line_around(source.text, at).trim().starts_with(word))
}

fn is_prototype(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == "function_declarator")
}

/// C and C++ declare a function apart from its body, and the index holds only the bodies.
fn prototype(
    graph: &Graph<'_>,
    source: &Source<'_>,
    at: usize,
    found: &mut Findings,
) -> Occurrence {
    let around = graph
        .symbols_in(source.file)
        .skip(1)
        .filter(|(_, symbol)| !symbol.kind.is_function() && symbol.bytes.contains(&(at as u32)));
    let around = around.last();
    let is_declared = |id: &SymbolId| {
        let symbol = graph.symbol(*id);
        let parent = graph.ancestry(*id).nth(1).filter(|parent| parent.index != 0);
        let holder = symbol.owner.as_ref().or(parent.map(|parent| &graph.symbol(parent).name));
        graph.family(id.file) == Family::C
            && symbol.kind.is_function()
            && holder == around.map(|(_, holder)| &holder.name)
    };
    let mut bodies: Vec<_> = graph.named(source.name).into_iter().filter(is_declared).collect();
    let is_here = bodies.iter().any(|id| id.file == source.file && graph.symbol(*id).is_private);
    bodies
        .retain(|id| if is_here { id.file == source.file } else { !graph.symbol(*id).is_private });
    bodies.extend(around.filter(|(_, class)| class.name == source.name).map(|(id, _)| id));
    match found.tie(bodies.into_iter().map(Key::Symbol)) {
        Some(key) => Occurrence::of(at, Reading::OneOf(vec![key])),
        None => Occurrence::doubtful(at, Some(Doubt::Unresolved)),
    }
}

/// A variable, a parameter, a field or a constant.
fn declares(node: Node<'_>) -> bool {
    let parent = node.parent().map_or("", |parent| parent.kind());
    !is_prototype(node)
        && ["declar", "parameter", "enum"].iter().any(|part| parent.contains(part))
        && !["import", "use", "using"].iter().any(|part| parent.contains(part))
        && (fills(node, "name") || fills(node, "declarator"))
}

/// With its overloads, its prototypes, its other parts, and for a constructor its class.
fn definition(
    graph: &Graph<'_>,
    source: &Source<'_>,
    at: usize,
    id: SymbolId,
    found: &mut Findings,
) -> Occurrence {
    let (symbol, owner) = (graph.symbol(id), family::owner(graph, id));
    let mut same = Target::of(graph, id).members;
    if graph.family(id.file) == Family::C {
        // Only a prototype makes one function of those in two files.
        same.retain(|other| other.file == id.file);
        let tags = graph.symbols_in(id.file).skip(1).filter(|(_, other)| {
            other.name == symbol.name && other.kind.is_type() && symbol.kind.is_type()
        });
        same.extend(tags.map(|(id, _)| id));
    }
    if symbol.kind.is_type() {
        same.extend(graph.lookup(id.file, symbol.line, &symbol.name).map(|link| link.to));
    } else if let Some(owner) = owner.filter(|owner| graph.symbol(*owner).name == source.name) {
        same.push(owner);
    } else if owner.is_some() {
        found.members.push(Member { key: Key::Symbol(id), owner, is_structural: false, at });
    }
    found.tie(same.into_iter().chain([id]).map(Key::Symbol));
    Occurrence::of(at, Reading::OneOf(vec![Key::Symbol(id)]))
}

pub(super) fn call(
    graph: &Graph<'_>,
    source: &Source<'_>,
    at: usize,
    site: (u32, &Site),
    found: &mut Findings,
) -> Occurrence {
    let calls = graph.calls_at(source.file, [site].into_iter());
    let keys: Vec<_> = calls.iter().map(|call| Key::Symbol(call.callee)).collect();
    if calls.iter().any(|call| call.confidence == Confidence::Guess) {
        Occurrence::of(at, Reading::Guess(keys))
    } else if keys.is_empty() {
        let is_open = match site.1.receiver {
            Receiver::Other => true,
            Receiver::None => false,
            _ => graph.named(source.name).len() > MAX_GUESSES,
        };
        Occurrence::doubtful(at, is_open.then_some(Doubt::UnknownReceiver))
    } else {
        Occurrence::of(at, Reading::OneOf(found.tie(keys).into_iter().collect()))
    }
}

/// A type, an import, or a function as a value.
fn reference(
    graph: &Graph<'_>,
    source: &Source<'_>,
    node: Node<'_>,
    has_variable: bool,
) -> Occurrence {
    let (file, name, at) = (source.file, source.name, node.start_byte());
    let (line, family) = (baba_syntax::node::line(node) as u32, graph.family(file));
    let is_import = is_import(source, at);
    let lookup = |path: &str| graph.lookup(file, line, path).map(|link| link.to);
    let lead = words::lead(source.text, at, family);
    let (found, is_path) = match &lead {
        Lead::Nothing => (lookup(name), is_import),
        Lead::Value => (None, false),
        Lead::Path(names, _) if names.is_empty() => (lookup(name), true),
        Lead::Path(names, sign) => {
            let last = names.last().copied().unwrap_or_default();
            // `shop.Cart` is the `Cart` in reach only if that lies in something called `shop`.
            let lies_there = |id: &SymbolId| {
                let place = format!("{}/{}", graph.path(id.file), graph.qualified_name(*id));
                let is_there = place.split(['/', '.']).any(|it| it.eq_ignore_ascii_case(last));
                is_import || is_there && (graph.symbol(*id).kind.is_type() || *sign == "::")
            };
            let found = lookup(&format!("{last}.{name}"));
            (found.or_else(|| lookup(name).filter(lies_there)), is_import || *sign == "::")
        }
    };
    // These keep the names of variables and of functions apart.
    let is_variable = (graph.language(file) == Language::Java || family == Family::Php)
        && !is_path
        && !name.starts_with(char::is_uppercase);
    let Some(id) = found.filter(|_| !is_variable) else {
        let doubt = match lead {
            _ if is_variable => None,
            Lead::Path(..) if is_import => None,
            Lead::Nothing => (!has_variable).then_some(Doubt::Unresolved),
            _ => Some(Doubt::UnknownReceiver),
        };
        return Occurrence::doubtful(at, doubt);
    };
    let is_type = graph.symbol(id).kind.is_type();
    let is_spelled_as_type = node.kind() == "type_identifier" || fills(node, "type");
    let is_sure = is_path
        || is_type && is_spelled_as_type
        || !has_variable && (is_type || family == Family::C);
    let keys = vec![Key::Symbol(id)];
    Occurrence::of(at, if is_sure { Reading::OneOf(keys) } else { Reading::Guess(keys) })
}
