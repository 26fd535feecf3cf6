//! Cargo.toml.

use baba_repo::settings::Job;

use crate::folder::{Folder, toml_at, toml_entries, toml_strings, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project};

pub(super) const MANIFESTS: &[&str] = &["Cargo.toml"];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Rust.project(folder, &file);
    let manifest = folder.toml(&file).unwrap_or_default();
    let at = |dotted| toml_at(&manifest, dotted);
    let text = |dotted| at(dotted).and_then(|item| item.as_str());
    project.name = text("package.name").map(str::to_owned);
    let floor = text("package.rust-version").or(text("workspace.package.rust-version"));
    project.runtime.version = floor.and_then(version_in).map(|version| version + "+");
    project.is_workspace = at("workspace").is_some();
    project.lockfile = folder.find_upwards(&["Cargo.lock"]);
    project.depend("(toolchain)", Scope::Dev);

    // A workspace's table also lists what only tests use, so it counts only for its features.
    for (table, scope) in [("dependencies", Scope::Runtime), ("workspace.dependencies", Scope::Dev)]
    {
        for (key, dependency) in toml_entries(at(table)) {
            let name = dependency.get("package").and_then(|item| item.as_str()).unwrap_or(key);
            let is_optional =
                dependency.get("optional").and_then(|item| item.as_bool()) == Some(true);
            project
                .depend(name, if is_optional { Scope::Extra(key.into()) } else { scope.clone() });
            for feature in toml_strings(dependency.get("features")).filter(|_| !is_optional) {
                project.depend(format!("{name}/{feature}"), Scope::Runtime);
            }
        }
    }

    // With a package at the root, cargo leaves the other members out unless told.
    let has_members = toml_strings(at("workspace.members")).next().is_some();
    let (packages, all) = if has_members { (" --workspace", " --all") } else { ("", "") };
    // Such a crate's tests are behind the feature, and a plain run would skip them and pass.
    let features = if at("features.full").is_some() { " --features full" } else { "" };
    let clippy = folder.find(&["clippy.toml", ".clippy.toml"]).unwrap_or_else(|| file.clone());
    project.offer(Job::Build, format!("cargo build{packages}{features}"), &file);
    project.offer(Job::Test, format!("cargo test{packages}{features}"), &file);
    project.offer(Job::Lint, format!("cargo clippy{packages}{features} --all-targets"), &clippy);
    project.offer(Job::Typecheck, format!("cargo check{packages}{features}"), &file);
    project.offer(Job::Format, format!("cargo fmt{all}"), &file);
    Some(project)
}
