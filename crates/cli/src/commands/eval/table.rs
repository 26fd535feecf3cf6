//! A comparison in words and figures, for the terminal and for the page.

use baba_campaign::eval::{Comparison, Contrast, Estimate, Measure};

use crate::findings::counted;
use crate::page::Page;
use crate::ui::{BOLD, DIM, GOOD, PLAIN, WARN, paint};

pub fn title(measure: Measure) -> &'static str {
    match measure {
        Measure::Pass => "pass@1",
        Measure::Turns => "turns",
        Measure::Cost => "cost",
    }
}

pub fn figure(measure: Measure, value: f64) -> String {
    match measure {
        Measure::Pass => format!("{:.0}%", value * 100.0),
        Measure::Turns => format!("{value:.1}"),
        Measure::Cost => crate::commands::run::cost(Some(value)),
    }
}

fn change(measure: Measure, value: f64) -> String {
    format!(
        "{}{}",
        if value < 0.0 { '-' } else { '+' },
        figure(measure, value.abs()).trim_end_matches('%')
    )
}

pub fn cell(measure: Measure, estimate: Option<&Estimate>) -> String {
    let Some(Estimate { mean, interval }) = estimate else { return "unknown".into() };
    let interval = interval.map(|(low, high)| {
        format!(" ({}–{})", figure(measure, low), figure(measure, high)).replace(['%', '$'], "")
    });
    figure(measure, *mean) + &interval.unwrap_or_default()
}

pub fn scope(comparison: &Comparison) -> String {
    let left_out = match comparison.left_out {
        0 => String::new(),
        count => format!(" Left out: {} that only some have.", counted(count, "task")),
    };
    format!(
        "Means over {} that every arm has tried, with 95% intervals.{left_out}",
        counted(comparison.tasks.len(), "task")
    )
}

pub fn verdict(contrast: &Contrast) -> String {
    let Contrast { measure, difference, higher, lower, p, differs, .. } = *contrast;
    let unit = if measure == Measure::Pass { " points" } else { "" };
    let interval = difference
        .interval
        .map(|(low, high)| format!(" ({} to {})", change(measure, low), change(measure, high)));
    let verdict = match differs {
        true if difference.mean > 0.0 => "Higher",
        true => "Lower",
        false => "This sample cannot tell them apart",
    };
    let p = if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") };
    format!(
        "{verdict}: {}{unit}{}; higher on {}, lower on {lower}, {p}.",
        change(measure, difference.mean),
        interval.unwrap_or_default(),
        counted(higher as usize, "task")
    )
}

pub fn is_better(contrast: &Contrast) -> bool {
    (contrast.difference.mean > 0.0) == (contrast.measure == Measure::Pass)
}

pub fn page(comparison: &Comparison, html: &str) -> String {
    let mut page = Page::default();
    let row = |[pass, turns, cost]: [String; 3]| format!("  {pass:<18}{turns:<22}{cost}");
    page.paragraph(0, PLAIN, &scope(comparison));
    page.blank();
    page.line(&paint(DIM, row(Measure::ALL.map(|measure| title(measure).into()))));
    for arm in &comparison.arms {
        page.paragraph(0, BOLD, &arm.arm);
        page.line(&row(Measure::ALL.map(|measure| cell(measure, arm.estimates.get(&measure)))));
    }
    for arm in comparison.arms.iter().skip(1) {
        page.heading(BOLD, &format!("{} against {}", arm.arm, comparison.arms[0].arm));
        for contrast in comparison.contrasts.iter().filter(|contrast| contrast.arm == arm.arm) {
            let style = if !contrast.differs {
                DIM
            } else if is_better(contrast) {
                GOOD
            } else {
                WARN
            };
            page.labelled(style, &format!("  {:<7}", title(contrast.measure)), &verdict(contrast));
        }
    }
    page.heading(DIM, &format!("Plots: {html}"));
    page.finish()
}
