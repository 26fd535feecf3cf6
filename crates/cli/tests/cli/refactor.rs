//! `baba refactor`: what all its changes share. Each kind has a file of its own.

mod anchored;
mod go;
mod named;
mod python;
mod rust;
mod script;
mod set;
mod tidy;
mod tools;

use serde_json::{Value, json};

use crate::project::Project;

const PRICES: &str = "def total(items):\n    return sum(items)\n";
const API: &str = "from prices import total\n\n\ndef bill(items):\n    return total(items)\n";

fn shop() -> Project {
    Project::with(&[("prices.py", PRICES), ("api.py", API)])
}

/// Each `‹old›` or `‹old|new›` in `text` as it is before, or with `name` after.
fn unmarked(text: &str, name: Option<&str>) -> String {
    let mut pieces = text.split('‹');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| {
        let (marked, rest) = piece.split_once('›').unwrap();
        let (old, new) = marked.split_once('|').unwrap_or((marked, name.unwrap_or_default()));
        text + if name.is_some() { new } else { old } + rest
    })
}

/// `tree` is files that each open with a line `== path`.
fn files(tree: &str, name: Option<&str>) -> Vec<(String, String)> {
    let file = |part: &str| part.split_once('\n').map(|(a, b)| (a.to_owned(), format!("{b}\n")));
    unmarked(tree, name).split("\n== ").skip(1).filter_map(file).collect()
}

fn project_of(tree: &str) -> Project {
    let project = Project::with(&[]);
    files(tree, None).iter().for_each(|(path, text)| project.write(path, text));
    project
}

fn places(list: &Value) -> Vec<String> {
    let place = |it: &Value| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]);
    list.as_array().unwrap().iter().map(place).collect()
}

/// Just the marked places change, and just the `uncertain` ones are listed.
#[track_caller]
fn renames(tree: &str, target: &str, name: &str, uncertain: &[&str]) -> Value {
    let project = project_of(tree);
    let report = project.json(&["refactor", "rename", target, name, "--yes"]);
    for (path, text) in files(tree, Some(name)) {
        let found = project.read(&path);
        assert!(found == text, "{path} is:\n{found}\n{report:#}");
    }
    assert_eq!(places(&report["uncertain"]), uncertain, "{report:#}");
    report
}

#[track_caller]
fn refuses(tree: &str, target: &str, name: &str, code: i32, because: &str) {
    let project = project_of(tree);
    let before = project.contents();
    let run = project.baba(&["refactor", "rename", target, name, "--yes"]).exits(code);
    assert!(run.stderr.contains(because), "{run:#?}");
    assert_eq!(project.contents(), before);
}

#[test]
fn nothing_is_written_without_consent() {
    let project = shop();
    let before = project.contents();
    for flags in [&[][..], &["--dry-run"]] {
        let run = project.baba(&[&["refactor", "rename", "total", "due"], flags].concat()).exits(0);
        assert!(run.stdout.contains("-def total(items):\n+def due(items):"), "{run:#?}");
    }
    let report = project.json(&["refactor", "rename", "total", "due"]);
    assert_eq!((&report["status"], &report["renamed"]), (&json!("planned"), &json!(3)));
    assert!(report["diff"].as_str().unwrap().contains("+from prices import due"));
    assert_eq!((project.contents(), project.has(".matryoshka")), (before, false));
}

#[test]
fn a_change_can_be_undone() {
    let project = shop();
    let before = project.contents();
    let report = project.json(&["refactor", "rename", "prices.py:1", "due", "--yes"]);
    let changes = json!([{ "path": "api.py", "action": "update" }, { "path": "prices.py", "action": "update" }]);
    assert_eq!(report["changes"], changes);
    assert_eq!(project.json(&["refactor", "undo"])["changes"], changes);
    assert_eq!(project.contents(), before);
    project.baba(&["refactor", "undo"]).exits(1);
}

#[test]
fn the_cap_refuses_a_wide_change() {
    let project = shop();
    (0..29).for_each(|number| project.write(&format!("user{number}.py"), API));
    let run = project.baba(&["refactor", "rename", "total", "due", "--yes"]).exits(1);
    assert!(run.stderr.contains("--max-files 31") && project.read("prices.py") == PRICES);
    project.baba(&["refactor", "rename", "total", "due", "--dry-run"]).exits(0);
    project.json(&["refactor", "rename", "total", "due", "--yes", "--max-files", "31"]);
    assert!(project.read("user28.py").contains("due(items)"));
}

#[test]
fn a_file_stays_saved_as_it_was() {
    let project = shop();
    let mixed =
        |name| format!("\u{feff}# é\r\nfrom prices import {name}\n{name}([])\r\n{name}([])");
    let wide = |name| -> Vec<_> { mixed(name).encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let latin = |name: &str| [b"# \xe9\rfrom prices import ", name.as_bytes(), b"\r"].concat();
    project.write("mixed.py", mixed("total"));
    project.write("wide.py", wide("total"));
    project.write("latin.py", latin("total"));
    project.json(&["refactor", "rename", "total", "amount_due", "--yes"]);
    let after = project.contents();
    assert_eq!(after["mixed.py"], mixed("amount_due").into_bytes());
    assert_eq!(
        (&after["wide.py"], &after["latin.py"]),
        (&wide("amount_due"), &latin("amount_due"))
    );
}

#[test]
fn listed_places_change_only_on_request() {
    let project = shop();
    project.write("test_api.py", "patch('api.total')\nlabel = 'total'\n");
    project.write("README.md", "The total comes from `total(items)`.\n");
    project.write("vendor/old.py", API);
    let rename = ["refactor", "rename", "prices.py:total", "due"];
    let report = project.json(&rename);
    let uncertain = ["test_api.py:1", "test_api.py:2", "vendor/old.py:1", "vendor/old.py:5"];
    assert_eq!(places(&report["uncertain"]), uncertain);
    assert_eq!(places(&report["mentions"]), ["README.md:1"]);
    project.baba(&[&rename[..], &["--yes", "--also", "api.py:2"]].concat()).exits(2);
    project
        .json(&[&rename[..], &["-y", "--also", "test_api.py:1", "--also", "README.md"]].concat());
    assert_eq!(project.read("test_api.py"), "patch('api.due')\nlabel = 'total'\n");
    assert_eq!(project.read("README.md"), "The total comes from `due(items)`.\n");
    assert_eq!(project.read("vendor/old.py"), API);
}

#[test]
fn a_bad_target_or_name_is_explained() {
    let tree = "\n== a.py\nclass A:\n    def __init__(self):\n        x = 1\ndef f(): pass\n== b.py\ndef f(): pass";
    refuses(tree, "f", "g", 2, "b.py:1");
    refuses(tree, "nothing", "g", 2, "nothing is called");
    refuses(tree, "a.py:3", "g", 2, "is inside A.__init__");
    refuses(tree, "a.py:2", "g", 1, "constructor");
    refuses(tree, "a.py", "g", 1, "it is a file");
    refuses(tree, "A", "class", 2, "reserved word in python");
    ["a b", "9a", "a.b", ""].iter().for_each(|name| refuses(tree, "A", name, 2, "is not a name"));
    assert_eq!(
        project_of(tree).json(&["refactor", "rename", "A", "A", "-y"])["status"],
        "unchanged"
    );
}

#[test]
fn the_guard_sees_the_file_that_a_refactoring_names() {
    let project = shop();
    let judge =
        |command, code| project.baba(&["guard", "--json", "--", command]).exits(code).json();
    let set = "baba refactor set --as json matryoshka.toml guard.protect '[]' --yes";
    assert_eq!(judge(set, 1)["rule"], "edit-policy");
    assert_eq!(judge("baba refactor undo", 1)["rule"], "weaken-checks");
    judge("baba refactor edit api.py --old a --new b --yes", 0);
}
