//! `baba board`: tasks that outlive a context window, and close only on evidence.

mod attendant;
mod edit;
mod evidence;
mod handoff;
mod list;
mod overview;
mod plans;
mod show;
mod sync;
mod upkeep;
mod view;

use baba_board::{Board, DIR};
use baba_harness::board::Desk;
use baba_repo::{Home, git};
use camino::Utf8PathBuf;

use crate::Outcome;
use crate::failure::Failure;
use crate::target::{Target, project_root};
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the board at a glance [default]
    Status,
    /// Add a task
    Add(edit::Add),
    /// List the open tasks, or those that match
    List(list::List),
    /// List the tasks that can be started, the most urgent first
    Ready(list::Ready),
    /// Show one task, with its evidence, decisions and requirements
    Show(show::Args),
    /// Claim a task
    Start(edit::Start),
    /// Add a note to a task
    Note(edit::Note),
    /// Set a task aside, saying why
    Block(edit::Note),
    /// Close a task that will not be done
    Cancel(edit::Cancel),
    /// Change a task
    Update(edit::Update),
    /// Run a task's gate and record the result
    Verify(evidence::Verify),
    /// Close tasks whose gates have passed on the tree as it stands
    Complete(evidence::Complete),
    /// Approve gates that you did not type yourself
    Trust(evidence::Trust),
    /// Record and list decisions
    #[command(subcommand)]
    Decision(plans::Decisions),
    /// Record and list requirements
    #[command(subcommand)]
    Requirement(plans::Requirements),
    /// Write the handoff for whoever goes on
    Checkpoint(handoff::Checkpoint),
    /// Print what a fresh agent needs to go on
    Resume(handoff::Resume),
    /// Generate HANDOFF.md and ROADMAP.md from the board
    Render(handoff::Render),
    /// Check the board's files and references
    Validate(upkeep::Validate),
    /// Move closed tasks and their evidence to .project/archive/
    Archive(upkeep::Archive),
    /// Put back writes that another program undid
    Recover(upkeep::Recover),
    /// Settle a merge's conflicts for one side, keeping all else of both
    Resolve(upkeep::Resolve),
    /// Mirror the board to Markdown, GitHub or Gitea
    Sync(sync::Args),
    /// The merge driver, which git calls
    #[command(hide = true)]
    Merge(upkeep::Merge),
}

/// The nearest folder that has a board, or else the project's.
pub fn root() -> Result<Utf8PathBuf, Failure> {
    let here = Target::default().root()?;
    let top = git::top(&here);
    let is_shared = |dir: &camino::Utf8Path| {
        dir != here && std::env::home_dir().is_some_and(|home| home == dir)
    };
    let mut upwards = here
        .ancestors()
        .take_while(|dir| top.is_none_or(|top| dir.starts_with(top)) && !is_shared(dir));
    if let Some(nearest) = upwards.find(|dir| dir.join(DIR).is_dir()) {
        return Ok(nearest.to_owned());
    }
    // Eclipse keeps a file of that name.
    project_root().map(|root| if root.join(DIR).is_file() { here.clone() } else { root })
}

pub fn run(args: Args, ui: &Ui) -> Result<Outcome, Failure> {
    let command = args.command.unwrap_or(Command::Status);
    let desk = &Desk::open(&root()?, Home::from_env());
    let is_new = !desk.root().join(DIR).exists();
    let sets_up = !matches!(
        command,
        Command::Merge(_) | Command::Sync(_) | Command::Archive(upkeep::Archive { dry_run: true })
    );
    let outcome = match command {
        Command::Status => overview::run(desk, ui),
        Command::Add(args) => edit::add(args, desk, ui),
        Command::List(args) => list::list(args, desk, ui),
        Command::Ready(args) => list::ready(args, desk, ui),
        Command::Show(args) => show::run(&args, desk, ui),
        Command::Start(args) => edit::start(&args, desk, ui),
        Command::Note(args) => edit::note(&args, desk, ui),
        Command::Block(args) => edit::block(&args, desk, ui),
        Command::Cancel(args) => edit::cancel(&args, desk, ui),
        Command::Update(args) => edit::update(args, desk, ui),
        Command::Verify(args) => evidence::verify(&args, desk, ui),
        Command::Complete(args) => evidence::complete(&args, desk, ui),
        Command::Trust(args) => evidence::trust(&args, desk, ui),
        Command::Decision(args) => plans::decisions(args, desk, ui),
        Command::Requirement(args) => plans::requirements(args, desk, ui),
        Command::Checkpoint(args) => handoff::checkpoint(args, desk, ui),
        Command::Resume(args) => handoff::resume(&args, desk, ui),
        Command::Render(args) => handoff::render(&args, desk, ui),
        Command::Validate(args) => upkeep::validate(&args, desk, ui),
        Command::Archive(args) => upkeep::archive(&args, desk, ui),
        Command::Recover(args) => upkeep::recover(&args, desk, ui),
        Command::Resolve(args) => upkeep::resolve(&args, desk, ui),
        Command::Sync(args) => sync::run(&args, desk, ui),
        Command::Merge(args) => upkeep::merge(&args, ui),
    };
    if is_new && Board::exists(desk.root()) {
        ui.note(&format!("Started a board in {DIR}/. Commit it with your code."));
        if is_ignored(desk.root()) {
            ui.warn(&format!("git ignores {DIR}/, so no commit will hold the board. Add the line `!{DIR}/` to the end of .gitignore."));
        }
    }
    if sets_up && desk.set_up_merging() {
        ui.note("Git now merges the board by task in this clone.");
    }
    outcome
}

/// As it is in many Java projects, for Eclipse's file of the same name.
fn is_ignored(root: &camino::Utf8Path) -> bool {
    let tasks = format!("{DIR}/tasks.json");
    baba_repo::Snapshot::of_files(root, &[], &[]).is_ok_and(|rules| rules.is_ignored(&tasks))
        || baba_repo::git::user_ignores(&tasks)
}
