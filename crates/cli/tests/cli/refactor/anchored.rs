//! `refactor edit`.

use crate::project::{Project, Run};

const TEXT: &str = "[one]\r\nsize = 1\r\n[two]\r\nsize = 1\r\n[three]\r\n";

fn edit(args: &[&str]) -> (Run, String) {
    let project = Project::with(&[("a.ini", TEXT)]);
    let run = project.baba(&[&["refactor", "edit", "a.ini", "--yes"], args].concat());
    (run, project.read("a.ini").replace("\r\n", ";"))
}

#[test]
fn anchors_say_where() {
    for (args, expected) in [
        (
            &["--after", "[two]", "--old", "1", "--new", "-2"][..],
            "[one];size = 1;[two];size = -2;[three];",
        ),
        (
            &["--before", "[two]", "--old", "1", "--new", "2"],
            "[one];size = 2;[two];size = 1;[three];",
        ),
        (
            &["--after", "[one]\n", "--before", "[t", "--new", "a\nb\n"],
            "[one];a;b;[two];size = 1;[three];",
        ),
        (&["--after", "[three]\n", "--new", "x"], "[one];size = 1;[two];size = 1;[three];x"),
        (&["--before", "[one]", "--new", "#\n"], "#;[one];size = 1;[two];size = 1;[three];"),
    ] {
        let (run, text) = edit(args);
        assert_eq!((run.code, text.as_str()), (0, expected), "{run:#?}");
    }
}

#[test]
fn an_unclear_place_is_refused() {
    for (args, code, because) in [
        (&["--old", "size", "--new", "x"][..], 1, "at lines 2, 4"),
        (&["--after", "[four]", "--new", "x"], 1, "`after` is not in a.ini"),
        (&["--after", "[three]", "--before", "[one]", "--new", "x"], 1, "lines 5 to 6"),
        (&["--new", "x"], 2, "no place"),
        (&["--old", "", "--new", "x"], 2, "no place"),
    ] {
        let (run, text) = edit(args);
        assert!(run.exits(code).stderr.contains(because) && text == TEXT.replace("\r\n", ";"));
    }
}

#[test]
fn a_very_large_file_is_edited_and_restored() {
    let half = format!("{}\n", "x".repeat(999)).repeat(5000);
    let text = format!("{half}mark\n{half}");
    let project = Project::with(&[("dump.sql", &text)]);
    project.json(&["refactor", "edit", "dump.sql", "--old", "mark", "--new", "done", "--yes"]);
    assert!(project.read("dump.sql") == format!("{half}done\n{half}"));
    project.json(&["refactor", "undo"]);
    assert!(project.read("dump.sql") == text);
}
