//! Names, links and git settings that were chosen to do harm.

use serde_json::json;

use super::{MANIFEST, words};
use crate::project::{Project, run};
use crate::run::has;
use crate::samples::QUERY;

const CLEAR: &str = "\u{1b}[2J";
const READING: [&str; 11] = [
    "scan",
    "fix --dry-run",
    "agents audit",
    "wrap --dry-run --since HEAD",
    "wrap --dry-run --staged",
    "graph impact",
    "board resume",
    "doctor",
    "stats",
    "loop status",
    "loop rehearse",
];

#[test]
fn a_name_stays_text_in_the_terminal_and_in_what_is_written() {
    has(guide_beside_a_hostile_name(""), "touch ran");
    // No code span can show a control character, and without it the `cd` would be wrong.
    assert!(!guide_beside_a_hostile_name(CLEAR).contains("touch ran"));
}

fn guide_beside_a_hostile_name(control: &str) -> String {
    let name = format!("-x'\"$(touch ran)${{{{ github.token }}}}<img src=x>{control}`a");
    let manifest = json!({ "name": format!("{name}\n# Forged"), "scripts": { "test": "jest" } });
    let project = Project::with(&[
        ("package.json", &manifest.to_string()),
        (&format!("{name}/pyproject.toml"), "[project]\ndependencies = [\"pytest\"]\n"),
        (&format!("{name}/test_find.py"), "def test_find():\n    pass\n"),
        (&format!("{name}/find.py"), QUERY),
    ]);
    project.commit();
    project.board(&["add", "--", &format!("{name}\n# Forged")]).exits(0);
    for command in ["detect", "fix --yes", "wrap", "graph map", "board list", "board render"] {
        let mut baba = project.command(env!("CARGO_BIN_EXE_baba"));
        let run = run(baba.args(words(command)).env("CLICOLOR_FORCE", "1")).exits(0);
        assert!(!(run.stdout + &run.stderr).contains(CLEAR), "{command}");
    }
    let workflow = ".github/workflows/ci.yml";
    for file in ["AGENTS.md", "ARCHITECTURE.md", "DIAGNOSTIC.md", "ROADMAP.md", workflow] {
        let text = project.read(file);
        assert!(file == "AGENTS.md" || text.contains("touch ran"), "{file}:\n{text}");
        assert!(!text.contains('\u{1b}') && !text.contains("\n# Forged"), "{file}:\n{text}");
    }
    has(project.read("ROADMAP.md"), "\\<img");
    assert!(!project.read(workflow).contains("${{ github.token"));
    assert!(!project.has("ran"));
    project.read("AGENTS.md")
}

#[test]
fn no_program_in_gits_settings_is_run_by_a_command_that_reads() {
    let project = Project::with(&[MANIFEST, ("find.py", "x = 1\n"), ("same.py", "y = 1\n")]);
    project.add_task(&["First"]);
    project.commit();
    project.write(".gitattributes", "* filter=own diff=own\n");
    project.write("find.py", "x = 2\n");
    project.write("same.py", "y = 1\n");
    let program = "touch ~/ran; false";
    for key in words("core.fsmonitor diff.external diff.own.textconv filter.own.clean") {
        project.git(&["config", key, program]);
    }
    for command in READING {
        let run = project.baba(&words(command));
        assert!(run.code < 2 && !project.has("../home/ran"), "{command}: {run:#?}");
    }
    project.git(&["status"]);
    assert!(project.has("../home/ran"));
}

#[test]
fn gits_settings_cannot_name_another_folder_as_the_work_tree() {
    let project = Project::with(&[MANIFEST]);
    project.commit();
    project.write("find.py", QUERY);
    project.write("../home/other/.agent/loop/1/journal.jsonl", "private\n");
    project.git(&["config", "core.worktree", project.home().join("other").to_str().unwrap()]);
    assert_eq!(project.wrap(&["--since", "HEAD"]), ["find.py:2 sql"]);
    has(project.baba(&["loop", "status"]).exits(0).stdout, "no loop has run here");
}

#[test]
fn a_link_out_of_the_repository_is_not_read_for_its_hooks_or_its_lock() {
    let project = Project::with(&[MANIFEST, (".husky/pre-commit", "npm test\n")]);
    project.commit();
    project.baba(&["hook", "install", "--targets", "git"]).exits(0);
    let hooks = || project.baba(&["doctor", "--only", "hooks"]).stdout;
    has(hooks(), "Installed for git");
    let outside = project.home().join("pre-commit");
    std::fs::rename(project.root().join(".husky/pre-commit"), &outside).unwrap();
    project.link(".husky/pre-commit", &outside);
    assert!(!hooks().contains("Installed for git"), "{}", hooks());

    let held = std::fs::File::open(&outside).unwrap();
    held.lock().unwrap();
    project.link(".agent/loop/lock", &outside);
    has(project.baba(&["loop", "pause"]).stderr, "no loop is running");
}
