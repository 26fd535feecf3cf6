//! The routes, models and controllers of a repository, confirmed in the syntax tree.
//!
//! A text scan picks the files that can matter ([`sources`]). Each is parsed and reduced to one
//! small language ([`code`], [`lower`]). [`machine`] follows values through that code, across
//! files, and hands calls on library objects to [`frameworks`], which build a graph of
//! [`routers`]. None of the repository's code is ever run.

mod code;
mod entry;
mod frameworks;
mod imports;
mod lower;
mod machine;
mod models;
mod outline;
mod routers;
mod sources;

use baba_profile::{Profile, Project};
use baba_repo::{Finding, Snapshot};
use serde::Serialize;

pub use crate::imports::javascript::{Aliases, by_usual_alias, script_at};
pub use crate::imports::packages::{Package, Packages};
pub use entry::{Controller, Method, Model, Route};

use crate::sources::Sources;

/// Holds the deepest code that [`lower`] and [`machine`] accept, in a debug build too.
const STACK_BYTES: usize = 48 << 20;
const MAX_THREADS: usize = 8;

/// A project, as its manifest describes it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct App {
    /// `""` is the root.
    pub dir: String,
    /// The name of the package, module or crate.
    pub name: Option<String>,
    pub frameworks: Vec<&'static str>,
}

/// Every list is sorted and has no duplicates.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Map {
    pub routes: Vec<Route>,
    pub models: Vec<Model>,
    pub controllers: Vec<Controller>,
    /// The files that were skipped, and why.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

impl Map {
    pub fn of(snapshot: &Snapshot, apps: &[App]) -> Map {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads().min(MAX_THREADS))
            .stack_size(STACK_BYTES)
            .build();
        match pool {
            Ok(pool) => pool.install(|| Self::draw(snapshot, apps)),
            Err(error) => {
                let message = format!("routes and models are not mapped: {error}");
                let remediation = "Raise the limit on threads or memory.";
                let finding = Finding::warning("unmapped", ".", &message, remediation);
                Self { findings: vec![finding], ..Self::default() }
            }
        }
    }

    pub fn of_profile(snapshot: &Snapshot, profile: &Profile) -> Map {
        let app = |project: &Project| App {
            dir: project.dir.clone(),
            name: project.name.clone(),
            frameworks: project
                .libraries
                .iter()
                .filter(|l| l.kind.is_framework())
                .map(|l| l.id)
                .collect(),
        };
        Self::of(snapshot, &profile.projects.iter().map(app).collect::<Vec<_>>())
    }

    fn draw(snapshot: &Snapshot, apps: &[App]) -> Self {
        let sources = Sources::scan(snapshot, apps);
        let mut map = machine::run(&sources);
        map.findings.extend(sources.findings());
        map.sort();
        map
    }

    fn sort(&mut self) {
        fn order(route: &Route) -> (&str, Method, &str, usize, Option<&str>) {
            (&route.path, route.method, &route.file, route.line, route.handler.as_deref())
        }
        self.routes.sort_by(|a, b| order(a).cmp(&order(b)));
        self.routes.dedup_by(|a, b| (&a.path, a.method, &a.file) == (&b.path, b.method, &b.file));
        self.models.sort_by(|a, b| (&a.file, a.line, &a.name).cmp(&(&b.file, b.line, &b.name)));
        self.models.dedup_by(|a, b| (&a.file, &a.name) == (&b.file, &b.name));
        let place = |it: &Controller| (it.file.clone(), it.line, it.name.clone());
        self.controllers.sort_by_cached_key(place);
        self.controllers.dedup();
        self.findings.sort();
        self.findings.dedup();
    }
}
