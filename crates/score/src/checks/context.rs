//! Guides and rules: what an agent is told.

use super::Effort::{Moderate, Slight};
use super::{Check, Group, Outcome, root_file};
use crate::artefact::{Artefact, Client, Kind, ROOT_GUIDES};
use crate::pattern::{is_space, trim};
use crate::tree::Tree;

const MIN_GUIDE_LINES: usize = 20;
const MIN_GUIDE_HEADINGS: usize = 2;
const MAX_RULE_LINES: usize = 500;

const RULES: Group = Group { kind: Kind::Rule, noun: "rule", example: ".agents/rules/<topic>.md" };

pub const CHECKS: &[Check] = &[
    Check {
        id: "CTX-01",
        title: "A root guide for agents",
        points: 4,
        effort: Slight,
        needs: None,
        remediation: "Write AGENTS.md with the exact commands to install, test and lint.",
        run: root_guide,
    },
    Check {
        id: "CTX-02",
        title: "The root guide has substance",
        points: 3,
        effort: Moderate,
        needs: Some("CTX-01"),
        remediation: "Give the root guide 20 lines under two headings, with only what the code \
                      cannot tell.",
        run: guide_has_substance,
    },
    Check {
        id: "CTX-03",
        title: "Rules for parts of the tree",
        points: 4,
        effort: Moderate,
        needs: None,
        remediation: "Put what holds for one area in a rule file, or in an AGENTS.md in its folder.",
        run: |tree| RULES.exists(tree),
    },
    Check {
        id: "CTX-04",
        title: "Rules say when they apply",
        points: 3,
        effort: Slight,
        needs: Some("CTX-03"),
        remediation: "Open each rule with front matter that tells its client when to load it.",
        run: |tree| RULES.each(tree, "says when it applies", |rule| missing_trigger(tree, rule)),
    },
    Check {
        id: "CTX-05",
        title: "Not every rule is always loaded",
        points: 2,
        effort: Slight,
        needs: Some("CTX-03"),
        remediation: "Limit at least one rule to the paths that it is about.",
        run: some_rule_is_scoped,
    },
    Check {
        id: "CTX-06",
        title: "Rules are short",
        points: 2,
        effort: Slight,
        needs: Some("CTX-03"),
        remediation: "Keep each rule under 500 lines; move procedures into a skill.",
        run: |tree| {
            RULES.each(tree, "is within 500 lines", |rule| {
                let lines = tree.read(rule.path).split('\n').count();
                let fault = || format!("has {lines} lines, counting the one after the last break");
                (lines > MAX_RULE_LINES).then(fault)
            })
        },
    },
    Check {
        id: "CTX-07",
        title: "A README",
        points: 1,
        effort: Moderate,
        needs: None,
        remediation: "Say in README.md what the project is and how to run it.",
        run: |tree| root_file(tree, &["README.md"], &["readme"]),
    },
    Check {
        id: "CTX-08",
        title: "No reliance on .cursorrules",
        points: 1,
        effort: Moderate,
        needs: None,
        remediation: "Move the text of .cursorrules into AGENTS.md or rule files.",
        run: |tree| match (tree.has(".cursorrules"), tree.artefacts(Kind::Rule).is_empty()) {
            (false, _) => Outcome::pass("There is no .cursorrules."),
            (true, false) => Outcome::pass("There are rules besides .cursorrules."),
            (true, true) => Outcome::fail(".cursorrules is the only rule file.", ".cursorrules"),
        },
    },
];

fn root_guide(tree: &Tree<'_>) -> Outcome {
    root_file(tree, ROOT_GUIDES, &["agents.md", "agent.md", "claude.md", "gemini.md"])
}

fn guide_has_substance(tree: &Tree<'_>) -> Outcome {
    let Some(guide) = tree.first_of(ROOT_GUIDES) else {
        return Outcome::fail("There is no root guide.", ROOT_GUIDES[0]);
    };
    let text = tree.read(guide);
    let lines = text.lines().filter(|line| !trim(line).is_empty()).count();
    let headings = text.lines().filter(|line| is_heading(line)).count();
    let size = format!("{guide} has {lines} line(s) of text and {headings} heading(s)");
    if lines >= MIN_GUIDE_LINES && headings >= MIN_GUIDE_HEADINGS {
        return Outcome::pass(format!("{size}."));
    }
    let hides_heading =
        text.strip_prefix('\u{feff}').and_then(|t| t.lines().next().map(is_heading));
    let evidence = match tree.obstacle(guide) {
        Some(obstacle) => format!("{guide} {obstacle}."),
        None if hides_heading == Some(true) && headings < MIN_GUIDE_HEADINGS => {
            format!("{size}; a byte order mark hides the first heading.")
        }
        None => format!("{size}; it takes {MIN_GUIDE_LINES} and {MIN_GUIDE_HEADINGS}."),
    };
    Outcome::fail(evidence, guide)
}

fn is_heading(line: &str) -> bool {
    let title = line.trim_start_matches('#');
    (1..=6).contains(&(line.len() - title.len()))
        && title.starts_with(is_space)
        && !trim(title).is_empty()
}

fn missing_trigger(tree: &Tree<'_>, rule: &Artefact<'_>) -> Option<String> {
    if rule.is_nested_guide() {
        return None;
    }
    let fields = tree.front_matter(rule.path);
    let one_of = |keys: &[&str]| {
        let fault = || format!("has none of `{}` in its front matter", keys.join("`, `"));
        (!keys.iter().any(|key| fields.has(key))).then(fault)
    };
    let filled = |key: &str| {
        let fault = || format!("has no value on the line of `{key}:` in its front matter");
        trim(fields.value(key)).is_empty().then(fault)
    };
    match rule.client {
        Client::Cursor => one_of(&["description", "globs", "alwaysApply"]),
        Client::Windsurf => one_of(&["description", "trigger"]),
        Client::Antigravity => one_of(&["description", "globs", "trigger"]),
        Client::Cline => filled("paths"),
        Client::Copilot => filled("applyTo"),
        _ => None,
    }
}

fn some_rule_is_scoped(tree: &Tree<'_>) -> Outcome {
    let rules = tree.artefacts(Kind::Rule);
    if rules.is_empty() {
        return RULES.exists(tree);
    }
    let always = rules.iter().filter(|rule| is_always_loaded(tree, rule)).count();
    let excused = rules.len() == 1 || always < rules.len();
    let faults = rules.iter().filter(|_| !excused).map(|r| (r.path, "is always loaded".to_owned()));
    Outcome::unless(faults, format!("{always} of {} rule(s) always loaded.", rules.len()))
}

fn is_always_loaded(tree: &Tree<'_>, rule: &Artefact<'_>) -> bool {
    if rule.is_nested_guide() {
        return false;
    }
    let fields = tree.front_matter(rule.path);
    match rule.client {
        Client::Cursor => {
            fields.value("globs").is_empty()
                && fields.value("alwaysApply").eq_ignore_ascii_case("true")
        }
        Client::Windsurf => ["always_on", "always-on", "always on"]
            .iter()
            .any(|always| trim(fields.value("trigger")).eq_ignore_ascii_case(always)),
        Client::ClaudeCode => !fields.has("paths"),
        _ => false,
    }
}
