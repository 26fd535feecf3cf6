//! Expressions, from the loosest operator to the tightest.

use super::Parser;
use crate::ast::{Expr, Kind, Logic, Match, Operator};
use crate::{Aggregate, Error, Function, MAX_NESTING, Property, lexer};

const LOGIC: [(&str, Logic); 3] = [("OR", Logic::Or), ("XOR", Logic::Xor), ("AND", Logic::And)];

#[rustfmt::skip]
const LEVELS: [&[(&str, Operator)]; 3] = {
    use Operator::*;
    [
        &[
            ("=", Equal), ("<>", NotEqual), ("!=", NotEqual), ("<", Less), ("<=", LessOrEqual),
            (">", Greater), (">=", GreaterOrEqual), ("=~", Matches), ("IN", In),
            ("CONTAINS", Contains), ("STARTS WITH", StartsWith), ("ENDS WITH", EndsWith),
        ],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};

const PATH_FUNCTIONS: [&str; 4] = ["shortestpath", "allshortestpaths", "nodes", "relationships"];
const COMPREHENSIONS: [&str; 7] = ["all", "any", "none", "single", "reduce", "filter", "extract"];

fn binary(at: usize, operator: Operator, left: Expr, right: Expr) -> Expr {
    Expr { at, kind: Kind::Binary(operator, [left, right].into()) }
}

fn not(at: usize, kind: Kind) -> Kind {
    Kind::Not(Expr { at, kind }.into())
}

impl Parser<'_> {
    /// Each link of a chain such as `a + b + c` counts, since it too deepens the tree.
    fn deepen(&mut self) -> Result<(), Error> {
        self.nesting += 1;
        match self.nesting > MAX_NESTING {
            true => Err(self.error(format!("expressions may nest {MAX_NESTING} deep at most"))),
            false => Ok(()),
        }
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        let outer = self.nesting;
        self.deepen()?;
        let inner = read(self);
        self.nesting = outer;
        inner
    }

    pub(super) fn expression(&mut self) -> Result<Expr, Error> {
        self.nested(|parser| parser.logic(0))
    }

    fn logic(&mut self, level: usize) -> Result<Expr, Error> {
        let (at, outer) = (self.at(), self.nesting);
        let Some((word, logic)) = LOGIC.get(level) else {
            if self.eat("NOT") {
                return Ok(Expr {
                    at,
                    kind: Kind::Not(self.nested(|parser| parser.logic(level))?.into()),
                });
            }
            let comparison = self.operators(0);
            self.nesting = outer;
            return comparison;
        };
        let first = self.logic(level + 1)?;
        if !self.sees(0, word) {
            return Ok(first);
        }
        let mut all = vec![first];
        while self.eat(word) {
            all.push(self.logic(level + 1)?);
        }
        Ok(Expr { at, kind: Kind::Logic(*logic, all) })
    }

    fn operators(&mut self, level: usize) -> Result<Expr, Error> {
        let Some(operators) = LEVELS.get(level) else { return self.postfix() };
        let mut left = self.operators(level + 1)?;
        for links in 0.. {
            let at = self.at();
            let Some((_, operator)) = operators.iter().find(|(text, _)| self.eat(text)) else {
                break;
            };
            if level == 0 && links > 0 {
                return Err(Error::new(
                    at,
                    "chained comparisons are not supported: join them with AND",
                ));
            }
            self.deepen()?;
            left = binary(at, *operator, left, self.operators(level + 1)?);
        }
        let at = self.at();
        if level == 0 && self.eat("IS") {
            let (is_negated, kind) = (self.eat("NOT"), Kind::IsNull(left.into()));
            self.expect("NULL")?;
            return Ok(Expr { at, kind: if is_negated { not(at, kind) } else { kind } });
        }
        Ok(left)
    }

    fn postfix(&mut self) -> Result<Expr, Error> {
        let at = self.at();
        if self.eat("-") {
            let zero = Expr { at, kind: Kind::Integer(0) };
            return Ok(binary(at, Operator::Subtract, zero, self.nested(Self::postfix)?));
        }
        let mut value = Expr { at, kind: self.atom()? };
        let outer = self.nesting;
        loop {
            let kind = if self.eat(".") {
                Kind::Property(
                    value.into(),
                    self.known("property", Property::named, Property::NAMES)?,
                )
            } else if self.sees(0, ":") {
                Kind::HasLabels(value.into(), self.labels()?)
            } else if self.eat("[") {
                let index = (!self.sees(0, "..")).then(|| self.expression()).transpose()?;
                let index = index.filter(|_| !self.sees(0, ".."));
                let index = index.ok_or_else(|| self.error("slices of lists are not supported"))?;
                self.expect("]")?;
                Kind::Binary(Operator::Index, [value, index].into())
            } else {
                self.nesting = outer;
                return Ok(value);
            };
            self.deepen()?;
            value = Expr { at, kind };
        }
    }

    fn atom(&mut self) -> Result<Kind, Error> {
        let token = self.peek(0).clone();
        let literal = match &token.kind {
            lexer::Kind::Text(text) => Some(Kind::Text(text.clone())),
            lexer::Kind::Number => {
                let number = match token.text.contains(['.', 'e', 'E']) {
                    true => {
                        token.text.parse().ok().filter(|n: &f64| n.is_finite()).map(Kind::Float)
                    }
                    false => token.text.parse().ok().map(Kind::Integer),
                };
                Some(number.ok_or_else(|| self.error("this number is too large"))?)
            }
            _ if self.sees(0, "NULL") => Some(Kind::Null),
            _ if self.sees(0, "TRUE") || self.sees(0, "FALSE") => {
                Some(Kind::Bool(self.sees(0, "TRUE")))
            }
            _ => None,
        };
        if let Some(literal) = literal {
            self.next += 1;
            Ok(literal)
        } else if self.sees_chain() {
            let mut pattern = Match { at: token.at, ..Match::default() };
            self.chain(&mut pattern)?;
            Ok(Kind::Exists(pattern.into()))
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner.kind)
        } else if self.eat("[") {
            if self.sees(1, "IN") || self.sees_chain() {
                return Err(Error::new(
                    token.at,
                    "comprehensions are not supported: use UNWIND and collect",
                ));
            }
            self.list("]").map(Kind::List)
        } else if self.sees(0, "{") {
            Err(self.error("map literals are not supported: return a column for each value"))
        } else if self.eat("CASE") {
            self.case()
        } else if self.eat("EXISTS {") {
            self.eat("MATCH");
            let pattern = self.patterns()?;
            self.expect("}").map(|()| Kind::Exists(pattern.into()))
        } else {
            match self.name().ok_or_else(|| self.expected("a value"))? {
                name if self.eat("(") => self.call(token.at, &name),
                name if self.sees(0, "{") => Err(Error::new(
                    token.at,
                    format!(
                        "`{name} {{…}}` is not supported: there are no map projections, and no subquery but EXISTS"
                    ),
                )),
                name => Ok(Kind::Variable(name)),
            }
        }
    }

    fn list(&mut self, close: &str) -> Result<Vec<Expr>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }

    fn case(&mut self) -> Result<Kind, Error> {
        let subject =
            (!self.sees(0, "WHEN")).then(|| self.expression().map(Box::new)).transpose()?;
        let mut arms = Vec::new();
        while arms.is_empty() || self.sees(0, "WHEN") {
            self.expect("WHEN")?;
            let condition = self.expression()?;
            self.expect("THEN")?;
            arms.push([condition, self.expression()?]);
        }
        let otherwise = self.eat("ELSE").then(|| self.expression().map(Box::new)).transpose()?;
        self.expect("END").map(|()| Kind::Case { subject, arms, otherwise })
    }

    /// After the opening bracket.
    fn call(&mut self, at: usize, name: &str) -> Result<Kind, Error> {
        if let Some(function) = Aggregate::named(name) {
            let is_distinct = self.eat("DISTINCT");
            let counts_rows = function == Aggregate::Count && !is_distinct && self.eat("*");
            let of =
                if counts_rows { Expr { at, kind: Kind::Bool(true) } } else { self.expression()? };
            return self.expect(")").map(|()| Kind::Aggregate {
                function,
                is_distinct,
                of: of.into(),
            });
        }
        let lower = name.to_lowercase();
        if lower == "exists" {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(match inner.kind {
                Kind::Exists(_) => inner.kind,
                _ => not(at, Kind::IsNull(inner.into())),
            });
        }
        let Some(function) = Function::named(name) else {
            let message = match lower.as_str() {
                name if PATH_FUNCTIONS.contains(&name) => "path functions are not supported".into(),
                name if COMPREHENSIONS.contains(&name) => {
                    "comprehensions are not supported: use UNWIND".into()
                }
                _ => {
                    let names = [Aggregate::NAMES, Function::NAMES].concat().join(", ");
                    format!("there is no function `{name}`; there are {names}")
                }
            };
            return Err(Error::new(at, message));
        };
        let arguments = self.list(")")?;
        if !function.arity().contains(&arguments.len()) {
            let (least, given) = (*function.arity().start(), arguments.len());
            let wanted = if given < least {
                format!("at least {least}")
            } else {
                format!("at most {}", function.arity().end())
            };
            return Err(Error::new(
                at,
                format!("{} got {given} arguments, and takes {wanted}", function.name()),
            ));
        }
        match (function, &arguments[0].kind) {
            (Function::Size | Function::Length, Kind::Exists(_)) => Err(Error::new(
                at,
                "the size of a pattern is not supported: use OPTIONAL MATCH and count",
            )),
            _ => Ok(Kind::Call(function, arguments)),
        }
    }
}
