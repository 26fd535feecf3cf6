//! Scratch scripts and committed runtime files, whatever their names hold.

use serde_json::json;

use super::{BABA, installed, mend, problems, problems_of, repository};
use crate::project::run;
use crate::run::has;

#[test]
fn scratch_scripts_are_stashed_and_nothing_else_is() {
    let project =
        repository(&[(".gitignore", "ignored/\n"), ("debug.py", ""), ("tmp_kept.txt", "")]);
    let scripts =
        ["repro2.sh", "scratch/a.js", "src/tmp_x.py", "tmp $(touch ran) it's.py", "tmp*.py"];
    let others =
        ["ignored/tmp.py", "src/debug.py", "src/test_tmp.py", "template.py", "tmpfs.py", "tmp.md"];
    scripts.iter().chain(&others).for_each(|file| project.write(file, "1\n"));
    project.write("main.py", "print('unsaved')\n");
    let before = project.contents();

    assert_eq!(mend(&project, "scratch", &["scratch-scripts"])[0]["files"], json!(scripts));
    assert!(others.iter().all(|file| project.has(file)) && !project.has("ran"));
    has(project.read("main.py"), "unsaved");
    project.git(&["stash", "pop"]);
    assert_eq!(project.contents(), before);
}

#[test]
fn a_name_that_cannot_be_typed_gets_no_command() {
    let project = repository(&[]);
    project.write("tmp\n\u{1b}]0;title\u{7}.py", "1\n");
    assert_eq!(problems(&project, "scratch")[0]["command"], json!(null));
    let mut command = installed(&project, BABA);
    let shown = run(command.args(["doctor", "--only", "scratch"]).env("CLICOLOR_FORCE", "1"));
    has(shown.stdout, "tmp\u{fffd}\u{fffd}]0;title\u{fffd}.py");
}

#[test]
fn runtime_files_are_untracked_and_stay_on_the_disk() {
    let runtime = [
        ".agent/runs/a/trace.jsonl",
        ".pi/sessions/1.jsonl",
        "web app/.claude/settings.local.json",
    ];
    let authored = [
        ".agent/rules/a.md",
        ".claude/settings.json",
        ".pi/agents/a.yaml",
        ".pi/settings.json",
        "tests/fixtures/.pi/sessions/1.jsonl",
    ];
    let project =
        repository(&Vec::from_iter(runtime.iter().chain(&authored).map(|file| (*file, "{}"))));
    let before = project.contents();
    let found = mend(&project, "settings,committed", &["runtime-file-committed"; 3]);
    assert_eq!([&found[0]["severity"], &found[1]["severity"]], ["error", "warning"]);
    let tracked = project.git(&["ls-files"]);
    assert_eq!(Vec::from_iter(tracked.lines().filter(|file| *file != "main.py")), authored);
    assert_eq!(project.contents(), before);
}

#[test]
fn a_command_works_from_where_the_user_is() {
    let project = repository(&[("CLAUDE.local.md", "Mine.\n"), ("src/a.py", "")]);
    let from_below = "cd src && baba doctor --json --only committed";
    let from_outside = "cd .. && baba -C demo doctor --json --only committed";
    for script in [from_below, from_outside] {
        let found = problems_of(run(installed(&project, "sh").args(["-c", script])));
        let there =
            script.split_once("baba").unwrap().0.to_owned() + found[0]["command"].as_str().unwrap();
        has(run(installed(&project, "sh").args(["-c", &there])).exits(0).stdout, "CLAUDE.local.md");
        project.git(&["reset", "-q"]);
    }
}

#[test]
fn names_are_quoted_for_the_users_shell() {
    let project = repository(&[("it's/CLAUDE.local.md", "Mine.\n")]);
    for (shell, word) in [("zsh", r"'it'\''s/"), ("fish", r"'it\'s/"), ("pwsh", "'it''s/")] {
        let mut command = installed(&project, BABA);
        command.args(["doctor", "--only", "committed"]).env("SHELL", format!("/bin/{shell}"));
        has(run(&mut command).stdout, &format!("git rm -r --cached -- {word}CLAUDE.local.md'\n"));
    }
}

#[test]
fn a_board_that_eclipses_rule_ignores_is_named_and_guarded() {
    let project = repository(&[(".gitignore", ".project\n")]);
    has(project.baba(&["board", "add", "First"]).exits(0).stderr, "`!.project/`");
    assert_eq!(problems(&project, "committed")[0]["rule"], "board-ignored");
    has(project.baba(&["guard", "git clean -fdX"]).stdout, "block discard-changes");
    has(project.baba(&["guard", "rm -r .project"]).stdout, "block");
    project.write(".gitignore", ".project\n!.project/\n");
    assert!(problems(&project, "committed").is_empty());
}

#[cfg(unix)]
#[test]
fn a_baba_in_the_working_directory_is_not_taken_to_be_on_path() {
    let project = repository(&[]);
    std::os::unix::fs::symlink("/bin/sh", project.root().join("baba")).unwrap();
    let mut fix = project.command(BABA);
    let said = run(fix.args(["fix", "--yes"]).env("PATH", "/usr/bin:/bin")).exits(0).stderr;
    assert!(!said.contains("only for this run"), "{said}");
}
