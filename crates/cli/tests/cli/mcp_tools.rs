//! `baba mcp serve` on stdio: the protocol, and each tool.

use serde_json::{Value, json};

use crate::mcp_client::{Client, opening};
use crate::project::Project;
use crate::samples::depot;

const STOCK: &str =
    "def weigh(crate):\n    return 1\n\n\ndef ship(crate):\n    return weigh(crate)\n";
const STOCK_TEST: &str =
    "from depot.stock import weigh\n\n\ndef test_weigh():\n    assert weigh(1)\n";
const QUERY: &str =
    "def find(cur, name):\n    cur.execute(f\"SELECT * FROM users WHERE name = {name}\")\n";

fn stocked() -> Project {
    depot(&[("depot/stock.py", STOCK), ("tests/test_stock.py", STOCK_TEST)])
}

#[track_caller]
fn says(text: String, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}");
}

#[test]
fn the_list_is_small_flat_and_annotated() {
    let tools = Client::start(&depot(&[]), &[]).tools();
    let listed = Value::from(tools.clone()).to_string();
    assert!(listed.len() < 8000, "{} bytes", listed.len());
    assert!(
        ["$ref", "anyOf", "oneOf", "null"].iter().all(|word| !listed.contains(word)),
        "{listed}"
    );
    for tool in &tools {
        let reads = tool["name"] != "generate_agents";
        let hints = json!({ "readOnlyHint": reads, "destructiveHint": !reads, "idempotentHint": reads, "openWorldHint": false });
        assert_eq!(tool["annotations"], hints);
        let fields = tool["inputSchema"]["properties"].as_object().unwrap();
        assert!(fields.values().all(|field| field["type"].is_string()), "{tool}");
    }
}

#[test]
fn groups_and_single_tools_can_be_chosen() {
    let project = depot(&[]);
    let mut client = Client::start(&project, &["--tools", "graph,detect_stack"]);
    let graph = ["search_graph", "trace_path", "get_code_snippet", "query_graph", "detect_changes"];
    assert_eq!(client.tool_names(), [&["detect_stack"][..], &graph].concat());
    let reply = client.ask("tools/call", json!({ "name": "generate_agents" }));
    assert_eq!(reply["error"]["code"], -32602);
    assert!(!project.has("AGENTS.md"));
    let run = project.baba(&["mcp", "serve", "--tools", "grap"]).exits(2);
    assert!(run.stdout.is_empty() && run.stderr.contains("graph"), "{run:?}");
}

#[test]
fn both_eras_are_served() {
    let project = depot(&[]);
    for (asked, agreed) in
        [("2024-11-05", "2024-11-05"), ("2025-11-25", "2025-11-25"), ("1999-01-01", "2025-11-25")]
    {
        let reply = Client::spawn(&project, &[]).ask("initialize", opening(asked));
        assert_eq!(reply["result"]["protocolVersion"], agreed);
    }
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let mut client = Client::spawn(&project, &[]);
    says(client.ask("server/discover", json!({ "_meta": meta })).to_string(), &["2026-07-28"]);
    let reply = client.ask("tools/call", json!({ "_meta": meta, "name": "detect_stack" }));
    assert_eq!(reply["result"]["resultType"], "complete");
    says(reply.to_string(), &["fastapi"]);
    assert_eq!(client.finish(), Some(0));
    assert_eq!(Client::spawn(&project, &[]).finish(), Some(0));
}

#[test]
fn the_tools_agree_with_the_commands_and_write_nothing() {
    let project = depot(&[("depot/users.py", QUERY)]);
    let before = project.contents();
    let mut client = Client::start(&project, &[]);
    assert_eq!(client.json("detect_stack", json!({})), project.json(&["detect"]));
    let (scan, expected) = (client.json("scan_harness", json!({})), project.json(&["scan"]));
    assert_eq!(
        (&scan["level"], &scan["score"]),
        (&expected["level"]["index"], &expected["score"]["earned"])
    );
    assert!(scan["gaps"].as_array().unwrap().iter().any(|gap| gap["fixable"] == true));
    let wrap = client.json("wrap_context", json!({ "strict": true, "threshold": 99 }));
    assert_eq!(wrap["compositeScore"], project.json(&["wrap", "--dry-run"])["score"]);
    assert_eq!(
        (&wrap["findings"][0]["line"], &wrap["passedThreshold"]),
        (&json!(2), &json!(false))
    );
    assert_eq!(
        client.json("wrap_context", json!({ "path": "depot/api.py" }))["findings"],
        json!([])
    );
    assert_eq!(client.json("generate_agents", json!({ "dry_run": "True" }))["status"], "planned");
    client.refused("generate_agents", json!({ "maxTokens": 5, "strictTokenGuard": true }));
    assert_eq!(project.contents(), before);

    project.write("CLAUDE.md", "See `depot/modles.py`.\n");
    let (audit, expected) = (
        client.json("audit_agents", json!({})),
        project.baba(&["agents", "audit", "--json"]).json(),
    );
    assert_eq!((&audit["passed"], &audit["tokens"]), (&json!(false), &expected["tokens"]));
    says(audit["findings"][0].to_string(), &["dead-path", "depot/models.py"]);
    std::fs::remove_file(project.root().join("CLAUDE.md")).unwrap();

    assert_eq!(client.json("generate_agents", json!({}))["status"], "success");
    assert_eq!(project.json(&["agents", "generate"])["status"], "unchanged");
    project.baba(&["fix", "--undo"]).exits(0);
    assert_eq!(project.contents(), before);
}

#[test]
fn the_graph_tools_take_the_peers_arguments_and_see_edits() {
    let project = stocked();
    project.commit();
    let mut client = Client::start(&project, &[]);
    let found = client.call("search_graph", json!({ "project": "demo", "name_pattern": ".*eigh", "label": "Function", "file_pattern": "depot" }));
    assert_eq!(found, "depot/stock.py:1  function weigh\n");
    let found = client.json(
        "search_graph",
        json!({ "query": "weigh", "name_pattern": "^test", "format": "json" }),
    );
    assert_eq!((&found["total"], &found["results"][0]["name"]), (&json!(1), &json!("test_weigh")));

    let inbound = json!({ "function_name": "weigh", "direction": "inbound", "mode": "calls" });
    let callers = client.call("trace_path", inbound.clone());
    assert!(!callers.contains("test_weigh"), "{callers}");
    says(callers, &["ship", "1 more in tests"]);
    says(
        client.call("trace_call_path", json!({ "function_name": "weigh", "include_tests": true })),
        &["test_weigh"],
    );
    says(
        client.call("trace_path", json!({ "function_name": "ship", "to": "weigh" })),
        &["in 1 call"],
    );
    let whole_name =
        json!({ "qualified_name": "home-me-demo.depot.stock.weigh", "include_neighbors": true });
    says(client.call("get_code_snippet", whole_name), &["return 1", "ship"]);
    let query = "MATCH (f:Function)-[:CALLS]->(g {name: 'weigh'}) RETURN f.name";
    says(client.call("query_graph", json!({ "query": query })), &["ship"]);
    says(client.call("query_graph", json!({ "query": "" })), &["CALLS"]);

    assert_eq!(client.call("detect_changes", json!({})), "nothing has changed\n");
    project.write(
        "depot/stock.py",
        STOCK.replace("return 1", "return 2") + "\n\ndef load():\n    weigh(0)\n",
    );
    says(client.call("trace_path", inbound), &["load"]);
    says(
        client.call("detect_changes", json!({ "base_branch": "main" })),
        &["modified weigh", "pytest"],
    );
    assert_eq!(
        client.json("detect_changes", json!({ "scope": "files" }))["files"],
        json!(["depot/stock.py"])
    );
}

#[test]
fn a_bad_call_says_what_to_do_and_the_server_lives_on() {
    let project = stocked();
    project.commit();
    let mut client = Client::start(&project, &[]);
    for line in ["not JSON", "", "[]", r#"{"jsonrpc":"2.0"}"#, &"[".repeat(100_000)] {
        client.send(line);
    }
    let deep = format!("MATCH (f) WHERE {}1 RETURN f", "(".repeat(200_000));
    for (tool, arguments, remedy) in [
        ("trace_path", json!({}), "function_name"),
        ("trace_path", json!({ "function_name": "wiegh" }), "depot/stock.py:1"),
        (
            "trace_path",
            json!({ "function_name": "weigh", "direction": "up" }),
            "inbound, outbound, both",
        ),
        (
            "trace_path",
            json!({ "function_name": "weigh", "depth": -1 }),
            "`depth` must be a whole number",
        ),
        ("trace_path", json!({ "function_name": "weigh", "mode": "data_flow" }), "not supported"),
        ("search_graph", json!({}), "Give query"),
        ("search_graph", json!({ "query": "weigh", "min_degree": 3 }), "name_pattern"),
        ("search_graph", json!({ "label": "Thing" }), "function"),
        ("search_graph", json!({ "name_pattern": "(" }), "regex"),
        ("query_graph", json!({ "query": "MATCH (((" }), "labels:"),
        ("query_graph", json!({ "query": deep }), "labels:"),
        ("detect_changes", json!({ "since": "--output=written" }), "branch"),
        ("wrap_context", json!({ "threshold": 500 }), "0 to 100"),
        ("detect_stack", json!({ "path": "README.md" }), "folder"),
        ("generate_agents", json!({ "dryRun": "perhaps" }), "true or false"),
    ] {
        says(client.refused(tool, arguments), &[remedy]);
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(client.ask("tools/list", json!({ "cursor": "x" }))["error"]["code"], -32602);
    project.write("matryoshka.toml", "exclude = [");
    says(client.refused("detect_stack", json!({})), &["matryoshka.toml:1"]);
    assert_eq!(client.finish(), Some(0));
}

#[test]
#[cfg(unix)]
fn no_path_leaves_the_served_folder() {
    let project = depot(&[]);
    project.write("../home/private.py", "def private():\n    return 'kept outside'\n");
    project.link("way-out", project.home());
    project.link("AGENTS.md", project.home().join("private.py"));
    let mut client = Client::start(&project, &[]);
    for tool in ["detect_stack", "scan_harness", "generate_agents", "wrap_context", "audit_agents"]
    {
        for path in [
            "..",
            "../home",
            "depot/../../home",
            "way-out",
            "nowhere",
            project.home().to_str().unwrap(),
        ] {
            says(client.refused(tool, json!({ "path": path })), &["served repository"]);
        }
    }
    for name in ["../home/private.py:1", "way-out/private.py:1", "private"] {
        assert!(
            !client
                .refused("get_code_snippet", json!({ "qualified_name": name }))
                .contains("kept outside")
        );
    }
    let read = client.ask("resources/read", json!({ "uri": "matryoshka://agents" }));
    assert!(!read.to_string().contains("kept outside"));
    client.call("detect_stack", json!({ "path": project.root().join("depot") }));

    let mut at_home = project.command(env!("CARGO_BIN_EXE_baba"));
    let run = crate::project::run(at_home.current_dir(project.home()).args(["mcp", "serve"]));
    says(run.exits(2).stderr, &["mcp serve PATH"]);
}

#[test]
fn long_answers_come_in_pages_that_leave_nothing_out() {
    let route = |n| {
        format!(
            "@app.get('/bays/{n}')\ndef show_bay_{n}(cur, x):\n    cur.execute(f'SELECT a FROM b WHERE c = {{x}}')\n    weigh(1)\n"
        )
    };
    let routes: String = (0..400).map(route).collect();
    let lines: String = (0..1500).map(|n| format!("    step_{n} = {n}\n")).collect();
    let source = format!(
        "from fastapi import FastAPI\napp = FastAPI()\n{STOCK}{routes}def long():\n{lines}"
    );
    let project = depot(&[("depot/api.py", &source)]);
    let mut client = Client::start(&project, &[]);
    for (tool, mut arguments, word, total) in [
        ("search_graph", json!({ "query": "show bay", "limit": 0 }), "show_bay_", 400),
        ("trace_path", json!({ "function_name": "weigh", "limit": 9999 }), "show_bay_", 400),
        (
            "query_graph",
            json!({ "query": "MATCH (f:Function) RETURN f, f.file", "max_rows": 0 }),
            "show_bay_",
            400,
        ),
        ("get_code_snippet", json!({ "qualified_name": "long" }), "step_", 1500),
        ("detect_stack", json!({ "limit": 0 }), "/bays/", 400),
        ("wrap_context", json!({}), "sql-interpolation", 400),
    ] {
        let (mut seen, mut pages) = (0, 1);
        loop {
            let text = client.call(tool, arguments.clone());
            seen += text.matches(word).count();
            let Some((_, rest)) = text.split_once("more at offset ") else { break };
            arguments["offset"] = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().into();
            pages += 1;
        }
        assert!(seen == total && pages > 1, "{tool}: {seen} in {pages} pages");
    }
}

#[test]
fn resources_and_the_prompt() {
    let project = depot(&[]);
    let mut client = Client::start(&project, &[]);
    let mut read = |name: &str| {
        client.ask("resources/read", json!({ "uri": format!("matryoshka://{name}") })).to_string()
    };
    says(read("agents"), &["generate_agents"]);
    says(read("other"), &["-32002", "matryoshka://agents"]);
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let guide = format!("# Depósito\r\nUse {token}.\r\n{}The end.\r\n", "A rule.\r\n".repeat(9000));
    let utf16 = [0xfeff].into_iter().chain(guide.encode_utf16()).flat_map(u16::to_le_bytes);
    project.write("AGENTS.md", utf16.collect::<Vec<_>>());
    assert!(!read("agents").contains(&token));
    says(read("agents"), &["# Depósito\\n", "bytes cut here", "The end."]);
    project.baba(&["wrap"]).exits(0);
    says(read("diagnostic"), &["Score:"]);

    let mut prompt = |arguments| {
        client
            .ask("prompts/get", json!({ "name": "audit_repository", "arguments": arguments }))
            .to_string()
    };
    says(
        prompt(json!({ "path": "depot", "strict": "true", "threshold": "90" })),
        &["depot", "every finding", "reach 90"],
    );
    says(prompt(json!({ "targetDir": "", "threshold": "" })), &["detect_stack"]);
    says(prompt(json!({ "targetDir": ".." })), &["-32602"]);
}

#[test]
fn a_search_puts_a_method_before_the_tests_that_are_named_after_it() {
    let project = depot(&[
        ("depot/dock.py", "class Dock:\n    def open(self):\n        pass\n"),
        ("tests/test_dock.py", "def test_dock_can_open():\n    pass\n"),
    ]);
    let found = Client::start(&project, &[]).call("search_graph", json!({ "query": "open dock" }));
    assert!(
        found.starts_with("depot/dock.py:2") && found.contains("test_dock_can_open"),
        "{found}"
    );
}

#[test]
#[cfg(unix)]
fn a_binary_file_or_link_that_was_only_touched_is_no_change() {
    let project = depot(&[("logo.png", "\0\u{1}\0\0")]);
    project.link("guide", "README.md");
    project.commit();
    crate::project::run(project.command("touch").args([
        "-h",
        "-t",
        "200101010000",
        "logo.png",
        "guide",
    ]))
    .exits(0);
    let mut client = Client::start(&project, &[]);
    assert_eq!(client.call("detect_changes", json!({})), "nothing has changed\n");
    project.write("logo.png", "\0\u{2}\0\0");
    assert_eq!(
        client.json("detect_changes", json!({ "scope": "files" }))["files"],
        json!(["logo.png"])
    );
}
