//! A blocking client, for a program on stdio or a server on Streamable HTTP.

use std::collections::{BTreeMap, HashMap};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use baba_tools::Arguments;
use rmcp::RoleClient;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, ContentBlock,
    Implementation, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use serde::Deserialize;
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

const NAME: &str = "matryoshka";
/// A first `npx` or `uvx` has a download to wait for.
const OPENING: Duration = Duration::from_secs(90);
const CLOSING: Duration = Duration::from_millis(300);
const GLANCE: Duration = Duration::from_millis(25);

/// An entry of `.mcp.json`.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a server with a `command` or a `url`")]
pub enum Server {
    Program {
        command: String,
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        env: BTreeMap<String, String>,
    },
    Http {
        url: String,
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0}")]
    Failed(String),
    #[error("no answer in {} s", .0.as_secs())]
    Silent(Duration),
    #[error("cancelled by the user")]
    Cancelled,
}

fn failed(error: impl std::fmt::Display) -> ClientError {
    ClientError::Failed(error.to_string())
}

pub struct RemoteTool {
    pub name: String,
    pub description: String,
    pub schema: Arguments,
    pub is_read_only: bool,
}

type Session = RunningService<RoleClient, ClientConfig>;

pub struct Client {
    session: Option<Session>,
    child: Option<Child>,
    runtime: Arc<Runtime>,
    /// Dropping it ends the thread that keeps the session going between calls.
    _attended: oneshot::Sender<()>,
}

impl Client {
    /// A program starts in `dir`.
    pub fn connect(
        server: &Server,
        dir: &std::path::Path,
        cancel: &AtomicBool,
    ) -> Result<Self, ClientError> {
        let runtime = Arc::new(crate::runtime().map_err(failed)?);
        let mut child = None;
        let session = runtime.block_on(within(OPENING, cancel, async {
            let newest = vec![ProtocolVersion::LATEST];
            // Most servers open with `initialize`, and some of those end on any other first word.
            match attempt(server, dir, ClientLifecycleMode::Initialize, &mut child).await {
                Ok(session) => Ok(session),
                Err(first) => {
                    let mode = ClientLifecycleMode::Discover { preferred_versions: newest };
                    attempt(server, dir, mode, &mut child).await.map_err(|_| first)
                }
            }
        }))?;
        // Pings must be answered and cancellations sent, also while no call is waited for.
        let ((attended, released), shared) = (oneshot::channel(), Arc::clone(&runtime));
        let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
        thread.spawn(move || drop(shared.block_on(released))).map_err(failed)?;
        Ok(Self { session: Some(session), child, runtime, _attended: attended })
    }

    fn session(&self) -> Result<&Session, ClientError> {
        self.session.as_ref().ok_or(ClientError::Cancelled)
    }

    pub fn tools(&self, cancel: &AtomicBool) -> Result<Vec<RemoteTool>, ClientError> {
        let session = self.session()?;
        let has_none =
            session.peer_info().is_some_and(|server| server.capabilities.tools.is_none());
        let listing = async {
            match session.list_all_tools().await {
                // It is asked all the same, since some servers do not declare the tools they have.
                Err(ServiceError::McpError(_)) if has_none => Ok(Vec::new()),
                listed => listed.map_err(failed),
            }
        };
        let describe = |tool: rmcp::model::Tool| RemoteTool {
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
            schema: (*tool.input_schema).clone(),
            is_read_only: tool.annotations.is_some_and(|notes| notes.read_only_hint == Some(true)),
        };
        Ok(self
            .runtime
            .block_on(within(OPENING, cancel, listing))?
            .into_iter()
            .map(describe)
            .collect())
    }

    /// The tool's own success or failure, as text.
    pub fn call(
        &self,
        name: &str,
        arguments: Arguments,
        limit: Duration,
        cancel: &AtomicBool,
    ) -> Result<Result<String, String>, ClientError> {
        let request = CallToolRequestParams::new(name.to_owned()).with_arguments(arguments);
        let calling = async { self.session()?.call_tool(request).await.map_err(failed) };
        let result = self.runtime.block_on(within(limit, cancel, calling))?;
        Ok(if result.is_error == Some(true) { Err(text(&result)) } else { Ok(text(&result)) })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let (session, child) = (self.session.take(), self.child.take());
        let closing = async move {
            if let Some(session) = session {
                let _ = session.cancel().await;
            }
            if let Some(mut child) = child {
                let _ = child.wait().await;
            }
        };
        // A program that has not left by then is killed, as the future lets go of it.
        let _ = self.runtime.block_on(async { tokio::time::timeout(CLOSING, closing).await });
    }
}

fn text(result: &CallToolResult) -> String {
    let part = |block: &ContentBlock| match block {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => format!("[{}: {}]", link.name, link.uri),
        _ => block
            .as_resource()
            .and_then(|found| serde_json::to_value(&found.resource).ok())
            .and_then(|resource| Some(resource["text"].as_str()?.to_owned()))
            .unwrap_or_else(|| "[content that is not text]".to_owned()),
    };
    match &result.structured_content {
        Some(value) if result.content.is_empty() => value.to_string(),
        _ => result.content.iter().map(part).collect::<Vec<_>>().join("\n"),
    }
}

async fn within<T>(
    limit: Duration,
    cancel: &AtomicBool,
    work: impl Future<Output = Result<T, ClientError>>,
) -> Result<T, ClientError> {
    let cancelled = async {
        while !cancel.load(Ordering::Relaxed) {
            tokio::time::sleep(GLANCE).await;
        }
    };
    tokio::select! {
        done = tokio::time::timeout(limit, work) => done.map_err(|_| ClientError::Silent(limit))?,
        () = cancelled => Err(ClientError::Cancelled),
    }
}

async fn attempt(
    server: &Server,
    dir: &std::path::Path,
    mode: ClientLifecycleMode,
    child: &mut Option<Child>,
) -> Result<Session, ClientError> {
    match server {
        Server::Program { command, args, env } => {
            let mut program = Command::new(command);
            program.args(args).envs(env).current_dir(dir).kill_on_drop(true);
            program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            let started = program
                .spawn()
                .map_err(|error| failed(format!("cannot start {command}: {error}")))?;
            let started = child.insert(started);
            let pipes = started.stdout.take().zip(started.stdin.take());
            open(pipes.ok_or_else(|| failed("it has no pipes"))?, mode).await
        }
        Server::Http { url, headers } => open(http(url, headers)?, mode).await,
    }
}

async fn open<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    mode: ClientLifecycleMode,
) -> Result<Session, ClientError>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let version = match mode {
        ClientLifecycleMode::Initialize => ProtocolVersion::LATEST_WITH_INITIALIZE,
        _ => ProtocolVersion::LATEST,
    };
    let own = Implementation::new(NAME, env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(ClientCapabilities::default(), own);
    config
        .with_protocol_version(version)
        .serve_with_lifecycle(transport, mode)
        .await
        .map_err(failed)
}

fn http(
    url: &str,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, ClientError> {
    let _ = baba_http::cryptography().install_default();
    let uri = url.parse().map_err(|_| failed("its `url` is no URL"))?;
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if baba_http::is_loopback(&uri) {
        client = client.no_proxy();
    }
    if url.starts_with("http:") {
        // Loading the system's authorities takes longer than many calls.
        client = client.tls_certs_only([]);
    }
    let header = |(name, value): (&String, &String)| {
        name.parse()
            .ok()
            .zip(value.parse().ok())
            .ok_or_else(|| failed(format!("the header {name:?} is not valid")))
    };
    let headers: HashMap<_, _> = headers.iter().map(header).collect::<Result<_, _>>()?;
    let config = StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers);
    Ok(StreamableHttpClientTransport::with_client(client.build().map_err(failed)?, config))
}
