//! A throwaway repository and home, and tables of commands to judge in them.

use std::process::Command;

use baba_guard::{Call, Place, Policy, Refusal, Shell};
use baba_repo::Home;
use camino::Utf8PathBuf;

pub struct World {
    pub place: Place,
    pub policy: Policy,
    _folder: tempfile::TempDir,
}

impl World {
    /// Everything is committed, apart from the ignored `.env` and `dist`.
    pub fn clean() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = Utf8PathBuf::try_from(dunce::canonicalize(folder.path()).unwrap()).unwrap();
        let (root, dir) = (base.join("project"), base.join("home"));
        let ours = |folder| dir.join(folder).join("matryoshka");
        let home = Home {
            config: ours(".config"),
            state: ours(".local/state"),
            cache: ours(".cache"),
            dir,
        };
        let place = Place { cwd: root.clone(), root, home: Some(home), temp: "/tmp".into() };
        let world = Self { place, policy: Policy::default(), _folder: folder };
        for file in [
            "api/server.go",
            "api/routes.go",
            "guide/intro.md",
            "build/make.sh",
            ".env",
            "dist/app.js",
            ".claude/settings.json",
        ] {
            world.write(file, "first\n");
        }
        world.write(".gitignore", ".env\ndist/\n");
        world.git("init -q -b main");
        world.commit();
        world
    }

    /// `api/server.go` is modified, and `plan.txt` is untracked.
    pub fn dirty() -> Self {
        let world = Self::clean();
        world.write("api/server.go", "second\n");
        world.write("plan.txt", "ideas\n");
        world
    }

    pub fn write(&self, file: &str, content: &str) {
        let path = self.place.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn git(&self, args: &str) {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .current_dir(&self.place.root);
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
        assert!(git.args(args.split(' ')).status().unwrap().success(), "git {args}");
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -qm Save");
    }

    pub fn judge(&self, call: &Call) -> Option<Refusal> {
        self.policy.judge(call, &self.place)
    }

    pub fn rule(&self, call: &Call) -> String {
        self.judge(call).map_or("allow".into(), |refusal| refusal.rule)
    }

    /// Each line is a command, with `⏎` for a line break. A line `[RULE]` names the rule that stops
    /// the commands after it, or is `[allow]`.
    #[track_caller]
    pub fn check_in(&self, shell: Shell, table: &str) {
        let (mut expected, mut wrong) = ("", Vec::new());
        for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if let Some(rule) = line.strip_prefix('[').filter(|rest| !rest.contains(' ')) {
                expected = rule.trim_end_matches(']');
                continue;
            }
            let rule = self.rule(&Call::Shell { command: line.replace('⏎', "\n"), shell });
            wrong.extend((rule != expected).then(|| format!("{rule}, not {expected}: {line}")));
        }
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }

    #[track_caller]
    pub fn check(&self, table: &str) {
        self.check_in(Shell::Posix, table);
    }
}

pub fn posix(command: &str) -> Call {
    Call::Shell { command: command.into(), shell: Shell::Posix }
}
