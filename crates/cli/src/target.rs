//! The repository that a command works on.

use baba_harness::{Depth, Survey, Workspace};
use baba_repo::{Home, Settings, Snapshot, WalkOptions, git, ledger, settings};
use camino::{Utf8Path, Utf8PathBuf};

use crate::Global;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args, Default, PartialEq)]
pub struct Target {
    /// The repository's folder [default: the working directory]
    #[arg(value_name = "PATH")]
    pub path: Option<Utf8PathBuf>,
}

pub struct Repository {
    pub snapshot: Snapshot,
    pub settings: Settings,
}

impl Repository {
    /// Warns of the files that could not be understood.
    pub fn survey(&self, depth: Depth, ui: &Ui) -> Survey<'_> {
        let survey = Survey::of(&self.snapshot, &self.settings, depth);
        ui.warn_of(&survey.findings());
        survey
    }
}

/// How much of the tree a command needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    WhatGitCarries,
    /// The compatible score also counts ignored files.
    IgnoredToo,
}

impl Target {
    pub fn root(&self) -> Result<Utf8PathBuf, Failure> {
        Ok(Snapshot::locate(self.path.as_deref().unwrap_or(".".into()))?)
    }

    /// Reads the settings, walks the tree, and warns of what the walk had to skip.
    pub fn open(&self, reach: Reach, global: &Global, ui: &Ui) -> Result<Repository, Failure> {
        let root = self.root()?;
        let settings = Settings::load(&root)?;
        let options = WalkOptions {
            exclude: [&settings.exclude[..], &global.exclude].concat(),
            enter_ignored: reach == Reach::IgnoredToo,
        };
        let snapshot = Snapshot::walk(&root, &options)?;
        let gaps = snapshot.gaps().iter().filter(|gap| !gap.ignored && !gap.in_output_dir);
        ui.warn_of(&gaps.map(baba_repo::Gap::finding).collect::<Vec<_>>());
        Ok(Repository { snapshot, settings })
    }
}

/// The repository around the working directory, even if its settings can't be read.
pub fn workspace_as_it_is() -> Result<Workspace, Failure> {
    let here = Snapshot::locate(".".into())?;
    Ok(Workspace::open(&here.clone(), here, Home::from_env()))
}

/// Refuses settings that can't be read, and warns of those that have no effect.
pub fn workspace(ui: &Ui) -> Result<Workspace, Failure> {
    let mut workspace = workspace_as_it_is()?;
    if let Some(error) = workspace.unread.pop() {
        return Err(error.into());
    }
    workspace.mistakes.iter().for_each(|mistake| ui.warn(&mistake.to_string()));
    Ok(workspace)
}

/// The nearest folder that has our files, or else the top of the work tree.
pub fn project_root() -> Result<Utf8PathBuf, Failure> {
    let here = Target::default().root()?;
    // Dotfiles under git do not make the home folder, with the user's own settings, the project.
    let is_home = |dir: &Utf8Path| std::env::home_dir().is_some_and(|home| home == dir);
    let top = git::top(&here).filter(|top| !is_home(top)).unwrap_or(&here);
    let signs = [settings::FILE, ledger::FILE, baba_repo::state::DIR];
    let mut upwards = here.ancestors().take_while(|dir| dir.starts_with(top));
    let nearest = upwards.find(|dir| signs.iter().any(|sign| dir.join(sign).exists()));
    Ok(nearest.unwrap_or(top).to_owned())
}
