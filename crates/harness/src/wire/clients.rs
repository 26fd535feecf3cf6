//! Where each client looks for a project's MCP servers, as of December 2026, and what we put there.

use baba_repo::settings::Client;

/// Cursor starts servers in the home folder, and fills this in.
pub const WORKSPACE_FOLDER: &str = "${workspaceFolder}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Json,
    /// Each entry names its transport.
    TypedJson,
    Toml,
}

/// One client's list of servers.
#[derive(Debug)]
pub struct Registry {
    pub client: Client,
    pub file: &'static str,
    pub(super) key: &'static str,
    pub(super) form: Form,
    /// What a person must do before the client starts a new server.
    pub(super) first_step: Option<&'static str>,
}

impl Registry {
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self { client: Client::Claude, file: ".mcp.json", key: "mcpServers", form: Form::TypedJson, first_step: None },
        Self { client: Client::Cursor, file: ".cursor/mcp.json", key: "mcpServers", form: Form::Json, first_step: None },
        Self { client: Client::Gemini, file: ".gemini/settings.json", key: "mcpServers", form: Form::Json, first_step: None },
        Self { client: Client::Codex, file: ".codex/config.toml", key: "mcp_servers", form: Form::Toml,
            first_step: Some("Trust this project in Codex: until then it does not read .codex/config.toml.") },
        Self { client: Client::Copilot, file: ".vscode/mcp.json", key: "servers", form: Form::TypedJson, first_step: None },
        Self { client: Client::Zed, file: ".zed/settings.json", key: "context_servers", form: Form::Json, first_step: None },
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Server {
    Matryoshka,
    CodebaseMemory,
}

impl Server {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Matryoshka => "matryoshka",
            Self::CodebaseMemory => "codebase-memory-mcp",
        }
    }

    /// The program and its arguments.
    pub(super) fn command(self, client: Client) -> (&'static str, &'static [&'static str]) {
        match (self, client) {
            (Self::Matryoshka, Client::Cursor) => ("baba", &["mcp", "serve", WORKSPACE_FOLDER]),
            (Self::Matryoshka, _) => ("baba", &["mcp", "serve"]),
            (Self::CodebaseMemory, _) => ("npx", &["-y", "codebase-memory-mcp"]),
        }
    }

    /// Whether a program and its arguments start this server here, by any path or launcher.
    pub(super) fn is_started_by(self, command: &[String]) -> bool {
        let words: Vec<_> = command.iter().flat_map(|part| part.split_whitespace()).collect();
        let runs = |names: &[&str]| {
            words.iter().any(|word| {
                let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
                names.contains(&name.split('@').next().unwrap_or(name).trim_end_matches(".exe"))
            })
        };
        match self {
            Self::Matryoshka => {
                runs(&["baba", "matryoshka", "bbyg"])
                    && words.windows(2).any(|pair| pair == ["mcp", "serve"])
                    && !words.iter().any(|word| word.starts_with("../"))
            }
            Self::CodebaseMemory => runs(&[self.name()]),
        }
    }
}
