//! A repository on the real Gitea that `.ci/gitea` starts.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::run;

pub struct Repository {
    pub url: String,
    pub token: String,
    api: String,
}

impl Repository {
    pub fn create(name: &str, has_commit: bool) -> Self {
        let [url, token] =
            ["TEST_GITEA_URL", "TEST_GITEA_TOKEN"].map(|v| std::env::var(v).unwrap());
        let server = Self { api: format!("{url}/api/v1"), url, token };
        server.call(
            "POST",
            "user/repos",
            json!({ "name": name, "auto_init": has_commit, "private": true }),
        );
        Self { api: format!("{}/repos/dev/{name}", server.api), ..server }
    }

    /// As a person would, with a client that is not ours.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let mut curl = Command::new("curl");
        curl.args(["-sS", "--fail-with-body", "--noproxy", "*", "-X", method]);
        curl.args(["-H", "Content-Type: application/json"]);
        curl.args(["-H", &format!("Authorization: token {}", self.token), "-d", &body.to_string()]);
        run(curl.arg(format!("{}/{path}", self.api))).exits(0).json()
    }

    pub fn issue(&self, number: u32) -> Value {
        self.call("GET", &format!("issues/{number}"), json!({}))
    }
}
