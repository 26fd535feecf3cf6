//! Real toolchains in the sandbox, with dependencies lent or set up.

use super::model::{Model, edit, shell};
use super::{calculator, changed, command, drive, ended, has};
use crate::loopback::{self, reply};
use crate::project::{Project, run};

/// The check must fail before the edit and pass after it, and leave no litter on the branch.
#[track_caller]
fn is_mended(project: &Project, file: &str, check: &str) {
    let model = Model::start(vec![shell(check), edit(file, "a - b", "a + b")]);
    let mut command = command(project, &model, &["--check", check]);
    let home = std::env::home_dir().unwrap();
    for (name, default) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
        command.env(name, std::env::var_os(name).unwrap_or(home.join(default).into()));
    }
    let report = ended(project, run(&mut command), "done");
    assert!(!model.heard("tool")[0].ends_with("[exit 0]"));
    assert_eq!(changed(&report), [file]);
}

#[test]
fn a_rust_project_builds_and_tests() {
    let project = Project::with(&[
        ("Cargo.toml", "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("Cargo.lock", "version = 4\n\n[[package]]\nname = \"calc\"\nversion = \"0.1.0\"\n"),
        (
            "src/lib.rs",
            "pub fn add(a: i8, b: i8) -> i8 { a - b }\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3) }\n",
        ),
    ]);
    project.commit();
    is_mended(&project, "src/lib.rs", "cargo test --lib --locked");
}

#[test]
fn a_python_project_uses_the_checkouts_environment() {
    let project = calculator(&[(".gitignore", ".venv/\n")]);
    run(project.command("/usr/bin/python3").args(["-m", "venv", "--without-pip", ".venv"]))
        .exits(0);
    let version = project.root().join(".venv/lib").read_dir().unwrap().next().unwrap().unwrap();
    std::fs::write(version.path().join("site-packages/installed.py"), "").unwrap();
    is_mended(&project, "calc.py", "python -c 'import installed' && python -m unittest");
}

#[test]
fn python_sees_an_edit_of_the_same_size_and_time() {
    let swap = "cp -p calc.py old; sed -i s/-/+/ calc.py; touch -r old calc.py; rm old";
    let steps = vec![shell("python3 -m unittest"), shell(swap)];
    drive(&calculator(&[]), steps, &["--check", "python3 -m unittest"], "done");
}

#[test]
fn a_node_project_uses_the_checkouts_modules() {
    let project = Project::with(&[
        (".gitignore", "node_modules/\n"),
        ("package.json", r#"{"name": "calc", "scripts": {"test": "node check.js"}}"#),
        ("node_modules/three/index.js", "module.exports = 3;\n"),
        ("calc.js", "module.exports = (a, b) => a - b;\n"),
        ("check.js", "require('assert').equal(require('./calc')(1, 2), require('three'));\n"),
    ]);
    project.commit();
    is_mended(&project, "calc.js", "npm test");
}

#[test]
fn only_an_approved_set_up_has_the_network() {
    let registry = loopback::serve(|_| reply(200, "", "a package"));
    let fetch = format!("import urllib.request as r; r.urlretrieve('{registry}', 'package')");
    let devcontainer =
        format!("{{ // Ours\n\"postCreateCommand\": [\"python3\", \"-c\", \"{fetch}\"], }}");
    let project = calculator(&[(".gitignore", "package\n"), (".devcontainer.json", &devcontainer)]);
    let seen = |flags: &[&str]| {
        let flags = [&["--check", "", "--yes"], flags].concat();
        drive(&project, vec![shell("cat package")], &flags, "done").1.heard("tool").remove(0)
    };
    has(seen(&[]), "No such file");
    has(seen(&["--setup"]), "a package");

    let (report, model) =
        drive(&project, Vec::new(), &["--setup", "echo No luck; false"], "failed");
    has(report["reason"].as_str().unwrap(), "No luck");
    assert!(model.requests().is_empty());
}

#[test]
fn what_setting_up_wrote_is_committed_only_once_the_agent_has_changed_it() {
    let project = calculator(&[("lock", "old\n")]);
    let flags = ["--check", super::CHECK, "--setup", "echo new | tee lock generated settings"];
    let steps = vec![super::mend(), shell("echo mine >> settings")];
    let (report, _) = drive(&project, steps, &flags, "done");
    assert_eq!(super::changed(&report), ["calc.py", "settings"]);
}
