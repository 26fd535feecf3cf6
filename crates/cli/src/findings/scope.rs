//! Which repository the paths on the command line are in, and where in it.

use baba_gates::BASELINE_FILE;
use baba_repo::{Snapshot, git, settings};
use camino::{Utf8Path, Utf8PathBuf};

use crate::failure::Failure;

const PROJECT_SIGNS: [&str; 7] = [
    ".git",
    settings::FILE,
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "go.mod",
    "Cargo.toml",
];

pub struct Scope {
    pub root: Utf8PathBuf,
    /// From the root, with `/`.
    pub paths: Vec<String>,
}

impl Scope {
    /// Unless they `must_exist`, files may be named that only git has.
    pub fn of(arguments: &[Utf8PathBuf], must_exist: bool) -> Result<Self, Failure> {
        let here = Snapshot::locate(".".into())?;
        let mut places = arguments
            .iter()
            .map(|argument| locate(argument, must_exist))
            .collect::<Result<Vec<_>, _>>()?;
        let is_project = |dir: &Utf8Path| PROJECT_SIGNS.iter().any(|sign| dir.join(sign).exists());
        let is_in_project = git::top(&here).is_some() || is_project(&here);
        let start = match &places[..] {
            [only] if only.join(".git").exists() => only.clone(),
            [only]
                if only.is_dir()
                    && !is_in_project
                    && (is_project(only) || arguments[0].is_absolute()) =>
            {
                only.clone()
            }
            places if places.iter().all(|place| place.starts_with(&here)) => here.clone(),
            places => {
                let mut shared = places[0].ancestors().filter(|dir| dir.is_dir());
                shared
                    .find(|dir| places.iter().all(|place| place.starts_with(dir)))
                    .unwrap_or(&here)
                    .to_owned()
            }
        };
        if places.is_empty() {
            places.push(here);
        }

        // From a subfolder, paths, settings and baseline are still the repository's.
        let top = git::top(&start).unwrap_or(&start);
        let mut upwards = start.ancestors().take_while(|dir| dir.starts_with(top));
        let root = upwards
            .find(|dir| dir.join(settings::FILE).exists() || dir.join(BASELINE_FILE).exists())
            .or_else(|| (top != start && git::tracks(&start, ".")).then_some(top))
            .unwrap_or(&start);
        let inside = places.iter().filter_map(|place| place.strip_prefix(root).ok());
        Ok(Self {
            paths: inside.map(|path| path.iter().collect::<Vec<_>>().join("/")).collect(),
            root: root.to_owned(),
        })
    }
}

fn locate(argument: &Utf8Path, must_exist: bool) -> Result<Utf8PathBuf, Failure> {
    match (argument.parent(), argument.file_name()) {
        _ if argument.is_dir() => Ok(Snapshot::locate(argument)?),
        (Some(folder), Some(name)) if !must_exist || argument.symlink_metadata().is_ok() => {
            Ok(Snapshot::locate(&Utf8Path::new(".").join(folder))?.join(name))
        }
        _ => Err(Failure::input(format!("there is no file or folder {argument}"))
            .hint("name paths from the working directory")),
    }
}
