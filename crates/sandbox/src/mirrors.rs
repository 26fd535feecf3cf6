//! The user's package-manager settings, copied into the private home without their credentials.

use camino::Utf8Path;

use crate::environment::Host;
use crate::files;

/// Below the home folder. They name registry mirrors, and the default versions of tools.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    ".npmrc", ".yarnrc", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml",
    ".config/go/env", ".tool-versions",
];

/// A line goes if it holds one of these: credentials, then what points outside the sandbox.
#[rustfmt::skip]
const DROPPED: &[&str] = &[
    "token", "auth", "password", "secret", "credential", "key", "rustc-wrapper", "target-dir",
    "build-dir", "cache", "store-dir", "prefix",
];

/// What is there already stays, since a set-up command may have changed it.
pub(crate) fn copy_settings(host: &Host, home: &Utf8Path) {
    let cargo = host.folder("CARGO_HOME", &[".cargo"]).map(|cargo| cargo.join("config.toml"));
    let settings = SETTINGS.iter().map(|&name| (host.at_home(name), name));
    for (source, name) in settings.chain([(cargo, ".cargo/config.toml")]) {
        if let Some(text) = source.and_then(|source| std::fs::read_to_string(source).ok()) {
            // Without the copy, a tool uses its default registry and says so itself.
            let _ = files::make_room(home, name)
                .and_then(|path| files::create(&path, without_credentials(&text).as_bytes()));
        }
    }
}

fn without_credentials(text: &str) -> String {
    let mut kept = String::new();
    // While set, we are inside a dropped value that goes on over several lines.
    let mut closer = None;
    for line in text.lines() {
        if let Some(end) = closer {
            closer = Some(end).filter(|end| !line.contains(end));
            continue;
        }
        let line = without_user(line);
        let (name, value) = line.split_once(['=', ' ']).unwrap_or((&line, ""));
        // An inline table holds names of its own.
        let names = if value.contains('{') { &line } else { name }.to_lowercase();
        if line.starts_with('[') || !DROPPED.iter().any(|word| names.contains(word)) {
            if !line.trim_start().starts_with(['#', ';']) {
                kept.extend([&line, "\n"]);
            }
        } else if value.contains('[') && !value.contains(']') {
            closer = Some("]");
        } else {
            closer =
                ["\"\"\"", "'''"].into_iter().find(|quotes| value.matches(quotes).count() == 1);
        }
    }
    kept
}

/// Removes `user:password@` from each URL, and the line's indentation before a setting.
fn without_user(line: &str) -> String {
    let mut pieces = if line.contains('=') { line.trim_start() } else { line }.split("://");
    let mut clean = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let authority = piece.split(['/', ' ', '"', '\'']).next().unwrap_or_default();
        clean.extend(["://", &piece[authority.rfind('@').map_or(0, |at| at + 1)..]]);
    }
    clean
}

#[test]
fn mirrors_stay_and_credentials_go() {
    let text = r#"registry=https://me:CANARY@mirror.example/npm-cache/
//mirror.example/:_authToken=CANARY
# old: CANARY
[registries.keyed]
  token = "CANARY"
other = { index = "x", token = "CANARY" }
credential-provider = [
  "CANARY",
]
index = "sparse+https://CANARY@mirror.example/@scope/"
"#;
    let kept = r#"registry=https://mirror.example/npm-cache/
[registries.keyed]
index = "sparse+https://mirror.example/@scope/"
"#;
    assert_eq!(without_credentials(text), kept);
}
