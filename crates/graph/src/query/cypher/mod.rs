//! `query`: runs the Cypher that `baba_cypher` parses.

mod expression;
mod function;
mod matching;
mod plan;
mod projection;
mod table;
mod value;
mod view;

use std::cell::{self, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use baba_cypher::Error;
use baba_cypher::ast::Query;
use regex::Regex;

pub use self::table::{Cell, Schema, Table, schema};
use self::value::{Node, Value};
use self::view::View;
use super::{Page, QueryError};
use crate::Graph;

/// That one `WITH` or `RETURN` gives.
const MAX_ROWS: usize = 100_000;
/// Of the rows, groups and lists that a query keeps.
const MAX_KEPT_BYTES: usize = 256 << 20;
/// The clock is read once in so many steps.
const STEPS_PER_LOOK: u32 = 64;

#[derive(Debug, Clone, Copy)]
pub struct CypherOptions {
    /// Guessed edges are in the graph too.
    pub guesses: bool,
    pub time: Duration,
    pub page: Page,
}

/// One query under way. Its tables are keyed by places in the query's text.
struct Run<'q> {
    view: View<'q>,
    started: Instant,
    time: Duration,
    steps: cell::Cell<u32>,
    kept: cell::Cell<usize>,
    plans: RefCell<BTreeMap<usize, Rc<[plan::Step<'q>]>>>,
    scans: RefCell<BTreeMap<usize, Rc<[Node]>>>,
    /// The aggregates of the group whose row is being made.
    totals: RefCell<BTreeMap<usize, Value>>,
    regexes: RefCell<BTreeMap<String, Regex>>,
}

impl<'q> Run<'q> {
    fn tick(&self, at: usize) -> Result<(), Error> {
        self.steps.set((self.steps.get() + 1) % STEPS_PER_LOOK);
        if self.steps.get() == 0 && self.started.elapsed() > self.time {
            let message = format!(
                "stopped here after {:?}: start from a name or a file, and join patterns by a variable",
                self.time
            );
            return Err(Error::new(at, message));
        }
        Ok(())
    }

    fn keep<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
        at: usize,
    ) -> Result<(), Error> {
        self.kept.set(self.kept.get() + values.into_iter().map(Value::weight).sum::<usize>());
        if self.kept.get() > MAX_KEPT_BYTES {
            return Err(Error::new(
                at,
                format!("this needs over {} MB: narrow the pattern", MAX_KEPT_BYTES >> 20),
            ));
        }
        Ok(())
    }

    fn release<'v>(&self, values: impl Iterator<Item = &'v Value>) {
        self.kept.set(self.kept.get().saturating_sub(values.map(Value::weight).sum()));
    }

    fn table(&self, query: &'q Query, page: Page) -> Result<Table, Error> {
        let mut all: Vec<Vec<_>> = Vec::new();
        let mut seen = BTreeSet::new();
        for branch in &query.branches {
            let rows =
                branch.iter().try_fold(vec![Vec::new()], |rows, stage| self.stage(stage, rows))?;
            let rows =
                rows.into_iter().map(|row| row.into_iter().map(|(_, value)| value).collect());
            all.extend(
                rows.filter(|row: &Vec<_>| query.keeps_duplicates || seen.insert(row.clone())),
            );
            if all.len() > MAX_ROWS {
                return Err(projection::too_many_rows(branch.last().map_or(0, |stage| stage.at)));
            }
        }
        let (rows, extent) = page.cut(all);
        let cells =
            |row: &Vec<Value>| row.iter().map(|value| Cell::of(&self.view, value)).collect();
        let first = query.branches.first().and_then(|branch| branch.last());
        let columns = first.iter().flat_map(|stage| &stage.columns).map(|(name, _)| name.clone());
        Ok(Table { columns: columns.collect(), rows: rows.iter().map(cells).collect(), extent })
    }
}

pub fn cypher(graph: &Graph<'_>, text: &str, options: CypherOptions) -> Result<Table, QueryError> {
    let explain = |error: Error| QueryError::Cypher(error.render(text));
    let query = baba_cypher::parse(text).map_err(explain)?;
    let run = Run {
        view: View::new(graph, options.guesses),
        started: Instant::now(),
        time: options.time,
        steps: Default::default(),
        kept: Default::default(),
        plans: Default::default(),
        scans: Default::default(),
        totals: Default::default(),
        regexes: Default::default(),
    };
    run.table(&query, options.page).map_err(explain)
}
