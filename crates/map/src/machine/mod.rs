//! Follows values through the code, far enough to see which router gets which route.
//!
//! Imports, members and calls are deferred until something needs their value, so only the files
//! that routes depend on are parsed.

mod call;
mod eval;
mod lookup;
mod read;
mod routing;
mod value;

use std::collections::{BTreeSet, HashMap, HashSet};

use baba_syntax::Language;

pub use self::value::{Call, TableId, Value};
use self::value::{Closure, Deferred, Table};
use crate::code::{self, Function};
use crate::imports::Imports;
use crate::routers::{self, Router};
use crate::sources::{self, FileId, Sources};
use crate::{Map, frameworks, models};

/// How deep expressions, calls and imports may nest, all together.
const MAX_DEPTH: usize = 2500;
/// A file's code may take this many steps, and this many more for each of its bytes.
const BASE_STEPS: usize = 100_000;
const STEPS_PER_BYTE: usize = 2;

pub struct Machine<'a> {
    pub sources: &'a Sources<'a>,
    pub routers: Vec<Router>,
    /// Every class met so far.
    pub classes: Vec<TableId>,
    pub notes: frameworks::Notes,
    pub map: Map,
    imports: Imports<'a>,
    tables: Vec<Table<'a>>,
    /// Each with the scope that pays for reading it.
    lists: Vec<(Vec<Value>, TableId)>,
    lineages: HashMap<TableId, Vec<Value>>,
    closures: Vec<Closure<'a>>,
    /// Each with the scope that pays for it.
    deferred: Vec<(Deferred<'a>, TableId)>,
    modules: HashMap<FileId, TableId>,
    /// Methods by name, for calls on an interface.
    routing_methods: HashMap<&'a str, Vec<usize>>,
    /// The functions that other code calls, or hands to a router.
    reached: HashSet<*const Function>,
    /// The functions being followed, each with what it returns so far.
    stack: Vec<(&'a Function, Value)>,
    /// The deferred calls being worked out.
    open_sites: HashSet<*const code::Call>,
    /// By file.
    steps: Vec<usize>,
    depth: usize,
    abandoned: BTreeSet<FileId>,
}

pub fn run<'a>(sources: &'a Sources<'a>) -> Map {
    // A function that nothing calls is followed on its own, without a prefix. Which ones those
    // are is known only at the end, so a first pass finds out.
    let mut rehearsal = Machine::new(sources, Imports::new(sources));
    rehearsal.follow_routes();
    let mut machine = Machine::new(sources, rehearsal.imports);
    machine.reached = rehearsal.reached;
    machine.follow_routes();
    models::collect(&mut machine);
    frameworks::finish(&mut machine);

    let mut map = machine.map;
    routers::link(&machine.routers, sources, &mut map);
    for file in machine.abandoned {
        map.findings.push(sources::too_involved(sources.files[file].path));
    }
    map
}

impl<'a> Machine<'a> {
    fn new(sources: &'a Sources<'a>, imports: Imports<'a>) -> Self {
        Self {
            sources,
            routers: Vec::new(),
            classes: Vec::new(),
            notes: frameworks::Notes::default(),
            map: Map::default(),
            imports,
            tables: Vec::new(),
            lists: Vec::new(),
            lineages: HashMap::new(),
            closures: Vec::new(),
            deferred: Vec::new(),
            modules: HashMap::new(),
            routing_methods: HashMap::new(),
            reached: HashSet::new(),
            stack: Vec::new(),
            open_sites: HashSet::new(),
            steps: vec![0; sources.files.len()],
            depth: 0,
            abandoned: BTreeSet::new(),
        }
    }

    fn follow_routes(&mut self) {
        for file in self.followed_files() {
            if self.sources.files[file].outline.may_route {
                self.module(file);
            }
        }
        let mut next = 0;
        while let Some(closure) = self.closures.get(next) {
            let function = closure.function;
            let is_entry = function.may_route
                && self.is_routing(closure.scope)
                && !self.reached.contains(&std::ptr::from_ref(function));
            if is_entry && closure.this.is_none() {
                self.enter(next, &[], &[]);
            }
            next += 1;
        }
    }

    /// The candidates, except in the languages whose frameworks read the code themselves.
    pub fn followed_files(&self) -> Vec<FileId> {
        let is_followed = |&file: &FileId| {
            !matches!(self.sources.files[file].language, Language::Ruby | Language::Php)
        };
        self.sources.candidates().filter(is_followed).collect()
    }

    /// The top scope of a file, whose code is followed on first use.
    pub fn module(&mut self, file: FileId) -> TableId {
        if let Some(&scope) = self.modules.get(&file) {
            return scope;
        }
        let scope = self.table(Table { file, ..Table::default() });
        self.modules.insert(file, scope);
        let stack = std::mem::take(&mut self.stack);
        self.sequence(&self.sources.program(file).body, scope);
        self.stack = stack;
        scope
    }

    pub fn file_of(&self, table: TableId) -> FileId {
        self.tables[table].file
    }

    pub fn path_of(&self, table: TableId) -> &'a str {
        self.sources.files[self.file_of(table)].path
    }

    pub fn language_of(&self, table: TableId) -> Language {
        self.sources.files[self.file_of(table)].language
    }

    /// Whether calls in this scope are followed at once. Elsewhere they wait until needed.
    fn is_routing(&self, scope: TableId) -> bool {
        self.sources.files[self.file_of(scope)].outline.may_route
    }

    /// Charges work to the file of `scope`. False once that file has had its share.
    fn spend(&mut self, scope: TableId, steps: usize) -> bool {
        let file = self.file_of(scope);
        self.steps[file] += steps;
        let allowed = BASE_STEPS + STEPS_PER_BYTE * self.sources.program(file).bytes;
        let is_allowed = self.steps[file] <= allowed && self.depth < MAX_DEPTH;
        if !is_allowed {
            self.abandoned.insert(file);
        }
        is_allowed
    }

    /// Every recursion passes through here.
    fn nested(&mut self, scope: TableId, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.spend(scope, 1) {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    fn table(&mut self, table: Table<'a>) -> TableId {
        self.tables.push(table);
        self.tables.len() - 1
    }

    fn scope_in(&mut self, parent: TableId) -> TableId {
        self.table(Table { parent: Some(parent), file: self.file_of(parent), ..Table::default() })
    }

    pub fn list(&mut self, items: Vec<Value>, scope: TableId) -> Value {
        self.lists.push((items, scope));
        Value::List(self.lists.len() - 1)
    }

    fn closure(&mut self, closure: Closure<'a>) -> Value {
        self.closures.push(closure);
        Value::Closure(self.closures.len() - 1)
    }

    fn defer(&mut self, work: Deferred<'a>, scope: TableId) -> Value {
        self.deferred.push((work, scope));
        Value::Deferred(self.deferred.len() - 1)
    }
}
