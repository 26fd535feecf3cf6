//! go.mod.

use baba_repo::settings::Job;

use crate::folder::{Folder, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project};

pub(super) const MANIFESTS: &[&str] = &["go.mod"];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Go.project(folder, &file);
    let text = folder.text(&file).unwrap_or_default();
    let mut block = None;
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        let code = line.split("//").next().unwrap_or_default();
        let words: Vec<_> = block.into_iter().chain(code.split_whitespace()).collect();
        match words[..] {
            [verb, "("] => block = Some(verb),
            [_, ")"] => block = None,
            ["module", name] => project.name = Some(name.trim_matches('"').to_owned()),
            ["go", version] => project.runtime.version = version_in(version),
            ["require", module, _] => project.depend(without_major(module), Scope::Runtime),
            _ => {}
        }
    }
    if project.name.is_none() || block.is_some() {
        let cause =
            if block.is_some() { "a `(` is never closed" } else { "it has no `module` line" };
        folder.broken(&file, None, cause);
    }
    project.lockfile = folder.find(&["go.sum"]);
    project.depend("(toolchain)", Scope::Dev);

    let linter = folder.find_upwards(&[
        ".golangci.yml",
        ".golangci.yaml",
        ".golangci.toml",
        ".golangci.json",
    ]);
    if let Some(config) = linter {
        project.offer(Job::Lint, "golangci-lint run", &config);
    }
    for (job, run) in [
        (Job::Install, "go mod download"),
        (Job::Build, "go build ./..."),
        (Job::Test, "go test ./..."),
        (Job::Lint, "go vet ./..."),
        (Job::Format, "go fmt ./..."),
    ] {
        project.offer(job, run, &file);
    }
    Some(project)
}

fn without_major(module: &str) -> &str {
    let split = module.rsplit_once("/v").filter(|(_, major)| major.parse::<u32>().is_ok());
    split.map_or(module, |(base, _)| base)
}
