//! `run_shell`.

use std::time::Duration;

use baba_sandbox::{Ending, Job, Ran};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::Leniency;
use crate::tool::{Call, Effect};
use crate::{Served, ToolError};

const SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 1800;

#[derive(Deserialize, JsonSchema)]
pub struct RunShell {
    pub command: String,
    /// Default 120
    timeout_seconds: Option<u64>,
}

impl Call for RunShell {
    const NAME: &str = "run_shell";
    const DESCRIPTION: &str = "Run a command in a new shell at the root. \
                               All that it starts ends with it.";
    const EFFECT: Effect = Effect::Runs;
    const LENIENCY: Leniency = Leniency {
        aliases: &[("cmd", "command"), ("timeout", "timeout_seconds")],
        harmless: &[("description", None)],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let seconds = self.timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(SECONDS);
        let job = Job::new(&self.command, Duration::from_secs(seconds.min(MAX_SECONDS)));
        let ran = served.bench()?.run(&job)?;
        match ran.ending {
            Ending::Exit(0) => Ok(describe(&ran)),
            _ => Err(ToolError::new(describe(&ran))),
        }
    }
}

/// What a command printed, without colours, and how it ended.
pub fn describe(ran: &Ran) -> String {
    // Without colours, a control character may be what the model is looking for.
    let is_coloured = ran.output.contains('\x1b');
    let plain = is_coloured.then(|| baba_repo::text::without_escapes(&ran.output));
    let output = plain.as_deref().unwrap_or(&ran.output);
    let ending = match ran.ending {
        Ending::Exit(code) => format!("exit {code}"),
        Ending::Signal(signal) => format!("ended by signal {signal}"),
        Ending::Timeout => format!("timed out after {} s, and was killed", ran.duration.as_secs()),
        Ending::Cancelled => "cancelled by the user".to_owned(),
    };
    match output.trim_end() {
        "" => format!("[{ending}]"),
        output => format!("{output}\n[{ending}]"),
    }
}
