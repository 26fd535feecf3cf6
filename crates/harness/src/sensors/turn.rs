//! Tells what an agent changed from what the person had changed before.

use std::cell::RefCell;
use std::collections::BTreeMap;

use baba_repo::git::{self, Changed, GitError, Version};
use camino::Utf8Path;

use super::session::{Moment, Session, Stamp, Start, TurnMark, stamp};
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
        let changes = git::changes_from(self.root, commit, note, self.request.limit())?;
        Ok((dirty.into_inner(), changes))
    }

    /// Whether a file still is as a session's file tool left it.
    fn is_left_by(&self, session: &Session, path: &str) -> bool {
        session.text(Moment::Latest, path).is_some_and(|left| !differ(&left, &self.now(path)))
    }

    /// Outside git, the turn is known by its edits alone.
    pub fn begin(&self) -> Result<(), GitError> {
        // A prompt that is queued, or follows an interruption, leaves the edits so far unjudged.
        let mut unjudged = self.session.texts(Moment::First);
        let has_stopped = self.session.turn_is(TurnMark::Stopped);
        unjudged.retain(|path, _| !has_stopped && self.is_left_by(self.session, path));
        self.session.begin_turn();
        self.session.mark_turn(TurnMark::Begun);
        for (path, text) in &unjudged {
            self.session.save(Moment::First, path, text);
            self.session.save(Moment::Latest, path, &self.now(path));
        }

        let seconds = jiff::Timestamp::now().as_second();
        let Some(commit) = git::head_or_nothing(self.root) else { return Ok(()) };
        let (dirty, _) = self.compare(&commit, |_| false)?;
        let read = dirty
            .keys()
            .filter(|path| self.request.reads_changed(path) && !unjudged.contains_key(*path));
        for path in read.take(MAX_SAVED_FILES) {
            self.session.save(Moment::Start, path, &self.now(path));
        }
        self.session.set_start(&Start { commit, seconds, dirty });
        Ok(())
    }

    /// Notes a file as it is now, before or after a tool's edit.
    pub fn see(&self, path: &str) -> Version {
        let text = self.now(path);
        self.remember_first(path, &text);
        self.session.save(Moment::Latest, path, &text);
        text
    }

    fn remember_first(&self, path: &str, text: &Version) {
        if !self.session.has_text(Moment::First, path) {
            self.session.save(Moment::First, path, text);
        }
    }

    /// What the edit that has just been made did to a file.
    pub fn edit(&self, path: &str) -> Option<Changed> {
        let known =
            [Moment::Latest, Moment::Start].into_iter().find_map(|m| self.session.text(m, path));
        let before = known.unwrap_or_else(|| git::committed(self.root, path, self.request.limit()));
        self.remember_first(path, &before);
        let after = self.see(path);
        differ(&before, &after).then(|| Changed { path: path.to_owned(), before, after })
    }

    pub fn work(&self) -> Result<Work, GitError> {
        let mut work = Work::default();
        // The later sources know the earlier text better.
        let mut befores = self.session.texts(Moment::First);
        if let Some(start) = self.session.start() {
            let base = git::last_commit_before(self.root, &start.commit, start.seconds);
            let was_clean =
                |path: &str| self.request.reads_changed(path) && !start.dirty.contains_key(path);
            let (dirty, changes) = self.compare(&base.unwrap_or(start.commit), was_clean)?;
            let is_touched =
                |path: &String| start.dirty.get(path) != Some(&stamp(&self.root.join(path)));
            befores.extend(
                self.session.texts(Moment::Start).into_iter().filter(|(path, _)| is_touched(path)),
            );
            befores.extend(changes.into_iter().map(|change| (change.path, change.before)));
            let mut all = dirty.keys().chain(start.dirty.keys());
            work.is_any = all.any(|path| !self.request.reads_changed(path) && is_touched(path));
        }
        let neighbours = self.session.neighbours();
        for (path, before) in befores {
            let is_another_s = !self.session.has_text(Moment::First, &path)
                && neighbours.iter().any(|other| self.is_left_by(other, &path));
            let after = self.now(&path);
            if !is_another_s && differ(&before, &after) {
                work.is_any = true;
                work.changes.push(Changed { path, before, after });
            }
        }
        Ok(work)
    }
}
