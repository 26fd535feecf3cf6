//! `baba hook`: installs the hooks, and answers them.

mod answer;
mod install;

pub use self::answer::Invocation;
use crate::failure::Failure;
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(clap::Args)]
#[command(override_usage = "baba hook <COMMAND>\n       baba hook <CLIENT> [--event <NAME>]")]
#[command(
    after_help = "The installed hooks run `baba hook CLIENT`, where CLIENT is claude, cursor, gemini, \
    codex or copilot. It speaks that client's protocol on stdin and stdout, and always exits 0."
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add our hooks to each coding agent's settings, and a pre-commit check
    Install(install::Args),
    /// Take them out again, keeping everything else
    Uninstall(install::Args),
    #[command(external_subcommand)]
    Unknown(Vec<String>),
}

pub fn run(args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    match args.action {
        Action::Install(args) => install::install(&args, global, ui),
        Action::Uninstall(args) => install::uninstall(&args, global, ui),
        Action::Unknown(words) if words.iter().any(|word| matches!(&**word, "-h" | "--help")) => {
            let mut command = <Args as clap::Args>::augment_args(clap::Command::new("baba hook"));
            ui.print(&command.render_help().to_string())?;
            Ok(Outcome::Fine)
        }
        // Exit 2 from a line that a newer release installed would block that client's every call.
        Action::Unknown(words) => {
            Err(Failure::refusal(format!("`{}` is not a client that has hooks", words[0]))
                .hint("use install, uninstall, claude, cursor, gemini, codex or copilot"))
        }
    }
}
