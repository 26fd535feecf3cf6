//! An expression's value in a row. Null spreads, as in SQL.

use std::cmp::Ordering;

use baba_cypher::Error;
use baba_cypher::ast::{Expr, Kind, Logic, Operator};
use regex::RegexBuilder;

use super::Run;
use super::matching::{ENOUGH, Row, get};
use super::value::Value;

/// For one string or list.
pub(super) const MAX_VALUE_BYTES: usize = 16 << 20;
const MAX_LIST_DEPTH: usize = 8;
const MAX_REGEX_BYTES: usize = 1 << 20;
const MAX_KEPT_REGEXES: usize = 32;

pub(super) fn too_large(at: usize) -> Error {
    let megabytes = MAX_VALUE_BYTES >> 20;
    Error::new(
        at,
        format!("a value may take {megabytes} MB and hold lists {MAX_LIST_DEPTH} deep at most"),
    )
}

pub(super) fn bounded(value: Value, at: usize) -> Result<Value, Error> {
    let fits = value.weight() <= MAX_VALUE_BYTES && value.depth() <= MAX_LIST_DEPTH;
    if fits { Ok(value) } else { Err(too_large(at)) }
}

fn truth_value(truth: Option<bool>) -> Value {
    truth.map_or(Value::Null, Value::Bool)
}

pub(super) fn arithmetic(
    operator: Operator,
    left: &Value,
    right: &Value,
    at: usize,
) -> Result<Value, Error> {
    let items = |value: &Value| match value {
        Value::List(items) => items.to_vec(),
        other => vec![other.clone()],
    };
    let result = match (operator, left, right) {
        (Operator::Add, Value::List(_), _) | (Operator::Add, _, Value::List(_)) => {
            return bounded(Value::List([items(left), items(right)].concat().into()), at);
        }
        (Operator::Add, Value::Text(_), _) | (Operator::Add, _, Value::Text(_))
            if let (Some(a), Some(b)) =
                (super::function::spelt(left), super::function::spelt(right)) =>
        {
            return bounded(Value::text(&(a + &b)), at);
        }
        (_, Value::Integer(a), Value::Integer(b)) => match operator {
            Operator::Add => a.checked_add(*b),
            Operator::Subtract => a.checked_sub(*b),
            Operator::Multiply => a.checked_mul(*b),
            Operator::Divide => a.checked_div(*b),
            _ => a.checked_rem(*b),
        }
        .map(Value::Integer),
        _ => {
            let (Some(a), Some(b)) = (left.number(), right.number()) else {
                let (left, right) = (left.class().1, right.class().1);
                return Err(Error::new(
                    at,
                    format!("this needs numbers, and got {left} and {right}"),
                ));
            };
            let number = match operator {
                Operator::Add => a + b,
                Operator::Subtract => a - b,
                Operator::Multiply => a * b,
                Operator::Divide => a / b,
                _ => a % b,
            };
            number.is_finite().then_some(Value::Float(number))
        }
    };
    result.ok_or_else(|| Error::new(at, "this divides by zero, or gives too large a number"))
}

impl<'q> Run<'q> {
    pub(super) fn truth(
        &self,
        condition: &'q Expr,
        row: &mut Row<'q>,
    ) -> Result<Option<bool>, Error> {
        match self.evaluate(condition, row)? {
            Value::Bool(truth) => Ok(Some(truth)),
            Value::Null => Ok(None),
            other => Err(Error::new(
                condition.at,
                format!("this is {}, not true or false", other.class().1),
            )),
        }
    }

    /// Their weights are summed as they come, so that many large ones never exist at once.
    pub(super) fn evaluate_all(
        &self,
        all: impl IntoIterator<Item = &'q Expr>,
        row: &mut Row<'q>,
    ) -> Result<Vec<Value>, Error> {
        let mut weight = 0;
        let evaluate = |item: &'q Expr| {
            let value = self.evaluate(item, row)?;
            weight += value.weight();
            if weight > 4 * MAX_VALUE_BYTES { Err(too_large(item.at)) } else { Ok(value) }
        };
        all.into_iter().map(evaluate).collect()
    }

    pub(super) fn evaluate(&self, expression: &'q Expr, row: &mut Row<'q>) -> Result<Value, Error> {
        let at = expression.at;
        self.tick(at)?;
        Ok(match &expression.kind {
            Kind::Null => Value::Null,
            Kind::Bool(truth) => Value::Bool(*truth),
            Kind::Integer(number) => Value::Integer(*number),
            Kind::Float(number) => Value::Float(*number),
            Kind::Text(text) => Value::text(text),
            Kind::List(items) => bounded(Value::List(self.evaluate_all(items, row)?.into()), at)?,
            Kind::Variable(name) => get(row, name).cloned().unwrap_or(Value::Null),
            Kind::Property(of, property) => {
                let of = self.evaluate(of, row)?;
                let lacks =
                    || Error::new(at, format!("this is {}, which has no properties", of.class().1));
                self.view.property(&of, *property).ok_or_else(lacks)?
            }
            Kind::HasLabels(of, labels) => match self.evaluate(of, row)? {
                Value::Node(node) => Value::Bool(self.view.has_labels(node, labels)),
                Value::Null => Value::Null,
                other => {
                    return Err(Error::new(
                        at,
                        format!("this is {}, which has no labels", other.class().1),
                    ));
                }
            },
            Kind::IsNull(of) => Value::Bool(self.evaluate(of, row)?.is_null()),
            Kind::Not(of) => truth_value(self.truth(of, row)?.map(|truth| !truth)),
            Kind::Logic(logic, all) => truth_value(self.logic(*logic, all, row)?),
            Kind::Binary(operator, sides) => {
                let left = self.evaluate(&sides[0], row)?;
                self.binary(*operator, &left, &self.evaluate(&sides[1], row)?, at)?
            }
            Kind::Call(function, arguments) => {
                self.call(*function, &self.evaluate_all(arguments, row)?, at)?
            }
            Kind::Aggregate { .. } => self.totals.borrow().get(&at).cloned().unwrap_or(Value::Null),
            Kind::Case { subject, arms, otherwise } => {
                let subject =
                    subject.as_ref().map(|subject| self.evaluate(subject, row)).transpose()?;
                for [condition, result] in arms {
                    let applies = match &subject {
                        Some(subject) => {
                            !subject.is_null() && *subject == self.evaluate(condition, row)?
                        }
                        None => self.truth(condition, row)? == Some(true),
                    };
                    if applies {
                        return self.evaluate(result, row);
                    }
                }
                otherwise.as_ref().map_or(Ok(Value::Null), |result| self.evaluate(result, row))?
            }
            Kind::Exists(pattern) => {
                Value::Bool(self.matches(pattern, row, &mut |_| ENOUGH)?.is_break())
            }
        })
    }

    fn logic(
        &self,
        logic: Logic,
        all: &'q [Expr],
        row: &mut Row<'q>,
    ) -> Result<Option<bool>, Error> {
        let mut result = Some(logic == Logic::And);
        for operand in all {
            result = match (logic, self.truth(operand, row)?) {
                (Logic::And, Some(false)) => return Ok(Some(false)),
                (Logic::Or, Some(true)) => return Ok(Some(true)),
                (Logic::Xor, Some(truth)) => result.map(|so_far| so_far != truth),
                (_, truth) => truth.and(result),
            };
        }
        Ok(result)
    }

    fn binary(
        &self,
        operator: Operator,
        left: &Value,
        right: &Value,
        at: usize,
    ) -> Result<Value, Error> {
        use Operator::*;
        let compare = |holds: fn(Ordering) -> bool| {
            truth_value((left.class() == right.class()).then(|| holds(left.cmp(right))))
        };
        Ok(match (operator, left, right) {
            (_, Value::Null, _) | (_, _, Value::Null) => Value::Null,
            (Equal, ..) => Value::Bool(left == right),
            (NotEqual, ..) => Value::Bool(left != right),
            (Less, ..) => compare(Ordering::is_lt),
            (LessOrEqual, ..) => compare(Ordering::is_le),
            (Greater, ..) => compare(Ordering::is_gt),
            (GreaterOrEqual, ..) => compare(Ordering::is_ge),
            (In, _, Value::List(items)) if items.contains(left) => Value::Bool(true),
            (In, _, Value::List(items)) => {
                truth_value((!items.contains(&Value::Null)).then_some(false))
            }
            (In, ..) => {
                return Err(Error::new(
                    at,
                    format!("IN needs a list, and got {}", right.class().1),
                ));
            }
            (Index, Value::List(items), Value::Integer(index)) => {
                let index = if *index < 0 { index + items.len() as i64 } else { *index };
                usize::try_from(index)
                    .ok()
                    .and_then(|index| items.get(index))
                    .cloned()
                    .unwrap_or(Value::Null)
            }
            (Index, ..) => return Err(Error::new(at, "`[…]` needs a list and a whole number")),
            (Contains, Value::Text(text), Value::Text(part)) => Value::Bool(text.contains(&**part)),
            (StartsWith, Value::Text(text), Value::Text(part)) => {
                Value::Bool(text.starts_with(&**part))
            }
            (EndsWith, Value::Text(text), Value::Text(part)) => {
                Value::Bool(text.ends_with(&**part))
            }
            (Matches, Value::Text(text), Value::Text(pattern)) => {
                Value::Bool(self.is_match(text, pattern, at)?)
            }
            (Contains | StartsWith | EndsWith | Matches, ..) => Value::Null,
            (Add | Subtract | Multiply | Divide | Remainder, ..) => {
                arithmetic(operator, left, right, at)?
            }
        })
    }

    /// The whole text must match.
    fn is_match(&self, text: &str, pattern: &str, at: usize) -> Result<bool, Error> {
        if pattern.len().max(text.len()) > baba_cypher::MAX_BYTES {
            return Err(Error::new(
                at,
                format!("`=~` takes strings of {} bytes at most", baba_cypher::MAX_BYTES),
            ));
        }
        let mut regexes = self.regexes.borrow_mut();
        if let Some(regex) = regexes.get(pattern) {
            return Ok(regex.is_match(text));
        }
        let regex =
            RegexBuilder::new(&format!("^(?:{pattern})$")).size_limit(MAX_REGEX_BYTES).build();
        let regex = regex.map_err(|error| {
            let said = error.to_string();
            let cause = said.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::new(at, format!("this regex is not valid: {cause}"))
        })?;
        if regexes.len() >= MAX_KEPT_REGEXES {
            regexes.clear();
        }
        Ok(regexes.entry(pattern.to_owned()).or_insert(regex).is_match(text))
    }
}
