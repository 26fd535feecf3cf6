//! Which files are rules, skills, commands and so on, and for which client.

use baba_repo::path;
use serde::Serialize;

use self::Client::*;
use self::Kind::*;
use crate::pattern::ends_path;

/// An agent or editor. In the order of their ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    Antigravity,
    ClaudeCode,
    Cline,
    Codex,
    Continue,
    Copilot,
    Cursor,
    Devin,
    Opencode,
    Windsurf,
    Zed,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Antigravity => "Antigravity",
            ClaudeCode => "Claude Code",
            Cline => "Cline",
            Codex => "Codex",
            Continue => "Continue",
            Copilot => "GitHub Copilot",
            Cursor => "Cursor",
            Devin => "Devin",
            Opencode => "OpenCode",
            Windsurf => "Windsurf",
            Zed => "Zed",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Rule,
    Skill,
    Command,
    Subagent,
    Hooks,
    Mcp,
}

/// The first of these that exists is the root guide.
pub const ROOT_GUIDES: &[&str] =
    &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".claude/AGENTS.md"];

/// Anywhere else, a file with one of these names is a rule for its folder.
const NESTED_GUIDES: &[(&str, Client)] =
    &[("AGENTS.md", Codex), ("CLAUDE.md", ClaudeCode), ("GEMINI.md", Antigravity)];

/// Each may lie at any depth, and starts with a dot.
const LAYOUTS: &[(&str, Kind, Client)] = &[
    (".cursor/rules/*.mdc", Rule, Cursor),
    (".windsurf/rules/*.md", Rule, Windsurf),
    (".clinerules/*.md", Rule, Cline),
    (".continue/rules/*.md", Rule, Continue),
    (".github/instructions/*.instructions.md", Rule, Copilot),
    (".agents/rules/*", Rule, Antigravity),
    (".agent/rules/*", Rule, Antigravity),
    (".gemini/rules/*", Rule, Antigravity),
    (".claude/rules/**/*.md", Rule, ClaudeCode),
    (".cursor/skills/*/SKILL.md", Skill, Cursor),
    (".claude/skills/*/SKILL.md", Skill, ClaudeCode),
    (".devin/skills/*/SKILL.md", Skill, Devin),
    (".agents/skills/*/SKILL.md", Skill, Codex),
    (".agents/skills/*/SKILL.md", Skill, Antigravity),
    (".cursor/commands/*.md", Command, Cursor),
    (".claude/commands/*.md", Command, ClaudeCode),
    (".windsurf/workflows/*.md", Command, Windsurf),
    (".continue/prompts/*", Command, Continue),
    (".zed/commands/*.md", Command, Zed),
    (".agents/workflows/*", Command, Antigravity),
    (".agent/workflows/*", Command, Antigravity),
    (".cursor/agents/*.md", Subagent, Cursor),
    (".claude/agents/*.md", Subagent, ClaudeCode),
    (".opencode/agents/*.md", Subagent, Opencode),
    (".cursor/hooks.json", Hooks, Cursor),
    (".claude/settings.json", Hooks, ClaudeCode),
    (".devin/hooks.v1.json", Hooks, Devin),
    (".devin/config.json", Hooks, Devin),
    (".cursor/mcp.json", Mcp, Cursor),
    (".mcp.json", Mcp, ClaudeCode),
    (".agents/mcp_config.json", Mcp, Antigravity),
    (".agent/mcp_config.json", Mcp, Antigravity),
];

/// A plugin's manifest, the folder that its parts stand for, and what its hooks stand for.
const PLUGINS: &[(&str, &str, &str)] = &[
    (".claude-plugin/plugin.json", ".claude", ".claude/settings.json"),
    (".cursor-plugin/plugin.json", ".cursor", ".cursor/hooks.json"),
];

#[derive(Debug)]
pub struct Artefact<'a> {
    pub path: &'a str,
    /// Where it would lie in an ordinary repository.
    pub usual_path: String,
    pub kind: Kind,
    pub client: Client,
    /// How many folders lie above the client's own.
    pub depth: usize,
}

impl Artefact<'_> {
    pub fn is_nested_guide(&self) -> bool {
        nested_guide(self.path, path::name(self.path)).is_some()
    }
}

fn nested_guide(path: &str, name: &str) -> Option<Client> {
    let (_, client) = NESTED_GUIDES.iter().find(|(guide, _)| *guide == name)?;
    (!ROOT_GUIDES.contains(&path)).then_some(*client)
}

/// Whether any check about agent files would look at `path`.
pub fn is_agent_file(path: &str) -> bool {
    path == ".cursorrules"
        || NESTED_GUIDES.iter().any(|(guide, _)| *guide == path::name(path))
        || LAYOUTS.iter().any(|(layout, ..)| ends_path(layout, path))
}

/// Knows how the root folder itself changes what a path means.
pub struct Classifier {
    /// The root's name, if it is a client's folder.
    client_folder: Option<&'static str>,
    /// As in [`PLUGINS`], less the manifest.
    plugin: Option<(&'static str, &'static str)>,
    has_skills_folder: bool,
}

impl Classifier {
    pub fn new(root_name: &str, paths: &[&str]) -> Self {
        let mut folders = LAYOUTS.iter().filter_map(|(layout, ..)| Some(layout.split_once('/')?.0));
        let plugin = PLUGINS.iter().find(|(manifest, ..)| paths.binary_search(manifest).is_ok());
        Self {
            client_folder: folders.find(|folder| *folder == root_name),
            plugin: plugin.map(|(_, folder, hooks)| (*folder, *hooks)),
            has_skills_folder: plugin.is_some() && paths.iter().any(|p| p.starts_with("skills/")),
        }
    }

    /// Every reading of a file, the preferred one of each kind first.
    pub fn classify<'a>(&self, path: &'a str, name: &str, is_hidden: bool) -> Vec<Artefact<'a>> {
        let mut found = Vec::new();
        let alias = self.client_folder.map(|folder| path::join(folder, path));
        let alias = alias.or_else(|| self.plugin_part(path));
        let layouts = if is_hidden || alias.is_some() { LAYOUTS } else { &[] };
        for &(layout, kind, client) in layouts {
            let folder = layout.split('/').next();
            let alias = alias.as_deref().filter(|alias| alias.split('/').next() == folder);
            let usual = alias.unwrap_or(path);
            if ends_path(layout, usual) {
                let depth = usual.split('/').take_while(|part| Some(*part) != folder).count();
                found.push(Artefact { path, usual_path: usual.to_owned(), kind, client, depth });
            }
        }
        if let Some(client) = nested_guide(path, name) {
            let usual_path = path.to_owned();
            found.push(Artefact { path, usual_path, kind: Rule, client, depth: 0 });
        }
        found
    }

    fn plugin_part(&self, path: &str) -> Option<String> {
        let (folder, hooks) = self.plugin?;
        match path.split_once('/') {
            Some(("skills" | "commands" | "agents", _)) => Some(path::join(folder, path)),
            Some(("hooks", "hooks.json")) => Some(hooks.to_owned()),
            None if path == "SKILL.md" && !self.has_skills_folder => {
                Some(path::join(folder, "skills/root/SKILL.md"))
            }
            _ => None,
        }
    }
}
