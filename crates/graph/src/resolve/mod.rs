//! The edges: which definition each call, base type and import means.

mod by_name;
mod shared;
mod typed;
mod whole;

use rayon::prelude::*;

pub(crate) use self::by_name::MAX_GUESSES;
use self::typed::Resolver;
pub(crate) use self::typed::{Finder, Meaning, Miss, Slot};
pub(crate) use self::whole::Questions;
use crate::facts::Site;
use crate::{Call, FileId, Graph, Link, SymbolId};

/// What resolving has worked out so far.
pub(crate) struct Memory {
    by_name: by_name::Memory,
    typed: typed::Memory,
    whole: whole::Memory,
    bases: shared::Shared<SymbolId, Vec<Link>>,
}

impl Memory {
    pub fn new(files: usize) -> Self {
        let (by_name, typed) = (by_name::Memory::new(files), typed::Memory::new(files));
        Self { by_name, typed, whole: whole::Memory::default(), bases: shared::Shared::default() }
    }
}

/// Answers questions on one thread, and keeps what it works out for the next.
pub(crate) struct Resolvers<'g> {
    graph: &'g Graph<'g>,
    /// One for each family that it has met.
    typed: Vec<Resolver<'g>>,
}

impl<'g> Resolvers<'g> {
    fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, typed: Vec::new() }
    }

    /// `None` if the file's language goes by name.
    fn typed(&mut self, file: FileId) -> Option<&mut Resolver<'g>> {
        let family = self.graph.family(file);
        if self.typed.iter().all(|resolver| resolver.family != family) {
            self.typed.push(Resolver::new(self.graph, file)?);
        }
        self.typed.iter_mut().find(|resolver| resolver.family == family)
    }

    fn calls_at<'f>(
        &mut self,
        file: FileId,
        sites: impl Iterator<Item = (u32, &'f Site)>,
    ) -> Vec<Call> {
        let (graph, mut resolver) = (self.graph, self.typed(file));
        let calls = |(index, site): (u32, &Site)| {
            let (line, caller) = (site.line, file.symbol(site.caller));
            let call = move |Link { to, confidence }| Call {
                file,
                line,
                site: index,
                caller,
                callee: to,
                confidence,
            };
            let targets = match &mut resolver {
                Some(resolver) => resolver.targets(file, site),
                None => by_name::targets(graph, file, site),
            };
            targets.into_iter().map(call)
        };
        sites.flat_map(calls).collect()
    }

    pub fn calls_in(&mut self, file: FileId) -> Vec<Call> {
        self.calls_at(file, (0..).zip(&self.graph.body(file).sites))
    }

    pub fn bases(&mut self, of: SymbolId) -> Vec<Link> {
        let graph = self.graph;
        self.typed(of.file).map_or_else(|| by_name::bases(graph, of), |it| it.bases(of))
    }

    /// Each base that a file names, with the type that has it.
    fn derivations(&mut self, file: FileId) -> Vec<(SymbolId, Link)> {
        let graph = self.graph;
        if let Some(resolver) = self.typed(file) {
            return resolver.derivations(file);
        }
        let types = graph.symbols_in(file).filter(|(_, symbol)| symbol.kind.is_type());
        let of_type = |(to, _)| {
            by_name::bases(graph, to).into_iter().map(move |base| (base.to, Link { to, ..base }))
        };
        types.flat_map(of_type).collect()
    }

    fn imports(&mut self, file: FileId) -> Vec<Link> {
        let graph = self.graph;
        self.typed(file).map_or_else(|| by_name::imports(graph, file), |it| it.imports(file))
    }
}

impl Graph<'_> {
    pub(crate) fn calls_at<'f>(
        &self,
        file: FileId,
        sites: impl Iterator<Item = (u32, &'f Site)>,
    ) -> Vec<Call> {
        Resolvers::new(self).calls_at(file, sites)
    }

    fn names_of(&self, symbol: SymbolId) -> std::sync::Arc<[String]> {
        match Resolver::new(self, symbol.file) {
            Some(_) => typed::names_of(self, symbol),
            None => by_name::names_of(self, symbol),
        }
    }

    /// The files of its family that use one of a symbol's `names`, in order.
    fn files_naming(&self, symbol: SymbolId, names: &[String]) -> Vec<FileId> {
        let mut files: Vec<_> = names.iter().flat_map(|name| self.files_using(name)).collect();
        files.retain(|file| self.family(*file) == self.family(symbol.file));
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Every call of a symbol, guesses included, in order.
    pub fn callers(&self, callee: SymbolId) -> Vec<Call> {
        if self.is_resolved_whole() {
            return self.all_calls_to(callee).to_vec();
        }
        let names = self.names_of(callee);
        let calls = (self.files_naming(callee, &names).into_par_iter()).flat_map_iter(|file| {
            let sites = (0..).zip(&self.body(file).sites);
            self.calls_at(file, sites.filter(|(_, site)| names.binary_search(&site.name).is_ok()))
        });
        calls.filter(|call| call.callee == callee).collect()
    }

    /// The calls that a symbol makes itself, guesses included, in order.
    pub fn callees(&self, caller: SymbolId) -> Vec<Call> {
        let (symbol, all) = (self.symbol(caller), &self.body(caller.file).sites);
        let first = all.partition_point(|site| site.line < symbol.first_line);
        let inside = (first as u32..)
            .zip(&all[first..])
            .take_while(|(_, site)| site.line <= symbol.last_line);
        self.calls_at(caller.file, inside.filter(|(_, site)| site.caller == caller.index))
    }

    /// Every call in a file, guesses included, in order.
    pub fn calls_in(&self, file: FileId) -> Vec<Call> {
        Resolvers::new(self).calls_in(file)
    }

    /// The types that a type extends, embeds or implements directly.
    pub fn bases(&self, of: SymbolId) -> Vec<Link> {
        self.memory.bases.get(&of, || Resolvers::new(self).bases(of))
    }

    /// The types that have this one among their [`Self::bases`].
    pub fn subtypes(&self, base: SymbolId) -> Vec<Link> {
        let mut all: Vec<_> = if self.is_resolved_whole() {
            self.all_subtypes_of(base).collect()
        } else {
            let mut resolvers = Resolvers::new(self);
            let files = self.files_naming(base, &self.names_of(base)).into_iter();
            let all = files.flat_map(|file| resolvers.derivations(file));
            all.filter(|(other, _)| *other == base).map(|(_, link)| link).collect()
        };
        all.sort_unstable();
        all.dedup_by_key(|link| link.to);
        all
    }

    /// The files of this repository that a file imports, each as its own symbol.
    pub fn imports(&self, file: FileId) -> Vec<Link> {
        Resolvers::new(self).imports(file)
    }

    /// What a dotted name such as `views.show` means at a line of a file.
    pub fn lookup(&self, file: FileId, line: u32, name: &str) -> Option<Link> {
        let from = self.enclosing(file, line);
        match Resolver::new(self, file) {
            Some(mut resolver) => resolver.lookup(from, name),
            None => by_name::lookup(self, from, name),
        }
    }
}
