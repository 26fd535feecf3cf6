//! `refactor set`.

use super::unmarked;
use crate::project::Project;

/// `marked` has `‹old|new›` where it changes. It holds with either line end, and with a BOM.
#[track_caller]
fn sets(file: &str, marked: &str, args: &[&str]) {
    let windows = format!("\u{feff}{}", marked.replace('\n', "\r\n"));
    for marked in
        [marked, &windows].into_iter().take(1 + usize::from(unmarked(marked, None).contains('\n')))
    {
        let project = Project::with(&[(file, &unmarked(marked, None))]);
        let set = [&["refactor", "set", file], args, &["--yes"]].concat();
        project.json(&set);
        assert_eq!(project.read(file), unmarked(marked, Some("")));
        if !args[0].ends_with("[]") {
            assert_eq!(project.json(&set)["status"], "unchanged", "{marked}");
        }
    }
}

#[track_caller]
fn rejects(file: &str, text: &str, args: &[&str], because: &str) {
    let project = Project::with(&[(file, text)]);
    let run = project.baba(&[&["refactor", "set", file], args, &["--yes"]].concat()).exits(2);
    assert!(run.stderr.contains(because), "{run:#?}");
    assert_eq!(project.read(file), text);
}

#[test]
fn a_file_too_large_to_hold_as_a_tree_is_refused() {
    rejects("a.json", &format!("[{}1]", "1,".repeat(9 << 20)), &["[0]", "2"], "larger than 16 MiB");
}

#[test]
fn json_keeps_its_comments_and_layout() {
    let json = |marked, args: &[&str]| sets("a.json", marked, args);
    json("{\n\t// why\n\t\"a\": {\"b\": ‹1|-2.50›, }, /* c */\n}\n", &["a.b", "-2.50"]);
    json("{\n  \"version\": ‹\"1.9\"|\"1.10\"›\n}\n", &["version", "1.10"]);
    json("{\n  \"port\": ‹\"1\"|2›\n}\n", &["port", "2", "--as", "json"]);
    json("{\"a.b\": [0, ‹null|\"true\"›]}", &["\"a.b\"[1]", "true", "--as", "string"]);
    json("[{\"a/b\": ‹1|\"say \\\"é\\\"\"›}]", &["/0/a~1b", "say \"é\""]);
    json("{\n  \"a\": 1‹|,› // one\n‹|  \"b\": {\n    \"c\": true\n  }\n›}\n", &["b.c", "true"]);
    json("{\"a\": [1‹|, 2›]}", &["a[]", "2"]);
}

#[test]
fn toml_keeps_its_comments_and_layout() {
    let toml = |marked, args: &[&str]| sets("a.toml", marked, args);
    toml("# top\n[package]\nversion   = ‹'1.9'|'1.10'›  # why\n", &["package.version", "1.10"]);
    toml("a.x = 1\nb = 2\na.y = ‹3|[4, \"z\"]›\n", &["a.y", "[4, \"z\"]"]);
    toml("[[bin]]\nn = 1\n[[bin]]\nn = ‹2|0.10›\n", &["bin[1].n", "0.10"]);
    toml("day = ‹2020-01-01|2024-02-29›\n", &["day", "2024-02-29"]);
    toml("[a]\nx = 1 # one\n‹|y = \"z\"\n›\n[b]\n", &["a.y", "z"]);
    toml("x = 1\n‹|\n[tool.ruff]\nfix = true\n›", &["tool.ruff.fix", "true"]);
    toml("# alone\n‹|x = 1\n›", &["x", "1"]);
    toml("d = { v = \"1\"‹|, o = true› }\n", &["d.o", "true"]);
    toml("l = [\n  \"a\", # one\n‹|  \"b\",\n›]\n", &["l[]", "b"]);
    toml("l = [1‹|, 2›]\n", &["l[]", "2"]);
}

#[test]
fn yaml_keeps_its_comments_and_layout() {
    let yaml = |marked, args: &[&str]| sets("a.yml", marked, args);
    yaml("# é\non:\n  a: ‹1|2›   # why\n\nb: 1\n", &["on.a", "2"]);
    yaml("a: &x ‹'old'|'it''s'›\nb: *x\n", &["a", "it's"]);
    yaml("country: ‹SE|\"NO\"›\n", &["country", "NO"]);
    yaml("day: ‹2020-01-01|2024-02-29›\n", &["day", "2024-02-29"]);
    yaml("debug: ‹yes|no›\n", &["debug", "no"]);
    yaml("tag: ‹latest|\"1.10\"›\n", &["tag", "1.10"]);
    yaml("steps:\n- run: a\n- run: ‹b|\"c: d\"›\n", &["steps[1].run", "c: d"]);
    yaml("a:‹| 1› # none\nb: 2\n", &["a", "1"]);
    yaml("a: # none\n‹|  b: 1\n›c: 2\n", &["a.b", "1"]);
    yaml("a: ‹>\n  one\n  two|x›\n\n# b\nb: 1\n", &["a", "x"]);
    yaml("a:‹\n  - 1\n  - 2| 3›\nb: 1\n", &["a", "3"]);
    yaml("a:‹ 1|\n  - k: 1\n    l: []›\nb: 1\n", &["a", "[{\"k\": 1, \"l\": []}]"]);
    yaml("a: ‹x||\n  one\n  two›\nb: 1\n", &["a", "one\ntwo\n"]);
    yaml("a:\n    b: |\n      text\n‹|    c:\n      d: x\n›\n# e\ne: 1\n", &["a.c.d", "x"]);
    yaml("a:\n  - b: 1\n    c:\n‹|    d: 2\n›  - e\n", &["a[0].d", "2"]);
    yaml("a:\n- x # one\n‹|- k: 1\n›b: 1\n", &["a[]", "{\"k\": 1}"]);
    yaml("a: [x‹|, \"p,q\"›]\n", &["a[]", "p,q"]);
    yaml("a: {‹|b: 1›} # c\n", &["a.b", "1"]);
    yaml("a: ‹[1]|[2, 3]›\n", &["a", "[2,3]"]);
    yaml("a: 1‹|\nb: 2›", &["b", "2"]);
    yaml("# alone\n‹|a:\n  b: 1\n›", &["a.b", "1"]);
    yaml("a: 1\n---\na: ‹1|2›\n", &["a", "2", "--document", "2"]);
}

#[test]
fn mixed_line_ends_and_utf16_stay() {
    let text = |n| format!("\u{feff}a: 1\r\nb: 1\nc: {n}\r\nd: 1\ne: 1\r\n");
    let wide = |n| -> Vec<_> { text(n).encode_utf16().flat_map(u16::to_be_bytes).collect() };
    let project = Project::with(&[]);
    project.write("conf/a.yaml", wide(1));
    project.json(&["-C", "conf", "refactor", "set", "../conf/a.yaml", "c", "2", "--yes"]);
    assert_eq!(project.contents()["conf/a.yaml"], wide(2));
}

#[test]
fn what_cannot_be_set_is_explained() {
    rejects("a.json", "{\n\"a\": }", &["a", "1"], "a.json:2");
    rejects("a.toml", "x = 1\ny = \n", &["x", "2"], "a.toml:2");
    rejects("a.yml", "a: 1\n b: [\n", &["a", "2"], "a.yml:2");
    rejects("a.json", "{\"a\": 1, \"a\": 2}", &["a", "3"], "twice");
    rejects("a.json", "{\"a\": 1}", &["a.b", "3"], "`a` is a single value");
    rejects("a.json", "{\"a\": []}", &["a[2]", "3"], "has 0 items");
    rejects("a.json", "{}", &["a..b", "3"], "is not a path");
    rejects("a.json", "{}", &["a", "{\"b\": 1"], "not JSON");
    rejects("a.toml", "x = 1\n", &["x", "null"], "cannot hold null");
    rejects("a.toml", "[x]\ny = 1\n", &["x", "1"], "is a table");
    rejects("a.yml", "a: 1\n---\na: 1\n", &["a", "2"], "2 documents");
    rejects("a.yml", "a: &x {b: 1}\nc: *x\n", &["c.b", "2"], "alias");
    rejects("a.yml", "a:\n  b: &x 1\nc: *x\n", &["a", "2"], "without changing others");
    rejects("a.yml", &"[".repeat(5000), &["a", "2"], "a.yml:1");
    rejects("a.json", &"[".repeat(50_000), &["a", "2"], "a.json:1");
    rejects("a.ini", "a=1\n", &["a", "2"], "anchored edit");
    let project = Project::with(&[]);
    std::fs::write(project.home().join("a.json"), "{}").unwrap();
    for file in ["gone.json", "../home/a.json"] {
        project.baba(&["refactor", "set", file, "a", "1", "--yes"]).exits(2);
    }
}
