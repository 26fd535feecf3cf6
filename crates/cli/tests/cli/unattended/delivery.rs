//! What is promoted, where it goes, and what the board makes of it.

use super::*;
use crate::run::has;

/// `path:reason` of each file that a slice left out.
fn skipped(slice: &Value) -> String {
    let word = |file: &Value| format!("{}:{}", text(&file["path"]), text(&file["reason"]));
    slice["skipped"].as_array().unwrap().iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn report_only_leaves_no_branch_and_the_tasks_planned() {
    let project = board(&["a"]);
    project.add_task(&["Make b", "--id", "b", "--depends-on", "a", "--gate", "test -f a -a -f b"]);
    let summary = drive(&project, MAKE, &["--deliver", "report-only"], "done");
    assert_eq!(fates(&summary), "a:reported b:reported");
    assert_eq!(
        (project.git(&["branch"]), status(&project, "a")),
        ("* main\n".into(), "planned".into())
    );
    has(
        project.read(text(&summary["report"])),
        "## Promoted file inventory\n\n- slice 1: `a` (+1 −0)",
    );
}

#[test]
fn patches_apply_in_order_whatever_the_worker_says() {
    let project = board(&["a", "b"]);
    let worker = format!(r"{MAKE}; printf '\0\1' >> logo.bin; echo '--- diff --git a/x b/x'");
    let summary = drive(&project, &worker, &["--deliver", "patch-artifact"], "done");
    assert!(summary["branch"].is_null());
    project.git(&[
        "am",
        text(&summary["slices"][0]["patch"]),
        text(&summary["slices"][1]["patch"]),
    ]);
    assert_eq!(project.git(&["log", "--format=%s", "-2"]), "Make b\nMake a\n");
    assert_eq!(project.read("logo.bin"), "\0\u{1}\0\u{1}");
    project.json(&["board", "complete", "a", "b"]);
}

#[test]
fn only_the_files_in_scope_are_promoted_and_the_rest_is_kept_as_a_patch() {
    let project = board(&[]);
    add(&project, "a", &["--file", "a", "--file", "app/[id]"]);
    add(&project, "b.md", &["--accept", "docs-only"]);
    add(&project, "c", &["--accept", "code-scope: c, src/**/*.py and nothing else."]);
    project.commit();
    let worker = format!(
        "{MAKE}; mkdir -p 'app/[id]' src/deep .github/workflows
         for file in 'app/[id]/page' src/deep/x.py else .env .github/workflows/ci.yml .project/tasks.json
         do echo \"# $line\" > \"$file\"; done"
    );
    let summary = drive(&project, &worker, &[], "done");
    assert_eq!(files(&project, &summary), "README.md a app/[id]/page b.md c src/deep/x.py");
    let first = &summary["slices"][0];
    assert_eq!(
        skipped(first),
        ".env:unsafe .github/workflows/ci.yml:unsafe .project/tasks.json:unsafe else:out-of-scope src/deep/x.py:out-of-scope"
    );
    has(text(&first["line"]), "drift=yes");
    has(project.read(text(&first["left"])), "b/else");
    has(project.read(text(&summary["report"])), "slice 1: `else`, out-of-scope");
}

#[test]
fn the_gate_sees_only_what_is_promoted_and_runs_in_the_sandbox() {
    let project = board(&[]);
    project.write(".gitignore", "ignored\n");
    project.write("check.sh", "exit 1\n");
    project.commit();
    project.write("../home/private", "");
    let outside = format!("test -e {}/private", project.home().display());
    add(&project, "outside", &["--file", "other"]);
    add(&project, "ignored", &[]);
    project.add_task(&["Pass it", "--id", "script", "--gate", "sh check.sh"]);
    project.add_task(&["Look around", "--id", "home", "--gate", &outside]);
    project.add_task(&["Rewrite", "--id", "moving", "--gate", "echo >> README.md"]);
    let summary =
        drive(&project, &format!("{MAKE}; echo true > check.sh"), &["--tries", "1"], "done");
    let expected = "home:blocked ignored:blocked moving:blocked outside:blocked script:blocked";
    assert_eq!(fates(&summary), expected);
    assert_eq!(skipped(&summary["slices"][4]), "check.sh:unsafe it:no-evidence");
    assert_eq!(project.git(&["diff", "main", text(&summary["branch"])]), "");
}

#[test]
fn a_change_that_wrap_objects_to_fails_and_the_next_try_is_told() {
    let project = board(&["a"]);
    let query =
        r#"def find(cur, name):\n    cur.execute(f"SELECT * FROM users WHERE name = {name}")\n"#;
    let worker = format!("{MAKE}; grep -q 'objects.*users.py' || printf '{query}' > users.py");
    let summary = drive(&project, &worker, &[], "done");
    assert_eq!(
        (fates(&summary), files(&project, &summary)),
        ("a:retry a:candidate".into(), "README.md a".into())
    );
}

#[test]
fn tests_that_passed_before_do_not_prove_that_nothing_was_needed() {
    let project = board(&[]);
    project.add_task(&["Add a feature", "--id", "a"]);
    let summary = drive(&project, "true", &["--check", "true", "--tries", "1"], "done");
    has(text(&summary["slices"][0]["failure"]), "nothing was changed");
}

#[test]
fn protected_scope_is_taken_only_when_a_person_chooses_it() {
    let project = board(&[]);
    project.add_task(&[
        "Update the dependencies in uv.lock",
        "--id",
        "a",
        "--gate",
        "test -f uv.lock",
    ]);
    add(&project, "b", &["--file", ".github/workflows/ci.yml"]);
    let summary = drive(&project, MAKE, &[], "done");
    has(text(&summary["passed_over"][0]["reason"]), "protected scope (dependency updates)");
    has(text(&summary["passed_over"][1]["reason"]), "protected scope (CI)");
    assert_eq!(
        files(&project, &drive(&project, MAKE, &["--task", "a"], "done")),
        "README.md uv.lock"
    );
}

#[test]
fn evidence_closes_only_what_the_policy_lets_it() {
    let project = board(&["a"]);
    add(&project, "b", &["--strategic"]);
    add(&project, "c", &["--depends-on", "b"]);
    project.add_task(&["Refactor d", "--id", "d", "--gate", "test -f d"]);
    project.add_task(&["Make README.md", "--id", "e", "--gate", "true"]);
    project.write("matryoshka.toml", "[board]\nclose_on_evidence = true\n");
    project.write("README.md", "made\n");
    project.commit();
    let summary = drive(&project, MAKE, &[], "done");
    assert_eq!(fates(&summary), "a:closed b:candidate c:candidate d:candidate e:candidate");
    assert_eq!(status(&project, "a"), "completed");
}

#[test]
fn a_candidate_that_later_work_breaks_is_blocked() {
    let project = board(&["a", "b"]);
    let ran = run(&mut command(&project, &format!("rm -f a; {MAKE}"), &[])).exits(1);
    assert_eq!(ended(&project, &ran, "done")["regressed"], serde_json::json!(["a"]));
    assert_eq!([status(&project, "a"), status(&project, "b")], ["blocked", "in-progress"]);
}

#[test]
fn a_board_in_a_subfolder_has_its_gates_and_paths_there() {
    let project = Project::with(&[("my app/.project/tasks.json", "{\"tasks\": []}"), ("top", "")]);
    project.commit();
    project.json(&["-C", "my app", "board", "add", "Make a", "--gate", "test -f a", "--file", "a"]);
    let mut command = command(&project, "touch 'my app/a' a", &[]);
    let summary = run(command.current_dir(project.root().join("my app"))).exits(0).json();
    assert_eq!(skipped(&summary["slices"][0]), "a:out-of-scope");
    assert_eq!(summary["slices"][0]["promoted"][0]["path"], "my app/a");
}

#[test]
fn with_no_sandbox_a_gate_needs_approval() {
    let project = board(&[]);
    project.write(".project/tasks.json", r#"{"tasks": [{"id": "a", "description": "Make a", "status": "planned", "gate": "test -f a"}]}"#);
    let refused = drive(&project, MAKE, &["--sandbox", "none"], "done");
    has(text(&refused["passed_over"][0]["reason"]), "baba board trust a");
    project.json(&["board", "trust", "--yes"]);
    assert_eq!(fates(&drive(&project, MAKE, &["--sandbox", "none"], "done")), "a:candidate");
}

#[test]
fn a_tasks_words_stay_text() {
    let project = board(&[]);
    let words = "-x $(touch ~/ran) @team <img src=x> \u{1b}[2J a";
    let task = serde_json::json!({ "id": "x y", "description": words, "status": "planned", "gate": "test -f a" });
    project.write(".project/tasks.json", serde_json::json!({ "tasks": [task] }).to_string());
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.args(["loop", "--min-disk", "0", "--agent", &format!("echo {{task}}; {MAKE}")]);
    let ran = run(command.env("CLICOLOR_FORCE", "1")).exits(0);
    has(&ran.stdout, "slice=1 focus=x_y gate=passed");
    has(&ran.stdout, "baba board complete --verify 'x y'");
    assert!(!project.has("../home/ran") && !(ran.stdout + &ran.stderr).contains("\u{1b}[2J"));
    let report = project.read(text(&project.json(&["loop", "status"])["report"]));
    assert!(!report.contains("@team") && !report.contains(" <img"), "{report}");
    assert!(!project.git(&["log", "--all"]).contains('\u{1b}'));
}
