//! package.json.

use baba_repo::settings::Job;
use baba_repo::{Role, path};
use serde_json::Value;

use crate::folder::{Folder, json_entries, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project, language_of};

pub(super) const MANIFESTS: &[&str] = &["package.json"];

const RUNNERS: [&str; 3] = ["vitest", "jest", "mocha"];

/// Each lockfile, and the package manager that writes it.
pub const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Node.project(folder, &file);
    let manifest = folder.json(&file).unwrap_or_default();
    for (key, scope) in [
        ("dependencies", Scope::Runtime),
        ("peerDependencies", Scope::Dev),
        ("devDependencies", Scope::Dev),
    ] {
        for (name, range) in json_entries(&manifest[key]) {
            let major = range.as_str().and_then(|range| {
                range.trim_start_matches(['^', '~']).split('.').next()?.parse().ok()
            });
            project.majors.extend(major.map(|major| (name.clone(), major)));
            project.depend(name, scope.clone());
        }
    }
    let scripts = json_entries(&manifest["scripts"]);
    project.scripts =
        scripts.filter_map(|(k, v)| Some((k.clone(), v.as_str()?.to_owned()))).collect();
    project.is_workspace = !manifest["workspaces"].is_null()
        || folder.find_holding(&["pnpm-workspace.yaml"], "packages:").is_some();
    // Such a file only steers the module loader to a subfolder of a package.
    let is_stub =
        project.dependencies.is_empty() && project.scripts.is_empty() && !project.is_workspace;
    if is_stub && !folder.dir.is_empty() && manifest["version"].is_null() {
        return None;
    }

    project.name = manifest["name"].as_str().map(str::to_owned);
    let is_typescript =
        |file: &str| language_of(file) == Some("typescript") && !file.contains(".d.");
    let mut sources = folder.snapshot.under(folder.dir).filter(|file| file.role == Role::Source);
    if folder.find(&["tsconfig.json"]).is_some() || sources.any(|file| is_typescript(&file.path)) {
        project.language = "typescript";
    }
    read_package_manager(&mut project, folder, &manifest);
    if project.package_manager == "bun" {
        project.runtime.name = "Bun";
    } else {
        let pinned = folder.pinned_version(&[".nvmrc", ".node-version"], "nodejs");
        project.runtime.version =
            pinned.or_else(|| version_in(manifest["engines"]["node"].as_str()?));
    }
    offer_tools(&mut project, folder);
    Some(project)
}

fn read_package_manager(project: &mut Project, folder: &mut Folder<'_>, manifest: &Value) {
    let known = |name: &str| LOCKFILES.iter().map(|(_, manager)| *manager).find(|m| *m == name);
    let declared_in = |manifest: &Value| {
        let (name, version) = manifest["packageManager"].as_str()?.split_once('@')?;
        Some((known(name)?, version_in(version)))
    };
    let nearest_lock = folder.find_upwards(&LOCKFILES.map(|(name, _)| name));
    let declared = declared_in(manifest).or_else(|| {
        let own_lock = nearest_lock.as_ref().is_some_and(|lock| path::parent(lock) == folder.dir);
        let mut above =
            path::ancestors(folder.dir).skip(1).map(|dir| path::join(dir, "package.json"));
        let outer = above.find(|file| !own_lock && folder.snapshot.has(file))?;
        declared_in(&folder.json(&outer)?)
    });
    let by_lock = nearest_lock.as_deref().and_then(|lock| {
        LOCKFILES
            .iter()
            .find(|(name, _)| path::name(lock).eq_ignore_ascii_case(name))
            .map(|row| row.1)
    });
    let by_config = || {
        let configs =
            [("pnpm-workspace.yaml", "pnpm"), ("bunfig.toml", "bun"), (".yarnrc.yml", "yarn")];
        configs
            .into_iter()
            .find(|(name, _)| folder.find_upwards(&[name]).is_some())
            .map(|row| row.1)
    };
    let manager = declared.as_ref().map(|(name, _)| *name).or(by_lock).or_else(by_config);
    project.package_manager = manager.unwrap_or("npm");
    project.package_manager_version = declared.and_then(|(_, version)| version);
    let own_locks = LOCKFILES.iter().filter(|(_, manager)| *manager == project.package_manager);
    project.lockfile = folder.find_upwards(&own_locks.map(|(name, _)| *name).collect::<Vec<_>>());
}

fn offer_tools(project: &mut Project, folder: &mut Folder<'_>) {
    let manifest = project.manifest.clone();
    let proof = project.lockfile.clone().unwrap_or_else(|| manifest.clone());
    let install = match project.package_manager {
        "npm" if project.lockfile.is_some() => "npm ci".to_owned(),
        manager => format!("{manager} install"),
    };
    project.offer(Job::Install, install, &proof);

    let test_script = project.scripts.get("test").cloned().unwrap_or_default();
    let tests = folder.snapshot.under(folder.dir).filter(|file| file.role == Role::Test);
    let mut tests =
        tests.filter(|file| file.name().contains(".test.") || file.name().contains(".spec."));
    let first_test = tests.next().map(|file| file.path.clone());
    let test_text = first_test.as_deref().and_then(|file| folder.text(file)).unwrap_or_default();
    // A workspace's root may be what installs the runner.
    for runner in
        RUNNERS.iter().filter(|runner| test_script.split(' ').any(|word| word == **runner))
    {
        project.depend(*runner, Scope::Dev);
    }
    let has_runner = RUNNERS.iter().any(|name| project.depends_on(name));
    let is_bun_default =
        project.package_manager == "bun" && !has_runner && !test_text.contains(" from ");
    for (marker, command, module, is_default) in [
        ("(bun-test)", "bun test", "bun:test", is_bun_default),
        ("(node-test)", "node --test", "node:test", false),
    ] {
        let proof = first_test.as_ref().filter(|_| test_text.contains(module) || is_default);
        if proof.is_some() || test_script.contains(command) {
            project.depend(marker, Scope::Dev);
            project.offer(Job::Test, command, proof.unwrap_or(&manifest));
        }
    }

    // An installed tool with nothing to run, or no configuration, would only fail.
    let config =
        |stems: &[&str]| folder.find_by(|name| stems.iter().any(|stem| name.starts_with(stem)));
    for (job, tool, package, proof) in [
        (Job::Test, "vitest run", "vitest", first_test.clone()),
        (Job::Test, "jest", "jest", first_test.clone()),
        (Job::Test, "mocha", "mocha", config(&[".mocharc"]).or(first_test)),
        (Job::Test, "playwright test", "@playwright/test", config(&["playwright.config."])),
        (Job::Test, "cypress run", "cypress", config(&["cypress.config."])),
        (Job::Lint, "biome check .", "@biomejs/biome", Some(manifest.clone())),
        (Job::Lint, "eslint .", "eslint", config(&["eslint.config.", ".eslintrc"])),
        (Job::Lint, "oxlint", "oxlint", Some(manifest.clone())),
        (Job::Typecheck, "svelte-check", "svelte-check", Some(manifest.clone())),
        (Job::Typecheck, "vue-tsc --noEmit", "vue-tsc", checkable_tsconfig(folder)),
        (Job::Typecheck, "tsc --noEmit", "typescript", checkable_tsconfig(folder)),
        (Job::Format, "biome format --write .", "@biomejs/biome", Some(manifest.clone())),
        (
            Job::Format,
            "prettier --write .",
            "prettier",
            config(&[".prettierrc", "prettier.config."]),
        ),
    ] {
        if proof.is_some() && project.depends_on(package) {
            project.offer_tool(job, tool, package, proof);
        }
    }
}

/// With project references, `tsc --noEmit` checks nothing and passes.
fn checkable_tsconfig(folder: &Folder<'_>) -> Option<String> {
    let is_plain = |text: String| !text.contains("\"references\"");
    folder.find(&["tsconfig.json"]).filter(|file| folder.snapshot.read(file).is_ok_and(is_plain))
}
