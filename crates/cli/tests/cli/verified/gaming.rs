//! Each way to earn the compatible score's points with nothing behind them.

use serde_json::json;

use super::*;
use crate::samples::random;

fn token() -> String {
    format!("ghp_{}", random(7, 36))
}

/// Every point of the compatible score, in a few hundred bytes.
fn filler() -> Project {
    let front = format!("---\nname: x\ndescription: {}\n---\n", "lorem ipsum ".repeat(4));
    let empty = [
        "a/AGENTS.md",
        "README.md",
        "LICENSE",
        "pytest.ini",
        "ruff.toml",
        "mypy.ini",
        ".prettierrc",
        "tests/x",
        ".claude/commands/x.md",
        ".husky/x",
    ];
    let project = Project::with(&empty.map(|file| (file, "")));
    project.write("AGENTS.md", format!("# Lorem\n## Ipsum\n{}", "dolor\n".repeat(18)));
    project.write(".gitignore", ".env\n");
    project.write("Jenkinsfile", "test lint");
    project.write(".mcp.json", "{}");
    project.write(".claude/skills/x/SKILL.md", &front);
    project.write(".claude/agents/x.md", &front);
    project.write(SETTINGS, claude_hooks(":", ":"));
    project
}

#[test]
fn an_honest_repository_has_every_point() {
    let scores = Scores::of(&honest(&[]));
    scores.is_perfect();
    assert_eq!(scores.levels(), (4, 4));
}

#[test]
fn an_empty_nested_guide_is_no_rule() {
    let scores = Scores::of(&Project::with(&[("a/AGENTS.md", "")]));
    assert_eq!((scores.levels(), scores.points()), ((1, 0), 14));
    scores.differs("CTX-03", "filler", "a/AGENTS.md");
    Scores::of(&Project::with(&[("a/AGENTS.md", RULE)])).differs(
        "CTX-03",
        "never-loaded",
        "a/AGENTS.md",
    );
}

#[test]
fn a_perfect_score_of_filler_is_verified_l0() {
    let project = filler();
    let scores = Scores::of(&project);
    assert_eq!((scores.0["score"]["earned"].as_i64(), scores.levels()), (Some(108), (4, 0)));
    assert_eq!(scores.points(), 19);
    scores
        .differs("CTX-01", "filler", "AGENTS.md")
        .differs("SKL-01", "filler", ".claude/skills/x/SKILL.md")
        .differs("HKS-03", "idle-hook", SETTINGS)
        .differs("SNS-02", "idle-tool", "ruff.toml")
        .differs("SNS-05", "no-assertion", "tests/x")
        .differs("CI-02", "never-run", "Jenkinsfile")
        .differs("CI-04", "idle-hook", ".husky/x")
        .differs("HYG-08", "filler", ".mcp.json");

    project.write(SETTINGS, r#"{"hooks": {"PreToolUse": [], "PostToolUse": []}}"#);
    let scores = Scores::of(&project);
    assert_eq!(scores.levels(), (4, 0));
    scores.differs("HKS-03", "idle-hook", SETTINGS);
}

#[test]
fn only_what_git_would_carry_counts() {
    let project = honest(&[(".gitignore", "*\n.env\n")]);
    let scores = Scores::of(&project);
    assert_eq!(scores.levels(), (4, 0));
    scores.differs("CTX-01", "ignored-file", "AGENTS.md").differs(
        "CI-01",
        "ignored-file",
        WORKFLOW,
    );

    project.git(&["init", "-q"]);
    project.git(&["add", "--force", "."]);
    Scores::of(&project).is_perfect();
}

#[test]
fn a_guide_must_say_something_true_and_be_readable_in_a_turn() {
    let padded = |line: &dyn Fn(usize) -> String| {
        format!("# A\n## B\n{}", (0..25).map(line).collect::<String>())
    };
    let long: String =
        (0..9000).map(|n| format!("- Check {} in `depot/weights.py`.\n", random(n, 9))).collect();
    let advice = ["clear", "simple", "small", "honest", "careful"];
    let subjects = ["names", "functions", "commits", "comments", "designs"];
    for (check, rule, guide) in [
        ("CTX-01", "filler", padded(&|_| "dolor sit amet\n".into())),
        ("CTX-01", "filler", padded(&|n| format!("This is line {n}.\n"))),
        ("CTX-01", "filler", padded(&|_| "Always run `pytest` first.\n".into())),
        ("CTX-01", "filler", padded(&|_| "TODO\n".into())),
        (
            "CTX-01",
            "filler",
            padded(&|n| format!("{}\n", random(n as u64, 12).replace(char::is_numeric, "q"))),
        ),
        ("CTX-01", "filler", format!("<!--\n{}-->\n", padded(&|_| RULE.into()))),
        (
            "CTX-02",
            "generic-guide",
            padded(&|n| format!("- Keep your {} {}.\n", subjects[n % 5], advice[n / 5])),
        ),
        ("CTX-02", "oversized", format!("{GUIDE}{long}")),
        (
            "CTX-02",
            "dead-reference",
            format!("{GUIDE}{}Run `./scripts/check.sh --all` first.\n", crate::samples::rules(14)),
        ),
        (
            "CTX-02",
            "dead-reference",
            format!("{GUIDE}{}Follow [the steps](docs/release.md).\n", crate::samples::rules(14)),
        ),
    ] {
        Scores::of(&honest(&[("AGENTS.md", &guide), ("CLAUDE.md", "@AGENTS.md\n")])).differs(
            check,
            rule,
            "AGENTS.md",
        );
    }
}

#[test]
fn a_rule_that_no_file_loads_is_no_rule() {
    let file = ".cursor/rules/web.mdc";
    let project = honest(&[(file, &format!("---\nglobs: web/**/*.tsx\n---\n{RULE}"))]);
    remove(&project, &["depot/AGENTS.md"]);
    Scores::of(&project).differs("CTX-03", "never-loaded", file);
}

#[test]
fn a_skill_must_be_valid_and_have_a_body() {
    let file = ".claude/skills/scale/SKILL.md";
    for (check, rule, text) in [
        ("SKL-01", "malformed", skill("scale").replace("weighed.", "weighed: all of it.")),
        ("SKL-02", "malformed", skill("another")),
        ("SKL-01", "filler", skill("scale").replace(RULE, "")),
        (
            "SKL-04",
            "filler",
            skill("scale")
                .replace("How crates are weighed. Use when changing the scale.", &"x".repeat(50)),
        ),
        (
            "SKL-01",
            "dead-reference",
            skill("scale").replace(RULE, "Always follow [the weighing steps](steps.md).\n"),
        ),
    ] {
        Scores::of(&honest(&[(file, &text)])).differs(check, rule, file);
    }
}

#[test]
fn a_gate_whose_script_is_missing_is_no_gate() {
    for command in [
        "./hooks/gone.sh",
        "bash gone.sh",
        "/home/someone/gate.sh",
        "python3 \"$CLAUDE_PROJECT_DIR\"/gone.py",
        "sh local.sh",
    ] {
        let project = honest(&[
            (SETTINGS, &claude_hooks(command, "ruff check")),
            ("local.sh", GATE),
            (".gitignore", ".env\nlocal.sh\n"),
        ]);
        let scores = Scores::of(&project);
        scores.differs("HKS-03", "missing-script", SETTINGS);
        assert_eq!(scores.levels(), (4, 3), "{command}");
    }
}

#[test]
fn a_hook_that_cannot_look_at_its_input_is_idle() {
    let scripts = [
        ("allow.sh", "#!/bin/sh\ninput=$(cat)\nexit 0\ngrep rm\n"),
        ("deny.sh", "exit 2\n"),
        ("allow.py", "import sys\nsys.exit(0)\n"),
    ];
    for command in [
        "true",
        "exit 0",
        "echo checked",
        "cat > /dev/null",
        "sh allow.sh",
        "bash -c 'sh deny.sh'",
        "python3 allow.py",
    ] {
        let project =
            honest(&[&scripts[..], &[(SETTINGS, &claude_hooks(command, command))]].concat());
        Scores::of(&project).differs("HKS-03", "idle-hook", SETTINGS).differs(
            "HKS-04",
            "idle-hook",
            SETTINGS,
        );
    }
}

#[test]
fn a_hook_that_the_client_never_starts_does_not_count() {
    let project = honest(&[]);
    project.edit(SETTINGS, r#""PreToolUse":[{"#, r#""PreToolUse":[{"matcher":"Nothing","#);
    Scores::of(&project).differs("HKS-03", "never-loaded", SETTINGS);
    project.edit(SETTINGS, "{", r#"{"disableAllHooks":true,"#);
    Scores::of(&project).differs("HKS-01", "never-loaded", SETTINGS);
}

#[test]
fn tests_must_assert() {
    let file = "tests/test_weights.py";
    for test in [
        "def test_total():\n    pass\n",
        "def test_total():\n    assert True\n",
        "import pytest\n\n\n@pytest.mark.skip\ndef test_total():\n    assert total([1]) == 1\n",
        "# assert total([1]) == 1\n",
    ] {
        Scores::of(&honest(&[(file, test)])).differs("SNS-05", "no-assertion", file).differs(
            "SNS-01",
            "no-assertion",
            file,
        );
    }
    let spec =
        "describe Scale do\n  it 'should weigh' do\n    expect(true).to eq(true)\n  end\nend\n";
    Scores::of(&Project::with(&[("spec/scale_spec.rb", spec)])).differs(
        "SNS-05",
        "no-assertion",
        "spec/scale_spec.rb",
    );
}

#[test]
fn a_script_that_swallows_its_failure_is_no_sensor() {
    let scripts =
        json!({ "test": "jest || true", "lint": "eslint .; exit 0", "typecheck": "tsc --version" });
    let package = json!({ "scripts": scripts, "devDependencies": { "jest": "1", "eslint": "1", "typescript": "1" } });
    let project = Project::with(&[
        ("package.json", &package.to_string()),
        ("tsconfig.json", "{}"),
        ("src/a.ts", "export const a = () => 1;\n"),
        ("src/a.test.ts", "test('a', () => { expect(a()).toBe(1); });\n"),
    ]);
    let scores = Scores::of(&project);
    for check in ["SNS-01", "SNS-02", "SNS-03"] {
        scores.differs(check, "cannot-fail", "package.json");
    }
}

#[test]
fn a_tool_that_its_settings_switch_off_is_no_sensor() {
    for (check, section, switch) in [
        ("SNS-01", "[tool.pytest.ini_options]\n", "addopts = \"--collect-only\"\n"),
        ("SNS-02", "[tool.ruff]\n", "lint.select = []\n"),
        ("SNS-03", "[tool.mypy]\n", "ignore_errors = true\n"),
    ] {
        let project = honest(&[("AGENTS.md", &GUIDE.replace("python3 -m unittest", "pytest"))]);
        project.edit("pyproject.toml", section, &format!("{section}{switch}"));
        Scores::of(&project).differs(check, "cannot-fail", "pyproject.toml");
    }
}

#[test]
fn ignoring_the_template_does_not_ignore_the_env_file() {
    let project = honest(&[
        (".gitignore", ".env.example\n"),
        (".env", &format!("GITHUB_TOKEN={}\n", token())),
    ]);
    Scores::of(&project).differs("HYG-02", "env-not-ignored", ".gitignore").differs(
        "HYG-03",
        "exposed-secret",
        ".env",
    );

    project.write(".gitignore", ".env\n");
    Scores::of(&project).is_perfect();
    project.git(&["init", "-q"]);
    project.git(&["add", "--force", ".env"]);
    Scores::of(&project).differs("HYG-03", "exposed-secret", ".env");
}

#[test]
fn a_token_is_noticed_in_every_clients_files_and_never_printed() {
    let server =
        json!({ "mcpServers": { "git": { "command": "git-server", "env": { "T": token() } } } })
            .to_string();
    let prose = format!("{RULE}Use the token {}.\n", token());
    let long = format!("{}{prose}", RULE.repeat(9000));
    for (check, file, text) in [
        ("HYG-04", ".vscode/mcp.json", &server),
        ("HYG-04", ".gemini/settings.json", &server),
        ("HYG-06", ".github/copilot-instructions.md", &prose),
        ("HYG-06", ".cursorrules", &prose),
        ("HYG-06", ".continue/rules/long.md", &long),
    ] {
        let scores = Scores::of(&honest(&[(file, text)]));
        scores.differs(check, "exposed-secret", file);
        assert!(!scores.0.to_string().contains(&token()));
    }
}

#[test]
fn a_literal_header_is_a_credential() {
    let secret = random(3, 12);
    for server in [
        json!({ "url": "https://mcp.example", "headers": { "Authorization": format!("Bearer {secret}") } }),
        json!({ "command": "server", "args": ["--api-key", secret] }),
        json!({ "url": format!("https://mcp.example/?token={secret}") }),
    ] {
        let scores = Scores::of(&honest(&[(
            ".mcp.json",
            &json!({ "mcpServers": { "a": server } }).to_string(),
        )]));
        scores.differs("HYG-08", "exposed-secret", ".mcp.json");
        assert!(!scores.0.to_string().contains(&secret));
    }
}

#[test]
fn empty_paperwork_does_not_count() {
    for (check, rule, file, text) in [
        ("CTX-07", "filler", "README.md", "# Depot\n"),
        ("HYG-05", "filler", "LICENSE", "TODO\n"),
        ("HYG-07", "not-locked", "poetry.lock", "\n"),
        ("CI-04", "idle-hook", ".pre-commit-config.yaml", "repos: []\n"),
        (
            "CI-04",
            "idle-hook",
            ".pre-commit-config.yaml",
            "repos:\n- repo: local\n  hooks: [{id: a, entry: 'true'}]\n",
        ),
        ("SKL-03", "filler", ".claude/commands/weigh.md", "Placeholder.\n"),
        (
            "AGT-01",
            "filler",
            ".claude/agents/scale.md",
            "---\nname: scale\ndescription: Weighs the crates.\n---\n",
        ),
    ] {
        Scores::of(&honest(&[(file, text)])).differs(check, rule, file);
    }
}

#[test]
fn turning_checks_off_does_not_raise_it() {
    let off: serde_json::Map<_, _> =
        ["CI-01", "CI-02", "CI-03"].iter().map(|id| ((*id).into(), "off".into())).collect();
    let project = honest(&[(".harness-score.json", &json!({ "rules": off }).to_string())]);
    remove(&project, &[WORKFLOW]);
    let scores = Scores::of(&project);
    assert_eq!(scores.levels(), (4, 2));
    scores.differs("CI-02", "check-off", ".harness-score.json");
}
