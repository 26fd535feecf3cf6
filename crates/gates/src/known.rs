//! Findings that are not new: those in the baseline file, and those that a change did not bring.

use std::collections::{BTreeMap, HashMap};

use baba_repo::Finding;
use serde::{Deserialize, Serialize};

pub const BASELINE_FILE: &str = "matryoshka-baseline.json";
const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("{0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it is format {0}, and this release reads up to {VERSION}")]
    Newer(u32),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    file: String,
    rule: String,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

/// Findings by file and fingerprint, so that they stay known when their lines move.
#[derive(Debug, Clone, Default)]
pub struct Known(BTreeMap<Key, usize>);

fn key_of(finding: &Finding) -> Key {
    let fingerprint =
        finding.detail.as_ref().map_or(&finding.message, |detail| &detail.fingerprint);
    Key {
        file: finding.file.clone(),
        rule: finding.rule.to_owned(),
        fingerprint: fingerprint.clone(),
    }
}

impl Known {
    pub fn of<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Self {
        let mut counts = BTreeMap::new();
        for finding in findings {
            *counts.entry(key_of(finding)).or_default() += 1;
        }
        Self(counts)
    }

    pub fn parse(json: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Body {
            findings: Vec<Entry>,
        }
        match serde_json::from_str::<Header>(json)?.version {
            version if version > VERSION => Err(BaselineError::Newer(version)),
            _ => Ok(Self(
                serde_json::from_str::<Body>(json)?
                    .findings
                    .into_iter()
                    .map(|e| (e.key, e.count))
                    .collect(),
            )),
        }
    }

    /// One finding a line, so that it merges well.
    pub fn to_json(&self) -> Result<String, serde_json::Error> {
        let line = |(key, count): (&Key, &usize)| {
            serde_json::to_string(&Entry { key: key.clone(), count: *count })
                .map(|entry| format!("\n    {entry}"))
        };
        let lines = self.0.iter().map(line).collect::<Result<Vec<_>, _>>()?;
        Ok(format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            lines.join(",")
        ))
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.0.contains_key(&key_of(finding))
    }

    /// Keeps the entries whose file and rule pass.
    pub fn retain(&mut self, keep: impl Fn(&str, &str) -> bool) {
        self.0.retain(|key, _| keep(&key.file, &key.rule));
    }

    /// What both know counts once.
    pub fn merge(&mut self, other: Self) {
        for (key, count) in other.0 {
            let known = self.0.entry(key).or_default();
            *known = count.max(*known);
        }
    }

    /// Drops the known findings. One that left a file for which `may_have_moved` is known anywhere.
    pub fn remove_from(
        mut self,
        findings: &mut Vec<Finding>,
        may_have_moved: impl Fn(&str) -> bool,
    ) {
        let take = |count: Option<&mut usize>| {
            count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        findings.retain(|finding| !take(self.0.get_mut(&key_of(finding))));
        let mut moved = HashMap::<_, usize>::new();
        for (key, count) in self.0.into_iter().filter(|(key, _)| may_have_moved(&key.file)) {
            let total = moved.entry(key.fingerprint).or_default();
            *total = total.saturating_add(count);
        }
        findings.retain(|finding| !take(moved.get_mut(&key_of(finding).fingerprint)));
    }
}
