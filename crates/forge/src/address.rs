//! Which forge, where, and which repository on it.

use std::fmt;

use ureq::http::Uri;

use crate::{ForgeError, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    Gitea,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::Gitea => "gitea",
        }
    }

    /// The first that is set holds the token.
    pub fn token_variables(self) -> &'static [&'static str] {
        match self {
            Self::GitHub => &["GITHUB_TOKEN", "GH_TOKEN"],
            Self::Gitea => &["GITEA_TOKEN"],
        }
    }

    pub fn url_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_API_URL",
            Self::Gitea => "GITEA_URL",
        }
    }

    pub fn default_url(self) -> Option<&'static str> {
        (self == Self::GitHub).then_some("https://api.github.com")
    }
}

/// `OWNER/NAME`, safe to put in a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository(String);

impl Repository {
    pub fn parse(given: &str) -> Result<Self> {
        let is_name = |part: &str| {
            part.contains(|c| c != '.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match given.trim().split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => Ok(Self(given.trim().into())),
            _ => Err(ForgeError::BadRepository(given.rsplit('@').next().unwrap_or(given).into())),
        }
    }

    pub fn owner(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().0
    }

    pub fn name(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().1
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The root of an API.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApiUrl {
    pub(crate) origin: String,
    path: String,
    pub(crate) is_loopback: bool,
}

impl ApiUrl {
    /// For Gitea, the address of the site will do.
    pub fn parse(kind: Kind, given: &str) -> Result<Self> {
        let uri: Uri = given.trim().parse().map_err(|_| ForgeError::BadUrl("is no URL"))?;
        let origin = origin(&uri)?;
        if uri.query().is_some() {
            return Err(ForgeError::BadUrl("has a query"));
        }
        let path = uri.path().trim_end_matches('/');
        let path = match kind {
            Kind::Gitea => format!("{}/api/v1", path.trim_end_matches("/api/v1")),
            Kind::GitHub => path.to_owned(),
        };
        Ok(Self { origin, path, is_loopback: baba_http::is_loopback(&uri) })
    }

    /// Whether a token would cross a network unencrypted.
    pub fn is_exposed(&self) -> bool {
        !self.is_loopback && self.origin.starts_with("http:")
    }

    /// `target` in full, if it is on this origin. Else where it leads.
    pub(crate) fn admit(&self, target: &str) -> std::result::Result<String, String> {
        if target.starts_with('/') && !target.starts_with("//") {
            return Ok(format!("{}{target}", self.origin));
        }
        match target.parse().ok().and_then(|uri| origin(&uri).ok()) {
            Some(origin) if origin == self.origin => Ok(target.to_owned()),
            other => Err(other.unwrap_or_else(|| "an unusable address".into())),
        }
    }
}

impl fmt::Display for ApiUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

fn origin(uri: &Uri) -> Result<String> {
    let (scheme, usual_port) = match (uri.scheme_str(), uri.host()) {
        (Some("https"), Some(host)) if !host.is_empty() => ("https", ":443"),
        (Some("http"), Some(host)) if !host.is_empty() => ("http", ":80"),
        _ => return Err(ForgeError::BadUrl("does not start with https:// and a host")),
    };
    let authority = uri.authority().map(|a| a.as_str().to_lowercase()).unwrap_or_default();
    if authority.contains('@') {
        return Err(ForgeError::BadUrl("holds a user name or password"));
    }
    Ok(format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(&authority)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_scheme_host_and_port_is_admitted() {
        let api = ApiUrl::parse(Kind::Gitea, "https://Git.example/forge/").unwrap();
        assert_eq!(api.to_string(), "https://git.example/forge/api/v1");
        assert_eq!(api.admit("/a?page=2").unwrap(), "https://git.example/a?page=2");
        assert!(api.admit("https://git.example:443/a").is_ok());
        for other in [
            "http://git.example/a",
            "https://git.example:8443/a",
            "https://git.example.other.example/a",
            "https://git.example@other.example/a",
            "//other.example/a",
        ] {
            assert!(api.admit(other).is_err(), "{other}");
        }
    }

    #[test]
    fn a_name_cannot_leave_its_place_in_the_path() {
        for name in ["a", "a/", "a/..", "../b", "a/b/c", "a/b?x", "a/b#"] {
            assert!(Repository::parse(name).is_err(), "{name}");
        }
        assert!(Repository::parse("a-b/.github").is_ok());
    }
}
