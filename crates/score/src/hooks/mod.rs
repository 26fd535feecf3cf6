//! Hook configurations: reading each, and choosing the one that is scored.

mod dialect;
mod invocation;

use std::cmp::Reverse;

use serde_json::Value;

use self::dialect::{Dialect, Handlers};
pub use self::invocation::Invocation;
use crate::artefact::{Artefact, Kind};
use crate::assessment::Warning;
use crate::pattern::trim;
use crate::tree::Tree;

pub struct HookConfig {
    pub path: String,
    pub dialect: &'static Dialect,
    /// False if the file does not parse or has no object of events.
    pub has_event_map: bool,
    pub events: Vec<String>,
    /// The well-formed handlers that run a command.
    pub commands: Vec<Invocation>,
    /// How many handlers of any type are well formed.
    pub handlers: usize,
    /// Each completes a sentence that starts with the path. None means that it is valid.
    pub problems: Vec<String>,
}

/// Configurations are never merged: one is scored, and the others get a warning.
pub struct Selection {
    pub config: HookConfig,
    pub warnings: Vec<Warning>,
}

impl Selection {
    pub fn of(tree: &Tree<'_>) -> Option<Self> {
        let files = tree.artefacts(Kind::Hooks).into_iter();
        let mut all: Vec<_> = files.map(|file| (file, HookConfig::read(tree, file))).collect();
        all.sort_by_key(|&(file, ref config)| {
            let events = config.events.len();
            (
                !config.problems.is_empty(),
                events == 0,
                file.depth,
                Reverse(events),
                &file.usual_path,
            )
        });
        let mut all = all.into_iter().map(|(_, config)| config);
        let config = all.next()?;
        let ignored = all.map(|other| {
            let message = format!("only one hook file is scored, and that is {}", config.path);
            Warning::new("ignored-hook-config", &other.path, message)
        });
        let invalid = config.problems.first().map(|problem| {
            let message = format!("no hook file is valid; this one {problem}");
            Warning::new("invalid-hook-config", &config.path, message)
        });
        let mut warnings: Vec<_> = ignored.chain(invalid).collect();
        warnings.sort();
        Some(Self { config, warnings })
    }
}

impl HookConfig {
    fn read(tree: &Tree<'_>, file: &Artefact<'_>) -> Self {
        let mut config = Self {
            path: file.path.to_owned(),
            dialect: Dialect::of(file.client),
            has_event_map: false,
            events: Vec::new(),
            commands: Vec::new(),
            handlers: 0,
            problems: Vec::new(),
        };
        match tree.json(file.path) {
            Ok(root) => config.add_root(&root),
            Err(problem) => config.problems.push(problem),
        }
        config
    }

    fn add_root(&mut self, root: &Value) {
        // Devin's standalone file is the map of events itself.
        let events = if self.path.ends_with("hooks.v1.json") { root } else { &root["hooks"] };
        let Some(events) = events.as_object() else {
            return self.problems.push("has no `hooks` object".to_owned());
        };
        self.has_event_map = true;
        if events.is_empty() {
            self.problems.push("registers no event".to_owned());
        }
        if self.dialect.needs_version && root.get("version").is_none() {
            self.problems.push("has no `version`".to_owned());
        }
        for (event, entries) in events {
            if event.is_empty() {
                self.problems.push("has an event without a name".to_owned());
            }
            self.events.push(event.clone());
            for entry in self.non_empty_list(event, entries) {
                self.add_entry(event, entry);
            }
        }
    }

    fn add_entry(&mut self, event: &str, entry: &Value) {
        let Handlers::Grouped(types) = self.dialect.handlers else {
            return self.add_handler(event, entry, &["command"]);
        };
        for handler in self.non_empty_list(event, &entry["hooks"]) {
            match types.iter().find(|(name, _)| handler["type"] == *name) {
                Some((_, fields)) => self.add_handler(event, handler, fields),
                None => self.problems.push(format!("has a `{event}` handler of no known `type`")),
            }
        }
    }

    fn add_handler(&mut self, event: &str, handler: &Value, required: &[&str]) {
        let is_blank = |field: &&&str| handler[**field].as_str().is_none_or(|s| trim(s).is_empty());
        if let Some(field) = required.iter().find(is_blank) {
            return self.problems.push(format!("has a `{event}` handler without `{field}`"));
        }
        if required.contains(&"command") {
            let Ok(invocation) = serde_json::from_value(handler.clone()) else {
                return self.problems.push(format!("has `{event}` `args` that are not all text"));
            };
            self.commands.push(invocation);
        }
        self.handlers += 1;
    }

    fn non_empty_list<'v>(&mut self, event: &str, value: &'v Value) -> &'v [Value] {
        let list = value.as_array().map_or(&[][..], Vec::as_slice);
        if list.is_empty() {
            self.problems.push(format!("lacks a list of handlers for `{event}`"));
        }
        list
    }
}
