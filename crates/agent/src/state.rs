//! A run as its transcript leaves it.

use baba_model::{Message, ToolCall, Usage};
use baba_repo::git::FileStat;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::checks::Gate;
use crate::transcript::{Entry, Origin, VERSION};
use crate::watch::Watch;
use crate::{Check, Item};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Running,
    /// Its process is gone, and left no word.
    Interrupted,
    Done,
    Failed,
    Budget,
    Cancelled,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Interrupted => "interrupted",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Budget => "budget",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub turns: u32,
    /// As the provider counted them.
    pub tokens: Usage,
    /// In dollars. `None` with no known price.
    pub cost: Option<f64>,
}

/// `state.json`, and the result of a run. Its texts are masked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub id: String,
    pub status: Status,
    /// Why it is not done, not delivered or not tested.
    pub reason: Option<String>,
    /// `None` for a run in place.
    pub branch: Option<String>,
    #[serde(flatten)]
    pub spend: Spend,
    pub trace: String,
    pub pr_url: Option<String>,
    pub started: Timestamp,
    pub task: String,
    pub base: String,
    pub model: String,
    pub sandbox: String,
    pub plan: Vec<Item>,
    pub checks: Vec<Check>,
    pub files: Vec<FileStat>,
    /// The model's last words.
    pub summary: String,
    pub review: Option<String>,
    /// Set only if the work could not be committed, and is still there.
    pub worktree: Option<String>,
}

impl Report {
    pub(crate) fn branch_name(&self) -> String {
        format!("agent/{}", self.id)
    }

    /// Of the worktree in which the base commit is tested.
    pub(crate) fn base_name(&self) -> String {
        format!("{}.base", self.id)
    }

    /// The task's first line, as long as a commit's subject may be.
    pub fn title(&self) -> String {
        let line = self
            .task
            .lines()
            .map(|line| line.trim_start_matches('#').trim())
            .find(|line| !line.is_empty());
        let line = line.unwrap_or_default().replace(char::is_control, " ");
        match line.char_indices().nth(72) {
            Some((end, _)) => format!(
                "{}…",
                line[..end].rsplit_once(' ').map_or(&line[..end], |(start, _)| start)
            ),
            None => line,
        }
    }
}

pub(crate) struct State {
    pub origin: Origin,
    pub report: Report,
    /// Empty until the run is prepared.
    pub system: String,
    pub detected: Option<Gate>,
    /// What the model is sent.
    pub messages: Vec<Message>,
    /// The task and the user's later messages, and the plan, as the model must get them again.
    pub heard: Vec<String>,
    pub plan: Vec<Item>,
    /// The tokens that the provider last counted, and how many messages those were for.
    pub counted: Option<(u64, usize)>,
    /// The call that was begun and has no result.
    pub calling: Option<String>,
    pub checked_tree: Option<String>,
    /// Where the branch was at the last ending, in case it has been deleted since.
    pub tip: Option<String>,
    pub was_held: bool,
    /// The rules for which the user has let a call through.
    pub granted: Vec<String>,
    pub watch: Watch,
}

impl State {
    pub fn new(origin: Origin, trace: String) -> Self {
        let report = Report {
            version: VERSION,
            id: origin.id.clone(),
            status: Status::Running,
            reason: None,
            branch: (!origin.in_place).then(|| format!("agent/{}", origin.id)),
            spend: Spend::default(),
            trace,
            pr_url: None,
            started: origin.started,
            task: baba_gates::mask_prose(&origin.task),
            base: origin.commit.clone(),
            model: String::new(),
            sandbox: String::new(),
            plan: Vec::new(),
            checks: Vec::new(),
            files: Vec::new(),
            summary: String::new(),
            review: None,
            worktree: None,
        };
        Self {
            origin,
            report,
            system: String::new(),
            detected: None,
            messages: Vec::new(),
            heard: Vec::new(),
            plan: Vec::new(),
            counted: None,
            calling: None,
            checked_tree: None,
            tip: None,
            was_held: false,
            granted: Vec::new(),
            watch: Watch::default(),
        }
    }

    pub fn apply(&mut self, entry: Entry) {
        self.watch.see(&entry);
        let report = &mut self.report;
        match entry {
            Entry::Started(_) => {}
            Entry::Prepared { base, system, detected } => {
                (report.base, self.system, self.detected) = (base, system, detected);
            }
            Entry::Moved { base } => (self.origin.commit, report.base) = (base.clone(), base),
            Entry::Opened { model, sandbox } => {
                (report.model, report.sandbox) = (model, sandbox);
                (report.status, report.reason, report.worktree) = (Status::Running, None, None);
            }
            Entry::Heard { text } => {
                self.heard.push(text.clone());
                self.messages.push(Message::User { text });
            }
            Entry::Told { text } => self.messages.push(Message::User { text }),
            Entry::Replied { turn, usage, cost } => {
                report.spend.add(usage, cost, true);
                if turn.calls.is_empty() {
                    report.summary = baba_gates::mask_prose(turn.text.trim());
                }
                self.messages.push(Message::Assistant(turn));
                self.counted =
                    (usage.input > 0).then_some((usage.input + usage.output, self.messages.len()));
            }
            Entry::Spent { usage, cost, is_turn, .. } => report.spend.add(usage, cost, is_turn),
            Entry::Calling { id } => self.calling = Some(id),
            Entry::Called { id, text, is_error, plan } => {
                if let Some(plan) = plan {
                    report.plan = plan.iter().map(masked).collect();
                    self.plan = plan;
                }
                self.calling = None;
                self.messages.push(Message::Tool { call_id: id, text, is_error });
            }
            Entry::Checked { tree, checks } => {
                (self.checked_tree, report.checks) = (Some(tree), checks)
            }
            Entry::Granted { rule } => self.granted.push(rule),
            Entry::Held => self.was_held = true,
            Entry::Reviewed { text } => report.review = Some(text),
            Entry::Compacted { opening, kept } => {
                let old = self.messages.len().saturating_sub(kept);
                self.messages.splice(..old, [Message::User { text: opening }]);
                // Reasoning is bound to the history before it, which is gone.
                for message in &mut self.messages {
                    if let Message::Assistant(turn) = message {
                        turn.reasoning = None;
                    }
                }
                self.counted = None;
            }
            Entry::Ended(ending) => {
                self.tip = ending.tip.filter(|id| id.bytes().all(|b| b.is_ascii_hexdigit()));
                (report.status, report.reason, report.files) =
                    (ending.status, ending.reason, ending.files);
                (report.pr_url, report.worktree) =
                    (ending.pr_url.or(report.pr_url.take()), ending.worktree);
            }
        }
    }

    /// The next call of the last reply. Results follow it in the order of its calls.
    pub fn unanswered(&self) -> Option<&ToolCall> {
        let mut back = self.messages.iter().rev().enumerate();
        match back.find(|(_, message)| !matches!(message, Message::Tool { .. }))? {
            (answered, Message::Assistant(turn)) => turn.calls.get(answered),
            _ => None,
        }
    }

    pub fn asks_to_finish(&self) -> bool {
        matches!(self.messages.last(), Some(Message::Assistant(turn)) if turn.calls.is_empty())
    }
}

fn masked(item: &Item) -> Item {
    let note = item.note.as_deref().map(baba_gates::mask_prose);
    Item { text: baba_gates::mask_prose(&item.text), status: item.status, note }
}

impl Spend {
    fn add(&mut self, usage: Usage, cost: Option<f64>, is_turn: bool) {
        self.turns += u32::from(is_turn);
        self.tokens += usage;
        self.cost = cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
    }
}
