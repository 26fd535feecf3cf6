//! Ignore files, settings and awkward trees.

use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::depot;

fn modules(project: &Project, args: &[&str]) -> Vec<String> {
    let found = project.json(&[&["detect"], args].concat());
    let paths = found["projects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|p| p["path"].as_str().unwrap().to_owned());
    paths.collect()
}

fn three_modules() -> Project {
    Project::with(&[
        ("a/go.mod", "module a\n"),
        ("b/go.mod", "module b\n"),
        ("c/d/go.mod", "module d\n"),
    ])
}

#[test]
fn babaignore_beats_gitignore_and_exclude_beats_both() {
    let project = three_modules();
    project.write(".gitignore", "\u{feff}a/\r\n/b\r\n");
    assert_eq!(modules(&project, &[]), ["c/d"]);
    project.write("c/.gitignore", "d\n");
    project.write(".babaignore", "!a/\n!b/\n");
    assert_eq!(modules(&project, &[]), ["a", "b"]);
    assert_eq!(modules(&project, &["--exclude", "./a"]), ["b"]);
    project.write("matryoshka.toml", "exclude = [\"b\"]\n");
    assert_eq!(modules(&project, &[]), ["a"]);
}

#[test]
fn rules_above_the_folder_apply_unless_they_hide_the_folder_itself() {
    let project = three_modules();
    project.git(&["init", "-q"]);
    project.write(".gitignore", "/c/d/\na/\n");
    assert!(modules(&project, &["-C", "c"]).is_empty());
    assert_eq!(modules(&project, &["a"]), ["."]);
}

#[test]
fn bad_settings_name_the_file_the_line_and_the_cause() {
    for (settings, expected) in [
        ("[commands]\ntests = \"x\"\n", "matryoshka.toml:2: unknown variant `tests`"),
        ("version = 9\nnew = 1\n", "upgrade baba"),
    ] {
        let run = depot(&[("matryoshka.toml", settings)]).baba(&["detect", "--json"]).exits(2);
        assert!(run.stderr.contains(expected), "{run:?}");
        assert_eq!(run.json()["status"], "error");
    }
}

#[test]
fn a_missing_folder_is_named() {
    for command in ["detect", "scan", "fix"] {
        assert!(depot(&[]).baba(&[command, "nowhere"]).exits(2).stderr.contains("nowhere"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn loops_pipes_odd_names_and_outside_links_do_not_stop_a_command() {
    use std::os::unix::ffi::OsStrExt;
    let guide = format!("# Rules\n{}{}", "> ".repeat(20_000), "[".repeat(20_000));
    let project = depot(&[("AGENTS.md", &guide)]);
    std::fs::write(project.home().join("go.mod"), "module outside\n").unwrap();
    project.link("go.mod", project.home().join("go.mod"));
    project.link("loop", ".");
    project.link("gone.py", "nowhere");
    assert!(
        project
            .command("mkfifo")
            .args(["pipe.py", "CLAUDE.md", ".gitignore"])
            .status()
            .unwrap()
            .success()
    );
    std::fs::write(project.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();

    let run = project.baba(&["detect", "--json"]).exits(0);
    assert_eq!(run.json()["languages"], json!(["python"]));
    assert!(run.stderr.contains("go.mod: skipped: the link leaves the repository"), "{run:?}");
    assert_ne!(project.json(&["fix", "--dry-run"])["changes"][0], Value::Null);
}

#[test]
fn reading_commands_write_nothing_and_repeat_themselves() {
    let project = depot(&[]);
    let before = project.contents();
    for args in
        [&["detect"][..], &["scan"], &["agents", "profile"], &["fix"], &["fix", "--dry-run"], &[]]
    {
        assert_eq!(project.json(args), project.json(args));
    }
    assert_eq!(project.contents(), before);
    assert!(!project.has(".matryoshka"));
}
