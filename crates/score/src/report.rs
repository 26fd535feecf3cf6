//! The whole result, in the shape of harness-score's JSON.

use std::fmt;

use baba_repo::Snapshot;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::assessment::Assessment;
use crate::config::{Config, Customisation, Gate};
use crate::overlay::{Overlay, UserFolders};
use crate::tree::Tree;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub tool: Tool,
    pub root: Utf8PathBuf,
    /// Either verdict is incomplete.
    pub truncated: bool,
    pub verdicts: PerGate<Verdict>,
    pub scopes: PerGate<Vec<String>>,
    pub gate: Gate,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resolved_roots: Vec<ResolvedRoot>,
    /// The repository alone.
    #[serde(flatten)]
    pub maturity: Assessment,
    /// The repository and the other scopes.
    pub effective: Assessment,
    pub preset: Customisation,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tool {
    pub name: String,
    pub version: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct PerGate<T> {
    pub maturity: T,
    pub effective: T,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedRoot {
    pub scope: String,
    pub abs_path: Utf8PathBuf,
}

/// Whether everything was seen. If not, the score is provisional.
#[derive(Debug, Clone, Serialize)]
pub struct Verdict {
    status: Completeness,
    /// The first of each code.
    pub reasons: Vec<Reason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Completeness {
    Complete,
    Incomplete,
}

#[derive(Debug, Clone, Serialize)]
pub struct Reason {
    pub code: ReasonCode,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReasonCode {
    UnreadableDirectory,
    UnreadablePath,
    FileCountLimit,
    DepthLimit,
}

impl Reason {
    pub(crate) fn at(code: ReasonCode, path: &str) -> Self {
        Self { code, path: path.to_owned(), limit: None }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = &self.path;
        match self.code {
            ReasonCode::UnreadableDirectory => write!(f, "the folder {path} cannot be read"),
            ReasonCode::UnreadablePath => write!(f, "{path} cannot be read"),
            ReasonCode::FileCountLimit => write!(f, "the limit on files was reached at {path}"),
            ReasonCode::DepthLimit => write!(f, "{path} lies too deep"),
        }
    }
}

impl Verdict {
    pub(crate) fn new(all: impl Iterator<Item = Reason>) -> Self {
        let mut reasons: Vec<Reason> = Vec::new();
        for reason in all {
            if reasons.iter().all(|earlier| earlier.code != reason.code) {
                reasons.push(reason);
            }
        }
        let status =
            if reasons.is_empty() { Completeness::Complete } else { Completeness::Incomplete };
        Self { status, reasons }
    }

    pub fn is_complete(&self) -> bool {
        self.status == Completeness::Complete
    }
}

impl Report {
    /// Reads outside the snapshot only for the scopes that `config` adds.
    pub fn new(snapshot: &Snapshot, config: &Config, user: Option<&UserFolders>) -> Self {
        let assess = |overlays: &[Overlay]| {
            let tree = Tree::new(snapshot, overlays);
            (Assessment::of(&tree, config), tree.verdict())
        };
        let user = user.filter(|_| config.scopes.user).map(Overlay::user);
        let extra = config.extra_roots.iter().map(|root| Overlay::extra(snapshot.root(), root));
        let overlays: Vec<_> = user.into_iter().chain(extra).filter(|o| !o.is_empty()).collect();
        let own = assess(&[]);
        let all = if overlays.is_empty() { own.clone() } else { assess(&overlays) };
        let roots = overlays.into_iter().map(|o| ResolvedRoot { scope: o.scope, abs_path: o.root });
        Self {
            tool: Tool { name: "matryoshka".into(), version: env!("CARGO_PKG_VERSION").into() },
            root: snapshot.root().to_owned(),
            truncated: !(own.1.is_complete() && all.1.is_complete()),
            verdicts: PerGate { maturity: own.1, effective: all.1 },
            scopes: PerGate { maturity: vec!["repo".into()], effective: scope_names(config) },
            gate: config.gate,
            resolved_roots: roots.collect(),
            maturity: own.0,
            effective: all.0,
            preset: config.customisation(),
        }
    }

    /// The score that a minimum level applies to.
    pub fn gated(&self) -> (&Assessment, &Verdict) {
        match self.gate {
            Gate::Maturity => (&self.maturity, &self.verdicts.maturity),
            Gate::Effective => (&self.effective, &self.verdicts.effective),
        }
    }
}

fn scope_names(config: &Config) -> Vec<String> {
    let built_in = [("repo", true), ("user", config.scopes.user), ("system", config.scopes.system)];
    let mut names: Vec<_> = built_in.iter().filter(|s| s.1).map(|s| s.0.to_owned()).collect();
    for root in &config.extra_roots {
        if !names.contains(&root.id) {
            names.push(root.id.clone());
        }
    }
    names
}
