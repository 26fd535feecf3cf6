//! DIAGNOSTIC.md: what to repair, worst first, short enough for an agent to read whole.

use std::collections::BTreeSet;

use baba_gates::{Gate, RULES};
use baba_guides::markdown::code;
use baba_repo::Finding;
use baba_score::Assessment;
use baba_tokens::count;

use super::Wrap;

pub const DIAGNOSTIC_FILE: &str = "DIAGNOSTIC.md";
pub const DIAGNOSTIC_TITLE: &str = "# Harness² diagnostic";
const MAX_TOKENS: usize = 1500;
/// The worst come first, and the next run takes the rest.
const MAX_IN_TASK: usize = 40;
const PLAN_TOKENS: usize = 250;

impl Wrap {
    /// `command` is the one that repeats this run.
    pub fn diagnostic(&self, maturity: &Assessment, command: &str) -> String {
        let scores = self.scores(maturity);
        let mut text = format!(
            "{DIAGNOSTIC_TITLE}\n\nScore: **{}/100**, the mean of maturity ({}%, L{}) and the gates ({}/100).\n",
            scores.composite, scores.maturity, maturity.level.index, scores.gates
        );
        let listing = code(&format!("{command} --json"));
        if !self.skipped.is_empty() {
            text += &format!(
                "\nFiles skipped, and so not known to be clean: {}. {listing} names them.\n",
                self.skipped.len()
            );
        }
        text += "\n## Findings\n";
        let rest = |shown: usize| match self.findings.len() - shown {
            0 if shown == 0 => "\nNone.\n".to_owned(),
            0 => String::new(),
            more => format!("\n{more} more are not shown: {listing} lists them all.\n"),
        };
        let mut shown = 0;
        for finding in &self.findings {
            let is_first = shown == 0 || self.findings[shown - 1].severity != finding.severity;
            let heading = if is_first {
                format!("\n### {}\n\n", finding.severity.name())
            } else {
                String::new()
            };
            let longer = format!("{text}{heading}{}", entry(finding));
            if count(&(longer.clone() + &rest(shown + 1))) > MAX_TOKENS - PLAN_TOKENS {
                break;
            }
            (text, shown) = (longer, shown + 1);
        }
        text + &rest(shown) + &self.action_plan(maturity, command)
    }

    /// The findings, as work for our own agent.
    pub fn task(&self) -> String {
        let shown: String = self.findings.iter().take(MAX_IN_TASK).map(entry).collect();
        format!(
            "Repair the findings of `baba wrap`\n\nMend the cause of each, and keep the code's behaviour. Move a secret to the \
             environment, and say that it must be revoked. Only for a false alarm, add the comment \
             `baba-ignore <gate>: <reason>`.\n\n{shown}"
        )
    }

    fn action_plan(&self, maturity: &Assessment, command: &str) -> String {
        let mut steps = Vec::new();
        for gate in [
            Gate::Credential,
            Gate::Sql,
            Gate::Tampering,
            Gate::RedGreen,
            Gate::Assertion,
            Gate::Duplicate,
        ] {
            let is_own = |finding: &&Finding| {
                RULES
                    .iter()
                    .chain([&&baba_gates::RED_GREEN])
                    .any(|rule| rule.gate == gate && rule.id == finding.rule)
            };
            let step = match gate {
                Gate::Credential => {
                    "Move the secrets out of the files, and ask a person to revoke them"
                }
                Gate::Sql => "Pass the queries' values as parameters",
                Gate::Tampering => "Restore the weakened tests, and mend the code instead",
                Gate::Assertion => "Make each test assert the result that its name promises",
                Gate::Duplicate => "Use the functions that exist in place of the new copies",
                Gate::RedGreen => "Make each new test fail without the change, and pass with it",
                Gate::Guide => continue,
            };
            match self.findings.iter().filter(is_own).count() {
                0 => {}
                found => steps.push(format!("{step} ({found}).")),
            }
        }
        if !steps.is_empty() {
            steps.push(
                "For a false alarm only, add the comment `baba-ignore <gate>: <reason>`.".into(),
            );
            steps.push(format!(
                "Run the tests, then {} until it passes.",
                code(&format!("{command} --strict"))
            ));
        }
        let gaps = maturity.route_to_next_level(&BTreeSet::new());
        steps.extend(
            gaps.iter()
                .map(|check| format!("{} ({}, +{})", check.remediation, check.id, check.points)),
        );

        let mut plan = String::from("\n## Action plan\n\n");
        if steps.is_empty() {
            plan += "Nothing to do.\n";
        }
        for (number, step) in (1..).zip(steps) {
            let longer = format!("{plan}{number}. {step}\n");
            if count(&longer) > PLAN_TOKENS {
                break;
            }
            plan = longer;
        }
        plan
    }
}

fn entry(finding: &Finding) -> String {
    let node_type = finding.detail.as_ref().map_or("", |detail| detail.node_type);
    // A test's name is its author's text, and must not become markup.
    let message =
        finding.message.replace(char::is_control, " ").replace("<", "‹").replace("](", "] (");
    format!(
        "- {} {} ({node_type}): {message}. {}\n",
        code(&finding.place()),
        finding.rule,
        finding.remediation
    )
}
