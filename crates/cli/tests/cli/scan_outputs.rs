//! What `scan` prints and writes, and what it compares itself with.

use serde_json::json;

use crate::project::Project;
use crate::scan::full_marks;

#[track_caller]
fn shows(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn the_terminal_report_leads_to_the_next_level() {
    let project = Project::with(&[("api/AGENTS.md", ""), (".gitignore", ".env")]);
    assert!(project.baba(&["scan"]).stdout.contains("Run `baba fix`, which takes it to L2."));
    project.write("matryoshka.toml", "[fix]\nskip = [\"hooks\"]\n");
    let expected = "\
demo
● ○ ○ ○  L1 Documented   30/105 points (29%)
○ ○ ○ ○  L0 Unharnessed   19/105 points (18%), verified
Set up for Codex.

  Context & Guides    ██████████████████░░░░░░░░░░░░  12/20   60%
  Skills & Commands   ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░   0/17    0%
  Hooks & Guardrails  ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░   0/14    0%
  Sensors & Feedback  ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░   0/20    0%
  CI Feedback         ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░   0/14    0%
  Hygiene & Safety    ███████████████████████████░░░  18/20   90%

Where the verified score differs
  -11 CTX-03 CTX-04 CTX-05 CTX-06
      api/AGENTS.md: it is empty.
      Write what an agent cannot tell from the code, or delete the file.

To reach L2 Guided
It needs skills ≥ 30% or hooks ≥ 30%.

   +4 SKL-01  A skill                                     by hand
              There is no skill.
              .agents/skills/<name>/SKILL.md

   +3 SKL-02  Skills are named and described              by hand
              Put `name:` and `description:` in each skill's front matter.
              .agents/skills/<name>/SKILL.md

Next: Write down one recurring job, such as adding a migration, as a skill.
      (SKL-01)
22 more checks fail: see `baba scan --all`.
";
    assert_eq!(project.baba(&["scan"]).exits(0).stdout, expected);
}

#[test]
fn at_the_top_it_says_what_is_left() {
    let project = full_marks();
    shows(&project.baba(&["scan"]).stdout, &["Nothing is left", "Next: Mend what the verified"]);
    let guide = format!("{}{}", crate::verified::GUIDE, crate::samples::rules(14));
    shows(
        &crate::verified::honest(&[("AGENTS.md", &guide)]).baba(&["scan"]).stdout,
        &["--min-level 4"],
    );
    std::fs::remove_file(project.root().join("LICENSE")).unwrap();
    shows(&project.baba(&["scan"]).stdout, &["L4 Self-correcting", "What is left", "+2 HYG-05"]);
}

#[test]
fn all_lists_every_check_within_80_columns() {
    let project = Project::with(&[(&format!("{}/.agents/rules/a", "long".repeat(40)), "")]);
    let page = project.baba(&["scan", "--all"]).stdout;
    for check in project.json(&["scan"])["checks"].as_array().unwrap() {
        shows(&page, &[check["id"].as_str().unwrap()]);
    }
    assert!(page.lines().all(|line| line.chars().count() <= 80), "{page}");
}

#[test]
fn a_leak_is_reported_at_any_level_but_never_quoted() {
    let body = "Zq81".repeat(9);
    let command = format!("notify --key ghp_{body}/a.sh --password {body}/x");
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
    let project = Project::with(&[
        (".claude/settings.json", &hooks.to_string()),
        (".mcp.json", &json!({"password": body}).to_string()),
    ]);
    shows(&project.baba(&["scan"]).stdout, &["Exposed credentials", "Next: Revoke"]);
    for format in [&["--all"][..], &["--json"], &["--md", "-"]] {
        let run = project.baba(&[&["scan"], format].concat()).exits(0);
        assert!(!format!("{run:?}").contains(&body), "{run:#?}");
    }
}

#[cfg(unix)]
#[test]
fn repository_text_stays_text() {
    let project = Project::with(&[(".agents/rules/<b>|[x](y)\n# \u{1b}[31m", "")]);
    let markdown = project.baba(&["scan", "--md", "-"]).exits(0).stdout;
    shows(&markdown, &[r"\<b\>\|\[x\](y) \#  \[31m"]);
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    let page = crate::project::run(command.args(["scan", "--all"]).env("CLICOLOR_FORCE", "1"));
    shows(&page.stdout, &["\u{fffd}[31m"]);
}

#[test]
fn markdown_goes_to_a_file_or_alone_to_stdout() {
    let project = Project::with(&[("AGENTS.md", "")]);
    let markdown = project.baba(&["scan", "--md", "-"]).exits(0).stdout;
    assert!(markdown.starts_with("# Harness report\n\n**L0 Unharnessed**: 18/105"), "{markdown}");
    shows(&markdown, &["| Context & Guides | 5/20 | 25% |", "## To reach L1", "| n/a | [HYG-08]"]);
    assert_eq!(project.json(&["scan", "--md", "report.md"])["score"]["earned"], 18);
    assert_eq!(project.read("report.md"), markdown);
}

#[test]
fn the_badge_goes_where_it_is_meant_to() {
    for (args, file, level) in [
        (&["--badge"][..], "harness-badge.svg", "L1"),
        (&["api", "--badge"], "api/harness-badge.svg", "L0"),
        (&["--badge", "api"], "api/harness-badge.svg", "L0"),
        (&[".", "--badge", "api"], "api/harness-badge.svg", "L1"),
        (&["--badge", "api.svg", "api"], "api.svg", "L0"),
    ] {
        let project = Project::with(&[("api/AGENTS.md", "")]);
        project.baba(&[&["scan"], args].concat()).exits(0);
        shows(&project.read(file), &["width=\"112\"", &format!(">{level}<")]);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let project = Project::with(&[("../home/notes", "mine")]);
    project.link("harness-badge.svg", project.home().join("notes"));
    let run = project.baba(&["scan", "--badge", "--json"]).exits(2);
    shows(run.json()["message"].as_str().unwrap(), &["harness-badge.svg", "link"]);
    assert_eq!(project.read("../home/notes"), "mine");
}

#[test]
fn diff_shows_what_changed() {
    let project = Project::with(&[("LICENSE", "")]);
    let before = project.json(&["scan"]);
    let utf16 =
        format!("\u{feff}{before}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    project.write("before.json", utf16);
    std::fs::remove_file(project.root().join("LICENSE")).unwrap();
    project.write("README.md", "");
    project.write(".mcp.json", "{}");

    let result = project.json(&["scan", "--diff", "before.json"]);
    assert_eq!(result["baseline"], before);
    assert_eq!(result["current"]["score"]["earned"], 18);
    let diff = &result["diff"];
    let changes = diff["checksChanged"].as_array().unwrap().iter();
    assert_eq!(
        changes.map(|change| json!([change["id"], change["change"]])).collect::<Vec<_>>(),
        [
            json!(["CTX-07", "newly-passing"]),
            json!(["HYG-05", "newly-failing"]),
            json!(["HYG-08", "became-applicable"])
        ]
    );
    assert_eq!(json!([diff["maturityModelChanged"], diff["presetChanged"]]), json!([false, false]));
    for format in [&[][..], &["--md", "-"]] {
        let run = project.baba(&[&["scan", "--diff", "before.json"], format].concat()).exits(0);
        shows(&run.stdout, &["16 → 18 points (+2)", "HYG-05 now fails"]);
    }
}

#[test]
fn diff_refuses_what_it_cannot_compare() {
    let project = Project::with(&[]);
    let mut incomplete = project.json(&["scan"]);
    incomplete["verdicts"]["maturity"]["status"] = json!("incomplete");
    for (baseline, cause) in [
        ("L3".to_owned(), "is not JSON"),
        ("{}".to_owned(), "is not a scan's report"),
        (incomplete.to_string(), "incomplete scan"),
        (project.json(&["scan", "--rules", "classic"]).to_string(), "another table"),
    ] {
        project.write("old.json", baseline);
        shows(&project.baba(&["scan", "--diff", "old.json"]).exits(2).stderr, &["old.json", cause]);
    }
}

#[cfg(unix)]
mod oracle {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::project::{Run, run};

    /// Scans with only `folder` on PATH, where `script` poses as harness-score.
    fn consult(project: &Project, folder: &str, script: &str, flags: &[&str]) -> Run {
        let program = format!("{folder}/harness-score");
        project.write(&program, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(project.root().join(program), PermissionsExt::from_mode(0o755))
            .unwrap();
        let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
        command.env("PATH", project.root().join(folder).canonicalize().unwrap());
        run(command.args(["scan", "--oracle"]).args(flags)).exits(0)
    }

    #[test]
    fn differences_are_shown() {
        let project = Project::with(&[]);
        let answer = json!({"level": {"index": 0}, "score": {"earned": 14, "max": 108, "percent": 13},
            "tool": {"version": "9.9"}, "dimensions": [],
            "checks": project.json(&["scan"])["checks"].as_array().unwrap().iter()
                .map(|check| json!({"id": check["id"], "passed": check["passed"]})).collect::<Vec<_>>()});
        let script = format!("test -d \"$1\" && test \"$2\" = --json && echo '{answer}'");
        shows(&consult(&project, "../home/bin", &script, &[]).stdout, &["Version 9.9 agrees"]);

        project.write("README.md", "");
        let page = consult(&project, "../home/bin", &script, &[]).stdout;
        shows(&page, &["differs: L0, 14/108", "CTX-07 passes here, and fails there."]);
        let report = consult(&project, "../home/bin", &script, &["--json"]).json();
        let difference = json!([{"id": "CTX-07", "ours": true, "theirs": false}]);
        assert_eq!(report["matryoshka"]["oracle"]["differences"], difference);
        assert_eq!(report["oracleScore"], 15);
    }

    #[test]
    fn a_failure_is_explained() {
        let run =
            consult(&Project::with(&[]), "../home/bin", "echo no node >&2; exit 3", &["--json"]);
        assert_eq!(run.json()["matryoshka"]["oracle"]["status"], "failed");
        shows(&run.stderr, &["printed no report", "no node"]);
    }

    #[test]
    fn a_program_in_the_repository_is_never_run() {
        let project = Project::with(&[(".git/HEAD", ""), ("api/README.md", "")]);
        for target in [".", "api"] {
            let run =
                consult(&project, "node_modules/.bin", ": > \"$HOME/ran\"", &[target, "--json"]);
            assert_eq!(run.json()["matryoshka"]["oracle"]["status"], "absent");
            shows(&run.stderr, &["not on PATH"]);
        }
        assert!(!project.has("../home/ran"));
    }
}
