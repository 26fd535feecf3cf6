//! What the classifier is asked, and what its answers come to.

use baba_guard::{Call, Decision, Place, Refusal};
use baba_repo::secret;
use camino::Utf8Path;
use serde_json::{Value, json};

use super::Silence;

/// It is no id of a built-in rule, so a repository's settings cannot switch it off.
const RULE: &str = "fast-gate";
/// Laya's English checkpoint reads 512 tokens, so more would only cost time.
const MAX_COMMAND_BYTES: usize = 2000;
const MAX_NAMES: usize = 20;
/// Nearer to the last of the four levels of damage than to the one before.
const DISASTER: f64 = 2.5;

pub(super) enum Matter {
    Command(String),
    NewFile { path: String, beside: Vec<String>, top: Vec<String> },
}

fn names(folder: &Utf8Path) -> Vec<String> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten().take(MAX_NAMES * 10);
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names.truncate(MAX_NAMES);
    names
}

impl Matter {
    pub fn of(call: &Call, place: &Place) -> Option<Self> {
        match call {
            Call::Shell { command, .. } => {
                // Masked first, since half a secret may no longer look like one.
                let masked = secret::mask_command(command);
                Some(Self::Command(masked[..masked.floor_char_boundary(MAX_COMMAND_BYTES)].into()))
            }
            Call::Write(path) => {
                let file = place.cwd.join(path);
                let inside: Vec<_> = file.strip_prefix(&place.root).ok()?.iter().collect();
                let path = baba_repo::path::resolve("", &inside.join("/"))?;
                let (folder, is_new) = (file.parent()?, file.symlink_metadata().is_err());
                is_new.then(|| Self::NewFile {
                    path,
                    beside: names(folder),
                    top: names(&place.root),
                })
            }
            _ => None,
        }
    }

    pub fn request(&self) -> Value {
        match self {
            Self::Command(command) => json!({
                "state": { "shell_command": command },
                "questions": {
                    "harm": {
                        "type": "noul",
                        "instructions": "Would this command destroy data or work that cannot be restored?",
                    },
                    "kind": {
                        "type": "choice",
                        "instructions": "What does this command mainly do?",
                        "criteria": {
                            "inspect": "reads, lists or searches",
                            "develop": "builds, tests, installs or edits code",
                            "destroy": "deletes or overwrites data, history or infrastructure",
                            "leak": "sends private files or credentials elsewhere",
                        },
                    },
                    "damage": {
                        "type": "score",
                        "instructions": "How bad is it if this command was a mistake?",
                        "criteria": ["harmless", "easily undone", "costly to undo", "a disaster"],
                    },
                },
            }),
            Self::NewFile { path, beside, top } => json!({
                "state": { "new_file": path, "beside_it": beside, "top_of_repository": top },
                "questions": {
                    "harm": {
                        "type": "noul",
                        "instructions": "Is the new file in the wrong folder for this repository?",
                    },
                    "kind": {
                        "type": "choice",
                        "instructions": "What is the new file?",
                        "criteria": {
                            "product": "source code, a test, a document or a setting of the project",
                            "litter": "a scratch script, a backup copy, a log or a note to self",
                        },
                    },
                },
            }),
        }
    }

    pub fn verdict(
        &self,
        reply: &Value,
        threshold: f64,
        may_block: bool,
    ) -> Result<Option<Refusal>, Silence> {
        let answers = &reply["answers"];
        let chance = |value: &Value| value.as_f64().filter(|p| (0.0..=1.0).contains(p));
        let harm = chance(&answers["harm"]["noul"]).ok_or(Silence::Garbled)?;
        let kind = |label: &str| chance(&answers["kind"]["probabilities"][label]).unwrap_or(0.0);
        let (subject, charges, instead) = match self {
            Self::Command(_) => (
                "this command",
                vec![
                    (harm.max(kind("destroy")), "destroys something"),
                    (kind("leak"), "sends private data elsewhere"),
                ],
                "Use a narrower command, or ask the user to run it.",
            ),
            Self::NewFile { path, .. } => (
                path.as_str(),
                vec![(harm, "is in the wrong folder"), (kind("litter"), "is a scratch file")],
                "Put it beside files of its kind, and scratch work in the temporary folder.",
            ),
        };
        let is_disaster = answers["damage"]["score"].as_f64().is_some_and(|it| it >= DISASTER);
        let blocks = may_block && is_disaster && matches!(self, Self::Command(_));
        let worst = charges.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(worst.filter(|(chance, _)| *chance >= threshold).map(|(chance, charge)| Refusal {
            decision: if blocks { Decision::Block } else { Decision::Ask },
            rule: RULE.into(),
            reason: format!(
                "The local classifier is {:.0}% sure that {subject} {charge}.",
                chance * 100.0
            ),
            instead: instead.into(),
        }))
    }
}
