//! What the pages say, and what they are called.

use baba_board::{Decision, Requirement, Status, clip};

use crate::Card;
use crate::block::{paragraphs, prose, section};
use crate::card::mask;
use crate::fields::mark;

const MAX_STEM_CHARS: usize = 60;
const MAX_LISTED_CHARS: usize = 200;

/// A file's name without its ending. An id that is not plainly one gets a fingerprint.
pub(super) fn stem(id: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let stem: String =
        id.chars().take(MAX_STEM_CHARS).map(|c| if is_plain(c) { c } else { '_' }).collect();
    // Windows keeps names such as `con` and `com1` for itself.
    let is_reserved = ["con", "prn", "aux", "nul", "com", "lpt"]
        .contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase().as_str());
    if stem == id && !is_reserved { stem } else { format!("{stem}-{}", mark(id)) }
}

fn link(id: &str) -> String {
    format!("[[{}]]", stem(id))
}

fn links(heading: &str, ids: &[String]) -> String {
    section(heading, ids.iter().filter(|id| !id.is_empty()).map(|id| link(id)))
}

fn texts(heading: &str, texts: &[String]) -> String {
    section(heading, texts.iter().map(|text| prose(text)))
}

fn fact(name: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{name}: {}", prose(text)) }
}

pub(super) fn task(card: &Card) -> String {
    paragraphs([
        format!("# {}", prose(&card.title)),
        prose(&card.details),
        fact("Gate", &card.gate),
        fact("Strategic", if card.is_strategic { "only a person may close it" } else { "" }),
        texts("Acceptance criteria", &card.acceptance_criteria),
        links("Depends on", &card.depends_on),
        links("Decisions", &card.decisions),
        links("Requirements", &card.requirements),
        texts("Files", &card.files),
        texts("Notes", &card.notes),
    ])
}

pub(super) fn decision(decision: &Decision, secrets: &[String]) -> String {
    let fact = |name, text| fact(name, &mask(text, secrets));
    paragraphs([
        fact("Decision", &decision.decision),
        fact("Status", &decision.status),
        fact("Rationale", &decision.rationale),
        fact("Context", &decision.context),
        links("Tasks", std::slice::from_ref(&decision.task)),
    ])
}

pub(super) fn requirement(requirement: &Requirement, secrets: &[String]) -> String {
    let fact = |name, text| fact(name, &mask(text, secrets));
    let criteria = requirement.acceptance_criteria.iter().map(|text| mask(text, secrets));
    paragraphs([
        fact("Requirement", &requirement.description),
        fact("Status", &requirement.status),
        fact("Priority", &requirement.priority),
        texts("Acceptance criteria", &criteria.collect::<Vec<_>>()),
        links("Tasks", &requirement.traces_to),
    ])
}

pub(super) fn index(cards: &[Card], decisions: &[String], requirements: &[String]) -> String {
    let mut cards: Vec<_> = cards.iter().collect();
    cards.sort_by_key(|card| (card.status, card.priority.unwrap_or(u8::MAX)));
    let groups = cards.chunk_by(|one, other| one.status == other.status).map(|group| {
        let heading = match group[0].status {
            Status::InProgress => "In progress",
            Status::Blocked => "Blocked",
            Status::Planned => "Planned",
            Status::Completed => "Completed",
            Status::Cancelled => "Cancelled",
            Status::Unknown => "Other",
        };
        let title = |card: &Card| prose(&clip(&card.title, MAX_LISTED_CHARS));
        section(heading, group.iter().map(|card| format!("{} {}", link(&card.id), title(card))))
    });
    let head = "# Board\n\nNew tasks go in the [[Inbox]].".to_owned();
    let rest = [links("Decisions", decisions), links("Requirements", requirements)];
    paragraphs([head].into_iter().chain(groups).chain(rest))
}
