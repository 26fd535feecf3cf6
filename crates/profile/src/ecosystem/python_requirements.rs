//! Dependency lists outside pyproject.toml: requirements files, setup.py and setup.cfg.

use baba_repo::path;

use crate::Project;
use crate::folder::{Folder, quoted};
use crate::project::Scope;

const DEVELOPMENT_WORDS: &[&str] = &[
    "dev",
    "test",
    "local",
    "lint",
    "doc",
    "ci",
    "typ",
    "github",
    "translation",
    "bench",
    "build",
];

pub(super) fn is_list(file: &str) -> bool {
    let is_text = matches!(file.as_bytes(), [.., b'.', b't' | b'T', b'x' | b'X', b't' | b'T']);
    is_text
        && (path::name(path::parent(file)) == "requirements"
            || path::name(file).to_ascii_lowercase().contains("requirements"))
}

/// The normalised package name that starts a requirement such as `Django[argon2]>=5`.
pub(super) fn package_name(requirement: &str) -> Option<String> {
    let requirement = requirement.trim_start();
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let name = requirement.split(|c| !is_name(c)).next()?;
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    starts_well.then(|| name.to_ascii_lowercase().replace(['_', '.'], "-"))
}

pub(super) fn lists(folder: &Folder<'_>) -> Vec<String> {
    let in_own_folder = folder.snapshot.under(&path::join(folder.dir, "requirements"));
    let files = folder.files.iter().copied().chain(in_own_folder.map(|file| file.path.as_str()));
    files.filter(|file| is_list(file)).map(str::to_owned).collect()
}

/// Reads `lists`, and returns the fewest that a contributor has to install.
pub(super) fn read_lists(
    project: &mut Project,
    folder: &mut Folder<'_>,
    lists: &[String],
) -> Vec<String> {
    let (mut needed, mut included) = (Vec::new(), Vec::new());
    for file in lists {
        let name = path::name(file).to_ascii_lowercase().replace("requirements", "");
        let purpose = DEVELOPMENT_WORDS.iter().position(|word| name.contains(word));
        let is_needed =
            purpose.map_or(matches!(&*name, ".txt" | "base.txt" | "common.txt"), |at| at < 4);
        if is_needed {
            needed.push(file.clone());
        }
        for line in folder.text(file).unwrap_or_default().lines().map(str::trim) {
            if let Some(other) = line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
                let other =
                    other.trim_start_matches('=').split_whitespace().next().unwrap_or_default();
                included.extend(path::resolve(path::parent(file), other).filter(|_| is_needed));
            } else if let Some(package) = package_name(line) {
                project
                    .depend(package, if purpose.is_some() { Scope::Dev } else { Scope::Runtime });
            }
        }
    }
    needed.retain(|file| !included.contains(file));
    needed.sort_by_key(String::len);
    needed
}

/// Reads the literal lists of a setup.py, which is never run.
pub(super) fn read_setup_py(project: &mut Project, source: &str) {
    let value_of = |key: &str| {
        let (_, rest) = source.split_once(key)?;
        rest.trim_start_matches([' ', '"', '\'']).strip_prefix(['=', ':']).map(str::trim_start)
    };
    if let Some(value) = value_of("name").filter(|value| value.starts_with(['"', '\''])) {
        project.name = project.name.take().or(quoted(value).next().map(str::to_owned));
    }
    for (key, scope) in [("install_requires", Scope::Runtime), ("tests_require", Scope::Dev)] {
        let Some(list) = value_of(key).and_then(|value| value.strip_prefix('[')) else { continue };
        for line in list.lines().filter(|line| !line.trim_start().starts_with('#')) {
            for package in quoted(line).filter_map(package_name) {
                project.depend(package, scope.clone());
            }
            if line.matches(']').count() > line.matches('[').count() {
                break;
            }
        }
    }
}

pub(super) fn read_setup_cfg(project: &mut Project, source: &str) {
    let (mut section, mut key) = ("", "");
    for line in source.lines() {
        let mut value = line;
        if let Some(name) = line.strip_prefix('[') {
            (section, key) = (name.trim_end().trim_end_matches(']'), "");
        } else if let Some((name, rest)) =
            line.split_once('=').filter(|_| !line.starts_with([' ', '\t']))
        {
            (key, value) = (name.trim(), rest);
        }
        match (section, key, package_name(value)) {
            ("metadata", "name", Some(name)) => drop(project.name.get_or_insert(name)),
            ("options", "install_requires", Some(name)) => project.depend(name, Scope::Runtime),
            ("options.extras_require", _, Some(name)) => {
                project.depend(name, Scope::Extra(key.into()))
            }
            _ => {}
        }
    }
}
