//! The flags of `eval`.

use baba_campaign::eval::Harness;
use camino::Utf8PathBuf;
use clap::value_parser;

use crate::commands::run::{Flags, Sandbox, dollars};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn this repository's history into tasks, in eval/tasks.jsonl
    #[command(after_help = "Example:\n  baba eval mine --test \"python -m pytest {tests}\"")]
    Mine(Mine),
    /// Have an agent try a task set, and grade it by the hidden tests
    #[command(
        after_help = "Example:\n  baba eval run eval/tasks.jsonl --model NAME --max-total-cost 40"
    )]
    Run(Run),
    /// Compare arms task by task, with confidence intervals
    #[command(after_help = "Example:\n  baba eval compare --vary harness --model NAME")]
    Compare(Compare),
    /// Write mined tasks in Harbor's format
    #[command(after_help = "Example:\n  baba eval export ../tasks")]
    Export(Export),
}

#[derive(clap::Args)]
pub struct Testing {
    /// The test command; {tests} stands for the task's own test files [default: detected, or the task's]
    #[arg(long, value_name = "COMMAND")]
    pub test: Option<String>,
    /// The longest that it may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = value_parser!(u64).range(1..=86_400))]
    pub test_timeout: u64,
    /// How many tasks at once [default: the cores, up to 4]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u8).range(1..))]
    pub jobs: Option<u8>,
    /// Clones of the tasks' other repositories, or where to fetch them [default: https://github.com]
    #[arg(long, value_name = "DIR|URL")]
    pub repos: Option<String>,
}

#[derive(clap::Args)]
#[command(mut_arg("repos", |arg| arg.hide(true)))]
pub struct Mine {
    /// Commits or ranges [default: all of HEAD's history]
    pub revisions: Vec<String>,
    /// Stop at this many tasks
    #[arg(long, value_name = "N", default_value_t = 30)]
    pub limit: usize,
    /// Look at no more commits than this
    #[arg(long, value_name = "N", default_value_t = 2000)]
    pub max_commits: usize,
    /// Install each commit's dependencies, with the network, and not lend the checkout's [default: the detected command]
    #[arg(long, value_name = "COMMAND")]
    pub setup: Option<Option<String>>,
    /// How commands are confined [default: auto]
    #[arg(long, value_enum)]
    pub sandbox: Option<Sandbox>,
    #[command(flatten)]
    pub testing: Testing,
}

#[derive(clap::Args)]
#[command(mut_args(|arg| { let is_moot = ["plain", "events", "no_pr"].contains(&arg.get_id().as_str()); arg.hide(is_moot) }))]
pub struct Trying {
    /// baba, mini-swe-agent, or a command, which gets the task on stdin and as {task}
    #[arg(long, value_name = "COMMAND", default_value = "baba")]
    pub agent: String,
    /// The guides, skills and hooks that the agent finds
    #[arg(long, value_enum, default_value = "current")]
    pub harness: HarnessName,
    /// Only some tasks, drawn by --seed; of a benchmark, Python ones [default: 30]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "30")]
    pub subset: Option<usize>,
    /// Which tasks --subset draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How often each task is tried
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=100))]
    pub attempts: u32,
    /// The longest that one attempt may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, value_parser = value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// The most that all attempts may cost; --max-cost is for one
    #[arg(long, value_name = "USD", default_value = "100", value_parser = dollars)]
    pub max_total_cost: f64,
    #[command(flatten)]
    pub testing: Testing,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(clap::Args)]
pub struct Run {
    /// Mined tasks, or SWE-bench or SWE-bench Pro instances [default: eval/tasks.jsonl]
    pub file: Option<Utf8PathBuf>,
    /// A name for these settings in the results [default: made from them]
    #[arg(long, value_name = "NAME")]
    pub arm: Option<String>,
    /// Write the patches for the benchmark's own grader
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<Utf8PathBuf>,
    /// Run no tests here
    #[arg(long)]
    pub no_grade: bool,
    #[command(flatten)]
    pub trying: Trying,
}

#[derive(clap::Args)]
pub struct Compare {
    /// Arms in eval/results.jsonl; the first is the baseline [default: all]
    #[arg(value_name = "ARM", conflicts_with = "vary")]
    pub arms: Vec<String>,
    /// First run two arms that differ in this: harness, review, model=NAME or agent=COMMAND
    #[arg(long, value_name = "WHAT", value_parser = vary)]
    pub vary: Option<Vary>,
    /// The task set for --vary [default: eval/tasks.jsonl]
    #[arg(long, value_name = "FILE", requires = "vary")]
    pub tasks: Option<Utf8PathBuf>,
    /// Where the page with the plots goes [default: eval/compare.html]
    #[arg(long, value_name = "FILE")]
    pub html: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub trying: Trying,
}

#[derive(clap::Args)]
#[command(mut_arg("jobs", |arg| arg.hide(true)))]
pub struct Export {
    /// A new folder, which gets one for each task
    pub folder: Utf8PathBuf,
    /// The task set [default: eval/tasks.jsonl]
    #[arg(long, value_name = "FILE")]
    pub tasks: Option<Utf8PathBuf>,
    /// The guides, skills and hooks that the agent finds
    #[arg(long, value_enum, default_value = "current")]
    pub harness: HarnessName,
    /// The image to build on [default: the language's official one]
    #[arg(long, value_name = "NAME", value_parser = image)]
    pub image: Option<String>,
    /// Installs the dependencies there [default: the task's, or the detected command]
    #[arg(long, value_name = "COMMAND")]
    pub setup: Option<String>,
    #[command(flatten)]
    pub testing: Testing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HarnessName {
    /// Your checkout's, as they are now
    Current,
    /// Those of each task's own commit
    Commit,
    None,
}

impl From<HarnessName> for Harness {
    fn from(name: HarnessName) -> Self {
        match name {
            HarnessName::Current => Self::Current,
            HarnessName::Commit => Self::Commit,
            HarnessName::None => Self::None,
        }
    }
}

#[derive(Clone)]
pub enum Vary {
    Harness,
    Review,
    Model(String),
    Agent(String),
}

fn vary(text: &str) -> Result<Vary, &'static str> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("harness", "") => Ok(Vary::Harness),
        ("review", "") => Ok(Vary::Review),
        ("model", name) if !name.is_empty() => Ok(Vary::Model(name.into())),
        ("agent", command) if !command.is_empty() => Ok(Vary::Agent(command.into())),
        _ => Err("give harness, review, model=NAME or agent=COMMAND"),
    }
}

fn image(text: &str) -> Result<String, &'static str> {
    let is_name =
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "/:@._-".contains(c));
    is_name.then(|| text.to_owned()).ok_or("give an image's name, such as python:3.12")
}
