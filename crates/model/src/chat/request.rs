//! The body of a request, borrowed from the history.

use std::sync::LazyLock;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::anthropic::CacheControl;
use crate::history::{Outgoing, is_blank, result_text};
use crate::message::Thought;
use crate::{Message, Provider, ToolCall, ToolSpec};

type Object = Map<String, Value>;

/// What Gemini takes in place of its signature, on a call that another model made.
static UNSIGNED: LazyLock<Object> = LazyLock::new(|| {
    let content = json!({ "google": { "thought_signature": "skip_thought_signature_validator" } });
    Map::from_iter([("extra_content".into(), content)])
});

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(flatten)]
    limit: Limit,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    MaxTokens(u64),
    MaxCompletionTokens(u64),
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "lowercase")]
enum Tool<'a> {
    Function { name: &'a str, description: &'a str, parameters: &'a Object },
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Item<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
        #[serde(flatten)]
        thought: Option<&'a Object>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(flatten)]
    extras: Option<&'a Object>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(serialize_with = "as_string")]
    arguments: &'a Object,
}

impl<'a> Body<'a> {
    pub fn new(outgoing: &Outgoing<'a>) -> Self {
        let Outgoing { request, provider, model, lessons } = *outgoing;
        let (is_router, is_openai) =
            (provider == Provider::OpenRouter, provider == Provider::OpenAi);
        let session = outgoing.session();
        let system =
            (!is_blank(request.system)).then_some(Item::System { content: request.system });
        let history = request.messages.iter().filter_map(|message| item(outgoing, message));
        Self {
            model,
            stream: true,
            // OpenRouter always sends the usage.
            stream_options: (!is_router && !lessons.refuses_stream_options)
                .then_some(StreamOptions { include_usage: true }),
            limit: if is_router || is_openai || lessons.refuses_max_tokens {
                Limit::MaxCompletionTokens(request.max_output_tokens)
            } else {
                Limit::MaxTokens(request.max_output_tokens)
            },
            cache_control: is_router.then_some(CacheControl::Ephemeral),
            session_id: session.filter(|_| is_router),
            prompt_cache_key: session.filter(|_| is_openai),
            tools: request.tools.iter().map(tool).collect(),
            messages: system.into_iter().chain(history).collect(),
        }
    }
}

fn tool(spec: &ToolSpec) -> Tool<'_> {
    Tool::Function { name: &spec.name, description: &spec.description, parameters: &spec.schema }
}

fn item<'a>(outgoing: &Outgoing<'a>, message: &'a Message) -> Option<Item<'a>> {
    match message {
        Message::User { text } => (!is_blank(text)).then_some(Item::User { content: text }),
        Message::Tool { call_id, text, .. } => {
            Some(Item::Tool { tool_call_id: call_id, content: result_text(text) })
        }
        Message::Assistant(turn) if is_blank(&turn.text) && turn.calls.is_empty() => None,
        Message::Assistant(turn) => Some(Item::Assistant {
            content: Some(turn.text.as_str()).filter(|text| !is_blank(text)),
            tool_calls: calls(outgoing, &turn.calls),
            thought: match outgoing.thought(turn) {
                Some(Thought::Fields(fields)) => Some(fields),
                _ => None,
            },
        }),
    }
}

fn calls<'a>(outgoing: &Outgoing<'a>, all: &'a [ToolCall]) -> Vec<Call<'a>> {
    let mut calls: Vec<_> = all.iter().map(|it| call(outgoing.model, it)).collect();
    // Only the first call of a turn is signed.
    if let Some(first) = calls.first_mut().filter(|_| outgoing.lessons.refuses_unsigned_calls) {
        first.extras.get_or_insert(&UNSIGNED);
    }
    calls
}

fn call<'a>(model: &str, call: &'a ToolCall) -> Call<'a> {
    let extras = call.extras.as_ref().filter(|extras| extras.model == model);
    let function = Function { name: &call.name, arguments: &call.arguments };
    Call { id: &call.id, function, extras: extras.map(|extras| &extras.fields) }
}

pub(crate) fn as_string<S: Serializer>(object: &&Object, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&serde_json::to_string(object).map_err(serde::ser::Error::custom)?)
}
