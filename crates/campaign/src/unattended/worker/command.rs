//! The user's own worker. It needs their keys and network, so it gets a worktree and no sandbox of ours.

use std::time::Duration;

use baba_agent::{Options, Person};
use baba_board::clip;
use baba_sandbox::Job;

use super::printed::Printed;
use super::{Assignment, Effort, Ending, Worker};
use crate::unattended::faults::{Fault, Kind};
use crate::{Error, Spent, outside};

const CLAUDE: &str = r#"claude --print --output-format json --permission-mode acceptEdits --max-budget-usd {max_cost} --settings '{"sandbox":{"enabled":true,"autoAllowBashIfSandboxed":true}}'"#;
const CODEX: &str = "codex exec --sandbox workspace-write --json";
/// How the names begin of the variables that are the loop's own, or that lead to the checkout.
const WITHHELD: [&str; 9] = [
    "BABA_TELEGRAM_",
    "BABA_WEBHOOK_",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "PWD",
    "OLDPWD",
    "CLAUDECODE",
];
/// The loop's own clock ends it sooner.
const NO_LIMIT: Duration = Duration::from_secs(31 * 86_400);

pub(super) fn template(given: &str, options: &Options) -> String {
    let model = if options.model.is_some() { " --model {model}" } else { "" };
    match given.trim() {
        "claude" => format!("{CLAUDE}{model}"),
        "codex" => format!("{CODEX}{model} -"),
        _ => given.to_owned(),
    }
}

impl Worker {
    pub(super) fn run_command(
        &self,
        template: &str,
        assignment: &Assignment,
        person: &dyn Person,
    ) -> Result<Effort, Error> {
        let Assignment { shift, prompt, money, spent, .. } = assignment;
        let stage = self.yard.stage(shift, person)?;
        let left = self.options.limits().cost.min(*money) - spent.cost.unwrap_or(0.0);
        let options = Options {
            max_cost: Some((left * 100.0).ceil().max(1.0) / 100.0),
            ..self.options.clone()
        };
        let (command, own) = outside::command(template, prompt, &options, stage.temp())?;
        let mut variables = outside::environment();
        variables.retain(|(name, _)| {
            !stage.sets(name) && !WITHHELD.iter().any(|start| name.starts_with(start))
        });
        variables.extend(own);
        variables.push(("BABA_AGENT".into(), "loop".into()));
        // The stage's own folders first, and then all of the user's.
        let command = format!("PATH=\"$PATH:$BABA_USER_PATH\"\n{command}");
        variables.push(("BABA_USER_PATH".into(), std::env::var("PATH").unwrap_or_default()));
        let pairs: Vec<_> = variables.iter().map(|(name, value)| (&**name, &**value)).collect();
        let job = Job {
            network: true,
            stdin: Some(prompt.as_bytes()),
            variables: &pairs,
            ..Job::new(&command, NO_LIMIT)
        };
        let ran = stage.run(&job)?;

        let mask = |text: &str| baba_gates::mask_prose(&outside::mask(text, &variables));
        let printed = Printed::of(&ran.output);
        let mut own = Spent::reported(stage.temp()).unwrap_or(printed.spent);
        let price = self.options.choice().ok().and_then(|choice| choice.price);
        own.cost = own.cost.or(price.zip(own.tokens).map(|(price, tokens)| price.cost(&tokens)));
        let said: Vec<_> = printed.said.iter().map(|text| mask(text)).collect();
        let last = mask(printed.error.as_ref().or(printed.said.last()).map_or("", String::as_str));
        let last = last_lines(&last);

        let start = stage.git().ask(&["rev-parse", &format!("{}^{{tree}}", shift.start)])?;
        let is_idle = stage.git().content()? == start;
        let exit = match ran.ending {
            baba_sandbox::Ending::Exit(0) if printed.error.is_none() => None,
            baba_sandbox::Ending::Exit(code) => Some(format!("exit {code}")),
            _ => Some("a signal ended it".to_owned()),
        };
        let cause = [exit.as_deref().unwrap_or_default(), &clip(&last, 300)].join(": ");
        let cause = cause.trim_matches([':', ' ']).to_owned();
        let ending = match (exit, Kind::of(&last)) {
            _ if ran.ending == baba_sandbox::Ending::Cancelled => Ending::Cancelled,
            // Some say that they are out of quota, and exit as if all were well.
            (None, kind @ Kind::Quota(_))
                if is_idle && last.len() < 200 && last.lines().count() == 1 =>
            {
                Ending::Fault(Fault { cause, kind })
            }
            (None, _) => Ending::Finished,
            _ if printed.is_at_limit
                && own.cost.is_some_and(|cost| cost + spent.cost.unwrap_or(0.0) >= *money) =>
            {
                Ending::OutOfMoney
            }
            (_, kind)
                if printed.is_at_limit
                    || kind == Kind::Other && (!is_idle || last.contains("BLOCKED:")) =>
            {
                Ending::Unfinished(format!("the worker gave up ({cause})"))
            }
            (_, kind) => Ending::Fault(Fault { cause, kind }),
        };
        Ok(Effort { ending, spent: spent.and(own), said })
    }
}

/// Earlier lines are the work itself, and may speak of any error.
fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join("\n")
}
