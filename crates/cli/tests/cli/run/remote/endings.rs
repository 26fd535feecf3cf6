//! However a run ends, no machine is left.

use std::process::Stdio;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, RwLock};

use super::cloud::{Cloud, MAKERS, Maker, refuse, reply};
use super::{WAIT, command, drive, start_until_waiting};
use crate::project::{finished, run, wait_until};
use crate::run::model::{Model, Step, shell};
use crate::run::{CHECK, baba, calculator, ended, has, interrupt, mend, on_branch, worktrees};

#[test]
fn a_failure_or_a_spent_budget_destroys_the_machine() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        drive(&cloud, &project, vec![shell("true"), Step::Fail(400)], &[], "failed");
        drive(&cloud, &project, vec![shell("true"); 3], &["--max-turns", "1"], "budget");
        let model = Model::start(Vec::new());
        let ran = run(&mut command(&cloud, &project, &model, &["--setup", "echo broken; false"]));
        has(ended(&project, ran, "failed")["reason"].to_string(), "broken");
        assert_eq!(cloud.count(), (3, 0));
    }
}

#[test]
fn ctrl_c_stops_the_command_keeps_its_work_and_destroys_the_machine() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        let model = Model::start(vec![shell(&format!("echo half > work; {WAIT}"))]);
        let child = start_until_waiting(&cloud, &mut command(&cloud, &project, &model, &[]));
        interrupt(&child);
        let report = ended(&project, finished(child.wait_with_output().unwrap()), "cancelled");
        assert_eq!(on_branch(&project, &report, "work"), "half\n");
        assert_eq!(cloud.count(), (1, 0));
    }
}

#[test]
fn ctrl_c_while_the_machine_is_being_made_destroys_it() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        let gate = Arc::new(RwLock::new(()));
        let (closed, waited_at) = (gate.write().unwrap(), Arc::clone(&gate));
        cloud.meddle(move |_, answer| (answer(), waited_at.read()).0);
        let model = Model::start(vec![shell("true")]);
        let mut command = command(&cloud, &project, &model, &[]);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert!(wait_until(|| cloud.count() == (1, 1)));
        interrupt(&child);
        drop(closed);
        ended(&project, finished(child.wait_with_output().unwrap()), "cancelled");
        assert_eq!(cloud.count(), (1, 0));
    }
}

#[test]
fn a_failure_while_starting_destroys_the_machine() {
    let (project, model) = (calculator(&[]), Model::start(Vec::new()));
    let fails = |cloud: &Cloud, parts: [&str; 2]| {
        let ran = run(&mut command(cloud, &project, &model, &[])).exits(2);
        parts.iter().for_each(|part| has(&ran.stderr, part));
        assert_eq!((cloud.count(), worktrees(&project).len()), ((1, 0), 0));
    };
    for (maker, variable) in MAKERS.into_iter().zip(["BABA_E2B_TEMPLATE", "BABA_DAYTONA_IMAGE"]) {
        let cloud = Cloud::start(maker);
        *cloud.path.lock().unwrap() = project.root().display().to_string();
        fails(&cloud, ["the image has no git", variable]);

        let cloud = Cloud::start(maker);
        cloud.meddle(|request, answer| match request.line.contains("bundle") {
            true => refuse(507, "The disk is full"),
            false => answer(),
        });
        fails(&cloud, ["507", "The disk is full"]);
    }
    let cloud = Cloud::start(Maker::Daytona);
    cloud.meddle(|request, answer| match request.line.starts_with("GET /sandboxes/") {
        true => reply(200, &serde_json::json!({ "status": "failed", "error": "No such image" })),
        false => answer(),
    });
    fails(&cloud, ["No such image", "BABA_DAYTONA_IMAGE"]);
}

#[test]
fn a_killed_run_leaves_a_machine_that_expires_and_is_resumed_on_a_new_one() {
    for maker in MAKERS {
        let (cloud, project) = (Cloud::start(maker), calculator(&[]));
        let steps = vec![mend(), shell("echo once >> log"), shell(WAIT), shell("cat ~/installed")];
        let model = Model::start(steps);
        let flags = ["--check", CHECK, "--setup", "grep return calc.py > ~/installed"];
        let mut first = command(&cloud, &project, &model, &flags);
        first.envs([
            ("BABA_REMOTE_LIFETIME", "1"),
            ("BABA_E2B_TEMPLATE", "own"),
            ("BABA_DAYTONA_IMAGE", "own"),
        ]);
        let mut child = start_until_waiting(&cloud, &mut first);
        let machine = cloud.machines().remove(0);
        assert!(wait_until(|| machine.renewals.load(SeqCst) >= 2));
        child.kill().and_then(|()| child.wait()).unwrap();
        let (wish, policy) = (&machine.wish, &machine.wish["lifecycle_policy"]);
        assert!(match maker {
            Maker::E2b => wish["timeout"] == 1 && wish["autoPause"] == false,
            Maker::Daytona => policy["timeout_seconds"] == 1 && policy["on_timeout"] == "delete",
        });
        assert_eq!(wish[if maker == Maker::E2b { "templateID" } else { "image" }], "own");

        let again = ["run", ".", "--json", "--resume", "--yes", "--sandbox", cloud.name()];
        let ran = run(baba(&project, &model, &again).envs(cloud.variables()));
        let report = ended(&project, ran, "done");
        assert_eq!(on_branch(&project, &report, "log"), "once\n");
        // The set-up ran again, and on the files of the base commit.
        has(&model.heard("tool")[3], "a - b");
        assert_eq!(cloud.count(), (2, 1));
    }
}
