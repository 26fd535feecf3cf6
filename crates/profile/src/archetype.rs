//! The five shapes that a repository can have.

use baba_repo::{Role, Snapshot, path};

use crate::{Kind, Project};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Archetype {
    ApiBackend,
    OpinionatedMonolith,
    ReactiveFrontend,
    /// Also libraries and command-line programs.
    SystemsMicroservice,
    FullstackHybrid,
}

impl Archetype {
    pub(crate) fn of(snapshot: &Snapshot, projects: &[Project]) -> Self {
        let any = |kind| projects.iter().any(|project| project.has_kind(kind));
        let is_front_end = |p: &&Project| p.has_kind(Kind::Ui) || p.has_kind(Kind::MetaFramework);
        let mut front_ends = projects.iter().filter(is_front_end);
        if let Some(monolith) = projects.iter().find(|project| project.has_kind(Kind::Monolith)) {
            // A monolith's own asset pipeline shares its folder.
            let has_separate_ui = front_ends.any(|ui| {
                ui.dir != monolith.dir && !ui.dir.contains("static") && !ui.dir.contains("assets")
            });
            return if has_separate_ui { Self::FullstackHybrid } else { Self::OpinionatedMonolith };
        }
        let serves = any(Kind::Server)
            || any(Kind::MetaFramework) && (any(Kind::Orm) || any(Kind::Database))
            || projects.iter().any(|project| has_server_routes(snapshot, project));
        match (front_ends.next().is_some(), serves) {
            (true, true) => Self::FullstackHybrid,
            (true, false) => Self::ReactiveFrontend,
            (false, true) => Self::ApiBackend,
            (false, false) => Self::SystemsMicroservice,
        }
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::ApiBackend => "api_backend",
            Self::OpinionatedMonolith => "opinionated_monolith",
            Self::ReactiveFrontend => "reactive_frontend",
            Self::SystemsMicroservice => "systems_microservice",
            Self::FullstackHybrid => "fullstack_hybrid",
        }
    }
}

fn has_server_routes(snapshot: &Snapshot, project: &Project) -> bool {
    let is_handler = |file: &str| {
        let stem = path::name(file).split('.').next().unwrap_or_default();
        matches!(stem, "route" | "+server")
            || ["pages/api/", "server/api/", "server/routes/"].iter().any(|dir| file.contains(dir))
    };
    project.has_kind(Kind::MetaFramework)
        && snapshot.under(&project.dir).any(|f| f.role == Role::Source && is_handler(&f.path))
}
