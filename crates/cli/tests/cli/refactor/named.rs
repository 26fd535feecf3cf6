//! Renaming in the languages that go by scope and name.

use super::{project_of, refuses, renames};

const JAVA: &str = "
== shop/Cart.java
package shop;
public class Cart {
    public Cart() {}
    public int ‹total›() { int total = 1; return total; }
    public static Cart of() { return new Cart(); }
    @Override public String toString() { return null; }
}
== shop/Big.java
package shop;
class Big extends Cart {
    @Override public int ‹total›() { return super.‹total›(); }
    int size() { return 0; }
}
== app/App.java
package app;
import shop.Cart;
class App {
    int total() { return 0; }
    int run(Cart cart) { use(Cart::‹total›); return cart.‹total›() + total(); }
    int chain() { return Cart.of().total(); }
}";

#[test]
fn a_java_method_with_its_overrides() {
    renames(JAVA, "Cart.total", "due", &["app/App.java:6"]);
    refuses(JAVA, "Cart.total", "size", 1, "shop/Big.java:4");
    refuses(JAVA, "Cart.toString", "show", 1, "overrides a method from outside");
    refuses(JAVA, "Cart.total", "class", 2, "reserved");
}

#[test]
fn a_getter_is_said_to_be_a_property_too() {
    let project = project_of("\n== Cart.java\nclass Cart { int getTotal() { return 0; } }");
    let run = project.baba(&["refactor", "rename", "getTotal", "due", "--yes", "--json"]).exits(0);
    assert!(run.stdout.contains("the property `total`"), "{run:?}");
}

#[test]
fn a_java_class_takes_its_file_along() {
    let project = project_of(JAVA);
    let before = project.contents();
    project.json(&["refactor", "rename", "Cart", "Basket", "--yes"]);
    let renamed = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("Cart", "Basket");
    let expected =
        before.iter().map(|(path, text)| (renamed(path.as_bytes()), renamed(text).into()));
    assert_eq!(project.contents(), expected.collect());
    project.json(&["refactor", "undo"]);
    assert_eq!(project.contents(), before);
}

#[test]
fn a_c_function_with_its_prototype() {
    let tree = r#"
== total.h
int ‹total›(void);
== total.c
#include "total.h"
int ‹total›(void) { return 1; }
== main.c
#include "total.h"
int (*hook)(void) = ‹total›;
int main(void) { return ‹total›(); }
== sum.c
#include "total.h"
int sum(struct row total) { return total.total; }
== other.c
static int total(void) { return 2; }
int other(void) { return total(); }"#;
    renames(tree, "total.c:2", "due", &["sum.c:2"]);
}

#[test]
fn a_cpp_class_and_its_method_in_header_and_source() {
    let tree = r#"
== cart.hpp
class ‹Cart› {
  ‹Cart›();
  ~‹Cart›();
  int total() const;
};
class Meter { int total(); };
== cart.cpp
#include "cart.hpp"
‹Cart›::‹Cart›() {}
‹Cart›::~‹Cart›() {}
int ‹Cart›::total() const { return 1; }
int f(‹Cart›* cart) { return cart->total(); }"#;
    renames(tree, "cart.hpp:1", "Basket", &[]);
    let tree = tree.replace("‹Cart›", "Cart").replace("total() const", "‹total›() const");
    renames(&tree.replace("->total", "->‹total›"), "Cart.total", "due", &[]);
}

#[test]
fn a_kotlin_function_in_an_import_and_as_a_value() {
    let tree = "
== a/Prices.kt
package a
fun ‹total›(x: Int) = 1
== b/Use.kt
package b
import a.‹total›
fun use() { listOf(‹total›(1)).map(::‹total›) }";
    renames(tree, "total", "due", &[]);
}

#[test]
fn ruby_php_and_csharp() {
    let ruby = "
== cart.rb
class ‹Cart›
  def total = 1
end
== app.rb
class Big < ‹Cart›; end
‹Cart›.new.total
Object.const_get(:Cart)";
    renames(ruby, "Cart", "Basket", &["app.rb:3"]);
    let php = "
== prices.php
<?php
class Cart { function ‹total›($total) { return $this->‹total›($total); } }
function total(Cart $cart) { return $cart->‹total›(1); }";
    renames(php, "Cart.total", "due", &[]);
    let csharp = "
== Cart.cs
namespace Shop;
class ‹Cart› { public ‹Cart›() {} static List<‹Cart›> All = new List<‹Cart›>(); }
class App { ‹Cart› Make() { return new ‹Cart›(); } }";
    renames(csharp, "Cart", "Basket", &[]);
}
