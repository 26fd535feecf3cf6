//! `baba agents context`, and the `shadowed` rule.

mod shadowed;

use serde_json::{Value, json};

use crate::project::Project;

const GUIDE: &str = "# Shop\n\nRun `make check` before you commit.\nPrices are in cêntimos.\n";
const SKILL: &str =
    "---\nname: release\ndescription: Use to cut a release.\n---\nTag it, then push.\n";

fn client(project: &Project, name: &str) -> Value {
    project.json(&["agents", "context", "--client", name])["clients"][0].take()
}

/// `file part` of each file in `everyTurn` or `onDemand`.
fn listed(project: &Project, name: &str, load: &str) -> Vec<String> {
    let item = |item: &Value| format!("{} {}", item["file"], item["part"]).replace('"', "");
    client(project, name)[load]["files"].as_array().unwrap().iter().map(item).collect()
}

fn hidden(project: &Project, name: &str) -> Vec<String> {
    let item = |item: &Value| format!("{} {}", item["file"], item["cause"]).replace('"', "");
    client(project, name)["hidden"].as_array().unwrap().iter().map(item).collect()
}

#[test]
fn a_skill_costs_its_header_on_every_turn_and_its_body_on_demand() {
    let project = Project::with(&[
        ("AGENTS.md", GUIDE),
        ("CLAUDE.md", "@AGENTS.md\n"),
        (".claude/skills/release/SKILL.md", SKILL),
    ]);
    let before = project.contents();
    let claude = client(&project, "claude");
    let paid = [GUIDE, "@AGENTS.md\n", "release: Use to cut a release."].map(baba_tokens::count);
    assert_eq!(claude["everyTurn"]["tokens"], paid.iter().sum::<usize>());
    assert_eq!(claude["everyTurn"]["files"][1]["importedBy"], "CLAUDE.md");
    assert_eq!(claude["onDemand"]["tokens"], baba_tokens::count("Tag it, then push.\n"));
    assert_eq!(listed(&project, "codex", "everyTurn"), ["AGENTS.md whole"]);
    assert_eq!(project.contents(), before);
    assert!(!project.has(".matryoshka"));
}

#[test]
fn imports_end_at_cycles_and_at_each_clients_depth() {
    let project = Project::with(&[("CLAUDE.md", "@d1.md\n"), ("GEMINI.md", "@d1.md\n")]);
    for depth in 1..=6 {
        project
            .write(&format!("d{depth}.md"), format!("@d{}.md @d1.md @../outside.md\n", depth + 1));
    }
    project.write("../outside.md", GUIDE);
    assert_eq!(listed(&project, "claude", "everyTurn").len(), 5);
    assert_eq!(hidden(&project, "claude"), ["d5.md cut"]);
    assert_eq!(hidden(&project, "gemini"), ["d6.md cut"]);
    assert_eq!(listed(&project, "opencode", "everyTurn"), ["CLAUDE.md whole"]);
}

#[test]
fn a_comment_is_free_only_where_the_client_drops_it() {
    let commented = format!("<!-- {} -->\n{GUIDE}", "A note to maintainers. ".repeat(50));
    let project = Project::with(&[("AGENTS.md", &commented)]);
    let cost = |name| client(&project, name)["everyTurn"]["tokens"].take();
    assert_eq!(cost("claude"), baba_tokens::count(&format!("\n{GUIDE}")));
    assert_eq!(cost("codex"), baba_tokens::count(&commented));
}

#[test]
fn front_matter_decides_when_a_rule_is_paid_for() {
    let project = Project::with(&[
        (".cursor/rules/always.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\nA\n"),
        (".cursor/rules/chosen.mdc", "---\ndescription: For billing\nglobs:\n---\nB\n"),
        (".cursor/rules/scoped.mdc", "---\nglobs: *.{ts,tsx},lib/**\nalwaysApply: false\n---\nC\n"),
        (".windsurf/rules/manual.md", "---\ntrigger: manual\n---\nD\n"),
        (".windsurf/rules/on.md", "---\ntrigger: always_on\n---\nE\n"),
        (".clinerules/style.md", "F\n"),
        (".clinerules/workflows/deploy.md", "G\n"),
    ]);
    assert_eq!(
        listed(&project, "cursor", "everyTurn"),
        [".cursor/rules/always.mdc whole", ".cursor/rules/chosen.mdc header"]
    );
    let scoped = &client(&project, "cursor")["onDemand"]["files"][1];
    assert_eq!(scoped["when"], "working on *.{ts,tsx}, lib/**");
    assert_eq!(listed(&project, "windsurf", "everyTurn"), [".windsurf/rules/on.md whole"]);
    assert_eq!(listed(&project, "cline", "everyTurn"), [".clinerules/style.md whole"]);
}

#[test]
fn the_budget_follows_imports_as_deep_as_any_client() {
    let project = Project::with(&[("AGENTS.md", "@d1.md\n")]);
    for depth in 1..=9 {
        project.write(&format!("d{depth}.md"), format!("Step {depth}.\n\n@d{}.md\n", depth + 1));
    }
    assert_eq!(hidden(&project, "copilot"), ["d9.md cut"]);
    let checked = project.json(&["agents", "check"]).to_string();
    assert!(checked.contains("d8.md") && !checked.contains("d9.md"), "{checked}");
}

#[test]
fn cursor_reads_claude_code_s_files_but_no_copy_and_no_bare_rule() {
    let project = Project::with(&[
        ("AGENTS.md", GUIDE),
        ("CLAUDE.md", &format!("{GUIDE}\n")),
        ("CLAUDE.local.md", "Answer briefly.\n"),
        ("api/CLAUDE.md", &"Keep it small.\n".repeat(7000)),
        (".cursor/rules/bare.mdc", "A\n"),
        (".cursor/skills/ship/SKILL.md", "---\ndescription: Use to ship.\n---\nB\n"),
        (".claude/agents/release.md", SKILL),
    ]);
    assert_eq!(
        listed(&project, "cursor", "everyTurn"),
        [
            "AGENTS.md whole",
            "CLAUDE.local.md whole",
            ".cursor/skills/ship/SKILL.md header",
            ".claude/agents/release.md header"
        ]
    );
    assert_eq!(listed(&project, "cursor", "onDemand")[0], "api/CLAUDE.md start");
    assert_eq!(
        hidden(&project, "cursor"),
        [".cursor/rules/bare.mdc malformed", "api/CLAUDE.md cut"]
    );
}

#[test]
fn cline_loads_each_rule_at_the_top_of_its_folder_whatever_its_paths() {
    let project = Project::with(&[
        (".cursorrules", GUIDE),
        (".clinerules/a.md", "---\npaths: [src/**]\n---\nA\n"),
        (".clinerules/b.txt", "B\n"),
        (".clinerules/c.md", "---\ndisabled: true\n---\nC\n"),
        (".clinerules/more/d.md", "D\n"),
        (".cline/skills/ship/SKILL.md", "Ship it.\n"),
        (".cline/workflows/deploy.md", "E\n"),
    ]);
    assert_eq!(
        listed(&project, "cline", "everyTurn"),
        [".clinerules/a.md whole", ".clinerules/b.txt whole", ".cline/skills/ship/SKILL.md header"]
    );
    assert_eq!(listed(&project, "cline", "onDemand")[1], ".cline/workflows/deploy.md body");
    assert_eq!(
        hidden(&project, "cline"),
        [".clinerules/c.md excluded", ".clinerules/more/d.md misplaced"]
    );
}

#[test]
fn zed_withholds_a_manual_skill_and_opencode_has_older_names() {
    let manual = SKILL.replace("name:", "disable-model-invocation: true\nname:");
    let project = Project::with(&[(".agents/skills/release/SKILL.md", &manual)]);
    assert_eq!(listed(&project, "zed", "everyTurn"), [""; 0]);
    let project =
        Project::with(&[("CONTEXT.md", GUIDE), (".opencode/skill/release/SKILL.md", SKILL)]);
    assert_eq!(
        listed(&project, "opencode", "everyTurn"),
        ["CONTEXT.md whole", ".opencode/skill/release/SKILL.md header"]
    );
}

#[test]
fn settings_add_files_and_move_limits() {
    let project = Project::with(&[
        ("TEAM.md", GUIDE),
        ("docs/style.md", "Use tabs.\n"),
        ("docs/old/style.md", "Use spaces.\n"),
        (".gemini/settings.json", "{ // ours\n\"context\": {\"fileName\": \"TEAM.md\",}}"),
        ("opencode.jsonc", "{ /* ours */ \"instructions\": [\"./docs/*.md\", \"[\"] }"),
        (
            ".codex/config.toml",
            "project_doc_max_bytes = 20\nproject_doc_fallback_filenames = ['TEAM.md']",
        ),
    ]);
    assert_eq!(listed(&project, "gemini", "everyTurn"), ["TEAM.md whole"]);
    assert_eq!(listed(&project, "opencode", "everyTurn"), ["docs/style.md whole"]);
    let codex = client(&project, "codex");
    assert_eq!(codex["everyTurn"]["tokens"], baba_tokens::count(&GUIDE[..20]));
    assert_eq!(codex["hidden"][0]["line"], 3);
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_shown() {
    let project = Project::with(&[
        ("AGENTS.md", GUIDE),
        (".gemini/settings.json", &"[".repeat(50_000)),
        (".codex/config.toml", "project_doc_max_bytes = ["),
        (".claude/rules/deep.md", &format!("---\npaths: {}\n---\nA\n", "[".repeat(50_000))),
    ]);
    project.write("GEMINI.md", [0, 159, 0, 0, 1, 2, 0, 0]);
    let run = project.baba(&["agents", "context"]).exits(0);
    for named in
        [".gemini/settings.json: it does not parse", ".codex/config.toml: it", "GEMINI.md: skipped"]
    {
        assert!(run.stderr.contains(named), "{run:#?}");
    }
    assert_eq!(listed(&project, "codex", "everyTurn"), ["AGENTS.md whole"]);
    let unknown = project.baba(&["agents", "context", "--client", "vim"]).exits(2);
    assert!(unknown.stderr.contains("opencode"), "{unknown:#?}");
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let report = |encode: fn(&str) -> Vec<u8>| {
        let project = Project::with(&[]);
        project.write("AGENTS.md", encode(GUIDE));
        project.write("CLAUDE.md", encode("@AGENTS.md\n"));
        project.write(".agents/skills/release/SKILL.md", encode(SKILL));
        project.write(".gemini/settings.json", encode(r#"{"context":{"fileName":"AGENTS.md"}}"#));
        project.json(&["agents", "context"])
    };
    let clean = report(|text| text.into());
    assert_eq!(report(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), clean);
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(report(utf16), clean);
}

#[test]
#[cfg(unix)]
fn links_are_followed_inside_the_repository_only() {
    let project =
        Project::with(&[("AGENTS.md", GUIDE), (".agents/skills/release/SKILL.md", SKILL)]);
    project.write("../home/secret/SKILL.md", SKILL.replace("release", "secret"));
    project.link("CLAUDE.md", "AGENTS.md");
    project.link(".claude/skills/release", "../../.agents/skills/release");
    project.link(".claude/skills/secret", project.home().join("secret"));
    project.link(".claude/skills/loop", "loop");
    project.link(".claude/skills/top", "../..");
    assert_eq!(
        listed(&project, "claude", "everyTurn"),
        ["CLAUDE.md whole", ".claude/skills/release/SKILL.md header"]
    );
    assert!(hidden(&project, "claude").is_empty());
    assert_eq!(listed(&project, "copilot", "everyTurn").len(), 2, "each file counts once");

    project.commit();
    for client in
        project.json(&["agents", "context", "--since", "HEAD"])["clients"].as_array().unwrap()
    {
        let tokens = &client["everyTurn"]["tokens"];
        assert_eq!(client["change"], json!({ "before": tokens, "after": tokens }));
    }
}

#[test]
fn a_saving_is_measured_against_the_commit_and_leaves_out_local_files() {
    let long = GUIDE.repeat(10);
    let project = Project::with(&[("app/CLAUDE.md", &long), (".gitignore", "CLAUDE.local.md\n")]);
    let args = ["agents", "context", "app", "--client", "claude", "--since", "main"];
    assert!(project.baba(&args).exits(2).stderr.contains("a git repository"));
    project.commit();
    project.write("app/CLAUDE.md", GUIDE);
    project.write("app/CLAUDE.local.md", "Answer briefly.\n");

    let [before, after, local] = [&long, GUIDE, "Answer briefly.\n"].map(baba_tokens::count);
    let claude = &project.json(&args)["clients"][0];
    assert_eq!(claude["change"], json!({ "before": before, "after": after }));
    assert_eq!(claude["everyTurn"]["tokens"], after + local);
    assert!(project.baba(&args).stdout.contains(&format!("{before} → {after} (-90%)")));
    let unknown = project.baba(&["agents", "context", "--since", "v9"]).exits(2);
    assert!(unknown.stderr.contains("v9 is not a commit"));
}

#[test]
fn the_page_sums_up_every_client_and_details_those_in_use() {
    let project = Project::with(&[("AGENTS.md", GUIDE), ("CLAUDE.md", "Use tabs.\n")]);
    let page = project.baba(&["agents", "context"]).exits(0).stdout;
    assert!(
        page.contains("Claude Code reads CLAUDE.md instead. Add the line `@AGENTS.md`"),
        "{page}"
    );
    assert_eq!(page.lines().filter(|line| line.trim_start().starts_with("Zed")).count(), 1);
    assert!(page.lines().all(|line| line.chars().count() <= 80), "{page}");
    assert!(Project::with(&[]).baba(&["agents", "context"]).stdout.contains("`baba fix`"));
}
