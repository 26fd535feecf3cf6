//! Runs lowered code once, in order, on texts made of constant and unknown parts.

mod call;
mod flow;
mod guard;
mod outer;
mod scope;

use self::outer::Lookups;

use self::scope::Scopes;
use super::code::{Expr, Item, Kind, Literal, Piece, Site};
use super::embedded::{self, HOST_VALUE};
use super::format::Style;
use super::library::HARMLESS_MEMBERS;
use super::program::Program;
use super::report::Findings;
use super::text::{FIXED, Text, UNKNOWN};
use super::value::{Group, Value};

/// The state of the function that is being run.
#[derive(Default)]
struct Frame {
    /// The depth of its outermost scope.
    depth: usize,
    /// Scopes that are less deep cannot be seen.
    horizon: usize,
    is_function: bool,
    /// Whether the path that is being followed has returned or thrown.
    has_left: bool,
    returned: Value,
    /// Whether what it returns is followed further.
    is_followed: bool,
}

pub struct Evaluator<'p> {
    program: &'p Program<'p>,
    scopes: Scopes,
    frame: Frame,
    lookups: Lookups,
    /// How many expressions are being evaluated inside each other.
    depth: usize,
    is_embedded: bool,
    pub findings: Findings,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program<'p>, is_embedded: bool) -> Self {
        Self {
            program,
            scopes: Scopes::default(),
            frame: Frame::default(),
            lookups: Lookups::default(),
            depth: 0,
            is_embedded,
            findings: Findings::default(),
        }
    }

    pub fn run(&mut self, statements: &[Expr]) {
        self.in_frame(true, false, |this| {
            for statement in statements {
                let value = this.eval(statement);
                // A string may hold nothing but the expression that builds a statement.
                if this.is_embedded && !matches!(statement.kind, Kind::Assign(..)) {
                    this.findings.escape(&value);
                }
            }
        });
    }

    fn eval(&mut self, expr: &Expr) -> Value {
        self.depth += 1;
        let value = self.eval_kind(expr);
        self.depth -= 1;
        value
    }

    fn eval_kind(&mut self, expr: &Expr) -> Value {
        let site = expr.site;
        match &expr.kind {
            Kind::Nothing => Value::Nothing,
            Kind::Scalar(_) | Kind::Not(_) | Kind::Among(..) => {
                self.eval_all(expr.operands());
                Text::fixed().into()
            }
            Kind::Opaque(operands) => {
                self.eval_all(operands);
                Text::unknown(site).into()
            }
            Kind::Literal(literal) => self.literal(literal, site, false).into(),
            Kind::Tagged(tag, literal) => self.tagged(tag, literal, site),
            Kind::Name(name) => self.name(name, site),
            Kind::Member(object, name) => self.member(expr, object, name),
            Kind::Index(object, index) => self.index(object, index, site),
            Kind::Sum(operands) => self.sum(operands, site),
            Kind::Percent(template, arguments) => self.percent(template, arguments, site),
            Kind::Repeat(left, right) => self.repeat(left, right),
            Kind::Or(operands) => {
                operands.iter().fold(Value::Nothing, |value, next| value.either(self.known(next)))
            }
            Kind::And(operands) | Kind::Sequence(operands) => self.eval_all(operands),
            Kind::Group(items) => self.group(items, site),
            Kind::Call(callee, arguments) => self.call(callee, arguments, site),
            Kind::Assign(binding, target, value) => self.assign(*binding, target, value, site),
            Kind::Block(statements) => self.in_scope(|this| this.eval_all(statements)),
            Kind::Branch(test, arms) => self.branch(test, arms),
            Kind::Loop(parts) => self.each(parts, site),
            Kind::Function(function) => {
                let returned = self.function(function, None);
                self.findings.escape(&returned);
                Text::unknown(site).into()
            }
            Kind::Class(_, members) => {
                let is_apart = !self.frame.is_function;
                self.in_frame(is_apart, !is_apart, |this| this.eval_all(members));
                Value::Nothing
            }
            Kind::Return(value) => self.hand_over(value, true),
            Kind::Yield(value) => self.hand_over(value, false),
            Kind::Throw(operands) => {
                self.eval_all(operands);
                self.frame.has_left = true;
                Value::Nothing
            }
        }
    }

    /// The value of the last.
    fn eval_all<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Value {
        all.into_iter().fold(Value::Nothing, |_, expr| self.eval(expr))
    }

    /// The value, with what lies outside the function looked up.
    fn known(&mut self, expr: &Expr) -> Value {
        let value = self.eval(expr);
        self.resolve(value)
    }

    /// With `binds_values`, only what is marked as raw becomes part of the text.
    fn literal(&mut self, literal: &Literal, site: Site, binds_values: bool) -> Text {
        let mut text = Text { cue: literal.has_cue.then_some(site), ..Text::default() };
        let mut are_unknown = Vec::new();
        for piece in &literal.pieces {
            let part = match piece {
                Piece::Text(decoded) if self.is_embedded && decoded.text.contains(HOST_VALUE) => {
                    Text { unknown: Some(site), ..Text::literal(&decoded.text) }
                }
                Piece::Text(decoded) => Text::literal(&decoded.text),
                Piece::Hole(hole) => {
                    let part = self.known(hole).written();
                    are_unknown.push(part.unknown.is_some());
                    if binds_values && !part.is_raw { Text::fixed() } else { part }
                }
            };
            text = text.then(&part, site);
        }
        if literal.has_cue && embedded::may_be_source(&text) {
            self.findings.embed(site, embedded::source_of(literal, &are_unknown));
        }
        text
    }

    fn tagged(&mut self, tag: &Expr, literal: &Literal, site: Site) -> Value {
        self.eval(tag);
        let text = self.literal(literal, site, true);
        if self.findings.query(&text, site, tag.last_name().unwrap_or("sql")) {
            return Text::fixed().into();
        }
        Text { is_raw: text.unknown.is_some(), ..text }.into()
    }

    fn member(&mut self, whole: &Expr, object: &Expr, name: &str) -> Value {
        if let Some(slot) = whole.path().and_then(|path| self.local(&path)) {
            return self.scopes.read(slot);
        }
        match self.eval(object) {
            _ if HARMLESS_MEMBERS.contains(&name) => Text::fixed().into(),
            Value::Outer(outer) if !outer.is_called => outer::member(&outer, name, whole.site),
            object => object.member(name, whole.site),
        }
    }

    fn index(&mut self, object: &Expr, index: &Expr, site: Site) -> Value {
        self.eval(index);
        match (self.known(object), index.plain_text()) {
            (object @ Value::Group(_), Some(key)) => object.member(key, site),
            (object, _) if object.element().is_bare_unknown() => Text::unknown(site).into(),
            (object, _) => object.element().into(),
        }
    }

    fn sum(&mut self, operands: &[Expr], site: Site) -> Value {
        let Some((first, rest)) = operands.split_first() else { return Value::Nothing };
        let first = self.known(first);
        let sum = rest.iter().fold(first, |sum, next| sum.plus(&self.known(next), site));
        // `i + 1` is arithmetic.
        let is_number = |operand: &Expr| matches!(operand.kind, Kind::Scalar(_));
        let is_arithmetic = operands.iter().any(is_number)
            && sum.written().characters.chars().all(|c| matches!(c, UNKNOWN | FIXED));
        if is_arithmetic { Text::fixed().into() } else { sum }
    }

    fn percent(&mut self, template: &Expr, arguments: &Expr, site: Site) -> Value {
        let template = self.known(template).written();
        let arguments = match &arguments.kind {
            Kind::Group(items) => self.arguments(items),
            _ => vec![(None, self.eval(arguments))],
        };
        self.format(&template, Style::Percent, arguments, site).into()
    }

    /// One side is a count, and the other is what is repeated.
    fn repeat(&mut self, left: &Expr, right: &Expr) -> Value {
        let is_repeated = |side: &Expr| matches!(side.kind, Kind::Literal(_) | Kind::Group(_));
        let (repeated, count) = if is_repeated(right) { (right, left) } else { (left, right) };
        self.eval(count);
        self.eval(repeated)
    }

    fn group(&mut self, items: &[Item], site: Site) -> Value {
        let mut group = Group::default();
        for item in items {
            group = match (&item.key, self.known(&item.value)) {
                (None, Value::Group(inner)) => {
                    let fields =
                        if group.fields.is_empty() { inner.fields.clone() } else { group.fields };
                    let is_named_pair = matches!(&item.value.kind, Kind::Group(pair)
if pair.first().is_some_and(|first| first.value.plain_text().is_some()));
                    let key = if is_named_pair { Text::fixed() } else { inner.key.clone() };
                    let key = group.key.clone().either(key);
                    Group { key, ..Group { fields, ..group }.extended(&inner, site) }
                }
                (key, value) => group.with(key.as_deref(), &value.element(), site),
            };
        }
        group.into()
    }
}
