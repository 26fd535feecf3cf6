//! Awkward files are named, and the rest is still mapped.

use crate::project::{Mapped, map, map_files};

const SOUND: &str =
    "from flask import Flask\napp = Flask(__name__)\n@app.get('/sound')\ndef sound(): ...\n";
const EXPRESS: &str = "const express = require('express');\n";

/// For each language, a beginning that gets a file parsed and leaves an expression open.
const OPENINGS: [(&str, &str); 7] = [
    ("a.py", "urlpatterns = "),
    ("a.ts", "import 'express'; x = "),
    ("a.go", "package a\nvar ServeMux = "),
    ("a.rs", "const Router: T = "),
    ("a.rb", "routes.draw "),
    ("a.php", "<?php Route::x(); $x = "),
    ("A.java", "@Controller class A { String x = "),
];

fn beside_a_sound_file(
    files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
) -> Mapped {
    let files = files.into_iter().map(|(name, content)| (name.into(), content.into()));
    let mapped = map_files(&[], files.chain([("sound.py".into(), SOUND.into())]));
    assert!(mapped.0.routes.iter().any(|route| route.path == "/sound"));
    mapped
}

#[test]
fn deep_nesting_is_cut_in_every_language() {
    for depth in [5_000, 100_000] {
        let nested = format!("{}x{};", "(".repeat(depth), ")".repeat(depth));
        beside_a_sound_file(OPENINGS.map(|(name, opening)| (name, format!("{opening}{nested}"))))
            .skipped("a.py, a.ts, a.go, a.rs, a.rb, a.php, A.java");
    }
}

#[test]
fn long_concatenations_and_chains_are_cut() {
    beside_a_sound_file([
        ("sum.js", format!("{EXPRESS}express().get('/' {}, show)", "+ x ".repeat(100_000))),
        ("chain.js", format!("{EXPRESS}express(){}", ".use(a)".repeat(20_000))),
    ])
    .skipped("sum.js, chain.js");
}

#[test]
fn large_and_binary_files_are_skipped() {
    beside_a_sound_file([
        ("huge.go", "var _ = 1\n".repeat(300_000).into_bytes()),
        ("zeros.ts", vec![0; 999]),
    ])
    .skipped("huge.go, zeros.ts");
}

#[test]
fn noise_gives_no_routes() {
    let mut state = 1_u32;
    let mut noise = |opening: &str| {
        let next = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((state >> 24) as u8).max(1)
        };
        opening.bytes().chain((0..20_000).map(next)).collect::<Vec<_>>()
    };
    beside_a_sound_file(OPENINGS.map(|(name, opening)| (name, noise(opening))))
        .routes("GET /sound");
}

#[test]
fn code_that_multiplies_its_work_is_abandoned() {
    let lines = |line: fn(usize) -> String| (1..60).map(line).collect::<String>();
    let calls = lines(|n| format!("function f{n}(r) {{ f{0}(r); f{0}(r); }}\n", n + 1));
    let mounts =
        lines(|n| format!("const r{n} = express().use('/a', r{0}).use('/b', r{0});\n", n - 1));
    let concerns = lines(|n| format!("concern(:c{n}) {{ concerns :c{0}, :c{0} }}\n", n + 1));
    beside_a_sound_file([
        ("calls.js", format!("{EXPRESS}{calls}f1(express());")),
        ("mounts.js", format!("{EXPRESS}const r0 = express().get('/', show);\n{mounts}")),
        (
            "paths.js",
            format!(
                "{EXPRESS}const a = express(); a.use([{}]{});",
                "'/a',".repeat(20_000),
                ",a".repeat(20_000)
            ),
        ),
        ("lists.py", format!("urlpatterns = [1]\n{}", "urlpatterns += urlpatterns\n".repeat(60))),
        ("routes.rb", format!("App.routes.draw do\n{concerns}concerns :c1\nend")),
    ])
    .skipped("calls.js, mounts.js, paths.js, lists.py, routes.rb");
}

#[test]
fn a_chain_of_files_cannot_overflow_the_stack() {
    let deep = format!("x = {}1{}", "f(".repeat(990), ")".repeat(990));
    let file = |n: usize| {
        let tail = if n.is_multiple_of(50) { deep.as_str() } else { "" };
        let text = format!(
            "from django.urls import *\nurlpatterns = [path('', include('u{:04}'))]\n{tail}",
            n + 1
        );
        (format!("u{n:04}.py"), text)
    };
    assert!(!beside_a_sound_file((0..1500).map(file)).0.findings.is_empty());
}

#[test]
fn cycles_end() {
    map(r#"
--- a.js
const a = require("express")();
module.exports = a;
a.get("/a", show).use("/b", require("./b"));
--- b.js
module.exports = require("express")().use("/a", require("./a"));
--- c.py
from d import Second, loop
class First(Second, loop.Model): ...
--- d.py
from c import First, loop
class Second(First): ...
--- walk.py
from fastapi import APIRouter
def deeper(path):
    return deeper(path)
APIRouter(prefix=deeper("/"))
--- e.rb
class Egg < HenRecord; end
class HenRecord < Egg; end
"#)
    .routes("GET /a")
    .models("")
    .skipped("");
}
