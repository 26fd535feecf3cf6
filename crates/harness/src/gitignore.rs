//! The lines that `.gitignore` lacks: `.env`, and what the stack builds or installs.

use baba_guides::Writer;
use baba_profile::{Ecosystem, Project};
use baba_repo::ledger::Mark;
use baba_repo::settings::Job;
use baba_repo::{PlanError, git, path, text};

use crate::Survey;

const FILE: &str = ".gitignore";

/// By library or package manager. A leading `/` means the project's own folder.
const OUTPUT: &[(&str, &str)] = &[
    ("cargo", "/target/"),
    ("maven", "/target/"),
    ("gradle", "/build/ .gradle/"),
    ("composer", "/vendor/"),
    ("rails", "/log/ /tmp/"),
    ("nextjs", ".next/"),
    ("nuxt", ".nuxt/ .output/"),
    ("sveltekit", ".svelte-kit/ /build/"),
    ("astro", ".astro/"),
    ("angular", ".angular/"),
    ("playwright", "test-results/ playwright-report/"),
];

fn patterns(project: &Project) -> Vec<&'static str> {
    let builds_to_dist = (project.commands.contains_key(&Job::Build)
        || project.language == "typescript")
        && !["nextjs", "nuxt", "sveltekit"].iter().any(|id| project.has(id))
        && !project.is_tooling
        && !project.is_workspace;
    let mut patterns = match project.ecosystem {
        Ecosystem::Python => vec!["__pycache__/", ".venv/", "*.egg-info/", "/dist/"],
        Ecosystem::Node if builds_to_dist => vec!["node_modules/", "/dist/"],
        Ecosystem::Node => vec!["node_modules/"],
        Ecosystem::Go => vec!["*.test"],
        _ => Vec::new(),
    };
    // An application is not built into a package.
    if project.ecosystem == Ecosystem::Python && (project.has_framework() || project.is_workspace) {
        patterns.truncate(2);
    }
    let own = OUTPUT.iter().filter(|(id, _)| project.has(id) || project.package_manager == *id);
    patterns.extend(own.flat_map(|(_, patterns)| patterns.split(' ')));
    // A Cargo workspace builds into its root.
    patterns.retain(|_| !(project.is_member && project.ecosystem == Ecosystem::Rust));
    patterns
}

pub fn plan(
    survey: &Survey<'_>,
    writer: &mut Writer<'_>,
    notes: &mut Vec<String>,
) -> Result<(), PlanError> {
    let snapshot = survey.snapshot;
    if writer.was_deleted(FILE) || writer.is_frozen {
        return Ok(());
    }
    let present = writer.plan.read(FILE).ok().flatten().unwrap_or_default();
    let has_line = |wanted: &[&str]| present.lines().any(|line| wanted.contains(&line.trim()));
    let is_committed = |path: &str| {
        (snapshot.has(path) || snapshot.has_dir(path)) && git::tracks(snapshot.root(), path)
    };

    let mut missing: Vec<String> = Vec::new();
    // A rule outside this file does not travel with the repository.
    if !baba_repo::rules_mention(&present, ".env") {
        missing.extend([".env".into(), ".env*.local".into()]);
    }
    if snapshot
        .read_bytes(FILE, baba_repo::MAX_DOCUMENT_BYTES)
        .is_ok_and(|bytes| bytes.contains(&0))
    {
        notes.push(
            "Save .gitignore as UTF-8: git cannot read UTF-16, so it ignores nothing.".into(),
        );
    }
    if is_committed(".env") {
        notes.push("Git tracks .env, which no ignore rule undoes: if it holds secrets, change them and run `git rm --cached .env`.".into());
    }
    let is_plain = |dir: &str| dir.chars().all(|c| c.is_alphanumeric() || "/._-@ ".contains(c));
    for project in survey.profile.projects.iter().filter(|project| is_plain(&project.dir)) {
        for pattern in patterns(project) {
            let name = path::join(&project.dir, &pattern.trim_matches('/').replace('*', "x"));
            let sample = if pattern.ends_with('/') { format!("{name}/x") } else { name.clone() };
            let line =
                if pattern.starts_with('/') { format!("/{name}/") } else { pattern.to_owned() };
            // What the team commits on purpose, such as a built `dist/`, stays visible.
            if !missing.contains(&line) && !snapshot.is_ignored(&sample) && !is_committed(&name) {
                missing.push(line);
            }
        }
    }

    // A line that we added once and is gone was taken out on purpose.
    let added_before = writer.ledger.get(FILE).filter(|_| !writer.force).unwrap_or_default();
    missing.retain(|line| !added_before.contains(&Mark::of(line)) && !has_line(&[line]));
    if missing.is_empty() || !writer.may_write_own(FILE) {
        return Ok(());
    }
    let lines = missing.join("\n") + "\n";
    let ends_in_blank =
        present.is_empty() || text::with_unix_newlines(present.clone()).ends_with("\n\n");
    writer.ledger.record_more(FILE, &lines);
    writer.plan.append(FILE, &if ends_in_blank { lines } else { format!("\n{lines}") })
}
