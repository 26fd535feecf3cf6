//! The files that a skill is about: a sentence that points to some, and globs that match them all.

use std::collections::{BTreeMap, BTreeSet};

use baba_profile::{Ecosystem, Kind, Project, language_of};
use baba_repo::{File, Role, path};

use super::{Topic, examples, globs};
use crate::Facts;
use crate::markdown::code_list;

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
                // One that is named after a model is the usual kind.
                let is_typical = |file: &&str| {
                    map.models.iter().take(200).any(|model| {
                        path::name(file).to_lowercase().starts_with(&model.name.to_lowercase())
                    })
                };
                let typical: Vec<_> = apart.iter().copied().filter(is_typical).collect();
                point(
                    "For a handler, follow",
                    if typical.is_empty() { &apart } else { &typical },
                    1,
                );
                globs::cover([routes, controllers].concat())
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
                globs::cover(
                    models.into_iter().chain(migrations.iter().map(String::as_str)).collect(),
                )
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
                let components: Vec<_> = own
                    .iter()
                    .copied()
                    .filter(|file| {
                        file.contains("omponent") && !file.to_lowercase().contains("provider")
                    })
                    .collect();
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
                globs::cover(views)
            }
            Topic::Security => {
                // Access is decided on the server, so its language is the one that counts.
                let deciding = [Kind::Monolith, Kind::Server, Kind::Auth]
                    .iter()
                    .find_map(|kind| profile.projects.iter().find(|p| p.has_kind(*kind)));
                let files = paths(&|file| {
                    language_of(&file.path).and_then(Ecosystem::of_language)
                        == deciding.map(|project| project.ecosystem)
                        && ![".gen.", ".d.", ".tsx", ".jsx", "content_security"]
                            .iter()
                            .any(|part| file.name().contains(part))
                        && is_about_security(&file.path)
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
                point("Build on the auth code in", &telling, 2);
                let routes = map.routes.iter().map(|route| route.file.as_str());
                if files.is_empty() {
                    globs::cover(routes.collect())
                } else {
                    globs::closely(files, is_about_security)
                }
            }
            Topic::Testing => {
                let main = profile.main_project();
                let has_runner =
                    |p: &Project| p.has_kind(Kind::TestRunner) || p.has_kind(Kind::BrowserTests);
                // A known runner's line names an example of its own.
                if let Some(main) = main
                    .filter(|_| !profile.projects.iter().any(|p| has_runner(p) && !p.is_tooling))
                {
                    let example = examples::test_file(snapshot, main, "", earlier);
                    point("Write tests like", &Vec::from_iter(example.as_deref()), 1);
                }
                let tests = snapshot.files().filter(|file| file.role == Role::Test);
                let globs = globs::of_tests(tests.map(|file| file.path.as_str()));
                // With no test files apart, the code itself is where tests are written or missing.
                let is_main_code = |file: &File| {
                    language_of(&file.path)
                        .is_some_and(|language| profile.languages.first() == Some(&language))
                };
                if globs.is_empty() { globs::by_extension(paths(&is_main_code)) } else { globs }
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
        let is_base = ["application_", "base", "__init__"]
            .iter()
            .any(|start| path::name(file).to_lowercase().starts_with(start));
        (!named.contains(file), is_base, std::cmp::Reverse(*count), file.matches('/').count())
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
