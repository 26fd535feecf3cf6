//! Server-sent events from bytes that arrive in any pieces.

use crate::failure::Failure;

/// Of one event, and so of one line.
const MAX_EVENT_BYTES: usize = 2 << 20;

/// Yields only data: each dialect repeats an event's name in it.
#[derive(Default)]
pub(crate) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    is_after_return: bool,
}

impl Events {
    /// Takes from `bytes` up to the end of the next event, or all of them.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<String>, Failure> {
        while !bytes.is_empty() {
            if std::mem::take(&mut self.is_after_return) {
                *bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let (part, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
            if self.data.len() + self.line.len() + part.len() > MAX_EVENT_BYTES {
                return Err(Failure::Oversized);
            }
            self.line.extend_from_slice(part);
            *bytes = rest.get(1..).unwrap_or_default();
            if let Some(&end) = rest.first() {
                self.is_after_return = end == b'\r';
                if !self.line.is_empty() {
                    self.end_line();
                } else if let Some(data) = self.end_event() {
                    return Ok(Some(data));
                }
            }
        }
        Ok(None)
    }

    /// The last event, of a server that leaves out the blank line after it.
    pub fn rest(mut self) -> Option<String> {
        self.end_line();
        self.end_event()
    }

    fn end_line(&mut self) {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        if let Some(value) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(value);
            self.data.push(b'\n');
        }
        self.line.clear();
    }

    fn end_event(&mut self) -> Option<String> {
        let data = String::from_utf8_lossy(self.data.trim_ascii()).into_owned();
        self.data.clear();
        Some(data).filter(|data| !data.is_empty())
    }
}
