//! `agents context` against what real agents send to the model. Every file holds markers of its
//! own, and those in a request must be exactly those of the files that we say are loaded.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::launch::{self, Launch};
use crate::project::{Project, run};
use crate::scripted_model::ScriptedModel;

/// In a file's text, each of these becomes a marker that no other file has.
const SLOTS: [&str; 4] = ["{name}", "{about}", "{start}", "{end}"];
const TEXT: &str = "{start}\n\n{end}\n";
const SKILL: &str = "---\nname: {name}\ndescription: Use for {about}\n---\n{start}\n";

struct Layout {
    project: Project,
    /// Each marker, with its file and slot.
    markers: BTreeMap<String, (String, &'static str)>,
}

impl Layout {
    fn of(plain: &[&str], files: &[(&str, &str)]) -> Self {
        let project = Project::with(&[("api/notes.txt", "Notes\n")]);
        let mut layout = Self { project, markers: BTreeMap::new() };
        plain.iter().for_each(|file| layout.add(file, TEXT));
        files.iter().for_each(|(file, text)| layout.add(file, text));
        layout.project.git(&["init", "-q"]);
        layout
    }

    fn add(&mut self, file: &str, text: &str) {
        let mut text = text.to_owned();
        for slot in SLOTS {
            if text.contains(slot) {
                let marker = format!("zq{}qz", self.markers.len());
                text = text.replace(slot, &marker);
                self.markers.insert(marker, (file.to_owned(), slot));
            }
        }
        self.project.write(file, text);
    }

    fn heard_in(&self, request: &str) -> BTreeSet<String> {
        let heard = self.markers.iter().filter(|(marker, _)| request.contains(*marker));
        heard.map(|(_, (file, slot))| format!("{file} {slot}")).collect()
    }

    /// The markers of what is loaded on every turn, and of what is loaded `when` one of those is so.
    fn promised(&self, client: &str, when: &[&str]) -> BTreeSet<String> {
        let report = self.project.json(&["agents", "context", "--client", client]);
        let items = |load: &str| report["clients"][0][load]["files"].as_array().unwrap().clone();
        let items = [items("everyTurn"), items("onDemand")].concat();
        let has = |item: &Value, file: &str, slot: &str| {
            let slots: &[&str] = match item["part"].as_str().unwrap() {
                "header" if client == "codex" => &["{name}"],
                "header" => &["{name}", "{about}"],
                "start" => &["{start}"],
                _ => &SLOTS,
            };
            (item["file"] == file || item["linksTo"] == file)
                && item["when"].as_str().is_none_or(|own| when.contains(&own))
                && slots.contains(&slot)
        };
        let promised = self.markers.values();
        let promised =
            promised.filter(|(file, slot)| items.iter().any(|item| has(item, file, slot)));
        promised.map(|(file, slot)| format!("{file} {slot}")).collect()
    }
}

fn every_kind_of_file() -> Layout {
    let rule = |header: &str| format!("---\n{header}\n---\n{TEXT}");
    let mut layout = Layout::of(
        &[
            "AGENTS.md",
            "AGENT.md",
            "CLAUDE.md",
            "CLAUDE.local.md",
            "GEMINI.md",
            ".claude/CLAUDE.md",
            ".gemini/GEMINI.md",
            ".github/copilot-instructions.md",
            ".cursorrules",
            "api/AGENTS.md",
            "api/CLAUDE.md",
            "api/GEMINI.md",
            ".agents/rules/shared.md",
            ".claude/rules/deep/always.md",
            ".claude/rules/misnamed.mdc",
            ".github/instructions/bare.instructions.md",
            ".github/instructions/misnamed.md",
        ],
        &[
            (".claude/rules/scoped.md", &rule("paths: [\"src/**\"]")),
            (".claude/rules/everywhere.md", &rule("paths: [\"**\"]")),
            (".claude/rules/every-file.md", &rule("paths: \"**/*\"")),
            (".github/instructions/scoped.instructions.md", &rule("applyTo: \"src/**\"")),
            (".github/instructions/deep/all.instructions.md", &rule("applyTo: \"**\"")),
            (".claude/commands/ship.md", "---\ndescription: {about}\n---\n{start}\n"),
            (".claude/agents/reviewer.md", SKILL),
            (".github/agents/planner.agent.md", SKILL),
            (".agents/skills/quiet/SKILL.md", SKILL),
            (
                ".agents/skills/quiet/agents/openai.yaml",
                "policy:\n  allow_implicit_invocation: false\n",
            ),
        ],
    );
    for client in ["agents", "claude", "codex", "gemini", "github"] {
        let described = |more: &str| format!("---\nname: {client}-{more}\n---\n{{start}}\n");
        for (place, text) in [
            ("own/SKILL.md", described("own\ndescription: Use for {about}")),
            ("own/inner/SKILL.md", SKILL.to_owned()),
            ("group/deep/SKILL.md", SKILL.to_owned()),
            ("lower/skill.md", SKILL.to_owned()),
            ("loose.md", SKILL.to_owned()),
            ("colon/SKILL.md", described("colon\ndescription: Use when: {about}")),
            (
                "manual/SKILL.md",
                described("manual\ndescription: A {about}\ndisable-model-invocation: true"),
            ),
            ("scoped/SKILL.md", described("scoped\ndescription: A {about}\npaths: [\"src/**\"]")),
            ("twin/SKILL.md", "---\nname: twin\ndescription: A {about}\n---\n".to_owned()),
        ] {
            layout.add(&format!(".{client}/skills/{place}"), &text);
        }
    }
    layout
}

fn imports() -> Layout {
    let guide =
        "{start}\n\n@docs/d1.md @1st.md\n\nSee @stop.md. Not `@span.md`.\n\n```\n@block.md\n```\n";
    let mut layout = Layout::of(
        &[
            "1st.md",
            "stop.md",
            "span.md",
            "block.md",
            "from-agents.md",
            "from-rule.md",
            "from-gemini.md",
        ],
        &[
            ("AGENTS.md", "{start}\n\n@from-agents.md\n"),
            ("CLAUDE.md", &format!("{guide}\n@AGENTS.md\n")),
            ("GEMINI.md", &format!("{guide}\n@from-gemini.md\n")),
            (".claude/rules/imports.md", "{start}\n\n@../../from-rule.md\n"),
        ],
    );
    for depth in 1..=12 {
        layout.add(
            &format!("docs/d{depth}.md"),
            &format!("{{start}}\n\n@d{}.md @d1.md\n", depth + 1),
        );
    }
    layout
}

fn settings_and_no_claude_md() -> Layout {
    Layout::of(
        &[
            "AGENTS.md",
            "AGENTS.override.md",
            ".claude/AGENTS.md",
            "claude.md",
            "GEMINI.md",
            "TEAM.md",
            "api/AGENTS.md",
            ".claude/rules/excluded.md",
        ],
        &[
            (".gemini/settings.json", "{\n// Ours\n\"context\": {\"fileName\": [\"TEAM.md\"]}}"),
            (".claude/settings.json", r#"{"claudeMdExcludes": ["**/rules/excluded.md"]}"#),
            (".codex/config.toml", "developer_instructions = '{start}'\n"),
        ],
    )
}

fn past_the_byte_limit() -> Layout {
    let long = format!("{{start}}\n{}{{end}}\n", "Keep it short.\n".repeat(2_200));
    let layout = Layout::of(
        &["api/AGENTS.md"],
        &[("AGENTS.md", &long), ("CLAUDE.md", "\n"), (".agents/skills/linked/SKILL.md", LINKED)],
    );
    layout.project.link("GEMINI.md", "AGENTS.md");
    layout.project.link(".claude/skills/linked", "../../.agents/skills/linked");
    layout
}

const LINKED: &str = "---\nname: linked\ndescription: Use for {about}\n---\n{start}\n";

fn bridged_with_nested_guides() -> Layout {
    Layout::of(
        &["api/AGENTS.md"],
        &[
            ("AGENTS.md", TEXT),
            ("CLAUDE.md", "@AGENTS.md\n"),
            (".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#),
        ],
    )
}

/// `read` is the agent's tool for reading a file, and the name of its argument.
fn compare(client: &str, launch: Launch, read: Option<(&'static str, &str)>) {
    let layouts = [
        every_kind_of_file,
        imports,
        settings_and_no_claude_md,
        past_the_byte_limit,
        bridged_with_nested_guides,
    ];
    let mut differences = Vec::new();
    for (index, layout) in layouts.map(|make| make()).iter().enumerate() {
        let notes = layout.project.root().join("api/notes.txt");
        let script = read.map(|(tool, argument)| (tool, json!({ argument: notes })));
        let model = ScriptedModel::start(Vec::from_iter(script));
        let ran = run(&mut launch(&layout.project, &model));
        let turns = model.turns();
        let moments: [&[&str]; 2] = [&[], &["working in api/", "working on **/*"]];
        for (turn, when) in moments.into_iter().enumerate().take(1 + usize::from(read.is_some())) {
            let heard = layout.heard_in(turns.get(turn).unwrap_or_else(|| panic!("{ran:#?}")));
            let promised = layout.promised(client, when);
            assert!(!heard.is_empty(), "layout {index} shows nothing: {ran:#?}");
            for marker in heard.symmetric_difference(&promised) {
                let fault = if heard.contains(marker) { "sent unlisted" } else { "never sent" };
                differences.push(format!("layout {index}, turn {turn}: {marker} was {fault}"));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_loads_what_we_list() {
    compare("claude", launch::claude, Some(("Read", "file_path")));
}

#[test]
#[ignore = "needs Gemini CLI"]
fn gemini_loads_what_we_list() {
    compare("gemini", launch::gemini, Some(("read_file", "file_path")));
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot_loads_what_we_list() {
    compare("copilot", launch::copilot, Some(("view", "path")));
}

#[test]
#[ignore = "needs Codex CLI"]
fn codex_loads_what_we_list() {
    compare("codex", launch::codex, None);
}

#[test]
#[ignore = "needs Codex CLI"]
fn codex_cuts_the_deepest_guide_at_the_configured_limit() {
    let guide = format!("{{start}}\n{}{{end}}\n", "Keep it short.\n".repeat(40));
    let settings = "project_doc_max_bytes = 1000\nproject_doc_fallback_filenames = ['TEAM.md']\n";
    let files = [("TEAM.md", &*guide), ("api/AGENTS.md", &guide), (".codex/config.toml", settings)];
    let layout = Layout::of(&[], &files);
    let model = ScriptedModel::start(Vec::new());
    run(launch::codex(&layout.project, &model).current_dir(layout.project.root().join("api")));

    let heard = layout.heard_in(&model.turns()[0]);
    assert_eq!(heard, layout.promised("codex", &["working in api/"]));
    assert_eq!(
        Vec::from_iter(heard),
        ["TEAM.md {end}", "TEAM.md {start}", "api/AGENTS.md {start}"]
    );
}
