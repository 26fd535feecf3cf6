//! Each check of `scan`, on trees where it passes and trees where it fails.

use serde_json::{Value, json};

use crate::project::Project;
use crate::scan::{check, full_marks, passed};

type Files<'a> = &'a [(&'a str, &'a str)];

#[track_caller]
fn judge(id: &str, files: Files<'_>) -> Value {
    check(&Project::with(files).json(&["scan"]), id).clone()
}

#[track_caller]
fn passes(id: &str, files: Files<'_>) {
    let result = judge(id, files);
    assert_eq!(result["passed"], true, "{result:#}");
}

#[track_caller]
fn fails(id: &str, files: Files<'_>, because: &str) {
    let result = judge(id, files);
    assert_eq!(
        (&result["passed"], &result["applicable"]),
        (&json!(false), &json!(true)),
        "{result:#}"
    );
    assert!(result["evidence"].as_str().unwrap().contains(because), "{result:#}");
}

/// Each path alone, as an empty file.
#[track_caller]
fn by_presence(id: &str, enough: &[&str], not_enough: &[&str]) {
    enough.iter().for_each(|path| passes(id, &[(path, "")]));
    not_enough.iter().for_each(|path| fails(id, &[(path, "")], ""));
}

fn front(fields: &str) -> String {
    format!("---\n{fields}\n---\nBody\n")
}

fn claude_hook(event: &str, command: &str) -> String {
    json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

#[test]
fn an_empty_folder_passes_only_what_forbids_things() {
    let report = Project::with(&[]).json(&["scan"]);
    assert_eq!(passed(&report), ["CTX-08", "HYG-03", "HYG-04", "HYG-06", "HYG-07"]);
    assert_eq!(report["score"], json!({"earned": 14, "max": 105, "percent": 13}));
    assert_eq!(check(&report, "HYG-08")["applicable"], false);
}

#[test]
fn a_complete_harness_passes_everything() {
    let report = full_marks().json(&["scan"]);
    assert_eq!(passed(&report).len(), 36);
    assert_eq!(report["score"], json!({"earned": 108, "max": 108, "percent": 100}));
    assert_eq!(report["detectedHarnesses"], json!(["antigravity", "claude-code", "codex"]));
}

#[test]
fn the_root_guide() {
    by_presence("CTX-01", &["GEMINI.md", ".claude/CLAUDE.md"], &["docs/AGENTS.md"]);
    let guide = |lines: usize| format!("# Demo\n\n## Use\n{}", "text\n".repeat(lines - 2));
    passes("CTX-02", &[("CLAUDE.md", &guide(20))]);
    fails("CTX-02", &[("CLAUDE.md", &guide(19))], "19 line(s)");
    fails("CTX-02", &[("AGENTS.md", ""), ("CLAUDE.md", &guide(30))], "AGENTS.md has 0");
    fails("CTX-02", &[("AGENTS.md", &guide(120_000))], "over 512 KiB");
}

#[test]
fn rules() {
    by_presence(
        "CTX-03",
        &["api/CLAUDE.md", ".claude/rules/ui/forms.md", "web/.clinerules/a.md", ".gemini/rules/x"],
        &[".claude/CLAUDE.md", ".cursor/rules/a.md", ".cursor/rules/ui/a.mdc", "dist/AGENTS.md"],
    );
    by_presence("CTX-04", &[".continue/rules/a.md", ".claude/rules/a.md"], &[".agents/rules/a.md"]);
    passes("CTX-04", &[(".cursor/rules/a.mdc", &front("globs:"))]);
    passes("CTX-04", &[(".github/instructions/a.instructions.md", &front("applyTo: '**'"))]);
    fails("CTX-04", &[(".clinerules/a.md", &front("paths:\n  - src"))], "on the line of `paths:`");

    let (cursor, windsurf) = (front("alwaysApply: True"), front("trigger: always_on"));
    let always = [(".cursor/rules/a.mdc", &*cursor), (".windsurf/rules/b.md", &windsurf)];
    passes("CTX-05", &always[..1]);
    fails("CTX-05", &always, "is always loaded");
    passes("CTX-05", &[always[0], (".claude/rules/c.md", &front("paths:\n  - src"))]);

    passes("CTX-06", &[("a/AGENTS.md", &"\n".repeat(499))]);
    fails("CTX-06", &[("a/AGENTS.md", &"\n".repeat(500))], "501 lines");
    fails("CTX-08", &[(".cursorrules", "")], "only rule file");
    passes("CTX-08", &[(".cursorrules", ""), ("a/AGENTS.md", "")]);
}

#[test]
fn skills_commands_and_subagents() {
    let skill = ".devin/skills/ship/SKILL.md";
    by_presence("SKL-01", &[skill], &["skills/a/SKILL.md", ".claude/skills/build/SKILL.md"]);
    fails("SKL-02", &[(skill, &front("description: x"))], "no `name`");
    fails("SKL-02", &[(skill, &front("name: a\ndescription:\n  below"))], "only `|` or `>`");
    let folded = |length| front(&format!("description: >\n  abc\n  {}", "d".repeat(length)));
    passes("SKL-04", &[(skill, &folded(36))]);
    fails("SKL-04", &[(skill, &folded(35))], "39-character");
    by_presence("SKL-03", &[".continue/prompts/a", ".zed/commands/a.md"], &[".zed/commands/a.txt"]);
    by_presence("AGT-01", &[".opencode/agents/a.md"], &["agents/a.md"]);
    fails("AGT-02", &[(".cursor/agents/a.md", &front("name: a"))], "no `description`");
}

#[test]
fn a_plugin_or_a_client_folder_can_be_the_root() {
    let hooks = claude_hook("PreToolUse", "true");
    let parts = [("skills/a/SKILL.md", ""), ("agents/a.md", ""), ("hooks/hooks.json", &hooks)];
    for id in ["SKL-01", "AGT-01", "HKS-03"] {
        passes(id, &[&parts[..], &[(".claude-plugin/plugin.json", "{}")]].concat());
    }
    let project = Project::with(&[(".claude/settings.json", &hooks)]);
    assert_eq!(check(&project.json(&["scan", ".claude"]), "HKS-03")["passed"], true);
}

#[test]
fn hooks() {
    let (claude, cursor) = (".claude/settings.json", ".cursor/hooks.json");
    fails("HKS-01", &[(claude, r#"{"permissions": {}}"#)], "no `hooks` object");
    passes("HKS-01", &[(claude, r#"{"hooks": {}}"#)]);
    fails("HKS-02", &[(cursor, r#"{"hooks": {"stop": [{"command": "x"}]}}"#)], "no `version`");
    let http = |url| json!({"hooks": {"Stop": [{"hooks": [{"type": "http", "url": url}]}]}});
    fails("HKS-02", &[(claude, &http(" ").to_string())], "without `url`");
    passes("HKS-05", &[(claude, &http("u").to_string())]);
    fails("HKS-03", &[(claude, &claude_hook("Stop", "x"))], "none of PreToolUse");
    fails("HKS-04", &[(claude, &claude_hook("PreToolUse", "x"))], "none of PostToolUse");
    passes("HKS-03", &[(".devin/hooks.v1.json", r#"{"PreToolUse": []}"#)]);

    let script = claude_hook("Stop", r#"sh "$CLAUDE_PROJECT_DIR/bin/done.sh" /tmp/x"#);
    passes("HKS-05", &[(claude, &script), ("bin/done.sh", "")]);
    fails("HKS-05", &[(claude, &script)], "bin/done.sh");

    let unknown = judge("HKS-02", &[(claude, &claude_hook("Someday", "x"))]);
    assert_eq!(unknown["passed"], true);
    assert_eq!(unknown["warnings"][0]["code"], "unknown-hook-event");
}

#[test]
fn a_valid_hook_file_beats_a_nearer_one_and_a_nearer_beats_a_deeper() {
    let valid = claude_hook("Stop", "x");
    let result = judge(
        "HKS-01",
        &[
            (".cursor/hooks.json", r#"{"hooks": {"stop": [], "preToolUse": []}}"#),
            ("a/b/.claude/settings.json", &valid),
            ("z/.claude/settings.json", &valid),
        ],
    );
    assert_eq!(result["evidence"], "Found z/.claude/settings.json.");
    assert_eq!(result["warnings"].as_array().unwrap().len(), 2);
}

#[test]
fn sensors() {
    by_presence("SNS-01", &["a/jest.config.mts", "a/b_test.go", "phpunit.xml"], &["a/tox.ini"]);
    passes("SNS-01", &[("Cargo.toml", ""), ("tests/a.rs", "")]);
    passes("SNS-01", &[("package.json", r#"{"scripts": {"test": "node t.js"}}"#)]);
    fails("SNS-01", &[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], "");
    by_presence("SNS-02", &["a/.eslintrc.yml", ".rubocop.yml", "rector.php"], &[".eslintrc.mjs"]);
    passes("SNS-02", &[("package.json", r#"{"devDependencies": {"oxlint": "1"}}"#)]);
    by_presence("SNS-03", &["a/tsconfig.app.json", "a/b.sln", "build.gradle"], &["a/go.mod"]);
    passes("SNS-03", &[("api/composer.json", r#"{"require-dev": {"vimeo/psalm": "6"}}"#)]);
    by_presence("SNS-04", &["go.mod", "a/.prettierrc", "pint.json"], &["ruff.toml", "pom.xml"]);
    passes("SNS-04", &[("pyproject.toml", "[tool.black]")]);
    by_presence("SNS-05", &["a.spec.tsx", "ATest.java", "a/test/b/c"], &["test_.py", "tests"]);
}

#[test]
fn continuous_integration() {
    by_presence(
        "CI-01",
        &[
            "a/Jenkinsfile",
            ".forgejo/workflows/a.yaml",
            "cloudbuild/a/b.yml",
            ".circleci/config.yml",
        ],
        &[".github/workflows/a/b.yml", ".travis.yml"],
    );
    let ci = ".gitlab-ci.yml";
    for command in ["make TEST", "pnpm run tests", "mvn  verify", "./gradlew check", "bin/pest"] {
        passes("CI-02", &[(ci, command)]);
    }
    fails("CI-02", &[(ci, "image: ubuntu-latest\nscript: make tests")], "No pipeline mentions");
    passes("CI-03", &[(ci, "npx vue-tsc")]);
    fails("CI-03", &[(ci, "working-directory: linting\nscript: aws ecs deploy")], "No pipeline");
    let composer = ("composer.json", r#"{"scripts": {"verify": "phpstan analyse"}}"#);
    passes("CI-03", &[(ci, "composer run verify"), composer]);
    fails("CI-03", &[(ci, "composer install"), composer], "");
    by_presence("CI-04", &["lefthook.yml", "a/.husky/pre-push"], &["a/lefthook.yml"]);
    passes("CI-04", &[("package.json", r#"{"lint-staged": {}}"#)]);
}

#[test]
fn hygiene() {
    passes("HYG-02", &[(".gitignore", "  **/.env*\r\n")]);
    fails("HYG-02", &[(".gitignore", "# .env\napi/.env\n")], "no line for");
    by_presence("HYG-03", &[".env.example", ".envrc"], &[".env", "api/.env.local"]);
    passes("HYG-03", &[(".env", ""), (".gitignore", ".env")]);
    by_presence("HYG-05", &["COPYING"], &["docs/LICENSE"]);
    let closed = judge("HYG-05", &[("package.json", r#"{"license": "UNLICENSED"}"#)]);
    assert_eq!(closed["applicable"], false);
    by_presence("HYG-07", &["requirements.txt", "pom.xml"], &["go.mod", "package.json"]);
    fails("HYG-07", &[("Gemfile", ""), ("yarn.lock", "")], "Gemfile.lock");
}

#[test]
fn credentials() {
    let token = format!("ghp_{}", "Q7".repeat(18));
    fails("HYG-04", &[(".cursor/mcp.json", &format!("\n{token}"))], "GitHub token on line 2");
    fails("HYG-06", &[("README.md", &token)], "GitHub token");
    fails("HYG-06", &[(".claude/commands/a.md", &token)], "GitHub token");
    passes("HYG-06", &[("README.md", &token[..30])]);
    passes("HYG-08", &[(".mcp.json", r#"{"a": {"apiKeys": ["x ${KEY}"], "keyword": "y"}}"#)]);
    fails("HYG-08", &[(".mcp.json", r#"{"a": [{"DB_PASSWORD": 1}]}"#)], "`DB_PASSWORD`");
    fails("HYG-08", &[(".mcp.json", r#"{"token": "${env:T}"}"#)], "`token`");
}

#[test]
fn the_evidence_says_when_only_the_way_of_saving_is_at_fault() {
    fails("CTX-07", &[("readme.md", "")], "Found readme.md, but only the exact name");
    fails("HYG-05", &[("LICENSE-MIT", "")], "Found LICENSE-MIT");
    fails("HKS-01", &[(".claude/settings.json", "{\n  // mine\n}")], "comment on line 2");
    let package = "\u{feff}{\"devDependencies\": {\"jest\": \"1\"}}";
    fails("SNS-01", &[("package.json", package)], "package.json starts with a byte order mark");
    let guide = format!("\u{feff}# A\n# B\n{}", "x\n".repeat(20));
    fails("CTX-02", &[("AGENTS.md", &guide)], "byte order mark hides");
    fails("HYG-02", &[(".gitignore", ".\0e\0n\0v\0")], "UTF-16");
}

#[test]
fn ignored_files_count_and_excluded_ones_do_not() {
    passes("CTX-03", &[(".gitignore", "local/"), ("local/AGENTS.md", "")]);
    fails("CTX-03", &[(".babaignore", "local/"), ("local/AGENTS.md", "")], "no rule");
}
