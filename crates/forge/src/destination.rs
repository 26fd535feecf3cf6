//! Where a pull request would go, settled before any work is done.

use crate::app::App;
use crate::client::Client;
use crate::server::Server;
use crate::{Access, ApiUrl, ForgeError, Kind, Pulls, Remote, Repository, Result};

/// From the user's own settings, never a repository's. The environment wins over them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Servers<'a> {
    pub github: Option<&'a str>,
    pub gitea: Option<&'a str>,
}

/// A forge, a repository on it, and how to sign in. It has no `Debug`, since it holds a secret.
pub struct Destination {
    server: Server,
    repository: Repository,
    credentials: Credentials,
    certificates: Option<Vec<u8>>,
}

enum Credentials {
    Token(String),
    App(Box<App>),
}

impl Destination {
    /// `None` unless the remote is on a server that the user chose and has credentials for.
    /// The remote only picks among those servers: nothing is sent to an address taken from it.
    pub fn find(
        remote_url: &str,
        servers: Servers<'_>,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        let Some(remote) = Remote::parse(remote_url) else { return Ok(None) };
        let env = |name: &str| Some(env(name)?.trim().to_owned()).filter(|value| !value.is_empty());
        // Gitea first: its Actions set GitHub's variables too, to its own address.
        for (kind, setting) in [(Kind::Gitea, servers.gitea), (Kind::GitHub, servers.github)] {
            let chosen = env(kind.url_variable());
            let Some(url) = chosen.as_deref().or(setting).or(kind.default_url()) else { continue };
            let server = match ApiUrl::parse(kind, url) {
                Ok(api) => Server { kind, api },
                Err(error) if url.to_lowercase().contains(&remote.host) => return Err(error),
                // A mistake in another server's address is not this run's concern.
                Err(_) => continue,
            };
            if server.holds(&remote)
                && let Some(credentials) = Credentials::from_env(kind, &env)?
            {
                let certificates = env("SSL_CERT_FILE").map(std::fs::read).transpose();
                let certificates = certificates.map_err(|_| ForgeError::BadCertificates)?;
                let found =
                    Self { server, repository: remote.repository, credentials, certificates };
                // A bad token or certificate is better found now than after the work.
                return found.client(found.credentials.token()).map(|_| Some(found));
            }
        }
        Ok(None)
    }

    pub fn kind(&self) -> Kind {
        self.server.kind
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// Where the credentials go. See [`ApiUrl::is_exposed`].
    pub fn url(&self) -> &ApiUrl {
        &self.server.api
    }

    /// An App's token lasts an hour, so call this just before pushing.
    pub fn sign_in(&self) -> Result<Pulls> {
        let token = match &self.credentials {
            Credentials::Token(token) => token.clone(),
            Credentials::App(app) => app.token(&mut self.client(None)?, &self.repository)?,
        };
        let push_url = format!("{}/{}.git", self.server.site(), self.repository);
        Ok(Pulls::new(self.client(Some(token))?, self.repository.clone(), push_url))
    }

    fn client(&self, token: Option<String>) -> Result<Client> {
        let access = Access::new(self.server.kind, self.server.api.clone(), token);
        Client::new(Access { certificates: self.certificates.clone(), ..access })
    }
}

impl Credentials {
    fn from_env(kind: Kind, env: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        if kind == Kind::GitHub
            && let Some(app) = App::from_env(env)?
        {
            return Ok(Some(Self::App(Box::new(app))));
        }
        Ok(kind.token_variables().iter().find_map(|name| env(name)).map(Self::Token))
    }

    fn token(&self) -> Option<String> {
        match self {
            Self::Token(token) => Some(token.clone()),
            Self::App(_) => None,
        }
    }
}
