//! `baba scan`: the repository's level, and the way to the next one.

mod args;
mod badge;
mod files;
mod json;
mod markdown;
mod oracle;
mod terminal;
mod verified;
mod view;

use baba_harness::{Depth, Fix, Options};
use baba_score::{Config, Diff, Gate, Report, Rubric};
use baba_verify::{Lab, Verified};
use camino::Utf8Path;

pub use self::args::Args;
use self::files::SavedReport;
use self::oracle::Oracle;
use self::view::{Scan, gaps, reasons};
use super::lab;
use crate::failure::Failure;
use crate::target::Reach;
use crate::ui::{self, Ui};
use crate::{Global, Outcome};

const INCOMPLETE_HINT: &str =
    "make it readable, or leave it out with .babaignore, --exclude or the scope settings";

pub fn run(mut args: Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    args.settle(ui)?;
    let repository = args.target.open(Reach::IgnoredToo, global, ui)?;
    let config = args.score_config(&repository.snapshot)?;
    let user = config.scopes.user.then(args::user_folders).transpose()?;
    let report = Report::new(&repository.snapshot, &config, user.as_ref());
    let saved = args.diff.as_deref().map(|file| SavedReport::load(file, &report)).transpose()?;

    let survey = repository.survey(if args.no_map { Depth::Stack } else { Depth::Map }, ui);
    // The classic table has no checks to verify.
    let standard = (config.rubric != Rubric::Standard).then(|| {
        baba_score::score(
            &repository.snapshot,
            &Config { rubric: Rubric::Standard, ..config.clone() },
        )
    });
    let (subject, compatible) =
        (lab::subject(&survey), standard.as_ref().unwrap_or(&report.maturity));
    // Found by scoring the repository as `fix` would leave it. Where `fix` could not run, it closes nothing.
    let plan = || Fix::plan(&survey, &config, &Options::remembered(&repository.settings));
    let (fix, verified) = if args.verify {
        let tried = |lab: &Lab<'_>| Verified::tried(subject, compatible, lab);
        (plan(), lab::with(&report.root, &args.limits(), ui, tried)?)
    } else {
        rayon::join(plan, || Verified::read(subject, compatible))
    };
    let fixable = fix.as_ref().map(Fix::closed_checks).unwrap_or_default();
    let gated = args.gates_verified().then_some(&verified);

    let scan = Scan {
        report: &report,
        verified: &verified,
        survey: &survey,
        has_map: !args.no_map,
        gaps: gaps(&report.maturity, &fixable),
        fixable,
        level_after_fix: fix.map_or(report.maturity.level.index, |fix| fix.after.level.index),
        diff: saved.as_ref().map(|saved| Diff::between(&saved.baseline, &report)),
        oracle: args.oracle.then(|| Oracle::consult(&report, args.config.as_deref())),
    };
    if let Some(Oracle::Absent { reason } | Oracle::Failed { reason }) = &scan.oracle {
        ui.warn(&format!("--oracle: {reason}"));
    }

    // Files come first, so that a failure to write one is the only thing on stdout.
    let write = |file: &Utf8Path, text: String| {
        crate::output::write(file, &text)?;
        if !args.quiet {
            ui.note(&format!("Wrote {}", ui::plain(file)));
        }
        Ok::<_, Failure>(())
    };
    if let Some(file) = args.md.as_deref().filter(|_| !args.markdown_to_stdout()) {
        write(file, markdown::render(&scan))?;
    }
    if let Some(file) = args.badge_file() {
        write(&file, badge::render(&report, gated))?;
    }
    if ui.wants_json() {
        json::print(&scan, saved.as_ref(), ui)?;
    } else if args.markdown_to_stdout() {
        ui.print(&markdown::render(&scan))?;
    } else if !args.quiet {
        ui.print(&terminal::render(&scan, args.all))?;
    }
    Ok(enforce(&report, gated, args.min_level, ui))
}

fn enforce(
    report: &Report,
    verified: Option<&Verified>,
    min_level: Option<u8>,
    ui: &Ui,
) -> Outcome {
    let (gated, verdict) = report.gated();
    let name = if report.gate == Gate::Effective { "effective" } else { "maturity" };
    if !verdict.is_complete() {
        let message = format!("the {name} score is provisional: {}", reasons(verdict));
        ui.error(&message, Some(INCOMPLETE_HINT));
        return Outcome::Incomplete;
    }
    if !report.verdicts.effective.is_complete() {
        ui.warn(&format!(
            "the effective score is provisional: {}",
            reasons(&report.verdicts.effective)
        ));
    }
    let level = &gated.level;
    let (name, index, gaps, cap) = match verified {
        Some(verified) => ("verified", verified.level, &verified.next_level_gaps, None),
        None => (name, level.index, &level.next_level_gaps, level.cap_reason.as_deref()),
    };
    match min_level {
        Some(least) if index < least => {
            let needs = format!("L{} needs {}", index + 1, gaps.join("; "));
            let message = format!("the {name} level is L{index}, below the required L{least}");
            ui.error(&message, Some(cap.unwrap_or(&needs)));
            Outcome::Failed
        }
        _ => Outcome::Fine,
    }
}
