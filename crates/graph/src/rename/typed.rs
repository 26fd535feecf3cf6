//! Reads the name's places in a file whose scopes and types are followed.

use baba_repo::path;
use baba_syntax::Node;

use super::occurrence::{
    Doubt, Findings, Key, Member, Occurrence, Reading, ancestors, doubt_of_text, fills, is_token,
    is_within,
};
use super::search::Source;
use super::words::{self, Lead};
use crate::extract::program::{DEFAULT, EXPORTS, Expr, GLOB, Program, ScopeKind, Space, TOP};
use crate::extract::trail::{Bound, Footprint};
use crate::languages::Family;
use crate::resolve::{Finder, Meaning, Miss, Slot};
use crate::{Graph, Kind};

/// In these, the `name` is a reference. In other nodes it declares something.
const PATHS: [&str; 7] = [
    "scoped_identifier",
    "scoped_type_identifier",
    "struct_expression",
    "generic_type",
    "nested_type_identifier",
    "qualified_type",
    "jsx_closing_element",
];
const DECLARING_FIELDS: [&str; 6] = ["name", "pattern", "label", "key", "alias", "parameter"];

struct Reader<'a> {
    graph: &'a Graph<'a>,
    source: &'a Source<'a>,
    program: &'a Program,
    family: Family,
    finder: Finder<'a>,
    found: Findings,
}

pub(super) fn read<'a>(
    graph: &'a Graph<'a>,
    source: &'a Source<'a>,
    finder: Finder<'a>,
) -> Findings {
    let (program, family) = (&graph.body(source.file).program, graph.family(source.file));
    let mut reader = Reader { graph, source, program, family, finder, found: Findings::default() };
    source.trail.bindings.iter().for_each(|bound| reader.binding(*bound));
    for step in &source.trail.steps {
        let occurrence = reader.place(step);
        reader.found.occurrences.push(occurrence);
    }
    reader.found
}

impl<'a> Reader<'a> {
    fn slot(&self, scope: u32, space: Space) -> Slot {
        Slot::new(self.family, self.source.file, scope, space)
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        baba_syntax::node::text(node, self.source.text)
    }

    /// One key for each option.
    fn keys(&mut self, meaning: &Meaning) -> Vec<Key> {
        let tie = |slots: &Vec<Slot>| self.found.tie(slots.iter().copied().map(Key::Slot));
        meaning.options.iter().filter_map(tie).collect()
    }

    /// Whether a property is one of `module.exports = { … }`.
    fn is_exported_property(&self, name: Node<'_>) -> bool {
        let object = ancestors(name).take(2).find(|it| it.kind() == "object");
        let left = object.and_then(|object| object.parent()?.child_by_field_name("left"));
        left.is_some_and(|left| self.text(left) == "module.exports")
    }

    /// Ties a binding to what it passes on under the same name, and notes it if it is a member.
    fn binding(&mut self, bound: Bound) {
        let (file, name) = (self.source.file, self.source.name);
        let (slot, scope) = (self.slot(bound.scope, bound.space), self.program.scope(bound.scope));
        let node = bound.at.map(|at| self.source.node(at));
        let is_export = node.is_some_and(|node| self.is_exported_property(node));
        let mut tied = self.finder.bound_with(slot);
        let passes_on = node.is_none() || scope.kind == ScopeKind::Module || is_export;
        let mut symbols = Vec::new();
        let default = match self.program.expr(bound.value) {
            Expr::Name { name: other, .. } | Expr::Member { name: other, .. }
                if passes_on && self.program.name(other) == name =>
            {
                let meaning = self.finder.of_expr(file, bound.value);
                if meaning.is_static || node.is_none() {
                    tied.extend(meaning.options.concat());
                }
                false
            }
            Expr::Member { name, .. } => self.program.name(name) == DEFAULT,
            Expr::Import(_) => true,
            _ => false,
        };
        // A default import that takes its definition's own name follows it.
        if default && self.family == Family::Script {
            symbols = self.finder.definitions(file, bound.value);
            symbols.retain(|id| self.graph.symbol(*id).name == name);
        }
        let tied = [slot].into_iter().chain(tied).map(Key::Slot);
        self.found.tie(tied.chain(symbols.into_iter().map(Key::Symbol)));

        if let (ScopeKind::Type | ScopeKind::Extension, Some(node)) = (scope.kind, node)
            && !is_export
            && bound.space != Space::Field
        {
            let owner = scope.symbol.map(|index| file.symbol(index));
            let is_structural = match (self.family, owner.map(|id| self.graph.symbol(id))) {
                (Family::Go, _) => node.parent().is_some_and(|it| it.kind() == "method_elem"),
                (Family::Python, Some(class)) => self.source.head(class).contains("Protocol"),
                (Family::Script, class) => {
                    scope.kind == ScopeKind::Type
                        && class.is_none_or(|class| class.kind == Kind::Interface)
                }
                _ => false,
            };
            let (key, at) = (Key::Slot(slot), node.start_byte());
            self.found.members.push(Member { key, owner, is_structural, at });
        }
    }

    fn place(&mut self, step: &Footprint) -> Occurrence {
        let (source, at) = (self.source, step.at);
        let node = source.node(at);
        if !is_token(node, &(at..at + source.name.len())) {
            return self.in_text(step, node);
        }
        let is_tag = node.parent().is_some_and(|it| it.kind().ends_with("_element"));
        if self.family == Family::Script && is_tag && source.name.starts_with(char::is_lowercase) {
            return Occurrence::doubtful(at, None);
        }
        if let Some(site) = source.site(at)
            && let Expr::Macro(_) = self.program.expr(site.1.callee)
        {
            return super::by_name::call(self.graph, source, at, site, &mut self.found);
        }
        let bound = source.trail.bindings.iter().filter(|bound| bound.at == Some(at));
        let mut own: Vec<_> = bound.map(|it| Key::Slot(self.slot(it.scope, it.space))).collect();
        if let Some(symbol) = source.symbol(at) {
            // A setter binds nothing, and goes with its getter.
            if own.is_empty() && step.uses.is_empty() {
                own = source.siblings(self.graph, symbol).map(Key::Symbol).collect();
            }
            own.push(Key::Symbol(symbol));
            own.extend(source.stubs(self.graph, symbol).map(Key::Symbol));
        }
        if let Some(meaning) = self.through_trait(step, node) {
            return self.conclude(node, own, &[meaning]);
        } else if own.is_empty() && step.uses.is_empty() {
            return self.unvisited(step, node);
        }
        let meanings: Vec<_> = match self.exported(at) {
            Some(meaning) => vec![meaning],
            None => step.uses.iter().map(|id| self.finder.of_expr(source.file, *id)).collect(),
        };
        self.conclude(node, own, &meanings)
    }

    /// Rust that spells out the trait: `<T as Trait>::name`, `Trait<Name = T>`, and `Self::Name`
    /// in an `impl`. It holds even where nothing is known of the type.
    fn through_trait(&mut self, step: &Footprint, node: Node<'_>) -> Option<Meaning> {
        let (file, name) = (self.source.file, self.source.name);
        let parent =
            node.parent().filter(|_| self.family == Family::Rust && fills(node, "name"))?;
        let space = if node.kind() == "type_identifier" { Space::Type } else { Space::Value };
        let spelled = match parent.child_by_field_name("path") {
            _ if parent.kind() == "type_binding" => {
                parent.parent()?.parent()?.child_by_field_name("type")?
            }
            Some(path) if path.kind() == "bracketed_type" => {
                path.named_child(0)?.child_by_field_name("alias")?
            }
            Some(path) if self.text(path) == "Self" && space == Space::Type => {
                let mut around = self.program.outwards(step.moment.0);
                let block =
                    around.find(|id| self.program.scope(*id).kind == ScopeKind::Extension)?;
                let options = vec![vec![self.slot(block, space)]];
                let is_there = !self.program.bindings(block, name).is_empty();
                return is_there.then_some(Meaning { options, is_static: true, miss: None });
            }
            _ => return None,
        };
        let names = self.text(spelled).split('<').next()?.split("::");
        let path: Vec<_> = names.map(|name| (name.trim(), Space::Type)).collect();
        Some(self.finder.of_path(file, step.moment, &path, space))
    }

    /// CommonJS's `exports.name`.
    fn exported(&self, at: usize) -> Option<Meaning> {
        let Lead::Path(names, _) = words::lead(self.source.text, at, self.family) else {
            return None;
        };
        let is_export = self.family == Family::Script
            && matches!(names[..], ["exports"] | ["module", "exports"])
            && !self.program.bindings(EXPORTS, self.source.name).is_empty();
        let options = vec![vec![self.slot(EXPORTS, Space::Value)]];
        is_export.then_some(Meaning { options, is_static: true, miss: None })
    }

    /// `own` is what the token defines, and `meanings` what it refers to.
    fn conclude(&mut self, node: Node<'_>, own: Vec<Key>, meanings: &[Meaning]) -> Occurrence {
        let mut used: Vec<_> = meanings.iter().flat_map(|meaning| self.keys(meaning)).collect();
        let miss = meanings.iter().find_map(|it| it.miss.as_ref()).filter(|_| used.is_empty());
        let mut doubt = miss.and_then(|miss| self.doubt(miss));
        let is_static = meanings.iter().all(|meaning| meaning.is_static);
        let is_field = node.parent().is_some_and(|it| it.kind() == "shorthand_field_initializer");
        let reading = match node.kind() {
            _ if is_field => Reading::Shorthand { member: Vec::new(), variable: used },
            "shorthand_field_identifier" => Reading::Shorthand { member: used, variable: own },
            "shorthand_property_identifier" if !self.is_exported_property(node) => {
                Reading::Shorthand { member: own, variable: used }
            }
            "shorthand_property_identifier_pattern" if !is_static => {
                Reading::Shorthand { member: used, variable: own }
            }
            _ if self.family == Family::Rust && is_within(node, &["use_declaration"]) => {
                used.extend(own);
                used.extend(self.sole_macro());
                doubt = self.macro_doubt().or(doubt);
                Reading::AllOf(used)
            }
            _ if own.is_empty() && !is_static => Reading::OneOf(used),
            _ => {
                // What it defines is no less certain for an unknown type around it.
                doubt = doubt.filter(|doubt| own.is_empty() || *doubt == Doubt::Unresolved);
                Reading::OneOf(self.found.tie(own.into_iter().chain(used)).into_iter().collect())
            }
        };
        Occurrence { at: node.start_byte(), reading, doubt }
    }

    fn doubt(&self, miss: &Miss) -> Option<Doubt> {
        match miss {
            Miss::Receiver => Some(Doubt::UnknownReceiver),
            // Otherwise it can only be one of the language's own names.
            Miss::Name if self.family == Family::Python => {
                (!self.program.bindings(TOP, GLOB).is_empty()).then_some(Doubt::Unresolved)
            }
            Miss::Name => (self.family != Family::Go).then_some(Doubt::Unresolved),
            Miss::Module(module) => {
                let folders = module.trim_end_matches(".js").replace('.', "/");
                let named = |id: &crate::SymbolId| {
                    let file = self.graph.path(id.file);
                    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
                    let ends = |path: &str| format!("/{path}").ends_with(&format!("/{folders}"));
                    ends(stem) || ends(path::parent(file))
                };
                let is_local = module.starts_with(['.', '~', '#', '$']) || module.starts_with("@/");
                (is_local || self.graph.named(self.source.name).iter().any(named))
                    .then_some(Doubt::Unresolved)
            }
        }
    }

    /// Macros are in no scope of ours, so an import means one only if nothing else has the name.
    fn sole_macro(&self) -> Option<Key> {
        match self.graph.named(self.source.name)[..] {
            [only] if self.graph.symbol(only).kind == Kind::Macro => Some(Key::Symbol(only)),
            _ => None,
        }
    }

    fn macro_doubt(&self) -> Option<Doubt> {
        let all = self.graph.named(self.source.name);
        all.iter().any(|id| self.graph.symbol(*id).kind == Kind::Macro).then_some(Doubt::Macro)
    }

    /// A string counts where the language reads it: in an annotation, an index or `__all__`.
    fn in_text(&mut self, step: &Footprint, node: Node<'_>) -> Occurrence {
        let (source, at) = (self.source, step.at);
        let is_value = ancestors(node).take(8).any(|outer| {
            let head = self.text(outer).split('[').next().unwrap_or_default();
            matches!(outer.kind(), "subscript" | "generic_type")
                && ["Literal", "Annotated"].iter().any(|name| head.ends_with(name))
        }) || self.text(node).contains("Literal[");
        let is_public_name = self.family == Family::Python
            && self.text(node) == source.name
            && ancestors(node)
                .find(|outer| outer.kind() == "expression_statement")
                .is_some_and(|statement| self.text(statement).starts_with("__all__"));
        let meanings: Vec<_> = match is_public_name {
            true => vec![self.finder.of_name(source.file, (TOP, u32::MAX), Space::Value)],
            false if is_value => Vec::new(),
            false => step.uses.iter().map(|id| self.finder.of_expr(source.file, *id)).collect(),
        };
        let mut keys: Vec<_> = meanings.iter().flat_map(|meaning| self.keys(meaning)).collect();
        let bound = source.trail.bindings.iter().filter(|bound| bound.at == Some(at));
        let own: Vec<_> = bound.map(|it| Key::Slot(self.slot(it.scope, it.space))).collect();
        if !own.is_empty() {
            let all = own.into_iter().chain(keys);
            let symbol = source.symbol(at.saturating_sub(1)).map(Key::Symbol);
            keys = self.found.tie(all.chain(symbol)).into_iter().collect();
        }
        let doubt = doubt_of_text(node, source.text, at, source.name).filter(|_| keys.is_empty());
        Occurrence { at, reading: Reading::OneOf(keys), doubt }
    }

    /// A name that lowering passed over, because no call depends on it.
    fn unvisited(&mut self, step: &Footprint, node: Node<'_>) -> Occurrence {
        let (source, at, family) = (self.source, step.at, self.family);
        let parent = node.parent().map_or("", |parent| parent.kind());
        let after = source.text[at + source.name.len()..].trim_start();
        let is_in_macro = parent.starts_with("token_");
        if matches!(parent, "global_statement" | "nonlocal_statement") {
            let around = self.program.scope(step.moment.0).parent;
            let from = if parent == "global_statement" { TOP } else { around };
            let meaning = self.finder.of_name(source.file, (from, u32::MAX), Space::Value);
            let own = Key::Slot(self.slot(step.moment.0, Space::Value));
            return self.conclude(node, vec![own], &[meaning]);
        } else if is_in_macro && source.text[..at].ends_with("fn ") {
            return Occurrence::doubtful(at, Some(Doubt::Macro));
        } else if family == Family::Rust && after.starts_with('!') && !after.starts_with("!=") {
            let reading = Reading::AllOf(self.sole_macro().into_iter().collect());
            return Occurrence { at, reading, doubt: self.macro_doubt() };
        }
        let lead = match self.literal_type(node) {
            Some(lead) => lead,
            None => words::lead(source.text, at, family),
        };
        let is_label = is_in_macro && after.starts_with(':') && !after.starts_with("::");
        if declares(node, &lead) || is_label && matches!(lead, Lead::Nothing) {
            return Occurrence::doubtful(at, None);
        }
        let (names, sign) = match lead {
            Lead::Nothing => (Vec::new(), "::"),
            Lead::Path(names, sign) => (names, sign),
            Lead::Value => return Occurrence::doubtful(at, Some(Doubt::UnknownReceiver)),
        };
        let is_type = node.kind() == "type_identifier";
        let (root, inner, spaces): (_, _, &[Space]) = match family {
            Family::Rust if sign != "::" && after.starts_with(['(', ':']) => {
                (Space::Value, Space::Field, &[Space::Value])
            }
            Family::Rust if sign != "::" => (Space::Value, Space::Field, &[Space::Field]),
            Family::Rust if is_type || after.starts_with("::") && !after.starts_with("::<") => {
                (Space::Type, Space::Type, &[Space::Type])
            }
            Family::Rust => (Space::Type, Space::Type, &[Space::Value, Space::Type]),
            Family::Script if is_type => (Space::Type, Space::Type, &[Space::Type]),
            _ => (Space::Value, Space::Value, &[Space::Value]),
        };
        let path: Vec<_> =
            names.into_iter().zip([root].into_iter().chain(std::iter::repeat(inner))).collect();
        let mut meaning = Meaning::default();
        for space in spaces {
            if meaning.options.is_empty() {
                meaning = self.finder.of_path(source.file, step.moment, &path, *space);
            }
        }
        let mut occurrence = self.conclude(node, Vec::new(), &[meaning]);
        if is_within(node, &["ERROR"]) && occurrence.doubt.is_some() {
            occurrence.doubt = Some(Doubt::Unparsed);
        }
        occurrence
    }

    /// The key in Go's `Order{Cart: c}` is a member of the literal's type.
    fn literal_type(&self, key: Node<'_>) -> Option<Lead<'a>> {
        let element = key.parent().filter(|it| it.kind() == "literal_element")?;
        let pair = element.parent().filter(|it| it.kind() == "keyed_element")?;
        (pair.named_child(0) == Some(element)).then_some(())?;
        let spelled = pair.parent()?.parent()?.child_by_field_name("type");
        let spelled =
            spelled.filter(|it| matches!(it.kind(), "type_identifier" | "qualified_type"));
        Some(spelled.map_or(Lead::Value, |it| Lead::Path(self.text(it).split('.').collect(), ".")))
    }
}

/// Whether a name that binds nothing is no reference either: a label, a keyword argument, a part of
/// a module's path, a parameter in a signature.
fn declares(node: Node<'_>, lead: &Lead<'_>) -> bool {
    let parent = node.parent().map_or("", |parent| parent.kind());
    let is_reference_kind = match lead {
        Lead::Nothing => {
            matches!(
                node.kind(),
                "identifier" | "type_identifier" | "shorthand_property_identifier"
            )
        }
        _ => node.kind() != "package_identifier",
    };
    !is_reference_kind
        || matches!(parent, "lifetime" | "label" | "rest_pattern")
        || is_within(node, &["attribute_item", "inner_attribute_item"])
        || parent == "dotted_name"
            && is_within(node, &["import_statement", "import_from_statement"])
        || !PATHS.contains(&parent)
            && matches!(lead, Lead::Nothing)
            && DECLARING_FIELDS.iter().any(|field| fills(node, field))
}
