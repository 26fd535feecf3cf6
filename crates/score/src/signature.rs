//! The credential formats that the score knows.

use std::ops::Range;

use memchr::memmem;

use crate::pattern::is_word;

struct Signature {
    name: &'static str,
    prefixes: &'static [&'static str],
    alphabet: fn(u8) -> bool,
    body: Body,
}

/// What must follow the prefix, in characters of the alphabet.
enum Body {
    /// With a word boundary on both sides of the whole.
    AtLeast(usize),
    /// Likewise.
    Exactly(usize),
    Anything,
    PrivateKeyLabel,
}

const SIGNATURES: &[Signature] = &[
    Signature {
        name: "a model provider's API key",
        prefixes: &["sk-"],
        alphabet: is_url_safe,
        body: Body::AtLeast(20),
    },
    Signature {
        name: "a GitHub token",
        prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        alphabet: |b| b.is_ascii_alphanumeric(),
        body: Body::AtLeast(30),
    },
    Signature {
        name: "a GitHub token",
        prefixes: &["github_pat_"],
        alphabet: |b| is_word(b.into()),
        body: Body::AtLeast(30),
    },
    Signature {
        name: "an AWS access key",
        prefixes: &["AKIA"],
        alphabet: |b| b.is_ascii_uppercase() || b.is_ascii_digit(),
        body: Body::Exactly(16),
    },
    Signature {
        name: "a Slack token",
        prefixes: &["xoxb-", "xoxa-", "xoxp-", "xoxr-", "xoxs-"],
        alphabet: |b| b.is_ascii_alphanumeric() || b == b'-',
        body: Body::AtLeast(10),
    },
    Signature {
        name: "a Slack webhook",
        prefixes: &["hooks.slack.com/services/"],
        alphabet: |b| b.is_ascii_alphanumeric() || b == b'/',
        body: Body::Anything,
    },
    Signature {
        name: "a Google API key",
        prefixes: &["AIza"],
        alphabet: is_url_safe,
        body: Body::Exactly(35),
    },
    Signature {
        name: "a Stripe key",
        prefixes: &["sk_live_", "sk_test_"],
        alphabet: |b| b.is_ascii_alphanumeric(),
        body: Body::AtLeast(16),
    },
    Signature {
        name: "a private key",
        prefixes: &["-----BEGIN "],
        alphabet: |b| b.is_ascii_uppercase() || b == b' ',
        body: Body::PrivateKeyLabel,
    },
];

fn is_url_safe(byte: u8) -> bool {
    is_word(byte.into()) || byte == b'-'
}

pub struct Leak {
    /// With its article: "a GitHub token".
    pub name: &'static str,
    /// What follows the prefix.
    pub body: Range<usize>,
}

pub fn find(text: &str) -> Option<Leak> {
    SIGNATURES.iter().find_map(|signature| {
        let mut prefixes = signature.prefixes.iter().filter(|prefix| text.contains(**prefix));
        let body = prefixes.find_map(|prefix| {
            memmem::find_iter(text.as_bytes(), prefix)
                .find_map(|at| signature.body_after(text.as_bytes(), at..at + prefix.len()))
        })?;
        Some(Leak { name: signature.name, body })
    })
}

/// For text that quotes the repository: even a file's name can hold a credential.
pub fn redact(mut text: String) -> String {
    while let Some(leak) = find(&text) {
        text.replace_range(leak.body, "****");
    }
    text
}

impl Signature {
    fn body_after(&self, text: &[u8], prefix: Range<usize>) -> Option<Range<usize>> {
        let start = prefix.end;
        let run = || text[start..].iter().take_while(|byte| (self.alphabet)(**byte));
        let is_word_at = |at: usize| text.get(at).is_some_and(|byte| is_word((*byte).into()));
        let is_boundary = |at: usize| at.checked_sub(1).is_some_and(is_word_at) != is_word_at(at);
        let is_bounded = |shortest: usize, longest: usize| {
            let mut lengths = (1..=longest).zip(run()).map(|(length, _)| length);
            is_boundary(prefix.start)
                && lengths.any(|length| length >= shortest && is_boundary(start + length))
        };
        let matches = match self.body {
            Body::AtLeast(length) => is_bounded(length, usize::MAX),
            Body::Exactly(length) => is_bounded(length, length),
            Body::Anything => run().next().is_some(),
            Body::PrivateKeyLabel => {
                let (label, rest) = text[start..].split_at(run().count());
                label.ends_with(b"PRIVATE KEY") && rest.starts_with(b"-----")
            }
        };
        matches.then(|| start..start + run().count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_needs_its_full_length() {
        let lengths = [20, 30, 30, 16, 10, 1, 35, 16];
        for (signature, length) in SIGNATURES.iter().zip(lengths) {
            for prefix in signature.prefixes {
                let text = |length| format!("é {prefix}{}.", "Q".repeat(length));
                assert_eq!(redact(text(length)), format!("é {prefix}****."));
                assert!(find(&text(length - 1)).is_none(), "{prefix}");
            }
        }
    }

    #[test]
    fn a_prefix_inside_a_word_is_no_credential() {
        assert!(find("task-runner-for-the-nightly-import").is_none());
        assert!(find(&format!("AKIA{}", "Q".repeat(17))).is_none());
    }

    #[test]
    fn only_a_private_key_block_counts() {
        let block = |label| format!("-----BEGIN {label} KEY-----");
        assert!(find(&block("EC PRIVATE")).is_some());
        assert!(find(&block("PUBLIC")).is_none());
    }
}
