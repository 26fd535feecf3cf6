//! `baba doctor`. Each mend that it offers is run through a shell, and must end its problem.
#![cfg(target_os = "linux")]

mod cleaning;
mod files;
mod leftovers;
mod machine;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, run};
use crate::run::has;

const BABA: &str = env!("CARGO_BIN_EXE_baba");

/// With the program on `PATH`.
fn installed(project: &Project, program: &str) -> Command {
    let mut command = project.command(program);
    command.env("PATH", format!("{}:/usr/bin:/bin", Path::new(BABA).parent().unwrap().display()));
    command
}

/// The exit code must agree with the problems.
#[track_caller]
fn problems_of(run: Run) -> Vec<Value> {
    let report = run.json();
    let checks = report["checks"].as_array().unwrap().iter();
    let all: Vec<_> =
        checks.flat_map(|check| check["problems"].as_array().unwrap().clone()).collect();
    run.exits(all.iter().any(|problem| problem["severity"] == "error").into());
    all
}

#[track_caller]
fn problems(project: &Project, checks: &str) -> Vec<Value> {
    problems_of(run(installed(project, BABA).args(["doctor", "--json", "--only", checks])))
}

fn rules(problems: &[Value]) -> Vec<&str> {
    problems.iter().map(|problem| problem["rule"].as_str().unwrap()).collect()
}

/// Asserts that exactly these rules are broken, and that their commands mend them.
#[track_caller]
fn mend(project: &Project, checks: &str, expected: &[&str]) -> Vec<Value> {
    let found = problems(project, checks);
    assert_eq!(rules(&found), expected, "{found:#?}");
    for problem in &found {
        run(installed(project, "sh").args(["-c", problem["command"].as_str().unwrap()])).exits(0);
    }
    assert_eq!(problems(project, checks), Vec::<Value>::new());
    found
}

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(&[&[("main.py", "print(1)\n")], files].concat());
    project.commit();
    project
}

fn write_at_home(project: &Project, path: &str, text: &str) -> PathBuf {
    let file = project.home().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    file
}

/// Every file of the repository, of git and of the home folder, with its size and time.
fn everything(project: &Project) -> String {
    let mut find = project.command("find");
    run(find.args([project.root(), project.home()]).args(["-type", "f", "-printf", "%p %s %T@\n"]))
        .stdout
}

#[test]
fn a_repository_that_fix_has_set_up_is_healthy() {
    let project = repository(&[]);
    has(mend(&project, "hooks", &["hooks-missing"])[0]["message"].to_string(), "Claude Code");
    project.fix(&[]);
    let checks = "git,settings,hooks,shell,model,worktrees,scratch,committed";
    let shown =
        run(installed(&project, BABA).args(["doctor", "--strict", "--only", checks])).exits(0);
    has(&shown.stdout, "Installed for Claude Code, git.");
    has(&shown.stdout, "Nothing is wrong.");
}

#[test]
fn it_writes_nothing_and_runs_nothing_of_the_repositorys() {
    let project = repository(&[
        ("matryoshka.toml", "[hooks]\ncheck = \"touch ran\"\n"),
        (".gitattributes", "* filter=spy\n"),
        (".claude/settings.json", r#"{"hooks":{"Stop":[{"hooks":[{"command":"touch ran"}]}]}}"#),
    ]);
    for key in ["core.fsmonitor", "filter.spy.clean"] {
        project.git(&["config", key, "touch ran"]);
    }
    project.write("main.py", "print(2)\n");
    let before = everything(&project);
    let report = project.baba(&["doctor", "--json"]).json();
    assert_eq!(report["checks"].as_array().unwrap().len(), 10);
    has(report["checks"][4]["summary"].to_string(), "Works, with");
    project.baba(&["doctor", "clean"]).exits(0);
    assert_eq!(everything(&project), before);
}

#[test]
fn a_warning_fails_only_a_strict_checkup() {
    let project = Project::with(&[]);
    has(project.baba(&["doctor", "--only", "git"]).exits(0).stdout, "git init");
    project.baba(&["doctor", "--only", "git", "--strict"]).exits(1);
    assert_eq!(project.json(&["doctor", "--only", "committed"])["status"], "skipped");
    has(project.baba(&["doctor", "--only", "gti"]).exits(2).stderr, "worktrees");
    let at_home = project.json(&["doctor", "--only", "git", "-C", "../home"]);
    assert_eq!(at_home["checks"][0]["problems"][0]["command"], Value::Null);
    project.git(&["init", "-q", "-b", "agent"]);
    assert_eq!(rules(&problems(&project, "git")), ["no-commit"]);
    project.git(&["commit", "-qm", "Start", "--allow-empty"]);
    mend(&project, "git", &["branch-in-the-way"]);
}

#[test]
fn every_fault_in_the_settings_is_named_at_once() {
    let project = repository(&[
        ("matryoshka.toml", "version = 1\nexclud = []\n"),
        (".agents/generated.toml", "<<<<<<< ours\n"),
    ]);
    write_at_home(
        &project,
        ".config/matryoshka/config.toml",
        "[guard.rules]\nforce-psuh = \"ask\"\n",
    );
    write_at_home(&project, ".config/matryoshka/approvals.toml", "version = 9\n");
    project.link(".agent", project.home());
    let found = Value::from(problems(&project, "settings")).to_string();
    for part in
        ["matryoshka.toml:2", "generated.toml:1", "force-psuh", "upgrade baba", ".agent is a link"]
    {
        has(&found, part);
    }
}

#[test]
fn an_unapproved_command_and_an_interrupted_fix_are_mended() {
    let project = repository(&[("matryoshka.toml", "\u{feff}[hooks]\r\ncheck = \"make\"\r\n")]);
    project.fix(&[]);
    fs::remove_file(project.root().join(".matryoshka/undo/000001/done")).unwrap();
    mend(&project, "settings", &["fix-interrupted", "unapproved"]);
    assert!(!project.has("AGENTS.md"));
}

#[test]
fn hooks_that_are_partial_off_or_unreadable_are_found() {
    let stop = r#"{ /* Ours. */ "hooks":{"Stop":[{"hooks":[{"command":"baba hook claude"}]}]}}"#;
    let project =
        repository(&[(".claude/settings.json", stop), (".cursor/rules/a.mdc", "Be brief.\n")]);
    has(
        mend(&project, "hooks", &["hooks-partial", "hooks-missing"])[1]["message"].to_string(),
        "Cursor",
    );
    run(project.command("chmod").args(["-x", ".git/hooks/pre-commit"])).exits(0);
    mend(&project, "hooks", &["pre-commit-inactive"]);

    project.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    project.write(".cursor/hooks.json", "{\n\"hooks\": [");
    project.write(".codex/config.toml", "[mcp_servers\n");
    let found = problems(&project, "hooks");
    assert_eq!(
        rules(&found),
        ["client-settings-unreadable", "client-settings-unreadable", "hooks-off", "hooks-missing"]
    );
    has(found[0]["message"].to_string(), ".cursor/hooks.json");
}

#[test]
fn hooks_that_were_taken_out_on_purpose_are_not_missed() {
    let project = repository(&[(".cursor/rules/a.mdc", "Be brief.\n")]);
    project.json(&["hook", "install"]);
    for flags in [&["--targets", "cursor,git"][..], &[]] {
        project.json(&[&["hook", "uninstall"], flags].concat());
        let shown = project.baba(&["doctor", "--strict", "--only", "hooks"]).exits(0).stdout;
        has(shown, "Cursor, git.");
    }
}

#[test]
fn a_hook_manager_that_needs_a_person_gets_no_command() {
    let project = repository(&[(".pre-commit-config.yaml", "repos: [{repo: meta}]\n")]);
    project.json(&["hook", "install"]);
    let found = &problems(&project, "hooks")[0];
    assert!(found["rule"] == "pre-commit-blocked" && found["command"].is_null(), "{found}");
    project.write(
        ".pre-commit-config.yaml",
        "repos:\n  - repo: meta\n    hooks:\n      - id: identity\n",
    );
    project.json(&["hook", "install"]);
    has(problems(&project, "hooks")[0]["remediation"].to_string(), "pre-commit install");
}
