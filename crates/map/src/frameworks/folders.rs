//! Frameworks whose routes are the paths of files: Next.js, Nuxt and SvelteKit.

use std::collections::BTreeSet;

use baba_repo::path;

use crate::sources::{self, Sources};
use crate::{Map, Method, Route};

/// What a file answers.
enum Answers {
    Only(Method),
    /// The verbs that it exports functions for.
    Exports,
}

/// Takes a file's path below the folder, without its extension, and gives the route's path.
type Rule = fn(&str) -> Option<(&str, Answers)>;

const SCRIPTS: &[&str] = &["ts", "js", "mts", "mjs", "tsx", "jsx"];
const NEXT_PAGES: &[&str] = &["ts", "js", "tsx", "jsx", "mdx"];

/// A framework, its folders, the extensions that count in them, and what a file there means.
const LAYOUTS: &[(&str, &[&str], &[&str], Rule)] = &[
    ("nextjs", &["app", "src/app"], NEXT_PAGES, next_app),
    ("nextjs", &["pages", "src/pages"], NEXT_PAGES, next_pages),
    ("nuxt", &["pages", "app/pages", "src/pages"], &["vue"], |stem| {
        Some((without_index(stem), Answers::Only(Method::Get)))
    }),
    ("nuxt", &["server", "src/server"], SCRIPTS, nuxt_server),
    ("sveltekit", &["src/routes"], &["svelte", "ts", "js"], sveltekit),
];

fn next_app(stem: &str) -> Option<(&str, Answers)> {
    // Private folders, and routes that only intercept another.
    if stem.split('/').any(|segment| segment.starts_with('_') || segment.starts_with("(.")) {
        return None;
    }
    match path::name(stem) {
        "route" => Some((path::parent(stem), Answers::Exports)),
        "page" => Some((path::parent(stem), Answers::Only(Method::Get))),
        _ => None,
    }
}

fn next_pages(stem: &str) -> Option<(&str, Answers)> {
    let method = if path::strip(stem, "api").is_some() { Method::Any } else { Method::Get };
    (!path::name(stem).starts_with('_')).then_some((without_index(stem), Answers::Only(method)))
}

fn nuxt_server(stem: &str) -> Option<(&str, Answers)> {
    let stem = path::strip(stem, "routes").or(path::strip(stem, "api").map(|_| stem))?;
    let with_verb =
        stem.rsplit_once('.').and_then(|(stem, verb)| Some((stem, Method::verb(verb)?)));
    let (stem, method) = with_verb.unwrap_or((stem, Method::Any));
    Some((without_index(stem), Answers::Only(method)))
}

fn sveltekit(stem: &str) -> Option<(&str, Answers)> {
    match path::name(stem).split('@').next()? {
        "+server" | "+page.server" => Some((path::parent(stem), Answers::Exports)),
        "+page" => Some((path::parent(stem), Answers::Only(Method::Get))),
        _ => None,
    }
}

fn without_index(stem: &str) -> &str {
    if path::name(stem) == "index" { path::parent(stem) } else { stem }
}

/// Leaves out the folders that only organise files: `(group)`, and `@slot` in Next.js.
fn url(framework: &str, folders: &str) -> String {
    let is_slot = |it: &str| framework == "nextjs" && it.starts_with('@');
    let is_shown = |it: &&str| !(is_slot(it) || it.starts_with('(') && it.ends_with(')'));
    format!("/{}", folders.split('/').filter(is_shown).collect::<Vec<_>>().join("/"))
}

pub(super) fn routes(sources: &Sources<'_>, map: &mut Map) {
    let mut found = Vec::new();
    for &(framework, folders, extensions, rule) in LAYOUTS {
        let apps = sources.apps.iter().filter(|app| app.frameworks.contains(&framework));
        let roots: BTreeSet<_> =
            apps.flat_map(|app| folders.iter().map(|it| path::join(&app.dir, it))).collect();
        for root in roots {
            for file in sources.snapshot.under(&root).filter(|file| sources::is_own(file)) {
                let below = path::strip(&file.path, &root).and_then(|below| below.rsplit_once('.'));
                let stem = below.filter(|(stem, extension)| {
                    extensions.contains(extension) && !stem.ends_with(".d")
                });
                let route = stem.and_then(|(stem, _)| rule(stem));
                found.extend(route.map(|(path, answers)| {
                    (framework, file.path.as_str(), url(framework, path), answers)
                }));
            }
        }
    }
    let to_parse = found.iter().filter(|found| matches!(found.3, Answers::Exports));
    sources.preload(&to_parse.filter_map(|found| sources.find(found.1)).collect::<Vec<_>>());

    let mut pages = BTreeSet::new();
    for (framework, file, path, answers) in found {
        let mut add = |method, line, handler| {
            map.routes.push(Route {
                method,
                path: path.clone(),
                file: file.to_owned(),
                line,
                handler,
                framework,
            });
        };
        match answers {
            // Several files can make up one page.
            Answers::Only(method)
                if pages.insert((sources.project_of(file), path.clone(), method)) =>
            {
                add(method, 1, None)
            }
            Answers::Only(_) => {}
            Answers::Exports => {
                for (name, line) in
                    sources.find(file).iter().flat_map(|&file| &sources.program(file).exports)
                {
                    let method = match (framework, name.as_str()) {
                        ("sveltekit", "actions") => Some(Method::Post),
                        ("sveltekit", "fallback") => Some(Method::Any),
                        _ => Method::verb(name).filter(|verb| verb.as_str() == name),
                    };
                    method.into_iter().for_each(|method| add(method, *line, Some(name.clone())));
                }
            }
        }
    }
}
