//! Our entry in a client's file, among everything else that is there.

use baba_hooks::install::step_back;
use baba_repo::plan::jsonc::{self, JsonError};
use baba_repo::{Plan, PlanError, text};
use jsonc_parser::cst::{CstInputValue, CstObject};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::clients::{Form, Registry, Server};

/// Why a file is left alone.
#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("{}", .0.reason())]
    Plan(#[from] PlanError),
    #[error("{0}; correct that and run again")]
    Json(#[from] JsonError),
    #[error("it does not parse: {cause} on line {line}; correct that and run again")]
    Toml { cause: String, line: usize },
    #[error("another server there is called {0}; rename it and run again")]
    NameTaken(&'static str),
}

/// A server that a file lists: its name, and its program with the arguments.
type Entry = (String, Vec<String>);

enum Document {
    Json(jsonc::Document),
    Toml { toml: Box<DocumentMut>, source: String },
}

impl Registry {
    /// Why the client's file does not parse.
    pub fn fault(&self, plan: &mut Plan) -> Option<String> {
        let cause = self.open(plan).err().filter(|cause| !matches!(cause, Obstacle::Plan(_)));
        cause.map(|cause| cause.to_string())
    }

    /// Returns whether the server was missing. An entry that starts it is left as people set it.
    pub(super) fn add(&self, server: Server, plan: &mut Plan) -> Result<bool, Obstacle> {
        let document = self.open(plan)?;
        let entries = self.entries(&document);
        // An entry without a command gives an address, as for `--http`.
        let is_it = |(name, command): &Entry| {
            server.is_started_by(command) || name == server.name() && command.is_empty()
        };
        if entries.iter().any(is_it) {
            return Ok(false);
        }
        if entries.iter().any(|(name, _)| name == server.name()) {
            return Err(Obstacle::NameTaken(server.name()));
        }
        let text = match document {
            Document::Json(json) => {
                jsonc::object(&json.top, self.key)?.append(server.name(), self.json_entry(server));
                json.text()
            }
            Document::Toml { toml, source } => self.with_toml_entry(server, *toml, &source)?,
        };
        plan.write(self.file, &text)?;
        Ok(true)
    }

    /// Removes the entry under our name, and the file if that was all it held. Gives the names of
    /// people's own entries for the server, which stay.
    pub(super) fn remove(&self, server: Server, plan: &mut Plan) -> Result<Vec<String>, Obstacle> {
        let is_ours = |name: &String| name == server.name();
        let mut theirs = self.names_of(server, &self.open(plan)?);
        if theirs.extract_if(.., |name| is_ours(name)).count() == 0
            || step_back(plan, self.file, |plan| self.add(server, plan).map(drop))?
                && !self.names_of(server, &self.open(plan)?).iter().any(is_ours)
        {
            return Ok(theirs);
        }
        let document = self.open(plan)?;
        let (text, is_empty) = match document {
            Document::Json(json) => {
                let servers = jsonc::object(&json.top, self.key)?;
                servers.get(server.name()).into_iter().for_each(|entry| entry.remove());
                let is_empty = servers.properties().is_empty()
                    && json.top.properties().len() == 1
                    && !json.has_comments();
                // A file that is only a list of servers is invalid without the key.
                if !self.file.ends_with("mcp.json") {
                    jsonc::remove_if_empty(&json.top, self.key);
                }
                (json.text(), is_empty)
            }
            Document::Toml { toml, source } => {
                let text = self.without_toml_entry(server, *toml, &source);
                let is_empty = text.trim().is_empty();
                (text, is_empty)
            }
        };
        match is_empty && !plan.is_link(self.file) {
            true => plan.remove(self.file)?,
            false => plan.write(self.file, &text)?,
        }
        Ok(theirs)
    }

    fn open(&self, plan: &mut Plan) -> Result<Document, Obstacle> {
        let source = plan.read(self.file)?.unwrap_or_default();
        if self.form != Form::Toml {
            return Ok(Document::Json(jsonc::Document::parse(&source)?));
        }
        let toml = source.parse().map_err(|error: toml_edit::TomlError| Obstacle::Toml {
            cause: baba_repo::secret::mask(error.message().trim()).into_owned(),
            line: error.span().map_or(1, |span| text::line_at(&source, span.start)),
        })?;
        Ok(Document::Toml { toml: Box::new(toml), source })
    }

    fn names_of(&self, server: Server, document: &Document) -> Vec<String> {
        let entries = self.entries(document).into_iter();
        entries.filter(|(_, command)| server.is_started_by(command)).map(|entry| entry.0).collect()
    }

    fn entries(&self, document: &Document) -> Vec<Entry> {
        match document {
            Document::Json(json) => {
                let servers = json.top.object_value(self.key).map(|servers| servers.properties());
                let entries = servers.into_iter().flatten().filter_map(|entry| {
                    let command = entry.object_value().map(|entry| json_command(&entry));
                    Some((entry.decoded_name()?, command.unwrap_or_default()))
                });
                entries.collect()
            }
            Document::Toml { toml, .. } => {
                let servers = toml.get(self.key).and_then(Item::as_table_like);
                let entries = servers.into_iter().flat_map(TableLike::iter);
                entries.map(|(name, entry)| (name.to_owned(), toml_command(entry))).collect()
            }
        }
    }

    fn json_entry(&self, server: Server) -> CstInputValue {
        let (program, args) = server.command(self.client);
        let transport = (self.form == Form::TypedJson).then(|| ("type", "stdio".into()));
        let args = CstInputValue::Array(args.iter().map(|arg| (*arg).into()).collect());
        let fields = transport.into_iter().chain([("command", program.into()), ("args", args)]);
        CstInputValue::Object(fields.map(|(key, value)| (key.to_owned(), value)).collect())
    }

    fn with_toml_entry(
        &self,
        server: Server,
        mut toml: DocumentMut,
        source: &str,
    ) -> Result<String, Obstacle> {
        let (program, args) = server.command(self.client);
        let mut entry = InlineTable::new();
        entry.insert("command", program.into());
        entry.insert("args", args.iter().copied().collect());
        let newline = text::newline(source);
        match toml.get_mut(self.key) {
            // As text, so that every earlier byte stays.
            None | Some(Item::Table(_)) => {
                let gap = match source {
                    "" => "",
                    _ if source.ends_with('\n') => "\n",
                    _ => "\n\n",
                };
                let body: Table = entry.into_table();
                let table = format!("{gap}[{}.{}]\n{body}", self.key, server.name());
                Ok(format!("{source}{}", table.replace('\n', newline)))
            }
            Some(Item::Value(toml_edit::Value::InlineTable(servers))) => {
                servers.insert(server.name(), entry.into());
                Ok(with_line_ends(&toml, source))
            }
            Some(_) => Err(JsonError::WrongType { key: self.key.into(), wanted: "a table" }.into()),
        }
    }

    fn without_toml_entry(&self, server: Server, mut toml: DocumentMut, source: &str) -> String {
        let servers = toml.get_mut(self.key).and_then(Item::as_table_like_mut);
        let entry = servers.and_then(|servers| servers.remove(server.name())?.into_table().ok());
        let entry = entry.unwrap_or_default();
        // What stands above a table may be the end of the one before, so it keeps its place.
        let above = entry.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default();
        if above.contains('#') {
            let comments = format!("{}\n", above.trim_end());
            match table_after(&mut toml, entry.position()) {
                Some(next) => {
                    let own = next.decor().prefix().and_then(|text| text.as_str());
                    let both = comments + own.unwrap_or_default();
                    next.decor_mut().set_prefix(both);
                }
                None => toml.set_trailing(comments + toml.trailing().as_str().unwrap_or_default()),
            }
        }
        with_line_ends(&toml, source)
    }
}

/// The table whose header is the first in the file after `position`.
fn table_after(table: &mut Table, position: Option<isize>) -> Option<&mut Table> {
    if !table.is_implicit() && table.position() > position {
        return Some(table);
    }
    let inner = table.iter_mut().flat_map(|(_, item)| match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    });
    inner.filter_map(|table| table_after(table, position)).min_by_key(|table| table.position())
}

fn with_line_ends(toml: &DocumentMut, source: &str) -> String {
    text::with_unix_newlines(toml.to_string()).replace('\n', text::newline(source))
}

fn json_command(entry: &CstObject) -> Vec<String> {
    // Zed once nested the program and its arguments.
    let nested = entry.object_value("command");
    let (entry, key) = nested.as_ref().map_or((entry, "command"), |nested| (nested, "path"));
    let args = entry.array_value("args").map(|args| args.elements()).unwrap_or_default();
    let args = args.into_iter().filter_map(jsonc::string);
    jsonc::string_at(entry, key).into_iter().chain(args).collect()
}

fn toml_command(entry: &Item) -> Vec<String> {
    let args = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    let program = entry.get("command").and_then(Item::as_str);
    program.into_iter().chain(args.filter_map(|arg| arg.as_str())).map(str::to_owned).collect()
}
