//! Other commands, and other agents, handing work to this one.

use super::model::{Model, edit};
use super::{baba, calculator, changed, has, on_branch};
use crate::project::run;
use crate::samples::QUERY;

#[test]
fn wrap_hands_over_its_findings_with_the_uncommitted_file() {
    let project = calculator(&[]);
    project.write("find.py", QUERY);
    let safe = edit(
        "find.py",
        "f\"SELECT id FROM crates WHERE name = '{name}'\"",
        "\"SELECT id FROM crates WHERE name = ?\", [name]",
    );
    let model = Model::start(vec![safe]);
    let args = ["wrap", "--agent", "--json", "--agent-check", ""];
    let result = run(&mut baba(&project, &model, &args)).exits(0).json();
    has(&model.heard("user")[0], "find.py:2");
    assert_eq!(result["findings"][0]["gate"], "sql");
    has(on_branch(&project, &result["run"], "find.py"), "[name]");
    assert_eq!(project.read("find.py"), QUERY);

    std::fs::remove_file(project.root().join("find.py")).unwrap();
    assert!(run(&mut baba(&project, &model, &args)).exits(0).json()["run"].is_null());
    has(project.baba(&["wrap", "--model", "x"]).exits(2).stderr, "--agent");
}

#[test]
fn fix_hands_over_its_questions_with_what_it_wrote() {
    let project = calculator(&[]);
    let model = Model::start(Vec::new());
    let args = ["fix", "--yes", "--agent", "--json", "--agent-check", ""];
    let result = run(&mut baba(&project, &model, &args)).exits(0).json();
    let report = project.read(".matryoshka/scan-report.md");
    let task = &model.heard("user")[0];
    assert!(task.lines().any(|line| line.len() > 30 && report.contains(line)), "{task}\n{report}");
    assert!(changed(&result["run"]).contains(&"AGENTS.md"));
}

#[test]
fn the_skill_is_sound_and_names_only_real_flags() {
    let project = calculator(&[]);
    project.baba(&["agents", "skill", "terminal-coding-agent", "--write"]).exits(0);
    let skill = project.read(".agents/skills/terminal-coding-agent/SKILL.md");
    let help = project.baba(&["run", "--help"]).stdout;
    let words = skill.split(|c: char| c != '-' && !c.is_ascii_alphabetic());
    let flags: Vec<_> = words.filter(|word| word.starts_with("--") && *word != "---").collect();
    assert!(flags.len() > 2);
    flags.iter().for_each(|flag| has(&help, flag));
    let findings = project.baba(&["agents", "audit", "--json"]).json()["findings"].to_string();
    assert!(!findings.contains("SKILL.md"), "{findings}");
}
