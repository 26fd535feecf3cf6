//! What a repository is: its projects, stack, archetype and commands. Every claim has a file behind it.

mod archetype;
mod commands;
mod discover;
mod ecosystem;
mod folder;
mod language;
mod library;
mod project;

use baba_repo::settings::Job;
use baba_repo::{Finding, Ledger, Settings, Snapshot};

pub use crate::archetype::Archetype;
pub use crate::commands::{
    Command, Commands, Origin, Simple, ci_files, in_dir, job_of_task, job_of_tool, quote,
    recipe_bodies, recipe_names, simple_commands,
};
pub use crate::ecosystem::{Ecosystem, NODE_LOCKFILES};
pub use crate::language::language_of;
pub use crate::library::{Kind, LIBRARIES, Library};
pub use crate::project::{Project, Runtime};

#[derive(Debug, Clone)]
pub struct Profile {
    /// From the root's manifest. A folder's name differs from clone to clone, so it is never used.
    pub name: Option<String>,
    pub archetype: Archetype,
    /// Lower case, the main project's first.
    pub languages: Vec<&'static str>,
    /// The main one first.
    pub projects: Vec<Project>,
    /// To be run from the repository's root.
    pub commands: Commands,
    /// Files that could not be understood.
    pub findings: Vec<Finding>,
}

impl Profile {
    /// The ledger tells a team's own guides and CI, which are evidence, from ours, which are not.
    pub fn of(snapshot: &Snapshot, settings: &Settings, ledger: &Ledger) -> Self {
        let mut findings = Vec::new();
        let mut projects = discover::projects(snapshot, &mut findings);
        let commands = commands::choose(snapshot, settings, ledger, &mut projects, &mut findings);
        findings.sort();
        findings.dedup();
        let at_root = projects.iter().filter(|project| project.dir.is_empty());
        Self {
            name: at_root.filter_map(|project| project.name.clone()).next(),
            archetype: Archetype::of(snapshot, &projects),
            languages: language::languages(snapshot, &projects),
            projects,
            commands,
            findings,
        }
    }

    pub fn main_project(&self) -> Option<&Project> {
        self.projects.first()
    }

    /// The libraries of one kind across all projects, each once, the main project's first.
    pub fn libraries(&self, kind: impl Fn(Kind) -> bool) -> Vec<&'static Library> {
        let mut found: Vec<&'static Library> = Vec::new();
        for library in self.projects.iter().flat_map(|project| &project.libraries) {
            if kind(library.kind) && !found.iter().any(|other| other.id == library.id) {
                found.push(library);
            }
        }
        found
    }

    pub fn command(&self, job: Job) -> Option<&str> {
        self.commands.get(&job).map(|command| command.run.as_str())
    }
}
