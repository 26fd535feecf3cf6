//! The MCP server over the tool registry, and a client. Only this crate knows the protocol.

mod client;
mod handler;
mod http;
mod token;

use std::io;

use baba_tools::Toolbox;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::runtime::{Builder, Runtime};

pub use crate::client::{Client, ClientError, RemoteTool, Server};
use crate::handler::Handler;
pub use crate::http::HttpServer;
pub use crate::token::Token;

/// Holds the token that an HTTP client must show.
pub const TOKEN_VARIABLE: &str = "BABA_MCP_TOKEN";
/// What the main thread has, which the limits on nesting assume.
const STACK_BYTES: usize = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on 127.0.0.1:{port}: {cause}")]
    Listen { port: u16, cause: io::Error },
    #[error("the client did not open the session: {0}")]
    Opening(String),
    #[error("a token needs at least {0} letters, digits or marks, with no spaces")]
    WeakToken(usize),
    #[error("the system gave no random bytes for a token: {0}")]
    Randomness(getrandom::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}

/// Serves until stdin closes.
pub fn serve_stdio(toolbox: Toolbox) -> Result<(), ServeError> {
    let (runtime, handler) = (runtime()?, Handler::new(toolbox));
    let outcome = runtime.block_on(async {
        let outcome = match handler.clone().serve(rmcp::transport::stdio()).await {
            Ok(session) => {
                session.waiting().await.map(drop).map_err(|e| io::Error::other(e).into())
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError::Opening(error.to_string())),
        };
        handler.until_idle().await;
        outcome
    });
    // A read of stdin cannot be cancelled.
    runtime.shutdown_background();
    outcome
}
