//! The pre-commit check, under real commits and in each manager's settings.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{changed, forget_journal, install};
use crate::project::{Project, Run, run};
use crate::samples::{QUERY, depot};

const HOOK: &str = ".git/hooks/pre-commit";

fn committed(extra: &[(&str, &str)]) -> Project {
    let project = depot(extra);
    project.commit();
    project
}

fn write_script(project: &Project, path: &str, text: &str) {
    project.write(path, text);
    fs::set_permissions(project.root().join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Commits `file` in the work tree `top`, with nothing but git and `programs` on the `PATH`.
fn commit_with(project: &Project, top: &Path, file: &str, text: &str, programs: &[PathBuf]) -> Run {
    fs::write(top.join(file), text).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let git = std::env::split_paths(&path).map(|dir| dir.join("git")).find(|git| git.exists());
    let bin = tempfile::tempdir().unwrap();
    for program in programs.iter().chain(&git) {
        std::os::unix::fs::symlink(program, bin.path().join(program.file_name().unwrap())).unwrap();
    }
    let script = "git add -A && git -c user.name=T -c user.email=t@example.invalid commit -qm Save";
    run(project.command("/bin/sh").args(["-c", script]).current_dir(top).env("PATH", bin.path()))
}

fn commit_in(project: &Project, top: &Path, file: &str, text: &str) -> Run {
    commit_with(project, top, file, text, &[env!("CARGO_BIN_EXE_baba").into()])
}

fn commit(project: &Project, text: &str) -> Run {
    commit_in(project, &project.root(), "depot/new.py", text)
}

#[test]
fn only_what_a_commit_introduces_stops_it() {
    let project =
        committed(&[("depot/old.py", QUERY), ("matryoshka.toml", "[wrap]\nthreshold = 100\n")]);
    install(&project, &[]);
    commit_in(&project, &project.root(), "depot/old.py", &format!("{QUERY}\nLIMIT = 1\n")).exits(0);
    assert!(commit(&project, QUERY).exits(1).stderr.contains("depot/new.py"));
    assert!(!project.has("DIAGNOSTIC.md"));
    let without_baba = commit_with(&project, &project.root(), "depot/new.py", QUERY, &[]).exits(0);
    assert_eq!(without_baba.stderr, "baba is not installed, so this commit was not checked\n");
    project.json(&["hook", "uninstall"]);
    assert!(!project.has(HOOK));
    project.json(&["fix", "--undo"]);
    commit(&project, &QUERY.replace("crates", "pallets")).exits(1);
}

#[test]
fn an_existing_hook_still_runs_and_decides() {
    for (ending, code) in [("exit 0", 0), ("exec /bin/sh -c 'exit 3'", 1)] {
        let project = committed(&[]);
        let theirs = format!("#!/bin/sh -e\necho theirs ran\n{ending}");
        write_script(&project, HOOK, &theirs);
        install(&project, &[]);
        assert!(commit(&project, "LIMIT = 1\n").exits(code).stderr.contains("theirs ran"));
        assert!(commit(&project, QUERY).exits(1).stderr.contains("depot/new.py"));
        project.json(&["hook", "uninstall"]);
        assert_eq!(project.read(HOOK), theirs);
    }
}

#[test]
fn the_hooks_path_is_honoured() {
    let project = committed(&[]);
    project.git(&["config", "core.hooksPath", "tools/hooks"]);
    assert_eq!(changed(&install(&project, &["--targets", "git"])), ["tools/hooks/pre-commit"]);
    commit(&project, QUERY).exits(1);
}

#[test]
fn a_project_in_a_sub_folder_of_a_linked_work_tree_checks_only_itself() {
    let project = committed(&[("my app/matryoshka.toml", ""), ("my app/old.py", QUERY)]);
    let top = project.home().join("tree");
    project.git(&["worktree", "add", "-q", top.to_str().unwrap()]);
    let app = top.join("my app");
    project.json(&["-C", app.to_str().unwrap(), "hook", "install"]);
    for top in [&top, &project.root()] {
        commit_in(&project, top, "depot/new.py", QUERY).exits(0);
        let query = QUERY.replace("crates", "pallets");
        assert!(
            commit_in(&project, top, "my app/new.py", &query).exits(1).stderr.contains("new.py")
        );
    }
    project.json(&["fix", "--undo", app.to_str().unwrap()]);
    assert!(!project.has(HOOK));
}

#[test]
fn a_moved_project_s_line_replaces_its_old_one() {
    let project = committed(&[("it's old/matryoshka.toml", ""), ("other/matryoshka.toml", "")]);
    for folder in ["it's old", "other"] {
        project.json(&["-C", folder, "hook", "install"]);
    }
    project.git(&["mv", "it's old", "new"]);
    let result = project.json(&["-C", "new", "hook", "install"]);
    assert!(result["remaining"].to_string().contains("it's old"), "{result}");
    let hook = project.read(HOOK);
    assert!(hook.contains("./new") && hook.contains("./other") && !hook.contains(" old"), "{hook}");
}

#[test]
fn where_it_is_not_safe_to_write_the_line_is_printed() {
    type Prepare = fn(&Project);
    let cases: [(Prepare, &str); 7] = [
        (|p| write_script(p, HOOK, "#!/usr/bin/env python3\n"), "not a shell script"),
        (|p| p.write(HOOK, "#!/bin/sh\nexit 1\n"), "not executable"),
        (|p| p.link(HOOK, "../../README.md"), "is a link"),
        (|p| drop(p.git(&["config", "core.hooksPath", "~/hooks"])), "others share it"),
        (|p| p.write(".overcommit.yml", "PreCommit: {}\n"), "overcommit"),
        (|p| p.write(".pre-commit-config.yaml", "repos: [{repo: meta}]\n"), "cannot edit safely"),
        (|p| p.write("lefthook.yml", "pre-commit: [\n"), "does not parse"),
    ];
    for (prepare, cause) in cases {
        let project = committed(&[]);
        prepare(&project);
        let result = install(&project, &["--targets", "git"]);
        let note = result["remaining"][0].as_str().unwrap();
        assert!(changed(&result).is_empty() && note.contains(cause), "{result}");
        assert!(note.lines().last().unwrap().starts_with("if command -v baba"), "{note}");
    }
}

#[test]
fn each_manager_gets_an_entry_in_its_own_style_and_gives_it_back() {
    #[rustfmt::skip]
    let cases = [
        (".pre-commit-config.yaml", "repos:\n  - repo: meta # Why.\n    hooks:\n      - id: identity\n\n# CI.\nci: {}\n", "identity\n  - repo: local\n    hooks:\n      - id: matryoshka\n        name:", "pre-commit install"),
        (".pre-commit-config.yml", "---\r\nrepos:\r\n-   repo: meta\r\n    hooks:\r\n    -   id: identity", "\r\n-   repo: local\r\n    hooks:\r\n    -   id: matryoshka\r\n", "pre-commit install"),
        (".pre-commit-config.yaml", "repos: []\n", "repos:\n  - repo: local\n", "pre-commit install"),
        (".pre-commit-config.yaml", "repos: []", "repos:\n  - repo: local\n", "pre-commit install"),
        (".pre-commit-config.yaml", "repos: [] # None yet.\r\nci: {}\r\n", "repos: # None yet.\r\n  - repo: local\r\n", "pre-commit install"),
        ("prek.toml", "# Ours.\n[[repos]]\nrepo = \"meta\"\nhooks = [{ id = \"identity\" }]\n", "[[repos.hooks]]\nid = \"matryoshka\"", "prek install"),
        ("lefthook.yml", "pre-commit:\n    commands:\n        lint:\n            run: |\n                make\n\npre-push: {}\n", "make\n        matryoshka:\n            run: if", "lefthook install"),
        (".lefthook.yaml", "pre-commit:\n  jobs:\n  - run: make\n", "make\n  commands:\n    matryoshka:\n", "lefthook install"),
        ("lefthook.yml", "# pre-commit:\n#   parallel: true\n", "\npre-commit:\n  commands:\n", "lefthook install"),
        ("lefthook.yml", "pre-commit:\n  commands:\n    draft:\n", "draft:\n    matryoshka:", "lefthook install"),
        ("lefthook.toml", "[pre-commit.commands.lint]\nrun = \"make\"\n", "[pre-commit.commands.matryoshka]", "lefthook install"),
        ("lefthook.json", "{\n  \"colors\": false\n}\n", "\"matryoshka\": {", "lefthook install"),
        ("package.json", "{\n  \"husky\": {\n    \"hooks\": {\n      \"pre-commit\": \"lint-staged\"\n    }\n  }\n}\n", "fi; lint-staged\"", "npm install"),
        (".husky/pre-commit", "npm test\n", "install\nnpm test\n", "npx husky"),
        (".husky/pre-commit", "#!/bin/sh\n. \"$(dirname \"$0\")/_/husky.sh\"\n\nnpm test\n", "husky.sh\"\nif command", "husky"),
    ];
    for (file, before, part, start) in cases {
        let project = committed(&[(file, before)]);
        let result = install(&project, &["--targets", "git"]);
        assert_eq!(changed(&result), [file], "{result}");
        assert!(project.read(file).contains(part), "{}", project.read(file));
        assert!(result["remaining"].to_string().contains(start), "{result}");
        forget_journal(&project);
        project.json(&["hook", "uninstall"]);
        assert_eq!(project.read(file), before);
    }
}

#[test]
fn a_hook_that_a_person_put_beside_ours_stays() {
    let file = ".pre-commit-config.yaml";
    let project = committed(&[(file, "repos:\n- repo: meta\n")]);
    install(&project, &[]);
    project.edit(file, "verbose: true\n", "verbose: false\n  # Mine.\n  - id: lint\n");
    assert_eq!(install(&project, &[])["status"], "unchanged");
    project.json(&["hook", "uninstall"]);
    assert_eq!(
        project.read(file),
        "repos:\n- repo: meta\n- repo: local\n  hooks:\n  # Mine.\n  - id: lint\n"
    );
}

#[test]
fn a_journal_reaches_no_other_file_of_gits() {
    let project = committed(&[]);
    install(&project, &["--targets", "git"]);
    project.write(".git/info/pre-commit", project.read(HOOK));
    project.edit(".matryoshka/undo/000001/journal.json", HOOK, ".git/info/pre-commit");
    project.baba(&["fix", "--undo"]).exits(2);
    assert!(project.has(".git/info/pre-commit"));
}

#[test]
fn a_commit_that_makes_a_guide_untrue_is_stopped() {
    let project = committed(&[
        ("AGENTS.md", "Use `depot/gone.py` and `depot/rates.py`.\n"),
        ("depot/rates.py", "A = 1\n"),
    ]);
    install(&project, &["--targets", "git"]);
    commit(&project, "LIMIT = 1\n").exits(0);
    project.git(&["rm", "-q", "depot/rates.py"]);
    let said = commit(&project, "LIMIT = 2\n").exits(1).stderr;
    assert!(
        said.contains("`depot/rates.py` does not exist") && !said.contains("gone.py` does"),
        "{said}"
    );
}

#[test]
fn a_check_without_the_audit_is_upgraded_or_removed() {
    let audit = "baba agents audit --staged || test $? -ne 1 || exit 1; ";
    for (file, before) in [
        (".husky/pre-commit", "npm test\n"),
        (".pre-commit-config.yaml", "repos:\n- repo: meta\n"),
        ("lefthook.toml", "colors = false\n"),
        ("package.json", "{\"husky\": {\"hooks\": {\"pre-commit\": \"lint\"}}}\n"),
    ] {
        let project = committed(&[(file, before)]);
        install(&project, &["--targets", "git"]);
        let current = project.read(file);
        project.edit(file, audit, "");
        install(&project, &["--targets", "git"]);
        assert_eq!(project.read(file), current);
        project.edit(file, audit, "");
        forget_journal(&project);
        project.json(&["hook", "uninstall"]);
        assert_eq!(project.read(file), before);
    }
}
