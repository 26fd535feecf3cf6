//! Rust keeps tests in the files that they test, so such a file is part test and part change.

use std::ops::Range;

use baba_syntax::{Language, Limits, node};

/// The items at the top of a file that exist only for tests, each with its attributes.
pub fn test_items(text: &str) -> Vec<Range<usize>> {
    let Some(tree) = text
        .contains("test")
        .then(|| baba_syntax::parse(Language::Rust, text, Limits::default()).ok())
        .flatten()
    else {
        return Vec::new();
    };
    let (mut items, mut start, mut is_test) = (Vec::new(), None, false);
    for child in node::children(tree.root_node()) {
        let source: String = node::text(child, text).split_whitespace().take(20).collect();
        match child.kind() {
            "attribute_item" => {
                let name =
                    source.trim_start_matches("#[").split(['(', ']']).next().unwrap_or_default();
                is_test |= name.ends_with("test")
                    || source.starts_with("#[cfg(test")
                    || source.starts_with("#[cfg(all(test");
                start.get_or_insert(child.start_byte());
            }
            "line_comment" | "block_comment" if source.starts_with("///") => {
                _ = start.get_or_insert(child.start_byte())
            }
            "line_comment" | "block_comment" => {}
            _ => {
                let start = start.take().unwrap_or(child.start_byte());
                items.extend(std::mem::take(&mut is_test).then_some(start..child.end_byte()));
            }
        }
    }
    items
}

/// The file's code, and its tests.
pub fn split(text: &str) -> (String, String) {
    let (mut code, mut tests, mut copied) = (String::new(), String::new(), 0);
    for item in test_items(text) {
        code += &text[copied..item.start];
        tests.extend(["\n", &text[item.clone()], "\n"]);
        copied = item.end;
    }
    (code + &text[copied..], tests)
}
