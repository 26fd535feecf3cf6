//! Formats, exit codes, suppression, the baseline and `explain`.

use super::{audit, findings};
use crate::project::Project;
use crate::samples::{QUERY, random};

const STALE: &str = "# Ferry\n\nTides are in `src/tides.py`.\n";

#[test]
fn errors_fail_and_warnings_fail_only_when_strict() {
    let project = Project::with(&[("AGENTS.md", "Try to be brief.\n")]);
    let report = project.json(&["agents", "audit"]);
    assert_eq!((&report["score"], &report["passedStrict"]), (&95.into(), &false.into()));
    project.baba(&["agents", "audit", "--strict"]).exits(1);
    project.baba(&["agents", "audit", "GONE.md"]).exits(2);
    project.write("AGENTS.md", STALE);
    let shown = |format| project.baba(&["agents", "audit", "--format", format]).exits(1);
    assert!(
        shown("text")
            .stdout
            .contains("3 | Tides are in `src/tides.py`.\n  |               ^^^^^^^^^^^^\n")
    );
    assert!(
        shown("github")
            .stdout
            .starts_with("::error file=AGENTS.md,line=3,col=15,endColumn=27,title=dead-path::")
    );
    let run = &shown("sarif").json()["runs"][0];
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == run["results"][0]["ruleId"]), "{run}");
}

#[test]
fn a_comment_with_a_reason_accepts_a_finding() {
    let project = Project::with(&[(
        "AGENTS.md",
        "<!-- baba-ignore dead-path: the installer adds it -->\n- Use `src/a.py`.\n* Use `src/b.py`. <!-- baba-ignore dead-path: so too -->\n\
         * Use `src/c.py`.\n* Use `src/d.py`. <!-- baba-ignore dead-path -->\n\n<!-- baba-ignore dead-command: in the image -->\n```sh\nls\nls\nls\nmake a\n```\n\n\
         Try to rest.\n\n<!-- baba-ignore-file permissive-leak: these are tips -->\n",
    )]);
    assert_eq!(audit(&project, &[]), ["AGENTS.md:4 dead-path", "AGENTS.md:5 dead-path"]);
}

#[test]
fn the_baseline_is_shared_with_wrap() {
    let project = Project::with(&[("AGENTS.md", STALE), ("a.py", QUERY)]);
    for command in [&["wrap"][..], &["agents", "audit"], &["wrap"]] {
        project.json(&[command, &["--write-baseline"]].concat());
    }
    project.write("AGENTS.md", format!("See `src/fares.py`.\n\n{STALE}"));
    assert_eq!(audit(&project, &[]), ["AGENTS.md:1 dead-path"]);
    assert_eq!(audit(&project, &["--no-baseline"]).len(), 2);
    project.write("AGENTS.md", "Be brief.\n");
    project.json(&["agents", "audit", "--write-baseline"]);
    assert!(
        !project.read("matryoshka-baseline.json").contains("dead-path")
            && project.wrap(&[]).is_empty()
    );
}

#[test]
fn a_secret_is_reported_and_never_shown() {
    let secret = random(7, 36);
    let project =
        Project::with(&[("AGENTS.md", &format!("Try to use ghp_{secret} for `src/a.py`.\n"))]);
    assert!(audit(&project, &[]).contains(&"AGENTS.md:1 leaked-secret".to_owned()));
    for format in ["text", "json", "sarif", "github"] {
        let shown = project.baba(&["agents", "audit", "--format", format]).exits(1).stdout;
        assert!(!shown.contains(&secret[..12]), "{shown}");
    }
}

#[test]
fn each_rules_bad_example_is_found_and_its_good_one_is_not() {
    for rule in baba_harness::audit::RULES.iter().filter(|rule| rule.id != "shadowed") {
        let project =
            Project::with(&[("AGENTS.md", "Run the whole test suite before each commit.\n")]);
        let explained = project.json(&["explain", rule.id]);
        for (kind, is_found) in [("bad", true), ("good", false)] {
            let example = explained[kind]
                .as_str()
                .unwrap()
                .replace("<300 words on the database>", &"row ".repeat(300))
                .replace("<30 lines of schema>", &"a\n".repeat(30))
                .replace("<32 random letters and digits>", &random(3, 32))
                .replace("<U+202E>", "\u{202e}");
            project.write(rule.example_file, &example);
            assert_eq!(
                findings(&project, &[]).iter().any(|it| it["rule"] == rule.id),
                is_found,
                "{example}"
            );
        }
    }
}
