//! The tools that the model is offered: the registry's, by some transport, and the user's servers'.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_mcp::{Client, ClientError, Server, Token};
use baba_model::ToolSpec;
use baba_tools::{Arguments, Effect};
use camino::Utf8Path;
use serde::Deserialize;

use crate::error::at;
use crate::site::Site;
use crate::{AgentError, Transport};

/// Above the longest that `run_shell` allows.
const OWN_LIMIT: Duration = Duration::from_secs(1900);
const USERS_LIMIT: Duration = Duration::from_secs(300);
const MOST_NAME_CHARS: usize = 64;

pub(crate) struct Tools<'a> {
    pub specs: Vec<ToolSpec>,
    site: &'a Site<'a>,
    own: Option<OwnServer>,
    servers: Vec<(String, Client)>,
    /// By the name that the model knows.
    remote: BTreeMap<String, Remote>,
}

struct Remote {
    server: usize,
    name: String,
    is_read_only: bool,
}

/// `baba mcp serve` on the run's bench. It ends when `_tether` is closed, as it is if we are killed.
struct OwnServer {
    _tether: File,
    client: Client,
    _process: Option<Reaped>,
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: BTreeMap<String, Server>,
}

/// The user's servers, with each `${NAME}` and `${NAME:-default}` filled in.
pub(crate) fn servers(file: &Utf8Path) -> Result<BTreeMap<String, Server>, AgentError> {
    let mut servers = crate::session::read_json::<Config>(file)?.servers;
    for server in servers.values_mut() {
        let texts: Vec<_> = match server {
            Server::Program { command, args, env } => {
                [command].into_iter().chain(args).chain(env.values_mut()).collect()
            }
            Server::Http { url, headers } => {
                [url].into_iter().chain(headers.values_mut()).collect()
            }
        };
        for text in texts {
            *text = fill(text).map_err(|name| {
                AgentError::new(format!("{file} uses ${{{name}}}, which is not set"), "set it")
            })?;
        }
    }
    Ok(servers)
}

fn fill(mut text: &str) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, (inner, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let (name, default) =
            inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        filled += before;
        filled += &std::env::var(name).ok().or(default.map(str::to_owned)).ok_or(name)?;
        text = after;
    }
    Ok(filled + text)
}

pub(crate) fn own_specs(site: &Site<'_>) -> Vec<ToolSpec> {
    let spec = |tool: &baba_tools::Tool| ToolSpec {
        name: tool.name.into(),
        description: tool.description.into(),
        schema: tool.schema(),
    };
    let mut specs: Vec<_> = site.toolbox.tools().map(spec).collect();
    specs.retain(|spec| spec.name != "git" || site.bench.is_worktree());
    // Models favour the tools that come first.
    specs.sort_by_key(|spec| !baba_tools::agent::has(&spec.name));
    specs
}

impl<'a> Tools<'a> {
    pub fn connect(
        site: &'a Site<'a>,
        transport: Transport,
        servers: &BTreeMap<String, Server>,
    ) -> Result<Self, AgentError> {
        let cancel = &*site.plot.host().cancel;
        let own = (transport != Transport::InProcess)
            .then(|| OwnServer::start(site, transport, cancel))
            .transpose()?;
        let mut tools = Self {
            specs: own_specs(site),
            site,
            own,
            servers: Vec::new(),
            remote: BTreeMap::new(),
        };
        for (name, server) in servers {
            let client = Client::connect(server, site.plot.root().as_ref(), cancel)
                .map_err(unreachable(name))?;
            for tool in client.tools(cancel).map_err(unreachable(name))? {
                let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
                let mut known =
                    format!("mcp__{name}__{}", tool.name).replace(|c| !is_allowed(c), "_");
                if known.len() > MOST_NAME_CHARS || tools.remote.contains_key(&known) {
                    known = format!("{known:.*}_{}", MOST_NAME_CHARS - 6, tools.remote.len());
                }
                tools.specs.push(ToolSpec {
                    name: known.clone(),
                    description: tool.description,
                    schema: tool.schema,
                });
                tools.remote.insert(
                    known,
                    Remote {
                        server: tools.servers.len(),
                        name: tool.name,
                        is_read_only: tool.is_read_only,
                    },
                );
            }
            tools.servers.push((name.clone(), client));
        }
        Ok(tools)
    }

    pub fn server_of(&self, tool: &str) -> Option<&str> {
        self.remote.get(tool).map(|remote| &*self.servers[remote.server].0)
    }

    pub fn only_reads(&self, tool: &str) -> bool {
        match self.remote.get(tool) {
            Some(remote) => remote.is_read_only,
            None => self.site.toolbox.find(tool).is_ok_and(|tool| tool.effect == Effect::Reads),
        }
    }

    pub fn call(
        &self,
        name: &str,
        arguments: Arguments,
        cancel: &AtomicBool,
    ) -> Result<String, String> {
        let unanswered = |error: ClientError| Err(format!("The tool's server failed: {error}"));
        if let Some(Remote { server, name, .. }) = self.remote.get(name) {
            return self.servers[*server]
                .1
                .call(name, arguments, USERS_LIMIT, cancel)
                .unwrap_or_else(unanswered);
        }
        let tool = self.site.toolbox.find(name).map_err(|error| error.to_string())?;
        match &self.own {
            Some(server) => server
                .client
                .call(tool.name, arguments, OWN_LIMIT, cancel)
                .unwrap_or_else(unanswered),
            None => {
                tool.call(self.site.toolbox.served(), arguments).map_err(|error| error.to_string())
            }
        }
    }
}

fn unreachable(name: &str) -> impl Fn(ClientError) -> AgentError {
    move |error| match error {
        ClientError::Cancelled => AgentError::Cancelled,
        error => AgentError::new(
            format!("the MCP server {name} did not open: {error}"),
            "check that it starts by itself",
        ),
    }
}

impl OwnServer {
    fn start(
        site: &Site<'_>,
        transport: Transport,
        cancel: &AtomicBool,
    ) -> Result<Self, AgentError> {
        #[derive(Deserialize)]
        struct Address {
            url: String,
        }
        let file = site.plot.dir().join("bench.json");
        let tether = site.bench.layout.publish(&file).map_err(at(&file))?;
        let program = std::env::current_exe().map_err(at("baba".into()))?;
        let mut args = [
            "mcp",
            "serve",
            "--tools",
            &site.plot.host().tools().join(","),
            "--bench",
            file.as_str(),
        ]
        .map(str::to_owned)
        .to_vec();
        args.extend(site.plot.host().exclude.iter().map(|glob| format!("--exclude={glob}")));
        let (server, process) = if transport == Transport::Stdio {
            (
                Server::Program {
                    command: program.to_string_lossy().into(),
                    args,
                    env: BTreeMap::new(),
                },
                None,
            )
        } else {
            let token = Token::random()
                .map_err(|error| AgentError::new(error, "use --tool-transport stdio"))?;
            let mut command = Command::new(program);
            command
                .args(args)
                .args(["--http", "--port", "0", "--json"])
                .env(baba_mcp::TOKEN_VARIABLE, token.as_str());
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut process = Reaped(command.spawn().map_err(at("baba".into()))?);
            let line = process
                .0
                .stdout
                .take()
                .and_then(|stdout| BufReader::new(stdout).lines().next()?.ok());
            let address: Option<Address> = line.and_then(|line| serde_json::from_str(&line).ok());
            let address = address.ok_or_else(|| {
                AgentError::new("the tool server did not start", "use --tool-transport stdio")
            })?;
            let headers =
                BTreeMap::from([("Authorization".into(), format!("Bearer {}", token.as_str()))]);
            (Server::Http { url: address.url, headers }, Some(process))
        };
        let client = Client::connect(&server, site.plot.dir().as_ref(), cancel)
            .map_err(unreachable("baba"))?;
        Ok(Self { _tether: tether, client, _process: process })
    }
}
