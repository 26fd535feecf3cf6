//! Adding a sound file never costs a point, whatever is there already.

use serde_json::json;

use super::*;
use crate::samples::random;

const SEEDS: u64 = 12;

fn sound_files() -> Vec<(&'static str, String)> {
    let always = format!("---\nalwaysApply: true\n---\n{RULE}");
    let gate = json!([{ "command": "sh gate.sh" }]);
    let feedback = json!([{ "command": "ruff check src/" }]);
    let server = |key: &str, value: &str| {
        json!({ key: { "a": { "command": "server", "env": { "TOKEN": value } } } }).to_string()
    };
    vec![
        ("AGENTS.md", "Run `pytest` before each commit.\n".into()),
        ("CLAUDE.md", format!("{GUIDE}{}", crate::samples::rules(9))),
        (".cursorrules", RULE.into()),
        (".github/copilot-instructions.md", GUIDE.into()),
        ("depot/AGENTS.md", RULE.into()),
        (".cursor/rules/grams.mdc", always.clone()),
        (".cursor/rules/pounds.mdc", always),
        (".claude/rules/grams.md", RULE.into()),
        (".clinerules/grams.md", format!("---\npaths:\n  - depot/**\n---\n{RULE}")),
        (".claude/skills/scale/SKILL.md", skill("scale")),
        (".agents/skills/build/SKILL.md", skill("build").replace("description: ", "description:\n  ")),
        (".claude/commands/weigh.md", RULE.into()),
        (".claude/agents/scale.md", skill("scale")),
        (".opencode/agents/scale.md", skill("scale").replace("name: scale\n", "")),
        (SETTINGS, claude_hooks("sh gate.sh", "go vet ./...")),
        (".cursor/hooks.json", json!({ "version": 1, "hooks": { "afterFileEdit": feedback, "stop": feedback, "sessionEnd": feedback } }).to_string()),
        (".devin/hooks.v1.json", claude_hooks("sh gate.sh", "ruff check")),
        (".windsurf/hooks.json", json!({ "hooks": { "pre_run_command": gate } }).to_string()),
        (".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#.into()),
        (".mcp.json", server("mcpServers", "${TOKEN}")),
        (".cursor/mcp.json", server("mcpServers", "${env:TOKEN}")),
        (".vscode/mcp.json", server("servers", "${input:token}")),
        (WORKFLOW, workflow("      - run: pytest\n")),
        (".github/workflows/a-release.yml", workflow("      - run: twine upload dist\n").replace("push", "release")),
        (".gitlab-ci.yml", "lint:\n  script: [ruff check]\n".into()),
        ("pyproject.toml", "[tool.ruff]\nline-length = 100\n".into()),
        ("package.json", r#"{"scripts": {"format": "prettier --write ."}}"#.into()),
        ("go.mod", "module depot\n".into()),
        ("tests/test_weights.py", TEST.into()),
        ("tests/a_helper.py", WEIGHTS.into()),
        (".env.defaults", "PORT=8000\n".into()),
        (".gitignore", ".env\n".into()),
        ("LICENSE-MIT", "Permission is hereby granted.\n".into()),
        ("README.md", "Weighs crates.\n".into()),
    ]
}

#[test]
fn adding_a_sound_file_never_costs_a_point() {
    let mut compatible_losses = 0;
    for seed in 0..SEEDS {
        let project = Project::with(&[("depot/weights.py", WEIGHTS), ("gate.sh", GATE)]);
        // Every other run starts among hollow files.
        for hollow in
            ["GEMINI.md", "tests/test_nothing.py", ".cursor/skills/x/SKILL.md", ".codex/hooks.json"]
        {
            if seed % 2 == 1 {
                project.write(hollow, "");
            }
        }
        let mut files: Vec<_> = sound_files().into_iter().zip(0..).collect();
        files.sort_by_key(|(_, index)| random(seed * 100 + index, 8));
        let mut before = Scores::of(&project);
        for ((file, text), _) in files {
            project.write(file, text);
            let after = Scores::of(&project);
            let is_kept =
                after.points() >= before.points() && after.levels().1 >= before.levels().1;
            assert!(
                is_kept,
                "seed {seed}, {file}: {:#}\n{:#}",
                before.verified(),
                after.verified()
            );
            compatible_losses += u32::from(
                after.0["score"]["earned"].as_i64() < before.0["score"]["earned"].as_i64(),
            );
            before = after;
        }
    }
    assert!(compatible_losses > 0, "these files are chosen because they cost compatible points");
}
