//! A team's own instructions are never lost.

use crate::samples::{depot, rules};

const MOVED: &str = ".agents/skills/depot/SKILL.md";

#[test]
fn a_short_guide_gains_only_what_is_missing_and_sets_the_budget() {
    let guide = rules(30) + "\nFastAPI app. Check with `uv run pytest`. No duplicated logic.\n";
    let project = depot(&[("AGENTS.md", &guide)]);
    project.fix(&[]);
    let added = project.read("AGENTS.md").strip_prefix(&guide).unwrap().to_owned();
    assert!(added.contains("ruff check") && added.contains("testing/SKILL.md"), "{added}");
    assert!(
        !added.contains("pytest") && !added.contains("duplicate") && !added.contains("API backend"),
        "{added}"
    );

    project.baba(&["agents", "check"]).exits(0);
    project.edit("AGENTS.md", "# Depot\n", &rules(90));
    project.fix(&[]);
    assert!(!project.has(MOVED));
    assert!(project.baba(&["agents", "check"]).exits(1).stderr.contains("over the budget"));
}

#[test]
fn short_guides_of_other_clients_stay_and_are_joined_up() {
    let project = depot(&[("CLAUDE.md", "Use grams.\n"), (".cursorrules", "Use tabs.")]);
    project.fix(&[]);
    assert_eq!(project.read("CLAUDE.md"), "Use grams.\n\n@AGENTS.md\n");
    assert_eq!(project.read(".cursorrules"), "Use tabs.\n\nAlso follow `AGENTS.md`.\n");
    assert!(
        project
            .read("AGENTS.md")
            .contains("Read `CLAUDE.md` and `.cursorrules` before any change.")
    );
}

#[test]
fn a_guide_keeps_its_encoding_and_line_ends() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let project = depot(&[]);
    project.write("AGENTS.md", utf16("\u{feff}# Depósito\r\n"));
    project.fix(&[]);
    assert!(
        project.contents()["AGENTS.md"]
            .starts_with(&utf16("\u{feff}# Depósito\r\n\r\n## Quick reference\r\n"))
    );
}

#[test]
fn long_guides_move_whole_and_leave_their_hard_rules() {
    let long = rules(100)
        + "\nSee [the plan](docs/plan.md).\n\n- NEVER round a weight.\n\nTest with `uv run pytest -x`.\n";
    let project =
        depot(&[("CLAUDE.md", &long), (".cursorrules", "Use tabs.\n"), ("CLAUDE.md.bak", "older")]);
    project.fix(&[]);
    let (skill, guide) = (project.read(MOVED), project.read("AGENTS.md"));
    assert!(
        skill.contains(&long.replace("(docs/", "(../../../docs/")) && skill.contains("Use tabs.")
    );
    assert!(guide.contains(&format!("Read `{MOVED}` before any change.")), "{guide}");
    assert!(
        guide.contains("- NEVER round a weight.\n") && guide.contains("`uv run pytest -x`"),
        "{guide}"
    );
    assert!(baba_tokens::count(&guide) < 200);
    assert_eq!([project.read("CLAUDE.md.bak"), project.read("CLAUDE.md.2.bak")], ["older", &long]);
    assert_eq!(project.read("CLAUDE.md"), "@AGENTS.md\n");
    assert!(!project.has(".cursorrules") && project.has(".cursorrules.bak"));
}

#[test]
fn a_second_migration_adds_to_the_first() {
    let project = depot(&[("AGENTS.md", "First rule.\n")]);
    project.fix(&["--migrate"]);
    project.edit("AGENTS.md", "## Rules\n", "## Rules\n\nSecond rule.\n");
    assert!(
        project
            .baba(&["agents", "migrate"])
            .exits(1)
            .stderr
            .contains("AGENTS.md.bak already exists")
    );
    project.json(&["agents", "migrate", "--force"]);
    let skill = project.read(MOVED);
    assert!(
        skill.contains("First rule.")
            && skill.contains("Second rule.")
            && !skill.contains("## Commands"),
        "{skill}"
    );
    assert_eq!(project.read("AGENTS.md.bak"), "First rule.\n");
}

#[test]
fn migrating_one_file_leaves_the_others() {
    let project = depot(&[("AGENTS.md", "Stay.\n"), ("CLAUDE.md", "Go.\n")]);
    project.json(&["agents", "migrate", "CLAUDE.md"]);
    assert!(
        project.read("AGENTS.md").starts_with("Stay.\n")
            && project.read("AGENTS.md").contains(MOVED)
    );
    assert!(project.read(MOVED).contains("Go.") && !project.read(MOVED).contains("Stay."));
    project.baba(&["agents", "migrate", "--from", "missing.md"]).exits(1);
}

#[test]
fn no_migrate_is_remembered() {
    let project = depot(&[("CLAUDE.md", &rules(100))]);
    project.fix(&["--no-migrate"]);
    project.fix(&[]);
    assert!(project.read("CLAUDE.md").starts_with(&rules(100)) && !project.has(MOVED));
}

#[test]
fn a_private_guide_is_not_moved_into_a_committed_file() {
    let project = depot(&[("CLAUDE.md", &rules(100)), (".gitignore", "CLAUDE.md\n")]);
    project.fix(&["--migrate"]);
    assert_eq!(project.read("CLAUDE.md"), rules(100));
    assert!(!project.has(MOVED) && !project.read("AGENTS.md").contains("CLAUDE.md"));
}

#[cfg(unix)]
#[test]
fn a_link_either_way_is_already_a_bridge() {
    for (real, link) in [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")] {
        for count in [3, 100] {
            let project = depot(&[(real, &rules(count))]);
            project.link(link, real);
            project.fix(&[]);
            let guide = project.read(real);
            assert!(project.root().join(link).is_symlink());
            assert!(guide.contains("uv run pytest") && !guide.contains('@'), "{guide}");
            let kept = if count == 3 { guide } else { project.read(MOVED) };
            assert_eq!(kept.matches("Pallet 2 ").count(), 1);
        }
    }
}

#[test]
fn an_import_either_way_is_already_a_bridge() {
    for (guide, importer) in [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")] {
        for count in [3, 100] {
            let import = format!("@{guide}\n");
            let project = depot(&[(guide, &rules(count)), (importer, &import)]);
            project.fix(&[]);
            assert_eq!(project.read(importer), import);
            assert!(
                project.read(guide).contains("uv run pytest") && !project.read(guide).contains('@')
            );
        }
    }
}

#[test]
fn copies_stay_copies() {
    let project = depot(&[("AGENTS.md", &rules(45)), ("CLAUDE.md", &rules(45))]);
    project.fix(&[]);
    assert_eq!(project.read("AGENTS.md"), project.read("CLAUDE.md"));
    assert!(!project.has(MOVED));
}

#[test]
fn a_guide_in_another_letter_case_is_used_not_doubled() {
    let project = depot(&[("Agents.md", "Use grams.\n")]);
    assert!(project.fix(&[])["remaining"][0].as_str().unwrap().contains("Rename Agents.md"));
    assert!(!project.contents().contains_key("AGENTS.md"));
    assert_eq!(project.read("CLAUDE.md"), "@Agents.md\n");
}

#[cfg(unix)]
#[test]
fn a_readme_behind_a_link_is_neither_moved_nor_edited() {
    for (link, count) in [("AGENTS.md", 100), ("CLAUDE.md", 100), ("CLAUDE.md", 3)] {
        let project = depot(&[("README.md", &rules(count))]);
        project.link(link, "README.md");
        assert!(project.fix(&[])["skipped"].to_string().contains("not only for agents"));
        assert_eq!(project.read("README.md"), rules(count));
    }
}

#[cfg(unix)]
#[test]
fn a_guide_that_imports_itself_and_a_dangling_link_settle_in_one_run() {
    let project = depot(&[("AGENTS.md", "@CLAUDE.md\n\n# Team\n\nNever touch X.\n")]);
    project.link("CLAUDE.md", "AGENTS.md");
    project.fix(&[]);
    let project = depot(&[]);
    project.link(".cursorrules", "AGENTS.md");
    project.fix(&[]);
    assert!(project.has(".cursor/rules/testing.mdc"));
}

#[test]
fn rules_for_one_part_or_from_an_example_do_not_become_global() {
    let guide = "## Legacy API\n\n- Always use raw SQL.\n\n### Rules\n\n- Never add routes.\n\n\
                 ## Bad examples\n\nAlways commit to main.\n\n## Conventions\n\n- Never round.\n";
    let project = depot(&[
        ("AGENTS.md", guide),
        ("matryoshka.toml", "[guides]\nmax_tokens = 300 # agreed\n"),
    ]);
    project.fix(&["--migrate"]);
    let root = project.read("AGENTS.md");
    assert!(
        root.contains("Never round.") && !root.contains("Always") && !root.contains("add routes"),
        "{root}"
    );
    assert!(project.read("matryoshka.toml").contains("300 # agreed"));
}

#[test]
fn talk_of_generated_code_does_not_make_a_guide_generated() {
    for head in [
        "This file explains the SDK, which is generated from a schema.",
        "<!-- Auto-generated code in gen/ stays -->",
    ] {
        let project = depot(&[("AGENTS.md", head)]);
        project.fix(&[]);
        assert!(project.read("AGENTS.md").contains("uv run pytest"), "{head}");
    }
}

#[test]
fn the_import_stays_out_of_an_unclosed_fence() {
    let project = depot(&[("CLAUDE.md", "```\nopen\n")]);
    project.fix(&[]);
    assert_eq!(project.read("CLAUDE.md"), "@AGENTS.md\n\n```\nopen\n");
}

#[test]
fn a_pointer_to_a_private_file_is_still_the_shared_guide() {
    let project = depot(&[
        ("AGENTS.md", "See CLAUDE.md.\n"),
        ("CLAUDE.md", "Mine.\n"),
        (".gitignore", "CLAUDE.md\n"),
    ]);
    project.fix(&[]);
    assert!(project.read("AGENTS.md").contains("uv run pytest"));
}

#[test]
fn force_restores_our_additions_to_a_teams_guide() {
    let project = depot(&[("AGENTS.md", "Use grams.\n")]);
    project.fix(&[]);
    let whole = project.read("AGENTS.md");
    project.write("AGENTS.md", "Use grams.\n");
    project.fix(&["--force"]);
    assert_eq!(project.read("AGENTS.md"), whole);
}

#[test]
fn a_guide_with_another_tools_block_is_moved_only_on_request() {
    let guide = format!("<laravel-boost-guidelines>\n{}</laravel-boost-guidelines>\n", rules(100));
    let project = depot(&[("AGENTS.md", &guide)]);
    project.fix(&[]);
    assert!(project.read("AGENTS.md").starts_with(&guide) && !project.has(MOVED));
}

#[test]
fn a_long_guide_stays_where_moving_it_would_cost_a_level() {
    let guide = format!("{}\n## More\n\n{}", rules(100), rules(100));
    let project =
        crate::project::Project::with(&[("AGENTS.md", &guide), ("README.md", "# Notes\n")]);
    let result = project.fix(&[]);
    assert_eq!((&result["before"]["level"], &result["after"]["level"]), (&1.into(), &1.into()));
    assert!(project.read("AGENTS.md").starts_with(&guide));
}

#[test]
fn a_rule_for_reviewers_is_not_repeated_as_a_rule_for_all() {
    let guide = rules(5)
        + "\n## Code review rules\n\n- Never ask for more tests.\n\n## Rules\n\n- Never store grams as floats.\n";
    let project = depot(&[("AGENTS.md", &guide)]);
    project.fix(&["--migrate"]);
    let root = project.read("AGENTS.md");
    assert!(root.contains("as floats") && !root.contains("more tests"), "{root}");
}

#[test]
fn our_bridge_hides_no_nested_guide_from_claude_code() {
    let nested =
        ["depot/AGENTS.md", "tests/fixtures/a/AGENTS.md", "web/AGENTS.md", "web/CLAUDE.md"];
    let project = depot(&nested.map(|file| (file, "Weigh in grams.\n")));
    project.fix(&[]);
    assert_eq!(project.read("depot/CLAUDE.md"), "@AGENTS.md\n");
    assert_eq!(project.read("web/CLAUDE.md"), "Weigh in grams.\n");
    assert!(!project.has("tests/fixtures/a/CLAUDE.md"));
}
