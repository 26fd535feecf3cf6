//! The languages that can be parsed. A new one is a variant and a row.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Python,
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Rust,
    Ruby,
    Php,
    Java,
}

struct Row {
    language: Language,
    name: &'static str,
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
}

/// In the order of the variants.
const TABLE: &[Row] = &[
    Row {
        language: Language::Python,
        name: "python",
        extensions: &["py"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
    },
    Row {
        language: Language::JavaScript,
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
    },
    Row {
        language: Language::TypeScript,
        name: "typescript",
        extensions: &["ts", "mts", "cts"],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    },
    Row {
        language: Language::Tsx,
        name: "tsx",
        extensions: &["tsx"],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    },
    Row {
        language: Language::Go,
        name: "go",
        extensions: &["go"],
        grammar: || tree_sitter_go::LANGUAGE.into(),
    },
    Row {
        language: Language::Rust,
        name: "rust",
        extensions: &["rs"],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
    },
    Row {
        language: Language::Ruby,
        name: "ruby",
        extensions: &["rb"],
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
    },
    Row {
        language: Language::Php,
        name: "php",
        extensions: &["php"],
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    },
    Row {
        language: Language::Java,
        name: "java",
        extensions: &["java"],
        grammar: || tree_sitter_java::LANGUAGE.into(),
    },
];

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.language)
    }

    /// `extension` has no dot.
    pub fn of_extension(extension: &str) -> Option<Self> {
        TABLE.iter().find(|row| row.extensions.contains(&extension)).map(|row| row.language)
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    pub fn extensions(self) -> &'static [&'static str] {
        TABLE[self as usize].extensions
    }

    pub fn grammar(self) -> tree_sitter::Language {
        (TABLE[self as usize].grammar)()
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, *};
    use crate::{Limits, parse};

    #[test]
    fn rows_follow_the_variants() {
        assert!(Language::all().enumerate().all(|(row, language)| language as usize == row));
    }

    #[test]
    fn every_grammar_parses_its_own_language() {
        let samples = [
            (Python, "py", "def f(x):\n    return x\n"),
            (JavaScript, "jsx", "const a = <b>{c}</b>;"),
            (TypeScript, "mts", "const a = <number>b;"),
            (Tsx, "tsx", "const a: Element = <b />;"),
            (Go, "go", "package p\nfunc f() {}\n"),
            (Rust, "rs", "fn f() -> u8 { 1 }"),
            (Ruby, "rb", "def f\n  :a\nend\n"),
            (Php, "php", "<?php echo $a;"),
            (Java, "java", "class A { void f() {} }"),
        ];
        assert_eq!(samples.len(), Language::all().count());
        for (language, extension, text) in samples {
            assert_eq!(Language::of_extension(extension), Some(language));
            let tree = parse(language, text, Limits::default()).unwrap();
            assert!(!tree.root_node().has_error(), "{}", language.name());
        }
    }
}
