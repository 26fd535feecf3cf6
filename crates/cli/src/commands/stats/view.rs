//! The figures, for a person.

use baba_upkeep::size;
use baba_upkeep::stats::{
    Cost, FailureKind, Meter, Outlier, OutlierKind, Ranking, Repeat, RepeatKind, Repeats, Summary,
    Total,
};
use camino::Utf8Path;

use super::table::{ALL_ROWS, table};
use crate::commands::run::{self, short};
use crate::findings::counted;
use crate::page::Page;
use crate::ui::{BOLD, CODE, DIM, PLAIN, WARN};

fn cost(cost: Cost) -> String {
    match (cost.dollars, cost.unpriced) {
        (None, 0) => "-".into(),
        (None, _) => "?".into(),
        (known, 0) => run::cost(known),
        (known, _) => run::cost(known) + "+",
    }
}

fn cost_in_words(cost: Cost) -> String {
    let least = if cost.dollars.is_some() && cost.unpriced > 0 { "at least " } else { "" };
    format!("{least}{}", run::cost(cost.dollars))
}

fn cached(meter: &Meter) -> String {
    meter.cache_share.map_or("-".into(), |share| format!("{:.0}%", share * 100.0))
}

fn time(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        0..10 => format!("{:.1}s", milliseconds as f64 / 1e3),
        seconds @ 10..600 => format!("{seconds}s"),
        seconds @ 600..36_000 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}

fn totals(page: &mut Page, total: &Total) {
    let Total { meter, calls, failed_calls, .. } = total;
    let statuses: Vec<_> =
        total.statuses.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let runs = format!(
        "{}: {}. {} and {}, of which {failed_calls} failed.",
        counted(total.runs, "run"),
        statuses.join(", "),
        counted(meter.turns as usize, "turn"),
        counted(*calls as usize, "tool call"),
    );
    page.paragraph(0, PLAIN, &runs);
    let cached = meter.cache_share.map(|_| format!(" ({} from a cache)", cached(meter)));
    let (input, output) = (short(meter.tokens.input), short(meter.tokens.output));
    let (cached, cost) = (cached.unwrap_or_default(), cost_in_words(meter.cost));
    page.paragraph(0, PLAIN, &format!("{input} tokens in{cached}, {output} out, {cost}."));
    if meter.cost.unpriced > 0 {
        let requests = counted(meter.cost.unpriced as usize, "request");
        page.paragraph(0, DIM, &format!("{requests} had no price; `baba run --price` gives one."));
    }
    if meter.uncounted > 0 {
        let turns = counted(meter.uncounted as usize, "turn");
        page.paragraph(0, DIM, &format!("The provider counted no tokens for {turns}."));
    }
}

fn outlier(outlier: &Outlier) -> (String, String) {
    let Outlier { kind, run, line, subject, amount } = outlier;
    let (amount, what) = match kind {
        OutlierKind::LargeRun => (short(*amount), "tokens for"),
        OutlierKind::LongReply => (size(*amount), "in a reply of"),
        OutlierKind::LongResult => (size(*amount), "from"),
        OutlierKind::SlowCall => (time(amount.saturating_mul(1000)), "in"),
    };
    let file = if *kind == OutlierKind::SlowCall { "trace" } else { "transcript" };
    let line = line.map(|line| format!(", {file} line {line}")).unwrap_or_default();
    (format!("{amount:>8}"), format!("{what} {subject} ({run}{line})"))
}

fn list(
    page: &mut Page,
    title: &str,
    rows: impl ExactSizeIterator<Item = (String, String)>,
    limit: usize,
) {
    let count = rows.len();
    if count > 0 {
        page.heading(BOLD, title);
        rows.take(limit).for_each(|(label, text)| page.labelled(WARN, &label, &text));
        page.more(count.saturating_sub(limit), ALL_ROWS);
    }
}

pub fn summary(root: &Utf8Path, summary: &Summary, limit: usize) -> String {
    let mut page = Page::titled(root);
    totals(&mut page, &summary.total);

    let runs = summary.runs.iter().map(|run| {
        let (meter, tokens) = (&run.meter, run.meter.tokens);
        [
            run.id.clone(),
            run.status.name().into(),
            meter.turns.to_string(),
            short(tokens.input),
            cached(meter),
            short(tokens.output),
            cost(meter.cost),
        ]
    });
    table(&mut page, ["Run", "status", "turns", "in", "cache", "out", "cost"], runs, limit);

    let models = summary.models.iter().map(|row| {
        [
            row.model.clone(),
            row.runs.to_string(),
            row.failed_requests.to_string(),
            time(row.milliseconds),
            row.meter.turns.to_string(),
            short(row.meter.tokens.input),
            cached(&row.meter),
            short(row.meter.tokens.output),
            cost(row.meter.cost),
        ]
    });
    let titles = ["Model", "runs", "failed", "time", "turns", "in", "cache", "out", "cost"];
    table(&mut page, titles, models, limit);

    let tools = summary.tools.iter().map(|row| {
        [
            row.tool.clone(),
            row.calls.to_string(),
            row.failed_calls.to_string(),
            time(row.milliseconds),
            size(row.result_bytes),
            short(row.share.tokens),
            cost(row.share.cost),
        ]
    });
    let titles = ["Tool", "calls", "failed", "time", "results", "tokens", "cost"];
    table(&mut page, titles, tools, limit);

    let failures = summary.failures.iter().map(|failure| {
        let kind = match failure.kind {
            FailureKind::Run => "run",
            FailureKind::Request => "request to",
            FailureKind::Check => "check",
        };
        let colon = if failure.kind == FailureKind::Request { "" } else { ":" };
        (format!("{:>7}x", failure.count), format!("{kind}{colon} {}", failure.cause))
    });
    list(&mut page, "Failures", failures, limit);
    list(&mut page, "Outliers", summary.outliers.iter().map(outlier), limit);
    page.blank();
    page.labelled(CODE.bold(), "Next:", "`baba stats repeats` ranks the work that is redone.");
    page.finish()
}

fn repeat(page: &mut Page, rank: usize, repeat: &Repeat) {
    let (kind, advice) = match repeat.kind {
        RepeatKind::Task => ("A task", "A skill could carry its steps."),
        RepeatKind::Message => ("Your message", "AGENTS.md could say it once."),
        RepeatKind::Command => ("A command", "A script or a hook could run it."),
        RepeatKind::Call => ("A look-up", "A guide could give the answer."),
    };
    let failed = Some(format!(", {} failed", repeat.failures)).filter(|_| repeat.failures > 0);
    page.blank();
    page.labelled(BOLD, &format!("{rank:>3}."), &repeat.pattern);
    let facts = format!(
        "{kind}, {} times in {}{}: {} tokens, {}.",
        repeat.count,
        counted(repeat.runs as usize, "run"),
        failed.unwrap_or_default(),
        short(repeat.share.tokens),
        cost_in_words(repeat.share.cost),
    );
    page.paragraph(5, PLAIN, &facts);
    if repeat.example != repeat.pattern {
        page.paragraph(5, DIM, &format!("Such as: {}", repeat.example));
    }
    page.paragraph(5, DIM, advice);
}

pub fn repeats(root: &Utf8Path, repeats: &Repeats, limit: usize) -> String {
    let (mut page, runs) = (Page::titled(root), counted(repeats.runs, "run"));
    let opening = match repeats.ranked_by {
        _ if repeats.repeats.is_empty() => format!("Nothing was done twice in {runs}."),
        Ranking::Cost => format!("The work that was redone in {runs}, by its cost."),
        Ranking::Tokens => {
            format!("The work that was redone in {runs}, by its tokens, since some has no price.")
        }
    };
    page.paragraph(0, PLAIN, &opening);
    if !repeats.exact {
        let note =
            "Rare patterns were dropped to save memory, so counts may be low; --since narrows it.";
        page.paragraph(0, WARN, note);
    }
    (1..).zip(&repeats.repeats).take(limit).for_each(|(rank, it)| repeat(&mut page, rank, it));
    if repeats.repeats.len() > limit {
        page.blank();
        page.more(repeats.repeats.len() - limit, ALL_ROWS);
    }
    page.finish()
}
