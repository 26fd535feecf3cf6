//! What a name or a member refers to, in this file or another.

use std::collections::HashSet;

use baba_repo::path;
use baba_syntax::Language;

use super::value::{Closure, Deferred};
use super::{Machine, TableId, Value};
use crate::code::{COMMON_EXPORTS, Class};
use crate::frameworks;
use crate::imports::Target;
use crate::sources::FileId;

const MAX_LIBRARY_PATH_BYTES: usize = 256;
const MAX_ANCESTORS: usize = 64;
/// How many modules are searched for a name that `import *` may have brought in.
const MAX_GLOBS: usize = 256;

impl<'a> Machine<'a> {
    /// Works out a deferred value.
    pub fn force(&mut self, value: &Value) -> Value {
        self.resolve(value, true)
    }

    /// Follows imports and members. A call is made only if `calls` is set.
    pub(super) fn resolve(&mut self, value: &Value, calls: bool) -> Value {
        let &Value::Deferred(id) = value else { return value.clone() };
        let scope = self.deferred[id].1;
        match &self.deferred[id].0 {
            Deferred::Done(done) if !matches!(done, Value::Deferred(_)) => return done.clone(),
            Deferred::Call(..) if !calls => return value.clone(),
            _ => {}
        }
        // A value that depends on itself finds `Unknown` here.
        let work = std::mem::replace(&mut self.deferred[id].0, Deferred::Done(Value::Unknown));
        let site = if let Deferred::Call(_, call) = &work {
            Some(std::ptr::from_ref(call.site))
        } else {
            None
        };
        // So does a recursive function, whose result is one more call from the same place.
        if site.is_some_and(|site| !self.open_sites.insert(site)) {
            return Value::Unknown;
        }
        let value = self.nested(scope, |machine| {
            let value = machine.work_out(&work, scope);
            machine.resolve(&value, calls)
        });
        if let Some(site) = site {
            self.open_sites.remove(&site);
        }
        // A name may be missing only because its module is still being followed.
        let may_appear = matches!(work, Deferred::Member(Value::Module(_), _) | Deferred::Free(_));
        let is_final = value != Value::Unknown || !may_appear;
        self.deferred[id].0 = if is_final { Deferred::Done(value.clone()) } else { work };
        value
    }

    fn work_out(&mut self, work: &Deferred<'a>, scope: TableId) -> Value {
        match work {
            Deferred::Member(object, name) => self.member(object, name),
            Deferred::Free(name) => self.free_name(name, scope),
            Deferred::Typed(kind) => self.instance_of(kind, scope),
            Deferred::Call(callee, call) => self.apply(callee, call),
            Deferred::Concat(parts) => self.concat(parts, scope),
            Deferred::Either(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.force(part)).collect();
                let is_own = |part: &&Value| !matches!(part, Value::Unknown | Value::Library(_));
                parts.iter().find(is_own).or(parts.last()).cloned().unwrap_or_default()
            }
            Deferred::Done(value) => value.clone(),
        }
    }

    /// The value, if it takes no work.
    pub(super) fn settled(&self, value: Value) -> Value {
        match value {
            Value::Deferred(id) if let Deferred::Done(done) = &self.deferred[id].0 => done.clone(),
            _ => value,
        }
    }

    fn scopes(&self, scope: TableId) -> impl Iterator<Item = TableId> {
        std::iter::successors(Some(scope), |&scope| self.tables[scope].parent)
    }

    pub(super) fn scope_with(&self, name: &str, scope: TableId) -> Option<TableId> {
        self.scopes(scope).find(|&scope| self.tables[scope].entries.contains_key(name))
    }

    /// What `table` itself declares.
    pub fn entry(&self, table: TableId, name: &str) -> Option<Value> {
        self.tables[table].entries.get(name).map(|value| self.settled(value.clone()))
    }

    pub(super) fn variable(&mut self, name: &'a str, scope: TableId) -> Value {
        let declared = self.scope_with(name, scope).and_then(|owner| self.entry(owner, name));
        declared.unwrap_or_else(|| self.defer(Deferred::Free(name), scope))
    }

    /// The scope of the file that declares `name` for the whole Go package.
    pub(super) fn package_scope(&mut self, name: &str, scope: TableId) -> Option<TableId> {
        let file = self.imports.go_declaration(path::parent(self.path_of(scope)), name)?;
        Some(self.module(file))
    }

    fn free_name(&mut self, name: &str, scope: TableId) -> Value {
        let file = self.file_of(scope);
        // Comes first because `use health::health` declares the name of its own module.
        if self.language_of(scope) == Language::Rust
            && let Some(module) = self.imports.submodule(file, name)
        {
            return Self::imported(module);
        }
        let owner = self.scope_with(name, scope).or_else(|| self.package_scope(name, scope));
        if let Some(value) = owner.and_then(|owner| self.entry(owner, name)) {
            return value;
        }
        match self.language_of(scope) {
            Language::Rust => match self.import(file, name) {
                Value::Library(path) if !frameworks::is_library(&path) => {
                    self.globbed(name, scope).unwrap_or_default()
                }
                known => known,
            },
            Language::Java => {
                let sibling =
                    path::join(path::parent(self.path_of(scope)), &format!("{name}.java"));
                match self.sources.find(&sibling) {
                    Some(sibling) => self.module_member(sibling, name),
                    None => self.globbed(name, scope).unwrap_or_default(),
                }
            }
            _ => self.globbed(name, scope).unwrap_or_default(),
        }
    }

    /// Searches the modules that `scope` imports whole, and those that they import whole.
    fn globbed(&mut self, name: &str, scope: TableId) -> Option<Value> {
        let mut globs: Vec<_> = self
            .scopes(scope)
            .flat_map(|it| &self.tables[it].globs)
            .take(MAX_GLOBS)
            .cloned()
            .collect();
        let (mut seen, mut next, mut library) = (HashSet::new(), 0, None);
        while next < globs.len().min(MAX_GLOBS) {
            let glob = globs[next].clone();
            next += 1;
            match self.force(&glob) {
                Value::Module(file) if seen.insert(file) => {
                    let module = self.module(file);
                    let submodule = || self.imports.submodule(file, name).map(Self::imported);
                    if let Some(value) = self.entry(module, name).or_else(submodule) {
                        return Some(value);
                    }
                    globs.extend(self.tables[module].globs.iter().take(MAX_GLOBS).cloned());
                }
                Value::Class(table) | Value::Object(table)
                    if let Some(value) = self.entry(table, name) =>
                {
                    return Some(value);
                }
                Value::Library(path) if self.language_of(scope) == Language::Java => {
                    if let Value::Module(file) =
                        self.import(self.file_of(scope), &format!("{path}.{name}"))
                    {
                        return Some(self.module_member(file, name));
                    }
                }
                Value::Library(path) if frameworks::is_library(&path) => {
                    library = library.or(Some(path))
                }
                _ => {}
            }
        }
        library.map(|path| Self::library(&path, &format!(".{name}")))
    }

    pub fn import(&mut self, from: FileId, module: &str) -> Value {
        Self::imported(self.imports.resolve(from, module))
    }

    fn imported(target: Target) -> Value {
        match target {
            Target::File(file) => Value::Module(file),
            Target::Folder(dir) => Value::Folder(dir.into()),
            Target::Library(path) => Value::Library(path.into()),
        }
    }

    /// One step further into a library. A long chain is known by its beginning.
    pub(super) fn library(path: &str, step: &str) -> Value {
        let fits = path.len() + step.len() <= MAX_LIBRARY_PATH_BYTES;
        Value::Library(if fits { [path, step].concat().into() } else { path.into() })
    }

    pub(super) fn member_later(&mut self, object: Value, name: &'a str, scope: TableId) -> Value {
        match self.settled(object) {
            Value::Object(table) | Value::Class(table)
                if let Some(value) = self.entry(table, name)
                    && !matches!(value, Value::Closure(_)) =>
            {
                value
            }
            Value::Library(path) if *path != *frameworks::DJANGO_SETTINGS => {
                self.member(&Value::Library(path), name)
            }
            Value::Unknown => Value::Unknown,
            object => self.defer(Deferred::Member(object, name), scope),
        }
    }

    pub fn member(&mut self, object: &Value, name: &str) -> Value {
        match self.force(object) {
            Value::Library(path) if *path == *frameworks::DJANGO_SETTINGS => {
                frameworks::django_setting(self, name)
            }
            library @ Value::Library(_) if matches!(name, "default" | COMMON_EXPORTS) => library,
            Value::Library(path) => Self::library(&path, &format!(".{name}")),
            Value::Module(file) => self.module_member(file, name),
            Value::Folder(dir) => match self.imports.go_declaration(&dir, name) {
                Some(file) => self.module_member(file, name),
                None => {
                    self.imports.python_module(&dir, name).map(Self::imported).unwrap_or_default()
                }
            },
            object @ (Value::Object(table) | Value::Class(table)) => {
                self.object_member(object, table, name)
            }
            // `router.urls`, `app.router` and `require("./routes").default` are the same routes.
            router @ Value::Router(_) if matches!(name, "urls" | "router" | "default") => router,
            // A member of a Python enum.
            text @ Value::Text(_) if name == "value" => text,
            _ => Value::Unknown,
        }
    }

    fn module_member(&mut self, file: FileId, name: &str) -> Value {
        let scope = self.module(file);
        let declared = self.entry(scope, name);
        if let Some(submodule) = self.imports.submodule(file, name) {
            // `from . import views` in `__init__.py` declares a name that leads back here.
            let declared = declared.map(|value| self.resolve(&value, false));
            let is_rust = self.language_of(scope) == Language::Rust;
            let declared = declared.filter(|value| *value != Value::Unknown && !is_rust);
            return declared.unwrap_or_else(|| Self::imported(submodule));
        }
        match (declared, self.entry(scope, COMMON_EXPORTS), name) {
            (_, Some(exports), "default") => exports,
            (declared, Some(exports), _) if name != COMMON_EXPORTS => {
                let exported = self.nested(scope, |machine| machine.member(&exports, name));
                Some(exported).filter(|it| *it != Value::Unknown).or(declared).unwrap_or_default()
            }
            (Some(value), ..) => value,
            (None, _, "default" | COMMON_EXPORTS) => Value::Module(file),
            (None, _, "super") => self.import(file, name),
            _ => self.globbed(name, scope).unwrap_or_default(),
        }
    }

    fn object_member(&mut self, object: Value, table: TableId, name: &str) -> Value {
        let mut found = self.entry(table, name);
        let mut library = None;
        if let Some(class) = self.class_of(&object).filter(|_| found.is_none()) {
            for ancestor in self.lineage(class) {
                match ancestor {
                    Value::Class(class) => found = found.or_else(|| self.class_member(class, name)),
                    other => library = library.or(Some(other)),
                }
            }
        }
        match found {
            Some(Value::Closure(id)) if self.closures[id].function.receiver.is_some() => {
                let method = self.closures[id].clone();
                self.closure(Closure { this: method.this.clone().or(Some(object)), ..method })
            }
            Some(value) => value,
            None => library.map(|base| self.member(&base, name)).unwrap_or_default(),
        }
    }

    fn class_member(&mut self, class: TableId, name: &str) -> Option<Value> {
        // Go and Rust declare methods apart from their type.
        let is_apart = matches!(self.language_of(class), Language::Go | Language::Rust);
        self.entry(class, name).or_else(|| {
            let qualified =
                format!("{}.{name}", self.declaration(class).filter(|_| is_apart)?.name);
            let owner = self
                .scope_with(&qualified, class)
                .or_else(|| self.package_scope(&qualified, class))?;
            self.entry(owner, &qualified)
        })
    }

    pub fn declaration(&self, class: TableId) -> Option<&'a Class> {
        self.tables[class].class
    }

    /// A class itself, or the class of an instance.
    pub fn class_of(&self, value: &Value) -> Option<TableId> {
        let class = match *value {
            Value::Class(class) => class,
            Value::Object(object) => self.tables[object].parent?,
            _ => return None,
        };
        self.declaration(class).map(|_| class)
    }

    /// A class and its ancestors, nearest first: classes and library paths.
    pub fn lineage(&mut self, class: TableId) -> Vec<Value> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let mut lineage = vec![Value::Class(class)];
        let mut next = 0;
        while let Some(ancestor) = lineage.get(next) {
            next += 1;
            let &Value::Class(class) = ancestor else { continue };
            for base in
                self.tables[class].bases.iter().take(MAX_ANCESTORS).cloned().collect::<Vec<_>>()
            {
                let base = self.force(&base);
                let is_known = matches!(base, Value::Class(_) | Value::Library(_));
                if is_known && lineage.len() < MAX_ANCESTORS && !lineage.contains(&base) {
                    lineage.push(base);
                }
            }
        }
        self.lineages.insert(class, lineage.clone());
        lineage
    }
}
