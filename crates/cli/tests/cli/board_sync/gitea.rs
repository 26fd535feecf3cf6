//! Gitea. The ignored tests need the real one, which `.ci/gitea` starts.

use serde_json::json;

use super::Synced;
use crate::gitea::Repository;
use crate::loopback::{self, reply};

/// A new repository there, and a project that syncs with it.
fn synced(name: &str, settings: &str) -> (Repository, Synced) {
    let gitea = Repository::create(name, true);
    let settings = format!("[board]\ngitea = 'dev/{name}'\n{settings}");
    let mut project = Synced::with(&[("matryoshka.toml", &settings)]);
    project.env = vec![("GITEA_URL", gitea.url.clone()), ("GITEA_TOKEN", gitea.token.clone())];
    (gitea, project)
}

#[test]
#[ignore = "needs the server that .ci/gitea starts"]
fn a_copy_of_more_than_one_page() {
    let (gitea, project) = synced("copy", "label = 'agents'");
    project.seed(55);
    project.board(&["update", "T-1", "-p", "1"]);
    project.board(&["update", "T-5", "--description", &"Ação 日本 @dev <b> ".repeat(40)]);
    let second = project.clone_board();
    second.write("matryoshka.toml", project.read("matryoshka.toml"));
    assert_eq!(project.settle(0), ["create"; 55]);
    assert_eq!(second.settle(0), ["link"; 55]);

    let body = format!("Mine.\n\n{}", gitea.issue(1)["body"].as_str().unwrap());
    gitea.call("PATCH", "issues/1", json!({ "body": body }));
    gitea.call("PATCH", "issues/4", json!({ "state": "closed" }));
    project.board(&["update", "T-1", "--description", "First step\nIn detail."]);
    project.board(&["start", "T-1"]);
    project.complete("T-2");
    project.board(&["cancel", "T-3"]);
    assert_eq!(project.settle(0), ["update", "update", "update", "note"]);

    let first = gitea.issue(1);
    let body = first["body"].as_str().unwrap();
    assert!(body.starts_with("Mine.") && body.contains("In detail."), "{body}");
    let labels: Vec<_> = first["labels"].as_array().unwrap().iter().map(|l| &l["name"]).collect();
    assert_eq!(labels, ["agents", "baba:in-progress", "baba:p1"]);
    assert_eq!(first["title"], "First step");
    assert_eq!([2, 3].map(|number| gitea.issue(number)["state"].clone()), ["closed", "closed"]);
    assert_eq!(project.each("status")[3], "planned");
    assert_eq!(
        project.each("notes")[0],
        format!("[mirror] {}", first["html_url"].as_str().unwrap())
    );
    // The stale clone undoes none of that, and notes only the close that a person made.
    assert_eq!(second.settle(0), ["note"]);
}

#[test]
#[ignore = "needs the server that .ci/gitea starts"]
fn a_source_of_more_than_one_page_with_a_pull_request() {
    let (gitea, project) = synced("source", "issues = 'source'");
    (1..=52)
        .for_each(|n| drop(gitea.call("POST", "issues", json!({ "title": format!("Step {n}") }))));
    gitea.call("POST", "contents/new.txt", json!({ "content": "eA==", "new_branch": "work" }));
    gitea.call("POST", "pulls", json!({ "title": "A change", "head": "work", "base": "main" }));
    assert_eq!(project.settle(0), ["add"; 52]);

    project.complete(&project.each("id")[0]);
    gitea.call("PATCH", "issues/2", json!({ "title": "Step two" }));
    gitea.call("PATCH", "issues/3", json!({ "state": "closed" }));
    assert_eq!(project.settle(1), ["reword", "update", "note"]);
    assert_eq!(gitea.issue(1)["state"], "closed");
    assert_eq!(project.each("description")[..3], ["Step 1", "Step two", "Step 3"]);
    assert_eq!(project.each("status")[..3], ["completed", "planned", "planned"]);
}

#[test]
#[ignore = "needs the server that .ci/gitea starts"]
fn two_clones_at_once_leave_one_open_issue_for_each_task() {
    let (gitea, project) = synced("race", "");
    project.seed(12);
    let clones = [(); 2].map(|()| project.clone_board());
    std::thread::scope(|scope| {
        for clone in &clones {
            scope.spawn(|| clone.sync(&["--gitea", "dev/race", "--apply"]).exits(0));
        }
    });
    let open = gitea.call("GET", "issues?state=open&limit=50", json!({}));
    assert_eq!(open.as_array().unwrap().len(), 12);
    assert_eq!(clones[0].tasks(), clones[1].tasks());
}

#[test]
fn a_label_past_the_first_page_is_not_made_again() {
    let url = loopback::serve(|request| {
        let answer = match request.line.split(' ').collect::<Vec<_>>()[..] {
            ["GET", target, _] if target.contains("/labels") => {
                let page = target.split_once("page=").map_or(1, |(_, page)| page.parse().unwrap());
                let labels = (1..=60).map(|id| json!({ "id": id, "name": format!("l{id}") }));
                labels.skip((page - 1) * 50).take(50).collect()
            }
            ["GET", ..] => json!([]),
            ["POST", ..] if request.json()["labels"] == json!([55]) => json!({
                "number": 1, "html_url": "https://forge.invalid/o/r/issues/1", "state": "open",
                "title": request.json()["title"], "body": request.json()["body"],
            }),
            _ => return reply(400, "", "{}"),
        };
        reply(200, "", &answer.to_string())
    });
    let mut project = Synced::with(&[("matryoshka.toml", "[board]\ngitea = 'o/r'\nlabel = 'l55'")]);
    project.env = vec![("GITEA_URL", url), ("GITEA_TOKEN", "plain-words".into())];
    project.seed(1);
    project.sync(&["--apply"]).exits(0);
    assert!(project.each("notes")[0].ends_with("/issues/1"));
}
