//! GitHub's or Gitea's issues, as a copy of the board or as its source.

use std::collections::BTreeSet;

use baba_board::{Status, clip};
use baba_forge::{ForgeError, Issue, IssueChange, IssueState, Issues, Kind, NewIssue};

use crate::block::{self, Block, paragraphs, prose, section};
use crate::fields::{BODY, value};
use crate::{Card, Fields, Item, Marks, Mirror, MirrorError, Result, Role, Severity};
use crate::{STATE, State, TITLE, marks};

const LABELS: &str = "labels";
/// Labels that start with this are ours. All others are people's.
const OUR_LABELS: &str = "baba:";
/// Both forges take 255.
const MAX_TITLE_CHARS: usize = 200;
/// GitHub takes 65,536, and people need room too.
const MAX_BODY_CHARS: usize = 30_000;

pub struct Tracker {
    issues: Issues,
    role: Role,
    label: Option<String>,
}

impl Tracker {
    /// Each new issue gets `label`.
    pub fn copy(issues: Issues, label: Option<String>) -> Self {
        Self { issues, role: Role::Copy, label }
    }

    /// With a `label`, only the issues that have it become tasks.
    pub fn source(issues: Issues, label: Option<String>) -> Self {
        Self { issues, role: Role::Source, label }
    }

    fn failure(&self, error: &ForgeError) -> MirrorError {
        let severity = match error {
            ForgeError::Status { status: 422, .. } => Severity::Skipped,
            error if error.is_refusal() => Severity::Refused,
            _ => Severity::Failed,
        };
        MirrorError::new(severity, error, error.remedy(self.issues.kind()))
    }

    fn item(&self, issue: &Issue) -> Result<Item> {
        let state = match issue.state() {
            IssueState::Open => State::Open,
            IssueState::Completed => State::Done,
            IssueState::NotPlanned => State::Dropped,
        };
        let names = || issue.labels.iter().map(|label| label.name.to_lowercase());
        let mut item = Item {
            key: format!("#{}", issue.number),
            url: Some(issue.url.clone()),
            fields: state.with_title(issue.title.trim()),
            is_ignored: self.label.iter().any(|label| names().all(|n| n != label.to_lowercase())),
            ..Item::default()
        };
        item.fields.insert(LABELS.into(), joined(names().filter(|n| n.starts_with(OUR_LABELS))));
        // No stranger's issue may stop the sync.
        let block = Block::find(&issue.body, &issue.url)
            .or_else(|error| item.is_ignored.then_some(None).ok_or(error))?;
        if let Some(Block { id, written, body, .. }) = block {
            item.fields.insert(BODY.into(), body);
            (item.task, item.written) = (Some(id), written);
        }
        Ok(item)
    }
}

fn joined(labels: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(labels)).join("\n")
}

/// A character of no width keeps `@name`, and an entity for `@`, from calling anyone.
fn without_mentions(text: &str) -> String {
    text.replace('@', "@\u{200b}").replace("&#", "&\u{200b}#").replace("&commat", "&\u{200b}commat")
}

fn body(card: &Card) -> String {
    let each = |texts: &[String]| texts.iter().map(|text| prose(text)).collect::<Vec<_>>();
    let is_cut = card.title.chars().count() > MAX_TITLE_CHARS;
    let milestone =
        (!card.milestone.is_empty()).then(|| format!(", in {}", prose(&card.milestone)));
    let body = without_mentions(&paragraphs([
        format!("Task {} on the board{}.", prose(&card.id), milestone.unwrap_or_default()),
        if is_cut { prose(&card.title) } else { String::new() },
        prose(&card.details),
        section("Acceptance criteria", each(&card.acceptance_criteria)),
        section("Depends on", each(&card.depends_on)),
        section("Files", each(&card.files)),
    ]));
    match body.char_indices().nth(MAX_BODY_CHARS) {
        // Within a line, the cut could open a code span and let a tag out.
        Some((at, _)) => format!("{}\n\n…", &body[..body[..at].rfind('\n').unwrap_or(0)]),
        None => body,
    }
}

impl Mirror for Tracker {
    fn name(&self) -> String {
        format!("{}:{}", self.issues.kind().name(), self.issues.repository()).to_lowercase()
    }

    fn role(&self) -> Role {
        self.role
    }

    fn fields(&self, card: &Card) -> Fields {
        let state = match State::of(card.status) {
            state if self.role == Role::Source => return state.with_title(&card.title),
            State::Dropped if self.issues.kind() == Kind::Gitea => State::Done,
            state => state,
        };
        let mut fields = state.with_title(&clip(&without_mentions(&card.title), MAX_TITLE_CHARS));
        let status =
            Some(card.status).filter(|s| matches!(s, Status::InProgress | Status::Blocked));
        let words = status.map(|status| status.name().to_owned()).into_iter();
        let words = words.chain(card.priority.map(|rank| format!("p{rank}")));
        fields.insert(LABELS.into(), joined(words.map(|word| format!("{OUR_LABELS}{word}"))));
        fields.insert(BODY.into(), body(card));
        fields
    }

    fn read(&mut self) -> Result<Vec<Item>> {
        let issues = self.issues.list().map_err(|error| self.failure(&error))?;
        issues.iter().map(|issue| self.item(issue)).collect()
    }

    fn create(&mut self, task: &str, fields: &Fields) -> Result<Item> {
        let labels = value(fields, LABELS).lines().map(str::to_owned).chain(self.label.clone());
        let new = NewIssue {
            title: value(fields, TITLE).to_owned(),
            body: block::render(task, &marks(fields), value(fields, BODY)),
            labels: labels.collect(),
        };
        let is_same = |issue: &Issue| {
            Block::find(&issue.body, "").is_ok_and(|block| block.is_some_and(|b| b.id == task))
        };
        let issue = self.issues.create_once(&new, is_same).map_err(|error| self.failure(&error))?;
        self.item(&issue)
    }

    fn update(&mut self, item: &Item, changed: &Fields, written: &Marks) -> Result<()> {
        // Writes are paced, so the list may be minutes old.
        let number = item.key.trim_start_matches('#').parse().unwrap_or_default();
        let issue = self.issues.get(number).map_err(|error| self.failure(&error))?;
        // GitHub redirects to a transferred issue, whose new number is another issue's here.
        if issue.number != number || self.item(&issue)?.fields != item.fields {
            let message = format!("{} changed during the sync, and was left as it is", issue.url);
            return Err(MirrorError::new(Severity::Skipped, message, "run it again"));
        }
        let new_body = changed.get(BODY).map(String::as_str);
        let body = match (Block::find(&issue.body, &issue.url)?, &item.task, new_body) {
            _ if self.role == Role::Source => None,
            (Some(block), ..) => Some(block.rewrite(&issue.body, written, new_body)),
            (None, Some(task), Some(new)) => {
                Some(block::append(&issue.body, &block::render(task, written, new)))
            }
            (None, ..) => None,
        };
        let labels = changed.get(LABELS).map(|ours| {
            let names = issue.labels.iter().map(|label| label.name.as_str());
            let theirs = names.filter(|name| !name.to_lowercase().starts_with(OUR_LABELS));
            theirs.chain(ours.lines()).map(str::to_owned).collect()
        });
        let state = changed.contains_key(STATE).then(|| match State::given(changed) {
            State::Open => IssueState::Open,
            State::Done => IssueState::Completed,
            State::Dropped => IssueState::NotPlanned,
        });
        let change = IssueChange { title: changed.get(TITLE).cloned(), body, state, labels };
        self.issues.edit(&issue, &change).map_err(|error| self.failure(&error))
    }
}
