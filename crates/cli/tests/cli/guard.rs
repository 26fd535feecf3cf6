//! `baba guard`. The commands are text to judge; none is run.

use serde_json::Value;

use crate::project::Project;

fn judge(project: &Project, command: &str, code: i32) -> Value {
    project.baba(&["guard", "--json", "--", command]).exits(code).json()
}

#[test]
fn only_an_allowed_command_exits_with_zero() {
    let project = Project::with(&[("main.go", "package main\n")]);
    assert_eq!(judge(&project, "go test ./...", 0)["decision"], "allow");
    assert_eq!(judge(&project, "echo 'open", 1)["decision"], "ask");
    let refusal = judge(&project, "git push -f", 1);
    assert_eq!(refusal["decision"], "block");
    assert_eq!(refusal["rule"], "force-push");
    assert!(refusal["instead"].as_str().unwrap().contains("--force-with-lease"));
}

#[test]
fn the_command_is_never_run() {
    let project = Project::with(&[("main.go", "package main\n")]);
    let before = project.contents();
    judge(&project, "touch made $(touch also)", 0);
    assert_eq!(project.contents(), before);
}

#[test]
fn the_users_settings_outrank_the_repositorys() {
    let project = Project::with(&[("matryoshka.toml", "[guard.rules]\nforce-push = \"allow\"\n")]);
    judge(&project, "git push -f", 0);
    let folder = project.home().join(".config/matryoshka");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("config.toml"), "[guard.rules]\nforce-push = \"ask\"\n").unwrap();
    assert_eq!(judge(&project, "git push -f", 1)["decision"], "ask");
}

#[test]
fn powershell_has_its_own_syntax() {
    let project = Project::with(&[("main.go", "package main\n")]);
    assert_eq!(judge(&project, "Get-ChildItem", 1)["rule"], "wrong-shell");
    project.baba(&["guard", "--json", "--powershell", "--", "Get-ChildItem"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn at_a_terminal_a_refusal_fits_80_columns() {
    let project = Project::with(&[("a.py", "")]);
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.args(["guard", "git push --force origin main"]);
    let (_, screen) = crate::terminal::Terminal::open(command, 40, 200).finish();
    assert!(screen.contains("Instead:"), "{screen}");
    assert!(screen.lines().all(|line| line.trim_end().chars().count() <= 80), "{screen}");
}
