//! A server that the user chose, and whether a remote is on it.

use crate::{ApiUrl, Kind, Remote};

pub(crate) struct Server {
    pub kind: Kind,
    pub api: ApiUrl,
}

impl Server {
    /// Where the repositories are, for browsers and for git.
    pub fn site(&self) -> String {
        let api = self.api.to_string();
        let suffix = if self.kind == Kind::Gitea { "/api/v1" } else { "/api/v3" };
        match api.strip_suffix(suffix) {
            Some(site) => site.to_owned(),
            // On github.com and on ghe.com, the API has a host of its own.
            None => api.replacen("://api.", "://", 1),
        }
    }

    pub fn holds(&self, remote: &Remote) -> bool {
        let Some(own) = Remote::parse(&format!("{}/{}", self.site(), remote.repository)) else {
            return false;
        };
        let host = match remote.host.as_str() {
            "ssh.github.com" | "www.github.com" => "github.com",
            host => host,
        };
        // Another port or folder is another server, where the same name is another repository.
        host == own.host && (remote.site.is_none() || remote.site == own.site)
    }
}
