//! A file that lists records. A record that is not changed keeps every byte.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Folder;
use super::document::{Document, damaged};
use super::journal::Entry;
use crate::json::{self, Fault, Sequence};
use crate::{BoardError, Result};

/// A typed view of the fields that we know.
pub trait Record: DeserializeOwned + Default {
    const FILE: &str;
    /// The list's key in that file.
    const KEY: &str;
    const NOUN: &str;
    /// What the ids that we make start with.
    const PREFIX: &str;

    fn id(&self) -> &str;
}

#[derive(Debug, Clone)]
pub struct Table<R> {
    document: Document,
    rows: Sequence,
    records: Vec<R>,
    /// Of two records with one id, the first.
    places: HashMap<String, usize>,
    /// The rows that this run has set, each with its text before.
    written: Vec<(usize, Option<String>)>,
}

/// Anything but an object is kept, as a record without an id.
pub(crate) fn read_record<R: Record>(text: &str) -> std::result::Result<R, Fault> {
    if text.starts_with('{') { json::read(text) } else { Ok(R::default()) }
}

impl<R: Record> Table<R> {
    pub(crate) fn open(folder: &Folder) -> Result<Self> {
        let document = Document::open(folder, R::FILE)?;
        let line_of = |part: &str| {
            let text = document.top.to_string();
            baba_repo::text::line_at(&text, text.rfind(part).unwrap_or(0))
        };
        let wrong = |cause: &str| {
            let line = line_of(&format!("\"{}\"", R::KEY));
            damaged(R::FILE, Fault { line, cause: format!("`{}` {cause}", R::KEY) })
        };
        if document.top.items.iter().filter(|item| item.key() == R::KEY).count() > 1 {
            return Err(wrong("is there twice"));
        }
        let list = document
            .top
            .get(R::KEY)
            .map_or_else(|| "[]".to_owned().into(), json::Item::shared_value);
        let rows = Sequence::of(&list, b'[').ok_or_else(|| wrong("is not a list"))?;
        let read = |item: &json::Item| {
            read_record(&item.text).map_err(|fault| {
                damaged(R::FILE, Fault { line: line_of(&item.text) + fault.line - 1, ..fault })
            })
        };
        let records = rows.items.iter().map(read).collect::<Result<_>>()?;
        let mut table =
            Self { document, rows, records, places: HashMap::new(), written: Vec::new() };
        table.index();
        Ok(table)
    }

    fn index(&mut self) {
        let places = self.records.iter().enumerate().rev().filter(|(_, r)| !r.id().is_empty());
        self.places = places.map(|(at, record)| (record.id().to_owned(), at)).collect();
    }

    /// In the file's order.
    pub fn all(&self) -> &[R] {
        &self.records
    }

    pub fn get(&self, id: &str) -> Option<&R> {
        self.records.get(*self.places.get(id)?)
    }

    /// Every field of one of [`Self::all`], known or not.
    pub fn fields(&self, record: &R) -> Option<Map<String, Value>> {
        json::read(&self.rows.items.get(self.records.element_offset(record)?)?.text).ok()
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = (&R, &str)> {
        self.records.iter().zip(self.rows.items.iter().map(|item| &*item.text))
    }

    pub(crate) fn text(&self, id: &str) -> Option<&str> {
        Some(&self.rows.items[*self.places.get(id)?].text)
    }

    /// Why the file can be read but not written.
    pub fn flaw(&self) -> Option<BoardError> {
        self.document.flaw.clone().map(|flaw| damaged(R::FILE, flaw))
    }

    fn outer_indent(&self) -> Option<String> {
        let own = self.document.top.get(R::KEY).map(|item| item.indent().map(str::to_owned));
        own.unwrap_or_else(|| Some(self.document.style.step.clone()))
    }

    pub(crate) fn push(&mut self, record: &impl serde::Serialize) -> Result<&R> {
        let value = serde_json::to_value(record).map_err(|error| damaged(R::FILE, error.into()))?;
        let outer = self.outer_indent();
        self.rows.push(&value, &self.document.style, outer.as_deref());
        self.records.push(R::default());
        self.reread(self.records.len() - 1, None)
    }

    /// `null` removes a field.
    pub(crate) fn set(&mut self, id: &str, fields: &[(&str, Value)]) -> Result<&R> {
        let missing = || crate::ids::unknown::<R>(id);
        let at = *self.places.get(id).ok_or_else(missing)?;
        let row = &mut self.rows.items[at];
        let mut object = Sequence::parse(&row.text, b'{').ok_or_else(missing)?;
        for (key, value) in fields {
            object.set(key, value, &self.document.style, row.indent());
        }
        let before = std::mem::replace(&mut row.text, object.to_string().into()).to_string();
        if before == *row.text {
            return Ok(&self.records[at]);
        }
        self.reread(at, Some(before))
    }

    /// Puts back a record as it was once written.
    pub(crate) fn restore(&mut self, id: &str, text: &str) -> Result<&R> {
        let fields: Map<String, Value> =
            json::read(text).map_err(|fault| damaged(R::FILE, fault))?;
        let Some(&at) = self.places.get(id) else { return self.push(&fields) };
        let before =
            std::mem::replace(&mut self.rows.items[at].text, text.to_owned().into()).to_string();
        self.reread(at, Some(before))
    }

    fn reread(&mut self, at: usize, before: Option<String>) -> Result<&R> {
        let record: R = read_record(&self.rows.items[at].text).map_err(|f| damaged(R::FILE, f))?;
        self.places.entry(record.id().to_owned()).or_insert(at);
        self.records[at] = record;
        self.written.push((at, before));
        self.document.is_changed = true;
        Ok(&self.records[at])
    }

    /// `goes` has an entry for each record.
    pub(crate) fn remove(&mut self, goes: &[bool]) {
        self.rows.retain(|at, _| !goes[at]);
        let mut goes_too = goes.iter();
        self.records.retain(|_| goes_too.next() != Some(&true));
        self.document.is_changed |= goes.contains(&true);
        self.written.clear();
        self.index();
    }

    /// The file's new content, if it has changed.
    pub(crate) fn bytes(&mut self) -> Result<Option<Vec<u8>>> {
        if !self.document.is_changed {
            return Ok(None);
        }
        if self.document.top.position(R::KEY).is_none() {
            self.document.set(R::KEY, &Value::Array(Vec::new()));
        }
        if let Some(at) = self.document.top.position(R::KEY) {
            self.document.top.items[at].set_value(&self.rows);
        }
        self.document.bytes()
    }

    /// One entry for each record that this run has set.
    pub(crate) fn journal(&mut self) -> Vec<Entry> {
        self.written.sort_by_key(|(at, _)| *at);
        self.written.dedup_by_key(|(at, _)| *at);
        let entry = |(at, before): &(usize, Option<String>)| {
            Entry::new(
                R::FILE,
                self.records[*at].id(),
                before.as_deref(),
                &self.rows.items[*at].text,
            )
        };
        self.written.iter().map(entry).collect()
    }
}
