//! A confinement that has been seen to work, with its view and environment.

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

use crate::environment::{self, Host, Variables};
use crate::launch::Order;
use crate::remote::Remote;
use crate::toolchains::Toolchains;
use crate::view::View;
use crate::{Access, Confinement, Ending, Job, Outside, Ran, SandboxError, Spec};
use crate::{files, mirrors, resolve, seatbelt};

/// The sandbox has its own of these.
const TOO_MUCH: [&str; 3] = ["/", "/proc", "/dev"];
/// Under Landlock the helper changes the mode, for which it needs the right to trace the command.
const PROBE: &str = r#"test -w . && if command -v chmod > /dev/null; then chmod u+w "$TMPDIR"; fi"#;
const PROBE_TIME: Duration = Duration::from_secs(30);

/// The best comes first.
const AVAILABLE: &[Confinement] = if cfg!(target_os = "linux") {
    &[Confinement::Namespaces, Confinement::Landlock]
} else if cfg!(target_os = "macos") {
    &[Confinement::Seatbelt]
} else {
    &[]
};

const REMEDY: &str = if cfg!(target_os = "linux") {
    "allow user namespaces, use Linux 6.2 or later with Landlock, or pass `--sandbox none` to run commands unconfined"
} else {
    "pass `--sandbox none` to run commands unconfined"
};

#[derive(Debug)]
pub struct Sandbox {
    confinement: Confinement,
    workdir: Utf8PathBuf,
    view: View,
    offline: Variables,
    online: Variables,
    remote: Option<Remote>,
}

impl Sandbox {
    /// Runs a command under each candidate confinement, and takes the first that works. A remote
    /// one makes a machine, which is destroyed when this is dropped.
    pub fn open(mut spec: Spec) -> Result<Self, SandboxError> {
        prepare(&mut spec)?;
        let host = Host::current();
        mirrors::copy_settings(&host, &spec.home());
        let toolchains = Toolchains::find(&host);
        let view = View::new(&spec, &toolchains);
        if let Some(path) = view.entries.keys().find(|path| TOO_MUCH.contains(&path.as_str())) {
            let source = io::Error::other("name only the folders that commands need");
            return Err(SandboxError::Folder { path: path.clone(), source });
        }

        if let Some(confinement) = spec.wanted.filter(|wanted| wanted.is_remote()) {
            let remote = Some(Remote::open(confinement, &spec, &host)?);
            let (offline, online) = Default::default();
            return Ok(Self { confinement, workdir: spec.workdir, view, offline, online, remote });
        }
        let mut causes = Vec::new();
        for confinement in spec.wanted.map_or(AVAILABLE.to_vec(), |wanted| vec![wanted]) {
            let [offline, online] = [false, true].map(|network| {
                environment::variables(&host, &toolchains, &spec, confinement, network)
            });
            let (workdir, view) = (spec.workdir.clone(), view.clone());
            let sandbox = Self { confinement, workdir, view, offline, online, remote: None };
            match sandbox.probe() {
                Ok(()) => return Ok(sandbox),
                Err(cause) => causes.push(format!("{}: {cause}", confinement.name())),
            }
        }
        if causes.is_empty() {
            causes.push(format!("there is no sandbox for {}", std::env::consts::OS));
        }
        let remedy = if spec.wanted.is_some() && !AVAILABLE.is_empty() {
            "pass `--sandbox auto` for the best that works, or `--sandbox none` to run commands unconfined"
        } else {
            REMEDY
        };
        Err(SandboxError::Unavailable { cause: causes.join("; "), remedy })
    }

    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    /// What this confinement cannot do here, as sentences for the user.
    pub fn gaps(&self) -> Vec<String> {
        let gaps = match self.confinement {
            Confinement::None => vec!["Commands can read, change and reach all that you can."],
            Confinement::Seatbelt => seatbelt::GAPS.to_vec(),
            #[cfg(target_os = "linux")]
            Confinement::Landlock => crate::linux::landlock::gaps(&self.view),
            _ => self.remote.as_ref().map(Remote::gaps).unwrap_or_default(),
        };
        gaps.into_iter().map(String::from).collect()
    }

    /// The private temporary folder, on the host. Commands see it under this name too.
    pub fn temp(&self) -> &Utf8Path {
        &self.view.temp
    }

    /// When this returns, nothing that the command started is left running.
    pub fn run(&self, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, SandboxError> {
        if let Some(remote) = &self.remote {
            return remote.run(job, cancel);
        }
        let mut order = Order::on_host(job, &self.workdir);
        order.variables.splice(..0, if job.network { &self.online } else { &self.offline }.clone());
        Order { confinement: self.confinement, view: self.view.clone(), inherits: false, ..order }
            .run(job, cancel)
    }

    /// The real path on the host of what commands call `path`, which need not exist.
    ///
    /// The answer holds until the next command runs. It is as strict under every confinement.
    pub fn resolve(&self, path: &str, access: Access) -> Result<Utf8PathBuf, Outside> {
        let here = self.remote.as_ref().map_or(path, |remote| remote.relative(path));
        resolve::resolve(&self.view, &self.workdir.join(here), access)
            .ok_or_else(|| Outside { path: path.to_owned(), access })
    }

    fn probe(&self) -> Result<(), String> {
        if self.confinement == Confinement::None {
            return Ok(());
        }
        if !AVAILABLE.contains(&self.confinement) {
            return Err(format!("{} does not have it", std::env::consts::OS));
        }
        let job = Job::new(PROBE, PROBE_TIME);
        match self.run(&job, &AtomicBool::new(false)) {
            Ok(Ran { ending: Ending::Exit(0), .. }) => Ok(()),
            Ok(ran) => Err(format!("a trial ended with {:?} {}", ran.ending, ran.output.trim())),
            Err(SandboxError::Start(cause)) => Err(cause),
            Err(error) => Err(error.to_string()),
        }
    }
}

/// Makes the private folders, and the spec's own two paths real.
pub(crate) fn prepare(spec: &mut Spec) -> Result<(), SandboxError> {
    let failed = |path: &Utf8Path| {
        let path = path.to_owned();
        move |source| SandboxError::Folder { path, source }
    };
    spec.workdir = spec.workdir.canonicalize_utf8().map_err(failed(&spec.workdir))?;
    if !spec.private.is_absolute() {
        return Err(failed(&spec.private)(io::ErrorKind::InvalidInput.into()));
    }
    for folder in [spec.temp(), spec.home()] {
        files::make_private(&folder).map_err(failed(&folder))?;
    }
    spec.private = spec.private.canonicalize_utf8().map_err(failed(&spec.private))?;
    Ok(())
}
