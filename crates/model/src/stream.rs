//! Reads the body of a 200, streamed or whole, into a draft of the reply.

use std::ops::ControlFlow;
use std::time::Instant;

use crate::dialect::Decoder;
use crate::draft::{Draft, MAX_REPLY_BYTES};
use crate::failure::Failure;
use crate::sse::Events;
use crate::transport::{Body, Broken};
use crate::{ModelError, Progress};

/// With all framing, which can be a hundred times the text.
const MAX_STREAM_BYTES: usize = 256 << 20;

pub(crate) type Listener<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

pub(crate) struct Reader<'a> {
    pub decoder: Decoder,
    pub draft: &'a mut Draft,
    pub started: Instant,
    pub on: Listener<'a>,
}

impl Reader<'_> {
    pub fn read(mut self, mut body: Body<'_>) -> Result<(), Failure> {
        // The first byte tells the form more surely than the content type does.
        // A gateway may send blank lines before it, to keep the connection alive.
        let first = loop {
            let bytes = body.bytes()?.ok_or(Failure::Cut)?;
            if !bytes.trim_ascii().is_empty() {
                break bytes;
            }
        };
        match first.trim_ascii_start().first() {
            Some(b'{' | b'[') => self.whole(first, &mut body)?,
            Some(b'<') => return Err(Failure::Foreign("it answers with a web page")),
            _ => self.events(first, &mut body)?,
        }
        body.release();
        self.decoder.close(self.draft)
    }

    fn whole(&mut self, mut json: Vec<u8>, body: &mut Body<'_>) -> Result<(), Failure> {
        while let Some(bytes) = body.bytes()? {
            json.extend(bytes);
            if json.len() > MAX_REPLY_BYTES {
                return Err(Failure::Oversized);
            }
        }
        self.take(&String::from_utf8_lossy(&json), Decoder::whole)
    }

    fn events(&mut self, mut bytes: Vec<u8>, body: &mut Body<'_>) -> Result<(), Failure> {
        let (mut events, mut total) = (Events::default(), 0);
        loop {
            total += bytes.len();
            if total > MAX_STREAM_BYTES {
                return Err(Failure::Oversized);
            }
            let mut unread = bytes.as_slice();
            while let Some(data) = events.next(&mut unread)? {
                self.take(&data, Decoder::event)?;
                if self.draft.is_done {
                    return Ok(());
                }
            }
            bytes = match body.bytes() {
                Ok(Some(bytes)) => bytes,
                Ok(None) => break,
                // Only the usage is lost, which is not worth paying for the reply twice.
                Err(Broken::Http(_)) if self.draft.stop.is_some() => break,
                Err(broken) => return Err(broken.into()),
            };
        }
        match events.rest().map(|data| self.take(&data, Decoder::event)) {
            None | Some(Err(Failure::Garbled(_))) => Ok(()),
            Some(outcome) => outcome,
        }
    }

    fn take(
        &mut self,
        json: &str,
        decode: fn(&mut Decoder, &str, &mut Draft) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.draft.first_chunk.get_or_insert_with(|| self.started.elapsed());
        let shown = self.draft.text.len();
        decode(&mut self.decoder, json, self.draft)?;
        if self.draft.is_oversized() {
            return Err(Failure::Oversized);
        }
        let text = self.draft.text.get(shown..).unwrap_or_default();
        if !text.is_empty() && (self.on)(Progress::Text(text)).is_break() {
            return Err(Failure::Fatal(ModelError::Stopped));
        }
        Ok(())
    }
}
