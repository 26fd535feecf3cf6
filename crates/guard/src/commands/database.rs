//! Database clients, and the commands of frameworks that reset a database.

use super::sql;
use super::subcommands::{Table, row};
use crate::args::{Invocation, listed};
use crate::judge::Judge;
use crate::rules;

const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd clickhouse clickhouse-client cockroach cqlsh snowsql usql trino bq sqlplus influx invoke-sqlcmd";
/// Programs that take SQL under one of their subcommands.
const SQL_SUBCOMMANDS: &[(&str, &str)] = &[
    ("wrangler", "execute"),
    ("prisma", "execute"),
    ("turso", "shell"),
    ("heroku", "pg:psql"),
    ("manage.py", "dbshell"),
    ("rails", "dbconsole"),
];
const MONGO_CALLS: &[&str] =
    &[".dropDatabase(", ".drop(", ".deleteMany({})", ".deleteMany()", ".remove({})"];
const LEAVE_IT: &str =
    "Write it as a migration for review, limit it with a `WHERE`, or ask the user to run it.";

pub(super) const COMMANDS: &[Table] = &[
    Table {
        rule: &rules::DESTROY_DATA,
        does: "erases a whole database",
        instead: "Work in a new database under another name, or ask the user to run it.",
        rows: &[
            row("dropdb pg_dropcluster", "").unless("--version"),
            row("mysqladmin mariadb-admin", "drop"),
            row("redis-cli valkey-cli keydb-cli", "flushall|flushdb").unless("get set docs info"),
            row("bq", "rm"),
            row("etcdctl", "del --prefix"),
            row("kafka-topics kafka-topics.sh", "--delete"),
        ],
    },
    Table {
        rule: &rules::RESET_DATABASE,
        does: "drops the database's tables, and all their rows",
        instead: "Apply the migrations without a reset, or ask the user whether this database's data may go.",
        rows: &[
            row("prisma", "migrate reset"),
            row("prisma", "db push --force-reset|--accept-data-loss"),
            row(
                "rails rake",
                "db:drop|db:drop:*|db:reset|db:purge|db:migrate:reset|db:truncate_all",
            )
            .unless("RAILS_ENV=test"),
            row("manage.py django-admin", "flush|reset_db"),
            row("artisan", "migrate:fresh|migrate:reset|migrate:refresh|db:wipe")
                .unless("--env=testing"),
            row("console", "doctrine:database:drop|doctrine:schema:drop"),
            row("mix", "ecto.drop|ecto.reset"),
            row("sequelize sequelize-cli", "db:drop|db:migrate:undo:all"),
            row("typeorm", "schema:drop"),
            row("supabase", "db reset"),
            row("alembic", "downgrade base").unless("--sql"),
            row("flyway", "clean"),
            row("liquibase", "drop-all|dropAll"),
            row("sqlx diesel dotnet", "database drop|reset"),
        ],
    },
];

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    let takes_sql = listed(SQL_CLIENTS, call.program)
        || SQL_SUBCOMMANDS.iter().any(|(program, word)| {
            *program == call.program && call.args.iter().any(|arg| arg == word)
        });
    let found = if takes_sql && !is_scratch(call) {
        let mut texts = vec![call.stdin.to_owned()];
        for (index, arg) in call.args.iter().enumerate() {
            let is_file = index > 0 && listed("-f --file -i", &call.args[index - 1]);
            texts.push(match arg.strip_prefix('-') {
                _ if is_file => judge.written_to(arg).as_deref().unwrap_or_default().to_owned(),
                Some(flag) if flag.starts_with('-') => {
                    flag.split_once('=').map_or("", |(_, value)| value).to_owned()
                }
                Some(flag) => flag.get(1..).unwrap_or_default().to_owned(),
                None => arg.clone(),
            });
        }
        let backslash_escapes =
            listed("mysql mariadb mycli clickhouse clickhouse-client", call.program);
        texts.iter().find_map(|text| sql::destructive_statement(text, backslash_escapes))
    } else if listed("mongo mongosh", call.program) {
        let mut code =
            call.args.iter().map(String::as_str).chain([call.stdin]).map(sql::without_strings);
        code.find_map(|code| MONGO_CALLS.iter().find(|name| code.contains(**name)))
            .map(|name| name.trim_matches(['.', '(']).to_owned())
    } else if listed("redis-cli valkey-cli", call.program) {
        call.stdin
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .map(str::to_ascii_uppercase)
            .find(|word| listed("FLUSHALL FLUSHDB", word))
    } else {
        None
    };
    if let Some(statement) = found {
        judge.refuse(
            &rules::DESTROY_DATA,
            format!("`{statement}` through `{}` erases data for good.", call.program),
            LEAVE_IT,
        );
    }
}

fn is_scratch(call: &Invocation<'_>) -> bool {
    listed("sqlite3 duckdb", call.program)
        && call.args.iter().any(|arg| arg == ":memory:" || arg.starts_with("/tmp/"))
}
