//! pyproject.toml and Pipfile, and the tools that a Python project configures.

use std::collections::BTreeSet;

use baba_repo::settings::Job;
use baba_repo::{Role, path};
use toml_edit::DocumentMut;

use super::python_requirements::{self as requirements, package_name};
use crate::folder::{Folder, toml_at, toml_entries, toml_strings, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project, quote};

pub(super) const MANIFESTS: &[&str] =
    &["pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "manage.py"];

const TOOLS: [&str; 8] = ["pytest", "tox", "ruff", "flake8", "pylint", "mypy", "pyright", "black"];

const LOCKFILES: [(&str, &str); 4] =
    [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile.lock", "pipenv")];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let lists = requirements::lists(folder);
    let setup = folder
        .find_holding(&["setup.py"], "setup(")
        .filter(|_| folder.find(&["__init__.py"]).is_none());
    let file = folder.find(&["pyproject.toml", "Pipfile"]).or(setup.clone());
    let file = file.or(lists.iter().min_by_key(|list| list.len()).cloned());
    let file = file.or_else(|| folder.find_holding(&["setup.cfg"], "[metadata]"));
    // A manage.py below a manifest belongs to that manifest's project.
    let is_orphan =
        folder.find_upwards(&["pyproject.toml", "requirements.txt", "Pipfile"]).is_none();
    let file =
        file.or_else(|| folder.find_holding(&["manage.py"], "django").filter(|_| is_orphan))?;
    let mut project = Ecosystem::Python.project(folder, &file);

    let pyproject =
        folder.find(&["pyproject.toml"]).and_then(|file| folder.toml(&file)).unwrap_or_default();
    read_pyproject(&mut project, &pyproject);
    let pipfile = folder.find(&["Pipfile"]);
    if let Some(pipfile) = pipfile.as_ref().and_then(|file| folder.toml(file)) {
        depend_on_keys(&mut project, &pipfile, "packages", &Scope::Runtime);
        depend_on_keys(&mut project, &pipfile, "dev-packages", &Scope::Dev);
        project.runtime.version =
            toml_at(&pipfile, "requires.python_version").and_then(|v| version_in(v.as_str()?));
    }
    if let Some(source) = setup.as_ref().and_then(|file| folder.text(file)) {
        requirements::read_setup_py(&mut project, &source);
    }
    if let Some(source) = folder.find(&["setup.cfg"]).and_then(|file| folder.text(&file)) {
        requirements::read_setup_cfg(&mut project, &source);
    }
    let needed_lists = requirements::read_lists(&mut project, folder, &lists);
    if folder.find_holding(&["manage.py"], "django").is_some() {
        project.depend("django", Scope::Runtime);
    }
    let pinned = folder.pinned_version(&[".python-version"], "python");
    project.runtime.version = project.runtime.version.take().or(pinned);

    // Only a uv workspace shares a lockfile with the folders below it.
    let shared_lock =
        || folder.find_upwards(&["uv.lock"]).filter(|_| pyproject.contains_key("project"));
    project.lockfile = folder.find(&LOCKFILES.map(|(name, _)| name)).or_else(shared_lock);
    let lock_name = project.lockfile.as_deref().map(path::name).unwrap_or_default();
    let by_lock = LOCKFILES.iter().find(|(name, _)| name.eq_ignore_ascii_case(lock_name));
    let by_table =
        [("tool.poetry", "poetry"), ("tool.uv", "uv"), ("tool.pdm.dev-dependencies", "pdm")];
    let by_table = by_table.iter().find(|(table, _)| toml_at(&pyproject, table).is_some());
    let fallback = if pipfile.is_some() { "pipenv" } else { "pip" };
    project.package_manager = by_lock.or(by_table).map_or(fallback, |(_, manager)| manager);

    let is_package = pyproject.contains_key("project") || setup.is_some();
    let has_plugin =
        |tool: &str| project.dependencies.keys().any(|name| name.starts_with(&format!("{tool}-")));
    let undeclared = TOOLS.iter().filter(|tool| !project.depends_on(tool) && !has_plugin(tool));
    project.undeclared_tools = undeclared.map(|tool| (*tool).to_owned()).collect();
    offer_tests(&mut project, folder, &pyproject);
    offer_checks(&mut project, folder, &pyproject);
    offer_install(&mut project, folder, &needed_lists, is_package);
    Some(project)
}

fn depend_on_keys(project: &mut Project, document: &DocumentMut, table: &str, scope: &Scope) {
    for name in
        toml_entries(toml_at(document, table)).iter().filter_map(|(key, _)| package_name(key))
    {
        project.depend(name, scope.clone());
    }
}

fn read_pyproject(project: &mut Project, document: &DocumentMut) {
    let at = |dotted| toml_at(document, dotted);
    let text = |dotted| at(dotted).and_then(|item| item.as_str());
    project.name = text("project.name").or(text("tool.poetry.name")).map(str::to_owned);
    let python = text("project.requires-python").or(text("tool.poetry.dependencies.python"));
    project.runtime.version = python.and_then(version_in);
    project.is_workspace = at("tool.uv.workspace").is_some();

    let mut default_groups: Vec<_> = toml_strings(at("tool.uv.default-groups")).collect();
    if default_groups.is_empty() {
        default_groups.push("dev");
    }
    let groups = toml_entries(at("dependency-groups"));
    for _ in 0..groups.len().min(8) {
        let members = groups.iter().filter(|(name, _)| default_groups.contains(name));
        let members = members.flat_map(|(_, list)| list.as_array().into_iter().flatten());
        let included: BTreeSet<_> = members
            .filter_map(|member| member.as_inline_table()?.get("include-group")?.as_str())
            .collect();
        default_groups.extend(included);
    }

    let mut lists = vec![
        (at("project.dependencies"), Scope::Runtime),
        (at("tool.uv.dev-dependencies"), Scope::Dev),
    ];
    for (name, list) in groups {
        let is_default =
            default_groups.contains(&name) || text("tool.uv.default-groups") == Some("all");
        lists.push((Some(list), if is_default { Scope::Dev } else { Scope::Group(name.into()) }));
    }
    let extras = toml_entries(at("project.optional-dependencies"));
    lists.extend(extras.into_iter().map(|(name, list)| (Some(list), Scope::Extra(name.into()))));
    let pdm_groups = toml_entries(at("tool.pdm.dev-dependencies"));
    lists.extend(pdm_groups.into_iter().map(|(_, list)| (Some(list), Scope::Dev)));
    for (list, scope) in lists {
        for name in toml_strings(list).filter_map(package_name) {
            project.depend(name, scope.clone());
        }
    }

    depend_on_keys(project, document, "tool.poetry.dependencies", &Scope::Runtime);
    depend_on_keys(project, document, "tool.poetry.dev-dependencies", &Scope::Dev);
    for (group, _) in toml_entries(at("tool.poetry.group")) {
        depend_on_keys(
            project,
            document,
            &format!("tool.poetry.group.{group}.dependencies"),
            &Scope::Dev,
        );
    }
}

/// The file that configures `tool`: its own, pyproject.toml, setup.cfg or tox.ini.
fn config(
    folder: &mut Folder<'_>,
    pyproject: &DocumentMut,
    tool: &str,
    own: &[&str],
) -> Option<String> {
    let in_pyproject =
        toml_at(pyproject, &format!("tool.{tool}")).and(folder.find(&["pyproject.toml"]));
    let mut in_ini = |section: String| folder.find_holding(&["setup.cfg", "tox.ini"], &section);
    let shared = in_pyproject
        .or_else(|| in_ini(format!("[{tool}]")).or_else(|| in_ini(format!("[tool:{tool}]"))));
    folder.find(own).or(shared)
}

fn offer_tests(project: &mut Project, folder: &mut Folder<'_>, pyproject: &DocumentMut) {
    let tests = folder.snapshot.under(folder.dir).filter(|file| file.role == Role::Test);
    let mut tests =
        tests.filter(|file| file.name().starts_with("test") && file.name().ends_with(".py"));
    let first_test = tests.next().map(|file| file.path.clone());
    let test_text = first_test.as_deref().and_then(|file| folder.text(file)).unwrap_or_default();

    let plugin = project.dependencies.keys().any(|name| name.starts_with("pytest"));
    let pytest =
        config(folder, pyproject, "pytest", &["pytest.ini", "conftest.py", "tests/conftest.py"]);
    let pytest = pytest.or(plugin.then(|| project.manifest.clone()));
    let pytest = pytest.or(first_test.clone().filter(|_| test_text.contains("import pytest")));
    let manage = folder
        .snapshot
        .under(folder.dir)
        .filter(|file| file.role == Role::Source && file.name() == "manage.py");
    let manage = manage
        .map(|file| file.path.clone())
        .min_by_key(String::len)
        .filter(|_| project.depends_on("django"));
    let (marker, tool, proof) = if let Some(proof) = pytest {
        ("(pytest)", "pytest".to_owned(), proof)
    } else if let Some(manage) = manage {
        // Tests are looked for below the working folder, unless another is named.
        let local = folder.local(&manage);
        let start = Some(path::parent(&local))
            .filter(|dir| !dir.is_empty())
            .map(|dir| format!(" {}", quote(&format!("{dir}/"))));
        (
            "(django-test)",
            format!("python {} test{}", quote(&local), start.unwrap_or_default()),
            manage,
        )
    } else if let Some(runner) = folder.find(&["runtests.py", "tests/runtests.py"]) {
        ("(own-runner)", format!("python {}", folder.local(&runner)), runner)
    } else if let Some(test) = first_test.filter(|_| test_text.contains("unittest")) {
        let dir = folder.local(path::parent(&test));
        let is_found_unaided =
            dir.is_empty() || folder.find(&[&format!("{dir}/__init__.py")]).is_some();
        let start =
            if is_found_unaided { String::new() } else { format!(" discover -s {}", quote(&dir)) };
        ("(unittest)", format!("python -m unittest{start}"), test)
    } else if let Some(tox) = folder.find_holding(&["tox.ini"], "[testenv]") {
        ("(tox)", "tox".to_owned(), tox)
    } else {
        return;
    };
    project.depend(marker, Scope::Dev);
    project.offer(Job::Test, project.exec(&tool), &proof);
}

fn offer_checks(project: &mut Project, folder: &mut Folder<'_>, pyproject: &DocumentMut) {
    let code = if folder.has_dir("src") { "src" } else { "." };
    let mypy = config(folder, pyproject, "mypy", &["mypy.ini", ".mypy.ini"]);
    let names_targets = ["files", "packages", "modules"].iter().any(|key| {
        let is_in_ini = |text: String| text.lines().any(|line| line.starts_with(key));
        let ini = mypy.as_ref().filter(|file| file.ends_with("mypy.ini"));
        toml_at(pyproject, &format!("tool.mypy.{key}")).is_some()
            || ini.and_then(|file| folder.text(file)).is_some_and(is_in_ini)
    });
    let mypy_run = if names_targets { "mypy".to_owned() } else { format!("mypy {code}") };
    let ruff = config(folder, pyproject, "ruff", &["ruff.toml", ".ruff.toml"]);
    let tools = [
        (Job::Lint, "ruff check .", ruff.clone()),
        (Job::Lint, "flake8", config(folder, pyproject, "flake8", &[".flake8"])),
        (
            Job::Lint,
            &format!("pylint --recursive=y {code}"),
            config(folder, pyproject, "pylint", &[".pylintrc"]),
        ),
        (Job::Typecheck, &mypy_run, mypy),
        (Job::Typecheck, "pyright", config(folder, pyproject, "pyright", &["pyrightconfig.json"])),
        (Job::Typecheck, "basedpyright", None),
        (Job::Typecheck, "ty check", None),
        (Job::Format, "black .", config(folder, pyproject, "black", &[])),
        (Job::Format, "ruff format .", ruff),
    ];
    // A tool that the project installs comes before one that it only configures.
    for must_be_listed in [true, false] {
        for (job, tool, proof) in &tools {
            let package = tool.split(' ').next().unwrap_or(tool);
            if project.depends_on(package) || !must_be_listed {
                project.offer_tool(*job, tool, package, proof.clone());
            }
        }
    }
    if let Some(tox) = folder.find_holding(&["tox.ini"], "[testenv:flake8]") {
        project.offer(Job::Lint, project.exec("tox -e flake8"), &tox);
    }
}

fn offer_install(project: &mut Project, folder: &Folder<'_>, lists: &[String], is_package: bool) {
    let scopes: BTreeSet<_> =
        TOOLS.iter().filter_map(|tool| project.dependencies.get(*tool)).collect();
    let (mut extras, mut groups) = (Vec::new(), String::new());
    for scope in scopes {
        match scope {
            Scope::Extra(name) => extras.push(name.as_str()),
            Scope::Group(name) => groups += &format!(" --group {}", quote(name)),
            Scope::Runtime | Scope::Dev => {}
        }
    }
    let run = match project.package_manager {
        "uv" => "uv sync".to_owned(),
        "pipenv" => "pipenv install --dev".to_owned(),
        "poetry" if !extras.is_empty() => "poetry install --all-extras".to_owned(),
        "poetry" | "pdm" => format!("{} install", project.package_manager),
        _ if !lists.is_empty() => {
            let flags = lists.iter().map(|list| format!(" -r {}", quote(&folder.local(list))));
            format!("pip install{}", flags.collect::<String>())
        }
        _ if !is_package => return,
        _ if extras.is_empty() => format!("pip install -e .{groups}"),
        _ => format!("pip install -e {}{groups}", quote(&format!(".[{}]", extras.join(",")))),
    };
    let list = lists.first().filter(|_| project.package_manager == "pip");
    let proof = project.lockfile.as_ref().or(list).unwrap_or(&project.manifest).clone();
    project.offer(Job::Install, run, &proof);
}
