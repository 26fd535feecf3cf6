//! The tools over MCP: ours to the agent and to others, and the user's servers to the agent.

use serde_json::json;

use super::model::{Model, Step, git, read, shell};
use super::{CHECK, calculator, command, drive, ended, has, interrupt, mend, start_until};
use crate::mcp_client::Client;
use crate::project::{Project, finished};

#[test]
fn every_transport_gives_the_same_results() {
    let project = calculator(&[]);
    let results = |transport| {
        let search = Step::Call("search_graph", json!({ "query": "add" }));
        let steps = vec![
            read("calc.py"),
            read("gone"),
            search,
            shell("echo é; exit 3"),
            mend(),
            git("diff"),
        ];
        drive(&project, steps, &["--check", CHECK, "--tool-transport", transport], "done")
            .1
            .heard("tool")
    };
    let own = results("in-process");
    assert_eq!(own[3], "é\n[exit 3]");
    assert_eq!([results("stdio"), results("http")], [own.clone(), own]);
}

#[test]
fn ctrl_c_reaches_a_command_behind_a_server() {
    for transport in ["stdio", "http"] {
        let project = calculator(&[]);
        let model = Model::start(vec![shell("touch ready; sleep 600")]);
        let command = command(&project, &model, &["--tool-transport", transport]);
        let child = start_until(&project, command, "ready");
        interrupt(&child);
        let report = ended(&project, finished(child.wait_with_output().unwrap()), "cancelled");
        assert_eq!(super::changed(&report), ["ready"]);
    }
}

#[test]
fn a_users_server_is_offered_and_the_policy_can_refuse_it() {
    let library = Project::with(&[("shelf.py", "def borrow():\n    return 1\n")]);
    let args = json!(["mcp", "serve", library.root(), "--tools", "${TOOL:-search_graph}"]);
    let config = json!({ "mcpServers": { "shelf": { "command": env!("CARGO_BIN_EXE_baba"), "args": args } } });
    library.write("servers.json", config.to_string());
    let file = library.root().join("servers.json");
    let result = |extra: &[(&str, &str)]| {
        let steps = vec![Step::Call("mcp__shelf__search_graph", json!({ "query": "borrow" }))];
        let flags = ["--check", "", "--mcp-config", file.to_str().unwrap()];
        let (_, model) = drive(&calculator(extra), steps, &flags, "done");
        has(model.requests()[0]["tools"].to_string(), "mcp__shelf__search_graph");
        model.heard("tool").remove(0)
    };
    has(result(&[]), "shelf.py");
    has(
        result(&[("matryoshka.toml", "[guard]\nmcp_servers = ['other']\n")]),
        "Refused (mcp-server)",
    );
}

#[test]
fn an_editor_gets_the_agents_tools_only_by_name() {
    let project = calculator(&[]);
    project.write(".env", "KEY=private\n");
    assert!(!Client::start(&project, &[]).tool_names().contains(&"run_shell".to_owned()));
    let mut client = Client::start(&project, &["--tools", "agent"]);
    has(client.call("edit_file", json!({ "path": "calc.py", "old": "-", "new": "+" })), "+++");
    has(project.read("calc.py"), "a + b");
    has(client.refused("read_file", json!({ "path": ".env" })), "read-secret");
    project.write("look.sh", "cat .env; touch .git/made; echo ran");
    let seen = client.call("run_shell", json!({ "command": "sh look.sh" }));
    assert!(
        seen.contains("ran") && !seen.contains("private") && !project.has(".git/made"),
        "{seen}"
    );
}
