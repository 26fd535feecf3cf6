//! Someone else's agent: the command that starts it, and what it says that it has spent.

use baba_agent::{Options, Spend, at};
use baba_model::Usage;
use baba_repo::git;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::Error;

const USAGE: &str = "usage.json";
/// Linux takes no longer argument or variable.
const MAX_WORD_BYTES: usize = 128_000;

pub(crate) type Variables = Vec<(String, String)>;

/// What is `None` is not known.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub turns: Option<u32>,
    pub tokens: Option<Usage>,
    pub cost: Option<f64>,
}

impl Spent {
    /// In its `{usage_file}`.
    pub(crate) fn reported(temp: &Utf8Path) -> Option<Self> {
        let text = git::working_copy(temp, USAGE, 1 << 20)?.ok()?;
        serde_json::from_str(&text).ok().filter(|it: &Self| it.cost.is_none_or(|cost| cost >= 0.0))
    }

    #[must_use]
    pub(crate) fn and(self, other: Self) -> Self {
        fn sum<T: std::ops::AddAssign>(a: Option<T>, b: Option<T>) -> Option<T> {
            a.into_iter().chain(b).reduce(|mut a, b| {
                a += b;
                a
            })
        }
        Self {
            turns: sum(self.turns, other.turns),
            tokens: sum(self.tokens, other.tokens),
            cost: sum(self.cost, other.cost),
        }
    }
}

impl From<Spend> for Spent {
    fn from(spend: Spend) -> Self {
        Self { turns: Some(spend.turns), tokens: Some(spend.tokens), cost: spend.cost }
    }
}

/// The shell's command for `template`, and the variables that it reads. Its files go in `temp`.
pub(crate) fn command(
    template: &str,
    task: &str,
    options: &Options,
    temp: &Utf8Path,
) -> Result<(String, Variables), Error> {
    let limits = options.limits();
    let values = [
        ("task", task[..task.floor_char_boundary(MAX_WORD_BYTES)].replace('\0', "")),
        ("task_file", hand(temp, "task.md", task)?.into()),
        ("usage_file", hand(temp, USAGE, "")?.into()),
        ("model", options.model.clone().unwrap_or_default()),
        ("base_url", options.base_url.clone().unwrap_or_default()),
        ("max_turns", limits.turns.to_string()),
        ("max_cost", limits.cost.to_string()),
    ];
    let command = fill(template, &values.each_ref().map(|(name, _)| *name));
    Ok((command, values.map(|(name, value)| (variable(name), value)).into()))
}

/// The agent may have left a link in the file's place.
pub(crate) fn hand(temp: &Utf8Path, name: &str, text: &str) -> Result<Utf8PathBuf, Error> {
    let file = temp.join(name);
    git::remove_if_there(file.as_ref())
        .and_then(|()| std::fs::write(&file, text))
        .map_err(at(&file))?;
    Ok(file)
}

pub(crate) fn environment() -> Variables {
    let texts = std::env::vars_os().map(|(name, value)| (name.into_string(), value.into_string()));
    texts.filter_map(|(name, value)| name.ok().zip(value.ok())).collect()
}

fn variable(placeholder: &str) -> String {
    format!("BABA_{}", placeholder.to_uppercase())
}

/// Each `{name}` becomes one word from a variable, so that no value is ever read as the shell's syntax.
fn fill(template: &str, names: &[&str]) -> String {
    let (mut command, mut rest, mut quote) = (String::new(), template, None);
    while let Some(c) = rest.chars().next() {
        let found = names.iter().find_map(|name| {
            Some((name, rest.strip_prefix('{')?.strip_prefix(name)?.strip_prefix('}')?))
        });
        if let Some((name, after)) = found.filter(|_| !command.ends_with('$')) {
            let mark = quote.map(String::from).unwrap_or_default();
            command += &format!("{mark}\"${{{}}}\"{mark}", variable(name));
            rest = after;
            continue;
        }
        let is_escaped = command.ends_with('\\') && quote != Some('\'');
        if matches!(c, '\'' | '"') && !is_escaped && quote.is_none_or(|open| open == c) {
            quote = quote.xor(Some(c));
        }
        command.push(c);
        rest = &rest[c.len_utf8()..];
    }
    command
}

pub(crate) fn mask(text: &str, variables: &[(String, String)]) -> String {
    let keys = variables.iter().filter(|(name, value)| {
        (name.ends_with("_KEY") || name.ends_with("_TOKEN")) && value.len() >= 8
    });
    keys.fold(baba_gates::mask_tokens(text), |text, (_, key)| text.replace(key, "****"))
}
