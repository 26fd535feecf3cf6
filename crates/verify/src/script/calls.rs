//! The sensors that a script runs, through package scripts, recipes and other scripts.

use baba_profile::{job_of_task, job_of_tool, recipe_bodies};
use baba_repo::settings::Job::{self, Format, Lint, Test, Typecheck};
use baba_repo::{Snapshot, path};

use super::failure::{self, Shell};
use super::{Activity, MAX_DEPTH, SHELLS, activity, is_shell_script, lex};
use crate::lists;

/// Beyond the tools that the profile knows: how each invocation starts.
#[rustfmt::skip]
const TOOLS: [(Job, &str); 4] = [
    (Test, "dotnet test|mix test|swift test|dart test|flutter test|deno test|ctest|meson test|bazel test|bazelisk test|sbt test|\
            zig build test|cabal test|stack test|cargo llvm-cov|cargo tarpaulin|cargo insta test|cargo hack test|cargo miri test|\
            cross test|wasm-pack test|bats|nose2|django-admin test|paratest|behat|codecept run|karma|jasmine|tap|ginkgo|tsx --test|\
            xcodebuild test|react-scripts test"),
    (Lint, "ruff|shellcheck|swiftlint|ktlint|detekt|clang-tidy|cppcheck|mix credo|deno lint|dart analyze|flutter analyze|\
            golangci-lint|revive|pycodestyle|pyflakes|xo|standard|stylelint|hlint|luacheck|rector|ecs check|lefthook run"),
    (Typecheck, "tsc|tsgo|flow check|deno check|pyrefly check|pyre|steep check|mix dialyzer"),
    (Format, "gofmt|rustfmt|clang-format|dotnet format|mix format"),
];

/// These start another program, which is named somewhere in their arguments.
const LAUNCHERS: &str = "uv uvx poetry pdm pipenv pipx hatch rye pixi conda micromamba python python3 py coverage npx pnpx \
    bunx npm pnpm yarn bun c8 nyc cross-env dotenv bundle php go rustup env sudo time timeout exec command xvfb-run \
    docker docker-compose podman nix nix-shell devbox mise corepack retry xargs";
/// After one of these, a tool's name is a package to fetch.
const FETCHING: &str = "install i ci add sync get pull download remove";
const NAMING_OPTIONS: &str = "--with --group --extra --from --package --only-group";
/// These run tasks that we do not read, so a task's name is taken at its word.
const TASK_RUNNERS: &str = "make just task rake tox nox invoke inv poe hatch pdm pixi mise turbo nx lerna moon rush grunt \
    gulp mage mvn mvnw gradle gradlew sbt lein cargo npm pnpm yarn bun deno composer run-s run-p npm-run-all";
/// With one of these, a tool checks nothing, or exits 0 whatever it finds.
const DISARMING: &str = "--exit-zero --collect-only --co --version -V --help --no-run --list --listTests --list-tests \
    --issues-exit-code=0 -DskipTests -DskipTests=true -Dmaven.test.skip=true -Dmaven.test.failure.ignore=true \
    --init --print-config --showConfig --show-settings --show-files --dry-run --fix-only";
/// Of commands looked at for one script, since scripts may call each other without end.
const BUDGET: usize = 4_000;
const COST_OF_READING: usize = 20;

#[derive(Debug, Clone)]
pub struct Call {
    pub job: Job,
    /// As the outermost script has it.
    pub text: String,
    /// It is known to start a tool. If not, only its name says what it does.
    pub is_tool: bool,
    /// Why it cannot fail. It completes a sentence that starts with the text.
    pub obstacle: Option<&'static str>,
}

pub fn calls(snapshot: &Snapshot, script: &str, dir: &str, shell: Shell) -> Vec<Call> {
    Reader { snapshot, budget: BUDGET }.script(script, dir, shell, 0)
}

/// The job that a name such as `test:unit`, `ci-lint` or `run_tests.sh` promises.
pub fn job_of_name(name: &str) -> Option<Job> {
    let by_word = |word: &str| match word {
        "test" | "tests" | "runtests" | "pytest" | "spec" => Some(Test),
        "lint" | "linter" | "linters" | "linting" | "clippy" | "ruff" | "flake8" | "eslint" => {
            Some(Lint)
        }
        "typecheck" | "mypy" | "pyright" => Some(Typecheck),
        _ => None,
    };
    let is_sensor = |job: &Job| matches!(job, Test | Lint | Typecheck);
    let lower = name.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let prepares = words
        .iter()
        .any(|word| lists("install setup build prepare generate upload publish report", word));
    job_of_task(name)
        .filter(is_sensor)
        .or_else(|| words.into_iter().filter(|_| !prepares).find_map(by_word))
}

fn tool(words: &[&str]) -> Option<Job> {
    let (program, arguments) = words.split_first()?;
    let name = path::name(program);
    let mut words = vec![name.split_once('@').map_or(name, |(name, _)| name)];
    let is_cargos =
        |word: &&&str| name == "cargo" && lists("--locked --offline --frozen -q --quiet -v", word);
    words.extend(arguments.iter().filter(|word| !word.starts_with('+') && !is_cargos(word)));
    if words[0] == "node" && words.contains(&"--test") {
        return Some(Test);
    }
    let starts_with =
        |start: &str| start.split(' ').eq(words.iter().copied().take(start.split(' ').count()));
    let more =
        || TOOLS.iter().find(|(_, starts)| starts.split('|').any(starts_with)).map(|(job, _)| *job);
    match words[..] {
        // Their sessions have names, which say more.
        ["tox" | "nox", _, ..] => {
            words.iter().skip(1).find_map(|word| job_of_name(word)).or_else(|| {
                (!words
                    .iter()
                    .any(|word| word.contains("doc") || lists("--notest build release", word)))
                .then_some(Test)
            })
        }
        _ => job_of_tool(&words).or_else(more),
    }
}

struct Reader<'a> {
    snapshot: &'a Snapshot,
    budget: usize,
}

impl Reader<'_> {
    fn script(&mut self, script: &str, dir: &str, shell: Shell, depth: usize) -> Vec<Call> {
        let (commands, mut dir, mut found) = (lex::commands(script), dir.to_owned(), Vec::new());
        for (index, command) in commands.iter().enumerate() {
            let words: Vec<_> = command.words.iter().map(String::as_str).collect();
            if let ["cd" | "pushd", target] = words[..] {
                dir = path::resolve(&dir, target)
                    .filter(|it| it.is_empty() || self.snapshot.has_dir(it))
                    .unwrap_or(dir);
            }
            let is_disarmed = words.iter().any(|word| lists(DISARMING, word))
                || words.windows(2).any(|it| it == ["-x", "test"]);
            for call in self.command(&words, &dir, depth) {
                let disarmed = is_disarmed.then_some("has an option with which it cannot fail");
                let obstacle = call
                    .obstacle
                    .or(disarmed)
                    .or_else(|| failure::obstacle(script, &commands, index, shell));
                found.push(Call { text: words.join(" "), obstacle, ..call });
            }
        }
        found
    }

    fn command(&mut self, words: &[&str], dir: &str, depth: usize) -> Vec<Call> {
        let Some((first, arguments)) =
            words.split_first().filter(|_| depth <= MAX_DEPTH && self.budget > 0)
        else {
            return Vec::new();
        };
        self.budget -= 1;
        let call = |job, is_tool| Call { job, text: String::new(), is_tool, obstacle: None };
        let program = if first.starts_with('$') && first.contains("MAKE") {
            "make"
        } else {
            path::name(first)
        };
        let operands: Vec<_> =
            arguments.iter().copied().filter(|word| !word.starts_with('-')).collect();
        if let Some(job) = tool(words) {
            return vec![call(job, true)];
        }
        let inline = arguments
            .iter()
            .position(|word| lists("-c -lc -ec --run", word))
            .and_then(|at| arguments.get(at + 1));
        if let Some(code) = inline.filter(|code| code.contains(' ') && !program.starts_with("py")) {
            return self.script(code, dir, Shell::PLAIN.with(arguments.iter().copied()), depth + 1);
        }
        let read = match program {
            "npm" | "pnpm" | "yarn" | "bun" | "composer" => {
                self.package_script(program, arguments, dir, depth)
            }
            "make" | "just" => self.recipes(program, arguments, dir, depth),
            _ if lists(SHELLS, program) => {
                operands.first().and_then(|file| self.file(file, arguments, dir, depth))
            }
            _ if first.contains('/')
                && !lists(TASK_RUNNERS, program)
                && !lists(LAUNCHERS, program) =>
            {
                self.file(first, &[], dir, depth)
            }
            _ => None,
        };
        if let Some(calls) = read {
            return calls;
        }
        let is_launcher =
            lists(LAUNCHERS, program) || first.starts_with('$') || program.starts_with("python3.");
        if is_launcher && !operands.iter().take(2).any(|word| lists(FETCHING, word)) {
            let starts =
                (0..arguments.len().min(24)).filter(|at| !lists(NAMING_OPTIONS, words[*at]));
            for start in starts.filter(|at| !arguments[*at].starts_with('-')) {
                let calls = self.command(&arguments[start..], dir, depth + 1);
                if !calls.is_empty() || lists("echo printf", arguments[start]) {
                    return calls;
                }
            }
        }
        if lists(TASK_RUNNERS, program)
            && !operands
                .first()
                .is_some_and(|word| lists(FETCHING, word) && !program.starts_with("mvn"))
        {
            let builds_and_tests = |word: &str| {
                lists("mvn mvnw gradle gradlew", program) && lists("build package install", word)
            };
            let names = operands.iter().filter(|_| {
                program != "cargo"
                    || operands.first().is_some_and(|it| lists("xtask make hack", it))
            });
            let jobs = names
                .filter(|word| !word.contains(['=', '/']))
                .filter_map(|word| job_of_name(word).or(builds_and_tests(word).then_some(Test)));
            return jobs.map(|job| call(job, false)).collect();
        }
        let runs_file =
            operands.first().filter(|_| lists("node tsx ruby perl", program)).unwrap_or(first);
        let file = path::resolve(dir, runs_file)
            .filter(|file| self.snapshot.has(file) && baba_profile::language_of(file).is_some());
        file.and_then(|file| self.file(&file, &[], "", depth)).unwrap_or_default()
    }

    /// The calls in a task's body. Where it has none that we know, its name speaks for it.
    fn task(
        &mut self,
        name: &str,
        mut calls: Vec<Call>,
        body: &str,
        dir: &str,
        shell: Shell,
    ) -> Vec<Call> {
        if let Some(job) = job_of_name(name).filter(|_| calls.is_empty() && self.budget > 0) {
            let commands = lex::commands(body);
            self.budget = self.budget.saturating_sub(commands.len());
            let does_work = |at: &usize| {
                let line = commands[*at]
                    .words
                    .iter()
                    .map(|word| baba_profile::quote(word))
                    .collect::<Vec<_>>()
                    .join(" ");
                activity(self.snapshot, &line, dir) == Activity::Works
            };
            let obstacles = (0..commands.len().min(100))
                .filter(does_work)
                .map(|at| failure::obstacle(body, &commands, at, shell));
            let obstacle = obstacles.min().unwrap_or(Some("does nothing"));
            calls.push(Call { job, text: String::new(), is_tool: false, obstacle });
        }
        calls
    }

    fn missing(name: &str) -> Vec<Call> {
        let call = |job| Call {
            job,
            text: String::new(),
            is_tool: false,
            obstacle: Some("names a task that does not exist"),
        };
        job_of_name(name).map(call).into_iter().collect()
    }

    fn read(&mut self, file: &str) -> Option<String> {
        self.budget = self.budget.saturating_sub(COST_OF_READING);
        self.snapshot.read(file).ok().filter(|_| self.snapshot.has(file))
    }

    fn file(
        &mut self,
        named: &str,
        options: &[&str],
        dir: &str,
        depth: usize,
    ) -> Option<Vec<Call>> {
        let file = path::resolve(dir, named)
            .filter(|_| !named.contains('$') && !named.starts_with('/'))?;
        let Some(text) = self.read(&file) else { return Some(Self::missing(path::name(named))) };
        if !is_shell_script(&file, &text) {
            return Some(self.task(
                &file,
                Vec::new(),
                &format!("python3 {}", baba_profile::quote(&file)),
                "",
                Shell::PLAIN,
            ));
        }
        let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let shell = Shell::PLAIN.with(shebang.split(' ').chain(options.iter().copied()));
        let calls = self.script(&text, dir, shell, depth + 1);
        Some(self.task(path::name(&file), calls, &text, dir, shell))
    }

    /// `None` if it may be another package's script, or a program.
    fn package_script(
        &mut self,
        manager: &str,
        arguments: &[&str],
        dir: &str,
        depth: usize,
    ) -> Option<Vec<Call>> {
        let own = arguments.split(|word| *word == "--").next()?;
        let elsewhere = "-r --recursive -w -ws --workspace --workspaces workspace workspaces --filter -F --prefix -C --dir --cwd";
        if own.iter().any(|word| lists(elsewhere, word.split('=').next().unwrap_or(word))) {
            return None;
        }
        let mut operands = own.iter().copied().filter(|word| !word.starts_with('-'));
        let (name, is_script) = match operands.next()? {
            "run" | "run-script" => (operands.next()?, true),
            "t" | "test" => ("test", true),
            name => (name, false),
        };
        let manifest = if manager == "composer" { "composer.json" } else { "package.json" };
        let Some(text) = path::ancestors(dir).find_map(|dir| self.read(&path::join(dir, manifest)))
        else {
            return self
                .snapshot
                .files()
                .all(|file| file.name() != manifest)
                .then(|| Self::missing(name));
        };
        let data = baba_audit::parse_json(&text)?;
        let lines: Vec<_> = crate::evidence::items(&data["scripts"][name])
            .iter()
            .filter_map(|line| line.as_str())
            .collect();
        if lines.is_empty() {
            return (is_script && tool(&[name]).is_none()).then(|| Self::missing(name));
        }
        let body = lines.join(" && ").replace("@php ", "php ");
        let calls = self.script(&body, dir, Shell::PLAIN, depth + 1);
        Some(self.task(name, calls, &body, dir, Shell::PLAIN))
    }

    /// `None` if the recipes may be in a file that we do not read.
    fn recipes(
        &mut self,
        program: &str,
        arguments: &[&str],
        dir: &str,
        depth: usize,
    ) -> Option<Vec<Call>> {
        if arguments.iter().any(|word| lists("-C -f --directory --file --justfile", word)) {
            return None;
        }
        let names: &[&str] = if program == "just" {
            &["justfile", "Justfile", ".justfile"]
        } else {
            &["GNUmakefile", "Makefile", "makefile"]
        };
        let targets: Vec<_> =
            arguments.iter().filter(|word| !word.starts_with('-') && !word.contains('=')).collect();
        let missing = |name: &&&str| Self::missing(name);
        let Some(text) = names.iter().find_map(|name| self.read(&path::join(dir, name))) else {
            let is_generated = ["CMakeLists.txt", "configure", "configure.ac", "Makefile.PL"]
                .iter()
                .any(|file| self.snapshot.has(file));
            return (!is_generated).then(|| targets.iter().flat_map(missing).collect());
        };
        let bodies = recipe_bodies(&text, program == "just");
        let is_whole = program == "make" && !text.contains("include ") && !text.contains('%');
        let mut found = Vec::new();
        for target in &targets {
            let Some(recipe) = bodies.get(**target) else {
                found.extend(is_whole.then(|| missing(target))?);
                continue;
            };
            let (needs, body) = recipe.split_once('\n').unwrap_or_default();
            let (needs, inline) = needs.split_once(';').unwrap_or((needs, ""));
            let needs = needs
                .split_whitespace()
                .filter(|need| bodies.contains_key(*need))
                .map(|need| format!("{program} {need}"));
            // Each line has a shell of its own, and a leading `-` forgives its failure.
            let joined = body.replace("\\\n", " ");
            let lines =
                joined.lines().chain([inline]).map(|line| line.trim().trim_start_matches('@'));
            let lines = lines.map(|line| {
                line.strip_prefix('-').map_or(line.to_owned(), |line| format!("{line} || true"))
            });
            let lines: Vec<_> = needs.chain(lines).collect();
            let calls = lines
                .iter()
                .flat_map(|line| self.script(line, dir, Shell::PLAIN, depth + 1))
                .collect();
            found.extend(self.task(target, calls, &lines.join("\n"), dir, Shell::STRICT));
        }
        Some(found)
    }
}
