//! Limits, lost replies, redirects and errors.

use serde_json::json;

use super::actions;
use super::github_mock::{Fault, GitHub};

#[test]
fn a_lost_reply_or_a_server_error_makes_no_duplicate() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(2);
    github.fail("POST", Fault::LostReply);
    github.fail("POST", Fault::Answer(502, String::new(), "Bad Gateway"));
    assert_eq!(project.settle(0), ["create", "create"]);
    assert_eq!(github.count("POST"), 3);
    assert_eq!(github.state().issues.len(), 2);
    assert!(project.each("notes")[0].ends_with("/issues/1"));
}

#[test]
fn of_two_issues_opened_in_one_instant_the_later_is_withdrawn() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(1);
    github.fail("POST", Fault::Rival);
    assert_eq!(project.settle(0), ["create"]);
    assert_eq!([github.get(2, "state"), github.get(2, "body")], ["closed", "Duplicate of #1"]);
    assert!(project.each("notes")[0].ends_with("/issues/1"));
}

#[test]
fn a_short_limit_is_waited_for() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(1);
    let spent = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1\r\n";
    github.fail("GET", Fault::Answer(403, spent.into(), "API rate limit exceeded"));
    github.fail("POST", Fault::Answer(429, "Retry-After: 0\r\n".into(), "Slow down"));
    let run = project.sync(&["--apply"]).exits(0);
    assert!(run.stderr.contains("waiting 1 s") && run.stderr.contains("waiting 0 s"), "{run:?}");
    assert_eq!(github.state().issues.len(), 1);
}

#[test]
fn a_long_or_endless_limit_stops_the_run_and_the_next_goes_on() {
    let (github, project) = GitHub::with_project(&["--max-wait", "30"]);
    project.seed(2);
    github.fail("POST", Fault::LostReply);
    github.fail("POST", Fault::Answer(403, String::new(), "You exceeded a secondary rate limit"));
    let run = project.sync(&["--apply", "--json"]).exits(1);
    assert!(run.stderr.contains("a wait of 60 s") && run.stderr.contains("--max-wait"), "{run:?}");
    assert_eq!(actions(&run), ["create"]);

    (0..6).for_each(|_| github.fail("GET", Fault::Answer(429, "Retry-After: 0\r\n".into(), "")));
    project.sync(&[]).exits(1);
    assert_eq!(project.settle(0), ["create"]);
}

#[test]
fn a_missing_permission_is_no_limit_and_one_bad_issue_stops_no_other() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(2);
    github.fail("POST", Fault::Answer(403, String::new(), "Resource not accessible"));
    let run = project.sync(&["--apply"]).exits(1);
    assert!(run.stderr.contains("403 Resource not accessible"), "{run:?}");
    assert_eq!(github.count("POST"), 1);

    github.fail("POST", Fault::Answer(422, String::new(), "Validation Failed"));
    project.sync(&["--apply"]).exits(1);
    assert_eq!(github.get(1, "title"), "Step 2");
}

#[test]
fn no_link_or_redirect_leads_to_another_origin() {
    let ((github, project), other) = (GitHub::with_project(&[]), GitHub::start());
    project.seed(1);
    let moved = |origin: &str| {
        let location = format!("Location: {origin}/repos/acme/shop/issues?state=all\r\n");
        github.fail("GET", Fault::Answer(301, location, "Moved"));
    };
    moved(&github.url);
    project.sync(&[]).exits(0);
    moved(&other.url);
    assert!(project.sync(&["--apply"]).exits(2).stderr.contains("not followed"));

    (0..101).for_each(|_| drop(github.state().open(&json!({ "title": "Old" }))));
    github.state().link_origin = other.url.clone();
    assert!(project.sync(&["--apply"]).exits(2).stderr.contains("not followed"));
    assert_eq!((other.count(""), github.count("POST")), (0, 0));
}

#[test]
fn a_mirror_that_fails_stops_no_other() {
    let (_github, project) = GitHub::with_project(&["--github", "acme/other", "--obsidian", "v"]);
    project.seed(1);
    let run = project.sync(&["--apply", "--json"]).exits(2);
    assert!(run.stderr.contains("404 Not Found"), "{run:?}");
    assert_eq!(run.json()["mirrors"][1]["errors"][0]["severity"], "failed");
    assert!(project.has("v/tasks/T-1.md"));
}

#[test]
fn an_issue_that_is_transferred_during_the_sync_has_no_namesake_edited() {
    let (github, project) = GitHub::with_project(&[]);
    project.seed(1);
    project.settle(0);
    // A pull request is in no list, as the transferred issue would not be.
    let moved = json!({ "title": "Step 1", "body": github.get(1, "body"), "pull_request": {} });
    github.state().open(&moved);
    let location = "Location: /repos/acme/shop/issues/2\r\n".into();
    github.fail("GET /repos/acme/shop/issues/1", Fault::Answer(301, location, "Moved"));
    project.board(&["cancel", "T-1"]);
    let run = project.sync(&["--apply"]).exits(1);
    assert_eq!(github.count("PATCH"), 0, "{run:?}");
}
