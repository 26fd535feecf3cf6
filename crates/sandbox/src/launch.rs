//! What the helper is told, and the choice of how to start a command.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::view::View;
use crate::{Confinement, Job, Ran, SandboxError, direct};

/// How soon a cancellation is noticed.
pub(crate) const TICK: Duration = Duration::from_millis(20);

/// Whether this program, started again, would become the helper.
static HAS_HELPER: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    pub confinement: Confinement,
    pub view: View,
    pub dir: Utf8PathBuf,
    pub command: String,
    pub stdin: Option<Vec<u8>>,
    pub network: bool,
    /// Whether our own environment is passed on, beneath `variables`.
    pub inherits: bool,
    pub variables: Vec<(String, String)>,
}

impl Order {
    pub fn on_host(job: &Job<'_>, dir: &Utf8Path) -> Self {
        Self {
            confinement: Confinement::None,
            view: View::default(),
            dir: dir.to_owned(),
            command: job.command.to_owned(),
            stdin: job.stdin.map(Vec::from),
            network: job.network,
            inherits: true,
            variables: job.variables.iter().map(|&(k, v)| (k.into(), v.into())).collect(),
        }
    }

    pub fn run(&self, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, SandboxError> {
        if self.command.contains('\0') {
            return Err(SandboxError::Start("it holds a NUL byte".into()));
        }
        #[cfg(unix)]
        if HAS_HELPER.load(Ordering::Relaxed) {
            return crate::unix::watch::run(self, job, cancel);
        }
        match self.confinement {
            Confinement::None => direct::run(self, job, cancel),
            _ => Err(SandboxError::Start("this program did not call `enter_if_helper`".into())),
        }
    }
}

/// `main` calls this first, before any thread starts. In the helper it never returns.
pub fn enter_if_helper() {
    #[cfg(unix)]
    crate::unix::helper::enter_if_asked();
    HAS_HELPER.store(true, Ordering::Relaxed);
}

/// Runs one of the user's own scripts, unconfined and with our environment, but within the same
/// limits as a sandboxed command.
pub fn run_on_host(
    job: &Job<'_>,
    dir: &Utf8Path,
    cancel: &AtomicBool,
) -> Result<Ran, SandboxError> {
    Order::on_host(job, dir).run(job, cancel)
}

/// Bash if there is one, since that is what models write.
pub fn shell() -> (&'static str, &'static str) {
    const BASH: [&str; 4] =
        ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash", "/run/current-system/sw/bin/bash"];
    if cfg!(windows) {
        return ("cmd", "/C");
    }
    (BASH.into_iter().find(|path| Utf8Path::new(path).exists()).unwrap_or("/bin/sh"), "-c")
}
