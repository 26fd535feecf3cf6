//! Keeps out our own other runs, and the two other programs that write these files.
//!
//! agents-lab creates the file `tasks.lock`, and pi-project-workflows the folder `tasks.json.lock`.
//! Neither heeds the other's, so we take both. Before those we take a lock of the system's, which
//! dies with its holder: whoever has it knows that any marker with our name in it is a leftover.

use std::fs;
use std::io::{self, Write};
use std::time::{Duration, Instant, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Folder, shown};
use crate::{BoardError, Result};

/// Always taken in this order.
const FILES: [&str; 5] = ["tasks", "verification", "decisions", "requirements", "handoff"];
const SIGNATURE: &str = r#""writer":"matryoshka""#;
/// After these, the other programs remove a lock themselves.
const STALE_FILE: Duration = Duration::from_secs(120);
const STALE_FOLDER: Duration = Duration::from_secs(10);
/// A folder made just after the marker of a run that died is that run's. Should another program
/// have made it in that moment, it has long finished by this age.
const MOMENT: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_millis(25);
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Locks {
    /// Files and folders, in the order in which they were taken.
    markers: Vec<Utf8PathBuf>,
    _turn: fs::File,
}

impl Locks {
    pub fn take(folder: &Folder) -> Result<Self> {
        let (turn, stamp) = (folder.private("lock")?, folder.private("stamp")?);
        let failed = |cause| BoardError::io(&shown("tasks.lock"))(cause);
        let turn = fs::File::options().create(true).append(true).open(turn).map_err(failed)?;
        turn.lock().map_err(failed)?;
        let (mut locks, started) = (Self { markers: Vec::new(), _turn: turn }, Instant::now());
        // Nothing is held while we wait, since agents-lab gives up after a second and a half.
        while let Some(busy) = locks.take_all(&folder.dir, &stamp).map_err(failed)? {
            locks.release();
            if started.elapsed() > PATIENCE {
                return Err(BoardError::Locked(shown(busy.file_name().unwrap_or_default())));
            }
            std::thread::sleep(RETRY);
        }
        Ok(locks)
    }

    /// Gives the first lock that someone else has.
    fn take_all(&mut self, dir: &Utf8Path, stamp: &Utf8Path) -> io::Result<Option<Utf8PathBuf>> {
        let now = jiff::Timestamp::now();
        let token = format!("{}-{}-000000", std::process::id(), now.as_millisecond());
        let content = format!(r#"{{"token":"{token}","acquiredAt":"{now:.3}",{SIGNATURE}}}"#);
        let _ = fs::remove_file(stamp);
        fs::write(stamp, &content)?;
        for name in FILES {
            let (file, folder) =
                (dir.join(format!("{name}.lock")), dir.join(format!("{name}.json.lock")));
            clear_leftovers(&file, &folder);
            // A link appears whole, so a marker of ours is never without our name.
            let marked = fs::hard_link(stamp, &file)
                .or_else(|_| fs::File::create_new(&file)?.write_all(content.as_bytes()));
            if !self.keep(marked, &file)? {
                return Ok(Some(file));
            }
            if !self.keep(fs::create_dir(&folder), &folder)? {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }

    fn keep(&mut self, made: io::Result<()>, marker: &Utf8Path) -> io::Result<bool> {
        match made {
            Ok(()) => self.markers.push(marker.to_owned()),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn release(&mut self) {
        while let Some(marker) = self.markers.pop() {
            let _ = fs::remove_file(&marker).or_else(|_| fs::remove_dir(&marker));
        }
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        self.release();
    }
}

fn clear_leftovers(file: &Utf8Path, folder: &Utf8Path) {
    let made = |path: &Utf8Path| path.symlink_metadata().and_then(|found| found.modified()).ok();
    let age = |time: SystemTime| time.elapsed().unwrap_or_default();
    let is_ours =
        || super::read_text(file).is_ok_and(|t| t.is_some_and(|t| t.content.contains(SIGNATURE)));
    let died = made(file).filter(|_| is_ours());
    if let Some(time) = made(folder) {
        let is_its =
            died.is_some_and(|died| time.duration_since(died).is_ok_and(|gap| gap < MOMENT));
        if is_its {
            std::thread::sleep(MOMENT.saturating_sub(age(time)));
        }
        if made(folder) == Some(time) && (is_its || age(time) > STALE_FOLDER) {
            let _ = fs::remove_dir(folder);
        }
    }
    if died.is_some() || made(file).is_some_and(|time| age(time) > STALE_FILE) {
        let _ = fs::remove_file(file);
    }
}
