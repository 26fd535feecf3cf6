//! Makes the pages of `docs/reference/` from the program, and holds them to it.

use std::fs;

use clap::{Arg, Command};
use serde_json::Value;

use crate::project::Project;

const UPDATE: &str = "UPDATE_DOCS=1 cargo test docs::reference";

#[track_caller]
fn assert_current(name: &str, title: &str, body: &str) {
    let page = format!("# {title}\n\nGenerated from the program by `{UPDATE}`.\n{body}");
    let file = super::top().join("docs/reference").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(
        fs::read_to_string(file).is_ok_and(|kept| kept == page),
        "{name} is stale: run `{UPDATE}`"
    );
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        let cells = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    };
    match rows.map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("\n| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(header.len())),
    }
}

fn flag(arg: &Arg) -> Vec<String> {
    let short =
        arg.get_short().map(|letter| format!("-{letter}, ")).filter(|_| arg.get_long().is_some());
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let choices = arg.get_possible_values();
        let choices: Vec<_> =
            choices.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
        help.extend((!choices.is_empty()).then(|| format!(" ({})", choices.join(", "))));
        help.extend(
            arg.get_default_values().iter().map(|value| format!(" [default: {}]", value.display())),
        );
    }
    vec![format!("`{}{arg}`", short.unwrap_or_default()), help]
}

/// `of_run` are the flags that many commands share.
fn describe(command: &Command, path: &str, of_run: &[Vec<String>]) -> String {
    let is_own = |arg: &&Arg| {
        !arg.is_hide_set() && arg.get_id() != "help" && (path == "baba" || !arg.is_global_set())
    };
    let is_shared = |row: &Vec<String>| path != "baba run" && of_run.contains(row);
    let (shared, own): (Vec<_>, Vec<_>) =
        command.get_arguments().filter(is_own).map(flag).partition(is_shared);
    let mut text = format!("\n## `{path}`\n\n{}.\n", command.get_about().unwrap());
    text += &table(&["Argument", "Meaning"], own.into_iter());
    let names: Vec<_> =
        shared.iter().map(|row| row[0].trim_matches('`').split(' ').next().unwrap()).collect();
    text.extend(
        (!names.is_empty())
            .then(|| format!("\nAs in [`baba run`](#baba-run): `{}`.\n", names.join("`, `"))),
    );
    for inner in command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
    {
        text += &describe(inner, &format!("{path} {}", inner.get_name()), of_run);
    }
    text
}

/// For each of `items`, these fields. The first is a name.
fn rows<'a>(items: &'a Value, fields: &'a [&str]) -> impl Iterator<Item = Vec<String>> {
    items.as_array().unwrap().iter().map(move |item| {
        let cell = |(at, field): (usize, &&str)| match &item[*field] {
            Value::String(name) if at == 0 => format!("`{name}`"),
            Value::Null => String::new(),
            value if *field == "value" => format!("`{value}`"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        fields.iter().enumerate().map(cell).collect()
    })
}

#[test]
fn commands() {
    let mut program = matryoshka::command();
    program.build();
    let flags = program.find_subcommand("run").unwrap().get_arguments();
    let of_run: Vec<_> = flags.filter(|arg| arg.get_help_heading().is_some()).map(flag).collect();
    assert_current("commands.md", "Commands", &describe(&program, "baba", &of_run));
}

#[test]
fn rules() {
    let project = Project::with(&[]);
    let (found, guard) = (project.json(&["explain"]), project.json(&["guard", "rules"]));
    let checks = &project.json(&["scan", "--no-map"])["checks"];
    let body = [
        "\n## Of `wrap` and `agents audit`\n\n`baba explain RULE` says why, with examples.\n",
        &table(
            &["Rule", "Gate", "Severity", "Finds"],
            rows(&found, &["rule", "gate", "severity", "summary"]),
        ),
        "\n## Of the guard\n",
        &table(
            &["Rule", "Default", "Stops"],
            rows(&guard["rules"], &["id", "decision", "summary"]),
        ),
        "\n## Of `scan`\n",
        &table(&["Check", "Points", "Asks for"], rows(checks, &["id", "points", "title"])),
    ];
    assert_current("rules.md", "Rules", &body.concat());
}

#[test]
fn settings() {
    let listed = Project::with(&[]).json(&["config", "list"]);
    let table = table(
        &["Key", "Default", "Meaning"],
        rows(&listed["settings"], &["key", "value", "description"]),
    );
    assert_current(
        "settings.md",
        "Settings",
        &format!("[Where they go](../settings.md).\n{table}"),
    );
}
