//! What a shell script would do, read without running it.

mod activity;
mod calls;
mod failure;
mod lex;

pub use self::activity::{Activity, activity};
pub use self::calls::{Call, calls, job_of_name};
pub use self::failure::Shell;

/// How far scripts that call scripts are followed.
const MAX_DEPTH: usize = 5;
const SHELLS: &str = "sh bash zsh dash source .";

fn is_shell_script(file: &str, text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(line) => line.split([' ', '/']).any(|word| word != "." && crate::lists(SHELLS, word)),
        None => matches!(baba_repo::path::extension(file), "sh" | "bash" | ""),
    }
}
