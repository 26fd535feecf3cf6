//! Runs the tests, and tells what the agent broke from what was broken before.

use std::time::Duration;

use baba_graph::Graph;
use baba_graph::query::{self, ImpactOptions, Page};
use baba_harness::{Depth, Survey};
use baba_repo::failures;
use baba_sandbox::{Ending, Job, Ran};
use baba_tools::agent::describe;

use super::{Check, Verdict};
use crate::agent::{Agent, Halt};
use crate::site::Site;

const SECONDS: u64 = 1200;
const MOST_NAMED: usize = 20;

impl Agent<'_> {
    /// The affected tests first, since they answer soonest. The user's own check stands alone.
    pub(super) fn test_commands(&self) -> Result<Vec<String>, Halt> {
        let Some(whole) = self.test_command() else { return Ok(Vec::new()) };
        let mut commands = Vec::new();
        let snapshot = self.site.plot.host().walk(self.site.plot.root())?;
        let changes = query::changes(&snapshot, Some(&self.state().report.base))?;
        if self.options.check.is_none() && !changes.is_empty() {
            self.events.busy("Finding the affected tests");
            let profile =
                Survey::of(&snapshot, &self.site.bench.workspace.settings, Depth::Stack).profile;
            let graph = Graph::open(&snapshot, self.site.toolbox.served().index());
            let impact = query::impact(
                &graph,
                &profile,
                &changes,
                ImpactOptions { depth: Some(0), page: Page { limit: 1, offset: 0 } },
            );
            let narrow =
                impact.commands.into_iter().filter(|command| command.whole_because.is_none());
            commands.extend(narrow.filter_map(|command| command.run).filter(|run| run != whole));
        }
        commands.push(whole.to_owned());
        Ok(commands)
    }

    pub(super) fn test(&mut self, command: &str, tree: &str) -> Result<Check, Halt> {
        let name = self.events.mask_command(command);
        self.events.busy(format!("Checking: {name}"));
        let ran = self.run_check(self.site, command)?;
        if ran.ending == Ending::Exit(0) {
            return Ok(Check { name, verdict: Verdict::Passed, output: String::new() });
        }
        let now = describe(&ran);
        let new = match self.options.check {
            Some(_) => Some(Vec::new()),
            // Two runs that were both cut short show nothing about each other.
            None if ran.ending == Ending::Timeout => Some(Vec::new()),
            None if self
                .site
                .git()
                .ask(&["rev-parse", &format!("{}^{{tree}}", self.state().report.base)])?
                == tree =>
            {
                None
            }
            None => {
                let before = self.on_base(command)?;
                let anywhere =
                    |text: &str, site: &Site<'_>| text.replace(site.plot.dir().as_str(), "");
                let base_site = self.base_site.as_ref().unwrap_or(self.site);
                match before.ending {
                    Ending::Exit(0) | Ending::Timeout => Some(Vec::new()),
                    _ => failures::new_ones(
                        &anywhere(&describe(&before), base_site),
                        &anywhere(&now, self.site),
                    ),
                }
            }
        };
        let named: Vec<_> = new.iter().flatten().take(MOST_NAMED).map(String::as_str).collect();
        let note = if named.is_empty() {
            String::new()
        } else {
            format!("\nThe base commit has failures too. Yours are: {}", named.join("; "))
        };
        let verdict = if new.is_some() { Verdict::Failed } else { Verdict::FailedBefore };
        Ok(Check { name, verdict, output: self.fit(self.events.mask(&(now + &note))) })
    }

    fn on_base(&mut self, command: &str) -> Result<Ran, Halt> {
        self.events.busy("Checking the base commit");
        let base = self.state().report.base.clone();
        if self.base_site.is_none() {
            let plot = self.site.plot.host().plot(&self.state().report.base_name(), None, &base)?;
            self.base_site = Some(Site::on(plot, self.site.setup.clone())?);
        }
        let site = self.base_site.as_ref().unwrap_or(self.site);
        site.set_up(&base, self.events)?;
        self.run_check(site, command)
    }

    fn run_check(&self, site: &Site<'_>, command: &str) -> Result<Ran, Halt> {
        let limit = Duration::from_secs(self.options.check_seconds.unwrap_or(SECONDS));
        let ran = site.bench.run(&Job { variables: &[("CI", "1")], ..Job::new(command, limit) })?;
        self.unless_cancelled()?;
        Ok(ran)
    }
}
