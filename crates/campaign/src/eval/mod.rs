//! Whether a harness, a model or an agent does better: tasks with hidden tests, tried and compared.

mod arm;
mod compare;
mod copy;
mod files;
mod grade;
mod harbor;
mod mine;
mod predictions;
mod results;
mod run;
mod solver;
mod source;
mod swe;
mod task;

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_agent::{Confinement, Setup};
use baba_harness::Workspace;
use baba_repo::Home;
use camino::Utf8PathBuf;

pub use self::arm::{Arm, Harness, Solver};
pub use self::compare::{Comparison, Contrast, Estimate, Measure, Standing, compare};
pub use self::files::has_harness;
pub use self::harbor::{Exported, export};
pub use self::mine::{Mined, Mining, mine};
pub use self::predictions::predictions;
pub use self::results::{Attempt, RESULTS, results};
pub use self::run::{Outcome, Tally, Trial, run};
pub use self::task::{TASKS, Task, subset, tasks};
use crate::{digest, lock};

/// What the main thread has, which the limits on nesting assume.
const STACK_BYTES: usize = 8 << 20;

/// Where and how tasks are set up and tested.
pub struct Lab<'a> {
    pub workspace: &'a Workspace,
    pub home: &'a Home,
    pub sandbox: Option<Confinement>,
    /// In place of each task's own. `Detected` allows the task's own the network.
    pub setup: Option<Setup>,
    /// In place of each task's own.
    pub test: Option<String>,
    pub test_limit: Duration,
    /// A folder of clones or an address, for the tasks of other repositories.
    pub repositories: Option<String>,
    /// The task set, which no agent may read.
    pub tasks_file: Option<Utf8PathBuf>,
    pub jobs: usize,
    pub cancel: &'a AtomicBool,
    pub tell: &'a (dyn Fn(&str) + Sync),
}

impl Lab<'_> {
    /// Runs `work` on several threads, and gives the first error. `work` must then end on the others.
    fn in_parallel(
        &self,
        work: impl Fn() -> Result<(), crate::Error> + Sync,
    ) -> Result<(), crate::Error> {
        let first = Mutex::new(Ok(()));
        std::thread::scope(|scope| {
            for _ in 0..self.jobs {
                let started =
                    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                        if let (Err(error), mut first) = (work(), lock(&first))
                            && first.is_ok()
                        {
                            *first = Err(error);
                        }
                    });
                if let Err(error) = started {
                    *lock(&first) = Err(crate::Error::new(error, "give a lower --jobs"));
                }
            }
        });
        std::mem::replace(&mut lock(&first), Ok(()))
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(std::sync::atomic::Ordering::Relaxed)
    }
}
