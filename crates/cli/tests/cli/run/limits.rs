//! Turns, tokens, money and the window.

use super::model::{Model, SUMMARY, Step, plan, shell, texts};
use super::{CHECK, TASK, calculator, command, drive, ended, has, mend, on_branch};
use crate::project::run;

fn busy(turns: usize) -> Vec<Step> {
    (0..turns).map(|turn| shell(&format!("seq {turn}000 {turn}400"))).collect()
}

#[test]
fn no_limit_is_overshot_and_the_work_is_kept() {
    let project = calculator(&[]);
    let limited = |flags: &[&str]| {
        let (report, model) = drive(&project, [vec![mend()], busy(40)].concat(), flags, "budget");
        has(on_branch(&project, &report, "calc.py"), "a + b");
        has(report["reason"].as_str().unwrap(), flags[0]);
        (report, model.requests())
    };
    let (report, requests) = limited(&["--max-turns", "3"]);
    assert!(requests.len() == 3 && report["cost"].is_null());

    let (report, requests) = limited(&["--max-cost", "0.2", "--price", "10,30"]);
    assert!((0.1..=0.2).contains(&report["cost"].as_f64().unwrap()), "{report}");
    let allowed = |at: usize| requests[at]["max_tokens"].as_u64().unwrap();
    assert!(allowed(requests.len() - 1) < allowed(0) && allowed(0) * 30 < 200_000);

    let (report, requests) = limited(&["--max-tokens", "20000", "--max-turn-tokens", "300"]);
    let used = ["input", "output"].map(|key| report["tokens"][key].as_u64().unwrap());
    assert!((10_000..=20_000).contains(&(used[0] + used[1])), "{report}");
    assert!(requests.iter().all(|request| request["max_tokens"].as_u64() <= Some(300)));
}

#[test]
fn an_unknown_price_is_said() {
    let (project, model) = (calculator(&[]), Model::start(Vec::new()));
    has(run(&mut command(&project, &model, &["--check", ""])).stderr, "price is not known");
}

#[test]
fn the_task_and_the_plan_outlast_three_compactions() {
    let items =
        [("Mend the sum", "done"), ("Weigh «ação»", "in_progress"), ("Tell them", "pending")];
    let opening = vec![Step::Say("Done."), plan(&items), mend()];
    let flags = ["--check", CHECK, "--max-context", "8000", "--compact-model", "cheap"];
    let (_, model) = drive(&calculator(&[]), [opening, busy(30)].concat(), &flags, "done");

    let requests = model.requests();
    let summaries = requests.iter().filter(|request| request["model"] == "cheap");
    assert!(summaries.count() >= 3);
    let carried = &model.heard("user")[0];
    assert!(carried.starts_with(TASK) && carried.matches(TASK).count() == 1);
    items.iter().for_each(|(text, _)| has(carried, text));
    ["calc.py +1 -1", "-1 != 3", SUMMARY].iter().for_each(|part| has(carried, part));
    for request in requests.iter().filter(|request| request["model"] == "scripted") {
        assert!(request.to_string().len() / 4 < 8000);
        let calls = request["messages"].to_string().matches("\"tool_calls\"").count();
        assert_eq!(calls, texts(request, "tool").len());
    }
}

#[test]
fn a_passing_fault_is_retried_and_a_lasting_one_ends_the_run() {
    let project = calculator(&[]);
    let steps = vec![Step::Fail(429), Step::Fail(503), mend()];
    assert_eq!(drive(&project, steps, &["--check", CHECK], "done").0["turns"], 2);

    let model = Model::start([vec![mend()], vec![Step::Fail(500); 20]].concat());
    let report = ended(&project, run(&mut command(&project, &model, &[])), "failed");
    assert_eq!(model.requests().len(), 12);
    has(on_branch(&project, &report, "calc.py"), "a + b");
}
