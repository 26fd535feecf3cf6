//! `baba explain`: why a rule exists, with a bad and a good example.

use baba_gates::{RULES, Rule};
use baba_repo::Severity;
use serde::Serialize;

use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, Ui, plain};

#[derive(clap::Args)]
pub struct Args {
    /// A rule or its gate [default: list them]
    rule: Option<String>,
}

#[derive(Serialize)]
struct Document {
    rule: &'static str,
    gate: &'static str,
    severity: Severity,
    cwe: Option<u32>,
    summary: &'static str,
    why: &'static str,
    bad: &'static str,
    good: &'static str,
}

impl Document {
    fn of(rule: &Rule) -> Self {
        let Rule { id, gate, severity, cwe, summary, why, bad, good, .. } = *rule;
        Self { rule: id, gate: gate.name(), severity, cwe, summary, why, bad, good }
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    let mut page = Page::default();
    let rules = [&RULES[..], &[&baba_gates::RED_GREEN], &baba_harness::audit::RULES].concat();
    let json = match &args.rule {
        None => {
            rules
                .iter()
                .for_each(|rule| page.labelled(CODE, &format!("{:<22}", rule.id), rule.summary));
            serde_json::to_value(rules.into_iter().map(Document::of).collect::<Vec<_>>())?
        }
        Some(name) => {
            let is_named = |rule: &&Rule| {
                [rule.id, rule.gate.name()].iter().any(|own| own.eq_ignore_ascii_case(name))
            };
            let Some(rule) = rules.iter().copied().find(is_named) else {
                let ids: Vec<_> = rules.iter().map(|rule| rule.id).collect();
                let hint = format!("the rules are {}", ids.join(", "));
                return Err(Failure::input(format!("there is no rule called {name}")).hint(hint));
            };
            describe(rule, &mut page);
            serde_json::to_value(Document::of(rule))?
        }
    };
    if ui.wants_json() { ui.json(&json) } else { ui.print(&page.finish()) }?;
    Ok(Outcome::Fine)
}

fn describe(rule: &Rule, page: &mut Page) {
    let cwe = rule.cwe.map(|cwe| format!(", CWE-{cwe}")).unwrap_or_default();
    page.heading(BOLD, &format!("{}: {}", rule.id, rule.summary));
    let (source, comment) = match rule.is_for_guides() {
        true => (
            "`baba agents audit`".to_owned(),
            format!("<!-- baba-ignore {}: <reason> -->", rule.id),
        ),
        false => (
            format!("Gate {}", rule.gate.name()),
            format!("baba-ignore {}: <reason>", rule.gate.name()),
        ),
    };
    page.paragraph(0, DIM, &format!("{source}, {}{cwe}", rule.severity.name()));
    page.heading(PLAIN, rule.why);
    for (style, title, example) in [(BAD, "Bad", rule.bad), (GOOD, "Good", rule.good)] {
        page.heading(style.bold(), title);
        example.lines().for_each(|line| page.line(&format!("  {}", plain(line))));
    }
    page.heading(DIM, &format!("To accept one, comment on its line or above it: `{comment}`."));
}
