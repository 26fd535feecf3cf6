//! Which binding a name means. Calls follow values, so that an alias leads to its function; a
//! rename needs the variable, import or member that the name itself stands for.

use baba_repo::path;

use super::Resolver;
use super::library::is_commonplace;
use super::modules::defining_in;
use super::value::{Place, Value};
use crate::extract::program::{Binding, Expr, ExprId, ScopeId, ScopeKind, Space, TOP};
use crate::extract::trail::Moment;
use crate::languages::Family;
use crate::{FileId, Graph, SymbolId};

/// Bases that call none of a subclass's methods by a name of their own.
const INERT_BASES: [&str; 7] =
    ["object", "Generic", "Protocol", "ABC", "Exception", "Error", "NamedTuple"];

/// All that one scope binds under the name in question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub file: FileId,
    pub scope: ScopeId,
    space: Space,
}

impl Slot {
    /// One import or export of a script carries both the type and the value, so they are one slot.
    pub fn new(family: Family, file: FileId, scope: ScopeId, space: Space) -> Self {
        Self { file, scope, space: if family == Family::Script { Space::Value } else { space } }
    }

    fn place(self) -> Place {
        Place { file: self.file, index: self.scope }
    }
}

pub(super) struct Watch<'g> {
    name: &'g str,
    found: Vec<Slot>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Meaning {
    /// One for each type that the receiver may have. The slots of one option go together.
    pub options: Vec<Vec<Slot>>,
    /// Whether it is a plain name or a module's, which no value at run time decides.
    pub is_static: bool,
    /// Why it may mean something that was not found.
    pub miss: Option<Miss>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Miss {
    Receiver,
    Name,
    /// With the module's name as it is written.
    Module(String),
}

/// Answers for one name, in the files of one family.
pub(crate) struct Finder<'g> {
    resolver: Resolver<'g>,
    name: &'g str,
}

impl<'g> Resolver<'g> {
    /// A lookup has found these bindings.
    pub(super) fn land(&mut self, scope: Place, bindings: &[Binding], space: Space) {
        let Some(watch) = &mut self.watch else { return };
        let program = &self.graph.body(scope.file).program;
        let slot = Slot::new(self.family, scope.file, scope.index, space);
        if bindings.first().is_some_and(|first| program.name(first.name) == watch.name)
            && !watch.found.contains(&slot)
        {
            watch.found.push(slot);
        }
    }
}

impl<'g> Finder<'g> {
    /// `None` if the file's language goes by name.
    pub fn new(graph: &'g Graph<'g>, file: FileId, name: &'g str) -> Option<Self> {
        Some(Self { resolver: Resolver::new(graph, file)?, name })
    }

    fn watching(&mut self, file: FileId, look: impl FnOnce(&mut Resolver<'g>)) -> Vec<Slot> {
        self.resolver.watch = Some(Watch { name: self.name, found: Vec::new() });
        self.resolver.ask(file, look);
        self.resolver.watch.take().map(|watch| watch.found).unwrap_or_default()
    }

    fn value(&mut self, file: FileId, expr: ExprId) -> Value<'g> {
        self.resolver.ask(file, |it| it.eval(file, expr)).0
    }

    pub fn of_expr(&mut self, file: FileId, expr: ExprId) -> Meaning {
        let (program, name) = (self.resolver.program(file), self.name);
        match program.expr(expr) {
            Expr::Name { scope, space, .. } => self.of_name(file, (scope, expr), space),
            Expr::Member { of, space, .. } => {
                let receiver = self.value(file, of);
                let mut meaning = self.of_member(file, &receiver, space);
                if let (Expr::Import(module), Value::Outside(_)) = (program.expr(of), receiver) {
                    meaning.miss = Some(Miss::Module(program.name(module).to_owned()));
                }
                meaning
            }
            Expr::Fixture { scope, .. } => {
                let from = Place { file, index: scope };
                let found = self.watching(file, |it| _ = it.fixture(from, name));
                Meaning { options: non_empty(found), is_static: true, miss: None }
            }
            _ => Meaning::default(),
        }
    }

    pub fn of_name(&mut self, file: FileId, (scope, time): Moment, space: Space) -> Meaning {
        let (from, name) = (Place { file, index: scope }, self.name);
        let found = self.watching(file, |it| _ = it.name(from, name, space, time));
        Meaning {
            miss: found.is_empty().then_some(Miss::Name),
            options: non_empty(found),
            is_static: true,
        }
    }

    /// The name after a `path` of others, each with its space.
    pub fn of_path(
        &mut self,
        file: FileId,
        (scope, time): Moment,
        path: &[(&'g str, Space)],
        space: Space,
    ) -> Meaning {
        let Some(((root, root_space), rest)) = path.split_first() else {
            return self.of_name(file, (scope, time), space);
        };
        let (receiver, _) = self.resolver.ask(file, |it| {
            let root = it.name(Place { file, index: scope }, root, *root_space, time);
            rest.iter()
                .fold(root, |of, (name, space)| it.member(&of, name, *space).unwrap_or_default())
        });
        self.of_member(file, &receiver, space)
    }

    fn of_member(&mut self, file: FileId, receiver: &Value<'g>, space: Space) -> Meaning {
        let (name, family) = (self.name, self.resolver.family);
        let is_module = |it: &Value<'g>| matches!(it, Value::Module(_) | Value::Folder(_));
        let is_static = receiver.is_known() && receiver.options().iter().all(is_module);
        let mut options = Vec::new();
        for option in receiver.options() {
            let mut found = self.watching(file, |it| _ = it.member(option, name, space));
            // A type is never a property of what a script exports as a whole.
            if is_static && space == Space::Type {
                found.retain(|slot| self.resolver.scope(slot.place()).kind == ScopeKind::Module);
            }
            // Two traits of one type may each have a method of this name.
            let is_for_trait = |slot: &Slot| {
                self.resolver.scope(slot.place()).kind == ScopeKind::Extension
                    && self.resolver.is_trait_impl(slot.place())
            };
            if found.iter().all(is_for_trait) {
                options.extend(found.into_iter().map(|slot| vec![slot]));
            } else {
                options.push(found);
            }
        }
        if is_static || self.are_twins(receiver) {
            options = non_empty(options.concat());
        }
        let is_in_trait =
            family == Family::Rust && !self.resolver.traits_declaring(name).is_empty();
        let may_have_it = |option: &Value<'g>| match option {
            Value::Outside(_) | Value::Tuple(_) if is_in_trait => !is_commonplace(family, name),
            // A wrapper of a library may hand on to what it holds.
            Value::Outside(outside) => {
                outside.holds.iter().any(|held| matches!(held, Value::Instance(..)))
                    && !is_commonplace(family, name)
            }
            Value::Module(_) | Value::Folder(_) | Value::Tuple(_) => false,
            _ => family != Family::Go && !is_commonplace(family, name),
        };
        let is_open = !receiver.is_known() || receiver.options().iter().any(may_have_it);
        let is_missed = options.is_empty() && is_open && space != Space::Field;
        Meaning { options, is_static, miss: is_missed.then_some(Miss::Receiver) }
    }

    /// Whether a union is one type, defined once for each platform.
    fn are_twins(&self, receiver: &Value<'g>) -> bool {
        let name = |option: &Value<'g>| {
            let option = if let Value::Type(inner) = option { inner } else { option };
            let Value::Instance(place, _) = option else { return None };
            Some(&self.resolver.graph.symbol(self.resolver.symbol_of(*place)?).name)
        };
        let mut names = receiver.options().iter().map(name);
        !self.resolver.is_dynamic()
            && names.next().flatten().is_some_and(|first| names.all(|other| other == Some(first)))
    }

    /// The definitions that a value is, whatever it is called here.
    pub fn definitions(&mut self, file: FileId, expr: ExprId) -> Vec<SymbolId> {
        self.resolver.ask(file, |it| it.callees(file, expr)).0
    }

    fn owner(&mut self, extension: Slot) -> Value<'g> {
        let target = self.value(extension.file, self.resolver.scope(extension.place()).result);
        self.resolver.ask(extension.file, |it| it.instance(&target)).0
    }

    /// What the language holds to the same name: a trait's method for its `impl`s, and the other
    /// definitions in a Go package or of a type.
    pub fn bound_with(&mut self, slot: Slot) -> Vec<Slot> {
        let (scope, family) = (self.resolver.scope(slot.place()), self.resolver.family);
        let mut all = if family == Family::Go { self.go_twins(slot) } else { Vec::new() };
        if scope.kind == ScopeKind::Extension && !self.resolver.is_dynamic() {
            let holder = match self.resolver.program(slot.file).list(scope.inputs).first() {
                Some(implemented) => self.value(slot.file, *implemented),
                None => self.owner(slot),
            };
            let is_for_trait = self.resolver.is_trait_impl(slot.place());
            for option in holder.options() {
                match option {
                    Value::Instance(place, _) if is_for_trait => {
                        all.push(Slot { file: place.file, scope: place.index, ..slot });
                    }
                    _ if is_for_trait => {}
                    _ => all.extend(self.of_member(slot.file, option, slot.space).options.concat()),
                }
            }
        }
        all
    }

    fn go_twins(&self, slot: Slot) -> Vec<Slot> {
        let graph = self.resolver.graph;
        let owner = |slot: Slot| {
            let program = &graph.body(slot.file).program;
            let extension = program.extensions.iter().find(|(_, scope)| *scope == slot.scope);
            (program.package.map(|it| program.name(it)), extension.map(|it| program.name(it.0)))
        };
        let ours = owner(slot);
        if slot.scope != TOP && ours.1.is_none() {
            return Vec::new();
        }
        let files = defining_in(graph, path::parent(graph.path(slot.file)), self.name);
        let slots = files.flat_map(|file| {
            let extensions = graph.body(file).program.extensions.iter().map(|(_, scope)| *scope);
            extensions.chain([TOP]).map(move |scope| Slot { file, scope, space: Space::Value })
        });
        let binds = |it: &Slot| {
            let bindings = graph.body(it.file).program.bindings(it.scope, self.name);
            bindings.iter().any(|binding| binding.space == it.space)
        };
        slots.filter(|it| binds(it) && owner(*it) == ours).collect()
    }

    /// The trait from outside the repository that a Rust `impl` is for.
    pub fn outside_trait(&mut self, slot: Slot) -> Option<String> {
        let scope = self.resolver.scope(slot.place());
        let implemented = self.resolver.program(slot.file).list(scope.inputs).first();
        match self.value(slot.file, *implemented.filter(|_| scope.kind == ScopeKind::Extension)?) {
            Value::Outside(outside) => Some(outside.name.to_owned()),
            _ => None,
        }
    }

    /// A base of a class that lies outside the repository.
    pub fn outside_base(&mut self, slot: Slot) -> Option<String> {
        let (ancestors, _) = self.resolver.ask(slot.file, |it| it.ancestors(slot.place()));
        ancestors.iter().find_map(|ancestor| match ancestor {
            Value::Outside(base) if !INERT_BASES.contains(&base.name) => Some(base.name.to_owned()),
            _ => None,
        })
    }

    /// Whether the type of a Go method has every method of an interface, with as many parameters.
    pub fn satisfies(&mut self, method: Slot, interface: Slot) -> bool {
        let owner = match self.resolver.scope(method.place()).kind {
            ScopeKind::Extension => self.owner(method),
            _ => Value::Instance(method.place(), self.resolver.no_env.clone()),
        };
        let has_all = |it: &mut Resolver<'g>| {
            let embedded = it.ancestors(interface.place());
            let embedded = embedded.iter().filter_map(|base| match base {
                Value::Instance(place, _) => Some(*place),
                _ => None,
            });
            let shape = |it: &Resolver<'g>, value: &Value<'g>| match value.options().first() {
                Some(Value::Function(place, _)) => Some(it.scope(*place).inputs.length),
                _ => None,
            };
            embedded.chain([interface.place()]).all(|part| {
                let program = it.program(part.file);
                program.bindings_in(part.index).iter().all(|binding| {
                    let declared = it.eval(part.file, binding.value);
                    let own = it.member(&owner, program.name(binding.name), Space::Value);
                    shape(it, &declared)
                        .is_none_or(|wanted| shape(it, &own.unwrap_or_default()) == Some(wanted))
                })
            })
        };
        self.resolver.ask(method.file, has_all).0
    }
}

fn non_empty(slots: Vec<Slot>) -> Vec<Vec<Slot>> {
    if slots.is_empty() { Vec::new() } else { vec![slots] }
}
