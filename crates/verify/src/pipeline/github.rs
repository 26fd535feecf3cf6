//! GitHub Actions, whose format Forgejo and Gitea share.

use baba_repo::path;
use serde_json::Value;

use super::{Pipeline, Setting};
use crate::answer::{Fault, NEVER_RUN};
use crate::evidence::{Evidence, entries, items};
use crate::lists;
use crate::script::Shell;

const AUTOMATIC: &str = "push pull_request pull_request_target merge_group schedule workflow_run";
/// The inputs in which actions take a script.
const SCRIPT_INPUTS: &str = "run command cmd script";
const MAX_NESTING: usize = 3;
const MAX_VARIANTS: usize = 30;

pub fn read(
    evidence: &Evidence<'_>,
    workflow: &Value,
    setting: &Setting,
    pipeline: &mut Pipeline,
) -> Result<(), Fault> {
    // YAML 1.1 reads the key as a boolean.
    let triggers = workflow.get("on").unwrap_or(&workflow["true"]);
    let skips_all = |filter: &Value| {
        let lists_all = |key: &str| items(&filter[key]).iter().any(|pattern| pattern == "**");
        lists_all("branches-ignore") || lists_all("paths-ignore")
    };
    let filtered =
        entries(triggers).filter(|(_, filter)| !skips_all(filter)).map(|(event, _)| event);
    if !items(triggers)
        .iter()
        .filter_map(Value::as_str)
        .chain(filtered)
        .any(|event| lists(AUTOMATIC, event))
    {
        return Err(NEVER_RUN.at(&pipeline.file, "no push, pull request or schedule starts it"));
    }
    // Without `shell: bash`, a step has `-e` and no `pipefail`.
    let setting = Setting { shell: Shell::PLAIN.with(["-e"]), ..setting.clone() };
    Reader { evidence, pipeline, followed: Vec::new() }.jobs(workflow, &setting, 0);
    Ok(())
}

struct Reader<'r, 'a> {
    evidence: &'r Evidence<'a>,
    pipeline: &'r mut Pipeline,
    /// Each local workflow or action that was read, and what hindered it there.
    followed: Vec<(String, Option<&'static str>)>,
}

fn is_constant(value: &Value, constant: bool) -> bool {
    let expression = value.as_str().unwrap_or_default().trim_matches(['$', '{', '}', ' ', '\n']);
    let decides = if constant { "true ||" } else { "false &&" };
    *value == constant || expression == constant.to_string() || expression.starts_with(decides)
}

/// `setting` inside a workflow, job or step.
fn inside(node: &Value, setting: &Setting) -> Setting {
    let mut inner = setting
        .hindered(is_constant(&node["if"], false), is_constant(&node["continue-on-error"], true));
    for options in [&node["defaults"]["run"], node] {
        if let Some(dir) = options["working-directory"].as_str().filter(|dir| !dir.contains('$')) {
            inner.dir = path::resolve("", dir).unwrap_or_default();
        }
        inner.shell = match options["shell"].as_str() {
            Some(custom) if custom.contains("{0}") => Shell::PLAIN.with(custom.split(' ')),
            Some("sh") | None => inner.shell,
            Some(_) => Shell::STRICT,
        };
    }
    inner
}

/// The script once for each value of the first matrix variable in it.
fn variants(script: &str, matrix: &Value) -> Vec<String> {
    let expanded = script.split("${{").skip(1).find_map(|rest| {
        let (expression, _) = rest.split_once("}}")?;
        let mut values = Vec::new();
        values_of(
            matrix,
            expression.trim().strip_prefix("matrix.")?.rsplit('.').next()?,
            &mut values,
        );
        let variable = format!("${{{{{expression}}}}}");
        let scripts: Vec<_> = values
            .iter()
            .take(MAX_VARIANTS)
            .map(|value| script.replace(&variable, value))
            .collect();
        (!scripts.is_empty()).then_some(scripts)
    });
    expanded.unwrap_or_else(|| vec![script.to_owned()])
}

fn values_of<'v>(node: &'v Value, name: &str, values: &mut Vec<&'v str>) {
    values.extend(items(&node[name]).iter().filter_map(Value::as_str));
    let children =
        node.as_array().into_iter().flatten().chain(entries(node).map(|(_, value)| value));
    children.for_each(|child| values_of(child, name, values));
}

impl Reader<'_, '_> {
    fn jobs(&mut self, workflow: &Value, setting: &Setting, nesting: usize) {
        let setting = inside(workflow, setting);
        for (_, job) in entries(&workflow["jobs"]) {
            let setting = inside(job, &setting);
            self.uses(job, &setting, nesting);
            self.steps(&job["steps"], &job["strategy"]["matrix"], &setting, nesting);
        }
    }

    fn steps(&mut self, steps: &Value, matrix: &Value, setting: &Setting, nesting: usize) {
        for step in items(steps) {
            let setting = inside(step, setting);
            for script in
                step["run"].as_str().map(|script| variants(script, matrix)).unwrap_or_default()
            {
                self.pipeline.add_script(self.evidence, &script, &setting);
            }
            self.uses(step, &setting, nesting);
        }
    }

    fn uses(&mut self, node: &Value, setting: &Setting, nesting: usize) {
        let Some(action) = node["uses"].as_str().filter(|it| !it.starts_with("actions/")) else {
            return;
        };
        let inputs = entries(&node["with"]).filter_map(|(key, value)| Some((key, value.as_str()?)));
        for (key, value) in inputs {
            let script = match key {
                "command" if action.contains("cargo") => format!("cargo {value}"),
                "arguments" if action.contains("gradle") => format!("gradle {value}"),
                _ if lists(SCRIPT_INPUTS, key) && !action.contains("github-script") => {
                    value.to_owned()
                }
                _ => continue,
            };
            self.pipeline.add_script(self.evidence, &script, setting);
        }
        let Some(local) = action.strip_prefix("./").or_else(|| action.strip_prefix("$/")) else {
            return self.pipeline.add_foreign(action, setting);
        };
        let visit = (local.to_owned(), setting.obstacle);
        if nesting >= MAX_NESTING || self.followed.contains(&visit) {
            return;
        }
        self.followed.push(visit);
        let files =
            [local.to_owned(), path::join(local, "action.yml"), path::join(local, "action.yaml")];
        if let Some(data) = files.iter().find_map(|file| self.evidence.data(file).ok()) {
            self.jobs(&data, setting, nesting + 1);
            self.steps(&data["runs"]["steps"], &Value::Null, setting, nesting + 1);
        }
    }
}
