//! Pages, the index and the inbox.

use serde_json::json;

use super::{Synced, actions, secret};

const PAGE: &str = "vault/tasks/T-1.md";

fn with_vault() -> Synced {
    Synced::with(&[("matryoshka.toml", "[board]\nobsidian = 'vault/'\n")])
}

#[test]
fn pages_link_to_each_other_and_spoil_no_evidence() {
    let project = with_vault();
    project.add("T-1", "Cache prices", &["-p", "1"]);
    project.add("T-2", "Show them", &["--depends-on", "T-1"]);
    let decision = json!({ "id": "D-1", "decision": format!("Use {}", secret()), "task": "T-2" });
    project.write(".project/decisions.json", json!({ "decisions": [decision] }).to_string());
    let requirement = json!({ "id": "R-1", "description": "Fast", "traces_to": ["T-2"] });
    project
        .write(".project/requirements.json", json!({ "requirements": [requirement] }).to_string());
    project.board(&["verify", "T-1"]);
    let board = project.read(".project/tasks.json");
    project.settle(0);
    assert_eq!(project.read(".project/tasks.json"), board);

    let front = "---\ntitle: \"Cache prices\"\nstatus: \"planned\"\npriority: \"p1\"\n---\n";
    assert!(project.read(PAGE).starts_with(front), "{}", project.read(PAGE));
    let page = project.read("vault/tasks/T-2.md");
    assert!(
        ["- [[T-1]]", "- [[D-1]]", "- [[R-1]]"].iter().all(|link| page.contains(link)),
        "{page}"
    );
    let decision = project.read("vault/decisions/D-1.md");
    assert!(decision.contains("[[T-2]]") && !decision.contains(&secret()), "{decision}");
    assert!(project.read("vault/requirements/R-1.md").contains("Fast"));

    project.board(&["complete", "T-1"]);
    assert_eq!(project.settle(0), ["update", "write"]);
    assert!(project.read("vault/Board.md").contains("## Completed\n\n- [[T-1]] Cache prices"));
}

#[test]
fn people_s_text_properties_and_line_ends_stay() {
    let project = with_vault();
    project.add("T-1", "Cache: prices", &[]);
    project.settle(0);
    project.edit(PAGE, "status: \"planned\"", "status: Planned\ntags:\n  - mine");
    project.edit(PAGE, "\"Cache: prices\"", "'Cache: prices'");
    project.write(
        PAGE,
        format!("\u{feff}{}\nMy thoughts.\n", project.read(PAGE)).replace('\n', "\r\n"),
    );
    assert_eq!(project.settle(0), [""; 0]);

    project.board(&["block", "T-1", "No key yet"]);
    assert_eq!(project.settle(0), ["update", "write"]);
    let page = project.read(PAGE);
    let front =
        "\u{feff}---\r\ntitle: 'Cache: prices'\r\nstatus: \"blocked\"\r\ntags:\r\n  - mine\r\n---";
    assert!(page.starts_with(front) && page.ends_with("\r\nMy thoughts.\r\n"), "{page:?}");
    assert!(page.contains("No key yet") && !page.replace("\r\n", "").contains('\n'), "{page:?}");
}

#[test]
fn a_page_closes_nothing_and_an_edit_is_kept_until_it_is_overwritten() {
    let project = with_vault();
    project.add("T-1", "Cache prices", &[]);
    project.board(&["verify", "T-1"]);
    project.settle(0);
    project.edit(PAGE, "planned", "completed");
    project.edit(PAGE, "# Cache prices", "# Mine");
    let edited = project.read(PAGE);
    assert_eq!(project.settle(0), ["note"]);
    assert_eq!((project.each("status"), project.read(PAGE)), (vec!["planned".into()], edited));
    assert!(project.each("notes")[0].contains("disagrees on body, status:"));

    assert_eq!(actions(&project.sync(&["--apply", "--overwrite", "--json"])), ["update"]);
    assert!(project.read(PAGE).contains("planned") && project.tasks()[0]["mirrors"].is_null());
}

#[test]
fn inbox_items_become_tasks_once() {
    let project = with_vault();
    project.write("vault/Inbox.md", "- Cache prices\n  - a detail\n- [ ] Show them\n- [x] Done\n");
    project.settle(0);
    assert_eq!(project.each("description"), ["Cache prices", "Show them"]);
    let line = format!("- Cache prices [[{}]] <!--", project.each("id")[0]);
    assert!(project.read("vault/Inbox.md").starts_with(&line));

    project.write("vault/Inbox.md", "- Cache prices\n");
    project.settle(0);
    assert_eq!(project.tasks().len(), 2, "its task is still open");
    project.complete(&project.each("id")[0]);
    project.write("vault/Inbox.md", "- Cache prices\n");
    project.settle(0);
    assert_eq!(project.each("description"), ["Cache prices", "Show them", "Cache prices"]);
}

#[test]
fn odd_ids_and_text_stay_in_their_place() {
    let project = with_vault();
    let description =
        format!("\"\u{2028}--- [[x]] {}\n---\nstatus: done\n<!-- baba mirror end -->", secret());
    let tasks = ["../../up", "a", "A", "nul", "é\n]]", &"long".repeat(99)]
        .map(|id| json!({ "id": id, "description": description, "status": "planned" }));
    project.write(".project/tasks.json", json!({ "tasks": tasks }).to_string());
    project.settle(0);
    let files = project.contents();
    let pages: Vec<_> = files.keys().filter(|file| file.starts_with("vault/tasks/")).collect();
    let names: std::collections::HashSet<_> =
        pages.iter().map(|page| page.to_lowercase()).collect();
    assert_eq!(names.len(), tasks.len(), "{pages:?}");
    for page in pages.into_iter().map(|page| project.read(page)) {
        assert_eq!(
            page.lines().filter(|line| *line == "---" || line.starts_with("<!--")).count(),
            4
        );
        assert!(!page.contains(&secret()), "{page}");
    }
}

#[test]
fn someone_else_s_page_is_left_and_a_deleted_one_comes_back() {
    let project = with_vault();
    project.seed(2);
    project.write(PAGE, "Mine.\n");
    let stderr = project.sync(&["--apply"]).exits(1).stderr;
    assert!(stderr.contains("vault/tasks/T-1.md lacks our markers"), "{stderr}");
    assert_eq!(project.read(PAGE), "Mine.\n");
    for page in [PAGE, "vault/tasks/T-2.md"] {
        std::fs::remove_file(project.root().join(page)).unwrap();
    }
    assert_eq!(project.settle(0), ["create", "create"]);
}

#[test]
#[cfg(unix)]
fn no_link_leads_a_page_outside() {
    let project = with_vault();
    project.seed(1);
    project.link("vault/tasks", project.home());
    assert!(project.sync(&["--apply"]).exits(2).stderr.contains("leads outside"));
    assert!(!project.home().join("T-1.md").exists());
}

#[test]
fn a_quoted_marker_and_a_half_merged_page_are_left_alone() {
    let synced = Synced { args: vec!["--obsidian=vault".into()], ..Synced::with(&[]) };
    synced.add("a", "Oil", &[]);
    synced.settle(0);
    let page = synced.read("vault/tasks/a.md");
    let quoting = format!("```\n{page}```\n");
    synced.write("vault/tasks/0.md", &quoting);
    synced.board(&["update", "a", "--accept", "It shines"]);
    synced.settle(0);
    assert!(
        synced.read("vault/tasks/0.md") == quoting
            && synced.read("vault/tasks/a.md").contains("It shines")
    );

    let half_merged = format!("<<<<<<< HEAD\n{page}=======\n{page}>>>>>>> side\n");
    synced.write("vault/tasks/a.md", &half_merged);
    assert!(synced.sync(&["--apply"]).exits(2).stderr.contains("a.md:1: a merge conflict"));
    assert_eq!(synced.read("vault/tasks/a.md"), half_merged);
}
