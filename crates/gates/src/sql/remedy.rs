//! What to write instead, for the driver that a file imports.

use baba_syntax::Language;

use super::text::UNKNOWN;

/// Names that an import would hold, and the advice. The first match wins, and the last row always does.
type Drivers = &'static [(&'static [&'static str], &'static str)];

#[rustfmt::skip]
const PYTHON: Drivers = &[
    (&["sqlalchemy", "sqlmodel", "flask_sqlalchemy"], "bind it: `execute(text(\"… = :name\"), {\"name\": value})`"),
    (&["asyncpg"], "bind it: `fetch(\"… = $1\", value)`"),
    (&["sqlite3", "aiosqlite", "duckdb", "pyodbc"], "bind it: `execute(\"… = ?\", (value,))`"),
    (&["oracledb", "cx_Oracle"], "bind it: `execute(\"… = :name\", name=value)`"),
    (&["django"], "pass it in the parameters: `\"… = %s\", [value]`"),
    (&[], "bind it: `execute(\"… = %s\", (value,))`"),
];

#[rustfmt::skip]
const JAVASCRIPT: Drivers = &[
    (&["prisma"], "use the tag, which binds it: $queryRaw`… = ${value}`"),
    (&["drizzle-orm", "kysely", "slonik", "postgres"], "use the tag, which binds it: sql`… = ${value}`"),
    (&["knex"], "bind it: `raw(\"… = ?\", [value])`"),
    (&["sequelize"], "bind it: `query(\"… = :name\", { replacements: { name } })`"),
    (&["typeorm"], "bind it: `:name` with `{ name }`, or `query(sql, [value])`"),
    (&["better-sqlite3", "sqlite3", "sqlite"], "bind it: `prepare(\"… = ?\").get(value)`"),
    (&["mysql", "mysql2", "mariadb"], "bind it: `execute(\"… = ?\", [value])`"),
    (&["mssql"], "bind it: `input(\"name\", value).query(\"… = @name\")`"),
    (&["pg"], "bind it: `query(\"… = $1\", [value])`"),
    (&[], "bind it: `query(\"… = $1\", [value])`, or `?` outside Postgres"),
];

#[rustfmt::skip]
const GO: Drivers = &[
    (&["gorm"], "bind it: `Where(\"… = ?\", value)` or `Raw(\"… = ?\", value)`"),
    (&["pgx"], "bind it: `Query(ctx, \"… = $1\", value)`"),
    (&["pq"], "bind it: `Query(\"… = $1\", value)`"),
    (&["mysql", "sqlite", "go-sqlite3"], "bind it: `Query(\"… = ?\", value)`"),
    (&[], "bind it: `Query(\"… = ?\", value)`, or `$1` for Postgres"),
];

#[rustfmt::skip]
const RUST: Drivers = &[
    (&["rusqlite"], "bind it: `execute(\"… = ?1\", params![value])`"),
    (&["diesel"], "bind it: `sql_query(\"… = $1\").bind::<Text, _>(value)`"),
    (&["MySqlPool", "SqlitePool", "MySql", "Sqlite"], "bind it: `query(\"… = ?\").bind(value)`"),
    (&["sqlx"], "bind it: `query(\"… = $1\").bind(value)`"),
    (&["postgres", "tokio_postgres"], "bind it: `query(\"… = $1\", &[&value])`"),
    (&["mysql", "mysql_async"], "bind it: `exec(\"… = ?\", (value,))`"),
    (&[], "write a placeholder (`$1` or `?`) and bind the value"),
];

/// After these words comes a name, which no driver can bind.
const BEFORE_NAMES: &[&str] = &[
    "from", "into", "update", "table", "join", "by", "select", "exists", "database", "schema",
    "index", "view", "truncate",
];

/// The advice goes by this many unknown parts.
const MAX_PARTS: usize = 16;

pub struct Advice {
    for_value: &'static str,
    for_name: &'static str,
}

impl Advice {
    pub fn of(language: Language, text: &str) -> Self {
        let is_import = |line: &&str| match language {
            Language::Python => line.starts_with("import ") || line.starts_with("from "),
            Language::Go => line.ends_with('"') && line.contains('/'),
            Language::Rust => line.contains("::"),
            _ => {
                line.starts_with("import ") || line.contains("require(") || line.contains("} from ")
            }
        };
        let words: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(is_import)
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'))
            .collect();
        let imports = |names: &[&str]| names.iter().any(|name| words.contains(name));
        let drivers = match language {
            Language::Python => PYTHON,
            Language::Go => GO,
            Language::Rust => RUST,
            _ => JAVASCRIPT,
        };
        let row = drivers.iter().find(|(names, _)| names.is_empty() || imports(names));
        let quoting: Drivers = &[
            (&["django"], "pick the name from a fixed list, or use `connection.ops.quote_name`"),
            (&["psycopg", "psycopg2"], "pick the name from a fixed list, or use `sql.Identifier`"),
            (&["pgx"], "pick the name from a fixed list, or use `pgx.Identifier.Sanitize`"),
            (&["pq"], "pick the name from a fixed list, or use `pq.QuoteIdentifier`"),
            (&["knex"], "pick the name from a fixed list, or bind it with `??`"),
        ];
        let quoting = quoting.iter().find(|(names, _)| imports(names));
        Self {
            for_value: row.map_or("", |(_, advice)| advice),
            for_name: quoting
                .map_or("a name cannot be bound: pick it from a fixed list", |(_, advice)| advice),
        }
    }

    /// Values come first: binding them is the more common and the more complete remedy.
    pub fn for_text(&self, characters: &str) -> String {
        let is_name = |(at, _): (usize, &str)| {
            let before = characters[..at]
                .trim_end_matches(|c: char| !c.is_whitespace() && !"='(".contains(c));
            let word = before.split_whitespace().next_back().unwrap_or_default();
            BEFORE_NAMES.iter().any(|known| known.eq_ignore_ascii_case(word))
        };
        let are_names = characters.contains(UNKNOWN)
            && characters.match_indices(UNKNOWN).take(MAX_PARTS).all(is_name);
        if are_names { self.for_name } else { self.for_value }.to_owned()
    }
}
