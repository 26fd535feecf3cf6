//! What a server tells of a model. Only a list that is sure to be whole can make this fail.

use std::io::{BufReader, Read};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::endpoint::Endpoint;
use crate::price::MILLION;
use crate::transport::Transport;
use crate::{ModelError, Price, Provider};

/// For all of a look-up's requests together.
const LOCAL_TIME: Duration = Duration::from_millis(1500);
const REMOTE_TIME: Duration = Duration::from_secs(5);
const MAX_LIST_BYTES: u64 = 32 << 20;
const SUGGESTIONS: usize = 3;

#[derive(Default)]
pub(crate) struct Facts {
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub price: Option<Price>,
    /// Also when it was chosen by its URL alone.
    pub is_ollama: bool,
}

#[derive(Deserialize)]
struct Data<T> {
    data: T,
    has_more: Option<bool>,
}

/// The few fields of every server's entry that are kept: a list can be megabytes long.
#[derive(Deserialize)]
struct Entry {
    id: String,
    owned_by: Option<String>,
    context_length: Option<u64>,
    max_model_len: Option<u64>,
    max_input_tokens: Option<u64>,
    max_tokens: Option<u64>,
    top_provider: Option<TopProvider>,
    pricing: Option<Pricing>,
}

#[derive(Deserialize)]
struct TopProvider {
    max_completion_tokens: Option<u64>,
}

/// In dollars per token. Servers other than OpenRouter use numbers here, in other units.
#[derive(Deserialize)]
struct Pricing {
    prompt: Option<serde_json::Value>,
    completion: Option<serde_json::Value>,
    input_cache_read: Option<serde_json::Value>,
    input_cache_write: Option<serde_json::Value>,
    /// For long prompts, or for certain hours.
    overrides: Option<Vec<Pricing>>,
}

#[derive(Deserialize)]
struct LlamaProps {
    default_generation_settings: LlamaSettings,
}

#[derive(Deserialize)]
struct LlamaSettings {
    n_ctx: u64,
}

#[derive(Deserialize)]
struct OllamaLoaded {
    models: Vec<OllamaModel>,
}

#[derive(Deserialize)]
struct OllamaModel {
    name: String,
    context_length: Option<u64>,
}

pub(crate) struct Lookup<'a> {
    endpoint: &'a Endpoint,
    transport: &'a Transport,
    cancel: &'a AtomicBool,
    deadline: Instant,
}

impl<'a> Lookup<'a> {
    pub fn new(endpoint: &'a Endpoint, transport: &'a Transport, cancel: &'a AtomicBool) -> Self {
        let time = if endpoint.is_loopback { LOCAL_TIME } else { REMOTE_TIME };
        Self { endpoint, transport, cancel, deadline: Instant::now() + time }
    }

    pub fn facts(&self) -> Result<Facts, ModelError> {
        let Endpoint { base, model, provider, .. } = self.endpoint;
        match provider {
            // Their lists hold neither windows nor prices.
            Provider::OpenAi | Provider::Gemini => Ok(Facts::default()),
            Provider::OpenRouter => match self.get::<Data<Entry>>(&format!("{base}/model/{model}"))
            {
                Ok(found) => Ok(found.data.facts()),
                Err(status) => self.listed("", status == Some(404)),
            },
            Provider::Anthropic => match self.get::<Entry>(&format!("{base}/models/{model}")) {
                Ok(found) => Ok(found.facts()),
                Err(status) => self.listed("?limit=1000", status == Some(404)),
            },
            _ => self.listed("", false),
        }
    }

    /// Ollama knows it only while the model is loaded.
    pub fn ollama_window(&self) -> Option<u64> {
        let loaded: OllamaLoaded = self.get(&format!("{}/api/ps", self.root())).ok()?;
        let own = loaded.models.iter().find(|it| is_named(&it.name, &self.endpoint.model))?;
        own.context_length.filter(|window| *window > 0)
    }

    /// A router has no window of its own, and knows a model's while that is loaded.
    fn llama_window(&self) -> Option<u64> {
        let window = |query: &str| {
            let props: LlamaProps = self.get(&format!("{}/props{query}", self.root())).ok()?;
            Some(props.default_generation_settings.n_ctx).filter(|window| *window > 0)
        };
        let model = utf8_percent_encode(&self.endpoint.model, NON_ALPHANUMERIC);
        window("").or_else(|| window(&format!("?model={model}&autoload=false")))
    }

    /// `is_denied`: asked for it by name, which also resolves aliases, the server found none.
    fn listed(&self, query: &str, is_denied: bool) -> Result<Facts, ModelError> {
        let Endpoint { base, model, provider, .. } = self.endpoint;
        let list = self.get::<Data<Vec<Entry>>>(&format!("{base}/models{query}"));
        let (entries, has_more) = list.map(|list| (list.data, list.has_more)).unwrap_or_default();
        let server = match entries.first().and_then(|entry| entry.owned_by.as_deref()) {
            Some("llamacpp") => Provider::LlamaCpp,
            Some("library") if *provider == Provider::Compatible => Provider::Ollama,
            Some("vllm") if *provider == Provider::Compatible => Provider::Vllm,
            _ => *provider,
        };
        // OpenRouter's variants, such as `:nitro`, are not listed.
        let plain = model.split(':').next().filter(|_| server == Provider::OpenRouter);
        let find = |name: &str| entries.iter().find(|entry| is_named(&entry.id, name));
        let found = find(model).or_else(|| find(plain?));
        // A gateway may pass a list on and still know more names, so a guess is not enough.
        let is_sure = match provider {
            Provider::OpenRouter => is_denied && !model.contains('@'),
            Provider::Anthropic => is_denied && has_more == Some(false),
            Provider::Ollama => !model.ends_with("cloud"),
            _ => *provider == Provider::Vllm,
        };
        if found.is_none() && is_sure && server == *provider && !entries.is_empty() {
            return Err(self.unknown(&entries));
        }
        let mut facts = found.map(Entry::facts).unwrap_or_default();
        facts.is_ollama = server == Provider::Ollama;
        match server {
            Provider::Ollama => facts.window = self.ollama_window(),
            Provider::LlamaCpp => facts.window = self.llama_window(),
            _ => {}
        }
        Ok(facts)
    }

    fn unknown(&self, entries: &[Entry]) -> ModelError {
        let Endpoint { server, model, .. } = self.endpoint;
        let wanted = model.to_lowercase();
        let likeness = |entry: &Entry| {
            let id = self.endpoint.tidy(&entry.id);
            let lower = id.to_lowercase();
            let part = f64::from(u8::from(lower.contains(&wanted)));
            (part + strsim::normalized_damerau_levenshtein(&lower, &wanted), id)
        };
        let mut names: Vec<_> = entries.iter().map(likeness).collect();
        names.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest = names.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect();
        ModelError::UnknownModel { server: server.clone(), model: model.clone(), nearest }
    }

    fn root(&self) -> &str {
        self.endpoint.base.trim_end_matches("/v1")
    }

    /// The error is the status, if that is what went wrong.
    fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, Option<u16>> {
        let sent = self.transport.send(url, None, self.cancel, Some(self.deadline));
        let (head, body) = sent.map_err(|_| None)?;
        if !head.status.is_success() {
            return Err(Some(head.status.as_u16()));
        }
        serde_json::from_reader(BufReader::new(body.take(MAX_LIST_BYTES))).map_err(|_| None)
    }
}

fn is_named(id: &str, name: &str) -> bool {
    id.trim_end_matches(":latest").eq_ignore_ascii_case(name.trim_end_matches(":latest"))
}

impl Entry {
    fn facts(&self) -> Facts {
        let window = self.context_length.or(self.max_model_len).or(self.max_input_tokens);
        let max_output = self.top_provider.as_ref().and_then(|top| top.max_completion_tokens);
        Facts {
            window: window.filter(|tokens| *tokens > 0),
            max_output: max_output.or(self.max_tokens).filter(|tokens| *tokens > 0),
            price: self.pricing.as_ref().and_then(Pricing::dearest),
            is_ollama: false,
        }
    }
}

impl Pricing {
    /// The price bounds a request before it is sent; the reply then tells the real cost.
    fn dearest(&self) -> Option<Price> {
        let most = |field: fn(&Self) -> &Option<serde_json::Value>| {
            let tiers = self.overrides.iter().flatten().chain([self]);
            let prices = tiers.filter_map(|tier| field(tier).as_ref()?.as_str()?.parse().ok());
            // A router's own price is -1, for unknown.
            let prices = prices.map(|price: f64| price * MILLION);
            prices.filter(|price| price.is_finite() && *price >= 0.0).reduce(f64::max)
        };
        Some(Price {
            input: most(|tier| &tier.prompt)?,
            output: most(|tier| &tier.completion)?,
            cache_read: most(|tier| &tier.input_cache_read),
            cache_write: most(|tier| &tier.input_cache_write),
        })
    }
}
