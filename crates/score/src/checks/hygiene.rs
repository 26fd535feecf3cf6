//! Hygiene: what keeps an agent from leaking or losing things.

use baba_repo::text::line_at;

use super::Effort::{Heavy, Moderate, Slight};
use super::{Check, Fault, Outcome, mcp, root_file};
use crate::artefact::{Kind, ROOT_GUIDES};
use crate::pattern::trim;
use crate::signature;
use crate::tree::Tree;

const GITIGNORE: &str = ".gitignore";
const LICENCES: &[&str] = &["LICENSE", "LICENSE.md", "LICENSE.txt", "COPYING"];

/// Each ecosystem's manifests, and its lockfiles.
const LOCKABLE: &[(&[&str], &[&str])] = &[
    (
        &["pyproject.toml", "setup.py", "requirements.txt", "setup.cfg"],
        &["uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt"],
    ),
    (&["go.mod"], &["go.sum"]),
    (&["Cargo.toml"], &["Cargo.lock"]),
    (&["Gemfile"], &["Gemfile.lock"]),
    (&["composer.json"], &["composer.lock"]),
    (
        &["package.json"],
        &["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    ),
];

pub const CHECKS: &[Check] = &[
    Check {
        id: "HYG-01",
        title: "A .gitignore",
        points: 2,
        effort: Slight,
        needs: None,
        remediation: "List build output and local state in .gitignore.",
        run: |tree| root_file(tree, &[GITIGNORE], &[]),
    },
    Check {
        id: "HYG-02",
        title: "Git ignores .env files",
        points: 3,
        effort: Slight,
        needs: Some("HYG-01"),
        remediation: "Add the lines `.env` and `.env.*` to .gitignore.",
        run: |tree| {
            let obstacle = tree.obstacle(GITIGNORE);
            let fault = match obstacle {
                _ if ignores_env(tree) => None,
                None if !tree.has(GITIGNORE) => Some("does not exist"),
                _ => obstacle.or(Some("has no line for `.env`")),
            };
            let faults = fault.map(|fault| (GITIGNORE, fault.to_owned()));
            Outcome::unless(faults, ".gitignore has a line for `.env`.")
        },
    },
    Check {
        id: "HYG-03",
        title: "No exposed .env file",
        points: 4,
        effort: Slight,
        needs: None,
        remediation: "Ignore .env files in the root's .gitignore, and replace any credential that \
                      was committed.",
        run: |tree| {
            let exposed = if ignores_env(tree) { &[][..] } else { &tree.inventory.env_files };
            let fault = "is not covered by the root's .gitignore";
            let faults = exposed.iter().map(|path| (*path, fault.to_owned()));
            Outcome::unless(faults, "No .env file is exposed.")
        },
    },
    Check {
        id: "HYG-04",
        title: "No credential in MCP settings",
        points: 4,
        effort: Moderate,
        needs: None,
        remediation: "Revoke the credential, and refer to its replacement as `${NAME}`.",
        run: |tree| {
            let files = tree.artefacts(Kind::Mcp);
            let leaks = files.iter().filter_map(|file| leak(tree, file.path));
            Outcome::unless(leaks, format!("No known credential in {} MCP file(s).", files.len()))
        },
    },
    Check {
        id: "HYG-05",
        title: "A licence",
        points: 2,
        effort: Heavy,
        needs: None,
        remediation: "Put the project's terms in LICENSE.",
        run: has_licence,
    },
    Check {
        id: "HYG-06",
        title: "No credential in agent files",
        points: 2,
        effort: Moderate,
        needs: None,
        remediation: "Revoke the credential and delete it: these files are sent to the model.",
        run: agent_files_are_clean,
    },
    Check {
        id: "HYG-07",
        title: "A lockfile",
        points: 3,
        effort: Moderate,
        needs: None,
        remediation: "Commit the package manager's lockfile, so that every install is the same.",
        run: has_lockfile,
    },
    Check {
        id: "HYG-08",
        title: "MCP credentials come from variables",
        points: 3,
        effort: Slight,
        needs: None,
        remediation: "Keep MCP settings strict JSON, and write each credential as `${NAME}`.",
        run: mcp_uses_variables,
    },
];

fn ignores_env(tree: &Tree<'_>) -> bool {
    tree.read(GITIGNORE).lines().any(|line| {
        let optional = ['*', '*', '/'].iter();
        let rest = optional.fold(trim(line), |rest, c| rest.strip_prefix(*c).unwrap_or(rest));
        rest.starts_with(".env")
    })
}

fn leak<'a>(tree: &Tree<'_>, path: &'a str) -> Option<Fault<'a>> {
    let text = tree.read(path);
    let leak = signature::find(&text)?;
    let line = line_at(&text, leak.body.start);
    Some((path, format!("has what looks like {} on line {line}", leak.name)))
}

fn agent_files_are_clean(tree: &Tree<'_>) -> Outcome {
    let guides = ROOT_GUIDES.iter().copied().chain(["README.md"]).filter(|path| tree.has(path));
    let others = tree.inventory.artefacts.iter().filter(|file| file.kind != Kind::Mcp);
    let mut paths: Vec<_> = guides.chain(others.map(|file| file.path)).collect();
    paths.sort_unstable();
    paths.dedup();
    let leaks = paths.iter().filter_map(|path| leak(tree, path));
    Outcome::unless(leaks, format!("No known credential in {} agent file(s).", paths.len()))
}

fn has_licence(tree: &Tree<'_>) -> Outcome {
    let is_closed = |manifest: &&str| {
        let manifest = tree.json(manifest).unwrap_or_default();
        let licence = manifest["license"].as_str().unwrap_or("").trim();
        ["proprietary", "UNLICENSED"].iter().any(|closed| licence.eq_ignore_ascii_case(closed))
    };
    if tree.first_of(LICENCES).is_none()
        && let Some(manifest) = ["package.json", "composer.json"].into_iter().find(is_closed)
    {
        return Outcome::not_applicable(format!("{manifest} declares the code closed."));
    }
    root_file(tree, LICENCES, &["license", "licence", "copying", "mit-license", "unlicense"])
}

fn has_lockfile(tree: &Tree<'_>) -> Outcome {
    let present = LOCKABLE.iter().filter(|(manifests, _)| tree.first_of(manifests).is_some());
    let lockfiles: Vec<_> = present.flat_map(|(_, lockfiles)| *lockfiles).copied().collect();
    match (tree.first_of(&lockfiles), lockfiles.first()) {
        (Some(lockfile), _) => Outcome::found(&[lockfile]),
        (None, None) => Outcome::pass("No manifest in the root calls for a lockfile."),
        (None, Some(usual)) => {
            Outcome::fail(format!("The root has none of {}.", lockfiles.join(", ")), usual)
        }
    }
}

fn mcp_uses_variables(tree: &Tree<'_>) -> Outcome {
    let files = tree.artefacts(Kind::Mcp);
    if files.is_empty() {
        return Outcome::not_applicable("There is no MCP configuration.");
    }
    let faults = files.iter().filter_map(|file| {
        leak(tree, file.path).or_else(|| {
            let fault = match tree.json(file.path) {
                Ok(settings) => {
                    format!("sets `{}` without `${{NAME}}`", mcp::literal_credential(&settings)?)
                }
                Err(cause) => cause,
            };
            Some((file.path, fault))
        })
    });
    Outcome::unless(faults, "Every credential in MCP settings is a variable.")
}
