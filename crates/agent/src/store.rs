//! `.agent/`: each run's transcript, state and trace. Other programs keep files there too.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};

use baba_repo::{git, home, read_limited};
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::at;
use crate::state::State;
use crate::transcript::{Entry, Origin, VERSION};
use crate::{AgentError, Report, Status};

const DIR: &str = ".agent";
const STATE: &str = "state.json";
const TRANSCRIPT: &str = "transcript.jsonl";
const LOOPS: &str = "loop";
/// Of a state file, or of one line of a transcript.
const MAX_RECORD_BYTES: u64 = 64 << 20;
const OWN_ENTRIES: [&str; 3] = [STATE, "runs", LOOPS];

/// The runs of one checkout.
pub struct Runs {
    checkout: Utf8PathBuf,
    /// With a link inside the checkout followed.
    dir: Utf8PathBuf,
}

impl Runs {
    /// State that came with a clone could have a resumed run do what its author chose.
    pub fn open(checkout: &Utf8Path) -> Result<Self, AgentError> {
        let named = checkout.join(DIR);
        let dir =
            if named.is_symlink() { named.canonicalize_utf8().unwrap_or_default() } else { named };
        let inside = dir
            .strip_prefix(checkout)
            .ok()
            .filter(|inside| !inside.starts_with(".git") && *inside != "");
        let inside = inside.ok_or_else(|| {
            AgentError::new(
                format!("{DIR} is a link that leads out of the repository"),
                "remove it",
            )
        })?;
        for entry in OWN_ENTRIES.map(|name| inside.join(name)) {
            if checkout.join(&entry).is_symlink() {
                return Err(AgentError::new(format!("{entry} is a link"), "remove it"));
            } else if dir.exists() && git::tracks(checkout, entry.as_str()) {
                let remedy = format!("run `git rm -r {entry}`: a run's state is its user's alone");
                return Err(AgentError::new(format!("{entry} is tracked by git"), remedy));
            }
        }
        Ok(Self { checkout: checkout.to_owned(), dir })
    }

    /// Where the loops keep their records. It need not exist.
    pub fn loops(&self) -> Utf8PathBuf {
        self.dir.join(LOOPS)
    }

    /// Makes `.agent/`, and has git ignore our entries in it.
    pub fn prepare(&self) -> Result<(), AgentError> {
        fs::create_dir_all(&self.dir).map_err(at(&self.dir))?;
        self.ignore_own()
    }

    /// The newest first, and what could not be read.
    pub fn list(&self) -> (Vec<Report>, Vec<AgentError>) {
        let (mut reports, mut errors) = (Vec::new(), Vec::new());
        for id in self.ids() {
            self.report(&id).map_or_else(|error| errors.push(error), |report| reports.push(report));
        }
        reports.sort_by(|a, b| (b.started, &b.id).cmp(&(a.started, &a.id)));
        (reports, errors)
    }

    /// In no order, and without reading any record.
    pub fn ids(&self) -> Vec<String> {
        let entries = self.dir.join("runs").read_dir_utf8().into_iter().flatten().flatten();
        let is_run = |entry: &camino::Utf8DirEntry| {
            let mut files = entry.path().read_dir_utf8().into_iter().flatten().flatten();
            !entry.path().is_symlink()
                && entry.path().join(TRANSCRIPT).is_file()
                && !files.any(|file| file.path().is_symlink())
        };
        entries.filter(is_run).map(|entry| entry.file_name().to_owned()).collect()
    }

    /// By its id or branch, or a start or end that only it has.
    pub fn find(&self, name: &str) -> Result<Report, AgentError> {
        let (name, mut ids) = (name.trim().trim_start_matches("agent/"), self.ids());
        let is_whole = ids.iter().any(|id| id == name);
        ids.retain(|id| id == name || !is_whole && (id.starts_with(name) || id.ends_with(name)));
        match &ids[..] {
            [id] => self.report(id),
            [] => {
                Err(AgentError::new(format!("there is no run {name:?}"), "`baba runs` lists them"))
            }
            _ => Err(AgentError::new(
                format!("{name:?} fits {} runs", ids.len()),
                "`baba runs` lists their whole ids",
            )),
        }
    }

    fn report(&self, id: &str) -> Result<Report, AgentError> {
        let saved = read_limited(&self.folder(id).join(STATE), MAX_RECORD_BYTES).ok();
        let saved = saved.and_then(|bytes| serde_json::from_slice::<Report>(&bytes).ok());
        if let Some(report) =
            saved.filter(|report| report.status != Status::Running && report.id == id)
        {
            return Ok(report);
        }
        let path = self.folder(id).join(TRANSCRIPT);
        let file = File::open(&path).map_err(at(&path))?;
        let is_live = file.try_lock_shared().is_err();
        let _ = file.unlock();
        let mut report = self.replay(id, &file, |_| {})?.0.report;
        if report.status == Status::Running && !is_live {
            report.status = Status::Interrupted;
        }
        Ok(report)
    }

    /// What a run did, as the events that it showed then.
    pub fn events(&self, id: &str, mut see: impl FnMut(crate::Event)) -> Result<(), AgentError> {
        let mut retelling = crate::retell::Retelling::default();
        self.entries(id, |entry| retelling.of(entry).into_iter().for_each(&mut see))
    }

    pub(crate) fn entries(&self, id: &str, see: impl FnMut(&Entry)) -> Result<(), AgentError> {
        let path = self.folder(id).join(TRANSCRIPT);
        self.replay(id, &File::open(&path).map_err(at(&path))?, see).map(drop)
    }

    pub fn folder(&self, id: &str) -> Utf8PathBuf {
        self.dir.join("runs").join(id)
    }

    /// The process that has the run holds a lock on this file.
    pub fn transcript(&self, id: &str) -> Utf8PathBuf {
        self.folder(id).join(TRANSCRIPT)
    }

    fn trace_of(id: &str) -> String {
        format!("{DIR}/runs/{id}/trace.jsonl")
    }

    /// Also returns the length of the whole lines: a crash may have cut the last one short.
    fn replay(
        &self,
        id: &str,
        file: &File,
        mut see: impl FnMut(&Entry),
    ) -> Result<(State, u64), AgentError> {
        let path = self.folder(id).join(TRANSCRIPT);
        let damaged = |number: usize, cause: &dyn std::fmt::Display| {
            let remedy =
                format!("its work is on the branch agent/{id}; start a new run from there");
            AgentError::new(format!("{DIR}/runs/{id}/{TRANSCRIPT}:{number}: {cause}"), remedy)
        };
        let (mut reader, mut line, mut length) = (BufReader::new(file), Vec::new(), 0);
        let mut state: Option<State> = None;
        for number in 1.. {
            line.clear();
            (&mut reader).take(MAX_RECORD_BYTES).read_until(b'\n', &mut line).map_err(at(&path))?;
            if line.len() as u64 == MAX_RECORD_BYTES {
                return Err(damaged(number, &"it is longer than 64 MiB"));
            } else if !line.ends_with(b"\n") {
                break;
            }
            length += line.len() as u64;
            if state.is_none()
                && let Ok(Header { version }) = serde_json::from_slice(&line)
                && version > VERSION
            {
                let cause = format!(
                    "run {id} is in format {version}, and this release reads up to {VERSION}"
                );
                return Err(AgentError::new(cause, "upgrade baba"));
            }
            let entry = serde_json::from_slice(&line).map_err(|error| damaged(number, &error))?;
            see(&entry);
            match (&mut state, entry) {
                (Some(state), entry) => state.apply(entry),
                (None, Entry::Started(origin))
                    if origin.id == id && origin.commit.bytes().all(|b| b.is_ascii_hexdigit()) =>
                {
                    state = Some(State::new(origin, Self::trace_of(id)));
                }
                (None, _) => return Err(damaged(number, &"it is not the start of this run")),
            }
        }
        Ok((state.ok_or_else(|| damaged(1, &"it is empty"))?, length))
    }

    pub(crate) fn begin(&self, origin: Origin) -> Result<Log, AgentError> {
        let folder = self.folder(&origin.id);
        self.prepare()?;
        home::create_private(&folder).map_err(at(&folder))?;
        let state = State::new(origin.clone(), Self::trace_of(&origin.id));
        let file = self.lock(&origin.id)?;
        let mut log = Log { state, file, folder, latest: self.dir.join(STATE) };
        log.append(Entry::Started(origin))?;
        Ok(log)
    }

    pub(crate) fn reopen(&self, id: &str) -> Result<Log, AgentError> {
        let (file, folder) = (self.lock(id)?, self.folder(id));
        let (state, length) = self.replay(id, &file, |_| {})?;
        file.set_len(length).map_err(at(&folder))?;
        Ok(Log { state, file, folder, latest: self.dir.join(STATE) })
    }

    fn lock(&self, id: &str) -> Result<File, AgentError> {
        let path = self.folder(id).join(TRANSCRIPT);
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(at(&path))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Err(AgentError::new(
                format!("run {id} is still running"),
                "wait for it, or stop it with Ctrl-C",
            )),
            _ => Ok(file),
        }
    }

    /// In a `.gitignore` that ignores itself or, if someone else has one there, in git's own list.
    fn ignore_own(&self) -> Result<(), AgentError> {
        const OWN: &str = "/.gitignore\n/state.json\n/runs/\n/loop/\n";
        let file = self.dir.join(".gitignore");
        if file.symlink_metadata().is_err() {
            // What a full disk leaves of it would later pass for someone else's.
            let written = fs::write(&file, OWN).inspect_err(|_| drop(fs::remove_file(&file)));
            return written.map_err(at(&file));
        } else if !file.is_symlink()
            && baba_repo::read_limited(&file, OWN.len() as u64)
                .is_ok_and(|text| text == OWN.as_bytes())
        {
            return Ok(());
        }
        let inside = self.dir.strip_prefix(&self.checkout).unwrap_or(&self.dir);
        let lines = format!("\n/{inside}/{STATE}\n/{inside}/runs/\n/{inside}/{LOOPS}/\n");
        let Ok(git) = git::Pinned::of(&self.checkout) else { return Ok(()) };
        let file = git.git_path("info/exclude")?;
        if fs::read_to_string(&file).is_ok_and(|text| text.contains(&lines)) {
            return Ok(());
        }
        fs::create_dir_all(file.parent().unwrap_or(&file))
            .and_then(|()| {
                File::options().create(true).append(true).open(&file)?.write_all(lines.as_bytes())
            })
            .map_err(at(&file))
    }
}

#[derive(serde::Deserialize)]
struct Header {
    version: u32,
}

/// One run's files, locked against other processes for as long as this value lives.
pub(crate) struct Log {
    pub state: State,
    pub folder: Utf8PathBuf,
    file: File,
    latest: Utf8PathBuf,
}

impl Log {
    pub fn transcript(&self) -> Utf8PathBuf {
        self.folder.join(TRANSCRIPT)
    }

    pub fn trace(&self) -> Utf8PathBuf {
        self.folder.join("trace.jsonl")
    }

    /// The state follows even if the disk does not, so that a run can still say how it ended.
    pub fn append(&mut self, entry: Entry) -> Result<(), AgentError> {
        let is_news = matches!(
            entry,
            Entry::Opened { .. }
                | Entry::Called { plan: Some(_), .. }
                | Entry::Checked { .. }
                | Entry::Ended(_)
        );
        let written = self.write(&entry);
        self.state.apply(entry);
        written.map_err(at(&self.transcript()))?;
        if is_news { self.save().map_err(at(&self.folder)) } else { Ok(()) }
    }

    fn write(&mut self, entry: &Entry) -> std::io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        let length = self.file.metadata()?.len();
        // On a full disk, half a line would spoil the next.
        self.file.write_all(&line).inspect_err(|_| drop(self.file.set_len(length)))
    }

    fn save(&self) -> std::io::Result<()> {
        let mut bytes = serde_json::to_vec_pretty(&self.state.report)?;
        bytes.push(b'\n');
        home::replace(&self.folder.join(STATE), &bytes)?;
        let is_anothers = File::open(&self.latest).is_ok_and(|old| {
            serde_json::from_reader::<_, Report>(std::io::BufReader::new(old)).is_err()
        });
        if is_anothers {
            return Ok(());
        }
        // Staged in our own folder, where git does not see it.
        let staged = self.folder.join("latest");
        fs::write(&staged, bytes).and_then(|()| fs::rename(&staged, &self.latest))
    }
}
