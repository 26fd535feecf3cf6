//! From the chosen tests to commands, one for each project that has some.

use std::collections::{BTreeMap, BTreeSet};

use baba_profile::{Ecosystem, Profile, Project, in_dir, quote};
use baba_repo::settings::Job;
use baba_repo::{Role, Snapshot, path};

use super::TestCommand;
use super::runner::{Invocation, TestFile};
use super::selection::Selection;
use crate::{Graph, Language};

/// Windows takes no longer line, and nobody reads one.
const MAX_COMMAND_BYTES: usize = 4000;
/// Files that no test is likely to read.
const INERT: [&str; 14] = [
    "md", "mdx", "rst", "adoc", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "pdf", "css",
    "pyc",
];

/// A project's tests.
struct Suite<'p> {
    dir: String,
    project: Option<&'p Project>,
    /// From `dir`, the team's own first.
    commands: Vec<String>,
    /// From the root.
    whole: Option<String>,
}

impl<'p> Suite<'p> {
    fn of(snapshot: &Snapshot, profile: &'p Profile, file: &str) -> Self {
        use Language as L;
        let unlisted = |is_manifest: fn(&str) -> bool, run: &str| {
            let has_manifest = |dir: &&str| {
                snapshot.under(dir).any(|f| path::parent(&f.path) == *dir && is_manifest(f.name()))
            };
            let dir = path::ancestors(path::parent(file)).find(has_manifest)?.to_owned();
            Some(Self {
                whole: Some(in_dir(&dir, run)),
                dir,
                project: None,
                commands: vec![run.into()],
            })
        };
        let language = Language::of_file(file);
        let found = match language {
            Some(L::CSharp) => unlisted(|name| name.ends_with(".csproj"), "dotnet test"),
            Some(L::Elixir) => unlisted(|name| name == "mix.exs", "mix test"),
            _ => None,
        };
        let fits = |project: &&Project| {
            let is_its_language = language.is_none_or(|language| match project.ecosystem {
                Ecosystem::Python => language == L::Python,
                Ecosystem::Ruby => language == L::Ruby,
                Ecosystem::Php => language == L::Php,
                Ecosystem::Go => language == L::Go,
                Ecosystem::Rust => language == L::Rust,
                Ecosystem::Jvm => matches!(language, L::Java | L::Kotlin | L::Scala),
                Ecosystem::Node => matches!(language, L::JavaScript | L::TypeScript | L::Tsx),
            });
            is_its_language && path::strip(file, &project.dir).is_some()
        };
        let commands = |project: &Project| {
            let known = [&project.commands, &project.standard].map(|all| all.get(&Job::Test));
            known.into_iter().flatten().map(|command| command.run.clone()).collect::<Vec<_>>()
        };
        let projects = profile.projects.iter().rev().filter(fits);
        let project = projects.filter(|p| !commands(p).is_empty()).max_by_key(|p| p.dir.len());
        let overall = profile.command(Job::Test).map(str::to_owned);
        found.unwrap_or_else(|| match project {
            Some(project) => Self {
                whole: commands(project).first().map(|run| in_dir(&project.dir, run)),
                dir: project.dir.clone(),
                project: Some(project),
                commands: commands(project),
            },
            None => Self {
                dir: String::new(),
                project: None,
                commands: overall.iter().cloned().collect(),
                whole: overall,
            },
        })
    }

    /// What `npm test` and its like stand for, as it would be typed.
    fn script(&self, snapshot: &Snapshot, command: &str) -> Option<String> {
        #[derive(serde::Deserialize)]
        struct Manifest {
            scripts: BTreeMap<String, String>,
        }
        let project = self.project.filter(|project| project.ecosystem == Ecosystem::Node)?;
        let manifest: Manifest =
            serde_json::from_str(&snapshot.read(&project.manifest).ok()?).ok()?;
        let name = command.split(' ').skip(1).find(|word| *word != "run")?;
        let words: Vec<_> = manifest.scripts.get(name)?.split(' ').collect();
        let (settings, rest) = words.split_at(words.iter().position(|word| !word.contains('='))?);
        let is_launcher = matches!(rest[0], "node" | "npx" | "bunx" | "bun" | "pnpm" | "yarn");
        let run = if is_launcher { rest.join(" ") } else { project.exec(&rest.join(" ")) };
        Some([settings, &[&run]].concat().join(" "))
    }

    fn narrowed(&self, graph: &Graph<'_>, files: &[TestFile<'_>]) -> Result<Vec<String>, String> {
        let snapshot = graph.snapshot();
        let exists = |word: &str| {
            let place = path::resolve(&self.dir, word);
            place.is_some_and(|place| {
                place.is_empty() || snapshot.has(&place) || snapshot.has_dir(&place)
            })
        };
        let own = self.commands.first().ok_or("no test command is known")?;
        let mut spelt =
            self.commands.iter().flat_map(|run| [self.script(snapshot, run), Some(run.clone())]);
        let invocation = spelt.find_map(|run| Invocation::of(&run?, exists));
        let invocation =
            invocation.ok_or_else(|| format!("`{own}` can't be told which tests to run"))?;
        let spell = |by_name| {
            let runs = invocation.narrowed(graph, &self.dir, files, by_name).into_iter();
            let runs =
                runs.map(|words| words.iter().map(|word| shell_word(word)).collect::<Vec<_>>());
            runs.map(|words| in_dir(&self.dir, &words.join(" "))).collect::<Vec<_>>()
        };
        let fits = |runs: &Vec<String>, most| runs.iter().map(String::len).sum::<usize>() <= most;
        (Some(spell(true)).filter(|runs| fits(runs, MAX_COMMAND_BYTES / 4)))
            .or_else(|| Some(spell(false)).filter(|runs| fits(runs, MAX_COMMAND_BYTES)))
            .ok_or_else(|| format!("the change reaches tests in {} files", files.len()))
    }
}

/// An assignment stays one only if its name is outside the quotes.
fn shell_word(word: &str) -> String {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    match word.split_once('=') {
        Some((name, value)) if is_name(name) => format!("{name}={}", quote(value)),
        _ => quote(word).into_owned(),
    }
}

/// `edited` are the files with a changed definition, and `opaque` those that the graph can't read.
pub(super) fn commands(
    graph: &Graph<'_>,
    profile: &Profile,
    selection: &Selection,
    edited: &BTreeSet<&str>,
    opaque: &[&str],
) -> Vec<TestCommand> {
    let suite_of = |file: &str| Suite::of(graph.snapshot(), profile, file);
    let mut chosen = BTreeMap::new();
    for (file, tests) in selection {
        let suite = suite_of(graph.path(*file));
        let path = path::strip(graph.path(*file), &suite.dir).unwrap_or_default();
        let entry =
            chosen.entry((suite.dir.clone(), suite.whole.clone())).or_insert((suite, Vec::new()));
        entry.1.push(TestFile { path, chosen: tests });
    }
    let mut whole = BTreeMap::new();
    let may_matter = |file: &&&str| {
        let name = path::name(file);
        let is_tooling = file.starts_with('.') && !name.starts_with(".env");
        let is_prose = INERT.contains(&path::extension(file)) || name.starts_with("LICENSE");
        Role::of(file) == Role::Fixture
            || !(is_tooling || is_prose || Role::of(file) == Role::Example)
    };
    for file in opaque.iter().filter(may_matter) {
        let cause = || format!("{file} changed, and the graph can't tell what reads it");
        whole.entry(suite_of(file).whole).or_insert_with(cause);
    }
    for file in edited
        .iter()
        .filter(|file| matches!(Role::of(file), Role::Source | Role::Test | Role::Fixture))
    {
        let suite = suite_of(file);
        let is_covered =
            chosen.keys().any(|(dir, run)| *run == suite.whole || path::strip(file, dir).is_some());
        if !is_covered {
            whole.entry(suite.whole).or_insert_with(|| format!("no test is known to reach {file}"));
        }
    }
    let mut commands = Vec::new();
    for (suite, files) in chosen.values() {
        match suite.narrowed(graph, files) {
            _ if whole.contains_key(&suite.whole) => {}
            Ok(runs) => commands.extend(runs.into_iter().map(|run| (Some(run), None))),
            Err(cause) => drop(whole.insert(suite.whole.clone(), cause)),
        }
    }
    commands.extend(whole.into_iter().map(|(run, cause)| (run, Some(cause))));
    commands.into_iter().map(|(run, whole_because)| TestCommand { run, whole_because }).collect()
}
