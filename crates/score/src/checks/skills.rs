//! Skills, commands and subagents: what an agent loads on demand.

use super::Effort::{Moderate, Slight};
use super::{Check, Group, Outcome};
use crate::artefact::Kind;
use crate::tree::Tree;

const MIN_DESCRIPTION: usize = 40;

const SKILLS: Group =
    Group { kind: Kind::Skill, noun: "skill", example: ".agents/skills/<name>/SKILL.md" };
const COMMANDS: Group =
    Group { kind: Kind::Command, noun: "command", example: ".claude/commands/<name>.md" };
const SUBAGENTS: Group =
    Group { kind: Kind::Subagent, noun: "subagent", example: ".claude/agents/<name>.md" };

pub const CHECKS: &[Check] = &[
    Check {
        id: "SKL-01",
        title: "A skill",
        points: 4,
        effort: Moderate,
        needs: None,
        remediation: "Write down one recurring job, such as adding a migration, as a skill.",
        run: |tree| SKILLS.exists(tree),
    },
    Check {
        id: "SKL-02",
        title: "Skills are named and described",
        points: 3,
        effort: Slight,
        needs: Some("SKL-01"),
        remediation: "Put `name:` and `description:` in each skill's front matter.",
        run: |tree| are_introduced(tree, &SKILLS),
    },
    Check {
        id: "SKL-03",
        title: "A command or workflow",
        points: 3,
        effort: Moderate,
        needs: None,
        remediation: "Save a prompt that the team keeps typing as a slash command.",
        run: |tree| COMMANDS.exists(tree),
    },
    Check {
        id: "SKL-04",
        title: "Skills say when to use them",
        points: 2,
        effort: Slight,
        needs: Some("SKL-01"),
        remediation: "Spend at least 40 characters of each description on when the skill applies.",
        run: |tree| {
            SKILLS.each(tree, "has a description of 40 characters or more", |skill| {
                let length =
                    tree.front_matter(skill.path).value("description").encode_utf16().count();
                (length < MIN_DESCRIPTION).then(|| format!("has a {length}-character description"))
            })
        },
    },
    Check {
        id: "AGT-01",
        title: "A subagent",
        points: 3,
        effort: Moderate,
        needs: None,
        remediation: "Define a subagent for a job that deserves a fresh context, such as review.",
        run: |tree| SUBAGENTS.exists(tree),
    },
    Check {
        id: "AGT-02",
        title: "Subagents are named and described",
        points: 2,
        effort: Slight,
        needs: Some("AGT-01"),
        remediation: "Put `name:` and `description:` in each subagent's front matter.",
        run: |tree| are_introduced(tree, &SUBAGENTS),
    },
];

fn are_introduced(tree: &Tree<'_>, group: &Group) -> Outcome {
    group.each(tree, "has a name and a description", |file| {
        let fields = tree.front_matter(file.path);
        let key = ["name", "description"].into_iter().find(|key| fields.value(key).is_empty())?;
        Some(if fields.has(key) {
            format!("has no value on the line of `{key}:`, and only `|` or `>` continues it")
        } else {
            format!("has no `{key}` in its front matter")
        })
    })
}
