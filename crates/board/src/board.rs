//! The board: its files, each read when it is first needed, and the one way to change them.

use std::cell::OnceCell;
use std::ops::Deref;

use camino::{Utf8Path, Utf8PathBuf};

use crate::archive::Archive;
use crate::store::{Document, Folder, Locks, journal};
use crate::{
    BoardError, DIR, Decision, Record, Requirement, Result, Table, Task, Verification, ids,
};

pub(crate) const HANDOFF_FILE: &str = "handoff.json";

/// Reading takes no lock, since a file is only ever replaced whole.
pub struct Board {
    root: Utf8PathBuf,
    pub(crate) folder: Folder,
    tasks: OnceCell<Table<Task>>,
    verifications: OnceCell<Table<Verification>>,
    decisions: OnceCell<Table<Decision>>,
    requirements: OnceCell<Table<Requirement>>,
    handoff: OnceCell<Document>,
    archived_tasks: OnceCell<Archive<Task>>,
    archived_verifications: OnceCell<Archive<Verification>>,
}

/// A board that was read under the locks, and may be changed.
pub struct Draft(Board);

impl Deref for Draft {
    type Target = Board;

    fn deref(&self) -> &Board {
        &self.0
    }
}

fn loaded<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}

fn loaded_mut<T>(cell: &mut OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    loaded(cell, load)?;
    Ok(cell.get_mut().unwrap_or_else(|| unreachable!("it was just set")))
}

impl Board {
    /// Without a `.project` folder, it is empty.
    pub fn open(root: &Utf8Path) -> Self {
        Self {
            root: root.to_owned(),
            folder: Folder::of(root),
            tasks: OnceCell::new(),
            verifications: OnceCell::new(),
            decisions: OnceCell::new(),
            requirements: OnceCell::new(),
            handoff: OnceCell::new(),
            archived_tasks: OnceCell::new(),
            archived_verifications: OnceCell::new(),
        }
    }

    pub fn exists(root: &Utf8Path) -> bool {
        let files = [Task::FILE, Decision::FILE, Requirement::FILE, HANDOFF_FILE];
        files.iter().any(|file| root.join(DIR).join(file).is_file())
    }

    /// Locks, reads, runs `change` and, if that succeeds, writes what it changed. Other programs
    /// wait meanwhile, so `change` must run no gate and use no network.
    pub fn edit<T>(root: &Utf8Path, change: impl FnOnce(&mut Draft) -> Result<T>) -> Result<T> {
        let mut draft = Draft(Self::open(root));
        let _locks = Locks::take(&draft.folder)?;
        let outcome = change(&mut draft)?;
        draft.save()?;
        Ok(outcome)
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn tasks(&self) -> Result<&Table<Task>> {
        loaded(&self.tasks, || Table::open(&self.folder))
    }

    pub fn verifications(&self) -> Result<&Table<Verification>> {
        loaded(&self.verifications, || Table::open(&self.folder))
    }

    pub fn decisions(&self) -> Result<&Table<Decision>> {
        loaded(&self.decisions, || Table::open(&self.folder))
    }

    pub fn requirements(&self) -> Result<&Table<Requirement>> {
        loaded(&self.requirements, || Table::open(&self.folder))
    }

    pub fn archived_tasks(&self) -> Result<&Archive<Task>> {
        loaded(&self.archived_tasks, || Archive::open(&self.folder))
    }

    pub fn archived_verifications(&self) -> Result<&Archive<Verification>> {
        loaded(&self.archived_verifications, || Archive::open(&self.folder))
    }

    pub(crate) fn handoff_file(&self) -> Result<&Document> {
        loaded(&self.handoff, || Document::open(&self.folder, HANDOFF_FILE))
    }

    /// By its exact id, on the board or in the archive.
    pub fn task(&self, id: &str) -> Result<Option<&Task>> {
        match self.tasks()?.get(id) {
            Some(task) => Ok(Some(task)),
            None => Ok(self.archived_tasks()?.get(id)),
        }
    }

    /// By its id or a part that only it has, on the board or in the archive.
    pub fn find(&self, given: &str) -> Result<&Task> {
        if let Some(task) = self.task(given)? {
            return Ok(task);
        }
        ids::find(self.tasks()?.all().iter().chain(self.archived_tasks()?.all()), given)
    }

    /// A task that can be changed, which one in the archive cannot.
    pub fn find_live(&self, given: &str) -> Result<Task> {
        let task = self.find(given)?;
        self.tasks()?.get(&task.id).cloned().ok_or_else(|| {
            let message = format!("{} is in the archive", task.id);
            BoardError::refused("task-archived", message, "add a new task that names it")
        })
    }

    /// Every field of a task that this board gave out, known or not.
    pub fn fields(&self, task: &Task) -> Result<serde_json::Map<String, serde_json::Value>> {
        let stored = match self.tasks()?.fields(task) {
            Some(fields) => Some(fields),
            None => self.archived_tasks()?.fields(&task.id),
        };
        let mut fields = stored.unwrap_or_default();
        fields.insert("id".into(), task.id.as_str().into());
        fields.insert("description".into(), task.description.as_str().into());
        if task.status != crate::Status::Unknown || !fields.contains_key("status") {
            fields.insert("status".into(), task.status.name().into());
        }
        Ok(fields)
    }
}

impl Draft {
    pub(crate) fn tasks_mut(&mut self) -> Result<&mut Table<Task>> {
        loaded_mut(&mut self.0.tasks, || Table::open(&self.0.folder))
    }

    pub(crate) fn verifications_mut(&mut self) -> Result<&mut Table<Verification>> {
        loaded_mut(&mut self.0.verifications, || Table::open(&self.0.folder))
    }

    pub(crate) fn decisions_mut(&mut self) -> Result<&mut Table<Decision>> {
        loaded_mut(&mut self.0.decisions, || Table::open(&self.0.folder))
    }

    pub(crate) fn requirements_mut(&mut self) -> Result<&mut Table<Requirement>> {
        loaded_mut(&mut self.0.requirements, || Table::open(&self.0.folder))
    }

    pub(crate) fn handoff_mut(&mut self) -> Result<&mut Document> {
        loaded_mut(&mut self.0.handoff, || Document::open(&self.0.folder, HANDOFF_FILE))
    }

    /// What is pointed at is written before what points at it, so a crash between two files
    /// leaves no task completed without its evidence.
    fn save(mut self) -> Result<()> {
        let (board, mut files, mut entries) = (&mut self.0, Vec::new(), Vec::new());
        stage(board.verifications.get_mut(), &mut files, &mut entries)?;
        stage(board.tasks.get_mut(), &mut files, &mut entries)?;
        stage(board.decisions.get_mut(), &mut files, &mut entries)?;
        stage(board.requirements.get_mut(), &mut files, &mut entries)?;
        if let Some(handoff) = board.handoff.get() {
            files.extend(handoff.bytes()?.map(|bytes| (HANDOFF_FILE, bytes)));
        }
        files.iter().try_for_each(|(name, bytes)| board.folder.replace(name, bytes))?;
        if !entries.is_empty() {
            journal::append(&board.folder, entries);
        }
        Ok(())
    }
}

fn stage<R: Record>(
    table: Option<&mut Table<R>>,
    files: &mut Vec<(&'static str, Vec<u8>)>,
    entries: &mut Vec<journal::Entry>,
) -> Result<()> {
    if let Some(table) = table {
        files.extend(table.bytes()?.map(|bytes| (R::FILE, bytes)));
        entries.extend(table.journal());
    }
    Ok(())
}
