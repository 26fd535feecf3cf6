//! A name as text: where it stands, what leads up to it, and whether it may be one.

use crate::Language;
use crate::languages::Family;

const PYTHON: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return \
    try while with yield";
const SCRIPT: &str = "arguments await break case catch class const continue debugger default delete \
    do else enum eval export extends false finally for function if implements import in instanceof \
    interface let new null package private protected public return static super switch this throw \
    true try typeof undefined var void while with yield";
const GO: &str = "_ break case chan const continue default defer else fallthrough for func go goto \
    if import init interface map package range return select struct switch type var";
const RUST: &str = "_ Self abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";
/// Words that a grammar knows, and that are keywords only in some places.
const SOFT: &str = "add by data equals field file from get group init into join module of on open \
    property record remove select set to value with";
/// Methods of the interfaces that a type most often satisfies without naming them.
const GO_PROTOCOLS: &str = "Close Error Format Len Less MarshalJSON MarshalText Read Scan ServeHTTP \
    String Swap UnmarshalJSON UnmarshalText Unwrap Value Write";

pub(super) fn is_go_protocol(method: &str) -> bool {
    lists(GO_PROTOCOLS, method)
}

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Why a definition cannot have this name. It follows the name in a sentence.
pub(super) fn fault(name: &str, language: Language, is_method: bool) -> Option<&'static str> {
    let family = language.row().family;
    let bare = match family {
        Family::Script if is_method => name.strip_prefix('#').unwrap_or(name),
        Family::Ruby | Family::Elixir => name.strip_suffix(['?', '!']).unwrap_or(name),
        _ => name,
    };
    let is_allowed = |c: char| match c {
        '$' => matches!(family, Family::Script | Family::Jvm | Family::Dart),
        '-' => family == Family::Bash,
        _ => is_word(c),
    };
    if !bare.starts_with(|c: char| !c.is_numeric() && c != '-') || !bare.chars().all(is_allowed) {
        return Some("is not a name in");
    }
    let is_reserved = match family {
        Family::Python => lists(PYTHON, name),
        Family::Script if is_method => name == "constructor",
        Family::Script => lists(SCRIPT, name),
        Family::Go => lists(GO, name),
        Family::Rust => lists(RUST, name),
        _ => !lists(SOFT, name) && (language.row().grammar)().id_for_node_kind(name, false) != 0,
    };
    is_reserved.then_some("is a reserved word in")
}

/// Where `name` stands as a whole word.
pub(super) fn places(text: &str, name: &str) -> Vec<usize> {
    let all = text.match_indices(name).map(|(at, _)| at);
    all.filter(|at| {
        !text[..*at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
    })
    .collect()
}

pub(super) fn line_around(text: &str, at: usize) -> &str {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    text[start..].split('\n').next().unwrap_or_default()
}

/// What stands before a name.
pub(super) enum Lead<'t> {
    Nothing,
    /// Names alone, and the sign after the last.
    Path(Vec<&'t str>, &'static str),
    /// A call, an index or the like, and then a dot.
    Value,
}

pub(super) fn lead(text: &str, at: usize, family: Family) -> Lead<'_> {
    let signs: &[&'static str] = match family {
        Family::C | Family::Php => &["?->", "->", "::", ".", "\\"],
        Family::Lua => &[".", ":"],
        _ => &["?.", "::", "."],
    };
    let sign_of = |before: &str| {
        signs.iter().copied().find(|sign| before.ends_with(sign) && !before.ends_with(".."))
    };
    let (mut before, mut names) = (&text[..at], Vec::new());
    let Some(last) = sign_of(before) else { return Lead::Nothing };
    while let Some(sign) = sign_of(before) {
        let rest = before[..before.len() - sign.len()].trim_end();
        before = rest.trim_end_matches(is_word);
        match &rest[before.len()..] {
            // From the top: `::total`, `\Shop\Cart`.
            "" if matches!(sign, "::" | "\\") && !rest.ends_with([')', '>', '*']) => break,
            "" => return Lead::Value,
            "$crate" => names.insert(0, "crate"),
            name => names.insert(0, name),
        }
    }
    Lead::Path(names, last)
}

/// Whether prose means the name as code: `total()`, `prices.total`, or in backticks.
pub(super) fn reads_as_code(text: &str, at: usize, name: &str) -> bool {
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    let is_compound = name.contains('_') || name.chars().skip(1).any(char::is_uppercase);
    is_compound
        || after.starts_with(['(', '`'])
        || before.ends_with('`')
        || before.ends_with("::")
        || before.strip_suffix(['.', ':', '#']).is_some_and(|it| it.ends_with(is_word))
        || before.ends_with("{{.")
}

/// Whether a string could name a definition: `total`, `shop.prices.total`, `shop.prices:total`.
pub(super) fn is_path(text: &str) -> bool {
    text.chars().all(|c| is_word(c) || matches!(c, '.' | ':' | '#' | '@' | '\\'))
}

/// `total` for a getter or setter such as `getTotal`.
pub(super) fn bean_property(method: &str) -> Option<String> {
    let rest = ["get", "set", "is"].iter().find_map(|verb| method.strip_prefix(verb))?;
    let first = rest.chars().next().filter(|first| first.is_uppercase())?;
    Some(first.to_lowercase().chain(rest.chars().skip(1)).collect())
}
