//! `read_file`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use baba_repo::text::{Encoding, Text};
use baba_sandbox::Access;
use camino::Utf8Path;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::Leniency;
use crate::reply::{Ends, shorten};
use crate::tool::Call;
use crate::{Served, ToolError};

pub(super) const PATH_ALIASES: Leniency =
    Leniency { aliases: &[("file_path", "path"), ("file", "path")], harmless: &[] };
/// Of a file that must be held whole.
pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_LINE_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    pub path: String,
    start_line: Option<usize>,
    end_line: Option<usize>,
}

impl Call for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = "A file's lines, numbered from 1.";
    const LENIENCY: Leniency = PATH_ALIASES;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let (bench, path) = (served.bench()?, &self.path);
        let unreadable = |error| ToolError::new(format!("{path} cannot be read: {error}."));
        let mut reader = open(&bench.existing_file(path, Access::Read)?).map_err(unreadable)?;
        let (first, last) =
            (self.start_line.unwrap_or(1).max(1), self.end_line.filter(|end| *end > 0));
        if last.is_some_and(|last| last < first) {
            return Err(ToolError::new("`end_line` is before `start_line`."));
        }
        let (mut ends, mut number, mut bytes) = (Ends::default(), 0, Vec::new());
        while last != Some(number)
            && !bench.is_cancelled()
            && next_line(&mut reader, &mut bytes).map_err(unreadable)?
        {
            number += 1;
            if number >= first {
                ends.push(format!("{number}\t{}", shorten(&decode(&bytes), MAX_LINE_BYTES)));
            }
        }
        match number {
            0 => Ok(format!("{path} is empty.")),
            _ if number < first => Err(ToolError::new(format!("{path} ends at line {number}."))),
            _ => Ok(ends.finish(|before, count| {
                let (from, to) = (first + before, first + before + count - 1);
                format!("[lines {from}-{to} cut here: ask with start_line and end_line]")
            })),
        }
    }
}

/// UTF-8 and its look-alikes are read as they come, so that a log of any size can be looked into.
fn open(file: &Utf8Path) -> io::Result<Box<dyn BufRead>> {
    let mut reader = BufReader::new(File::open(file)?);
    let binary = || io::Error::other("it is not text");
    let start = Text::decode(reader.fill_buf()?.to_vec()).ok_or_else(binary)?;
    if !matches!(start.encoding, Encoding::Utf16Le | Encoding::Utf16Be) {
        reader.consume(if start.has_bom { 3 } else { 0 });
        return Ok(Box::new(reader));
    }
    let mut bytes = Vec::new();
    if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is UTF-16, and over 8 MB"));
    }
    Ok(Box::new(Cursor::new(Text::decode(bytes).ok_or_else(binary)?.content)))
}

/// Of a long line only the start is kept.
fn next_line(reader: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let length = reader.take(2 * MAX_LINE_BYTES as u64).read_until(b'\n', line)?;
    if line.pop_if(|byte| *byte == b'\n').is_none() {
        reader.skip_until(b'\n')?;
    }
    line.pop_if(|byte| *byte == b'\r');
    Ok(length > 0)
}

/// A line that is not UTF-8 is most likely in Windows' code page.
pub(super) fn decode(line: &[u8]) -> std::borrow::Cow<'_, str> {
    match std::str::from_utf8(line) {
        Ok(text) => text.into(),
        Err(error) if error.error_len().is_none() && line.len() > MAX_LINE_BYTES => {
            String::from_utf8_lossy(line)
        }
        Err(_) => Text::decode(line.to_vec()).unwrap_or_default().content.into(),
    }
}
