//! The graph's queries.

mod impact;
mod similar;

use serde_json::Value;

use crate::project::{Project, run};
use crate::samples::random;

const PRICES: &str = "\
class Base:
    def due(self):
        return 0

    def bill(self):
        return self.due()

class Cart(Base):
    # What is owed.
    @cached
    def due(
        self,  # the cart
    ):
        return total(1) + total(2)

def total(n):
    return round_half_up(n)

def round_half_up(n):
    return total(n - 1)

def loose(thing):
    return thing.bill()
";

fn shop() -> Project {
    Project::with(&[
        ("requirements.txt", "flask\npytest\n"),
        ("shop/__init__.py", ""),
        ("shop/prices.py", PRICES),
        (
            "shop/api.py",
            "from flask import Flask\nfrom shop.prices import total\napp = Flask(__name__)\n\n\
             @app.get('/sum')\ndef show():\n    return total(3)\n\ndef idle():\n    return 1\n",
        ),
        (
            "tests/test_prices.py",
            "from shop.prices import total\n\ndef test_total():\n    assert total(1)\n\n\
             def test_nothing():\n    assert 1 + 1 == 2\n",
        ),
    ])
}

/// The arguments are parted by spaces. How sure an edge is has tests of its own.
#[track_caller]
fn text(project: &Project, args: &str) -> String {
    let args: Vec<_> = ["graph"].into_iter().chain(args.split(' ')).collect();
    project.baba(&args).exits(0).stdout.replace(" (likely)", "")
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].to_string().replace('"', "")).collect()
}

#[test]
fn a_target_can_be_written_in_many_ways() {
    let project = shop();
    let absolute = format!("{}:11", project.root().join("shop/prices.py").display());
    for target in [
        "Cart.due",
        "shop.prices.Cart.due",
        "prices::Cart::due",
        "shop/prices.py:14",
        "prices.py:Cart.due",
        &absolute,
    ] {
        assert_eq!(project.json(&["graph", "callees", target])["target"]["line"], 11, "{target}");
    }
    project.commit();
    let mut inside = project.command(env!("CARGO_BIN_EXE_baba"));
    inside.current_dir(project.root().join("tests")).args(["graph", "outline", "../shop/api.py"]);
    assert!(run(&mut inside).exits(0).stdout.starts_with("shop/api.py: 2 definitions"));
}

#[test]
fn an_unclear_target_gets_candidates_that_can_be_pasted() {
    let project = shop();
    let refused = project.baba(&["graph", "callers", "due", "--json"]).exits(2);
    let targets = column(&refused.json()["candidates"], "target");
    assert_eq!(targets, ["shop/prices.py:2", "shop/prices.py:11"]);
    assert!(refused.stderr.contains("shop/prices.py:11  method Cart.due"), "{refused:?}");
    assert_eq!(project.json(&["graph", "callers", &targets[0]])["target"]["name"], "Base.due");
    for (target, said) in [
        ("roundHalfUp", "function round_half_up"),
        ("totla", "function total"),
        ("shop/price.py:3", "shop/prices.py"),
        ("shop/api.py:1", "no definition holds line 1"),
        ("", "nothing is called"),
    ] {
        let refused = project.baba(&["graph", "snippet", target]).exits(2);
        assert!(refused.stderr.contains(said), "{refused:?}");
    }
}

#[test]
fn overloads_and_prototypes_are_one_target() {
    let project = Project::with(&[
        ("sum.h", "int sum(int a);\n"),
        ("sum.c", "#include \"sum.h\"\nint sum(int a) { return a; }\n"),
        ("main.c", "#include \"sum.h\"\nint main(void) { return sum(1); }\n"),
        ("Box.java", "class Box {\n  Box() {}\n  void put() {}\n  void put(int n) { put(); }\n}\n"),
    ]);
    assert_eq!(text(&project, "callers sum"), "sum (sum.c:2): 1 call\n  main.c:2  main\n");
    assert!(text(&project, "callers put").contains(": 1 call\n"));
    assert!(text(&project, "snippet Box").starts_with("Box.java:1-5"));
    assert!(
        text(&project, "snippet Box.java:3")
            .ends_with("  void put() {}\n[also declared at Box.java:4]\n")
    );
}

#[test]
fn constructing_is_one_call() {
    let source = "class A:\n    def __init__(self):\n        pass\n\ndef make():\n    return A()\n";
    let project = Project::with(&[("a.py", source)]);
    assert_eq!(
        text(&project, "callers A.__init__"),
        "A.__init__ (a.py:2): 1 call\n  a.py:6  make\n"
    );
    assert!(text(&project, "callees make").ends_with("1 call\n  6: A (a.py:1)\n"));
}

#[test]
fn callers_are_cut_with_the_true_total() {
    let project = shop();
    assert_eq!(
        text(&project, "callers total --limit 2 --offset 1"),
        "total (shop/prices.py:16): 5 calls\n  shop/prices.py:14  Cart.due\n  shop/prices.py:14  Cart.due\n\
         [2-3 of 5; more at offset 3]\n"
    );
    let last = project.json(&["graph", "callers", "total", "--offset", "4"]);
    assert_eq!(
        (column(&last["callers"], "name"), &last["total"]),
        (vec!["test_total".into()], &5.into())
    );
}

#[test]
fn guesses_and_calls_through_a_base_are_kept_apart() {
    let project = shop();
    assert_eq!(
        text(&project, "callers bill"),
        "Base.bill (shop/prices.py:5): 0 calls, and 1 guess by name alone, not listed\n"
    );
    assert!(
        text(&project, "callers bill --guesses").ends_with("shop/prices.py:23  loose (guess)\n")
    );
    assert!(!text(&project, "trace bill").contains("loose"));
    let due = project.json(&["graph", "callers", "Cart.due"]);
    assert!(column(&due["callers"], "name").is_empty());
    assert_eq!(column(&due["indirect"][0]["calls"], "name"), ["Base.bill"]);
}

#[test]
fn search_ranks_by_match_and_then_product_code() {
    let project = shop();
    project.write(
        "vendor/lib.py",
        "def total(): pass\ndef subtotal(): pass\nclass HTTPTotalsView: pass\n",
    );
    let names = |args: &[&str]| {
        column(&project.json(&[&["graph", "search"], args].concat())["results"], "name")
    };
    assert_eq!(names(&["total"]), ["total", "total", "test_total", "HTTPTotalsView", "subtotal"]);
    assert!(text(&project, "search total").starts_with("shop/prices.py:16  function total\n"));
    assert_eq!(names(&["halfRou"]), ["round_half_up"]);
    assert_eq!(names(&["cart", "due"]), ["Cart.due"]);
    assert_eq!(names(&["--regex", "^(sh|id)", "--file", "shop"]), ["show", "idle"]);
    assert_eq!(names(&["total", "--kind", "test"]), ["test_total"]);
    assert_eq!(text(&project, "search --kind route"), "shop/api.py:5  route GET /sum -> show\n");
    assert!(text(&project, "search round banana").starts_with("nothing has every word"));
    for bad in [&["--regex", "("][..], &["a", "--file", "[z"], &["--kind", "thing"], &[]] {
        project.baba(&[&["graph", "search"], bad].concat()).exits(2);
    }
}

#[test]
fn outline_and_snippet_show_source() {
    let project = shop();
    let outline = text(&project, "outline shop/prices.py --limit 3 --offset 3");
    assert!(outline.contains("\n8-14 class Cart(Base)\n  1"), "{outline}");
    assert!(
        outline.ends_with("-14 def due(self)\n16-17 def total(n)\n[4-6 of 8; more at offset 6]\n")
    );
    assert_eq!(
        text(&project, "snippet Cart.due --limit 2"),
        "shop/prices.py:9-10  Cart.due\n    # What is owed.\n    @cached\n[1-2 of 6; more at offset 2]\n"
    );
}

#[test]
fn secrets_are_masked_and_code_is_not() {
    let (secret, code) =
        (random(7, 32), "    return send(token=self.access_token, id=Sha256Digest32Bytes)\n");
    let key = format!(
        "-----BEGIN RSA PRIVATE {0}-----\n{1}\n{2}\n-----END RSA PRIVATE {0}-----",
        "KEY",
        random(8, 64),
        secret.repeat(2)
    );
    let source = format!(
        "def pay(api_key=\"{secret}\"):\n    url = 'postgres://app:{secret}@db/x'\n    pem = '''{key}'''\n{code}"
    );
    let project = Project::with(&[("pay.py", &source)]);
    for query in ["snippet pay", "outline pay.py", "map"] {
        let shown = text(&project, query);
        assert!(shown.contains("api_key=\"****\"") && !shown.contains(&secret), "{shown}");
    }
    assert!(text(&project, "snippet pay").ends_with(code));
}

#[test]
fn a_trace_ends_at_cycles_and_finds_paths() {
    let project = shop();
    assert_eq!(
        text(&project, "trace show --direction outbound --depth 9"),
        "show (shop/api.py:6): 3 calls\noutbound, by depth:\n  1 show -> total (shop/prices.py:16)\n  \
         2 total -> round_half_up (shop/prices.py:19)\n  3 round_half_up -> total (shop/prices.py:16) (seen)\n"
    );
    let path = project.json(&["graph", "trace", "bill", "--to", "round_half_up"]);
    assert_eq!(column(&path["edges"], "line"), ["6", "14", "17"]);
    assert!(text(&project, "trace total show").starts_with("no known chain"));
    assert!(text(&project, "trace show round_half_up --depth 1").starts_with("no known chain"));
    project.write("a\"].py", "from shop.api import idle\nidle()\n");
    let chart = text(&project, "trace idle --format mermaid");
    assert!(
        chart.starts_with("flowchart LR\n  n0[\"idle\"]\n  n1[\"a#34;#93;.py\"]\n  n1 -"),
        "{chart}"
    );
}

#[test]
fn a_map_keeps_to_its_budget_and_starts_at_the_centre() {
    let project = shop();
    for budget in [1, 12, 25, 40, 60, 1000] {
        let map = text(&project, &format!("map --tokens {budget}"));
        assert!(baba_tokens::count(&map) <= budget, "{map}");
        assert_eq!(map.contains("def total(n)"), budget >= 25, "{map}");
        assert_eq!(map.contains("test_total"), budget == 1000, "{map}");
    }
}

#[test]
fn cypher_gives_a_table_or_points_at_the_mistake() {
    let project = shop();
    let query = "MATCH (c:Class) RETURN c.name AS name, c.line";
    let shown = project.baba(&["graph", "query", query, "--limit", "1"]).exits(0).stdout;
    assert_eq!(shown, "name\tc.line\nBase\t1\n[1-1 of 2; more at offset 1]\n");
    assert_eq!(
        project.json(&["graph", "query", query])["rows"],
        serde_json::json!([["Base", 1], ["Cart", 8]])
    );
    let refused = project.baba(&["graph", "query", "MATCH (n) SET n.name = 1"]).exits(2);
    assert!(refused.stderr.contains("  MATCH (n) SET n.name = 1\n            ^\n"), "{refused:?}");
    assert!(text(&project, "query --schema").contains("DEFINES_METHOD"));
}

#[test]
fn cypher_refuses_a_constant_sort_key() {
    let query = "MATCH (f:Function) RETURN f.name, f.line ORDER BY 2 DESC";
    let stderr = shop().baba(&["graph", "query", query]).exits(2).stderr;
    let place = |mark: &str| stderr.lines().find_map(|line| line.find(mark));
    assert!(stderr.contains("a constant sorts nothing"), "{stderr}");
    assert_eq!(place("^"), place("2 DESC"), "{stderr}");
}
