//! A throwaway repository and home, and the binary run inside them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Project {
    scratch: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap() };
        fs::create_dir(project.root()).unwrap();
        fs::create_dir(project.home()).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("demo")
    }

    /// Also serves as a place outside the repository.
    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root().join(path).symlink_metadata().is_ok()
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: impl AsRef<std::path::Path>) {
        let link = self.root().join(path);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
    }

    /// `program`, set to run in the repository with nothing of the caller's environment but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).stdin(Stdio::null()).env_clear().env("HOME", self.home());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn baba(&self, args: &[&str]) -> Run {
        run(self.command(env!("CARGO_BIN_EXE_baba")).args(args))
    }

    /// `baba hook`, as a client runs it. It must exit 0 whatever it is given.
    #[track_caller]
    pub fn hook(&self, args: &[&str], payload: impl AsRef<[u8]>) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(payload.as_ref()).unwrap();
        stdin.rewind().unwrap();
        run(self.command(env!("CARGO_BIN_EXE_baba")).arg("hook").args(args).stdin(stdin)).exits(0)
    }

    /// Runs `fix --yes`, and asserts that it leaves nothing for a second run to do.
    #[track_caller]
    pub fn fix(&self, args: &[&str]) -> Value {
        let result = self.json(&[&["fix", "--yes"], args].concat());
        let again = self.json(&["fix", "--dry-run"]);
        assert_eq!(
            again["changes"],
            Value::Array(Vec::new()),
            "{}",
            self.baba(&["fix", "--dry-run"]).stdout
        );
        assert_eq!(again["before"], result["after"]);
        result
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file's bytes and every link's target, without git's folder and our private one.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let mut contents = BTreeMap::new();
        let mut pending = vec![self.root()];
        while let Some(path) = pending.pop() {
            let name = path.strip_prefix(self.root()).unwrap().to_string_lossy().into_owned();
            if let Ok(target) = fs::read_link(&path) {
                contents.insert(name, target.into_os_string().into_encoded_bytes());
            } else if path.is_file() {
                contents.insert(name, fs::read(&path).unwrap());
            } else if name != ".git" && name != ".matryoshka" {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
        }
        contents
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        run(self.command("git").args(identity).args(args)).exits(0).stdout
    }

    /// `file:line gate` of each finding of a dry run of `wrap`.
    #[track_caller]
    pub fn wrap(&self, args: &[&str]) -> Vec<String> {
        let report = self.json(&[&["wrap", "--dry-run"], args].concat());
        let place = |finding: &Value| {
            format!("{}:{} {}", finding["file"], finding["line"], finding["gate"]).replace('"', "")
        };
        report["findings"].as_array().unwrap().iter().map(place).collect()
    }

    /// Commits everything, in a new git repository if need be.
    pub fn commit(&self) {
        for args in [&["init", "-q", "-b", "main"][..], &["add", "-A"], &["commit", "-qm", "Save"]]
        {
            self.git(args);
        }
    }

    /// The JSON of a run that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.baba(&[args, &["--json"]].concat()).exits(0).json()
    }
}

pub fn run(command: &mut Command) -> Run {
    finished(command.output().unwrap())
}

pub fn finished(output: std::process::Output) -> Run {
    Run {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// False if it is still not so after two minutes.
pub fn wait_until(mut is_so: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        is_so() || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            false
        }
    })
}
