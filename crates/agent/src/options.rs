//! How to run, in layers: the flags, then the run's own earlier flags, then the user's settings.

use baba_model::{Choice, Price, Provider};
use baba_repo::Home;
use baba_repo::settings::AgentSettings;
use baba_sandbox::Confinement;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::AgentError;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub model: Option<String>,
    pub provider: Option<String>,
    pub base_url: Option<String>,
    pub key_variable: Option<String>,
    /// Dollars per million tokens: `IN,OUT`, or `IN,OUT,CACHED`.
    pub price: Option<String>,
    pub compact_model: Option<String>,
    pub max_turns: Option<u32>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
    pub max_context: Option<u64>,
    pub max_turn_tokens: Option<u64>,
    /// In place of the detected test command. Empty for none.
    pub check: Option<String>,
    pub check_seconds: Option<u64>,
    pub setup: Option<Setup>,
    pub transport: Option<Transport>,
    pub hooks: Option<Utf8PathBuf>,
    pub mcp_config: Option<Utf8PathBuf>,
    pub review: bool,
    pub no_pr: bool,
    /// Like `yes`, it must be given again to a resumed run.
    #[serde(skip)]
    pub sandbox: Option<Confinement>,
    #[serde(skip)]
    pub yes: bool,
    #[serde(skip)]
    pub exclude: Vec<String>,
    /// Edit the folder itself, which need not be under git.
    #[serde(skip)]
    pub in_place: bool,
    /// The checkout whose installed dependencies are lent, if not the repository's own.
    #[serde(skip)]
    pub lender: Option<Utf8PathBuf>,
    #[serde(skip)]
    pub shift: Option<Shift>,
}

/// A run as one of a loop's many. It is also steered as its context fills.
#[derive(Debug, Clone)]
pub struct Shift {
    pub id: String,
    /// The commit to start from, in place of `HEAD`.
    pub start: String,
    /// A commit with nothing of an agent's in it, which alone is set up with the network.
    pub trusted: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Setup {
    /// A devcontainer's commands, or else the detected install command.
    Detected,
    Command(String),
}

impl Setup {
    /// How the user's leave to give `command` the network is recorded.
    pub fn approval(command: &str) -> String {
        format!("setup = {command}")
    }
}

/// How the agent reaches its own tools.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    #[default]
    InProcess,
    Stdio,
    Http,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Limits {
    pub turns: u32,
    /// In dollars.
    pub cost: f64,
    /// Read and written, over the whole run.
    pub tokens: Option<u64>,
    pub context: u64,
    /// Written in one turn.
    pub turn_tokens: u64,
}

impl Options {
    pub fn of(settings: &AgentSettings, home: &Home) -> Self {
        let settings = settings.clone();
        let file = |path: String| home.config.join(Home::expand(Some(home), &path));
        Self {
            model: settings.model,
            provider: settings.provider,
            base_url: settings.base_url,
            key_variable: settings.key_variable,
            price: settings.price,
            compact_model: settings.compact_model,
            max_turns: settings.max_turns,
            max_cost: settings.max_cost,
            max_context: settings.max_context.map(u64::from),
            max_turn_tokens: settings.max_turn_tokens.map(u64::from),
            hooks: settings.hooks.map(file),
            mcp_config: settings.mcp_config.map(file),
            ..Self::default()
        }
    }

    /// What belongs together is never mixed: one provider's key must not reach another's address.
    #[must_use]
    pub fn or(self, mut lower: Self) -> Self {
        let differs = |own: &Option<String>, other: &Option<String>| own.is_some() && own != other;
        if differs(&self.provider, &lower.provider) || differs(&self.base_url, &lower.base_url) {
            (lower.provider, lower.base_url, lower.key_variable) = (None, None, None);
            lower.compact_model = None;
        }
        if differs(&self.model, &lower.model) && lower.model.is_some() {
            lower.price = None;
        }
        Self {
            model: self.model.or(lower.model),
            provider: self.provider.or(lower.provider),
            base_url: self.base_url.or(lower.base_url),
            key_variable: self.key_variable.or(lower.key_variable),
            price: self.price.or(lower.price),
            compact_model: self.compact_model.or(lower.compact_model),
            max_turns: self.max_turns.or(lower.max_turns),
            max_cost: self.max_cost.or(lower.max_cost),
            max_tokens: self.max_tokens.or(lower.max_tokens),
            max_context: self.max_context.or(lower.max_context),
            max_turn_tokens: self.max_turn_tokens.or(lower.max_turn_tokens),
            check: self.check.or(lower.check),
            check_seconds: self.check_seconds.or(lower.check_seconds),
            setup: self.setup.or(lower.setup),
            transport: self.transport.or(lower.transport),
            hooks: self.hooks.or(lower.hooks),
            mcp_config: self.mcp_config.or(lower.mcp_config),
            review: self.review || lower.review,
            no_pr: self.no_pr || lower.no_pr,
            ..self
        }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            turns: self.max_turns.unwrap_or(50),
            cost: self.max_cost.unwrap_or(5.0),
            tokens: self.max_tokens,
            context: self.max_context.unwrap_or(200_000),
            turn_tokens: self.max_turn_tokens.unwrap_or(16_000),
        }
    }

    pub fn choice(&self) -> Result<Choice, AgentError> {
        let provider = self.provider.as_deref().map(|name| {
            Provider::from_name(name).ok_or_else(|| {
                let names: Vec<_> = Provider::ALL.iter().map(|known| known.name()).collect();
                AgentError::new(
                    format!("there is no provider {name:?}"),
                    format!("choose one of {}", names.join(", ")),
                )
            })
        });
        let model = self.model.clone().filter(|name| !name.trim().is_empty()).ok_or_else(|| {
            let key = if provider.is_none() && self.base_url.is_none() {
                ", with a key in OPENROUTER_API_KEY"
            } else {
                ""
            };
            AgentError::new(
                "no model is chosen",
                format!("give --model NAME{key}; `baba config set agent.model NAME` remembers it"),
            )
        })?;
        Ok(Choice {
            provider: provider.transpose()?,
            model,
            base_url: self.base_url.clone(),
            key_variable: self.key_variable.clone(),
            price: self.price.as_deref().map(price).transpose()?,
            ..Choice::default()
        })
    }
}

fn price(text: &str) -> Result<Price, AgentError> {
    let number = |word: &str| {
        word.trim()
            .trim_start_matches('$')
            .parse()
            .ok()
            .filter(|n: &f64| n.is_finite() && *n >= 0.0)
    };
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[input, output, ref cached @ ..]) if cached.len() < 2 => {
            Ok(Price { input, output, cache_read: cached.first().copied(), cache_write: None })
        }
        _ => Err(AgentError::new(
            format!("{text:?} is no price"),
            "give dollars per million tokens as IN,OUT or IN,OUT,CACHED, such as 3,15,0.3",
        )),
    }
}
