//! `archive/`: closed tasks and their evidence, one record a line, in numbered files.

use std::collections::{HashMap, HashSet};

use baba_repo::text::{self, Text};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::json::{self, Fault};
use crate::store::{Folder, damaged, read_record};
use crate::{Board, Draft, Record, Result, Table, Task};

const DIR: &str = "archive";
const RECORDS_PER_FILE: usize = 500;

pub struct Archive<R> {
    records: Vec<R>,
    lines: Vec<String>,
    /// Of two records with one id, the later.
    places: HashMap<String, usize>,
    last: Option<(usize, Text)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Archived {
    pub tasks: usize,
    pub verifications: usize,
}

fn stem<R: Record>() -> &'static str {
    if R::FILE == Task::FILE { "completed-tasks-" } else { "verification-ledger-" }
}

pub(crate) fn files(folder: &Folder) -> Result<Vec<String>> {
    let entries = folder.path(DIR)?.read_dir_utf8().into_iter().flatten().flatten();
    let names = entries.map(|entry| format!("{DIR}/{}", entry.file_name()));
    Ok(names.filter(|name| name.ends_with(".jsonl")).collect())
}

impl<R: Record> Archive<R> {
    pub(crate) fn open(folder: &Folder) -> Result<Self> {
        let numbered = files(folder)?.into_iter().filter_map(|name| {
            let number = name[DIR.len() + 1..].strip_prefix(stem::<R>())?.strip_suffix(".jsonl")?;
            Some((number.parse::<u32>().ok()? as usize, name))
        });
        let mut files: Vec<_> = numbered.collect();
        files.sort();
        let mut archive =
            Self { records: Vec::new(), lines: Vec::new(), places: HashMap::new(), last: None };
        for (number, name) in files {
            let text = folder.read(&name)?.unwrap_or_default();
            for (at, line) in
                text.content.lines().map(str::trim).enumerate().filter(|(_, l)| !l.is_empty())
            {
                let record = json::check(line).and_then(|_| read_record::<R>(line));
                let record =
                    record.map_err(|fault| damaged(&name, Fault { line: at + 1, ..fault }))?;
                archive.places.insert(record.id().to_owned(), archive.records.len());
                archive.records.push(record);
                archive.lines.push(line.to_owned());
            }
            archive.last = Some((number, text));
        }
        Ok(archive)
    }

    pub fn all(&self) -> &[R] {
        &self.records
    }

    pub fn get(&self, id: &str) -> Option<&R> {
        self.records.get(*self.places.get(id)?)
    }

    pub(crate) fn fields(&self, id: &str) -> Option<Map<String, Value>> {
        json::read(&self.lines[*self.places.get(id)?]).ok()
    }

    /// Fills the last file, then starts new ones. A run that was cut short may have left some of
    /// `lines` here already.
    fn append(&self, folder: &Folder, lines: &[Option<String>]) -> Result<()> {
        let known: HashSet<_> = self.lines.iter().collect();
        let new: Vec<_> = lines.iter().flatten().filter(|line| !known.contains(line)).collect();
        let (mut number, mut file) = self.last.clone().unwrap_or((1, Text::default()));
        let mut rest = &new[..];
        while !rest.is_empty() {
            let room = RECORDS_PER_FILE.saturating_sub(file.content.lines().count());
            let (now, later) = rest.split_at(room.min(rest.len()));
            if !now.is_empty() {
                let (newline, mut content) = (text::newline(&file.content), file.content.clone());
                content += if content.is_empty() || content.ends_with('\n') { "" } else { newline };
                content.extend(now.iter().flat_map(|line| [line.as_str(), newline]));
                let name = format!("{DIR}/{}{number:04}.jsonl", stem::<R>());
                folder.replace(&name, &file.encode(&content))?;
            }
            (number, file, rest) = (number + 1, Text::default(), later);
        }
        Ok(())
    }
}

/// For each record, its line if it goes. One with a comment inside stays, since a line has no room for it.
fn lines_of<R: Record>(table: &Table<R>, goes: impl Fn(&R) -> bool) -> Vec<Option<String>> {
    table.texts().map(|(record, text)| goes(record).then(|| json::minify(text)).flatten()).collect()
}

struct Selection {
    tasks: Vec<Option<String>>,
    verifications: Vec<Option<String>>,
}

impl Selection {
    fn of(board: &Board) -> Result<Self> {
        let (tasks, verifications) = (board.tasks()?, board.verifications()?);
        if let Some(flaw) = tasks.flaw().or(verifications.flaw()) {
            return Err(flaw);
        }
        let lines = lines_of(tasks, |task| task.status.is_closed());
        let ids = |goes: bool| -> HashSet<_> {
            let all = tasks.all().iter().zip(&lines).filter(|(_, line)| line.is_some() == goes);
            all.map(|(task, _)| task.id.as_str()).collect()
        };
        let (going, staying, gone) = (ids(true), ids(false), board.archived_tasks()?);
        let follows =
            |id: &str| !staying.contains(id) && (going.contains(id) || gone.get(id).is_some());
        Ok(Self {
            verifications: lines_of(verifications, |record| follows(&record.target)),
            tasks: lines,
        })
    }

    fn counts(&self) -> Archived {
        let count = |lines: &[Option<String>]| lines.iter().flatten().count();
        Archived { tasks: count(&self.tasks), verifications: count(&self.verifications) }
    }
}

impl Board {
    /// What [`Draft::archive`] would move.
    pub fn archivable(&self) -> Result<Archived> {
        Ok(Selection::of(self)?.counts())
    }
}

impl Draft {
    /// Moves the closed tasks and their evidence. They are in the archive before they leave the board.
    pub fn archive(&mut self) -> Result<Archived> {
        let selection = Selection::of(self)?;
        self.archived_verifications()?.append(&self.folder, &selection.verifications)?;
        self.archived_tasks()?.append(&self.folder, &selection.tasks)?;
        let goes = |lines: &[Option<String>]| Vec::from_iter(lines.iter().map(Option::is_some));
        self.verifications_mut()?.remove(&goes(&selection.verifications));
        self.tasks_mut()?.remove(&goes(&selection.tasks));
        Ok(selection.counts())
    }
}
