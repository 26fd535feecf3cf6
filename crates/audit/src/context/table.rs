//! What each client reads in a repository, as of December 2026.

use baba_guides::SKILLS_DIR;
use baba_guides::clients::{
    CLAUDE_IMPORT_DEPTH, CLAUDE_RULES, CLAUDE_SKILLS, CLINE_RULES, COPILOT_IMPORT_DEPTH,
    COPILOT_RULES, CURSOR_RULES, GEMINI_IMPORT_DEPTH, RuleFolder, WINDSURF_RULES, ZED_ORDER,
};
use baba_repo::settings::Client;

use super::reader::{Depth, Guides, Imports, Limit, Needs, Reader, Scope, Skills};
use super::report::Kind;
use super::settings::Dialect;

pub const AS_OF: &str = "2026-12";
/// The guide that is meant for every client.
pub(super) const AGENTS: &str = "AGENTS.md";
/// Cursor has moved on from this file, so beside AGENTS.md it is a mistake with no sign of Zed too.
pub(super) const LEFTOVER: &str = ".cursorrules";

const CLAUDE_COMMANDS: (Kind, RuleFolder) =
    (Kind::Command, RuleFolder { dir: ".claude/commands", suffix: ".md" });
const CLAUDE_SUBAGENTS: (Kind, RuleFolder) =
    (Kind::Subagent, RuleFolder { dir: ".claude/agents", suffix: ".md" });

const SKILLS: Skills = Skills {
    roots: &[],
    depth: Depth::OneLevel,
    needs: Needs::NameAndDescription,
    lists_descriptions: true,
    lists_namesakes: false,
    withheld_by: &[],
    policy_file: None,
};

const READER: Reader = Reader {
    id: "",
    name: "",
    client: None,
    more_signs: &[],
    tested_version: None,
    guides: Guides::All(&[]),
    nested: Guides::All(&[]),
    empty_guide_hides: true,
    ignores_case: false,
    drops_comments: false,
    drops_copies: false,
    imports: None,
    rules: &[],
    skills: SKILLS,
    listed: &[],
    limit: None,
    settings: None,
    misplaced: &[],
};

#[rustfmt::skip]
pub const READERS: &[Reader] = &[
    Reader {
        id: "claude",
        name: "Claude Code",
        client: Some(Client::Claude),
        more_signs: &["CLAUDE.md", ".claude"],
        tested_version: Some("2.1.358"),
        guides: Guides::Either(&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], &[AGENTS, ".claude/AGENTS.md"]),
        nested: Guides::Either(&["CLAUDE.md", "CLAUDE.local.md"], &[AGENTS]),
        empty_guide_hides: false,
        drops_comments: true,
        imports: Some(Imports { depth: CLAUDE_IMPORT_DEPTH, in_rules: true, not_in: &[], takes_whole_word: false }),
        rules: &[(CLAUDE_RULES, Scope::Globs { key: "paths", everything: &["**"] })],
        skills: Skills { roots: &[CLAUDE_SKILLS], needs: Needs::Nothing, withheld_by: &["disable-model-invocation", "paths"], ..SKILLS },
        listed: &[CLAUDE_COMMANDS, CLAUDE_SUBAGENTS],
        settings: Some(Dialect::Claude),
        misplaced: &[(".claude/mcp.json", ".mcp.json"), (".claude/.mcp.json", ".mcp.json")],
        ..READER
    },
    Reader {
        id: "codex",
        name: "Codex",
        client: Some(Client::Codex),
        // It has no guide of its own besides these, and needs no other file.
        more_signs: &[AGENTS, "AGENTS.override.md"],
        tested_version: Some("0.177.3"),
        guides: Guides::First(&["AGENTS.override.md", AGENTS]),
        nested: Guides::First(&["AGENTS.override.md", AGENTS]),
        skills: Skills {
            roots: &[SKILLS_DIR, ".codex/skills"],
            depth: Depth::Any,
            needs: Needs::Description,
            lists_descriptions: false,
            lists_namesakes: true,
            policy_file: Some("agents/openai.yaml"),
            ..SKILLS
        },
        limit: Some(Limit::ChainBytes(32_768)),
        settings: Some(Dialect::Codex),
        ..READER
    },
    Reader {
        id: "cursor",
        name: "Cursor",
        client: Some(Client::Cursor),
        guides: Guides::All(&[AGENTS, "CLAUDE.md", "CLAUDE.local.md", LEFTOVER]),
        nested: Guides::All(&[AGENTS, "CLAUDE.md", "CLAUDE.local.md"]),
        drops_copies: true,
        rules: &[(CURSOR_RULES, Scope::AlwaysApply)],
        skills: Skills {
            roots: &[SKILLS_DIR, ".cursor/skills", CLAUDE_SKILLS, ".codex/skills", ".grok/skills"],
            depth: Depth::Any,
            needs: Needs::Description,
            withheld_by: &["disable-model-invocation"],
            ..SKILLS
        },
        listed: &[(Kind::Subagent, RuleFolder { dir: ".cursor/agents", suffix: ".md" }), CLAUDE_SUBAGENTS],
        limit: Some(Limit::GuideBytes(102_400)),
        ..READER
    },
    Reader {
        id: "gemini",
        name: "Gemini CLI",
        client: Some(Client::Gemini),
        tested_version: Some("0.72.0"),
        guides: Guides::All(&["GEMINI.md"]),
        nested: Guides::All(&["GEMINI.md"]),
        imports: Some(Imports { depth: GEMINI_IMPORT_DEPTH, in_rules: false, not_in: &[], takes_whole_word: true }),
        skills: Skills { roots: &[SKILLS_DIR, ".gemini/skills"], ..SKILLS },
        settings: Some(Dialect::Gemini),
        misplaced: &[(".gemini/GEMINI.md", "GEMINI.md")],
        ..READER
    },
    Reader {
        id: "copilot",
        name: "Copilot",
        client: Some(Client::Copilot),
        tested_version: Some("1.0.102"),
        guides: Guides::All(&[".github/copilot-instructions.md", AGENTS, "CLAUDE.md", "GEMINI.md"]),
        nested: Guides::All(&[AGENTS, "CLAUDE.md", "GEMINI.md"]),
        ignores_case: true,
        imports: Some(Imports { depth: COPILOT_IMPORT_DEPTH, in_rules: false, not_in: &["GEMINI.md"], takes_whole_word: false }),
        rules: &[
            (COPILOT_RULES, Scope::Globs { key: "applyTo", everything: &["**", "**/*"] }),
            (CLAUDE_RULES, Scope::Globs { key: "paths", everything: &["**", "**/*"] }),
        ],
        skills: Skills {
            roots: &[".github/skills", SKILLS_DIR, CLAUDE_SKILLS],
            depth: Depth::ToFirstSkill,
            needs: Needs::ValidYaml,
            withheld_by: &["disable-model-invocation"],
            ..SKILLS
        },
        listed: &[CLAUDE_COMMANDS, CLAUDE_SUBAGENTS, (Kind::Subagent, RuleFolder { dir: ".github/agents", suffix: ".md" })],
        misplaced: &[(".github/copilot_instructions.md", ".github/copilot-instructions.md")],
        ..READER
    },
    Reader {
        id: "windsurf",
        name: "Windsurf",
        client: Some(Client::Windsurf),
        more_signs: &[".devin/rules", ".devin/skills"],
        guides: Guides::All(&[AGENTS, ".windsurfrules"]),
        nested: Guides::All(&[AGENTS]),
        ignores_case: true,
        rules: &[(RuleFolder { dir: ".devin/rules", ..WINDSURF_RULES }, Scope::Trigger), (WINDSURF_RULES, Scope::Trigger)],
        skills: Skills { roots: &[".devin/skills", ".windsurf/skills", SKILLS_DIR], ..SKILLS },
        limit: Some(Limit::RuleCharacters(12_000)),
        ..READER
    },
    Reader {
        id: "cline",
        name: "Cline",
        client: Some(Client::Cline),
        more_signs: &[".cline"],
        guides: Guides::All(&[".clinerules", AGENTS]),
        rules: &[(CLINE_RULES, Scope::TopLevel), (RuleFolder { dir: ".cline/rules", ..CLINE_RULES }, Scope::TopLevel)],
        skills: Skills {
            roots: &[".cline/skills", ".clinerules/skills", CLAUDE_SKILLS, SKILLS_DIR],
            needs: Needs::Nothing,
            withheld_by: &["disabled"],
            ..SKILLS
        },
        listed: &[
            (Kind::Workflow, RuleFolder { dir: ".clinerules/workflows", suffix: ".md" }),
            (Kind::Workflow, RuleFolder { dir: ".cline/workflows", suffix: ".md" }),
        ],
        ..READER
    },
    Reader {
        id: "zed",
        name: "Zed",
        client: Some(Client::Zed),
        guides: Guides::First(ZED_ORDER),
        skills: Skills { roots: &[SKILLS_DIR], withheld_by: &["disable-model-invocation"], ..SKILLS },
        ..READER
    },
    Reader {
        id: "opencode",
        name: "OpenCode",
        more_signs: &["opencode.json", "opencode.jsonc", ".opencode"],
        guides: Guides::First(&[AGENTS, "CLAUDE.md", "CONTEXT.md"]),
        nested: Guides::First(&[AGENTS, "CLAUDE.md", "CONTEXT.md"]),
        skills: Skills { roots: &[".opencode/skills", ".opencode/skill", CLAUDE_SKILLS, SKILLS_DIR], depth: Depth::Any, ..SKILLS },
        settings: Some(Dialect::OpenCode),
        ..READER
    },
];
