//! The text of AGENTS.md. Nothing in it changes unless the repository's stack or commands do.

use baba_profile::{Archetype, Ecosystem, Kind, in_dir};
use baba_repo::ledger::Mark;
use baba_repo::settings::Job;
use baba_repo::{Role, path};

use super::migrate::hard_rules;
use super::{HARD_LIMIT, TARGET_TOKENS};
use crate::markdown::{code, plain_name};
use crate::{Facts, Skill, architecture};

const RULES_HEADING: &str = "## Rules";

/// Each with the words that show a team's guide already says it.
const INVARIANTS: [(&str, &[&str]); 3] = [
    ("Add no needless or duplicate code.", &["duplica", "reuse", "yagni", "reutiliz"]),
    ("Refactor only within the task.", &["refactor", "unrelated", "refator"]),
    (
        "Validate changes with a test.",
        &[
            "add test",
            "write test",
            "run the test",
            "run test",
            "a test",
            "tests pass",
            "tdd",
            "teste",
        ],
    ),
];

pub(super) struct Pointers<'a> {
    pub skills: &'a [Skill],
    /// The team's instructions that a reader of the root guide would otherwise miss.
    pub team_files: Vec<&'a str>,
    /// The text of the skill that the team's instructions were moved to.
    pub moved_text: &'a str,
    pub has_map: bool,
}

pub(super) struct RootGuide<'a> {
    pub facts: Facts<'a>,
    pub pointers: Pointers<'a>,
    pub max_tokens: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Commands,
    Rules,
    Skills,
}

/// What gives way first when the budget is short.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Required,
    TeamRule,
    Useful,
    Convenient,
}

#[derive(Clone)]
struct Line {
    section: Section,
    priority: Priority,
    text: String,
}

/// Whether the generated lines are a guide of ours, rather than additions to a team's.
pub(super) fn is_whole_guide(marks: &[Mark]) -> bool {
    marks.contains(&Mark::of(RULES_HEADING))
}

/// The archetype, the runtimes and up to `libraries` of what matters most.
pub fn summary(facts: Facts<'_>, libraries: usize) -> String {
    let profile = facts.profile;
    let mut parts: Vec<String> = Vec::new();
    let mut runtimes = Vec::new();
    for project in profile.projects.iter().filter(|project| !project.is_tooling).take(50) {
        if runtimes.len() < 2 && !runtimes.contains(&project.ecosystem) {
            runtimes.push(project.ecosystem);
            if project.language == "typescript" || project.language == "kotlin" {
                parts.push(
                    if project.language == "kotlin" { "Kotlin" } else { "TypeScript" }.into(),
                );
            }
            parts.push(project.runtime.to_string());
        }
    }
    if parts.is_empty() {
        parts.extend(profile.languages.iter().map(|language| (*language).to_owned()));
    }
    let named = [
        profile.libraries(Kind::is_framework),
        profile.libraries(|kind| matches!(kind, Kind::Orm | Kind::Database)),
    ];
    parts.extend(named.concat().iter().take(libraries).map(|library| library.title.to_owned()));
    match (kind_of_thing(facts), parts.join(", ")) {
        (kind, stack) if stack.is_empty() => format!("{kind}."),
        (kind, stack) => format!("{kind}: {stack}."),
    }
}

fn kind_of_thing(facts: Facts<'_>) -> &'static str {
    let is_entry =
        |file: &str| matches!(path::name(file), "main.go" | "main.rs") || file.contains("src/bin/");
    let has_entry =
        || facts.snapshot.files().any(|file| file.role == Role::Source && is_entry(&file.path));
    let is_page = |file: &str| {
        let is_template =
            matches!(path::extension(file), "html" | "ejs" | "pug" | "erb" | "jinja" | "j2");
        is_template
            && (file.contains("templates/") || file.contains("views/"))
            && !file.contains("mail")
    };
    let has_pages = || {
        facts
            .snapshot
            .files()
            .filter(|file| file.role == Role::Source && is_page(&file.path))
            .nth(2)
            .is_some()
    };
    match (facts.profile.archetype, facts.profile.main_project().map(|project| project.ecosystem)) {
        (Archetype::ApiBackend, _) if has_pages() => "Server-rendered web app",
        (Archetype::ApiBackend, _) => "API backend",
        (Archetype::OpinionatedMonolith, _) => "Web monolith",
        (Archetype::ReactiveFrontend, _) => "Front end",
        (Archetype::FullstackHybrid, _) => "Full-stack app",
        (_, Some(Ecosystem::Go | Ecosystem::Rust)) if has_entry() => "Systems program or service",
        (_, Some(Ecosystem::Go | Ecosystem::Rust)) => "Library",
        (_, Some(_)) => "Package",
        (_, None) => "Project",
    }
}

fn label(job: Job) -> &'static str {
    match job {
        Job::Install => "Install",
        Job::Build => "Build",
        Job::Test => "Test",
        Job::Lint => "Lint",
        Job::Typecheck => "Types",
        Job::Format => "Format",
    }
}

impl RootGuide<'_> {
    /// A whole guide. `peoples` is what they have since added to it.
    pub fn whole(&self, peoples: &str) -> String {
        let name = self
            .facts
            .profile
            .name
            .as_deref()
            .map(|name| plain_name(name_of_module(name)))
            .filter(|name| !name.is_empty());
        let mut head = format!(
            "# {}\n\n{}\n",
            name.as_deref().unwrap_or("Agent guide"),
            summary(self.facts, 3)
        );
        if let Some(pointer) = self.team_pointer("") {
            head += &format!("\n{pointer}\n");
        }
        let render = |lines: &[Line]| {
            let sections = [
                (Section::Commands, "## Commands"),
                (Section::Rules, RULES_HEADING),
                (Section::Skills, "## Read before changing"),
            ];
            let mut text = head.clone();
            for (section, heading) in sections {
                let list: String = lines
                    .iter()
                    .filter(|l| l.section == section)
                    .map(|l| format!("- {}\n", l.text))
                    .collect();
                if !list.is_empty() {
                    text += &format!("\n{heading}\n\n{list}");
                }
            }
            text
        };

        let mut lines = self.commands(|_| false);
        lines.extend(INVARIANTS.map(|(text, _)| Line {
            section: Section::Rules,
            priority: Priority::Required,
            text: text.into(),
        }));
        let rules = hard_rules(self.pointers.moved_text).into_iter();
        lines.extend(rules.map(|text| Line {
            section: Section::Rules,
            priority: Priority::TeamRule,
            text,
        }));
        lines.extend(self.pointers.skills.iter().map(|skill| {
            let subject = skill.read_before[..1].to_uppercase() + &skill.read_before[1..];
            Line {
                section: Section::Skills,
                priority: Priority::Required,
                text: format!("{subject}: `{}`", skill.path()),
            }
        }));
        if self.pointers.has_map {
            let text = format!("Structure: `{}`", architecture::FILE);
            lines.push(Line { section: Section::Skills, priority: Priority::Convenient, text });
        }

        let mut kept = fit(&lines, self.budget(), &render);
        let has_rule =
            |lines: &[Line]| lines.iter().any(|line| line.priority == Priority::TeamRule);
        if has_rule(&lines) && !has_rule(&kept) && self.max_tokens.is_none() {
            lines.retain(|line| line.priority <= Priority::TeamRule);
            kept = fit(&lines, HARD_LIMIT, &render);
        }
        // A command line that someone rewrote is theirs, even when we come to agree with it.
        let is_theirs = |line: &Line| {
            let label = line.text.split_inclusive(':').next().unwrap_or_default();
            line.section == Section::Commands
                && peoples.lines().any(|l| l.trim_start_matches(['-', '*', ' ']).starts_with(label))
        };
        kept.retain(|line| !is_theirs(line));
        render(&kept)
    }

    /// Only what the team's own guide lacks.
    pub fn additions(&self, known: &str) -> String {
        let lower = known.to_lowercase();
        let required =
            |text: String| Line { section: Section::Rules, priority: Priority::Required, text };
        let mut lines = Vec::new();
        let names_stack = |project: &baba_profile::Project| {
            let words = [project.language, project.runtime.name]
                .into_iter()
                .chain(project.libraries.iter().filter(|l| l.kind.is_framework()).map(|l| l.title));
            words.map(str::to_lowercase).any(|word| {
                lower
                    .split(|c: char| !c.is_alphanumeric() && c != '.')
                    .any(|found| found.trim_end_matches('.') == word)
            })
        };
        if self.facts.profile.main_project().is_some_and(|project| !names_stack(project)) {
            lines.push(required(summary(self.facts, 3)));
        }
        lines.extend(self.commands(|run| known.contains(run.rsplit(" && ").next().unwrap_or(run))));
        let unsaid =
            INVARIANTS.iter().filter(|(_, signs)| !signs.iter().any(|sign| lower.contains(sign)));
        lines.extend(unsaid.map(|(text, _)| required((*text).into())));
        lines.extend(self.team_pointer(known).map(required));
        let unnamed = self
            .pointers
            .skills
            .iter()
            .filter(|skill| !known.contains(path::parent(&skill.path())));
        lines.extend(unnamed.map(|skill| {
            required(format!("Before changing {}, read `{}`.", skill.read_before, skill.path()))
        }));

        let render = |lines: &[Line]| match lines {
            [] => String::new(),
            _ => format!(
                "\n## Quick reference\n\n{}",
                lines.iter().map(|line| format!("- {}\n", line.text)).collect::<String>()
            ),
        };
        render(&fit(&lines, TARGET_TOKENS - 1, &render))
    }

    /// A larger budget in the settings makes room for the team's text, not for more of ours.
    fn budget(&self) -> usize {
        self.max_tokens.unwrap_or(usize::MAX).min(TARGET_TOKENS - 1)
    }

    fn team_pointer(&self, known: &str) -> Option<String> {
        let files: Vec<_> = self
            .pointers
            .team_files
            .iter()
            .filter(|file| !known.contains(**file))
            .map(|file| code(file))
            .collect();
        (!files.is_empty()).then(|| format!("Read {} before any change.", files.join(" and ")))
    }

    fn commands(&self, is_known: impl Fn(&str) -> bool) -> Vec<Line> {
        let profile = self.facts.profile;
        let line = |priority, label: &str, run: &str| {
            let text =
                format!("{label}: {}", crate::markdown::command(&baba_repo::secret::mask(run))?);
            (!is_known(run)).then_some(Line { section: Section::Commands, priority, text })
        };
        let mut lines = Vec::new();
        for (job, command) in &profile.commands {
            let priority = match job {
                Job::Test | Job::Lint => Priority::Required,
                Job::Typecheck | Job::Build | Job::Install => Priority::Useful,
                Job::Format => Priority::Convenient,
            };
            lines.extend(line(priority, label(*job), &command.run));
        }
        let others = profile.projects.iter().skip(1).filter(|p| !p.is_member && !p.is_tooling);
        for project in others.take(3) {
            let Some(test) = project.commands.get(&Job::Test) else { continue };
            let run = in_dir(&project.dir, &test.run);
            if profile.command(Job::Test) != Some(&run) {
                let name = if project.dir.is_empty() {
                    project.language
                } else {
                    path::name(&project.dir)
                };
                lines.extend(line(Priority::Useful, &format!("Test {}", plain_name(name)), &run));
            }
        }
        lines
    }
}

/// `example.com/team/shop/v2` is called `shop`.
fn name_of_module(name: &str) -> &str {
    let is_major = |part: &&str| part.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    name.rsplit('/').find(|part| !is_major(part)).unwrap_or(name)
}

/// The required lines, and by priority each other line that still fits, in their first order.
fn fit(lines: &[Line], budget: usize, render: &dyn Fn(&[Line]) -> String) -> Vec<Line> {
    let mut chosen: Vec<_> = lines.iter().map(|line| line.priority == Priority::Required).collect();
    let pick = |chosen: &[bool]| {
        lines.iter().zip(chosen).filter(|(_, c)| **c).map(|(l, _)| l.clone()).collect::<Vec<_>>()
    };
    let mut optional: Vec<_> = (0..lines.len()).filter(|index| !chosen[*index]).collect();
    optional.sort_by_key(|index| lines[*index].priority);
    for index in optional {
        chosen[index] = true;
        chosen[index] = baba_tokens::count(&render(&pick(&chosen))) <= budget;
    }
    pick(&chosen)
}
