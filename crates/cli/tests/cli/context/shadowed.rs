//! The `shadowed` rule: what it finds, and what it leaves alone.

use baba_repo::{Finding, Snapshot, WalkOptions};

use super::{GUIDE, SKILL};
use crate::project::Project;

const OTHER: &str = "Use tabs.\n";
const BRIDGE: (&str, &str) = ("CLAUDE.md", "@AGENTS.md\n");
const AGENTS: (&str, &str) = ("AGENTS.md", GUIDE);
const SHARED_SKILL: (&str, &str) = (".agents/skills/release/SKILL.md", SKILL);

fn findings(project: &Project) -> Vec<Finding> {
    let snapshot = Snapshot::walk(project.root().to_str().unwrap().into(), &WalkOptions::default());
    baba_audit::context::shadowed(&snapshot.unwrap())
}

/// Each finding's place, and the client that it starts with.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let brief = |finding: &Finding| {
        format!("{}: {}", finding.place(), finding.message.split(" never").next().unwrap())
    };
    assert_eq!(findings(&Project::with(files)).iter().map(brief).collect::<Vec<_>>(), expected);
}

#[test]
fn finds_four_ways_to_go_unread_in_one_small_repository() {
    check(
        &[
            AGENTS,
            ("CLAUDE.md", OTHER),
            (".cursorrules", OTHER),
            (".claude/mcp.json", "{}"),
            SHARED_SKILL,
        ],
        &[
            ".agents/skills/release/SKILL.md: Claude Code",
            ".claude/mcp.json: Claude Code",
            "AGENTS.md: Zed",
            "AGENTS.md: Claude Code",
        ],
    );
}

#[test]
fn a_guide_is_not_lost_if_what_hides_it_leads_to_it_or_repeats_it() {
    let copy = format!("<!-- Generated -->\n{GUIDE}\nUse tabs.\n");
    for hider in ["@AGENTS.md\n", "Read [the guide](./AGENTS.md).\n", "AGENTS.md", GUIDE, &copy] {
        check(&[AGENTS, ("CLAUDE.md", hider), (".cursorrules", hider), ("GEMINI.md", hider)], &[]);
    }
    check(&[AGENTS, ("CLAUDE.md", "\n")], &[]);
    check(&[AGENTS, ("CLAUDE.md", OTHER), (".claude/CLAUDE.md", "@../AGENTS.md\n")], &[]);
    check(&[AGENTS, ("CLAUDE.md", "@docs/all.md\n"), ("docs/all.md", "@../AGENTS.md\n")], &[]);
    check(&[("AGENTS.md", "# Agents\n\nSee CLAUDE.md.\n"), ("CLAUDE.md", GUIDE)], &[]);
    check(&[AGENTS, ("CLAUDE.local.md", OTHER), (".gitignore", "CLAUDE.local.md\n")], &[]);
}

#[test]
fn says_nothing_of_a_client_that_shows_no_sign() {
    let copilot = (".github/copilot-instructions.md", OTHER);
    check(&[AGENTS, SHARED_SKILL, copilot, (".gemini/config.yaml", "{}")], &[]);
    check(&[AGENTS, copilot, (".zed/settings.json", "{}")], &["AGENTS.md: Zed"]);
    check(&[AGENTS, (".clinerules/style.md", OTHER), (".zed/settings.json", "{}")], &[]);
    check(&[AGENTS, (".gemini/settings.json", "{}")], &["AGENTS.md: Gemini CLI"]);
}

#[test]
fn hiding_happens_in_each_folder_but_not_in_fixtures() {
    check(&[AGENTS, ("AGENTS.override.md", "")], &["AGENTS.md: Codex"]);
    let pair = |dir: &str| [format!("{dir}/AGENTS.md"), format!("{dir}/CLAUDE.md")];
    let ([api, api_hider], [sample, sample_hider]) = (pair("api"), pair("testdata/app"));
    check(
        &[
            AGENTS,
            BRIDGE,
            (&api, GUIDE),
            (&api_hider, OTHER),
            (&sample, GUIDE),
            (&sample_hider, OTHER),
        ],
        &["api/AGENTS.md: Claude Code"],
    );
}

#[test]
fn a_rule_needs_its_clients_suffix_unless_another_file_leads_to_it() {
    check(
        &[
            (".cursor/rules/README.md", "About these rules.\n"),
            (".cursor/rules/style.md", OTHER),
            (".cursor/rules/index.mdc", "---\nalwaysApply: true\n---\nFor SQL read queries.md.\n"),
            (".cursor/rules/queries.md", "Bind parameters.\n"),
            (".github/instructions/api.md", OTHER),
            (".claude/rules/api.mdc", OTHER),
        ],
        &[
            ".claude/rules/api.mdc: Claude Code",
            ".cursor/rules/style.md: Cursor",
            ".github/instructions/api.md: Copilot",
        ],
    );
}

#[test]
fn a_name_in_the_wrong_case_is_one_finding_for_all_clients() {
    let project = Project::with(&[("Agents.md", GUIDE), (".cursor/mcp.json", "{}")]);
    let [finding] = &findings(&project)[..] else { panic!("{:#?}", findings(&project)) };
    assert!(finding.message.starts_with("Codex") && finding.message.contains("Cursor"));
    assert_eq!(finding.remediation, "Rename it to AGENTS.md.");
    check(&[("docs/agents.md", GUIDE)], &[]);
    check(&[(".claude/skills/a/skill.md", SKILL)], &[".claude/skills/a/skill.md: Claude Code"]);
}

#[test]
fn skills_out_of_reach() {
    let deep = ".claude/skills/ops/release/SKILL.md";
    check(&[(deep, SKILL)], &[&format!("{deep}: Claude Code")]);
    // Inside another skill it is one of that skill's resources.
    check(&[(deep, SKILL), (".claude/skills/ops/SKILL.md", "Operate.\n")], &[]);
    check(
        &[AGENTS, BRIDGE, SHARED_SKILL, (".agents/skills/review/SKILL.md", "Review.\n")],
        &[".agents/skills/release/SKILL.md: Claude Code"],
    );
    check(&[AGENTS, BRIDGE, SHARED_SKILL, (".claude/skills/release/SKILL.md", SKILL)], &[]);
    check(&[AGENTS, BRIDGE, SHARED_SKILL, (".gitignore", ".claude/skills/\n")], &[]);
    check(
        &[("CLAUDE.md", "To ship, read `.agents/skills/release/SKILL.md`.\n"), SHARED_SKILL],
        &[],
    );
}

#[test]
fn a_guide_can_lead_to_a_skill_by_its_folder_and_name() {
    let guide = "Skills are in `.agents/skills/`. To ship, use $release.\n";
    check(
        &[("CLAUDE.md", guide), SHARED_SKILL, (".agents/skills/review/SKILL.md", "Review.\n")],
        &[".agents/skills/review/SKILL.md: Claude Code"],
    );
}

#[test]
fn names_the_line_at_which_a_limit_cuts() {
    // Lines of 16 bytes: 2,048 of them are exactly what Codex reads.
    let lines = |count| "Keep it simple.\n".repeat(count);
    check(&[("AGENTS.md", &lines(2048))], &[]);
    check(&[("AGENTS.md", &lines(2049)), ("api/AGENTS.md", GUIDE)], &["AGENTS.md:2049: Codex"]);
    let half = lines(1500);
    check(
        &[("AGENTS.md", &half), ("api/AGENTS.md", &half), ("web/AGENTS.md", GUIDE)],
        &["api/AGENTS.md:549: Codex"],
    );
    check(
        &[("AGENTS.md", &lines(3000)), (".codex/config.toml", "project_doc_max_bytes = 65536")],
        &[],
    );
    check(&[(".windsurf/rules/a.md", &"é".repeat(12_000))], &[]);
    check(&[(".windsurf/rules/a.md", &lines(751))], &[".windsurf/rules/a.md:751: Windsurf"]);
}

#[test]
fn what_fix_writes_reaches_every_client() {
    let project = Project::with(&[
        (
            "package.json",
            r#"{"scripts":{"test":"vitest"},"dependencies":{"express":"4","pg":"8"}}"#,
        ),
        ("src/app.test.js", "test('a', () => {});\n"),
    ]);
    project.fix(&["--targets", "claude,cursor,gemini,codex,copilot,windsurf,cline,zed"]);
    assert!(project.has(".claude/skills") && project.has(".gemini/settings.json"));
    assert_eq!(findings(&project), []);
}

#[test]
#[cfg(unix)]
fn a_link_to_the_guide_or_to_the_skills_is_a_bridge() {
    let project = Project::with(&[AGENTS, SHARED_SKILL]);
    project.link("CLAUDE.md", "AGENTS.md");
    project.link(".cursorrules", "AGENTS.md");
    assert_eq!(findings(&project).len(), 1);
    project.link(".claude/skills", "../.agents/skills");
    assert_eq!(findings(&project), []);
}
