//! The packages of a repository, by the name that imports use.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use baba_repo::path;

pub struct Package<T> {
    pub dir: String,
    pub detail: T,
}

/// Two workspaces in one repository, or a copy of one, may use the same names.
pub struct Packages<T>(HashMap<String, Vec<Package<T>>>);

impl<T> FromIterator<(String, Package<T>)> for Packages<T> {
    fn from_iter<I: IntoIterator<Item = (String, Package<T>)>>(all: I) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        all.into_iter().for_each(|(name, package)| by_name.entry(name).or_default().push(package));
        Self(by_name)
    }
}

impl Packages<()> {
    /// Python projects, by each top-level module or package among the paths `under` their folders.
    pub fn of_python<'a, Paths: Iterator<Item = &'a str>>(
        projects: impl Iterator<Item = &'a str>,
        under: impl Fn(&str) -> Paths,
    ) -> Self {
        let offered = |dir: &'a str| {
            let inside = under(dir).filter_map(|file| path::strip(file, dir));
            let inside = inside.flat_map(|rest| [Some(rest), rest.strip_prefix("src/")]);
            let names: BTreeSet<_> =
                inside.filter_map(|rest| rest?.split(['/', '.']).next()).collect();
            names
                .into_iter()
                .map(|name| (name.to_owned(), Package { dir: dir.to_owned(), detail: () }))
        };
        projects.flat_map(offered).collect()
    }
}

impl<T> Packages<T> {
    /// The nearest to the file `from` first.
    pub fn named(&self, name: &str, from: &str) -> Vec<&Package<T>> {
        let mut all: Vec<_> = self.0.get(name).into_iter().flatten().collect();
        all.sort_by_cached_key(|package| {
            Reverse(path::shared_depth(&package.dir, path::parent(from)))
        });
        all
    }

    /// Those whose name an import's path starts with, the longest first, each with the rest of it.
    pub fn starting<'a>(
        &'a self,
        specifier: &'a str,
        from: &'a str,
    ) -> impl Iterator<Item = (&'a Package<T>, &'a str)> {
        path::ancestors(specifier).filter(|name| !name.is_empty()).flat_map(move |name| {
            let rest = path::strip(specifier, name).unwrap_or_default();
            self.named(name, from).into_iter().map(move |package| (package, rest))
        })
    }
}
