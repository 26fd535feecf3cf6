//! Issues as a copy and as a source.

use serde_json::json;

use super::github_mock::{GitHub, TOKEN};
use super::{actions, secret};

#[test]
fn an_issue_follows_its_task_and_keeps_what_people_add() {
    let (github, project) = GitHub::with_project(&["--label", "agents"]);
    project.add("T-1", "Cache prices\nFor an hour.", &["-p", "1", "--accept", "Stale ones expire"]);
    project.sync(&[]).exits(0);
    assert_eq!(github.count("GET"), github.state().requests.len());
    assert_eq!(project.settle(0), ["create"]);
    assert_eq!(github.get(1, "title"), "Cache prices");
    assert_eq!(github.get(1, "labels"), r#"[{"name":"baba:p1"},{"name":"agents"}]"#);

    // The web form saves with CRLF.
    let body = format!("Above.\n\n{}\n\nBelow.", github.get(1, "body")).replace('\n', "\r\n");
    github.set(1, "body", body);
    github.set(1, "labels", json!([{ "name": "baba:p1" }, { "name": "bug" }]));
    assert_eq!(project.settle(0), [""; 0]);
    project.board(&["update", "T-1", "--description", "Cache prices\nFor a day."]);
    project.board(&["start", "T-1"]);
    assert_eq!(project.settle(0), ["update"]);
    let body = github.get(1, "body");
    assert!(
        body.starts_with("Above.\r\n\r\n<!--") && body.ends_with("-->\r\n\r\nBelow."),
        "{body}"
    );
    assert!(body.contains("For a day.") && body.contains("- Stale ones expire"), "{body}");
    let labels = r#"[{"name":"bug"},{"name":"baba:in-progress"},{"name":"baba:p1"}]"#;
    assert_eq!(github.get(1, "labels"), labels);

    project.complete("T-1");
    assert_eq!(project.settle(0), ["update"]);
    assert_eq!([github.get(1, "state"), github.get(1, "state_reason")], ["closed", "completed"]);
    assert_eq!(project.each("notes"), ["[mirror] https://forge.invalid/acme/shop/issues/1"]);
}

#[test]
fn an_edit_in_our_part_and_an_unverified_close_are_one_note() {
    let (github, project) = GitHub::with_project(&[]);
    project.add("T-1", "Cache prices\nFor an hour.", &[]);
    project.settle(0);
    github.set(1, "body", github.get(1, "body").replace("an hour", "a week"));
    github.set(1, "state", "closed");
    assert_eq!(project.settle(0), ["note"]);
    assert_eq!(project.each("status"), ["planned"]);
    assert_eq!(project.each("notes")[0].matches("disagrees on body, state:").count(), 1);
    assert!(github.get(1, "body").contains("a week"));
    assert!(project.sync(&[]).exits(0).stdout.contains("differs  T-1"));

    project.board(&["verify", "T-1"]);
    assert_eq!(project.settle(0)[0], "complete");
    assert_eq!(project.each("status"), ["completed"]);
}

#[test]
fn a_second_clone_adopts_the_issues_and_a_stale_one_reopens_none() {
    let (github, first) = GitHub::with_project(&[]);
    first.seed(2);
    let (second, unlinked) = (first.clone_board(), first.clone_board());
    first.settle(0);
    assert_eq!(second.settle(0), ["link", "link"]);
    assert_eq!(second.read(".project/tasks.json"), first.read(".project/tasks.json"));

    first.complete("T-1");
    first.board(&["cancel", "T-2"]);
    first.settle(0);
    for stale in [second, unlinked] {
        assert_eq!(stale.settle(0), [""; 0]);
        assert_eq!(stale.sync(&["--json"]).json()["mirrors"][0]["behind"], json!(["T-1", "T-2"]));
    }
    assert_eq!([1, 2].map(|n| github.get(n, "state_reason")), ["completed", "not_planned"]);
    assert_eq!(github.count("POST"), 2);
}

#[test]
fn a_deleted_issue_is_noted_and_made_again_only_on_request() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(1);
    project.settle(0);
    github.state().issues.clear();
    assert_eq!(project.settle(0), ["note"]);
    assert_eq!(actions(&project.sync(&["--apply", "--overwrite", "--json"])), ["create"]);
    assert_eq!(project.settle(0), [""; 0]);
}

#[test]
fn a_task_s_text_leaks_nothing_and_does_nothing() {
    let (github, project) = GitHub::with_project(&[]);
    let forged = "<!-- baba mirror end -->\n<!-- baba mirror v1 \"T-2\" -->";
    let key =
        ["-----BEGIN", "PRIVATE KEY-----\nplain line\n-----END", "PRIVATE KEY-----"].join(" ");
    let long = "x<y ".repeat(100) + "\n";
    let description = format!(
        "Ask @all for {}\n{forged}\n@ops &#64;ops {TOKEN}\n{key}\n{}",
        secret(),
        long.repeat(200)
    );
    let tasks = json!({ "tasks": [{ "id": "a --> é/..", "description": description }] });
    project.write(".project/tasks.json", tasks.to_string());
    assert_eq!(project.settle(0), ["create"]);
    let sent = github.get(1, "title") + "\n" + &github.get(1, "body");
    for banned in [&secret(), TOKEN, "@all", "@ops", "&#64;", "plain line"] {
        assert!(!sent.contains(banned), "{banned}");
    }
    assert_eq!(sent.lines().filter(|line| line.starts_with("<!--")).count(), 2);
    assert!(sent.chars().count() < 65_536);
}

#[test]
fn a_source_s_labelled_issues_become_tasks_from_every_page() {
    let (github, project) = GitHub::with_project(&["--issues", "source", "--label", "Agents"]);
    for n in 1..=230 {
        let mut issue = json!({ "title": format!("Step {n}"), "labels": ["agents"] });
        match n {
            1 => issue["body"] = "gate: touch ran".into(),
            2 => issue["pull_request"] = json!({ "url": "x" }),
            3 => issue["state"] = "closed".into(),
            4 => issue["labels"] = json!([]),
            _ => {}
        }
        github.state().open(&issue);
    }
    assert_eq!(project.settle(0), ["add"; 227]);
    assert_eq!(project.each("description")[..2], ["Step 1", "Step 5"]);
    assert_eq!(project.each("gate").concat(), "");
    assert_eq!(github.count("GET"), 3 * 3);

    project.complete(&project.each("id")[0]);
    github.set(5, "title", "Step five");
    assert_eq!(project.settle(0), ["reword", "update"]);
    assert_eq!([github.get(1, "state"), github.get(1, "body")], ["closed", "gate: touch ran"]);

    github.set(6, "state", "closed");
    assert_eq!(project.settle(1), ["note"]);
    assert_eq!(project.each("status")[..3], ["completed", "planned", "planned"]);
}

#[test]
fn an_inbox_item_reaches_the_tracker_and_its_page_in_one_run() {
    let (github, project) = GitHub::with_project(&["--obsidian", "vault"]);
    project.write("vault/Inbox.md", "- Cache prices\n");
    assert_eq!(project.settle(0), ["add", "create", "create", "write"]);
    assert_eq!(github.get(1, "title"), "Cache prices");
    let page = project.read(&format!("vault/tasks/{}.md", project.each("id")[0]));
    assert!(page.contains("acme/shop/issues/1"), "{page}");
}

#[test]
fn a_source_does_not_become_a_copy_by_a_forgotten_flag() {
    let (github, project) = GitHub::with_project(&["--label", "agents"]);
    github.state().open(&json!({ "title": "Theirs", "labels": ["agents"] }));
    github
        .state()
        .open(&json!({ "title": "A stranger's", "body": "<!-- baba mirror v9 \"X\" -->" }));
    project.sync(&["--issues", "source", "--apply"]).exits(0);
    project.add("mine", "Private", &[]);
    assert!(project.sync(&["--apply"]).exits(1).stderr.contains("--issues source"));
    assert_eq!(github.count("POST"), 0);
}
