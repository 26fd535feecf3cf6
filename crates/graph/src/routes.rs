//! The routes that `detect` finds, tied to their handlers.

use baba_map::{Map, Method};
use baba_profile::Profile;
use baba_repo::{Ledger, Settings, path};

use crate::graph::cached;
use crate::index::Topic;
use crate::{Confidence, FileId, Graph, Kind, Link, SymbolId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// In upper case, or `ANY`.
    pub method: &'static str,
    pub path: String,
    pub file: String,
    pub line: u32,
    pub handler: Option<Link>,
}

/// A [`Route`] as it is stored.
type Mapped = (Method, String, String, u32, Option<Link>);

impl Graph<'_> {
    /// Mapped on first use, which costs about as much as `detect`.
    pub fn routes(&self) -> &[Route] {
        let route = |(method, path, file, line, handler): Mapped| Route {
            method: method.as_str(),
            path,
            file,
            line,
            handler,
        };
        cached::<Vec<_>>(&self.routes, || {
            self.derived(Topic::Routes, || self.map_routes()).into_iter().map(route).collect()
        })
    }

    fn map_routes(&self) -> Vec<Mapped> {
        // Settings and the ledger change only the commands of a profile.
        let profile = Profile::of(self.snapshot, &Settings::default(), &Ledger::default());
        let tied = |route: baba_map::Route| {
            let line = route.line as u32;
            let named = route.handler.as_deref().zip(self.file(&route.file));
            let handler = named.and_then(|(name, file)| self.handler(file, line, name));
            (route.method, route.path, route.file, line, handler)
        };
        Map::of_profile(self.snapshot, &profile).routes.into_iter().map(tied).collect()
    }

    /// `name` is in the framework's spelling: `Class.method`, `Class@method` or `folder/things#method`.
    fn handler(&self, file: FileId, line: u32, name: &str) -> Option<Link> {
        let likely = |to| Link { to, confidence: Confidence::Likely };
        if let Some((controller, action)) = name.split_once('#') {
            let ending = format!("/controllers/{controller}_controller.rb");
            return self
                .named(action)
                .into_iter()
                .find(|id| self.path(id.file).ends_with(&ending))
                .map(likely);
        }
        let name = name.replace('@', ".");
        let (holder, own) =
            name.rsplit_once('.').map_or((None, &*name), |(holder, own)| (Some(holder), own));
        let around = self.enclosing(file, line);
        if around.index != 0 && self.symbol(around).name == own {
            return Some(Link { to: around, confidence: Confidence::Exact });
        }
        let is_fact = |link: &Link| {
            link.confidence > Confidence::Guess && self.symbol(link.to).kind != Kind::Module
        };
        let find = |name: &str| {
            self.lookup(file, line, name)
                .filter(is_fact)
                .or_else(|| self.closest(file, name).map(likely))
        };
        // A class may inherit the method from its framework.
        find(&name).or_else(|| find(holder?).filter(|link| self.symbol(link.to).kind.is_type()))
    }

    /// The definition with this qualified name that alone shares the most folders with a file.
    fn closest(&self, file: FileId, name: &str) -> Option<SymbolId> {
        let mut all = self.named(name.rsplit('.').next()?);
        all.retain(|id| {
            let qualified = self.qualified_name(*id);
            self.family(id.file) == self.family(file)
                && !self.is_test_code(*id)
                && qualified
                    .strip_suffix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        });
        let folders = |file| path::parent(self.path(file)).split('/');
        let shared = |id: &SymbolId| {
            (
                id.file == file,
                folders(id.file).zip(folders(file)).take_while(|(a, b)| a == b).count(),
            )
        };
        let best = all.iter().map(shared).max()?;
        all.retain(|id| shared(id) == best);
        all.first().copied().filter(|_| all.len() == 1)
    }
}
