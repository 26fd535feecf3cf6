//! Configuration files, whose many syntaxes all come down to a name, a separator and a value.

use baba_repo::path;

use super::literals::SCHEMES;
use super::{Named, names, random};

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "env", "json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "config", "properties", "xml", "tf", "tfvars",
    "hcl", "sh", "bash", "zsh", "pem", "key",
];
const NAMES: &[&str] = &[
    ".npmrc",
    ".pypirc",
    ".yarnrc",
    ".envrc",
    ".git-credentials",
    "credentials",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
];
/// They hold only names and hashes, and are large.
const LOCKFILES: &[&str] =
    &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"];

pub(super) fn is_dotenv(name: &str) -> bool {
    name == ".env" || name.starts_with(".env.") || name.ends_with(".env")
}

pub fn is_config(file: &str) -> bool {
    let name = path::name(file).to_ascii_lowercase();
    let is_listed = EXTENSIONS.contains(&path::extension(&name)) || NAMES.contains(&name.as_str());
    (is_listed || is_dotenv(&name) || name.starts_with("dockerfile"))
        && !LOCKFILES.contains(&name.as_str())
}

pub(super) fn named(text: &str) -> Vec<Named> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut settled = 0;
    for separator in memchr::memchr3_iter(b'=', b':', b'>', bytes) {
        let Some(name) = name_before(text, separator).filter(|_| separator >= settled) else {
            continue;
        };
        // `name: DB_PASSWORD` and then `value: …`, as in Kubernetes and in XML settings.
        let name = if name.eq_ignore_ascii_case("value") {
            label_before(text, separator).unwrap_or(name)
        } else {
            name
        };
        if !names::may_hold_secret(name.as_bytes()) || !names::is_secret(name) {
            continue;
        }
        let rest = text[separator + 1..].trim_start_matches([' ', '\t']);
        // The default in `${TOKEN:-…}`.
        let in_braces =
            text[..separator].strip_suffix(name).is_some_and(|before| before.ends_with("${"));
        let rest = if in_braces { rest.strip_prefix('-').unwrap_or(rest) } else { rest };
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        let rest = &rest[usize::from(quote.is_some())..];
        let rest = SCHEMES.iter().find_map(|scheme| rest.strip_prefix(scheme)).unwrap_or(rest);
        let ends = |byte: &u8| {
            byte.is_ascii_whitespace()
                || b"\"'".contains(byte)
                || in_braces && *byte == b'}'
                || bytes[separator] == b'>' && *byte == b'<'
        };
        let length = rest.bytes().take_while(|byte| !ends(byte)).count();
        let value = if quote.is_some() {
            &rest[..length]
        } else {
            rest[..length].trim_end_matches([',', ';'])
        };
        let start = text.len() - rest.len();
        settled = if value.starts_with("${") { start } else { start + length };
        let is_whole = quote.is_none_or(|quote| rest[length..].starts_with(quote));
        if is_whole && random::is_random(value) {
            found.push(Named {
                name: name.to_owned(),
                value: start..start + value.len(),
                node_type: "value",
            });
        }
    }
    found
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The last 200 bytes or so before `end`.
fn window(text: &str, end: usize) -> &str {
    &text[text.ceil_char_boundary(end.saturating_sub(200))..end]
}

pub(super) fn name_before(text: &str, separator: usize) -> Option<&str> {
    let before = window(text, separator).trim_end_matches([' ', '\t']);
    let before = before.strip_suffix(['"', '\'']).unwrap_or(before);
    let start = before.trim_end_matches(is_name);
    // Only an opening tag names what follows its `>`.
    let is_named = text.as_bytes()[separator] != b'>' || start.ends_with('<');
    Some(&before[start.len()..]).filter(|name| is_named && !name.is_empty())
}

fn label_before(text: &str, separator: usize) -> Option<&str> {
    let mut words =
        window(text, separator).rsplit(|c| !is_name(c)).filter(|word| !word.is_empty()).skip(1);
    let label = words.next()?;
    words
        .next()
        .is_some_and(|key| key.eq_ignore_ascii_case("name") || key.eq_ignore_ascii_case("key"))
        .then_some(label)
}
