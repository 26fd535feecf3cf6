//! Turns a run's events into spans.

use std::time::SystemTime;

use baba_model::{Model, Usage};
use baba_trace::{Agent, Chat, Tokens, Tool, Tracer};

use crate::{Event, Report, Status};

pub(crate) struct Trace {
    tracer: Tracer,
    started: SystemTime,
}

fn tokens(usage: Usage) -> Tokens {
    let Usage { input, output, cache_read, cache_write, reasoning } = usage;
    Tokens { input, output, cache_read, cache_write, reasoning }
}

impl Trace {
    pub fn new(tracer: Tracer) -> Self {
        Self { tracer, started: SystemTime::now() }
    }

    pub fn wants_content(&self) -> bool {
        self.tracer.wants_content()
    }

    pub fn see(&self, event: &Event) {
        match event {
            Event::Replied(exchange) => self.tracer.chat(Chat {
                started: exchange.wire.started,
                provider: exchange.provider,
                model: &exchange.model,
                max_tokens: exchange.max_tokens,
                response_model: exchange.wire.model.as_deref(),
                response_id: exchange.wire.id.as_deref(),
                finish_reason: exchange.stop.as_deref(),
                first_chunk: exchange.wire.first_chunk,
                tokens: exchange.usage.map(tokens),
                cost: exchange.cost,
                purpose: exchange.purpose,
                error: exchange.error,
                input: exchange.wire.input.as_deref(),
                output: Some(&exchange.text),
            }),
            Event::Called(outcome) => self.tracer.tool(Tool {
                started: outcome.started,
                name: &outcome.tool,
                call_id: &outcome.id,
                error: outcome.error,
                arguments: Some(&outcome.arguments),
                result: Some(&outcome.text),
            }),
            _ => {}
        }
    }

    /// Returns what could not be written or sent.
    pub fn finish(self, model: &Model, report: &Report) -> Vec<String> {
        self.tracer.finish(Agent {
            started: self.started,
            provider: model.provider().otel_name(),
            model: model.name(),
            status: report.status.name(),
            error: (report.status != Status::Done).then_some(report.status.name()),
            turns: report.spend.turns,
            tokens: tokens(report.spend.tokens),
            cost: report.spend.cost,
        })
    }
}
