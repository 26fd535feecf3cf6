//! `baba refactor`: changes that need no model. Each is planned, shown, and applied with consent.

mod args;
mod view;

use std::io::Read;

use baba_graph::rename::{RenameError, Request};
use baba_harness::{Depth, Workspace};
use baba_refactor::{Anchored, Assignment, Chore, RefactorError, Refactoring, Tidy};
use baba_repo::text::Text;
use baba_repo::{PlanError, Snapshot, plan};
use baba_sandbox::Confinement;
use camino::Utf8Path;

use self::args::Action;
pub use self::args::Args;
use super::fix::session::Status;
use super::graph::{open, query};
use super::lab;
use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let here = Snapshot::locate(".".into())?;
    let root = Workspace::root_of(&here);
    if !matches!(args.action, Action::Undo) && plan::was_interrupted(root)? {
        return Err(Failure::refusal("the last run was interrupted")
            .hint("`baba refactor undo` takes it back"));
    }
    let planned = match &args.action {
        Action::Undo => return super::fix::take_back(root, args.dry_run, ui),
        Action::Rename { target, name, also } => {
            let repository = open::repository(global, ui)?;
            let request = Request { target, here: &inside(root, &here, ".")?, name, also };
            baba_refactor::rename(&open::graph(&repository, ui), &request)
        }
        Action::Imports(asked) => tidy(Chore::Imports, asked, &here, global, ui)?,
        Action::Format(asked) => tidy(Chore::Format, asked, &here, global, ui)?,
        Action::Set { file, path, value, reading, document } => {
            let reading = reading.map(Into::into).unwrap_or_default();
            let assignment = Assignment { path, value, reading, document: *document };
            baba_refactor::set(root, &inside(root, &here, file)?, &assignment)
        }
        Action::Edit { file, after, before, old, new, .. } => {
            let new = &new.clone().map_or_else(piped, Ok)?;
            let (after, before, old) = (after.as_deref(), before.as_deref(), old.as_deref());
            let edit = Anchored { after, before, old, new };
            baba_refactor::edit(root, &inside(root, &here, file)?, edit)
        }
    };
    match planned {
        Ok(refactoring) => settle(&refactoring, args, ui),
        Err(RefactorError::Rename(ref error)) if let RenameError::Query(error) = &**error => {
            query::report(error, "refactor", ui)
        }
        Err(error) => Err(failure(error)),
    }
}

fn piped() -> Result<String, Failure> {
    const MAX_PIPED_BYTES: u64 = 256 << 20;
    let mut bytes = Vec::new();
    if std::io::stdin().take(MAX_PIPED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_PIPED_BYTES
    {
        return Err(Failure::input("stdin is larger than 256 MiB").hint("pipe less text in"));
    }
    let text = Text::decode(bytes).map(|text| text.content);
    text.ok_or_else(|| Failure::input("stdin is not text").hint("pipe the new text in"))
}

/// A path as it was typed, from the root.
fn inside(root: &Utf8Path, here: &Utf8Path, typed: &str) -> Result<String, Failure> {
    let path = here.join(typed);
    let real = path.parent().and_then(|folder| Snapshot::locate(folder).ok());
    let real = real.zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name));
    let parts = real.strip_prefix(root).ok().map(|rest| rest.iter().collect::<Vec<_>>().join("/"));
    parts.and_then(|parts| baba_repo::path::resolve("", &parts)).ok_or_else(|| {
        Failure::input(format!("{typed} is outside the repository"))
            .hint("run the command in its repository, or give that with -C")
    })
}

fn tidy(
    chore: Chore,
    asked: &args::Tidy,
    here: &Utf8Path,
    global: &Global,
    ui: &Ui,
) -> Result<Result<Refactoring, RefactorError>, Failure> {
    use Confinement::{Landlock, Namespaces, Seatbelt};
    let repository = open::repository(global, ui)?;
    let (root, survey) = (repository.snapshot.root(), repository.survey(Depth::Stack, ui));
    let paths = asked.paths.iter().map(|path| inside(root, here, path));
    let paths = &paths.collect::<Result<Vec<_>, _>>()?;
    let mut all = [Namespaces, Landlock, Seatbelt, Confinement::None].into_iter();
    let confinement = all.find(|it| Some(it.name()) == asked.sandbox.as_deref());
    let limits = lab::Limits { confinement, seconds: asked.timeout, is_quiet: false };
    let tidy = Tidy { chore, paths, command: asked.command.as_deref(), lender: None };
    lab::with(root, &limits, ui, |lab| {
        match baba_refactor::tidy(&lab::subject(&survey), lab, &tidy) {
            Err(RefactorError::Trial(error)) => Err(error),
            other => Ok(other),
        }
    })
}

fn settle(refactoring: &Refactoring, args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    match refactoring.check_cap(args.max_files) {
        Err(error) if args.dry_run => ui.warn(&format!("{error}; --max-files raises it")),
        within => within.map_err(failure)?,
    }
    let status = if refactoring.plan.is_empty() {
        Status::Unchanged
    } else if args.yes {
        refactoring.plan.apply().map(|()| Status::Success)?
    } else {
        Status::Planned
    };
    if ui.wants_json() {
        ui.json(&view::Document::new(refactoring, status))?;
        return Ok(Outcome::Fine);
    }
    ui.print(&view::page(refactoring, status))?;
    if status != Status::Planned {
        return Ok(Outcome::Fine);
    }
    match (!args.dry_run).then(|| ui.confirm("\nApply this?")).flatten() {
        Some(true) => {
            refactoring.plan.apply()?;
            ui.print(&format!("Written. {}\n", view::UNDO))?;
        }
        Some(false) => {
            ui.note("Nothing was written.");
            return Ok(Outcome::Failed);
        }
        None => ui.print("\nNothing was written. --yes applies it.\n")?,
    }
    Ok(Outcome::Fine)
}

fn failure(error: RefactorError) -> Failure {
    let message = error.to_string();
    match error {
        RefactorError::Input { remedy, .. } => Failure::input(message).hint(remedy),
        RefactorError::Refused { remedy, .. } => Failure::refusal(message).hint(remedy),
        RefactorError::TooMany { count, .. } => Failure::refusal(message)
            .hint(format!("look at it with --dry-run, and allow it with --max-files {count}")),
        RefactorError::Plan(PlanError::Outside(_) | PlanError::Unusable { .. }) => {
            Failure::input(message).hint("only text files inside the repository can be changed")
        }
        RefactorError::Plan(error) => error.into(),
        RefactorError::Format(error) => error.into(),
        RefactorError::Trial(error) => error.into(),
        RefactorError::Rename(error) if error.is_refusal() => {
            Failure::refusal(message).hint(error.remedy())
        }
        RefactorError::Rename(error) => Failure::input(message).hint(error.remedy()),
    }
}
