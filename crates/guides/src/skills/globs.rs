//! A few globs for many files, wide enough to match the next file of the same kind.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use baba_repo::{Role, path};

/// Past this, the globs that match the fewest files are left out.
const MAX_GLOBS: usize = 8;

/// Folders that hold one kind of file at any depth.
const LAYERS: &str = "controllers routes routers handlers endpoints views models entities components pages \
    migrations migrate alembic policies auth middleware";

/// Endings that mark one kind of file in any folder.
const ENDINGS: &str = ".controller. .entity. .schema. .model. .routes. .guard. .strategy. .component. Controller.j \
    .test. .spec. .cy. .e2e-spec. _test. _spec.";

/// Means something to a glob, to YAML or to a comma-separated list.
fn is_special(c: char) -> bool {
    !c.is_alphanumeric() && !"/._-+".contains(c)
}

fn by_ending(name: &str) -> Option<String> {
    let at = ENDINGS.split_whitespace().find_map(|ending| name.rfind(ending))?;
    (!name[at..].contains(is_special)).then(|| format!("**/*{}", &name[at..]))
}

/// Everything below `dir`, or below as much of it as a glob can spell.
fn below(dir: &str) -> Option<String> {
    let plain = path::ancestors(dir).find(|dir| !dir.contains(is_special))?;
    (!plain.is_empty()).then(|| format!("{plain}/**"))
}

/// `dir/*` stands for everything in a folder.
pub fn cover(files: Vec<&str>) -> Vec<String> {
    let files: BTreeSet<_> = files.into_iter().collect();
    let (names, dirs) = (
        counted(files.iter().map(|f| path::name(f))),
        counted(files.iter().map(|f| path::parent(f))),
    );
    let glob = |file: &&str| {
        let (dir, name) = (path::parent(file), path::name(file));
        let is_layer = |dir: &&str| {
            LAYERS.split_whitespace().any(|layer| layer.eq_ignore_ascii_case(path::name(dir)))
        };
        let is_plain = !name.contains(is_special);
        let is_convention = is_plain
            && names[name] > 2
            && !["index.", "mod.", "__init__."].iter().any(|start| name.starts_with(start));
        match path::ancestors(dir).filter(is_layer).last() {
            Some(layer) => below(layer),
            None if is_convention => Some(format!("**/{name}")),
            None if dirs[dir] > 2 && !dir.is_empty() || file.contains(is_special) => {
                by_ending(name).or_else(|| below(dir))
            }
            None => by_ending(name).or_else(|| Some((*file).to_owned())),
        }
    };
    fewest(files.iter().filter_map(glob))
}

/// Only `files` themselves, and whole folders whose names are `telling`.
pub fn closely(files: Vec<&str>, telling: fn(&str) -> bool) -> Vec<String> {
    let glob = |file: &str| match path::ancestors(path::parent(file))
        .filter(|dir| telling(path::name(dir)))
        .last()
    {
        Some(dir) => below(dir),
        None => (!file.contains(is_special)).then(|| file.to_owned()),
    };
    fewest(files.into_iter().filter_map(glob))
}

pub fn of_tests<'f>(files: impl Iterator<Item = &'f str>) -> Vec<String> {
    let mut test_dirs = BTreeMap::new();
    let glob = |file: &'f str| {
        let (dir, name) = (path::parent(file), path::name(file));
        let outermost = || {
            let mut from_root = dir.match_indices('/').map(|(end, _)| &dir[..end]).chain([dir]);
            from_root.find(|dir| Role::of_dir(dir) == Role::Test)
        };
        match *test_dirs.entry(dir).or_insert_with(outermost) {
            Some(dir) if dir.contains(is_special) => Some(format!("**/{}/**", path::name(dir))),
            Some(dir) => below(dir),
            None if name.starts_with("test_") => Some("**/test_*.py".to_owned()),
            None => by_ending(name)
                .or_else(|| (!name.contains(is_special)).then(|| format!("**/{name}"))),
        }
    };
    fewest(files.filter_map(glob))
}

pub fn by_extension(files: Vec<&str>) -> Vec<String> {
    let extensions =
        files.into_iter().map(path::extension).filter(|e| !e.is_empty() && !e.contains(is_special));
    fewest(extensions.map(|extension| format!("**/*.{extension}")))
}

fn counted<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

/// Takes one glob for each file. Folders of one name become one glob, and nested ones are dropped.
fn fewest(globs: impl Iterator<Item = String>) -> Vec<String> {
    let globs = counted(globs);
    fn folder_name(glob: &str) -> Option<&str> {
        glob.strip_suffix("/**").map(path::name)
    }
    let namesakes = counted(globs.keys().filter_map(|glob| folder_name(glob)));
    let mut merged = BTreeMap::<String, usize>::new();
    for (glob, files) in &globs {
        let outer = path::ancestors(path::parent(glob))
            .map(|dir| format!("{dir}/**"))
            .filter(|outer| globs.contains_key(outer));
        let glob = outer.last().unwrap_or_else(|| glob.clone());
        let anywhere = folder_name(&glob)
            .filter(|name| namesakes[name] > 2)
            .map(|name| format!("**/{name}/**"));
        *merged.entry(anywhere.unwrap_or(glob)).or_default() += files;
    }
    let mut ranked: Vec<_> = merged.into_iter().collect();
    ranked.sort_by_key(|(_, files)| Reverse(*files));
    let kept: BTreeSet<_> = ranked.into_iter().take(MAX_GLOBS).map(|(glob, _)| glob).collect();
    kept.into_iter().collect()
}
