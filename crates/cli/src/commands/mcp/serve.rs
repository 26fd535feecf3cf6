//! `baba mcp serve`.

use std::io::IsTerminal;
use std::sync::Arc;

use baba_harness::wire::WORKSPACE_FOLDER;
use baba_mcp::{HttpServer, TOKEN_VARIABLE, Token};
use baba_repo::{Home, Snapshot};
use baba_tools::agent::{Bench, Layout};
use baba_tools::{Served, Toolbox};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::failure::Failure;
use crate::target::project_root;
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to serve [default: the project that holds the working directory]
    #[arg(value_name = "PATH")]
    path: Option<Utf8PathBuf>,
    /// Offer only these groups (harness, graph, board, agent) or tools
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Vec<String>,
    /// Serve Streamable HTTP on 127.0.0.1. The bearer token is $BABA_MCP_TOKEN, or a new one
    #[arg(long)]
    http: bool,
    /// The port for --http; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 7417, requires = "http")]
    port: u16,
    /// Serve the worktree of the run that wrote this file, for as long as that run lives
    #[arg(long, value_name = "FILE", hide = true, conflicts_with = "path")]
    bench: Option<Utf8PathBuf>,
}

#[derive(Serialize)]
struct Address<'a> {
    url: &'a str,
    /// Only one that we made up: the caller has its own.
    token: Option<&'a str>,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let served = match &args.bench {
        Some(file) => Served::on_bench(bench(file)?, global.exclude.clone()),
        None => Served::new(root(args)?, global.exclude.clone(), Home::from_env()),
    };
    let root = served.root().to_owned();
    let toolbox = Toolbox::new(served, &args.tools)?;
    if !args.http {
        if std::io::stdin().is_terminal() {
            ui.note(
                "Waiting for an MCP client on stdin. `baba mcp wire` has your editor start this.",
            );
        }
        baba_mcp::serve_stdio(toolbox)?;
        return Ok(Outcome::Fine);
    }

    let given = std::env::var_os(TOKEN_VARIABLE);
    let token = match &given {
        Some(text) => Token::parse(&text.to_string_lossy()).map_err(|error| {
            Failure::input(format!("{TOKEN_VARIABLE}: {error}")).hint("unset it to get a new token")
        })?,
        None => Token::random()?,
    };
    let server = HttpServer::bind(args.port)
        .map_err(|error| Failure::from(error).hint("choose another with --port"))?;
    let address = Address { url: server.url(), token: given.is_none().then(|| token.as_str()) };
    if ui.wants_json() {
        ui.line(&serde_json::to_string(&address)?)?;
    } else {
        let shown = address.token.map_or(format!("${TOKEN_VARIABLE}"), str::to_owned);
        ui.note(&plain(format!("Serving {root} at {}", address.url)));
        ui.note(&format!("Clients must send the header `Authorization: Bearer {shown}`."));
    }
    server.serve(toolbox, token)?;
    Ok(Outcome::Fine)
}

fn bench(file: &Utf8Path) -> Result<Arc<Bench>, Failure> {
    let (layout, until_run_ends) = Layout::receive(file)?;
    // The sandbox ends its commands with us.
    std::thread::spawn(|| {
        until_run_ends();
        std::process::exit(0);
    });
    Ok(Arc::new(Bench::open(layout, Home::from_env(), Arc::default())?))
}

fn root(args: &Args) -> Result<Utf8PathBuf, Failure> {
    // A client that does not fill the variable in starts us in the project.
    if let Some(path) = args.path.as_deref().filter(|path| *path != WORKSPACE_FOLDER) {
        return Ok(Snapshot::locate(path)?);
    }
    let root = project_root()?;
    if root.parent().is_none() || std::env::home_dir().is_some_and(|home| home == root) {
        return Err(Failure::input(format!("started in {root}, which is no project"))
            .hint("name the folder in the client's settings: `baba mcp serve PATH`"));
    }
    Ok(root)
}
