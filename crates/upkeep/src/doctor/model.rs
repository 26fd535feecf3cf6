//! Whether the agent's settings would let a run start. No server is asked.

use baba_agent::{AgentError, Options};
use baba_repo::home;
use baba_repo::settings::parse_json;
use camino::Utf8Path;

use super::{Found, Patient, Problem};

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let agent = &patient.workspace.user.agent;
    let options = patient.home.map(|home| Options::of(agent, home)).unwrap_or_default();
    let files = [("agent.hooks", &options.hooks), ("agent.mcp_config", &options.mcp_config)];
    let unreadable = files.into_iter().filter_map(|(key, file)| {
        let message = format!("{key} stops every run: {}", fault(file.as_ref()?)?);
        let problem = Problem::error(
            "agent-file-unreadable",
            message,
            "Correct the file, or drop the setting",
        );
        Some(problem.run(patient.commands.baba(&["config", "unset", key])))
    });
    let mut problems: Vec<_> = unreadable.collect();
    let Some(model) = &options.model else {
        return Found::of("None is chosen; only our own agent needs one.", problems);
    };
    let vet = || Ok::<_, AgentError>(options.choice()?.vet(&|name| std::env::var(name).ok())?);
    if let Err(error) = vet() {
        let remediation = error.remedy().unwrap_or("correct the settings under agent");
        problems.push(Problem::warning("model-unusable", &error, remediation));
    }
    Found::of(format!("{model}; its server was not asked."), problems)
}

fn fault(file: &Utf8Path) -> Option<String> {
    match home::read(file) {
        Ok(None) => Some(format!("there is no file {file}")),
        Ok(Some(text)) => parse_json::<serde_json::Value>(file.as_str(), &text.content)
            .err()
            .map(|it| it.to_string()),
        Err(error) => Some(error.to_string()),
    }
}
