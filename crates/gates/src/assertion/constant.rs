//! Values that are plain from the text of an expression. It reads tokens, since the arguments of a
//! Rust macro have no tree, and since the text scan must reach the same verdict as the parser.

use baba_syntax::{Language, is_word_byte};

/// Longer expressions are taken to vary, which also bounds the recursion below.
const MAX_TOKENS: usize = 128;
const MAX_BYTES: usize = 2048;
const PAIRS: [&str; 8] = ["===", "!==", "==", "!=", "<=", ">=", "&&", "||"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Bool(bool),
    Null,
    Number(f64),
    Text(&'a str),
    /// Made of literals, but not worked out.
    Constant,
    Varying,
}

impl Value<'_> {
    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(truth),
            Self::Null => Some(false),
            Self::Number(number) => Some(number != 0.0),
            Self::Text(text) => Some(!text.is_empty()),
            Self::Constant | Self::Varying => None,
        }
    }
}

/// The tokens from the start of `text` to the end of its statement, block header or bracket.
pub fn tokens(language: Language, text: &str, is_bracketed: bool) -> Option<Vec<&str>> {
    let is_cut = text.len() > MAX_BYTES;
    let mut rest = &text[..text.floor_char_boundary(MAX_BYTES)];
    let (mut tokens, mut depth) = (Vec::new(), 0usize);
    while tokens.len() < MAX_TOKENS {
        let is_outermost = depth == 0 && !is_bracketed;
        let length = match rest.as_bytes() {
            [] => return (!is_cut).then_some(tokens),
            [b'\n' | b';' | b':', ..] if is_outermost => return Some(tokens),
            [b'{', ..] if is_outermost && language != Language::Python => return Some(tokens),
            [b')' | b']' | b'}', ..] if depth == 0 => return Some(tokens),
            bytes => {
                if let Some(length) = blank_length(language, rest) {
                    rest = &rest[length..];
                    continue;
                }
                depth += usize::from(matches!(bytes[0], b'(' | b'[' | b'{'));
                depth -= usize::from(matches!(bytes[0], b')' | b']' | b'}'));
                token_length(rest)?
            }
        };
        let (token, tail) = rest.split_at_checked(length)?;
        tokens.push(token);
        rest = tail;
    }
    None
}

fn blank_length(language: Language, text: &str) -> Option<usize> {
    let line = || text.find('\n').unwrap_or(text.len());
    match text.as_bytes() {
        [b'\\', b'\n', ..] => Some(2),
        [blank, ..] if blank.is_ascii_whitespace() => Some(1),
        [b'#', ..] if language == Language::Python => Some(line()),
        [b'/', b'/', ..] if language != Language::Python => Some(line()),
        [b'/', b'*', ..] => Some(text.find("*/").map_or(text.len(), |end| end + 2)),
        _ => None,
    }
}

fn token_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let first = *bytes.first()?;
    if matches!(first, b'"' | b'\'' | b'`') {
        let mut at = 1;
        while *bytes.get(at)? != first {
            at += 1 + usize::from(bytes[at] == b'\\');
        }
        return Some(at + 1);
    }
    let continues = |byte: &&u8| is_word_byte(**byte) || **byte == b'.' && first.is_ascii_digit();
    Some(match bytes.iter().take_while(continues).count() {
        0 => PAIRS.iter().find(|pair| text.starts_with(**pair)).map_or(1, |pair| pair.len()),
        word => word,
    })
}

/// The positions of the tokens outside all brackets. An opening bracket is outside itself.
fn outermost(tokens: &[&str]) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    (0..tokens.len()).filter(move |at| {
        let was_outside = depth == 0;
        match tokens[*at] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside
    })
}

/// The operands between commas.
pub fn operands<'t, 'a>(tokens: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    let (mut operands, mut start) = (Vec::new(), 0);
    for end in outermost(tokens).filter(|at| tokens[*at] == ",").chain([tokens.len()]) {
        operands.extend(Some(&tokens[start..end]).filter(|operand| !operand.is_empty()));
        start = end + 1;
    }
    operands
}

/// What is inside, if the tokens are one pair of round brackets.
pub fn parenthesised<'t, 'a>(tokens: &'t [&'a str]) -> Option<&'t [&'a str]> {
    let ["(", inner @ .., ")"] = tokens else { return None };
    (outermost(tokens).count() == 1).then_some(inner)
}

/// Whether two operands are equal, if that is plain.
pub fn equal(left: &[&str], right: &[&str]) -> Option<bool> {
    match (value(left), value(right)) {
        (Value::Varying, _) | (_, Value::Varying) => {
            let is_name = matches!(left, [name] if name.bytes().all(is_word_byte));
            (is_name && left == right).then_some(true)
        }
        _ if left == right => Some(true),
        (Value::Constant, _) | (_, Value::Constant) => None,
        (left, right) => Some(left == right),
    }
}

pub fn value<'a>(tokens: &[&'a str]) -> Value<'a> {
    if let Some(inner) = parenthesised(tokens).filter(|inner| !inner.contains(&",")) {
        return value(inner);
    }
    if tokens.iter().any(|token| matches!(*token, "if" | "?" | "for" | "lambda" | "let" | ";")) {
        return Value::Varying;
    }
    let split = |operators: &[&str]| {
        let at =
            outermost(tokens).filter(|at| *at > 0 && operators.contains(&tokens[*at])).last()?;
        Some((&tokens[..at], tokens[at], &tokens[at + 1..]))
    };
    let from_truth = |truth: Option<bool>| truth.map_or(Value::Varying, Value::Bool);
    for (operators, decisive) in [(["or", "||"], true), (["and", "&&"], false)] {
        if let Some((left, _, right)) = split(&operators) {
            let truths = [value(left).truth(), value(right).truth()];
            let is_known = truths.iter().all(Option::is_some);
            let is_decided = truths.contains(&Some(decisive));
            return from_truth((is_decided || is_known).then_some(is_decided == decisive));
        }
    }
    if let ["not", operand @ ..] = tokens {
        return from_truth(value(operand).truth().map(|truth| !truth));
    }
    if let Some((left, operator, right)) = split(&["==", "===", "is", "!=", "!=="]) {
        let negated = right.strip_prefix(&["not"]).filter(|_| operator == "is");
        let wants_equal = negated.is_none() && !operator.starts_with('!');
        // `x != x` is how a program asks whether a number is NaN.
        let is_plain = wants_equal || value(left) != Value::Varying;
        let is_equal = if is_plain { equal(left, negated.unwrap_or(right)) } else { None };
        return from_truth(is_equal.map(|is_equal| is_equal == wants_equal));
    }
    let arithmetic = || split(&["+", "-"]).or_else(|| split(&["*"]));
    if let Some((left, operator, right)) = split(&["<", ">", "<=", ">="]).or_else(arithmetic) {
        let (Value::Number(left), Value::Number(right)) = (value(left), value(right)) else {
            return Value::Varying;
        };
        return match operator {
            "<" => Value::Bool(left < right),
            ">" => Value::Bool(left > right),
            "<=" => Value::Bool(left <= right),
            ">=" => Value::Bool(left >= right),
            "+" => Value::Number(left + right),
            "-" => Value::Number(left - right),
            _ => Value::Number(left * right),
        };
    }
    let is_literal = |token: &&str| "[](){},:-".contains(token) || literal(token) != Value::Varying;
    match tokens {
        [token] => literal(token),
        ["!", operand @ ..] => from_truth(value(operand).truth().map(|truth| !truth)),
        [_, ..] if tokens.iter().all(is_literal) => Value::Constant,
        _ => Value::Varying,
    }
}

fn literal(token: &str) -> Value<'_> {
    match (token, token.as_bytes()) {
        ("true" | "True", _) => Value::Bool(true),
        ("false" | "False", _) => Value::Bool(false),
        ("None" | "null" | "nil" | "undefined", _) => Value::Null,
        (_, [b'0'..=b'9', ..]) => token.parse().map_or(Value::Constant, Value::Number),
        (_, [b'`', ..]) if token.contains("${") => Value::Varying,
        (_, [b'"' | b'\'' | b'`', _, ..]) => Value::Text(&token[1..token.len() - 1]),
        _ => Value::Varying,
    }
}
