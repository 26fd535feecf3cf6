//! A repository's profile, as every command that shows it does.

pub use baba_harness::stack::{Headline, Stack};
use baba_harness::stack::{folder, is_ui};
use baba_profile::{Kind, Profile};
use baba_repo::settings::Job;

use crate::page::Page;
use crate::ui::{BOLD, CODE, DIM, paint, plain};

const MAX_PROJECTS: usize = 12;

pub fn render(profile: &Profile, page: &mut Page) {
    let titles = |kind: &dyn Fn(Kind) -> bool| {
        profile.libraries(kind).iter().map(|library| library.title).collect::<Vec<_>>().join(", ")
    };
    let main = profile.main_project();
    for (label, value) in [
        ("Archetype", profile.archetype.id().to_owned()),
        ("Languages", profile.languages.join(", ")),
        (
            "Runtime",
            main.map(|p| format!("{}, with {}", p.runtime, p.package_manager)).unwrap_or_default(),
        ),
        ("Frameworks", titles(&|kind| kind.is_framework() && !is_ui(kind))),
        ("UI", titles(&is_ui)),
        ("Data", titles(&|kind| matches!(kind, Kind::Orm | Kind::Database))),
        ("Auth", titles(&|kind| kind == Kind::Auth)),
        ("Tests", titles(&|kind| matches!(kind, Kind::TestRunner | Kind::BrowserTests))),
    ] {
        if !value.is_empty() {
            page.labelled(DIM, &format!("  {label:<11}"), &value);
        }
    }

    page.heading(BOLD, "Commands");
    let width = profile
        .commands
        .values()
        .map(|command| command.run.chars().count())
        .max()
        .unwrap_or(0)
        .min(40);
    for job in Job::ALL {
        let shown = profile.commands.get(job).map_or_else(
            || paint(DIM, "none found"),
            |command| {
                format!(
                    "{}  {}",
                    paint(CODE, format!("{:<width$}", command.run)),
                    paint(DIM, &command.source)
                )
            },
        );
        page.line(&format!("  {}{shown}", paint(DIM, format!("{:<12}", job.name()))));
    }

    if profile.projects.len() > 1 {
        page.heading(BOLD, "Projects");
        let shown = &profile.projects[..profile.projects.len().min(MAX_PROJECTS)];
        let width =
            shown.iter().map(|project| folder(project).chars().count()).max().unwrap_or(0).min(36);
        for project in shown {
            let frameworks = project.libraries.iter().filter(|library| library.kind.is_framework());
            let parts = [project.language, project.package_manager]
                .into_iter()
                .chain(frameworks.map(|l| l.title));
            let parts: Vec<_> = parts.chain(project.is_tooling.then_some("tooling only")).collect();
            page.line(&format!(
                "  {}  {}",
                plain(format!("{:<width$}", folder(project))),
                paint(DIM, parts.join(", "))
            ));
        }
        page.more(profile.projects.len() - shown.len(), "--json");
    }
}
