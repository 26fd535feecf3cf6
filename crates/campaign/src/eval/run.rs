//! Tries each task in each arm, several at once, within a total cost.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use baba_agent::at;
use serde::Serialize;

use super::copy::Copy;
use super::grade::Grader;
use super::solver::{self, Solution};
use super::{Arm, Attempt, Lab, RESULTS, Task, lock, results};
use crate::{Error, lines};

const MAX_FAULTS_IN_A_ROW: u32 = 3;

pub struct Trial<'a> {
    pub tasks: &'a [Task],
    pub arms: &'a [Arm],
    /// For each task in each arm.
    pub attempts: u32,
    /// In dollars, with what these arms have spent before.
    pub max_cost: f64,
    pub grades: bool,
}

#[derive(Serialize)]
pub struct Outcome {
    pub arms: Vec<Tally>,
    /// Why some attempts were not made.
    pub stopped: Option<String>,
}

/// With the attempts of earlier runs.
#[derive(Serialize)]
pub struct Tally {
    pub arm: String,
    /// The graded attempts.
    pub total: usize,
    pub passed: usize,
    /// Those that the same command would make again.
    pub remaining: usize,
    pub cost: Option<f64>,
}

struct Named<'a> {
    arm: &'a Arm,
    name: String,
    settings: String,
    _lock: File,
}

#[derive(Clone, Copy)]
struct Slot<'a> {
    arm: &'a Named<'a>,
    task: &'a Task,
    number: u32,
}

struct Queue<'a> {
    waiting: VecDeque<Slot<'a>>,
    /// The limits of the attempts that are under way.
    reserved: Vec<f64>,
    spent: f64,
    faults_in_a_row: u32,
    stopped: Option<String>,
}

pub fn run(lab: &Lab<'_>, trial: &Trial<'_>) -> Result<Outcome, Error> {
    let file = lines::own_file(lab.root(), RESULTS)?;
    let earlier = results(&file)?;
    let arms = trial
        .arms
        .iter()
        .map(|arm| Named::new(lab, arm, &earlier))
        .collect::<Result<Vec<_>, _>>()?;
    for task in trial.tasks {
        lab.setup_of(task)?;
    }
    // Task by task, so that a run that is cut short still has pairs.
    let of_task = |(number, task)| arms.iter().map(move |arm| Slot { arm, task, number });
    let rounds =
        (1..=trial.attempts).flat_map(|number| trial.tasks.iter().map(move |task| (number, task)));
    let slots: Vec<_> = rounds.flat_map(of_task).collect();
    let done = settled(&earlier, trial);
    let queue = Mutex::new(Queue {
        waiting: slots.iter().copied().filter(|slot| !done.contains_key(&slot.key())).collect(),
        reserved: Vec::new(),
        spent: arms.iter().filter_map(|arm| arm.cost(&earlier)).sum(),
        faults_in_a_row: 0,
        stopped: None,
    });
    let changed = Condvar::new();
    let outcome = lab.in_parallel(|| {
        while let Some(slot) = next(&queue, &changed, trial) {
            let made = slot.attempt(lab, trial).and_then(|(attempt, is_fault)| {
                lines::append(&file, &attempt)?;
                (lab.tell)(&told(&attempt));
                if lab.is_cancelled() {
                    Err(Error::Cancelled)
                } else {
                    Ok((attempt.cost, is_fault))
                }
            });
            lock(&queue).settle(slot, &made);
            changed.notify_all();
            made?;
        }
        Ok(())
    });
    outcome.or_else(|error| if matches!(error, Error::Cancelled) { Ok(()) } else { Err(error) })?;

    let all = results(&file)?;
    let done = settled(&all, trial);
    let tally = |arm: &Named<'_>| {
        let own: Vec<_> = slots
            .iter()
            .filter(|slot| slot.arm.name == arm.name)
            .map(|slot| done.get(&slot.key()))
            .collect();
        let graded = || own.iter().flatten().filter_map(|attempt| attempt.pass);
        Tally {
            arm: arm.name.clone(),
            total: graded().count(),
            passed: graded().filter(|pass| *pass).count(),
            remaining: own.iter().filter(|attempt| attempt.is_none()).count(),
            cost: arm.cost(&all),
        }
    };
    Ok(Outcome { arms: arms.iter().map(tally).collect(), stopped: lock(&queue).stopped.take() })
}

type Key = (String, String, String, u32);

fn settled<'a>(all: &'a [Attempt], trial: &Trial<'_>) -> BTreeMap<Key, &'a Attempt> {
    let done = all.iter().filter(|it| it.pass.is_some() || !trial.grades && it.status.is_some());
    done.map(|it| ((it.arm.clone(), it.task.clone(), it.task_digest.clone(), it.attempt), it))
        .collect()
}

/// An attempt starts only with its whole limit in reserve: a lower one would be unfair to it.
fn next<'a>(queue: &Mutex<Queue<'a>>, changed: &Condvar, trial: &Trial<'_>) -> Option<Slot<'a>> {
    let mut now = lock(queue);
    loop {
        let limit = now.waiting.front().filter(|_| now.stopped.is_none())?.limit();
        if now.spent + now.reserved.iter().sum::<f64>() + limit <= trial.max_cost + 1e-9 {
            now.reserved.push(limit);
            return now.waiting.pop_front();
        } else if now.reserved.is_empty() {
            let total = trial.max_cost;
            now.stopped = Some(format!(
                "another attempt at up to ${limit} could pass ${total}; raise --max-total-cost, or lower --max-cost"
            ));
        } else {
            now = changed.wait(now).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Queue<'_> {
    fn settle(&mut self, slot: Slot<'_>, made: &Result<(Option<f64>, bool), Error>) {
        if let Some(at) = self.reserved.iter().position(|limit| *limit == slot.limit()) {
            self.reserved.remove(at);
        }
        match made {
            Ok((cost, is_fault)) => {
                self.spent += cost.unwrap_or(0.0);
                self.faults_in_a_row = if *is_fault { self.faults_in_a_row + 1 } else { 0 };
                if self.faults_in_a_row >= MAX_FAULTS_IN_A_ROW {
                    self.stopped = Some("the agent broke off three times in a row".into());
                }
            }
            Err(error) => self.stopped = Some(error.to_string()),
        }
    }
}

fn told(attempt: &Attempt) -> String {
    let mark = attempt.pass.map_or('-', |pass| if pass { '✓' } else { '✗' });
    let reason = attempt.reason.as_ref().map(|reason| format!(": {reason}"));
    format!("{mark} {} in {}{}", attempt.task, attempt.arm, reason.unwrap_or_default())
}

impl<'a> Named<'a> {
    fn new(lab: &Lab<'_>, arm: &'a Arm, earlier: &[Attempt]) -> Result<Self, Error> {
        let settings = arm.settings(lab)?;
        let name = arm.name(&settings);
        if earlier.iter().any(|it| it.arm == name && it.settings_digest != settings) {
            let cause = format!("{RESULTS} has the arm {name} with other flags or another harness");
            return Err(Error::new(cause, "give this one another name with --arm"));
        }
        let dir = lab.home.state.join("arms");
        let file = dir.join(super::digest(&(lab.root(), &name)));
        let lock = baba_repo::home::create_private(&dir)
            .and_then(|()| File::create(&file))
            .map_err(at(&file))?;
        lock.try_lock().map_err(|_| {
            Error::new(
                format!("the arm {name} is being run already"),
                "wait for that, or vary something",
            )
        })?;
        Ok(Self { arm, name, settings, _lock: lock })
    }

    fn cost(&self, all: &[Attempt]) -> Option<f64> {
        all.iter().filter(|it| it.arm == self.name).filter_map(|it| it.cost).reduce(|a, b| a + b)
    }
}

impl Slot<'_> {
    fn key(&self) -> Key {
        (self.arm.name.clone(), self.task.id.clone(), self.task.digest(), self.number)
    }

    fn limit(&self) -> f64 {
        self.arm.arm.options.limits().cost
    }

    /// Also whether the agent broke off, for a cause that is not its own.
    fn attempt(&self, lab: &Lab<'_>, trial: &Trial<'_>) -> Result<(Attempt, bool), Error> {
        let (task, arm, setup) = (self.task, self.arm.arm, lab.setup_of(self.task)?);
        // No money goes on a task that even its true change does not pass here.
        let grader = match trial
            .grades
            .then(|| Grader::new(lab, task, setup.as_deref()))
            .transpose()?
            .transpose()
        {
            Ok(Some(grader)) => match grader.test(task.patch.as_bytes())?.shortfall(task) {
                Some(cause) => Err(format!("its true change does not pass here: {cause}")),
                None => Ok(Some(grader)),
            },
            other => other,
        };
        let grader = match grader {
            Ok(grader) => grader,
            Err(unfit) => return Ok((self.record(&Solution::unfair(unfit), 0.0), false)),
        };
        let copy = Copy::new(lab, &lab.source(task)?, &task.base_commit, arm.harness)?;
        let started = Instant::now();
        let solution = solver::solve(lab, arm, &task.prompt(), copy, setup.as_deref())?;
        let mut attempt = self.record(&solution, started.elapsed().as_secs_f64());
        for (ending, bytes) in
            [("patch", &solution.patch[..]), (solution.record_ending, solution.record.as_bytes())]
        {
            let file = attempt.file(lab.root(), ending)?;
            std::fs::write(&file, bytes).map_err(at(&file))?;
        }
        // Whatever happens now, what it cost is recorded.
        match grader.filter(|_| solution.status.is_ok()).map(|grader| grader.test(&solution.patch))
        {
            Some(Ok(tested)) => {
                attempt.reason = tested.shortfall(task);
                attempt.pass = Some(attempt.reason.is_none());
            }
            Some(Err(error)) => attempt.reason = Some(format!("it was not graded: {error}")),
            None => {}
        }
        Ok((attempt, solution.status.is_err()))
    }

    fn record(&self, solution: &Solution, seconds: f64) -> Attempt {
        let arm = self.arm.arm;
        Attempt {
            version: results::VERSION,
            arm: self.arm.name.clone(),
            task: self.task.id.clone(),
            attempt: self.number,
            pass: None,
            reason: solution.status.clone().err(),
            status: solution.status.clone().ok(),
            turns: solution.spent.turns,
            tokens: solution.spent.tokens,
            cost: solution.spent.cost,
            seconds: (seconds * 100.0).round() / 100.0,
            agent: arm.solver.shown(),
            model: arm.model(),
            harness: arm.harness,
            review: arm.options.review,
            finished: jiff::Timestamp::now(),
            settings_digest: self.arm.settings.clone(),
            task_digest: self.task.digest(),
        }
    }
}
