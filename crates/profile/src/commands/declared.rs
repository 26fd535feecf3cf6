//! Commands that exist by being declared: scripts, recipes, and each ecosystem's standard ones.

use baba_repo::settings::Job;
use baba_repo::{Snapshot, path};

use super::{Candidate, Command, Context, Fit, Origin, names, quote};
use crate::{Ecosystem, Project};

const SCRIPT_DIRS: [&str; 3] = ["bin", "script", "scripts"];
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

pub(super) fn candidates(context: &Context<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (dir, projects) in &context.projects {
        let mut add = |(job, fit), ecosystem, run, source: &str, origin| {
            let command = Command { run, source: source.to_owned(), origin };
            candidates.push(Candidate {
                job,
                fit,
                dir: (*dir).to_owned(),
                ecosystem,
                is_entry_point: true,
                command,
            });
        };
        let recipes = &context.recipes[dir];
        for recipes in recipes {
            for (name, body) in &recipes.bodies {
                if let Some(task) = names::of_task(name, body) {
                    add(
                        task,
                        None,
                        format!("{} {name}", recipes.program),
                        &recipes.file,
                        Origin::Recipe,
                    );
                }
            }
        }

        let bodies = recipes.iter().flat_map(|recipes| recipes.bodies.values());
        let bodies: Vec<_> =
            bodies.chain(projects.iter().flat_map(|p| p.scripts.values())).collect();
        for file in
            SCRIPT_DIRS.iter().flat_map(|name| context.snapshot.under(&path::join(dir, name)))
        {
            let local = path::relative(dir, &file.path);
            // A script that a recipe wraps expects the recipe's environment.
            if local.matches('/').count() == 1
                && let Some((task, run)) =
                    script(context.snapshot, &file.path, &local, projects.first().copied())
                && !is_idle_stub(file.name(), task.0, projects)
                && !bodies.iter().any(|body| body.contains(&local))
            {
                add(task, None, run, &file.path, Origin::Script);
            }
        }

        for project in projects {
            let ecosystem = Some(project.ecosystem);
            for (name, body) in &project.scripts {
                // The package manager runs a script called `install` by itself.
                if let Some(task) =
                    names::of_task(name, body).filter(|(job, _)| *job != Job::Install)
                {
                    add(
                        task,
                        ecosystem,
                        run_script(project, name),
                        &project.manifest,
                        Origin::Manifest,
                    );
                }
            }
            for (job, run, source) in across_members(context, project) {
                add((job, Fit::Close), ecosystem, run, source, Origin::Manifest);
            }
            for (job, command) in &project.standard {
                add(
                    (*job, Fit::Exact),
                    ecosystem,
                    command.run.clone(),
                    &command.source,
                    Origin::Default,
                );
            }
        }
    }
    candidates
}

/// Bundler writes a `bin/` stub for every installed tool, whether or not the team uses it.
fn is_idle_stub(name: &str, job: Job, projects: &[&Project]) -> bool {
    let is_standard = |project: &&Project| {
        project.standard.get(&job).is_some_and(|command| command.run.contains(name))
    };
    matches!(name, "rspec" | "rubocop") && !projects.iter().any(is_standard)
}

fn run_script(project: &Project, name: &str) -> String {
    match project.package_manager {
        "composer" => format!("composer {name}"),
        manager => format!("{manager} run {name}"),
    }
}

/// Commands that run one script in every member of a workspace.
fn across_members<'c>(context: &'c Context<'_>, root: &Project) -> Vec<(Job, String, &'c str)> {
    if !root.is_workspace || root.ecosystem != Ecosystem::Node {
        return Vec::new();
    }
    let members = context.projects.values().flatten();
    let members: Vec<_> = members
        .filter(|p| {
            p.is_member && p.ecosystem == root.ecosystem && path::strip(&p.dir, &root.dir).is_some()
        })
        .collect();
    let across = |job: &Job| {
        let name = job.name();
        let has_it = |p: &&&&Project| {
            p.scripts.get(name).is_some_and(|body| names::of_task(name, body).is_some())
        };
        let member = members.iter().find(has_it).filter(|_| *job != Job::Install)?;
        let run = match root.package_manager {
            "pnpm" => format!("pnpm -r run {name}"),
            "npm" => format!("npm run {name} --workspaces --if-present"),
            "bun" => format!("bun run --filter '*' {name}"),
            _ => return None,
        };
        Some((*job, run, member.manifest.as_str()))
    };
    Job::ALL.iter().filter_map(across).collect()
}

/// The job of a script file, by its name.
pub(super) fn job_of_script(file: &str) -> Option<(Job, Fit)> {
    let name = path::name(file);
    let name = name.strip_suffix(".sh").or(name.strip_suffix(".bash")).unwrap_or(name);
    match name {
        "setup" | "bootstrap" => Some((Job::Install, Fit::Exact)),
        _ => names::of_task(name, ""),
    }
}

/// The job of a script file, and how to start it.
fn script(
    snapshot: &Snapshot,
    file: &str,
    local: &str,
    project: Option<&Project>,
) -> Option<((Job, Fit), String)> {
    let (job, mut fit) = job_of_script(file)?;
    let text = snapshot.read_within(file, MAX_SCRIPT_BYTES).ok()?;
    // Building an image is not building the code, and `down -v` erases the developer's own data.
    if job == Job::Build && text.contains("docker") {
        return None;
    } else if text.contains("down -v") {
        fit = Fit::Poor;
    }
    let interpreter = match text.lines().next()?.strip_prefix("#!") {
        Some(_) if snapshot.is_executable(file) => None,
        Some(line) => Some(
            line.split_whitespace().map(path::name).find(|w| *w != "env" && !w.starts_with('-'))?,
        ),
        None if file.ends_with("sh") => Some("bash"),
        None => return None,
    };
    let run = interpreter.into_iter().chain([local]).map(quote).collect::<Vec<_>>().join(" ");
    // One that calls Python tools bare expects their environment to be active.
    let is_tool = |line: &str| {
        names::of_tool(&line.split_whitespace().collect::<Vec<_>>())
            .is_some_and(|tool| tool.0 == Some(Ecosystem::Python))
    };
    let calls_tools = job != Job::Install
        && text.lines().any(|line| is_tool(line) || line.starts_with("coverage "));
    let managed = project
        .filter(|p| calls_tools && p.ecosystem == Ecosystem::Python && !text.contains("activate"));
    Some(((job, fit), managed.map_or_else(|| run.clone(), |project| project.exec(&run))))
}
