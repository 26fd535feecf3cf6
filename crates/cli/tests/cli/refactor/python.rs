//! Renaming in Python.

use super::{refuses, renames};

#[test]
fn a_function_with_its_imports_and_exports() {
    let tree = r#"
== shop/__init__.py
from .prices import ‹total› as ‹total›
from .tax import *
__all__ = ["‹total›"]
== shop/prices.py
def ‹total›(items):
    """The total of them."""
    return items and ‹total›(items[1:])
== shop/prices.pyi
def ‹total›(items: list) -> int: ...
== shop/tax.py
try:
    from shop.prices import ‹total›
except ImportError:
    ‹total› = None
def reset():
    global ‹total›
    ‹total› = None
== shop/api.py
import shop.prices
from shop import prices, ‹total›
from shop.prices import ‹total› as sum_up
@‹total›
def bill(items, how=‹total›):
    rows = sorted(items, key=‹total›)
    prices.‹total› = shop.prices.‹total›
    print(f"{‹total›(items)} total", total=sum_up(items), same=‹total› is how)
    return {"total": prices.‹total›(items)}
def shadowed(total, cart):
    return total + cart.total() + [total for total in cart][0]
def local():
    total = prices.‹total›([])
    return total
class Cart:
    def total(self):
        return ‹total›(self.total)
== shop/report.py
def total():
    return 1
print(total())"#;
    renames(tree, "shop/prices.py:1", "amount_due", &[]);
}

#[test]
fn a_class_in_annotations_bases_and_patterns() {
    let tree = r#"
== cart.py
from typing import Literal, Optional
class ‹Cart›:
    def copy(self) -> "‹Cart›":
        return ‹Cart›()
class Big(‹Cart›, metaclass=type):
    parent: "Optional[‹Cart›]"
    kind: Literal["Cart"]
def check(value: list[‹Cart›] | ‹Cart›):
    if isinstance(value, (‹Cart›, int)):
        raise ‹Cart›
    try:
        ‹Cart›.count += 1
    except ‹Cart› as error:
        pass
    match value:
        case ‹Cart›(): pass
        case ‹Cart›.EMPTY: pass"#;
    renames(tree, "Cart", "Basket", &["cart.py:7"]);
}

#[test]
fn a_method_with_its_overrides_and_mixins() {
    let tree = "
== base.py
class Base:
    def ‹total›(self): return 1
class Sub(Base):
    def ‹total›(self): return super().‹total›() + self.‹total›()
class Other:
    def total(self): return 2
== mixin.py
class Mixin:
    def ‹total›(self): return 3
== both.py
from base import Base
from mixin import Mixin
class Both(Mixin, Base): pass
== use.py
from base import Base, Other, Sub
def use(a: Base, b: Other, c, d: Base | Other):
    a.‹total›(), Sub().‹total›, Base.‹total›(a), b.total()
    c.total()
    d.total()
    getattr(a, 'total')";
    let report = renames(tree, "Sub.total", "due", &["use.py:4", "use.py:5", "use.py:6"]);
    assert_eq!(report["definitions"].as_array().unwrap().len(), 3);
}

#[test]
fn a_property_and_a_fixture() {
    let tree = "
== cart.py
import threading
class Cart(threading.Thread):
    @property
    def ‹size›(self): return 1
    @‹size›.setter
    def ‹size›(self, size): self.‹size› = size
cart = Cart()
cart.‹size› = cart.‹size› + 1";
    let report = renames(tree, "Cart.size", "count", &[]);
    assert!(report["notes"][0].as_str().unwrap().contains("Thread"));
    let tree = "
== conftest.py
import pytest
@pytest.fixture
def ‹cart›(): return []
== test_a.py
def test_a(‹cart›): assert not ‹cart›
def helper(cart): return cart";
    renames(tree, "cart", "basket", &[]);
}

#[test]
fn an_import_that_cannot_be_followed_is_listed() {
    let tree = "
== lib/deep/prices.py
def ‹total›(): pass
== run.py
from prices import total
from numpy.prices import total as other";
    renames(tree, "total", "due", &["run.py:1"]);
}

#[test]
fn code_in_a_string_is_uncertain_and_a_docstring_is_not() {
    let tree = "\n== a.py\ndef ‹total›():\n    'Call total() once.'\nexec('x = total()')";
    assert_eq!(renames(tree, "total", "due", &["a.py:3"])["mentions"][0]["line"], 2);
}

#[test]
fn an_override_of_a_librarys_method_is_refused() {
    let tree = "\n== a.py\nimport threading\nclass Job(threading.Thread):\n    def run(self): super().run()";
    refuses(tree, "run", "work", 1, "overrides a method from outside");
}

#[test]
fn every_kind_of_collision_is_refused() {
    let with = |rest: &str| format!("\n== prices.py\ndef total(): return 1\n{rest}");
    for (rest, place) in [
        ("def due(): pass", "prices.py:2"),
        ("due = 3", "prices.py:2"),
        ("import due", "prices.py:2"),
        ("== a.py\nfrom prices import total\nfrom tax import due", "a.py:2"),
        ("== a.py\nfrom prices import total\ndef f(due):\n    return total()", "a.py:3"),
        ("== a.py\nfrom prices import total\ndef f():\n    due = total()", "a.py:3"),
        ("== a.py\nfrom prices import *\ndef due(): pass\ntotal()", "a.py:3"),
    ] {
        refuses(&with(rest), "total", "due", 1, place);
    }
    refuses(&with("print(sum([]))"), "total", "sum", 1, "prices.py:2");
    let classes =
        "\n== a.py\nclass A:\n    def total(self): pass\nclass B(A):\n    def due(self): pass";
    refuses(classes, "total", "due", 1, "a.py:4");
    let apart = "\n== a.py\ndef ‹total›(): pass\ndef f(due): return due\n== b.py\ndef due(): pass";
    renames(apart, "total", "due", &[]);
}
