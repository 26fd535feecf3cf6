//! Finds the projects of a repository and puts the main one first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use baba_repo::{Finding, Role, Snapshot, path};
use rayon::prelude::*;

use crate::folder::Folder;
use crate::{Ecosystem, Kind, Project, language_of, library};

pub(crate) fn projects(snapshot: &Snapshot, findings: &mut Vec<Finding>) -> Vec<Project> {
    let manifests = snapshot.files().filter(|file| file.role == Role::Source);
    let places: BTreeSet<_> = manifests
        .filter_map(|file| Ecosystem::of_manifest(&file.path))
        // Hidden folders hold tools' own manifests, and `{{name}}` folders are templates.
        .filter(|(dir, _)| !dir.split('/').any(|name| name.starts_with(['.', '_', '{'])))
        .collect();

    let read = |(dir, ecosystem): (&str, Ecosystem)| {
        let mut folder = Folder::new(snapshot, dir);
        let project = ecosystem.read(&mut folder).map(|mut project| {
            project.libraries = library::used_by(&project, &mut folder);
            project
        });
        (project, folder.findings)
    };
    let results: Vec<_> = places.into_par_iter().map(read).collect();
    let mut projects = Vec::new();
    for (project, mut found) in results {
        projects.extend(project);
        findings.append(&mut found);
    }

    mark_members(&mut projects);
    rank(snapshot, projects)
}

fn mark_members(projects: &mut [Project]) {
    let workspaces = projects.iter().filter(|project| project.is_workspace);
    let workspaces: HashMap<_, _> =
        workspaces.map(|p| ((p.dir.clone(), p.ecosystem), p.runtime.clone())).collect();
    for project in projects {
        let mut above = path::ancestors(&project.dir).skip(1);
        let workspace = above.find_map(|dir| workspaces.get(&(dir.to_owned(), project.ecosystem)));
        let has_own_lock =
            project.lockfile.as_ref().is_some_and(|f| path::parent(f) == project.dir);
        if let Some(runtime) = workspace.filter(|_| !has_own_lock) {
            project.is_member = true;
            project.runtime.version = project.runtime.version.take().or(runtime.version.clone());
        }
    }
}

/// Servers before the rest, then by the amount of code. A workspace counts its members' code.
fn rank(snapshot: &Snapshot, mut projects: Vec<Project>) -> Vec<Project> {
    let index: HashMap<_, _> =
        projects.iter().enumerate().map(|(i, p)| ((p.dir.as_str(), p.ecosystem), i)).collect();
    let mut sizes = vec![0usize; projects.len()];
    let ecosystems: HashSet<_> = projects.iter().map(|project| project.ecosystem).collect();
    // A tool's own configuration is not the product's code.
    let is_code = |name: &str| !name.starts_with('.') && !name.contains(".config.");
    for file in snapshot.files().filter(|file| file.role == Role::Source && is_code(file.name())) {
        let ecosystem = match path::extension(&file.path) {
            "vue" | "svelte" | "astro" => Some(Ecosystem::Node),
            _ => language_of(&file.path).and_then(Ecosystem::of_language),
        };
        let Some(ecosystem) = ecosystem.filter(|found| ecosystems.contains(found)) else {
            continue;
        };
        for dir in path::ancestors(path::parent(&file.path)) {
            if let Some(&owner) = index.get(&(dir, ecosystem)) {
                sizes[owner] += 1;
                if !projects[owner].is_member {
                    break;
                }
            }
        }
    }

    let total: usize = sizes.iter().sum();
    let serves = |p: &Project| p.has_kind(Kind::Monolith) || p.has_kind(Kind::Server);
    let servers: HashSet<_> =
        projects.iter().filter(|p| serves(p)).map(|p| p.dir.clone()).collect();
    for (project, size) in projects.iter_mut().zip(&sizes) {
        let is_asset_pipeline =
            project.ecosystem == Ecosystem::Node && servers.contains(&project.dir);
        let is_small =
            if project.ecosystem == Ecosystem::Node { size * 5 < total } else { *size == 0 };
        project.is_tooling =
            total > 0 && !project.has_framework() && (is_small || is_asset_pipeline);
    }

    let members = projects.iter().filter(|project| project.is_member && serves(project));
    let serving_workspaces: HashSet<_> = members
        .flat_map(|p| path::ancestors(&p.dir).map(|dir| (dir.to_owned(), p.ecosystem)))
        .collect();
    let mut ranked: Vec<_> = projects.into_iter().zip(sizes).collect();
    ranked.sort_by_key(|(project, size)| {
        // A small server in a corner does not define a large repository.
        let has_server = serves(project)
            || serving_workspaces.contains(&(project.dir.clone(), project.ecosystem));
        let leads = has_server && (project.dir.is_empty() || size * 10 >= total);
        (project.is_member, project.is_tooling, !leads, Reverse(*size))
    });
    ranked.into_iter().map(|(project, _)| project).collect()
}
