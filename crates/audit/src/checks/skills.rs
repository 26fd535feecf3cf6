//! `skill-format`: the Agent Skills format.

use baba_repo::path;
use serde_json::Value;

use super::{Context, Found, Problem};
use crate::guide::{Guide, SKILL_FILE};
use crate::rule::SKILL_FORMAT;
use crate::tree::stem;

const MAX_NAME_CHARS: usize = 64;
/// Each field of free text, and how many characters it may have.
const TEXT_LIMITS: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];
/// Pages about the skills beside them.
const INDEXES: [&str; 7] =
    ["readme", "index", "agents", "claude", "license", "changelog", "contributing"];

fn problem(identity: &str, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
    Problem::new(&SKILL_FORMAT, identity, message.into(), remedy)
}

fn first_line(guide: &Guide) -> std::ops::Range<usize> {
    0..guide.text.find('\n').unwrap_or(guide.text.len())
}

/// Markdown directly in a skill root, which no client loads.
pub fn loose(cx: &Context<'_>, guide: &Guide, found: &mut Found) {
    let (root, name) = (path::parent(&guide.path), stem(path::name(&guide.path)).to_lowercase());
    let declared =
        guide.front_matter().field("name").map(|(name, _)| name.trim_matches(['"', '\'']));
    let lists_skills = || {
        let skills = cx.tree.snapshot.under(root).filter(|file| file.name() == SKILL_FILE);
        let mut folders = skills.map(|file| path::parent(&file.path)).filter(|dir| *dir != root);
        folders.any(|dir| guide.text.to_lowercase().contains(path::name(dir)))
    };
    if INDEXES.contains(&name.as_str()) || name == "skill" && lists_skills() {
        return;
    }
    let folder = if name == "skill" { declared.unwrap_or("<name>") } else { &name };
    let message = "no client loads a skill that has no folder of its own";
    let remedy = format!("Move it to {root}/{folder}/{SKILL_FILE}");
    found.add(first_line(guide), problem("loose", message, remedy).warning());
}

fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() && !c.is_uppercase();
    name.chars().count() <= MAX_NAME_CHARS
        && name.split('-').all(|part| !part.is_empty() && part.chars().all(is_allowed))
}

pub fn check(guide: &Guide, found: &mut Found) {
    let (front, folder) = (guide.front_matter(), &guide.folder);
    let place = |key: &str| front.field(key).map_or(first_line(guide), |(_, range)| range);
    let file = path::name(&guide.path);
    if file != SKILL_FILE && file.eq_ignore_ascii_case(SKILL_FILE) {
        let message = format!("clients look for {SKILL_FILE}, and this is {file}");
        found.add(first_line(guide), problem("file", message, "Rename it").warning());
    }
    if front.body == 0 {
        let remedy = format!(
            "Start the file with `name: {folder}` and a `description`, between two `---` lines"
        );
        return found.add(
            first_line(guide),
            problem("front matter", "the skill has no front matter", remedy),
        );
    }
    let fields: Value = match serde_saphyr::from_str(front.source) {
        Ok(fields) => fields,
        Err(error) => {
            let line = error.location().map_or(0, |at| (at.line() as usize).saturating_sub(1));
            let mut lines = front.source.split_inclusive('\n');
            let start = front.start + lines.by_ref().take(line).map(str::len).sum::<usize>();
            let range = start..start + lines.next().map_or(0, |line| line.trim_end().len());
            let remedy =
                "Quote a value that holds `: ` or starts with a bracket, and give each key once";
            return found.add(range, problem("yaml", "the front matter is not valid YAML", remedy));
        }
    };

    let rename = format!("Write `name: {folder}`");
    let name = match &fields["name"] {
        Value::Number(number) => Some(number.to_string()),
        name => name.as_str().filter(|name| !name.is_empty()).map(str::to_owned),
    };
    match name {
        None => found.add(place("name"), problem("name", "the skill has no `name`", rename)),
        Some(name) if !is_name(&name) => {
            let message = format!(
                "a name is up to {MAX_NAME_CHARS} lower-case letters, digits and single hyphens"
            );
            let remedy =
                if is_name(folder) { rename } else { "Rename the skill and its folder".into() };
            found.add(place("name"), problem("name", message, remedy));
        }
        Some(name) if name != *folder => {
            let message = format!("the name is `{name}`, and the folder is `{folder}`");
            found.add(place("name"), problem("name", message, rename + ", or rename the folder"));
        }
        Some(_) => {}
    }
    if fields["description"].as_str().is_none_or(|text| text.trim().is_empty()) {
        let remedy = "Say in `description` what the skill does and when to use it";
        found.add(
            place("description"),
            problem("description", "the skill has no `description`", remedy),
        );
    }
    for (key, limit) in TEXT_LIMITS {
        let length = fields[key].as_str().map_or(0, |text| text.trim().chars().count());
        if length > limit {
            let message = format!("`{key}` has {length} characters, and the limit is {limit}");
            found.add(place(key), problem(key, message, "Move the detail to the skill's body"));
        }
    }
}
