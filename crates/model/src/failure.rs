//! Why one attempt failed, and whether another could go better.

use std::io;
use std::time::Duration;

use serde_json::Value;

use crate::complaint::Complaint;
use crate::endpoint::Endpoint;
use crate::transport::Broken;
use crate::{Dialect, ModelError};

/// Its words are as they came, and may hold the key.
pub(crate) enum Failure {
    Fatal(ModelError),
    Http(ureq::Error),
    Complaint(Complaint),
    /// The stream ended before its reply did.
    Cut,
    Garbled(String),
    Foreign(&'static str),
    Oversized,
}

pub(crate) enum Verdict {
    Fatal(ModelError),
    Transient {
        cause: String,
        wait: Option<Duration>,
    },
    /// It passes, but not while we would wait.
    Lasting {
        cause: String,
    },
}

impl From<Broken> for Failure {
    fn from(broken: Broken) -> Self {
        match broken {
            Broken::Cancelled => Self::Fatal(ModelError::Cancelled),
            Broken::Http(error) => Self::Http(error),
        }
    }
}

impl From<Complaint> for Failure {
    fn from(complaint: Complaint) -> Self {
        Self::Complaint(complaint)
    }
}

impl Failure {
    /// JSON that is not of the expected shape may still be an error.
    pub fn unreadable(json: &str, cause: &serde_json::Error) -> Self {
        let value = serde_json::from_str::<Value>(json).unwrap_or_default();
        match value.get(0).unwrap_or(&value)["error"] {
            Value::Null => Self::Garbled(cause.to_string()),
            _ => Complaint::in_stream(json).into(),
        }
    }

    pub fn judge(self, endpoint: &Endpoint, dialect: Dialect, has_answered: bool) -> Verdict {
        let server = endpoint.server.clone();
        let cause = match self {
            Self::Fatal(error) => return Verdict::Fatal(error),
            Self::Complaint(complaint) => return complaint.judge(endpoint, dialect),
            Self::Oversized => return Verdict::Fatal(ModelError::Oversized { server }),
            Self::Foreign(cause) => {
                let (url, cause) = (endpoint.url(dialect), cause.into());
                return Verdict::Fatal(ModelError::NotAnApi { url, cause });
            }
            Self::Http(ureq::Error::Io(error))
                if error.kind() == io::ErrorKind::ConnectionRefused
                    && endpoint.is_loopback
                    && !has_answered =>
            {
                return Verdict::Fatal(ModelError::NotListening { server });
            }
            Self::Http(error) if !has_answered && is_tls(&error, endpoint) => {
                let cause = endpoint.tidy(&words(&error));
                return Verdict::Fatal(ModelError::Tls { server, cause });
            }
            Self::Http(ureq::Error::Timeout(_)) => format!("{server} was silent for too long"),
            Self::Http(error) => format!("the connection to {server} failed: {}", words(&error)),
            Self::Cut => format!("the reply of {server} broke off"),
            Self::Garbled(cause) => format!("the reply of {server} is garbled: {cause}"),
        };
        Verdict::Transient { cause: endpoint.tidy(&cause), wait: None }
    }
}

fn is_tls(error: &ureq::Error, endpoint: &Endpoint) -> bool {
    match error {
        // This is how a failed handshake comes through a stream.
        ureq::Error::Io(error) => {
            error.kind() == io::ErrorKind::InvalidData && endpoint.base.starts_with("https:")
        }
        error => matches!(error, ureq::Error::Tls(_) | ureq::Error::Rustls(_)),
    }
}

fn words(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Io(error) => error.to_string(),
        error => error.to_string(),
    }
}
