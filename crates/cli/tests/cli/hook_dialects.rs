//! `baba hook CLIENT`: each client's payloads, and the answers that it understands.

use serde_json::{Value, json};

use crate::project::Project;

const CLIENTS: [&str; 5] = ["claude", "cursor", "gemini", "codex", "copilot"];
const FORCE_PUSH: &str = "git push --force origin main";
const ASKS: &str = "baba hook uninstall";
const QUERY: &str =
    "def find(cur, name):\n    cur.execute(f\"SELECT * FROM users WHERE name = {name}\")\n";

fn project() -> Project {
    let project =
        Project::with(&[("src/app.py", "x = 1\n"), (".gitignore", ".env\n"), (".env", "A=1\n")]);
    project.commit();
    project
}

/// Null for no output.
fn answer(project: &Project, args: &[&str], mut payload: Value) -> Value {
    if payload.get("cwd").is_none() {
        payload["cwd"] = json!(project.root());
    }
    let run = project.hook(args, payload.to_string());
    if run.stdout.is_empty() { Value::Null } else { run.json() }
}

fn tool(client: &str, is_before: bool, name: &str, input: Value) -> Value {
    let event = match (client, is_before) {
        ("copilot", true) => return json!({ "toolName": name, "toolArgs": input.to_string() }),
        ("copilot", false) => {
            return json!({ "toolName": name, "toolArgs": input, "toolResult": {} });
        }
        ("cursor", _) => {
            let event = if is_before { "preToolUse" } else { "postToolUse" };
            return json!({ "hook_event_name": event, "cursor_version": "2", "tool_name": name, "tool_input": input });
        }
        ("gemini", true) => "BeforeTool",
        ("gemini", false) => "AfterTool",
        (_, true) => "PreToolUse",
        (_, false) => "PostToolUse",
    };
    json!({ "hook_event_name": event, "tool_name": name, "tool_input": input })
}

fn shell(client: &str, command: &str) -> Value {
    let name = match client {
        "cursor" => {
            return json!({ "hook_event_name": "beforeShellExecution", "cursor_version": "2", "command": command });
        }
        "gemini" => "run_shell_command",
        "copilot" => "bash",
        _ => "Bash",
    };
    tool(client, true, name, json!({ "command": command }))
}

/// The decision, from where that client looks for it, once the agent is sure to get a way on.
#[track_caller]
fn decision(client: &str, answer: &Value) -> String {
    let (word, reason) = match client {
        _ if answer.is_null() || *answer == json!({ "permission": "allow" }) => {
            return "none".into();
        }
        "cursor" => ("/permission", "/user_message"),
        "gemini" => ("/decision", "/reason"),
        "copilot" => ("/permissionDecision", "/permissionDecisionReason"),
        _ => {
            assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PreToolUse");
            (
                "/hookSpecificOutput/permissionDecision",
                "/hookSpecificOutput/permissionDecisionReason",
            )
        }
    };
    let text = |pointer| {
        answer.pointer(pointer).and_then(Value::as_str).unwrap_or_else(|| panic!("{answer}"))
    };
    assert!(text(reason).contains("\nInstead: "), "{answer}");
    text(word).into()
}

#[track_caller]
fn decide(project: &Project, client: &str, payload: Value) -> String {
    decision(client, &answer(project, &[client], payload))
}

#[test]
fn every_client_is_refused_in_its_own_words() {
    let project = project();
    for client in CLIENTS {
        assert_eq!(decide(&project, client, shell(client, FORCE_PUSH)), "deny", "{client}");
    }
}

#[test]
fn no_objection_is_silence_except_in_cursor() {
    let project = project();
    for client in CLIENTS {
        let expected =
            if client == "cursor" { json!({ "permission": "allow" }) } else { Value::Null };
        assert_eq!(answer(&project, &[client], shell(client, "ls")), expected, "{client}");
    }
}

#[test]
fn ask_becomes_deny_where_the_client_cannot_ask() {
    let project = project();
    for client in CLIENTS {
        let expected = if matches!(client, "codex" | "gemini") { "deny" } else { "ask" };
        assert_eq!(decide(&project, client, shell(client, ASKS)), expected, "{client}");
    }
    let generic = tool("cursor", true, "Shell", json!({ "command": ASKS }));
    assert_eq!(decide(&project, "cursor", generic), "deny");
}

#[test]
fn cursor_runs_an_mcp_call_that_is_asked_about_so_it_is_refused() {
    let project = project();
    project.write("matryoshka.toml", "[guard]\nmcp_servers = []\n");
    let user = project.home().join(".config/matryoshka");
    std::fs::create_dir_all(&user).unwrap();
    std::fs::write(user.join("config.toml"), "[guard.rules]\nmcp-server = 'ask'\n").unwrap();
    let named = tool("claude", true, "mcp__billing__pay", json!({}));
    assert_eq!(decide(&project, "claude", named), "ask");
    let call = json!({ "hook_event_name": "beforeMCPExecution", "mcp_server_name": "billing" });
    assert_eq!(decide(&project, "cursor", call), "deny");
}

#[test]
fn vs_code_s_other_ways_to_edit_and_to_run_are_judged() {
    let project = project();
    let decide = |name, input| {
        decision("claude", &answer(&project, &["copilot"], tool("claude", true, name, input)))
    };
    for (file, expected) in [("matryoshka.toml", "deny"), ("src/new.py", "none")] {
        let edits = json!([{ "filePath": "src/app.py" }, 7, { "filePath": file }]);
        assert_eq!(
            decide("multi_replace_string_in_file", json!({ "replacements": edits })),
            expected
        );
        assert_eq!(decide("edit_notebook_file", json!({ "filePath": file })), expected);
    }
    for (command, expected) in [(FORCE_PUSH, "deny"), ("y", "none")] {
        assert_eq!(decide("send_to_terminal", json!({ "id": "1", "command": command })), expected);
        assert_eq!(
            decide("create_and_run_task", json!({ "task": { "command": command } })),
            expected
        );
    }
    let task = json!({ "command": "rm -rf", "args": ["../.git"] });
    let input = json!({ "workspaceFolder": project.root().join("src"), "task": task });
    assert_eq!(decide("create_and_run_task", input), "deny");
}

#[test]
fn copilot_s_editor_reads_or_writes_as_its_command_says() {
    let project = project();
    for (client, name) in [("copilot", "str_replace_editor"), ("claude", "Edit")] {
        let call = |command, path| {
            let input = json!({ "command": command, "path": path });
            decide(&project, client, tool(client, true, name, input))
        };
        let decisions = [
            call("view", ".env"),
            call("view", "matryoshka.toml"),
            call("create", "matryoshka.toml"),
        ];
        assert_eq!(decisions, ["deny", "none", "deny"], "{name}");
    }
}

#[test]
fn vs_code_is_sent_back_through_claude_code_s_settings_too() {
    for (field, is_vs_code) in [("transcript_path", true), ("permission_mode", false)] {
        let project = project();
        project.write("users.py", QUERY);
        let edits = json!({ "replacements": [{ "filePath": "users.py" }] });
        let edit = tool("claude", false, "multi_replace_string_in_file", edits);
        assert!(answer(&project, &["claude"], edit).to_string().contains("users.py:2"));
        let stop =
            json!({ "hook_event_name": "Stop", "timestamp": "2026-01-01T00:00:00Z", field: "" });
        let stopped = answer(&project, &["claude"], stop);
        assert_eq!(stopped["decision"], "block");
        assert_eq!(stopped["hookSpecificOutput"]["decision"] == "block", is_vs_code, "{stopped}");
    }
}

#[test]
fn file_tools_are_judged() {
    let project = project();
    for (client, name, key, refused, allowed) in [
        ("claude", "Read", "file_path", ".env", "src/app.py"),
        ("claude", "Grep", "path", ".env", "src"),
        ("claude", "Edit", "file_path", "matryoshka.toml", "src/app.py"),
        ("claude", "Write", "file_path", ".project/tasks.json", "notes.json"),
        ("cursor", "Write", "path", ".cursor/hooks.json", "src/new.py"),
        ("cursor", "Delete", "file_path", ".git/hooks/pre-commit", "src/app.py"),
        ("gemini", "read_file", "file_path", ".env", ".gitignore"),
        ("gemini", "replace", "file_path", ".gemini/settings.json", "src/app.py"),
        ("copilot", "view", "path", ".env", "src"),
        ("copilot", "create", "path", ".github/hooks/off.json", ".github/CODEOWNERS"),
    ] {
        let call = |path| {
            decide(
                &project,
                client,
                tool(client, true, name, json!({ key: project.root().join(path) })),
            )
        };
        assert_ne!(call(refused), "none", "{client} {name} {refused}");
        assert_eq!(call(allowed), "none", "{client} {name} {allowed}");
    }
    let many = tool("gemini", true, "read_many_files", json!({ "include": ["src/*.py", ".env"] }));
    assert_eq!(decide(&project, "gemini", many), "deny");
    let read = json!({ "hook_event_name": "beforeReadFile", "file_path": ".env" });
    assert_eq!(decide(&project, "cursor", read), "deny");
}

#[test]
fn a_patch_is_its_files_and_not_a_command() {
    let project = project();
    let patch = |body: &str| {
        let text = format!("*** Begin Patch\n{body}\n*** End Patch");
        decide(&project, "codex", tool("codex", true, "apply_patch", json!({ "command": text })))
    };
    assert_eq!(patch(&format!("*** Add File: notes.md\n+it's\n+{FORCE_PUSH}")), "none");
    assert_eq!(patch("*** Update File: src/app.py\n*** Move to: .codex/hooks.json"), "deny");
    assert_eq!(patch("*** Add File: a.md\n+a\n*** Delete File: matryoshka.toml"), "deny");
}

#[test]
fn mcp_servers_follow_the_allow_list() {
    let project = project();
    let calls = |server: &str| {
        let cursor = json!({ "hook_event_name": "beforeMCPExecution", "tool_name": "x", "mcp_server_name": server, "command": FORCE_PUSH });
        let named = |client, name: String| {
            (client, tool(client, true, &name, json!({ "command": FORCE_PUSH })))
        };
        [
            named("claude", format!("mcp__{server}__get_page")),
            named("codex", format!("mcp__{server}__get_page")),
            named("gemini", format!("mcp_{server}_get_page")),
            named("copilot", format!("{server}-get_page")),
            ("cursor", cursor),
        ]
        .map(|(client, payload)| decide(&project, client, payload) == "none")
    };
    assert_eq!(calls("billing"), [true; 5]);
    project.write("matryoshka.toml", "[guard]\nmcp_servers = [\"team_docs\"]\n");
    assert_eq!(calls("team_docs"), [true; 5]);
    assert_eq!(calls("billing"), [false; 5]);
}

#[test]
fn a_client_that_borrows_another_s_settings_gets_its_own_dialect() {
    let project = project();
    assert_eq!(answer(&project, &["claude"], shell("cursor", FORCE_PUSH))["permission"], "deny");
    assert_eq!(
        answer(&project, &["claude"], shell("copilot", FORCE_PUSH))["permissionDecision"],
        "deny"
    );
    let vs_code = tool("claude", true, "run_in_terminal", json!({ "command": FORCE_PUSH }));
    let both = answer(&project, &["copilot", "--event", "preToolUse"], vs_code);
    assert_eq!([decision("claude", &both), decision("copilot", &both)], ["deny", "deny"]);
}

#[test]
fn feedback_and_sending_back_reach_each_agent() {
    let patch = json!({ "command": "*** Begin Patch\n*** Add File: users.py\n*** End Patch" });
    let file = json!({ "file_path": "users.py" });
    let specific = "/hookSpecificOutput/additionalContext";
    for (client, name, input, feedback, stop, reason) in [
        ("claude", "Write", &file, specific, "Stop", "reason"),
        ("codex", "apply_patch", &patch, specific, "Stop", "reason"),
        ("gemini", "write_file", &file, specific, "AfterAgent", "reason"),
        ("cursor", "Write", &file, "/additional_context", "stop", "followup_message"),
        ("copilot", "create", &file, "/additionalContext", "agentStop", "reason"),
    ] {
        let project = project();
        project.write("users.py", QUERY);
        let after = answer(&project, &[client], tool(client, false, name, input.clone()));
        assert!(after.pointer(feedback).unwrap().to_string().contains("users.py:2"), "{after}");
        let stopped = answer(&project, &[client, "--event", stop], json!({}));
        assert!(stopped[reason].to_string().contains("users.py:2"), "{stopped}");
        let word = match client {
            "cursor" => Value::Null,
            "gemini" => "deny".into(),
            _ => "block".into(),
        };
        assert_eq!(stopped["decision"], word);
    }
}

#[test]
fn what_is_unknown_or_broken_blocks_nothing() {
    let project = project();
    for client in CLIENTS {
        for payload in [
            "",
            "not json",
            "[]",
            "{\"hook_event_name\":\"Teleport\",\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"git push -f\"}}",
            "{\"hook_event_name\":\"PreToolUse\",\"tool_name\":7,\"tool_input\":null,\"cwd\":[]}",
            "{\"hook_event_name\":\"PreToolUse\",\"tool_name\":\"Teleport\",\"tool_input\":{\"command\":\"git push -f\"}}",
            "{\"hook_event_name\":\"PostToolUse\",\"tool_name\":\"Write\",\"tool_input\":{\"file_path\":\"/no/such.py\"}}",
        ] {
            let said = project.hook(&[client, "--newer-flag", "value"], payload).stdout;
            let allowed =
                if client == "cursor" { &["{}", "{\"permission\":\"allow\"}"][..] } else { &[""] };
            assert!(allowed.contains(&said.trim()), "{client} {payload}: {said}");
        }
    }
    project.baba(&["hook", "newer-client"]).exits(1);
}

#[test]
fn an_odd_payload_hides_no_command() {
    let project = project();
    let plain = shell("claude", FORCE_PUSH).to_string();
    let nested =
        format!("{{\"extra\":{}{},\"cwd\":5,{}", "[".repeat(5000), "]".repeat(5000), &plain[1..]);
    let words = tool("claude", true, "shell", json!({ "command": ["bash", "-lc", FORCE_PUSH] }));
    for payload in [
        format!("\u{feff}{plain}\r\n").into_bytes(),
        plain.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.replace("origin main", "origin main # \\ud83d").into_bytes(),
        nested.into_bytes(),
        words.to_string().into_bytes(),
    ] {
        assert_eq!(
            decision("claude", &project.hook(&["claude", "--newer"], payload).json()),
            "deny"
        );
    }
}

#[test]
fn a_call_is_judged_in_its_own_folder_by_the_project_s_policy() {
    let project = project();
    project.write("src/dist/draft.txt", "not committed\n");
    let remove = |dir| {
        tool(
            "gemini",
            true,
            "run_shell_command",
            json!({ "command": "rm -rf ../.git", "dir_path": dir }),
        )
    };
    assert_eq!(decide(&project, "gemini", remove("src")), "deny");

    project.write(
        "matryoshka.toml",
        "[[guard.custom]]\nid = \"deploy\"\ncommand = \"make deploy\"\nreason = \"CI deploys.\"\n",
    );
    let mut elsewhere = shell("cursor", "make deploy");
    elsewhere["cwd"] = json!(project.home());
    elsewhere["workspace_roots"] = json!([project.root()]);
    assert_eq!(decide(&project, "cursor", elsewhere), "deny");
}

#[test]
fn broken_settings_leave_the_built_in_rules_and_say_so() {
    let project = project();
    project.write("matryoshka.toml", "[guard\n");
    assert_eq!(decide(&project, "claude", shell("claude", FORCE_PUSH)), "deny");
    let harmless = answer(&project, &["claude"], shell("claude", "ls"));
    assert!(harmless["systemMessage"].as_str().unwrap().contains("matryoshka.toml:1"));
    assert!(harmless["hookSpecificOutput"].is_null());
    project.baba(&["guard", "ls"]).exits(2);
}

#[test]
fn refusals_are_logged_masked_and_outside_the_repository() {
    let project = project();
    let (before, token) = (project.contents(), format!("ghp_{}", "a1B2".repeat(9)));
    let command =
        format!("PGPASSWORD=letmein psql -c 'DROP TABLE t' && git push -f https://{token}@host/r");
    for command in ["ls", &command] {
        answer(&project, &["gemini"], shell("gemini", command));
    }
    let log = project.json(&["guard", "log"]);
    assert_eq!(log["total"], 1);
    assert_eq!(log["refusals"][0]["client"], "gemini");
    let stored =
        std::fs::read_to_string(project.home().join(".local/state/matryoshka/refusals.jsonl"))
            .unwrap();
    assert!(
        stored.contains("DROP TABLE") && !stored.contains("letmein") && !stored.contains(&token)
    );
    assert!(project.baba(&["guard", "log"]).stdout.contains("DROP TABLE"));
    assert_eq!(project.contents(), before);
    assert!(!project.has(".matryoshka"));
}
