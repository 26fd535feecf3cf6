//! A checkout, a worktree and a private folder of the test's own.

use std::fs;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baba_sandbox::{Confinement, Ending, Job, Ran, Sandbox, Spec};
use camino::{Utf8Path, Utf8PathBuf};

pub const PATIENCE: Duration = Duration::from_secs(300);
const ACT: &str = "--act-as-caller";

pub struct Scene {
    pub root: Utf8PathBuf,
    pub spec: Spec,
    _temp: tempfile::TempDir,
}

impl Scene {
    pub fn new(confinement: Confinement) -> Self {
        let temp = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(temp.path()).unwrap().canonicalize_utf8().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        Self { spec: spec(&root, confinement), root, _temp: temp }
    }

    pub fn write(&self, relative: &str, text: &str) -> Utf8PathBuf {
        let path = self.root.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.root.join(relative)).unwrap()
    }

    pub fn open(&self) -> Sandbox {
        Sandbox::open(self.spec.clone()).unwrap()
    }

    /// Sets the scene with a script that runs on the host.
    pub fn prepare(&self, script: &str) -> String {
        let output =
            Command::new("bash").args(["-ec", script]).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Another process, with an environment of its own, that runs `script` in this scene's sandbox.
    pub fn caller(&self, script: &str) -> Command {
        let mut command = Command::new("/proc/self/exe");
        command.args([ACT, self.root.as_str(), self.spec.wanted.unwrap().name(), script]);
        command
    }
}

fn spec(root: &Utf8Path, confinement: Confinement) -> Spec {
    let (workdir, private) = (root.join("work"), root.join("private"));
    Spec { workdir, private, wanted: Some(confinement), ..Spec::default() }
}

/// The other side of [`Scene::caller`]. It leaves the output in the file `said`.
pub fn act_if_asked() {
    if let [_, flag, root, name, script] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == ACT
    {
        let confinement = super::ALL.iter().find(|known| known.name() == name).unwrap();
        let sandbox = Sandbox::open(spec(root.as_str().into(), *confinement)).unwrap();
        fs::write(format!("{root}/said"), sandbox.sh(script).output).unwrap();
        std::process::exit(0);
    }
}

pub trait Shell {
    fn job(&self, job: Job<'_>) -> Ran;

    fn sh(&self, script: &str) -> Ran {
        self.job(Job::new(script, PATIENCE))
    }

    #[track_caller]
    fn ok(&self, script: &str) -> String {
        let ran = self.sh(script);
        assert_eq!(ran.ending, Ending::Exit(0), "{script}\n{}", ran.output);
        ran.output
    }

    #[track_caller]
    fn refuses(&self, script: &str) {
        let ran = self.sh(script);
        let has_failed = matches!(ran.ending, Ending::Exit(1..127));
        assert!(has_failed && !ran.output.contains("CANARY"), "{script}\n{ran:?}");
    }
}

impl Shell for Sandbox {
    fn job(&self, job: Job<'_>) -> Ran {
        self.run(&job, &AtomicBool::new(false)).unwrap()
    }
}

pub fn eventually(holds: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn has(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}
