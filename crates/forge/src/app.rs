//! A GitHub App: its key signs a short-lived JWT, which buys a token for one repository.

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use crate::client::{Client, MAX_ATTEMPTS, RETRY_PAUSE};
use crate::{ForgeError, Repository, Result};

const ID: &str = "GITHUB_APP_ID";
const KEY: &str = "GITHUB_APP_PRIVATE_KEY";
const KEY_PATH: &str = "GITHUB_APP_PRIVATE_KEY_PATH";
const INSTALLATION: &str = "GITHUB_APP_INSTALLATION_ID";

/// GitHub refuses a JWT from the future, or one that lasts over ten minutes, by its own clock.
const CLOCK_SKEW_SECONDS: u64 = 60;
const LIFETIME_SECONDS: u64 = 600;

pub(crate) struct App {
    id: String,
    key: RsaKeyPair,
    installation: Option<u64>,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

#[derive(Deserialize)]
struct Grant {
    token: String,
}

impl App {
    /// `None` if none of its variables is set.
    pub fn from_env(env: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        if [ID, KEY, KEY_PATH, INSTALLATION].into_iter().all(|name| env(name).is_none()) {
            return Ok(None);
        }
        let bad = |variable, problem| ForgeError::BadApp { variable, problem };
        let id = env(ID).ok_or(bad(ID, "is not set, though other variables of the App are"))?;
        let (source, pem) = match (env(KEY), env(KEY_PATH)) {
            (Some(pem), _) => (KEY, pem),
            (None, Some(path)) => {
                let pem = std::fs::read_to_string(path);
                (KEY_PATH, pem.map_err(|_| bad(KEY_PATH, "names no text file that can be read"))?)
            }
            (None, None) => return Err(bad(KEY, "is not set, though GITHUB_APP_ID is")),
        };
        let key = parse_key(&pem).ok_or(bad(
            source,
            "gives no unencrypted RSA private key of 2048 to 4096 bits in PEM",
        ))?;
        let installation = env(INSTALLATION).map(|id| id.parse()).transpose();
        let installation = installation.map_err(|_| bad(INSTALLATION, "is no number"))?;
        Ok(Some(Self { id, key, installation }))
    }

    /// Good for an hour, and only to push to `repository` and open pull requests there.
    pub fn token(&self, client: &mut Client, repository: &Repository) -> Result<String> {
        client.access.token = Some(self.jwt()?);
        self.mint(client, repository).map_err(|error| match error {
            ForgeError::Status { status: status @ (401 | 403 | 404 | 422), message, .. } => {
                ForgeError::AppRefused { repository: repository.to_string(), status, message }
            }
            other => other,
        })
    }

    fn mint(&self, client: &mut Client, repository: &Repository) -> Result<String> {
        let installation = match self.installation {
            Some(id) => id,
            None => {
                let path = format!("/repos/{repository}/installation");
                client.call::<Installation>(Method::GET, &path, None)?.id
            }
        };
        let path = format!("/app/installations/{installation}/access_tokens");
        let scope = json!({
            "repositories": [repository.name()],
            "permissions": { "contents": "write", "pull_requests": "write" },
        });
        let mut attempts = 1;
        loop {
            match client.call::<Grant>(Method::POST, &path, Some(&scope)) {
                // A token that nobody received does no harm.
                Err(error) if error.is_uncertain() && attempts < MAX_ATTEMPTS => {
                    std::thread::sleep(RETRY_PAUSE * attempts);
                    attempts += 1;
                }
                outcome => return outcome.map(|grant| grant.token),
            }
        }
    }

    fn jwt(&self) -> Result<String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let issued = now.saturating_sub(CLOCK_SKEW_SECONDS);
        let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
        let header = encode(json!({ "alg": "RS256", "typ": "JWT" }));
        let claims =
            encode(json!({ "iat": issued, "exp": issued + LIFETIME_SECONDS, "iss": self.id }));
        let signed = format!("{header}.{claims}");
        let mut signature = vec![0; self.key.public().modulus_len()];
        self.key
            .sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature)
            .map_err(|_| ForgeError::BadApp { variable: KEY, problem: "cannot sign" })?;
        Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}

/// Lenient about lines, since stores of secrets turn their ends into `\n`, CRLF or spaces.
fn parse_key(pem: &str) -> Option<RsaKeyPair> {
    let pem = pem.replace("\\r", "").replace("\\n", "");
    let (_, rest) = pem.split_once("PRIVATE KEY-----")?;
    let (body, _) = rest.split_once("-----END")?;
    let der = BASE64_STANDARD.decode(body.split_whitespace().collect::<String>()).ok()?;
    RsaKeyPair::from_der(&der).or_else(|_| RsaKeyPair::from_pkcs8(&der)).ok()
}
