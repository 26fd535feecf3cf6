//! Where a git remote points.

use crate::Repository;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// In lower case, without the port.
    pub host: String,
    pub repository: Repository,
    /// Of a web address only. An SSH address says nothing about where the site is.
    pub(crate) site: Option<Site>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Site {
    /// Unless it is the scheme's usual one.
    pub port: Option<u16>,
    /// What comes before the owner: empty, or `/path`.
    pub folder: String,
}

impl Remote {
    /// `None` for a local path, and for whatever does not end in `OWNER/NAME`.
    pub fn parse(url: &str) -> Option<Self> {
        let url = url.trim();
        let (usual_port, authority, path) = match url.split_once("://") {
            Some((scheme, rest)) => {
                let usual_port = match scheme.to_lowercase().as_str() {
                    "https" => Some(443),
                    "http" => Some(80),
                    "ssh" | "git+ssh" | "ssh+git" | "git" => None,
                    _ => return None,
                };
                let (authority, path) = rest.split_once('/')?;
                (usual_port, authority, path)
            }
            None => {
                let (authority, path) = split_after_host(url)?;
                // One letter is a drive, and two colons call a remote helper.
                (authority.len() > 1 && !path.starts_with(':'))
                    .then_some((None, authority, path))?
            }
        };
        if authority.contains(['/', '\\', '?', '#']) {
            return None;
        }
        let address = authority.rsplit('@').next()?;
        let (host, port) = split_after_host(address).unwrap_or((address, ""));
        let port = if port.is_empty() { None } else { Some(port.parse::<u16>().ok()?) };
        let is_host = |c: char| c.is_ascii_alphanumeric() || "-_.:[]".contains(c);
        if host.is_empty() || !host.chars().all(is_host) {
            return None;
        }
        let path = path.trim_matches('/');
        let mut parts = path.strip_suffix(".git").unwrap_or(path).rsplitn(3, '/');
        let (name, owner) = (parts.next()?, parts.next()?);
        let repository = Repository::parse(&format!("{owner}/{name}")).ok()?;
        let folder = parts.next().map(|folder| format!("/{folder}")).unwrap_or_default();
        let site =
            usual_port.map(|usual| Site { port: port.filter(|port| *port != usual), folder });
        Some(Self { host: host.to_lowercase(), repository, site })
    }
}

/// At the first colon outside an IPv6 address's brackets.
fn split_after_host(text: &str) -> Option<(&str, &str)> {
    let colon = text.find(':')?;
    let colon = if text[..colon].contains('[') { text.find("]:")? + 1 } else { colon };
    Some((&text[..colon], &text[colon + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_address_gives_its_host_and_repository() {
        for (url, host) in [
            ("https://Git.Example/o/r", "git.example"),
            ("https://user:word@git.example:8443/forge/o/r.git/", "git.example"),
            ("https://git.example@other.example/o/r", "other.example"),
            ("http://[::1]:3000/o/r.git", "[::1]"),
            ("ssh://git@git.example:2222/o/r.git", "git.example"),
            ("git@git.example:o/r.git\n", "git.example"),
            ("git.example:/o/r", "git.example"),
            ("git@[::1]:o/r", "[::1]"),
        ] {
            let remote = Remote::parse(url).expect(url);
            assert_eq!((&*remote.host, &*remote.repository.to_string()), (host, "o/r"), "{url}");
        }
    }

    #[test]
    fn what_is_on_no_forge_is_no_remote() {
        for url in [
            "",
            "/srv/o/r.git",
            "./a:o/r",
            "C:/o/r",
            "file:///o/r",
            "ext::o/r",
            "https:///o/r",
            "https://git.example/r",
            "https://git.example/o/..",
            "https://git.example:port/o/r",
            "https://other.example#@git.example/o/r",
        ] {
            assert_eq!(Remote::parse(url), None, "{url}");
        }
    }
}
