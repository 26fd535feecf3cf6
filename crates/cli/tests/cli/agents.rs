//! The `agents` commands, with the original Matryoshka's names and exit codes.

use serde_json::json;

use crate::samples::{depot, rules};

#[test]
fn generate_is_the_default_and_writes_only_guides() {
    let project = depot(&[]);
    assert_eq!(project.json(&["agents", "--dry-run"])["dryRun"], true);
    project.baba(&["agents", "--strict-token-guard", "--max-tokens=50"]).exits(1);
    assert!(!project.has("AGENTS.md"));

    let tokens = project.json(&["agents", "."])["rootTokens"].clone();
    assert_eq!(tokens, baba_tokens::count(&project.read("AGENTS.md")));
    assert!(
        project.has(".agents/skills/README.md")
            && !project.has(".github")
            && !project.has("matryoshka.toml")
    );
    project.json(&["agents", "generate", "--ci"]);
    assert!(project.has(".github/workflows/ci.yml"));
}

#[test]
fn generate_moves_a_long_guide_only_when_forced() {
    let project = depot(&[("AGENTS.md", &rules(100))]);
    project.json(&["agents", "generate"]);
    assert_eq!(project.read("AGENTS.md"), rules(100));
    assert_eq!(project.json(&["agents", "generate", "-f"])["backupCreated"], true);
    assert!(project.read(".agents/skills/depot/SKILL.md").contains(&rules(100)));
}

#[test]
fn check_counts_imports_and_fails_without_a_guide() {
    let project = depot(&[("docs/more.md", &rules(30))]);
    project.baba(&["agents", "check"]).exits(1);
    project.write("AGENTS.md", "Be brief.\n");
    assert_eq!(project.json(&["agents", "guard"])["tokenGuard"]["tokenCount"], 3);
    project.write("AGENTS.md", "Be brief.\n@docs/more.md\n");
    assert_eq!(project.baba(&["agents", "check", "--json"]).exits(1).json()["valid"], false);
    project.baba(&["agents", "check", "--max-tokens", "900"]).exits(0);
}

#[test]
fn profile_and_skill_only_print() {
    let project = depot(&[]);
    let profile = project.json(&["agents", "seams"]);
    assert_eq!([&profile["testCommand"], &profile["buildCommand"]], ["uv run pytest", "none"]);
    assert_eq!(profile["seams"]["models"], json!(["depot/models.py"]));
    assert!(
        project
            .baba(&["agents", "skill", "skill-database"])
            .exits(0)
            .stdout
            .contains("selectinload")
    );
    assert_eq!(project.json(&["agents", "skills", "test"])["frontmatter"]["name"], "testing");
    project.baba(&["agents", "skill", "cooking"]).exits(1);
    assert!(!project.has(".agents"));
}

#[test]
fn bare_baba_names_the_next_step() {
    let project = depot(&[]);
    project.commit();
    assert!(project.baba(&[]).exits(0).stdout.contains("`baba fix` shows a plan"));
    project.fix(&[]);
    assert!(project.baba(&[]).exits(0).stdout.contains("`baba scan` shows what is left"));
}
