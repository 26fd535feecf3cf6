//! Which files count, and what an entry says.

use crate::project::map_files;

const SERVER: &str =
    "const app = require('express')();\n\napp\n  .get('/a', show);\nfunction show() {}\n";

#[test]
fn only_the_products_own_files_count() {
    let files = ["tests/a.js", "examples/a.js", "a.test.js", "node_modules/a/a.js", "ignored/a.js"];
    let files = files.map(|name| (name, SERVER)).into_iter().chain([(".gitignore", "ignored/\n")]);
    map_files(&[], files).routes("");
}

#[test]
fn entries_point_at_their_lines_in_any_encoding() {
    let text = format!("\u{feff}{}", SERVER.replace('\n', "\r\n"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = serde_json::json!({
        "routes": [{"method": "GET", "path": "/a", "file": "é/a.js", "line": 4, "handler": "show", "framework": "express"}],
        "models": [],
        "controllers": [{"name": "show", "file": "é/a.js", "line": 5}],
    });
    assert_eq!(serde_json::to_value(map_files(&[], [("é/a.js", bytes)]).0).unwrap(), expected);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let with = |threads| {
        let files =
            (0..40).map(|n| (format!("{n}.js"), SERVER.replace("/a", &format!("/{}", n % 7))));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| map_files(&[], files).0.routes)
    };
    assert_eq!(with(1).len(), 40);
    assert_eq!(with(1), with(6));
}
