//! `baba agents audit`: the linter for instruction files.

use baba_gates::Known;
use baba_harness::audit::{Options, RULES, Report};
use baba_repo::git::Comparison;
use camino::Utf8PathBuf;

use crate::failure::Failure;
use crate::findings::scope::Scope;
use crate::findings::{Format, baseline, counted, destination, excerpts, github, sarif};
use crate::page::Page;
use crate::target::{Reach, Target};
use crate::ui::{BOLD, CODE, DIM, GOOD, Ui};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to audit [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// The budget in o200k tokens [default: `max_tokens` in the settings, else 250]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Report only what the index adds to HEAD
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Report only what changed since the fork from REF, untracked files included
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// What to print
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write that to a file
    #[arg(short, long, value_name = "FILE")]
    output: Option<Utf8PathBuf>,
    #[command(flatten)]
    accepted: baseline::Args,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let format = Format::chosen(args.format, ui)?;
    let comparison =
        args.since.clone().map(Comparison::Since).or(args.staged.then_some(Comparison::Staged));
    let Scope { root, paths } = Scope::of(&args.paths, comparison.is_none())?;
    let repository = Target { path: Some(root) }.open(Reach::WhatGitCarries, global, ui)?;
    let (snapshot, settings) = (&repository.snapshot, &repository.settings);
    let options = Options { max_tokens: args.max_tokens, paths };
    let audit = |baseline| match &comparison {
        Some(comparison) => Report::of_change(snapshot, settings, &options, comparison, baseline),
        None => Ok(Report::of_tree(snapshot, settings, &options, baseline)),
    };

    let baseline = args.accepted.read(snapshot, "baba agents audit")?;
    let report = if args.accepted.write_baseline {
        let mut report = audit(Known::default())?;
        let judged = comparison.is_none().then_some(&options);
        args.accepted.write(snapshot, &report.new_baseline(judged, baseline), ui)?;
        report.known += std::mem::take(&mut report.findings).len();
        report
    } else {
        audit(baseline)?
    };

    let text = match format {
        Format::Text => text(&report),
        Format::Json => serde_json::to_string_pretty(&report.document())? + "\n",
        Format::Sarif => {
            serde_json::to_string_pretty(&sarif::log(
                snapshot.root(),
                &RULES,
                &report.findings,
                &report.skipped,
            ))? + "\n"
        }
        Format::Github => github::render(snapshot.root(), &report.findings, &report.skipped),
    };
    match &args.output {
        Some(file) => destination::write(file, &baba_repo::text::without_escapes(&text), ui)?,
        None => ui.print(&text)?,
    }
    let has_passed = if args.strict { report.passed_strict() } else { report.passed() };
    Ok(if has_passed { Outcome::Fine } else { Outcome::Failed })
}

fn text(report: &Report) -> String {
    let mut page = Page::default();
    report.findings.iter().for_each(|finding| excerpts::render(&mut page, finding));
    excerpts::skipped(&mut page, &report.skipped);
    let files = counted(report.files.len(), "instruction file");
    let cost = if report.tokens > 0 {
        format!(" The guide costs {}.", counted(report.tokens, "token"))
    } else {
        String::new()
    };
    let (errors, warnings) = (report.errors(), report.findings.len() - report.errors());
    match (errors, warnings) {
        (0, 0) if report.files.is_empty() => {
            page.heading(BOLD, "No instruction file was audited. `baba fix` writes them.")
        }
        (0, 0) => page.heading(GOOD.bold(), &format!("No findings in {files}.{cost}")),
        _ => {
            let counts =
                format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"));
            page.heading(BOLD, &format!("{counts} in {files}.{cost}"));
        }
    }
    let hidden = [(report.known, "already known"), (report.suppressed, "suppressed")];
    let hidden: Vec<_> =
        hidden.iter().filter(|it| it.0 > 0).map(|(count, why)| format!("{count} {why}")).collect();
    if !hidden.is_empty() {
        page.paragraph(0, DIM, &format!("Not shown: {}.", hidden.join(", ")));
    }
    if !report.findings.is_empty() {
        let next = "`baba explain RULE` says why, and how to accept one; \
                    `baba agents audit --write-baseline` accepts what is there today.";
        page.labelled(CODE.bold(), "Next:", next);
    }
    page.finish()
}
