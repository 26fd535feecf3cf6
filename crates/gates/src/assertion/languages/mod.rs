//! What tests, assertions and skips look like in each language.

mod go;
mod javascript;
mod matchers;
mod python;
mod rust;

use baba_repo::path;
use baba_syntax::{Language, Node};

pub(super) use self::rust::marks_test;
use super::reader::Reader;

pub(super) type Visitor = for<'t> fn(&mut Reader<'_, '_, 't>, Node<'t>);

pub(super) fn visitor(language: Language) -> Visitor {
    match language {
        Language::Python => python::visit,
        Language::Go => go::visit,
        Language::Rust => rust::visit,
        _ => javascript::visit,
    }
}

/// The kind of the syntax node that a test is.
pub(super) fn node_type(language: Language) -> &'static str {
    match language {
        Language::Python => "function_definition",
        Language::Go => "function_declaration",
        Language::Rust => "function_item",
        _ => "call_expression",
    }
}

/// Whether the language's runners look for tests in this file.
pub(crate) fn is_collected(language: Language, file: &str) -> bool {
    let name = path::name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_below =
        |folders: &[&str]| path::parent(file).split('/').any(|dir| folders.contains(&dir));
    match language {
        Language::Python => stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests",
        Language::Go => {
            stem.ends_with("_test") && !stem.starts_with(['_', '.']) && !is_below(&["testdata"])
        }
        Language::Rust => true,
        _ => {
            let last_word = stem.rsplit(['.', '-', '_']).next().unwrap_or_default();
            matches!(last_word, "test" | "spec" | "cy" | "e2e")
                || stem.contains(".test.")
                || stem.contains(".spec.")
                || is_below(&["test", "tests", "__tests__", "e2e", "spec"])
        }
    }
}
