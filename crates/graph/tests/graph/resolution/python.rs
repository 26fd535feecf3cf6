use super::{check, labels, only, outline, tree};

#[test]
fn scopes() {
    check(
        r#"
--- a.py
from os import getcwd
def run(): pass
def hidden(run):
    run()
def outer():
    def run(): pass
    run() #> outer.run
    [run() for run in ()]
    later() #> later
class C:
    def run(self):
        run() #> run
        getcwd().real
        "".run()
    def get(self): pass
def later(thing):
    thing.run() #> ?C.run
    thing.get()
--- tests/test_a.py
class Fake:
    def run(self): pass
"#,
    );
}

#[test]
fn imports() {
    check(
        r#"
--- src/shop/__init__.py
from .prices import total as add_up
from .tax import *
from . import tax
--- src/shop/prices.py
def total(): pass
--- src/shop/tax.py
__all__ = ["rate"]
def rate(): pass
def private(): pass
--- src/plain/tool.py
def work(): pass
--- main.py
import shop.prices, shop as s
from shop import add_up as due, rate, private
from plain import tool
due() #> total
rate() #> rate
private()
shop.prices.total() #> total
s.tax.private() #> private
tool.work() #> work
"#,
    );
}

#[test]
fn classes() {
    check(
        r#"
--- a.py
class Base:
    def __init__(self): pass
    def save(self): pass
    @classmethod
    def make(cls):
        return cls() #> Base Base.__init__
class Left(Base): pass
class Right(Base):
    def save(self):
        super().save() #> Base.save
class Both(Left, Right):
    def go(self):
        self.save() #> Right.save
        super(Right, self).save() #> Base.save
        self.other = Left() #> Base.__init__ Left
        self.other.save() #> ~Base.save
Both.make().go() #> Base.make ~Both.go
"#,
    );
}

#[test]
fn types() {
    check(
        r#"
--- a.py
from typing import Generic, Optional, Self, TypeVar, cast
T = TypeVar("T")
class Item:
    def use(self): pass
    def __enter__(self) -> Self: ...
    @property
    def twin(self) -> "Optional[Item]": ...
class Box(Generic[T]):
    def get(self) -> T: ...
async def load() -> tuple[int, Item]: ...
def same(x: T) -> T: ...
async def f(a: Item | None, box: Box[Item], all: dict[str, list[Item]], x):
    a.twin.use() #> Item.use
    box.get().use() #> Box.get Item.use
    same(a).use() #> same Item.use
    _, b = await load() #> load
    with b as c:
        c.use() #> Item.use
    for name, items in all.items():
        items[0].use() #> Item.use
    cast(Item, x).use() #> Item.use
    if isinstance(x, Item):
        x.use() #> Item.use
    x.use() #> ?Item.use
    match x:
        case Item(twin=other):
            other.use() #> Item.use
--- conftest.py
import pytest, a
@pytest.fixture
def item():
    yield a.Item() #> Item
--- test_a.py
def test_it(item):
    item.use() #> ~Item.use
"#,
    );
}

#[test]
fn symbols() {
    let text = "@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(a): pass
class TestIt:\n    @mark.slow(\n        1)\n    def test_a(self): pass\n    @fixture\n    def test_data(self): pass\n";
    let expected = [
        "function f 1-5",
        "class TestIt 6-11",
        "method TestIt.test_a 7-9 test",
        "method TestIt.test_data 10-11",
    ];
    assert_eq!(outline("test_a.py", text), expected);
}

#[test]
fn other_edges() {
    let tree = tree(
        "
--- app/views.py
class View:
    def show(self): pass
--- app/urls.py
from . import views
from .views import View as Base
class Page(Base): pass
",
    );
    let graph = tree.graph();
    let urls = graph.file("app/urls.py").unwrap();
    assert_eq!(labels(&graph, graph.bases(only(&graph, "Page"))), ["View"]);
    assert_eq!(labels(&graph, graph.subtypes(only(&graph, "View"))), ["Page"]);
    assert_eq!(labels(&graph, graph.imports(urls)), ["app/views.py"]);
    assert_eq!(graph.lookup(urls, 2, "views.View.show").unwrap().to, only(&graph, "show"));
}
