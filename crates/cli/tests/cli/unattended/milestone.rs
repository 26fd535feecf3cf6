//! Our own agent as the worker.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::Signal;

use super::*;
use crate::run::has;
use crate::run::model::{Model, Step, shell, texts};

fn ours(project: &Project, model: &Model, flags: &[&str]) -> Command {
    crate::run::baba(project, model, &[&["loop", "--json", "--min-disk", "0"], flags].concat())
}

/// The task that a request is about, and how many tools the model has called for it.
fn place(request: &Value) -> (String, usize) {
    let prompt = texts(request, "user").remove(0);
    let task = prompt.lines().next().unwrap().trim_start_matches("Make ").to_owned();
    (task, texts(request, "tool").len())
}

#[test]
fn a_milestone_comes_through_a_rate_limit_a_kill_and_a_task_that_cannot_pass() {
    let project = board(&[]);
    for (name, needs) in
        [("keel", ""), ("hull", "keel"), ("wings", "keel"), ("mast", "hull"), ("sail", "mast")]
    {
        let needs = if needs.is_empty() { vec![] } else { vec!["--depends-on", needs] };
        add(&project, name, &[&["--milestone", "launch"], &needs[..]].concat());
    }
    add(&project, "flag", &[]);
    project.json(&["board", "checkpoint", "The yard shuts at six."]);
    project.commit();
    let refusals = AtomicUsize::new(0);
    let model = Model::answering(move |request| match place(request) {
        // More than the agent's own ten retries.
        (task, 0) if task == "hull" && refusals.fetch_add(1, Ordering::Relaxed) < 13 => {
            Step::Fail(429)
        }
        (task, 0) if task == "wings" => shell("touch feathers"),
        (task, 0) => shell(&format!("echo once >> {task}")),
        (task, 1) if task == "mast" => shell("touch /tmp/at-work at-work; sleep 600"),
        (task, 2) if task == "mast" => shell("rm at-work"),
        (task, _) if task == "sail" => Step::Say("Sewn.\n- **ASSUMPTION:** white cloth"),
        _ => Step::Say("Done."),
    });
    let mut command = ours(&project, &model, &["--milestone", "launch", "--price", "1,1"]);
    let first = Background::start(&mut command);
    let work = project.home().join(".local/state/matryoshka/work");
    let is_at_mast = |plot: std::fs::DirEntry| plot.path().join("tree/demo/at-work").exists();
    assert!(wait_until(|| work.read_dir().into_iter().flatten().flatten().any(is_at_mast)));
    first.signal(Signal::KILL);
    first.end();
    let cut = project.json(&["loop", "status"]);
    assert_eq!((text(&cut["state"]), text(&cut["current"])), ("interrupted", "mast"));

    let second = run(&mut command).exits(1);
    let summary = ended(&project, &second, "done");
    assert_eq!(summary["id"], cut["id"]);
    assert_eq!(
        fates(&summary),
        "keel:candidate hull:candidate mast:candidate sail:candidate wings:retry wings:retry wings:blocked"
    );
    let branch = text(&summary["branch"]);
    assert_eq!(files(&project, &summary), "HANDOFF.md README.md ROADMAP.md hull keel mast sail");
    let log = project.git(&["log", "--format=%s", &format!("main..{branch}")]);
    assert_eq!(log, "Make sail\nMake mast\nMake hull\nMake keel\n");
    assert_eq!(project.git(&["show", &format!("{branch}:mast")]), "once\n");
    assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), format!("{branch}\nmain\n"));
    let commit = &text(&summary["slices"][0]["commit"])[..10];
    let line = format!("slice=1 focus=keel gate=passed commit={commit} drift=no next=hull");
    assert_eq!(summary["slices"][0]["line"], line);
    assert!(summary["cost"].as_f64().unwrap() > 0.0);

    let statuses = ["keel", "sail", "wings", "flag"].map(|id| status(&project, id));
    assert_eq!(statuses, ["in-progress", "in-progress", "blocked", "planned"]);
    has(text(&project.task("sail")["notes"]), "[assumption] white cloth");
    let handoff = handoff(&project);
    has(text(&handoff["context"]), "The yard shuts at six.\n[loop] ");
    has(text(&handoff["context"]), "4 of 7 slices passed, 1 task blocked");
    has(text(&handoff["blockers"][0]), "wings: ");
    has(text(&handoff["next_actions"][0]), &format!("{branch}, then close keel hull mast sail"));
    has(text(&handoff["open_questions"][0]), "white cloth");
    has(&model.heard("user")[0], "The yard shuts at six.");

    // The evidence is for the branch as it is merged, so no gate need run again.
    project.git(&["merge", "--quiet", branch]);
    project.json(&["board", "complete", "keel", "hull", "mast", "sail"]);
}

#[test]
fn the_cap_on_money_is_never_passed() {
    let project = board(&["a", "b"]);
    let model = Model::answering(|request| shell(&format!("echo {} > draft", place(request).1)));
    let flags = ["--price", "100,100", "--max-total-cost", "1.5"];
    let summary = ended(&project, &run(&mut ours(&project, &model, &flags)).exits(0), "max-cost");
    assert!((0.1..=1.5).contains(&summary["cost"].as_f64().unwrap()), "{summary:#}");
    assert_eq!((fates(&summary), status(&project, "a")), (String::new(), "planned".into()));
    has(project.read(text(&summary["unfinished"][0])), "b/draft");
}

#[test]
fn a_filling_context_is_narrowed_handed_off_and_resumed() {
    let project = board(&["a"]);
    let root = project.root();
    let on_board = std::sync::Arc::new(Mutex::new(String::new()));
    let (seen, turns) = (on_board.clone(), AtomicUsize::new(0));
    let model = Model::answering(move |request| {
        let told = texts(request, "user");
        if told[0].contains("the rope is in the loft") {
            let mut seen = seen.lock().unwrap();
            if !seen.is_empty() {
                return Step::Say("Done.");
            }
            *seen = std::fs::read_to_string(root.join(".project/handoff.json")).unwrap();
            shell("touch a")
        } else if request["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .to_string()
            .contains("`HANDOFF:`")
        {
            Step::Say("HANDOFF: the rope is in the loft")
        } else {
            shell(&format!("seq {} 300", turns.fetch_add(1, Ordering::Relaxed)))
        }
    });
    let summary =
        ended(&project, &run(&mut ours(&project, &model, &["--max-context", "16000"])), "done");
    assert_eq!(fates(&summary), "a:candidate");
    let requests: Vec<_> = model.requests().iter().map(Value::to_string).collect();
    let first = |words| requests.iter().position(|request| request.contains(words)).unwrap();
    assert!(first("search narrowly") < first("`HANDOFF:`"));
    assert!(
        model.requests().iter().all(|request| request["tools"][0].is_object()),
        "no summary is bought"
    );
    has(&*on_board.lock().unwrap(), "a is under way: the rope is in the loft");
}

#[test]
fn a_message_reaches_our_agent_in_the_middle_of_a_slice() {
    let project = board(&["a"]);
    let (root, home) = (project.root(), project.home());
    let model = Model::answering(move |request| match place(request).1 {
        0 => {
            let mut say = Command::new(env!("CARGO_BIN_EXE_baba"));
            run(say.current_dir(&root).env("HOME", &home).args(["loop", "say", "Use oak"]))
                .exits(0);
            shell("touch a")
        }
        _ => Step::Say("Done."),
    });
    ended(&project, &run(&mut ours(&project, &model, &[])).exits(0), "done");
    assert_eq!(model.heard("user").last().unwrap(), "Use oak");
}

#[test]
fn without_a_model_nothing_is_begun() {
    let project = board(&["a"]);
    let refused = project.baba(&["loop"]).exits(2);
    has(refused.stderr, "--agent");
    assert_eq!(status(&project, "a"), "planned");
    assert!(project.json(&["loop", "status"])["id"].is_null());
}
