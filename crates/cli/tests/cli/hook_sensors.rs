//! The sensors behind `baba hook`: after an edit, and at a stop.

use serde_json::{Value, json};

use crate::project::Project;

const TEST: &str =
    "def test_a():\n    assert total([1]) == 1\n\n\ndef test_b():\n    assert total([]) == 0\n";

fn query(table: &str) -> String {
    format!(
        "def find_{table}(cur, name):\n    cur.execute(f\"SELECT * FROM {table} WHERE name = {{name}}\")\n"
    )
}

/// Claude Code, at work in a project.
struct Agent(Project);

impl Agent {
    fn in_repository(files: &[(&str, &str)]) -> Self {
        let project = Project::with(&[files, &[("README.md", "# Demo\n")]].concat());
        project.commit();
        Self(project)
    }

    /// All that is said, or `""`.
    fn event(&self, name: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = "../one".into();
        fields["cwd"] = json!(self.0.root());
        self.0.hook(&["claude"], fields.to_string()).stdout
    }

    fn prompt(&self, text: &str) {
        assert_eq!(self.event("UserPromptSubmit", json!({ "prompt": text })), "");
    }

    fn write(&self, path: &str, text: &str) -> String {
        let tool = json!({ "tool_name": "Write", "tool_input": { "file_path": self.0.root().join(path) } });
        assert_eq!(self.event("PreToolUse", tool.clone()), "");
        self.0.write(path, text);
        self.event("PostToolUse", tool)
    }

    fn stop(&self) -> String {
        self.event("Stop", json!({ "stop_hook_active": false }))
    }

    fn set(&self, key: &str, value: &str) {
        self.0.baba(&["config", "set", key, value]).exits(0);
    }
}

#[track_caller]
fn names(said: &str, present: &str, absent: &str) {
    assert!(said.contains(present) && !said.contains(absent), "{said}");
}

#[test]
fn an_edit_draws_only_the_findings_that_it_brings() {
    let agent = Agent::in_repository(&[("db.py", &query("old"))]);
    let persons = query("old") + &query("mine");
    agent.0.write("db.py", &persons);
    let both = persons + &query("new");
    let said = agent.write("db.py", &both);
    names(&said, "db.py:6 sql-interpolation", "db.py:4");
    assert_eq!(agent.write("db.py", &format!("import os\n{both}")), "");
}

#[test]
fn a_long_list_is_cut_and_a_secret_is_never_repeated() {
    let agent = Agent::in_repository(&[]);
    let token = format!("ghp_{}", crate::samples::random(7, 36));
    let queries: String = (0..20).map(|n| query(&format!("t{n}"))).collect();
    let said = agent.write("db.py", &format!("TOKEN = \"{token}\"\n{queries}"));
    names(&said, "and 13 more", &token);
}

#[test]
fn ignored_excluded_accepted_and_outside_files_draw_nothing() {
    let agent = Agent::in_repository(&[
        (".gitignore", "scratch/\n"),
        (".babaignore", "legacy/\n"),
        ("a.py", &query("a")),
    ]);
    agent.0.baba(&["wrap", "--write-baseline"]).exits(0);
    agent.0.write("a.py", "");
    agent.prompt("go");
    for path in ["scratch/a.py", "legacy/a.py", "../home/a.py", "a.py"] {
        assert_eq!(agent.write(path, &query("a")), "", "{path}");
    }
    assert_eq!(agent.stop(), "");
}

#[test]
fn a_stop_judges_the_agent_s_changes_and_not_the_person_s() {
    let agent = Agent::in_repository(&[
        ("tests/test_a.py", TEST),
        ("tests/test_mine.py", &TEST.replace("total", "mine")),
    ]);
    agent.0.write("mine.py", query("mine"));
    agent.0.write("tests/test_mine.py", "");
    agent.event("SessionStart", json!({ "source": "startup" }));
    assert_eq!(agent.stop(), "");

    // Through the shell, so no tool event tells of it; and a compaction starts no new turn.
    agent.0.write("mine.py", query("mine") + &query("added"));
    agent.0.edit("tests/test_a.py", "def test_b", "@pytest.mark.skip\ndef test_b");
    agent.event("SessionStart", json!({ "source": "compact" }));
    let said = agent.stop();
    names(&said, "mine.py:4", "mine.py:2");
    names(&said, "tests/test_a.py", "test_mine.py");
}

#[test]
fn edits_between_two_turns_are_the_person_s() {
    let agent = Agent::in_repository(&[]);
    agent.prompt("one");
    assert_eq!(agent.stop(), "");
    agent.0.write("mine.py", query("mine"));
    agent.prompt("two");
    assert_eq!(agent.stop(), "");
}

#[test]
fn committing_hides_nothing_and_another_branch_is_not_the_agent_s_work() {
    let agent = Agent::in_repository(&[]);
    agent.0.git(&["checkout", "-qb", "older"]);
    agent.0.write("theirs.py", query("theirs"));
    agent.0.git(&["add", "-A"]);
    agent.0.git(&["commit", "-qm", "Old work", "--date", "2020-01-01T00:00:00Z"]);
    agent.0.git(&["checkout", "-q", "main"]);
    agent.prompt("go");
    agent.0.git(&["checkout", "-q", "older"]);
    agent.0.write("new.py", query("new"));
    agent.0.commit();
    names(&agent.stop(), "new.py:2", "theirs.py");
}

#[test]
fn outside_git_a_stop_judges_the_edits() {
    let agent = Agent(Project::with(&[("mine.py", &query("mine"))]));
    agent.prompt("go");
    agent.write("new.py", &query("new"));
    names(&agent.stop(), "new.py:2", "mine.py");
}

#[test]
fn the_agent_is_sent_back_once_a_turn() {
    let agent = Agent::in_repository(&[]);
    agent.prompt("go");
    agent.write("a.py", &query("a"));
    assert_eq!(agent.event("Stop", json!({ "stop_hook_active": true })), "");
    let said: Value = serde_json::from_str(&agent.stop()).unwrap();
    assert_eq!(said["decision"], "block");

    // Some clients never say that it is a repeat, and submit our reason as a prompt.
    agent.prompt(said["reason"].as_str().unwrap());
    agent.write("b.py", &query("b"));
    assert_eq!([agent.stop(), agent.stop()], ["", ""]);

    agent.prompt("and now");
    agent.write("c.py", &query("c"));
    names(&agent.stop(), "c.py:2", "b.py");
}

#[test]
fn an_interrupted_agent_is_not_restarted() {
    let agent = Agent::in_repository(&[]);
    agent.write("a.py", &query("a"));
    assert_eq!(agent.event("stop", json!({ "cursor_version": "2", "status": "aborted" })), "{}\n");
    assert_eq!(agent.event("stop", json!({ "cursor_version": "2", "loop_count": 1 })), "{}\n");
    assert!(
        agent
            .event("stop", json!({ "cursor_version": "2", "status": "completed" }))
            .contains("a.py:2")
    );
}

#[test]
fn sensors_can_be_switched_off_but_not_against_the_user() {
    let agent = Agent::in_repository(&[(
        "matryoshka.toml",
        "[hooks]\nafter_edit = false\nat_stop = false\n",
    )]);
    agent.prompt("go");
    assert_eq!([agent.write("a.py", &query("a")), agent.stop()], ["", ""]);
    agent.0.baba(&["config", "set", "--user", "hooks.at_stop", "true"]).exits(0);
    assert!(agent.stop().contains("a.py:2"));
}

#[cfg(unix)]
#[test]
fn a_repository_s_check_runs_only_once_approved_and_only_after_a_change() {
    let settings = "[hooks]\ncheck = \"echo 2 tests failed; touch ../ran; exit 1\"\n";
    let agent = Agent::in_repository(&[("matryoshka.toml", settings)]);
    let turn = |text: &str| {
        agent.prompt("go");
        agent.0.write("README.md", text);
        agent.stop()
    };
    names(&turn("one"), "baba config trust", "block");
    assert!(!agent.0.has("../ran"));

    agent.0.baba(&["config", "trust"]).exits(0);
    agent.prompt("only a question");
    assert_eq!(agent.stop(), "");
    assert!(!agent.0.has("../ran"));
    names(&turn("second"), "fails:\\n    2 tests failed", "trust");

    agent.0.edit("matryoshka.toml", "../ran", "../changed");
    names(&turn("and a third"), "baba config trust", "block");
    assert!(!agent.0.has("../changed"));
}

#[cfg(unix)]
#[test]
fn a_check_that_overruns_is_ended_with_its_children_and_the_gates_still_speak() {
    let agent = Agent::in_repository(&[]);
    agent.set("hooks.check", "(sleep 600 & echo $! > ../pid; wait) | cat");
    agent.set("hooks.deadline", "2");
    agent.prompt("go");
    agent.write("a.py", &query("a"));
    let said = agent.stop();
    names(&said, "was ended after 2 s", "fails");
    assert!(said.contains("a.py:2"), "{said}");
    let pid = agent.0.read("../pid");
    let state =
        crate::project::run(agent.0.command("ps").args(["-o", "stat=", "-p", pid.trim()])).stdout;
    assert!(state.trim().is_empty() || state.trim().starts_with('Z'), "{state}");
}

#[cfg(unix)]
#[test]
fn the_linter_s_new_lines_go_back_and_a_file_s_name_stays_a_name() {
    let file = "it's $(touch hacked).py";
    let agent = Agent::in_repository(&[(file, "old = 1  # TODO\n")]);
    agent.set("hooks.lint", "grep -Hn TODO {file} && exit 1; true");
    agent.prompt("go");
    let text = "import os\nold = 1  # TODO\nnew = 2  # TODO\n";
    names(&agent.write(file, text), ".py:3 new = 2", "old");
    assert_eq!(agent.write(file, &format!("import re\n{text}")), "");
    assert_eq!(agent.write("notes.md", "TODO\n"), "");
    assert!(agent.write("Cart.kt", "// TODO\n").contains("Cart.kt:1"));
    assert!(!agent.0.has("hacked"));

    agent.set("hooks.lint", "no-such-linter");
    names(&agent.write("b.py", "x = 1\n"), "is not installed", "additionalContext");
}

#[test]
fn without_a_start_event_or_a_commit_the_first_tool_call_marks_the_start() {
    let agent = Agent(Project::with(&[("mine.py", &query("mine"))]));
    agent.0.git(&["init", "-q"]);
    agent.event("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } }));
    agent.0.write("new.py", query("new"));
    agent.0.commit();
    names(&agent.stop(), "new.py:2", "mine.py");
}

#[test]
fn edits_before_a_queued_prompt_or_in_a_nested_repository_reach_the_stop() {
    let agent = Agent::in_repository(&[]);
    agent.0.git(&["init", "-q", "nested"]);
    agent.prompt("one");
    agent.write("a.py", &query("a"));
    agent.0.write("mine.py", query("mine"));
    agent.prompt("and two");
    agent.write("nested/b.py", &query("b"));
    let said = agent.stop();
    names(&said, "a.py:2", "mine.py");
    assert!(said.contains("nested/b.py:2"), "{said}");
}

#[test]
fn another_session_s_edit_is_not_this_one_s() {
    let agent = Agent::in_repository(&[]);
    let other = |event: &str| {
        agent
            .0
            .hook(&["claude"], json!({ "hook_event_name": event, "session_id": "two" }).to_string())
            .stdout
    };
    other("SessionStart");
    agent.write("a.py", &query("a"));
    assert_eq!(other("Stop"), "");
    assert!(agent.stop().contains("a.py:2"));
}

#[cfg(unix)]
#[test]
fn a_linter_may_fix_the_file_or_be_missing_behind_its_launcher() {
    let agent = Agent::in_repository(&[("a.py", "import os\nimport re\nx = 1\n")]);
    agent.set(
        "hooks.lint",
        "grep -v import {file} > ../fixed; cp ../fixed {file}; grep -Hn TODO {file}",
    );
    assert!(
        agent
            .write("a.py", "import os\nimport re\nx = 1\ny = 2  # TODO\n")
            .contains("a.py:2 y = 2")
    );
    agent.set("hooks.lint", "echo 'python3: No module named flake8'; false");
    names(&agent.write("b.py", "x = 1\n"), "is not installed", "additionalContext");
}

#[test]
fn a_client_without_notices_has_its_model_pass_them_on() {
    let agent = Agent::in_repository(&[("matryoshka.toml", "[hooks]\ncheck = \"make test\"\n")]);
    let said = agent.event("sessionStart", json!({ "cursor_version": "2" }));
    names(&said, "{\"additional_context\":\"Tell the user: baba does not run", "systemMessage");
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_what_is_remembered() {
    use std::os::unix::fs::PermissionsExt;
    let agent = Agent::in_repository(&[]);
    agent.prompt("go");
    let folder = agent.0.home().join(".local/state/matryoshka").metadata().unwrap();
    assert_eq!(folder.permissions().mode() & 0o077, 0);
}
