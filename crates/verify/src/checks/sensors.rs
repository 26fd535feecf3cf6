//! Sensors that have something to read, and whose commands can fail.

use baba_profile::{Command, Origin};
use baba_repo::settings::Job;

use super::{Answers, tests, tools};
use crate::answer::{Answer, CANNOT_FAIL, Fault, Proof};
use crate::evidence::{Evidence, quoted};
use crate::pipeline;
use crate::script::{self, Call, Shell};

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let tests = tests::asserting(evidence);
    let untested = || if let Answer::Fails(fault) = &tests { Some(fault.clone()) } else { None };
    vec![
        ("SNS-01", sensor(evidence, Job::Test).unless(untested)),
        ("SNS-02", sensor(evidence, Job::Lint)),
        ("SNS-03", sensor(evidence, Job::Typecheck)),
        ("SNS-04", sensor(evidence, Job::Format)),
        ("SNS-05", tests),
    ]
}

fn sensor(evidence: &Evidence<'_>, job: Job) -> Answer {
    let in_ci = std::iter::once_with(|| {
        let pipelines = pipeline::all(evidence)
            .iter()
            .flatten()
            .filter(|_| !evidence.profile.languages.is_empty());
        let mut calls =
            pipelines.flat_map(|pipeline| pipeline.calls.iter().map(move |call| (pipeline, call)));
        let (pipeline, call) =
            calls.find(|(_, call)| call.job == job && call.is_tool && call.obstacle.is_none())?;
        Some(Ok(Proof::quoting(&pipeline.file, "it runs", &call.text)))
    });
    // A default only says that the toolchain has such a command.
    let own = command(evidence, job).filter(|it| it.origin != Origin::Default || job == Job::Test);
    let by_command = own.into_iter().filter_map(|command| {
        let is_run =
            calls(evidence, command, job).iter().any(|call| call.is_tool || job == Job::Test);

        (is_run && !evidence.profile.languages.is_empty())
            .then(|| Ok(Proof::quoting(&command.source, "it gives the command", &command.run)))
    });
    let answer = Answer::any(tools::traces(evidence, job).chain(by_command).chain(in_ci.flatten()));
    answer.unless(|| {
        let command = self::command(evidence, job).filter(|_| job != Job::Format)?;
        cannot_fail(evidence, command, job).or_else(|| tools::switched_off(evidence, &command.run))
    })
}

/// What an agent here would run. One step of a pipeline may be advisory, and is then not the one.
pub fn command<'e>(evidence: &'e Evidence<'_>, job: Job) -> Option<&'e Command> {
    let command = evidence.profile.commands.get(&job)?;
    if command.origin == Origin::Ci && cannot_fail(evidence, command, job).is_some() {
        return evidence.profile.main_project().filter(|it| it.dir.is_empty())?.standard.get(&job);
    }
    Some(command)
}

fn calls(evidence: &Evidence<'_>, command: &Command, job: Job) -> Vec<Call> {
    let mut calls = script::calls(evidence.snapshot, &command.run, "", Shell::PLAIN);
    calls.retain(|call| call.job == job);
    calls
}

fn cannot_fail(evidence: &Evidence<'_>, command: &Command, job: Job) -> Option<Fault> {
    let calls = calls(evidence, command, job);
    let call = calls.first().filter(|_| calls.iter().all(|call| call.obstacle.is_some()))?;
    Some(CANNOT_FAIL.at(&command.source, format!("{} {}", quoted(&call.text), call.obstacle?)))
}
