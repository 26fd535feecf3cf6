//! One file that holds a JSON object.

use baba_repo::text::Text;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Folder, shown};
use crate::json::{self, Fault, Piece, Sequence, Style};
use crate::{BoardError, Result};

#[derive(Debug, Clone)]
pub(crate) struct Document {
    pub name: &'static str,
    pub top: Sequence,
    pub style: Style,
    pub is_changed: bool,
    /// How it was saved, without the content.
    form: Text,
    /// Why it can be read but not written.
    pub flaw: Option<Fault>,
}

pub(crate) fn damaged(name: &str, Fault { line, cause }: Fault) -> BoardError {
    BoardError::Damaged { file: shown(name), line, cause }
}

impl Document {
    /// A missing file is an empty object.
    pub fn open(folder: &Folder, name: &'static str) -> Result<Self> {
        let mut form =
            folder.read(name)?.unwrap_or(Text { content: "{}\n".into(), ..Text::default() });
        let text = Piece::from(std::mem::take(&mut form.content));
        let at_start = |cause: &str| damaged(name, Fault { line: 1, cause: cause.into() });
        if text.trim().is_empty() {
            return Err(at_start("it is empty; remove it to start afresh"));
        }
        let flaw = json::check(&text).map_err(|fault| damaged(name, fault))?;
        let top = Sequence::of(&text, b'{').ok_or_else(|| at_start("it is not a JSON object"))?;
        Ok(Self { name, top, style: Style::of(&text), is_changed: false, form, flaw })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        json::read(&self.top.to_string()).map_err(|fault| damaged(self.name, fault))
    }

    pub fn set(&mut self, key: &str, value: &Value) {
        self.top.set(key, value, &self.style, Some(""));
        self.is_changed = true;
    }

    /// What to write, if anything has changed.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        match &self.flaw {
            _ if !self.is_changed => Ok(None),
            Some(flaw) => Err(damaged(self.name, flaw.clone())),
            None if self.form == Text::default() => Ok(Some(self.top.to_string().into_bytes())),
            None => Ok(Some(self.form.encode(&self.top.to_string()))),
        }
    }
}
