//! `.agent/loop/`: the lock, and each loop's journal, patches and report.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::rc::Rc;
use std::time::{Duration, Instant};

use baba_agent::{Runs, at};
use baba_repo::git::Pinned;
use baba_repo::{Home, home};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Deserialize;

use super::Config;
use super::account::Account;
use super::record::{Entry, Line, Origin, VERSION};
use crate::{Error, lines};

const JOURNAL: &str = "journal.jsonl";
const LOCK: &str = "lock";

/// The loops of one checkout.
#[derive(Clone)]
pub struct Loops {
    /// The board's folder, which may be below the checkout's.
    pub(super) root: Utf8PathBuf,
    pub(super) checkout: Utf8PathBuf,
    pub(super) home: Home,
    dir: Utf8PathBuf,
}

impl Loops {
    pub fn open(root: &Utf8Path) -> Result<Self, Error> {
        let git = Pinned::of(root).map_err(|error| {
            let remedy = "the loop works on commits, so run `git init` and commit first";
            Error::new(format!("{root} is not in a git work tree: {error}"), remedy)
        })?;
        let home =
            Home::from_env().ok_or_else(|| Error::new("there is no home folder", "set HOME"))?;
        let (root, checkout) = (root.canonicalize_utf8().map_err(at(root))?, git.tree().to_owned());
        Ok(Self { dir: Runs::open(&checkout)?.loops(), root, checkout, home })
    }

    /// The board's folder, from the top of the checkout.
    pub(super) fn inside(&self) -> String {
        let inside = self.root.strip_prefix(&self.checkout).unwrap_or("".into());
        inside.iter().collect::<Vec<_>>().join("/")
    }

    pub(super) fn path(&self, name: &str) -> Utf8PathBuf {
        self.dir.join(name)
    }

    /// With its folders made, and no link on the way.
    pub(super) fn file(&self, name: &str) -> Result<Utf8PathBuf, Error> {
        Runs::open(&self.checkout)?.prepare()?;
        home::create_private(&self.dir).map_err(at(&self.dir))?;
        lines::own_file(&self.dir, name)
    }

    /// Returns its path from the top of the checkout.
    pub(super) fn save(&self, id: &str, name: &str, bytes: &[u8]) -> Result<String, Error> {
        let file = self.file(&format!("{id}/{name}"))?;
        home::replace(&file, bytes).map_err(at(&file))?;
        Ok(Self::shown(id, name))
    }

    pub(super) fn shown(id: &str, name: &str) -> String {
        format!(".agent/loop/{id}/{name}")
    }

    /// Held for as long as a loop runs here.
    pub(super) fn lock(&self) -> Result<File, Error> {
        let path = self.file(LOCK)?;
        let file = File::options().create(true).append(true).open(&path).map_err(at(&path))?;
        // Whoever asks if a loop is running holds it for a moment.
        for _ in 0..20 {
            match file.try_lock() {
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
                _ => return Ok(file),
            }
        }
        Err(Error::new(
            "a loop is running here already",
            "see `baba loop status`, or `baba loop stop` it",
        ))
    }

    pub fn is_live(&self) -> bool {
        let lock = Some(self.path(LOCK))
            .filter(|path| path.is_file() && !path.is_symlink())
            .and_then(|p| File::open(p).ok());
        lock.is_some_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// The newest first.
    pub(super) fn ids(&self) -> Vec<String> {
        let entries = self.dir.read_dir_utf8().into_iter().flatten().flatten();
        let is_loop = |entry: &camino::Utf8DirEntry| {
            let journal = entry.path().join(JOURNAL).symlink_metadata();
            entry.file_name().bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
                && !entry.path().is_symlink()
                && journal.is_ok_and(|file| file.is_file())
        };
        let mut ids: Vec<_> = entries.filter(is_loop).map(|e| e.file_name().to_owned()).collect();
        ids.sort_by(|a, b| b.cmp(a));
        ids
    }

    pub(super) fn latest(&self) -> Result<Option<Account>, Error> {
        self.ids().first().map(|id| self.account(id)).transpose()
    }

    /// By its id or branch, or else the latest.
    pub(super) fn find(&self, name: Option<&str>) -> Result<Option<Account>, Error> {
        let Some(name) = name else { return self.latest() };
        let (id, ids) = (name.trim().trim_start_matches("agent/loop-"), self.ids());
        if !ids.iter().any(|known| known == id) {
            let remedy = "the folders in .agent/loop have the names of those that there are";
            return Err(Error::new(format!("there is no loop {name:?}"), remedy));
        }
        self.account(id).map(Some)
    }

    pub(super) fn account(&self, id: &str) -> Result<Account, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let file = self.path(id).join(JOURNAL);
        let headers = lines::read::<Header>(&file, true)?;
        if let Some(version) = headers.first().and_then(|it| it.version).filter(|it| *it > VERSION)
        {
            let cause =
                format!("loop {id} is in format {version}, and this release reads up to {VERSION}");
            return Err(Error::new(cause, "upgrade baba"));
        }
        let mut lines = lines::read::<Line>(&file, true)?.into_iter();
        let is_hex = |text: &String| text.len() >= 8 && text.bytes().all(|b| b.is_ascii_hexdigit());
        match lines.next().map(|line| line.entry) {
            Some(Entry::Started(origin))
                if origin.id == id
                    && [&origin.key, &origin.base, &origin.start].into_iter().all(is_hex) =>
            {
                let mut account = Account::new(origin);
                lines.for_each(|line| account.apply(line));
                Ok(account)
            }
            _ => Err(Error::new(
                format!("{} does not start loop {id}", Self::shown(id, JOURNAL)),
                "move that folder away; the work is on the loop's branch",
            )),
        }
    }

    fn flags_file(&self, origin: &Origin) -> Utf8PathBuf {
        self.home.state.join("loops").join(format!("{}.json", origin.key))
    }

    /// They name commands and a model's address, so they are kept out of the repository's reach.
    pub(super) fn remember(&self, origin: &Origin, config: &Config) -> Result<(), Error> {
        let file = self.flags_file(origin);
        home::replace(&file, lines::line(config).as_bytes()).map_err(at(&file))
    }

    /// `None` for a loop that this user did not start.
    pub(super) fn remembered(&self, origin: &Origin) -> Option<Config> {
        serde_json::from_slice(&fs::read(self.flags_file(origin)).ok()?).ok()
    }
}

/// The record of the loop that is running.
pub(super) struct Journal {
    file: Utf8PathBuf,
    account: RefCell<Rc<Account>>,
    /// When this stretch of running began, and how long the earlier ones took.
    clock: Cell<(Instant, Duration)>,
}

impl Journal {
    pub fn begin(loops: &Loops, origin: Origin) -> Result<Self, Error> {
        let first =
            Line { at: Timestamp::now(), milliseconds: 0, entry: Entry::Started(origin.clone()) };
        loops.save(&origin.id, JOURNAL, lines::line(&first).as_bytes())?;
        Ok(Self::of(loops, Account::new(origin)))
    }

    pub fn of(loops: &Loops, account: Account) -> Self {
        Self {
            file: loops.path(&account.origin.id).join(JOURNAL),
            clock: Cell::new((Instant::now(), account.elapsed)),
            account: RefCell::new(Rc::new(account)),
        }
    }

    /// As it is now.
    pub fn account(&self) -> Rc<Account> {
        self.account.borrow().clone()
    }

    pub fn elapsed(&self) -> Duration {
        let (since, before) = self.clock.get();
        before + since.elapsed()
    }

    /// The account follows even if the disk does not, so that the loop can still say how it ended.
    pub fn record(&self, entry: Entry) -> Result<(), Error> {
        if matches!(entry, Entry::Resumed) {
            self.clock.set((Instant::now(), self.account().elapsed));
        }
        let line =
            Line { at: Timestamp::now(), milliseconds: self.elapsed().as_millis() as u64, entry };
        let written = lines::append(&self.file, &line);
        Rc::make_mut(&mut self.account.borrow_mut()).apply(line);
        written
    }
}
