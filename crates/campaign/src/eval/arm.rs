//! One way of trying the tasks.

use baba_agent::Options;
use baba_repo::{Snapshot, WalkOptions};
use serde::{Deserialize, Serialize};

use super::files::is_harness;
use super::{Lab, digest};
use crate::Error;

/// The guides, skills, hooks and settings that an agent finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    /// The checkout's, as they are now. For another repository's task, as `Commit`.
    Current,
    /// Those of the task's own commit.
    Commit,
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Solver {
    Ours,
    MiniSweAgent,
    /// A template for the shell.
    Command(String),
}

impl Solver {
    pub fn named(name: &str) -> Self {
        match name.trim() {
            "baba" | "matryoshka" => Self::Ours,
            "mini-swe-agent" | "mini" => Self::MiniSweAgent,
            command => Self::Command(command.to_owned()),
        }
    }

    pub(super) fn shown(&self) -> String {
        match self {
            Self::Ours => "baba".into(),
            Self::MiniSweAgent => "mini-swe-agent".into(),
            Self::Command(command) => {
                baba_gates::mask_tokens(&baba_repo::secret::mask_command(command))
            }
        }
    }
}

#[derive(Clone)]
pub struct Arm {
    pub name: Option<String>,
    pub solver: Solver,
    pub harness: Harness,
    /// The model and the limits, for every solver.
    pub options: Options,
    /// For one attempt.
    pub seconds: u64,
}

impl Arm {
    /// A digest of all that could change its results, the harness's text included.
    pub(super) fn settings(&self, lab: &Lab<'_>) -> Result<String, Error> {
        let mut harness = Vec::new();
        if self.harness == Harness::Current {
            let checkout = Snapshot::walk(lab.root(), &WalkOptions::default())?;
            let files = checkout.files().filter(|file| is_harness(&file.path));
            harness.extend(files.map(|file| (file.path.clone(), checkout.read(&file.path).ok())));
        }
        let Options {
            model,
            provider,
            base_url,
            compact_model,
            check,
            review,
            hooks,
            mcp_config,
            ..
        } = &self.options;
        let model = (model, provider, base_url, compact_model, self.options.limits(), self.seconds);
        Ok(digest(&(
            &self.solver,
            self.harness,
            harness,
            model,
            (check, review, hooks, mcp_config),
            &lab.test,
        )))
    }

    pub(super) fn model(&self) -> Option<String> {
        let is_used =
            !matches!(&self.solver, Solver::Command(command) if !command.contains("{model}"));
        self.options.model.clone().filter(|_| is_used)
    }

    pub(super) fn name(&self, settings: &str) -> String {
        let shown = self.solver.shown();
        let program =
            shown.split_whitespace().find(|word| !word.contains('=')).map(baba_repo::path::name);
        // The name is typed on later command lines.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let program =
            program.and_then(|word| word.split(|c| !is_plain(c)).find(|it| !it.is_empty()));
        let (model, harness) = (
            self.model(),
            match self.harness {
                Harness::Current => None,
                Harness::Commit => Some("own-harness"),
                Harness::None => Some("no-harness"),
            },
        );
        let parts = [
            program,
            model.as_deref().map(baba_repo::path::name),
            harness,
            self.options.review.then_some("review"),
            settings.get(..4),
        ];
        self.name
            .clone()
            .unwrap_or_else(|| parts.into_iter().flatten().collect::<Vec<_>>().join("-"))
    }
}
