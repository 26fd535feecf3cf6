//! What a server's error means, whichever server's words it is in.

use std::time::Duration;

use serde_json::Value;
use ureq::http::StatusCode;
use ureq::http::response::Parts;

use crate::endpoint::Endpoint;
use crate::failure::Verdict;
use crate::{Dialect, ModelError, retry};

/// In lower case, as are all the signs below.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "exceed context limit",
    "maximum context length",
    "exceed_context_size_error",
    "context size has been exceeded",
    "input token count",
    "maximum prompt length",
    "greater than the context length",
    "longer than the context length",
    "longer than the model's context length",
    "exceeds the available context size",
    "maximum allowed input length",
    "input is too long for requested model",
    "reduce the length of the messages",
];
/// The window's size is the first number after one of these.
const BEFORE_WINDOW: &[&str] = &[
    "\"n_ctx\":",
    "context length is ",
    "context length (",
    "context size (",
    "prompt length is ",
    "input length of ",
    "tokens allowed (",
    "tokens > ",
];
/// Also a limit on spending, which makers answer with 400, 403 or 429.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "billing_error",
    "credit balance is too low",
    "enforced_spend_limit_reached",
    "you have reached your specified",
    "openrouter_key_limit",
    "openrouter_workspace_budget",
    "openrouter_guardrail_budget",
];
/// OpenRouter's 402 while requests that are under way hold the credit.
const CREDIT_HELD: &[&str] = &["openrouter_in_flight_budget"];
const BAD_KEY: &[&str] = &["api_key_invalid", "valid api key", "api key not valid"];
const NO_MODEL: &[&str] = &["model_not_found", "not a valid model", "invalid model"];
const NO_TOOLS: &[&str] =
    &["enable-auto-tool-choice", "not support tools", "support tool use", "requires --jinja"];
const NO_CHAT: &[&str] = &["v1/responses", "not a chat model"];
/// The status that an error inside a stream would have had.
const STATUS_OF_KIND: &[(&str, u16)] = &[
    ("invalid_request_error", 400),
    ("authentication_error", 401),
    ("permission_error", 403),
    ("not_found_error", 404),
    ("request_too_large", 413),
    ("rate_limit", 429),
    ("invalid_prompt", 400),
    ("bio_policy", 400),
    ("policy_violation", 400),
];

/// An error in the server's own words.
pub(crate) struct Complaint {
    /// None if it came after a 200, and names none.
    status: Option<u16>,
    message: String,
    /// The whole body in lower case, since each server puts its signs in another field.
    signs: String,
    should_retry: Option<bool>,
    wait: Option<Duration>,
    is_day_spent: bool,
}

impl Complaint {
    pub fn new(head: &Parts, body: &str) -> Self {
        let (should_retry, said) = (retry::is_wanted(&head.headers), Self::in_stream(body));
        let wait = retry::wait(&head.headers).or(said.wait);
        Self { status: Some(head.status.as_u16()), should_retry, wait, ..said }
    }

    pub fn in_stream(body: &str) -> Self {
        let json = serde_json::from_str::<Value>(body);
        let is_plain = json.is_err() && !body.trim_start().starts_with('<');
        let json = json.unwrap_or_default();
        // Gemini wraps its error in a list.
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let places = [&error["message"], error, &json["detail"], &json["message"]];
        let message = places.into_iter().find_map(Value::as_str).or(is_plain.then_some(body));
        let mut message = message.unwrap_or_default().to_owned();
        // OpenRouter's own words say only that its provider failed.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {upstream}");
        }
        let signs = body.to_lowercase();
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let code = code.and_then(|code| u16::try_from(code).ok());
        let by_kind = STATUS_OF_KIND.iter().find(|(kind, _)| signs.contains(kind));
        let status = code.filter(|code| (400..600).contains(code)).or(by_kind.map(|it| it.1));
        // Gemini tells of its limits here, and in no header.
        let details = || error["details"].as_array().into_iter().flatten();
        let delay = details().find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s'));
        let wait = delay.and_then(|seconds| retry::positive(seconds.parse().ok()?));
        let mut quotas = details().filter_map(|detail| detail["violations"].as_array()).flatten();
        let is_day_spent =
            quotas.any(|quota| quota["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")));
        Self { status, message, signs, should_retry: None, wait, is_day_spent }
    }

    /// The request itself was found wrong, in words that hold one of `signs`.
    pub fn blames(&self, signs: &[&str]) -> bool {
        matches!(self.status, Some(400 | 422)) && self.has(signs) && !self.has(OVERFLOW)
    }

    pub fn asks_for_responses(&self) -> bool {
        matches!(self.status, Some(400 | 404)) && self.has(NO_CHAT)
    }

    fn has(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.signs.contains(sign))
    }

    fn window(&self) -> Option<u64> {
        BEFORE_WINDOW.iter().find_map(|sign| {
            let rest = self.signs.split_once(sign)?.1.trim_start();
            let digits = rest.chars().take_while(|c| c.is_ascii_digit() || *c == ',');
            digits.filter(|c| *c != ',').collect::<String>().parse().ok().filter(|size| *size > 0)
        })
    }

    pub fn judge(self, endpoint: &Endpoint, dialect: Dialect) -> Verdict {
        let (server, status) = (endpoint.server.clone(), self.status);
        let reason = status.and_then(|code| StatusCode::from_u16(code).ok()?.canonical_reason());
        let message = Some(endpoint.tidy(&self.message)).filter(|message| !message.is_empty());
        let message = message.unwrap_or_else(|| reason.unwrap_or("no reason was given").into());
        let is_passing = matches!(status, None | Some(408 | 409 | 429 | 500..));
        let transient = || {
            let status = status.map_or("with an error".into(), |status| status.to_string());
            let cause = format!("{server} answered {status}: {message}");
            // The few seconds that come with a daily quota do not bring it back.
            if self.is_day_spent && self.wait.is_none_or(|wait| wait <= retry::LONGEST_WAIT) {
                return Verdict::Lasting { cause };
            }
            Verdict::Transient { cause, wait: self.wait }
        };
        Verdict::Fatal(match status {
            // A limit per minute may be told in the words of an overflow.
            _ if status == Some(413) || status != Some(429) && self.has(OVERFLOW) => {
                ModelError::Overflow { window: self.window() }
            }
            _ if self.should_retry == Some(true) || self.has(CREDIT_HELD) => return transient(),
            _ if status == Some(402) || self.has(NO_CREDIT) => {
                ModelError::NoCredit { server, message }
            }
            _ if matches!(status, Some(401 | 403)) || self.blames(BAD_KEY) => {
                let variable = endpoint.key.as_ref().map(|key| key.variable.clone());
                ModelError::Denied { server, message, variable }
            }
            _ if self.has(NO_TOOLS) => ModelError::NoTools { server, message },
            _ if is_passing && self.should_retry.is_none() => return transient(),
            _ if self.has(NO_MODEL) || status == Some(404) && self.is_about(&endpoint.model) => {
                ModelError::UnknownModel { server, model: endpoint.model.clone(), nearest: vec![] }
            }
            Some(404) if self.has(&["endpoints"]) => {
                ModelError::Rejected { server, status, message }
            }
            Some(status @ (300..400 | 404 | 405)) => {
                let cause = format!("it answers {status} ({message})");
                ModelError::NotAnApi { url: endpoint.url(dialect), cause }
            }
            _ => ModelError::Rejected { server, status, message },
        })
    }

    fn is_about(&self, model: &str) -> bool {
        self.message.contains(model) && self.message.to_lowercase().contains("model")
    }
}
