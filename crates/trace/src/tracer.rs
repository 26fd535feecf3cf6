//! Records a run's spans: at once in the file, and in the background on each server.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use camino::Utf8Path;

use crate::environment::Environment;
use crate::file::TraceFile;
use crate::genai::{Conventions, EXECUTE_TOOL};
use crate::ids::{self, SpanId, TraceId};
use crate::queue::Queue;
use crate::span::{Attributes, Operation, Span};
use crate::{Agent, Chat, Exporter, Ids, Tool, json};

/// How long the end of a run waits for all servers together.
const FLUSH_TIME: Duration = Duration::from_millis(1500);

pub struct Tracer {
    trace: TraceId,
    root: SpanId,
    conventions: Conventions,
    resource: Arc<Attributes>,
    file: Mutex<TraceFile>,
    queues: Vec<Queue>,
}

impl Tracer {
    /// Continues `file` if it exists. Each line is an OTLP/JSON request with one span.
    pub fn open(
        file: &Utf8Path,
        ids: Ids,
        run_id: &str,
        exporters: Vec<Exporter>,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> io::Result<Self> {
        let (env, file) = (Environment(env), Mutex::new(TraceFile::open(file)?));
        let conventions = Conventions { run_id: run_id.into(), wants_content: env.wants_content() };
        let (resource, (trace, root)) = (Arc::new(env.resource()), ids.numbers());
        let start = |exporter| Queue::start(exporter, Arc::clone(&resource));
        let queues = exporters.into_iter().map(start).collect();
        Ok(Self { trace, root, conventions, resource, file, queues })
    }

    /// Whether prompts, replies, arguments and results are kept.
    pub fn wants_content(&self) -> bool {
        self.conventions.wants_content
    }

    pub fn chat(&self, span: Chat<'_>) {
        self.record(ids::random(), self.conventions.chat(&span));
    }

    pub fn tool(&self, span: Tool<'_>) {
        self.record(ids::random(), self.conventions.tool(&span));
    }

    /// Records the root span, waits briefly for the servers, and returns warnings for the user.
    pub fn finish(self, span: Agent<'_>) -> Vec<String> {
        self.record(self.root, self.conventions.agent(&span));
        let deadline = Instant::now() + FLUSH_TIME;
        for queue in &self.queues {
            queue.close(deadline);
        }
        let file = self.file.into_inner().unwrap_or_else(PoisonError::into_inner);
        let exports = self.queues.iter().filter_map(|queue| queue.warning(deadline));
        file.warning().into_iter().chain(exports).collect()
    }

    fn record(&self, id: SpanId, operation: Operation) {
        let parent = (id != self.root).then_some(self.root);
        let span = Span { trace: self.trace, id, parent, ended: SystemTime::now(), operation };
        let mut line = json::request(&self.resource, &[&span]);
        if !span.operation.name.starts_with(EXECUTE_TOOL) {
            // The same JSON, but `grep -c` counts tool calls even if a prompt quotes the word.
            line = line.replace(EXECUTE_TOOL, &EXECUTE_TOOL.replace('_', r"\u005f"));
        }
        self.file.lock().unwrap_or_else(PoisonError::into_inner).append(&line);
        let span = Arc::new(span);
        for queue in &self.queues {
            queue.push(Arc::clone(&span), line.len());
        }
    }
}
