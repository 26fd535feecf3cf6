//! The flags of `loop`.

use std::time::Duration;

use baba_campaign::unattended::{Caps, Config, Delivery, duration};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use crate::Global;
use crate::commands::run::{Flags, dollars};

const CAPS: &str = "When to stop";

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(mut_arg("check_command", |arg| arg.help("The gate of tasks that name none [default: the detected test command]")))]
#[command(mut_arg("max_cost", |arg| arg.help("For one slice [default: 5]")))]
#[command(mut_arg("max_turns", |arg| arg.help("For one slice [default: 50]")))]
#[command(mut_args(|arg| { let is_runs = ["no_pr", "plain", "events"].contains(&arg.get_id().as_str()); if is_runs { arg.hide(true) } else { arg } }))]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Only the tasks of this milestone
    #[arg(short, long, value_name = "NAME")]
    milestone: Option<String>,
    /// Only this task, even if its scope is protected; may be repeated
    #[arg(long = "task", value_name = "ID", conflicts_with = "milestone")]
    tasks: Vec<String>,
    /// Your own worker: claude, codex, or a command that reads the prompt on stdin. It runs outside our sandbox
    #[arg(long, value_name = "COMMAND")]
    agent: Option<String>,
    /// What becomes of verified work
    #[arg(long, value_name = "MODE", default_value = Delivery::default().name(), value_parser = deliveries())]
    deliver: Delivery,
    /// Close tasks on their evidence, and do not wait for a person
    #[arg(long)]
    close: bool,
    /// Start from HEAD, even if the last loop's branch is not merged
    #[arg(long)]
    fresh: bool,
    /// Wait for /start from Telegram, before each loop
    #[arg(long)]
    listen: bool,
    /// Allow what the policy asks about
    #[arg(short, long)]
    yes: bool,

    /// Tries at any task
    #[arg(long, value_name = "N", default_value_t = Caps::default().slices, value_parser = value_parser!(u32).range(1..), help_heading = CAPS)]
    max_slices: u32,
    /// For the whole loop [default: 8h]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = CAPS)]
    max_time: Option<Duration>,
    /// For the whole loop
    #[arg(long, value_name = "USD", default_value_t = Caps::default().cost, value_parser = dollars, help_heading = CAPS)]
    max_total_cost: f64,
    /// For the worker in one slice [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = CAPS)]
    slice_time: Option<Duration>,
    /// Block a task after this many failed slices
    #[arg(long, value_name = "N", default_value_t = Caps::default().tries, value_parser = value_parser!(u32).range(1..), help_heading = CAPS)]
    tries: u32,
    /// Stop after this many failed slices in a row
    #[arg(long, value_name = "N", default_value_t = Caps::default().idle, value_parser = value_parser!(u32).range(1..), help_heading = CAPS)]
    max_idle: u32,
    /// Begin no slice with less disk free
    #[arg(long, value_name = "MB", default_value_t = Caps::default().disk_mb, help_heading = CAPS)]
    min_disk: u64,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show where the loop stands, and what it has done
    Status {
        /// An earlier loop
        id: Option<String>,
    },
    /// Have it wait, once this slice is over
    Pause,
    /// Have it go on; if its process is gone, here and with the flags that it had
    Resume,
    /// End it. The work of an unfinished slice is kept as a patch
    Stop {
        /// Let this slice finish first
        #[arg(long)]
        after_slice: bool,
    },
    /// Queue a message for the worker
    Say {
        /// The message
        text: String,
    },
    /// Judge by its record whether the loop is ready to run elsewhere
    Rehearse {
        /// An earlier loop
        id: Option<String>,
    },
}

fn deliveries() -> impl TypedValueParser<Value = Delivery> {
    let named =
        |name: String| Delivery::ALL.into_iter().find(|it| it.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Delivery::ALL.map(Delivery::name)).map(named)
}

impl Args {
    pub fn config(&self, global: &Global) -> Config {
        let (options, usual) = (self.flags.options(global), Caps::default());
        Config {
            milestone: self.milestone.clone(),
            tasks: self.tasks.clone(),
            worker: self.agent.clone(),
            delivery: self.deliver,
            closes: self.close,
            fresh: self.fresh,
            listens: self.listen,
            caps: Caps {
                slices: self.max_slices,
                time: self.max_time.unwrap_or(usual.time),
                slice_time: self.slice_time.unwrap_or(usual.slice_time),
                cost: self.max_total_cost,
                tries: self.tries,
                idle: self.max_idle,
                disk_mb: self.min_disk,
            },
            sandbox: options.sandbox,
            yes: self.yes,
            options,
        }
    }
}
