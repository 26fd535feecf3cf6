//! Every way that a model fails, as one sentence and its remedy.

use std::time::Duration;

/// Words from a server are on one short line here, with the key masked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the request was given up")]
    Stopped,
    #[error("the conversation does not fit the model's context window{}", of_tokens(*.window))]
    Overflow { window: Option<u64> },
    #[error("{}", exhausted(*.attempts, .cause, *.wait))]
    Exhausted {
        attempts: u32,
        cause: String,
        /// What the server last asked for.
        wait: Option<Duration>,
        /// Of the last attempt, as in [`crate::Progress::Retry`].
        streamed_bytes: Option<u64>,
    },
    #[error("no model is chosen")]
    NoModel,
    #[error("the base URL {problem}")]
    BadUrl { problem: &'static str },
    #[error("there is no API key in {variable}")]
    MissingKey { variable: String },
    #[error("the key's variable is not given by its name")]
    BadKeyVariable,
    #[error("the API key in {variable} holds a space or another character that no key has")]
    BadKey { variable: String },
    #[error("SSL_CERT_FILE does not name a readable file of certificates in PEM")]
    BadCertificates,
    #[error("nothing listens at {server}")]
    NotListening { server: String },
    #[error("there is no secure connection to {server}: {cause}")]
    Tls { server: String, cause: String },
    #[error("{server} denied access: {message}")]
    Denied { server: String, message: String, variable: Option<String> },
    #[error("the account at {server} has no credit left: {message}")]
    NoCredit { server: String, message: String },
    #[error("{server} has no model named {model}")]
    UnknownModel { server: String, model: String, nearest: Vec<String> },
    #[error("{server} cannot give this model tools: {message}")]
    NoTools { server: String, message: String },
    #[error("{url} is not a model's API: {cause}")]
    NotAnApi { url: String, cause: String },
    #[error("{server} refused the request: {message}")]
    Rejected { server: String, status: Option<u16>, message: String },
    #[error("the reply of {server} is too large to keep")]
    Oversized { server: String },
}

impl ModelError {
    /// What the user can do, to follow the sentence.
    pub fn remedy(&self) -> String {
        match self {
            Self::Cancelled | Self::Stopped => "run it again to go on".into(),
            Self::Overflow { .. } => {
                "lower --max-context, or choose a --model with a larger window".into()
            }
            Self::Exhausted { wait: Some(wait), .. } => {
                format!("try again in {}, or choose another --model", in_words(*wait))
            }
            Self::Exhausted { .. } => "try again later, or choose another --provider".into(),
            Self::NoModel => "name one with --model".into(),
            Self::BadUrl { .. } => "give one such as --base-url http://127.0.0.1:9931/v1".into(),
            Self::MissingKey { variable } => {
                format!("set {variable}, or choose another --provider or --key-variable")
            }
            Self::BadKeyVariable => {
                "put the key in an environment variable, and give its name to --key-variable".into()
            }
            Self::BadKey { variable } => format!("set {variable} to the key alone"),
            Self::BadCertificates => "correct SSL_CERT_FILE, or unset it".into(),
            Self::NotListening { .. } => "start the model's server, or correct --base-url".into(),
            Self::Tls { .. } => {
                "check --base-url, or name the server's authority in SSL_CERT_FILE".into()
            }
            Self::Denied { variable: Some(variable), .. } => {
                format!("check the key in {variable}, and that it may use this model")
            }
            Self::Denied { .. } => "name the variable that holds a key with --key-variable".into(),
            Self::NoCredit { .. } => {
                "add credit or raise its limit, or choose another --provider".into()
            }
            Self::UnknownModel { nearest, .. } if nearest.is_empty() => {
                "give --model a name from the provider's list".into()
            }
            Self::UnknownModel { nearest, .. } => format!("try --model {}", nearest.join(" or ")),
            Self::NoTools { .. } => {
                "choose a --model that calls tools, or turn tool calls on in the server".into()
            }
            Self::NotAnApi { .. } => "check --base-url and --provider".into(),
            Self::Rejected { .. } => "check --model and --provider against that message".into(),
            Self::Oversized { .. } => "try again, or choose another --model".into(),
        }
    }

    /// For `error.type`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::Stopped => "stopped",
            Self::Overflow { .. } => "context_overflow",
            Self::Exhausted { .. } => "retries_exhausted",
            Self::NoModel => "no_model",
            Self::BadUrl { .. } => "bad_url",
            Self::MissingKey { .. } => "missing_key",
            Self::BadKeyVariable | Self::BadKey { .. } => "bad_key",
            Self::BadCertificates => "bad_certificates",
            Self::NotListening { .. } => "not_listening",
            Self::Tls { .. } => "tls",
            Self::Denied { .. } => "denied",
            Self::NoCredit { .. } => "no_credit",
            Self::UnknownModel { .. } => "unknown_model",
            Self::NoTools { .. } => "no_tools",
            Self::NotAnApi { .. } => "not_an_api",
            Self::Rejected { .. } => "rejected",
            Self::Oversized { .. } => "oversized_reply",
        }
    }
}

fn of_tokens(window: Option<u64>) -> String {
    window.map(|tokens| format!(" of {tokens} tokens")).unwrap_or_default()
}

fn exhausted(attempts: u32, cause: &str, wait: Option<Duration>) -> String {
    match wait.filter(|wait| *wait > crate::retry::LONGEST_WAIT) {
        Some(wait) => format!("the model is not available for {}: {cause}", in_words(wait)),
        None if attempts == 1 => format!("the model did not answer: {cause}"),
        None => format!("the model did not answer in {attempts} attempts: {cause}"),
    }
}

fn in_words(wait: Duration) -> String {
    match wait.as_secs().max(1) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
        seconds => format!("{} hours", seconds.div_ceil(3600)),
    }
}
