//! Formatting and sorting imports, by the project's own tools. They are the repository's code, so
//! they run in the sandbox on a copy, and what they changed there becomes the plan.

use std::collections::BTreeMap;
use std::fs;

use baba_profile::{Ecosystem, Origin, Profile, Project, in_dir};
use baba_repo::settings::Job;
use baba_repo::text::Text;
use baba_repo::{Plan, PlanError, Snapshot, path};
use baba_sandbox::Ending;
use baba_verify::{Lab, Scratch, Subject, inconclusive, last_words};
use camino::Utf8Path;
use xxhash_rust::xxh3::xxh3_128;

use crate::{RefactorError, Refactoring};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    Format,
    Imports,
}

pub struct Tidy<'a> {
    pub chore: Chore,
    /// Only changes in these files and folders are kept. With none, all are.
    pub paths: &'a [String],
    /// In place of the detected commands.
    pub command: Option<&'a str>,
    /// The checkout whose installed tools are used, if the tree is a worktree that has none.
    pub lender: Option<&'a Utf8Path>,
}

/// For each ecosystem, the best first: the packages that are a sign of a tool, and how it sorts.
const SORTERS: &[(Ecosystem, &str, &str)] = &[
    (Ecosystem::Python, "isort", "isort ."),
    (Ecosystem::Python, "ruff", "ruff check --select I --fix-only ."),
    (Ecosystem::Python, "usort", "usort format ."),
    (
        Ecosystem::Node,
        "@biomejs/biome",
        "biome check --write --formatter-enabled=false --linter-enabled=false .",
    ),
    (
        Ecosystem::Node,
        "prettier-plugin-organize-imports @trivago/prettier-plugin-sort-imports @ianvs/prettier-plugin-sort-imports",
        "prettier --write .",
    ),
    (
        Ecosystem::Node,
        "eslint-plugin-simple-import-sort eslint-plugin-import eslint-plugin-import-x eslint-plugin-perfectionist",
        // It exits 1 for the findings that it cannot fix.
        "eslint --fix . || test $? = 1",
    ),
    (Ecosystem::Php, "friendsofphp/php-cs-fixer", "php-cs-fixer fix --rules=ordered_imports ."),
];

fn formatter(project: &Project) -> Option<String> {
    let only_checks = |run: &str| {
        run.split(' ').any(|word| word.contains("check") || matches!(word, "--diff" | "--dry-run"))
    };
    let known = [&project.commands, &project.standard].map(|all| all.get(&Job::Format));
    known.into_iter().flatten().map(|it| it.run.clone()).find(|run| !only_checks(run))
}

fn sorter(project: &Project, snapshot: &Snapshot) -> Option<String> {
    let is_used = |package: &str| {
        let section = format!("[tool.{package}");
        let own_file = path::join(&project.dir, &format!(".{package}.cfg"));
        project.depends_on(package)
            || project.standard.values().any(|it| it.run.split(' ').any(|word| word == package))
            || snapshot.has(&own_file)
            || snapshot.read(&project.manifest).is_ok_and(|text| text.contains(&section))
    };
    let mut tools = SORTERS.iter().filter(|(ecosystem, ..)| *ecosystem == project.ecosystem);
    match tools.find(|(_, signs, _)| signs.split(' ').any(is_used)) {
        Some((.., tool)) => Some(project.exec(tool)),
        None if project.ecosystem == Ecosystem::Go => {
            Some("if command -v goimports; then goimports -w .; else gofmt -w .; fi".into())
        }
        // There the formatter is what sorts.
        None if matches!(project.ecosystem, Ecosystem::Rust | Ecosystem::Jvm) => formatter(project),
        None => None,
    }
}

/// From the root, one for each project that `paths` reach.
fn commands(snapshot: &Snapshot, profile: &Profile, tidy: &Tidy<'_>) -> Vec<String> {
    let set = profile.commands.get(&Job::Format).filter(|it| it.origin == Origin::Settings);
    let set = set.filter(|_| tidy.chore == Chore::Format).map(|command| command.run.as_str());
    if let Some(command) = tidy.command.or(set) {
        return vec![command.to_owned()];
    }
    let mut found: Vec<(&Project, String)> = Vec::new();
    let mut projects: Vec<_> = profile.projects.iter().collect();
    projects.sort_by_key(|project| project.dir.len());
    for project in projects {
        let overlaps = |asked: &String| holds(asked, &project.dir) || holds(&project.dir, asked);
        let is_covered = |(outer, _): &(&Project, String)| {
            project.is_member && outer.ecosystem == project.ecosystem
        };
        if (tidy.paths.is_empty() || tidy.paths.iter().any(overlaps))
            && !found.iter().any(is_covered)
        {
            let command = match tidy.chore {
                Chore::Format => formatter(project),
                Chore::Imports => sorter(project, snapshot),
            };
            found.extend(command.map(|run| (project, in_dir(&project.dir, &run))));
        }
    }
    let mut commands: Vec<_> = found.into_iter().map(|(_, run)| run).collect();
    if commands.is_empty() && tidy.chore == Chore::Format {
        commands.extend(profile.command(Job::Format).map(str::to_owned));
    }
    commands
}

fn holds(folder: &str, file: &str) -> bool {
    folder == file || path::strip(file, folder).is_some()
}

/// A command may have left a link, or a pipe, where the file was.
fn read_copy(root: &Utf8Path, file: &str) -> Option<Vec<u8>> {
    let copy = root.join(file);
    let is_plain = copy.canonicalize_utf8().is_ok_and(|real| real == copy) && copy.is_file();
    is_plain.then(|| fs::read(&copy).ok())?
}

fn run(scratch: &Scratch<'_>, command: &str) -> Result<(), RefactorError> {
    (scratch.lab.progress)(&format!("Running {command}"));
    let job = baba_sandbox::Job::new(command, scratch.lab.timeout);
    let mut ran = scratch.run(&job)?;
    let failure = |ran: &baba_sandbox::Ran| match inconclusive(ran, job.timeout) {
        _ if ran.ending == Ending::Exit(0) => None,
        Some(why) => Some((why, "install the project's tools; the sandbox has no network")),
        None => Some((
            format!("failed: {}", last_words(&ran.output)),
            "mend what it reports; nothing was changed",
        )),
    };
    // A runner such as pre-commit fails just because it changed something.
    if ran.ending == Ending::Exit(1) {
        ran = scratch.run(&job)?;
    }
    failure(&ran).map_or(Ok(()), |(why, remedy)| {
        Err(RefactorError::Refused { cause: format!("`{command}` {why}"), remedy })
    })
}

pub fn tidy(
    subject: &Subject<'_>,
    lab: &Lab<'_>,
    tidy: &Tidy<'_>,
) -> Result<Refactoring, RefactorError> {
    let snapshot = subject.snapshot;
    let is_there = |path: &&String| path.is_empty() || snapshot.has(path) || snapshot.has_dir(path);
    if let Some(path) = tidy.paths.iter().find(|path| !is_there(path)) {
        return Err(RefactorError::Input {
            cause: format!("there is no file or folder {path}"),
            remedy: "name one of the repository that is not ignored",
        });
    }
    let commands = commands(snapshot, subject.profile, tidy);
    if commands.is_empty() {
        let tool =
            if tidy.chore == Chore::Format { "formatter" } else { "tool that sorts imports" };
        return Err(RefactorError::Refused {
            cause: format!("this project declares no {tool}"),
            remedy: "add one to the project, or name a command",
        });
    }
    let lender = tidy.lender.unwrap_or(snapshot.root());
    let scratch = Scratch::borrowing(snapshot.root(), lender, subject.profile, lab)?;
    // A package manager rewrites its lock file in passing, which is no part of the job.
    let is_lock = |file: &str| file.ends_with(".lock") || path::name(file).contains("-lock.");
    let is_asked =
        |file: &str| tidy.paths.is_empty() || tidy.paths.iter().any(|asked| holds(asked, file));
    let files = snapshot.files().filter(|it| !it.linked).map(|file| file.path.as_str());
    let files = files.filter(|file| is_asked(file) && !is_lock(file));
    let print = |file| Some((file, xxh3_128(&read_copy(&scratch.root, file)?)));
    let before: BTreeMap<_, _> = files.filter_map(print).collect();
    commands.iter().try_for_each(|command| run(&scratch, command))?;

    let mut plan = Plan::new(snapshot.root());
    for (file, was) in before {
        let now = read_copy(&scratch.root, file).filter(|now| xxh3_128(now) != was);
        if let Some(text) = now.and_then(Text::decode) {
            plan.write(file, &text.content)?;
            // The plan guards the file from here on. An edit made while the tool ran is caught here.
            if read_copy(snapshot.root(), file).is_none_or(|bytes| xxh3_128(&bytes) != was) {
                return Err(PlanError::Changed(file.to_owned()).into());
            }
        }
    }
    Ok(Refactoring { commands, ..Refactoring::of(plan) })
}
