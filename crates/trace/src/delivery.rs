//! One request to an OTLP server, and what its answer means.

use std::time::Duration;

use ureq::http::{HeaderValue, Response};

use crate::exporter::Encoding;
use crate::span::{Attributes, Span};
use crate::{Exporter, json, protobuf};

const MAX_RESPONSE_BYTES: u64 = 64 << 10;

/// No text of the server's is kept, since it may repeat a key.
pub(crate) enum Outcome {
    Taken { rejected: usize },
    Refused { cause: String },
    Later { cause: String, wait: Option<Duration> },
}

impl Exporter {
    pub(crate) fn encode(&self, resource: &Attributes, spans: &[&Span]) -> Vec<u8> {
        match self.encoding {
            Encoding::Protobuf => protobuf::request(resource, spans),
            Encoding::Json => json::request(resource, spans).into_bytes(),
        }
    }

    pub(crate) fn post(&self, body: &[u8]) -> Outcome {
        let mut request = self.agent.post(&self.url);
        if let Some(headers) = request.headers_mut() {
            headers.extend(self.headers.clone());
            let media_type = match self.encoding {
                Encoding::Protobuf => "application/x-protobuf",
                Encoding::Json => "application/json",
            };
            headers.insert("content-type", HeaderValue::from_static(media_type));
        }
        match request.send(body) {
            Ok(response) => judge(response),
            Err(error) => Outcome::Later { cause: error.to_string(), wait: None },
        }
    }
}

fn judge(response: Response<ureq::Body>) -> Outcome {
    let (head, body) = response.into_parts();
    let cause = format!("it answered {}", head.status);
    match head.status.as_u16() {
        200..300 => {
            let body = body.into_with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
            // Some servers answer in JSON whatever they were sent.
            let count = body.ok().and_then(|b| json::rejected(&b).or(protobuf::rejected(&b)));
            Outcome::Taken { rejected: count.unwrap_or(0).try_into().unwrap_or(usize::MAX) }
        }
        429 | 502..=504 => {
            let wait = head.headers.get("retry-after").and_then(|value| value.to_str().ok());
            let wait = wait.and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
            Outcome::Later { cause, wait }
        }
        _ => Outcome::Refused { cause },
    }
}
