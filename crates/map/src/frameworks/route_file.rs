//! What the readers of Rails' and Laravel's route files share: the output, and a budget.

use std::collections::BTreeSet;

use crate::code::Expr;
use crate::lower::MAX_DEPTH;
use crate::routers::{MAX_PATH_BYTES, MAX_ROUTES, trimmed};
use crate::sources::{self, FileId, Sources};
use crate::{Map, Method, Route};

/// A file's routes may take this many steps, and one more for each of its bytes.
const BASE_STEPS: usize = 20_000;

pub(super) struct RouteFiles<'a> {
    pub sources: &'a Sources<'a>,
    /// The files being read, the innermost last.
    open: Vec<FileId>,
    framework: &'static str,
    routes: Vec<Route>,
    /// By file, as is `added`.
    steps: Vec<usize>,
    added: Vec<usize>,
    depth: usize,
    abandoned: BTreeSet<FileId>,
}

impl<'a> RouteFiles<'a> {
    pub fn new(sources: &'a Sources<'a>, framework: &'static str) -> Self {
        let steps = vec![0; sources.files.len()];
        Self {
            sources,
            open: Vec::new(),
            framework,
            routes: Vec::new(),
            added: steps.clone(),
            steps,
            depth: 0,
            abandoned: BTreeSet::new(),
        }
    }

    pub fn current_path(&self) -> &'a str {
        self.open.last().map_or("", |&file| self.sources.files[file].path)
    }

    pub fn was_read(&self, file: FileId) -> bool {
        self.steps[file] > 0
    }

    /// The code of `file`, unless it is being read already. [`Self::close`] must follow.
    pub fn open(&mut self, file: FileId) -> Option<&'a [Expr]> {
        if self.open.contains(&file) {
            return None;
        }
        let program = self.sources.program(file);
        self.open.push(file);
        self.steps[file] += program.bytes / 32;
        Some(if self.spend() { &program.body } else { &[] })
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    /// Charges a step to the current file. False once that file has had its share.
    pub fn spend(&mut self) -> bool {
        let Some(&file) = self.open.last() else { return false };
        self.steps[file] += 1;
        let is_allowed = self.steps[file] <= BASE_STEPS + self.sources.program(file).bytes
            && self.depth < MAX_DEPTH
            && self.added[file] < MAX_ROUTES;
        if !is_allowed {
            self.abandoned.insert(file);
        }
        is_allowed
    }

    /// Goes one level deeper below `prefix`, if the limits allow. [`Self::ascend`] must follow.
    pub fn descend(&mut self, prefix: &str) -> bool {
        let is_allowed = self.spend() && prefix.len() <= MAX_PATH_BYTES;
        self.depth += usize::from(is_allowed);
        is_allowed
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn add(&mut self, method: Method, path: &str, handler: Option<String>, line: usize) {
        if self.spend() && path.len() + handler.as_ref().map_or(0, String::len) <= MAX_PATH_BYTES {
            self.open.last().into_iter().for_each(|&file| self.added[file] += 1);
            let file = self.current_path().to_owned();
            self.routes.push(Route {
                method,
                path: trimmed(path),
                file,
                line,
                handler,
                framework: self.framework,
            });
        }
    }

    pub fn finish(self, map: &mut Map) {
        map.routes.extend(self.routes);
        map.findings.extend(
            self.abandoned.iter().map(|&file| sources::too_involved(self.sources.files[file].path)),
        );
    }
}
