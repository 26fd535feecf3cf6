//! What git would really ignore and carry, and the secrets in it.

use baba_repo::{Role, path, rules_match, text};

use super::{Answers, mcp};
use crate::answer::{Answer, EXPOSED, FILLER, Fault, NOT_IGNORED, NOT_LOCKED, Proof};
use crate::evidence::{Evidence, quoted};
use crate::inventory::Kind;
use crate::lists;
use crate::prose::Prose;

const GITIGNORE: &str = ".gitignore";
const LICENCES: [&str; 5] = ["license", "licence", "copying", "unlicense", "mit-license"];
/// These hold one machine's values. Any other `.env.*` may be a template, or defaults to share.
const PRIVATE_ENV: &str = ".env .env.local .env.prod .env.production .env.staging";

/// Each ecosystem's manifests, the words by which they ask for a package, and its lockfiles.
#[rustfmt::skip]
const LOCKABLE: [(&str, &[&str], &str); 6] = [
    ("pyproject.toml setup.py setup.cfg Pipfile requirements.txt", &["dependenc", "install_requires", "packages]"],
     "uv.lock poetry.lock pdm.lock Pipfile.lock pylock.toml pixi.lock requirements.lock requirements.txt"),
    ("package.json", &["ependencies"], "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock"),
    ("Cargo.toml", &["dependencies", "[workspace"], "Cargo.lock"),
    ("go.mod", &["require"], "go.sum"),
    ("Gemfile", &["gem"], "Gemfile.lock"),
    ("composer.json", &["require"], "composer.lock"),
];

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let clean = |files: Vec<&str>| {
        let answer =
            Answer::holds(files.first().unwrap_or(&"."), "git carries no credential in it");
        answer.unless(|| files.iter().find_map(|file| leak(evidence, file)))
    };
    let (servers, mut others): (Vec<_>, Vec<_>) = {
        let files = evidence.inventory.files.iter();
        let of = |is_mcp| {
            files
                .clone()
                .filter(move |file| (file.kind == Kind::Mcp) == is_mcp)
                .map(|file| file.path)
        };
        (of(true).collect(), of(false).collect())
    };
    others.extend(
        evidence
            .inventory
            .hook_files
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| !servers.contains(file)),
    );
    others.extend(evidence.in_root(|name| name == "readme.md"));
    let env_files = &evidence.inventory.env_files;
    let env = Answer::holds(env_files.first().unwrap_or(&"."), "git carries no credential in it");
    vec![
        (
            "HYG-01",
            Answer::any(
                ignore_rules(evidence)
                    .map(|rules| rules.map(|_| Proof::new(GITIGNORE, "it has rules"))),
            ),
        ),
        ("HYG-02", Answer::any(ignore_rules(evidence).map(|rules| ignores_env(rules?)))),
        ("HYG-03", env.unless(|| env_files.iter().find_map(|file| exposed_env(evidence, file)))),
        ("HYG-04", clean(servers)),
        ("HYG-05", licence(evidence)),
        ("HYG-06", clean(others)),
        ("HYG-07", lockfile(evidence)),
        ("HYG-08", mcp::uses_variables(evidence)),
    ]
}

fn ignore_rules(evidence: &Evidence<'_>) -> Option<Result<Vec<String>, Fault>> {
    evidence.snapshot.get(GITIGNORE)?;
    Some(evidence.text(GITIGNORE).and_then(|text| {
        let rules = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let rules: Vec<_> = rules.map(str::to_owned).collect();
        if rules.is_empty() { Err(FILLER.at(GITIGNORE, "it has no rule")) } else { Ok(rules) }
    }))
}

fn ignores_env(mut rules: Vec<String>) -> Result<Proof, Fault> {
    // Compiling a long file's other patterns would take longer than all the checks.
    rules.retain(|rule| rule.contains("env") || !rule.contains(char::is_alphanumeric));
    match rules_match(&rules, ".env") {
        true => Ok(Proof::new(GITIGNORE, "a rule in it covers `.env`")),
        false => Err(NOT_IGNORED.at(GITIGNORE, "no rule in it covers `.env` itself")),
    }
}

pub fn leak(evidence: &Evidence<'_>, file: &str) -> Option<Fault> {
    let content = evidence.text(file).ok()?;
    let by_format = baba_score::find_leak(&content)
        .map(|leak| (leak.body.start, format!("it holds what looks like {}", leak.name)));
    // A README is not sent to the model, and is held only to the formats that the score knows.
    let by_gate = || {
        let found = (!file.eq_ignore_ascii_case("readme.md"))
            .then(|| baba_gates::secrets_in_prose(&content))?;
        found.into_iter().map(|it| (it.range.start, it.message)).min()
    };
    let (at, message) = by_format.or_else(by_gate)?;
    Some(EXPOSED.at(file, message).on_line(Some(text::line_at(&content, at))))
}

fn exposed_env(evidence: &Evidence<'_>, file: &str) -> Option<Fault> {
    leak(evidence, file).or_else(|| {
        let is_private = lists(PRIVATE_ENV, path::name(file)) && Role::of(file) == Role::Source;
        let content = evidence.text(file).ok().filter(|_| is_private)?;
        content.lines().enumerate().filter(|(_, line)| !line.starts_with('#')).find_map(
            |(index, line)| {
                let (name, value) = line.split_once('=')?;
                let message = || format!("git would carry it, and it sets {}", quoted(name));
                (mcp::names_credential(name.trim()) && mcp::is_literal(value))
                    .then(|| EXPOSED.at(file, message()).on_line(Some(index + 1)))
            },
        )
    })
}

fn licence(evidence: &Evidence<'_>) -> Answer {
    let mut files = evidence.in_root(|name| LICENCES.iter().any(|stem| name.starts_with(stem)));
    files.retain(|file| baba_profile::language_of(file).is_none());
    files.extend(evidence.snapshot.under("LICENSES").map(|file| file.path.as_str()));
    let answer = Answer::any(files.into_iter().map(|file| {
        let text = evidence.text(file)?;
        let prose = Prose::of(&text[..text.floor_char_boundary(512)]);
        match prose.filler().or((prose.telling == 0).then_some("states no terms")) {
            Some(fault) => Err(FILLER.at(file, format!("it {fault}"))),
            None => Ok(Proof::new(file, "it is a licence")),
        }
    }));
    let is_closed = |manifest: &&str| {
        let data = evidence.data(manifest).unwrap_or_default();
        lists(
            "proprietary unlicensed",
            &data["license"].as_str().unwrap_or_default().trim().to_lowercase(),
        )
    };
    match answer {
        Answer::Absent if ["package.json", "composer.json"].iter().any(is_closed) => {
            Answer::NotApplicable(None)
        }
        answer => answer,
    }
}

fn lockfile(evidence: &Evidence<'_>) -> Answer {
    let mut candidates = Vec::new();
    let mut unlocked = None;
    for (manifests, asks, lockfiles) in LOCKABLE {
        let present: Vec<_> =
            manifests.split(' ').filter(|file| evidence.snapshot.has(file)).collect();
        let needs_lock = |file: &&&str| {
            **file == "requirements.txt"
                || evidence.text(file).is_ok_and(|text| asks.iter().any(|word| text.contains(word)))
        };
        unlocked = unlocked.or(present.iter().find(needs_lock).copied());
        let lockfiles = lockfiles.split(' ').filter(|file| evidence.snapshot.get(file).is_some());
        candidates.extend(lockfiles.filter(|_| !present.is_empty()));
    }
    let Some(manifest) = unlocked else {
        let manifest = evidence.profile.main_project().map_or(".", |project| &project.manifest);
        return Answer::holds(
            manifest,
            "no manifest in the root asks for a package, so there is nothing to lock",
        );
    };
    let none = Err(NOT_LOCKED.at(manifest, "it asks for packages, and git carries no lockfile"));
    Answer::any(candidates.into_iter().map(|file| locks(evidence, file)).chain([none]))
}

fn locks(evidence: &Evidence<'_>, file: &str) -> Result<Proof, Fault> {
    const SMALL: u64 = 4 << 10;
    evidence.carried(file)?;
    let pins = match file {
        "requirements.txt" => {
            evidence.text(file)?.lines().any(|line| line.contains("==") || line.starts_with("-r"))
        }
        // Every format has a version number in it, its own or a package's.
        _ => evidence
            .snapshot
            .read_within(file, SMALL)
            .ok()
            .is_none_or(|text| text.contains(|c: char| c.is_ascii_digit())),
    };
    if pins {
        Ok(Proof::new(file, "it is a lockfile"))
    } else {
        Err(NOT_LOCKED.at(file, "it pins no version"))
    }
}
