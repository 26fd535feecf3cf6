//! The exact command for each job: candidates from every kind of evidence, and the best one wins.

mod ci;
mod declared;
mod names;
mod prose;
mod recipes;
mod recognise;
mod shell;

use std::collections::BTreeMap;

use baba_repo::settings::{self, Job};
use baba_repo::{Finding, Ledger, Settings, Snapshot};
use serde::Serialize;

pub use self::ci::ci_files;
pub use self::names::{job_of_task, job_of_tool};
use self::recipes::Recipes;
pub use self::recipes::{recipe_bodies, recipe_names};
pub use self::shell::{Simple, in_dir, quote, simple_commands};
use crate::{Ecosystem, Project};

/// The kind of evidence for a command, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Settings,
    /// The team's instructions for agents.
    Guide,
    /// A program in `bin/`, `script/` or `scripts/`.
    Script,
    Ci,
    Contributing,
    /// A make target or just recipe.
    Recipe,
    /// A script in package.json or composer.json.
    Manifest,
    Readme,
    /// The usual command of a tool that the project installs or configures.
    Default,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Command {
    pub run: String,
    /// The file that proves it.
    pub source: String,
    pub origin: Origin,
}

pub type Commands = BTreeMap<Job, Command>;

/// How well a command does its job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Close,
    /// It does a part of the job, or a variant. Any other command is preferred, whatever its origin.
    Poor,
}

#[derive(Debug, Clone)]
struct Candidate {
    job: Job,
    fit: Fit,
    /// Where it is run from.
    dir: String,
    /// `None` for make, scripts and the like, which may drive any ecosystem.
    ecosystem: Option<Ecosystem>,
    /// It calls a script or recipe of the team's, and not a tool directly.
    is_entry_point: bool,
    command: Command,
}

impl Candidate {
    /// Lower is better.
    fn rank(&self) -> impl Ord + use<> {
        // CI shows how a script is really called, so it beats the bare script.
        let is_ci_call = self.command.origin == Origin::Ci && self.is_entry_point;
        let origin = if is_ci_call { Origin::Script } else { self.command.origin };
        (self.fit == Fit::Poor, origin, self.fit, !is_ci_call)
    }
}

/// What a command is checked against.
struct Context<'a> {
    snapshot: &'a Snapshot,
    /// By folder, the main one first.
    projects: BTreeMap<&'a str, Vec<&'a Project>>,
    recipes: BTreeMap<&'a str, Vec<Recipes>>,
}

impl Context<'_> {
    fn project(&self, dir: &str, ecosystem: Ecosystem) -> Option<&Project> {
        self.projects.get(dir)?.iter().copied().find(|project| project.ecosystem == ecosystem)
    }
}

/// Fills in each project's commands, and returns the repository's.
pub(crate) fn choose(
    snapshot: &Snapshot,
    settings: &Settings,
    ledger: &Ledger,
    projects: &mut [Project],
    findings: &mut Vec<Finding>,
) -> Commands {
    let mut by_dir = BTreeMap::<_, Vec<_>>::new();
    let (candidates, forbidden) = candidates(snapshot, ledger, projects, findings);
    for candidate in candidates.into_iter().filter(|c| !forbidden.contains(&c.dir, &c.command.run))
    {
        by_dir.entry(candidate.dir.clone()).or_default().push(candidate);
    }
    let at_root = by_dir.get("").cloned().unwrap_or_default();
    // A folder's first project takes the commands that belong to no ecosystem.
    let own_of = |project: &Project| -> Vec<_> {
        let is_own = |c: &mut Candidate| c.ecosystem.is_none_or(|e| e == project.ecosystem);
        by_dir
            .get_mut(&project.dir)
            .map(|all| all.extract_if(.., is_own).collect())
            .unwrap_or_default()
    };
    let own: Vec<_> = projects.iter().map(own_of).collect();
    for (project, own) in projects.iter_mut().zip(&own) {
        project.commands = best(own.iter());
        project.standard.retain(|_, command| !forbidden.contains(&project.dir, &command.run));
    }

    let mut commands = repository_commands(&at_root, projects, &own);
    for (job, run) in &settings.commands {
        commands.remove(job);
        if !run.trim().is_empty() {
            let (run, source) = (run.trim().to_owned(), settings::FILE.to_owned());
            commands.insert(*job, Command { run, source, origin: Origin::Settings });
        }
    }
    commands
}

fn candidates(
    snapshot: &Snapshot,
    ledger: &Ledger,
    projects: &[Project],
    findings: &mut Vec<Finding>,
) -> (Vec<Candidate>, prose::Forbidden) {
    let mut by_dir = BTreeMap::from([("", Vec::new())]);
    for project in projects {
        by_dir.entry(project.dir.as_str()).or_default().push(project);
    }
    let recipes =
        by_dir.keys().map(|dir| (*dir, Recipes::in_dir(snapshot, dir, findings))).collect();
    let context = Context { snapshot, projects: by_dir, recipes };
    let (mut candidates, forbidden) = prose::read(&context, ledger);
    candidates.extend(ci::candidates(&context, ledger, findings));
    candidates.extend(declared::candidates(&context));
    (candidates, forbidden)
}

fn best<'c>(candidates: impl Iterator<Item = &'c Candidate> + Clone) -> Commands {
    let best_for = |job: &Job| {
        let candidate = candidates.clone().filter(|c| c.job == *job).min_by_key(|c| c.rank())?;
        Some((*job, candidate.command.clone()))
    };
    Job::ALL.iter().filter_map(best_for).collect()
}

/// For each job, the first of these that has a command: the main project, what the team runs from
/// the root, and the projects that stand in for them.
fn repository_commands(
    at_root: &[Candidate],
    projects: &[Project],
    own: &[Vec<Candidate>],
) -> Commands {
    let Some(main) = projects.first() else { return best(at_root.iter()) };
    let is_teams = |c: &&Candidate| {
        c.command.origin != Origin::Default
            && (c.job != Job::Install || c.ecosystem.is_none_or(|e| e == main.ecosystem))
    };
    let mut sources = vec![if main.dir.is_empty() {
        own[0].iter().collect()
    } else {
        Vec::from_iter(at_root.iter().filter(is_teams))
    }];
    // A side project's lint or build is not the repository's, if the main project is at the root.
    let stands_in = |p: &Project| {
        let is_whole =
            if p.is_member { p.has_framework() } else { p.dir.is_empty() || !p.is_tooling };
        is_whole && (p.dir.is_empty() || !main.dir.is_empty() || main.is_workspace)
    };
    let mut others: Vec<_> =
        projects.iter().zip(own).filter(|(project, _)| stands_in(project)).collect();
    others.sort_by_key(|(project, _)| project.ecosystem != main.ecosystem);
    sources.extend(others.into_iter().map(|(_, own)| own.iter().collect()));

    let for_job = |job: &Job| {
        let bests = sources
            .iter()
            .filter_map(|source| source.iter().filter(|c| c.job == *job).min_by_key(|c| c.rank()));
        let Candidate { dir, command, .. } = bests.min_by_key(|c| c.fit == Fit::Poor)?;
        Some((*job, Command { run: in_dir(dir, &command.run), ..command.clone() }))
    };
    Job::ALL.iter().filter_map(for_job).collect()
}
