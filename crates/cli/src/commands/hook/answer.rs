//! `baba hook CLIENT`. It bypasses the argument parser, whose exit 2 would block every tool call,
//! and whose set-up would be most of this command's time.

use std::ffi::OsString;
use std::io::{self, Read};

use baba_harness::answer::{self, Surroundings};
use baba_hooks::{Answer, Dialect, Event, Payload, Reply, ToolUse};
use baba_repo::Home;
use baba_repo::text::Text;

use crate::ui::Ui;

const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

pub struct Invocation {
    dialect: Dialect,
    event: Option<String>,
    directory: Option<String>,
}

impl Invocation {
    /// `None` unless the arguments are `hook CLIENT`, with any flags but help.
    pub fn recognise(arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        let mut words = arguments.map(|word| word.to_string_lossy().into_owned());
        let (mut is_hook, mut dialect, mut event, mut directory) = (false, None, None, None);
        while let Some(word) = words.next() {
            match word.as_str() {
                "-h" | "--help" => return None,
                "-C" => directory = words.next(),
                "--event" => event = words.next(),
                flag if let Some(name) = flag.strip_prefix("--event=") => {
                    event = Some(name.to_owned())
                }
                flag if flag.starts_with('-') => {}
                "hook" if !is_hook => is_hook = true,
                "install" | "uninstall" | "help" if dialect.is_none() => return None,
                _ if !is_hook => return None,
                word => dialect = dialect.or(Dialect::of(word)),
            }
        }
        Some(Self { dialect: dialect?, event, directory })
    }

    /// Whatever happens, the client gets an answer that it understands.
    pub fn answer(&self) {
        let ui = Ui::new(false);
        let (payload, reply) = self.judge(&ui);
        if let Some(json) = reply.render(&payload) {
            let _ = ui.line(&json);
        }
        if !reply.shows_notices(&payload) {
            reply.notices.iter().for_each(|notice| ui.warn(notice));
        }
    }

    fn judge(&self, ui: &Ui) -> (Payload, Reply) {
        let mut bytes = Vec::with_capacity(4096);
        let _ = io::stdin().lock().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes);
        if bytes.len() as u64 == MAX_PAYLOAD_BYTES {
            let _ = io::copy(&mut io::stdin().lock(), &mut io::sink());
            let event = Event::BeforeTool(ToolUse::default());
            let answer = Answer::Refuse(answer::unjudged("The call is larger than 256 MiB."));
            let payload =
                Payload { event, name: "PreToolUse".into(), ..Payload::unreadable(self.dialect) };
            return (payload, Reply { answer, ..Reply::default() });
        }
        let text = match String::from_utf8(bytes) {
            Ok(text) if text.starts_with('{') && !text.starts_with("{\0") => text,
            text => {
                let bytes = text.map_or_else(|error| error.into_bytes(), String::into_bytes);
                Text::decode(bytes).unwrap_or_default().content
            }
        };
        let Some(payload) = Payload::parse(self.dialect, self.event.as_deref(), &text) else {
            ui.warn(
                "baba hook expects a coding agent's JSON on stdin; `baba guard` judges a command",
            );
            return (Payload::unreadable(self.dialect), Reply::default());
        };
        let here = std::env::current_dir().ok().and_then(|dir| dir.try_into().ok());
        let here: camino::Utf8PathBuf = here.unwrap_or_default();
        let variable = payload.dialect.project_variable().and_then(|name| std::env::var(name).ok());
        let project = self.directory.clone().or(variable).filter(|dir| !dir.is_empty());
        let surroundings =
            Surroundings { cwd: here, project: project.map(Into::into), home: Home::from_env() };
        let reply = std::panic::catch_unwind(|| answer::respond(&payload, surroundings));
        (payload, reply.unwrap_or_default())
    }
}
