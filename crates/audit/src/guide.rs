//! Which files instruct an agent, and when each is loaded.

use std::collections::{HashMap, HashSet};

use baba_guides::markdown;
use baba_repo::{File, Role, Snapshot, path};

use crate::document::Document;
use crate::front_matter::FrontMatter;

pub const MAX_GUIDE_BYTES: u64 = 1 << 20;
pub const SKILL_FILE: &str = "SKILL.md";

/// From the folder that each governs, in lower case. Of several copies, the first is audited.
const GUIDES: &[&str] = &[
    "agents.md",
    "agents.override.md",
    ".claude/claude.md",
    "claude.md",
    "claude.local.md",
    ".gemini/gemini.md",
    "gemini.md",
    ".github/copilot-instructions.md",
    ".junie/guidelines.md",
    "agent.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".roorules",
    ".goosehints",
    ".rules",
];

/// Each folder of rules, and whether a rule there that names no files is always loaded.
const RULE_DIRS: &[(&str, bool)] = &[
    (".agents/rules", false),
    (".agent/rules", false),
    (".claude/rules", true),
    (".cursor/rules", false),
    (".github/instructions", false),
    (".windsurf/rules", false),
    (".devin/rules", false),
    (".clinerules", true),
    (".roo/rules", true),
    (".kiro/steering", false),
];

/// The folders whose `skills` a client reads.
const SKILL_OWNERS: &str =
    ".agents .agent .claude .codex .cursor .gemini .github .windsurf .devin .opencode .cline";
/// Names the skills that were installed from elsewhere.
const SKILL_LOCK: &str = "skills-lock.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Root,
    Nested,
    Rule,
    Imported,
    Skill,
    /// Markdown directly in a skill root.
    Loose,
}

pub struct Guide {
    /// With links followed.
    pub path: String,
    pub kind: Kind,
    /// The folder that it governs.
    pub home: String,
    /// The name of the folder in which a client finds it.
    pub folder: String,
    pub text: String,
    pub document: Document,
    pub is_always_loaded: bool,
    /// A skill written for any repository, whose paths and commands are not this one's.
    pub is_portable: bool,
}

#[derive(Default)]
pub struct Guides {
    pub all: Vec<Guide>,
    /// Each link or copy, and the file that is audited in its place.
    twins: HashMap<String, String>,
    /// Each file that could not be read, and why.
    pub unread: Vec<(String, String)>,
}

/// The folder that a client's skill root serves, and the part of `path` below that root.
pub fn in_skill_root(path: &str) -> Option<(&str, &str)> {
    path.match_indices("/skills/").find_map(|(at, found)| {
        let is_root = SKILL_OWNERS.split(' ').any(|owner| owner == path::name(&path[..at]));
        is_root.then(|| (path::parent(&path[..at]), &path[at + found.len()..]))
    })
}

fn rule_dir(file: &str) -> Option<(&str, bool)> {
    RULE_DIRS.iter().find_map(|(dir, is_always)| {
        let (home, rest) = file.split_once(dir)?;
        let is_whole = (home.is_empty() || home.ends_with('/')) && rest.starts_with('/');
        is_whole.then(|| (home.trim_end_matches('/'), *is_always))
    })
}

/// A file's kind, its rank among copies, and the folder that it governs.
fn classify(file: &str) -> Option<(Kind, usize, &str)> {
    let (name, dir) = (path::name(file), path::parent(file));
    let is_markdown = ["md", "mdc"].iter().any(|e| path::extension(file).eq_ignore_ascii_case(e));
    if !is_markdown && !name.starts_with('.') {
        return None;
    }
    let is_skill = name.eq_ignore_ascii_case(SKILL_FILE);
    match in_skill_root(file) {
        Some((home, rest)) if !rest.contains('/') => {
            return is_markdown.then_some((Kind::Loose, 0, home));
        }
        Some((home, _)) => return is_skill.then_some((Kind::Skill, 0, home)),
        None if is_skill && path::name(path::parent(dir)) == "skills" => {
            return Some((Kind::Skill, 1, path::parent(path::parent(dir))));
        }
        None => {}
    }
    if let Some((home, _)) = rule_dir(file).filter(|_| is_markdown) {
        return (!name.eq_ignore_ascii_case("readme.md")).then_some((Kind::Rule, 0, home));
    }
    GUIDES.iter().enumerate().find_map(|(rank, guide)| {
        let (home, own) = file.split_at_checked(file.len().checked_sub(guide.len())?)?;
        // Further down, `docs/agents.md` is a page about agents.
        let is_named = own.eq_ignore_ascii_case(guide)
            && (home.is_empty()
                || home.ends_with('/')
                    && !name.starts_with(char::is_lowercase)
                    && !name.chars().nth(1).is_some_and(|c| is_markdown && c.is_lowercase()));
        let kind = if home.is_empty() { Kind::Root } else { Kind::Nested };
        is_named.then(|| (kind, rank, home.trim_end_matches('/')))
    })
}

/// Whether the repository's own agents work in `home`.
fn is_own(home: &str, kind: Kind) -> bool {
    let is_template = home.split('/').any(|name| matches!(name, "template" | "templates"));
    match Role::of_dir(home) {
        Role::Source => !is_template,
        Role::Test | Role::Example => kind != Kind::Skill && !is_template,
        Role::Fixture | Role::Vendored | Role::BuildOutput => false,
    }
}

/// Whether an import is prose, and not a manifest or source file.
pub fn is_prose(file: &str) -> bool {
    matches!(&*path::extension(file).to_lowercase(), "md" | "mdc" | "mdx" | "markdown" | "txt")
}

impl Guides {
    /// The file that is audited in the place of `file`: a link may lead to a copy.
    pub fn original<'f>(&'f self, file: &'f str) -> &'f str {
        let twin = |file: &'f str| self.twins.get(file).map_or(file, String::as_str);
        twin(twin(file))
    }

    /// The links to `file`, and its copies.
    pub fn twins_of<'f>(&'f self, file: &'f str) -> impl Iterator<Item = &'f str> {
        let twins = self.twins.keys().map(String::as_str);
        twins.filter(move |twin| *twin != file && self.original(twin) == file)
    }

    /// The `named` files are audited whatever they are called, and wherever they are.
    pub fn find(snapshot: &Snapshot, named: &[&str]) -> Self {
        let candidate = |file: &File| {
            let is_named = named.contains(&file.path.as_str());
            let unknown = || is_named.then_some((Kind::Imported, 0, ""));
            let (kind, rank, home) = classify(&file.path).or_else(unknown)?;
            let is_wanted = is_named || !file.ignored && is_own(home, kind);
            is_wanted.then(|| (kind, file.linked, rank, file.path.clone(), home.to_owned()))
        };
        let mut found: Vec<_> = snapshot.all_files().iter().filter_map(candidate).collect();
        found.sort();
        let installed = snapshot.read(SKILL_LOCK).unwrap_or_default();

        let mut guides = Self::default();
        let (mut seen, mut contents) = (HashSet::new(), HashMap::new());
        // Last first, so that a file's imports are read before the next file.
        let pending =
            found.into_iter().rev().map(|(kind, _, _, file, home)| (kind, file, home, false));
        let mut pending: Vec<_> = pending.collect();
        while let Some((kind, file, home, is_preloaded)) = pending.pop() {
            let is_link = snapshot.get(&file).is_some_and(|file| file.linked);
            let real = is_link.then(|| snapshot.real_path(&file)).flatten().unwrap_or(file.clone());
            if is_link {
                guides.twins.insert(file.clone(), real.clone());
            }
            if !seen.insert(real.clone()) {
                continue;
            }
            let text = match snapshot.read_within(&file, MAX_GUIDE_BYTES) {
                Ok(text) => text,
                Err(error) => {
                    guides.unread.push((file, error.to_string()));
                    continue;
                }
            };
            // A skill copied under another name is wrong in a way that the original is not.
            let folder = path::name(path::parent(&file)).to_owned();
            let place = if kind == Kind::Skill { folder.clone() } else { home.clone() };
            let original = contents.entry((place, text.clone())).or_insert(real.clone());
            if *original != real {
                guides.twins.insert(real, original.clone());
                continue;
            }
            let front = FrontMatter::of(&text);
            let is_always_rule = front.is("alwaysApply", "true")
                || front.is("trigger", "always_on")
                || front.is("applyTo", "**")
                || rule_dir(&file).is_some_and(|(_, is_always)| is_always)
                    && front.globs().is_empty();
            let is_always_loaded = match kind {
                Kind::Root => true,
                Kind::Rule => is_preloaded || home.is_empty() && is_always_rule,
                _ => is_preloaded || kind == Kind::Imported && named.contains(&file.as_str()),
            };
            if kind < Kind::Skill {
                let imports = markdown::imports(&text, path::parent(&real));
                for import in imports.into_iter().filter(|it| is_prose(it) && snapshot.has(it)) {
                    let (kind, _, home) = classify(&import).unwrap_or((Kind::Imported, 0, &home));
                    pending.push((kind, import.clone(), home.to_owned(), is_always_loaded));
                }
            }
            let is_installed =
                front.field("license").is_some() || installed.contains(&format!("\"{folder}\""));
            let is_in_plugin =
                in_skill_root(&file).is_none() && file.split('/').any(|dir| dir == "skills");
            let is_portable =
                kind > Kind::Rule && is_in_plugin || kind == Kind::Skill && is_installed;
            let document = Document::parse(&text, front.body);
            guides.all.push(Guide {
                path: real,
                kind,
                home,
                folder,
                text,
                document,
                is_always_loaded,
                is_portable,
            });
        }
        guides
    }
}

impl Guide {
    pub fn front_matter(&self) -> FrontMatter<'_> {
        FrontMatter::of(&self.text)
    }

    /// The folders from which its paths may be meant, the nearest first.
    pub fn bases(&self) -> Vec<&str> {
        let mut bases: Vec<_> = path::ancestors(path::parent(&self.path)).collect();
        if !bases.contains(&self.home.as_str()) {
            bases.push(&self.home);
        }
        bases
    }
}
