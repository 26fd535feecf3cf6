//! ARCHITECTURE.md. It names files but no lines, so that ordinary edits leave it as it is.

mod layout;

use std::collections::{BTreeMap, BTreeSet};

use baba_repo::{path, secret};

use crate::Facts;
use crate::instructions::summary;
use crate::markdown::{code, code_list};

pub const FILE: &str = "ARCHITECTURE.md";

/// A section with more entries is summarised by folder.
const MAX_LISTED: usize = 150;
const MAX_GROUPS: usize = 40;
const EXAMPLES_PER_GROUP: usize = 8;

pub fn render(facts: Facts<'_>) -> String {
    let Facts { map, profile, .. } = facts;
    let mut text = format!("# Architecture\n\n{}\n\n", summary(facts, usize::MAX));
    text += "`baba fix` keeps these lists in step with the code, and leaves your own notes as they are.\n";
    let mut section = |title: &str, body: String| {
        if !body.is_empty() {
            text += &format!("\n## {title}\n\n{body}");
        }
    };
    if profile.projects.iter().filter(|project| !project.is_tooling).count() > 1 {
        section("Projects", projects(facts));
    }
    section("Layout", layout::render(facts));
    section("Routes", routes(facts));
    section(
        "Models",
        by_place(map.models.iter().map(|model| (model.file.as_str(), model.name.clone()))),
    );
    section(
        "Controllers",
        by_place(map.controllers.iter().map(|c| (c.file.as_str(), c.name.clone()))),
    );
    secret::mask(&text).into_owned()
}

fn projects(facts: Facts<'_>) -> String {
    let mut projects: Vec<_> =
        facts.profile.projects.iter().filter(|project| !project.is_tooling).collect();
    projects.sort_by_key(|project| (project.manifest.matches('/').count(), &project.manifest));
    let mut list = String::new();
    for project in projects.iter().take(MAX_GROUPS) {
        let libraries = project.libraries.iter().map(|library| library.title);
        let runtime = project.runtime.to_string();
        let stack: Vec<_> = [runtime.as_str()].into_iter().chain(libraries).collect();
        list += &format!("- {}: {}\n", code(&project.manifest), stack.join(", "));
        let commands =
            project.commands.iter().filter(|_| !project.is_member || project.has_framework());
        let commands: Vec<_> = commands
            .map(|(job, command)| format!("{} {}", job.name(), code(&command.run)))
            .collect();
        if !commands.is_empty() {
            list += &format!(
                "  - In {}: {}\n",
                code(&format!("./{}", project.dir)),
                commands.join(", ")
            );
        }
    }
    if projects.len() > MAX_GROUPS {
        list += "- `baba detect` lists the rest.\n";
    }
    list
}

fn routes(facts: Facts<'_>) -> String {
    let routes = &facts.map.routes;
    let mut by_file = BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new();
    for route in routes {
        by_file
            .entry(&route.file)
            .or_default()
            .entry(&route.path)
            .or_default()
            .insert(route.method.to_string());
    }
    if by_file.values().map(BTreeMap::len).sum::<usize>() > MAX_LISTED {
        return summarised(
            routes.iter().map(|route| (route.file.as_str(), route_family(&route.path))).collect(),
            MAX_LISTED,
        );
    }
    let mut list = String::new();
    for (file, paths) in by_file {
        list += &format!("- {}\n", code(file));
        for (path, methods) in paths {
            list += &format!("  - {}: {}\n", code(path), Vec::from_iter(methods).join(", "));
        }
    }
    list
}

/// A path up to its first segment that says something: `/api/v1/users/{id}` gives `/api/v1/users`.
fn route_family(route: &str) -> String {
    let is_filler = |segment: &str| {
        matches!(segment, "" | "api" | "…")
            || segment.trim_start_matches('v').parse::<u32>().is_ok()
    };
    let length = route.split('/').take_while(|segment| is_filler(segment)).count() + 1;
    route.split('/').take(length).collect::<Vec<_>>().join("/")
}

fn by_place<'m>(entries: impl Iterator<Item = (&'m str, String)>) -> String {
    let entries: Vec<_> = entries.collect();
    let files: BTreeSet<_> = entries.iter().map(|(file, _)| file).collect();
    if entries.len() > MAX_LISTED {
        return summarised(entries, EXAMPLES_PER_GROUP);
    }
    // With a file for each name, as in Rails, the folder says as much in far fewer words.
    let is_one_per_file = files.len() > MAX_GROUPS / 2 && files.len() * 10 > entries.len() * 9;
    let place =
        |file: &str| if is_one_per_file { folder(path::parent(file)) } else { file.to_owned() };
    let groups = group(&entries, place);
    groups
        .iter()
        .map(|(place, names)| format!("- {}: {}\n", code(place), code_list(names)))
        .collect()
}

fn folder(dir: &str) -> String {
    if dir.is_empty() { "./".to_owned() } else { format!("{dir}/") }
}

fn group<'e>(
    entries: &'e [(&str, String)],
    place: impl Fn(&str) -> String,
) -> BTreeMap<String, BTreeSet<&'e str>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, name) in entries {
        groups.entry(place(file)).or_default().insert(name.as_str());
    }
    groups
}

/// One line a folder, going up the tree until the lines are few.
fn summarised(entries: Vec<(&str, String)>, most_names: usize) -> String {
    let at_depth = |depth: usize| {
        group(&entries, |file| {
            folder(&path::parent(file).split('/').take(depth).collect::<Vec<_>>().join("/"))
        })
    };
    let groups = (1..10)
        .rev()
        .map(at_depth)
        .find(|groups| groups.len() <= MAX_GROUPS)
        .unwrap_or_else(|| at_depth(1));
    let shown = (most_names / groups.len().max(1)).max(EXAMPLES_PER_GROUP);
    let mut list = String::from("Summarised by folder; `baba detect --json` has every one.\n\n");
    for (dir, names) in groups {
        let more = if names.len() > shown { " and more" } else { "" };
        list += &format!("- {}: {}{more}\n", code(&dir), code_list(names.iter().take(shown)));
    }
    list
}
