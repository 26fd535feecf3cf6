//! What differs between providers, as data.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenRouter,
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
    LlamaCpp,
    Vllm,
    Compatible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// OpenAI's Chat Completions.
    Chat,
    /// Anthropic's Messages.
    Messages,
    /// OpenAI's Responses, for a model whose server asks for it in place of Chat Completions.
    Responses,
}

struct Facts {
    name: &'static str,
    otel_name: &'static str,
    url: Option<&'static str>,
    key_variables: &'static [&'static str],
}

impl Provider {
    pub const ALL: [Self; 8] = [
        Self::OpenRouter,
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::Ollama,
        Self::LlamaCpp,
        Self::Vllm,
        Self::Compatible,
    ];

    #[rustfmt::skip]
    const fn facts(self) -> Facts {
        let (name, otel_name, url, key_variables): (_, _, _, &[&str]) = match self {
            Self::OpenRouter => ("openrouter", "openrouter", Some("https://openrouter.ai/api/v1"), &["OPENROUTER_API_KEY"]),
            Self::OpenAi => ("openai", "openai", Some("https://api.openai.com/v1"), &["OPENAI_API_KEY"]),
            Self::Anthropic => ("anthropic", "anthropic", Some("https://api.anthropic.com/v1"), &["ANTHROPIC_API_KEY"]),
            Self::Gemini => ("gemini", "gcp.gemini", Some("https://generativelanguage.googleapis.com/v1beta/openai"), &["GEMINI_API_KEY"]),
            Self::Ollama => ("ollama", "ollama", Some("http://127.0.0.1:11434/v1"), &["BABA_API_KEY"]),
            Self::LlamaCpp => ("llamacpp", "llama.cpp", Some("http://127.0.0.1:9931/v1"), &["BABA_API_KEY"]),
            Self::Vllm => ("vllm", "vllm", Some("http://127.0.0.1:8000/v1"), &["BABA_API_KEY"]),
            Self::Compatible => ("compatible", "openai_compatible", None, &["BABA_API_KEY", "OPENAI_API_KEY"]),
        };
        Facts { name, otel_name, url, key_variables }
    }

    pub const fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.name() == name)
    }

    /// For `gen_ai.provider.name`.
    pub const fn otel_name(self) -> &'static str {
        self.facts().otel_name
    }

    pub const fn default_url(self) -> Option<&'static str> {
        self.facts().url
    }

    /// Where older releases of the server listen.
    pub(crate) const fn former_url(self) -> Option<&'static str> {
        match self {
            Self::LlamaCpp => Some("http://127.0.0.1:8080/v1"),
            _ => None,
        }
    }

    /// The first that is set holds the key.
    pub const fn key_variables(self) -> &'static [&'static str] {
        self.facts().key_variables
    }

    /// Of the first request.
    pub const fn dialect(self) -> Dialect {
        match self {
            Self::Anthropic => Dialect::Messages,
            _ => Dialect::Chat,
        }
    }
}
