//! `PATH`, the model's settings, the sandbox and the disk.

use serde_json::Value;

use super::{BABA, installed, mend, problems, problems_of, repository, rules, write_at_home};
use crate::project::{Project, run};
use crate::run::has;

const SETTINGS: &str = ".config/matryoshka/config.toml";

fn with_variable(project: &Project, check: &str, name: &str, value: &str) -> Vec<Value> {
    let mut command = installed(project, BABA);
    problems_of(run(command.args(["doctor", "--json", "--only", check]).env(name, value)))
}

#[test]
fn a_program_that_the_hooks_cannot_find_is_an_error() {
    let project = repository(&[]);
    let bin = project.home().join("bin");
    std::fs::create_dir(&bin).unwrap();
    for name in ["git", "sh"] {
        let found = run(installed(&project, "sh").args(["-c", "command -v $0", name])).stdout;
        std::os::unix::fs::symlink(found.trim(), bin.join(name)).unwrap();
    }
    let path = bin.to_str().unwrap();
    assert_eq!(with_variable(&project, "shell", "PATH", path)[0]["severity"], "warning");
    project.json(&["hook", "install"]);
    let found = &with_variable(&project, "shell", "PATH", path)[0];
    assert_eq!([&found["rule"], &found["severity"]], ["baba-not-on-path", "error"]);
    let script =
        format!("{}; baba doctor --strict --only shell", found["command"].as_str().unwrap());
    run(project.command("sh").args(["-c", &script]).env("PATH", path)).exits(0);

    let other = write_at_home(&project, "bin/baba", "#!/bin/sh\n: > ran\n");
    run(project.command("chmod").arg("+x").arg(other)).exits(0);
    let found = with_variable(&project, "shell", "PATH", &format!("{path}:"));
    assert_eq!(rules(&found), ["another-baba", "path-relative"]);
    assert!(!project.has("ran"));
    let found = with_variable(&project, "git,shell", "PATH", "/nowhere");
    assert_eq!(rules(&found)[..3], ["git-missing", "baba-not-on-path", "sh-missing"]);
}

#[test]
fn a_missing_key_is_named_and_a_present_one_never_shown() {
    let project = repository(&[]);
    let settings =
        "[agent]\nmodel = \"m\"\nbase_url = \"http://127.0.0.1:9/v1\"\nkey_variable = \"MY_KEY\"\n";
    write_at_home(&project, SETTINGS, settings);
    has(problems(&project, "model")[0].to_string(), "MY_KEY");
    let shown = run(installed(&project, BABA)
        .args(["doctor", "--only", "model", "--strict"])
        .env("MY_KEY", "hush"));
    assert!(!shown.exits(0).stdout.contains("hush"));
    write_at_home(&project, SETTINGS, "[agent]\nhooks = \"gone.json\"\n");
    mend(&project, "model", &["agent-file-unreadable"]);
}

#[test]
fn settings_that_spoil_the_sandbox_are_named() {
    let project = repository(&[]);
    write_at_home(&project, SETTINGS, "[agent]\nreadable = [\"/\", \"~/gone\"]\n");
    assert_eq!(rules(&problems(&project, "sandbox")), ["sandbox-unusable", "sandbox-path-missing"]);
}

#[test]
fn a_state_folder_that_cannot_be_made_is_an_error() {
    let project = repository(&[]);
    write_at_home(&project, ".local/state", "A file.");
    has(problems(&project, "settings")[0]["remediation"].to_string(), "XDG_STATE_HOME");
}

/// After `change`, which holds for this one process. `None` if the system does not let a user make it.
fn in_own_namespace(project: &Project, change: &str, check: &str) -> Option<Vec<Value>> {
    let script = format!("{change} && echo changed >&2 && exec baba doctor --json --only {check}");
    let ran = run(installed(project, "unshare").args(["-rm", "sh", "-c", &script]));
    ran.stderr.starts_with("changed").then(|| problems_of(ran))
}

#[test]
fn the_disk_is_judged_by_its_thresholds() {
    let project = repository(&[]);
    let on_disk = |megabytes: u32| {
        let mount = format!("mount -t tmpfs -o size={megabytes}m none \"$HOME\"");
        in_own_namespace(&project, &mount, "disk")
    };
    let Some(full) = on_disk(5120) else { return };
    assert_eq!(rules(&full), ["disk-full"]);
    if problems(&project, "disk").is_empty() {
        assert_eq!(rules(&on_disk(5121).unwrap()), ["disk-low"]);
        assert_eq!(on_disk(10_241), Some(Vec::new()));
    }
}

#[test]
fn the_switch_that_weakens_the_sandbox_is_named() {
    let forbid = "echo 0 > /proc/sys/user/max_user_namespaces";
    let Some(found) = in_own_namespace(&repository(&[]), forbid, "sandbox") else { return };
    assert!(matches!(rules(&found)[..], ["sandbox-weak" | "sandbox-missing"]), "{found:#?}");
    has(found[0]["command"].to_string(), "sudo sysctl");
}
