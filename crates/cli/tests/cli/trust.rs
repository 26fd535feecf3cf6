//! What holds for every command: limits, awkward places, and a repository that means harm.
#![cfg(target_os = "linux")]

mod hostile;
mod limits;
mod places;

use crate::project::{Project, Run, run};

const MANIFEST: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);

impl Project {
    fn under(&self, limit: &str, args: &[&str]) -> Run {
        let script = format!(r#"{limit}; exec "$0" "$@""#);
        let mut command = self.command("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_baba")]).args(args);
        run(command.env("RAYON_NUM_THREADS", "2"))
    }

    /// As on a full disk, files can be made but not written to. It needs no mount.
    pub fn without_room(&self, args: &[&str]) -> Run {
        self.under("trap '' XFSZ; ulimit -f 0", args)
    }
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}
