//! Gemfile, read line by line and never run.

use baba_repo::settings::Job;

use crate::folder::{Folder, quoted, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project};

pub(super) const MANIFESTS: &[&str] = &["Gemfile"];

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Ruby.project(folder, &file);
    project.lockfile = folder.find(&["Gemfile.lock"]);
    project.runtime.version = folder.pinned_version(&[".ruby-version"], "ruby");
    read_gems(&mut project, &folder.text(&file).unwrap_or_default());
    if let Some(spec) = folder.find_by(|name| name.ends_with(".gemspec")) {
        project.name = folder.local(&spec).strip_suffix(".gemspec").map(str::to_owned);
        read_gems(&mut project, &folder.text(&spec).unwrap_or_default());
    } else if let Some(application) = folder.find(&["config/application.rb"]) {
        let text = folder.text(&application).unwrap_or_default();
        project.name =
            text.lines().find_map(|line| Some(line.strip_prefix("module ")?.trim().to_owned()));
    }

    let has_gem = |stem: &str| project.dependencies.keys().any(|name| name.starts_with(stem));
    let (has_rspec, has_rubocop) = (has_gem("rspec"), has_gem("rubocop"));
    project.offer(Job::Install, "bundle install", &file);
    if has_rspec && (folder.has_dir("spec") || !folder.has_dir("test")) {
        project.offer(Job::Test, "bundle exec rspec", &file);
    } else if folder.has_dir("test") {
        project.depend("(minitest)", Scope::Dev);
        if let Some(rails) = folder.find(&["bin/rails"]) {
            project.offer(Job::Test, "bin/rails test", &rails);
        } else if project.depends_on("rails") {
            project.offer(Job::Test, "bundle exec rails test", &file);
        } else if let Some(rakefile) = folder.find_holding(&["Rakefile"], "TestTask") {
            project.offer(Job::Test, "bundle exec rake test", &rakefile);
        }
    }
    project.offer_tool(Job::Lint, "standardrb", "standard", None);
    project.offer_tool(Job::Format, "standardrb --fix", "standard", None);
    if has_rubocop {
        let proof = folder.find(&[".rubocop.yml"]).unwrap_or(file);
        project.offer(Job::Lint, "bundle exec rubocop", &proof);
        project.offer(Job::Format, "bundle exec rubocop -a", &proof);
    }
    project.offer_tool(Job::Typecheck, "srb tc", "sorbet", None);
    Some(project)
}

fn read_gems(project: &mut Project, source: &str) {
    let is_for_development = |line: &str| {
        line.contains("group")
            && !line.contains("production")
            && (line.contains("test") || line.contains("development"))
    };
    // For each open block, whether it is a development group.
    let mut blocks = Vec::new();
    for line in source.lines().map(|line| line.split('#').next().unwrap_or_default().trim()) {
        let call = line.split([' ', '(']).next().unwrap_or_default();
        let first = quoted(line).next();
        match (call.rsplit('.').next().unwrap_or(call), first) {
            ("gem" | "add_dependency" | "add_runtime_dependency", Some(name)) => {
                let is_dev = blocks.last() == Some(&true) || is_for_development(line);
                project.depend(name, if is_dev { Scope::Dev } else { Scope::Runtime });
            }
            ("add_development_dependency", Some(name)) => project.depend(name, Scope::Dev),
            ("ruby", Some(version)) if project.runtime.version.is_none() => {
                project.runtime.version = version_in(version);
            }
            ("end", _) => drop(blocks.pop()),
            (call, _)
                if line.ends_with(" do")
                    || line.ends_with('|')
                    || matches!(call, "if" | "unless") =>
            {
                blocks.push(blocks.last() == Some(&true) || is_for_development(line));
            }
            _ => {}
        }
    }
}
