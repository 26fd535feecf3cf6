//! The user's log of what the guard refused: one JSON object a line, with secrets masked.

use std::fs;
use std::io::{self, Write};

use baba_guard::{Call, Decision, Refusal};
use baba_repo::{Home, home, secret};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// The older file, and the one that is written.
const FILES: [&str; 2] = ["refusals.1.jsonl", "refusals.jsonl"];
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_SUBJECT_CHARS: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    pub time: Timestamp,
    pub repository: Utf8PathBuf,
    /// The client that asked, or `guard` for that command.
    pub client: String,
    pub decision: Decision,
    pub rule: String,
    /// The command, or what the tool was to do.
    pub subject: String,
    pub reason: String,
}

/// Cut only after masking, so that no secret is cut into something unrecognisable.
fn masked(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(16 * MAX_SUBJECT_CHARS)];
    baba_repo::text::shorten(&baba_gates::mask(&secret::mask_command(start)), MAX_SUBJECT_CHARS)
}

pub fn record(
    home: &Home,
    root: &Utf8Path,
    client: &str,
    call: &Call,
    refusal: &Refusal,
) -> io::Result<()> {
    let subject = match call {
        Call::Shell { command, .. } => masked(command),
        Call::Read(path) | Call::Search { path, .. } => masked(&format!("read {path}")),
        Call::Write(path) => masked(&format!("write {path}")),
        Call::Delete(path) => masked(&format!("delete {path}")),
        Call::Mcp { server: name } | Call::McpJoined { name, .. } => masked(&format!("mcp {name}")),
    };
    let entry = Entry {
        version: VERSION,
        time: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
        repository: root.to_owned(),
        client: client.to_owned(),
        decision: refusal.decision,
        rule: refusal.rule.clone(),
        subject,
        reason: masked(&refusal.reason),
    };
    let [older, current] = FILES.map(|name| home.state.join(name));
    let _lock = home::lock(&home.state)?;
    if current.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        fs::rename(&current, older)?;
    }
    let line = serde_json::to_string(&entry)? + "\n";
    fs::File::options().create(true).append(true).open(current)?.write_all(line.as_bytes())
}

/// Oldest first. A line that a crash cut short is passed over.
pub fn read(home: &Home) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for name in FILES {
        let bytes = match fs::read(home.state.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            bytes => bytes?,
        };
        let lines = bytes.split(|byte| *byte == b'\n');
        entries.extend(lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok()));
    }
    Ok(entries)
}
