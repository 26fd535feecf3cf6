//! The person at the terminal, if there is one.

use baba_board::{Packet, Verification};
use baba_harness::board::{Attendant, Desk, Gate};

use crate::ui::{BAD, DIM, GOOD, Ui, paint, plain};

/// Coding agents set these for their commands, some of which do get a terminal.
const AGENT_VARIABLES: [&str; 14] = [
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLINE_ACTIVE",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "BABA_AGENT",
];

pub struct Terminal<'a> {
    pub desk: &'a Desk,
    pub ui: &'a Ui,
}

impl Terminal<'_> {
    pub fn has_person(&self) -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        self.ui.can_ask() && !AGENT_VARIABLES.into_iter().any(is_set)
    }

    /// False if there is no person to ask.
    pub fn agrees(&self, question: &str) -> bool {
        self.has_person() && self.ui.confirm(question) == Some(true)
    }
}

impl Attendant for Terminal<'_> {
    /// Whoever types `verify` has asked for the project's tests, but not for any text that a clone brings.
    fn allows(&self, gate: &Gate) -> bool {
        // Whole and escaped: what is approved is exactly what is shown.
        let question = format!("Run {:?} on your machine, outside any sandbox?", gate.command);
        gate.is_usual
            || self.agrees(&question)
                && self.desk.approve(std::slice::from_ref(&gate.command)).is_ok()
    }

    fn running(&self, command: &str) {
        self.ui.note(&paint(DIM, format!("Running {}", baba_board::shown_command(command))));
    }

    fn ran(&self, record: &Verification) {
        if !record.has_passed() && !record.evidence.is_empty() {
            self.ui.note(&plain(&record.evidence));
        }
        self.ui.note(&paint(if record.has_passed() { GOOD } else { BAD }, record.summary()));
    }

    fn closes(&self, packet: &Packet) -> Option<String> {
        self.has_person().then_some(())?;
        self.ui.print(&plain(packet)).ok()?;
        self.agrees("Close this task?").then(|| self.desk.person())
    }
}
