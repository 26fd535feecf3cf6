//! Waiting, giving up, and being cancelled.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use baba_model::Provider::{Compatible, OpenAi};
use baba_model::*;
use serde_json::json;

use crate::mock::{Answer, Ending, Mock, wait_until};
use crate::talk::*;

fn stalled() -> Answer {
    Answer::events(&[delta(json!({"content": "Let me"}))]).then(Ending::Stall)
}

fn first_wait(answer: Answer) -> Duration {
    let mock = Mock::script([answer]);
    let model =
        connect_with(&choice(&mock.url, Compatible), &[("BABA_RETRY_BASE_MS", "")]).unwrap();
    let mut first = Duration::ZERO;
    let outcome = model.complete(&request(&[], &[user("A")]), &AtomicBool::new(false), &mut |it| {
        if let Progress::Retry { wait, .. } = it {
            first = wait;
        }
        ControlFlow::Break(())
    });
    assert_eq!(outcome, Err(ModelError::Stopped));
    first
}

#[test]
fn retries_ten_times_with_waits_that_double_to_a_cap() {
    let mock = Mock::script([Answer::new(503, "<html>")]);
    let heard = hear_hello(&connect(&mock, Compatible));
    let waits = Vec::from_iter(heard.retries.iter().map(|(wait, ..)| wait.as_millis()));
    assert_eq!(waits, [1, 2, 4, 8, 16, 30, 30, 30, 30, 30]);
    assert_eq!((mock.posts().len(), heard.retries[0].2), (11, None));
    let sentence = heard.outcome.unwrap_err().to_string().replace(&mock.url[7..], "HOST");
    assert_eq!(
        sentence,
        "the model did not answer in 11 attempts: HOST answered 503: Service Unavailable"
    );
}

#[test]
fn what_may_pass_is_retried() {
    let failed =
        json!({"error": {"code": 502, "message": "Gone"}, "choices": [{"finish_reason": "error"}]});
    let mut answers = Vec::from([408, 409, 429, 500, 529].map(|status| Answer::new(status, "")));
    answers.extend([
        Answer::new(400, "").header("x-should-retry", true),
        Answer::new(429, "the input token count per minute is spent"),
        Answer::new(
            402,
            json!({"error": {"metadata": {"limit_source": "openrouter_in_flight_budget"}}}),
        ),
        Answer::default().then(Ending::HangUp),
        Answer::events(std::slice::from_ref(&failed)),
        Answer::new(200, failed),
        Answer::events(&[finish("error")]),
        Answer::events(&[json!("[DONE]")]),
        Answer::events(&[json!("{oops")]),
        Answer::new(200, "{\"choices\": ["),
    ]);
    for (case, answer) in answers.into_iter().enumerate() {
        let heard = hear_hello(&connect(&Mock::script([answer, fine()]), Compatible));
        assert_eq!((heard.retries.len(), heard.text.as_str()), (1, "Fine."), "case {case}");
    }
}

#[test]
fn the_server_chooses_the_wait() {
    let limited = |value: &str| Answer::new(429, "").header("retry-after", value);
    for (value, milliseconds) in
        [("7", 7000), ("0.5", 500), ("0", 2000), ("NaN", 2000), ("-1", 2000)]
    {
        assert_eq!(first_wait(limited(value)).as_millis(), milliseconds, "{value}");
    }
    assert_eq!(first_wait(limited("7").header("retry-after-ms", 250)).as_millis(), 250);
    let date = jiff::Timestamp::now() + Duration::from_secs(600);
    let date = date.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    assert!(first_wait(limited(&date)) > Duration::from_secs(60));

    let started = Instant::now();
    hear_hello(&connect(&Mock::script([limited("0.1"), fine()]), Compatible)).outcome.unwrap();
    assert!(started.elapsed() >= Duration::from_millis(100));
    let endless = hear_hello(&connect(&Mock::script([limited("1e300")]), Compatible));
    assert_eq!(endless.outcome.unwrap_err().kind(), "retries_exhausted");
}

#[test]
fn gemini_tells_its_wait_in_the_body_and_a_daily_quota_is_not_waited_for() {
    let spent = |quota: &str| {
        let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "41s"}]);
        Answer::new(429, json!([{"error": {"code": 429, "message": "Spent", "details": details}}]))
    };
    assert_eq!(first_wait(spent("RequestsPerMinutePerProject")).as_secs(), 41);
    let mock = Mock::script([spent("RequestsPerDayPerProject"), fine()]);
    let outcome = hear_hello(&connect(&mock, Compatible)).outcome;
    assert!(matches!(outcome, Err(ModelError::Exhausted { attempts: 1, wait: None, .. })));
}

#[test]
fn silence_ends_an_attempt() {
    let mock = Mock::script([stalled(), Answer::default().then(Ending::Stall), fine()]);
    let model = connect_with(&choice(&mock.url, OpenAi), &[("BABA_SILENCE_MS", "300")]).unwrap();
    let heard = hear_hello(&model);
    assert!(heard.retries[..2].iter().all(|(_, cause, _)| cause.ends_with("silent for too long")));
    assert_eq!(heard.text, "Fine.");
}

#[test]
fn cancelling_works_at_any_stage_and_hangs_up() {
    let waiting = Answer::new(429, "").header("retry-after", 800);
    for (answer, hang_ups) in
        [(Answer::default().then(Ending::Stall), 1), (stalled(), 1), (waiting, 0)]
    {
        let mock = Mock::script([answer, fine()]);
        let (model, cancel) = (connect(&mock, Compatible), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                wait_until(|| !mock.posts().is_empty());
                cancel.store(true, SeqCst);
            });
            let go_on = &mut |_: Progress<'_>| ControlFlow::Continue(());
            let outcome = model.complete(&request(&[], &[user("A")]), &cancel, go_on);
            assert_eq!(outcome, Err(ModelError::Cancelled));
        });
        wait_until(|| mock.abandoned.load(SeqCst) == hang_ups);
        assert_eq!(ask(&model, &[user("B")]).turn.text, "Fine.");
    }
}

#[test]
fn a_server_that_stays_after_the_end_is_not_waited_for() {
    assert_eq!(reply_to(Compatible, fine().then(Ending::Stall)).turn.text, "Fine.");
}

#[test]
fn connections_are_used_again() {
    let mock = Mock::script([fine()]);
    let model = connect(&mock, OpenAi);
    for _ in 0..40 {
        ask(&model, &[user("A")]);
    }
    assert!(mock.connections.load(SeqCst) < 20);
}
