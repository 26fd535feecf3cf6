//! Renaming in Rust.

use super::{refuses, renames};

#[test]
fn a_function_but_not_its_module() {
    let tree = r#"
== Cargo.toml
[package]
name = "shop"
== src/lib.rs
mod total;
pub use total::‹total›;
pub struct Row { total: u32 }
pub fn row() -> Row {
    let total = ‹total›();
    let row = Row { total };
    assert_eq!(row.total, crate::total::‹total›());
    Row { total: row.total + total }
}
pub fn hook() -> Hook { dbg!(‹total›); Hook { ‹total|total: due› } }
macro_rules! twice { () => { $crate::‹total›() * 2 }; }
== src/total.rs
#[cfg(unix)]
pub fn ‹total›() -> u32 { 1 }
#[cfg(not(unix))]
pub fn ‹total›() -> u32 { 2 }
mod tests {
    use super::*;
    fn check() { let _: fn(total: u8); [1].map(‹total›); }
}
== tests/api.rs
use shop::{row, ‹total›, ‹total› as sum};
fn check() { ‹total›(); sum(); }"#;
    renames(tree, "src/total.rs:2", "due", &[]);
}

#[test]
fn a_type_in_paths_patterns_and_macros() {
    let tree = "
== src/lib.rs
pub enum ‹Cart› { Empty, Full(u8) }
pub enum Holder { Cart(‹Cart›) }
impl ‹Cart› { const NONE: ‹Cart› = ‹Cart›::Empty; }
impl From<u8> for ‹Cart› { fn from(_: u8) -> Self { Self::Empty } }
fn f(cart: &‹Cart›, all: Vec<Option<‹Cart›>>) -> Holder {
    use ‹Cart›::*;
    match cart { ‹Cart›::Empty | ‹Cart›::Full(_) => {} }
    matches!(cart, ‹Cart›::Empty);
    Holder::Cart(<‹Cart› as From<u8>>::from(1))
}";
    renames(tree, "Cart", "Basket", &[]);
}

#[test]
fn a_method_with_its_trait() {
    let tree = "
== src/lib.rs
pub trait Priced { fn ‹total›(&self) -> u8; }
pub struct Cart { total: u8 }
pub struct Meter;
impl Priced for Cart { fn ‹total›(&self) -> u8 { self.total } }
impl Priced for u8 { fn ‹total›(&self) -> u8 { 0 } }
impl Meter { fn total(&self) {} fn other(&self) {} }
impl std::fmt::Display for Meter { fn fmt(&self) {} }
fn f<T: Priced>(t: T, d: &dyn Priced, c: Cart, m: Meter) {
    t.‹total›(); d.‹total›(); c.‹total›(); Priced::‹total›(&c); m.total();
    make!().total();
}
macro_rules! price { ($t:ty) => { impl Priced for $t { fn total(&self) -> u8 { 1 } } }; }";
    renames(tree, "Cart.total", "due", &["src/lib.rs:10", "src/lib.rs:12"]);
    refuses(tree, "Meter.fmt", "show", 1, "Display, a trait from outside");
    refuses(tree, "Meter.total", "other", 1, "src/lib.rs:6");
}

#[test]
fn an_associated_type_of_types_from_outside() {
    let tree = "
== src/lib.rs
pub trait Source { type ‹Item›; fn next(&self) -> Self::‹Item›; }
impl Source for (u8, u8) { fn next(&self) -> Self::‹Item› { 0 }
    type ‹Item› = u8; }
impl Source for str { type ‹Item› = <(u8, u8) as Source>::‹Item›; }
fn f<S: Source<‹Item› = u8>, I: Iterator<Item = S::‹Item›>>() {}";
    renames(tree, "src/lib.rs:3", "Piece", &[]);
}

#[test]
fn a_macro_and_a_collision() {
    let tree = "
== src/lib.rs
macro_rules! ‹twice› { ($x:expr) => { $x * 2 }; }
pub(crate) use ‹twice›;
fn one() -> u8 { 1 }
fn f() -> u8 { let due = 2; ‹twice›!(one()) + due }";
    renames(tree, "twice", "double", &[]);
    refuses(tree, "one", "due", 1, "src/lib.rs:4");
    refuses(tree, "one", "f", 1, "src/lib.rs:4");
}
