//! Tells what an agent changed from what the person had changed before.

use std::cell::RefCell;
use std::collections::BTreeMap;

use baba_repo::git::{self, Changed, Comparison, GitError, Version};
use camino::Utf8Path;

use super::session::{Moment, Session, Stamp, Start, stamp};
use crate::wrap::Request;

/// Beyond these, a file that was already changed is left out of the turn's judgement.
const MAX_SAVED_FILES: usize = 2000;

pub(super) struct Turn<'a> {
    pub root: &'a Utf8Path,
    pub session: &'a Session,
    pub request: &'a Request,
}

#[derive(Default)]
pub(super) struct Work {
    /// Those that a gate reads.
    pub changes: Vec<Changed>,
    /// Whether any file at all has changed.
    pub is_any: bool,
}

type Dirty = BTreeMap<String, Stamp>;

fn differ(before: &Version, after: &Version) -> bool {
    match (before, after) {
        (Some(Ok(before)), Some(Ok(after))) => before != after,
        (before, after) => before.is_some() || after.is_some(),
    }
}

impl Turn<'_> {
    pub fn now(&self, path: &str) -> Version {
        git::working_copy(self.root, path, self.request.limit())
    }

    /// Every file that differs from `commit`, and the two sides of those that are `wanted`.
    fn compare(
        &self,
        commit: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<(Dirty, Vec<Changed>), GitError> {
        let dirty = RefCell::new(Dirty::new());
        let note = |path: &str| {
            dirty.borrow_mut().insert(path.to_owned(), stamp(&self.root.join(path)));
            wanted(path)
        };
        let since = Comparison::Since(commit.to_owned());
        let changes = git::changes(self.root, &since, note, self.request.limit())?;
        Ok((dirty.into_inner(), changes))
    }

    /// Without a commit to compare with, the turn is known by its edits alone.
    pub fn begin(&self) -> Result<(), GitError> {
        self.session.begin_turn();
        let seconds = jiff::Timestamp::now().as_second();
        let Some(commit) = git::head(self.root) else { return Ok(()) };
        let (dirty, _) = self.compare(&commit, |_| false)?;
        let read = dirty.keys().filter(|path| self.request.reads_changed(path));
        for path in read.take(MAX_SAVED_FILES) {
            self.session.save(Moment::First, path, &self.now(path));
        }
        self.session.set_start(&Start { commit, seconds, dirty });
        Ok(())
    }

    pub fn before_edit(&self, path: &str) {
        let text = self.now(path);
        self.remember_first(path, &text);
        self.session.save(Moment::Latest, path, &text);
    }

    fn remember_first(&self, path: &str, text: &Version) {
        if !self.session.has_start() && !self.session.has_text(Moment::First, path) {
            self.session.save(Moment::First, path, text);
        }
    }

    /// What the edit that has just been made did to a file.
    pub fn edit(&self, path: &str) -> Option<Changed> {
        let known =
            [Moment::Latest, Moment::First].into_iter().find_map(|m| self.session.text(m, path));
        let before = known.unwrap_or_else(|| git::committed(self.root, path, self.request.limit()));
        let after = self.now(path);
        self.remember_first(path, &before);
        self.session.save(Moment::Latest, path, &after);
        differ(&before, &after).then(|| Changed { path: path.to_owned(), before, after })
    }

    pub fn work(&self) -> Result<Work, GitError> {
        let mut work = Work::default();
        let mut firsts = self.session.first_texts();
        if let Some(start) = self.session.start() {
            let base = git::last_commit_before(self.root, &start.commit, start.seconds);
            let was_clean =
                |path: &str| self.request.reads_changed(path) && !start.dirty.contains_key(path);
            let (dirty, changes) = self.compare(&base.unwrap_or(start.commit), was_clean)?;
            let is_touched =
                |path: &String| start.dirty.get(path) != Some(&stamp(&self.root.join(path)));
            firsts.retain(|(path, _)| is_touched(path));
            let mut unread = dirty
                .keys()
                .chain(start.dirty.keys())
                .filter(|path| !self.request.reads_changed(path));
            work = Work { changes, is_any: unread.any(is_touched) };
        }
        for (path, before) in firsts {
            let after = self.now(&path);
            if differ(&before, &after) {
                work.changes.push(Changed { path, before, after });
            }
        }
        work.is_any |= !work.changes.is_empty();
        work.changes.retain(|change| self.request.reads_changed(&change.path));
        work.changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(work)
    }
}
