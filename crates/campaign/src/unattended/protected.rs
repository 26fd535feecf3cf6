//! The work that only a person may choose. A doubtful task counts, since `--task` is cheap.

use std::sync::LazyLock;

use baba_board::Task;
use baba_repo::path;
use regex::RegexSet;

const CI: &str = "CI";
const PUBLISHING: &str = "publishing";
const DEPENDENCIES: &str = "dependency updates";
const REMOTE: &str = "remote work";

/// In English, with the commonest words of Portuguese, Spanish, French and German.
#[rustfmt::skip]
const WORDS: [(&str, &str); 14] = [
    ("marked so", r"\[protected\]|\bprotected[- ]scope\b"),
    (CI, r"\bci\b|\bcicd\b|continuous (integration|delivery|deployment)|integra\w+ cont[ií]nua"),
    (CI, r"github[- ]actions?\b|github workflow|\.github/workflows|jenkins|circleci|buildkite|azure pipelines|\btravis\b"),
    (PUBLISHING, r"^\W*(\[\w+\]\W*)*(publish|publicar|publier|deploy)\b|\bveröffentlich"),
    (PUBLISHING, r"\bpubli(sh|car|er)\w*\b.{0,40}\b(npm|pypi|crates?|packages?|pacotes?|paquetes?|registry|releases?|versions?|images?|gems?|store|docs|site)\b"),
    (PUBLISHING, r"\b(npm|cargo|poetry|uv|gem|docker|twine) (publish|push|upload)\b|\b(cut|tag|ship|make|prepare|create|do)\b.{0,12}\brelease\b($|[^ -]| (for|of|to|and|v?\d))"),
    (PUBLISHING, r"\brelease (version )?v?\d|\brelease (it |this )?(to|on) |\bbump\b.{0,12}\bversion"),
    (DEPENDENCIES, r"\b(updat|upgrad|bump|downgrad|refresh|atualiz|actualiz|aktualisier|mettre à jour)\w*\b.{0,30}\b(dependenc(y|ies)|depend[eê]ncias?|dépendances?|deps|lock ?files?|abhängigkeit\w*)\b"),
    (DEPENDENCIES, r"\b(dependenc(y|ies)|deps|abhängigkeit\w*) (updat|upgrad|bump|aktualisier)|dependabot|\brenovate\b"),
    (DEPENDENCIES, r"\b(bump|upgrade|downgrade)\b.{1,40}\b(to|from) v?\d|\bupdate\b.{1,40}\b(to|from) (v\d|\d+\.\d|version \d)"),
    (DEPENDENCIES, r"\b(npm|pnpm|yarn|cargo|bundle|poetry|composer) (update|upgrade|audit fix)\b"),
    (REMOTE, r"\b(git|force)[- ]push|\bpush\w*\b.{0,20}\bto (origin|upstream|github|gitlab|main|master|the remote|remote)\b|\b(ssh|scp|rsync) (in|into|to|\S+@)"),
    (REMOTE, r"\bdeploy\w*\b.{0,30}\b(to|on|in|em|en) \w|\b(on|to|against|em|en) (the )?(prod|production|staging|produção|producción)\b"),
    (REMOTE, r"\bremote (server|host|machine|execution|run|runner|work)s?\b|\b(terraform|kubectl|pulumi|helm) (apply|up|install|upgrade|destroy)\b"),
];

static PATTERNS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(WORDS.map(|(_, pattern)| pattern)).expect("tests use it"));

const CI_PLACES: &str = ".github/workflows .github/actions .gitea/workflows .forgejo/workflows \
                         .circleci .buildkite .woodpecker .ci";
const CI_FILES: &str = ".gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml jenkinsfile \
                        azure-pipelines.yml bitbucket-pipelines.yml appveyor.yml cloudbuild.yaml";
const PUBLISHING_FILES: &str = ".goreleaser.yml .goreleaser.yaml .releaserc .releaserc.json \
                                release-please-config.json release-plz.toml .pypirc .npmrc";
const DEPENDENCY_FILES: &str = "cargo.lock package-lock.json npm-shrinkwrap.json pnpm-lock.yaml \
    yarn.lock bun.lock bun.lockb deno.lock uv.lock poetry.lock pdm.lock pipfile.lock go.sum \
    gemfile.lock composer.lock mix.lock pubspec.lock packages.lock.json gradle.lockfile flake.lock \
    dependabot.yml renovate.json .gitmodules";

pub(super) fn of_task(task: &Task) -> Option<&'static str> {
    let texts = [&task.description].into_iter().chain(&task.acceptance_criteria);
    let mut by_words = texts.filter_map(|text| {
        // That the checks must pass is no work on them.
        let text = text.to_lowercase().replace("ci passes", "").replace("ci is green", "");
        PATTERNS.matches(&text).into_iter().next().map(|at| WORDS[at].0)
    });
    by_words.next().or_else(|| task.files.iter().find_map(|file| of_file(file)))
}

pub(super) fn of_file(file: &str) -> Option<&'static str> {
    let file = file.trim_start_matches("./").replace('\\', "/").to_lowercase();
    let is_one_of = |names: &str| names.split_whitespace().any(|name| name == path::name(&file));
    let is_below = |place| path::strip(&file, place).is_some();
    if CI_PLACES.split_whitespace().any(is_below) || is_one_of(CI_FILES) {
        Some(CI)
    } else if is_one_of(PUBLISHING_FILES) {
        Some(PUBLISHING)
    } else {
        is_one_of(DEPENDENCY_FILES).then_some(DEPENDENCIES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_protected_work_from_its_look_alikes() {
        for (description, scope) in [
            ("Speed up CI", Some(CI)),
            ("Cache builds in GitHub Actions", Some(CI)),
            ("[P1] Publish 2.0", Some(PUBLISHING)),
            ("Build and publish the package to PyPI", Some(PUBLISHING)),
            ("Cut a release", Some(PUBLISHING)),
            ("Release v1.4.0", Some(PUBLISHING)),
            ("Update all dependencies", Some(DEPENDENCIES)),
            ("Atualizar as dependências", Some(DEPENDENCIES)),
            ("Bump lodash from 4.17.20 to 4.17.21", Some(DEPENDENCIES)),
            ("Run the migration on production", Some(REMOTE)),
            ("Push the branch to origin", Some(REMOTE)),
            ("Release the lock when the request fails", None),
            ("Let authors publish a draft post", None),
            ("Update the timeout to 30 seconds", None),
            ("Fix the approval workflow for invoices", None),
            ("Push the item onto the queue", None),
            ("Make release notes easier to read", None),
            ("Specify the precision of prices", None),
        ] {
            let task = Task { description: description.into(), ..Task::default() };
            assert_eq!(of_task(&task), scope, "{description}");
        }
    }
}
