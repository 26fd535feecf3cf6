//! What the board remembers of each mirror, and which item belongs to which task.

use std::collections::{BTreeMap, HashMap, HashSet};

use baba_board::{Board, BoardError, Draft, Result, Task, derived_id};
use serde::{Deserialize, Serialize};

use crate::{Item, Marks, Role};

const VERSION: u64 = 1;

/// Stored in a task, under `mirrors.NAME`. Two clones that see the same store the same.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Link {
    version: u64,
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The mirror was the task's source.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub source: bool,
    /// Each field when both sides last agreed on it.
    #[serde(skip_serializing_if = "Marks::is_empty")]
    pub agreed: Marks,
    /// The mark of the disagreement that has its note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noted: Option<String>,
}

impl Link {
    pub fn to(item: &Item, role: Role, agreed: Marks) -> Self {
        // It goes into a note, where a bracket or a new line could pass for one of the board's tags.
        let is_plain = |url: &String| !url.contains(char::is_whitespace) && !url.contains("[r");
        let url = item.url.clone().filter(|url| is_plain(&url.to_lowercase()));
        Self {
            version: VERSION,
            key: item.key.clone(),
            url,
            source: role == Role::Source,
            agreed,
            noted: None,
        }
    }

    pub fn place(&self) -> &str {
        self.url.as_deref().unwrap_or(&self.key)
    }

    /// Stores `link` or removes it, and notes its URL if no note has it.
    pub fn store(link: Option<&Self>, draft: &mut Draft, id: &str, mirror: &str) -> Result<()> {
        let task = draft.set_mirror(id, mirror, serde_json::json!(link))?;
        let note = link.and_then(|link| link.url.as_ref()).map(|url| format!("[mirror] {url}"));
        match note.filter(|note| task.note_lines().all(|known| known != note)) {
            Some(note) => draft.note(id, &note).map(drop),
            None => Ok(()),
        }
    }

    pub fn all_of(board: &Board, task: &Task) -> Result<BTreeMap<String, Self>> {
        let stored = board.fields(task)?.remove("mirrors").filter(|all| !all.is_null());
        let links = stored.map(serde_json::from_value::<BTreeMap<String, Self>>).transpose().ok();
        let links = links.map(Option::unwrap_or_default);
        links.filter(|links| links.values().all(|link| link.version <= VERSION)).ok_or_else(|| {
            BoardError::input(
                "unknown-mirror-format",
                format!("`mirrors` of {} is damaged, or from a newer release", task.id),
                "restore .project/tasks.json from git, or upgrade baba",
            )
        })
    }
}

/// A task, with all that the rules need to know of it.
#[derive(Debug, Clone, Default)]
pub(super) struct Entry {
    pub task: Task,
    pub links: BTreeMap<String, Link>,
    pub is_archived: bool,
    /// It names a passing record that was run or inspected, not claimed.
    pub is_verified: bool,
}

impl Entry {
    pub fn all(board: &Board) -> Result<Vec<Self>> {
        let records = board.verifications()?.all().iter();
        let records = records.chain(board.archived_verifications()?.all());
        let proofs = records.filter(|record| record.has_passed() && !record.tree_hash.is_empty());
        let proofs: HashSet<_> = proofs.map(|record| (&record.id, &record.target)).collect();
        let live = board.tasks()?.all().iter().map(|task| (task, false));
        let archived = board.archived_tasks()?.all().iter().rev().map(|task| (task, true));
        let mut seen = HashSet::new();
        let entry = |(task, is_archived): (&Task, bool)| {
            let is_verified = proofs.contains(&(&task.verification, &task.id));
            Ok(Self {
                task: task.clone(),
                links: Link::all_of(board, task)?,
                is_archived,
                is_verified,
            })
        };
        let all = live.chain(archived);
        all.filter(|(task, _)| !task.id.is_empty() && seen.insert(&task.id)).map(entry).collect()
    }
}

/// Two clones give one item the same id, so their boards merge into one task.
pub(super) fn seed(mirror: &str, item: &Item) -> String {
    format!("{mirror} {}", item.key)
}

/// For each entry, the items that are for it: first the linked one, then the oldest.
pub(super) fn pair<'i>(entries: &[Entry], mirror: &str, items: &'i [Item]) -> Vec<Vec<&'i Item>> {
    let (mut by_key, mut by_task) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for item in items {
        match &item.task {
            Some(task) => by_task.entry(task).or_default().push(item),
            None => drop(by_key.entry(&item.key).or_insert(item)),
        }
    }
    // A line that has lost its tag still gives the id that it gave before.
    let untagged = by_key.values().filter(|item| item.url.is_none());
    let by_first_id: HashMap<_, _> =
        untagged.map(|item| (derived_id(&seed(mirror, item), |_| false), *item)).collect();
    let items_of = |entry: &Entry| {
        let key = entry.links.get(mirror).map(|link| &link.key);
        let mut own = by_task.get(&entry.task.id).cloned().unwrap_or_default();
        own.extend(key.and_then(|key| by_key.get(key)));
        if own.is_empty() && !entry.task.status.is_closed() {
            own.extend(by_first_id.get(&entry.task.id));
        }
        own.sort_by_key(|item| Some(&item.key) != key);
        own
    };
    entries.iter().map(items_of).collect()
}
