//! Faults of local servers that come with a 200.

use crate::{Message, Request, Turn, Usage};

/// Twice what code or prose comes to, so that a whole prompt is not taken for a cut one.
const MOST_BYTES_PER_TOKEN: u64 = 8;
const CALL_MARKS: &[&str] =
    &["<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>", "<invoke name="];

/// Ollama drops what does not fit its window, and says nothing.
pub(crate) fn cut_prompt(
    request: &Request<'_>,
    usage: &Usage,
    window: Option<u64>,
) -> Option<String> {
    let texts = request.messages.iter().map(|message| match message {
        Message::User { text } | Message::Tool { text, .. } => text.len(),
        Message::Assistant(turn) => turn.text.len(),
    });
    let least = (request.system.len() + texts.sum::<usize>()) as u64 / MOST_BYTES_PER_TOKEN;
    (usage.input < least || window.is_some_and(|window| usage.input >= window)).then(|| {
        format!(
            "Ollama read only {} tokens of the prompt and seems to have dropped the rest; \
             restart it with a larger OLLAMA_CONTEXT_LENGTH",
            usage.input
        )
    })
}

/// A server whose parser does not fit the model passes its calls on as text.
pub(crate) fn wrote_call_as_text(request: &Request<'_>, turn: &Turn) -> bool {
    let text = turn.text.trim();
    let unfenced = text.trim_start_matches("```").trim_start_matches("json").trim_start();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_json = unfenced.starts_with(['{', '['])
        && has(&["\"name\""])
        && has(&["\"arguments\"", "\"parameters\""]);
    turn.calls.is_empty()
        && (is_json || has(CALL_MARKS))
        && request.tools.iter().any(|tool| text.contains(&tool.name))
}
