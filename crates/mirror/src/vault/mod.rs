//! A folder of Markdown for Obsidian: a page for each task, decision and requirement, and an index.

mod front_matter;
mod pages;

use std::collections::{HashMap, HashSet};

use baba_repo::{Plan, PlanError, path};
use camino::Utf8Path;

use crate::block::{self, Block};
use crate::fields::{BODY, mark, value};
use crate::{Card, Checklist, Fields, Item, Marks, Mirror, MirrorError, Overview, Result, Role};
use crate::{Severity, TITLE, marks};

const TASKS: &str = "tasks";
const DECISIONS: &str = "decisions";
const REQUIREMENTS: &str = "requirements";
const INDEX: &str = "Board.md";
const INBOX: &str = "Inbox.md";
const PROPERTIES: [&str; 5] = [TITLE, "status", "priority", "milestone", "owner"];

pub struct Vault {
    plan: Plan,
    folder: String,
    /// In lower case, since some systems take names that differ only in case for one.
    task_pages: HashSet<String>,
}

impl Vault {
    /// `folder` is from `root`, which is absolute and free of links.
    pub fn new(root: &Utf8Path, folder: &str) -> Self {
        Self { plan: Plan::new(root), folder: folder.to_owned(), task_pages: HashSet::new() }
    }

    /// All that a vault in `folder` writes.
    pub fn paths(folder: &str) -> [String; 5] {
        [TASKS, DECISIONS, REQUIREMENTS, INDEX, INBOX].map(|name| path::join(folder, name))
    }

    /// A mirror of its own, since it has another role.
    pub fn inbox(&self) -> Checklist {
        Checklist::inbox(self.plan.root(), &path::join(&self.folder, INBOX))
    }

    fn page(&self, kind: &str, stem: &str) -> String {
        path::join(&self.folder, &format!("{kind}/{stem}.md"))
    }

    /// Sets our part of a page that is only for reading. Says whether that changes it.
    fn put(&mut self, file: &str, id: &str, body: &str) -> Result<bool> {
        let old = self.plan.read(file)?.unwrap_or_default();
        block::refuse_conflict(&old, file)?;
        let new = match Block::find(&old, file)? {
            Some(block) if block.body == body => return Ok(false),
            Some(block) => block.rewrite(&old, &Marks::new(), Some(body)),
            None => block::append(&old, &block::render(id, &Marks::new(), body)),
        };
        self.plan.write(file, &new)?;
        Ok(true)
    }
}

fn with_properties(page: String, fields: &Fields) -> String {
    let given = PROPERTIES.iter().filter_map(|key| fields.get_key_value(*key));
    given.fold(page, |page, (key, value)| front_matter::set(&page, key, value))
}

impl Mirror for Vault {
    fn name(&self) -> String {
        format!("obsidian:{}", self.folder)
    }

    fn role(&self) -> Role {
        Role::View
    }

    fn fields(&self, card: &Card) -> Fields {
        let priority = card.priority.map(|rank| format!("p{rank}")).unwrap_or_default();
        let values = [&card.title, card.status.name(), &priority, &card.milestone, &card.owner];
        let properties = PROPERTIES.into_iter().zip(values.map(str::to_owned));
        properties
            .chain([(BODY, pages::task(card))])
            .map(|(key, text)| (key.into(), text))
            .collect()
    }

    fn read(&mut self) -> Result<Vec<Item>> {
        (self.plan, self.task_pages) = (Plan::new(self.plan.root()), HashSet::new());
        let folder = path::join(&self.folder, TASKS);
        let entries = match self.plan.root().join(self.plan.real_path(&folder)?).read_dir_utf8() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.map_err(|source| PlanError::Io { path: folder.clone(), source })?,
        };
        let files = entries.flatten().map(|entry| path::join(&folder, entry.file_name()));
        let mut files: Vec<_> =
            files.filter(|file| path::extension(file).eq_ignore_ascii_case("md")).collect();
        // A copy of a page has a longer name than the page.
        files.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        let mut items = Vec::new();
        for file in files {
            let page = self.plan.read(&file)?.unwrap_or_default();
            let Some(block) = Block::find(&page, &file)? else { continue };
            block::refuse_conflict(&page, &file)?;
            let property = |key: &&str| Some(((*key).to_owned(), front_matter::get(&page, key)?));
            let mut fields: Fields = PROPERTIES.iter().filter_map(property).collect();
            fields.entry("status".into()).and_modify(|word| *word = word.to_lowercase());
            fields.insert(BODY.into(), block.body);
            self.task_pages.insert(file.to_lowercase());
            let (task, written) = (Some(block.id), block.written);
            items.push(Item { key: file, task, fields, written, ..Item::default() });
        }
        Ok(items)
    }

    fn create(&mut self, task: &str, fields: &Fields) -> Result<Item> {
        let mut file = self.page(TASKS, &pages::stem(task));
        if !self.task_pages.insert(file.to_lowercase()) {
            file = self.page(TASKS, &format!("{}-{}", pages::stem(task), mark(task)));
        }
        // Obsidian makes an empty page when a link to a missing one is followed.
        if self.plan.read(&file)?.is_some_and(|page| !page.trim().is_empty()) {
            let message = format!("{file} lacks our markers, and was left as it is");
            return Err(MirrorError::new(Severity::Skipped, message, "rename it, and sync again"));
        }
        let written = marks(fields);
        let page = block::append("", &block::render(task, &written, value(fields, BODY)));
        self.plan.write(&file, &with_properties(page, fields))?;
        let (task, fields) = (Some(task.to_owned()), fields.clone());
        Ok(Item { key: file, task, fields, written, ..Item::default() })
    }

    fn update(&mut self, item: &Item, changed: &Fields, written: &Marks) -> Result<()> {
        let mut page = self.plan.read(&item.key)?.unwrap_or_default();
        if let Some(block) = Block::find(&page, &item.key)? {
            page = block.rewrite(&page, written, changed.get(BODY).map(String::as_str));
        }
        Ok(self.plan.write(&item.key, &with_properties(page, changed))?)
    }

    fn finish(&mut self, overview: &Overview<'_>) -> Result<Vec<String>> {
        let Overview { board, cards, secrets, is_dry_run } = *overview;
        let decisions = board.decisions()?.all().iter();
        let decisions = decisions.map(|d| (DECISIONS, &d.id, pages::decision(d, secrets)));
        let requirements = board.requirements()?.all().iter();
        let requirements =
            requirements.map(|r| (REQUIREMENTS, &r.id, pages::requirement(r, secrets)));
        let (mut changed, mut seen) = (Vec::new(), HashSet::new());
        let mut ids = HashMap::<_, Vec<_>>::new();
        for (kind, id, body) in decisions.chain(requirements) {
            let file = self.page(kind, &pages::stem(id));
            if !id.is_empty() && seen.insert(file.to_lowercase()) {
                ids.entry(kind).or_default().push(id.clone());
                changed.extend(self.put(&file, id, &body)?.then_some(file));
            }
        }
        let [decisions, requirements] =
            [DECISIONS, REQUIREMENTS].map(|kind| ids.remove(kind).unwrap_or_default());
        let (file, index) =
            (path::join(&self.folder, INDEX), pages::index(cards, &decisions, &requirements));
        changed.extend(self.put(&file, "index", &index)?.then_some(file));
        if !is_dry_run {
            self.plan.apply()?;
        }
        Ok(changed)
    }
}
