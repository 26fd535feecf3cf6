//! Files of JSON records that users keep, share and open in editors.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};

use baba_agent::at;
use baba_repo::text::{Text, with_unix_newlines};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

const MAX_BYTES: u64 = 512 << 20;

/// `inside` the repository, with its folders made. A clone's link could lead to any file of the user's.
pub fn own_file(root: &Utf8Path, inside: &str) -> Result<Utf8PathBuf, Error> {
    if let Some(link) = Utf8Path::new(inside).ancestors().find(|part| root.join(part).is_symlink())
    {
        return Err(Error::new(format!("{link} is a link"), "remove it"));
    }
    let file = root.join(inside);
    fs::create_dir_all(file.parent().unwrap_or(root)).map_err(at(&file))?;
    Ok(file)
}

/// A record a line, or an array of them. A line that a crash has cut short is left out if `forgives`.
pub(crate) fn read<T: DeserializeOwned>(file: &Utf8Path, forgives: bool) -> Result<Vec<T>, Error> {
    let refusal = |cause: &str| {
        let remedy = match forgives {
            true => "restore it, or move it away",
            false => "give JSON Lines or a JSON array; export Parquet to one of them first",
        };
        Error::new(format!("{file} {cause}"), remedy)
    };
    let found = file.metadata().map_err(|error| refusal(&format!("cannot be read: {error}")))?;
    if !found.is_file() || found.len() > MAX_BYTES {
        return Err(refusal("is not a file of at most 512 MB"));
    }
    let text = Text::decode(fs::read(file).map_err(at(file))?)
        .ok_or_else(|| refusal("is not text"))?
        .content;
    let damaged = |line: usize, error: serde_json::Error| {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(start, _)| start);
        Error::new(format!("{file}:{line}: {cause}"), "correct or remove that record")
    };
    let is_note = |line: &str| line.trim().is_empty() || line.trim_start().starts_with("//");
    let text: String = with_unix_newlines(text)
        .lines()
        .flat_map(|line| [if is_note(line) { "" } else { line }, "\n"])
        .collect();
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(&text).map_err(|error| damaged(error.line(), error));
    } else if !forgives {
        let records = serde_json::Deserializer::from_str(&text).into_iter();
        return records.collect::<Result<_, _>>().map_err(|error| damaged(error.line(), error));
    }
    let record = |(number, line)| match serde_json::from_str(line) {
        Err(error) if error.is_eof() => None,
        record => Some(record.map_err(|error| damaged(number, error))),
    };
    (1..).zip(text.lines()).filter_map(record).collect()
}

pub(crate) fn line(record: &impl Serialize) -> String {
    serde_json::to_string(record).unwrap_or_default() + "\n"
}

/// In the file's own encoding, and on a line of its own.
pub(crate) fn append(file: &Utf8Path, record: &impl Serialize) -> Result<(), Error> {
    let add = || {
        let mut opened = File::options().read(true).append(true).create(true).open(file)?;
        opened.lock()?;
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        (&opened).take(2).read_to_end(&mut head)?;
        opened.seek(SeekFrom::Start(opened.metadata()?.len().saturating_sub(2)))?;
        opened.read_to_end(&mut tail)?;
        let gap = if tail.is_empty() || tail.contains(&b'\n') { "" } else { "\n" };
        let text = gap.to_owned() + &line(record);
        let bytes: Vec<u8> = match head[..] {
            [0xff, 0xfe] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xfe, 0xff] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        };
        opened.write_all(&bytes)
    };
    add().map_err(at(file))
}
