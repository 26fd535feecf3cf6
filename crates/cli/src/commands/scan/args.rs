//! The flags of `scan`, and what they make of the score's settings.

use baba_repo::Snapshot;
use baba_sandbox::Confinement;
use baba_score::{Config, Gate, Rubric, Scopes, UserFolders};
use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;

use crate::commands::lab::Limits;
use crate::failure::Failure;
use crate::target::Target;
use crate::ui::Ui;

const BADGE_NAME: &str = "harness-badge.svg";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub target: Target,
    /// List every check
    #[arg(long)]
    pub all: bool,
    /// Write a Markdown report to FILE, or to stdout with `-`
    #[arg(long, value_name = "FILE")]
    pub md: Option<Utf8PathBuf>,
    /// Write an SVG badge [default: harness-badge.svg in the repository]
    #[arg(long, value_name = "FILE")]
    badge: Option<Option<Utf8PathBuf>>,
    /// Exit 1 below this level
    #[arg(long, value_name = "0-4", value_parser = clap::value_parser!(u8).range(0..=4))]
    pub min_level: Option<u8>,
    /// Compare with an earlier `scan --json`
    #[arg(long, value_name = "FILE")]
    pub diff: Option<Utf8PathBuf>,
    /// Read FILE instead of .harness-score.json
    #[arg(long, value_name = "FILE")]
    pub config: Option<Utf8PathBuf>,
    /// Add agent files from outside the repository to the effective score
    #[arg(long, value_delimiter = ',')]
    scope: Option<Vec<Scope>>,
    /// The score that --min-level applies to; `verified` is also what --badge then shows
    #[arg(long)]
    gate: Option<GateName>,
    /// Also try the hooks and the test, lint and type commands, in the sandbox; implies `--gate verified`
    #[arg(long)]
    pub verify: bool,
    /// With --verify, the longest that one command may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, requires = "verify", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// With --verify, how commands are confined [default: auto]
    #[arg(long, requires = "verify", value_parser = ["auto", "namespaces", "landlock", "seatbelt", "none"])]
    sandbox: Option<String>,
    /// The table of checks
    #[arg(long, default_value = "standard")]
    rules: Rules,
    /// Also run the harness-score on PATH, and show where it differs
    #[arg(long)]
    pub oracle: bool,
    /// Leave out routes and models
    #[arg(long)]
    pub no_map: bool,
    /// Print no report, unless with --json
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Scope {
    User,
    System,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum GateName {
    Maturity,
    Effective,
    Verified,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Rules {
    Standard,
    Classic,
}

impl Args {
    /// Refuses flags that contradict each other, and settles whom a folder after `--badge` is for.
    pub fn settle(&mut self, ui: &Ui) -> Result<(), Failure> {
        if ui.wants_json() && self.markdown_to_stdout() {
            return Err(Failure::input("--json and `--md -` cannot share stdout")
                .hint("name a file, as in `--md report.md`"));
        }
        if self.oracle && self.rules == Rules::Classic {
            return Err(Failure::input("harness-score has no classic table to compare with")
                .hint("drop either --oracle or `--rules classic`"));
        }
        if self.target.path.is_none()
            && let Some(badge) = &mut self.badge
        {
            self.target.path = badge.take_if(|path| path.is_dir());
        }
        Ok(())
    }

    /// Whether `--min-level` and `--badge` mean the verified level.
    pub fn gates_verified(&self) -> bool {
        self.gate.map_or(self.verify, |gate| gate == GateName::Verified)
    }

    pub fn limits(&self) -> Limits {
        use Confinement::{Landlock, Namespaces, Seatbelt};
        let mut all = [Namespaces, Landlock, Seatbelt, Confinement::None].into_iter();
        let confinement = all.find(|it| Some(it.name()) == self.sandbox.as_deref());
        Limits { confinement, seconds: self.timeout, is_quiet: self.quiet }
    }

    pub fn markdown_to_stdout(&self) -> bool {
        self.md.as_ref().is_some_and(|file| file == "-")
    }

    pub fn badge_file(&self) -> Option<Utf8PathBuf> {
        Some(match self.badge.as_ref()? {
            Some(folder) if folder.is_dir() => folder.join(BADGE_NAME),
            Some(file) => file.clone(),
            None => self.target.path.as_deref().unwrap_or(Utf8Path::new("")).join(BADGE_NAME),
        })
    }

    /// The settings file, overridden by the flags.
    pub fn score_config(&self, snapshot: &Snapshot) -> Result<Config, Failure> {
        let loaded = match &self.config {
            Some(file) => Config::parse(file.as_str(), &super::files::read(file, "--config")?),
            None => Config::load(snapshot),
        };
        let mut config = loaded.map_err(|error| {
            Failure::from(error).hint(
                "correct the file: it is one JSON object with any of `extends`, `rules`, `gate`, \
                 `scopes` and `extraRoots`; `baba scan --all` lists the checks",
            )
        })?;
        if let Some(scopes) = &self.scope {
            let (user, system) = (scopes.contains(&Scope::User), scopes.contains(&Scope::System));
            config.scopes = Scopes { user, system };
        }
        config.gate = match self.gate {
            Some(GateName::Maturity | GateName::Verified) => Gate::Maturity,
            Some(GateName::Effective) => Gate::Effective,
            None => config.gate,
        };
        config.rubric = match self.rules {
            Rules::Standard => Rubric::Standard,
            Rules::Classic => Rubric::Classic,
        };
        Ok(config)
    }
}

pub fn user_folders() -> Result<UserFolders, Failure> {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
    let home = home.ok_or_else(|| {
        Failure::input("the `user` scope needs a home folder, and none is known").hint("set HOME")
    })?;
    let config = std::env::var("XDG_CONFIG_HOME").ok().filter(|folder| !folder.is_empty());
    Ok(UserFolders { config: config.map_or_else(|| home.join(".config"), Into::into), home })
}
