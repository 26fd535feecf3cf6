//! Repository paths: relative, `/`-separated strings, where `""` is the root.

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// What follows the name's last dot, or `""`.
pub fn extension(path: &str) -> &str {
    match name(path).rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => extension,
        _ => "",
    }
}

pub fn join(dir: &str, rest: &str) -> String {
    match (dir, rest) {
        ("", path) | (path, "") => path.to_owned(),
        _ => [dir, "/", rest].concat(),
    }
}

/// The part of `path` below `dir`; `""` if they are the same.
pub fn strip<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    match path.strip_prefix(dir)? {
        rest if dir.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Applies `relative`, with its `.` and `..`, to `dir`. `None` if it leaves the root.
pub fn resolve(dir: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in dir.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from the folder `from` to `to`.
pub fn relative(from: &str, to: &str) -> String {
    let from: Vec<_> = from.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<_> = to.split('/').filter(|part| !part.is_empty()).collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let mut parts = vec![".."; from.len() - shared];
    parts.extend(&to[shared..]);
    parts.join("/")
}

/// How many names two folders start with in common.
pub fn shared_depth(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count()
}

/// `dir`, its parent, and so on up to and including the root.
pub fn ancestors(dir: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dir), |dir| (!dir.is_empty()).then(|| parent(dir)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strip_respects_segment_boundaries() {
        assert_eq!(strip("app/a.py", "app"), Some("a.py"));
        assert_eq!(strip("apps/a.py", "app"), None);
        assert_eq!(strip("a.py", ""), Some("a.py"));
    }

    #[test]
    fn relative_and_resolve_are_inverses() {
        let way = relative(".claude/skills", ".agents/skills/x");
        assert_eq!(way, "../../.agents/skills/x");
        assert_eq!(resolve(".claude/skills", &way).as_deref(), Some(".agents/skills/x"));
        assert_eq!(resolve("a", "../../b"), None);
    }
}
