//! A whole task, and what each tool gives the model.

use serde_json::{Value, json};

use super::model::{Model, Step, edit, git, plan, read, shell};
use super::{CHECK, TASK, baba, calculator, changed, command, drive, ended, has, mend, on_branch};
use crate::loopback::{self, reply};
use crate::project::{Project, run};
use crate::samples::{QUERY, random};

#[test]
fn a_task_ends_on_a_branch_and_the_checkout_is_untouched() {
    let skill = "---\nname: sums\ndescription: Use when adding numbers.\n---\nA long body.\n";
    let guide = ("AGENTS.md", "Weigh in grams.\n");
    let project = calculator(&[guide, (".agents/skills/sums/SKILL.md", skill)]);
    project.write("calc.py", "def add(a, b):\n    return a - b  # Mine.\n");
    let before = project.git(&["status", "--porcelain"]);
    let steps = vec![
        plan(&[("Find it", "in_progress")]),
        Step::Call("ripgrep", json!({ "pattern": "def add" })),
        Step::Call("tree_sitter_symbols", json!({ "path": "test_calc.py" })),
        Step::Call("trace_path", json!({ "function_name": "add", "include_tests": true })),
        read("calc.py"),
        mend(),
        git("diff"),
        plan(&[("Find it", "done"), ("Mend it", "done")]),
    ];
    let (report, model) = drive(&project, steps, &["--check", CHECK, "--price", "1,2"], "done");

    assert_eq!(on_branch(&project, &report, "calc.py"), "def add(a, b):\n    return a + b\n");
    assert_eq!(project.git(&["status", "--porcelain"]), before);
    assert_eq!(report["branch"], format!("agent/{}", report["id"].as_str().unwrap()));
    let [input, output] = ["input", "output"].map(|key| report["tokens"][key].as_f64().unwrap());
    assert_eq!((&report["turns"], output), (&json!(9), 450.0));
    assert!((report["cost"].as_f64().unwrap() - (input + 2.0 * output) / 1e6).abs() < 1e-9);
    let state: Value = serde_json::from_str(&project.read(".agent/state.json")).unwrap();
    assert_eq!(state["plan"][1], json!({ "text": "Mend it", "status": "done" }));

    let results = model.heard("tool");
    let expected =
        ["calc.py", "test_two", "test_two", "return a - b", "+    return a + b", "+++ b/calc.py"];
    results[1..].iter().zip(expected).for_each(|(result, part)| has(result, part));
    assert!(!results[4].contains("Mine"));
    let (requests, system) = (model.requests(), &model.heard("system")[0]);
    has(system, "Weigh in grams.");
    has(system, "Use when adding numbers.");
    assert!(!system.contains("A long body") && requests[0].to_string().len() < 8000);
    for pair in requests.windows(2) {
        let [earlier, later] = [0, 1].map(|at| pair[at]["messages"].as_array().unwrap());
        assert!(later.starts_with(earlier) && pair[0]["tools"] == pair[1]["tools"]);
    }
    let trace = project.read(report["trace"].as_str().unwrap());
    let spans = |name| trace.lines().filter(|line| line.contains(name)).count();
    assert_eq!(["execute_tool", "chat scripted", "invoke_agent"].map(spans), [8, 9, 1]);
}

#[test]
fn edits_keep_the_files_form() {
    let project = calculator(&[("twice.txt", "x\nx\n")]);
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    project.write("dos.py", "\u{feff}def f():\r\n\tif x:  \r\n\t\treturn 1\r\n");
    project.write("wide.txt", utf16("ação\r\nfim"));
    project.write("old.txt", b"caf\xe9\nend\n");
    project.commit();
    let steps = vec![
        edit("dos.py", "if x:\n\treturn 1", "if x:\n\treturn 2"),
        edit("wide.txt", "ação", "reação"),
        edit("old.txt", "end", "thé"),
        edit("twice.txt", "x", "y"),
        edit("calc.py", "return a * b", "return 0"),
        edit("calc.py", "", "gone"),
        Step::Call("ripgrep", json!({ "pattern": "return 2$" })),
        Step::Call("ripgrep", json!({ "pattern": "^thé$|reação" })),
    ];
    let (report, model) = drive(&project, steps, &["--check", ""], "done");

    project.git(&["merge", "-q", report["branch"].as_str().unwrap()]);
    let files = project.contents();
    has(project.read("dos.py"), "\u{feff}def f():\r\n\tif x:");
    assert!(project.read("dos.py").ends_with("\r\n\t\treturn 2\r\n"));
    assert_eq!(files["wide.txt"], utf16("reação\r\nfim"));
    assert_eq!(files["old.txt"], b"caf\xe9\nth\xe9\n");
    assert_eq!(changed(&report), ["dos.py", "old.txt", "wide.txt"]);
    let results = model.heard("tool");
    results[3..6].iter().for_each(|result| has(result, "was not changed"));
    has(&results[4], "return a - b");
    has(&results[6], "dos.py");
    has(&results[7], "old.txt:2:thé\nwide.txt:1:reação");
}

#[test]
fn an_edit_returns_only_its_own_findings() {
    let project = calculator(&[("find.py", QUERY)]);
    let steps = vec![
        edit("find.py", "def find", "def seek"),
        edit("new.py", "", QUERY),
        shell("rm new.py"),
    ];
    let results = drive(&project, steps, &["--check", ""], "done").1.heard("tool");
    assert!(!results[0].contains("New problems"), "{}", results[0]);
    has(&results[1], "New problems in this edit:\nnew.py:2");
}

#[test]
fn a_result_is_cut_in_the_middle_and_a_slow_command_is_ended() {
    let slow = json!({ "command": "(sleep 3; touch late) & sleep 600", "timeout_seconds": 1 });
    let steps = vec![shell("seq 300000"), Step::Call("run_shell", slow), shell("sleep 3; ls")];
    let results = drive(&calculator(&[]), steps, &["--check", ""], "done").1.heard("tool");
    assert!(results[0].starts_with("1\n2\n") && results[0].ends_with("300000\n[exit 0]"));
    assert!(baba_tokens::count(&results[0]) <= 4000);
    has(&results[1], "timed out");
    assert_eq!(results[2], "calc.py\ntest_calc.py\n[exit 0]");
}

#[test]
fn a_token_reaches_neither_the_model_nor_the_records() {
    let token = format!("ghp_{}", random(7, 36));
    let project = calculator(&[("notes.txt", &format!("Use {token} here.\n"))]);
    let model = Model::start(vec![read("notes.txt"), shell("cat notes.txt")]);
    let mut command = command(&project, &model, &["--check", ""]);
    let run = run(command.env("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true"));
    assert!(!format!("{run:?}{:?}", model.requests()).contains(&token));
    has(&model.heard("tool")[1], " here.");
    let holders = project.contents().into_iter();
    let holders = holders.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(&token));
    assert_eq!(holders.map(|(path, _)| path).collect::<Vec<_>>(), ["notes.txt"]);
}

#[test]
fn plain_lines_open_with_the_facts_and_close_with_the_result() {
    let project = calculator(&[]);
    project.write("draft.txt", "mine\n");
    let model = Model::start(vec![mend(), shell(r"printf 'a\033]0;title\007b'")]);
    let args = ["agent", "run", ".", TASK, "--check", CHECK, "--price", "1,2"];
    let text = run(&mut baba(&project, &model, &args)).exits(0).stdout;
    let base = project.git(&["rev-parse", "--short", "HEAD"]);
    for fact in [base.trim(), "uncommitted work in draft.txt", "scripted", CHECK, "Sandbox  L"] {
        has(&text, fact);
    }
    let last = text.lines().last().unwrap();
    assert!(last.starts_with("done: 3 turns, ") && last.contains("150 out, $0.00"), "{last}");
    assert!(!text.contains(['\x1b', '\x07']));

    let id = project.json(&["runs"])["runs"][0]["id"].as_str().unwrap().to_owned();
    has(project.baba(&["runs"]).exits(0).stdout, &id);
    let told = project.baba(&["runs", "show", &id[id.len() - 6..]]).exits(0).stdout;
    [TASK, "+    return a + b", last].iter().for_each(|part| has(&told, part));
    has(project.baba(&["runs", "show", "none"]).exits(2).stderr, "there is no run");
}

#[test]
fn events_are_lines_of_json_and_spans_go_where_they_are_sent() {
    let (sender, received) = std::sync::mpsc::channel();
    let collector = loopback::serve(move |request| {
        sender.send((request.line.clone(), request.json())).unwrap();
        reply(200, "", "")
    });
    let (project, model) = (calculator(&[]), Model::start(vec![mend()]));
    let mut command = baba(&project, &model, &["run", TASK, "--events", "--check", ""]);
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", collector);
    let lines = run(command.env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")).exits(0).stdout;
    let events: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|event| event["event"] == "called" && event["tool"] == "edit_file"));
    assert_eq!(events.last().unwrap()["event"], "ended");
    let sent = format!("{:?}", received.try_iter().collect::<Vec<_>>());
    for part in
        ["POST /v1/traces", "execute_tool edit_file", "invoke_agent", "gen_ai.usage.input_tokens"]
    {
        has(&sent, part);
    }
    assert!(!sent.contains("a + b"));
}

#[test]
fn runs_go_side_by_side() {
    let project = calculator(&[]);
    let reports = std::thread::scope(|scope| {
        let start = |name: &'static str| {
            let model = Model::start(vec![edit(name, "", name), git("commit"), shell("sleep 1")]);
            let mut command = command(&project, &model, &["--check", ""]);
            scope.spawn(move || run(&mut command).exits(0))
        };
        ["a", "b", "c"].map(start).map(|thread| thread.join().unwrap())
    });
    for (run, name) in reports.into_iter().zip(["a", "b", "c"]) {
        assert_eq!(changed(&ended(&project, run, "done")), [name]);
    }
    assert_eq!(project.json(&["runs"])["runs"].as_array().unwrap().len(), 3);
}

#[test]
fn what_cannot_begin_is_explained_and_leaves_nothing() {
    let project = calculator(&[]);
    let model = Model::start(Vec::new());
    let refusals = [
        (project.baba(&["run", ".", TASK]), "--model NAME"),
        (project.baba(&["run", ".", TASK, "--model", "a/b"]), "OPENROUTER_API_KEY"),
        (project.baba(&["run", "."]), "no task"),
        (project.baba(&["run", ".", "--resume"]), "no unfinished run"),
        (run(&mut command(&project, &model, &["--max-context", "900"])), "too small"),
        (run(&mut command(&project, &model, &["--price", "free"])), "is no price"),
        (run(&mut command(&project, &model, &["--hooks", "gone.json"])), "gone.json"),
        (run(&mut command(&Project::with(&[]), &model, &[])), "git init"),
    ];
    for (run, cause) in refusals {
        let run = run.exits(2);
        has(run.stdout + &run.stderr, cause);
    }
    assert_eq!(project.git(&["branch", "--list", "agent/*"]), "");
    assert!(model.requests().is_empty() && super::worktrees(&project).is_empty());
}

#[test]
#[ignore = "needs the server that .ci/llama starts"]
fn llama_is_driven_to_an_ending() {
    let project = calculator(&[]);
    let url = format!("{}/v1", std::env::var("TEST_LLAMA_URL").unwrap());
    let limits = ["--max-turns", "2", "--max-turn-tokens", "256", "--check", ""];
    let args = ["run", ".", "Read calc.py", "--json", "--model", "smol", "--base-url", &url];
    let report = project.baba(&[&args[..], &limits].concat()).json();
    assert!(["done", "budget"].contains(&report["status"].as_str().unwrap()), "{report}");
    assert!(report["tokens"]["input"].as_u64() > Some(1000), "{report}");
    has(project.read(report["trace"].as_str().unwrap()), "chat smol");
}

#[test]
fn an_edit_that_the_branch_would_not_keep_is_flagged() {
    let project =
        calculator(&[(".gitignore", "lib/\n"), (".gitmodules", ""), ("far/away.txt", "x")]);
    let entry = format!("160000,{},inner", project.git(&["rev-parse", "HEAD"]).trim());
    project.git(&["update-index", "--add", "--cacheinfo", &entry]);
    project.git(&["commit", "-qm", "Add a submodule"]);
    project.git(&["sparse-checkout", "set", "--skip-checks", "src", "inner"]);
    let steps = ["src/lib/a.py", "inner/a.py", "far/away.txt"].map(|file| edit(file, "", "y"));
    let results = drive(&project, steps.into(), &["--check", ""], "done").1.heard("tool");
    let expected = ["Git ignores this file", "in a submodule", "left out of this worktree"];
    results.iter().zip(expected).for_each(|(result, part)| has(result, part));
}

#[test]
fn a_run_works_in_a_shallow_clone_a_linked_work_tree_and_a_submodule() {
    let project = calculator(&[]);
    project.git(&["commit", "-qm", "Again", "--allow-empty"]);
    let url = format!("file://{}", project.root().display());
    project.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.git(&["init", "-q", "../outer"]);
    project.git(&[
        "-C",
        "../outer",
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        &url,
        "inner",
    ]);
    for place in ["../shallow", "../linked", "../outer/inner"] {
        let model = Model::start(vec![mend()]);
        let args = ["run", place, TASK, "--json", "--no-pr", "--check", CHECK];
        let report = run(&mut baba(&project, &model, &args)).exits(0).json();
        let file = format!("{}:calc.py", report["branch"].as_str().unwrap());
        has(project.git(&["-C", place, "show", &file]), "a + b");
        assert_eq!(project.git(&["-C", place, "status", "--short"]), "", "{place}");
    }
}
