//! The flags of `wrap`, and the request that they make.

use baba_gates::{Gate, RULES};
use baba_harness::wrap::Request;
use baba_profile::quote;
use baba_repo::Settings;
use baba_repo::git::Comparison;
use camino::Utf8PathBuf;
use clap::ArgGroup;

use crate::failure::Failure;
use crate::findings::{Format, baseline};

#[derive(clap::Args)]
// `--sandbox` is the agent's flag, and serves --red-green too.
#[command(group(ArgGroup::new("confined").args(["agent", "red_green"])))]
#[command(mut_group("run-flags", without_sandbox))]
#[command(mut_arg("sandbox", |arg| arg.hide(false).help_heading(None).requires("confined")))]
pub struct Args {
    /// Files and folders to judge [default: the working directory]
    #[arg(value_name = "PATH")]
    pub paths: Vec<Utf8PathBuf>,
    /// Judge what the index adds to HEAD, not the working copy
    #[arg(long, conflicts_with = "since")]
    pub staged: bool,
    /// Judge what changed since the fork from REF, untracked files included
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Run the change's new tests in the sandbox: exit 1 unless they fail without the rest and pass with it
    #[arg(long, requires = "since", conflicts_with = "write_baseline")]
    pub red_green: bool,
    /// With --red-green, how to run the tests [default: the detected test command]
    #[arg(long, value_name = "COMMAND", requires = "red_green")]
    pub test: Option<String>,
    /// With --red-green, the longest that one run of the tests may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1200, requires = "red_green", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// Run only these: sql, assertion, credential, tampering, duplicate
    #[arg(long, value_name = "GATES", value_delimiter = ',', value_parser = gate)]
    gates: Vec<Gate>,
    /// Also judge test files, and whether each test asserts
    #[arg(long)]
    include_tests: bool,
    /// Exit 1 on a critical or high finding, or a score under --threshold
    #[arg(long)]
    pub strict: bool,
    /// The lowest Harness² score that --strict accepts
    #[arg(long, value_name = "0..100", value_parser = clap::value_parser!(u32).range(0..=100))]
    pub threshold: Option<u32>,
    /// What to print
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write the report here, not to DIAGNOSTIC.md; with sarif or github, write that
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Utf8PathBuf>,
    /// Do not write the Markdown report
    #[arg(long, conflicts_with = "write_baseline")]
    pub dry_run: bool,
    /// Skip larger files
    #[arg(long, value_name = "KB", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_file_size: u32,
    #[command(flatten)]
    pub accepted: baseline::Args,
    /// With --agent, ask nothing
    #[arg(short, long, requires = "agent")]
    pub yes: bool,
    #[command(flatten)]
    pub delegation: crate::commands::run::Delegation,
}

fn without_sandbox(group: ArgGroup) -> ArgGroup {
    let others = group.get_args().filter(|id| *id != "sandbox").cloned();
    ArgGroup::new(group.get_id().clone()).args(others).multiple(true).requires("agent")
}

fn gate(name: &str) -> Result<Gate, String> {
    let name = name.trim().to_lowercase();
    let rule = RULES.iter().find(|rule| rule.id == name || rule.gate.name() == name);
    rule.map(|rule| rule.gate)
        .ok_or_else(|| format!("the gates are {}", Gate::ALL.map(Gate::name).join(", ")))
}

impl Args {
    pub fn request(&self, paths: Vec<String>, settings: &Settings) -> Result<Request, Failure> {
        let comparison =
            self.since.clone().map(Comparison::Since).or(self.staged.then_some(Comparison::Staged));
        if let Some(gate) = self.gates.first()
            && self.gates.iter().all(|gate| gate.needs_change())
            && comparison.is_none()
        {
            let gate = gate.name();
            return Err(Failure::input(format!(
                "the {gate} gate judges a change, and none was named"
            ))
            .hint("add --staged or --since REF"));
        }
        let mut gates = baba_gates::Options::default();
        gates.gates.retain(|gate| self.gates.is_empty() || self.gates.contains(gate));
        gates.include_tests = self.include_tests
            || settings.wrap.include_tests
            || self.gates.contains(&Gate::Assertion);
        gates.assertion_names.clone_from(&settings.wrap.assertions);
        gates.limits.bytes = self.max_file_size as usize * 1024;
        Ok(Request { paths, comparison, gates })
    }

    /// The command that repeats this run from the repository's root.
    pub fn command(&self, request: &Request) -> String {
        let mut words = vec!["baba wrap".to_owned()];
        let paths =
            request.paths.iter().filter(|path| !path.is_empty() && request.paths.len() <= 3);
        words.extend(paths.map(|path| quote(path).into_owned()));
        words.extend(self.staged.then(|| "--staged".to_owned()));
        words.extend(self.since.as_ref().map(|revision| format!("--since {}", quote(revision))));
        words.extend(self.red_green.then(|| "--red-green".to_owned()));
        words.extend(self.include_tests.then(|| "--include-tests".to_owned()));
        let gates: Vec<_> = request.gates.gates.iter().map(|gate| gate.name()).collect();
        words.extend((!self.gates.is_empty()).then(|| format!("--gates {}", gates.join(","))));
        words.join(" ")
    }
}
