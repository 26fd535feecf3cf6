//! Moves a team's long instructions, whole, into a skill.

use baba_repo::{PlanError, path, secret};

use super::{AGENTS, CLAUDE, CURSOR, Guide, Team};
use crate::skills::{self, SKILLS_DIR};
use crate::{Facts, Request, Topic, Writer, markdown};

/// Up to this, in all, a team's instructions stay always loaded.
const MAX_KEPT_TOKENS: usize = 1000;
const MAX_RULE_TOKENS: usize = 40;

/// How the blocks start that other tools keep in a guide, and would only write again if they moved.
const MANAGED_BLOCKS: [&str; 3] =
    ["<laravel-boost-guidelines>", "<!-- BEGIN:nextjs-agent-rules", "<!-- nx configuration start"];

/// Words that make a statement a hard rule, in English and Portuguese.
const HARD_WORDS: &[&str] = &[
    "never",
    "always",
    "must",
    "do not",
    "don't",
    "forbidden",
    "nunca",
    "sempre",
    "jamais",
    "proibido",
    "obrigatório",
    "deve",
    "devem",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Migration {
    /// If the instructions are long, and were not kept on an earlier run.
    WhenLong,
    /// Long instructions are left entirely alone.
    OnlyOnRequest,
    Always,
    /// This one file.
    From(String),
    Never,
}

#[derive(Debug, Clone)]
pub struct Moved {
    /// Each file that was moved, with its backup.
    pub sources: Vec<(String, String)>,
    pub skill: String,
    pub tokens: usize,
}

impl Team {
    pub fn migrate(
        &mut self,
        facts: Facts<'_>,
        request: &Request,
        writer: &mut Writer<'_>,
    ) -> Result<Option<Moved>, PlanError> {
        let root = self.root().clone();
        let has_text = !root.text.trim().is_empty();
        let mut sources: Vec<_> =
            has_text.then_some(&root).into_iter().chain(self.others()).cloned().collect();
        if let Migration::From(file) = &request.migration {
            let named = Guide::read(Vec::new(), file, writer);
            sources = vec![
                self.guides.iter().find(|guide| guide.real == named.real).cloned().unwrap_or(named),
            ];
        }
        // An ignored guide is someone's private one, and must not end up in a committed skill.
        for guide in sources.iter().filter(|guide| !guide.is_writable) {
            writer.may_write(&guide.real);
        }
        sources.retain(|guide| guide.is_writable && !guide.text.trim().is_empty());
        let mut distinct: Vec<&Guide> = Vec::new();
        for guide in &sources {
            if !distinct.iter().any(|known| known.text.trim() == guide.text.trim()) {
                distinct.push(guide);
            }
        }

        let tokens = distinct.iter().map(|guide| baba_tokens::count(&guide.text)).sum();
        let was_kept = writer.ledger.get(&root.real).is_some()
            || request.max_tokens.is_some_and(|max| max >= tokens);
        let is_managed = distinct
            .iter()
            .any(|guide| MANAGED_BLOCKS.iter().any(|start| guide.text.contains(start)));
        let is_due = tokens > MAX_KEPT_TOKENS && !was_kept && !is_managed;
        match request.migration {
            Migration::OnlyOnRequest if is_due => {
                writer.skip(
                    &root.real,
                    "the team's instructions are long: `baba agents migrate` moves them to a skill",
                );
                return Ok(None);
            }
            Migration::WhenLong if is_due => {}
            Migration::Always | Migration::From(_) if !sources.is_empty() => {}
            _ => return Ok(None),
        }
        let name = skill_name(facts, writer);
        let skill = skills::file_of(&name);
        if !root.is_writable || !writer.may_write(&skill) {
            return Ok(None);
        }

        if !writer.plan.exists(&skill) {
            let description =
                "The team's own rules and conventions for this repository. Read before any change.";
            let note = "Paths outside links start at the repository's root.";
            writer.plan.write(
                &skill,
                &format!("{}\n{note}\n", skills::front_matter(&name, description)),
            )?;
        }
        for guide in distinct {
            let is_file = |file: &str| facts.snapshot.get(file).is_some();
            let text = markdown::rebase(
                &guide.text,
                path::parent(&guide.real),
                path::parent(&skill),
                is_file,
            );
            let origin = markdown::plain_name(&guide.real);
            writer.plan.append(
                &skill,
                &format!("\n<!-- From {origin} -->\n\n{}\n", text.trim_matches('\n')),
            )?;
        }
        writer.ledger.set_moved_guide(&skill);
        let mut moved = Moved { sources: Vec::new(), skill, tokens };
        for guide in &sources {
            moved.sources.push((guide.real.clone(), writer.back_up(&guide.real)?));
            self.vacate(guide, &moved.skill, writer)?;
        }
        Ok(Some(moved))
    }

    /// Leaves in a moved file's place only what leads its readers on.
    fn vacate(
        &mut self,
        guide: &Guide,
        skill: &str,
        writer: &mut Writer<'_>,
    ) -> Result<(), PlanError> {
        let mut links = writer.snapshot.all_files().iter().filter(|file| file.linked);
        let is_link_target = links
            .any(|file| writer.plan.real_path(&file.path).is_ok_and(|real| real == guide.real));
        let way = path::relative(path::parent(&guide.real), &writer.as_spelt(AGENTS));
        writer.ledger.forget(&guide.real);
        let mut left = String::new();
        if guide.real == self.root().real {
            writer.plan.write(&guide.real, "")?;
        } else if guide.is(CURSOR) && !is_link_target {
            writer.plan.remove(&guide.real)?;
        } else {
            left = if guide.is(CLAUDE) {
                format!("@{way}\n")
            } else {
                format!("Follow `{AGENTS}` and `{skill}`.\n")
            };
            writer.plan.write(&guide.real, &left)?;
        }
        if let Some(known) = self.guides.iter_mut().find(|known| known.real == guide.real) {
            known.text = left;
        }
        Ok(())
    }
}

/// The skill of an earlier migration, else a free name made from the project's.
fn skill_name(facts: Facts<'_>, writer: &Writer<'_>) -> String {
    let earlier =
        writer.ledger.moved_guide().and_then(|file| path::strip(path::parent(file), SKILLS_DIR));
    let project =
        facts.profile.name.as_deref().or(facts.snapshot.root().file_name()).unwrap_or_default();
    let lower = earlier.unwrap_or(path::name(project)).to_ascii_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(48).collect();
    // YAML would read a name without a letter as a number.
    let slug =
        if slug.contains(char::is_alphabetic) { slug.trim_end_matches('-') } else { "project" };
    let is_taken = |name: &String| {
        Topic::ALL.iter().any(|topic| topic.name() == name)
            || earlier != Some(name)
                && [SKILLS_DIR, ".claude/skills"]
                    .iter()
                    .any(|dir| writer.snapshot.has_dir(&path::join(dir, name)))
            || earlier != Some(name) && writer.snapshot.root().join(skills::file_of(name)).exists()
    };
    let numbered = (2..).map(|number| format!("{slug}-rules-{number}"));
    let mut names = [slug.to_owned(), format!("{slug}-rules")].into_iter().chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Whether the rules below a heading hold everywhere, and not for one part or as an example.
fn is_general(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let has = |stems: &str| stems.split(' ').any(|stem| heading.contains(stem));
    has(
        "rule regra conven guideline diretri principle important critical mandatory non-negotiable constraint \
         boundar guardrail standard general style workflow security test git commit always never don't",
    ) && !has("example exemplo bad legacy only when review revis release / ( `")
        && !heading.contains(" for ")
}

/// The statements of `text` that are hard rules and can stand alone, the most emphatic first.
pub(super) fn hard_rules(text: &str) -> Vec<String> {
    let emphasis = |statement: &str| {
        let words: String =
            statement.replace('’', "'").replace(|c: char| !c.is_alphanumeric() && c != '\'', " ");
        let (shouted, spoken) =
            (format!(" {} ", words.trim()), format!(" {} ", words.trim().to_lowercase()));
        let ranks =
            HARD_WORDS.iter().filter(|word| spoken.contains(&format!(" {word} "))).map(|word| {
                let leads = spoken.starts_with(&format!(" {word} "));
                (!shouted.contains(&format!(" {} ", word.to_uppercase())), !leads)
            });
        let leans_on_context = [" it ", " this ", " these ", " they ", " otherwise "]
            .iter()
            .any(|word| spoken.starts_with(word))
            || [" above ", " below ", " following "].iter().any(|word| spoken.contains(word));
        ranks.min().filter(|_| !leans_on_context)
    };
    // A rebased link or import would be wrong at the root.
    let travels = |rule: &String| {
        rule.len() < 400 && !rule.contains("../") && !rule.contains("][") && !rule.contains("](#")
    };
    let statements = markdown::statements(text, is_general).into_iter().filter(travels);
    let mut rules: Vec<_> = statements.filter_map(|rule| Some((emphasis(&rule)?, rule))).collect();
    rules.sort_by_key(|(emphasis, _)| *emphasis);
    let mut kept: Vec<String> = Vec::new();
    for (_, rule) in rules.into_iter().take(200) {
        if !kept.contains(&rule)
            && baba_tokens::count(&rule) <= MAX_RULE_TOKENS
            && secret::mask(&rule) == rule
        {
            kept.push(rule);
        }
    }
    kept
}
