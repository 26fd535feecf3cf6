//! The clients' tools, as the calls that the guard judges. A new tool is a name in the table.

use std::collections::BTreeSet;

use baba_guard::{Call, Shell};

use crate::Dialect;
use crate::fields::Fields;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolUse {
    /// None, for a tool that we do not know.
    pub calls: Vec<Call>,
    /// The folder that the call names for itself.
    pub dir: Option<String>,
}

impl ToolUse {
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().filter_map(|call| match call {
            Call::Write(path) => Some(path.as_str()),
            _ => None,
        })
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Shell,
    PowerShell,
    Task,
    Read,
    ReadMany,
    Search,
    Write,
    WriteMany,
    /// Reads or writes, as its `command` says.
    Editor,
    Delete,
    Patch,
}

/// In lower case.
#[rustfmt::skip]
const TOOLS: &[(Kind, &[&str])] = &[
    (Kind::Shell, &[
        "bash", "shell", "monitor", "run_shell_command", "run_in_terminal", "send_to_terminal", "exec_command",
    ]),
    (Kind::PowerShell, &["powershell"]),
    (Kind::Task, &["create_and_run_task"]),
    (Kind::Read, &["read", "read_file", "view"]),
    (Kind::ReadMany, &["read_many_files"]),
    (Kind::Search, &["grep", "rg", "grep_search", "search_file_content"]),
    (Kind::Write, &[
        "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "create", "create_file",
        "strreplace", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file",
    ]),
    (Kind::WriteMany, &["multi_replace_string_in_file"]),
    (Kind::Editor, &["str_replace_editor"]),
    (Kind::Delete, &["delete"]),
    (Kind::Patch, &["apply_patch"]),
];

const FILE: &[&str] =
    &["file_path", "path", "filePath", "notebook_path", "absolute_path", "target_file"];

pub(crate) fn read(dialect: Dialect, payload: &Fields<'_>) -> ToolUse {
    let name = payload.text(&["tool_name", "toolName"]).unwrap_or_default();
    let json = payload.inner(&["tool_input", "toolArgs"]).unwrap_or_default();
    let input = Fields::parse(&json).unwrap_or_default();
    let lower = name.to_ascii_lowercase();
    let kind = TOOLS.iter().find(|(_, names)| names.contains(&lower.as_str())).map(|row| row.0);
    let file = || input.text(FILE).into_iter();
    let patch =
        || patched(&input.text(&["command", "input", "patch"]).unwrap_or_else(|| json.clone()));
    let calls = match kind {
        None => server(dialect, &name, payload).into_iter().collect(),
        Some(Kind::Shell) => shell(dialect, &input).into_iter().collect(),
        Some(Kind::PowerShell) => {
            let call = |command| Call::Shell { command, shell: Shell::PowerShell };
            input.text(&["command"]).map(call).into_iter().collect()
        }
        Some(Kind::Task) => task(dialect, &input).into_iter().collect(),
        Some(Kind::Read) => file().map(Call::Read).collect(),
        Some(Kind::ReadMany) => {
            input.texts(&["include", "paths"]).into_iter().map(Call::Read).collect()
        }
        Some(Kind::Search) => search(&input),
        // In Claude Code's dialect, Copilot calls both its editor and a patch `Edit`.
        Some(Kind::Editor | Kind::Write) if input.text(&["command"]).as_deref() == Some("view") => {
            file().map(Call::Read).collect()
        }
        Some(Kind::Write) if file().next().is_none() => patch(),
        Some(Kind::Editor | Kind::Write) => file().map(Call::Write).collect(),
        Some(Kind::WriteMany) => {
            let edits = input.objects("replacements");
            let files: BTreeSet<_> = edits.iter().filter_map(|edit| edit.text(FILE)).collect();
            files.into_iter().map(Call::Write).collect()
        }
        Some(Kind::Delete) => file().map(Call::Delete).collect(),
        Some(Kind::Patch) => patch(),
    };
    let dir = match kind {
        Some(Kind::Shell | Kind::PowerShell) => {
            input.text(&["dir_path", "working_directory", "workdir", "directory", "cwd"])
        }
        Some(Kind::Task) => input.text(&["workspaceFolder"]),
        _ => None,
    };
    ToolUse { calls, dir }
}

pub(crate) fn shell(dialect: Dialect, input: &Fields<'_>) -> Option<Call> {
    let command = input.text(&["command", "cmd"]);
    let command = command.or_else(|| joined(&input.get::<Vec<String>>(&["command"])?))?;
    Some(in_own_shell(dialect, command))
}

/// VS Code's task: a line for the shell, and arguments that are quoted for it.
fn task(dialect: Dialect, input: &Fields<'_>) -> Option<Call> {
    let json = input.inner(&["task"])?;
    let task = Fields::parse(&json)?;
    let line = format!("{} {}", task.text(&["command"])?, joined(&task.texts(&["args"]))?);
    Some(in_own_shell(dialect, line.trim_end().to_owned()))
}

fn joined(words: &[String]) -> Option<String> {
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).ok()
}

fn in_own_shell(dialect: Dialect, command: String) -> Call {
    // On Windows these two bring a bash, and the others use the system's shell.
    let has_bash = !cfg!(windows) || matches!(dialect, Dialect::Claude | Dialect::Copilot);
    Call::Shell { command, shell: if has_bash { Shell::Posix } else { Shell::PowerShell } }
}

fn search(input: &Fields<'_>) -> Vec<Call> {
    let mode = input.text(&["output_mode"]);
    if matches!(mode.as_deref(), Some("files_with_matches" | "count"))
        || input.get(&["names_only"]) == Some(true)
    {
        return Vec::new();
    }
    let glob = input.text(&["glob", "include", "include_pattern", "includePattern"]);
    let mut paths = input.texts(&["path", "paths", "dir_path", "file_path"]);
    if paths.is_empty() {
        paths.push(".".into());
    }
    paths.into_iter().map(|path| Call::Search { path, glob: glob.clone() }).collect()
}

/// The files in the headers of Codex's patch format. The rest is text.
fn patched(patch: &str) -> Vec<Call> {
    let call = |line: &str| {
        // A line of context starts with a blank, and may quote a header.
        let (action, path) = line.strip_prefix("*** ")?.split_once(": ")?;
        let path = path.trim().to_owned();
        match action {
            "Add File" | "Update File" | "Move to" => Some(Call::Write(path)),
            "Delete File" => Some(Call::Delete(path)),
            _ => None,
        }
    };
    patch.lines().filter_map(call).collect()
}

fn server(dialect: Dialect, tool: &str, payload: &Fields<'_>) -> Option<Call> {
    let context = payload.inner(&["mcp_context"]).unwrap_or_default();
    if let Some(server) = Fields::parse(&context).and_then(|context| context.text(&["server_name"]))
    {
        return Some(Call::Mcp { server });
    }
    if let Some(rest) = tool.strip_prefix("mcp__") {
        let server = rest.split_once("__").map_or(rest, |(server, _)| server);
        return Some(Call::Mcp { server: server.to_owned() });
    }
    let joined = |name: &str, separator| Some(Call::McpJoined { name: name.to_owned(), separator });
    match tool.strip_prefix("mcp_") {
        Some(name) => joined(name, '_'),
        // None of Copilot's own tools has a hyphen.
        None if matches!(dialect, Dialect::Copilot | Dialect::VsCode) && tool.contains('-') => {
            joined(tool, '-')
        }
        None => None,
    }
}

/// Cursor may give only the server's address or launch line, which an allow-list can name too.
pub(crate) fn cursor_server(payload: &Fields<'_>) -> Call {
    let names = ["mcp_server_name", "server_name", "server", "url", "command"];
    Call::Mcp { server: payload.text(&names).unwrap_or_default() }
}
