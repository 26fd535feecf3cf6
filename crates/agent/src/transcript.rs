//! The lines of `transcript.jsonl`: all that a run knows, in the order in which it learnt it.

use baba_model::{Turn, Usage};
use baba_repo::git::FileStat;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::checks::Gate;
use crate::{Check, Item, Status};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub version: u32,
    pub id: String,
    pub started: Timestamp,
    pub task: String,
    pub commit: String,
    /// The branch that the user was on.
    pub branch: Option<String>,
    /// The folder of the repository that the user named.
    pub folder: String,
    /// Uncommitted files that the task is about.
    pub carried: Vec<String>,
    pub trace: baba_trace::Ids,
    #[serde(default)]
    pub in_place: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Entry {
    Started(Origin),
    /// What stays the same for the whole run. The agent's work starts at `base`.
    Prepared {
        base: String,
        system: String,
        detected: Option<Gate>,
    },
    /// The user has brought the branch up to date with their own.
    Moved {
        base: String,
    },
    /// A process has taken the run up.
    Opened {
        model: String,
        sandbox: String,
    },
    Heard {
        text: String,
    },
    Told {
        text: String,
    },
    /// One line, so that no crash keeps the one and loses the other.
    Replied {
        turn: Turn,
        usage: Usage,
        cost: Option<f64>,
    },
    /// A summary, a review, or a request that broke off.
    Spent {
        usage: Usage,
        cost: Option<f64>,
        is_turn: bool,
        /// Of a summary, which another model than the run's may write.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        model: Option<String>,
    },
    Calling {
        id: String,
    },
    Called {
        id: String,
        text: String,
        is_error: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<Vec<Item>>,
    },
    /// `tree` is the id of the files that were checked.
    Checked {
        tree: String,
        checks: Vec<Check>,
    },
    /// The user has let through a call that this rule asks about.
    Granted {
        rule: String,
    },
    /// A Stop hook has sent the model back.
    Held,
    Reviewed {
        text: String,
    },
    /// `opening` takes the place of all but the last `kept` messages.
    Compacted {
        opening: String,
        kept: usize,
    },
    Ended(Ending),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ending {
    pub status: Status,
    pub reason: Option<String>,
    pub files: Vec<FileStat>,
    pub pr_url: Option<String>,
    pub worktree: Option<String>,
    /// The branch's last commit.
    pub tip: Option<String>,
}
