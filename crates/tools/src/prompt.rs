//! The prompt that leads a model through the tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::arguments::{self, Arguments, Leniency};
use crate::{Served, ToolError};

pub const NAME: &str = "audit_repository";
pub const DESCRIPTION: &str = "Find out how fit the repository is for coding agents, and mend it";
pub const ARGUMENTS: [(&str, &str); 3] = [
    ("targetDir", "A folder of the repository"),
    ("strict", "true to mend warnings too"),
    ("threshold", "The lowest score to accept, up to 100"),
];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Request {
    target_dir: Option<String>,
    #[serde(default)]
    strict: bool,
    threshold: Option<u32>,
}

pub fn render(name: &str, mut given: Arguments, served: &Served) -> Result<String, ToolError> {
    if name != NAME {
        return Err(ToolError::new(format!("there is no prompt {name:?}. There is {NAME}.")));
    }
    // Clients send the fields of their form that were left blank.
    given.retain(|_, value| value != "");
    let leniency = Leniency { aliases: &[("path", "targetDir")], harmless: &[] };
    let request: Request = arguments::parse(given, &leniency)?;
    let scope = match served.inside(request.target_dir.as_deref())?.as_str() {
        "" => String::new(),
        folder => format!(" Give each tool {}.", json!({ "path": folder })),
    };
    let findings = if request.strict {
        "every finding"
    } else {
        "the errors, and the critical and high findings"
    };
    let goal = request.threshold.map(|least| format!(" The score must reach {least}."));
    let goal = goal.unwrap_or_default();
    Ok(format!(
        "Audit this repository's fitness for coding agents.{scope}\n\n\
         1. Call detect_stack for its stack and commands.\n\
         2. Call scan_harness for its level and what is missing.\n\
         3. Call wrap_context and audit_agents, and mend {findings}.{goal}\n\
         4. If guides are missing, call generate_agents with dryRun, show me the plan, and write them if I agree.\n\
         5. Run the tests, call the tools again, and report what changed and what is left.\n"
    ))
}
