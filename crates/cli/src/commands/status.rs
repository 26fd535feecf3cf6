//! Bare `baba`: where the repository stands, and the one next step.

use baba_harness::{Depth, Fix, Options};
use baba_score::Config;
use serde::Serialize;

use crate::failure::Failure;
use crate::page::Page;
use crate::target::{Reach, Target};
use crate::ui::{CODE, DIM, Ui};
use crate::{Global, Outcome};

#[derive(Serialize)]
struct Status<'a> {
    level: u8,
    points: u32,
    next: &'a str,
}

pub fn run(global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let target = Target::default();
    let root = target.root()?;
    // Typed in a home folder, it must not read the whole disk first.
    if baba_repo::git::top(&root).is_none() && !ui.wants_json() {
        ui.print("This folder is not in a git repository.\nNext: `baba scan PATH` scores any folder; `baba --help` lists the commands.\n")?;
        return Ok(Outcome::Fine);
    }
    let repository = target.open(Reach::IgnoredToo, global, ui)?;
    let survey = repository.survey(Depth::Map, ui);
    let config = Config::load(&repository.snapshot)?;
    let fix = Fix::plan(&survey, &config, &Options::remembered(&repository.settings))?;
    let (level, score) = (&fix.before.level, fix.before.score);
    let next = match (fix.visible_changes().is_empty(), survey.was_fixed()) {
        (true, _) => "`baba scan` shows what is left to do by hand.".to_owned(),
        (false, true) => "`baba fix` brings the generated files up to date.".to_owned(),
        (false, false) => format!(
            "`baba fix` shows a plan that leaves it at L{}, and asks before writing.",
            fix.after.level.index
        ),
    };
    if ui.wants_json() {
        ui.json(&Status { level: level.index, points: score.earned, next: &next })?;
        return Ok(Outcome::Fine);
    }
    let mut page = Page::titled(&root);
    page.paragraph(0, DIM, &baba_guides::summary(survey.facts(), 3));
    page.line(&format!("L{} {}, {}/{} points", level.index, level.name, score.earned, score.max));
    page.blank();
    page.labelled(CODE.bold(), "Next:", &next);
    page.paragraph(0, DIM, "`baba --help` lists the commands.");
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
