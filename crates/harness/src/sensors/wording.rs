//! What the sensors tell an agent: a few lines, since each stays in its context.

use baba_repo::secret;

/// Some clients submit our message as the next prompt. This start tells it from the person's.
pub(super) const SENT_BACK: &str = "baba checked your changes before you finish.";

const MAX_LINES: usize = 8;
const MAX_OUTPUT_LINES: usize = 30;
const MAX_LINE_CHARS: usize = 400;

/// Another program's line, made fit to show.
pub(super) fn quoted(line: &str) -> String {
    let line = &line[..line.floor_char_boundary(16 * MAX_LINE_CHARS)];
    let masked = baba_gates::mask(&secret::mask(line));
    masked.chars().filter(|c| !c.is_control()).take(MAX_LINE_CHARS).collect()
}

pub(super) fn list(lines: &[String]) -> String {
    let mut text: String = lines.iter().take(MAX_LINES).map(|line| format!("\n- {line}")).collect();
    if lines.len() > MAX_LINES {
        text += &format!("\n- and {} more", lines.len() - MAX_LINES);
    }
    text
}

/// The end of the output, where test runners sum up.
pub(super) fn failed_check(command: &str, output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(MAX_OUTPUT_LINES)..];
    let last: String = last.iter().map(|line| format!("\n    {}", quoted(line))).collect();
    format!("\n`{}` fails:{last}", quoted(command))
}
