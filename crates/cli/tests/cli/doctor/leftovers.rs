//! The worktrees of runs that were really killed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;

use serde_json::{Value, json};

use super::{BABA, everything, mend, problems, rules};
use crate::project::{Project, run, wait_until};
use crate::run::model::{Model, shell};
use crate::run::{calculator, command, has, start_until, worktrees};

const EDITS: &str =
    "echo new > new.py; echo '# more' >> calc.py; git init -q sub; echo in > sub/in.py";
const LITTER: &str = "mkdir __pycache__ node_modules; touch __pycache__/a node_modules/b";

/// A run that waits after `script`, with its worktree and id.
fn running(script: &str) -> (Project, Child, PathBuf, String) {
    let project = calculator(&[]);
    let model = Model::start(vec![shell(&format!("{script}; touch ready.pyc; sleep 600"))]);
    let child = start_until(&project, command(&project, &model, &[]), "ready.pyc");
    let id = project.json(&["runs"])["runs"][0]["id"].as_str().unwrap().to_owned();
    let tree = worktrees(&project).remove(0);
    (project, child, tree, id)
}

fn kill(project: &Project, mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(wait_until(|| !problems(project, "worktrees").is_empty()));
}

fn killed(script: &str) -> (Project, PathBuf, String) {
    let (project, child, tree, id) = running(script);
    kill(&project, child);
    (project, tree, id)
}

fn cleaned(project: &Project) -> Value {
    project.json(&["doctor", "clean", "--yes", "--runs"])["items"].clone()
}

#[track_caller]
fn assert_saved(project: &Project, branch: &str) {
    let files = project.git(&["diff", "--name-only", "main", branch]);
    assert_eq!(files, "calc.py\nnew.py\nsub/in.py\n");
    assert!(worktrees(project).is_empty());
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_killed_run_is_closed_with_its_work() {
    let (project, _, id) = killed(EDITS);
    assert_eq!(cleaned(&project), json!([]));
    mend(&project, "worktrees", &["run-interrupted"]);
    assert_saved(&project, &format!("agent/{id}"));
}

#[test]
fn work_that_git_clean_has_stranded_is_rescued() {
    let (project, child, _, id) = running(EDITS);
    project.git(&["clean", "-fdx"]);
    assert_eq!(problems(&project, "worktrees"), Vec::<Value>::new());
    has(project.baba(&["doctor", "rescue", &id]).exits(2).stderr, "in use");
    kill(&project, child);

    let before = everything(&project);
    assert_eq!(cleaned(&project), json!([]));
    has(project.baba(&["doctor", "rescue", ".."]).exits(2).stderr, "no agent's worktree");
    assert_eq!(rules(&problems(&project, "worktrees")), ["worktree-stranded"]);
    assert_eq!(everything(&project), before);
    mend(&project, "worktrees", &["worktree-stranded"]);
    assert_saved(&project, &format!("agent/{id}"));
}

#[test]
fn a_stranded_worktree_with_no_work_is_cleaned_and_its_branch_stays() {
    let (project, tree, id) = killed(LITTER);
    project.git(&["clean", "-fdx"]);
    assert_eq!(problems(&project, "worktrees")[0]["command"], "baba doctor clean");
    has(project.baba(&["doctor", "clean"]).exits(0).stdout, "Nothing was removed");
    assert!(tree.exists());
    assert_eq!(cleaned(&project)[0]["action"], "removed");
    assert!(worktrees(&project).is_empty());
    project.git(&["checkout", "-q", &format!("agent/{id}")]);
}

#[test]
fn a_commit_that_no_branch_has_outlives_even_its_folder() {
    let (project, tree, id) = killed(LITTER);
    project.git(&["clean", "-fdx"]);
    let commit = project.git(&["commit-tree", "-p", "HEAD", "-m", "Detached", "HEAD^{tree}"]);
    project.write(".git/worktrees/demo/HEAD", &commit);
    fs::remove_dir_all(tree.ancestors().nth(3).unwrap()).unwrap();
    assert_eq!(cleaned(&project), json!([]));
    let rescued = project.json(&["doctor", "rescue", &id]);
    assert_eq!(project.git(&["rev-parse", rescued["branch"].as_str().unwrap()]), commit);
    assert_eq!(
        project.git(&["rev-parse", &format!("agent/{id}")]),
        project.git(&["rev-parse", "main"])
    );
    assert_eq!(problems(&project, "worktrees"), Vec::<Value>::new());
}

/// Renamed and detached, beside the records of loop 7.
fn as_a_loops(project: &Project, tree: &Path, name: &str) {
    let old = tree.ancestors().nth(2).unwrap();
    let new = old.with_file_name(name);
    fs::rename(old, &new).unwrap();
    project.write(".git/worktrees/demo/gitdir", format!("{}/tree/demo/.git\n", new.display()));
    project.write(".git/worktrees/demo/HEAD", project.git(&["rev-parse", "HEAD"]));
    project.write(".agent/loop/7/journal.jsonl", "{}");
}

#[test]
fn only_its_own_loop_holds_a_worktree_and_a_gates_has_no_work() {
    for (name, rule) in
        [("loop-17-3f0a-7", "worktree-stranded"), ("loop-7-3f0a-1.gate", "worktree-spent")]
    {
        let (project, tree, _) = killed(EDITS);
        as_a_loops(&project, &tree, name);
        assert_eq!(rules(&problems(&project, "worktrees")), [rule]);
    }
}

#[test]
fn a_loops_worktree_is_left_alone_while_the_loop_runs() {
    let (project, tree, _) = killed(EDITS);
    let name = "loop-7-3f0a-1";
    as_a_loops(&project, &tree, name);

    let lock = fs::File::create(project.root().join(".agent/loop/lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(problems(&project, "worktrees"), Vec::<Value>::new());
    lock.unlock().unwrap();
    assert_eq!(cleaned(&project), json!([]));
    mend(&project, "worktrees", &["loop-interrupted"]);
    assert_saved(&project, &format!("agent/{name}"));
}

#[test]
fn a_worktree_that_a_person_has_taken_over_is_never_touched() {
    let (project, tree, id) = killed(LITTER);
    project.git(&["clean", "-fdx"]);
    let is_left = || {
        assert_eq!(rules(&problems(&project, "worktrees")), ["worktree-yours"]);
        has(project.baba(&["doctor", "rescue", &id]).exits(2).stderr, "git worktree remove");
        assert_eq!(cleaned(&project), json!([]));
    };
    project.git(&["worktree", "lock", tree.to_str().unwrap()]);
    is_left();
    project.git(&["worktree", "unlock", tree.to_str().unwrap()]);
    fs::write(
        tree.join(".git"),
        format!("gitdir: {}/.git/worktrees/demo\n", project.root().display()),
    )
    .unwrap();
    is_left();
}

#[test]
fn another_repositorys_worktree_is_kept_even_when_that_has_moved() {
    let (project, tree, id) = killed(EDITS);
    let (other, moved) = (calculator(&[]), project.home().join("moved"));
    let in_folder = |folder: &PathBuf, args: &[&str]| {
        run(other.command(BABA).current_dir(folder).env("HOME", project.home()).args(args))
            .exits(0)
            .stdout
    };
    has(
        in_folder(&other.root(), &["doctor", "--only", "worktrees"]),
        "1 left by other repositories",
    );
    project.git(&["clean", "-fdx"]);
    fs::rename(project.root(), &moved).unwrap();
    has(
        in_folder(&other.root(), &["doctor", "--only", "worktrees", "--json"]),
        "worktree-orphaned",
    );
    has(in_folder(&other.root(), &["doctor", "clean", "--yes"]), "Nothing to clean");
    assert!(tree.join("new.py").exists());
    in_folder(&moved, &["doctor", "rescue", &id]);
    fs::rename(&moved, project.root()).unwrap();
    assert_saved(&project, &format!("agent/{id}"));
}
