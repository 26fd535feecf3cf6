//! The gates, a linter and a check, run inside an agent's loop on what that agent changed.

mod lint;
mod session;
mod turn;
mod wording;

use std::sync::mpsc;
use std::time::{Duration, Instant};

use baba_gates::Gate;
use baba_hooks::{Answer, Reply, ToolUse};
use baba_repo::git::Changed;
use baba_repo::settings::HookSettings;
use baba_repo::shell::{self, Ending, Ran};
use baba_repo::{Approvals, Finding, Snapshot};

use self::session::{Session, TurnMark};
use self::turn::Turn;
use crate::Workspace;
use crate::wrap::{self, Request, Wrap};

/// The person is waiting for an answer to their prompt.
const START_SECONDS: u32 = 20;
/// The client is waiting for the guard's answer.
const LATE_START_SECONDS: u32 = 4;
/// For ending a command that ran into the deadline, and wording what was found until then.
const GRACE: Duration = Duration::from_secs(1);
const SENT_BACK: &str = "sent back";

type Reader = fn(&HookSettings) -> Option<String>;
const LINT: (&str, Reader) = ("lint", |hooks| hooks.lint.clone());
const CHECK: (&str, Reader) = ("check", |hooks| hooks.check.clone());
const COMMANDS: [(&str, Reader); 2] = [LINT, CHECK];

pub(crate) struct Sensors {
    workspace: Workspace,
    session: Session,
    request: Request,
    notices: Vec<String>,
}

type Outcome = Result<Answer, Box<dyn std::error::Error>>;

impl Sensors {
    /// `None` for a user without a home folder, where nothing could be remembered.
    pub fn new(workspace: Workspace, session: &str) -> Option<Self> {
        let session = Session::new(workspace.place.home.as_ref()?, &workspace.place.root, session);
        let request = Request::everything(&workspace.settings);
        Some(Self { workspace, session, request, notices: Vec::new() })
    }

    /// The user's own setting comes first.
    fn setting<T>(&self, of: impl Fn(&HookSettings) -> Option<T>) -> Option<T> {
        of(&self.workspace.user.hooks).or_else(|| of(&self.workspace.settings.hooks))
    }

    fn seconds(&self) -> u32 {
        let seconds = self.setting(|hooks| hooks.deadline).unwrap_or(HookSettings::DEADLINE);
        seconds.clamp(1, HookSettings::MAX_DEADLINE)
    }

    fn turn(&self) -> Turn<'_> {
        Turn { root: &self.workspace.place.root, session: &self.session, request: &self.request }
    }

    /// A sensor that fails or overruns holds nobody up: the person is told, and the agent goes on.
    fn within(
        mut self,
        seconds: u32,
        job: impl FnOnce(&mut Self, Instant) -> Outcome + Send + 'static,
    ) -> Reply {
        let time = Duration::from_secs(seconds.into());
        let (deadline, (done, reply)) = (Instant::now() + time, mpsc::channel());
        std::thread::spawn(move || {
            let answer = job(&mut self, deadline).unwrap_or_else(|error| {
                self.notices.push(format!("baba could not check the agent's changes: {error}"));
                Answer::NoObjection
            });
            done.send(Reply { answer, notices: self.notices })
        });
        reply.recv_timeout(time + GRACE).unwrap_or_else(|_| Reply {
            notices: vec![format!("baba's checks did not finish in {seconds} s (hooks.deadline).")],
            ..Reply::default()
        })
    }

    pub fn start(mut self, prompt: Option<&str>) -> Reply {
        if prompt.is_some_and(|prompt| prompt.contains(wording::SENT_BACK)) {
            return Reply::default();
        }
        self.session.unmark(SENT_BACK);
        let is_new = prompt.is_none();
        if is_new {
            let waiting =
                COMMANDS.into_iter().filter_map(|(key, of)| self.approval(key, of)?.err());
            self.notices = waiting.collect();
        }
        self.within(START_SECONDS, move |sensors, _| {
            sensors.turn().begin()?;
            if is_new && !sensors.session.turn_is(TurnMark::Begun) {
                return Err("its state folder (XDG_STATE_HOME) cannot be written".into());
            }
            Ok(Answer::NoObjection)
        })
    }

    fn edited(&self, tool: &ToolUse) -> Vec<String> {
        tool.written().filter_map(|path| self.workspace.inside(path)).collect()
    }

    /// If no event has marked the turn's start, as in a work tree entered since, this call does.
    pub fn before_tool(self, tool: &ToolUse) {
        let paths = self.edited(tool);
        let see =
            move |sensors: &Self| paths.iter().for_each(|path| drop(sensors.turn().see(path)));
        if self.session.turn_is(TurnMark::Begun) || !self.session.mark_turn(TurnMark::Begun) {
            return see(&self);
        }
        self.within(LATE_START_SECONDS, move |sensors, _| {
            sensors.turn().begin()?;
            see(sensors);
            Ok(Answer::NoObjection)
        });
    }

    pub fn after_edit(mut self, tool: &ToolUse) -> Reply {
        let paths = self.edited(tool);
        if paths.is_empty() || self.setting(|hooks| hooks.after_edit) == Some(false) {
            return Reply::default();
        }
        // A test that moves is deleted by one edit and added by the next.
        self.request.gates.gates.retain(|gate| *gate != Gate::Tampering);
        let seconds = self.seconds();
        self.within(seconds, move |sensors, deadline| {
            let snapshot = sensors.snapshot(&paths)?;
            let kept = paths.iter().filter(|path| snapshot.has(path));
            let mut changes: Vec<_> = kept.filter_map(|path| sensors.turn().edit(path)).collect();
            let lints = sensors.lint(&mut changes, deadline)?;
            let lines = [sensors.gates(&snapshot, changes), lints].concat();
            Ok(match lines.is_empty() {
                true => Answer::NoObjection,
                false => Answer::Feedback(format!(
                    "baba found new problems in this edit:{}",
                    wording::list(&lines)
                )),
            })
        })
    }

    pub fn at_stop(self, is_repeat: bool) -> Reply {
        self.session.mark_turn(TurnMark::Stopped);
        if is_repeat {
            self.session.unmark(SENT_BACK);
        }
        if is_repeat
            || self.session.is_marked(SENT_BACK)
            || self.setting(|hooks| hooks.at_stop) == Some(false)
        {
            return Reply::default();
        }
        let seconds = self.seconds();
        self.within(seconds, |sensors, deadline| {
            let mut work = sensors.turn().work()?;
            let snapshot = sensors.snapshot(&[])?;
            work.changes.retain(|change| {
                !snapshot.is_excluded(&change.path) && !snapshot.is_ignored(&change.path)
            });
            let mut text = wording::list(&sensors.gates(&snapshot, work.changes));
            if work.is_any
                && let Some(check) = sensors.command(CHECK)
                && let Some(Ran { ending, output }) = sensors.run(&check, "", deadline)?
                && ending != Ending::Exit(Some(0))
            {
                text += &wording::failed_check(&check, &output);
            }
            // If it can't be remembered that the agent was sent back, that could go on for ever.
            if text.is_empty() || !sensors.session.mark(SENT_BACK) {
                return Ok(Answer::NoObjection);
            }
            let close = "Fix these, or tell the user why not. You will not be sent back again.";
            Ok(Answer::SendBack(format!("{}{text}\n{close}", wording::SENT_BACK)))
        })
    }

    fn snapshot(&self, paths: &[String]) -> Result<Snapshot, baba_repo::WalkError> {
        wrap::glance(&self.workspace.place.root, &self.workspace.settings, paths)
    }

    fn gates(&self, snapshot: &Snapshot, changes: Vec<Changed>) -> Vec<String> {
        Wrap::of_edits(snapshot, &self.request, changes)
            .findings
            .iter()
            .map(Finding::sentence)
            .collect()
    }

    fn lint(&mut self, changes: &mut [Changed], deadline: Instant) -> std::io::Result<Vec<String>> {
        let patterns =
            self.setting(|hooks| Some(hooks.lint_files.clone()).filter(|list| !list.is_empty()));
        let is_linted = |change: &&mut Changed| match &patterns {
            Some(patterns) => baba_repo::rules_match(patterns, &change.path),
            None => baba_graph::Language::of_file(&change.path).is_some(),
        };
        let mut lines = Vec::new();
        for change in changes.iter_mut().filter(is_linted) {
            let Some(linter) = self.command(LINT) else { break };
            let file = format!("./{}", change.path);
            let Some(ran) = self.run(&lint::script(&linter), &file, deadline)? else { break };
            // A linter that fixes has moved the lines.
            change.after = self.turn().see(&change.path);
            let has_failed = ran.ending != Ending::Exit(Some(0));
            let new = lint::new_in(&ran.output, has_failed, change, &self.session);
            lines.extend(new.iter().map(|line| wording::quoted(line)));
        }
        Ok(lines)
    }

    /// A command that is set: the user's own or an approved one, else the notice that it is neither.
    fn approval(&self, key: &str, of: Reader) -> Option<Result<String, String>> {
        let Workspace { user, place, .. } = &self.workspace;
        let command = self.setting(of).filter(|command| !command.trim().is_empty())?;
        let approvals = place.home.as_ref().and_then(|home| Approvals::load(home).ok());
        if of(&user.hooks).is_some()
            || approvals.is_some_and(|all| all.covers(&place.root, &command))
        {
            return Some(Ok(command));
        }
        Some(Err(format!(
            "baba does not run this repository's hooks.{key}, `{}`, until `baba config trust` approves it.",
            wording::quoted(&command)
        )))
    }

    fn command(&mut self, (key, of): (&str, Reader)) -> Option<String> {
        self.approval(key, of)?.map_err(|notice| self.tell_once(notice)).ok()
    }

    /// `None` if it gave no verdict, which is not the agent's fault.
    fn run(&mut self, script: &str, file: &str, deadline: Instant) -> std::io::Result<Option<Ran>> {
        let ran = shell::run(
            script,
            &self.workspace.place.root,
            &[(lint::FILE_VARIABLE, file)],
            deadline,
        )?;
        let name = wording::quoted(script);
        if ran.ending == Ending::Deadline {
            self.notices.push(format!(
                "baba: `{name}` was ended after {} s (hooks.deadline).",
                self.seconds()
            ));
        } else if ran.lacks_program() {
            self.tell_once(format!("baba: `{name}` is not installed here."));
        } else {
            return Ok(Some(ran));
        }
        Ok(None)
    }

    fn tell_once(&mut self, notice: String) {
        if self.session.mark(&notice) {
            self.notices.push(notice);
        }
    }
}
