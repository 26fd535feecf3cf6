//! Where a repository's index is kept. Each file is only ever replaced whole, by a rename.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use baba_repo::home;
use camino::{Utf8Path, Utf8PathBuf};
use xxhash_rust::xxh3::xxh3_64;

use super::Topic;
use super::pack::{self, Packed};

/// The index of a repository that nobody has edited for this long is removed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(crate) struct Cache {
    folder: Utf8PathBuf,
    file: Utf8PathBuf,
}

/// Gives a copy of a tree the index of the original, so that only what differs is parsed.
/// Each is a folder for caches, and a root.
pub fn share_index(from: (&Utf8Path, &Utf8Path), to: (&Utf8Path, &Utf8Path)) {
    let (from, to) = (Cache::new(from.0, from.1), Cache::new(to.0, to.1));
    if from.file.exists() && home::create_private(&to.folder).is_ok() {
        let _ = fs::hard_link(&from.file, &to.file)
            .or_else(|_| fs::copy(&from.file, &to.file).map(drop));
    }
}

impl Cache {
    pub fn new(ours: &Utf8Path, root: &Utf8Path) -> Self {
        let folder = ours.join("graph");
        Self {
            file: folder.join(format!("{:016x}.index", xxh3_64(root.as_str().as_bytes()))),
            folder,
        }
    }

    pub(super) fn load(&self) -> Option<Vec<Packed>> {
        pack::read(File::open(&self.file).ok()?)
    }

    /// Taken only for a whole build, which is also rare enough to tidy the folder.
    pub(super) fn lock(&self) -> Option<File> {
        home::create_private(&self.folder).ok()?;
        for other in self.folder.read_dir().ok()?.flatten() {
            let age =
                other.metadata().and_then(|m| m.modified()).ok().and_then(|t| t.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(other.path());
            }
        }
        let lock = File::options()
            .create(true)
            .append(true)
            .open(self.file.with_extension("lock"))
            .ok()?;
        lock.lock().ok().map(|()| lock)
    }

    fn replace(
        &self,
        file: &Utf8Path,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<()> {
        home::create_private(&self.folder)?;
        let staged = tempfile::NamedTempFile::new_in(&self.folder)?;
        fill(staged.as_file())?;
        staged.persist(file).map(drop).map_err(|error| error.error)
    }

    pub(super) fn store(&self, files: &[Packed]) -> Result<(), String> {
        let fill = |out: &File| pack::write(files, &mut BufWriter::with_capacity(1 << 20, out));
        self.replace(&self.file, fill).map_err(|error| format!("{}: {error}", self.folder))
    }

    /// So that the next query rebuilds it.
    pub fn discard(&self) {
        let _ = fs::remove_file(&self.file);
    }

    fn derived(&self, topic: Topic) -> Utf8PathBuf {
        self.file.with_extension(topic.extension())
    }

    pub(super) fn load_derived(&self, topic: Topic) -> Option<Vec<u8>> {
        fs::read(self.derived(topic)).ok()
    }

    /// A failure only costs the next query time.
    pub(super) fn store_derived(&self, topic: Topic, bytes: &[u8]) {
        let _ = self.replace(&self.derived(topic), |mut out| out.write_all(bytes));
    }

    pub(super) fn discard_derived(&self) {
        for topic in Topic::ALL {
            let _ = fs::remove_file(self.derived(topic));
        }
    }
}
