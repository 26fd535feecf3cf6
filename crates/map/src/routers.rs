//! Routers mounted in routers, and the full paths that follow from that.

use std::collections::HashSet;

use crate::frameworks::{Framework, Joining};
use crate::sources::{self, FileId, Sources};
use crate::{Map, Method, Route};

pub type RouterId = usize;

/// Routers mounted twice in routers mounted twice multiply, so each is listed this often at most.
const MAX_MOUNTS: usize = 64;
pub const MAX_PATH_BYTES: usize = 512;
/// How many routes one file may give.
pub const MAX_ROUTES: usize = 20_000;

#[derive(Clone)]
pub struct Endpoint {
    pub method: Method,
    pub path: String,
    pub file: FileId,
    pub line: usize,
    pub handler: Option<String>,
}

pub struct Mount {
    pub prefix: String,
    pub child: RouterId,
    /// The prefix takes the place of the child's own.
    pub overrides: bool,
}

pub struct Router {
    pub framework: &'static Framework,
    pub prefix: String,
    pub endpoints: Vec<Endpoint>,
    pub mounts: Vec<Mount>,
    /// It is only part of a route, and means nothing until it is mounted.
    pub is_fragment: bool,
    /// It stands for a router of which only the type is known.
    pub is_stand_in: bool,
    /// It was made below another router.
    pub is_group: bool,
}

impl Router {
    pub fn new(framework: &'static Framework, prefix: &str) -> Self {
        Self {
            framework,
            prefix: prefix.to_owned(),
            endpoints: Vec::new(),
            mounts: Vec::new(),
            is_fragment: false,
            is_stand_in: false,
            is_group: false,
        }
    }
}

/// Appends `path` to `prefix`, with one slash between them.
pub fn join(prefix: &str, path: &str) -> String {
    match path {
        "" => prefix.to_owned(),
        _ => format!("{}/{}", prefix.trim_end_matches('/'), path.trim_start_matches('/')),
    }
}

/// With a slash at the start and none at the end.
pub fn trimmed(path: &str) -> String {
    format!("/{}", path.trim_matches('/'))
}

/// Lists every endpoint under each way that leads to it from a router that nothing mounts.
pub fn link(routers: &[Router], sources: &Sources<'_>, map: &mut Map) {
    let mut is_mounted = vec![false; routers.len()];
    for mount in routers.iter().flat_map(|router| &router.mounts) {
        is_mounted[mount.child] = true;
    }
    let mut linker = Linker {
        routers,
        sources,
        map,
        visits: vec![0; routers.len()],
        is_open: vec![false; routers.len()],
        listed: vec![0; sources.files.len()],
        cut: HashSet::new(),
    };
    let whole = || (0..routers.len()).filter(|&id| !routers[id].is_fragment);
    whole().filter(|&id| !is_mounted[id]).for_each(|root| linker.list(root));
    // What is left is mounted only in a cycle, or in a fragment.
    for id in whole() {
        if linker.visits[id] == 0 {
            linker.list(id);
        }
    }
}

struct Linker<'a> {
    routers: &'a [Router],
    sources: &'a Sources<'a>,
    map: &'a mut Map,
    visits: Vec<usize>,
    is_open: Vec<bool>,
    /// The number of routes so far, by file.
    listed: Vec<usize>,
    cut: HashSet<FileId>,
}

enum Step {
    Enter(RouterId, String),
    Leave(RouterId),
}

impl Linker<'_> {
    fn list(&mut self, root: RouterId) {
        let mut steps = vec![Step::Enter(root, join("/", &self.routers[root].prefix))];
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(id) => self.is_open[id] = false,
                Step::Enter(id, _) if self.is_open[id] => {}
                Step::Enter(id, prefix) => self.enter(id, &prefix, &mut steps),
            }
        }
    }

    fn cut_short(&mut self, file: FileId) {
        if self.cut.insert(file) {
            let message =
                "partly skipped: its routes are too many, or mounted too often or too deep";
            self.map.findings.push(sources::incomplete(self.sources.files[file].path, message));
        }
    }

    fn enter(&mut self, id: RouterId, prefix: &str, steps: &mut Vec<Step>) {
        let router = &self.routers[id];
        self.visits[id] += 1;
        if self.visits[id] > MAX_MOUNTS || prefix.len() > MAX_PATH_BYTES {
            router.endpoints.first().into_iter().for_each(|endpoint| self.cut_short(endpoint.file));
            return;
        }
        let extend = |prefix: &str, path: &str| match router.framework.joining {
            Joining::Verbatim if !prefix.ends_with('/') => format!("{prefix}{path}"),
            _ => join(prefix, path),
        };
        for endpoint in &router.endpoints {
            self.listed[endpoint.file] += 1;
            if self.listed[endpoint.file] > MAX_ROUTES {
                self.cut_short(endpoint.file);
                break;
            }
            let path = extend(prefix, &endpoint.path);
            let is_trimmed = router.framework.joining == Joining::Trimmed;
            self.map.routes.push(Route {
                method: endpoint.method,
                path: if is_trimmed { trimmed(&path) } else { path },
                file: self.sources.files[endpoint.file].path.to_owned(),
                line: endpoint.line,
                handler: endpoint.handler.clone(),
                framework: router.framework.id,
            });
        }
        self.is_open[id] = true;
        steps.push(Step::Leave(id));
        for mount in router.mounts.iter().rev() {
            let own = if mount.overrides { "" } else { &self.routers[mount.child].prefix };
            steps.push(Step::Enter(mount.child, extend(&extend(prefix, &mount.prefix), own)));
        }
    }
}
