//! OpenTelemetry spans of an agent's run, in a JSON Lines file and over OTLP/HTTP.
//! Nothing is sent unless the environment asks, and no failure here reaches the run.

mod delivery;
mod environment;
mod error;
mod exporter;
mod file;
mod genai;
mod ids;
mod json;
mod protobuf;
mod queue;
mod records;
mod span;
mod tracer;

pub use crate::error::TraceError;
pub use crate::exporter::Exporter;
pub use crate::ids::Ids;
pub use crate::records::{Agent, Chat, Tokens, Tool};
pub use crate::tracer::Tracer;
