//! What the functions of each language and its database libraries do with a text.

use std::collections::HashMap;
use std::sync::LazyLock;

use baba_syntax::Language;

use super::format::Style;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Runs a statement, which may come after this many other arguments.
    Query(usize),
    /// Takes any piece of SQL. Its name must be a cue.
    Fragment,
    /// Takes a piece of SQL, but shares its name with calls that do not. Its name must be a cue.
    Condition,
    /// Runs the statement that it is called on.
    Build,
    /// Marks its argument as SQL that is not to be escaped.
    Raw,
    /// Returns something quoted, or a number.
    Harmless,
    /// Returns what it is called on, as far as SQL is concerned.
    Receiver,
    /// Returns its first argument, likewise.
    Argument,
    /// Returns a list of its arguments' elements.
    Collect,
    /// Returns the keys of its operand.
    Keys,
    /// Returns the pairs or the values of a map, as a list.
    Entries,
    /// Returns its operand's elements, each after its number.
    Enumerate,
    /// Returns an element of what it is called on, or its default.
    Lookup,
    /// Returns what it is called on, or its argument.
    Fallback,
    /// Returns its operands, one after the other.
    Concat,
    Join,
    Replace,
    /// Returns what it is called on, with its arguments put in.
    Substitute,
    Format(Style),
    /// Formats into its first argument.
    FormatInto(Style),
    /// Adds to what it is called on.
    Append,
    /// Returns a list of what its callback returns.
    Map,
    /// Tests whether a collection holds a value.
    Contains,
}

use Effect::*;

/// A name with a dot matches only on that owner, which is then no operand.
type Table = &'static [(Effect, &'static str)];

#[rustfmt::skip]
const PYTHON: Table = &[
    (Query(0), "execute executemany executescript exec_driver_sql execute_sql execute_query exec fetch fetchrow \
        fetchval fetch_all fetch_one fetch_val raw read_sql read_sql_query read_database query sql prepare scalar \
        scalars from_statement copy_expert"),
    (Query(1), "execute_values execute_batch"),
    (Fragment, "RawSQL"),
    (Raw, "SQL"),
    (Harmless, "len int float bool round abs range sum ord Identifier Literal Placeholder quote_name quote_ident \
        quote_identifier quote_value quote_name_unless_alias escape_identifier escape_string qn mogrify isoformat \
        strftime uuid4 count index format_table format_column"),
    (Receiver, "strip lstrip rstrip lower upper encode decode copy split splitlines bindparams \
        columns execution_options as_string getvalue removesuffix removeprefix"),
    (Argument, "text str dedent cleandoc repr sorted reversed identifier_converter StringIO Template Composed"),
    (Collect, "list tuple set frozenset dict zip"),
    (Keys, "keys"),
    (Entries, "items values"),
    (Enumerate, "enumerate"),
    (Lookup, "get pop"),
    (Join, "join"),
    (Replace, "replace"),
    (Substitute, "substitute safe_substitute"),
    (Format(Style::Braces), "format format_map"),
    (Append, "append extend insert add write"),
    (Map, "map"),
];

#[rustfmt::skip]
const JAVASCRIPT: Table = &[
    (Query(0), "query execute exec prepare all get run each raw unsafe $queryRawUnsafe $executeRawUnsafe queryRaw \
        executeSql executeQuery execSQL execAsync runAsync getAllAsync getFirstAsync queryObject queryArray any one \
        none many oneOrNone manyOrNone batch"),
    (Fragment, "whereRaw orWhereRaw andWhereRaw orderByRaw havingRaw orHavingRaw groupByRaw joinRaw fromRaw"),
    (Condition, "where andWhere orWhere"),
    (Raw, "sql.raw Prisma.raw sql.unsafe"),
    (Harmless, "Number parseInt parseFloat BigInt Boolean Math.floor Math.ceil Math.round Math.trunc Math.min Math.max \
        Math.abs Date.now toFixed toISOString getTime indexOf randomUUID escape escapeId escapeIdentifier escapeLiteral \
        quoteIdentifier quoteIdent quoteTable ident literal"),
    (Receiver, "trim trimStart trimEnd toString toLowerCase toUpperCase slice substring repeat filter sort reverse \
        split flat values entries find at"),
    (Argument, "String Object.freeze Object.values Object.entries Promise.resolve dedent fill"),
    (Collect, "Set Map Array.of"),
    (Keys, "keys Object.keys"),
    (Concat, "concat"),
    (Join, "join"),
    (Replace, "replace replaceAll"),
    (Format(Style::Percent), "util.format sprintf"),
    (Append, "push unshift add"),
    (Map, "map flatMap forEach Array.from"),
    (Contains, "includes has"),
];

#[rustfmt::skip]
const GO: Table = &[
    (Query(1), "Query QueryRow Exec Prepare QueryContext QueryRowContext ExecContext PrepareContext Queryx QueryRowx \
        QueryxContext QueryRowxContext MustExec MustExecContext NamedExec NamedQuery NamedExecContext \
        NamedQueryContext Preparex PreparexContext PrepareNamed Raw NewRaw Queue"),
    (Query(2), "Select Get SelectContext GetContext"),
    (Fragment, "Where Order Having Joins"),
    (Harmless, "len cap int int32 int64 uint uint32 uint64 float64 strconv.Itoa strconv.Atoi strconv.FormatInt \
        strconv.FormatUint strconv.FormatFloat strconv.FormatBool strconv.ParseInt QuoteIdentifier QuoteLiteral Sanitize \
        Quote Len Unix UnixNano"),
    (Receiver, "String Bytes"),
    (Argument, "string strings.TrimSpace strings.TrimSuffix strings.TrimPrefix strings.TrimRight strings.TrimLeft \
        strings.Trim strings.ToLower strings.ToUpper strings.Repeat strings.Split slices.Repeat \
        bytes.NewBufferString Rebind sqlx.In sqlx.Named"),
    (Collect, "append make"),
    (Concat, "fmt.Sprint fmt.Sprintln new"),
    (Join, "strings.Join"),
    (Replace, "strings.Replace strings.ReplaceAll"),
    (Format(Style::Percent), "fmt.Sprintf"),
    (FormatInto(Style::Percent), "fmt.Fprintf fmt.Fprint fmt.Fprintln io.WriteString"),
    (Append, "WriteString WriteByte WriteRune Write"),
    (Contains, "slices.Contains"),
];

#[rustfmt::skip]
const RUST: Table = &[
    (Query(0), "query query_as query_scalar query_with query_as_with query_scalar_with raw_sql execute execute_batch \
        batch_execute execute_unprepared prepare prepare_cached prepare_typed query_row query_row_and_then query_one \
        query_opt query_raw query_map query_drop query_first query_iter simple_query exec exec_drop exec_first \
        sql_query sql fetch fetch_all fetch_one fetch_optional"),
    (Query(1), "Statement.from_string Statement.from_sql_and_values"),
    (Build, "build build_query_as build_query_scalar"),
    (Harmless, "len count concat! stringify! env! include_str! quote_identifier quote_ident escape_identifier \
        escape_literal"),
    (Receiver, "as_str as_ref to_string to_owned into clone cloned copied trim trim_end trim_start trim_end_matches \
        to_lowercase to_uppercase repeat iter into_iter take filter find collect to_vec unwrap expect \
        unwrap_or_default ok_or ok_or_else push_bind separated values"),
    (Argument, "String.from String.new Cow.from Cow.Owned Cow.Borrowed Box.new Some Ok QueryBuilder.new AssertSqlSafe \
        iter.repeat iter.repeat_n repeat_n indoc!"),
    (Collect, "vec! Vec.new Vec.from HashMap.from HashSet.from"),
    (Keys, "keys"),
    (Enumerate, "enumerate"),
    (Lookup, "get"),
    (Fallback, "unwrap_or"),
    (Join, "join concat"),
    (Replace, "replace replacen"),
    (Format(Style::Braces), "format! formatdoc! format_args!"),
    (FormatInto(Style::Braces), "write! writeln!"),
    (Append, "push_str push extend write_str"),
    (Map, "map for_each"),
    (Contains, "contains contains_key"),
];

static EFFECTS: LazyLock<[HashMap<&str, Effect>; 4]> = LazyLock::new(|| {
    [PYTHON, GO, RUST, JAVASCRIPT].map(|table| {
        table
            .iter()
            .flat_map(|(effect, names)| names.split_whitespace().map(|name| (name, *effect)))
            .collect()
    })
});

/// The effect of a call, and whether `owner` is part of the function's name.
pub fn effect(language: Language, owner: Option<&str>, name: &str) -> Option<(Effect, bool)> {
    let effects = &EFFECTS[match language {
        Language::Python => 0,
        Language::Go => 1,
        Language::Rust => 2,
        _ => 3,
    }];
    let qualified = owner.and_then(|owner| effects.get(format!("{owner}.{name}").as_str()));
    qualified.map(|effect| (*effect, true)).or_else(|| Some((*effects.get(name)?, false)))
}

/// The keys under which a payload or a keyword argument holds the statement.
pub const STATEMENT_KEYS: &[&str] =
    &["text", "sql", "query", "statement", "stmt", "operation", "raw_query"];

/// Members that hold a number, or a name that the program itself declared.
pub const HARMLESS_MEMBERS: &[&str] = &["length", "size", "db_table", "__tablename__", "__name__"];

fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}

/// Whether a function that is not known says by its name that it makes marks or quotes a name.
pub fn sounds_harmless(function: &str) -> bool {
    mentions(function, &["placeholder", "bindvar"])
        || mentions(function, &["quote", "escape"])
            && mentions(function, &["ident", "name", "table", "column", "sql", "literal"])
}

/// Whether a function that is not known says by its name that it runs SQL.
pub fn sounds_like_query(function: &str) -> bool {
    mentions(function, &["sql", "query", "exec", "fetch"])
        && !mentions(function, &["log", "print", "debug", "assert", "expect", "err", "exception"])
}

/// Whether a Go name that another file of the package declares is that of a table or its columns.
pub fn sounds_like_schema(name: &str) -> bool {
    mentions(name, &["table", "columns", "cols", "fields"])
}

/// Whether what is added to this goes to a person.
pub fn sounds_like_output(target: &str) -> bool {
    mentions(target, &["stdout", "stderr", "log", "error", "message", "warning"])
}

pub fn changes_case(function: &str) -> bool {
    mentions(function, &["upper", "lower"])
}
