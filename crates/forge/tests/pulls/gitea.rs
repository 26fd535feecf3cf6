use std::process::Command;

use baba_forge::NewPull;
use serde_json::{Value, json};

use crate::{PULL, find};

#[test]
#[ignore = "needs a Gitea: run .ci/gitea"]
fn a_pushed_branch_gets_one_pull_request() {
    let [url, token] = ["TEST_GITEA_URL", "TEST_GITEA_TOKEN"].map(|n| std::env::var(n).unwrap());
    let agent = baba_http::client(true, None).unwrap().build().new_agent();
    let api = |method: &str, path: &str, body: Value| -> Value {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{url}/api/v1/{path}"))
            .header("authorization", format!("token {token}"))
            .header("content-type", "application/json");
        let response = agent.run(request.body(body.to_string()).unwrap()).unwrap();
        assert!(response.status().is_success(), "{path}: {}", response.status());
        serde_json::from_reader(response.into_body().into_reader()).unwrap()
    };
    let name = format!("pulls-{}", std::process::id());
    let new =
        json!({ "name": name, "private": true, "auto_init": true, "default_branch": "trunk" });
    let remote = api("POST", "user/repos", new)["clone_url"].as_str().unwrap().to_owned();
    let destination = find(&remote, &[("GITEA_URL", &url), ("GITEA_TOKEN", &token)]);
    let destination = destination.unwrap().unwrap();
    let mut pulls = destination.sign_in().unwrap();
    assert_eq!(pulls.push_url(), remote);
    assert_eq!(pulls.default_branch().unwrap(), "trunk");
    assert!(!pulls.has_branch(PULL.head).unwrap());

    let (folder, header) = (tempfile::tempdir().unwrap(), pulls.push_header());
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&folder);
        git.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_TERMINAL_PROMPT", "0")]);
        git.envs([("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "http.extraHeader")]);
        git.env("GIT_CONFIG_VALUE_0", &header);
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]);
        let output = git.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    git(&format!("clone {remote} ."));
    std::fs::write(folder.path().join("README.md"), "Changed\n").unwrap();
    git("commit --all --message Change");
    git(&format!("push {remote} HEAD:refs/heads/{}", PULL.head));
    assert!(pulls.has_branch(PULL.head).unwrap());

    let (pull, long) = (NewPull { base: "trunk", ..PULL }, "é".repeat(300));
    let first = pulls.open(&pull).unwrap();
    assert_eq!(first, format!("{url}/{}/pulls/1", destination.repository()));
    let body = "aé語🪆".repeat(20_000);
    assert_eq!(pulls.open(&NewPull { title: &long, body: &body, ..pull }).unwrap(), first);
    let all = api("GET", &format!("repos/{}/pulls", destination.repository()), Value::Null);
    let [only] = &all.as_array().unwrap()[..] else { panic!("{all}") };
    assert_eq!(only["title"], format!("{}…", "é".repeat(249)));
    assert!(only["body"] == format!("{}aé語…", "aé語🪆".repeat(16_383)), "the body is garbled");
    assert!(pulls.open(&NewPull { head: "missing", ..pull }).is_err());
}
