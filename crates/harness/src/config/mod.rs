//! `config`: reads and changes the repository's settings and the user's own.

mod schema;
mod values;

use baba_guard::{Decision, Layer, Policy};
use baba_repo::settings::edit::Document;
use baba_repo::settings::{self, FormatError, GuardSettings, UserSettings};
use baba_repo::{Approvals, Home, Plan, PlanError, Settings, home};

pub use self::schema::schema;
use self::schema::{Key, Kind};
pub use self::values::{Setting, Source, approval, list};
use crate::Workspace;
use crate::fast_gate::FastGate;

const RULE: &str = "guard.rules.";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no setting {key}")]
    Unknown { key: String, nearest: Option<String> },
    #[error("{key} takes {expected}")]
    Value { key: String, expected: String },
    #[error("{key} was not changed: {cause}")]
    Refused { key: String, cause: String },
    #[error("{0} belongs to a repository, since it shapes what is committed there")]
    NotForUser(String),
    #[error("there is no home folder to keep your own settings in")]
    NoHome,
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Plan(#[from] PlanError),
}

impl ConfigError {
    pub fn unknown<'k>(key: &str, known: impl Iterator<Item = &'k str>) -> Self {
        let likeness = |name: &str| match name.ends_with(&format!(".{key}")) {
            true => 1.0,
            false => strsim::normalized_damerau_levenshtein(name, key),
        };
        let nearest = known.map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
        let nearest =
            nearest.filter(|(likeness, _)| *likeness > 0.7).map(|(_, name)| name.to_owned());
        Self::Unknown { key: key.to_owned(), nearest }
    }
}

fn custom_key(id: &str, description: &str) -> Key {
    let words = Decision::ALL.iter().map(|decision| decision.name().to_owned()).collect();
    Key {
        name: format!("{RULE}{id}"),
        kind: Kind::Word(words),
        default: ().into(),
        description: description.into(),
    }
}

/// Whether only the user's own settings can hold this key.
pub fn is_users_alone(key: &str) -> bool {
    key.starts_with("agent.") || key.starts_with("fast_gate.")
}

fn home_of(workspace: &Workspace) -> Result<&Home, ConfigError> {
    workspace.place.home.as_ref().ok_or(ConfigError::NoHome)
}

/// Sets a key in one of the two files, or with no `words` removes it.
pub fn set(
    workspace: &Workspace,
    layer: Layer,
    name: &str,
    words: Option<&[String]>,
) -> Result<(), ConfigError> {
    let mut keys = schema::keys();
    let custom = workspace.user.guard.custom.iter().chain(&workspace.settings.guard.custom);
    keys.extend(custom.map(|rule| custom_key(&rule.id, &rule.reason)));
    let key = keys.iter().find(|key| key.name == name);
    let unknown = || ConfigError::unknown(name, keys.iter().map(|key| key.name.as_str()));
    let value = words.map(|words| {
        let expected = |expected| ConfigError::Value { key: name.to_owned(), expected };
        key.ok_or_else(unknown)?.kind.read(words).map_err(expected)
    });
    let value = value.transpose()?;
    let path: Vec<_> = name.split('.').collect();
    // A repository has no say in the model, its key or the sandbox.
    let layer = if is_users_alone(name) { Layer::User } else { layer };
    let is_personal = matches!(path[0], "guard" | "hooks" | "agent" | "fast_gate")
        || values::SERVERS.contains(&name);
    if layer == Layer::User && value.is_some() && !is_personal {
        return Err(ConfigError::NotForUser(name.to_owned()));
    }

    let edit = |file: &str, text: Option<String>| -> Result<Option<String>, ConfigError> {
        let mut document = Document::parse(file, text)?;
        // A misspelt key that is in the file can be removed.
        if value.is_none() && document.get(&path).is_none() {
            return key.map(|_| None).ok_or_else(unknown);
        }
        let before = problems(workspace, layer, file, document.text());
        document.set(&path, value.clone())?;
        let after = problems(workspace, layer, file, document.text());
        match after.into_iter().find(|cause| value.is_some() && !before.contains(cause)) {
            Some(cause) => Err(ConfigError::Refused { key: name.to_owned(), cause }),
            None => Ok(Some(document.text())),
        }
    };
    match layer {
        Layer::User => edit_own(home_of(workspace)?, edit),
        Layer::Repository => {
            let mut plan = Plan::new(&workspace.place.root);
            if let Some(text) = edit(settings::FILE, plan.read(settings::FILE)?)? {
                plan.write(settings::FILE, &text)?;
            }
            plan.apply()?;
            // What the user has just typed needs no second approval.
            let typed = words.and_then(|words| approval(name, words.first()?));
            match typed.filter(|_| workspace.place.home.is_some()) {
                Some(typed) => approve(workspace, &[typed]),
                None => Ok(()),
            }
        }
    }
}

fn edit_own(
    home: &Home,
    edit: impl Fn(&str, Option<String>) -> Result<Option<String>, ConfigError>,
) -> Result<(), ConfigError> {
    let file = home.settings_file();
    let unwritable =
        |error| FormatError::of(file.as_str(), format!("it cannot be written: {error}"));
    let _lock = home::lock(&home.config).map_err(unwritable)?;
    let old = home::read(&file)?;
    if let Some(text) = edit(file.as_str(), old.as_ref().map(|old| old.content.clone()))? {
        home::replace(&file, &old.unwrap_or_default().encode(&text)).map_err(unwritable)?;
    }
    Ok(())
}

/// Why a file with this text would be refused, or partly passed over.
fn problems(workspace: &Workspace, layer: Layer, file: &str, text: String) -> Vec<String> {
    let mistakes = |user: &GuardSettings, repository: &GuardSettings| {
        let own =
            Policy::new(user, repository).1.into_iter().filter(|mistake| mistake.layer == layer);
        own.map(|mistake| mistake.cause).collect::<Vec<_>>()
    };
    let found = match layer {
        Layer::User => UserSettings::parse(file, text).map(|user| {
            let gate = FastGate::of(&user.fast_gate, workspace.place.home.as_ref()).err();
            mistakes(&user.guard, &workspace.settings.guard).into_iter().chain(gate).collect()
        }),
        Layer::Repository => Settings::parse(text).map(|settings| {
            let bad =
                baba_repo::Snapshot::of_files(&workspace.place.root, &settings.exclude, &[]).err();
            [
                mistakes(&workspace.user.guard, &settings.guard),
                bad.iter().map(ToString::to_string).collect(),
            ]
            .concat()
        }),
    };
    found.unwrap_or_else(|error| vec![error.cause])
}

pub fn approve(workspace: &Workspace, commands: &[String]) -> Result<(), ConfigError> {
    let add =
        |approved: &mut std::collections::BTreeSet<_>| approved.extend(commands.iter().cloned());
    Ok(Approvals::update(home_of(workspace)?, &workspace.place.root, add)?)
}

/// Forgets every approval for this repository.
pub fn revoke(workspace: &Workspace) -> Result<(), ConfigError> {
    Ok(Approvals::update(home_of(workspace)?, &workspace.place.root, |approved| approved.clear())?)
}
