//! Findings as SARIF 2.1.0, with what GitHub code scanning asks for.

use std::collections::HashMap;

use baba_gates::{Gate, Rule};
use baba_harness::wrap::Skipped;
use baba_repo::{Finding, Severity};
use camino::Utf8Path;
use serde_json::{Value, json};

pub fn log(root: &Utf8Path, rules: &[&Rule], findings: &[Finding], skipped: &[Skipped]) -> Value {
    let way = super::way_from_top(root);
    let mut seen = HashMap::<_, usize>::new();
    let results: Vec<_> = findings
        .iter()
        .map(|finding| {
            let fingerprint = finding.detail.as_ref().map_or("", |detail| &detail.fingerprint);
            let occurrence = seen.entry((&finding.file, fingerprint)).or_default();
            *occurrence += 1;
            result(&way, finding, format!("{fingerprint}:{occurrence}"))
        })
        .collect();
    let notification = |Skipped { file, reason }: &Skipped| {
        json!({
            "level": "warning",
            "message": {"text": format!("Skipped: {reason}.")},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&way, file)}}}],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "matryoshka", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules.iter().copied().map(rule).collect::<Vec<_>>()}},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": skipped.iter().map(notification).collect::<Vec<_>>()}],
            "results": results,
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    if severity <= Severity::High { "error" } else { "warning" }
}

fn rule(rule: &Rule) -> Value {
    let properties = match rule.cwe {
        Some(cwe) => {
            json!({"precision": "high", "security-severity": "9.1", "tags": ["security", format!("external/cwe/cwe-{cwe:03}")]})
        }
        None if rule.gate == Gate::Guide => json!({"precision": "high", "tags": ["documentation"]}),
        None => json!({"precision": "high", "tags": ["testability"]}),
    };
    let (fence, language) =
        if rule.is_for_guides() { ("````", "markdown") } else { ("```", "python") };
    let markdown = format!(
        "{}\n\nBad:\n\n{fence}{language}\n{}{fence}\n\nGood:\n\n{fence}{language}\n{}{fence}\n",
        rule.why, rule.bad, rule.good
    );
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": rule.why, "markdown": markdown},
        "defaultConfiguration": {"level": level(rule.severity)},
        "properties": properties,
    })
}

fn result(way: &str, finding: &Finding, fingerprint: String) -> Value {
    let place = |region: Value| json!({"artifactLocation": {"uri": uri(way, &finding.file)}, "region": region});
    let line = finding.line.unwrap_or(1);
    let (column, end_column) =
        finding.detail.as_ref().map_or((1, 1), |detail| (detail.column, detail.end_column));
    let region =
        json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": end_column});
    // In a message, brackets would make a link and braces a placeholder.
    let text = format!("{}. {}", finding.message, finding.remediation);
    let text = text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": {"text": text},
        "locations": [{"physicalLocation": place(region)}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    });
    if let Some(line) = finding.detail.as_ref().and_then(|detail| detail.built_at) {
        let place = place(json!({"startLine": line}));
        result["relatedLocations"] = json!([{"id": 1, "physicalLocation": place, "message": {"text": "The text is built here."}}]);
    }
    result
}

fn uri(way: &str, file: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    way.bytes().chain(file.bytes()).map(escape).collect()
}
