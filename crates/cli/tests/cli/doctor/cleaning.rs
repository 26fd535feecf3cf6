//! `baba doctor clean`, in a home folder of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{everything, problems, repository, rules, write_at_home};
use crate::eval;
use crate::project::{Project, run, wait_until};
use crate::run::model::{Model, shell};
use crate::run::{calculator, drive, has, worktrees};

fn age(project: &Project, path: &Path, days: u32) {
    let when = format!("{days} days ago");
    run(project.command("find").arg(path).args(["-exec", "touch", "-h", "-d", &when, "{}", "+"]))
        .exits(0);
}

fn cached(project: &Project, path: &str, bytes: usize) -> PathBuf {
    write_at_home(project, &format!(".cache/matryoshka/{path}"), &"x".repeat(bytes))
}

/// The action and the name of each.
#[track_caller]
fn clean(project: &Project, flags: &[&str]) -> Vec<String> {
    let report = project.json(&[&["doctor", "clean"], flags].concat());
    let row = |item: &Value| {
        let name = item["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {name}", item["action"].as_str().unwrap())
    };
    report["items"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn only_old_unused_files_of_ours_go_and_only_when_asked() {
    let project = repository(&[]);
    let kept = [
        cached(&project, "copies/task-locked/repository/a.py", 1),
        cached(&project, "unknown/a", 1),
        write_at_home(&project, "mine/a.py", "Mine."),
        write_at_home(
            &project,
            ".local/state/matryoshka/shadows/1/HEAD",
            "The files before a run.",
        ),
    ];
    let copy = cached(&project, "copies/task-killed/repository/a.py", 1);
    let index = cached(&project, "graph/old.index", 1);
    let cache = project.home().join(".cache/matryoshka");
    for link in [copy.with_file_name("link"), cache.join("copies/link")] {
        std::os::unix::fs::symlink(project.home().join("mine"), link).unwrap();
    }
    cached(&project, "scratch/baba-busy/old.py", 1);
    project.write(".matryoshka/scan-report.md", "Old.");
    age(&project, project.home().parent().unwrap(), 15);
    let fresh =
        [cached(&project, "scratch/baba-busy/new.py", 1), cached(&project, "graph/new.index", 1)];
    let lock = fs::File::open(cache.join("copies/task-locked")).unwrap();
    lock.lock_shared().unwrap();

    assert_eq!(rules(&problems(&project, "worktrees")), ["worktree-spent"]);
    let before = everything(&project);
    let planned = ["planned task-killed", "planned old.index", "planned scan-report.md"];
    assert_eq!(clean(&project, &[]), planned);
    assert_eq!(clean(&project, &["--yes", "--dry-run"]), planned);
    assert_eq!(everything(&project), before);
    assert_eq!(clean(&project, &["--yes"]), planned.map(|row| row.replace("planned", "removed")));
    assert!(
        kept.iter().chain(&fresh).all(|file| file.exists()) && !copy.exists() && !index.exists()
    );
}

#[test]
fn a_report_behind_a_link_is_not_ours() {
    let project = repository(&[]);
    let theirs = write_at_home(&project, "notes/scan-report.md", "Mine.");
    project.link(".matryoshka", theirs.parent().unwrap());
    age(&project, &theirs, 15);
    has(project.baba(&["doctor", "clean", "--yes"]).exits(0).stdout, "Nothing to clean");
    assert!(theirs.exists());
}

#[test]
fn one_clean_up_has_a_limit() {
    let project = repository(&[]);
    for name in ["a", "b"] {
        age(&project, &cached(&project, &format!("graph/{name}"), 600 << 10), 15);
    }
    assert_eq!(clean(&project, &["--yes", "--max-mb", "1"]), ["removed a", "deferred b"]);
    assert_eq!(clean(&project, &["--yes", "--max-mb", "0"]), ["removed b"]);
}

#[test]
fn records_go_only_on_request_and_never_those_that_work_depends_on() {
    let project = calculator(&[]);
    let (report, _) = drive(&project, Vec::new(), &["--check", ""], "done");
    let real = report["id"].as_str().unwrap();
    let transcript = project.read(&format!(".agent/runs/{real}/transcript.jsonl"));
    let copy = |id: &str, year: u32, changes: Value| {
        let mut state = report.clone();
        (state["id"], state["started"]) = (json!(id), json!(format!("{year}-01-01T00:00:00Z")));
        state.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        project.write(&format!(".agent/runs/{id}/state.json"), state.to_string());
        project.write(&format!(".agent/runs/{id}/transcript.jsonl"), transcript.replace(real, id));
    };
    (1..20).for_each(|number| copy(&format!("newer-{number}"), 2020, json!({})));
    copy("old", 2019, json!({}));
    copy("in-place", 2019, json!({ "branch": null }));
    copy("killed", 2019, json!({ "status": "interrupted" }));
    let flags = write_at_home(&project, ".local/state/matryoshka/runs/old.json", "{}");
    age(&project, &project.root().join(".agent"), 8);
    copy("resumed-lately", 2019, json!({}));

    assert_eq!(clean(&project, &["--yes"]), Vec::<String>::new());
    assert_eq!(clean(&project, &["--yes", "--runs"]), ["removed old"]);
    assert!(!flags.exists() && !project.has(".agent/runs/old"));
    assert_eq!(project.json(&["runs"])["runs"].as_array().unwrap().len(), 23);
}

#[test]
fn what_an_evaluation_uses_goes_only_once_it_is_killed() {
    let project = eval::mined();
    cached(&project, "repositories/a__b/git/HEAD", 1);
    let model = Model::start(vec![shell("touch ready; sleep 600")]);
    let flags = ["run", "--model", "scripted", "--base-url", &model.url];
    let mut command = eval::command(&project, &flags);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_ready = |tree: &PathBuf| tree.with_file_name("repository").join("ready").exists();
    assert!(wait_until(|| worktrees(&project).iter().any(is_ready)));
    age(&project, &project.home(), 15);
    let while_running = clean(&project, &["--yes"]);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(while_running, Vec::<String>::new());

    // The worktree, the copies for the agent and for grading, and the download.
    assert!(wait_until(|| clean(&project, &[]).len() == 4));
    clean(&project, &["--yes"]);
    assert!(worktrees(&project).is_empty() && clean(&project, &[]).is_empty());
}
