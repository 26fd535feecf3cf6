//! What is real, and the compatible score misses.

use serde_json::json;

use super::*;

/// The honest repository with `file` in the place of `instead`.
#[track_caller]
fn credited(check: &str, instead: &str, file: &str, text: &str) {
    let project = honest(&[]);
    remove(&project, &[instead]);
    project.write(file, text);
    Scores::of(&project).differs(check, "credited", file);
}

#[test]
fn our_own_fix_is_verified_l4_with_nothing_lost() {
    let project = crate::samples::depot(&[
        ("LICENSE", "MIT\n"),
        ("README.md", "# Depot\n\nWeighs crates.\n"),
        ("tests/test_api.py", TEST),
    ]);
    project.fix(&[]);
    let scores = Scores::of(&project);
    assert_eq!(scores.levels(), (4, 4));
    assert!(
        scores.findings().iter().all(|finding| finding["rule"] == "credited"),
        "{:#}",
        scores.verified()
    );
}

#[test]
fn a_short_guide_in_any_language_has_substance() {
    for guide in [
        GUIDE,
        "# 仓库\n\n提交之前先运行 `pytest`。所有重量都以整数克保存，只在合计时取整。\n",
        "Rode `pytest` antes de cada commit. Guarde pesos em gramas inteiros, arredonde somente no total, converta libras na fronteira.\n",
    ] {
        Scores::of(&honest(&[("AGENTS.md", guide)])).differs("CTX-02", "credited", "AGENTS.md");
    }
}

#[test]
fn every_clients_files_count() {
    credited("CTX-01", "AGENTS.md", ".github/copilot-instructions.md", GUIDE);
    credited(
        "CTX-03",
        "depot/AGENTS.md",
        ".cursor/rules/scale/grams.mdc",
        &format!("---\nglobs: depot/**\n---\n{RULE}"),
    );
    for root in [".codex/skills", ".github/skills", ".gemini/skills", ".opencode/skills"] {
        credited(
            "SKL-01",
            ".claude/skills/scale/SKILL.md",
            &format!("{root}/scale/SKILL.md"),
            &skill("scale"),
        );
    }
    credited(
        "SKL-01",
        ".claude/skills/scale/SKILL.md",
        ".claude/skills/build/SKILL.md",
        &skill("build"),
    );
    for file in [".claude/commands/scale/weigh.md", ".github/prompts/weigh.prompt.md"] {
        credited("SKL-03", ".claude/commands/weigh.md", file, RULE);
    }
    credited(
        "SKL-03",
        ".claude/commands/weigh.md",
        ".gemini/commands/weigh.toml",
        &format!("prompt = '''{RULE}'''"),
    );
    credited("AGT-01", ".claude/agents/scale.md", ".github/agents/scale.agent.md", &skill("scale"));
    credited("HYG-05", "LICENSE", "LICENSE-MIT", "Permission is hereby granted.\n");
    credited("CTX-07", "README.md", "README.rst", "Depot\n=====\n\nWeighs crates.\n");
    credited("CI-04", ".pre-commit-config.yaml", ".githooks/pre-commit", "#!/bin/sh\nruff check\n");
    credited("HYG-07", "poetry.lock", "pdm.lock", "[metadata]\nlock_version = \"4.5\"\n");
}

#[test]
fn front_matter_is_read_as_yaml() {
    let file = ".claude/skills/scale/SKILL.md";
    let next_line = skill("scale").replace("description: ", "description:\n  ");
    Scores::of(&honest(&[(file, &next_line)])).differs("SKL-02", "credited", file);
    let rule = format!("---\npaths:\n  - depot/**\n---\n{RULE}");
    Scores::of(&honest(&[(".clinerules/scale.md", &rule)])).differs(
        "CTX-04",
        "credited",
        ".clinerules/scale.md",
    );
}

#[test]
fn hook_files_count_together() {
    let events = ["afterFileEdit", "stop", "sessionStart"]
        .map(|event| (event.to_owned(), json!([{ "command": "ruff check" }])));
    let cursor = json!({ "version": 1, "hooks": serde_json::Map::from_iter(events) }).to_string();
    Scores::of(&honest(&[(".cursor/hooks.json", &cursor)])).differs("HKS-03", "credited", SETTINGS);

    credited("HKS-03", SETTINGS, ".codex/hooks.json", &claude_hooks("sh gate.sh", "ruff check"));
    credited(
        "HKS-03",
        SETTINGS,
        ".codex/config.toml",
        "[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = \"command\"\ncommand = \"sh gate.sh\"\n",
    );
}

#[test]
fn a_hooks_arguments_are_not_taken_for_scripts() {
    for command in
        ["go vet ./...", "ruff check src/", "npx @biomejs/biome check", "ruff check 2>/dev/null"]
    {
        Scores::of(&honest(&[(SETTINGS, &claude_hooks("sh gate.sh", command))]))
            .differs("HKS-05", "credited", SETTINGS);
    }
}

#[test]
fn a_fixed_refusal_behind_a_narrow_matcher_is_a_gate() {
    let project = honest(&[(
        SETTINGS,
        &claude_hooks("echo 'Use the docs server.' >&2; exit 2", "ruff check"),
    )]);
    project.edit(SETTINGS, r#""PreToolUse":[{"#, r#""PreToolUse":[{"matcher":"WebFetch","#);
    Scores::of(&project).is_perfect();
}

#[test]
fn each_clients_variable_syntax_is_accepted() {
    let server = json!({ "mcpServers": { "a": { "command": "server", "env": { "API_KEY": "${env:KEY}", "KEY_FILE": "a.txt" } } } });
    credited("HYG-08", ".mcp.json", ".cursor/mcp.json", &server.to_string());
    credited(
        "HYG-08",
        ".mcp.json",
        ".codex/config.toml",
        "[mcp_servers.a]\nurl = \"https://mcp.example\"\nbearer_token_env_var = \"TOKEN\"\n",
    );
}

#[test]
fn every_stacks_runner_counts() {
    let inline =
        "pub fn one() -> u8 { 1 }\n\n#[test]\nfn is_one() {\n    assert_eq!(one(), 1);\n}\n";
    let spec =
        "describe Scale do\n  it 'weighs' do\n    expect(Scale.total([1])).to eq(1)\n  end\nend\n";
    let junit = "class ScaleTest {\n  @Test void weighs() {\n    assertEquals(1, Scale.total(1));\n  }\n}\n";
    for files in [
        [("Cargo.toml", "[package]\nname = \"scale\"\n"), ("src/lib.rs", inline)],
        [("Gemfile", "gem 'rspec'\n"), ("spec/scale_spec.rb", spec)],
        [("build.gradle", "plugins { id 'java' }\n"), ("src/test/java/ScaleTest.java", junit)],
    ] {
        Scores::of(&Project::with(&files)).differs("SNS-01", "credited", files[0].0);
    }
    let script = [
        ("package.json", r#"{"scripts": {"test": "node test.js"}}"#),
        ("test.js", "assert.equal(total([1]), 1);\n"),
    ];
    Scores::of(&Project::with(&script)).differs("SNS-05", "credited", "test.js");
    let qunit = "QUnit.test('adds', (assert) => {\n  assert.equal(total([1]), 1);\n});\n";
    assert!(Scores::of(&Project::with(&[("total.test.js", qunit)])).holds("SNS-05"));
    let phpunit = "<?php\nclass ScaleTest {\n  function testIt() {\n    $this->assertSame(1, total([1]));\n  }\n}\n";
    let project = Project::with(&[("phpunit.xml", "<phpunit/>"), ("tests/ScaleTest.php", phpunit)]);
    assert!(Scores::of(&project).holds("SNS-01"));
}

#[cfg(unix)]
#[test]
fn a_link_that_leaves_the_root_costs_nothing() {
    let project = honest(&[]);
    project.link("elsewhere", project.home());
    Scores::of(&project).is_perfect();
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let utf16 = |text: &str| {
        [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect()
    };
    let savers: [fn(&str) -> Vec<u8>; 3] =
        [|text| format!("\u{feff}{text}").into(), |text| text.replace('\n', "\r\n").into(), utf16];
    for save in savers {
        let project = honest(&[]);
        project.write(SETTINGS, format!("// Ours.\n{}", project.read(SETTINGS)));
        for file in project.contents().keys() {
            project.write(file, save(&project.read(file)));
        }
        Scores::of(&project).is_perfect();
    }
}
