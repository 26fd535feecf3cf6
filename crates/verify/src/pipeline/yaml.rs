//! GitLab, CircleCI, Azure and the other systems whose pipelines are YAML with scripts in it.

use serde_json::Value;

use super::{Pipeline, Setting};
use crate::evidence::{Evidence, entries, items};
use crate::lists;

const SCRIPT_KEYS: &str = "script before_script run command commands bash pwsh test_script";
const FORGIVING_KEYS: &str = "allow_failure continueOnError soft_fail allowFailure";
/// What is below these is data, or runs after the verdict.
const OTHER_KEYS: &str = "variables env environment parameters after_script artifacts cache rules";
const MAX_INCLUDES: usize = 30;

pub fn read(evidence: &Evidence<'_>, data: &Value, setting: &Setting, pipeline: &mut Pipeline) {
    let includes = items(&data["include"]).iter().take(MAX_INCLUDES);
    let mut documents = Vec::new();
    for include in includes {
        let local = include.as_str().or(include["local"].as_str());
        match local.and_then(|file| evidence.data(file.trim_start_matches('/')).ok()) {
            Some(included) => documents.push(included),
            None => {
                let names = ["file", "template", "component", "remote"]
                    .iter()
                    .flat_map(|key| items(&include[key]));
                names
                    .filter_map(Value::as_str)
                    .for_each(|name| pipeline.add_foreign(name, setting));
            }
        }
    }
    let jobs: Vec<_> = documents.iter().chain([data]).flat_map(entries).collect();
    let mut reader = Reader { evidence, pipeline };
    // A GitLab job whose name starts with a dot runs only as a part of those that extend it.
    for (key, job) in jobs.iter().filter(|(key, _)| !key.starts_with('.')) {
        reader.entry(key, job, setting);
        let mut pending: Vec<_> = items(&job["extends"]).iter().collect();
        for _ in 0..MAX_INCLUDES {
            let Some(name) = pending.pop() else { break };
            for (_, parent) in jobs.iter().filter(|(key, _)| name == *key) {
                pending.extend(items(&parent["extends"]));
                reader.node(parent, &inside(job, setting));
            }
        }
    }
}

fn inside(node: &Value, setting: &Setting) -> Setting {
    let is_manual = |node: &Value| {
        ["when", "trigger"].iter().any(|key| node[key] == "manual" || node[key] == "never")
    };
    let rules = items(&node["rules"]);
    let is_off = is_manual(node)
        || !rules.is_empty() && rules.iter().all(is_manual)
        || node["condition"] == false
        || node["enabled"] == false;
    let is_forgiven = entries(node)
        .any(|(key, value)| lists(FORGIVING_KEYS, key) && *value == true)
        || node["failure"] == "ignore";
    setting.hindered(is_off, is_forgiven)
}

struct Reader<'r, 'a> {
    evidence: &'r Evidence<'a>,
    pipeline: &'r mut Pipeline,
}

impl Reader<'_, '_> {
    fn node(&mut self, node: &Value, setting: &Setting) {
        let setting = inside(node, setting);
        node.as_array().into_iter().flatten().for_each(|item| self.node(item, &setting));
        entries(node).for_each(|(key, value)| self.entry(key, value, &setting));
        // Cloud Build gives a program and its arguments apart.
        if let Some(arguments) = node["args"].as_array() {
            let image =
                node["name"].as_str().and_then(|image| image.rsplit('/').next()?.split(':').next());
            let words = node["entrypoint"]
                .as_str()
                .or(image)
                .into_iter()
                .chain(arguments.iter().filter_map(Value::as_str));
            let line = words.map(baba_profile::quote).collect::<Vec<_>>().join(" ");
            self.pipeline.add_script(self.evidence, &line, &setting);
        }
    }

    fn entry(&mut self, key: &str, value: &Value, setting: &Setting) {
        // An anchor puts a list inside the list.
        let lines: Vec<_> = items(value).iter().flat_map(items).filter_map(Value::as_str).collect();
        match key {
            _ if lists(OTHER_KEYS, key) => {}
            _ if lists(SCRIPT_KEYS, key) && !lines.is_empty() => {
                self.pipeline.add_script(self.evidence, &lines.join("\n"), setting)
            }
            // CircleCI's orbs are named `orb/job`.
            "steps" | "jobs" | "template" => {
                let keys = items(value).iter().flat_map(entries).map(|(key, _)| key);
                let foreign = lines.iter().copied().chain(keys).filter(|name| name.contains('/'));
                foreign.for_each(|name| self.pipeline.add_foreign(name, setting));
                self.node(value, setting);
            }
            _ => self.node(value, setting),
        }
    }
}
