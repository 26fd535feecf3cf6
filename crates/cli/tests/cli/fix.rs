//! What `fix` writes, and what later runs do with it.

use serde_json::json;

use crate::project::Project;
use crate::samples::{API, PYPROJECT, depot};

const TESTING: &str = ".agents/skills/testing/SKILL.md";

#[test]
fn writes_a_short_true_guide() {
    let project = depot(&[]);
    let result = project.fix(&[]);
    assert_eq!(
        project.read("AGENTS.md"),
        "\
# depot

API backend: Python 3.12+, FastAPI, SQLAlchemy, PostgreSQL.

## Commands

- Install: `uv sync`
- Test: `uv run pytest`
- Lint: `uv run ruff check .`
- Types: `uv run mypy .`
- Format: `uv run ruff format .`

## Rules

- Add no needless or duplicate code.
- Refactor only within the task.
- Validate changes with a test.

## Read before changing

- Routes: `.agents/skills/backend/SKILL.md`
- Models or SQL: `.agents/skills/database/SKILL.md`
- Auth: `.agents/skills/security/SKILL.md`
- Tests: `.agents/skills/testing/SKILL.md`
- Structure: `ARCHITECTURE.md`
"
    );
    assert_eq!(project.read("CLAUDE.md"), "@AGENTS.md\n");
    assert!(project.read("ARCHITECTURE.md").contains("`/crates/{number}`: GET"));
    assert!(
        project
            .read(".claude/skills/testing/SKILL.md")
            .contains("uv run pytest tests/test_api.py -k <name>")
    );
    assert!(project.read(".claude/rules/database.md").contains("paths: [\"depot/models.py\"]"));
    assert!(project.read(".matryoshka/scan-report.md").contains("running PostgreSQL"));
    assert!(
        !project.has("LICENSE")
            && !project.has(".agents/skills/frontend")
            && !project.has(".cursor")
    );

    let report = project.json(&["scan"]);
    assert_eq!(result["after"], json!({"level": 4, "points": report["score"]["earned"]}));
    assert!(result["remaining"].to_string().contains("HYG-05"));
}

#[test]
fn the_largest_stack_still_fits_its_budgets() {
    let package = r#"{"scripts": {"build": "next build", "test": "vitest run", "lint": "eslint .", "typecheck": "tsc", "format": "prettier -w ."},
        "dependencies": {"next": "15", "react": "19", "tailwindcss": "4", "prisma": "6", "drizzle-orm": "1", "pg": "8", "mysql2": "3",
        "next-auth": "5", "@clerk/nextjs": "6", "@supabase/ssr": "1", "jose": "5", "vitest": "2", "cypress": "13", "@playwright/test": "1"}}"#;
    let project = Project::with(&[
        ("package.json", package),
        ("app/layout.tsx", ""),
        ("app/api/[id]/route.ts", "export function GET() {}"),
    ]);
    project.fix(&[]);
    assert!(baba_tokens::count(&project.read("AGENTS.md")) < 200);
    for (name, words) in [
        ("backend", &["server actions"][..]),
        ("database", &["`include`", "CONCURRENTLY", "ALGORITHM=INPLACE"]),
        ("frontend", &["'use client'", "Tailwind"]),
        ("security", &["row-level security", "IDOR", "SSRF"]),
        ("testing", &["npx vitest run", "npx cypress run", "npx playwright test"]),
    ] {
        let skill = project.read(&format!(".agents/skills/{name}/SKILL.md"));
        assert!(baba_tokens::count(&skill) < 330, "{skill}");
        assert!(words.iter().all(|word| skill.contains(word)), "{skill}");
    }
}

#[test]
fn advice_fits_the_project_that_uses_the_library() {
    let project = depot(&[
        ("web/package.json", r#"{"dependencies": {"react": "19", "zod": "3"}}"#),
        ("web/src/auth.gen.ts", ""),
        ("depot/auth.py", ""),
    ]);
    project.fix(&[]);
    assert!(!project.read(".agents/skills/backend/SKILL.md").contains("Zod"));
    assert!(
        project.read(".agents/skills/security/SKILL.md").contains("auth code in `depot/auth.py`.")
    );
}

#[test]
fn a_project_without_test_files_still_gets_its_testing_rule() {
    let project =
        Project::with(&[("package.json", r#"{"scripts": {"test": "mocha"}}"#), ("src/a.ts", "")]);
    project.fix(&[]);
    assert!(project.read(".agents/rules/testing.md").contains("**/*.ts"));
}

#[test]
fn hundreds_of_routes_are_summarised_by_folder() {
    let route = |n| format!("@app.get(\"/zones/{n}\")\ndef zone_{n}():\n    pass\n");
    let project =
        depot(&[("depot/api.py", &(API.to_owned() + &(0..400).map(route).collect::<String>()))]);
    project.fix(&[]);
    let architecture = project.read("ARCHITECTURE.md");
    assert!(
        architecture.contains("- `depot/`: `/crates`, `/zones`\n") && architecture.len() < 1500,
        "{architecture}"
    );
}

#[test]
fn a_later_run_refreshes_our_lines_and_keeps_peoples() {
    let project = depot(&[]);
    project.fix(&[]);
    project.edit("AGENTS.md", "- Format: `uv run ruff format .`\n", "- Deploy: ask first\n");
    project.edit("ARCHITECTURE.md", "## Routes\n", "## Routes\n\nAll need a token.\n");
    project.edit("depot/api.py", "/crates/", "/boxes/");
    project.write("Makefile", "test:\n\tuv run pytest\nformat:\n\tuv run ruff format\n");
    assert!(project.baba(&["fix", "--check"]).exits(1).stdout.contains("ARCHITECTURE.md"));

    project.fix(&[]);
    let (guide, architecture) = (project.read("AGENTS.md"), project.read("ARCHITECTURE.md"));
    assert!(
        guide.contains("- Test: `make test`\n")
            && guide.contains("- Deploy: ask first\n")
            && !guide.contains("Format"),
        "{guide}"
    );
    assert!(
        architecture.contains("All need a token.")
            && architecture.contains("/boxes/")
            && !architecture.contains("/crates/")
    );
    assert!(project.read(".github/workflows/ci.yml").contains("run: make test"));
}

#[test]
fn a_command_that_someone_corrected_stays_and_spreads() {
    let project = depot(&[]);
    project.fix(&[]);
    project.edit("AGENTS.md", "`uv run pytest`", "`uv run pytest -x`");
    let guide = project.read("AGENTS.md");
    project.fix(&[]);
    assert_eq!(project.read("AGENTS.md"), guide);
    assert!(project.read(TESTING).contains("Before finishing: `uv run pytest -x`"));
}

#[test]
fn what_was_deleted_stays_deleted_in_every_clone_until_forced() {
    let project = depot(&[]);
    project.fix(&[]);
    for file in ["ARCHITECTURE.md", "CLAUDE.md", TESTING, ".github/workflows/ci.yml"] {
        std::fs::remove_file(project.root().join(file)).unwrap();
    }
    project.edit(".gitignore", ".venv/\n", "");
    std::fs::remove_dir_all(project.root().join(".matryoshka")).unwrap();
    project.fix(&[]);
    for gone in [
        "ARCHITECTURE.md",
        "CLAUDE.md",
        TESTING,
        ".github/workflows/ci.yml",
        ".agents/rules/testing.md",
        ".claude/skills/testing",
    ] {
        assert!(!project.has(gone), "{gone}");
    }
    assert!(
        !project.read("AGENTS.md").contains("testing")
            && !project.read(".gitignore").contains(".venv")
    );
    project.fix(&["--force"]);
    assert!(project.has(TESTING) && project.has("CLAUDE.md"));
}

#[test]
fn a_skill_that_no_longer_applies_goes_unless_someone_edited_it() {
    let project = depot(&[]);
    project.fix(&[]);
    project.edit(
        ".agents/skills/security/SKILL.md",
        "# Security\n",
        "# Security\n\nKeys rotate on Mondays.\n",
    );
    project
        .write("pyproject.toml", PYPROJECT.replace(", \"sqlalchemy\", \"asyncpg\", \"pyjwt\"", ""));
    project.fix(&[]);
    assert!(!project.has(".agents/skills/database") && !project.has(".claude/skills/database"));
    assert!(project.read(".agents/skills/security/SKILL.md").contains("Mondays"));
    project.json(&["fix", "--undo"]);
    assert!(project.has(".claude/skills/database/SKILL.md"));
}

#[test]
#[cfg(unix)]
fn a_command_for_a_folder_that_markdown_cannot_name_is_left_out() {
    for (folder, is_shown) in [("it's\tapp", false), ("it's app", true)] {
        let project = Project::with(&[
            (&format!("{folder}/pyproject.toml"), PYPROJECT),
            (&format!("{folder}/tests/test_a.py"), "def test_a():\n    assert a()\n"),
        ]);
        project.fix(&[]);
        let shows_cd = |text: &Vec<u8>| String::from_utf8_lossy(text).contains("`cd ");
        assert_eq!(project.contents().values().any(shows_cd), is_shown, "{folder}");
    }
}

#[test]
fn cline_s_rule_names_its_files_since_cline_drops_the_header() {
    let project = depot(&[]);
    project.fix(&["--targets", "cline"]);
    let rule = project.read(".clinerules/testing.md");
    let (header, body) = rule.rsplit_once("---").unwrap();
    let globs: Vec<_> = header.split('"').skip(1).step_by(2).collect();
    assert!(!globs.is_empty() && globs.iter().all(|glob| body.contains(glob)), "{rule}");
    assert_eq!(project.json(&["agents", "audit"])["findings"], json!([]));
}

#[test]
fn only_and_skip_are_remembered_and_comments_kept() {
    let project = depot(&[("matryoshka.toml", "# Ours\r\nexclude = []  # none\r\n")]);
    project.fix(&["--only", "agents,ci", "--no-ci"]);
    project.fix(&[]);
    assert!(project.has("AGENTS.md") && !project.has("ARCHITECTURE.md") && !project.has(".github"));
    assert!(!project.read("AGENTS.md").contains("SKILL.md"));
    assert!(project.read("matryoshka.toml").starts_with("# Ours\r\nexclude = []  # none\r\n"));
    project.fix(&["--only", "all"]);
    assert!(project.has("ARCHITECTURE.md"));
}

#[test]
fn ignored_owned_and_existing_destinations_are_skipped_with_the_reason() {
    let project = depot(&[
        (".gitignore", ".claude/\n"),
        ("AGENTS.md", "<!-- Generated by some-sync. Do not edit. -->\n# Depot\n"),
        ("architecture.md", "Ours.\n"),
        (TESTING, "---\nname: testing\ndescription: Ours.\n---\n"),
    ]);
    let before = project.contents();
    let skipped = project.fix(&[])["skipped"].to_string();
    for reason in ["another program generates it", "git ignores it", "it is yours"] {
        assert!(skipped.contains(reason), "{skipped}");
    }
    let after = project.contents();
    assert!(
        ["AGENTS.md", "architecture.md", TESTING].iter().all(|file| before[*file] == after[*file])
    );
    assert!(!project.has(".claude") && !project.has("ARCHITECTURE.md"));
}

#[test]
fn clients_in_use_or_named_get_their_own_form() {
    let settings = "{\r\n  // dark\r\n  \"theme\": \"x\",\r\n  \"context\": { \"fileName\": \"TEAM.md\" }\r\n}\r\n";
    let project = depot(&[(".gemini/settings.json", settings), (".cursor/mcp.json", "{}")]);
    project.fix(&["--targets", "copilot", "--skip", "hooks,mcp"]);
    assert_eq!(
        project.read(".gemini/settings.json"),
        settings.replace("\"TEAM.md\"", "[\"TEAM.md\", \"AGENTS.md\"]")
    );
    assert!(
        project.read(".cursor/rules/testing.mdc").contains("globs: tests/**\nalwaysApply: false")
    );
    assert!(
        project
            .read(".github/instructions/testing.instructions.md")
            .contains("applyTo: \"tests/**\"")
    );
}

#[test]
fn settings_that_do_not_parse_are_left_alone() {
    let project = depot(&[(".gemini/settings.json", "{ \"theme\": ")]);
    assert_eq!(project.fix(&[])["skipped"][0]["path"], ".gemini/settings.json");
    assert_eq!(project.read(".gemini/settings.json"), "{ \"theme\": ");
}

#[test]
fn gitignore_gains_only_what_is_missing_and_hides_nothing_committed() {
    let package = r#"{"scripts": {"build": "tsc"}}"#;
    let project = Project::with(&[
        ("package.json", package),
        ("a.ts", ""),
        ("dist/a.js", ""),
        (".gitignore", "node_modules\r\n.envrc"),
    ]);
    project.commit();
    project.fix(&[]);
    assert_eq!(project.read(".gitignore"), "node_modules\r\n.envrc\r\n\r\n.env\r\n.env*.local\r\n");
}

#[cfg(unix)]
#[test]
fn links_to_outside_are_never_written_through() {
    let project = depot(&[]);
    project.link(".agents", project.home());
    project.link("AGENTS.md", project.home().join("guide.md"));
    assert!(project.fix(&[])["skipped"].to_string().contains("leads outside"));
    assert_eq!(std::fs::read_dir(project.home()).unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn at_a_terminal_it_asks_first() {
    for (answer, is_written) in [("n", false), ("y", true)] {
        let project = depot(&[]);
        let typed = format!("echo {answer} | script -qec '\"$BABA\" fix' /dev/null");
        let run = crate::project::run(
            project.command("sh").args(["-c", &typed]).env("BABA", env!("CARGO_BIN_EXE_baba")),
        );
        assert!(run.stdout.contains("Apply this plan?"), "{run:?}");
        assert_eq!(project.has("AGENTS.md"), is_written);
    }
}

#[test]
fn a_manifest_that_breaks_later_takes_nothing_away() {
    let project = depot(&[("tools/package.json", "{")]);
    project.fix(&[]);
    project.edit("depot/api.py", "/crates/", "/boxes/");
    project.fix(&[]);
    assert!(project.read("ARCHITECTURE.md").contains("/boxes/"));

    project.write("pyproject.toml", "<<<<<<< HEAD\n");
    let result = project.fix(&[]);
    assert_eq!(
        [&result["changes"], &result["skipped"][0]["path"]],
        [&json!([]), &json!("pyproject.toml")]
    );
}

#[test]
fn env_is_covered_by_the_shared_ignore_file_and_not_only_a_local_one() {
    let project = depot(&[(".gitignore", "venv/\n")]);
    project.commit();
    project.write(".git/info/exclude", ".env\n");
    project.fix(&["--targets", "cursor"]);
    project.fix(&["--targets", "gemini"]);
    assert!(project.read(".gitignore").contains("\n.env\n"));
    assert!(project.read("matryoshka.toml").contains(r#"["cursor", "gemini"]"#));
}

#[test]
fn advice_for_a_later_major_version_is_left_out() {
    for (range, is_advised) in [("^2.17.0", false), ("^3.1.0", true)] {
        let project = Project::with(&[(
            "package.json",
            &json!({"dependencies": {"nuxt": range}}).to_string(),
        )]);
        let skill = project.baba(&["agents", "skill", "frontend"]).exits(0).stdout;
        assert_eq!(skill.contains("useAsyncData"), is_advised);
    }
}

#[test]
fn a_server_gets_its_security_advice_even_if_no_route_is_found() {
    let project = Project::with(&[("requirements.txt", "django\ndjango-allauth\n")]);
    let skill = project.baba(&["agents", "skill", "security"]).exits(0).stdout;
    assert!(["allauth", "IDOR", "SSRF"].iter().all(|word| skill.contains(word)), "{skill}");
}
