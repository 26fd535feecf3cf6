//! `baba mcp wire`, and the same part of `fix`.

use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::project::Project;
use crate::samples::depot;

const FILES: [&str; 6] = [
    ".codex/config.toml",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".mcp.json",
    ".vscode/mcp.json",
    ".zed/settings.json",
];

fn wire(project: &Project, args: &[&str]) -> Vec<String> {
    let report = project.json(&[&["mcp", "wire"], args].concat());
    let changes = report["changes"].as_array().unwrap().iter();
    changes.map(|change| change["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_client_gets_a_command_that_serves() {
    let project = depot(&[]);
    let before = project.contents();
    assert_eq!(wire(&project, &["--targets", "all", "--dry-run"]), FILES);
    assert_eq!(project.contents(), before);
    assert_eq!(wire(&project, &["--targets", "all"]), FILES);
    for (file, key) in FILES[1..].iter().zip([
        "mcpServers",
        "mcpServers",
        "mcpServers",
        "servers",
        "context_servers",
    ]) {
        let entry = &serde_json::from_str::<Value>(&project.read(file)).unwrap()[key]["matryoshka"];
        let args: Vec<_> =
            entry["args"].as_array().unwrap().iter().map(|a| a.as_str().unwrap()).collect();
        assert_eq!((&entry["command"], &args[..2]), (&json!("baba"), &["mcp", "serve"][..]));
        assert!(
            Client::start(&project, &args[2..]).call("detect_stack", json!({})).contains("fastapi")
        );
    }
    assert_eq!(
        project.read(FILES[0]),
        "[mcp_servers.matryoshka]\ncommand = \"baba\"\nargs = [\"mcp\", \"serve\"]\n"
    );
    assert_eq!(wire(&project, &[]), [""; 0]);
    assert_eq!(wire(&project, &["--remove"]), FILES);
    assert_eq!(project.contents(), before);
    assert!(!project.has(".cursor"));
}

#[test]
fn only_the_clients_in_use_are_wired() {
    let project = depot(&[
        (".vscode/settings.json", "{}"),
        ("GEMINI.md", "Rules\n"),
        (".cursor/rules/a.mdc", "A\n"),
        (".gitignore", ".cursor\n"),
    ]);
    let report = project.json(&["mcp", "wire", "--dry-run"]);
    assert!(report["remaining"].to_string().contains("Git ignores .cursor/mcp.json"));
    assert_eq!(wire(&project, &[]), FILES[1..5]);
    assert_eq!(wire(&project, &["--target", "Zed"]), FILES[5..]);
    let run = project.baba(&["mcp", "wire", "--targets", "windsurf"]).exits(2);
    assert!(run.stderr.contains("outside the project"));
}

#[test]
fn every_byte_of_theirs_stays_and_comes_back() {
    let theirs = [
        (
            FILES[0],
            "# Ours\r\nmodel = 'big' # why\r\n\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n\r\n[other]\r\nkey = 1\r\n# The end\r\n",
        ),
        (
            FILES[1],
            "\u{feff}{\r\n\t// a base de dados\r\n\t\"mcpServers\": {\r\n\t\t\"db\": { \"command\": \"ação\" }, // why\r\n\t},\r\n}\r\n",
        ),
        (FILES[5], "// Zed\n{\n  \"theme\": \"dark\", /* why */\n}\n"),
    ];
    for knows_the_journal in [true, false] {
        let project = Project::with(&theirs);
        let before = project.contents();
        wire(&project, &["--codebase-memory"]);
        for (file, text) in theirs {
            let now = project.read(file);
            let mut lines = now.split_inclusive('\n');
            assert!(text.split_inclusive('\n').all(|line| lines.any(|kept| kept == line)), "{now}");
            assert!(now.contains("serve") && now.contains("codebase-memory-mcp"), "{now}");
            assert_eq!(
                now.matches('\r').count(),
                if text.contains('\r') { now.matches('\n').count() } else { 0 }
            );
        }
        assert_eq!(wire(&project, &["--codebase-memory"]), [""; 0]);
        if !knows_the_journal {
            std::fs::remove_dir_all(project.root().join(".matryoshka")).unwrap();
        }
        wire(&project, &["--remove", "--codebase-memory"]);
        for (file, text) in theirs {
            assert_eq!(project.read(file), text);
        }
        assert_eq!(project.contents(), before);
    }
}

#[test]
fn every_way_to_write_a_toml_table_is_understood() {
    for theirs in [
        "mcp_servers = { db = { command = 'db' } }\n",
        "mcp_servers.db.command = 'db'",
        "[mcp_servers]\ndb = { command = 'db' }\n",
    ] {
        let project = Project::with(&[(FILES[0], theirs)]);
        assert_eq!(wire(&project, &["--targets", "codex"]), FILES[..1]);
        assert_eq!(wire(&project, &["--targets", "codex"]), [""; 0]);
        wire(&project, &["--remove"]);
        assert_eq!(project.read(FILES[0]), theirs);
    }
}

#[test]
fn an_entry_that_people_adjusted_is_left_as_it_is() {
    let own = r#"{"mcpServers":{"graph":{"command":"/opt/bin/bbyg","args":["mcp","serve","--tools","graph"],"env":{"A":"1"}}}}"#;
    let project = Project::with(&[(".mcp.json", own)]);
    assert_eq!(wire(&project, &[]), [""; 0]);
    wire(&project, &["--codebase-memory"]);
    let report = project.json(&["mcp", "wire", "--remove", "--codebase-memory"]);
    assert!(report["remaining"].to_string().contains("`graph`"), "{report}");
    assert_eq!(project.read(".mcp.json"), own);

    project.write(
        ".mcp.json",
        r#"{"mcpServers":{"matryoshka":{"type":"http","url":"http://127.0.0.1:7417/mcp"}}}"#,
    );
    assert_eq!(wire(&project, &[]), [""; 0]);
    project.write(
        ".mcp.json",
        r#"{"mcpServers":{"other":{"command":"baba","args":["mcp","serve","../api"]}}}"#,
    );
    assert_eq!(wire(&project, &[]), [".mcp.json"]);
}

#[test]
fn a_comment_above_our_table_stays_in_the_table_before() {
    let ours = "[mcp_servers.matryoshka]\ncommand = 'baba'\nargs = ['mcp', 'serve']\n";
    let project =
        Project::with(&[(FILES[0], &format!("a = 1\n# b = 2\n\n{ours}\n[profiles.c]\nd = 3\n"))]);
    wire(&project, &["--remove"]);
    assert_eq!(project.read(FILES[0]), "a = 1\n# b = 2\n\n[profiles.c]\nd = 3\n");
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_left() {
    for (file, text, cause) in [
        (FILES[1], "{ \"mcpServers\": {\n", "does not parse"),
        (FILES[1], r#"{ "mcpServers": [] }"#, "not an object"),
        (
            FILES[1],
            r#"{ "mcpServers": { "matryoshka": { "command": "dolls" } } }"#,
            "another server",
        ),
        (FILES[0], "model = 'big'\n[mcp_servers\n", "line 2"),
        (FILES[0], "mcp_servers = 3\n", "not a table"),
    ] {
        let project = Project::with(&[(file, text)]);
        let run = project.baba(&["mcp", "wire", "--json"]).exits(2);
        assert!(run.stderr.contains(file) && run.stdout.contains(cause), "{run:?}");
        assert_eq!(project.read(file), text);
        assert!(project.has(".mcp.json"));
    }
}

#[test]
fn fix_wires_once_and_respects_a_removal() {
    let project = depot(&[(".cursor/rules/a.mdc", "A\n")]);
    project.fix(&["--skip", "mcp"]);
    assert!(!project.has(".mcp.json"));
    project.edit("matryoshka.toml", "\"mcp\"", "");
    project.baba(&["fix", "--check"]).exits(0);
    project.fix(&[]);
    assert!(project.has(".mcp.json") && project.has(".cursor/mcp.json"));
    wire(&project, &["--remove", "--targets", "cursor"]);
    project.fix(&[]);
    assert!(project.has(".mcp.json") && !project.has(".cursor/mcp.json"));
}

#[test]
fn files_that_ruler_generates_are_left_to_it() {
    let project = depot(&[(".ruler/AGENTS.md", "Rules\n")]);
    project.fix(&[]);
    assert!(project.baba(&["mcp", "wire"]).exits(2).stdout.contains("ruler"));
    assert!(!project.has(".mcp.json"));
}

#[test]
fn copilot_s_target_says_what_its_cli_needs() {
    let project = depot(&[]);
    let is_said = |targets| {
        let report = project.json(&["mcp", "wire", "--targets", targets]);
        report["remaining"].to_string().contains("Copilot CLI reads .mcp.json")
    };
    assert!(is_said("copilot") && !is_said("copilot,claude"));
}
