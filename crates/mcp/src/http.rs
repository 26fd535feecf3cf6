//! Streamable HTTP, for this machine's user alone.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use baba_tools::Toolbox;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::handler::Handler;
use crate::{ServeError, Token};

const PATH: &str = "/mcp";
const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub struct HttpServer {
    listener: TcpListener,
    url: String,
}

impl HttpServer {
    pub fn bind(port: u16) -> Result<Self, ServeError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| ServeError::Listen { port, cause })?;
        listener.set_nonblocking(true)?;
        Ok(Self { url: format!("http://{}{PATH}", listener.local_addr()?), listener })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until the process is ended. No call needs an earlier one, so there are no sessions.
    pub fn serve(self, toolbox: Toolbox, token: Token) -> Result<(), ServeError> {
        let handler = Handler::new(toolbox);
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true);
        crate::runtime()?.block_on(async {
            let sessions = Arc::new(NeverSessionManager::default());
            let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
            let router = Router::new()
                .route_service(PATH, service)
                .route_layer(middleware::from_fn_with_state(Arc::new(token), admit));
            Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await?)
        })
    }
}

/// A web page is turned away before its token is looked at, so it learns nothing from the answer.
async fn admit(State(token): State<Arc<Token>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if !headers.get_all(HOST).iter().chain(headers.get_all(ORIGIN)).all(is_loopback) {
        return (StatusCode::FORBIDDEN, "Host and Origin must be on loopback.\n").into_response();
    }
    let shown = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    if !shown.is_some_and(|shown| token.is_in(shown)) {
        let remedy = "Send `Authorization: Bearer TOKEN`, with the token that the server has.\n";
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], remedy).into_response();
    }
    next.run(request).await
}

fn is_loopback(address: &HeaderValue) -> bool {
    let uri = Uri::try_from(address.as_bytes()).ok();
    let host = uri.as_ref().and_then(Uri::host);
    host.is_some_and(|host| LOOPBACK.iter().any(|own| own.eq_ignore_ascii_case(host)))
}
