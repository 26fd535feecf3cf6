//! One module per command.

mod agents;
mod board;
mod completions;
mod config;
mod detect;
mod doctor;
mod eval;
mod explain;
mod fix;
mod graph;
mod guard;
mod hook;
mod installation;
mod lab;
mod man;
mod mcp;
mod refactor;
mod run;
mod scan;
mod stats;
mod status;
mod unattended;
mod wrap;

pub use self::hook::Invocation as HookCall;
use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the stack, commands, routes and models of a repository
    Detect(detect::Args),
    /// Score how ready a repository is for coding agents
    Scan(scan::Args),
    /// Write AGENTS.md, skills, hooks and CI, keeping the team's words
    Fix(fix::Args),
    /// Generate, migrate, show and check the guides one at a time
    Agents(agents::Args),
    /// Catch interpolated SQL, secrets, and empty or weakened tests
    Wrap(wrap::Args),
    /// Say why a rule exists, with a bad and a good example
    Explain(explain::Args),
    /// Ask who calls this, what would break, and which tests to run
    Graph(graph::Args),
    /// Rename, format, sort imports or set a value, with no model
    Refactor(refactor::Args),
    /// Keep tasks that outlive a session, and close only on evidence
    Board(board::Args),
    /// Have our agent take a task to a pull request, in a sandbox
    Run(Box<run::Args>),
    /// List and show our agent's past runs
    Runs(run::HistoryArgs),
    #[command(hide = true, subcommand)]
    Agent(run::AgentCommand),
    /// Work through the board unattended, in small verified commits
    Loop(Box<unattended::Args>),
    /// Compare harnesses, models or agents on tasks from history
    #[command(subcommand)]
    Eval(Box<eval::Command>),
    /// Show what runs cost, where they fail, and what they redo
    Stats(stats::Args),
    /// Say whether an agent may run a command, without running it
    Guard(guard::Args),
    /// Install the hooks that enforce the policy, or answer one
    Hook(hook::Args),
    /// Serve the tools to editors over MCP, or register the server
    Mcp(mcp::Args),
    /// Show and change settings, and approve a repository's commands
    Config(config::Args),
    /// Say what is wrong here, and the command that mends it
    Doctor(doctor::Args),
    /// Print the script that completes our commands in a shell
    Completions(completions::Args),
    /// Write the manual pages to a folder
    Man(man::Args),
}

impl Command {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Detect(_) => "detect",
            Self::Scan(_) => "scan",
            Self::Fix(_) => "fix",
            Self::Agents(_) => "agents",
            Self::Wrap(_) => "wrap",
            Self::Explain(_) => "explain",
            Self::Graph(_) => "graph",
            Self::Refactor(_) => "refactor",
            Self::Board(_) => "board",
            Self::Run(_) | Self::Agent(_) => "run",
            Self::Runs(_) => "runs",
            Self::Loop(_) => "loop",
            Self::Eval(_) => "eval",
            Self::Stats(_) => "stats",
            Self::Guard(_) => "guard",
            Self::Hook(_) => "hook",
            Self::Mcp(_) => "mcp",
            Self::Config(_) => "config",
            Self::Doctor(_) => "doctor",
            Self::Completions(_) => "completions",
            Self::Man(_) => "man",
        }
    }
}

pub fn run(command: Option<Command>, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match command {
        None => status::run(global, ui),
        Some(Command::Detect(args)) => detect::run(&args, global, ui),
        Some(Command::Scan(args)) => scan::run(args, global, ui),
        Some(Command::Fix(args)) => fix::run(&args, global, ui),
        Some(Command::Agents(args)) => agents::run(args, global, ui),
        Some(Command::Wrap(args)) => wrap::run(&args, global, ui),
        Some(Command::Explain(args)) => explain::run(&args, ui),
        Some(Command::Graph(args)) => graph::run(args, global, ui),
        Some(Command::Refactor(args)) => refactor::run(&args, global, ui),
        Some(Command::Board(args)) => board::run(args, ui),
        Some(Command::Run(args) | Command::Agent(run::AgentCommand::Run(args))) => {
            run::run(&args, global, ui)
        }
        Some(Command::Runs(args)) => run::history(&args, ui),
        Some(Command::Loop(args)) => unattended::run(&args, global, ui),
        Some(Command::Eval(command)) => eval::run(&command, global, ui),
        Some(Command::Stats(args)) => stats::run(&args, ui),
        Some(Command::Guard(args)) => guard::run(args, ui),
        Some(Command::Hook(args)) => hook::run(args, global, ui),
        Some(Command::Mcp(args)) => mcp::run(args, global, ui),
        Some(Command::Config(args)) => config::run(args, ui),
        Some(Command::Doctor(args)) => doctor::run(&args, global, ui),
        Some(Command::Completions(args)) => completions::run(&args, ui),
        Some(Command::Man(args)) => man::run(&args, ui),
    }
}
