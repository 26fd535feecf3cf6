//! Mined tasks as Harbor's: a folder each, with an image, a solution and a verifier.

use std::fs;

use baba_agent::at;
use baba_harness::{Depth, Survey};
use baba_profile::quote;
use baba_repo::settings::Job;
use baba_repo::{Snapshot, WalkOptions};
use camino::Utf8Path;
use serde::Serialize;

use super::copy::{Copy, Unfit};
use super::files::RUNNER_FILES;
use super::grade::Suite;
use super::results::file_name;
use super::{Harness, Lab, Task};
use crate::Error;

/// By the ending of the first file that the true change touches. Each has git.
const IMAGES: [(&str, &str); 5] = [
    ("py", "python:3.12"),
    ("js mjs cjs jsx ts tsx mts", "node:22"),
    ("rs", "rust:1"),
    ("go", "golang:1"),
    ("rb", "ruby:3"),
];

#[derive(Default, Serialize)]
pub struct Exported {
    pub tasks: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub task: String,
    pub reason: String,
}

pub fn export(
    lab: &Lab<'_>,
    tasks: &[Task],
    harness: Harness,
    image: Option<&str>,
    to: &Utf8Path,
) -> Result<Exported, Error> {
    if to.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::new(format!("{to} is not empty"), "name a new folder"));
    }
    let to = camino::absolute_utf8(to).map_err(at(to))?;
    let mut exported = Exported::default();
    for task in tasks {
        let written = match () {
            () if lab.is_cancelled() => return Err(Error::Cancelled),
            () if !task.is_mined() => Err("Harbor has this benchmark itself".into()),
            () if !task.failing.is_empty() => Err("some tests fail even with its true change, and Harbor's verifier goes by the exit code".into()),
            () => write(lab, task, harness, image, &to.join(file_name(&task.id)))?,
        };
        match written {
            Ok(()) => exported.tasks += 1,
            Err(reason) => exported.skipped.push(Skipped { task: task.id.clone(), reason }),
        }
    }
    Ok(exported)
}

fn write(
    lab: &Lab<'_>,
    task: &Task,
    harness: Harness,
    image: Option<&str>,
    to: &Utf8Path,
) -> Result<Result<(), Unfit>, Error> {
    let copy = Copy::new(lab, &lab.source(task)?, &task.base_commit, harness)?;
    let suite = match Suite::of(lab, task, &copy) {
        Ok(suite) => suite,
        Err(unfit) => return Ok(Err(unfit)),
    };
    let usual = |file: &String| {
        IMAGES.iter().find(|(endings, _)| {
            endings.split(' ').any(|it| it == baba_repo::path::extension(file))
        })
    };
    let Some(image) = image.or_else(|| Some(suite.solution_files.iter().find_map(usual)?.1)) else {
        return Ok(Err("no image is known for its language; give --image".into()));
    };
    let files = Snapshot::walk(copy.root(), &WalkOptions::default())?;
    let profile = Survey::of(&files, &lab.workspace.settings, Depth::Stack).profile;
    let setup = match &lab.setup {
        Some(baba_agent::Setup::Command(command)) => Some(&**command),
        _ => task.setup_command.as_deref().or(profile.command(Job::Install)),
    };
    let git = &copy.git;
    let check_out = |folder: &str| {
        git.ask(&["checkout-index", "--all", &format!("--prefix={}/", to.join(folder))])
    };
    check_out("environment/repository")?;
    git.lay_out(&git.patched(&copy.base, task.test_patch.as_bytes())?)?;
    let (hidden, others): (Vec<_>, Vec<_>) =
        git.ask_list(&["ls-files", "-z"])?.into_iter().partition(|file| suite.hides(file));
    git.update_index(&["--force-remove"], &others)?;
    check_out("tests/files")?;

    let gone: Vec<_> =
        suite.files.iter().filter(|file| !hidden.contains(file)).map(|file| quote(file)).collect();
    let names: Vec<_> = RUNNER_FILES.iter().map(|name| format!("-name '{name}'")).collect();
    let verifier = include_str!("harbor/test.sh")
        .replacen("RUNNER_FILES", &names.join(" -o "), 1)
        .replacen("GONE", &gone.join(" "), 1);
    let seconds = lab.test_limit.as_secs();
    let texts = [
        ("instruction.md", task.prompt() + "\n"),
        (
            "task.toml",
            format!(
                "[agent]\ntimeout_sec = 1800\n\n[verifier]\ntimeout_sec = {seconds}\n\n[environment]\nbuild_timeout_sec = 1800\n"
            ),
        ),
        ("environment/Dockerfile", format!("FROM {image}\n{}", include_str!("harbor/Dockerfile"))),
        ("environment/setup.sh", format!("{}\n", setup.unwrap_or("true"))),
        ("solution/change.patch", task.patch.clone()),
        ("solution/solve.sh", include_str!("harbor/solve.sh").into()),
        ("tests/command.sh", suite.command.clone() + "\n"),
        ("tests/test.sh", verifier),
    ];
    for (name, text) in texts {
        let file = to.join(name);
        fs::create_dir_all(file.parent().unwrap_or(to))
            .and_then(|()| fs::write(&file, text))
            .map_err(at(&file))?;
    }
    Ok(Ok(()))
}
