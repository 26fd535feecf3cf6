//! What grammar alone does not catch: unbound variables, misplaced aggregates, unequal columns.

use crate::Error;
use crate::ast::{Expr, Kind, Match, Query, Source, Stage};

pub(crate) fn query(query: &mut Query) -> Result<(), Error> {
    let mut first_columns = None;
    for branch in &mut query.branches {
        let (mut scope, mut at) = (Vec::new(), 0);
        for next in branch {
            (scope, at) = (stage(next, scope)?, next.at);
        }
        let wanted = first_columns.get_or_insert_with(|| scope.clone());
        if wanted.len() != scope.len() {
            let message = format!(
                "each side of UNION must return as many columns as the first: {}",
                wanted.join(", ")
            );
            return Err(Error::new(at, message));
        }
    }
    Ok(())
}

/// Returns the variables that it passes on.
fn stage(stage: &mut Stage, mut scope: Vec<String>) -> Result<Vec<String>, Error> {
    for source in &stage.sources {
        match source {
            Source::Match { pattern: own, .. } => pattern(own, &mut scope)?,
            Source::Unwind { list, variable } => {
                expression(list, &scope, false)?;
                if scope.contains(variable) {
                    return Err(Error::new(list.at, format!("`{variable}` is already in use")));
                }
                scope.push(variable.clone());
            }
        }
    }
    if stage.keeps_all {
        let column = |name: &String| {
            (name.clone(), Expr { at: stage.at, kind: Kind::Variable(name.clone()) })
        };
        stage.columns.splice(..0, scope.iter().filter(|name| !name.starts_with(' ')).map(column));
        if stage.columns.is_empty() {
            return Err(Error::new(stage.at, "`*` needs a variable: name a node, as in `(f)`"));
        }
    }
    let mut names = Vec::new();
    for (name, value) in &stage.columns {
        expression(value, &scope, true)?;
        if names.contains(name) {
            return Err(Error::new(
                value.at,
                format!("two columns are called `{name}`: rename one with AS"),
            ));
        }
        names.push(name.clone());
    }
    let aggregates = stage.columns.iter().any(|(_, value)| !value.aggregates().is_empty());
    let both = [&scope[..], &names].concat();
    for (key, _) in &stage.order {
        expression(key, &both, aggregates)?;
        if key.variables().is_empty() && key.aggregates().is_empty() {
            let message =
                "a constant sorts nothing: repeat the column's expression, or use its name";
            return Err(Error::new(key.at, message));
        }
        key.aggregates().into_iter().try_for_each(|inner| expression(inner, &scope, true))?;
    }
    stage.filter.iter().try_for_each(|filter| expression(filter, &names, false))?;
    Ok(names)
}

fn pattern(pattern: &Match, scope: &mut Vec<String>) -> Result<(), Error> {
    for node in &pattern.nodes {
        if !scope.contains(&node.variable) {
            scope.push(node.variable.clone());
        }
    }
    for edge in &pattern.edges {
        if scope.contains(&edge.variable) {
            return Err(Error::new(edge.at, format!("`{}` is already in use", edge.variable)));
        }
        scope.push(edge.variable.clone());
    }
    pattern.conditions.iter().try_for_each(|condition| expression(condition, scope, false))
}

fn expression(value: &Expr, scope: &[String], may_aggregate: bool) -> Result<(), Error> {
    match &value.kind {
        Kind::Variable(name) if !scope.contains(name) => {
            let named = scope.iter().filter(|name| !name.starts_with(' ')).map(String::as_str);
            let known = named.collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() {
                "a string needs quotes".into()
            } else {
                format!("in scope: {known}")
            };
            Err(Error::new(value.at, format!("`{name}` is not defined here; {known}")))
        }
        Kind::Aggregate { function, .. } if !may_aggregate => Err(Error::new(
            value.at,
            format!(
                "{} can't be used here: make it a column of WITH, and use its name",
                function.name()
            ),
        )),
        Kind::Aggregate { of, .. } => expression(of, scope, false),
        Kind::Exists(own) => pattern(own, &mut scope.to_vec()),
        _ => value
            .children()
            .into_iter()
            .try_for_each(|child| expression(child, scope, may_aggregate)),
    }
}
