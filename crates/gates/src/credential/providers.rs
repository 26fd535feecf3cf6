//! Tokens that give themselves away by their format.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::random;

pub(super) struct Format {
    pub title: &'static str,
    /// The environment variable that usually holds it.
    pub variable: &'static str,
    /// Separated by spaces.
    prefixes: &'static str,
    body: Body,
}

enum Body {
    /// So many letters, digits and these other characters.
    Run(RangeInclusive<usize>, &'static str),
    /// Exactly so many capitals and digits.
    Capitals(usize),
    PrivateKey,
    UrlPassword,
}

const fn format(
    title: &'static str,
    variable: &'static str,
    prefixes: &'static str,
    body: Body,
) -> Format {
    Format { title, variable, prefixes, body }
}

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    format("a GitHub token", "GITHUB_TOKEN", "ghp_ gho_ ghu_ ghs_ ghr_", Body::Run(36..=255, "")),
    format("a GitHub token", "GITHUB_TOKEN", "github_pat_", Body::Run(60..=255, "_")),
    format("a GitLab token", "GITLAB_TOKEN", "glpat-", Body::Run(20..=255, "_-")),
    format("an AWS access key", "AWS_ACCESS_KEY_ID", "AKIA ASIA", Body::Capitals(16)),
    format("a Stripe key", "STRIPE_API_KEY", "sk_live_ rk_live_", Body::Run(24..=255, "")),
    format("a Google API key", "GOOGLE_API_KEY", "AIza", Body::Run(35..=35, "_-")),
    format("a Google OAuth secret", "GOOGLE_CLIENT_SECRET", "GOCSPX-", Body::Run(28..=28, "_-")),
    format("a Slack token", "SLACK_TOKEN", "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", Body::Run(24..=255, "-")),
    format("a Slack webhook", "SLACK_WEBHOOK_URL", "hooks.slack.com/services/", Body::Run(40..=80, "/")),
    format("an npm token", "NPM_TOKEN", "npm_", Body::Run(36..=36, "")),
    format("a PyPI token", "PYPI_TOKEN", "pypi-", Body::Run(50..=1000, "_-")),
    format("an Anthropic key", "ANTHROPIC_API_KEY", "sk-ant-", Body::Run(32..=255, "_-")),
    format("an OpenAI key", "OPENAI_API_KEY", "sk-proj- sk-svcacct- sk-admin-", Body::Run(32..=255, "_-")),
    format("a Hugging Face token", "HF_TOKEN", "hf_", Body::Run(34..=34, "")),
    format("a private key", "PRIVATE_KEY", "-----BEGIN", Body::PrivateKey),
    format("a password in an address", "DATABASE_URL", "://", Body::UrlPassword),
];

/// The shortest body of a real private key, in base64.
const MIN_KEY_CHARS: usize = 60;
const MAX_KEY_BYTES: usize = 16 << 10;

pub(super) struct Token {
    pub format: &'static Format,
    pub range: Range<usize>,
}

static PREFIXES: LazyLock<(AhoCorasick, Vec<&'static Format>)> = LazyLock::new(|| {
    let rows = FORMATS
        .iter()
        .flat_map(|format| format.prefixes.split(' ').map(move |prefix| (prefix, format)));
    let (prefixes, formats): (Vec<_>, Vec<_>) = rows.unzip();
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(prefixes);
    (searcher.expect("the prefixes are constants"), formats)
});

/// In order, and never overlapping.
pub(super) fn find(text: &str) -> Vec<Token> {
    let (searcher, formats) = &*PREFIXES;
    let mut tokens: Vec<Token> = Vec::new();
    for prefix in searcher.find_iter(text) {
        let format = formats[prefix.pattern()];
        if tokens.last().is_none_or(|last| last.range.end <= prefix.start())
            && let Some(range) = format.body.extent(text, prefix.range())
        {
            tokens.push(Token { format, range });
        }
    }
    tokens
}

impl Body {
    fn extent(&self, text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
        let rest = &text[prefix.end..];
        let run = |others: &str, most: usize| {
            let is_body =
                |byte: &u8| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte);
            &rest[..rest.bytes().take(most + 1).take_while(is_body).count()]
        };
        // Inside a longer run, such as base64 data, a prefix is chance. After `\n` it is not.
        let starts_word = match text.as_bytes()[..prefix.start] {
            [.., b'\\', _] | [] => true,
            // The mark of a line that a diff adds.
            [b'+'] | [.., b'\n', b'+'] => true,
            [.., last] => !last.is_ascii_alphanumeric() && last != b'+',
        };
        let body = match self {
            Self::Run(lengths, others) => {
                Some(run(others, *lengths.end())).filter(|body| lengths.contains(&body.len()))?
            }
            Self::Capitals(length) => Some(run("+", *length)).filter(|body| {
                body.len() == *length && !body.contains(|c: char| c.is_lowercase() || c == '+')
            })?,
            Self::PrivateKey => {
                return private_key(rest).map(|length| prefix.start..prefix.end + length);
            }
            Self::UrlPassword => {
                let authority = run("-._~%!*+=:@", 512);
                let (user, host) = authority.rsplit_once('@')?;
                let (name, password) = user.split_once(':')?;
                let start = prefix.end + name.len() + 1;
                let is_local =
                    ["localhost", "127.", "example."].iter().any(|local| host.starts_with(local));
                // A provider's token in that place is reported as what it is.
                let is_own = !is_local && find(password).is_empty() && random::is_random(password);
                return is_own.then_some(start..start + password.len());
            }
        };
        (starts_word && !random::is_filler(body)).then_some(prefix.start..prefix.end + body.len())
    }
}

/// How far a PEM block runs on from its `BEGIN`, if it is a private key with a body.
fn private_key(rest: &str) -> Option<usize> {
    let (label, _) = rest[..rest.floor_char_boundary(48)]
        .split_once("-----")
        .filter(|(label, _)| label.contains("PRIVATE KEY"))?;
    let block = &rest[label.len() + 5..rest.floor_char_boundary(MAX_KEY_BYTES)];
    let block = block.split("-----").next().unwrap_or(block);
    let lines = block.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    // Its first line comes at once, or after the headers of an encrypted key.
    let mut first = lines.filter(|line| !line.is_empty()).take(16);
    first
        .any(|line| {
            line.len() >= MIN_KEY_CHARS && !random::is_wordy(line) && random::entropy(line) > 3.0
        })
        .then_some(label.len() + 5 + block.len())
}
