//! Every `baba` line of the docs and the help must parse. Those that need nothing else are run.

use clap::Command;

use super::pages;
use crate::project::Project;

/// A line with one of these needs a model, a server, a history or a name of the reader's own.
const NEEDS_MORE: [&str; 10] = [
    " run ",
    " eval ",
    "--model",
    "--agent",
    "--github",
    "--gitea",
    "--http",
    "--red-green",
    "NAME",
    "ID",
];

fn shop() -> Project {
    let project = Project::with(&[
        ("pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1\"\n"),
        ("src/cart.py", "class Cart:\n    def total(self):\n        return 0\n"),
        ("app.py", "from src.cart import Cart\n\nprint(Cart().total())\n"),
        ("AGENTS.md", "# Shop\n\nPrices are in cents.\n"),
        ("CLAUDE.md", "@AGENTS.md\n"),
        ("dump.sql", "CREATE TABLE users (id int);\n"),
        ("TODO.md", "- [ ] Add a refund\n"),
        ("package.json", "{}\n"),
    ]);
    project.commit();
    project.add_task(&["Add tax", "--id", "T-k3x9qa", "--gate", "true"]);
    project
}

/// From `baba` on, without the variables before it, a redirection, a pipe or a comment.
fn words(line: &str) -> Option<Vec<String>> {
    let all = shlex::split(line)?.into_iter().skip_while(|word| word.contains('='));
    let own: Vec<_> = all.take_while(|word| ![">", "|", "&&"].contains(&word.as_str())).collect();
    (own.first()? == "baba").then_some(own)
}

/// Gives the faults, and how many were run.
fn try_out<'a>(lines: impl Iterator<Item = &'a str>) -> (Vec<String>, usize) {
    let (project, mut faults, mut count) = (std::cell::LazyCell::new(shop), Vec::new(), 0);
    for words in lines.filter_map(words) {
        let line = words.join(" ");
        match matryoshka::command().try_get_matches_from(&words) {
            Err(error) if error.use_stderr() => faults.push(format!("{line}\n{error}")),
            _ if NEEDS_MORE.iter().any(|sign| line.contains(sign)) => {}
            _ => {
                let args =
                    words[1..].iter().map(|word| if word == "path/to/repo" { "." } else { word });
                let run = project.baba(&args.collect::<Vec<_>>());
                // An example may show a refusal, but never bad usage.
                faults.extend(
                    (!matches!(run.code, 0 | 1)).then(|| format!("{line}\n{}", run.stderr)),
                );
                count += 1;
            }
        }
    }
    (faults, count)
}

#[test]
fn those_of_the_docs_work() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (name, text) in pages() {
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let (own, ran) = try_out(blocks.flat_map(str::lines));
        faults.extend(own.iter().map(|fault| format!("{name}: {fault}")));
        count += ran;
    }
    assert!(faults.is_empty() && count > 50, "{count} were run:\n{}", faults.join("\n"));
}

#[test]
fn the_help_lists_each_command_on_one_line_with_an_example_that_works() {
    let (program, help) =
        (matryoshka::command(), Project::with(&[]).baba(&["--help"]).exits(0).stdout);
    let mut examples = String::new();
    for command in program.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (name, about) = (command.get_name(), command.get_about().unwrap());
        assert!(help.contains(&format!("  {name:<11}  {about}\n")), "{name} in\n{help}");
        examples += &format!("{}\n", command.get_after_help().unwrap());
    }
    let (faults, count) = try_out(examples.lines().filter(|line| line.starts_with("  baba")));
    assert!(faults.is_empty() && count > 10, "{count} were run:\n{}", faults.join("\n"));
}

#[test]
fn all_help_fits_80_columns_and_explains_every_flag() {
    fn faults(command: &mut Command) -> Vec<String> {
        let help = command.render_long_help().to_string();
        let wide = help.lines().filter(|line| line.chars().count() > 80).map(str::to_owned);
        let is_bare = |arg: &&clap::Arg| {
            !arg.is_hide_set()
                && arg.get_help().is_none_or(|help| help.to_string().starts_with('['))
        };
        let bare = command
            .get_arguments()
            .filter(is_bare)
            .map(|arg| format!("{} {arg}", command.get_name()));
        let mut all: Vec<_> = wide.chain(bare).collect();
        let own =
            command.get_subcommands_mut().filter(|it| !it.is_hide_set() && it.get_name() != "help");
        all.extend(own.flat_map(faults));
        all
    }
    let mut program = matryoshka::command();
    program.build();
    assert_eq!(faults(&mut program), Vec::<String>::new());
}
