//! Alerts to Telegram and a webhook. They go out from a thread, so no chat holds the loop up.

mod remote;
mod telegram;

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use serde_json::json;
use ureq::http::Uri;

use self::remote::Remote;
use self::telegram::Telegram;
use super::{Config, Loops, News, Watcher};
use crate::Error;

const WEBHOOK: &str = "BABA_WEBHOOK_URL";
/// Telegram's pace for one chat.
const PACE: Duration = Duration::from_secs(1);
const LAST_WAIT: Duration = Duration::from_secs(15);
const SEND_TIME: Duration = Duration::from_secs(10);
/// Discord's limit is 2,000, and Telegram's 4,096 units of UTF-16.
const MOST_CHARS: usize = 1900;

#[derive(Default)]
pub(super) struct Chat {
    outbox: Option<Sender<String>>,
    /// Closed once all is sent.
    sent: Option<Receiver<()>>,
    troubles: Option<Receiver<String>>,
    has_remote: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The address is a secret, so no error shows it.
fn client(variable: &str, url: &str) -> Result<ureq::Agent, Error> {
    let uri = url.parse::<Uri>().ok().filter(|uri| {
        uri.scheme_str() == Some("https")
            || uri.scheme_str() == Some("http") && baba_http::is_loopback(uri)
    });
    let uri = uri.ok_or_else(|| {
        Error::new(format!("{variable} is no address"), "give https, or http on loopback")
    })?;
    let certificates =
        self::variable("SSL_CERT_FILE").map(|file| std::fs::read(file).unwrap_or_default());
    let config = baba_http::client(baba_http::is_loopback(&uri), certificates.as_deref())
        .map_err(|error| Error::new(error, "correct it, or unset it"))?;
    Ok(config.build().into())
}

/// The status and the body.
fn post(
    agent: &ureq::Agent,
    url: &str,
    body: &serde_json::Value,
    limit: Duration,
) -> Result<(u16, String), String> {
    let request = agent.post(url).config().timeout_global(Some(limit)).build();
    let sent = request.content_type("application/json").send(body.to_string());
    let mut response = sent.map_err(|error| match error {
        ureq::Error::Timeout(_) => "it did not answer in time".to_owned(),
        ureq::Error::Io(error) => error.kind().to_string(),
        _ => "it could not be reached".to_owned(),
    })?;
    Ok((response.status().as_u16(), response.body_mut().read_to_string().unwrap_or_default()))
}

impl Chat {
    /// Nothing is sent anywhere unless a variable says so.
    pub fn from_env(loops: &Loops, config: &Config, watcher: &dyn Watcher) -> Result<Self, Error> {
        let webhook = variable(WEBHOOK)
            .map(|url| Ok::<_, Error>((client(WEBHOOK, &url)?, url)))
            .transpose()?;
        let telegram = Telegram::from_env()?;
        if webhook.is_none() && telegram.is_none() {
            return Ok(Self::default());
        }
        let ((outbox, texts), (complain, troubles), (sending, sent)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        if let Some(telegram) = &telegram {
            let mut remote = Remote::new(telegram.clone(), loops.clone(), config.clone());
            match remote.skip_old() {
                Err(failure) if failure.is_denial => {
                    return Err(Error::new(failure, "check BABA_TELEGRAM_TOKEN"));
                }
                Err(failure) => watcher.see(News::Warning(&failure.to_string())),
                Ok(()) => {}
            }
            let complain = complain.clone();
            std::thread::spawn(move || remote.serve(&complain));
        }
        let (has_remote, name) =
            (telegram.is_some(), loops.checkout.file_name().unwrap_or_default().to_owned());
        std::thread::spawn(move || {
            let _sending: Sender<()> = sending;
            let mut last: Option<Instant> = None;
            while let Ok(first) = texts.recv() {
                std::thread::sleep(
                    last.map_or(Duration::ZERO, |at| PACE.saturating_sub(at.elapsed())),
                );
                let all: Vec<String> = [first].into_iter().chain(texts.try_iter()).collect();
                let text = format!("{name}: {}", newest(&all));
                let mut failures =
                    telegram.as_ref().map(|it| it.broadcast(&text)).unwrap_or_default();
                failures.extend(
                    webhook.as_ref().and_then(|(agent, url)| call(agent, url, &text).err()),
                );
                failures.into_iter().for_each(|failure| drop(complain.send(failure)));
                last = Some(Instant::now());
            }
        });
        Ok(Self { outbox: Some(outbox), sent: Some(sent), troubles: Some(troubles), has_remote })
    }

    pub fn has_remote(&self) -> bool {
        self.has_remote
    }

    pub fn post(&self, text: &str) {
        self.outbox.iter().for_each(|outbox| drop(outbox.send(baba_board::excerpt(text, 600))));
    }

    /// What could not be sent or fetched since the last time.
    pub fn troubles(&self) -> Vec<String> {
        self.troubles.iter().flat_map(Receiver::try_iter).collect()
    }

    pub fn flush(&mut self) {
        self.outbox = None;
        let _ = self.sent.take().map(|sent| sent.recv_timeout(LAST_WAIT));
    }
}

/// As many of the latest as one message holds.
fn newest(texts: &[String]) -> String {
    let mut room = MOST_CHARS - 100;
    let fits = |text: &&String| {
        room.checked_sub(text.chars().count() + 1).map(|left| room = left).is_some()
    };
    let (older, kept) = texts.split_at(texts.len() - texts.iter().rev().take_while(fits).count());
    let note =
        (!older.is_empty()).then(|| format!("({} earlier alerts are left out)", older.len()));
    note.iter().chain(kept).cloned().collect::<Vec<_>>().join("\n")
}

/// Slack and Mattermost read `text`, and Discord `content`. A task's words must call nobody.
fn call(agent: &ureq::Agent, url: &str, text: &str) -> Result<(), String> {
    let text = text.replace('@', "@\u{200b}").replace('<', "‹").replace("](", "] (");
    let body = json!({ "text": text, "content": text, "allowed_mentions": { "parse": [] } });
    match post(agent, url, &body, SEND_TIME) {
        Ok((200..300, _)) => Ok(()),
        Ok((status, _)) => Err(format!("the webhook answered {status}")),
        Err(cause) => Err(format!("the webhook failed: {cause}")),
    }
}
