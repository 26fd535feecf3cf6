//! `list` and `ready`.

use baba_board::{Board, Filter, Status, Task, query};
use baba_harness::board::Desk;

use super::view::{self, Tasks};
use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Ready {
    /// Only in this milestone
    #[arg(short, long, value_name = "NAME")]
    milestone: Option<String>,
    /// Only of this priority
    #[arg(short, long, value_name = "P", value_parser = priority)]
    priority: Option<u8>,
    /// Only with this text in the id, description, notes or milestone
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Show at most N; 0 shows all
    #[arg(long, value_name = "N", default_value_t = 0)]
    limit: usize,
}

#[derive(clap::Args)]
pub struct List {
    /// Closed tasks too
    #[arg(short, long)]
    all: bool,
    /// The tasks in the archive instead
    #[arg(long)]
    archived: bool,
    /// Only these: planned, in-progress, blocked, completed, cancelled
    #[arg(long, value_delimiter = ',', value_parser = status)]
    status: Vec<Status>,
    /// Only this owner's
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    #[command(flatten)]
    narrowing: Ready,
}

pub fn status(word: &str) -> Result<Status, String> {
    let names = Status::KNOWN.map(Status::name).join(", ");
    Some(Status::parse(word))
        .filter(|status| *status != Status::Unknown)
        .ok_or(format!("the statuses are {names}"))
}

fn priority(word: &str) -> Result<u8, &'static str> {
    Task::parse_priority(word).ok_or("give p0 to p9")
}

impl Ready {
    fn filter(&self) -> Filter {
        Filter {
            milestone: self.milestone.clone(),
            priority: self.priority,
            search: self.search.clone(),
            ..Filter::default()
        }
    }
}

pub fn list(args: List, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let board = desk.board();
    let wants_closed = args.all || args.archived || !args.status.is_empty();
    let filter = Filter { statuses: args.status, owner: args.owner, ..args.narrowing.filter() };
    let mut tasks = match args.archived {
        true => board.archived_tasks()?.all().iter().filter(|task| filter.admits(task)).collect(),
        false => board.list(&filter)?,
    };
    tasks.retain(|task| wants_closed || !task.status.is_closed());
    if !ui.wants_json() {
        query::sort(&mut tasks);
        tasks.sort_by_key(|task| task.status);
    }
    let nothing = if wants_closed {
        "No task matches."
    } else {
        "No open task matches. --all includes closed ones."
    };
    print(&board, tasks, args.narrowing.limit, true, nothing, ui)
}

pub fn ready(args: Ready, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let board = desk.board();
    let nothing = "No task is ready. `baba board` shows what the others wait for.";
    print(&board, board.ready(&args.filter())?, args.limit, false, nothing, ui)
}

fn print(
    board: &Board,
    tasks: Vec<&Task>,
    limit: usize,
    with_status: bool,
    nothing: &str,
    ui: &Ui,
) -> Result<Outcome, Failure> {
    view::warn_of_oddities(board, ui)?;
    let shown = &tasks[..if limit == 0 { tasks.len() } else { limit.min(tasks.len()) }];
    if ui.wants_json() {
        ui.json(&Tasks::of(board, shown)?)?;
        return Ok(Outcome::Fine);
    }
    let mut page = Page::default();
    view::rows(&mut page, 0, shown, |task| {
        with_status.then(|| (view::style(task.status), format!("{:11}", task.status)))
    });
    page.more(tasks.len() - shown.len(), "--limit 0");
    if tasks.is_empty() {
        page.line(if Board::exists(board.root()) { nothing } else { super::overview::NO_BOARD });
    }
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
