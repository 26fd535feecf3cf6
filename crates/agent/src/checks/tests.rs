//! Runs the tests, and tells what the agent broke from what was broken before.

use std::time::Duration;

use baba_graph::query::{self, ImpactOptions, Page};
use baba_graph::{Graph, Language};
use baba_harness::{Depth, Survey};
use baba_repo::failures;
use baba_repo::{Role, tally};
use baba_sandbox::{Ending, Job, Ran};
use baba_tools::agent::describe;

use super::{Check, Verdict};
use crate::agent::{Agent, Halt};
use crate::site::Site;

const SECONDS: u64 = 1200;
const SWITCHED_OFF: &str =
    "It runs no test now, and did on the base commit. Put back what it calls.";
/// Without the second, one module that cannot be imported would hide every other failure.
pub const VARIABLES: [(&str, &str); 2] =
    [("CI", "1"), ("PYTEST_ADDOPTS", "--continue-on-collection-errors")];
const MOST_NAMED: usize = 20;

impl Agent<'_> {
    /// The affected tests first, since they answer soonest. The user's own check stands alone.
    pub(super) fn test_commands(&self) -> Result<Vec<String>, Halt> {
        let Some(whole) = self.test_command() else { return Ok(Vec::new()) };
        let mut commands = Vec::new();
        let snapshot = self.site.plot.host().walk(self.site.plot.root())?;
        let narrows = self.options.check.is_none() && self.site.bench.is_worktree();
        let base = Some(&*self.state().report.base);
        let changes = if narrows { query::changes(&snapshot, base)? } else { Vec::new() };
        if !changes.is_empty() {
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
        let now = describe(&ran);
        if ran.ending == Ending::Exit(0) {
            let (verdict, output) = match self.is_switched_off(command, &now, tree)? {
                true => (Verdict::Failed, SWITCHED_OFF.to_owned()),
                false => (Verdict::Passed, String::new()),
            };
            return Ok(Check { name, verdict, output });
        }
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
        let verdict = match new {
            Some(_) => Verdict::Failed,
            None if matches!(ran.ending, Ending::Exit(126 | 127))
                || now.contains(": No module named pytest") =>
            {
                Verdict::Untried
            }
            None => Verdict::FailedBefore,
        };
        Ok(Check { name, verdict, output: self.fit(self.events.mask(&(now + &note))) })
    }

    /// Whether the command passes only because a script or a setting now has it run no test.
    fn is_switched_off(&mut self, command: &str, output: &str, tree: &str) -> Result<bool, Halt> {
        if self.options.check.is_some() || tally::passed(output) > Some(0) {
            return Ok(false);
        }
        let changed = self.site.git().differing(&self.state().report.base, tree)?;
        let may_steer = |file: &String| {
            Role::of(file) == Role::Source
                && (Language::of_file(file).is_none() || file.contains("config"))
                && !file.ends_with(".md")
        };
        Ok(changed.iter().any(may_steer)
            && tally::passed(&describe(&self.on_base(command)?)).is_some())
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
        let ran = site.bench.run(&Job { variables: &VARIABLES, ..Job::new(command, limit) })?;
        self.unless_cancelled()?;
        Ok(ran)
    }
}
