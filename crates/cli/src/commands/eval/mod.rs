//! `baba eval`: whether the harness helps.

mod args;
mod html;
mod table;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_agent::{Options, Setup};
use baba_campaign::eval::{
    self, Arm, Harness, Lab, Mining, RESULTS, Solver, TASKS, Tally, Task, Trial,
};
use baba_harness::Workspace;
use baba_repo::Home;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use self::args::Command;
use self::args::{Testing, Trying, Vary};
use super::run::{self, Sandbox, cost, failure};
use crate::failure::Failure;
use crate::findings::counted;
use crate::ui::{Ui, plain};
use crate::{Global, Outcome, output};

const PAGE: &str = "eval/compare.html";

struct Context<'a> {
    workspace: Workspace,
    home: Home,
    cancel: Arc<AtomicBool>,
    tell: &'a (dyn Fn(&str) + Sync),
    global: &'a Global,
    ui: &'a Ui,
}

pub fn run(command: &Command, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let context = Context {
        workspace: crate::target::workspace(ui)?,
        home: Home::from_env()
            .ok_or_else(|| Failure::input("there is no home folder").hint("set HOME"))?,
        cancel: run::cancellation()?,
        tell: &|line| ui.note(&plain(line.replace('\n', " "))),
        global,
        ui,
    };
    match command {
        Command::Mine(args) => context.mine(args),
        Command::Run(args) => context.run(args),
        Command::Compare(args) => context.compare(args),
        Command::Export(args) => context.export(args),
    }
}

impl Context<'_> {
    fn root(&self) -> &Utf8Path {
        &self.workspace.place.root
    }

    fn lab(&self, testing: &Testing) -> Lab<'_> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Lab {
            workspace: &self.workspace,
            home: &self.home,
            sandbox: None,
            setup: None,
            test: testing.test.clone(),
            test_limit: Duration::from_secs(testing.test_timeout),
            repositories: testing.repos.clone(),
            tasks_file: None,
            jobs: testing.jobs.map_or(cores.min(4), usize::from),
            cancel: &self.cancel,
            tell: self.tell,
        }
    }

    fn say(&self, document: &impl Serialize, text: &str) -> Result<(), Failure> {
        Ok(if self.ui.wants_json() { self.ui.json(document) } else { self.ui.print(&plain(text)) }?)
    }

    fn mine(&self, args: &args::Mine) -> Result<Outcome, Failure> {
        let lab = Lab {
            sandbox: args.sandbox.and_then(Sandbox::wanted),
            setup: run::setup(&args.setup),
            ..self.lab(&args.testing)
        };
        let mining = Mining {
            revisions: args.revisions.clone(),
            wanted: args.limit,
            max_commits: args.max_commits,
        };
        let mined = eval::mine(&lab, &mining).map_err(failure)?;
        if mined.is_shallow {
            self.ui.warn("this clone is shallow; `git fetch --unshallow` gets the older commits");
        }
        let next = match (mined.tasks, mined.rejected.is_empty()) {
            (0, true) => "None of them changes both code and a test file.",
            (0, false) => {
                "If their tests could not run, install the dependencies, or give --setup or --test."
            }
            _ => {
                "Each task's text is a commit message: read them, and reword those that say too\nlittle or too much. Then: baba eval compare --vary harness --model NAME"
            }
        };
        let (tasks, commits) = (counted(mined.tasks, "task"), counted(mined.commits, "commit"));
        self.say(
            &mined,
            &format!(
                "{TASKS} has {tasks}, {} of them new, from a look at {commits}.\n{next}\n",
                mined.new
            ),
        )?;
        Ok(if mined.is_cancelled { Outcome::Failed } else { Outcome::Fine })
    }

    /// The file's real path, and its tasks.
    fn tasks(&self, file: Option<&Utf8PathBuf>) -> Result<(Utf8PathBuf, Vec<Task>), Failure> {
        let file = file.cloned().unwrap_or_else(|| self.root().join(TASKS));
        let none = |cause: &str| {
            Failure::input(format!("{file} {cause}")).hint("`baba eval mine` makes a task set")
        };
        let real = file.canonicalize_utf8().map_err(|_| none("is not there"))?;
        let tasks = eval::tasks(&file).map_err(failure)?;
        if tasks.is_empty() { Err(none("holds no task")) } else { Ok((real, tasks)) }
    }

    fn arm(&self, trying: &Trying) -> Arm {
        Arm {
            name: None,
            solver: Solver::named(&trying.agent),
            harness: trying.harness.into(),
            options: trying
                .flags
                .options(self.global)
                .or(Options::of(&self.workspace.user.agent, &self.home)),
            seconds: trying.timeout,
        }
    }

    fn trial(
        &self,
        file: Option<&Utf8PathBuf>,
        trying: &Trying,
        arms: &[Arm],
        grades: bool,
    ) -> Result<(Vec<Task>, eval::Outcome), Failure> {
        let (file, mut tasks) = self.tasks(file)?;
        if let Some(count) = trying.subset {
            tasks = eval::subset(tasks, count, trying.seed);
        }
        for arm in arms {
            if arm.options.review && arm.solver != Solver::Ours {
                return Err(
                    Failure::input("only our own agent has a reviewer").hint("leave out --agent")
                );
            } else if !matches!(arm.solver, Solver::Command(_)) {
                arm.options.choice().map_err(failure)?;
            }
        }
        let Options { sandbox, setup, .. } = trying.flags.options(self.global);
        if sandbox == Some(baba_agent::Confinement::None) {
            self.ui.warn(
                "with no confinement, an agent can read the true changes, and change your files",
            );
        }
        let lab = Lab { sandbox, setup, tasks_file: Some(file), ..self.lab(&trying.testing) };
        let trial = Trial {
            tasks: &tasks,
            arms,
            attempts: trying.attempts,
            max_cost: trying.max_total_cost,
            grades,
        };
        let outcome = eval::run(&lab, &trial).map_err(failure)?;
        if outcome.arms.iter().any(|arm| arm.cost.is_none() && arm.total > 0) {
            self.ui.warn(
                "no cost is known for these attempts, so --max-total-cost does not hold them",
            );
        }
        let remaining: usize = outcome.arms.iter().map(|arm| arm.remaining).sum();
        if remaining > 0 {
            let why = outcome.stopped.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
            self.ui.warn(&format!(
                "no result yet for {}{why}; the same command goes on",
                counted(remaining, "attempt")
            ));
        }
        Ok((tasks, outcome))
    }

    fn run(&self, args: &args::Run) -> Result<Outcome, Failure> {
        #[derive(Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            tally: &'a Tally,
            stopped: &'a Option<String>,
        }
        let arm = Arm { name: args.arm.clone(), ..self.arm(&args.trying) };
        let (tasks, outcome) =
            self.trial(args.file.as_ref(), &args.trying, &[arm], !args.no_grade)?;
        let tally = &outcome.arms[0];
        if let Some(file) = &args.predictions {
            output::write(
                file,
                &eval::predictions(self.root(), &tally.arm, &tasks).map_err(failure)?,
            )?;
        }
        let graded = if args.no_grade {
            "not graded".into()
        } else {
            format!("{} of {} passed", tally.passed, tally.total)
        };
        let text = format!(
            "{}: {graded}, {}\nEach attempt is in {RESULTS}.\n",
            tally.arm,
            cost(tally.cost)
        );
        self.say(&Document { tally, stopped: &outcome.stopped }, &text)?;
        Ok(if tally.remaining == 0 { Outcome::Fine } else { Outcome::Failed })
    }

    /// The baseline first.
    fn pair(&self, trying: &Trying, vary: &Vary) -> [Arm; 2] {
        let (mut first, mut second) = (self.arm(trying), self.arm(trying));
        match vary {
            Vary::Harness => first.harness = Harness::None,
            Vary::Review => (first.options.review, second.options.review) = (false, true),
            // The price that was given is the first model's.
            Vary::Model(name) => {
                (second.options.model, second.options.price) = (Some(name.clone()), None)
            }
            Vary::Agent(name) => second.solver = Solver::named(name),
        }
        [first, second]
    }

    fn compare(&self, args: &args::Compare) -> Result<Outcome, Failure> {
        let (mut names, mut tried, mut is_whole) = (args.arms.clone(), None, true);
        if let Some(vary) = &args.vary {
            if matches!(vary, Vary::Harness)
                && matches!(args.trying.harness, args::HarnessName::Current)
                && !eval::has_harness(self.root())
            {
                return Err(Failure::input(
                    "this repository has no guides, skills or hooks to measure",
                )
                .hint("`baba fix` writes some"));
            }
            let (tasks, outcome) = self.trial(
                args.tasks.as_ref(),
                &args.trying,
                &self.pair(&args.trying, vary),
                true,
            )?;
            is_whole = outcome.arms.iter().all(|arm| arm.remaining == 0);
            (names, tried) =
                (outcome.arms.into_iter().map(|tally| tally.arm).collect(), Some(tasks));
        }
        let results = eval::results(&self.root().join(RESULTS)).map_err(failure)?;
        let is_wanted =
            |id: &str| tried.as_ref().is_none_or(|tasks| tasks.iter().any(|task| task.id == id));
        let comparison = eval::compare(&results, &names, is_wanted).map_err(failure)?;
        let page = match &args.html {
            Some(file) => file.clone(),
            None => baba_campaign::own_file(self.root(), PAGE).map_err(failure)?,
        };
        output::write(&page, &html::page(&comparison))?;
        match self.ui.wants_json() {
            true => self.ui.json(&comparison)?,
            false => self.ui.print(&table::page(
                &comparison,
                args.html.as_ref().map_or(PAGE, |file| file.as_str()),
            ))?,
        }
        Ok(if is_whole { Outcome::Fine } else { Outcome::Failed })
    }

    fn export(&self, args: &args::Export) -> Result<Outcome, Failure> {
        let lab = Lab { setup: args.setup.clone().map(Setup::Command), ..self.lab(&args.testing) };
        let tasks = self.tasks(args.tasks.as_ref())?.1;
        let exported =
            eval::export(&lab, &tasks, args.harness.into(), args.image.as_deref(), &args.folder)
                .map_err(failure)?;
        exported
            .skipped
            .iter()
            .for_each(|it| self.ui.warn(&format!("{} is left out: {}", it.task, it.reason)));
        self.say(
            &exported,
            &format!("Wrote {} to {}.\n", counted(exported.tasks, "task"), args.folder),
        )?;
        Ok(if exported.tasks > 0 { Outcome::Fine } else { Outcome::Failed })
    }
}
