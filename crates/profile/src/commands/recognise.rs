//! Decides what job a written command does, and whether it would still work in this repository.

use baba_repo::path;
use baba_repo::settings::Job;

use super::shell::{Simple, holds_secret};
use super::{Candidate, Command, Context, Fit, Origin, declared, names};
use crate::{Ecosystem, language_of};

/// Programs that start another one, and the package manager that each one implies.
#[rustfmt::skip]
const LAUNCHERS: &[(&str, Option<&str>)] = &[
    ("uv run", Some("uv")), ("poetry run", Some("poetry")), ("pdm run", Some("pdm")), ("pipenv run", Some("pipenv")),
    ("pnpm exec", Some("pnpm")), ("uvx", None), ("npx", None), ("bunx", None), ("bundle exec", None),
    ("coverage run", None), ("python", None), ("python3", None), ("php", None), ("bash", None), ("sh", None),
];

/// Launcher and container options whose value is the next word.
const VALUED_OPTIONS: &str =
    "--extra --group --with --python --package --env-file --source -e -w -u -f -W";

/// Options that pick a part of the project, never end, or make failing tests pass.
const NARROWING_OPTIONS: &str = "-k -t -E --filterset -run -bench -fuzz -p -F --package --filter --shard --watch --ui --target \
    --doc --test --tests --lib --bin --example --grep --lf --no-run --help --version --collect-only -g --global \
    --no-default-features --manifest-path --testNamePattern -Dtest -pl --production --no-dev \
    -u --update --updateSnapshot --update-snapshots --snapshot-update";

/// What a command turned out to be.
struct Reading {
    /// `None` for a living script or recipe whose name says nothing.
    task: Option<(Job, Fit)>,
    ecosystem: Option<Ecosystem>,
    is_entry_point: bool,
}

/// `label` is the job that the surrounding text gives it, for a script with an unusual name.
pub(super) fn candidate(
    context: &Context<'_>,
    simple: &Simple,
    label: Option<Job>,
    source: &str,
    origin: Origin,
) -> Option<Candidate> {
    context.projects.get(simple.dir.as_str())?;
    let words: Vec<_> = simple.words.iter().map(String::as_str).collect();
    let reading = read(context, &simple.dir, &words)?;
    let label = label.or_else(|| names::of_label(&simple.comment)).map(|job| (job, Fit::Close));
    let (job, mut fit) = match (reading.task, label) {
        (Some((job, Fit::Poor)), Some(label)) if job == label.0 => label,
        (task, label) => task.or(label)?,
    };
    let has = |options: &[&str]| words.iter().any(|word| options.contains(word));
    let only_checks = has(&["--check", "--diff", "--dry-run", "-c", "-l"]);
    let is_variant = match job {
        Job::Format => only_checks,
        Job::Lint => has(&["--fix", "--write", "-a", "-A", "--autocorrect"]),
        Job::Install => words.iter().any(|word| word.starts_with('+')),
        // One run of several: on another toolchain, or with a profile for some special purpose.
        _ => {
            words.iter().any(|word| word.starts_with('+') || word.starts_with("-Z"))
                || has(&["--python"])
                || job == Job::Build && words.contains(&"cargo") && has(&["--profile"])
        }
    };
    // A README's options are mostly for some special purpose.
    let is_special = origin == Origin::Readme
        && job != Job::Install
        && words.iter().any(|w| w.starts_with('-') && *w != "-m");
    if is_variant || is_special {
        fit = Fit::Poor;
    }
    let command = Command { run: simple.text.clone(), source: source.to_owned(), origin };
    let Reading { ecosystem, is_entry_point, .. } = reading;
    let dir = simple.dir.clone();
    (!holds_secret(&simple.text)).then_some(Candidate {
        job,
        fit,
        dir,
        ecosystem,
        is_entry_point,
        command,
    })
}

fn read(context: &Context<'_>, dir: &str, words: &[&str]) -> Option<Reading> {
    let first = words.first();
    let words = without_launchers(context, dir, words)?;
    let (program, arguments) = words.split_first()?;
    match path::name(program) {
        "make" | "just" => read_recipe(context, dir, program, arguments),
        "npm" | "pnpm" | "yarn" | "bun" | "composer" => read_package_script(context, dir, words),
        "mvn" | "mvnw" | "gradle" | "gradlew" => read_jvm(context, dir, words),
        _ => read_tool(context, dir, words).or_else(|| {
            let file = path::resolve(dir, program).filter(|file| context.snapshot.has(file))?;
            // A guide also names source files, which nothing starts unless they have a `#!`.
            let is_script =
                || context.snapshot.read(&file).is_ok_and(|text| text.starts_with("#!"));
            if first == Some(program) && language_of(&file).is_some() && !is_script() {
                return None;
            }
            let is_known_tool = names::of_tool(&[path::name(program)]).is_some();
            let task = declared::job_of_script(&file);
            (!is_known_tool && covers_all(context, dir, Job::Test, arguments).is_some())
                .then_some(Reading { task, ecosystem: None, is_entry_point: true })
        }),
    }
}

fn without_options<'w>(mut words: &'w [&'w str]) -> &'w [&'w str] {
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        let has_value = VALUED_OPTIONS.split(' ').any(|valued| valued == *option);
        words = rest.get(usize::from(has_value)..).unwrap_or_default();
    }
    words
}

/// Whether a project in `dir` is known to use another package manager than `manager`.
fn is_wrong_manager(context: &Context<'_>, dir: &str, ecosystem: Ecosystem, manager: &str) -> bool {
    context.project(dir, ecosystem).is_none_or(|project| {
        let is_certain = project.lockfile.is_some() || project.package_manager_version.is_some();
        is_certain && project.package_manager != manager
    })
}

fn without_launchers<'w>(
    context: &Context<'_>,
    dir: &str,
    mut words: &'w [&'w str],
) -> Option<&'w [&'w str]> {
    loop {
        words = match words {
            [first, rest @ ..] if first.contains('=') || *first == "env" => rest,
            ["docker", "compose", rest @ ..] | ["docker-compose", rest @ ..] => {
                let ["run" | "exec", rest @ ..] = without_options(rest) else { return None };
                without_options(rest).get(1..)?
            }
            _ => {
                let launcher = LAUNCHERS.iter().map(|(start, manager)| (start.split(' '), manager));
                let mut launcher =
                    launcher.map(|(start, manager)| (start.clone().count(), start, manager));
                let found = launcher.find(|(length, start, _)| {
                    words.iter().copied().take(*length).eq(start.clone())
                });
                let Some((length, _, manager)) = found else { return Some(words) };
                let ecosystem =
                    if *manager == Some("pnpm") { Ecosystem::Node } else { Ecosystem::Python };
                if manager.is_some_and(|manager| is_wrong_manager(context, dir, ecosystem, manager))
                {
                    return None;
                }
                without_options(&words[length..])
            }
        };
    }
}

fn read_recipe(
    context: &Context<'_>,
    dir: &str,
    program: &str,
    arguments: &[&str],
) -> Option<Reading> {
    let [name] = arguments else { return None };
    let recipes = context.recipes.get(dir)?.iter().find(|recipes| recipes.program == program)?;
    let task = names::of_task(name, recipes.bodies.get(*name)?);
    Some(Reading { task, ecosystem: None, is_entry_point: true })
}

fn read_package_script(context: &Context<'_>, dir: &str, words: &[&str]) -> Option<Reading> {
    let (manager, arguments) = words.split_first()?;
    let ecosystem = if *manager == "composer" { Ecosystem::Php } else { Ecosystem::Node };
    let project = context
        .project(dir, ecosystem)
        .filter(|_| !is_wrong_manager(context, dir, ecosystem, manager))?;
    let (name, rest) = match arguments {
        // These are bun's own commands, not the scripts of the same name.
        ["test" | "build", ..] if *manager == "bun" => return read_tool(context, dir, words),
        ["install" | "i" | "ci", rest @ ..] => {
            let is_plain = rest.iter().all(|word| word.starts_with("--"))
                && covers_all(context, dir, Job::Install, rest).is_some();
            let task = Some((Job::Install, Fit::Exact));
            return is_plain.then_some(Reading {
                task,
                ecosystem: Some(ecosystem),
                is_entry_point: false,
            });
        }
        ["run" | "run-script", name, rest @ ..] => (name, rest),
        [name, rest @ ..] if *manager != "npm" || *name == "test" => (name, rest),
        _ => return None,
    };
    let Some(body) = project.scripts.get(*name) else {
        return read_tool(context, dir, arguments).filter(|_| *manager != "npm");
    };
    let task = names::of_task(name, body);
    let fit = covers_all(context, dir, Job::Test, rest)?;
    let task = task.map(|(job, named)| (job, named.max(fit)));
    Some(Reading { task, ecosystem: Some(ecosystem), is_entry_point: true })
}

fn read_jvm(context: &Context<'_>, dir: &str, words: &[&str]) -> Option<Reading> {
    let (program, arguments) = words.split_first()?;
    let project = context.project(dir, Ecosystem::Jvm)?;
    let is_its_tool = path::name(program).starts_with(&project.package_manager[..1]);
    let exists = !program.contains('/') || context.snapshot.has(&path::resolve(dir, program)?);
    let skips_tests = arguments.iter().any(|word| word.contains("skip") || *word == "-x");
    let job = arguments.iter().rev().find_map(|goal| names::of_jvm_goal(goal))?;
    let is_partial = arguments.iter().any(|word| narrows(word)) || skips_tests && job == Job::Test;
    let task = Some((job, Fit::Exact));
    (is_its_tool && exists && !is_partial).then_some(Reading {
        task,
        ecosystem: Some(Ecosystem::Jvm),
        is_entry_point: false,
    })
}

fn read_tool(context: &Context<'_>, dir: &str, words: &[&str]) -> Option<Reading> {
    let (program, arguments) = words.split_first()?;
    let is_installed =
        ["vendor/bin/", "node_modules/.bin/", "venv/bin/"].iter().any(|bin| program.contains(bin));
    let is_file = !is_installed && (program.contains('/') || program.ends_with(".py"));
    if is_file && !context.snapshot.has(&path::resolve(dir, program)?) {
        return None;
    }
    let mut words = vec![path::name(program)];
    words.extend(arguments.iter().filter(|word| !word.starts_with('+')));
    let (ecosystem, job, fit, length) = names::of_tool(&words)?;
    if let Some(ecosystem) = ecosystem {
        let project = context.project(dir, ecosystem)?;
        let is_manager = ecosystem == Ecosystem::Python && job == Job::Install;
        if is_manager && is_wrong_manager(context, dir, ecosystem, words[0].trim_end_matches('3')) {
            return None;
        }
        // `tox -e docs` is tox, but no test run.
        let picks_session = matches!(words[0], "tox" | "nox") && words.len() > 1;
        let is_foreign = words[0] == "bun" && !project.has("bun-test");
        let installs_nothing = matches!(words[..], [.., "pip" | "pip3", "install"]);
        if picks_session || is_foreign || installs_nothing {
            return None;
        }
    }
    let fit = fit.max(covers_all(context, dir, job, &words[length..])?);
    Some(Reading { task: Some((job, fit)), ecosystem, is_entry_point: is_file })
}

fn narrows(word: &str) -> bool {
    let option = word.split('=').next().unwrap_or(word);
    !word.ends_with("=false")
        && NARROWING_OPTIONS.split_whitespace().any(|narrowing| narrowing == option)
}

/// `None` if the arguments pick one test or package, or name a path that is gone.
fn covers_all(context: &Context<'_>, dir: &str, job: Job, arguments: &[&str]) -> Option<Fit> {
    let mut fit = Fit::Exact;
    let mut previous = "";
    for word in arguments {
        let takes_path =
            job == Job::Install || matches!(previous, "--" | "-v" | "-q" | "-x" | "-s" | "-race");
        let is_value = previous.starts_with('-') && !previous.contains('=') && !takes_path
            || matches!(previous, "--extra" | "--group" | "--with");
        previous = word;
        let is_placeholder = matches!(*word, "..." | "…");
        if narrows(word) || is_placeholder || word.contains("::") && job == Job::Test {
            return None;
        }
        if word.starts_with('-') || matches!(*word, "run" | "discover") || word.contains('*') {
            continue;
        }
        let named = word.split('[').next().unwrap_or(word).trim_end_matches("...");
        let target = path::resolve(dir, named)?;
        // `pip install name` fetches a release, even if a folder has that name.
        let is_release =
            job == Job::Install && !word.starts_with('.') && !context.snapshot.has(&target);
        if is_release && !is_value {
            return None;
        }
        let is_one_test =
            job == Job::Test && language_of(&target).is_some() && !target.contains("config");
        if is_one_test
            || !is_value && !context.snapshot.has(&target) && !context.snapshot.has_dir(&target)
        {
            return None;
        }
        if job == Job::Test && !is_value && path::relative(dir, &target).contains('/') {
            fit = Fit::Poor;
        }
    }
    Some(fit)
}
