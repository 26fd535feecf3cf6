//! A plan as a unified diff.

use std::time::Duration;

use super::{Node, Plan};
use crate::secret;
use crate::text::{self, Text};

impl Plan {
    /// For reading: decoded, with `\n` line ends and secrets masked.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for (path, edit, _) in self.changed() {
            let label = |side, node: &Node| match node {
                Node::Absent => "/dev/null".to_owned(),
                _ => format!("{side}/{path}"),
            };
            let (before, after) = (shown(&edit.before), shown(&edit.after));
            let lines = similar::TextDiff::configure()
                .timeout(Duration::from_secs(2))
                .diff_lines(&before, &after);
            let (old, new) = (label('a', &edit.before), label('b', &edit.after));
            diff += &format!("--- {old}\n+++ {new}\n{}", lines.unified_diff());
        }
        secret::mask(&diff).into_owned()
    }
}

fn shown(node: &Node) -> String {
    match node {
        Node::Absent => String::new(),
        Node::Link(target) => format!("(link to {target})\n"),
        Node::File { bytes, .. } => Text::decode(bytes.clone())
            .map_or_else(|| "(binary)\n".to_owned(), |text| text::with_unix_newlines(text.content)),
    }
}
