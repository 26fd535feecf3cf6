//! Skills, commands and subagents: a header on every turn, and the body when it is called.

use std::collections::{HashMap, HashSet};

use baba_guides::SKILLS_DIR;
use baba_repo::path;

use super::front_matter::FrontMatter;
use super::loader::{Found, Loader};
use super::reader::{Depth, Needs};
use super::report::{Cause, Hidden, Kind, Part};
use super::said::Said;

const SKILL_FILE: &str = "SKILL.md";
/// Files by which a plugin or a hook can bring Claude Code skills from elsewhere.
const SKILL_SUPPLIERS: [&str; 3] =
    [".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", ".claude/settings.json"];

struct Skill {
    found: Found,
    is_one_level_down: bool,
    is_inside_another: bool,
}

impl Skill {
    fn dir(&self) -> &str {
        path::parent(&self.found.file)
    }

    fn name(&self) -> &str {
        self.found.document.front_matter().text("name").unwrap_or(path::name(self.dir()))
    }
}

impl Loader<'_> {
    /// `always` is what the client loads on every turn.
    pub fn load_skills(&mut self, always: &Said) {
        let form = &self.reader.skills;
        let mut winners: HashMap<String, String> = HashMap::new();
        let mut astray = Vec::new();
        for root in form.roots {
            for skill in self.skills_in(root) {
                let found = &skill.found;
                if skill.is_inside_another && form.depth != Depth::Any {
                    continue;
                }
                if path::name(&found.file) != SKILL_FILE {
                    let reason = format!("on Linux it looks only for the exact name {SKILL_FILE}");
                    astray.push((skill, reason, format!("Rename it to {SKILL_FILE}.")));
                } else if form.depth == Depth::OneLevel && !skill.is_one_level_down {
                    let reason = format!("it looks for skills only one folder below {root}");
                    let remedy = format!("Move or link it to {root}/{}.", path::name(skill.dir()));
                    astray.push((skill, reason, remedy));
                } else if let Some(lack) = lack(form.needs, found.document.front_matter()) {
                    let remedy = "Give it a `name` and a quoted `description`.".to_owned();
                    let hidden = found.hidden(Cause::Malformed, lack.to_owned(), remedy);
                    // The audit has a rule of its own for that.
                    self.hide(found, Hidden { mistake: false, ..hidden });
                } else if let Some(first) =
                    winners.get(skill.name()).filter(|_| !form.lists_namesakes)
                {
                    self.note_namesake(found, first);
                } else {
                    winners.insert(skill.name().to_owned(), found.file.clone());
                    self.load_skill(&skill);
                }
            }
        }
        for (skill, reason, remedy) in astray {
            let mistake =
                !winners.contains_key(skill.name()) && !always.leads_to_skill(skill.dir());
            let hidden = skill.found.hidden(Cause::Misplaced, reason, remedy);
            self.hide(&skill.found, Hidden { mistake, ..hidden });
        }
        if let [own, ..] = form.roots
            && !form.roots.contains(&SKILLS_DIR)
        {
            self.note_shared_skills(own, &winners, always);
        }
    }

    pub fn load_listed(&mut self) {
        for (kind, folder) in self.reader.listed {
            for file in self.tree.below(folder.dir) {
                let Some(stem) = path::name(&file).strip_suffix(folder.suffix) else { continue };
                let Some(found) = self.find(&file) else { continue };
                let header = found.document.front_matter();
                if *kind == Kind::Subagent && header.text("description").is_none() {
                    continue;
                }
                let is_listed = *kind != Kind::Workflow && !self.is_withheld(header);
                self.load_callable(&found, *kind, header.text("name").unwrap_or(stem), is_listed);
            }
        }
    }

    fn skills_in(&self, root: &str) -> Vec<Skill> {
        let files = self.tree.below(root);
        let holders =
            |marker: &'static str| files.iter().filter_map(move |f| f.strip_suffix(marker));
        let skill_dirs: HashSet<_> = holders("/SKILL.md").filter(|dir| *dir != root).collect();
        let plugin_dirs: HashSet<_> = holders("/.claude-plugin/plugin.json").collect();
        let skill = |file: &String| {
            let dir = path::parent(file);
            let below = path::strip(dir, root).filter(|below| !below.is_empty())?;
            let name = path::name(file);
            let is_skill = name == SKILL_FILE
                || name.eq_ignore_ascii_case(SKILL_FILE) && !skill_dirs.contains(dir);
            if !is_skill || below.split('/').any(|name| name.starts_with('.')) {
                return None;
            }
            let holds_it = |outer: &str| skill_dirs.contains(outer) || plugin_dirs.contains(outer);
            Some(Skill {
                found: self.find(file)?,
                is_one_level_down: !below.contains('/'),
                is_inside_another: path::ancestors(path::parent(dir)).any(holds_it),
            })
        };
        files.iter().filter_map(skill).collect()
    }

    fn is_withheld(&self, header: &FrontMatter) -> bool {
        self.reader.skills.withheld_by.iter().any(|key| header.is_set(key))
    }

    fn load_skill(&mut self, skill: &Skill) {
        let policy = self.reader.skills.policy_file;
        let policy = policy.and_then(|file| self.find(&path::join(skill.dir(), file)));
        let is_explicit = policy.is_some_and(|policy| {
            let fields = FrontMatter::of_block(&policy.document.text);
            fields.get("policy").is_some_and(|policy| policy["allow_implicit_invocation"] == false)
        });
        let is_listed = !is_explicit && !self.is_withheld(skill.found.document.front_matter());
        self.load_callable(&skill.found, Kind::Skill, skill.name(), is_listed);
    }

    fn load_callable(&mut self, found: &Found, kind: Kind, name: &str, is_listed: bool) {
        let document = &found.document;
        let globs = document.front_matter().globs("paths").join(", ");
        let when = match is_listed {
            true => "the model picks it".to_owned(),
            false if !globs.is_empty() => format!("working on {globs}"),
            false => "you name it".to_owned(),
        };
        // One that a guide imports is paid for in full already, but is listed all the same.
        let is_new = self.claim(found, Some(&when));
        if is_listed && (is_new || self.is_always_loaded(found)) {
            let first_line = || document.body().lines().find(|line| !line.trim().is_empty());
            let description = document.front_matter().text("description").or_else(first_line);
            let header = match description.filter(|_| self.reader.skills.lists_descriptions) {
                Some(description) => format!("{name}: {description}"),
                None => name.to_owned(),
            };
            self.add(found.item(kind, Part::Header, baba_tokens::count(&header), None));
        }
        if is_new {
            self.add(found.item(kind, Part::Body, document.tokens(true, false), Some(&when)));
        }
    }

    fn note_namesake(&mut self, found: &Found, first: &str) {
        if self.find(first).is_some_and(|first| first.document.text != found.document.text) {
            let reason = format!("it reads {first} instead, which has the same name");
            let hidden = found.hidden(Cause::Replaced, reason, "Rename one of them.".into());
            // Teams keep a variant of one skill for each client.
            self.hide(found, Hidden { mistake: false, ..hidden });
        }
    }

    /// For a client that looks only in `own`, where it found `listed`.
    fn note_shared_skills(&mut self, own: &str, listed: &HashMap<String, String>, always: &Said) {
        let supplies =
            |file: &&str| self.find(file).is_some_and(|f| f.document.text.contains(SKILLS_DIR));
        let is_supplied = SKILL_SUPPLIERS.iter().any(supplies);
        let snapshot = self.tree.snapshot;
        for skill in self.skills_in(SKILLS_DIR) {
            if skill.is_inside_another || listed.contains_key(skill.name()) {
                continue;
            }
            // A tool may fill an ignored folder in each clone.
            let bridge = format!("{own}/{}/{SKILL_FILE}", path::name(skill.dir()));
            let is_out_of_sight = snapshot.is_ignored(&bridge) || snapshot.is_excluded(&bridge);
            let mistake = !is_supplied && !is_out_of_sight && !always.leads_to_skill(skill.dir());
            let reason = format!("it looks for skills only in {own}");
            let remedy = format!("Link each skill's folder into {own}, as `baba fix` does.");
            let hidden = skill.found.hidden(Cause::UnlistedSkill, reason, remedy);
            self.hide(&skill.found, Hidden { mistake, ..hidden });
        }
    }
}

/// Why a client with these needs refuses a skill.
fn lack(needs: Needs, header: &FrontMatter) -> Option<&'static str> {
    match needs {
        Needs::Nothing => None,
        _ if header.text("description").is_none() => Some("it skips a skill without a description"),
        Needs::NameAndDescription if header.text("name").is_none() => {
            Some("it skips a skill without a name")
        }
        Needs::ValidYaml if !header.is_yaml => Some("it skips a skill whose header is not YAML"),
        _ => None,
    }
}
