//! Users' scripts, in Claude Code's protocol.

mod config;
mod protocol;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_sandbox::{Ending, Job};

use self::config::Hook;
pub(crate) use self::protocol::{Moment, Said};
use crate::agent::{Agent, Halt};
use crate::event::Events;
use crate::site::Site;
use crate::store::Log;

const LIMIT: Duration = Duration::from_secs(60);
/// The user is waiting to get the terminal back.
const END_LIMIT: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(crate) struct Hooks {
    hooks: Vec<Hook>,
    /// Why some will never run.
    pub passed_over: Vec<String>,
    pub asks_nothing: bool,
}

impl Hooks {
    /// A hook that fails is reported, and holds nothing up.
    pub fn fire(
        &self,
        moment: &Moment<'_>,
        site: &Site<'_>,
        log: &Log,
        events: &Events<'_>,
    ) -> Said {
        let mut said = Said::default();
        let is_end = matches!(moment, Moment::End(_));
        // The run's own flag is already up when Ctrl-C is what ends it.
        let never = AtomicBool::new(false);
        let cancel = if is_end { &never } else { &*site.plot.host().cancel };
        let root = site.plot.root();
        for hook in self.hooks.iter().filter(|hook| hook.hears(moment)) {
            let payload = moment
                .payload(&log.state.report.id, &log.transcript(), root, self.asks_nothing)
                .to_string();
            let limit = hook.timeout.unwrap_or(if is_end { END_LIMIT } else { LIMIT });
            let variables = [("CLAUDE_PROJECT_DIR", root.as_str())];
            let job = Job {
                stdin: Some(payload.as_bytes()),
                variables: &variables,
                split_stderr: true,
                ..Job::new(&hook.command, limit)
            };
            let ran = match hook.is_users_own {
                true => {
                    baba_sandbox::run_on_host(&job, root, cancel).map_err(|error| error.to_string())
                }
                false => site.bench.run_until(&job, cancel).map_err(|error| error.to_string()),
            };
            let fault = match ran {
                Ok(ran) if ran.ending == Ending::Cancelled => break,
                Ok(ran) => said.read(moment, &ran, hook.is_users_own).err(),
                Err(cause) => Some(cause),
            };
            if let Some(fault) = fault {
                events.notice(format!(
                    "the {} hook `{}` failed: {fault}",
                    moment.name(),
                    events.mask_command(&hook.command)
                ));
            }
        }
        said.notices.drain(..).for_each(|notice| events.notice(notice));
        said
    }
}

impl Agent<'_> {
    pub fn hook(&self, moment: &Moment<'_>) -> Result<Said, Halt> {
        let said = self.hooks.fire(moment, self.site, self.log, self.events);
        // A hook that was cut short has allowed nothing.
        if !matches!(moment, Moment::AfterTool { .. }) {
            self.unless_cancelled()?;
        }
        match &said.stop {
            Some(reason) => {
                Err(Halt::Failed(format!("a {} hook stopped the run: {reason}", moment.name())))
            }
            None => Ok(said),
        }
    }
}
