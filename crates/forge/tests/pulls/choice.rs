//! Which server gets the credentials. With a token, signing in sends nothing.

use baba_forge::{Destination, Kind, Servers};

use crate::key::KEY;
use crate::{Variables, env, find};

const TOKENS: Variables<'_> = &[("GITHUB_TOKEN", "a"), ("GITEA_TOKEN", "b")];

fn push_url(remote: &str, setting: (&str, &str)) -> Option<String> {
    let found = find(remote, &[&[setting], TOKENS].concat()).unwrap()?;
    Some(found.sign_in().unwrap().push_url().to_owned())
}

#[test]
fn the_push_goes_to_the_chosen_server() {
    let (github, gitea) = ("GITHUB_API_URL", "GITEA_URL");
    for (remote, setting, site) in [
        ("git@github.com:o/r.git", (github, ""), "https://github.com"),
        ("http://user:word@GitHub.com/o/r", (gitea, "a mistake"), "https://github.com"),
        ("ssh://git@ssh.github.com:443/o/r", (github, ""), "https://github.com"),
        ("git@hub.example:o/r", (github, "https://hub.example/api/v3/"), "https://hub.example"),
        ("git@a.ghe.example:o/r", (github, "https://api.a.ghe.example"), "https://a.ghe.example"),
        ("ssh://t.example:22/o/r", (gitea, "http://t.example:3000"), "http://t.example:3000"),
        ("https://t.example:443/x/o/r", (gitea, "https://t.example/x/"), "https://t.example/x"),
        ("git@api.example:o/r", (gitea, "https://api.example"), "https://api.example"),
    ] {
        assert_eq!(push_url(remote, setting), Some(format!("{site}/o/r.git")), "{remote}");
    }
}

#[test]
fn a_remote_cannot_choose_the_server() {
    for remote in [
        "https://other.example/o/r",
        "https://github.com.other.example/o/r",
        "https://github.com@other.example/o/r",
        "https://t.example:8443/o/r",
        "https://t.example/other/o/r",
        "/srv/o/r",
    ] {
        assert_eq!(push_url(remote, ("GITEA_URL", "https://t.example")), None, "{remote}");
    }
    let enterprise = ("GITHUB_API_URL", "https://hub.example/api/v3");
    assert_eq!(push_url("git@github.com:o/r", enterprise), None);
}

#[test]
fn a_server_needs_credentials_of_its_own_kind() {
    let servers = Servers { gitea: Some("https://t.example"), ..Servers::default() };
    let find =
        |variables| Destination::find("git@t.example:o/r", servers, &env(variables)).unwrap();
    assert!(find(&[("GITHUB_TOKEN", "a"), ("GITEA_TOKEN", " ")]).is_none());
    assert!(find(&[("GITEA_TOKEN", "b"), ("GITEA_URL", "https://wins.example")]).is_none());
    let found = find(TOKENS).unwrap();
    assert_eq!(std::thread::spawn(move || found.kind()).join().unwrap(), Kind::Gitea);
}

#[test]
fn a_mistake_shows_before_any_request() {
    let (id, key) = (("GITHUB_APP_ID", "1"), ("GITHUB_APP_PRIVATE_KEY", KEY.pkcs1.as_str()));
    let damaged = KEY.pkcs1.replacen("MII", "hidden", 1);
    let cases: [(Variables<'_>, &str); _] = [
        (&[id], "GITHUB_APP_PRIVATE_KEY is not set"),
        (&[key], "GITHUB_APP_ID is not set"),
        (&[id, (key.0, &damaged)], "GITHUB_APP_PRIVATE_KEY gives no"),
        (&[id, ("GITHUB_APP_PRIVATE_KEY_PATH", "hidden")], "names no text file"),
        (&[id, key, ("GITHUB_APP_INSTALLATION_ID", "hidden")], "is no number"),
        (&[("GITHUB_TOKEN", "hidden token")], "characters that no token has"),
        (&[("SSL_CERT_FILE", "Cargo.toml")], "holds no certificate"),
        (&[("GITHUB_API_URL", "https://hidden@api.github.com")], "user name or password"),
    ];
    for (variables, words) in cases {
        let error = find("git@github.com:o/r", &[variables, TOKENS].concat()).err().unwrap();
        assert!(error.to_string().contains(words) && !format!("{error:?}").contains("hidden"));
    }
}
