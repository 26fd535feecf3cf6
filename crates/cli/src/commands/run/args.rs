//! The flags of `run`, which `fix --agent` and `wrap --agent` share.

use baba_agent::{Confinement, Options, Provider, Setup, Transport};
use camino::Utf8PathBuf;
use clap::builder::PossibleValuesParser;
use clap::value_parser;

use crate::Global;

#[derive(clap::Args)]
pub struct Args {
    /// The repository's folder [default: the working directory]
    #[arg(value_name = "REPO")]
    pub repository: Option<String>,
    /// What to do, or - to read it from stdin. With --resume, a message for the model
    #[arg(value_name = "TASK")]
    pub task: Option<String>,
    /// Go on with a run [default: the latest unfinished one]
    #[arg(long, value_name = "ID")]
    pub resume: Option<Option<String>>,
    /// Ask nothing: allow what the policy asks about, and open the pull request
    #[arg(short, long)]
    pub yes: bool,
    /// Edit the folder itself, which need not be under git: no worktree and no branch
    #[arg(long)]
    pub in_place: bool,
    #[command(flatten)]
    pub flags: Flags,
}

/// `--agent`, for a command whose findings make a task.
#[derive(clap::Args)]
#[command(mut_group("run-flags", |group| group.requires("agent")))]
// `fix` has a `--check` of its own.
#[command(mut_arg("check_command", |arg| arg.long("agent-check")))]
#[command(mut_args(|arg| { let is_shared = arg.get_help_heading().is_some_and(|heading| HEADINGS.contains(&heading)); arg.hide(is_shared) }))]
pub struct Delegation {
    /// Hand what is left to our agent. Takes the flags of `baba run`, with --agent-check for its --check
    #[arg(long, conflicts_with = "dry_run")]
    pub agent: bool,
    #[command(flatten)]
    pub flags: Flags,
}

const HEADINGS: [&str; 5] = ["Finishing", "Model", "Limits", "Sandbox and tools", "Display"];

#[derive(clap::Args)]
#[group(id = "run-flags", multiple = true)]
pub struct Flags {
    /// The command that must pass [default: the detected test command]
    #[arg(long = "check", value_name = "COMMAND", help_heading = HEADINGS[0])]
    check_command: Option<String>,
    /// The longest that it may take [default: 1200]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=86_400), help_heading = HEADINGS[0])]
    check_timeout: Option<u64>,
    /// Have a read-only reviewer look at the change, and ask for one more round
    #[arg(long, help_heading = HEADINGS[0])]
    review: bool,
    /// Push nothing, and end with the branch
    #[arg(long, help_heading = HEADINGS[0])]
    no_pr: bool,

    /// The model's name at its provider [env: BABA_MODEL]
    #[arg(long, value_name = "NAME", help_heading = HEADINGS[1])]
    model: Option<String>,
    /// Who serves it [default: openrouter]
    #[arg(long, ignore_case = true, value_parser = providers(), help_heading = HEADINGS[1])]
    provider: Option<String>,
    /// The provider's address, such as an OpenAI-compatible /v1
    #[arg(long, value_name = "URL", help_heading = HEADINGS[1])]
    base_url: Option<String>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME", help_heading = HEADINGS[1])]
    key_variable: Option<String>,
    /// Dollars per million tokens, if the provider does not say
    #[arg(long, value_name = "IN,OUT[,CACHED]", help_heading = HEADINGS[1])]
    price: Option<String>,
    /// A cheaper model of the same provider, to sum up old turns
    #[arg(long, value_name = "NAME", help_heading = HEADINGS[1])]
    compact_model: Option<String>,

    /// Replies of the model [default: 50]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = HEADINGS[2])]
    max_turns: Option<u32>,
    /// Dollars for the whole run [default: 5]
    #[arg(long, value_name = "USD", value_parser = dollars, help_heading = HEADINGS[2])]
    max_cost: Option<f64>,
    /// Tokens read and written in the whole run
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = HEADINGS[2])]
    max_tokens: Option<u64>,
    /// Tokens of context; compacted at three quarters [default: 200000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1 << 32), help_heading = HEADINGS[2])]
    max_context: Option<u64>,
    /// Tokens written in one turn [default: 16000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = HEADINGS[2])]
    max_turn_tokens: Option<u64>,

    /// How commands are confined [default: auto]
    #[arg(long, value_enum, help_heading = HEADINGS[3])]
    sandbox: Option<Sandbox>,
    /// First install dependencies, with the network [default: the devcontainer's or the detected command]
    #[arg(long, value_name = "COMMAND", help_heading = HEADINGS[3])]
    setup: Option<Option<String>>,
    /// How the agent reaches its tools [default: in-process]
    #[arg(long, value_enum, value_name = "TRANSPORT", help_heading = HEADINGS[3])]
    tool_transport: Option<ToolTransport>,
    /// Your MCP servers, in the format of .mcp.json
    #[arg(long, value_name = "FILE", help_heading = HEADINGS[3])]
    mcp_config: Option<Utf8PathBuf>,
    /// Your hooks, in Claude Code's format
    #[arg(long, value_name = "FILE", help_heading = HEADINGS[3])]
    hooks: Option<Utf8PathBuf>,

    /// Print lines, even in a terminal
    #[arg(long, help_heading = HEADINGS[4])]
    pub plain: bool,
    /// Print each event as a line of JSON
    #[arg(long, conflicts_with = "json", help_heading = HEADINGS[4])]
    pub events: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Sandbox {
    Auto,
    Namespaces,
    Landlock,
    Seatbelt,
    E2b,
    Daytona,
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ToolTransport {
    InProcess,
    Stdio,
    Http,
}

fn providers() -> PossibleValuesParser {
    PossibleValuesParser::new(Provider::ALL.iter().map(|provider| provider.name()))
}

pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse().ok();
    amount
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give dollars, such as 2.50")
}

impl Flags {
    pub fn options(&self, global: &Global) -> Options {
        // A resumed run may be started in another folder.
        let absolute =
            |file: &Utf8PathBuf| camino::absolute_utf8(file).unwrap_or_else(|_| file.clone());
        Options {
            model: self
                .model
                .clone()
                .or_else(|| std::env::var("BABA_MODEL").ok().filter(|name| !name.is_empty())),
            provider: self.provider.as_ref().map(|name| name.to_lowercase()),
            base_url: self.base_url.clone(),
            key_variable: self.key_variable.clone(),
            price: self.price.clone(),
            compact_model: self.compact_model.clone(),
            max_turns: self.max_turns,
            max_cost: self.max_cost,
            max_tokens: self.max_tokens,
            max_context: self.max_context,
            max_turn_tokens: self.max_turn_tokens,
            check: self.check_command.clone(),
            check_seconds: self.check_timeout,
            setup: setup(&self.setup),
            transport: self.tool_transport.map(|transport| match transport {
                ToolTransport::InProcess => Transport::InProcess,
                ToolTransport::Stdio => Transport::Stdio,
                ToolTransport::Http => Transport::Http,
            }),
            hooks: self.hooks.as_ref().map(absolute),
            mcp_config: self.mcp_config.as_ref().map(absolute),
            review: self.review,
            no_pr: self.no_pr,
            sandbox: self.sandbox.and_then(Sandbox::wanted),
            exclude: global.exclude.clone(),
            ..Options::default()
        }
    }
}

impl Sandbox {
    pub fn wanted(self) -> Option<Confinement> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Confinement::Namespaces),
            Self::Landlock => Some(Confinement::Landlock),
            Self::Seatbelt => Some(Confinement::Seatbelt),
            Self::E2b => Some(Confinement::E2b),
            Self::Daytona => Some(Confinement::Daytona),
            Self::None => Some(Confinement::None),
        }
    }
}

/// Of a flag whose command may be left out.
pub fn setup(flag: &Option<Option<String>>) -> Option<Setup> {
    flag.clone().map(|command| command.map_or(Setup::Detected, Setup::Command))
}
