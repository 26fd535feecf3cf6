//! The pre-commit check as one line of `sh`.

/// What must pass before a commit. The score counts old faults too, so it has no say here.
const COMMANDS: &[&str] =
    &["wrap --staged --strict --include-tests --dry-run --threshold 0", "agents audit --staged"];
/// Needs no quotes in `sh`, YAML or TOML.
const NOTICE: &str = "baba is not installed, so this commit was not checked";

/// The check of one project.
pub(super) struct Check {
    /// From the top of the work tree, where hooks run. Empty for the top itself.
    folder: String,
    commands: &'static [&'static str],
}

impl Check {
    pub fn new(folder: String) -> Self {
        Self { folder, commands: COMMANDS }
    }

    /// The check of a sub-folder, if `line` is exactly what we write or once wrote for it.
    pub fn of_line(line: &str) -> Option<Self> {
        let (folder, _) = line.split_once("baba -C './")?.1.split_once("' wrap ")?;
        let check = Self::new(folder.replace(r"'\''", "'"));
        Some(check.earlier_in(line).unwrap_or(check)).filter(|check| check.line() == line)
    }

    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// The check of an earlier release, which ran fewer commands, if that is what `text` holds.
    pub fn earlier_in(&self, text: &str) -> Option<Self> {
        let earlier = |count| Self { folder: self.folder.clone(), commands: &COMMANDS[..count] };
        (1..COMMANDS.len()).map(earlier).find(|check| text.contains(&check.line()))
    }

    fn program(&self) -> String {
        match self.folder.as_str() {
            "" => "baba".to_owned(),
            folder => format!("baba -C './{}'", folder.replace('\'', r"'\''")),
        }
    }

    /// Only exit 1 is a verdict on the commit. Any other failure is printed, and stops no one.
    pub fn line(&self) -> String {
        let run = |command| {
            let call = format!("{} {command}", self.program());
            // In a linked work tree git sets GIT_DIR, which would make the folder pass for the top.
            let call =
                if self.folder.is_empty() { call } else { format!("(unset GIT_DIR; {call})") };
            format!("{call} || test $? -ne 1 || exit 1; ")
        };
        let runs: String = self.commands.iter().map(run).collect();
        format!("if command -v baba > /dev/null; then {runs}else echo {NOTICE} >&2; fi")
    }

    /// Whether `text` runs the check, with whatever flags or path a person gave it.
    pub fn is_in(&self, text: &str) -> bool {
        let call = format!("{} wrap ", self.program());
        let mut live = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        live.any(|line| line.split_once(&call).is_some_and(|(_, rest)| rest.contains("--staged")))
    }
}
