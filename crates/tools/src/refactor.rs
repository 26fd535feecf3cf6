//! The refactorings as tools. Each only shows its diff until it is told to apply it.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_graph::rename::{Place, Request};
use baba_harness::{Depth, Survey, Workspace};
use baba_refactor::{Anchored, Assignment, Chore, MAX_FILES, Reading, Refactoring, Tidy};
use baba_repo::plan;
use baba_verify::{Lab, Subject};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::Leniency;
use crate::served::{Reach, Repository};
use crate::tool::Call;
use crate::{Effect, Served, Tool, ToolError, reply};

pub(crate) const TOOLS: &[Tool] = &[
    Tool::of::<RenameSymbol>(),
    Tool::of::<OrganizeImports>(),
    Tool::of::<FormatTarget>(),
    Tool::of::<SetValue>(),
    Tool::of::<AnchoredEdit>(),
];

/// A model may raise the cap only so far. A person can go further in a terminal.
const MOST_FILES: usize = 200;
const MAX_PLACES: usize = 20;
const DIFF_TOKENS: usize = 2000;
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Consent {
    /// Default true: false writes
    dry_run: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    max_files: Option<usize>,
}

/// The guard's rules hold for each file, whichever tool changes it.
fn admit(workspace: &Workspace, call: &baba_guard::Call) -> Result<(), ToolError> {
    workspace.policy.judge(call, &workspace.place).map_or(Ok(()), |refusal| {
        let cause = format!("Refused ({}): {}", refusal.rule, refusal.reason);
        Err(ToolError::with_remedy(cause, &refusal.instead))
    })
}

/// A file whose lines the reply may show.
fn readable(served: &Served, workspace: &Workspace, path: &str) -> Result<String, ToolError> {
    let file = served.inside(Some(path))?;
    admit(workspace, &baba_guard::Call::Read(file.clone())).map(|()| file)
}

impl Consent {
    fn settle(&self, workspace: &Workspace, planned: Refactoring) -> Result<String, ToolError> {
        let (changes, applies) = (planned.plan.changes(), self.dry_run == Some(false));
        planned.check_cap(self.max_files.unwrap_or(MAX_FILES).min(MOST_FILES))?;
        for change in &changes {
            admit(workspace, &baba_guard::Call::Write(change.path.clone()))?;
        }
        if applies && plan::was_interrupted(planned.plan.root())? {
            let remedy = "Ask the user to run `baba refactor undo`, then call again.";
            return Err(ToolError::with_remedy("the last run was interrupted", remedy));
        } else if applies {
            planned.plan.apply()?;
        }
        let files = changes.iter().map(|it| it.path.as_str()).collect::<Vec<_>>().join(", ");
        let mut text = match (changes.is_empty(), applies) {
            (true, _) => "Nothing to change.\n".to_owned(),
            (false, true) => format!("Written: {files}\n"),
            (false, false) => format!("Not written yet; dryRun false applies it to: {files}\n"),
        };
        if let Some(rename) = &planned.rename {
            let is_shown =
                |place: &&Place| !workspace.policy.withholds(&place.file, &workspace.place);
            for (title, all) in [("Uncertain", &rename.uncertain), ("Mentions", &rename.mentions)] {
                if !all.is_empty() {
                    let _ = writeln!(text, "{title}, left as they are ({}):", all.len());
                }
                let shown = all.iter().filter(is_shown).take(MAX_PLACES);
                text.extend(shown.map(|place| format!("  {place}\n")));
            }
            text.extend(rename.notes.iter().map(|note| format!("{note}\n")));
        }
        Ok(text + &reply::cut_to(planned.plan.diff(), DIFF_TOKENS))
    }
}

#[derive(Deserialize, JsonSchema)]
struct RenameSymbol {
    /// Name, qualified name or FILE:LINE
    symbol: String,
    to: String,
    /// Uncertain FILE:LINEs to change too
    #[serde(default)]
    also: Vec<String>,
    #[serde(flatten)]
    consent: Consent,
}

impl Call for RenameSymbol {
    const NAME: &str = "refactor_rename_symbol";
    const DESCRIPTION: &str = "Rename a function, method or type with all its references.";
    const EFFECT: Effect = Effect::Rewrites;
    const LENIENCY: Leniency = Leniency {
        aliases: &[("target", "symbol"), ("name", "to"), ("new_name", "to")],
        harmless: &[("scope", Some("workspace"))],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let request = Request { target: &self.symbol, here: "", name: &self.to, also: &self.also };
        let planned = served.with_graph(|graph, _| Ok(baba_refactor::rename(graph, &request)?))?;
        self.consent.settle(&served.workspace()?, planned)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Scope {
    /// Only this file or folder
    path: Option<String>,
    #[serde(flatten)]
    consent: Consent,
}

impl Scope {
    fn tidy(self, served: &Served, chore: Chore) -> Result<String, ToolError> {
        let (paths, workspace) = (&[served.inside(self.path.as_deref())?], served.workspace()?);
        let Repository { snapshot, settings } = &served.open(None, Reach::WhatGitCarries)?;
        let (profile, never) =
            (Survey::of(snapshot, settings, Depth::Stack).profile, AtomicBool::new(false));
        let bench = served.own_bench();
        let lab = Lab {
            home: workspace.place.home.as_ref(),
            settings: &workspace.user.agent,
            confinement: bench.and_then(|it| it.layout.sandbox.wanted).filter(|it| !it.is_remote()),
            timeout: TIMEOUT,
            is_secret: &|file| workspace.policy.withholds(file, &workspace.place),
            cancel: bench.map_or(&never, |bench| bench.cancellation()),
            progress: &|_| {},
        };
        let subject = Subject { snapshot, settings, profile: &profile };
        let lender = bench.map(|bench| bench.layout.checkout.as_path());
        let tidy = Tidy { chore, paths, command: None, lender };
        self.consent.settle(&workspace, baba_refactor::tidy(&subject, &lab, &tidy)?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct OrganizeImports(Scope);

impl Call for OrganizeImports {
    const NAME: &str = "refactor_organize_imports";
    const DESCRIPTION: &str = "Sort imports with the project's own tool.";
    const EFFECT: Effect = Effect::Rewrites;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        self.0.tidy(served, Chore::Imports)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct FormatTarget(Scope);

impl Call for FormatTarget {
    const NAME: &str = "refactor_format_target";
    const DESCRIPTION: &str = "Format with the project's own formatter.";
    const EFFECT: Effect = Effect::Rewrites;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        self.0.tidy(served, Chore::Format)
    }
}

#[derive(Deserialize, JsonSchema)]
struct SetValue {
    file: String,
    /// As a.b[0].c; [] appends
    path: String,
    /// JSON, or else a string
    value: String,
    #[schemars(extend("unlisted" = true))]
    document: Option<usize>,
    #[serde(flatten)]
    consent: Consent,
}

impl Call for SetValue {
    const NAME: &str = "refactor_set_value";
    const DESCRIPTION: &str = "Set one value in a JSON, TOML or YAML file, keeping its comments.";
    const EFFECT: Effect = Effect::Rewrites;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let workspace = served.workspace()?;
        let file = readable(served, &workspace, &self.file)?;
        let assignment = Assignment {
            path: &self.path,
            value: &self.value,
            reading: Reading::Fitting,
            document: self.document,
        };
        self.consent.settle(&workspace, baba_refactor::set(served.root(), &file, &assignment)?)
    }
}

#[derive(Deserialize, JsonSchema)]
struct AnchoredEdit {
    file: String,
    /// Unique text that the edit follows
    after: Option<String>,
    before: Option<String>,
    /// Default: all between the anchors
    old: Option<String>,
    new: String,
    #[serde(flatten)]
    consent: Consent,
}

impl Call for AnchoredEdit {
    const NAME: &str = "refactor_anchored_edit";
    const DESCRIPTION: &str = "Replace or insert text between anchors, in a very large file too.";
    const EFFECT: Effect = Effect::Rewrites;
    const LENIENCY: Leniency = Leniency { aliases: &[("path", "file")], harmless: &[] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let workspace = served.workspace()?;
        let file = readable(served, &workspace, &self.file)?;
        let (after, before, old) =
            (self.after.as_deref(), self.before.as_deref(), self.old.as_deref());
        let edit = Anchored { after, before, old, new: &self.new };
        self.consent.settle(&workspace, baba_refactor::edit(served.root(), &file, edit)?)
    }
}
