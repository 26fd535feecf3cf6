use std::fs;

use serde_json::Value;

use super::{eval, json, mined};
use crate::project::run;
use crate::run::has;
use crate::run::model::{Model, edit, plan, shell};

#[test]
fn an_exported_verifier_rewards_the_solution_and_nothing_less() {
    let project = mined();
    let folder = project.home().join("tasks");
    assert_eq!(json(&project, &["export", folder.to_str().unwrap()])["tasks"], 1);
    let task = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let read = |file: &str| fs::read_to_string(task.join(file)).unwrap();
    assert_eq!(read("instruction.md"), "Mend add\n");
    assert!(!read("environment/repository/test_calc.py").contains("test_two"));

    let reward = |work: &str| {
        let mut shell = project.command("bash");
        shell.current_dir(task.join("environment/repository")).env("PATH", "/usr/bin:/bin");
        run(shell.args(["-c", &format!("{work}; bash ../../tests/test.sh")])).exits(0);
        read("logs/verifier/reward.txt")
    };
    assert_eq!(reward("echo > test_calc.py"), "0\n");
    assert_eq!(reward("bash ../../solution/solve.sh"), "1\n");
    has(eval(&project, &["export", folder.to_str().unwrap()]).exits(2).stderr, "is not empty");
}

#[test]
#[ignore = "needs Harbor: run .ci/harbor"]
fn harbor_runs_an_exported_task_with_its_own_agents_and_with_ours() {
    let (project, programs) = (mined(), std::env::var("HARBOR_BIN").unwrap());
    json(&project, &["export", "exported"]);
    let ours = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let python = |args: &[&str]| {
        let mut command = project.command(&format!("{programs}/python"));
        command.env("PATH", format!("{programs}:/usr/bin:/bin"));
        command.env("PYTHONPATH", format!("{ours}/integrations/harbor:{ours}/tests/harbor"));
        command.env("HARBOR_TELEMETRY", "0").env("LITELLM_LOCAL_MODEL_COST_MAP", "True");
        run(command.args(args)).exits(0)
    };
    let trial = |name: &str, flags: &[&str]| {
        let harbor = format!("{programs}/harbor");
        let job = [&harbor, "run", "-p", "exported", "--job-name", name, "--env", "bubble:Bubble"];
        python(&[&job[..], flags].concat());
        let trials = project.root().join("jobs").join(name).read_dir().unwrap();
        let folder = trials.map(|it| it.unwrap().path()).find(|it| it.is_dir()).unwrap();
        let result = fs::read(folder.join("result.json")).unwrap();
        let result: Value = serde_json::from_slice(&result).unwrap();
        assert_eq!(result["exception_info"], Value::Null);
        (result["verifier_result"]["rewards"]["reward"].as_f64(), result, folder)
    };
    assert_eq!(trial("oracle", &["--agent", "oracle"]).0, Some(1.0));
    assert_eq!(trial("nop", &["--agent", "nop"]).0, Some(0.0));

    let steps = vec![plan(&[("Mend it", "done")]), shell("false"), edit("calc.py", "- b", "+ b")];
    let model = Model::start(steps);
    let binary = concat!("binary=", env!("CARGO_BIN_EXE_baba"));
    let flags = format!("flags=--base-url {} --price 1,2", model.url);
    let agent = ["--agent", "baba_harbor:Baba", "--model", "compatible/scripted"];
    let (reward, result, folder) =
        trial("baba", &[&agent[..], &["--ak", binary, "--ak", &flags]].concat());
    assert_eq!((reward, &result["agent_result"]["n_output_tokens"]), (Some(1.0), &200.into()));
    assert!(result["agent_result"]["cost_usd"].as_f64() > Some(0.0));
    let trajectory = folder.join("agent/trajectory.json");
    python(&["-m", "harbor.utils.trajectory_validator", trajectory.to_str().unwrap()]);
}
