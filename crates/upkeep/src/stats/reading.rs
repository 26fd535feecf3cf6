//! One run's records, read once from start to end. A damaged line costs only itself.

use baba_agent::{Runs, Status, TRANSCRIPT_VERSION, Verdict};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Meter, Selection, Share, pattern};
use crate::lines::{Line, Lines};
use crate::records::{Call, Entry, Export, Span};

/// For a model or tool whose name was on a damaged line.
const UNKNOWN: &str = "unknown";
const TRACE: &str = "trace.jsonl";

#[derive(Debug, Serialize)]
pub struct Run {
    pub id: String,
    pub status: Status,
    pub reason: Option<String>,
    /// `None` if the first record is damaged.
    pub started: Option<Timestamp>,
    /// Its first line.
    pub task: String,
    /// The last that it used.
    pub model: String,
    #[serde(flatten)]
    pub meter: Meter,
    pub calls: u64,
    pub failed_calls: u64,
}

impl Run {
    pub(super) fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Budget | Status::Interrupted)
    }
}

/// What could not be read of one file.
#[derive(Debug, Serialize)]
pub struct Damage {
    pub file: String,
    /// The first that is left out.
    pub line: Option<u64>,
    pub cause: String,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub line: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub is_error: bool,
    pub place: Place,
}

pub(super) enum Fact<'a> {
    Request {
        model: &'a str,
        meter: Meter,
        place: Place,
    },
    /// With its share of the turn that made it. A killed run's last call has no answer.
    Call {
        call: &'a Call,
        share: Share,
        answer: Option<Answer>,
    },
    /// One of the user's after the task, with what was spent from there to the next.
    Message {
        text: &'a str,
        share: Share,
    },
    FailedCheck {
        name: &'a str,
    },
}

pub(super) struct Reading<'a> {
    pub runs: &'a Runs,
    pub selection: &'a Selection,
    pub damage: Vec<Damage>,
}

impl Reading<'_> {
    /// `None` if the run is not selected, or cannot be read at all.
    pub fn transcript(&mut self, id: &str, see: &mut dyn FnMut(Fact<'_>)) -> Option<Run> {
        let (path, selection) = (self.runs.transcript(id), self.selection);
        let changed = path.metadata().and_then(|found| found.modified()).ok();
        let changed = changed.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
        let (mut replay, mut newer) = (None, None);
        let is_live = self.is_live(id);
        self.each(id, path, |line: &Line<Entry>| {
            let started = match line.record {
                Some(Entry::Started { version, .. }) if version > TRANSCRIPT_VERSION => {
                    newer = Some(version);
                    return false;
                }
                Some(Entry::Started { started, .. }) => started,
                _ => changed,
            };
            if replay.is_none() && !selection.covers(started) {
                return false;
            }
            let replay = replay.get_or_insert_with(|| Replay::new(id));
            if let Some(entry) = &line.record {
                replay.apply(entry, Place { line: line.number, bytes: line.bytes }, see);
            }
            true
        });
        if let Some(version) = newer {
            let cause = format!(
                "it is format {version}, and this release reads up to {TRANSCRIPT_VERSION}: upgrade baba"
            );
            self.note(id, &self.runs.transcript(id), None, cause);
        }
        Some(replay?.finish(is_live, see))
    }

    /// The trace has the times, and the requests that failed.
    pub fn trace(&mut self, id: &str, see: &mut dyn FnMut(&Span, u64)) {
        let path = self.runs.folder(id).join(TRACE);
        if path.metadata().is_ok_and(|found| found.len() > 0) {
            self.each(id, path, |line: &Line<Export>| {
                line.record.iter().flat_map(Export::spans).for_each(|span| see(span, line.number));
                true
            });
        }
    }

    fn is_live(&self, id: &str) -> bool {
        crate::usage::is_locked(&self.runs.transcript(id))
    }

    /// For as long as `wants` says so.
    fn each<T: DeserializeOwned>(
        &mut self,
        id: &str,
        path: Utf8PathBuf,
        mut wants: impl FnMut(&Line<T>) -> bool,
    ) {
        let (mut first, mut damaged, mut is_empty) = (None, 0_u64, true);
        let read = Lines::open(&path).and_then(|mut lines| {
            while let Some(line) = lines.read()? {
                is_empty = false;
                if !wants(&line) {
                    break;
                }
                // The last line of a live run is still being written.
                if line.record.is_none() && (line.is_whole || !self.is_live(id)) {
                    (first, damaged) = (first.or(Some(line.number)), damaged + 1);
                }
            }
            Ok(())
        });
        let cause = match (read, damaged) {
            (Err(error), _) => format!("it cannot be read: {error}"),
            (_, 0) if is_empty && !self.is_live(id) => "it is empty".into(),
            (_, 0) => return,
            (_, 1) => "this record is torn or corrupt, and is left out".into(),
            _ => format!("{damaged} records from here on are torn or corrupt, and are left out"),
        };
        self.note(id, &path, first, cause);
    }

    fn note(&mut self, id: &str, path: &Utf8Path, line: Option<u64>, cause: String) {
        let file = format!(".agent/runs/{id}/{}", path.file_name().unwrap_or_default());
        self.damage.push(Damage { file, line, cause });
    }
}

struct Replay {
    run: Run,
    /// The calls of the last reply that have no answer yet.
    pending: Vec<(Call, Share)>,
    has_heard_task: bool,
    message: Option<(String, Meter)>,
}

impl Replay {
    fn new(id: &str) -> Self {
        let run = Run {
            id: id.to_owned(),
            status: Status::Running,
            reason: None,
            started: None,
            task: String::new(),
            model: UNKNOWN.into(),
            meter: Meter::default(),
            calls: 0,
            failed_calls: 0,
        };
        Self { run, pending: Vec::new(), has_heard_task: false, message: None }
    }

    fn apply(&mut self, entry: &Entry, place: Place, see: &mut dyn FnMut(Fact<'_>)) {
        let run = &mut self.run;
        match entry {
            Entry::Started { started, task, .. } => {
                (run.started, run.task) =
                    (Some(*started), pattern::shown(pattern::first_line(task)));
            }
            Entry::Opened { model } => {
                (run.model, run.status, run.reason) = (model.clone(), Status::Running, None);
            }
            Entry::Heard { text } => {
                self.close_message(see);
                if std::mem::replace(&mut self.has_heard_task, true) {
                    self.message = Some((text.clone(), Meter::default()));
                }
            }
            Entry::Replied { turn, usage, cost } => {
                let (meter, parts) = (Meter::of_request(*usage, *cost, true), turn.calls.len());
                self.close_calls(see);
                self.spend(meter, None, place, see);
                let shares = (0..).map(|index| meter.part(index, parts as u64));
                self.pending = turn.calls.iter().cloned().zip(shares).collect();
            }
            Entry::Spent { usage, cost, is_turn, model } => {
                self.spend(
                    Meter::of_request(*usage, *cost, *is_turn),
                    model.as_deref(),
                    place,
                    see,
                );
            }
            Entry::Called { id, is_error } => {
                let (call, share) = match self.pending.iter().position(|(call, _)| call.id == *id) {
                    Some(index) => self.pending.remove(index),
                    None => (Call { name: UNKNOWN.into(), ..Call::default() }, Share::default()),
                };
                self.call(&call, share, Some(Answer { is_error: *is_error, place }), see);
            }
            Entry::Checked { checks } => {
                let failed = checks.iter().filter(|check| check.verdict == Verdict::Failed);
                failed.for_each(|check| see(Fact::FailedCheck { name: &check.name }));
            }
            Entry::Ended { status, reason } => {
                (run.status, run.reason) = (*status, reason.as_deref().map(pattern::shown));
            }
            Entry::Other => {}
        }
    }

    fn spend(
        &mut self,
        meter: Meter,
        model: Option<&str>,
        place: Place,
        see: &mut dyn FnMut(Fact<'_>),
    ) {
        self.run.meter += meter;
        self.message.iter_mut().for_each(|(_, since)| *since += meter);
        see(Fact::Request { model: model.unwrap_or(&self.run.model), meter, place });
    }

    fn call(
        &mut self,
        call: &Call,
        share: Share,
        answer: Option<Answer>,
        see: &mut dyn FnMut(Fact<'_>),
    ) {
        self.run.calls += 1;
        self.run.failed_calls += u64::from(answer.is_some_and(|answer| answer.is_error));
        see(Fact::Call { call, share, answer });
    }

    fn close_calls(&mut self, see: &mut dyn FnMut(Fact<'_>)) {
        for (call, share) in std::mem::take(&mut self.pending) {
            self.call(&call, share, None, see);
        }
    }

    fn close_message(&mut self, see: &mut dyn FnMut(Fact<'_>)) {
        if let Some((text, since)) = self.message.take() {
            see(Fact::Message { text: &text, share: since.whole() });
        }
    }

    fn finish(mut self, is_live: bool, see: &mut dyn FnMut(Fact<'_>)) -> Run {
        self.close_calls(see);
        self.close_message(see);
        if self.run.status == Status::Running && !is_live {
            self.run.status = Status::Interrupted;
        }
        Run { model: pattern::shown(&self.run.model), ..self.run }
    }
}
