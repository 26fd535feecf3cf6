//! One manifest and the code that it describes.

use std::collections::BTreeMap;

use baba_repo::settings::Job;

use crate::{Command, Commands, Ecosystem, Kind, Library, Origin};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Runtime {
    pub name: &'static str,
    /// As the project states it: a pin such as `3.12`, or a floor such as `3.9+`.
    pub version: Option<String>,
}

impl std::fmt::Display for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{} {version}", self.name),
            None => f.write_str(self.name),
        }
    }
}

/// When a dependency is installed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Runtime,
    Dev,
    /// Only on request, by the name of a dependency group.
    Group(String),
    /// Only on request, by the name of an extra or feature.
    Extra(String),
}

#[derive(Debug, Clone)]
pub struct Project {
    /// `""` at the root.
    pub dir: String,
    pub manifest: String,
    pub ecosystem: Ecosystem,
    pub name: Option<String>,
    pub language: &'static str,
    pub runtime: Runtime,
    pub package_manager: &'static str,
    /// As the manifest pins it.
    pub package_manager_version: Option<String>,
    pub lockfile: Option<String>,
    pub libraries: Vec<&'static Library>,
    /// The best command for each job, to be run from `dir`.
    pub commands: Commands,
    /// What the manifest and its tools provide, whatever the team prefers.
    pub standard: Commands,
    /// A workspace further up builds and tests it.
    pub is_member: bool,
    /// It only brings tools, as a package.json beside Django often does.
    pub is_tooling: bool,
    /// The usual Python tools that its manifest does not install.
    pub undeclared_tools: Vec<String>,
    pub is_workspace: bool,
    pub(crate) dependencies: BTreeMap<String, Scope>,
    /// The major version that the manifest asks for, where it says.
    pub majors: BTreeMap<String, u32>,
    /// Named scripts of the manifest, with their bodies.
    pub(crate) scripts: BTreeMap<String, String>,
}

impl Project {
    pub fn has(&self, library: &str) -> bool {
        self.libraries.iter().any(|found| found.id == library)
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.libraries.iter().any(|found| found.kind == kind)
    }

    pub fn has_framework(&self) -> bool {
        self.libraries.iter().any(|library| library.kind.is_framework())
    }

    /// How to start an installed tool from `dir`: `uv run pytest`, `pnpm exec vitest`.
    pub fn exec(&self, tool: &str) -> String {
        let program = tool.split(' ').next().unwrap_or(tool);
        let prefix = match (self.package_manager, self.dependencies.get(program)) {
            ("uv", Some(Scope::Extra(extra))) => {
                &format!("uv run --extra {} ", crate::quote(extra))
            }
            ("uv", Some(Scope::Group(group))) => {
                &format!("uv run --group {} ", crate::quote(group))
            }
            ("uv", _) if self.undeclared_tools.iter().any(|tool| tool == program) => {
                &format!("uv run --with {program} ")
            }
            ("uv", _) => "uv run ",
            ("poetry", _) => "poetry run ",
            ("pdm", _) => "pdm run ",
            ("pipenv", _) => "pipenv run ",
            // Unlike `pytest`, this finds the project's modules without installing them.
            ("pip", _) if program == "pytest" => "python -m ",
            ("npm", _) => "npx ",
            ("pnpm", _) => "pnpm exec ",
            ("yarn", _) => "yarn ",
            ("bun", _) => "bunx ",
            ("bundler", _) => "bundle exec ",
            ("composer", _) => "vendor/bin/",
            _ => "",
        };
        format!("{prefix}{tool}")
    }

    /// Keeps the widest scope of a name that is listed twice.
    pub(crate) fn depend(&mut self, name: impl Into<String>, scope: Scope) {
        let known = self.dependencies.entry(name.into()).or_insert_with(|| scope.clone());
        // Of several extras, the one for tests is what a contributor wants.
        let rank = |scope: &Scope| match scope {
            Scope::Runtime => 0,
            Scope::Dev => 1,
            Scope::Group(name) | Scope::Extra(name) => 2 + u8::from(!name.starts_with("test")),
        };
        if rank(&scope) < rank(known) {
            *known = scope;
        }
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.contains_key(name)
    }

    /// Notes a standard command, unless the job has one. Readers offer the best first.
    pub(crate) fn offer(&mut self, job: Job, run: impl Into<String>, source: &str) {
        let command = Command { run: run.into(), source: source.into(), origin: Origin::Default };
        self.standard.entry(job).or_insert(command);
    }

    /// Offers an installed tool if the folder configures it or the manifest lists `package`.
    pub(crate) fn offer_tool(
        &mut self,
        job: Job,
        tool: &str,
        package: &str,
        config: Option<String>,
    ) {
        if let Some(source) =
            config.or_else(|| self.depends_on(package).then(|| self.manifest.clone()))
        {
            self.offer(job, self.exec(tool), &source);
        }
    }
}
