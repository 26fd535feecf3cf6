//! `baba wrap`: the gates, and a report that an agent can act on.

mod args;
mod view;

use baba_gates::{Known, RED_GREEN, RULES};
use baba_harness::wrap::{DIAGNOSTIC_FILE, DIAGNOSTIC_TITLE, Request, Wrap};
use baba_harness::{Depth, Survey};
use baba_repo::Snapshot;
use baba_score::Config;
use baba_verify::{RedGreen, Status};

pub use self::args::Args;
use self::view::Report;
use super::lab::{self, Limits};
use crate::failure::Failure;
use crate::findings::baseline::read_text;
use crate::findings::scope::Scope;
use crate::findings::{Format, destination, github, sarif};
use crate::target::{Reach, Target};
use crate::ui::Ui;
use crate::{Global, Outcome, output};

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let format = Format::chosen(args.format, ui)?;
    let Scope { root, paths } = Scope::of(&args.paths, !args.staged && args.since.is_none())?;
    let repository = Target { path: Some(root) }.open(Reach::IgnoredToo, global, ui)?;
    let (snapshot, settings) = (&repository.snapshot, &repository.settings);
    let request = args.request(paths, settings)?;
    let maturity = baba_score::score(snapshot, &Config::load(snapshot)?);

    let mut baseline = args.accepted.read(snapshot, "baba wrap")?;
    let mut wrap = if args.accepted.write_baseline {
        write_baseline(args, snapshot, &request, std::mem::take(&mut baseline), ui)?
    } else {
        super::graph::with_options(|index| Wrap::run_with(snapshot, &request, &baseline, index))?
    };
    let mut red_green = None;
    if let Some(revision) = args.since.as_ref().filter(|_| args.red_green) {
        let survey = Survey::of(snapshot, settings, Depth::Stack);
        let confinement = args.delegation.flags.options(global).sandbox;
        let limits = Limits { confinement, seconds: args.timeout, is_quiet: false };
        let result = red_green.insert(lab::with(snapshot.root(), &limits, ui, |lab| {
            RedGreen::run(lab::subject(&survey), revision, args.test.as_deref(), lab)
        })?);
        wrap.findings.append(&mut result.findings);
        wrap.findings.sort_by_key(|finding| finding.severity);
        wrap.suppressed += result.suppressed;
    }

    let is_for_a_program = matches!(format, Format::Sarif | Format::Github);
    if args.delegation.agent && (is_for_a_program || format == Format::Json && !ui.wants_json()) {
        return Err(Failure::input("--agent does not go with --format").hint("use --json"));
    }
    let command = args.command(&request);
    let mut report_path = None;
    match &args.output {
        _ if args.dry_run || args.accepted.write_baseline => {}
        Some(_) if is_for_a_program => {}
        Some(file) => {
            destination::write(file, &wrap.diagnostic(&maturity, &command), ui)?;
            report_path = Some(file.as_str());
        }
        None if is_someone_elses(snapshot) => {
            ui.warn(&format!("{DIAGNOSTIC_FILE} is not a report of ours, so it was left alone. Name another file with --output."));
        }
        None => {
            output::write(
                &snapshot.root().join(DIAGNOSTIC_FILE),
                &wrap.diagnostic(&maturity, &command),
            )
            .map_err(|failure| {
                failure.hint("check the permissions and the free space; --dry-run shows the findings and writes nothing")
            })?;
            report_path = Some(DIAGNOSTIC_FILE);
        }
    }

    let threshold = args.threshold.or(settings.wrap.threshold);
    let report = Report {
        scores: wrap.scores(&maturity),
        wrap: &wrap,
        maturity: &maturity,
        threshold,
        report_path,
        red_green: red_green.as_ref(),
    };
    if args.delegation.agent && !wrap.findings.is_empty() {
        if format == Format::Text {
            ui.print(&report.text())?;
        }
        let delegation = &args.delegation;
        let files = wrap.findings.iter().map(|finding| finding.file.clone()).collect();
        let options = baba_agent::Options { yes: args.yes, ..delegation.flags.options(global) };
        let run = delegation.hand_over(snapshot.root(), wrap.task(), files, options, ui)?;
        return delegation.conclude(&report.document(), Some(&run), Outcome::Fine, ui);
    }
    let text = match format {
        Format::Text => report.text(),
        Format::Json => serde_json::to_string_pretty(&report.document())? + "\n",
        Format::Sarif => {
            let rules: Vec<_> =
                RULES.into_iter().chain(args.red_green.then_some(&RED_GREEN)).collect();
            serde_json::to_string_pretty(&sarif::log(
                snapshot.root(),
                &rules,
                &wrap.findings,
                &wrap.skipped,
            ))? + "\n"
        }
        Format::Github => github::render(snapshot.root(), &wrap.findings, &wrap.skipped),
    };
    match args.output.as_deref().filter(|_| is_for_a_program) {
        Some(file) => destination::write(file, &text, ui)?,
        None => ui.print(&text)?,
    }
    match (report.objection().filter(|_| args.strict), &red_green) {
        (_, Some(RedGreen { status: Status::Failed, summary, .. })) => {
            ui.error(&format!("--red-green: {summary}"), None);
            Ok(Outcome::Failed)
        }
        (Some(objection), _) => {
            ui.error(&objection, None);
            Ok(Outcome::Failed)
        }
        (None, Some(RedGreen { status: Status::Untried, summary, .. })) => {
            let hint = "install the dependencies in this checkout, or see --test and --timeout";
            ui.error(&format!("--red-green: {summary}"), Some(hint));
            Ok(Outcome::Incomplete)
        }
        (None, _) => Ok(Outcome::Fine),
    }
}

fn is_someone_elses(snapshot: &Snapshot) -> bool {
    let is_report = |text: String| text.trim().is_empty() || text.starts_with(DIAGNOSTIC_TITLE);
    let file = snapshot.root().join(DIAGNOSTIC_FILE);
    file.is_symlink() || file.exists() && !(file.is_file() && read_text(&file).is_ok_and(is_report))
}

/// Returns the run with every finding accepted.
fn write_baseline(
    args: &Args,
    snapshot: &Snapshot,
    request: &Request,
    old: Known,
    ui: &Ui,
) -> Result<Wrap, Failure> {
    let mut wrap = Wrap::run(snapshot, request, &Known::default())?;
    args.accepted.write(snapshot, &wrap.new_baseline(snapshot, request, old), ui)?;
    wrap.known = std::mem::take(&mut wrap.findings).len();
    Ok(wrap)
}
