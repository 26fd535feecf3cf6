//! What the sensors remember of one agent session, in the user's state folder.
//!
//! It is only a memory: whatever is missing, damaged or from another format counts as not known.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use baba_repo::git::Version;
use baba_repo::{Home, home};
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const FOLDER: &str = "sessions-1";
const KEPT_FOR: Duration = Duration::from_secs(3 * 24 * 60 * 60);
const TURN: &str = "turn";
const START: &str = "turn/start";

/// Enough to tell that a file has been written. `None` for no file.
pub(super) type Stamp = Option<(u64, u128)>;

pub(super) fn stamp(file: &Utf8Path) -> Stamp {
    let metadata = file.symlink_metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()))
}

/// The work tree when the person handed over.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub commit: String,
    pub seconds: i64,
    /// The files that differed from the commit.
    pub dirty: BTreeMap<String, Stamp>,
}

#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// When the turn began, if it differed from the commit.
    Start,
    /// Before a file tool first touched it in this turn.
    First,
    /// When a sensor last saw it.
    Latest,
}

#[derive(Clone, Copy)]
pub(super) enum TurnMark {
    Begun,
    Stopped,
}

impl TurnMark {
    fn name(self) -> &'static str {
        match self {
            Self::Begun => "begun",
            Self::Stopped => "stopped",
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    path: String,
    text: Option<String>,
}

pub(super) struct Session {
    dir: Utf8PathBuf,
}

fn key(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

impl Moment {
    fn folder(self) -> &'static str {
        match self {
            Self::Start => "turn/dirty",
            Self::First => "turn/first",
            Self::Latest => "turn/latest",
        }
    }

    fn slot(self, path: &str) -> String {
        format!("{}/{}", self.folder(), key(path))
    }
}

impl Session {
    pub fn new(home: &Home, root: &Utf8Path, id: &str) -> Self {
        Self { dir: home.state.join(FOLDER).join(format!("{}-{}", key(root.as_str()), key(id))) }
    }

    fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.dir.join(name)).ok()?).ok()
    }

    fn store(&self, name: &str, value: &impl Serialize) {
        if let Ok(bytes) = serde_json::to_vec(value) {
            let _ = home::replace(&self.dir.join(name), &bytes);
        }
    }

    /// Forgets the last turn, and sessions that have long been silent.
    pub fn begin_turn(&self) {
        let _ = fs::remove_dir_all(self.dir.join(TURN));
        let all = self.dir.parent().and_then(|dir| dir.read_dir().ok());
        for session in all.into_iter().flatten().flatten() {
            let age =
                session.metadata().and_then(|m| m.modified()).ok().and_then(|t| t.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_dir_all(session.path());
            }
        }
    }

    pub fn start(&self) -> Option<Start> {
        self.load(START)
    }

    /// True for the first caller in a turn, if the mark could be kept.
    pub fn mark_turn(&self, what: TurnMark) -> bool {
        let dir = self.dir.join(TURN);
        home::create_private(&dir).is_ok() && fs::File::create_new(dir.join(what.name())).is_ok()
    }

    pub fn turn_is(&self, what: TurnMark) -> bool {
        self.dir.join(TURN).join(what.name()).exists()
    }

    /// The other agents that have worked in this repository.
    pub fn neighbours(&self) -> Vec<Self> {
        let repository =
            self.dir.file_name().and_then(|name| name.split('-').next()).unwrap_or_default();
        let all = self
            .dir
            .parent()
            .and_then(|dir| dir.read_dir_utf8().ok())
            .into_iter()
            .flatten()
            .flatten();
        let others = all
            .filter(|other| other.file_name().starts_with(repository) && other.path() != self.dir);
        others.map(|other| Self { dir: other.into_path() }).collect()
    }

    pub fn set_start(&self, start: &Start) {
        self.store(START, start);
    }

    /// `None` if it is not known.
    pub fn text(&self, moment: Moment, path: &str) -> Option<Version> {
        self.load::<Saved>(&moment.slot(path)).map(|saved| saved.text.map(Ok))
    }

    pub fn has_text(&self, moment: Moment, path: &str) -> bool {
        self.dir.join(moment.slot(path)).exists()
    }

    pub fn save(&self, moment: Moment, path: &str, version: &Version) {
        let Ok(text) = version.as_ref().map(Result::as_ref).transpose() else { return };
        self.store(&moment.slot(path), &Saved { path: path.to_owned(), text: text.cloned() });
    }

    /// Every file that is known as it was at that moment.
    pub fn texts(&self, moment: Moment) -> BTreeMap<String, Version> {
        let folder = moment.folder();
        let slots = self.dir.join(folder).read_dir_utf8().into_iter().flatten().flatten();
        let saved =
            slots.filter_map(|slot| self.load::<Saved>(&format!("{folder}/{}", slot.file_name())));
        saved.map(|saved| (saved.path, saved.text.map(Ok))).collect()
    }

    /// What the linter last said of a file in this turn, which is then replaced by `now`.
    pub fn swap_lints(&self, path: &str, now: &BTreeSet<&str>) -> Option<BTreeSet<String>> {
        let slot = format!("{TURN}/lint/{}", key(path));
        let before = self.load(&slot);
        self.store(&slot, now);
        before
    }

    /// True only for the first caller, and only if the mark could be kept.
    pub fn mark(&self, what: &str) -> bool {
        home::create_private(&self.dir).is_ok()
            && fs::File::create_new(self.dir.join(key(what))).is_ok()
    }

    pub fn is_marked(&self, what: &str) -> bool {
        self.dir.join(key(what)).exists()
    }

    pub fn unmark(&self, what: &str) {
        let _ = fs::remove_file(self.dir.join(key(what)));
    }
}
