//! The edges: which definition each call, base type and import means.

mod by_name;

use rayon::prelude::*;

use crate::facts::Site;
use crate::{Call, FileId, Graph, Link, SymbolId};

/// What resolving has worked out so far.
pub(crate) struct Memory {
    by_name: by_name::Memory,
}

impl Memory {
    pub fn new(files: usize) -> Self {
        Self { by_name: by_name::Memory::new(files) }
    }
}

impl Graph<'_> {
    fn calls_where(&self, file: FileId, is_wanted: impl Fn(&Site) -> bool) -> Vec<Call> {
        let sites = (0..).zip(&self.body(file).sites).filter(|(_, site)| is_wanted(site));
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
            by_name::targets(self, file, site).into_iter().map(call)
        };
        sites.flat_map(calls).collect()
    }

    /// Every call of a symbol, guesses included, in order.
    pub fn callers(&self, callee: SymbolId) -> Vec<Call> {
        let name = &self.symbol(callee).name;
        let files: Vec<_> = self.files_using(name).collect();
        let calls = files
            .into_par_iter()
            .flat_map_iter(|file| self.calls_where(file, |site| site.name == *name));
        calls.filter(|call| call.callee == callee).collect()
    }

    /// The calls that a symbol makes itself, guesses included, in order.
    pub fn callees(&self, caller: SymbolId) -> Vec<Call> {
        self.calls_where(caller.file, |site| site.caller == caller.index)
    }

    /// Every call in a file, guesses included, in order.
    pub fn calls_in(&self, file: FileId) -> Vec<Call> {
        self.calls_where(file, |_| true)
    }

    /// The types that a type extends, embeds or implements directly.
    pub fn bases(&self, of: SymbolId) -> Vec<Link> {
        by_name::bases(self, of)
    }

    /// The types that have this one among their [`Self::bases`].
    pub fn subtypes(&self, base: SymbolId) -> Vec<Link> {
        let types =
            self.files_using(&self.symbol(base).name).flat_map(|file| self.symbols_in(file));
        let link = |(id, _)| {
            self.bases(id)
                .into_iter()
                .find(|link| link.to == base)
                .map(|link| Link { to: id, ..link })
        };
        types.filter(|(_, symbol)| symbol.kind.is_type()).filter_map(link).collect()
    }

    /// The files of this repository that a file imports, each as its own symbol.
    pub fn imports(&self, file: FileId) -> Vec<Link> {
        by_name::imports(self, file)
    }

    /// What a dotted name such as `views.show` means at a line of a file.
    pub fn lookup(&self, file: FileId, line: u32, name: &str) -> Option<Link> {
        by_name::lookup(self, self.enclosing(file, line), name)
    }
}
