//! A team's Markdown checklist as the source, or a vault's inbox. We only tag a line, and tick it.

mod entries;

use std::collections::{BTreeMap, HashMap};

use baba_repo::{Plan, text};
use camino::Utf8Path;

use self::entries::Entry;
use crate::fields::mark;
use crate::{Fields, Item, Marks, Mirror, MirrorError, Overview, Result, Role, Severity, State};

const NEW_INBOX: &str =
    "# Inbox\n\nEach list item here becomes a task at the next `baba board sync --apply`.\n\n";

pub struct Checklist {
    plan: Plan,
    file: String,
    role: Role,
    /// `None` for an inbox that is not there yet.
    content: Option<String>,
    entries: HashMap<String, Entry>,
    /// By place: how many bytes go, and what comes.
    edits: BTreeMap<usize, (usize, String)>,
}

impl Checklist {
    /// `file` is from `root`, which is absolute and free of links.
    pub fn new(root: &Utf8Path, file: &str) -> Self {
        let (plan, file, role) = (Plan::new(root), file.to_owned(), Role::Source);
        Self { plan, file, role, content: None, entries: HashMap::new(), edits: BTreeMap::new() }
    }

    pub(crate) fn inbox(root: &Utf8Path, file: &str) -> Self {
        Self { role: Role::Inbox, ..Self::new(root, file) }
    }

    fn failure(&self, cause: &str, remedy: &str) -> MirrorError {
        MirrorError::new(Severity::Failed, format!("{}{cause}", self.file), remedy)
    }
}

impl Mirror for Checklist {
    fn name(&self) -> String {
        format!("{}:{}", if self.role == Role::Inbox { "inbox" } else { "checklist" }, self.file)
    }

    fn role(&self) -> Role {
        self.role
    }

    fn read(&mut self) -> Result<Vec<Item>> {
        (self.plan, self.entries, self.edits) =
            (Plan::new(self.plan.root()), HashMap::new(), BTreeMap::new());
        self.content = self.plan.read(&self.file)?;
        if self.content.is_none() && self.role == Role::Source {
            return Err(self.failure(" does not exist", "name it from the repository's root"));
        }
        let content = self.content.as_deref().unwrap_or_default();
        crate::block::refuse_conflict(content, &self.file)?;
        let (mut items, mut counts) = (Vec::new(), HashMap::<String, usize>::new());
        for entry in entries::find(content) {
            if entry.is_newer {
                let line = text::line_at(content, entry.end);
                let cause = format!(":{line}: its `baba` tag is damaged, or from a newer release");
                return Err(self.failure(&cause, "restore the tag, or upgrade baba"));
            }
            let is_item = match self.role {
                Role::Inbox => !entry.is_nested,
                _ => entry.tick.is_some(),
            };
            if !is_item {
                continue;
            }
            // Until it has its tag, a line is known by its words and its heading.
            let words = mark(&format!("{}\n{}", entry.heading, entry.text));
            let count = counts.entry(words.clone()).and_modify(|n| *n += 1).or_insert(1);
            let key = entry.task.clone().unwrap_or_else(|| format!("{words}-{count}"));
            let (task, fields) = (entry.task.clone(), entry.state.with_title(&entry.text));
            items.push(Item { key: key.clone(), task, fields, ..Item::default() });
            self.entries.entry(key).or_insert(entry);
        }
        Ok(items)
    }

    fn create(&mut self, _: &str, _: &Fields) -> Result<Item> {
        Err(self.failure(" gets no lines from the board", "add the line yourself"))
    }

    fn update(&mut self, item: &Item, changed: &Fields, _: &Marks) -> Result<()> {
        let tick = self.entries.get(&item.key).and_then(|entry| entry.tick);
        let tick = tick.filter(|_| State::given(changed) == State::Done);
        self.edits.extend(tick.map(|at| (at, (1, "x".into()))));
        Ok(())
    }

    fn claim(&mut self, item: &Item, task: &str) -> Result<String> {
        let link = if self.role == Role::Inbox { format!(" [[{task}]]") } else { String::new() };
        let end = self.entries.get(&item.key).map(|entry| entry.end);
        self.edits.extend(end.map(|at| (at, (0, format!("{link} {}", entries::tag(task))))));
        Ok(task.to_owned())
    }

    fn finish(&mut self, overview: &Overview<'_>) -> Result<Vec<String>> {
        let old = self.content.as_deref().unwrap_or(NEW_INBOX);
        let (mut new, mut copied) = (String::new(), 0);
        for (at, (removed, added)) in &self.edits {
            new.extend([&old[copied..*at], added]);
            copied = at + removed;
        }
        self.plan.write(&self.file, &(new + &old[copied..]))?;
        if !overview.is_dry_run {
            self.plan.apply()?;
        }
        Ok(Vec::from_iter(self.content.is_none().then(|| self.file.clone())))
    }
}
