//! Bad settings, refusals, and answers that are lost.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;

use super::cloud::{Cloud, MAKERS, Maker, base64, query, refuse};
use super::{command, drive};
use crate::project::run;
use crate::run::model::{Model, Step, shell};
use crate::run::{CHECK, calculator, ended, has, mend, on_branch};

#[test]
fn what_is_wrong_is_named_with_its_remedy_and_makes_no_machine() {
    let (project, model) = (calculator(&[]), Model::start(Vec::new()));
    for maker in MAKERS {
        let cloud = Cloud::start(maker);
        let (key, url) = (cloud.variables()[0].0, cloud.variables()[1].0);
        let said = |flags: &[&str], variables: &[(&str, &str)]| {
            let mut command = command(&cloud, &project, &model, flags);
            run(command.envs(variables.iter().copied())).exits(2).stderr
        };
        has(said(&[], &[(key, "")]), &format!("{key} is not set; set it"));
        has(said(&[], &[(key, "a\r\nb: c")]), "holds a character");
        has(said(&[], &[(url, &cloud.url().replace("http", "ftp"))]), "must lead to https");
        has(said(&[], &[("BABA_REMOTE_LIFETIME", "0")]), "must be seconds");
        has(said(&["--tool-transport", "stdio"], &[]), "--tool-transport in-process");
        assert!(cloud.heard.lock().unwrap().is_empty());

        let wrong = said(&[], &[(key, "not-the-key")]);
        assert!(
            wrong.contains(&format!("check {key}")) && !wrong.contains("not-the-key"),
            "{wrong}"
        );
        cloud.meddle(|_, _| refuse(429, "At most 20 at once"));
        has(said(&[], &[]), "(At most 20 at once); check the account's quota");
        assert_eq!(cloud.count(), (0, 0));
    }
}

#[test]
fn retries_run_no_command_twice_and_make_no_second_machine() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        let attempts = Mutex::new(HashMap::<_, u32>::new());
        cloud.meddle(move |request, answer| {
            // Each request is refused, then loses its answer, then the end of it, and then works.
            let request = (request.line.clone(), request.body.clone());
            let attempt =
                *attempts.lock().unwrap().entry(request).and_modify(|n| *n += 1).or_insert(0);
            match attempt % 4 {
                0 => refuse(503, "Not now"),
                1 => {
                    answer();
                    Vec::new()
                }
                2 => {
                    let whole = answer();
                    whole[..whole.len() - 3].to_vec()
                }
                _ => answer(),
            }
        });
        let steps =
            vec![mend(), shell("echo once >> log; echo once >> ~/log; cat ~/log ~/network")];
        let flags = ["--check", CHECK, "--setup", "cat ~/network >> log"];
        let (report, heard) = drive(&cloud, &project, steps, &flags, "done");
        assert_eq!(heard[1], "once\noff\n[exit 0]");
        assert_eq!(on_branch(&project, &report, "log"), "on\nonce\n");
        assert_eq!(cloud.count(), (1, 0));
    }
}

#[test]
fn no_command_runs_while_the_network_cannot_be_switched_off() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        cloud.meddle(|request, answer| {
            let body = request.json();
            let closes = body["block_all"] == true || body["allow_internet_access"] == false;
            if closes && request.line.starts_with("PUT") { refuse(500, "Stuck") } else { answer() }
        });
        let flags = ["--check=", "--setup", "true"];
        let (_, heard) = drive(&cloud, &project, vec![shell("echo ran"), mend()], &flags, "done");
        has(&heard[0], "Stuck");
        assert!(!cloud.heard.lock().unwrap().concat().contains("echo ran"));
    }
}

#[test]
fn an_expired_token_is_renewed_and_a_lost_machine_loses_no_work() {
    for maker in MAKERS {
        let (cloud, project) = (std::sync::Arc::new(Cloud::start(maker)), calculator(&[]));
        let (seen, turns) = (std::sync::Arc::downgrade(&cloud), Mutex::new(0..));
        let model = Model::answering(move |_| {
            let machine = seen.upgrade().unwrap().machines().remove(0);
            if turns.lock().unwrap().next() == Some(0) {
                machine.tokens.fetch_add(u64::from(maker == Maker::Daytona), SeqCst);
                return shell("echo kept > work");
            }
            machine.destroy();
            Step::Say("Done.")
        });
        let ran = run(&mut command(&cloud, &project, &model, &["--check", CHECK]));
        let report = ended(&project, ran, "failed");
        has(report["reason"].to_string(), "the machine is gone; resume the run");
        assert_eq!(on_branch(&project, &report, "work"), "kept\n");
    }
}

#[test]
fn an_old_e2b_template_is_told_the_user() {
    let (cloud, project) = (Cloud::start(Maker::E2b), calculator(&[]));
    cloud.meddle(|request, answer| {
        let user = format!("Basic {}", base64(b"user:"));
        let has_user = query(request, "username").as_deref() == Some("user")
            || request.header("authorization") == Some(&user);
        match request.line.contains("/machine/") {
            true if has_user => answer(),
            true => refuse(401, "No user specified"),
            false => String::from_utf8(answer()).unwrap().replace("0.6.4", "0.3.9").into_bytes(),
        }
    });
    let (_, heard) =
        drive(&cloud, &project, vec![shell("echo ran"), mend()], &["--check="], "done");
    assert_eq!(heard[0], "ran\n[exit 0]");
}
