//! One model at one server: a request, tried until it has a reply or cannot get one.

use std::collections::HashSet;
use std::fmt;
use std::io::Read;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::complaint::Complaint;
use crate::dialect::{self, Decoder};
use crate::draft::Draft;
use crate::endpoint::Endpoint;
use crate::failure::{Failure, Verdict};
use crate::history::{self, Lessons, Outgoing};
use crate::lookup::{Facts, Lookup};
use crate::stream::{Listener, Reader};
use crate::transport::{Transport, locked};
use crate::{
    Backoff, Choice, ModelError, Price, Progress, Provider, Reply, Request, Stop, retry, symptoms,
};

const MAX_ERROR_BYTES: u64 = 64 << 10;
const ERROR_BODY_TIME: Duration = Duration::from_secs(10);
/// What Anthropic and OpenAI charge to write their caches, in input prices.
const CACHE_WRITE_FACTOR: f64 = 1.25;
const STALE_THOUGHT: &[&str] =
    &["bound to a different conversation", "thinking", "signature", "reasoning", "encrypted"];

pub struct Model {
    endpoint: Endpoint,
    transport: Transport,
    facts: Facts,
    chosen_window: Option<u64>,
    /// Ollama's, which it tells only once a request has loaded the model.
    late_window: OnceLock<Option<u64>>,
    backoff: Backoff,
    lessons: Mutex<Lessons>,
    /// Also those that a compaction has since taken from the history.
    call_ids: Mutex<HashSet<String>>,
}

impl Model {
    pub fn connect(
        choice: &Choice,
        env: &dyn Fn(&str) -> Option<String>,
        cancel: &AtomicBool,
    ) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(&choice.located(), env)?;
        let transport = Transport::new(&endpoint, env)?;
        let mut facts = Lookup::new(&endpoint, &transport, cancel).facts()?;
        if cancel.load(Ordering::Relaxed) {
            return Err(ModelError::Cancelled);
        }
        facts.price = choice.price.or(facts.price);
        let bills_writes = matches!(endpoint.provider, Provider::Anthropic | Provider::OpenAi);
        if let Some(price) = facts.price.as_mut().filter(|_| bills_writes) {
            price.cache_write.get_or_insert(price.input * CACHE_WRITE_FACTOR);
        }
        Ok(Self {
            endpoint,
            transport,
            facts,
            chosen_window: choice.window,
            late_window: OnceLock::new(),
            backoff: Backoff::from_env(env),
            lessons: Mutex::default(),
            call_ids: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.endpoint.model
    }

    pub fn provider(&self) -> Provider {
        self.endpoint.provider
    }

    /// With the API's version, and no slash at the end.
    pub fn base_url(&self) -> &str {
        &self.endpoint.base
    }

    /// The host, with the port if the URL has one.
    pub fn server(&self) -> &str {
        &self.endpoint.server
    }

    /// The smaller of the chosen one and the server's. Ollama's may come with the first reply.
    pub fn window(&self) -> Option<u64> {
        self.chosen_window.into_iter().chain(self.served_window()).min()
    }

    pub fn max_output(&self) -> Option<u64> {
        self.facts.max_output
    }

    pub fn price(&self) -> Option<Price> {
        self.facts.price
    }

    /// For masking.
    pub fn key(&self) -> Option<&str> {
        self.endpoint.key.as_ref().map(|key| key.secret.as_str())
    }

    /// A `Break` from `on` ends the request with [`ModelError::Stopped`].
    pub fn complete(
        &self,
        request: &Request<'_>,
        cancel: &AtomicBool,
        on: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Reply, ModelError> {
        let as_text = history::without_calls(request);
        let messages = as_text.as_deref().unwrap_or(request.messages);
        let limit = request.max_output_tokens.min(self.max_output().unwrap_or(u64::MAX));
        let request = Request { messages, max_output_tokens: limit.max(1), ..*request };
        let mut attempts = 0;
        loop {
            let lessons = locked(&self.lessons).clone();
            let (provider, model) = (self.provider(), self.name());
            let outgoing = Outgoing { request, provider, model, lessons: &lessons };
            let mut draft = None;
            let failure = match self.attempt(&outgoing, &mut draft, cancel, on) {
                Ok(()) => return Ok(self.reply(&request, draft.unwrap_or_default(), cancel)),
                Err(Failure::Complaint(it)) if self.learn(&it, &outgoing, &draft) => continue,
                Err(failure) => failure,
            };
            let has_answered = self.transport.has_answered();
            let (cause, asked, lasts) =
                match failure.judge(&self.endpoint, outgoing.dialect(), has_answered) {
                    _ if cancel.load(Ordering::Relaxed) => return Err(ModelError::Cancelled),
                    Verdict::Fatal(error) => return Err(error),
                    Verdict::Transient { cause, wait } => {
                        (cause, wait, wait.is_some_and(|wait| wait > retry::LONGEST_WAIT))
                    }
                    Verdict::Lasting { cause } => (cause, None, true),
                };
            attempts += 1;
            let streamed_bytes = draft.map(|draft| draft.bytes() as u64);
            if attempts > Backoff::RETRIES || lasts {
                return Err(ModelError::Exhausted { attempts, cause, wait: asked, streamed_bytes });
            }
            let wait = asked.unwrap_or_else(|| self.backoff.after(attempts));
            if on(Progress::Retry { attempt: attempts, wait, cause: &cause, streamed_bytes })
                .is_break()
            {
                return Err(ModelError::Stopped);
            }
            retry::pause(wait, cancel)?;
        }
    }

    /// There is a `draft` from the 200 on, also if the attempt then fails.
    fn attempt(
        &self,
        outgoing: &Outgoing<'_>,
        draft: &mut Option<Draft>,
        cancel: &AtomicBool,
        on: Listener<'_>,
    ) -> Result<(), Failure> {
        let (started, json) = (Instant::now(), Arc::new(dialect::encode(outgoing)));
        let (head, mut body) = self.transport.send(
            &self.endpoint.url(outgoing.dialect()),
            Some(json),
            cancel,
            None,
        )?;
        if !head.status.is_success() {
            let mut words = Vec::new();
            body.set_deadline(ERROR_BODY_TIME);
            // The status says enough if the rest does not arrive.
            body.take(MAX_ERROR_BYTES).read_to_end(&mut words).ok();
            return Err(Complaint::new(&head, &String::from_utf8_lossy(&words)).into());
        }
        let decoder = Decoder::new(outgoing.dialect());
        Reader { decoder, draft: draft.insert(Draft::default()), started, on }.read(body)
    }

    /// Whether the request can be mended and sent at once. Each mend applies once.
    fn learn(&self, complaint: &Complaint, sent: &Outgoing<'_>, draft: &Option<Draft>) -> bool {
        if draft.as_ref().is_some_and(|draft| draft.bytes() > 0) {
            return false;
        }
        let mut lessons = locked(&self.lessons);
        let is_unknown = self.provider() == Provider::Compatible;
        let may_be = |provider| is_unknown || self.provider() == provider;
        if may_be(Provider::OpenAi) && !sent.lessons.refuses_chat && complaint.asks_for_responses()
        {
            lessons.refuses_chat = true;
        } else if may_be(Provider::Gemini)
            && !sent.lessons.refuses_unsigned_calls
            && complaint.blames(&["thought_signature"])
        {
            lessons.refuses_unsigned_calls = true;
        } else if is_unknown
            && !sent.lessons.refuses_max_tokens
            && complaint.blames(&["max_completion_tokens"])
        {
            lessons.refuses_max_tokens = true;
        } else if !sent.lessons.refuses_stream_options && complaint.blames(&["stream_options"]) {
            lessons.refuses_stream_options = true;
        } else if complaint.blames(STALE_THOUGHT) {
            let thoughts = sent.fingerprints();
            lessons.stale_thoughts.extend(&thoughts);
            return !thoughts.is_empty();
        } else {
            return false;
        }
        true
    }

    fn reply(&self, request: &Request<'_>, mut draft: Draft, cancel: &AtomicBool) -> Reply {
        let mut warnings = Vec::new();
        if let Some(usage) = draft.usage.filter(|_| self.facts.is_ollama) {
            if self.facts.window.is_none() {
                let lookup = Lookup::new(&self.endpoint, &self.transport, cancel);
                self.late_window.get_or_init(|| lookup.ollama_window());
            }
            warnings.extend(symptoms::cut_prompt(request, &usage, self.served_window()));
            // It also says `stop` of a reply that the limit cut.
            if draft.stop == Some(Stop::End) && usage.output >= request.max_output_tokens {
                draft.stop = Some(Stop::Length);
            }
        }
        let mut ids = locked(&self.call_ids);
        for call in history::turns(request.messages).flat_map(|turn| &turn.calls) {
            if !ids.contains(&call.id) {
                ids.insert(call.id.clone());
            }
        }
        let (turn, stop) = draft.take_turn(self.name(), &mut ids);
        Reply {
            wrote_call_as_text: symptoms::wrote_call_as_text(request, &turn),
            turn,
            stop,
            usage: draft.usage,
            cost: draft.cost.or_else(|| Some(self.price()?.cost(&draft.usage?))),
            id: draft.id.map(|id| self.endpoint.tidy(&id)),
            model: draft.model.map(|name| self.endpoint.tidy(&name)),
            first_chunk: draft.first_chunk.unwrap_or_default(),
            warnings,
        }
    }

    fn served_window(&self) -> Option<u64> {
        self.facts.window.or_else(|| *self.late_window.get()?)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Endpoint { provider, model, base, .. } = &self.endpoint;
        write!(f, "Model({model} of {} at {base})", provider.name())
    }
}
