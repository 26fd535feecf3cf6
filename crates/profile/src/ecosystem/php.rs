//! composer.json.

use baba_repo::settings::Job;
use serde_json::Value;

use crate::folder::{Folder, json_entries, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project};

pub(super) const MANIFESTS: &[&str] = &["composer.json"];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Php.project(folder, &file);
    let manifest = folder.json(&file).unwrap_or_default();
    // Every new Laravel application starts with the skeleton's name.
    project.name =
        manifest["name"].as_str().filter(|name| *name != "laravel/laravel").map(str::to_owned);
    project.runtime.version = manifest["require"]["php"].as_str().and_then(version_in);
    project.lockfile = folder.find(&["composer.lock"]);
    for (key, scope) in [("require", Scope::Runtime), ("require-dev", Scope::Dev)] {
        for (name, _) in json_entries(&manifest[key]) {
            project.depend(name.to_ascii_lowercase(), scope.clone());
        }
    }
    for (name, body) in json_entries(&manifest["scripts"]) {
        let steps = body.as_array().map_or(std::slice::from_ref(body), Vec::as_slice);
        let steps: Vec<_> = steps.iter().filter_map(Value::as_str).collect();
        project.scripts.insert(name.clone(), steps.join("\n"));
    }

    project.offer(Job::Install, "composer install", &file);
    let has_runner = project.depends_on("phpunit/phpunit") || project.depends_on("pestphp/pest");
    if let Some(artisan) = folder.find(&["artisan"]).filter(|_| has_runner) {
        project.offer(Job::Test, "php artisan test", &artisan);
    }
    for (job, tool, package) in [
        (Job::Test, "pest", "pestphp/pest"),
        (Job::Test, "phpunit", "phpunit/phpunit"),
        (Job::Lint, "pint --test", "laravel/pint"),
        (Job::Lint, "phpcs", "squizlabs/php_codesniffer"),
        (Job::Lint, "php-cs-fixer fix --dry-run", "friendsofphp/php-cs-fixer"),
        (Job::Typecheck, "phpstan analyse", "phpstan/phpstan"),
        (Job::Typecheck, "phpstan analyse", "larastan/larastan"),
        (Job::Typecheck, "psalm", "vimeo/psalm"),
        (Job::Format, "pint", "laravel/pint"),
        (Job::Format, "php-cs-fixer fix", "friendsofphp/php-cs-fixer"),
    ] {
        project.offer_tool(job, tool, package, None);
    }
    Some(project)
}
