//! Names and places whose content can be made again.

use camino::Utf8Path;

use super::below;
use crate::Place;
use crate::pattern::any_wildcard;

/// Only tools write to these, so there is no need to ask git.
const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .next .nuxt .turbo .parcel-cache .svelte-kit .vite .angular .eslintcache .nyc_output .sass-cache .dart_tool .hypothesis .ipynb_checkpoints *.egg-info *.pyc *.pyo *.tsbuildinfo .DS_Store Thumbs.db";
/// Usually output, but a project may keep tracked files under such a name.
const OUTPUT: &str = "target dist build _build out .out .output obj coverage .coverage .coverage.* htmlcov lcov.info coverage.xml .venv venv .cache cache .gradle .terraform .eggs .build .expo .docusaurus .serverless .wrangler .vercel .astro .zig-cache zig-out cdk.out _site storybook-static playwright-report test-results bower_components Pods DerivedData CMakeFiles CMakeCache.txt tmp temp .tmp logs log generated nohup.out a.out *.log *.log.* *.tmp *.temp *.bak *.orig *.rej *.swp *.swo *~ *.o *.obj *.class *.pid *.sock *.prof *.profraw *.gcda *.gcno *.snap.new package-lock.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb Cargo.lock poetry.lock uv.lock composer.lock Gemfile.lock";
/// Output only where there is nothing to look at.
const PERHAPS_OUTPUT: &str =
    "vendor bin deps output artifacts reports .yarn .pnpm-store .idea *.tgz *.zip *.tar.gz *.whl";
const HOME_CACHES: &[&str] = &[
    ".cache",
    ".npm",
    ".pnpm-store",
    ".yarn/cache",
    ".bun/install/cache",
    ".cargo/registry",
    ".cargo/git",
    ".gradle/caches",
    ".m2/repository",
    ".nuget/packages",
    "go/pkg/mod",
    "Library/Caches",
    "Library/Developer/Xcode/DerivedData",
    "AppData/Local/Temp",
];
const SYSTEM_CACHES: &[&str] = &["/var/lib/apt/lists", "/var/cache"];
const TEMP: &[&str] =
    &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/dev/shm"];

pub(super) fn is_cache(name: &str) -> bool {
    any_wildcard(CACHES, name)
}

pub(super) fn is_output(name: &str) -> bool {
    let is_variant = !name.contains('.') && any_wildcard("build-* dist-* cmake-build-*", name);
    is_variant || is_cache(name) || any_wildcard(OUTPUT, name)
}

/// Whether a relative path is, or is inside, something that is usually output.
pub(super) fn in_output(path: &str) -> bool {
    // `src/cache` and `lib/build` are source.
    let mut above_source =
        path.split('/').take_while(|name| !matches!(*name, "src" | "lib" | "internal"));
    let name = baba_repo::path::name(path);
    above_source.any(is_output)
        || path.split('/').any(is_cache)
        || name.contains('.') && is_output(name)
}

/// Whether a relative path is a local database whose rows somebody may want.
pub(super) fn is_database(path: &str) -> bool {
    any_wildcard("*.db *.sqlite *.sqlite3 *.duckdb", path)
        && !in_output(path)
        && !path
            .split(['/', '.', '_', '-'])
            .any(|word| any_wildcard("test tests tmp temp cache scratch", word))
}

pub(super) fn may_be_output(path: &str) -> bool {
    in_output(path)
        || path.split('/').next().is_some_and(|first| any_wildcard(PERHAPS_OUTPUT, first))
}

/// For a path outside the repository: whether it is in a cache or a temporary folder.
pub(super) fn is_scratch(path: &Utf8Path, place: &Place) -> bool {
    let home = place.home.as_ref().map(|home| home.dir.as_path());
    let in_cache = home.is_some_and(|home| {
        HOME_CACHES.iter().any(|cache| below(path, &home.join(cache)).is_some())
    });
    if in_cache || SYSTEM_CACHES.iter().any(|cache| path.starts_with(cache)) {
        return true;
    }
    let real_temp = dunce::canonicalize(&place.temp)
        .ok()
        .and_then(|temp| camino::Utf8PathBuf::try_from(temp).ok());
    let mut folders =
        TEMP.iter().map(Utf8Path::new).chain([place.temp.as_path()]).chain(real_temp.as_deref());
    // A repository or a home that lives in a temporary folder makes its neighbours permanent.
    folders.any(|temp| {
        let first = |path| below(path, temp).and_then(|rest| rest.split('/').next());
        first(path).is_some_and(|name| {
            !name.is_empty()
                && [Some(place.root.as_path()), home]
                    .into_iter()
                    .flatten()
                    .all(|kept| first(kept) != Some(name))
        })
    })
}
