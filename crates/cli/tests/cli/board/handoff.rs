//! The handoff, the briefing, the projections and the hooks that use them.

use serde_json::json;

use super::{TASKS, repository};

const HANDOFF: &str = ".project/handoff.json";

#[test]
fn a_fresh_agent_gets_what_it_needs_and_is_told_what_is_stale() {
    let project =
        repository(&[(HANDOFF, "{\n  \"slice_memory\": { \"focus\":  \"theirs\" }\n}\n")]);
    let id =
        project.add_task(&["Caulk the hull", "--gate", "true", "--accept", "No drip in an hour"]);
    let next = project.add_task(&["Paint", "--gate", "true"]);
    project.board(&["start", &id]).exits(0);
    project.board(&["note", &id, "Port side is done"]).exits(0);
    project.write("hull.txt", "");
    project.board(&["verify", &id]).exits(0);
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    project
        .board(&[
            "checkpoint",
            &format!("Halfway, with {token}"),
            "--next",
            "Starboard",
            "--blocker",
            "Rain",
        ])
        .exits(0);
    assert!(
        project.read(HANDOFF).contains("{ \"focus\":  \"theirs\" }")
            && !project.read(HANDOFF).contains(&token)
    );
    let briefing = project.board(&["resume"]).exits(0).stdout;
    for part in [
        &id,
        "Caulk",
        "No drip",
        "Port side",
        "evidence: passed",
        "Halfway",
        "Starboard",
        "Rain",
        "hull.txt",
        &next,
    ] {
        assert!(briefing.contains(part), "{part} in {briefing}");
    }
    project.board(&["complete", &id]).exits(0);
    assert_eq!(project.json(&["board", "resume"])["stale_focus"], json!([id]));
    assert!(project.board(&["resume"]).stdout.starts_with("The handoff's focus is stale"));
    let handoff = project.json(&["board", "checkpoint", "--blocker", ""]);
    assert_eq!(
        [&handoff["current_tasks"], &handoff["blockers"], &handoff["next_actions"]],
        [&json!([]), &json!([]), &json!(["Starboard"])]
    );
}

#[test]
fn the_briefing_keeps_to_its_budget_however_large_the_board() {
    let long = "uma palavra após outra ".repeat(500);
    let task = |n| json!({ "id": format!("t{n}"), "status": "in-progress", "description": long, "notes": long, "acceptance_criteria": vec![&long[..900]; 30] });
    let handoff =
        json!({ "context": long, "next_actions": vec!["Row on"; 200], "current_tasks": ["t7"] });
    let project = repository(&[
        (TASKS, &json!({ "tasks": Vec::from_iter((0..20).map(task)) }).to_string()),
        (HANDOFF, &handoff.to_string()),
    ]);
    for (flags, budget) in [(&[][..], 600), (&["--tokens", "200"], 200)] {
        let text = project.board(&[&["resume"], flags].concat()).exits(0).stdout;
        assert!(baba_tokens::count(&text) <= budget, "{text}");
        assert!(
            ["too large", "Focus: t7", " more"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn projections_keep_peoples_text_and_show_drift() {
    let theirs = "\u{feff}# Rumo\r\n\r\nEscrito à mão.\r\n";
    let project = repository(&[("ROADMAP.md", theirs)]);
    project.add_task(&[
        "x\n<!-- baba board: end -->\n<script> [a](b) `<kept>`",
        "-m",
        "v1",
        "--id",
        "a",
    ]);
    project.board(&["checkpoint", "Begun"]).exits(0);
    assert!(project.read("ROADMAP.md") == theirs && project.read("HANDOFF.md").contains("Begun"));
    assert!(
        project.read("HANDOFF.md").contains(project.stored(HANDOFF)["timestamp"].as_str().unwrap())
    );
    project.board(&["render"]).exits(0);
    project.write("ROADMAP.md", project.read("ROADMAP.md") + "Depois.\r\n");
    project.board(&["start", "a"]).exits(0);
    project.board(&["render", "--check"]).exits(0);
    project.add_task(&["Second", "-m", "v1"]);
    project.refuses(&["render", "--check"], 1, "ROADMAP.md");
    assert_eq!(project.json(&["board", "render"])["written"], json!(["ROADMAP.md"]));
    let roadmap = project.read("ROADMAP.md");
    assert!(
        roadmap.starts_with(theirs)
            && roadmap.ends_with("-->\r\nDepois.\r\n")
            && !roadmap.replace("\r\n", "").contains('\n')
    );
    assert!(
        roadmap.contains("## v1 (0 of 2 done)") && roadmap.contains(r"\<script> \[a\](b) `<kept>`"),
        "{roadmap}"
    );

    project.edit("HANDOFF.md", "<!-- baba board: end -->", "Mine");
    project.refuses(&["render"], 2, "HANDOFF.md:3");
    assert!(project.read("HANDOFF.md").contains("Mine"));
}

#[test]
fn the_hooks_brief_a_new_session_and_checkpoint_before_a_compaction() {
    let project = repository(&[]);
    let event = |name: &str, source: &str| {
        json!({ "hook_event_name": name, "source": source, "session_id": "s" }).to_string()
    };
    assert_eq!(project.hook(&["claude"], event("SessionStart", "startup")).stdout, "");
    project.hook(&["claude"], event("PreCompact", ""));
    assert!(!project.has(".project"));

    let id = project.add_task(&["Caulk the hull"]);
    project.board(&["checkpoint", "My own words"]).exits(0);
    project.board(&["start", &id]).exits(0);
    for (client, name) in
        [("claude", "PreCompact"), ("gemini", "PreCompress"), ("cursor", "preCompact")]
    {
        project.hook(&[client], event(name, ""));
        let handoff = project.stored(HANDOFF);
        assert_eq!(
            (&handoff["current_tasks"], &handoff["context"]),
            (&json!([id]), &json!("My own words"))
        );
        assert_eq!(
            handoff["context_watch_events"].as_array().unwrap().len(),
            2,
            "a repeat writes nothing"
        );
    }
    for (client, source, pointer) in [
        ("claude", "compact", "/hookSpecificOutput/additionalContext"),
        ("codex", "startup", "/hookSpecificOutput/additionalContext"),
        ("cursor", "", "/additional_context"),
    ] {
        let reply = project.hook(&[client], event("SessionStart", source)).json();
        assert!(
            reply.pointer(pointer).unwrap().as_str().unwrap().contains("Caulk the hull"),
            "{reply}"
        );
    }
    project.write(TASKS, "{");
    assert!(
        project.hook(&["claude"], event("SessionStart", "startup")).stdout.contains("tasks.json:1")
    );
}
