//! The scripts of package.json, as npm, pnpm, Yarn and Bun select and run them.

use std::collections::{BTreeMap, BTreeSet};

use baba_repo::path;
use serde_json::Value;

use super::{Call, Missing};
use crate::checks::{Life, suggest};
use crate::document::has;
use crate::tree::{Tree, nearest};

/// Subcommands of pnpm, Yarn or Bun, which need no script.
const BUILT_IN: &str = "access|add|approve-builds|audit|autoclean|bin|cache|cat-file|catalog|ci|completion|config|\
    constraints|create|dedupe|dlx|doctor|env|exec|explain|fetch|global|help|i|ignored-builds|import|info|init|\
    install|install-test|it|licenses|link|list|ll|ln|login|logout|ls|node|npm|outdated|owner|pack|patch|patch-commit|\
    patch-remove|pkg|plugin|pm|policies|prune|publish|rb|rebuild|recursive|remove|repl|rm|root|search|self-update|\
    set|stage|store|tag|un|uninstall|unlink|unplug|up|update|upgrade|upgrade-interactive|version|\
    versions|view|whoami|why|workspace|workspaces|x";
/// Names that are scripts, even if a dependency's name holds the word.
const SCRIPT_NAMES: &str = "build|check|clean|coverage|dev|docs|e2e|fix|fmt|format|generate|lint|migrate|preview|\
    release|seed|start|test|typecheck|type-check|types|watch";
/// Programs whose package has another name.
#[rustfmt::skip]
const PROGRAMS: &[(&str, &str)] = &[
    ("tsc", "typescript"), ("tsgo", "@typescript/native-preview"), ("ng", "@angular/cli"), ("nest", "@nestjs/cli"),
    ("changeset", "@changesets/cli"), ("svelte-kit", "@sveltejs/kit"), ("nuxi", "nuxt"), ("rw", "@redwoodjs/core"),
    ("run-p", "npm-run-all"), ("run-s", "npm-run-all"), ("depcruise", "dependency-cruiser"), ("cz", "commitizen"),
    ("attw", "@arethetypeswrong/cli"), ("sb", "storybook"), ("vp", "vite-plus"), ("ncu", "npm-check-updates"),
];
const PLAIN_FLAGS: &str =
    "-s|--silent|--stream|--parallel|--bun|--watch|--hot|--sequential|--no-bail";

struct Package {
    name: String,
    scripts: BTreeSet<String>,
    /// The programs that its dependencies may bring.
    programs: BTreeSet<String>,
}

/// By folder. `None` for a manifest that cannot be read, of which nothing is known.
pub(super) struct Packages(BTreeMap<String, Option<Package>>);

#[derive(Default)]
struct Invocation<'c> {
    script: &'c str,
    dir: Option<&'c str>,
    filters: Vec<&'c str>,
    is_recursive: bool,
}

impl Package {
    fn parse(manifest: &Value) -> Self {
        let keys =
            |key: &str| manifest[key].as_object().into_iter().flat_map(|fields| fields.keys());
        let mut programs = BTreeSet::new();
        for name in ["dependencies", "devDependencies", "optionalDependencies", "bin"]
            .into_iter()
            .flat_map(keys)
        {
            let own = PROGRAMS.iter().filter(|row| name.starts_with(row.1)).map(|row| row.0);
            let parts = name
                .split(['@', '/'])
                .flat_map(|part| part.split('-').chain([part, part.trim_end_matches("-cli")]));
            programs.extend(own.chain(parts).map(str::to_owned));
        }
        let bodies =
            manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.values());
        let commands = bodies.filter_map(Value::as_str).flat_map(|body| body.split("&&"));
        programs.extend(commands.filter_map(|it| it.split_whitespace().next()).map(str::to_owned));
        let name = manifest["name"].as_str().unwrap_or_default().to_owned();
        Self { name, scripts: keys("scripts").cloned().collect(), programs }
    }
}

impl<'c> Invocation<'c> {
    /// `None` if the command runs no script, or has a flag whose meaning is not known.
    fn parse(words: &'c [String]) -> Option<Self> {
        let (program, mut words) = (words.first()?.as_str(), words[1..].iter().map(String::as_str));
        let (mut it, mut has_run) = (Self::default(), false);
        while let Some(word) = words.next().filter(|word| *word != "--") {
            let (flag, value) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "--if-present" => return None,
                "-w" | "--workspace-root" if program == "pnpm" => it.is_recursive = true,
                "--filter" | "-F" | "-w" | "--workspace" => {
                    it.filters.push(value.or_else(|| words.next())?)
                }
                "-C" | "--dir" | "--prefix" | "--cwd" => {
                    it.dir = Some(value.or_else(|| words.next())?)
                }
                "-r" | "--recursive" | "--workspaces" | "-ws" => it.is_recursive = true,
                _ if !it.script.is_empty() || has(flag, PLAIN_FLAGS) => {}
                "workspace" if program == "yarn" && !has_run => it.filters.push(words.next()?),
                "run" | "run-script" if !has_run => has_run = true,
                _ if word.starts_with('-') => return None,
                "test" | "t" if !has_run && program != "bun" => it.script = "test",
                _ if has_run || word == "start" => it.script = word,
                _ if program == "npm" || has(word, BUILT_IN) => return None,
                "test" | "build" if program == "bun" => return None,
                "deploy" | "server" | "setup" if program == "pnpm" => return None,
                "check" if program == "yarn" => return None,
                _ => it.script = word,
            }
            // Only npm reads its own flags after the script's name.
            if !it.script.is_empty() && program != "npm" {
                break;
            }
        }
        let is_name = |c: char| c.is_alphanumeric() || ":-_".contains(c);
        let is_named = it.script.starts_with(char::is_alphabetic) && !it.script.ends_with(':');
        (is_named && it.script.chars().all(is_name)).then_some(it)
    }
}

impl Packages {
    pub fn read(tree: &Tree<'_>) -> Self {
        let read = |file: &str| {
            Some(Package::parse(&crate::json::parse(&tree.snapshot.read(file).ok()?)?))
        };
        let manifests = tree.named(&["package.json"]).into_iter();
        Self(manifests.map(|file| (path::parent(file).to_owned(), read(file))).collect())
    }

    fn readable(&self) -> impl Iterator<Item = (&str, &Package)> {
        self.0.iter().filter_map(|(dir, package)| Some((dir.as_str(), package.as_ref()?)))
    }

    /// The folders of the packages that a filter selects. A pattern is taken to select them all.
    fn select(&self, filter: &str) -> Vec<&str> {
        let is_pattern = filter.contains(['*', '!', '^']) || filter.contains("...");
        let selects = |(dir, package): &(&str, &Package)| {
            let way = filter.trim_start_matches("./").trim_end_matches('/');
            is_pattern
                || [&*package.name, path::name(&package.name), path::name(dir)].contains(&filter)
                || way == "."
                || path::strip(dir, way).is_some()
        };
        self.readable().filter(selects).map(|(dir, _)| dir).collect()
    }

    pub fn missing(&self, tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
        let Invocation { script, dir, filters, is_recursive } = Invocation::parse(call.words)?;
        let folder = call.folder(tree, dir)?;
        if self.0.is_empty() {
            let message = format!("there is no package.json, so no `{script}` script");
            return Some(Missing::new(
                call.life_without_manifest(),
                script,
                message,
                suggest(None, "remove the command"),
            ));
        }
        tree.may_compare(self.0.len()).then_some(())?;
        let own = path::ancestors(&folder).find(|dir| self.0.contains_key(*dir));
        let is_placed = call.dir.is_some() || dir.is_some();
        // Yarn runs a script with a colon from whichever workspace has it.
        let is_global = call.words[0] == "yarn" && script.contains(':');
        let mut dirs: Vec<_> = filters.iter().flat_map(|filter| self.select(filter)).collect();
        if let (Some(filter), []) = (filters.first(), &dirs[..]) {
            let life =
                if self.0.values().all(Option::is_some) { Life::Dead } else { Life::Doubtful };
            let remedy = suggest(
                nearest(filter, self.readable().map(|(_, it)| &*it.name)),
                "remove the command",
            );
            return Some(Missing::new(
                life,
                filter,
                format!("there is no package `{filter}`"),
                remedy,
            ));
        } else if filters.is_empty() {
            let may_be_meant = |dir: &&str| {
                is_recursive || is_global || own.is_none() || !is_placed && call.may_mean(dir)
            };
            dirs.extend(
                own.into_iter().chain(self.0.keys().map(String::as_str).filter(may_be_meant)),
            );
        }

        let packages: Vec<_> =
            dirs.iter().map(|dir| self.0.get(*dir)?.as_ref()).collect::<Option<_>>()?;
        let may_be_program =
            call.words[0] != "npm" && !has(script, SCRIPT_NAMES) && !script.contains(':');
        let is_installed = || {
            self.readable().any(|(_, package)| package.programs.contains(script))
                || tree.snapshot.root().join("node_modules/.bin").join(script).exists()
        };
        let has_default =
            script == "start" && dirs.iter().any(|dir| tree.holds(&path::join(dir, "server.js")));
        if packages.iter().any(|it| it.scripts.contains(script))
            || may_be_program && is_installed()
            || has_default
        {
            return None;
        }
        let message = match dirs
            .first()
            .filter(|_| !is_recursive && (own.is_some() || !filters.is_empty()))
        {
            Some(dir) => format!("{} has no `{script}` script", path::join(dir, "package.json")),
            None => format!("no package has a `{script}` script"),
        };
        let remedy = match self.readable().find(|(_, package)| package.scripts.contains(script)) {
            Some((dir, _)) => {
                format!("Say to run it beside {}, which has it", path::join(dir, "package.json"))
            }
            None => {
                let scripts = packages.iter().flat_map(|package| &package.scripts).take(2000);
                suggest(nearest(script, scripts.map(String::as_str)), "remove the command")
            }
        };
        Some(Missing::new(Life::Dead, script, message, remedy))
    }
}
