//! Where spans are to be sent, as the environment says.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::TraceError;
use crate::environment::{Environment, Variable};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LANGFUSE_CLOUD: &str = "https://cloud.langfuse.com";
const LANGFUSE_PATH: &str = "api/public/otel/v1/traces";
const TRACES_ENDPOINT: &str = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT";
const OFF: [(&str, &str); 4] = [
    ("OTEL_SDK_DISABLED", "true"),
    ("OTEL_TRACES_EXPORTER", "none"),
    ("OTEL_TRACES_SAMPLER", "always_off"),
    // A run has no parent.
    ("OTEL_TRACES_SAMPLER", "parentbased_always_off"),
];

type Result<T> = std::result::Result<T, TraceError>;

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Protobuf,
    Json,
}

/// One OTLP/HTTP server. It has no `Debug`, since it holds keys.
pub struct Exporter {
    address: String,
    pub(crate) url: Uri,
    pub(crate) headers: HeaderMap,
    pub(crate) encoding: Encoding,
    pub(crate) agent: ureq::Agent,
}

impl Exporter {
    /// None, unless an endpoint or Langfuse's keys are set. Does not use the network.
    pub fn from_env(env: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Self>> {
        let env = Environment(env);
        if OFF.iter().any(|(name, word)| env.is(name, word)) {
            return Ok(Vec::new());
        }
        let mut all: Vec<Self> = Self::otlp(env)?.into_iter().collect();
        // Langfuse may be named both ways, and is to get each span once.
        if let Some(langfuse) = Self::langfuse(env)? {
            all.retain(|other| other.url != langfuse.url);
            all.push(langfuse);
        }
        Ok(all)
    }

    /// Fit to show: without the query, which may hold a key.
    pub fn address(&self) -> &str {
        &self.address
    }

    fn otlp(env: Environment<'_>) -> Result<Option<Self>> {
        let Some(endpoint) = env.otlp("ENDPOINT") else { return Ok(None) };
        let path = (endpoint.name != TRACES_ENDPOINT).then_some("/v1/traces");
        let mut exporter = Self::new(&endpoint, path, env)?;
        if let Some(protocol) = env.otlp("PROTOCOL") {
            exporter.encoding = encoding(&protocol)?;
        }
        if let Some(given) = env.otlp("HEADERS") {
            let bad = || TraceError::new(&given.name, "is no list of headers like name=value,a=b");
            for (name, value) in given.pairs().ok_or_else(bad)? {
                exporter.add_header(&name, &value).ok_or_else(bad)?;
            }
        }
        Ok(Some(exporter))
    }

    fn langfuse(env: Environment<'_>) -> Result<Option<Self>> {
        // A public key alone is usual in a web project's environment, and asks for nothing.
        let secret = env.get("LANGFUSE_SECRET_KEY");
        let Some(secret) = secret.filter(|_| !env.is("LANGFUSE_TRACING_ENABLED", "false")) else {
            return Ok(None);
        };
        let public = env.get("LANGFUSE_PUBLIC_KEY").ok_or_else(|| {
            TraceError::new("LANGFUSE_PUBLIC_KEY", "is not set, though LANGFUSE_SECRET_KEY is")
        })?;
        let host = env.get("LANGFUSE_BASE_URL").or_else(|| env.get("LANGFUSE_HOST"));
        let cloud = || Variable { name: "LANGFUSE_BASE_URL".into(), value: LANGFUSE_CLOUD.into() };
        let path = env.get("LANGFUSE_OTEL_TRACES_EXPORT_PATH");
        let path = path.as_ref().map_or(LANGFUSE_PATH, |given| given.value.trim_start_matches('/'));
        let mut exporter = Self::new(&host.unwrap_or_else(cloud), Some(&format!("/{path}")), env)?;
        let keys = BASE64_STANDARD.encode(format!("{}:{}", public.value, secret.value));
        exporter.add_header("authorization", &format!("Basic {keys}"));
        // Without it, spans take minutes to show.
        exporter.add_header("x-langfuse-ingestion-version", "4");
        Ok(Some(exporter))
    }

    fn new(endpoint: &Variable, path: Option<&str>, env: Environment<'_>) -> Result<Self> {
        let (given, query) = endpoint.value.split_once('?').unwrap_or((&endpoint.value, ""));
        let address = match path {
            Some(path) => format!("{}{path}", given.trim_end_matches('/')),
            None => given.to_owned(),
        };
        let url = if query.is_empty() { address.clone() } else { format!("{address}?{query}") };
        let url = url.parse().ok().filter(is_web).ok_or_else(|| {
            TraceError::new(&endpoint.name, "does not start with https:// or http:// and a host")
        })?;
        if url.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(TraceError::new(&endpoint.name, "holds a password; send it in a header"));
        }
        let agent = agent(&url, env)?;
        Ok(Self { address, url, headers: HeaderMap::new(), encoding: Encoding::Protobuf, agent })
    }

    fn add_header(&mut self, name: &str, value: &str) -> Option<()> {
        let mut value = HeaderValue::from_str(value).ok()?;
        value.set_sensitive(true);
        self.headers.try_insert(HeaderName::try_from(name).ok()?, value).ok().map(drop)
    }
}

fn is_web(url: &Uri) -> bool {
    matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|h| !h.is_empty())
}

fn encoding(protocol: &Variable) -> Result<Encoding> {
    let problem = match protocol.value.to_lowercase().as_str() {
        "http/protobuf" => return Ok(Encoding::Protobuf),
        "http/json" => return Ok(Encoding::Json),
        "grpc" => "asks for grpc, which is not supported; use http/protobuf, usually on port 4318",
        _ => "is neither http/protobuf nor http/json",
    };
    Err(TraceError::new(&protocol.name, problem))
}

fn agent(url: &Uri, env: Environment<'_>) -> Result<ureq::Agent> {
    // The standard has a number that cannot be read ignored, and zero mean no limit.
    let milliseconds = env.otlp("TIMEOUT").and_then(|given| given.value.parse::<u32>().ok());
    let timeout = milliseconds.map_or(DEFAULT_TIMEOUT, |given| Duration::from_millis(given.into()));
    let file = env.otlp("CERTIFICATE").or_else(|| env.get("SSL_CERT_FILE"));
    let file = file.filter(|_| url.scheme_str() == Some("https"));
    let name = file.as_ref().map_or("", |file| &file.name);
    let bad = || TraceError::new(name, "names no file of certificates in PEM");
    let pem =
        file.as_ref().map(|file| std::fs::read(&file.value)).transpose().map_err(|_| bad())?;
    let config = baba_http::client(baba_http::is_loopback(url), pem.as_deref());
    let config = config.map_err(|_| bad())?.timeout_global((!timeout.is_zero()).then_some(timeout));
    Ok(config.build().new_agent())
}
