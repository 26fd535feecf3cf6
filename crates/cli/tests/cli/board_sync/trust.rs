//! Who chooses the server that gets the token.

use super::Synced;
use super::github_mock::{GitHub, TOKEN};

fn cloned(url: &str) -> Synced {
    let settings = format!("[board]\ngithub = \"acme/shop\"\ngithub_url = \"{url}\"\n");
    let mut project = Synced::with(&[("matryoshka.toml", &settings)]);
    project.env.push(("GH_TOKEN", TOKEN.into()));
    project
}

#[test]
fn a_repository_s_server_needs_approval_for_that_address_and_token() {
    let (github, other) = (GitHub::start(), GitHub::start());
    let project = cloned(&github.url);
    assert!(project.sync(&[]).exits(1).stderr.contains("baba config trust"));
    assert_eq!(github.count(""), 0);
    project.baba(&["config", "trust", "--yes"]).exits(0);
    project.sync(&[]).exits(0);

    project.edit("matryoshka.toml", &github.url, &other.url);
    project.sync(&[]).exits(1);
    project.write("matryoshka.toml", format!("[board]\ngitea='a/b'\ngitea_url='{}'", github.url));
    project.sync(&[]).exits(1);
    assert_eq!((github.count(""), other.count("")), (1, 0));
}

#[test]
fn the_user_s_own_choice_needs_none_and_wins() {
    let (github, other) = (GitHub::start(), GitHub::start());
    let typed = cloned(&other.url);
    typed.json(&["config", "set", "board.github_url", &github.url]);
    let personal = cloned(&other.url);
    personal.json(&["config", "set", "--user", "board.github_url", &github.url]);
    personal.baba(&["config", "set", "--user", "board.github", "a/b"]).exits(2);
    let mut exported = cloned(&other.url);
    exported.env.push(("GITHUB_API_URL", github.url.clone()));
    [typed, personal, exported].iter().for_each(|project| drop(project.sync(&[]).exits(0)));
    assert_eq!((github.count(""), other.count("")), (3, 0));
}

#[test]
fn a_token_that_the_server_repeats_is_not_shown() {
    let (_github, mut project) = GitHub::with_project(&[]);
    project.env = vec![("GITHUB_TOKEN", "other-plain-words".into())];
    let run = project.sync(&["--json"]).exits(1);
    assert!(run.stderr.contains("401 Bad credentials") && run.stderr.contains("GITHUB_TOKEN"));
    assert!(!format!("{run:?}").contains("other-plain-words"), "{run:?}");
}

#[test]
fn bad_input_is_named_before_any_request() {
    let (github, mut project) = GitHub::with_project(&[]);
    let with_password = github.url.replace("//", "//me:sesame@");
    for (args, cause) in [
        (&["--github", "acme/../x"][..], "OWNER/NAME"),
        (&["--github-url", &with_password], "holds a user name"),
        (&["--gitea", "acme/shop"], "--gitea-url"),
        (&["--obsidian", "../home"], "inside the repository"),
    ] {
        let stderr = project.sync(args).exits(2).stderr;
        assert!(stderr.contains(cause) && !stderr.contains("sesame"), "{stderr}");
    }
    project.env.clear();
    assert!(project.sync(&["--apply"]).exits(2).stderr.contains("GITHUB_TOKEN is not set"));
    let newer = r#"{"tasks":[{"id":"T-1","mirrors":{"x":{"version":2}}}]}"#;
    project.write(".project/tasks.json", newer);
    assert!(project.sync(&[]).exits(2).stderr.contains("upgrade baba"));
    assert_eq!(github.count(""), 0);
    assert!(Synced::with(&[]).sync(&[]).exits(2).stderr.contains("no mirror is set up"));
}
