//! What a function's name says about it.

/// First words of functions that are taken to assert when their bodies cannot be seen.
const CHECKING_WORDS: [&str; 4] = ["check", "verify", "expect", "assert"];

/// Whether `name` opens with `word`, as `checkAll` and `_check_all` do, and `checkout` does not.
pub fn starts_with_word(name: &str, word: &str) -> bool {
    let name = name.trim_start_matches('_');
    name.split_at_checked(word.len()).is_some_and(|(head, rest)| {
        head.eq_ignore_ascii_case(word) && !rest.starts_with(|next: char| next.is_ascii_lowercase())
    })
}

pub fn is_assertion(name: &str) -> bool {
    starts_with_word(name, "assert")
}

pub fn suggests_check(name: &str) -> bool {
    CHECKING_WORDS.iter().any(|word| starts_with_word(name, word))
        || name.contains("_assert")
        || name.contains("Assert") && !name.contains("Assertion")
}

/// A `*` in `pattern` stands for any characters.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(prefix).and_then(|name| name.strip_suffix(suffix));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}
