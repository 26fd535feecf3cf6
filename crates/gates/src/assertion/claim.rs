//! Whether an assertion can fail.

use baba_syntax::Language;

use super::constant::{self, Value, operands, tokens, value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    True,
    False,
    Null,
    NotNull,
    Equal,
    NotEqual,
    Greater,
    Less,
}

/// What each library's function claims, by its name in lower case without underscores or the words
/// in [`FILLERS`].
#[rustfmt::skip]
fn claim_of(name: &str) -> Option<Claim> {
    let name = name.replace('_', "").to_ascii_lowercase();
    let name = FILLERS.iter().fold(&*name, |name, filler| name.strip_prefix(filler).unwrap_or(name));
    Some(match name {
        "" | "true" | "truef" | "truthy" | "ok" | "isok" | "istrue" => Claim::True,
        "false" | "falsef" | "falsy" | "notok" | "isfalse" => Claim::False,
        "isnone" | "null" | "isnull" | "undefined" | "nil" | "noerror" => Claim::Null,
        "isnotnone" | "defined" | "isdefined" | "notnil" | "exist" | "exists" => Claim::NotNull,
        "eq" | "eql" | "equal" | "equalf" | "equals" | "equalvalues" | "exactly" | "is" | "same"
        | "strictequal" | "deepequal" | "deepstrictequal" | "almostequal" | "listequal"
        | "dictequal" | "countequal" => Claim::Equal,
        "ne" | "not" | "notequal" | "notequals" | "isnot" | "notstrictequal" => Claim::NotEqual,
        "greater" | "greaterthan" => Claim::Greater,
        "less" | "lessthan" => Claim::Less,
        _ => return None,
    })
}

const FILLERS: [&str; 5] = ["debug", "prop", "assert", "tobe", "to"];

impl Claim {
    /// Whether it holds, if that is plain from the operands.
    fn holds(self, operands: &[&[&str]]) -> Option<bool> {
        let first = *operands.first()?;
        let order = || match (value(first), value(operands.get(1)?)) {
            (Value::Number(left), Value::Number(right)) => left.partial_cmp(&right),
            _ => None,
        };
        match self {
            Self::True => value(first).truth(),
            Self::False => value(first).truth().map(|truth| !truth),
            Self::Null | Self::NotNull => Some(value(first))
                .filter(|value| *value != Value::Varying)
                .map(|value| (value == Value::Null) == (self == Self::Null)),
            Self::Equal => constant::equal(first, operands.get(1)?),
            Self::NotEqual => constant::equal(first, operands.get(1)?).map(|is_equal| !is_equal),
            Self::Greater => order().map(std::cmp::Ordering::is_gt),
            Self::Less => order().map(std::cmp::Ordering::is_lt),
        }
    }
}

/// For a call of `name`. `arguments` starts after the bracket, and its first `skipped` are not operands.
pub fn call_can_fail(language: Language, name: &str, arguments: &str, skipped: usize) -> bool {
    let holds = || {
        let claim = claim_of(name)?;
        claim.holds(operands(&tokens(language, arguments, true)?).get(skipped..)?)
    };
    holds() != Some(true)
}

/// For `expect(subject).matcher(expected)`. Each text starts after its bracket.
pub fn matcher_can_fail(subject: &str, matcher: &str, is_negated: bool, expected: &str) -> bool {
    let holds = || {
        let claim = if matcher == "toBe" { Claim::Equal } else { claim_of(matcher)? };
        let read = |text| tokens(Language::JavaScript, text, true);
        let (subject, expected) = (read(subject)?, read(expected)?);
        let mut all = vec![*operands(&subject).first()?];
        all.extend(operands(&expected));
        claim.holds(&all)
    };
    holds() != Some(!is_negated)
}

/// For Python's `assert`. `rest` starts after the keyword.
pub fn statement_can_fail(rest: &str) -> bool {
    let holds = || {
        let tokens = tokens(Language::Python, rest, false)?;
        let condition = *operands(&tokens).first()?;
        let is_tuple = constant::parenthesised(condition).is_some_and(|inner| {
            let is_generator = inner.contains(&"lambda") || inner.contains(&"yield");
            operands(inner).len() > 1 && !is_generator
        });
        if is_tuple { Some(true) } else { value(condition).truth() }
    };
    holds() != Some(true)
}

/// Whether the condition that `text` starts with is always false.
pub fn never_holds(language: Language, text: &str) -> bool {
    tokens(language, text, false).is_some_and(|tokens| value(&tokens).truth() == Some(false))
}
