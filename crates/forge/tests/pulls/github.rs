use baba_forge::{Kind, NewPull, Pulls, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::key::{KEY, Key};
use crate::mock::{APP_ID, Fault, GitHub, MINTED, PERSONAL};
use crate::{PULL, Variables, find};

const FIRST: &str = "https://hub.example/o/r/pull/1";
const PEM: &str = "GITHUB_APP_PRIVATE_KEY";
const ID: (&str, &str) = ("GITHUB_APP_ID", APP_ID);

/// With a personal token, unless `variables` bring an App.
fn sign_in(github: &GitHub, variables: Variables<'_>) -> Result<Pulls> {
    let usual = [("GITHUB_API_URL", github.api.as_str()), ("GH_TOKEN", PERSONAL)];
    find("git@127.0.0.1:o/r.git", &[variables, &usual].concat())?.unwrap().sign_in()
}

#[test]
fn an_app_gets_a_token_for_one_repository() {
    let github = GitHub::start();
    let mut pulls = sign_in(&github, &[ID, (PEM, &KEY.pkcs1)]).unwrap();
    let permissions = json!({ "contents": "write", "pull_requests": "write" });
    assert_eq!(github.state().scope, json!({ "repositories": ["r"], "permissions": permissions }));
    assert_eq!(pulls.push_url(), format!("{}/o/r.git", github.site));
    let basic = BASE64_STANDARD.encode(format!("x-access-token:{MINTED}"));
    assert_eq!(pulls.push_header(), format!("Authorization: Basic {basic}"));
    assert_eq!(pulls.open(&PULL).unwrap(), FIRST);
}

#[test]
fn a_key_is_taken_in_each_usual_form() {
    let (github, file) = (GitHub::start(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &KEY.pkcs1).unwrap();
    sign_in(&github, &[ID, ("GITHUB_APP_PRIVATE_KEY_PATH", file.path().to_str().unwrap())])
        .unwrap();
    for pem in [&KEY.pkcs1, &KEY.pkcs8] {
        for end in ["\n", "\r\n", "\\n", "\\r\\n", " "] {
            sign_in(&github, &[ID, (PEM, &pem.replace('\n', end))]).unwrap();
        }
    }
    assert_eq!(github.state().requests.len(), 2 * 11);
}

#[test]
fn a_given_installation_is_not_looked_up_and_a_lost_token_is_asked_for_again() {
    let github = GitHub::start();
    github.state().faults.push(Fault::LoseAnswer);
    sign_in(&github, &[ID, (PEM, &KEY.pkcs8), ("GITHUB_APP_INSTALLATION_ID", "7")]).unwrap();
    assert_eq!(github.state().requests, ["POST /app/installations/7/access_tokens"; 2]);
}

#[test]
fn a_refused_app_is_explained_without_its_jwt() {
    let (github, other) = (GitHub::start(), Key::new());
    for (setting, said, remedy) in [
        ((PEM, other.pkcs1.as_str()), "401 **** could not be decoded", "check that the key"),
        ((ID.0, "43"), "401 **** could not be decoded", "check that the key"),
        (("GITHUB_APP_INSTALLATION_ID", "8"), "404 Not Found", "install the App"),
    ] {
        let error = sign_in(&github, &[setting, ID, (PEM, &KEY.pkcs1)]).err().unwrap();
        assert_eq!(error.to_string(), format!("the GitHub App gets no token for o/r: {said}"));
        assert!(error.pull_remedy(Kind::GitHub).starts_with(remedy));
    }
}

#[test]
fn branches_are_looked_up_by_name() {
    let mut pulls = sign_in(&GitHub::start(), &[]).unwrap();
    assert_eq!(pulls.default_branch().unwrap(), "main");
    let found = [PULL.head, "other", "", "../.."].map(|name| pulls.has_branch(name).unwrap());
    assert_eq!(found, [true, false, false, false]);
}

#[test]
fn opening_again_updates_the_one_for_the_same_branches() {
    let github = GitHub::start();
    let mut pulls = sign_in(&github, &[]).unwrap();
    pulls.open(&NewPull { base: "release", ..PULL }).unwrap();
    let url = pulls.open(&PULL).unwrap();
    assert_eq!(pulls.open(&NewPull { body: "Newer", ..PULL }).unwrap(), url);
    let bodies: Vec<_> = github.state().pulls.iter().map(|pull| pull["body"].clone()).collect();
    assert_eq!(bodies, ["Plan", "Newer"]);
}

#[test]
fn a_broken_connection_still_gives_exactly_one() {
    for fault in [Fault::LoseRequest, Fault::LoseAnswer] {
        let github = GitHub::start();
        github.state().faults.push(fault);
        assert_eq!(sign_in(&github, &[]).unwrap().open(&PULL).unwrap(), FIRST);
        assert_eq!(github.state().pulls.len(), 1);
    }
}

#[test]
fn a_refusal_gives_its_reason() {
    let mut pulls = sign_in(&GitHub::start(), &[]).unwrap();
    let error = pulls.open(&NewPull { head: "main", ..PULL }).unwrap_err().to_string();
    assert!(error.ends_with("422 Validation Failed: No commits between main and main"), "{error}");
    let error = pulls.open(&NewPull { base: "gone", ..PULL }).unwrap_err().to_string();
    assert!(error.ends_with("422 Validation Failed: base invalid"), "{error}");
}

#[test]
fn long_texts_are_cut_to_fit() {
    let (github, long) = (GitHub::start(), format!("a\nb {}", "é".repeat(70_000)));
    sign_in(&github, &[]).unwrap().open(&NewPull { title: &long, body: &long, ..PULL }).unwrap();
    assert_eq!(github.state().pulls[0]["title"], format!("a b {}…", "é".repeat(245)));
}
