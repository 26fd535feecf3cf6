//! Guides and rules that say something, about things that exist.

use baba_audit::FrontMatter;
use baba_repo::path;

use super::{Answers, dead_references, has_substance, instructs};
use crate::answer::{Answer, FILLER, Fault, GENERIC, NEVER_LOADED, OVERSIZED, Proof};
use crate::evidence::Evidence;
use crate::inventory::{AgentFile, Kind, home_of};
use crate::prose::{self, Prose};

const MIN_GUIDE_WORDS: usize = 10;
/// Codex cuts a guide here.
const MAX_GUIDE_BYTES: usize = 32 << 10;
const MAX_GUIDE_LINES: usize = 1_000;
const MAX_RULE_LINES: usize = 500;
const MAX_IMPORTS: usize = 32;
const READMES: &str = "readme readme.md readme.rst readme.txt readme.adoc readme.markdown readme.mdx readme.org readme.rdoc";
const LEGACY: &str = ".cursorrules";

/// The start of a rule's path, and the keys of which its client needs one.
const TRIGGERS: [(&str, &[&str]); 5] = [
    (".cursor/", &["description", "globs", "alwaysApply"]),
    (".windsurf/", &["description", "trigger"]),
    (".agent", &["description", "globs", "trigger"]),
    (".gemini/", &["description", "globs", "trigger"]),
    (".github/", &["applyTo", "description"]),
];

struct Guide<'a> {
    file: &'a str,
    /// Itself and what it imports, each with its body.
    parts: Vec<(String, String)>,
    prose: Prose,
}

struct Rule<'a> {
    file: &'a AgentFile<'a>,
    text: String,
}

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let guides: Vec<_> =
        evidence.inventory.of(&[Kind::RootGuide]).map(|it| guide(evidence, it.path)).collect();
    let any_guide = |judge: &dyn Fn(&Guide<'_>) -> Result<Proof, Fault>| {
        Answer::any(guides.iter().map(|guide| judge(guide.as_ref().map_err(Fault::clone)?)))
    };
    let rules: Vec<_> = evidence
        .inventory
        .of(&[Kind::Rule, Kind::NestedGuide])
        .map(|it| rule(evidence, it))
        .collect();
    let real: Vec<_> = rules.iter().flatten().collect();
    let has_rule = Answer::any(rules.iter().map(|rule| {
        Ok(Proof::new(
            rule.as_ref().map_err(Fault::clone)?.file.path,
            "it is a rule that a client loads",
        ))
    }));
    let each_rule = |fault: fn(&Rule<'_>) -> Option<Fault>| {
        has_rule.clone().unless(|| real.iter().copied().find_map(fault))
    };
    let has_successor =
        !real.is_empty() || guides.iter().flatten().any(|guide| guide.file != LEGACY);
    let legacy = match evidence.snapshot.has(LEGACY) && !has_successor {
        true => Answer::Fails(
            NEVER_LOADED
                .at(LEGACY, "no other guide or rule says anything, and few clients read this one"),
        ),
        false => Answer::holds(LEGACY, "nothing relies on it"),
    };
    vec![
        (
            "CTX-01",
            any_guide(&|guide| {
                Ok(Proof::new(guide.file, "it is a root guide that a client loads"))
            }),
        ),
        ("CTX-02", any_guide(&|guide| is_useful(evidence, guide))),
        ("CTX-04", each_rule(lacks_trigger)),
        ("CTX-05", has_rule.clone().unless(|| crowds_context(&real))),
        ("CTX-06", each_rule(is_long)),
        ("CTX-03", has_rule),
        ("CTX-07", readme(evidence)),
        ("CTX-08", legacy),
    ]
}

fn guide<'a>(evidence: &Evidence<'_>, file: &'a str) -> Result<Guide<'a>, Fault> {
    let mut parts = vec![(file.to_owned(), prose::body(&evidence.text(file)?))];
    let mut next = 0;
    while let Some((importer, body)) = parts.get(next) {
        for import in baba_guides::markdown::imports(body, path::parent(importer)) {
            let is_new =
                parts.len() < MAX_IMPORTS && parts.iter().all(|(known, _)| *known != import);
            if is_new
                && matches!(path::extension(&import), "md" | "mdc" | "txt")
                && let Ok(text) = evidence.text(&import)
            {
                parts.push((import, prose::body(&text)));
            }
        }
        next += 1;
    }
    let prose = has_substance(evidence, file, &whole(&parts))?;
    Ok(Guide { file, parts, prose })
}

/// An import stands for its text, and is no reference by itself.
fn whole(parts: &[(String, String)]) -> String {
    let lines = parts.iter().flat_map(|(_, body)| body.lines());
    let is_import = |line: &&str| line.starts_with('@') && !line.trim_end().contains(' ');
    lines.filter(|line| !is_import(line)).collect::<Vec<_>>().join("\n")
}

fn is_useful(evidence: &Evidence<'_>, guide: &Guide<'_>) -> Result<Proof, Fault> {
    let Guide { file, parts, prose } = guide;
    for (part, body) in parts {
        let lines = body.lines().count();
        if lines > MAX_GUIDE_LINES || body.len() > MAX_GUIDE_BYTES {
            let size = format!("{lines} lines and {} KiB", body.len() >> 10);
            return Err(OVERSIZED.at(part, format!("it has {size}, all loaded on every turn")));
        }
    }
    if let Some(dead) = parts.iter().flat_map(|(part, _)| dead_references(evidence, part)).next() {
        return Err(dead);
    }
    if !prose::has_references(evidence.snapshot, file, &whole(parts), 1) {
        return Err(GENERIC.at(file, "it names no command or file of this repository"));
    }
    if prose.telling < MIN_GUIDE_WORDS {
        return Err(FILLER.at(file, "it says too little"));
    }
    Ok(Proof::new(file, "it has substance, and the commands and files that it names exist"))
}

fn rule<'a>(evidence: &Evidence<'_>, file: &'a AgentFile<'a>) -> Result<Rule<'a>, Fault> {
    let text = evidence.text(file.path)?;
    // A nested guide may be only a bridge to the one beside it, which is judged by itself.
    instructs(evidence, file.path, &whole(&[(String::new(), prose::body(&text))]))?;
    let is_governed =
        |other: &baba_repo::File| !matches!(other.name(), "AGENTS.md" | "CLAUDE.md" | "GEMINI.md");
    if file.kind == Kind::NestedGuide
        && !evidence.snapshot.under(home_of(file.path)).any(is_governed)
    {
        return Err(NEVER_LOADED.at(file.path, "its folder holds nothing to work on"));
    }
    match evidence
        .untruths(file.path)
        .iter()
        .find(|it| it.message.ends_with("no file loads this rule"))
    {
        Some(dead) => Err(NEVER_LOADED.at(file.path, &dead.message).on_line(dead.line)),
        None => Ok(Rule { file, text }),
    }
}

fn lacks_trigger(rule: &Rule<'_>) -> Option<Fault> {
    let (_, keys) = TRIGGERS.iter().find(|(client, _)| rule.file.layout.starts_with(client))?;
    let front = FrontMatter::of(&rule.text);
    let is_given = |key: &&str| {
        front.field(key).is_some_and(|(value, _)| !value.trim_matches(['"', '\'']).is_empty())
    };
    let message = format!("its front matter gives none of `{}`", keys.join("`, `"));
    (!keys.iter().any(is_given)).then(|| NEVER_LOADED.at(rule.file.path, message))
}

/// Rules that are all always loaded are fine, while together they are as short as one may be.
fn crowds_context(rules: &[&Rule<'_>]) -> Option<Fault> {
    let is_always_loaded = |rule: &&Rule<'_>| {
        let front = FrontMatter::of(&rule.text);
        let is_unscoped = rule.file.layout.starts_with(".cl") && front.globs().is_empty();
        is_unscoped || front.is("alwaysApply", "true") || front.is("trigger", "always_on")
    };
    let lines: usize = rules.iter().map(|rule| rule.text.lines().count()).sum();
    let message = format!("every rule is always loaded, {lines} lines in all");
    let first =
        rules.first().filter(|_| lines > MAX_RULE_LINES && rules.iter().all(is_always_loaded))?;
    Some(OVERSIZED.at(first.file.path, message))
}

fn is_long(rule: &Rule<'_>) -> Option<Fault> {
    let (lines, bytes) = (rule.text.lines().count(), rule.text.len());
    let message = format!("it has {lines} lines and {} KiB", bytes >> 10);
    (lines > MAX_RULE_LINES || bytes > 2 * MAX_GUIDE_BYTES)
        .then(|| OVERSIZED.at(rule.file.path, message))
}

fn readme(evidence: &Evidence<'_>) -> Answer {
    let mut files = evidence.in_root(|name| crate::lists(READMES, name));
    files.extend(
        [".github/README.md", "docs/README.md"]
            .into_iter()
            .filter(|file| evidence.snapshot.has(file)),
    );
    Answer::any(files.into_iter().map(|file| {
        let text = evidence.text(file)?;
        let prose = Prose::of(&text[..text.floor_char_boundary(1 << 10)]);
        match prose.filler().or((prose.telling < 2).then_some("has only a title")) {
            Some(fault) => Err(FILLER.at(file, format!("it {fault}"))),
            None => Ok(Proof::new(file, "it is a README")),
        }
    }))
}
