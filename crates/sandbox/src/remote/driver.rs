//! The host's side of `driver.sh`: what it is told, and what it answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::provider::{Fault, Provider, excerpt};
use super::sync::{ATTRIBUTES, MOST_CHANGED, Update};
use crate::capture::{Capture, KEPT};
use crate::launch::TICK;
use crate::{Ending, Job};

const DRIVER: &str = include_str!("driver.sh");
const PREPARE: &str = r#"for tool in git setsid mkfifo; do
command -v $tool > /dev/null || { echo; echo $tool; exit 127; }
done; mkdir -p ~/.baba/jobs && cd ~/.baba && echo && pwd -P"#;
const NOT_FOUND: i32 = 127;
const KILLED: Ending = Ending::Exit(137);
const SHORT: Duration = Duration::from_secs(60);
/// For git's work before and after a command.
const SYNC_LIMIT: Duration = Duration::from_secs(600);

pub(super) struct Driver {
    machine: Arc<dyn Provider>,
    /// Its folder on the machine.
    base: String,
}

pub(super) struct Outcome {
    pub ending: Ending,
    pub output: Capture,
    pub errors: Capture,
    pub patch: Vec<u8>,
}

impl Driver {
    pub fn install(
        machine: Arc<dyn Provider>,
        bundle: &[u8],
        exclude: &str,
    ) -> Result<Self, Fault> {
        let prepared = machine.execute(PREPARE, SHORT)?;
        let said = String::from_utf8_lossy(&prepared.output);
        // A login shell may greet first.
        let mut lines = said.lines().rev();
        let base = match (prepared.code, lines.clone().find(|line| line.ends_with("/.baba"))) {
            (Some(0), Some(base)) => base.to_owned(),
            (Some(NOT_FOUND), _) => {
                return Err(Fault::Lacks(excerpt(lines.next().unwrap_or("shell"))));
            }
            _ => return Err(Fault::NotStarted(excerpt(&said))),
        };
        let texts = [("driver.sh", DRIVER), ("attributes", ATTRIBUTES), ("exclude", exclude)];
        for (name, text) in texts {
            machine.upload(&format!("{base}/{name}"), text.as_bytes())?;
        }
        machine.upload(&format!("{base}/bundle"), bundle)?;
        let driver = Self { machine, base };
        succeed(&*driver.machine, &driver.line("once 0 unpack"), SYNC_LIMIT)?;
        Ok(driver)
    }

    pub fn workdir(&self) -> String {
        format!("{}/work", self.base)
    }

    /// Brings the files up to date, and runs `script` there. Each `number` is used once.
    pub fn run(
        &self,
        number: u64,
        (script, input): (&str, Option<&[u8]>),
        update: &Update,
        job: &Job<'_>,
        cancel: &AtomicBool,
    ) -> Result<Outcome, Fault> {
        let patch = Some(&update.patch[..]).filter(|patch| !patch.is_empty());
        let stem = format!("{}/jobs/{number}", self.base);
        for (kind, bytes) in
            [("command", Some(script.as_bytes())), ("patch", patch), ("input", input)]
        {
            if let Some(bytes) = bytes {
                self.machine.upload(&format!("{stem}.{kind}"), bytes)?;
            }
        }
        let line = self.line(&format!("once {number} run {} {KEPT} {MOST_CHANGED}", update.from));
        let cut_short = self.watch(number, line, job.timeout, cancel)?;
        let result = self.machine.download(&format!("{stem}/result"), MOST_CHANGED + (1 << 20))?;
        let outcome = read(&result).ok_or_else(|| Fault::Garbled("a command's result".into()))?;
        // It may have ended by itself, while its changes were being gathered.
        let ending = cut_short.filter(|_| outcome.ending == KILLED).unwrap_or(outcome.ending);
        Ok(Outcome { ending, ..outcome })
    }

    /// Waits for the job, and says why if it had to be stopped.
    fn watch(
        &self,
        number: u64,
        line: String,
        timeout: Duration,
        cancel: &AtomicBool,
    ) -> Result<Option<Ending>, Fault> {
        let (started, machine) = (Instant::now(), Arc::clone(&self.machine));
        let (sender, ended) = mpsc::channel();
        let limit = timeout.saturating_add(SYNC_LIMIT);
        thread::spawn(move || sender.send(succeed(&*machine, &line, limit)));
        let stop = || succeed(&*self.machine, &self.line(&format!("stop {number}")), SHORT);
        let ending = loop {
            match ended.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Ok(())) => return Ok(None),
                // Out of our sight, it may still be running.
                Ok(Err(fault)) => return Err(fault).inspect_err(|_| drop(stop())),
                Err(error) => return Err(Fault::Machine(error.to_string())),
            }
            if cancel.load(Ordering::Relaxed) {
                break Ending::Cancelled;
            } else if started.elapsed() >= timeout {
                break Ending::Timeout;
            }
        };
        stop()?;
        ended
            .recv_timeout(SHORT)
            .map_err(|_| Fault::Machine("a command does not stop".into()))??;
        Ok(Some(ending))
    }

    fn line(&self, arguments: &str) -> String {
        format!("sh {}/driver.sh {arguments}", quoted(&self.base))
    }
}

fn succeed(machine: &dyn Provider, line: &str, limit: Duration) -> Result<(), Fault> {
    let executed = machine.execute(line, limit)?;
    let said = || excerpt(&String::from_utf8_lossy(&executed.output));
    match executed.code {
        Some(0) => Ok(()),
        Some(code) => Err(Fault::Machine(format!("exit {code}: {}", said()))),
        None => Err(Fault::Machine("our script there was killed".into())),
    }
}

fn read(result: &[u8]) -> Option<Outcome> {
    let (line, mut rest) = result.split_at(result.iter().position(|byte| *byte == b'\n')? + 1);
    let mut numbers = str::from_utf8(line).ok()?.split_whitespace();
    let ending = Ending::Exit(numbers.next()?.parse().ok()?);
    let mut stream = || {
        let total = numbers.next()?.parse::<u64>().ok().filter(|total| *total < 1 << 60)?;
        let mut capture = Capture::default();
        capture.push(rest.split_off(..total.min(2 * KEPT as u64) as usize)?);
        capture.total = total;
        Some(capture)
    };
    Some(Outcome { ending, output: stream()?, errors: stream()?, patch: rest.to_vec() })
}

/// One word of a shell's, whatever it holds.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
