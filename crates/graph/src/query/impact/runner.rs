//! How each test runner is told which tests to run.

use std::collections::{BTreeMap, BTreeSet};

use baba_repo::path;

use super::selection::Chosen;
use crate::{Graph, SymbolId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Runner {
    Pytest,
    /// Django's too: both take dotted names.
    Unittest,
    /// Those that take files, which is as fine as titles built at run time allow.
    Files,
    Jest,
    Vitest,
    /// Those that take `FILE:LINE`.
    Lines,
    Rake,
    Go,
    Cargo,
    Phpunit,
    Maven,
    Gradle,
    Dotnet,
}

/// A program's name, a later word that it needs, and what it is.
const RUNNERS: &[(&str, &str, Runner)] = &[
    ("pytest", "", Runner::Pytest),
    ("manage.py", "test", Runner::Unittest),
    ("django-admin", "test", Runner::Unittest),
    ("unittest", "", Runner::Unittest),
    ("jest", "", Runner::Jest),
    ("jest.js", "", Runner::Jest),
    ("vitest", "", Runner::Vitest),
    ("mocha", "", Runner::Files),
    ("ava", "", Runner::Files),
    ("playwright", "test", Runner::Files),
    ("node", "--test", Runner::Files),
    ("tsx", "--test", Runner::Files),
    ("bun", "test", Runner::Files),
    ("rspec", "", Runner::Lines),
    ("rails", "test", Runner::Lines),
    ("mix", "test", Runner::Lines),
    ("rake", "test", Runner::Rake),
    ("go", "test", Runner::Go),
    ("cargo", "test", Runner::Cargo),
    ("phpunit", "", Runner::Phpunit),
    ("artisan", "test", Runner::Files),
    ("pest", "", Runner::Files),
    ("mvn", "", Runner::Maven),
    ("mvnw", "", Runner::Maven),
    ("gradle", "test", Runner::Gradle),
    ("gradlew", "test", Runner::Gradle),
    ("dotnet", "test", Runner::Dotnet),
];

/// Flags whose value is a path that chooses no tests.
const TAKES_PATH: &str = "-c -r -I -f --config --configuration --require --import --loader --cov \
    --rootdir --rootDir --root --ignore --file --manifest-path --bootstrap --project --settings";
/// Flags that choose tests, or can't hold for a part of them, and whether a value follows.
#[rustfmt::skip]
const DROPPED: &[(&str, bool)] = &[
    ("--watch", false), ("--watchAll", false), ("--coverage", false), ("--recursive", false),
    ("--cov-fail-under", true), ("--workspace", false), ("--all", false), ("--all-targets", false),
    ("--exclude", true), ("--package", true), ("--lib", false), ("--tests", false),
];

pub(super) struct TestFile<'a> {
    /// From the project's folder.
    pub path: &'a str,
    pub chosen: &'a Chosen,
}

/// A test command, without whatever chose its tests.
pub(super) struct Invocation {
    runner: Runner,
    words: Vec<String>,
}

impl Invocation {
    /// `None` for a script, a pipeline or an unknown runner.
    pub fn of(command: &str, exists: impl Fn(&str) -> bool) -> Option<Self> {
        let is_simple = !command.contains(['&', '|', ';', '<', '>', '$', '`', '\n']);
        let mut words = shlex::split(command).filter(|_| is_simple)?;
        let (end, runner) = words.iter().enumerate().rev().find_map(|(at, word)| {
            RUNNERS.iter().filter(|(name, ..)| path::name(word) == *name).find_map(
                |(_, verb, runner)| {
                    let further =
                        words[at..].iter().position(|word| verb.is_empty() || word == verb)?;
                    Some((at + further + 1, *runner))
                },
            )
        })?;
        let mut rest = words.split_off(end).into_iter();
        while let Some(word) = rest.next() {
            let flag = word.split('=').next().unwrap_or_default();
            let is_choice = word.contains('*') || word.ends_with("...") || exists(&word);
            let takes_value = match DROPPED.iter().find(|(name, _)| *name == flag) {
                Some((_, takes_value)) => *takes_value && flag == word,
                None if runner == Runner::Cargo && word == "--" => break,
                None if runner == Runner::Cargo && word == "-p" => true,
                None if runner == Runner::Vitest && matches!(flag, "run" | "watch") => false,
                // Its start folder is no package, so dotted names would not be found.
                None if word == "discover" => return None,
                None if is_choice && !word.starts_with('-') => false,
                None => {
                    let has_path = TAKES_PATH.split(' ').any(|name| name == word);
                    words.extend([word].into_iter().chain(has_path.then(|| rest.next()).flatten()));
                    false
                }
            };
            if takes_value {
                rest.next();
            }
        }
        if runner == Runner::Vitest {
            words.insert(end, "run".into());
        }
        Some(Self { runner, words })
    }

    /// The words of each command. Unless `by_name`, whole files or packages are named.
    pub fn narrowed(
        &self,
        graph: &Graph<'_>,
        dir: &str,
        files: &[TestFile<'_>],
        by_name: bool,
    ) -> Vec<Vec<String>> {
        let argument =
            |path: &str| if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
        let paths = || files.iter().map(|file| argument(file.path)).collect::<Vec<_>>();
        let each = |file_of: &dyn Fn(&str) -> String, test_of: &dyn Fn(SymbolId) -> String| {
            let names = |file: &TestFile<'_>| match by_name && !file.chosen.is_whole {
                true => {
                    file.chosen.tests.iter().map(|id| file_of(file.path) + &test_of(*id)).collect()
                }
                false => vec![file_of(file.path)],
            };
            files.iter().flat_map(names).collect::<Vec<_>>()
        };
        let tests = || files.iter().flat_map(|file| &file.chosen.tests).copied();
        let class = |id: SymbolId| {
            let outermost = graph.ancestry(id).filter(|id| graph.symbol(*id).kind.is_type()).last();
            &graph.symbol(outermost.unwrap_or(id.file.module())).name
        };
        let classes = || tests().map(class).cloned().collect::<BTreeSet<_>>().into_iter();
        let joined =
            |names: &mut dyn Iterator<Item = String>, by| names.collect::<Vec<_>>().join(by);
        let arguments = match self.runner {
            Runner::Pytest => {
                each(&argument, &|id| format!("::{}", graph.qualified_name(id).replace('.', "::")))
            }
            Runner::Unittest => {
                let script = self.words.iter().find(|word| word.ends_with("manage.py"));
                let top = script.map_or("", |script| path::parent(script.trim_start_matches("./")));
                let module = |file: &str| {
                    path::strip(file, top).unwrap_or(file).trim_end_matches(".py").replace('/', ".")
                };
                each(&module, &|id| format!(".{}", graph.qualified_name(id)))
            }
            Runner::Lines => each(&argument, &|id| format!(":{}", graph.symbol(id).line)),
            Runner::Files | Runner::Vitest => paths(),
            Runner::Jest => [vec!["--runTestsByPath".into()], paths()].concat(),
            Runner::Rake => match &paths()[..] {
                [only] => vec![format!("TEST={only}")],
                several => vec![format!("TEST={{{}}}", several.join(","))],
            },
            Runner::Go => {
                let package = |file: &TestFile<'_>| format!("./{}", path::parent(file.path));
                let mut arguments =
                    Vec::from_iter(files.iter().map(package).collect::<BTreeSet<_>>());
                // A suite's methods are subtests of a function that is not known here.
                if by_name && tests().all(|id| graph.symbol(id).owner.is_none()) {
                    let names = joined(&mut tests().map(|id| graph.symbol(id).name.clone()), "|");
                    arguments.extend(["-run".into(), format!("^({names})$")]);
                }
                arguments
            }
            Runner::Cargo => return self.cargo(graph, dir, files, by_name),
            Runner::Phpunit => vec!["--filter".into(), joined(&mut classes(), "|")],
            Runner::Maven => vec![
                format!("-Dtest={}", joined(&mut classes(), ",")),
                "-Dsurefire.failIfNoSpecifiedTests=false".into(),
            ],
            Runner::Gradle => classes().flat_map(|name| ["--tests".into(), name]).collect(),
            Runner::Dotnet => {
                let mut filters = classes().map(|name| format!("FullyQualifiedName~{name}"));
                vec!["--filter".into(), joined(&mut filters, "|")]
            }
        };
        vec![[self.words.clone(), arguments].concat()]
    }

    /// One for each package.
    fn cargo(
        &self,
        graph: &Graph<'_>,
        dir: &str,
        files: &[TestFile<'_>],
        by_name: bool,
    ) -> Vec<Vec<String>> {
        let has = |file: &str| graph.snapshot().has(&path::join(dir, file));
        let mut packages = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
        for file in files {
            let mut folders = path::ancestors(path::parent(file.path));
            let package =
                folders.find(|folder| has(&path::join(folder, "Cargo.toml"))).unwrap_or("");
            let has = |file: &str| has(&path::join(package, file));
            let inside: Vec<_> =
                path::strip(file.path, package).unwrap_or_default().split('/').collect();
            let target = match inside[..] {
                ["tests", name] => format!("--test={}", name.trim_end_matches(".rs")),
                ["tests", name, ..] if has(&format!("tests/{name}/main.rs")) => {
                    format!("--test={name}")
                }
                ["src", name, ..] if name != "bin" && has("src/lib.rs") && !has("src/main.rs") => {
                    "--lib".into()
                }
                _ => "--tests".into(),
            };
            let (targets, names) = packages.entry(package).or_default();
            targets.insert(target);
            names.extend(file.chosen.tests.iter().map(|id| graph.symbol(*id).name.clone()));
        }
        let command =
            |(package, (targets, names)): (&str, (BTreeSet<String>, BTreeSet<String>))| {
                let mut words = self.words.clone();
                words.extend(
                    (!package.is_empty()).then(|| format!("--manifest-path={package}/Cargo.toml")),
                );
                words.extend(targets);
                words.extend(["--".into()].into_iter().chain(names).filter(|_| by_name));
                words
            };
        packages.into_iter().map(command).collect()
    }
}
