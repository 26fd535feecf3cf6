//! No acknowledged write is lost: to a rival, a kill or another program's lock.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;

use super::{TASKS, VERIFICATIONS, repository};
use crate::project::Project;

fn spawn(project: &Project, args: &[&str]) -> Child {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    command.arg("board").args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn rival_writers_lose_nothing() {
    let project = repository(&[]);
    project.add_task(&["Shared", "--id", "shared"]);
    let (adds, notes): (Vec<_>, Vec<_>) = (0..20)
        .map(|n| {
            (
                spawn(&project, &["add", "Job"]),
                spawn(&project, &["note", "shared", &format!("Note {n}")]),
            )
        })
        .unzip();
    assert!(adds.into_iter().chain(notes).all(|mut writer| writer.wait().unwrap().success()));
    assert_eq!(BTreeSet::from_iter(project.task_ids(&["list"])).len(), 21);
    assert_eq!(project.task("shared")["notes"].as_str().unwrap().lines().count(), 20);
}

#[test]
fn writers_killed_at_random_leave_the_board_whole() {
    let filler: Vec<_> = (0..300)
        .map(|n| json!({ "id": format!("old-{n}"), "status": "planned", "notes": "x".repeat(500) }))
        .collect();
    let project = repository(&[(TASKS, &format!("{:#}", json!({ "tasks": filler })))]);
    let started = Instant::now();
    project.add_task(&["Measures a run", "--gate", "true"]);
    let (run_time, mut seed) = (started.elapsed(), 0x2545_f491_u32);
    let (mut added, mut completed, mut killed) = (Vec::new(), Vec::new(), 0);
    for round in 0..30 {
        let (new, done) = (format!("new-{round}"), format!("done-{round}"));
        project.add_task(&["Closes", "--id", &done, "--gate", "true"]);
        let mut writers = [
            (spawn(&project, &["add", "Job", "--id", &new]), Some((&mut added, new))),
            (spawn(&project, &["complete", &done, "--verify"]), Some((&mut completed, done))),
            (spawn(&project, &["archive"]), None),
        ];
        for turn in 0..writers.len() {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            std::thread::sleep(run_time.mul_f64(f64::from(seed >> 16) / 65536.0));
            writers[(round + turn) % 3].0.kill().unwrap();
        }
        for (mut writer, acknowledged) in writers {
            match (writer.wait().unwrap().code(), acknowledged) {
                (Some(0), Some((list, id))) => list.push(id),
                (None, _) => killed += 1,
                (code, _) => assert_eq!(code, Some(0)),
            }
        }
        // Both are strict JSON, and no completed task lacks its evidence.
        assert!(project.stored(TASKS)["tasks"].as_array().unwrap().len() > 300);
        assert!(
            !project.has(VERIFICATIONS)
                || project.stored(VERIFICATIONS)["verifications"].is_array()
        );
        project.board(&["validate", "--strict"]).exits(0);
    }
    assert!(killed > 0);
    let open = project.task_ids(&["list"]);
    assert!(added.iter().all(|id| open.contains(id)), "{added:?}");
    assert!(completed.iter().all(|id| project.task(id)["status"] == "completed"));
    project.add_task(&["Clears the leftovers"]);
    assert!(
        !project.contents().keys().any(|name| name.ends_with(".lock"))
            && !project.has(".project/tasks.json.lock")
    );
}

#[test]
fn we_wait_for_the_other_programs_locks_and_read_inside_them() {
    for (lock, is_folder) in [(".project/tasks.lock", false), (".project/tasks.json.lock", true)] {
        let project = repository(&[(TASKS, "{}")]);
        let path = project.root().join(lock);
        let take =
            || if is_folder { fs::create_dir(&path) } else { fs::write(&path, "{}") }.unwrap();
        take();
        let mut writer = spawn(&project, &["add", "Ours", "--id", "ours"]);
        while !project.has(".project/runtime/baba/stamp") {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(project.read(TASKS), "{}");
        project.write(TASKS, r#"{"tasks":[{"id":"theirs"}]}"#);
        fs::remove_file(&path).or_else(|_| fs::remove_dir(&path)).unwrap();
        assert!(writer.wait().unwrap().success());
        assert_eq!(project.task_ids(&["list"]), ["theirs", "ours"]);

        take();
        fs::File::open(&path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(121))
            .unwrap();
        project.add_task(&["After a stale lock"]);
        assert!(!project.has(lock));
    }
}

#[test]
fn a_write_that_another_program_undid_is_noticed_and_put_back() {
    let project = repository(&[]);
    project.add_task(&["First", "--id", "a"]);
    let stale = project.read(TASKS);
    project.board(&["note", "a", "Ours"]).exits(0);
    project.add_task(&["Second", "--id", "b"]);
    project.board(&["validate", "--strict"]).exits(0);
    let with_theirs = stale.replace("}\n  ]", "}, {\"id\": \"theirs\"}]");
    project.write(TASKS, &with_theirs);
    project.refuses(&["status"], 0, "2 writes");
    project.board(&["recover", "--apply"]).exits(0);
    assert_eq!(
        (project.task_ids(&["list"]), &project.task("a")["notes"]),
        (["a", "theirs", "b"].map(String::from).into(), &json!("Ours"))
    );

    project.commit();
    project.git(&["checkout", "-qb", "side", "HEAD~"]);
    project.board(&["validate", "--strict"]).exits(0);
    project.git(&["checkout", "-q", "main"]);
    project.write(TASKS, &with_theirs);
    project.board(&["recover", "--forget"]).exits(0);
    assert_eq!(project.json(&["board", "recover"])["lost"], json!([]));
}

#[test]
fn an_undone_write_is_remembered_past_later_ones_and_git_raises_no_alarm() {
    let project = repository(&[]);
    project.add_task(&["First", "--id", "a"]);
    let stale = project.read(TASKS);
    project.board(&["note", "a", "Undone"]).exits(0);
    project.write(TASKS, stale);
    project.board(&["start", "a"]).exits(0);
    project.board(&["note", "a", "Later"]).exits(0);
    project.commit();
    project.board(&["recover", "--apply"]).exits(0);
    let task = project.task("a");
    assert_eq!((&task["status"], &task["notes"]), (&json!("in-progress"), &json!("Later\nUndone")));
    project.board(&["validate", "--strict"]).exits(0);

    project.add_task(&["Put aside"]);
    project.git(&["stash"]);
    project.board(&["validate", "--strict"]).exits(0);
}
