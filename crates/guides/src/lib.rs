//! Instructions and skills: what each client reads, and how to write them without losing a team's own.

mod architecture;
mod budget;
pub mod clients;
mod instructions;
pub mod markdown;
mod skills;
mod writer;

use std::collections::BTreeSet;

use baba_map::Map;
use baba_profile::Profile;
use baba_repo::settings::{Client, Part};
use baba_repo::{PlanError, Snapshot};

pub use crate::budget::TokenGuard;
pub use crate::clients::in_use as clients_in_use;
pub use crate::instructions::{
    HARD_LIMIT, Loaded, Migration, Moved, TARGET_TOKENS, loaded, loaded_from, summary,
};
pub use crate::skills::{DELEGATION, DELEGATION_SKILL, SKILLS_DIR, Skill, Topic, has_tests};
pub use crate::writer::{Refresh, Skipped, Writer};

/// All that the guides may say about a repository.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub snapshot: &'a Snapshot,
    pub profile: &'a Profile,
    pub map: &'a Map,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub parts: BTreeSet<Part>,
    /// Beyond Claude Code and those that the repository shows in use.
    pub targets: BTreeSet<Client>,
    pub migration: Migration,
    /// The most that the generated root guide may cost.
    pub max_tokens: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Written {
    /// The real path of the root guide, if we may write it.
    pub guide: Option<String>,
    /// Whether that file is the team's, which only gains what is missing.
    pub keeps_team_text: bool,
    pub moved: Option<Moved>,
    /// What a person should know, and only a person can mend.
    pub notes: Vec<String>,
}

/// Plans the requested guides in `writer`.
pub fn write(
    facts: Facts<'_>,
    request: &Request,
    writer: &mut Writer<'_>,
) -> Result<Written, PlanError> {
    let wants = |part| request.parts.contains(&part);
    let clients = clients::in_use(writer, &request.targets);
    let mut written = Written::default();

    let mut team = instructions::Team::read(writer);
    if wants(Part::Agents) {
        written.moved = team.migrate(facts, request, writer)?;
    }
    let skills = skills::plan(facts, wants(Part::Skills), writer)?;
    if wants(Part::Architecture) {
        writer.generate(architecture::FILE, &architecture::render(facts), Refresh::Lines)?;
    }
    if wants(Part::Agents) {
        team.write_root(facts, request, &skills, writer, &mut written)?;
    }
    if wants(Part::Rules) {
        clients::write_rules(&skills, &clients, writer)?;
    }
    if wants(Part::Bridges) {
        team.bridge(writer)?;
        clients::bridge(&clients, writer, &mut written.notes)?;
    }
    Ok(written)
}
