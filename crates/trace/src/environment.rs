//! Variables, read as OpenTelemetry specifies: an empty one is unset, and case does not matter.

use percent_encoding::percent_decode_str;

use crate::span::{Attributes, SCOPE, VERSION};

#[derive(Clone, Copy)]
pub(crate) struct Environment<'a>(pub &'a dyn Fn(&str) -> Option<String>);

pub(crate) struct Variable {
    pub name: String,
    pub value: String,
}

impl Environment<'_> {
    pub fn get(self, name: &str) -> Option<Variable> {
        let value = self.0(name)?.trim().to_owned();
        (!value.is_empty()).then(|| Variable { name: name.to_owned(), value })
    }

    /// The setting for traces, or else the one for all signals.
    pub fn otlp(self, setting: &str) -> Option<Variable> {
        self.get(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or_else(|| self.get(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    }

    pub fn is(self, name: &str, word: &str) -> bool {
        self.get(name).is_some_and(|variable| variable.value.eq_ignore_ascii_case(word))
    }

    pub fn wants_content(self) -> bool {
        let mut words = ["true", "span_only", "span_and_event"].into_iter();
        words.any(|word| self.is("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", word))
    }

    /// Only what the user sets is added: no host name, user name or path.
    pub fn resource(self) -> Attributes {
        let mut resource = Attributes::default();
        resource.set("service.name", SCOPE);
        resource.set("service.version", VERSION);
        let given = self.get("OTEL_RESOURCE_ATTRIBUTES").and_then(|variable| variable.pairs());
        for (key, value) in given.unwrap_or_default() {
            resource.set(&key, value);
        }
        for (key, name) in [
            ("service.name", "OTEL_SERVICE_NAME"),
            ("langfuse.environment", "LANGFUSE_TRACING_ENVIRONMENT"),
            ("langfuse.release", "LANGFUSE_RELEASE"),
        ] {
            resource.set_some(key, self.get(name).map(|variable| variable.value));
        }
        resource
    }
}

impl Variable {
    /// `key=value,key=value`, percent-encoded. `None` if any part is malformed.
    pub fn pairs(&self) -> Option<Vec<(String, String)>> {
        let decode = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into());
        let pair = |part: &str| {
            let (key, value) = part.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
            Some((decode(key)?, decode(value)?))
        };
        self.value.split(',').filter(|part| !part.trim().is_empty()).map(pair).collect()
    }
}
