//! Skills, commands and subagents that a client can see, and that say what to do.

use baba_audit::{FrontMatter, skill_description};
use baba_repo::{Severity, path};

use super::{Answers, instructs};
use crate::answer::{Answer, FILLER, Fault, MALFORMED, Proof};
use crate::evidence::Evidence;
use crate::inventory::{AgentFile, Kind};
use crate::prose::{self, Prose};

const MIN_DESCRIPTION_CHARS: usize = 40;

/// What any of the three holds.
struct Card<'a> {
    file: &'a AgentFile<'a>,
    has_name: bool,
    description: String,
    body: String,
}

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let cards = |kind| {
        evidence.inventory.of(kind).map(|file| Card::read(evidence, file)).collect::<Vec<_>>()
    };
    let (skills, commands, subagents) =
        (cards(&[Kind::Skill]), cards(&[Kind::Command]), cards(&[Kind::Subagent]));
    let any = |cards: &[Result<Card<'_>, Fault>], what: &str| {
        Answer::any(cards.iter().map(|card| {
            let card = card.as_ref().map_err(Fault::clone)?;
            card.works(evidence)?;
            Ok(Proof::new(card.file.path, format!("it is a {what} that a client loads")))
        }))
    };
    let (skill, subagent) = (any(&skills, "skill"), any(&subagents, "subagent"));
    let each_skill = |fault: &dyn Fn(&Card<'_>) -> Option<Fault>| {
        skill.clone().unless(|| skills.iter().flatten().find_map(fault))
    };
    vec![
        (
            "SKL-02",
            each_skill(&|card| card.format_errors(evidence).next().or_else(|| card.undescribed())),
        ),
        ("SKL-04", each_skill(&|card| card.vague())),
        ("SKL-01", skill),
        ("SKL-03", any(&commands, "command")),
        (
            "AGT-02",
            subagent.clone().unless(|| subagents.iter().flatten().find_map(Card::undescribed)),
        ),
        ("AGT-01", subagent),
    ]
}

impl<'a> Card<'a> {
    fn read(evidence: &Evidence<'_>, file: &'a AgentFile<'a>) -> Result<Self, Fault> {
        if path::extension(file.path) == "toml" {
            let data = evidence.data(file.path)?;
            let field = |key: &str| data[key].as_str().unwrap_or_default().to_owned();
            let body = field("prompt") + &field("developer_instructions");
            return Ok(Self { file, has_name: true, description: field("description"), body });
        }
        let text = evidence.text(file.path)?;
        // These clients name a subagent after its file.
        let is_named_by_file =
            file.layout.starts_with(".opencode") || file.layout.starts_with(".github/agents");
        Ok(Self {
            file,
            has_name: is_named_by_file
                || FrontMatter::of(&text).field("name").is_some_and(|(name, _)| !name.is_empty()),
            description: skill_description(&text).unwrap_or_default(),
            body: prose::body(&text),
        })
    }

    fn works(&self, evidence: &Evidence<'_>) -> Result<(), Fault> {
        instructs(evidence, self.file.path, &self.body)?;
        // Some clients forgive a wrong name, but none offers a skill that it cannot describe.
        let is_fatal = |fault: &Fault| {
            fault.message.contains("front matter") || fault.message.contains("no `description`")
        };
        self.format_errors(evidence).find(is_fatal).map_or(Ok(()), Err)
    }

    fn format_errors(&self, evidence: &Evidence<'_>) -> impl Iterator<Item = Fault> {
        let untruths = evidence.untruths(self.file.path).into_iter();
        let errors =
            untruths.filter(|it| it.rule == "skill-format" && it.severity == Severity::Error);
        errors.map(|it| MALFORMED.at(&it.file, &it.message).on_line(it.line))
    }

    fn undescribed(&self) -> Option<Fault> {
        match Prose::of(&self.description).filler() {
            _ if !self.has_name => Some(MALFORMED.at(self.file.path, "it has no `name`")),
            filler => Some(FILLER.at(self.file.path, format!("its description {}", filler?))),
        }
    }

    fn vague(&self) -> Option<Fault> {
        let is_short = self.description.len() < MIN_DESCRIPTION_CHARS;
        let hollowness = Prose::of(&self.description).hollowness(|| false);
        let fault = hollowness.or(is_short.then_some("is too short to say when to use it"))?;
        Some(FILLER.at(self.file.path, format!("its description {fault}")))
    }
}
