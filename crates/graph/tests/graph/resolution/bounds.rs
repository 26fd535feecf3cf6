//! Code that goes round in circles, or on and on.

use super::{check, only};
use crate::tree::Tree;

#[test]
fn cycles_end() {
    check(
        r#"
--- a.py
from b import *
from b import B, lost
class A(B):
    def f(self): return self.f().g() #> A.f
lost(); missing()
--- b.py
from a import *
from a import A, lost
class B(A): pass
--- a.ts
export * from "./a";
type Loop = Loop[] | Loop;
function f<T extends T>(x: Loop, y: T) { x.a(); y.b(); y(); new y(); }
--- a.go
package a
type A B
type B A
type C struct{ *C }
func f(a A, c C) { a.x(); a[0].y(); a(); c.z() }
--- src/lib.rs
mod a { pub use super::b::*; }
mod b { pub use super::a::*; }
struct S;
impl Deref for S { type Target = S; fn deref(&self) {} }
fn f(s: S) { a::lost(); s.lost(); s[0].lost(); }
"#,
    );
}

#[test]
fn depth_costs_only_the_deep_calls() {
    let times = |piece: &str| piece.repeat(1500);
    let nested = |open: &str, close: &str| format!("{}x{}", times(open), times(close));
    let steps = |line: fn(usize) -> String| (0..1500).map(line).collect::<String>();
    let files = [
        (
            "a.py",
            format!(
                "def goal(): pass\ngoal()\n{}\nx{}\n{}\nv1500.f()\n{}\nC1500().f()\ny: '{}'\n",
                nested("f(", ")"),
                times(".f()"),
                steps(|n| format!("v{} = (v{n}, v{n})\n", n + 1)),
                steps(|n| format!("class C{}(C{n}): pass\n", n + 1)),
                nested("L[", "]")
            ),
        ),
        (
            "a.ts",
            format!(
                "function goal() {{}}\ngoal();\n{};\n{};\nlet y: {};\n{};",
                nested("f(() => {", "})"),
                nested("({a: ", "})"),
                nested("{a: ", "}"),
                nested("(class { m() {", "}})")
            ),
        ),
        (
            "a.go",
            format!(
                "package a\nfunc goal() {{ goal(); {} }}\nvar y {}",
                nested("func() {", "}()"),
                nested("struct{ a ", "}")
            ),
        ),
        (
            "a.rs",
            format!(
                "fn goal() {{ goal(); {}; {}; x{}; }}\n{}{}\nuse {};",
                nested("m!(", ")"),
                nested("if a { ", "}"),
                times(".f()"),
                times("mod m {"),
                times("}"),
                nested("a::{", "}")
            ),
        ),
    ];
    for (path, text) in &files {
        let tree = Tree::with(&[(path, text)]);
        let graph = tree.graph();
        let (goal, calls) = (only(&graph, "goal"), graph.calls_in(graph.file(path).unwrap()));
        assert_eq!(calls.iter().filter(|call| call.callee == goal).count(), 1, "{path}");
    }
}

#[test]
fn a_long_chain_is_cut_at_the_same_place_in_any_order() {
    let class = "class A:\n    def a(self) -> 'A': ...\n    def b(self) -> 'A': ...\nx = A()\n";
    let text = format!("{class}{}", "x = x.a()\nx = x.b()\n".repeat(100));
    let tree = Tree::with(&[("a.py", &text)]);
    let graph = tree.graph();
    let (b, mut calls) = (only(&graph, "b"), graph.calls_in(graph.file("a.py").unwrap()));
    calls.retain(|call| call.callee == b);
    assert!(calls.len() > 20);
    assert_eq!(graph.callers(b), calls);
}
