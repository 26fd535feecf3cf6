//! How a file lays its JSON out, so that what we add looks like what is there.

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

#[derive(Debug, Clone)]
pub(crate) struct Style {
    pub newline: &'static str,
    /// One level of indentation.
    pub step: String,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let head = &text[..text.floor_char_boundary(4096)];
        let indents = head.lines().filter_map(|line| line.split_once('"')).map(|(lead, _)| lead);
        let step = indents.into_iter().find(|lead| !lead.is_empty() && lead.trim().is_empty());
        Self { newline: baba_repo::text::newline(head), step: step.unwrap_or("  ").to_owned() }
    }

    /// `value` for a line that starts with `indent`. With none, it stays on one line.
    pub fn format(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let (mut bytes, formatter) =
            (Vec::new(), PrettyFormatter::with_indent(self.step.as_bytes()));
        match value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)) {
            Ok(()) => {
                String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.newline))
            }
            Err(_) => value.to_string(),
        }
    }
}
