//! Commands on a rented machine. The local workdir stays the truth, and the machine has a copy.

mod api;
mod daytona;
mod driver;
mod e2b;
mod lease;
mod provider;
mod sync;
mod withheld;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use camino::Utf8PathBuf;

use self::driver::{Driver, Outcome, quoted};
use self::lease::Lease;
use self::provider::{Fault, Names, Provider, Wish, excerpt};
use self::sync::Trees;
use crate::capture::Capture;
use crate::environment::{Host, OFFLINE, OWN_PROGRAMS, UNATTENDED};
use crate::{Confinement, Ending, Job, Ran, SandboxError, Spec};

const GAPS: [&str; 2] = [
    "The remote machine has its image's tools, and only the dependencies that --setup installs.",
    "Ignored files, $TMPDIR and git's history are not shared between commands and the file tools.",
];
const VARIABLES_GAP: &str = "The variables of agent.pass_env are not sent to a remote machine.";

pub(crate) struct Remote {
    confinement: Confinement,
    lease: Lease,
    driver: Driver,
    workdir: Utf8PathBuf,
    /// The folders of [`Spec::path`] that the machine has too, from the workdir.
    path: Vec<Utf8PathBuf>,
    withholds_variables: bool,
    /// Commands take turns, since each changes the files.
    state: Mutex<State>,
}

struct State {
    sync: Trees,
    jobs: u64,
    /// `None` after a change that failed, and may yet take effect.
    is_online: Option<bool>,
}

impl std::fmt::Debug for Remote {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.confinement.describe())
    }
}

impl Remote {
    pub fn open(confinement: Confinement, spec: &Spec, host: &Host) -> Result<Self, SandboxError> {
        Self::start(confinement, spec, host).map_err(|fault| explain(confinement, &fault))
    }

    fn start(confinement: Confinement, spec: &Spec, host: &Host) -> Result<Self, Fault> {
        let wish = Wish { name: unique_name()?, lifetime: lease::lifetime(host)? };
        let (sync, bundle) = Trees::begin(spec)?;
        let machine: Arc<dyn Provider> = match confinement {
            Confinement::E2b => Arc::new(e2b::E2b::create(host, &wish)?),
            _ => Arc::new(daytona::Daytona::create(host, &wish)?),
        };
        let lease = Lease::hold(Arc::clone(&machine), wish.lifetime);
        machine.wait_until_ready()?;
        let inside = spec.path.iter().filter_map(|folder| folder.strip_prefix(&spec.workdir).ok());
        Ok(Self {
            confinement,
            driver: Driver::install(machine, &bundle, &sync.exclude)?,
            lease,
            workdir: spec.workdir.clone(),
            path: inside.map(Utf8PathBuf::from).collect(),
            withholds_variables: !spec.variables.is_empty(),
            state: Mutex::new(State { sync, jobs: 0, is_online: Some(false) }),
        })
    }

    pub fn gaps(&self) -> Vec<&'static str> {
        GAPS.into_iter().chain(self.withholds_variables.then_some(VARIABLES_GAP)).collect()
    }

    /// From the workdir, if `path` is in the machine's copy of it, as a command may print it.
    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        camino::Utf8Path::new(path).strip_prefix(self.driver.workdir()).map_or(path, |p| p.as_str())
    }

    pub fn run(&self, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, SandboxError> {
        let script = self.script(job)?;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        if cancel.load(Ordering::Relaxed) {
            let nothing = Capture::default();
            return Ok(Ran::new(Ending::Cancelled, &nothing, &nothing, started));
        }
        let outcome = self.perform(&mut state, &script, job, cancel).map_err(|fault| {
            let is_theirs = fault.status().is_some() || fault.is_transient();
            let fault = if is_theirs && self.lease.is_lost() { Fault::Gone } else { fault };
            explain(self.confinement, &fault)
        })?;
        Ok(Ran::new(outcome.ending, &outcome.output, &outcome.errors, started))
    }

    fn perform(
        &self,
        state: &mut State,
        script: &str,
        job: &Job<'_>,
        cancel: &AtomicBool,
    ) -> Result<Outcome, Fault> {
        if state.is_online != Some(job.network) {
            state.is_online = None;
            self.lease.machine.set_network(job.network)?;
            state.is_online = Some(job.network);
        }
        state.jobs += 1;
        let update = state.sync.update()?;
        let text = job.stdin.and_then(|bytes| str::from_utf8(bytes).ok());
        let text = text.map(|text| self.over_there(text));
        let input = text.as_ref().map(String::as_bytes).or(job.stdin);
        let mut outcome = self.driver.run(state.jobs, (script, input), &update, job, cancel)?;
        let left_out = state.sync.accept(&update, &outcome.patch)?;
        if !left_out.is_empty() {
            let note = format!(
                "\n[secret or protected, so not kept: {}]\n",
                excerpt(&left_out.join(", "))
            );
            let stream = if job.split_stderr { &mut outcome.errors } else { &mut outcome.output };
            stream.push(note.as_bytes());
        }
        Ok(outcome)
    }

    /// Nothing of our own environment is in it.
    fn script(&self, job: &Job<'_>) -> Result<String, SandboxError> {
        let there = self.driver.workdir();
        let first = self.path.iter().map(|folder| quoted(&format!("{there}/{folder}")));
        let last = OWN_PROGRAMS.map(|folder| format!("\"$HOME/{folder}\""));
        let path: Vec<_> = first.chain(["\"$PATH\"".into()]).chain(last).collect();
        let mut lines = vec![format!("export PATH={}", path.join(":"))];
        let offline = if job.network { &[] } else { OFFLINE };
        for (name, value) in UNATTENDED.iter().chain(offline).chain(job.variables) {
            lines.push(format!("export {}", quoted(&format!("{name}={}", self.over_there(value)))));
        }
        lines.extend((!job.split_stderr).then(|| "exec 2>&1".into()));
        lines.push(format!("exec \"$(command -v bash || echo sh)\" -c {}\n", quoted(job.command)));
        let script = lines.join("\n");
        if script.contains('\0') {
            return Err(SandboxError::Start("it holds a NUL byte".into()));
        }
        Ok(script)
    }

    /// A hook is told where the workdir is, in its input and in a variable.
    fn over_there(&self, text: &str) -> String {
        text.replace(self.workdir.as_str(), &self.driver.workdir())
    }
}

fn explain(confinement: Confinement, fault: &Fault) -> SandboxError {
    let names: &Names = if confinement == Confinement::E2b { &e2b::NAMES } else { &daytona::NAMES };
    SandboxError::Remote {
        machine: confinement.describe(),
        cause: fault.to_string(),
        remedy: fault.remedy(names),
    }
}

fn unique_name() -> Result<String, Fault> {
    let random = || getrandom::u64().map_err(|error| Fault::Local(error.to_string()));
    Ok(format!("baba-{:016x}{:016x}", random()?, random()?))
}
