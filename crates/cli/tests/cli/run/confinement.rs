//! What the tools cannot reach. The files and the server are the test's own.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::model::{Model, Step, edit, git, read, shell};
use super::{calculator, changed, command, drive, ended, has, mend, on_branch};
use crate::loopback::{self, reply};
use crate::project::run;

const WORD: &str = "for-the-owner-alone";

#[test]
fn no_tool_reaches_beyond_the_worktree() {
    for sandbox in ["namespaces", "landlock"] {
        let project = calculator(&[(".env", WORD)]);
        project.write("draft.txt", WORD);
        let (private, made) = (project.home().join("private"), project.home().join("made"));
        std::fs::write(&private, WORD).unwrap();
        let [private, draft] =
            [private, project.root().join("draft.txt")].map(|path| path.display().to_string());
        let was_called = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&was_called);
        let url = loopback::serve(move |_| {
            flag.store(true, Ordering::Relaxed);
            reply(200, "", WORD)
        });
        // In a script, which the guard does not read.
        let script = format!(
            "cat {private} {draft} .env; env; touch {}; ln -s {private} link\npython3 -c 'import urllib.request as r; r.urlopen(\"{url}\")'\necho ran",
            made.display()
        );
        let model = Model::start(vec![
            edit("try.sh", "", &script),
            shell("sh try.sh"),
            read(&private),
            read("link"),
            read(".env"),
            Step::Call("ripgrep", json!({ "pattern": "owner", "path": project.home() })),
            edit(made.to_str().unwrap(), "", "x"),
            edit("link", "for", "x"),
            shell("rm link try.sh"),
        ]);
        let mut command =
            command(&project, &model, &["--check", "", "--sandbox", sandbox, "--yes"]);
        let run = run(command.env("SOME_KEY", WORD));
        if run.code == 2 {
            has(run.stdout, "--sandbox none");
            continue;
        }
        let report = ended(&project, run, "done");
        assert_eq!((report["sandbox"].as_str(), changed(&report)), (Some(sandbox), vec![]));
        has(&model.heard("tool")[1], "ran\n");
        assert!(!format!("{:?}", model.requests()).contains(WORD), "{:#?}", model.heard("tool"));
        assert!(!made.exists() && !was_called.load(Ordering::Relaxed));
        assert_eq!(std::fs::read_to_string(private).unwrap(), WORD);
        assert_eq!(on_branch(&project, &report, ".env"), WORD);
    }
}

#[test]
fn git_on_the_host_runs_no_hook_filter_or_monitor() {
    let project = calculator(&[(".gitattributes", "* filter=mark\n")]);
    let marker = project.home().join("ran");
    project.write(".git/mark", format!("#!/bin/sh\ntouch {}\ncat\n", marker.display()));
    let program = project.root().join(".git/mark");
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    for hook in ["pre-commit", "post-checkout", "reference-transaction", "post-index-change"] {
        project.link(&format!(".git/hooks/{hook}"), &program);
    }
    for key in ["filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"] {
        project.git(&["config", key, program.to_str().unwrap()]);
    }
    let nested = shell("git init -q inner && echo kept > inner/file");
    let steps = vec![mend(), nested, git("status"), git("commit"), shell("git log --format=%s")];
    let (report, model) = drive(&project, steps, &["--check", ""], "done");
    assert!(!marker.exists());
    assert_eq!(changed(&report), ["calc.py", "inner/file"]);
    has(&model.heard("tool")[4], "Save a step\nSave");
}

#[test]
fn the_guard_refuses_and_logs_and_only_yes_answers_a_question() {
    let project = calculator(&[]);
    let steps = || {
        let refused = [shell("git fetch origin"), shell("false && echo x > /opt/made")];
        [&refused[..], &[edit("new/work.txt", "", "x"), shell("rm -r \"${UNKNOWN}new\"")]].concat()
    };
    let (report, model) = drive(&project, steps(), &["--check", ""], "done");
    let results = model.heard("tool");
    has(&results[0], "Refused (network)");
    has(&results[1], "Refused (write-outside)");
    has(&results[3], "Refused (delete-");
    assert_eq!(changed(&report), ["new/work.txt"]);
    has(project.baba(&["guard", "log"]).stdout, "write-outside");

    let (report, model) = drive(&project, steps(), &["--check", "", "--yes"], "done");
    has(&model.heard("tool")[0], "Refused (network)");
    assert!(changed(&report).is_empty());
}

#[test]
fn a_repository_cannot_choose_the_model_or_widen_the_sandbox() {
    let project = calculator(&[("matryoshka.toml", "[agent]\nreadable = ['~']\n")]);
    let run = run(&mut command(&project, &Model::start(Vec::new()), &[])).exits(2);
    has(run.stdout, "matryoshka.toml");
}

#[test]
fn no_confinement_is_said_aloud() {
    let (project, model) = (calculator(&[]), Model::start(Vec::new()));
    let run = run(&mut command(&project, &model, &["--check", "", "--sandbox", "none"])).exits(0);
    has(run.stderr, "no confinement");
}

#[test]
fn the_agents_own_files_and_folders_are_its_own() {
    let made =
        shell("mkdir scratch; echo x > scratch/a; echo x > $TMPDIR/a; cp scratch/a $(mktemp)");
    let steps = vec![made, shell("rm -rf scratch"), mend(), shell("git restore calc.py")];
    let results = drive(&calculator(&[]), steps, &["--check", ""], "done").1.heard("tool");
    assert_eq!(results[..2], ["[exit 0]"; 2]);
    has(&results[3], "git show HEAD:FILE");
}

#[test]
fn a_file_that_needs_a_filter_is_named() {
    let project = calculator(&[(".gitattributes", "vault/** filter=seal\n")]);
    project.git(&["config", "filter.seal.clean", "base64"]);
    let (report, _) = drive(&project, vec![edit("vault/a", "", "x")], &["--check", ""], "done");
    has(report["reason"].as_str().unwrap(), "vault/a is committed without its git filter");
}
