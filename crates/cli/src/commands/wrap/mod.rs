//! `baba wrap`: the gates, and a report that an agent can act on.

mod args;
mod scope;
mod view;

use baba_gates::{BASELINE_FILE, Known};
use baba_harness::wrap::{DIAGNOSTIC_FILE, DIAGNOSTIC_TITLE, Request, Wrap};
use baba_repo::Snapshot;
use baba_repo::text::Text;
use baba_score::Config;
use camino::Utf8Path;

pub use self::args::Args;
use self::args::Format;
use self::scope::Scope;
use self::view::Report;
use crate::failure::Failure;
use crate::findings::{github, sarif};
use crate::target::{Reach, Target};
use crate::ui::{Ui, plain};
use crate::{Global, Outcome, output};

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let format = match (args.format, ui.wants_json()) {
        (None | Some(Format::Json), true) => Format::Json,
        (Some(_), true) => {
            return Err(Failure::input("--json and --format ask for different output")
                .hint("give one of them"));
        }
        (format, false) => format.unwrap_or(Format::Text),
    };
    let Scope { root, paths } = Scope::of(&args.paths, !args.staged && args.since.is_none())?;
    let repository = Target { path: Some(root) }.open(Reach::IgnoredToo, global, ui)?;
    let (snapshot, settings) = (&repository.snapshot, &repository.settings);
    let request = args.request(paths, settings)?;
    let maturity = baba_score::score(snapshot, &Config::load(snapshot)?);

    let mut baseline = read_baseline(args, snapshot)?;
    let wrap = if args.write_baseline {
        write_baseline(args, snapshot, &request, std::mem::take(&mut baseline), ui)?
    } else {
        super::graph::with_options(|index| Wrap::run_with(snapshot, &request, &baseline, index))?
    };

    let is_for_a_program = matches!(format, Format::Sarif | Format::Github);
    let command = args.command(&request);
    let mut report_path = None;
    match &args.output {
        _ if args.dry_run || args.write_baseline => {}
        Some(_) if is_for_a_program => {}
        Some(file) => {
            output::write(file, &wrap.diagnostic(&maturity, &command))?;
            report_path = Some(file.as_str());
        }
        None if is_someone_elses(snapshot) => {
            ui.warn(&format!("{DIAGNOSTIC_FILE} is not a report of ours, so it was left alone. Name another file with --output."));
        }
        None => {
            output::write(
                &snapshot.root().join(DIAGNOSTIC_FILE),
                &wrap.diagnostic(&maturity, &command),
            )?;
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
    };
    let text = match format {
        Format::Text => report.text(),
        Format::Json => serde_json::to_string_pretty(&report.document())? + "\n",
        Format::Sarif => {
            serde_json::to_string_pretty(&sarif::log(&wrap.findings, &wrap.skipped))? + "\n"
        }
        Format::Github => github::render(&wrap.findings, &wrap.skipped),
    };
    match args.output.as_deref().filter(|_| is_for_a_program) {
        Some(file) => output::write(file, &text)?,
        None => ui.print(&text)?,
    }
    match report.objection().filter(|_| args.strict) {
        Some(objection) => {
            ui.error(&objection, None);
            Ok(Outcome::Failed)
        }
        None => Ok(Outcome::Fine),
    }
}

fn is_someone_elses(snapshot: &Snapshot) -> bool {
    let is_report = |text: String| text.trim().is_empty() || text.starts_with(DIAGNOSTIC_TITLE);
    let file = snapshot.root().join(DIAGNOSTIC_FILE);
    file.is_symlink() || file.exists() && !(file.is_file() && read_text(&file).is_ok_and(is_report))
}

fn read_text(file: &Utf8Path) -> std::io::Result<String> {
    Ok(Text::decode(std::fs::read(file)?)
        .ok_or_else(|| std::io::Error::other("it is not text"))?
        .content)
}

fn read_baseline(args: &Args, snapshot: &Snapshot) -> Result<Known, Failure> {
    let (name, text) = match args.baseline.as_deref() {
        _ if args.no_baseline => return Ok(Known::default()),
        Some(file) if args.write_baseline && !file.exists() => return Ok(Known::default()),
        Some(file) => (file.as_str(), read_text(file).map_err(|error| error.to_string())),
        None if snapshot.get(BASELINE_FILE).is_none() => return Ok(Known::default()),
        None => (BASELINE_FILE, snapshot.read(BASELINE_FILE).map_err(|error| error.to_string())),
    };
    text.and_then(|text| Known::parse(&text).map_err(|error| error.to_string())).map_err(|cause| {
        Failure::input(format!("cannot use the baseline {name}: {cause}"))
            .hint("restore it from git, or remove it and run `baba wrap --write-baseline`")
    })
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
    let default = snapshot.root().join(BASELINE_FILE);
    output::write(
        args.baseline.as_ref().unwrap_or(&default),
        &wrap.new_baseline(snapshot, request, old).to_json()?,
    )?;
    wrap.known = std::mem::take(&mut wrap.findings).len();
    let name = args.baseline.as_ref().map_or(BASELINE_FILE, |file| file.as_str());
    ui.note(&plain(format!("Wrote {name}. Commit it, and only new findings are reported.")));
    Ok(wrap)
}
