//! A repository's issues. Pull requests, which both forges list among them, are left out.

use std::collections::{BTreeMap, HashMap};

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use ureq::http::Method;

use crate::client::{Client, MAX_ATTEMPTS, RETRY_PAUSE};
use crate::{Access, Kind, Repository, Result};

/// Enough for what is opened between two of our writes, mostly.
const NEWS_PAGE: u32 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IssueState {
    Open,
    Completed,
    /// Gitea knows no such reason, and gives it back as completed.
    NotPlanned,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Label {
    #[serde(default)]
    pub(crate) id: u64,
    pub name: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Issue {
    pub number: u64,
    #[serde(rename = "html_url")]
    pub url: String,
    pub title: String,
    #[serde(default, deserialize_with = "or_default")]
    pub body: String,
    #[serde(default, deserialize_with = "or_default")]
    pub labels: Vec<Label>,
    state: String,
    state_reason: Option<String>,
    pull_request: Option<IgnoredAny>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> std::result::Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

impl Issue {
    pub fn state(&self) -> IssueState {
        match (self.state.as_str(), self.state_reason.as_deref()) {
            ("open", _) => IssueState::Open,
            (_, Some("not_planned" | "duplicate")) => IssueState::NotPlanned,
            _ => IssueState::Completed,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct NewIssue {
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
}

/// What is `None` stays as it is.
#[derive(Debug, Clone, Default)]
pub struct IssueChange {
    pub title: Option<String>,
    pub body: Option<String>,
    pub state: Option<IssueState>,
    /// All that it is to have.
    pub labels: Option<Vec<String>>,
}

pub struct Issues {
    pub(crate) client: Client,
    pub(crate) repository: Repository,
    /// Gitea's, by name in lower case, once they are needed.
    pub(crate) label_ids: Option<HashMap<String, u64>>,
    /// The highest number up to which everything has been seen.
    newest: u64,
    /// The issues that others have opened since [`Self::list`].
    arrivals: BTreeMap<u64, Issue>,
}

impl Issues {
    pub fn new(access: Access, repository: Repository) -> Result<Self> {
        let client = Client::new(access)?;
        Ok(Self { client, repository, label_ids: None, newest: 0, arrivals: BTreeMap::new() })
    }

    pub fn kind(&self) -> Kind {
        self.client.access.kind
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    pub(crate) fn path(&self, rest: &str) -> String {
        format!("/repos/{}/{rest}", self.repository)
    }

    /// Open and closed, the oldest first.
    pub fn list(&mut self) -> Result<Vec<Issue>> {
        self.newest = 0;
        Ok(self.unseen(100)?.into_values().collect())
    }

    /// By number, since an issue that is opened meanwhile makes a page repeat a row.
    fn unseen(&mut self, page_size: u32) -> Result<BTreeMap<u64, Issue>> {
        let query = match self.kind() {
            Kind::GitHub => format!("per_page={page_size}&sort=created&direction=desc"),
            Kind::Gitea => format!("limit={page_size}&type=issues"),
        };
        let (path, seen) = (self.path(&format!("issues?state=all&{query}")), self.newest);
        let rows =
            self.client.pages(&path, |page: &[Issue]| page.iter().any(|row| row.number <= seen))?;
        self.newest = rows.iter().map(|row| row.number).fold(seen, u64::max);
        let issues = rows.into_iter().filter(|row| row.number > seen && row.pull_request.is_none());
        Ok(issues.map(|issue| (issue.number, issue)).collect())
    }

    pub fn get(&mut self, number: u64) -> Result<Issue> {
        self.client.call(Method::GET, &self.path(&format!("issues/{number}")), None)
    }

    /// Opens an issue, unless one that `is_same` has appeared since [`Self::list`].
    ///
    /// Neither forge has an idempotency key. So we look before each attempt, and if another
    /// writer was quicker in the same instant, ours is closed in favour of theirs.
    pub fn create_once(
        &mut self,
        new: &NewIssue,
        is_same: impl Fn(&Issue) -> bool,
    ) -> Result<Issue> {
        let labels = self.label_values(&new.labels, &[])?;
        let body = json!({ "title": new.title, "body": new.body, "labels": labels });
        let mut attempts = 1;
        let ours: Issue = loop {
            if let Some(found) = self.look_for(&is_same)? {
                return Ok(found);
            }
            match self.client.call(Method::POST, &self.path("issues"), Some(&body)) {
                Err(error) if error.is_uncertain() && attempts < MAX_ATTEMPTS => {
                    std::thread::sleep(RETRY_PAUSE * attempts);
                    attempts += 1;
                }
                outcome => break outcome?,
            }
        };
        if ours.number.checked_sub(1) == Some(self.newest) {
            self.newest = ours.number;
            return Ok(ours);
        }
        let Some(first) = self.look_for(&is_same)?.filter(|first| first.number < ours.number)
        else {
            self.arrivals.remove(&ours.number);
            return Ok(ours);
        };
        let body = Some(format!("Duplicate of #{}", first.number));
        let state = Some(IssueState::NotPlanned);
        self.edit(&ours, &IssueChange { body, state, ..IssueChange::default() })?;
        Ok(first)
    }

    fn look_for(&mut self, is_same: impl Fn(&Issue) -> bool) -> Result<Option<Issue>> {
        let unseen = self.unseen(NEWS_PAGE)?;
        self.arrivals.extend(unseen);
        Ok(self.arrivals.values().find(|issue| is_same(issue)).cloned())
    }

    pub fn edit(&mut self, issue: &Issue, change: &IssueChange) -> Result<()> {
        let path = self.path(&format!("issues/{}", issue.number));
        let mut body = json!({});
        if let Some(names) = &change.labels {
            let labels = self.label_values(names, &issue.labels)?;
            match self.kind() {
                Kind::GitHub => body["labels"] = labels,
                Kind::Gitea => {
                    let (path, body) = (format!("{path}/labels"), json!({ "labels": labels }));
                    self.client.call::<IgnoredAny>(Method::PUT, &path, Some(&body))?;
                }
            }
        }
        for (key, text) in [("title", &change.title), ("body", &change.body)] {
            if let Some(text) = text {
                body[key] = Value::from(text.as_str());
            }
        }
        if let Some(state) = change.state {
            let (state, reason) = match state {
                IssueState::Open => ("open", "reopened"),
                IssueState::Completed => ("closed", "completed"),
                IssueState::NotPlanned => ("closed", "not_planned"),
            };
            body["state"] = state.into();
            if self.kind() == Kind::GitHub {
                body["state_reason"] = reason.into();
            }
        }
        self.client.call(Method::PATCH, &path, Some(&body)).map(|_: IgnoredAny| ())
    }
}
