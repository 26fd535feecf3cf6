//! The files that a skill is about: a sentence that points to some, and globs that match them all.

use std::collections::{BTreeMap, BTreeSet};

use baba_profile::{Ecosystem, Kind, language_of};
use baba_repo::{File, Role, path};

use super::Topic;
use crate::Facts;
use crate::markdown::code_list;

const MAX_GLOBS: usize = 6;
/// Libraries whose models describe input, not tables.
const SCHEMA_LIBRARIES: [&str; 2] = ["pydantic", "zod"];
const MIGRATION_DIRS: [&str; 6] =
    ["migrations", "migrate", "migration", "alembic", "drizzle", "changelog"];
const SECURITY_WORDS: &str = "auth authn authz authentication authorization oauth security session sessions permission \
    permissions policy policies login jwt guard guards middleware";

pub(super) struct Scope {
    pub intro: String,
    pub globs: Vec<String>,
}

impl Scope {
    pub fn of(topic: Topic, facts: Facts<'_>, earlier: &str) -> Self {
        let Facts { snapshot, map, profile } = facts;
        let sources = || snapshot.files().filter(|file| file.role == Role::Source);
        let paths = |keep: &dyn Fn(&File) -> bool| {
            sources().filter(|f| keep(f)).map(|f| f.path.as_str()).collect::<Vec<_>>()
        };
        let mut sentences = Vec::new();
        let mut point = |lead: &str, files: &[&str], count| {
            let examples = busiest(files, count, earlier);
            if !examples.is_empty() {
                sentences.push(format!("{lead} {}.", code_list(examples)));
            }
        };

        let globs = match topic {
            Topic::Backend => {
                let routes: Vec<_> = map.routes.iter().map(|route| route.file.as_str()).collect();
                let controllers: Vec<_> = map.controllers.iter().map(|c| c.file.as_str()).collect();
                let apart: Vec<_> =
                    controllers.iter().copied().filter(|file| !routes.contains(file)).collect();
                point("Add routes the way they are in", &routes, 2);
                point("For a handler, follow", &apart, 1);
                cover([routes, controllers].concat())
            }
            Topic::Database => {
                let tables =
                    map.models.iter().filter(|model| !SCHEMA_LIBRARIES.contains(&model.library));
                let models: Vec<_> = tables.map(|model| model.file.as_str()).collect();
                point("Write models like those in", &models, 2);
                let migrations: Vec<_> =
                    sources().filter_map(|file| migration_dir(&file.path)).collect();
                point("Migrations are in", &migrations, 1);
                let migrations: Vec<_> = migrations.iter().map(|dir| format!("{dir}/*")).collect();
                cover(models.into_iter().chain(migrations.iter().map(String::as_str)).collect())
            }
            Topic::Frontend => {
                let is_view = |file: &File| {
                    matches!(
                        path::extension(&file.path),
                        "tsx" | "jsx" | "vue" | "svelte" | "astro"
                    ) || file.path.ends_with(".component.ts")
                        || file.path.ends_with(".component.html")
                        || file.path.ends_with(".js") && file.path.contains("/components/")
                };
                let views = paths(&is_view);
                // `components/ui` is usually a copied-in kit: something to reuse, not to imitate.
                let (kit, own): (Vec<&str>, Vec<&str>) =
                    views.iter().partition(|file| file.contains("components/ui/"));
                let components: Vec<_> =
                    own.iter().copied().filter(|file| file.contains("omponent")).collect();
                point(
                    "Write components like",
                    if components.is_empty() { &own } else { &components },
                    1,
                );
                point(
                    "Reuse the parts in",
                    &kit.iter().map(|file| path::parent(file)).collect::<Vec<_>>(),
                    1,
                );
                cover(views)
            }
            Topic::Security => {
                let files = paths(&|file| {
                    language_of(&file.path).is_some() && is_about_security(&file.path)
                });
                let by_name: Vec<_> =
                    files.iter().copied().filter(|f| is_about_security(path::name(f))).collect();
                let mut telling = if by_name.is_empty() { files.clone() } else { by_name };
                let is_core = |file: &&str| {
                    ["auth", "security"]
                        .iter()
                        .any(|word| path::name(file).to_lowercase().starts_with(word))
                };
                if telling.iter().any(is_core) {
                    telling.retain(is_core);
                }
                point("Reuse the checks in", &telling, 2);
                let routes = map.routes.iter().map(|route| route.file.as_str());
                cover(if files.is_empty() { routes.collect() } else { files })
            }
            Topic::Testing => {
                let tests = snapshot.files().filter(|file| file.role == Role::Test);
                let mut globs: BTreeSet<_> =
                    tests.filter_map(|file| test_glob(&file.path)).collect();
                if globs.len() > MAX_GLOBS {
                    globs = globs.iter().map(|glob| anywhere(glob)).collect();
                }
                let has_rust = profile
                    .projects
                    .iter()
                    .any(|p| p.ecosystem == Ecosystem::Rust && p.has_kind(Kind::TestRunner));
                if globs.is_empty() && has_rust {
                    globs.insert("**/*.rs".into());
                }
                globs.into_iter().collect()
            }
        };
        Self { intro: sentences.join(" "), globs }
    }
}

/// The files that occur most, those named `earlier` first, in path order.
fn busiest<'f>(files: &[&'f str], count: usize, earlier: &str) -> BTreeSet<&'f str> {
    let mut counts = BTreeMap::<_, usize>::new();
    for file in files {
        *counts.entry(*file).or_default() += 1;
    }
    let named: BTreeSet<_> = earlier.split('`').collect();
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(file, count)| {
        (!named.contains(file), std::cmp::Reverse(*count), file.matches('/').count())
    });
    ranked.into_iter().take(count).map(|(file, _)| file).collect()
}

fn migration_dir(file: &str) -> Option<&str> {
    path::ancestors(path::parent(file)).find(|dir| MIGRATION_DIRS.contains(&path::name(dir)))
}

fn is_about_security(file: &str) -> bool {
    let spaced: String = file
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(c.to_ascii_lowercase())])
        .flatten()
        .collect();
    migration_dir(file).is_none()
        && spaced
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| SECURITY_WORDS.split_whitespace().any(|known| known == word))
}

fn test_glob(file: &str) -> Option<String> {
    language_of(file)?;
    let is_test_dir = |dir: &&str| !dir.is_empty() && Role::of_dir(dir) == Role::Test;
    if let Some(dir) = path::ancestors(path::parent(file)).filter(is_test_dir).last() {
        return Some(if dir.contains(is_special) {
            format!("**/{}/**", path::name(dir))
        } else {
            format!("{dir}/**")
        });
    }
    let name = path::name(file);
    let glob = match [".test.", ".spec.", ".cy.", ".e2e-spec.", "_test.", "_spec."]
        .iter()
        .find_map(|mark| name.rfind(mark))
    {
        Some(at) => format!("**/*{}", &name[at..]),
        None if name.starts_with("test_") => "**/test_*.py".to_owned(),
        None => format!("**/{name}"),
    };
    Some(glob).filter(|glob| !glob.replace('*', "").contains(is_special))
}

fn anywhere(glob: &str) -> String {
    glob.strip_suffix("/**")
        .map_or_else(|| glob.to_owned(), |dir| format!("**/{}/**", path::name(dir)))
}

/// Means something to a glob, to YAML or to a comma-separated list.
fn is_special(c: char) -> bool {
    !c.is_alphanumeric() && !"/._-+".contains(c)
}

/// A few globs that match all of `files`. `dir/*` stands for everything in a folder.
fn cover(files: Vec<&str>) -> Vec<String> {
    let files: BTreeSet<_> = files.into_iter().collect();
    let mut by_name = BTreeMap::<_, usize>::new();
    let mut by_dir = BTreeMap::<_, usize>::new();
    for file in &files {
        *by_name.entry(path::name(file)).or_default() += 1;
        *by_dir.entry(path::parent(file)).or_default() += 1;
    }
    // The most precise glob first; with a smaller `depth`, folders stand for all that is below them.
    let glob = |file: &str, depth: usize| {
        let (dir, name) = (path::parent(file), path::name(file));
        let is_convention = by_name[name] > 2
            && by_dir[dir] < 4
            && !name.starts_with("index")
            && !name.starts_with("mod.");
        let plain: Vec<_> =
            dir.split('/').take_while(|part| !part.contains(is_special)).take(depth).collect();
        let plain = plain.join("/");
        match name {
            "*" if by_name[name] > 2 => format!("**/{}/**", path::name(dir)),
            _ if is_convention && !name.contains(is_special) => format!("**/{name}"),
            _ if plain == dir
                && (by_dir[dir] < 3 || dir.is_empty())
                && !name.contains(is_special)
                && depth == usize::MAX =>
            {
                file.to_owned()
            }
            _ if plain.is_empty() => {
                format!("**/*.{}", path::extension(file).replace(is_special, "?"))
            }
            _ => format!("{plain}/**"),
        }
    };
    let attempts = [usize::MAX].into_iter().chain((0..8).rev()).map(|depth| {
        let globs: BTreeSet<_> = files.iter().map(|file| glob(file, depth)).collect();
        let is_inside_another = |glob: &&String| {
            let mut outer = path::ancestors(path::parent(glob.trim_end_matches("/**")));
            outer.any(|dir| globs.contains(&format!("{dir}/**")))
        };
        globs.iter().filter(|glob| !is_inside_another(glob)).cloned().collect::<Vec<_>>()
    });
    let mut globs = Vec::new();
    for attempt in attempts {
        globs = attempt;
        if globs.len() <= MAX_GLOBS {
            break;
        }
    }
    globs
}
