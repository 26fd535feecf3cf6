//! Input that is too large or too deep is refused by name, in less memory than it would take.

use super::{MANIFEST, words};
use crate::project::Project;
use crate::run::has;

const EIGHT_GIB: &str = "ulimit -v 8388608";

#[test]
fn a_huge_file_is_refused_unread() {
    for (file, command, said) in [
        ("package.json", "detect", "larger than"),
        ("matryoshka.toml", "scan", "larger than"),
        (".project/tasks.json", "board list", "larger than"),
        (".matryoshka/undo/000001/journal.json", "fix --dry-run", "larger than"),
        (".gitignore", "scan", "too many rules"),
        ("docs/.babaignore", "detect", "too many rules"),
        ("saved.json", "scan --diff saved.json", "larger than"),
        ("accepted.json", "wrap --baseline accepted.json", "larger than"),
        (".agent/runs/one/transcript.jsonl", "runs", "longer than 64 MiB"),
        (".agent/loop/1/journal.jsonl", "loop status", "move it away"),
    ] {
        let project = Project::with(&[MANIFEST]);
        project.commit();
        project.write(file, "");
        let sparse = std::fs::File::options().write(true).open(project.root().join(file));
        sparse.unwrap().set_len(16 << 30).unwrap();
        let run = project.under(EIGHT_GIB, &words(command));
        has(&run.stderr, said);
        has(&run.stderr, file.trim_end_matches("/journal.json"));
    }
}

#[test]
fn a_deep_file_is_refused_by_name() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (file, start, command) in [
        ("package.json", "", "detect"),
        ("pyproject.toml", "a = ", "detect"),
        ("matryoshka.toml", "a = ", "scan"),
        (".project/tasks.json", "", "board list"),
    ] {
        let project = Project::with(&[(file, &format!("{start}{deep}"))]);
        let run = project.under(EIGHT_GIB, &words(command));
        assert!([0, 2].contains(&run.code), "{run:#?}");
        has(&run.stderr, file);
    }
}

#[test]
fn an_ignore_file_with_too_many_wildcards_is_named() {
    let rules = |count| (0..count).map(|n| format!("made-{n}-*.py\n")).collect::<String>();
    let project =
        Project::with(&[(".gitignore", &rules(2_000)), ("made-7-a.py", "def a(): pass\n")]);
    let files = || project.baba(&["graph", "index", "--json"]).exits(0);
    assert_eq!(files().json()["files"], 0);
    project.write(".gitignore", rules(20_001));
    let over = files();
    assert_eq!(over.json()["files"], 1);
    assert!(over.stderr.contains(".gitignore: skipped: it has too many rules"), "{over:#?}");
}
