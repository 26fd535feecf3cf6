//! `--in-place`, and the trajectory that Harbor reads.

use super::model::{Model, Step, edit, shell};
use super::{CHECK, TESTS, calculator, changed, command, has, mend};
use crate::project::{Project, run};
use crate::samples::QUERY;

#[test]
fn a_folder_without_git_is_edited_checked_and_resumed() {
    let project = Project::with(&[
        ("calc.py", "def add(a, b):\r\n    return a - b\r\n"),
        ("test_calc.py", TESTS),
    ]);
    let steps = vec![
        edit("find.py", "", QUERY),
        Step::Say("Done."),
        shell("mv find.py $TMPDIR; echo $OWN $A_KEY."),
        mend(),
    ];
    let model = Model::start(steps);
    let start = |flags: &[&str]| {
        let flags =
            [&["--in-place", "--sandbox", "none", "--yes", "--check", CHECK], flags].concat();
        run(command(&project, &model, &flags).envs([("OWN", "passed"), ("A_KEY", "kept")]))
    };
    start(&["--max-turns", "2"]).exits(1);
    let report = start(&["--max-turns", "9", "--resume"]).exits(0).json();
    has(&model.heard("user")[1], "find.py:2");
    assert_eq!(model.heard("tool")[1], "passed .\n[exit 0]");
    assert!(report["branch"].is_null() && !project.has(".git"));
    assert_eq!(changed(&report), ["calc.py"]);
    has(project.read("calc.py"), "a + b\r\n");

    let trajectory = project.baba(&["runs", "trajectory"]).exits(0).json();
    let steps = trajectory["steps"].as_array().unwrap();
    assert_eq!([0, 1, 2].map(|at| steps[at]["source"].clone()), ["system", "user", "agent"]);
    assert_eq!(
        steps[2]["observation"]["results"][0]["source_call_id"],
        steps[2]["tool_calls"][0]["tool_call_id"]
    );
    assert_eq!(trajectory["final_metrics"]["total_prompt_tokens"], report["tokens"]["input"]);

    project.git(&[
        "apply",
        "-R",
        &format!(".agent/runs/{}/changes.patch", report["id"].as_str().unwrap()),
    ]);
    has(project.read("calc.py"), "a - b\r\n");
}

#[test]
fn a_checkout_keeps_its_git_state_its_secrets_and_its_uncommitted_work() {
    let project = calculator(&[(".env", "KEY=private\n")]);
    project.write("draft.py", QUERY);
    let look = [edit("look.sh", "", "cat .env; rm look.sh"), shell("sh look.sh")];
    let model = Model::start([&look[..], &[shell("rm draft.py"), mend()]].concat());
    let report =
        run(&mut command(&project, &model, &["--in-place", "--check", CHECK])).exits(0).json();
    assert_eq!(changed(&report), ["calc.py"]);
    assert!(!model.heard("tool")[1].contains("private"));
    assert_eq!(project.git(&["status", "--porcelain"]), " M calc.py\n?? draft.py\n");
    assert_eq!(project.git(&["branch"]), "* main\n");
}
