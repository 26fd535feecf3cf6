use super::{check, outline};

#[test]
fn packages() {
    check(
        r#"
--- go.mod
module example.com/shop/v2
--- cart/cart.go
package cart
func New() { open() } //> ~open@cart/open_linux.go ~open@cart/open_windows.go
--- cart/open_linux.go
package cart
func open() {}
--- cart/open_windows.go
package cart
func open() { open() } //> open@cart/open_windows.go
--- cart/cart_test.go
package cart_test
import . "example.com/shop/v2/cart"
func TestNew() { New(); open() } //> New
--- v2-tools/a.go
package kit
func Fix() {}
--- fix.go
package main
import "example.com/shop/v2/v2-tools"
func fix() { kit.Fix() } //> Fix
--- main.go
package main
import (
    "errors"
    basket "example.com/shop/v2/cart"
)
func main() {
    basket.New() //> New
    errors.New("").Error()
    basket := errors.New("")
    basket.New()
}
"#,
    );
}

#[test]
fn types() {
    check(
        r#"
--- a.go
package a
type Closer interface{ Close() }
type File struct{}
func (f *File) Close() {}
type Log struct {
    *File
    parts map[string][]File
}
type Files []*File
type List[T any] struct{ first T }
func (l *List[E]) Head() E { return l.first }
func open() (*Log, error) { return nil, nil }
func Same[T any](x T) T { return x }
func f(c Closer, all Files, list List[File], files chan File) {
    c.Close() //> Closer.Close
    log, _ := open() //> open
    log.Close() //> File.Close
    log.parts["a"][0].Close() //> File.Close
    for _, file := range all { file.Close() } //> File.Close
    list.Head().Close() //> List.Head File.Close
    Same(c).Close() //> Same Closer.Close
    Same[File](nil).Close() //> Same File.Close
    (<-files).Close() //> File.Close
    new(File).Close() //> File.Close
    switch c := c.(type) {
    case *File: c.Close() //> File.Close
    default: c.Close() //> Closer.Close
    }
}
"#,
    );
}

#[test]
fn symbols() {
    let text = "package a\ntype L[T any] struct{}\nfunc (l *L[T]) Add() {}\ntype ID int\nfunc TestAdd() {}\nfunc Testify() {}\n";
    let expected = [
        "class L 2-2",
        "method L.Add 3-3",
        "type ID 4-4",
        "function TestAdd 5-5 test",
        "function Testify 6-6",
    ];
    assert_eq!(outline("a_test.go", text), expected);
}
