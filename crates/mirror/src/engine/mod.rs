//! The sync. First every mirror is read and the board takes what it should; then every mirror is
//! written. So an inbox's item reaches the tracker in the same run, and a second run is idle.

mod inbound;
mod links;
mod outbound;
mod report;
mod rules;

use std::collections::HashSet;

use baba_board::Board;
use baba_board::evidence::Circumstances;
use camino::Utf8Path;

use self::links::Entry;
pub use self::report::{Action, Change, Disagreement, Report};
use crate::{Item, Mirror, MirrorError, Role, Severity};

pub struct Options<'a> {
    /// Without it, nothing is written anywhere.
    pub apply: bool,
    /// Lets the authority win a disagreement: the board over a copy, a source's words over a task's.
    pub overwrite: bool,
    /// Texts to mask besides those that look like secrets, such as the tokens in use.
    pub secrets: &'a [String],
    /// Asked only if an open task's item has been closed.
    pub circumstances: &'a dyn Fn() -> baba_board::Result<Circumstances>,
}

/// One mirror's part in a run.
struct Session<'a> {
    mirror: &'a mut dyn Mirror,
    items: Vec<Item>,
    report: Report,
    /// The tasks that it has added or changed.
    taken_in: HashSet<String>,
    options: &'a Options<'a>,
}

/// Syncs the board at `root` with each mirror. A mirror that fails has the cause in its report,
/// and stops no other.
pub fn sync(
    root: &Utf8Path,
    mirrors: &mut [&mut dyn Mirror],
    options: &Options<'_>,
) -> baba_board::Result<Vec<Report>> {
    // Before the mirrors, or an item that another run makes meanwhile would seem to be gone.
    let mut standing = Standing::read(root)?;
    let mut sessions = Vec::new();
    for mirror in mirrors {
        let mut report = Report::new(mirror.name(), mirror.role());
        let items = refuse_new_role(&report, &standing, options).and_then(|()| mirror.read());
        let items = items.map_err(|error| report.errors.push(error)).unwrap_or_default();
        let taken_in = HashSet::new();
        sessions.push(Session { mirror: &mut **mirror, items, report, taken_in, options });
    }
    sessions.sort_by_key(|session| session.report.role);
    let mut readable: Vec<_> = sessions.iter_mut().filter(|s| s.report.errors.is_empty()).collect();

    for session in &mut readable {
        session.take_in(&mut standing)?;
    }
    for session in &mut readable {
        session.give_out(&mut standing)?;
    }
    Ok(sessions.into_iter().map(|session| session.report).collect())
}

/// As a copy, a team's tracker would be sent every local task.
fn refuse_new_role(
    report: &Report,
    standing: &Standing,
    options: &Options<'_>,
) -> crate::Result<()> {
    let was_source = || {
        standing.entries.iter().any(|entry| {
            entry.links.get(&report.name).is_some_and(|link| link.source && !entry.is_archived)
        })
    };
    if report.role == Role::Copy && !options.overwrite && was_source() {
        let remedy = "add `--issues source`; --overwrite makes it a copy of the whole board";
        return Err(MirrorError::new(Severity::Refused, "it has been a source of tasks", remedy));
    }
    Ok(())
}

/// The board as last read. In a dry run, `entries` also hold the changes that were not made.
struct Standing {
    board: Board,
    entries: Vec<Entry>,
}

impl Standing {
    fn read(root: &Utf8Path) -> baba_board::Result<Self> {
        let board = Board::open(root);
        Ok(Self { entries: Entry::all(&board)?, board })
    }

    /// Changes the board under its lock, and reads it again.
    fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut baba_board::Draft) -> baba_board::Result<T>,
    ) -> baba_board::Result<T> {
        let root = self.board.root().to_owned();
        let outcome = Board::edit(&root, change)?;
        *self = Self::read(&root)?;
        Ok(outcome)
    }
}
