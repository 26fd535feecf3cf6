//! The shell lines that call us. Each exits 0 if the program is missing, too old or crashes, since
//! some clients would otherwise refuse every tool call.
//!
//! Codex and Gemini CLI tie a person's trust to the exact text, so a released line never changes.

use super::clients::{Event, Form, Moment, Wiring};

/// It has no quote or slash, so that every shell takes it and none of it looks like a path.
const NOTICE: &str =
    "baba is not installed or too old, so the guardrails of this repository are off";
const PROGRAMS: [&str; 3] = ["baba", "matryoshka", "bbyg"];
/// The keys of a handler that may hold a line.
pub(super) const KEYS: [&str; 5] = ["command", "commandWindows", "bash", "powershell", "exec"];

/// One call of `baba hook`, and what is said instead when it fails.
struct Call {
    command: String,
    answer: Option<String>,
    warns: bool,
}

impl Call {
    fn new(wiring: &Wiring, event: &Event) -> Self {
        let mut command = format!("baba hook {}", wiring.client.name());
        if wiring.form == Form::Copilot {
            command += &format!(" --event {}", event.name);
        }
        // Cursor and Copilot show no message at the start, so the model passes it on.
        let relayed = |key| format!(r#"{{"{key}":"Tell the user: {NOTICE}"}}"#);
        let answer = match (wiring.form, event.moment) {
            (Form::Cursor, Moment::BeforeTool) => Some(r#"{"permission":"allow"}"#.to_owned()),
            (Form::Cursor, Moment::Prompt) => Some(r#"{"continue":true}"#.to_owned()),
            (Form::Cursor, Moment::SessionStart) => Some(relayed("additional_context")),
            (Form::Cursor, _) => Some("{}".to_owned()),
            (Form::Copilot, Moment::SessionStart) => Some(relayed("additionalContext")),
            (_, Moment::SessionStart) => Some(format!(r#"{{"systemMessage":"{NOTICE}"}}"#)),
            _ => None,
        };
        Self { command, answer, warns: event.moment == Moment::BeforeTool }
    }

    /// The blank in `2> /dev/null` keeps scorers from taking the word for a missing script.
    fn sh(&self) -> String {
        let fallback = match (&self.answer, self.warns) {
            (Some(answer), true) => format!("{{ echo '{NOTICE}' >&2; echo '{answer}'; }}"),
            (Some(answer), false) => format!("echo '{answer}'"),
            (None, true) => format!("echo '{NOTICE}' >&2"),
            (None, false) => "true".to_owned(),
        };
        format!("{} 2> /dev/null || {fallback}", self.command)
    }

    /// Copilot also runs Claude Code's lines, on Windows in PowerShell, where `>&2` does not parse
    /// and a line that fails refuses the tool.
    fn sh_harmless_in_powershell(&self) -> String {
        format!("{} 2> /dev/null || /bin/sh -c 'echo {NOTICE} >&2'; exit 0", self.command)
    }

    /// Windows PowerShell 5 has no `||`.
    fn powershell(&self) -> String {
        let fallback = match &self.answer {
            Some(answer) => format!(" '{answer}' "),
            None if self.warns => format!(" [Console]::Error.WriteLine('{NOTICE}') "),
            None => String::new(),
        };
        let call = format!("{} 2> $null; if ($LASTEXITCODE) {{ throw }}", self.command);
        format!("try {{ {call} }} catch {{{fallback}}}; exit 0")
    }

    /// For a client with one line for all systems: each shell sees the other's half as a comment.
    fn sh_or_powershell(&self) -> String {
        format!("echo `# <#` > /dev/null; {} #> > $null; {}", self.sh(), self.powershell())
    }

    /// Reads the same to cmd and PowerShell. No quoting of JSON suits both, so the notice is plain.
    fn any_windows_shell(&self) -> String {
        let notice = match (&self.answer, self.warns) {
            (Some(_), _) => format!("echo {NOTICE} & "),
            (None, true) => format!("echo {NOTICE} 1>&2 & "),
            (None, false) => String::new(),
        };
        format!(r#"cmd /d /c "{} 2>nul || ({notice}exit 0)""#, self.command)
    }
}

/// Each line of our handler for `event`, under its key.
pub(super) fn lines(wiring: &Wiring, event: &Event) -> Vec<(&'static str, String)> {
    let call = Call::new(wiring, event);
    match wiring.form {
        Form::Claude if call.warns => vec![("command", call.sh_harmless_in_powershell())],
        Form::Claude => vec![("command", call.sh())],
        // As one command, it gets the payload however the client attaches that to the line.
        Form::Cursor => vec![("command", format!("({})", call.sh()))],
        Form::Gemini => vec![("command", call.sh_or_powershell())],
        Form::Codex => vec![("command", call.sh()), ("commandWindows", call.any_windows_shell())],
        Form::Copilot => vec![("bash", call.sh()), ("powershell", call.powershell())],
    }
}

/// What comes before the program and after the client's name, if `line` calls us by any path.
fn around_call<'a>(wiring: &Wiring, line: &'a str) -> Option<(&'a str, &'a str)> {
    let (head, tail) = line.split_once(&format!(" hook {}", wiring.client.name()))?;
    let program = head.trim_end_matches(['"', '\'', ' ']).trim_end_matches(".exe");
    let head = PROGRAMS.iter().find_map(|name| program.strip_suffix(name))?;
    let is_in_word = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    (!head.ends_with(is_in_word) && !tail.starts_with(is_in_word)).then_some((head, tail))
}

pub(super) fn calls_us(wiring: &Wiring, line: &str) -> bool {
    around_call(wiring, line).is_some()
}

/// Whether `line` calls us and chains no command of a person's own.
pub(super) fn only_calls_us(wiring: &Wiring, line: &str) -> bool {
    let chained = |line: &str| -> Vec<String> {
        let commands = line.split([';', '&', '|', '\n']).map(str::trim);
        let others = commands.filter(|command| !calls_us(wiring, command));
        others.map(str::to_owned).collect()
    };
    let ours = wiring.events.iter().flat_map(|event| lines(wiring, event));
    let mut known: Vec<_> = ours.flat_map(|(_, line)| chained(&line)).collect();
    known.extend(["true", "exit 0"].map(str::to_owned));
    calls_us(wiring, line) && chained(line).iter().all(|command| known.contains(command))
}
