//! Changes one setting in a file's text. Comments, order and line ends stay.

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{FormatError, VERSION};
use crate::text;

pub struct Document {
    file: String,
    /// The comments of a file that has nothing else, which would otherwise end up last.
    header: String,
    toml: DocumentMut,
    newline: &'static str,
}

impl Document {
    /// Only the syntax is checked, so that a wrong value can be set right. `None` starts a file.
    pub fn parse(file: &str, content: Option<String>) -> Result<Self, FormatError> {
        let content = content.unwrap_or_else(|| format!("version = {VERSION}\n"));
        let newline = text::newline(&content);
        let content = text::with_unix_newlines(content);
        let toml: DocumentMut =
            content.parse().map_err(|cause: toml_edit::TomlError| FormatError {
                line: cause.span().map(|span| text::line_at(&content, span.start)),
                ..FormatError::of(file, crate::secret::mask(cause.message().trim()))
            })?;
        let (header, toml) = match toml.is_empty() && !content.trim().is_empty() {
            true => (format!("{}\n\n", content.trim_end()), DocumentMut::new()),
            false => (String::new(), toml),
        };
        Ok(Self { file: file.to_owned(), header, toml, newline })
    }

    pub fn get(&self, key: &[&str]) -> Option<&Item> {
        key.iter().try_fold(self.toml.as_item(), |item, name| item.get(name))
    }

    /// `None` removes the setting.
    pub fn set(&mut self, key: &[&str], value: Option<Value>) -> Result<(), FormatError> {
        let Some((name, tables)) = key.split_last() else { return Ok(()) };
        if value.is_none() && self.get(key).is_none() {
            return Ok(());
        }
        let mut table: &mut dyn TableLike = self.toml.as_table_mut();
        for name in tables {
            let new = || {
                let mut table = Table::new();
                table.set_implicit(true);
                Item::Table(table)
            };
            if !table.contains_key(name) {
                table.insert(name, new());
            }
            let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
            table = inner
                .ok_or_else(|| FormatError::of(&self.file, format!("`{name}` is not a table")))?;
        }
        match (value, table.get_mut(name).and_then(Item::as_value_mut)) {
            (Some(mut value), Some(slot)) => {
                keep_comments_in_list(slot, &mut value);
                *value.decor_mut() = slot.decor().clone();
                *slot = value;
            }
            (Some(value), None) => drop(table.insert(name, Item::Value(value))),
            (None, _) => {
                let above = table.key(name).and_then(|key| key.leaf_decor().prefix()?.as_str());
                let above = above.filter(|text| text.contains('#')).map(str::to_owned);
                let place = table.iter().position(|(key, _)| key == *name);
                table.remove(name);
                if let (Some(comment), Some(place)) = (above, place)
                    && !put_above(table, place, &comment)
                {
                    let rest = self.toml.trailing().as_str().unwrap_or_default();
                    self.toml.set_trailing(format!("{comment}{rest}"));
                }
            }
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.header, self.toml).replace('\n', self.newline)
    }
}

/// A comment above a removed key may be about the whole table, so the next key takes it over.
fn put_above(table: &mut dyn TableLike, place: usize, comment: &str) -> bool {
    let Some((mut key, _)) = table.iter_mut().skip(place).find(|(_, item)| item.is_value()) else {
        return false;
    };
    let own = key.leaf_decor().prefix().and_then(|text| text.as_str()).unwrap_or_default();
    let both = format!("{comment}{own}");
    key.leaf_decor_mut().set_prefix(both);
    true
}

/// In a list with a line for each item, the items that stay keep their lines and comments.
fn keep_comments_in_list(old: &Value, new: &mut Value) {
    let (Some(old), Some(new)) = (old.as_array(), new.as_array_mut()) else { return };
    if !old.to_string().trim().contains('\n') {
        return;
    }
    for item in new.iter_mut() {
        match old.iter().find(|kept| kept.is_str() && kept.as_str() == item.as_str()) {
            Some(kept) => *item = kept.clone(),
            None => item.decor_mut().set_prefix("\n    "),
        }
    }
    // What follows the last item belongs to it, and so goes before a new one.
    let end = old.trailing().as_str().unwrap_or("\n");
    let kept = old.len();
    let only_adds = new.iter().zip(old).all(|(new, old)| new.as_str() == old.as_str());
    match new.get_mut(kept).filter(|_| only_adds && end.contains('\n')) {
        Some(first) => {
            first.decor_mut().set_prefix(format!("{end}    "));
            new.set_trailing("\n");
        }
        None => new.set_trailing(end),
    }
    new.set_trailing_comma(true);
}
