//! The `refactor` group over MCP.

use serde_json::json;

use super::{PRICES, shop};
use crate::mcp_client::Client;

#[test]
fn the_group_is_offered_by_name_and_previews_first() {
    let project = shop();
    project.write("app.yml", "port: 1 # open\n");
    let is_ours = |name: &String| name.starts_with("refactor_");
    assert!(!Client::start(&project, &[]).tool_names().iter().any(is_ours));
    let mut client = Client::start(&project, &["--tools", "refactor"]);
    assert_eq!(client.tool_names().into_iter().filter(is_ours).count(), 5);

    let preview = client.call("refactor_rename_symbol", json!({ "symbol": "total", "to": "due" }));
    assert!(preview.contains("+def due(items):") && project.read("prices.py") == PRICES);
    client.call(
        "refactor_rename_symbol",
        json!({ "symbol": "total", "to": "due", "dry_run": false }),
    );
    assert!(project.read("api.py").contains("return due(items)"));
    client.call(
        "refactor_set_value",
        json!({ "file": "app.yml", "path": "port", "value": 2, "dryRun": false }),
    );
    client.call(
        "refactor_anchored_edit",
        json!({ "file": "app.yml", "after": "#", "new": " now", "dryRun": false }),
    );
    assert_eq!(project.read("app.yml"), "port: 2 # now open\n");
    let said = client.refused("refactor_rename_symbol", json!({ "symbol": "due", "to": "sum" }));
    assert!(said.contains("would collide"), "{said}");
    let said = client
        .refused("refactor_rename_symbol", json!({ "symbol": "due", "to": "x", "maxFiles": 1 }));
    assert!(said.contains("the cap is 1"), "{said}");
}

#[test]
fn the_guard_holds_for_each_file() {
    let project = shop();
    project.write("matryoshka.toml", "[guard]\nprotect = [\"api.py\"]\n");
    project.write(".env", "COLOUR=teal\n");
    let before = project.contents();
    let mut client = Client::start(&project, &["--tools", "refactor"]);
    for (tool, arguments, because) in [
        (
            "refactor_rename_symbol",
            json!({ "symbol": "total", "to": "due", "dryRun": false }),
            "protected-path",
        ),
        (
            "refactor_set_value",
            json!({ "file": "matryoshka.toml", "path": "guard.protect", "value": "[]", "dryRun": false }),
            "edit-policy",
        ),
        (
            "refactor_anchored_edit",
            json!({ "file": ".env", "after": "=", "new": "x" }),
            "read-secret",
        ),
        (
            "refactor_anchored_edit",
            json!({ "file": "../home", "after": "=", "new": "x" }),
            "served repository",
        ),
    ] {
        let said = client.refused(tool, arguments);
        assert!(said.contains(because), "{said}");
    }
    assert_eq!(project.contents(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_tool_formats_with_the_projects_command() {
    let project = shop();
    project.write("matryoshka.toml", "[commands]\nformat = \"sed -i s/items/rows/ *.py\"\n");
    let mut client = Client::start(&project, &["--tools", "refactor"]);
    client.call("refactor_format_target", json!({ "path": "api.py", "dryRun": false }));
    assert!(project.read("api.py").contains("bill(rows)") && project.read("prices.py") == PRICES);
}
