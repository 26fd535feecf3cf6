//! Two workspaces in one repository whose packages have the same names.

use super::check;

/// One workspace under `new/` and under `old/`. `HERE` stands for the folder.
#[track_caller]
fn check_twice(workspace: &str) {
    check(&["new", "old"].map(|dir| workspace.replace("HERE", dir)).concat());
}

#[test]
fn a_script_imports_its_own_workspaces_package() {
    check_twice(
        r#"
--- HERE/core/package.json
{"name": "@shop/core", "main": "index.js"}
--- HERE/core/index.js
export function total() {}
--- HERE/app/main.js
import { total } from "@shop/core"
total() //> total@HERE/core/index.js
"#,
    );
}

#[test]
fn a_crate_uses_its_own_workspaces_library() {
    check_twice(
        r#"
--- HERE/prices/Cargo.toml
[package]
name = "prices"
--- HERE/prices/src/lib.rs
pub fn total() {}
--- HERE/app/src/main.rs
fn main() {
    prices::total(); //> total@HERE/prices/src/lib.rs
}
"#,
    );
}

#[test]
fn python_imports_the_nearest_project() {
    check_twice(
        "
--- HERE/core/pyproject.toml
[project]
--- HERE/core/prices.py
def total(): pass
--- HERE/app/main.py
from prices import total
total() #> total@HERE/core/prices.py
",
    );
}

#[test]
fn go_imports_the_nearest_module() {
    check_twice(
        r#"
--- HERE/prices/go.mod
module example.com/prices
--- HERE/prices/prices.go
package prices
func Total() {}
--- HERE/app/go.mod
module example.com/app
--- HERE/app/main.go
package main
import "example.com/prices"
func main() {
    prices.Total() //> Total@HERE/prices/prices.go
}
"#,
    );
}
