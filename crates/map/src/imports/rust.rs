use baba_repo::path;

use super::Target;
use super::packages::Packages;
use crate::sources::{FileId, Sources};

/// Crates known by name, even in the repository that holds their source.
const LIBRARIES: &[&str] = &["axum", "actix_web"];

/// Resolves the first segment of a path.
pub(super) fn resolve(
    sources: &Sources<'_>,
    projects: &Packages<()>,
    from: FileId,
    root: &str,
) -> Option<Target> {
    let file = sources.files[from].path;
    let found = match root {
        "self" => Some(from),
        "super" => module_of(sources, path::parent(children_dir(file))),
        "crate" if matches!(path::name(file), "main.rs" | "lib.rs") => Some(from),
        "crate" => path::ancestors(path::parent(file)).find_map(|dir| crate_root(sources, dir)),
        _ if LIBRARIES.contains(&root) => None,
        _ => (projects.named(root, file).iter())
            .find_map(|project| sources.find(&path::join(&project.dir, "src/lib.rs"))),
    };
    found.map(Target::File)
}

pub(super) fn child(sources: &Sources<'_>, file: &str, name: &str) -> Option<FileId> {
    let stem = path::join(children_dir(file), name);
    sources.find(&format!("{stem}.rs")).or_else(|| sources.find(&path::join(&stem, "mod.rs")))
}

fn children_dir(file: &str) -> &str {
    match path::name(file) {
        "mod.rs" | "lib.rs" | "main.rs" => path::parent(file),
        _ => file.trim_end_matches(".rs"),
    }
}

/// The file whose submodules are in `dir`.
fn module_of(sources: &Sources<'_>, dir: &str) -> Option<FileId> {
    child(sources, &path::join(path::parent(dir), "mod.rs"), path::name(dir))
        .or_else(|| crate_root(sources, dir))
}

fn crate_root(sources: &Sources<'_>, dir: &str) -> Option<FileId> {
    ["lib.rs", "main.rs"].iter().find_map(|name| sources.find(&path::join(dir, name)))
}
