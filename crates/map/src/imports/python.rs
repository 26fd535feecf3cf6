use baba_repo::path;

use super::Target;
use super::packages::Packages;
use crate::sources::Sources;

/// Modules known by name, even in the repository that holds their source.
const LIBRARIES: &[&str] = &[
    "django.db",
    "django.urls",
    "django.views",
    "django.conf",
    "rest_framework",
    "fastapi",
    "starlette",
    "flask",
    "pydantic",
    "sqlalchemy",
    "sqlmodel",
    "os",
    "typing",
    "abc",
    "enum",
];

pub(super) fn resolve(
    sources: &Sources<'_>,
    projects: &Packages<()>,
    from: &str,
    module: &str,
) -> Option<Target> {
    let name = module.trim_start_matches('.');
    let relative = name.replace('.', "/");
    let dir = path::parent(from);
    if let Some(levels_up) = (module.len() - name.len()).checked_sub(1) {
        return module_at(sources, &path::join(path::ancestors(dir).nth(levels_up)?, &relative));
    }
    let is_within = |library: &&str| {
        name.strip_prefix(library).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if LIBRARIES.iter().any(is_within) {
        return None;
    }
    // The search path is not written down anywhere, so try the folders that are likely on it.
    let is_package = |dir: &&str| sources.find(&path::join(dir, "__init__.py")).is_some();
    let (packages, folders): (Vec<_>, Vec<_>) = path::ancestors(dir).partition(is_package);
    let projects = name.split('.').take(1).flat_map(|first| projects.named(first, from));
    let projects = projects.map(|project| project.dir.as_str());
    let found = folders
        .into_iter()
        .chain(projects)
        .flat_map(|root| [root.to_owned(), path::join(root, "src")])
        .chain(packages.into_iter().rev().map(str::to_owned))
        .filter_map(|root| module_at(sources, &path::join(&root, &relative)));
    // As in Python, a folder with no `__init__.py` is the last resort.
    let mut folder = None;
    for target in found {
        match target {
            // `import celery` in `celery.py` means the library.
            Target::File(file)
                if sources.files[file].path == from && !from.ends_with("__init__.py") => {}
            Target::File(_) => return Some(target),
            _ => folder = folder.or(Some(target)),
        }
    }
    folder
}

pub(super) fn module_at(sources: &Sources<'_>, stem: &str) -> Option<Target> {
    let package = sources.find(&path::join(stem, "__init__.py"));
    match package.or_else(|| sources.find(&format!("{stem}.py"))) {
        Some(file) => Some(Target::File(file)),
        None => (!sources.under(stem).is_empty()).then(|| Target::Folder(stem.to_owned())),
    }
}
