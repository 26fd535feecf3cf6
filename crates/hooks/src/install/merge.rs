//! Our entries in a client's settings, among everything else that is there.

use baba_repo::Plan;
use baba_repo::plan::jsonc::{self, Document};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};

use super::clients::{Event, Form, Wiring};
use super::{Obstacle, line, step_back};

const HOOKS: &str = "hooks";
const VERSION: &str = "version";

fn open(plan: &mut Plan, file: &str) -> Result<Document, Obstacle> {
    Ok(Document::parse(&plan.read(file)?.unwrap_or_default())?)
}

fn objects(list: &CstArray) -> Vec<CstObject> {
    list.elements().iter().filter_map(CstNode::as_object).collect()
}

/// A handler's lines, each with the handler's `args` if it has any.
fn lines_of(handler: &CstObject) -> Vec<String> {
    let args = handler.array_value("args").map(|args| args.elements()).unwrap_or_default();
    let args: String =
        args.into_iter().filter_map(jsonc::string).map(|a| format!(" {a}")).collect();
    let lines = line::KEYS.iter().filter_map(|key| jsonc::string_at(handler, key));
    lines.map(|line| line + &args).collect()
}

impl Wiring {
    /// Adds an entry for each event that does not call us yet. Returns whether there was one.
    pub fn add(&self, plan: &mut Plan) -> Result<bool, Obstacle> {
        let document = open(plan, self.file)?;
        if !self.form.has_groups() && document.top.get(VERSION).is_none() {
            document.top.insert(0, VERSION, 1.into());
        }
        let hooks = jsonc::object(&document.top, HOOKS)?;
        let mut has_added = false;
        for event in self.events {
            let entries = jsonc::list(&hooks, event.name)?;
            if !self.is_called_by(&entries) {
                entries.append(self.entry(event));
                has_added = true;
            }
        }
        if has_added {
            plan.write(self.file, &document.text())?;
        }
        Ok(has_added)
    }

    /// Removes the handlers that only call us, and whatever that leaves empty.
    pub fn remove(&self, plan: &mut Plan) -> Result<(), Obstacle> {
        step_back(plan, self.file, |plan| self.add(plan).map(drop))?;
        let document = open(plan, self.file)?;
        let Some(hooks) = document.top.object_value(HOOKS) else { return Ok(()) };
        let mut has_removed = false;
        for event in hooks.properties() {
            if let (Some(name), Some(entries)) = (event.decoded_name(), event.array_value())
                && self.remove_from(&entries)
            {
                jsonc::remove_if_empty(&hooks, &name);
                has_removed = true;
            }
        }
        if !has_removed {
            return Ok(());
        }
        let mut keys = document.top.properties().into_iter().filter_map(|key| key.decoded_name());
        let was_only_ours = hooks.properties().is_empty()
            && keys.all(|key| key == HOOKS || key == VERSION)
            && !document.has_comments();
        if was_only_ours && !plan.is_link(self.file) {
            return Ok(plan.remove(self.file)?);
        }
        // A versioned file is invalid without the key.
        if self.form.has_groups() {
            jsonc::remove_if_empty(&document.top, HOOKS);
        }
        Ok(plan.write(self.file, &document.text())?)
    }

    /// Whether any event calls us.
    pub fn is_installed(&self, plan: &mut Plan) -> bool {
        let Ok(document) = open(plan, self.file) else { return false };
        let events = document.top.object_value(HOOKS).map(|hooks| hooks.properties());
        let mut lists = events.iter().flatten().filter_map(|event| event.array_value());
        lists.any(|entries| self.is_called_by(&entries))
    }

    /// What to do about a setting that keeps the client from running any hook.
    pub fn switched_off(&self, plan: &Plan) -> Option<String> {
        if self.form == Form::Cursor
            && plan.real_path(self.file).is_ok_and(|real| real != self.file)
        {
            return Some(format!(
                "Make {} a file of its own: Cursor loads no hooks through a link.",
                self.file
            ));
        }
        let others: &[&str] = match self.form {
            Form::Claude => &[".claude/settings.local.json"],
            Form::Copilot => {
                &[".github/copilot/settings.local.json", ".github/copilot/settings.json"]
            }
            _ => &[],
        };
        // Only looked at, so a client that saves these meanwhile does not spoil the plan.
        let mut plan = plan.clone();
        others.iter().copied().chain([self.file]).find_map(|file| {
            let document = open(&mut plan, file).ok()?;
            let (parent, key, off) = match self.form {
                Form::Gemini => (document.top.object_value("hooksConfig")?, "enabled", false),
                _ => (document.top.clone(), "disableAllHooks", true),
            };
            (parent.get(key)?.value()?.as_boolean_lit()?.value() == off).then(|| {
                format!(
                    "Remove `\"{key}\": {off}` from {file}: with it, {} runs no hook.",
                    self.title
                )
            })
        })
    }

    fn is_called_by(&self, entries: &CstArray) -> bool {
        objects(entries).iter().any(|entry| match entry.array_value(HOOKS) {
            Some(handlers) => self.is_called_by(&handlers),
            None => lines_of(entry).iter().any(|text| line::calls_us(self, text)),
        })
    }

    fn remove_from(&self, entries: &CstArray) -> bool {
        let mut has_removed = false;
        for entry in objects(entries) {
            let is_ours = match entry.array_value(HOOKS) {
                Some(handlers) => {
                    let had_ours = self.remove_from(&handlers);
                    has_removed |= had_ours;
                    had_ours && handlers.elements().is_empty()
                }
                None => {
                    let lines = lines_of(&entry);
                    !lines.is_empty() && lines.iter().all(|text| line::only_calls_us(self, text))
                }
            };
            if is_ours {
                entry.remove();
                has_removed = true;
            }
        }
        has_removed
    }

    fn entry(&self, event: &Event) -> CstInputValue {
        let object = |fields: Vec<(&str, CstInputValue)>| {
            CstInputValue::Object(fields.into_iter().map(|(k, v)| (k.to_owned(), v)).collect())
        };
        let seconds = event.moment.timeout_seconds();
        let mut handler = match self.form {
            Form::Cursor => vec![],
            // Gemini CLI shows the name instead of the line.
            Form::Gemini => vec![("type", "command".into()), ("name", "baba".into())],
            _ => vec![("type", "command".into())],
        };
        handler.extend(line::lines(self, event).into_iter().map(|(key, text)| (key, text.into())));
        handler.push(match self.form {
            Form::Gemini => ("timeout", (seconds * 1000).into()),
            Form::Copilot => ("timeoutSec", seconds.into()),
            _ => ("timeout", seconds.into()),
        });
        let mut entry = Vec::from_iter(event.matcher.map(|matcher| ("matcher", matcher.into())));
        if self.form.has_groups() {
            entry.push((HOOKS, CstInputValue::Array(vec![object(handler)])));
        } else {
            entry.extend(handler);
        }
        object(entry)
    }
}
