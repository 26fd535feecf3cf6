//! The calls of Telegram's Bot API that the loop needs. The token is in every address.

use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::{MOST_CHARS, SEND_TIME, client, post, variable};
use crate::Error;

const TOKEN: &str = "BABA_TELEGRAM_TOKEN";
const CHATS: &str = "BABA_TELEGRAM_CHATS";
const URL: &str = "BABA_TELEGRAM_URL";
const LONGEST_WAIT: u64 = 60;

#[derive(Clone)]
pub(super) struct Telegram {
    agent: ureq::Agent,
    /// With the token.
    base: String,
    chats: Vec<i64>,
}

#[derive(Debug)]
pub(super) struct Failure {
    cause: String,
    /// The token is not a bot's.
    pub is_denial: bool,
    pub retry_after: Option<Duration>,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Telegram failed: {}", self.cause)
    }
}

#[derive(Deserialize)]
struct Reply<T> {
    result: Option<T>,
    description: Option<String>,
    parameters: Option<Parameters>,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u64>,
    /// A group gets a new id when it becomes a supergroup.
    migrate_to_chat_id: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct Update {
    pub update_id: i64,
    pub message: Option<Message>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub chat: Party,
    pub from: Option<Party>,
    pub text: Option<String>,
    /// Someone else's words, passed on.
    pub forward_origin: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Party {
    pub id: i64,
    pub username: Option<String>,
}

impl Telegram {
    pub fn from_env() -> Result<Option<Self>, Error> {
        let Some(token) = variable(TOKEN) else { return Ok(None) };
        if !token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":_-".contains(&byte)) {
            return Err(Error::new(
                format!("{TOKEN} holds a character that no token has"),
                "set it to the token alone",
            ));
        }
        let listed = variable(CHATS).unwrap_or_default();
        let ids = listed.split([',', ' ']).filter(|id| !id.is_empty()).map(|id| id.parse().ok());
        let chats = ids
            .collect::<Option<Vec<i64>>>()
            .filter(|chats| !chats.is_empty())
            .ok_or_else(|| {
                Error::new(
                    format!("{CHATS} does not list chats"),
                    "set it to their numeric ids, with commas between",
                )
            })?;
        let url = variable(URL).unwrap_or_else(|| "https://api.telegram.org".into());
        let base = format!("{}/bot{token}", url.trim_end_matches('/'));
        Ok(Some(Self { agent: client(URL, &url)?, base, chats }))
    }

    pub fn allows(&self, chat: i64) -> bool {
        self.chats.contains(&chat)
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        body: &serde_json::Value,
        limit: Duration,
    ) -> Result<T, Failure> {
        let (status, text) = post(&self.agent, &format!("{}/{method}", self.base), body, limit)
            .map_err(|cause| Failure { cause, is_denial: false, retry_after: None })?;
        let (description, parameters) = match serde_json::from_str(&text) {
            Ok(Reply { result: Some(result), .. }) => return Ok(result),
            Ok(Reply { description, parameters, .. }) => (description, parameters),
            Err(_) => (None, None),
        };
        let token = self.base.rsplit("/bot").next().unwrap_or_default();
        let said =
            baba_board::excerpt(&description.unwrap_or_default().replace(token, "****"), 200);
        let Parameters { retry_after, migrate_to_chat_id } = parameters.unwrap_or_default();
        let remedy = migrate_to_chat_id.map(|id| format!("; put its new id, {id}, in {CHATS}"));
        Err(Failure {
            cause: format!("{status} {said}").trim_end().to_owned() + &remedy.unwrap_or_default(),
            is_denial: matches!(status, 401 | 404),
            retry_after: retry_after.map(|s| Duration::from_secs(s.min(LONGEST_WAIT))),
        })
    }

    pub fn is_named(&self, name: &str) -> Result<bool, Failure> {
        let own: Party = self.call("getMe", &json!({}), SEND_TIME)?;
        Ok(own.username.is_some_and(|own| own.eq_ignore_ascii_case(name)))
    }

    /// Asking for `offset` confirms all before it. Waits up to `seconds` for news.
    pub fn updates(&self, offset: i64, seconds: u64) -> Result<Vec<Update>, Failure> {
        let body = json!({ "offset": offset, "timeout": seconds, "allowed_updates": ["message"] });
        self.call("getUpdates", &body, SEND_TIME + Duration::from_secs(seconds))
    }

    /// As plain text, so nothing in it is markup.
    pub fn send(&self, chat: i64, text: &str) -> Result<(), Failure> {
        let chars: Vec<_> = text.chars().collect();
        chars.chunks(MOST_CHARS).try_for_each(|part| {
            let text = String::from_iter(part);
            let body = json!({ "chat_id": chat, "text": text, "link_preview_options": { "is_disabled": true } });
            let send = || self.call::<IgnoredAny>("sendMessage", &body, SEND_TIME).map(drop);
            send().or_else(|failure| match failure.retry_after {
                Some(wait) => {
                    std::thread::sleep(wait);
                    send()
                }
                None => Err(failure),
            })
        })
    }

    /// Gives the failures.
    pub fn broadcast(&self, text: &str) -> Vec<String> {
        self.chats
            .iter()
            .filter_map(|chat| self.send(*chat, text).err())
            .map(|it| it.to_string())
            .collect()
    }
}
