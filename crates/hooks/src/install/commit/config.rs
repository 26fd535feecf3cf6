//! The check in a hook manager's settings. An edit counts only if the file then parses to what it
//! held before, with just our entry more or less.

use baba_repo::plan::jsonc::{self, Document};
use baba_repo::{Plan, path, text};
use serde_json::{Value, json};

use super::check::Check;
use super::yaml::Yaml;
use crate::install::{Obstacle, step_back};

const ID: &str = "matryoshka";
const LEFTHOOK_KEYS: [&str; 3] = ["pre-commit", "commands", ID];
const HUSKY_KEYS: [&str; 3] = ["husky", "hooks", "pre-commit"];
const UNKNOWN_LAYOUT: Obstacle = Obstacle::Unfit("its layout is one that baba cannot edit safely");

/// Whose settings a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schema {
    PreCommit,
    Lefthook,
    /// Husky 4, in `package.json`.
    Husky,
}

#[derive(Clone, Copy)]
enum Format {
    Yaml,
    Toml,
    Json,
}

impl Format {
    fn of(file: &str) -> Self {
        match path::extension(file) {
            "toml" => Self::Toml,
            "json" | "jsonc" => Self::Json,
            _ => Self::Yaml,
        }
    }

    fn parse(self, text: &str) -> Result<Value, Obstacle> {
        let parsed: Result<Value, _> = match self {
            Self::Yaml => serde_saphyr::from_str(text).map_err(|error| error.to_string()),
            Self::Toml => toml_edit::de::from_str(text).map_err(|error| error.to_string()),
            Self::Json => jsonc_parser::parse_to_serde_value(text, &Default::default())
                .map_err(|error| error.to_string()),
        };
        let first_line = |cause: String| cause.lines().next().unwrap_or_default().to_owned();
        let value = parsed.map_err(|cause| jsonc::JsonError::Syntax(first_line(cause)))?;
        Ok(if value.is_null() { json!({}) } else { value })
    }
}

pub(super) fn has_husky_hooks(package: &str) -> bool {
    package.contains("\"husky\"")
        && Format::Json.parse(package).is_ok_and(|value| value["husky"]["hooks"].is_object())
}

/// pre-commit runs no shell itself, and hides a passing hook's notice unless it is verbose.
fn pre_commit_fields(check: &Check) -> [(&'static str, Value); 8] {
    [
        ("id", ID.into()),
        ("name", "baba checks what this commit adds".into()),
        ("entry", format!("sh -c '{}'", check.line()).into()),
        ("language", "system".into()),
        ("stages", json!(["pre-commit"])),
        ("pass_filenames", false.into()),
        ("always_run", true.into()),
        ("verbose", true.into()),
    ]
}

/// The value below `keys`, with the missing objects added on the way.
fn slot<'a>(value: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter().try_fold(value, |value, key| {
        if value.is_null() {
            *value = json!({});
        }
        Some(value.as_object_mut()?.entry(*key).or_insert(Value::Null))
    })
}

/// `value` without the empty lists and objects along `keys`, which mean the same as none.
fn pruned(mut value: Value, keys: &[&str]) -> Value {
    if let (Some(fields), [key, rest @ ..]) = (value.as_object_mut(), keys) {
        match fields.remove(*key).map(|inner| pruned(inner, rest)) {
            Some(Value::Null) | None => {}
            Some(inner) => drop(fields.insert((*key).to_owned(), inner)),
        }
    }
    if value == json!({}) || value == json!([]) { Value::Null } else { value }
}

impl Schema {
    /// The way to our entry.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::PreCommit => &["repos"],
            Self::Lefthook => &LEFTHOOK_KEYS,
            Self::Husky => &HUSKY_KEYS,
        }
    }

    fn with_ours(self, check: &Check, mut settings: Value) -> Option<Value> {
        match self {
            Self::PreCommit => {
                let repos = slot(&mut settings, &["repos"])?;
                let ours =
                    json!({"repo": "local", "hooks": [Value::from_iter(pre_commit_fields(check))]});
                *repos = repos.as_array().into_iter().flatten().cloned().chain([ours]).collect();
            }
            Self::Lefthook => {
                let free = slot(&mut settings, &LEFTHOOK_KEYS).filter(|slot| slot.is_null())?;
                *free = json!({"run": check.line()});
            }
            Self::Husky => {
                let hook = slot(&mut settings, &HUSKY_KEYS)?;
                *hook = match hook.take() {
                    Value::Null => check.line().into(),
                    theirs => format!("{}; {}", check.line(), theirs.as_str()?).into(),
                };
            }
        }
        Some(settings)
    }

    fn without_ours(self, check: &Check, mut settings: Value) -> Option<Value> {
        match self {
            Self::PreCommit => settings.get_mut("repos")?.as_array_mut()?.retain_mut(|repo| {
                let is_local = repo["repo"] == "local";
                let hooks = repo.get_mut("hooks").and_then(Value::as_array_mut);
                hooks.filter(|hooks| is_local && !hooks.is_empty()).is_none_or(|hooks| {
                    hooks.retain(|hook| hook["id"] != ID);
                    !hooks.is_empty()
                })
            }),
            Self::Lefthook => *slot(&mut settings, &LEFTHOOK_KEYS)? = Value::Null,
            Self::Husky => {
                let hook = slot(&mut settings, &HUSKY_KEYS)?;
                let rest = hook.as_str()?.strip_prefix(&check.line())?;
                *hook = if rest.is_empty() { Value::Null } else { rest.strip_prefix("; ")?.into() };
            }
        }
        Some(settings)
    }

    /// Our entry as tables for the end of a TOML file.
    fn toml(self, check: &Check, newline: &str) -> String {
        let tables = if self == Self::PreCommit {
            let fields = pre_commit_fields(check).map(|(key, value)| format!("{key} = {value}\n"));
            format!("\n[[repos]]\nrepo = \"local\"\n\n[[repos.hooks]]\n{}", fields.concat())
        } else {
            format!("\n[{}]\nrun = \"{}\"\n", LEFTHOOK_KEYS.join("."), check.line())
        };
        tables.replace('\n', newline)
    }

    fn yaml_with_ours(self, check: &Check, text: &str) -> Option<String> {
        if self == Self::Lefthook {
            return Some(
                Yaml::new(text).with_field(&LEFTHOOK_KEYS, &format!("run: {}", check.line())),
            );
        }
        let fields = pre_commit_fields(check)
            .map(|(key, value)| format!("{key}: {}", value.to_string().replace('"', "")));
        let opened = Yaml::new(text).without_empty_list("repos");
        Yaml::new(opened.as_deref().unwrap_or(text)).with_item(
            "repos",
            "repo: local",
            "hooks",
            &fields,
        )
    }

    /// The JSON `text` with the one string that we look after as it is in `wanted`.
    fn json_like(self, wanted: &Value, text: &str) -> Option<String> {
        let keys = match self {
            Self::Husky => HUSKY_KEYS.to_vec(),
            _ => [&LEFTHOOK_KEYS[..], &["run"]].concat(),
        };
        let document = Document::parse(text).ok()?;
        let mut parent = document.top.clone();
        let mut wanted = wanted;
        for key in &keys {
            wanted = &wanted[key];
            match (wanted, parent.get(key)) {
                (Value::Object(_), _) => parent = jsonc::object(&parent, key).ok()?,
                (Value::String(line), Some(old)) => old.set_value(line.as_str().into()),
                (Value::String(line), None) => drop(parent.append(key, line.as_str().into())),
                (_, old) => {
                    old?.remove();
                    break;
                }
            }
        }
        Some(document.text())
    }

    pub(super) fn add(self, check: &Check, file: &str, plan: &mut Plan) -> Result<(), Obstacle> {
        edit(file, self.keys(), plan, |format, text, settings| {
            let wanted = self.with_ours(check, settings)?;
            let edited = match format {
                Format::Yaml => self.yaml_with_ours(check, text)?,
                Format::Toml => format!("{text}{}", self.toml(check, text::newline(text))),
                Format::Json => self.json_like(&wanted, text)?,
            };
            Some((wanted, vec![edited]))
        })
    }

    pub(super) fn remove(self, check: &Check, file: &str, plan: &mut Plan) -> Result<(), Obstacle> {
        if step_back(plan, file, |plan| self.add(check, file, plan))? {
            return Ok(());
        }
        edit(file, self.keys(), plan, |format, text, settings| {
            let wanted = self.without_ours(check, settings)?;
            let edits = match format {
                // pre-commit refuses settings in which `repos` is missing or is not a list.
                Format::Yaml if self == Self::PreCommit => {
                    let texts = Yaml::new(text).without_blocks_around(ID);
                    texts.iter().filter_map(|text| Yaml::new(text).with_list_at("repos")).collect()
                }
                Format::Yaml => Yaml::new(text).without_blocks_around(ID),
                Format::Toml => vec![text.replacen(&self.toml(check, text::newline(text)), "", 1)],
                // Husky's empty `hooks` shows that it is in use, and was there before us.
                Format::Json if self == Self::Husky => vec![self.json_like(&wanted, text)?],
                Format::Json => vec![self.json_like(&pruned(wanted.clone(), self.keys()), text)?],
            };
            Some((wanted, edits))
        })
    }
}

/// `propose` gives the wanted settings, and texts that may mean them. The first that does is saved.
fn edit(
    file: &str,
    keys: &[&str],
    plan: &mut Plan,
    propose: impl FnOnce(Format, &str, Value) -> Option<(Value, Vec<String>)>,
) -> Result<(), Obstacle> {
    let (format, old) = (Format::of(file), plan.read(file)?.unwrap_or_default());
    let lent_end = if old.is_empty() || old.ends_with('\n') { "" } else { text::newline(&old) };
    let (wanted, texts) =
        propose(format, &format!("{old}{lent_end}"), format.parse(&old)?).ok_or(UNKNOWN_LAYOUT)?;
    let wanted = pruned(wanted, keys);
    let mut texts = texts.iter().map(|text| text.strip_suffix(lent_end).unwrap_or(text));
    let text =
        texts.find(|text| format.parse(text).is_ok_and(|value| pruned(value, keys) == wanted));
    Ok(plan.write(file, text.ok_or(UNKNOWN_LAYOUT)?)?)
}
