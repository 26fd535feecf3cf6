//! Putting a plan on disk, and taking it back. Each file changes by one rename, so it is always whole.

use std::collections::BTreeSet;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::journal::{Fingerprint, Journal};
use super::{Action, Change, Edit, Node, Plan, PlanError, io_error, platform};
use crate::path;
use crate::snapshot::is_absent;
use crate::state::{StateDir, write_synced};
use crate::text::Text;

impl Plan {
    /// Applies every edit, or none.
    pub fn apply(&self) -> Result<(), PlanError> {
        if self.is_empty() {
            return Ok(());
        }
        let state = StateDir::open(&self.root)?;
        let journal = self.begin(&state)?;
        let outcome = self.carry_out(&journal).and_then(|()| journal.finish(&state));
        if outcome.is_err() {
            // If this fails too, the journal stays for `undo`, and the first error is the useful one.
            let _ = roll_back(&self.root, &journal);
        }
        outcome
    }

    /// The file's text before the journalled run that left it as it is now, if there was one.
    pub fn earlier_text(&self, path: &str) -> Option<String> {
        StateDir::vet(&self.root).ok()?;
        let real = self.real_path(path).ok()?;
        let now = Fingerprint::of(&Node::load(&self.root, &real).ok()?);
        let earlier = Journal::all(&self.root).flatten().find_map(|journal| {
            let mut entries = journal.record.entries.iter().enumerate();
            let (index, entry) = entries.find(|(_, e)| e.path == real && e.after == now)?;
            journal.before(index, entry).ok()
        });
        let Node::File { bytes, .. } = earlier? else { return None };
        Some(Text::decode(bytes)?.content)
    }

    pub(super) fn begin(&self, state: &StateDir) -> Result<Journal, PlanError> {
        let edits: Vec<_> =
            self.changed().map(|(path, e, _)| (path, &e.before, &e.after)).collect();
        for (path, edit) in &self.edits {
            self.recheck(path, edit)?;
        }
        let dirs = edits.iter().flat_map(|(file, ..)| path::ancestors(path::parent(file)));
        let missing: BTreeSet<_> = dirs.filter(|dir| !self.root.join(dir).exists()).collect();
        Journal::begin(state, &edits, missing.into_iter().map(str::to_owned).collect())
    }

    /// The path must still lead to the same place, and hold what the plan was made from.
    fn recheck(&self, path: &str, edit: &Edit) -> Result<(), PlanError> {
        let same_place = Self::reaching(&self.root, path).entry_path(path)? == path;
        if same_place && Node::load(&self.root, path)?.same_content(&edit.before) {
            Ok(())
        } else {
            Err(PlanError::Changed(path.to_owned()))
        }
    }

    /// New files first and deletions last: moved text exists somewhere at every moment.
    pub(super) fn in_safe_order(&self) -> Vec<(&str, &Edit)> {
        let mut edits: Vec<_> = self.changed().collect();
        edits.sort_by_key(|(.., action)| match action {
            Action::Create => 0,
            Action::Update => 1,
            Action::Link => 2,
            Action::Delete => 3,
        });
        edits.into_iter().map(|(path, edit, _)| (path, edit)).collect()
    }

    fn carry_out(&self, journal: &Journal) -> Result<(), PlanError> {
        let edits = self.in_safe_order();
        // A full disk shows here, before anything has changed.
        let staged = self.stage(&edits, &journal.dir)?;
        for ((path, edit), staged) in edits.into_iter().zip(staged) {
            self.recheck(path, edit)?;
            put(&self.root.join(path), staged.as_deref()).map_err(io_error(path))?;
        }
        Ok(())
    }

    pub(super) fn stage(
        &self,
        edits: &[(&str, &Edit)],
        dir: &Utf8Path,
    ) -> Result<Vec<Option<Utf8PathBuf>>, PlanError> {
        let ids: Vec<_> =
            edits.iter().map(|(path, _)| platform::hard_link_id(&self.root.join(path))).collect();
        let staged_path = |index: usize| dir.join(format!("staged-{index}"));
        let stage_one = |index: usize, path: &str, node: &Node| -> io::Result<_> {
            let staged = staged_path(index);
            let _ = fs::remove_file(&staged);
            // Names of one file that get the same new content stay one file.
            let is_twin =
                |other: &usize| ids[*other] == ids[index] && edits[*other].1.after == *node;
            match (node, ids[index].and_then(|_| (0..index).find(is_twin))) {
                (Node::Absent, _) => return Ok(None),
                (Node::Link(target), _) => platform::symlink(target, &staged)?,
                (Node::File { .. }, Some(twin)) => fs::hard_link(staged_path(twin), &staged)?,
                (Node::File { bytes, mode }, None) => {
                    write_synced(&staged, bytes)?;
                    mode.map_or(Ok(()), |mode| platform::set_mode(&staged, mode))?;
                    platform::copy_owner(&self.root.join(path), &staged);
                }
            }
            Ok(Some(staged))
        };
        let staged = edits.iter().enumerate();
        staged
            .map(|(i, (path, edit))| stage_one(i, path, &edit.after).map_err(io_error(path)))
            .collect()
    }
}

/// Moves `staged` into place, or with nothing staged removes `file`.
pub(super) fn put(file: &Utf8Path, staged: Option<&Utf8Path>) -> io::Result<()> {
    let Some(staged) = staged else { return fs::remove_file(file) };
    let dir = file.parent().unwrap_or(file);
    fs::create_dir_all(dir)?;
    match fs::rename(staged, file) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            if let Ok(target) = staged.read_link_utf8() {
                return platform::symlink(target.as_str(), file);
            }
            let beside = tempfile::NamedTempFile::new_in(dir)?;
            fs::copy(staged, &beside)?;
            beside.as_file().sync_all()?;
            beside.persist(file).map(drop).map_err(|error| error.error)
        }
        outcome => outcome,
    }
}

/// The plan that takes back `journal`, wherever that run or an earlier undo of it stopped.
fn reverse(root: &Utf8Path, journal: &Journal) -> Result<Plan, PlanError> {
    let mut plan = Plan::new(root);
    let mut edited = Vec::new();
    for (index, entry) in journal.record.entries.iter().enumerate() {
        let same_place = Plan::reaching(root, &entry.path).entry_path(&entry.path)? == entry.path;
        let now = match root.join(&entry.path).symlink_metadata() {
            Err(error) if is_absent(&error) => Some(Node::Absent),
            _ => Node::load(root, &entry.path).ok(),
        };
        match now.filter(|_| same_place).map(|now| (Fingerprint::of(&now), now)) {
            Some((print, _)) if print == entry.before => {}
            Some((print, now)) if print == entry.after => {
                let edit = Edit { before: now, after: journal.before(index, entry)? };
                plan.edits.insert(entry.path.clone(), edit);
            }
            _ => edited.push(entry.path.clone()),
        }
    }
    if edited.is_empty() { Ok(plan) } else { Err(PlanError::EditedSince(edited)) }
}

fn roll_back(root: &Utf8Path, journal: &Journal) -> Result<Vec<Change>, PlanError> {
    let plan = reverse(root, journal)?;
    journal.reopen()?;
    plan.carry_out(journal)?;
    for dir in journal.record.created_dirs.iter().rev() {
        if plan.entry_path(dir).is_ok_and(|real| real == *dir) {
            // Fails, rightly, if someone has put a file there since.
            let _ = fs::remove_dir(root.join(dir));
        }
    }
    journal.discard()?;
    Ok(plan.changes())
}

fn with_latest<T>(
    root: &Utf8Path,
    act: impl FnOnce(Journal) -> Result<Option<T>, PlanError>,
) -> Result<Option<T>, PlanError> {
    if !StateDir::exists(root) {
        return Ok(None);
    }
    let _lock = StateDir::open(root)?;
    Journal::latest(root)?.map_or(Ok(None), act)
}

/// Takes back the last run that changed something. `None` if there is none.
pub fn undo(root: &Utf8Path) -> Result<Option<Vec<Change>>, PlanError> {
    with_latest(root, |journal| roll_back(root, &journal).map(Some))
}

/// What [`undo`] would do.
pub fn undo_plan(root: &Utf8Path) -> Result<Option<Plan>, PlanError> {
    StateDir::vet(root)?;
    Journal::latest(root)?.map(|journal| reverse(root, &journal)).transpose()
}

/// Takes back a run that was killed halfway, so that the next plan starts from a whole state.
pub fn recover(root: &Utf8Path) -> Result<Option<Vec<Change>>, PlanError> {
    with_latest(root, |journal| (!journal.is_done()).then(|| roll_back(root, &journal)).transpose())
}

/// Whether the last run stopped halfway, or is still under way. Writes nothing.
pub fn was_interrupted(root: &Utf8Path) -> Result<bool, PlanError> {
    StateDir::vet(root)?;
    Ok(Journal::latest(root)?.is_some_and(|journal| !journal.is_done()))
}
