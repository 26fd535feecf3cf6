//! Which server gets the user's token. A repository alone never decides that.

use std::time::Duration;

use baba_forge::{Access, ApiUrl, ForgeError, Issues, Kind, Repository};
use baba_harness::board::Desk;
use baba_harness::config;
use baba_mirror::Tracker;
use baba_repo::settings::{self, IssueRole, UserSettings};
use baba_repo::{Approvals, secret};

use crate::failure::Failure;
use crate::ui::Ui;

#[derive(clap::Args)]
#[group(id = "forge")]
#[command(next_help_heading = "Issues")]
pub struct Args {
    /// What the issues are to the board: copy or source [default: copy]
    #[arg(long, value_name = "ROLE", value_parser = role)]
    issues: Option<IssueRole>,
    /// The label that new issues get, or that a source's issues need to become tasks
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// The API of a GitHub Enterprise Server [env: GITHUB_API_URL]
    #[arg(long, value_name = "URL")]
    github_url: Option<String>,
    /// The address of the Gitea server [env: GITEA_URL]
    #[arg(long, value_name = "URL")]
    gitea_url: Option<String>,
    /// The least time between two writes [default: 1000 for GitHub, 0 for Gitea]
    #[arg(long, value_name = "MILLISECONDS")]
    pace: Option<u32>,
    /// The longest wait for a rate limit
    #[arg(long, value_name = "SECONDS", default_value_t = Access::MAX_WAIT.as_secs())]
    max_wait: u64,
}

fn role(word: &str) -> Result<IssueRole, &'static str> {
    let known = IssueRole::ALL.iter().find(|role| role.name().eq_ignore_ascii_case(word));
    known.copied().ok_or("give copy or source")
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

fn variable(name: &str) -> Option<String> {
    filled(std::env::var(name).ok()).map(|value| value.trim().to_owned())
}

pub fn token(kind: Kind) -> Option<String> {
    kind.token_variables().iter().copied().find_map(variable)
}

impl Args {
    pub fn tracker(
        &self,
        kind: Kind,
        repository: &str,
        will_write: bool,
        desk: &Desk,
        ui: &Ui,
    ) -> Result<Tracker, Failure> {
        let failure =
            |error: ForgeError| Failure::input(error.to_string()).hint(error.remedy(kind));
        let repository = Repository::parse(repository).map_err(failure)?;
        let url = ApiUrl::parse(kind, &self.server(kind, desk)?).map_err(failure)?;
        let settings = &desk.settings()?.board;
        let is_source = self.issues.or(settings.issues) == Some(IssueRole::Source);
        let (token, name) = (token(kind), kind.token_variables()[0]);
        if token.is_none() && will_write && !is_source {
            return Err(Failure::input(format!("{name} is not set"))
                .hint(format!("set it to a token that may write the issues of {repository}")));
        }
        if token.is_some() && url.is_exposed() {
            ui.warn(&format!("{url} is not encrypted, so others on the way can read {name}"));
        }
        let certificates = variable("SSL_CERT_FILE").map(std::fs::read).transpose();
        let mut access = Access {
            certificates: certificates.map_err(|_| failure(ForgeError::BadCertificates))?,
            max_wait: Duration::from_secs(self.max_wait),
            on_wait: Box::new(move |wait| {
                let (name, seconds) = (kind.name(), wait.as_secs());
                Ui::new(false).note(&format!("{name} limits requests; waiting {seconds} s"));
            }),
            ..Access::new(kind, url, token)
        };
        access.pace = self.pace.map_or(access.pace, |pace| Duration::from_millis(pace.into()));
        let issues = Issues::new(access, repository).map_err(failure)?;
        let label = filled(self.label.clone().or_else(|| settings.label.clone()));
        Ok(if is_source { Tracker::source(issues, label) } else { Tracker::copy(issues, label) })
    }

    /// From the flag, the environment or the user's settings; else from the repository's, if approved.
    fn server(&self, kind: Kind, desk: &Desk) -> Result<String, Failure> {
        let of_kind = |github: &Option<String>, gitea: &Option<String>| {
            filled(if kind == Kind::GitHub { github } else { gitea }.clone())
        };
        let user = desk.home().map(UserSettings::load).transpose()?.unwrap_or_default().board;
        let own = of_kind(&self.github_url, &self.gitea_url)
            .or_else(|| variable(kind.url_variable()))
            .or_else(|| of_kind(&user.github_url, &user.gitea_url));
        if let Some(url) = own {
            return Ok(url);
        }
        let (name, theirs) = (kind.name(), &desk.settings()?.board);
        let key = format!("board.{name}_url");
        let Some(url) = of_kind(&theirs.github_url, &theirs.gitea_url) else {
            return kind.default_url().map(str::to_owned).ok_or_else(|| {
                Failure::input(format!("the address of the {name} server is not set"))
                    .hint(format!("give --{name}-url URL, or `baba config set {key} URL`"))
            });
        };
        let approvals = desk.home().map(Approvals::load).transpose()?.unwrap_or_default();
        let is_approved =
            config::approval(&key, &url).is_some_and(|text| approvals.covers(desk.root(), &text));
        if is_approved || kind.default_url() == Some(url.trim_end_matches('/')) {
            return Ok(url);
        }
        let (file, url) = (settings::FILE, secret::mask_command(&url));
        Err(Failure::refusal(format!("{file} would send your token to {url:?}"))
            .hint(format!("approve it with `baba config trust`, or give --{name}-url URL")))
    }
}
