//! Pull requests, against a real Gitea, which `.ci/gitea` starts.

use serde_json::{Value, json};

use super::model::{Model, Step, edit, git, plan, shell};
use super::{CHECK, TASK, baba, calculator, ended, has, mend};
use crate::gitea::Repository;
use crate::project::{Project, run, wait_until};
use crate::samples::random;

fn published(name: &str) -> (Project, Repository) {
    let project = calculator(&[]);
    let remote = Repository::create(name, false);
    project.git(&["remote", "add", "origin", &format!("{}/dev/{name}.git", remote.url)]);
    let header = format!("http.extraHeader=Authorization: token {}", remote.token);
    project.git(&["-c", &header, "push", "-qu", "origin", "main"]);
    // Gitea takes the repository for empty until it has worked through the first push.
    assert!(wait_until(|| remote.call("GET", "branches", json!({})).is_array()));
    (project, remote)
}

fn deliver(project: &Project, remote: &Repository, steps: Vec<Step>, args: &[&str]) -> Value {
    let args = [&["run", ".", "--json", "--check", CHECK], args].concat();
    let mut command = baba(project, &Model::start(steps), &args);
    let run = run(command.envs([("GITEA_URL", &remote.url), ("GITEA_TOKEN", &remote.token)]));
    assert!(!format!("{run:?}").contains(&remote.token));
    ended(project, run, "done")
}

#[test]
#[ignore = "needs the server that .ci/gitea starts"]
fn gitea_gets_one_pull_request_and_only_with_leave() {
    let (project, remote) = published("pull");
    let steps = || vec![plan(&[("Tell @dev <b>", "done")]), mend(), Step::Say("Ação ``` done.")];
    for args in [&[TASK][..], &[TASK, "--yes", "--no-pr"]] {
        assert!(deliver(&project, &remote, steps(), args)["pr_url"].is_null());
    }
    assert_eq!(remote.call("GET", "branches", json!({})).as_array().unwrap().len(), 1);

    let report = deliver(&project, &remote, steps(), &[TASK, "--yes"]);
    let again = deliver(
        &project,
        &remote,
        Vec::new(),
        &["--yes", "--resume", report["id"].as_str().unwrap()],
    );
    let pulls = remote.call("GET", "pulls", json!({}));
    let [pull] = &pulls.as_array().unwrap()[..] else { panic!("{pulls}") };
    assert_eq!([&report["pr_url"], &again["pr_url"]], [&pull["html_url"]; 2]);
    assert_eq!([&pull["title"], &pull["base"]["ref"]], [TASK, "main"]);
    assert_eq!(pull["head"]["ref"], report["branch"]);
    for part in [
        "- [x] Tell @\u{200b}dev \\<b\\>",
        "`calc.py` +1 −1",
        &format!("`{CHECK}` passed"),
        "````text\nAção",
    ] {
        has(pull["body"].as_str().unwrap(), part);
    }
}

#[test]
#[ignore = "needs the server that .ci/gitea starts"]
fn gitea_is_not_sent_a_branch_with_a_token_in_its_history() {
    let (project, remote) = published("leak");
    let leak = edit("key.txt", "", &format!("ghp_{}\n", random(3, 36)));
    let steps = vec![leak, git("commit"), git("push"), shell("rm key.txt"), mend()];
    let report = deliver(&project, &remote, steps, &[TASK, "--yes"]);
    has(report["reason"].as_str().unwrap(), "holds a secret");
    assert_eq!(remote.call("GET", "branches", json!({})).as_array().unwrap().len(), 1);
}
