//! A part of a long list, and how long the whole is.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Page {
    /// 0 is all.
    pub limit: usize,
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Extent {
    pub total: usize,
    pub offset: usize,
    pub shown: usize,
}

impl Page {
    pub const ALL: Self = Self { limit: 0, offset: 0 };

    pub fn cut<T>(self, all: Vec<T>) -> (Vec<T>, Extent) {
        let total = all.len();
        let limit = if self.limit == 0 { total } else { self.limit };
        let part: Vec<_> = all.into_iter().skip(self.offset).take(limit).collect();
        let extent = Extent { total, offset: self.offset, shown: part.len() };
        (part, extent)
    }
}

/// A line if the list is cut, and otherwise nothing.
impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { total, offset, shown } = *self;
        if shown == total {
            return Ok(());
        }
        if shown == 0 {
            return writeln!(f, "[none of {total}: offset {offset} is past the end]");
        }
        let end = offset + shown;
        let next = if end < total { format!("; more at offset {end}") } else { String::new() };
        writeln!(f, "[{}-{end} of {total}{next}]", offset + 1)
    }
}
