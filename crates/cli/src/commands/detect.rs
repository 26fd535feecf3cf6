//! `baba detect`: what the repository is.

use baba_harness::{Depth, Survey};
use baba_map::Map;
use baba_repo::Finding;
use serde::Serialize;

use crate::failure::Failure;
use crate::page::Page;
use crate::stack::{self, Headline, Stack};
use crate::target::{Reach, Target};
use crate::ui::{BOLD, CODE, DIM, Ui, paint, plain};
use crate::{Global, Outcome};

const MAX_ROWS: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// List every route, model and controller
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    status: &'static str,
    #[serde(flatten)]
    profile: Stack<'a>,
    #[serde(flatten)]
    map: &'a Map,
    stack: Headline,
    warnings: &'a [Finding],
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let repository = args.target.open(Reach::WhatGitCarries, global, ui)?;
    let survey = repository.survey(Depth::Map, ui);
    let Survey { profile, map, .. } = &survey;
    if ui.wants_json() {
        let (stack, warnings) = (Headline::of(profile), &survey.findings());
        ui.json(&Document {
            status: "success",
            profile: Stack::of(profile),
            map,
            stack,
            warnings,
        })?;
        return Ok(Outcome::Fine);
    }

    let mut page = Page::titled(repository.snapshot.root());
    stack::render(profile, &mut page);
    let most = if args.all { usize::MAX } else { MAX_ROWS };
    let routes = map
        .routes
        .iter()
        .map(|r| (format!("{:<7}{}", r.method.to_string(), r.path), &r.file, r.line));
    list(&mut page, "Routes", routes.collect(), most);
    list(
        &mut page,
        "Models",
        map.models.iter().map(|m| (m.name.clone(), &m.file, m.line)).collect(),
        most,
    );
    let controllers = map.controllers.iter().map(|c| (c.name.clone(), &c.file, c.line));
    list(&mut page, "Controllers", controllers.collect(), most);
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}

fn list(page: &mut Page, title: &str, rows: Vec<(String, &String, usize)>, most: usize) {
    if rows.is_empty() {
        return;
    }
    page.heading(BOLD, &format!("{title} ({})", rows.len()));
    let shown = &rows[..rows.len().min(most)];
    let width = shown.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0).min(40);
    for (name, file, line) in shown {
        page.line(&format!(
            "  {}  {}{}",
            paint(CODE, format!("{name:<width$}")),
            plain(file),
            paint(DIM, format!(":{line}"))
        ));
    }
    page.more(rows.len() - shown.len(), "--all");
}
