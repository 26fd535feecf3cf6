//! The five skills: advice for the libraries found, with this repository's files as examples.

mod advice;
mod examples;
mod globs;
mod scope;

use std::collections::BTreeSet;

use baba_profile::Kind;
use baba_repo::settings::Job;
use baba_repo::{PlanError, path};

use self::advice::Sheet;
pub use self::examples::has_tests;
use self::scope::Scope;
use crate::markdown;
use crate::{Facts, Refresh, Writer};

pub const SKILLS_DIR: &str = ".agents/skills";
/// The skill that teaches other agents to hand a task to ours. It is the same in every repository.
pub const DELEGATION_SKILL: &str = "terminal-coding-agent";
pub const DELEGATION: &str = include_str!("../../advice/terminal-coding-agent.md");
/// Bodies come out at about 250 tokens: no advice is added past this.
const MAX_BODY_TOKENS: usize = 290;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Backend,
    Database,
    Frontend,
    Security,
    Testing,
}

impl Topic {
    pub const ALL: [Self; 5] =
        [Self::Backend, Self::Database, Self::Frontend, Self::Security, Self::Testing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Backend => "backend",
            Self::Database => "database",
            Self::Frontend => "frontend",
            Self::Security => "security",
            Self::Testing => "testing",
        }
    }

    pub fn applies(self, facts: Facts<'_>) -> bool {
        let any =
            |kinds: &[Kind]| !facts.profile.libraries(|kind| kinds.contains(&kind)).is_empty();
        match self {
            Self::Backend => {
                any(&[Kind::Monolith, Kind::Server])
                    || any(&[Kind::MetaFramework]) && !facts.map.routes.is_empty()
                    || advice::serves_plain_http(facts)
            }
            Self::Database => any(&[Kind::Orm, Kind::Database]),
            Self::Frontend => any(&[Kind::Ui, Kind::MetaFramework, Kind::Styling]),
            Self::Security => any(&[Kind::Auth, Kind::Monolith]),
            Self::Testing => facts.profile.command(Job::Test).is_some(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Skill {
    pub topic: Topic,
    pub description: String,
    /// Completes "read this before changing …".
    pub read_before: String,
    /// The whole of SKILL.md.
    pub text: String,
    /// The files that it is about.
    pub globs: Vec<String>,
}

impl Skill {
    pub fn path(&self) -> String {
        file_of(self.topic.name())
    }

    /// `None` if the topic does not apply, or we know nothing specific about it.
    pub fn of(topic: Topic, facts: Facts<'_>) -> Option<Self> {
        if !topic.applies(facts) {
            return None;
        }
        let sheet = Sheet::of(topic);
        // Keeping to the examples already named spares the file needless changes.
        let earlier = facts.snapshot.read(&file_of(topic.name())).unwrap_or_default();
        let scope = Scope::of(topic, facts, &earlier);
        let mut advice = sheet.lines(facts, &earlier);
        if advice.is_empty() {
            return None;
        }
        let mut closing = String::new();
        if let Some(test) = facts.profile.command(Job::Test).filter(|_| topic == Topic::Testing)
            && let Some(test) = markdown::command(test)
        {
            closing = format!("- Before finishing: {test}\n");
        }

        let body = |advice: &[advice::Line]| {
            let list: String = advice.iter().map(|line| format!("- {}\n", line.text)).collect();
            let intro =
                if scope.intro.is_empty() { String::new() } else { format!("{}\n\n", scope.intro) };
            format!("# {}\n\n{intro}{list}{closing}", sheet.title)
        };
        // Every library keeps its first line before any keeps its second.
        while baba_tokens::count(&body(&advice)) > MAX_BODY_TOKENS
            && let Some((least, _)) = advice.iter().enumerate().max_by_key(|(_, line)| line.rank)
            && advice.len() > 1
        {
            advice.remove(least);
        }
        let text = format!("{}\n{}", front_matter(topic.name(), &sheet.description), body(&advice));
        Some(Self {
            topic,
            description: sheet.description,
            read_before: sheet.read_before,
            text,
            globs: scope.globs,
        })
    }
}

pub(crate) fn file_of(name: &str) -> String {
    format!("{SKILLS_DIR}/{name}/SKILL.md")
}

/// `description` holds no quote or backslash.
pub(crate) fn front_matter(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: \"{description}\"\n---\n")
}

/// Returns the skills that apply and will exist. Without `write`, that is those already there.
pub(crate) fn plan(
    facts: Facts<'_>,
    write: bool,
    writer: &mut Writer<'_>,
) -> Result<Vec<Skill>, PlanError> {
    let mut skills: Vec<_> =
        Topic::ALL.into_iter().filter_map(|topic| Skill::of(topic, facts)).collect();
    if write {
        for skill in &skills {
            writer.generate(&skill.path(), &skill.text, Refresh::Lines)?;
        }
        for topic in Topic::ALL {
            writer.retire(&path::join(SKILLS_DIR, topic.name()))?;
        }
        write_index(writer)?;
    }
    skills.retain(|skill| matches!(writer.plan.read(&skill.path()), Ok(Some(_))));
    Ok(skills)
}

/// The names of all skills in the shared folder once the plan is applied, the team's own included.
pub(crate) fn present(writer: &mut Writer<'_>) -> BTreeSet<String> {
    let dir = writer.plan.real_path(SKILLS_DIR).unwrap_or_else(|_| SKILLS_DIR.into());
    let on_disk = writer.snapshot.under(&dir).map(|file| file.path.clone());
    let planned = writer.plan.changes().into_iter().map(|change| change.path);
    let name_of = |file: String| {
        let name = path::strip(&file, &dir)?.strip_suffix("/SKILL.md")?;
        let is_valid = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        (is_valid && writer.plan.exists(&file)).then(|| name.to_owned())
    };
    on_disk.chain(planned).filter_map(name_of).collect()
}

fn write_index(writer: &mut Writer<'_>) -> Result<(), PlanError> {
    let file = format!("{SKILLS_DIR}/README.md");
    let mut rows = String::new();
    for name in present(writer) {
        let skill = writer.plan.read(&file_of(&name)).ok().flatten().unwrap_or_default();
        let description = skill.lines().take(20).find_map(|line| line.strip_prefix("description:"));
        let description = description
            .map(|text| text.trim().trim_matches(['"', '\'']))
            .filter(|text| text.len() > 2);
        let first_sentence = description.and_then(|text| text.split_inclusive(". ").next());
        let summary =
            first_sentence.map(|text| format!(": {}", text.trim_end())).unwrap_or_default();
        rows += &format!("- [{name}]({name}/SKILL.md){summary}\n");
    }
    if rows.is_empty() {
        return writer.retire(&file);
    }
    writer.generate(
        &file,
        &format!("# Skills\n\nAn agent reads each one only when its task calls for it.\n\n{rows}"),
        Refresh::Lines,
    )
}
