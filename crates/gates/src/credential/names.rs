//! Whether a name says that its value is a secret.

use std::sync::LazyLock;

use regex::bytes::Regex;

const SECRET_WORDS: &[&str] = &[
    "secret",
    "secrets",
    "token",
    "password",
    "passwd",
    "pwd",
    "pass",
    "passphrase",
    "credential",
    "credentials",
    "apikey",
    "secretkey",
    "privatekey",
    "accesskey",
    "authtoken",
    "accesstoken",
    "authorization",
    "bearer",
    "senha",
];
/// `key` counts only after one of these.
const KINDS_OF_KEY: &[&str] = &[
    "api",
    "access",
    "private",
    "signing",
    "encryption",
    "master",
    "auth",
    "hmac",
    "jwt",
    "app",
    "admin",
    "service",
    "role",
    "account",
];
/// As the last word, these make it something about a secret.
const ABOUT: &[&str] = &[
    "name",
    "id",
    "ids",
    "url",
    "uri",
    "path",
    "file",
    "dir",
    "header",
    "env",
    "var",
    "type",
    "pattern",
    "regex",
    "re",
    "template",
    "format",
    "alphabet",
    "chars",
    "charset",
    "hash",
    "digest",
    "sha",
    "checksum",
    "fingerprint",
    "prefix",
    "suffix",
    "field",
    "label",
    "address",
    "endpoint",
    "arn",
    "ref",
    "version",
    "salt",
    "hint",
    "class",
    "algorithm",
    "mint",
    "contract",
];
/// Anywhere, these make it public, one-way or made up.
const HARMLESS: &[&str] = &[
    "public",
    "publishable",
    "hashed",
    "encrypted",
    "example",
    "sample",
    "fake",
    "dummy",
    "mock",
    "placeholder",
    "invalid",
    "csrf",
    "xsrf",
    "page",
    "continuation",
    "cursor",
    "anon",
];

/// In lower case, split at punctuation, at digits and where the case changes.
pub(super) fn words(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words: Vec<String> = Vec::new();
    for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_alphanumeric()) {
        let last = at.checked_sub(1).map_or(b' ', |at| bytes[at]);
        let opens_word = byte.is_ascii_uppercase()
            && (last.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        let goes_on = last.is_ascii_alphanumeric()
            && last.is_ascii_digit() == byte.is_ascii_digit()
            && !opens_word;
        match words.last_mut().filter(|_| goes_on) {
            Some(word) => word.push(byte.to_ascii_lowercase().into()),
            None => words.push(char::from(byte.to_ascii_lowercase()).into()),
        }
    }
    words
}

pub(super) fn is_secret(name: &str) -> bool {
    let words = words(name);
    let words: Vec<_> = words
        .iter()
        .map(String::as_str)
        .filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
        .collect();
    let is_kind_of_key = |pair: &[&str]| pair[1] == "key" && KINDS_OF_KEY.contains(&pair[0]);
    (words.iter().any(|word| SECRET_WORDS.contains(word)) || words.windows(2).any(is_kind_of_key))
        && !words.last().is_some_and(|last| ABOUT.contains(last))
        && !words.iter().any(|word| HARMLESS.contains(word))
}

/// False only if no part of `text` can be a secret's name.
pub(super) fn may_hold_secret(text: &[u8]) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        // A few short stems are searched for with vector instructions; the whole words would not be.
        Regex::new("(?i-u)secret|token|pass|pwd|creden|key|authoriz|bearer|senha")
            .expect("the pattern is a constant")
    });
    WORDS.is_match(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stems_cover_every_secret_word() {
        assert!(super::SECRET_WORDS.iter().all(|word| super::may_hold_secret(word.as_bytes())));
    }
}
