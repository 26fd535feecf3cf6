//! A repository's pull requests, and what git needs to push their branches.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use ureq::http::Method;

use crate::client::{Client, MAX_ATTEMPTS, RETRY_PAUSE};
use crate::{ForgeError, Kind, Repository, Result};

/// GitHub refuses more than 256, and Gitea itself cuts what is wider than 255 columns.
const MAX_TITLE_CHARS: usize = 250;
/// GitHub's limit.
const MAX_BODY_CHARS: usize = 65_536;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

#[derive(Debug, Clone, Copy)]
pub struct NewPull<'a> {
    pub title: &'a str,
    pub body: &'a str,
    /// A branch of the same repository, already pushed.
    pub head: &'a str,
    pub base: &'a str,
}

pub struct Pulls {
    client: Client,
    repository: Repository,
    push_url: String,
}

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    head: End,
    base: End,
}

#[derive(Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    /// `None` once a fork is deleted.
    repo: Option<RepositoryId>,
}

#[derive(PartialEq, Deserialize)]
struct RepositoryId {
    id: u64,
}

#[derive(Deserialize)]
struct About {
    default_branch: String,
}

impl Pulls {
    pub(crate) fn new(client: Client, repository: Repository, push_url: String) -> Self {
        Self { client, repository, push_url }
    }

    /// On the server that the user chose, and without credentials.
    pub fn push_url(&self) -> &str {
        &self.push_url
    }

    /// For git's `http.extraHeader`. It holds the token: keep it out of arguments and messages.
    pub fn push_header(&self) -> String {
        let token = self.client.access.token.as_deref().unwrap_or_default();
        // GitHub wants this user name for an App, and otherwise both forges ignore it.
        format!(
            "Authorization: Basic {}",
            BASE64_STANDARD.encode(format!("x-access-token:{token}"))
        )
    }

    pub fn default_branch(&mut self) -> Result<String> {
        let path = format!("/repos/{}", self.repository);
        self.client.call(Method::GET, &path, None).map(|about: About| about.default_branch)
    }

    pub fn has_branch(&mut self, name: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Branch {
            name: String,
        }
        // No branch has such a name, and in a path it would lead elsewhere.
        if name.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
            return Ok(false);
        }
        let path = self.path(&format!("branches/{}", utf8_percent_encode(name, RESERVED)));
        match self.client.call::<Branch>(Method::GET, &path, None) {
            // The old name of a renamed branch redirects to the new one.
            Ok(branch) => Ok(branch.name == name),
            Err(ForgeError::Status { status: 404, .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Its web address. One that is already open for these branches is updated instead.
    pub fn open(&mut self, pull: &NewPull<'_>) -> Result<String> {
        let title = pull.title.split_whitespace().collect::<Vec<_>>().join(" ");
        let (title, body) = (cut(&title, MAX_TITLE_CHARS), cut(pull.body, MAX_BODY_CHARS));
        let new = json!({ "title": title, "body": body, "head": pull.head, "base": pull.base });
        let mut attempts = 1;
        let existing = loop {
            let error = match self.client.call(Method::POST, &self.path("pulls"), Some(&new)) {
                Ok(Pull { html_url, .. }) => return Ok(html_url),
                Err(error) => error,
            };
            let may_exist = matches!(error, ForgeError::Status { status: 409 | 422, .. });
            if (may_exist || error.is_uncertain())
                && let Some(existing) = self.find(pull)?
            {
                break existing;
            }
            if !error.is_uncertain() || attempts == MAX_ATTEMPTS {
                return Err(error);
            }
            std::thread::sleep(RETRY_PAUSE * attempts);
            attempts += 1;
        };
        let path = self.path(&format!("pulls/{}", existing.number));
        let change = json!({ "title": title, "body": body });
        self.client.call::<IgnoredAny>(Method::PATCH, &path, Some(&change))?;
        Ok(existing.html_url)
    }

    fn find(&mut self, wanted: &NewPull<'_>) -> Result<Option<Pull>> {
        let query = match self.client.access.kind {
            Kind::GitHub => {
                let head = utf8_percent_encode(wanted.head, RESERVED);
                format!("per_page=100&head={}:{head}", self.repository.owner())
            }
            Kind::Gitea => "limit=50".to_owned(),
        };
        // A stranger's fork may have a branch of the same name.
        let is_ours = |pull: &Pull| {
            pull.head.repo == pull.base.repo
                && pull.head.branch == wanted.head
                && pull.base.branch == wanted.base
        };
        let path = self.path(&format!("pulls?state=open&{query}"));
        let open = self.client.pages(&path, |page: &[Pull]| page.iter().any(is_ours))?;
        Ok(open.into_iter().find(is_ours))
    }

    fn path(&self, rest: &str) -> String {
        format!("/repos/{}/{rest}", self.repository)
    }
}

fn cut(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    text.chars().take(max_chars - 1).chain(['…']).collect()
}
