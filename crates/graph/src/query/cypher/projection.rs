//! `WITH` and `RETURN`: grouping, `DISTINCT`, order and limits. Only here are rows kept.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use baba_cypher::ast::{Expr, Kind, Operator, Stage};
use baba_cypher::{Aggregate, Error};

use super::expression::{arithmetic, bounded};
use super::matching::{ENOUGH, Flow, MORE, Row, each};
use super::value::Value;
use super::{MAX_ROWS, Run};

pub(super) fn too_many_rows(at: usize) -> Error {
    Error::new(
        at,
        format!("this has over {MAX_ROWS} rows: narrow the pattern, aggregate, or add a LIMIT"),
    )
}

/// One aggregate of one group.
#[derive(Default, Clone)]
struct Total {
    count: i64,
    /// The sum, or the least or greatest so far.
    value: Option<Value>,
    items: Vec<Value>,
    seen: BTreeSet<Value>,
}

struct Group<'q> {
    /// Its first row stands for all.
    row: Row<'q>,
    totals: Vec<Total>,
}

struct Output<'q> {
    stage: &'q Stage,
    /// Each with its keys for `ORDER BY`.
    rows: Vec<(Vec<Value>, Vec<Value>)>,
    seen: BTreeSet<Vec<Value>>,
}

impl<'q> Output<'q> {
    fn wanted(&self) -> usize {
        self.stage.limit.map_or(usize::MAX, |limit| limit.saturating_add(self.stage.skip))
    }

    fn add(&mut self, run: &Run<'q>, row: &mut Row<'q>) -> Flow {
        let stage = self.stage;
        let values = run.evaluate_all(stage.columns.iter().map(|(_, value)| value), row)?;
        if stage.is_distinct {
            if !self.seen.insert(values.clone()) {
                return MORE;
            }
            run.keep(&values, stage.at)?;
        }
        let length = row.len();
        row.extend(stage.columns.iter().map(|(name, _)| name.as_str()).zip(values.iter().cloned()));
        let keys = run.evaluate_all(stage.order.iter().map(|(key, _)| key), row)?;
        row.truncate(length);
        run.keep(values.iter().chain(&keys), stage.at)?;
        self.rows.push((values, keys));
        if stage.order.is_empty() && self.rows.len() >= self.wanted() {
            return ENOUGH;
        }
        if self.rows.len() >= self.wanted().saturating_mul(2).max(1000) {
            self.trim(run);
        }
        if self.rows.len() > MAX_ROWS { Err(too_many_rows(stage.at)) } else { MORE }
    }

    /// Sorts, and drops what is past the limit.
    fn trim(&mut self, run: &Run<'q>) {
        let order = &self.stage.order;
        self.rows.sort_by(|(_, a), (_, b)| {
            let keys = a.iter().zip(b).zip(order);
            let mut orders =
                keys.map(|((a, b), (_, descends))| if *descends { b.cmp(a) } else { a.cmp(b) });
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        for (values, keys) in self.rows.drain(self.wanted().min(self.rows.len())..) {
            run.release(values.iter().chain(&keys));
        }
    }
}

impl<'q> Run<'q> {
    pub(super) fn stage(
        &self,
        stage: &'q Stage,
        input: Vec<Row<'q>>,
    ) -> Result<Vec<Row<'q>>, Error> {
        let mut output = Output { stage, rows: Vec::new(), seen: BTreeSet::new() };
        let columns = || stage.columns.iter().map(|(_, value)| value);
        let all = columns().chain(stage.order.iter().map(|(key, _)| key));
        let aggregates: Vec<_> = all.flat_map(Expr::aggregates).collect();
        if aggregates.is_empty() {
            let _ = each(input, |mut row| {
                self.rows(&stage.sources, &mut row, &mut |row| output.add(self, row))
            })?;
        } else {
            let keys: Vec<_> = columns().filter(|value| value.aggregates().is_empty()).collect();
            let _ = each(self.groups(stage, input, &keys, &aggregates)?, |mut group| {
                for (aggregate, total) in aggregates.iter().zip(group.totals) {
                    self.totals.borrow_mut().insert(aggregate.at, finish(aggregate, total)?);
                }
                output.add(self, &mut group.row)
            })?;
        }
        output.trim(self);
        let mut rows = Vec::new();
        for (values, _) in output.rows.into_iter().skip(stage.skip) {
            let mut row = stage.columns.iter().map(|(name, _)| name.as_str()).zip(values).collect();
            if stage.filter.as_ref().map_or(Ok(Some(true)), |test| self.truth(test, &mut row))?
                == Some(true)
            {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    /// In the order of their keys.
    fn groups(
        &self,
        stage: &'q Stage,
        input: Vec<Row<'q>>,
        keys: &[&'q Expr],
        aggregates: &[&'q Expr],
    ) -> Result<Vec<Group<'q>>, Error> {
        let group = |row| Group { row, totals: vec![Total::default(); aggregates.len()] };
        let mut groups = BTreeMap::new();
        let mut add = |row: &mut Row<'q>| {
            let key = self.evaluate_all(keys.iter().copied(), row)?;
            if !groups.contains_key(&key) {
                self.keep(key.iter().chain(row.iter().map(|(_, value)| value)), stage.at)?;
                self.keep(std::iter::repeat_n(&Value::Null, 3 * aggregates.len()), stage.at)?;
            }
            let totals = &mut groups.entry(key).or_insert_with(|| group(row.clone())).totals;
            for (aggregate, total) in aggregates.iter().zip(totals) {
                self.accumulate(aggregate, total, row)?;
            }
            MORE
        };
        let _ = each(input, |mut row| self.rows(&stage.sources, &mut row, &mut add))?;
        if groups.is_empty() && keys.is_empty() {
            return Ok(vec![group(Row::new())]);
        }
        Ok(groups.into_values().collect())
    }

    fn accumulate(
        &self,
        aggregate: &'q Expr,
        total: &mut Total,
        row: &mut Row<'q>,
    ) -> Result<(), Error> {
        let Kind::Aggregate { function, is_distinct, of } = &aggregate.kind else { return Ok(()) };
        let (value, at) = (self.evaluate(of, row)?, aggregate.at);
        if value.is_null() || *is_distinct && !total.seen.insert(value.clone()) {
            return Ok(());
        }
        let is_first_extreme =
            matches!(function, Aggregate::Min | Aggregate::Max) && total.count == 0;
        if *is_distinct || *function == Aggregate::Collect || is_first_extreme {
            self.keep([&value], at)?;
        }
        total.count += 1;
        total.value = match (function, total.value.take()) {
            (Aggregate::Count, _) => None,
            (Aggregate::Collect, _) => {
                total.items.push(value);
                None
            }
            (Aggregate::Sum | Aggregate::Avg, _) if value.number().is_none() => {
                return Err(Error::new(
                    at,
                    format!("{} needs numbers, and got {}", function.name(), value.class().1),
                ));
            }
            (_, None) => Some(value),
            (Aggregate::Min, Some(least)) => Some(least.min(value)),
            (Aggregate::Max, Some(most)) => Some(most.max(value)),
            (_, Some(sum)) => Some(arithmetic(Operator::Add, &sum, &value, at)?),
        };
        Ok(())
    }
}

fn finish(aggregate: &Expr, Total { count, value, items, .. }: Total) -> Result<Value, Error> {
    let Kind::Aggregate { function, .. } = aggregate.kind else { return Ok(Value::Null) };
    Ok(match function {
        Aggregate::Count => Value::Integer(count),
        Aggregate::Collect => bounded(Value::List(items.into()), aggregate.at)?,
        Aggregate::Sum => value.unwrap_or(Value::Integer(0)),
        Aggregate::Avg => value
            .and_then(|sum| sum.number())
            .map_or(Value::Null, |sum| Value::Float(sum / count as f64)),
        Aggregate::Min | Aggregate::Max => value.unwrap_or(Value::Null),
    })
}
