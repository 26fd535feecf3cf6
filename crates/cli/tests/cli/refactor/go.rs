//! Renaming in Go.

use super::{refuses, renames};

#[test]
fn a_function_in_every_file_and_for_every_platform() {
    let tree = r#"
== go.mod
module example.com/shop
== prices/total_linux.go
package prices
func ‹Total›() int { return 1 }
== prices/total_windows.go
package prices
func ‹Total›() int { return 2 }
== prices/row.go
package prices
type Row struct{ Total int }
var hook = ‹Total›
func row() Row { r := Row{Total: ‹Total›()}; r.Total = 1; return r }
== main.go
package main
import p "example.com/shop/prices"
func Total() string { return "x" }
func main() { hooks := []func() int{p.‹Total›}; p.‹Total›(); Total() }"#;
    renames(tree, "prices/total_linux.go:2", "Due", &[]);
    refuses(tree, "prices/total_linux.go:2", "due", 1, "would not be exported");
    refuses(tree, "prices/total_linux.go:2", "Row", 1, "prices/row.go:2");
}

#[test]
fn a_type_and_the_field_that_embeds_it() {
    let tree = "
== cart.go
package shop
type ‹Cart› struct{ next *‹Cart› }
func (c *‹Cart›) Size() int { return 0 }
type Order struct{ ‹Cart› }
type Bill struct{ Cart ‹Cart› }
func f(x any, all map[string][]‹Cart›) {
\to, b := Order{‹Cart›: ‹Cart›{}}, Bill{Cart: x.(‹Cart›)}
\to.‹Cart› = b.Cart
\tswitch x.(type) { case ‹Cart›, *‹Cart›: _ = new(‹Cart›) }
}";
    renames(tree, "Cart", "Basket", &[]);
}

#[test]
fn a_method_with_the_interfaces_that_it_satisfies() {
    let tree = "
== cart.go
package shop
type Priced interface { ‹Total›() int; Name() string }
type Cart struct{ size int }
func (c Cart) ‹Total›() int { return 0 }
func (c Cart) Name() string { return n }
type Gift struct{ Cart }
type Box struct{}
func (b *Box) ‹Total›() int { return 1 }
func (b *Box) Name() string { return n }
type Meter struct{}
func (m Meter) Total() int { return 2 }
func f(p Priced, g Gift, m Meter) int { _ = Cart.‹Total›; return p.‹Total›() + g.‹Total›() + m.Total() }";
    renames(tree, "Cart.Total", "Due", &[]);
    refuses(tree, "Cart.Total", "Name", 1, "cart.go:5");
    refuses(tree, "Cart.Total", "size", 1, "cart.go:3");
}

#[test]
fn a_method_that_the_standard_library_calls_gets_a_note() {
    let tree = "\n== a.go\npackage a\ntype T int\nfunc (T) ‹String›() string { return s }";
    assert!(renames(tree, "String", "Show", &[])["notes"][0].to_string().contains("interface"));
}

#[test]
fn a_name_that_another_file_imports_is_taken() {
    let tree = "\n== a.go\npackage a\nfunc total() {}\n== b.go\npackage a\nimport \"fmt\"\nvar _ = fmt.Sprint";
    refuses(tree, "total", "fmt", 1, "b.go:2");
}
