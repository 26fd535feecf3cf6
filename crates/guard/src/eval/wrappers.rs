//! Programs that run another command.

use crate::Shell;
use crate::args::{Args, Invocation, listed};
use crate::eval::Machine;
use crate::judge::Judge;
use crate::mark::UNKNOWN;

struct Wrapper {
    programs: &'static str,
    /// One of these must come first, if there are any.
    subcommands: &'static str,
    /// The flags that take a value.
    valued: &'static str,
    /// How many operands of its own come before the command.
    operands: usize,
}

const fn wrapper(
    programs: &'static str,
    subcommands: &'static str,
    valued: &'static str,
    operands: usize,
) -> Wrapper {
    Wrapper { programs, subcommands, valued, operands }
}

const PLAIN: &[Wrapper] = &[
    wrapper("sudo doas pkexec run0", "", "-u -g -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    wrapper("env cross-env", "", "-u -C -S --unset --chdir --split-string", 0),
    wrapper("timeout gtimeout", "", "-s -k --signal --kill-after", 1),
    wrapper("nice ionice", "", "-n -c --adjustment --class", 0),
    wrapper("time", "", "-f -o --format --output", 0),
    wrapper("stdbuf", "", "-i -o -e", 0),
    wrapper("exec", "", "-a", 0),
    wrapper(
        "command builtin nohup setsid busybox toybox unbuffer caffeinate chronic noglob winpty xvfb-run shx corepack",
        "",
        "",
        0,
    ),
    wrapper("strace ltrace", "", "-e -o -s -p", 0),
    wrapper("flock", "", "-w -E --timeout", 1),
    wrapper("taskset chrt chroot gosu su-exec", "", "", 1),
    wrapper("sshpass", "", "-p -f", 0),
    wrapper("wsl", "", "-d -u --distribution --user", 0),
    wrapper("dotenv", "", "-e -f -v -c", 0),
    wrapper("npx bunx pnpx uvx", "", "-p --package --from --with --python", 0),
    wrapper(
        "npm pnpm yarn bun",
        "exec dlx x",
        "-C -F -w --dir --filter --package --workspace --prefix",
        0,
    ),
    wrapper(
        "uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba",
        "run",
        "-n -p --name --with --python --project --directory --extra --group --package --env-file",
        0,
    ),
    wrapper("bundle mise asdf rbenv pyenv composer", "exec", "", 0),
    wrapper(
        "doppler op infisical railway dotenvx heroku",
        "run",
        "-a -c -p -f --app --env-file",
        0,
    ),
    wrapper("direnv aws-vault", "exec", "", 1),
];

/// What `yarn NAME` and its like may run from `node_modules/.bin`.
const PACKAGE_BINARIES: &str = "rimraf prisma cdk serverless sls sequelize sequelize-cli typeorm knex supabase drizzle-kit wrangler vercel firebase husky lefthook shx del-cli";
const CONTAINER_VALUED: &str = "-e -u -w -v -p -f -H -c -l -m -h --env --env-file --user --workdir --volume --mount --publish --name --network --net --entrypoint --file --project-name --profile --project-directory --context --host --platform --index --label --add-host --memory --cpus --link";
const SHELLS: &str = "sh bash zsh dash ash ksh mksh fish csh tcsh";

pub(super) fn run(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    match call.program {
        "xargs" | "parallel" => Some(each_line(judge, call)),
        "su" | "runuser" | "script" | "nix-shell" => {
            let args = Args::parse(call.args, "-c --command --run -s -u");
            Some(in_shell(judge, args.value("-c --command --run").unwrap_or(call.stdin), ""))
        }
        "watch" => {
            Some(in_shell(judge, &Args::leading(call.args, "-n --interval").1.join(" "), ""))
        }
        "ssh" => {
            let valued = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w";
            let command = Args::leading(Args::leading(call.args, valued).1.get(1..)?, valued).1;
            let text = if command.is_empty() { "sh".into() } else { command.join(" ") };
            Some(elsewhere(judge, Machine::Remote, |judge| {
                judge.run_text(&text, Shell::Posix, call.stdin)
            }))
        }
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" => {
            container(judge, call)
        }
        "kubectl" | "oc" => {
            let (own, command) = call.args.split_at(call.args.iter().position(|arg| arg == "--")?);
            own.iter().any(|arg| arg == "exec").then(|| {
                elsewhere(judge, Machine::Remote, |judge| judge.invoke(&command[1..], call.stdin))
            })
        }
        "pwsh" | "powershell" => {
            let at =
                call.args.iter().position(|arg| listed("-c -command", &arg.to_ascii_lowercase()));
            let text = match at.map_or(call.args, |at| &call.args[at + 1..]).join(" ") {
                text if text.is_empty() || text == "-" => call.stdin.to_owned(),
                text => text,
            };
            Some(judge.in_subshell(|judge| judge.run_text(&text, Shell::PowerShell, "")))
        }
        "cmd" => {
            let at =
                call.args.iter().position(|arg| listed("/c //c /k", &arg.to_ascii_lowercase()))?;
            Some(judge.in_subshell(|judge| judge.run_cmd(&call.args[at + 1..].join(" "))))
        }
        "yarn" | "pnpm" | "bun"
            if call.args.first().is_some_and(|name| listed(PACKAGE_BINARIES, name)) =>
        {
            Some(judge.invoke(call.args, call.stdin))
        }
        program if listed(SHELLS, program) => Some(judge.in_subshell(|judge| shell(judge, call))),
        program => {
            plain(judge, call, PLAIN.iter().find(|wrapper| listed(wrapper.programs, program))?)
        }
    }
}

fn plain(judge: &mut Judge<'_>, call: &Invocation<'_>, wrapper: &Wrapper) -> Option<String> {
    let mut words = call.args;
    if !wrapper.subcommands.is_empty() {
        words = Args::leading(words, wrapper.valued).1;
        words.split_off_first().filter(|subcommand| listed(wrapper.subcommands, subcommand))?;
    }
    let (flags, rest) = Args::leading(words, wrapper.valued);
    let mut command = rest.get(wrapper.operands..)?;
    match (call.program, command) {
        ("env", _)
            if let [flag, text, rest @ ..] = words
                && flag == "-S" =>
        {
            let split = [vec!["env".to_owned()], shlex::split(text)?, rest.to_vec()];
            return Some(judge.invoke(&split.concat(), call.stdin));
        }
        ("command", _) if flags.has("-v -V") => return Some(command.join("\n")),
        // These run in the same shell, so a `cd` lasts.
        ("command" | "builtin", _) => return Some(judge.invoke(command, call.stdin)),
        ("flock", [flag, text, ..]) if flag == "-c" => {
            return Some(in_shell(judge, text, call.stdin));
        }
        ("sudo" | "doas", []) if flags.has("-s -i") => {
            return Some(in_shell(judge, call.stdin, ""));
        }
        _ => {}
    }
    Some(judge.in_subshell(|judge| {
        judge.scope.functions.clear();
        let chdir =
            if call.program == "env" { "-C --chdir" } else { "-D --chdir --dir --directory" };
        if let Some(folder) = flags.value(chdir) {
            judge.change_folder(folder);
        }
        while let [word, rest @ ..] = command
            && (word.contains('=') || word == "--" || word == "-")
        {
            word.split_once('=').inspect(|(name, value)| judge.scope.set(name, value));
            command = rest;
        }
        let mut words = flags.value("-S --split-string").and_then(shlex::split).unwrap_or_default();
        words.extend_from_slice(command);
        // `npx rimraf@5`
        if let Some(name) = words.first_mut()
            && let Some(at) = name.rfind('@').filter(|at| *at > 0)
        {
            name.truncate(at);
        }
        judge.invoke(&words, call.stdin)
    }))
}

fn in_shell(judge: &mut Judge<'_>, text: &str, stdin: &str) -> String {
    judge.in_subshell(|judge| judge.run_text(text, Shell::Posix, stdin))
}

fn shell(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let (flags, rest) = Args::leading(call.args, "-o -O --rcfile --init-file");
    judge.scope.exits_on_error = flags.has("-e");
    match rest {
        _ if flags.has("-n --version --help") => UNKNOWN.into(),
        [text, rest @ ..] if flags.has("-c") => {
            judge.scope.set("0", rest.first().map_or(call.program, String::as_str));
            judge.scope.set_arguments(rest.get(1..).unwrap_or_default());
            judge.run_text(text, Shell::Posix, call.stdin)
        }
        [file, rest @ ..] if !flags.has("-s") => {
            judge.scope.set_arguments(rest);
            judge.run_file(file, Shell::Posix, call.stdin)
        }
        _ => judge.run_text(call.stdin, Shell::Posix, ""),
    }
}

fn elsewhere(
    judge: &mut Judge<'_>,
    machine: Machine,
    run: impl FnOnce(&mut Judge<'_>) -> String,
) -> String {
    judge.in_subshell(|judge| {
        judge.scope.machine = machine;
        judge.scope.cwd = camino::Utf8Path::new("/remote").into();
        judge.scope.other_cwd = None;
        run(judge)
    })
}

fn container(judge: &mut Judge<'_>, call: &Invocation<'_>) -> Option<String> {
    let mut words = Args::leading(call.args, CONTAINER_VALUED).1;
    let is_compose = call.program.ends_with("compose") || words.first()? == "compose";
    if listed("compose container", words.first()?) {
        words = Args::leading(&words[1..], CONTAINER_VALUED).1;
    }
    let action = words.split_off_first().filter(|action| listed("exec run", action))?;
    let (flags, rest) = Args::leading(words, CONTAINER_VALUED);
    let lasts = action == "exec" || is_compose || flags.has("-v --volume --mount");
    let command = Args::leading(rest.get(1..)?, "").1;
    Some(elsewhere(judge, if lasts { Machine::Remote } else { Machine::Throwaway }, |judge| {
        judge.invoke(command, call.stdin)
    }))
}

/// `xargs` and `parallel`.
fn each_line(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let (flags, words) = Args::leading(
        call.args,
        "-I -J -n -P -L -d -a -s -E -j --arg-file --delimiter --max-args --max-procs --jobs",
    );
    let (command, inline) =
        words.split_at(words.iter().position(|word| word == ":::").unwrap_or(words.len()));
    let input = match flags.value("-a --arg-file") {
        Some(file) => judge.read(file),
        None if inline.is_empty() => call.stdin.to_owned(),
        None => inline[1..].join("\n"),
    };
    if command.is_empty() {
        return input;
    }
    let placeholder =
        flags.value("-I -J --replace").filter(|text| !text.is_empty()).unwrap_or("{}");
    let run = |judge: &mut Judge<'_>, words: Vec<String>| match call.program {
        "parallel" => in_shell(judge, &words.join(" "), ""),
        _ => judge.in_subshell(|judge| judge.invoke(&words, "")),
    };
    if !command.iter().any(|word| word.contains(placeholder)) {
        return run(
            judge,
            command.iter().cloned().chain(input.split_whitespace().map(str::to_owned)).collect(),
        );
    }
    let size: usize = command.iter().map(String::len).sum();
    let mut printed = String::new();
    for line in input.lines() {
        if !judge.spend(size.saturating_mul(line.len() + 1)) {
            break;
        }
        printed +=
            &run(judge, command.iter().map(|word| word.replace(placeholder, line)).collect());
    }
    printed
}
