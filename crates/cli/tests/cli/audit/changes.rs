//! `--staged` and `--since`.

use super::audit;
use crate::project::Project;

const GUIDE: &str = "Use `src/gone.py`.\nUse `src/tides.py`.\nRun `make sail`.\nPorts are in `ports.toml`.\nRun `pnpm install`.\n";

fn committed() -> Project {
    let project = Project::with(&[
        ("AGENTS.md", GUIDE),
        ("src/tides.py", "a = 1\n"),
        ("ports.toml", "a = 1\n"),
        ("Makefile", "sail:\n\t:\n"),
    ]);
    project.commit();
    project
}

#[test]
fn a_change_answers_for_what_it_takes_from_an_unchanged_guide() {
    let project = committed();
    assert!(audit(&project, &["--staged"]).is_empty());
    project.git(&["mv", "src/tides.py", "src/tide.py"]);
    project.git(&["rm", "-q", "ports.toml"]);
    project.write("Makefile", "cruise:\n\t:\n");
    assert_eq!(audit(&project, &["--staged"]), ["AGENTS.md:2 dead-path", "AGENTS.md:4 dead-path"]);
    assert_eq!(
        audit(&project, &["--since", "HEAD"]),
        ["AGENTS.md:2 dead-path", "AGENTS.md:3 dead-command", "AGENTS.md:4 dead-path"]
    );
}

#[test]
fn the_index_is_judged_and_not_the_working_copy() {
    let project = committed();
    project.write("AGENTS.md", format!("Use `src/fares.py`.\n{GUIDE}"));
    project.git(&["add", "AGENTS.md"]);
    project.write("src/fares.py", "");
    project.write("AGENTS.md", GUIDE);
    assert_eq!(audit(&project, &["--staged"]), ["AGENTS.md:1 dead-path"]);
    project.git(&["add", "src"]);
    assert!(audit(&project, &["--staged"]).is_empty());
}

#[test]
fn an_old_finding_stays_old_when_it_moves_grows_or_comes_to_light() {
    let project = committed();
    let long = format!("{GUIDE}Use `web/app.js`.\n\n{}\n", "word ".repeat(300));
    project.write("AGENTS.md", &long);
    project.commit();
    project.git(&["mv", "AGENTS.md", "CLAUDE.md"]);
    project.write("CLAUDE.md", format!("# Ferry\n\n{long}more\n"));
    project.write("web/index.js", "");
    project.git(&["add", "-A"]);
    assert_eq!(audit(&project, &[]).len(), 3);
    assert!(audit(&project, &["--staged"]).is_empty());
}

#[cfg(unix)]
#[test]
fn a_link_does_not_make_a_new_finding_old() {
    let project = committed();
    project.link("CLAUDE.md", "AGENTS.md");
    project.commit();
    project.write("AGENTS.md", format!("Use `src/fares.py`.\n{GUIDE}"));
    project.git(&["add", "-A"]);
    assert_eq!(audit(&project, &["--staged"]), ["AGENTS.md:1 dead-path"]);
}

#[test]
fn a_merge_brings_only_what_is_new_to_both_sides() {
    let project = committed();
    project.git(&["checkout", "-qb", "side"]);
    project.git(&["rm", "-q", "src/tides.py"]);
    project.commit();
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "--no-ff", "--no-commit", "side"]);
    assert!(audit(&project, &["--staged"]).is_empty());
}

#[test]
fn a_first_commit_is_all_new_and_a_plain_folder_has_no_change() {
    let project = Project::with(&[("AGENTS.md", "Use `src/gone.py`.\n")]);
    project.baba(&["agents", "audit", "--staged"]).exits(2);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    assert_eq!(audit(&project, &["--staged"]), ["AGENTS.md:1 dead-path"]);
}
