//! Why a request came to nothing.

use crate::Kind;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    #[error("{0:?} is not a repository's name")]
    BadRepository(String),
    /// The address is left out, since it may hold a password.
    #[error("the server's address {0}")]
    BadUrl(&'static str),
    #[error("the token holds characters that no token has")]
    BadToken,
    #[error("SSL_CERT_FILE holds no certificate")]
    BadCertificates,
    /// The value is left out, since it may be the key.
    #[error("{variable} {problem}")]
    BadApp { variable: &'static str, problem: &'static str },
    #[error("the GitHub App gets no token for {repository}: {status} {message}")]
    AppRefused { repository: String, status: u16, message: String },
    /// A write may have been carried out all the same.
    #[error("{request}: no answer: {cause}")]
    Unanswered { request: String, cause: String },
    #[error("{request}: {status} {message}")]
    Status { request: String, status: u16, message: String },
    #[error("{origin} limits requests, and asks for a wait of {seconds} s")]
    Limited { origin: String, seconds: u64 },
    #[error("{request} points to {target}, which is not followed")]
    Elsewhere { request: String, target: String },
    #[error("{request}: the answer is not the API's: {cause}")]
    Malformed { request: String, cause: String },
}

impl ForgeError {
    /// Whether the server may have done what was asked.
    pub fn is_uncertain(&self) -> bool {
        matches!(self, Self::Unanswered { .. } | Self::Status { status: 500.., .. })
    }

    /// Whether the server understood, and said no.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Limited { .. } | Self::AppRefused { .. } | Self::Status { status: 401 | 403, .. }
        )
    }

    /// As [`Self::remedy`], which speaks of issues, but for a pull request.
    pub fn pull_remedy(&self, kind: Kind) -> String {
        let variable = kind.token_variables()[0];
        match self {
            Self::Status { status: 401 | 403, .. } => format!(
                "set {variable} to a token that may write this repository's contents and pull requests"
            ),
            Self::Status { status: 404 | 410, .. } => format!(
                "check the repository's name, that both branches are there, and that {variable} may see it"
            ),
            Self::Limited { .. } => "try again then".into(),
            _ => self.remedy(kind),
        }
    }

    pub fn remedy(&self, kind: Kind) -> String {
        let variable = kind.token_variables()[0];
        match self {
            Self::BadRepository(_) => "write it as OWNER/NAME".into(),
            Self::BadUrl(_) => "write it as https://HOST, with a port and path if need be".into(),
            Self::BadToken => format!("set {variable} to the token alone"),
            Self::BadCertificates => "name a PEM file, or unset it".into(),
            Self::BadApp { .. } => {
                "set GITHUB_APP_ID, and GITHUB_APP_PRIVATE_KEY_PATH to the App's .pem file".into()
            }
            Self::AppRefused { status: 401, .. } => {
                "check that the key is that of GITHUB_APP_ID, and this machine's clock".into()
            }
            Self::AppRefused { .. } => {
                "install the App there, with write access to contents and pull requests".into()
            }
            Self::Status { status: 401 | 403, .. } => {
                format!(
                    "set {variable} to a token that may read and write this repository's issues"
                )
            }
            Self::Status { status: 404 | 410, .. } => format!(
                "check the repository's name, that it has issues, and that {variable} may see it"
            ),
            Self::Limited { .. } => "run it again then, or allow a longer --max-wait".into(),
            Self::Elsewhere { .. } => "give the server's own address, and the present name".into(),
            Self::Status { status: ..500, .. } => "correct what the server names".into(),
            Self::Unanswered { .. } | Self::Status { .. } | Self::Malformed { .. } => {
                "check the server's address, and run it again".into()
            }
        }
    }
}

pub type Result<T> = std::result::Result<T, ForgeError>;
