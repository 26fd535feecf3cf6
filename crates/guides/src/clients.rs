//! What each client reads besides AGENTS.md, as of December 2026, and the files that lead it to ours.

use std::collections::BTreeSet;

use baba_repo::plan::HAS_LINKS;
use baba_repo::plan::jsonc::{self, Document, JsonError};
use baba_repo::settings::Client;
use baba_repo::{PlanError, path, text};
use jsonc_parser::cst::CstInputValue;

use crate::skills::{self, SKILLS_DIR};
use crate::{Refresh, Skill, Writer, markdown};

/// Paths that show a client in use.
pub const SIGNS: &[(Client, &[&str])] = &[
    (Client::Cursor, &[".cursor", ".cursorrules", ".cursorignore"]),
    (Client::Gemini, &[".gemini", "GEMINI.md"]),
    (Client::Codex, &[".codex"]),
    (
        Client::Copilot,
        &[".github/copilot-instructions.md", ".github/instructions", ".github/prompts"],
    ),
    (Client::Windsurf, &[".windsurf", ".windsurfrules"]),
    (Client::Cline, &[".clinerules"]),
    (Client::Zed, &[".zed", ".rules"]),
];

/// Zed reads only the first of these that it finds.
pub const ZED_ORDER: &[&str] = &[
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

/// How many `@path` imports deep each client goes.
pub const CLAUDE_IMPORT_DEPTH: usize = 4;
pub const GEMINI_IMPORT_DEPTH: usize = 5;
pub const COPILOT_IMPORT_DEPTH: usize = 8;

/// Where a client keeps its rules, and how their names must end.
#[derive(Debug, Clone, Copy)]
pub struct RuleFolder {
    pub dir: &'static str,
    pub suffix: &'static str,
}

const SHARED_RULES: RuleFolder = RuleFolder { dir: ".agents/rules", suffix: ".md" };
pub const CLAUDE_RULES: RuleFolder = RuleFolder { dir: ".claude/rules", suffix: ".md" };
pub const CURSOR_RULES: RuleFolder = RuleFolder { dir: ".cursor/rules", suffix: ".mdc" };
pub const COPILOT_RULES: RuleFolder =
    RuleFolder { dir: ".github/instructions", suffix: ".instructions.md" };
pub const WINDSURF_RULES: RuleFolder = RuleFolder { dir: ".windsurf/rules", suffix: ".md" };
pub const CLINE_RULES: RuleFolder = RuleFolder { dir: ".clinerules", suffix: ".md" };

/// One client's way to attach a rule to paths.
struct RuleForm {
    /// `None` for the shared form, which is always written.
    client: Option<Client>,
    folder: RuleFolder,
    /// `{list}` is a YAML list of the globs, and `{joined}` the globs with commas between.
    header: &'static str,
}

#[rustfmt::skip]
const RULE_FORMS: &[RuleForm] = &[
    RuleForm { client: None, folder: SHARED_RULES, header: "trigger: glob\nglobs: \"{joined}\"" },
    RuleForm { client: Some(Client::Claude), folder: CLAUDE_RULES, header: "paths: {list}" },
    // Cursor takes quotes here as part of the pattern.
    RuleForm { client: Some(Client::Cursor), folder: CURSOR_RULES, header: "globs: {joined}\nalwaysApply: false" },
    RuleForm { client: Some(Client::Copilot), folder: COPILOT_RULES, header: "applyTo: \"{joined}\"" },
    RuleForm { client: Some(Client::Windsurf), folder: WINDSURF_RULES, header: "trigger: glob\nglobs: \"{joined}\"" },
    RuleForm { client: Some(Client::Cline), folder: CLINE_RULES, header: "paths: {list}" },
];

pub const CLAUDE_SKILLS: &str = ".claude/skills";
pub const GEMINI_SETTINGS: &str = ".gemini/settings.json";

/// Claude Code, the `targets`, and the clients whose files the repository has.
pub fn in_use(writer: &Writer<'_>, targets: &BTreeSet<Client>) -> BTreeSet<Client> {
    let snapshot = writer.snapshot;
    // A link to an AGENTS.md that is yet to be written counts too.
    let is_there = |sign: &&str| {
        snapshot.has(sign)
            || snapshot.has_dir(sign)
            || writer.plan.is_link(sign) && !snapshot.is_ignored(sign)
    };
    let shown = SIGNS.iter().filter(|(_, signs)| signs.iter().any(is_there));
    shown
        .map(|(client, _)| *client)
        .chain([Client::Claude])
        .chain(targets.iter().copied())
        .collect()
}

pub(crate) fn write_rules(
    skills: &[Skill],
    clients: &BTreeSet<Client>,
    writer: &mut Writer<'_>,
) -> Result<(), PlanError> {
    for form in
        RULE_FORMS.iter().filter(|form| form.client.is_none_or(|client| clients.contains(&client)))
    {
        // Where the client's folder is a link to the shared one, it already has the rules.
        if form.client.is_some()
            && writer.plan.real_path(form.folder.dir).ok()
                == writer.plan.real_path(SHARED_RULES.dir).ok()
        {
            continue;
        }
        for skill in skills.iter().filter(|skill| !skill.globs.is_empty()) {
            let list: Vec<_> = skill.globs.iter().map(|glob| format!("\"{glob}\"")).collect();
            let header = form.header.replace("{list}", &format!("[{}]", list.join(", ")));
            let header = header.replace("{joined}", &skill.globs.join(","));
            let files = match form.client {
                // Since version 4 it loads every rule, and drops the header.
                Some(Client::Cline) => markdown::code_list(&skill.globs),
                _ => "these files".to_owned(),
            };
            let rule =
                format!("---\n{header}\n---\n\nRead `{}` before changing {files}.\n", skill.path());
            let file = format!("{}/{}{}", form.folder.dir, skill.topic.name(), form.folder.suffix);
            writer.generate(&file, &rule, Refresh::IfUntouched)?;
        }
        writer.retire(form.folder.dir)?;
    }
    Ok(())
}

pub(crate) fn bridge(
    clients: &BTreeSet<Client>,
    writer: &mut Writer<'_>,
    notes: &mut Vec<String>,
) -> Result<(), PlanError> {
    show_skills_to_claude(writer)?;
    show_nested_guides_to_claude(writer)?;
    if clients.contains(&Client::Gemini) && writer.plan.exists("AGENTS.md") {
        name_guide_for_gemini(writer)?;
    }
    let mut ahead_in_zed = ZED_ORDER.iter().take_while(|file| **file != "AGENTS.md");
    let first_for_zed =
        ahead_in_zed.find(|file| writer.snapshot.has(file) && writer.plan.exists(file));
    if let Some(file) = first_for_zed.filter(|_| clients.contains(&Client::Zed))
        && !writer.plan.is_link(file)
        && !matches!(writer.plan.read(file), Ok(Some(text)) if text.contains("AGENTS.md"))
    {
        notes.push(format!(
            "Zed reads {file} instead of AGENTS.md: point to AGENTS.md from it, or remove it."
        ));
    }
    Ok(())
}

/// Once the root has a CLAUDE.md, Claude Code reads no AGENTS.md below it.
fn show_nested_guides_to_claude(writer: &mut Writer<'_>) -> Result<(), PlanError> {
    const OWN: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];
    if !OWN.iter().any(|file| writer.plan.exists(file)) {
        return Ok(());
    }
    let snapshot = writer.snapshot;
    let is_code = |role| matches!(role, baba_repo::Role::Source | baba_repo::Role::Test);
    for guide in snapshot.files().filter(|file| file.name() == "AGENTS.md" && is_code(file.role)) {
        let dir = path::parent(&guide.path);
        let is_foreign =
            |name: &str| name.starts_with('.') || ["skills", "templates"].contains(&name);
        let is_bridged = OWN.iter().any(|file| writer.plan.exists(&path::join(dir, file)));
        if !dir.is_empty() && !guide.linked && !is_bridged && !dir.split('/').any(is_foreign) {
            writer.generate(&path::join(dir, OWN[0]), "@AGENTS.md\n", Refresh::IfUntouched)?;
        }
    }
    Ok(())
}

fn show_skills_to_claude(writer: &mut Writer<'_>) -> Result<(), PlanError> {
    if writer.plan.real_path(CLAUDE_SKILLS).ok() == writer.plan.real_path(SKILLS_DIR).ok() {
        return Ok(());
    }
    for name in skills::present(writer) {
        let (source, bridge) = (path::join(SKILLS_DIR, &name), path::join(CLAUDE_SKILLS, &name));
        if HAS_LINKS {
            writer.link(&bridge, &source)?;
        } else if !writer.plan.exists(&bridge) || writer.snapshot.has_dir(&bridge) {
            let skill = writer.plan.read(&format!("{source}/SKILL.md"))?.unwrap_or_default();
            writer.generate(
                &format!("{bridge}/SKILL.md"),
                &text::with_unix_newlines(skill),
                Refresh::Lines,
            )?;
        }
    }
    writer.retire(CLAUDE_SKILLS)
}

fn name_guide_for_gemini(writer: &mut Writer<'_>) -> Result<(), PlanError> {
    let own_guide = writer.plan.read("GEMINI.md").ok().flatten().unwrap_or_default();
    let is_bridged = writer.plan.real_path("GEMINI.md").ok()
        == writer.plan.real_path("AGENTS.md").ok()
        || markdown::imports(&own_guide, "").iter().any(|file| file == "AGENTS.md");
    // Set once: whoever takes it out again means it.
    let was_set = writer.ledger.get(GEMINI_SETTINGS).is_some() && !writer.force;
    if is_bridged || was_set || !writer.may_write(GEMINI_SETTINGS) {
        return Ok(());
    }
    let settings = writer.plan.read(GEMINI_SETTINGS)?.unwrap_or_default();
    match with_context_file(&settings) {
        Ok(None) => {}
        Ok(Some(edited)) => {
            writer.plan.write(GEMINI_SETTINGS, &edited)?;
            writer.ledger.record(GEMINI_SETTINGS, "");
        }
        Err(cause) => writer.skip(GEMINI_SETTINGS, format!("{cause}; correct that and run again")),
    }
    Ok(())
}

/// The settings with AGENTS.md in `context.fileName`, or `None` if it is there already.
fn with_context_file(settings: &str) -> Result<Option<String>, JsonError> {
    let document = Document::parse(settings)?;
    let context = jsonc::object(&document.top, "context")?;
    let with_ours = |other: String| CstInputValue::Array(vec![other.into(), "AGENTS.md".into()]);
    let Some(property) = context.get("fileName") else {
        // In older versions naming any file replaces the default, so the default is named too.
        context.append("fileName", with_ours("GEMINI.md".into()));
        return Ok(Some(document.text()));
    };
    match (property.array_value(), property.value().and_then(jsonc::string)) {
        (Some(list), _)
            if list.elements().into_iter().filter_map(jsonc::string).any(|n| n == "AGENTS.md") =>
        {
            return Ok(None);
        }
        (Some(list), _) => drop(list.append("AGENTS.md".into())),
        (_, Some(name)) if name == "AGENTS.md" => return Ok(None),
        (_, Some(name)) => property.set_value(with_ours(name)),
        _ => {
            return Err(JsonError::WrongType {
                key: "context.fileName".into(),
                wanted: "a name or a list",
            });
        }
    }
    Ok(Some(document.text()))
}
