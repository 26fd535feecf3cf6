//! `baba agents audit`.

mod changes;
mod commands;
mod files;
mod outputs;
mod paths;
mod wording;

use serde_json::Value;

use crate::project::Project;

fn findings(project: &Project, args: &[&str]) -> Vec<Value> {
    let run = project.baba(&[&["agents", "audit", "--json"], args].concat());
    let report = run.json();
    assert_eq!(run.code, i32::from(report["passed"] == false), "{run:#?}");
    report["findings"].as_array().unwrap().clone()
}

/// `file:line rule` of each finding, apart from what a client cannot see.
fn audit(project: &Project, args: &[&str]) -> Vec<String> {
    let place =
        |it: &Value| format!("{}:{} {}", it["file"], it["line"], it["rule"]).replace('"', "");
    findings(project, args).iter().filter(|it| it["rule"] != "shadowed").map(place).collect()
}

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Read before work on {name}.\n---\n\n{body}")
}

/// Audits each text as the AGENTS.md of `project`: the `bad` must break `rule` alone, and the `good` nothing.
#[track_caller]
fn judge(project: &Project, rule: &str, bad: &[&str], good: &[&str]) {
    let misjudged = |text: &&str, wanted: &[&str]| {
        project.write("AGENTS.md", text);
        let mut found = findings(project, &[]);
        found.retain(|it| it["rule"] != "shadowed");
        let rules: Vec<_> = found.iter().map(|it| it["rule"].as_str().unwrap()).collect();
        (rules != wanted).then(|| format!("{text:?}: {rules:?}"))
    };
    let missed = bad.iter().filter_map(|text| misjudged(text, &[rule]));
    let wrong: Vec<_> = missed.chain(good.iter().filter_map(|text| misjudged(text, &[]))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn planted() -> Project {
    let hook = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/tools/verify.sh"}]}]}}"#;
    Project::with(&[
        (
            "AGENTS.md",
            "See [the design](docs/design.md).\nRates are in `src/rates.ts`.\nRun `npm run verify`.\nRun `make ship`.\nJobs live in `src/jobs/`.\n",
        ),
        ("CLAUDE.md", "@docs/house-style.md\n\nRun `npm run smoke`.\n"),
        (".cursorrules", "Keep commits small.\n"),
        (".zed/settings.json", "{}\n"),
        (".claude/settings.json", hook),
        (".claude/mcp.json", r#"{"mcpServers": {"db": {"command": "db-server"}}}"#),
        (".cursor/rules/views.mdc", "---\nglobs: src/views/**/*.vue\n---\nLabel every input.\n"),
        (".agents/skills/freight/SKILL.md", &skill("shipping", "Weigh first.\n")),
        (".agents/skills/tolls/SKILL.md", &skill("tolls", "Pay last.\n")),
        (".agents/skills/SKILL.md", &skill("customs", "Declare it all.\n")),
        (".agents/skills/routes.md", "Take the short way.\n"),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("Makefile", "build:\n\ttsc\n"),
        ("src/main.ts", ""),
    ])
}

#[test]
fn twelve_planted_defects_of_content_are_found() {
    assert_eq!(
        audit(&planted(), &[]),
        [
            ".agents/skills/freight/SKILL.md:2 skill-format",
            ".claude/settings.json:1 dead-path",
            "AGENTS.md:1 dead-path",
            "AGENTS.md:2 dead-path",
            "AGENTS.md:3 dead-command",
            "AGENTS.md:4 dead-command",
            "AGENTS.md:5 dead-path",
            "CLAUDE.md:1 dead-path",
            "CLAUDE.md:3 dead-command",
            ".agents/skills/SKILL.md:1 skill-format",
            ".agents/skills/routes.md:1 skill-format",
            ".cursor/rules/views.mdc:2 dead-path",
        ]
    );
}

#[test]
fn four_planted_defects_of_place_are_found() {
    let mut found = findings(&planted(), &[]);
    found.retain(|finding| finding["rule"] == "shadowed");
    for words in [
        [".claude/mcp.json", "Claude"],
        ["CLAUDE.md", "AGENTS.md"],
        [".cursorrules", "Zed"],
        [".agents/skills", "Claude"],
    ] {
        let is_it = |finding: &Value| words.iter().all(|word| finding.to_string().contains(word));
        assert!(found.iter().any(is_it), "{words:?}: {found:#?}");
    }
}

#[test]
fn what_fix_writes_passes() {
    let project = crate::samples::depot(&[(".cursor/mcp.json", "{}\n")]);
    project.commit();
    project.fix(&[]);
    let report = project.json(&["agents", "audit", "--strict"]);
    assert!(report["files"].as_u64().unwrap() > 3, "{report}");
    assert_eq!(report["tokens"], project.json(&["agents", "check"])["tokenGuard"]["tokenCount"]);
}
