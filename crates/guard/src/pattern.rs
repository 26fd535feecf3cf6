//! Wildcards and `.gitignore` patterns, matched directly: compiling one would cost more than a call.

/// Longer patterns match nothing, which bounds the time that a match takes.
const MAX_PATTERN_BYTES: usize = 1024;

pub(crate) fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// `*`, `?` and `[a-z]`, without regard to letter case. A `*` also matches `/`.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    if pattern.len() > MAX_PATTERN_BYTES {
        return false;
    }
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((pattern, text));
        } else if let [byte, rest @ ..] = text
            && let Some(after) = match_one(pattern, *byte)
        {
            (pattern, text) = (after, rest);
        } else if text.is_empty() {
            return pattern.is_empty();
        } else if let Some((after_star, [_, rest @ ..])) = retry {
            (pattern, text) = (after_star, rest);
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first item matches `byte`.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (first, rest) = pattern.split_first()?;
    if *first == b'['
        && let Some(end) = rest.iter().take(64).position(|b| *b == b']')
    {
        let class = &rest[..end];
        let negated = matches!(class.first(), Some(b'!' | b'^'));
        let in_range = class.windows(3).any(|w| w[1] == b'-' && (w[0]..=w[2]).contains(&byte));
        return ((in_range || class.contains(&byte)) != negated).then(|| &rest[end + 1..]);
    }
    (*first == b'?' || first.eq_ignore_ascii_case(&byte)).then_some(rest)
}

/// Whether one of the space-separated `patterns` matches.
pub(crate) fn any_wildcard(patterns: &str, text: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| wildcard(pattern, text))
}

/// A path in the forms that patterns are written in.
pub(crate) struct Spellings<'p> {
    pub absolute: &'p str,
    pub in_repository: Option<&'p str>,
    pub in_home: Option<&'p str>,
}

/// One line in `.gitignore` syntax. It may also start with `~/`.
#[derive(Debug)]
pub(crate) struct PathPattern {
    pub negated: bool,
    base: Base,
    segments: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
enum Base {
    Anywhere,
    Repository,
    Home,
}

impl PathPattern {
    pub fn new(line: &str) -> Result<Self, &'static str> {
        let (negated, line) =
            line.trim().strip_prefix('!').map_or((false, line.trim()), |rest| (true, rest));
        let (base, line) = match line.strip_prefix("~/") {
            Some(rest) => (Base::Home, rest),
            None if line.starts_with("**/") || !line.trim_end_matches('/').contains('/') => {
                (Base::Anywhere, line)
            }
            None => (Base::Repository, line),
        };
        let mut segments: Vec<_> =
            line.split('/').filter(|s| !matches!(*s, "" | ".")).map(str::to_owned).collect();
        if segments.is_empty() {
            return Err("it is empty");
        } else if segments.iter().any(|segment| segment == "..") {
            return Err("`..` matches nothing");
        } else if line.rfind('[') > line.rfind(']') {
            return Err("a `[` is not closed");
        }
        if matches!(base, Base::Anywhere) {
            segments.insert(0, "**".into());
        }
        Ok(Self { negated, base, segments })
    }

    /// Whether it matches the path, or a folder above it.
    pub fn matches(&self, path: &Spellings<'_>) -> bool {
        let text = match self.base {
            Base::Home => path.in_home,
            Base::Repository => path.in_repository.or(Some(path.absolute)),
            Base::Anywhere => path.in_repository.or(path.in_home).or(Some(path.absolute)),
        };
        let Some(text) = text else { return false };
        let names: Vec<_> = text.split('/').filter(|name| !name.is_empty()).collect();
        // `reached[n]`: the segments so far can match the first `n` names.
        let mut reached = vec![false; names.len() + 1];
        reached[0] = true;
        for segment in &self.segments {
            if segment == "**" {
                (1..reached.len()).for_each(|n| reached[n] |= reached[n - 1]);
            } else {
                (1..reached.len())
                    .rev()
                    .for_each(|n| reached[n] = reached[n - 1] && wildcard(segment, names[n - 1]));
                reached[0] = false;
            }
        }
        reached.contains(&true)
    }
}

/// The last pattern that matches decides, as in `.gitignore`. `None` if none does.
pub(crate) fn verdict(patterns: &[PathPattern], path: &Spellings<'_>) -> Option<bool> {
    patterns.iter().rfind(|pattern| pattern.matches(path)).map(|pattern| !pattern.negated)
}
