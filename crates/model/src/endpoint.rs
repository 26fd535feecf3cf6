//! From what the user chose to an address and a key.

use std::net::TcpStream;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use crate::{Dialect, ModelError, Price, Provider};

const MAX_MESSAGE_CHARS: usize = 300;
const KNOCK_TIME: Duration = Duration::from_millis(200);

pub(crate) type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// If none, the owner of the base URL's host, or OpenRouter without a base URL.
    pub provider: Option<Provider>,
    pub model: String,
    pub base_url: Option<String>,
    pub key_variable: Option<String>,
    /// A smaller one that the server reports takes its place.
    pub window: Option<u64>,
    pub price: Option<Price>,
}

impl Choice {
    /// What is wrong with the address or the key. No server is asked.
    pub fn vet(&self, env: &dyn Fn(&str) -> Option<String>) -> Result<(), ModelError> {
        Endpoint::new(self, env).map(drop)
    }

    /// With the address at which the server listens, if it has had two and none was chosen.
    pub(crate) fn located(&self) -> Self {
        let usual = |provider: Provider| Some([provider.default_url()?, provider.former_url()?]);
        let found = || first_listening(usual(self.provider?)?).map(str::to_owned);
        Self { base_url: self.base_url.clone().or_else(found), ..self.clone() }
    }
}

/// It has no `Debug`, since it holds the key.
pub(crate) struct Endpoint {
    pub provider: Provider,
    pub model: String,
    /// With the API's version, and no slash at the end.
    pub base: String,
    /// The host and the port, for messages.
    pub server: String,
    pub is_loopback: bool,
    pub key: Option<Key>,
}

pub(crate) struct Key {
    pub variable: String,
    pub secret: String,
}

impl Endpoint {
    pub fn new(choice: &Choice, env: Env<'_>) -> Result<Self, ModelError> {
        let default = choice.provider.unwrap_or(Provider::OpenRouter).default_url();
        let url = choice.base_url.as_deref().or(default);
        let uri = parse(url.ok_or(ModelError::BadUrl { problem: "is not given" })?)?;
        let owner = owner(&uri);
        let provider = choice.provider.or(owner).unwrap_or(Provider::Compatible);
        let model = choice.model.trim().to_owned();
        if model.is_empty() {
            return Err(ModelError::NoModel);
        }
        let key = match choice.key_variable.as_deref() {
            // A key that was given in place of a name must not be repeated in a message.
            Some(name) if !is_variable(name) => return Err(ModelError::BadKeyVariable),
            Some(name) => key(&[name], true, env)?,
            None => key(provider.key_variables(), owner.is_some(), env)?,
        };
        let server = uri.authority().map(ToString::to_string).unwrap_or_default();
        let scheme = uri.scheme_str().unwrap_or_default();
        let base = format!("{scheme}://{server}{}", base_path(provider, &uri));
        Ok(Self { provider, model, base, server, is_loopback: baba_http::is_loopback(&uri), key })
    }

    pub fn url(&self, dialect: Dialect) -> String {
        match dialect {
            Dialect::Responses => format!("{}/responses", self.base),
            Dialect::Chat => format!("{}/chat/completions", self.base),
            Dialect::Messages => format!("{}/messages", self.base),
        }
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let secret = self.key.as_ref().map(|key| key.secret.clone());
        match self.provider.dialect() {
            Dialect::Chat | Dialect::Responses => {
                Vec::from_iter(secret.map(|s| ("authorization", format!("Bearer {s}"))))
            }
            Dialect::Messages => {
                let key = secret.map(|secret| ("x-api-key", secret));
                key.into_iter().chain([("anthropic-version", "2023-06-01".into())]).collect()
            }
        }
    }

    /// Words from outside, on one short line. A server may repeat the key that it was sent.
    pub fn tidy(&self, text: &str) -> String {
        let text = match &self.key {
            Some(key) => text.replace(&key.secret, "****"),
            None => text.to_owned(),
        };
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let words = words.filter(|word| !word.is_empty()).flat_map(|w| w.chars().chain([' ']));
        let line: String = words.take(MAX_MESSAGE_CHARS).collect();
        line.trim_end_matches([' ', '.']).to_owned()
    }
}

fn first_listening(urls: [&str; 2]) -> Option<&str> {
    let address = |url: &str| parse(url).ok()?.authority()?.as_str().parse().ok();
    let listens = |address| TcpStream::connect_timeout(&address, KNOCK_TIME).is_ok();
    urls.into_iter().find(|url| address(url).is_some_and(listens))
}

fn parse(url: &str) -> Result<Uri, ModelError> {
    let bad = |problem| ModelError::BadUrl { problem };
    let uri: Uri = url.trim().parse().map_err(|_| bad("is not a URL"))?;
    if !matches!(uri.scheme_str(), Some("http" | "https")) {
        return Err(bad("does not start with http:// or https://"));
    }
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    if authority.contains('@') || uri.query().is_some() {
        return Err(bad("holds a password or a query, which messages would show"));
    }
    let host = uri.host().unwrap_or_default();
    if host.is_empty() || authority != host && uri.port_u16().is_none() {
        return Err(bad("has no valid host and port"));
    }
    Ok(uri)
}

/// Only over TLS, so that a slip in a URL does not send a provider's key in the clear.
fn owner(uri: &Uri) -> Option<Provider> {
    let host = uri.host().filter(|_| uri.scheme_str() == Some("https"))?;
    Provider::ALL.into_iter().find(|provider| {
        let own = provider.default_url().and_then(|url| url.strip_prefix("https://"));
        own.and_then(|own| own.split('/').next()).is_some_and(|own| own.eq_ignore_ascii_case(host))
    })
}

/// Takes a bare host, the base as each maker's SDK wants it, or the whole URL of a request.
fn base_path(provider: Provider, uri: &Uri) -> String {
    let path = uri.path().trim_end_matches('/');
    let path = path.trim_end_matches("/chat/completions").trim_end_matches("/messages");
    if uri.path() == "/" {
        let usual = provider.default_url().and_then(|url| url.parse::<Uri>().ok());
        usual.map_or_else(|| "/v1".into(), |usual| usual.path().into())
    } else if provider.dialect() == Dialect::Messages && !path.ends_with("/v1") {
        format!("{path}/v1")
    } else {
        path.into()
    }
}

fn is_variable(name: &str) -> bool {
    let is_mixed = name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
    let longest = if is_mixed { 24 } else { 64 };
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn key(variables: &[&str], is_needed: bool, env: Env<'_>) -> Result<Option<Key>, ModelError> {
    let found = variables.iter().find_map(|&variable| {
        let secret = env(variable)?.trim().to_owned();
        (!secret.is_empty()).then(|| Key { variable: variable.into(), secret })
    });
    match found {
        Some(key) if !key.secret.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(ModelError::BadKey { variable: key.variable })
        }
        None if is_needed => Err(ModelError::MissingKey { variable: variables.join(" or ") }),
        found => Ok(found),
    }
}

#[test]
fn a_server_is_found_at_either_of_its_addresses() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // The port of a connection's near end is ours, and refuses others.
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let [open, shut] = [listener.local_addr(), held.local_addr()]
        .map(|address| format!("http://{}/v1", address.unwrap()));
    assert_eq!(first_listening([&shut, &open]), Some(&*open));
    assert_eq!(first_listening([&open, &shut]), Some(&*open));
    assert_eq!(first_listening([&shut, &shut]), None);
}
