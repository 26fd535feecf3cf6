//! `.harness-score.json`: which checks count, and what is scored besides the repository.

use std::collections::BTreeMap;

use baba_repo::Snapshot;
use serde::{Deserialize, Serialize};

use crate::checks::{self, Check};
use crate::json;
use crate::rubric::{Dimension, Rubric};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    pub extends: Vec<Preset>,
    /// By check id; wins over the presets.
    pub rules: BTreeMap<String, Severity>,
    pub gate: Gate,
    pub scopes: Scopes,
    pub extra_roots: Vec<ExtraRoot>,
    /// Not in the file, which harness-score must be able to read too.
    #[serde(skip)]
    pub rubric: Rubric,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    NoHooks,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The check keeps its answer, but leaves every total.
    Off,
    Error,
}

/// Which score a minimum level applies to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    /// The repository alone.
    #[default]
    Maturity,
    /// The repository and the other scopes.
    Effective,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scopes {
    pub user: bool,
    /// Accepted, but no client keeps files there that are scored.
    pub system: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExtraRoot {
    pub id: String,
    /// Relative to the repository.
    pub path: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{file} {cause}")]
pub struct ConfigError {
    pub file: String,
    pub cause: String,
}

/// The customisation in force, as a report states it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Customisation {
    pub extends: Vec<Preset>,
    pub rules: BTreeMap<String, Severity>,
    pub resolved: Vec<Override>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub id: String,
    pub severity: Severity,
    pub source: String,
}

impl Config {
    pub const FILE: &str = ".harness-score.json";

    /// The repository's own file, or the defaults if it has none.
    pub fn load(snapshot: &Snapshot) -> Result<Self, ConfigError> {
        if snapshot.get(Self::FILE).is_none() {
            return Ok(Self::default());
        }
        let bytes = snapshot.read_bytes(Self::FILE, MAX_BYTES).map_err(|error| ConfigError {
            file: Self::FILE.to_owned(),
            cause: format!("is unusable: {error}"),
        })?;
        Self::parse(Self::FILE, &bytes)
    }

    /// `file` only names the source in errors.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, ConfigError> {
        let error = |cause| ConfigError { file: file.to_owned(), cause };
        let text = String::from_utf8_lossy(bytes);
        // Serde would also fill a struct from a list.
        let value: serde_json::Value = json::parse(&text).map_err(error)?;
        if !value.is_object() || value["scopes"].is_array() {
            return Err(error("has a list or plain value where an object belongs".to_owned()));
        }
        let mut config: Self = json::parse(&text).map_err(error)?;
        for root in &mut config.extra_roots {
            *root = ExtraRoot { id: root.id.trim().to_owned(), path: root.path.trim().to_owned() };
        }
        config.validate().map_err(error)?;
        Ok(config)
    }

    fn validate(&self) -> Result<(), String> {
        for (id, severity) in &self.rules {
            if !Rubric::Standard.checks().any(|check| check.id == id) {
                let id = baba_repo::secret::mask(id);
                return Err(format!("names the check `{id}`, which does not exist"));
            }
            if *severity == Severity::Off && checks::LEAK_CHECKS.contains(&id.as_str()) {
                return Err(format!(
                    "turns off {id}, but a check for leaked credentials must stay on"
                ));
            }
        }
        if self.extra_roots.iter().any(|root| root.id.is_empty() || root.path.is_empty()) {
            return Err("has an entry in `extraRoots` with a blank `id` or `path`".to_owned());
        }
        Ok(())
    }

    pub(crate) fn override_of(&self, check: &Check, dimension: Dimension) -> Option<Override> {
        let (severity, source) = match self.rules.get(check.id) {
            // The classic table gives the same ids other meanings.
            _ if self.rubric == Rubric::Classic => return None,
            Some(severity) => (*severity, "rules"),
            None if dimension == Dimension::Hooks && self.extends.contains(&Preset::NoHooks) => {
                (Severity::Off, "extends:no-hooks")
            }
            None => return None,
        };
        Some(Override { id: check.id.to_owned(), severity, source: source.to_owned() })
    }

    pub(crate) fn customisation(&self) -> Customisation {
        if self.rubric == Rubric::Classic {
            return Customisation::default();
        }
        let resolved = self.rubric.dimensions().iter().flat_map(|(dimension, checks)| {
            checks.iter().filter_map(|check| self.override_of(check, *dimension))
        });
        Customisation {
            extends: self.extends.clone(),
            rules: self.rules.clone(),
            resolved: resolved.collect(),
        }
    }
}
