//! `baba run`, which a fault or a kill only interrupts.

use std::cell::Cell;
use std::time::Duration;

use baba_agent::{Event, Options, Person, Report, Runs, Start, Status};
use baba_board::clip;
use baba_model::{Model, ModelError};

use super::{Assignment, Effort, Ending, Worker};
use crate::Error;
use crate::unattended::faults::{Fault, Kind};

/// A provider that asks for longer has run out of quota. The agent sits shorter waits out itself.
const LONG_WAIT: Duration = Duration::from_secs(15 * 60);

/// Keeps how the last request to the model failed, if it did.
struct Listener<'a> {
    person: &'a dyn Person,
    failure: Cell<Option<(&'static str, Option<Duration>)>>,
}

impl Person for Listener<'_> {
    fn see(&self, event: &Event) {
        if let Event::Replied(exchange) = event {
            self.failure.set(exchange.error.map(|kind| (kind, exchange.retry_after)));
        }
        self.person.see(event);
    }

    fn messages(&self) -> Vec<String> {
        self.person.messages()
    }
}

impl Worker {
    pub(super) fn check_model(&self) -> Result<(), Error> {
        let choice = self.options.choice().map_err(|error| {
            let remedy = format!(
                "{}; or bring your own worker with --agent",
                error.remedy().unwrap_or_default()
            );
            Error::new(&error, remedy)
        })?;
        match Model::connect(&choice, &|name| std::env::var(name).ok(), &self.cancel) {
            Ok(_) | Err(ModelError::Exhausted { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn run_agent(
        &self,
        assignment: &Assignment,
        person: &dyn Person,
    ) -> Result<Effort, Error> {
        let own_cap = self.options.limits().cost;
        let options = Options {
            check: Some(assignment.gate.clone()),
            max_cost: Some(own_cap.min(assignment.money).max(0.0)),
            shift: Some(assignment.shift.clone()),
            ..self.options.clone()
        };
        let listener = Listener { person, failure: Cell::new(None) };
        let run = |start| {
            baba_agent::run(&self.loops.root, start, options, &listener, self.cancel.clone())
        };
        let outcome = match self.report(&assignment.shift) {
            Some(report) if report.status == Status::Done => Ok(report),
            Some(report) => {
                let message = Some(assignment.mail.join("\n\n")).filter(|text| !text.is_empty());
                run(Start::Resume { id: Some(report.id), message })
            }
            None => run(Start::New { task: assignment.prompt.clone(), carry: Vec::new() }),
        };
        let report = match outcome {
            Ok(report) => report,
            Err(error) => {
                let ending = match error {
                    Error::Cancelled => Ending::Cancelled,
                    error => fault(&error.with_remedy(), None),
                };
                return Ok(Effort { ending, spent: assignment.spent, said: Vec::new() });
            }
        };
        let mut said = Vec::new();
        Runs::open(&self.loops.checkout)?.events(&report.id, |event| {
            if let Event::Said { text } = event {
                said.push(text);
            }
        })?;
        let ending = ending(&report, listener.failure.get(), assignment.money < own_cap);
        Ok(Effort { ending, spent: report.spend.into(), said })
    }
}

fn ending(
    report: &Report,
    failure: Option<(&str, Option<Duration>)>,
    is_last_money: bool,
) -> Ending {
    let cause = report.reason.as_deref().unwrap_or_default();
    match (report.status, failure) {
        (Status::Done, _) => Ending::Finished,
        (Status::Cancelled, _) => Ending::Cancelled,
        (Status::Budget, _) if is_last_money && cause.contains("--max-cost") => Ending::OutOfMoney,
        // A full window is the agent's own doing.
        (Status::Budget, _) | (_, Some(("context_overflow", _))) => {
            Ending::Unfinished(clip(cause, 400))
        }
        (_, Some((_, Some(wait)))) if wait > LONG_WAIT => {
            fault(cause, Some(Kind::Quota(Some(wait))))
        }
        (_, Some(("retries_exhausted" | "not_listening", wait))) => match Kind::of(cause) {
            Kind::Quota(stated) => fault(cause, Some(Kind::Quota(wait.or(stated)))),
            _ => fault(cause, Some(Kind::Transient(wait))),
        },
        // Credit that has run out does not come back by itself.
        (_, Some(("no_credit", _))) => fault(cause, Some(Kind::Other)),
        (_, Some(_)) => fault(cause, None),
        _ if report.spend.turns == 0 => fault(cause, None),
        _ => Ending::Unfinished(clip(cause, 400)),
    }
}

fn fault(cause: &str, kind: Option<Kind>) -> Ending {
    Ending::Fault(Fault { kind: kind.unwrap_or_else(|| Kind::of(cause)), cause: clip(cause, 400) })
}
