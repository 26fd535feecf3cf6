//! Which files are audited, what they may cost, and the format of skills.

use super::{audit, findings, skill};
use crate::project::Project;
use crate::samples::random;

const HEDGE: &str = "Try to be brief.\n";

#[test]
fn every_clients_files_are_read_but_not_other_peoples() {
    let own = [
        ".clinerules/a.md",
        ".github/copilot-instructions.md",
        ".windsurfrules",
        "api/AGENTS.override.md",
        "notes/style.md",
        "tests/CLAUDE.md",
    ];
    let others = [
        "docs/agents.md",
        "tests/fixtures/a/AGENTS.md",
        "third_party/a/CLAUDE.md",
        "CLAUDE.local.md",
        "README.md",
    ];
    let project =
        Project::with(&[("CLAUDE.md", "@notes/style.md\n"), (".gitignore", "*.local.md\n")]);
    for (index, file) in own.iter().chain(&others).enumerate() {
        project.write(file, format!("{HEDGE}\n{index}\n"));
    }
    assert_eq!(audit(&project, &[]), own.map(|file| format!("{file}:1 permissive-leak")));
    assert_eq!(audit(&project, &["README.md"]), ["README.md:1 permissive-leak"]);
    assert_eq!(audit(&project, &["api"]), ["api/AGENTS.override.md:1 permissive-leak"]);
}

#[cfg(unix)]
#[test]
fn links_and_copies_count_once() {
    let guide = format!("{HEDGE}\nRead `.claude/skills/a/SKILL.md`.\n");
    let project = Project::with(&[
        ("CLAUDE.md", &guide),
        (".cursorrules", &guide),
        (".agents/skills/a/SKILL.md", &skill("a", HEDGE)),
    ]);
    project.write(".cursor/skills/a/SKILL.md", skill("a", HEDGE));
    project.link("AGENTS.md", "CLAUDE.md");
    project.link(".claude/skills", "../.agents/skills");
    assert_eq!(
        audit(&project, &[]),
        [".agents/skills/a/SKILL.md:6 permissive-leak", "CLAUDE.md:1 permissive-leak"]
    );
    assert_eq!(audit(&project, &["AGENTS.md"]), ["CLAUDE.md:1 permissive-leak"]);
}

#[test]
fn the_budget_counts_imports_and_can_be_raised() {
    for (words, args, wanted) in [
        (200, &[][..], None),
        (201, &[], Some("warning")),
        (251, &[], Some("error")),
        (251, &["--max-tokens", "251"], None),
    ] {
        let text = " the".repeat(words);
        for files in
            [&[(".cursorrules", &*text)][..], &[("CLAUDE.md", "@rules.md\n"), ("rules.md", &text)]]
        {
            let found = findings(&Project::with(files), args);
            assert_eq!(found.first().map(|it| it["severity"].as_str().unwrap()), wanted, "{words}");
        }
    }
    let project = Project::with(&[
        ("AGENTS.md", &" the".repeat(400)),
        ("matryoshka.toml", "[guides]\nmax_tokens = 400\n"),
    ]);
    assert_eq!(project.json(&["agents", "audit", "--strict"])["tokens"], 400);
}

#[test]
fn long_blocks_count_only_where_they_are_always_loaded() {
    let table = |rows| format!("|a|\n|-|\n{}", "|1|\n".repeat(rows));
    let project = Project::with(&[
        ("AGENTS.md", &format!("{}\n@more.md\n", table(23))),
        ("more.md", &table(24)),
        ("api/AGENTS.md", &table(40)),
        (
            ".cursor/rules/a.mdc",
            &format!("---\nalwaysApply: true\n---\n- A:\n  ```\n{}  ```\n", "  1\n".repeat(26)),
        ),
        (".cursor/rules/b.mdc", &format!("---\nalwaysApply: false\n---\n{}", table(40))),
    ]);
    assert_eq!(
        audit(&project, &["--max-tokens", "999"]),
        [".cursor/rules/a.mdc:5 greedy-preload", "more.md:1 greedy-preload"]
    );
}

#[test]
fn skills_keep_to_the_format() {
    let long = format!("name: a\ndescription: {}", "x".repeat(1025));
    for (folder, header, message) in [
        ("a", "name: a\ndescription: Use when: sailing", "not valid YAML"),
        ("a", "description: Sailing.", "no `name`"),
        ("a", "name: a\ndescription: ''", "no `description`"),
        ("Sea_Legs", "name: Sea_Legs\ndescription: Sailing.", "lower-case"),
        ("a--b", "name: a--b\ndescription: Sailing.", "single hyphens"),
        ("a", &long, "1025 characters"),
    ] {
        let project = Project::with(&[(
            &format!(".claude/skills/{folder}/SKILL.md"),
            &format!("---\n{header}\n---\n"),
        )]);
        let found = findings(&project, &[]);
        assert!(found[0]["message"].as_str().unwrap().contains(message), "{found:?}");
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = "# Guia\n\nSe possível, leia [a política](docs/política.md).\n\n```sh\nmake \\\n  testes\n```\n";
    let project = Project::with(&[("AGENTS.md", text)]);
    let clean = findings(&project, &[]);
    assert_eq!(clean.len(), 3, "{clean:#?}");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let latin = text.chars().map(|c| c as u8).collect();
    for bytes in
        [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes(), latin]
    {
        project.write("AGENTS.md", bytes);
        assert_eq!(findings(&project, &[]), clean);
    }
}

#[test]
fn no_text_breaks_the_audit() {
    #[rustfmt::skip]
    let pieces = [
        "`", "```sh\n", "\n", "\n\n", "> ", "- ", "| ", "|-|\n", "[", "](", ")", "é", "“", "'", "\"", " ", "@", "../", "src/a.py", "%e", "\\\n",
        "never ", "try to ", "make x", "npm run ", "cd ", " && ", "<!--", "-->", "---\n", "\u{200b}", "$ ", "<a>\n", "~~", "&amp;", "\t", ". ", "#",
    ];
    let project =
        Project::with(&[("AGENTS.md", &format!("{}{}", "> ".repeat(5000), "[".repeat(5000)))]);
    for seed in 0..300 {
        let picks = random(seed, 120).into_bytes();
        let text: String = picks
            .chunks(2)
            .map(|it| pieces[(usize::from(it[0]) * 7 + usize::from(it[1])) % pieces.len()])
            .collect();
        project.write(&format!(".claude/rules/{seed}.md"), text);
    }
    project.write("big/AGENTS.md", "a ".repeat(600_000));
    let report = project.baba(&["agents", "audit", "--json"]).exits(1).json();
    assert_eq!(
        (&report["files"], &report["skipped"][0]["file"]),
        (&301.into(), &"big/AGENTS.md".into())
    );
}
