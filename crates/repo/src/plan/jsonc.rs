//! Edits to JSON settings that keep comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};

/// Why a file cannot be edited. It completes a sentence that follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it does not parse: {0}")]
    Syntax(String),
    #[error("it is not a JSON object")]
    NotAnObject,
    #[error("`{key}` is not {wanted}")]
    WrongType { key: String, wanted: &'static str },
    #[error("it has `{0}` twice")]
    Twice(String),
}

/// Comments and trailing commas are the only liberties that any client allows.
pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A file that holds one object.
pub struct Document {
    root: CstRootNode,
    pub top: CstObject,
}

impl Document {
    /// A blank file is an empty object.
    pub fn parse(text: &str) -> Result<Self, JsonError> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let root = CstRootNode::parse(text, &JSONC)
            .map_err(|error| JsonError::Syntax(error.to_string()))?;
        let top = root.object_value_or_create().ok_or(JsonError::NotAnObject)?;
        Ok(Self { root, top })
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    pub fn has_comments(&self) -> bool {
        self.root.children().iter().any(has_comments)
    }
}

/// Readers differ on which of two equal keys counts, so neither is edited.
fn check_once(parent: &CstObject, key: &str) -> Result<(), JsonError> {
    let is_key = |property: &&CstObjectProp| property.decoded_name().as_deref() == Some(key);
    match parent.properties().iter().filter(is_key).count() {
        0 | 1 => Ok(()),
        _ => Err(JsonError::Twice(key.to_owned())),
    }
}

/// The object at `key`, which is added if it is missing.
pub fn object(parent: &CstObject, key: &str) -> Result<CstObject, JsonError> {
    check_once(parent, key)?;
    let wrong = || JsonError::WrongType { key: key.to_owned(), wanted: "an object" };
    parent.object_value_or_create(key).ok_or_else(wrong)
}

/// The list at `key`, which is added if it is missing.
pub fn list(parent: &CstObject, key: &str) -> Result<CstArray, JsonError> {
    check_once(parent, key)?;
    let wrong = || JsonError::WrongType { key: key.to_owned(), wanted: "a list" };
    parent.array_value_or_create(key).ok_or_else(wrong)
}

pub fn string(node: CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

pub fn string_at(parent: &CstObject, key: &str) -> Option<String> {
    string(parent.get(key)?.value()?)
}

pub fn has_comments(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comments)
}

/// Removes the list or object at `key` if it holds nothing, not even a comment.
pub fn remove_if_empty(parent: &CstObject, key: &str) {
    let is_empty = |value: CstNode| {
        value.children_exclude_trivia_and_tokens().is_empty() && !has_comments(&value)
    };
    if let Some(property) = parent.get(key).filter(|found| found.value().is_some_and(is_empty)) {
        property.remove();
    }
}
