//! The names that import statements bind, and whether new ones change what a file means.

use std::collections::{BTreeMap, BTreeSet};

use crate::Language;
use crate::query::tokens::{Class, tokens};

/// Stands for an import that may bind any name, or is there for its effects.
const ANY: &str = "*";

/// Where each name comes from, in order, since the last import wins.
#[derive(Default)]
pub(super) struct Bindings(BTreeMap<String, Vec<String>>);

impl Bindings {
    pub fn add(&mut self, statement: &str, language: Language) {
        use Language as L;
        let mut all: Vec<_> = tokens(statement, language).collect();
        let mut bind = |name: &str, source: String| {
            let name = if matches!(name, "_" | "." | "") { ANY } else { name };
            self.0.entry(name.to_owned()).or_default().push(source);
        };
        let mut module = "";
        match language {
            L::Go => {
                for pair in all.windows(2).filter(|pair| pair[1].class == Class::Text) {
                    let (alias, path) = (pair[0].text, pair[1].text.trim_matches(['"', '`']));
                    let is_alias =
                        pair[0].class == Class::Word && alias != "import" || alias == ".";
                    let last = path.rsplit('/').next().unwrap_or_default();
                    bind(if is_alias { alias } else { last }, path.to_owned());
                }
                return;
            }
            L::JavaScript | L::TypeScript | L::Tsx => {
                if let Some(at) = all.iter().position(|token| token.class == Class::Text) {
                    module = all[at].text.trim_matches(['"', '\'']);
                    if at == 0 || all[at - 1].text != "from" {
                        return bind(ANY, statement.to_owned());
                    }
                    all.truncate(at - 1);
                }
            }
            L::Python | L::Rust | L::Java | L::Kotlin | L::Scala | L::Php => {}
            _ => return bind(ANY, statement.to_owned()),
        }
        // `path` is the item being read; `starts` are the lengths of the prefixes that lists share.
        let (mut path, mut starts) = (Vec::new(), Vec::new());
        let is_plain_python = language == L::Python && statement.starts_with("import ");
        for (class, text) in all.iter().map(|t| (t.class, t.text)).chain([(Class::Mark, ";")]) {
            match text {
                "{" | "(" | "import" => starts.push(path.len()),
                "," | "}" | ")" | ";" => {
                    let start = starts.last().copied().unwrap_or(0);
                    if path.len() > start {
                        let name = match is_plain_python && !path.contains(&"as") {
                            true => path.first(),
                            false => path.iter().rfind(|word| **word != "self"),
                        };
                        bind(name.unwrap_or(&ANY), format!("{module} {}", path.join(" ")));
                    }
                    if text != "," {
                        starts.pop();
                    }
                    path.truncate(starts.last().copied().unwrap_or(0));
                }
                _ if class == Class::Word || text == "*" => path.push(text),
                // A relative import's dots are part of its source.
                "." if language == L::Python && starts.is_empty() => path.push(text),
                _ => {}
            }
        }
    }

    /// `used` are the words of the code that `self` belongs to.
    pub fn are_changed_by(&self, new: &Self, used: &BTreeSet<&str>) -> bool {
        let matters = |name: &String| name == ANY || used.contains(name.as_str());
        self.0.iter().any(|(name, sources)| new.0.get(name) != Some(sources))
            || new.0.keys().any(|name| !self.0.contains_key(name) && matters(name))
    }
}
