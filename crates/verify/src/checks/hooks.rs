//! Hooks that do something, in any client's file. All the files count together.

use baba_hooks::declared::{Action, Handler, Purpose};
use baba_repo::{path, text};

use super::Answers;
use crate::answer::{
    Answer, FILLER, Fault, IDLE_HOOK, MALFORMED, MISSING_SCRIPT, NEVER_LOADED, Proof,
};
use crate::evidence::{Evidence, quoted};
use crate::inventory::home_of;
use crate::prose::Prose;
use crate::script::{self, Activity};

/// The most handlers of one file that are read.
const MAX_HANDLERS: usize = 200;

pub struct Hook {
    pub file: String,
    /// The project's root, as its client sees it.
    pub home: String,
    pub handler: Handler,
    /// Why it is good for nothing.
    pub fault: Option<Fault>,
}

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let hooks = all(evidence);
    let any = |purpose: Option<Purpose>, reason: &str| {
        let is_wanted = |hook: &&Result<Hook, Fault>| {
            hook.as_ref()
                .ok()
                .zip(purpose)
                .is_none_or(|(hook, purpose)| hook.handler.purpose == purpose)
        };
        Answer::any(hooks.iter().filter(is_wanted).map(|hook| {
            let hook = hook.as_ref().map_err(Fault::clone)?;
            hook.fault.clone().map_or_else(|| Ok(Proof::new(&hook.file, reason)), Err)
        }))
    };
    let works = any(None, "it has a well-formed hook, and the scripts that its hooks run exist");
    let first = |flaw| {
        hooks
            .iter()
            .flatten()
            .filter_map(|hook| hook.fault.clone())
            .find(|fault| fault.flaw == flaw)
    };
    vec![
        ("HKS-02", works.clone().unless(|| first(&MALFORMED))),
        ("HKS-05", works.clone().unless(|| first(&MISSING_SCRIPT))),
        ("HKS-01", works),
        ("HKS-03", any(Some(Purpose::Gate), "it has a hook that can stop an action")),
        ("HKS-04", any(Some(Purpose::Feedback), "it has a hook that sees the agent's work")),
    ]
}

/// Every handler, and each file that has none to offer.
pub fn all<'e>(evidence: &'e Evidence<'_>) -> &'e [Result<Hook, Fault>] {
    evidence.hooks.get_or_init(|| {
        let mut hooks = Vec::new();
        for (file, format) in &evidence.inventory.hook_files {
            let handlers = evidence
                .data(file)
                .and_then(|data| format.handlers(&data).map_err(|why| NEVER_LOADED.at(file, why)));
            match handlers {
                Ok(handlers) if handlers.is_empty() => {
                    hooks.push(Err(IDLE_HOOK.at(file, "it declares no handler")))
                }
                Ok(handlers) => hooks.extend(
                    handlers
                        .into_iter()
                        .take(MAX_HANDLERS)
                        .map(|it| Ok(Hook::judged(evidence, file, it))),
                ),
                Err(fault) => hooks.push(Err(fault)),
            }
        }
        hooks.sort_by_key(Result::is_err);
        hooks
    })
}

impl Hook {
    fn judged(evidence: &Evidence<'_>, file: &str, handler: Handler) -> Self {
        let home = if file == "hooks/hooks.json" { "" } else { home_of(file) };
        let mut hook = Self { file: file.to_owned(), home: home.to_owned(), handler, fault: None };
        hook.fault = hook.find_fault(evidence).map(|fault| {
            let settings = evidence.snapshot.read(file).unwrap_or_default();
            let event = settings.find(&format!("\"{}\"", hook.handler.event));
            fault.on_line(event.map(|at| text::line_at(&settings, at)))
        });
        hook
    }

    /// Where its command starts.
    pub fn dir(&self) -> String {
        let dir = self.handler.dir.as_deref().and_then(|dir| path::resolve(&self.home, dir));
        dir.unwrap_or_else(|| self.home.clone())
    }

    fn find_fault(&self, evidence: &Evidence<'_>) -> Option<Fault> {
        let Self { file, handler, .. } = self;
        let name = || format!("the {} hook", quoted(&handler.event));
        if let Some(matcher) = handler.dead_matcher() {
            return Some(
                NEVER_LOADED.at(
                    file,
                    format!("{} waits for {}, which is no tool", name(), quoted(matcher)),
                ),
            );
        }
        let line = match &handler.action {
            Action::Command(line) => line,
            Action::Elsewhere => return None,
            Action::Malformed(why) => return Some(MALFORMED.at(file, format!("{} {why}", name()))),
            Action::Prompt(prompt) => {
                let hollowness = Prose::of(prompt).hollowness(|| false)?;
                return Some(FILLER.at(file, format!("the prompt of {} {hollowness}", name())));
            }
        };
        let idle = |what: &str| {
            Some(IDLE_HOOK.at(file, format!("{} runs {}, which {what}", name(), quoted(line))))
        };
        match (script::activity(evidence.snapshot, line, &self.dir()), handler.purpose) {
            (Activity::Broken(script, why), _) => Some(
                MISSING_SCRIPT
                    .at(file, format!("{} runs {}, which {why}", name(), quoted(&script))),
            ),
            (Activity::Works, _) | (Activity::Speaks, Purpose::Other) => None,
            (Activity::Refuses, Purpose::Gate) if handler.is_narrow() => None,
            (Activity::Refuses, _) => idle("refuses whatever it is given"),
            (Activity::Speaks | Activity::Idle, _) => idle("checks nothing"),
        }
    }
}
