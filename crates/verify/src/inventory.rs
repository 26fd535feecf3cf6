//! Where every client keeps its files, and the one pass over the paths that finds them.

use baba_hooks::declared::{FORMATS, Format};
use baba_repo::{Role, Snapshot, path};
use baba_score::ends_path;

use self::Kind::*;
use crate::lists;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    RootGuide,
    NestedGuide,
    Rule,
    Skill,
    Command,
    Subagent,
    Mcp,
}

const ROOT_GUIDES: &str = "AGENTS.md CLAUDE.md GEMINI.md .claude/CLAUDE.md .claude/AGENTS.md \
    .github/copilot-instructions.md AGENTS.override.md AGENT.md .junie/guidelines.md .cursorrules \
    .windsurfrules .clinerules .rules .roorules .goosehints";
const NESTED_GUIDES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// Each may lie below any folder.
#[rustfmt::skip]
const LAYOUTS: &[(Kind, &[&str])] = &[
    (Skill, &[
        ".agents/skills/**/SKILL.md", ".agent/skills/**/SKILL.md", ".claude/skills/**/SKILL.md",
        ".codex/skills/**/SKILL.md", ".cursor/skills/**/SKILL.md", ".github/skills/**/SKILL.md",
        ".opencode/skills/**/SKILL.md", ".gemini/skills/*/SKILL.md", ".windsurf/skills/*/SKILL.md",
        ".devin/skills/*/SKILL.md", ".cline/skills/*/SKILL.md", ".clinerules/skills/*/SKILL.md",
    ]),
    (Command, &[
        ".claude/commands/**/*.md", ".cursor/commands/**/*.md", ".gemini/commands/**/*.toml",
        ".github/prompts/*.prompt.md", ".opencode/command/**/*.md", ".opencode/commands/**/*.md",
        ".windsurf/workflows/*.md", ".devin/workflows/*.md", ".clinerules/workflows/*.md", ".roo/commands/*.md",
        ".continue/prompts/*", ".zed/commands/*.md", ".agents/workflows/*", ".agent/workflows/*",
    ]),
    (Subagent, &[
        ".claude/agents/**/*.md", ".cursor/agents/*.md", ".opencode/agent/*.md", ".opencode/agents/*.md",
        ".github/agents/*.md", ".gemini/agents/*.md", ".codex/agents/*.toml",
    ]),
    (Rule, &[
        ".cursor/rules/**/*.mdc", ".claude/rules/**/*.md", ".github/instructions/**/*.instructions.md",
        ".windsurf/rules/*.md", ".devin/rules/*.md", ".clinerules/*.md", ".cline/rules/*.md", ".roo/rules/**/*.md",
        ".kiro/steering/*.md", ".continue/rules/*.md", ".agents/rules/*", ".agent/rules/*", ".gemini/rules/*",
    ]),
    (Mcp, &[
        ".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".gemini/settings.json", ".codex/config.toml",
        ".zed/settings.json", ".roo/mcp.json", ".kiro/settings/mcp.json", ".agents/mcp_config.json",
        ".agent/mcp_config.json", ".windsurf/mcp_config.json", ".devin/mcp_config.json",
    ]),
];

/// A plugin's manifest, and the client's folder that its root stands for, with its hook file.
const PLUGINS: [(&str, &str, &str); 2] = [
    (".claude-plugin/plugin.json", ".claude", "settings.json"),
    (".cursor-plugin/plugin.json", ".cursor", "hooks.json"),
];

pub struct AgentFile<'a> {
    pub path: &'a str,
    pub kind: Kind,
    /// The pattern that it fits, which tells its client.
    pub layout: &'static str,
}

/// Ignored files are listed too, so that a check can say why they do not count.
#[derive(Default)]
pub struct Inventory<'a> {
    pub files: Vec<AgentFile<'a>>,
    pub hook_files: Vec<(&'a str, &'static Format)>,
    pub env_files: Vec<&'a str>,
    pub in_root: Vec<&'a str>,
}

/// The folder that a client's file serves: the one that holds the client's own.
pub fn home_of(file: &str) -> &str {
    let hidden = file.match_indices("/.").next().map(|(at, _)| &file[..at]);
    if file.starts_with('.') { "" } else { hidden.unwrap_or(path::parent(file)) }
}

fn is_own(file: &str) -> bool {
    matches!(Role::of_dir(home_of(file)), Role::Source | Role::Test | Role::Example)
}

impl<'a> Inventory<'a> {
    pub fn take(snapshot: &'a Snapshot) -> Self {
        let mut inventory = Self::default();
        let plugin = PLUGINS.iter().find(|(manifest, ..)| snapshot.has(manifest));
        let as_client = snapshot.root().file_name().filter(|name| name.starts_with('.'));
        let mut folder = ("", false);
        for file in snapshot.all_files().iter().map(|file| file.path.as_str()) {
            let (dir, name) = file.rsplit_once('/').unwrap_or(("", file));
            if dir != folder.0 {
                folder = (dir, dir.starts_with('.') || dir.contains("/."));
            }
            if dir.is_empty() {
                inventory.in_root.push(file);
            }
            let alias = match (plugin, file.split_once('/').filter(|_| plugin.is_some())) {
                (Some((_, client, _)), Some(("skills" | "commands" | "agents", _))) => {
                    Some(path::join(client, file))
                }
                (Some((_, client, hooks)), Some(("hooks", "hooks.json"))) => {
                    Some(path::join(client, hooks))
                }
                (Some(_), None) if file == "SKILL.md" => {
                    Some(".claude/skills/root/SKILL.md".to_owned())
                }
                _ => as_client.map(|client| path::join(client, file)),
            };
            let is_notable = folder.1
                || dir.is_empty()
                || name.starts_with('.')
                || NESTED_GUIDES.contains(&name);
            if (is_notable || alias.is_some()) && is_own(file) {
                inventory.note(file, alias.as_deref().unwrap_or(file));
            }
        }
        let rank =
            |file: &AgentFile<'_>| ROOT_GUIDES.split(' ').position(|guide| guide == file.path);
        inventory.files.sort_by_key(|file| (!snapshot.has(file.path), rank(file)));
        inventory
    }

    /// `usual` is where the file would lie in an ordinary repository.
    fn note(&mut self, file: &'a str, usual: &str) {
        let name = path::name(file);
        if name == ".env" || name.starts_with(".env.") {
            self.env_files.push(file);
        }
        let format = FORMATS.iter().find(|format| ends_path(format.file, usual));
        self.hook_files.extend(format.map(|format| (file, format)));
        let laid_out = || {
            // A file directly in a skill root is no skill, and a README among rules is no rule.
            let is_stray = path::name(path::parent(usual)) == "skills"
                || name.eq_ignore_ascii_case("README.md");
            LAYOUTS
                .iter()
                .filter(|_| !is_stray && (usual.starts_with('.') || usual.contains("/.")))
                .find_map(|(kind, layouts)| {
                    Some((*kind, *layouts.iter().find(|layout| ends_path(layout, usual))?))
                })
        };
        let found = match file {
            _ if lists(ROOT_GUIDES, file) => Some((RootGuide, "")),
            "opencode.json" | "opencode.jsonc" => Some((Mcp, "")),
            _ => laid_out().or(NESTED_GUIDES.contains(&name).then_some((NestedGuide, ""))),
        };
        self.files.extend(found.map(|(kind, layout)| AgentFile { path: file, kind, layout }));
    }

    pub fn of(&self, kinds: &'static [Kind]) -> impl Iterator<Item = &AgentFile<'a>> {
        self.files.iter().filter(|file| kinds.contains(&file.kind))
    }
}
