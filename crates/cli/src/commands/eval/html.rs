//! A comparison as one page that loads nothing and runs no script.

use baba_campaign::eval::{Comparison, Estimate, Measure};

use super::table::{cell, figure, scope, title, verdict};

const WIDTH: f64 = 640.0;
const MARGIN: f64 = 30.0;
const ROW: usize = 46;

fn escape(text: &str) -> String {
    let entity =
        |c: char| if "&<>\"'".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() };
    text.chars().map(entity).collect()
}

fn row(tag: &str, cells: impl IntoIterator<Item = String>) -> String {
    let cells: String =
        cells.into_iter().map(|text| format!("<{tag}>{}</{tag}>", escape(&text))).collect();
    format!("<tr>{cells}</tr>\n")
}

pub fn page(comparison: &Comparison) -> String {
    let Comparison { arms, tasks, contrasts, .. } = comparison;
    let mut body = format!("<p>{}</p>\n<table>\n", scope(comparison));
    body += &row(
        "th",
        ["arm", "agent", "model"].into_iter().chain(Measure::ALL.map(title)).map(str::to_owned),
    );
    for arm in arms {
        let names = [arm.arm.clone(), arm.agent.clone(), arm.model.clone().unwrap_or_default()];
        body += &row(
            "td",
            names.into_iter().chain(Measure::ALL.map(|it| cell(it, arm.estimates.get(&it)))),
        );
    }
    body += "</table>\n";
    for measure in Measure::ALL {
        let known: Vec<_> =
            arms.iter().filter_map(|arm| Some((&*arm.arm, arm.estimates.get(&measure)?))).collect();
        if !known.is_empty() {
            body += &format!("<h2>{}</h2>\n{}", title(measure), plot(measure, &known));
        }
        for contrast in contrasts.iter().filter(|contrast| contrast.measure == measure) {
            let [arm, baseline, verdict] =
                [&contrast.arm, &arms[0].arm, &verdict(contrast)].map(|text| escape(text));
            body += &format!("<p><b>{arm}</b> against <b>{baseline}</b>. {verdict}</p>\n");
        }
    }
    body += "<h2>Task by task</h2>\n<table>\n";
    body +=
        &row("th", ["task".to_owned()].into_iter().chain(arms.iter().map(|arm| arm.arm.clone())));
    for (at, task) in tasks.iter().enumerate() {
        let mark = |share: f64| match share {
            1.0 => "<td class=\"pass\">passed</td>".into(),
            0.0 => "<td class=\"fail\">failed</td>".into(),
            share => format!("<td>{}</td>", figure(Measure::Pass, share)),
        };
        let marks: String = arms.iter().map(|arm| mark(arm.passes[at])).collect();
        body += &format!("<tr><td>{}</td>{marks}</tr>\n", escape(task));
    }
    include_str!("page.html").replacen("<!-- BODY -->", &(body + "</table>"), 1)
}

/// A dot for each arm's mean, on a bar for its interval.
fn plot(measure: Measure, arms: &[(&str, &Estimate)]) -> String {
    let span = |estimate: &Estimate| estimate.interval.unwrap_or((estimate.mean, estimate.mean));
    let highest = arms.iter().map(|(_, estimate)| span(estimate).1).fold(1e-6, f64::max);
    let unit = 10f64.powf((highest / 4.0).log10().floor());
    let end =
        if measure == Measure::Pass { 1.0 } else { (highest / 4.0 / unit).ceil() * unit * 4.0 };
    let x = |value: f64| format!("{:.1}", MARGIN + value / end * (WIDTH - 2.0 * MARGIN));
    let bottom = arms.len() * ROW;
    let mut svg = format!(
        "<svg viewBox=\"0 0 {WIDTH} {}\" role=\"img\" aria-label=\"{} by arm\">\n",
        bottom + 24,
        title(measure)
    );
    for tick in (0..=4).map(|quarter| end * f64::from(quarter) / 4.0) {
        let (x, label) = (x(tick), figure(measure, tick));
        svg += &format!(
            "<path class=\"grid\" d=\"M{x} 0V{bottom}\"/><text class=\"tick\" x=\"{x}\" y=\"{}\">{label}</text>\n",
            bottom + 16
        );
    }
    for (at, (name, estimate)) in arms.iter().enumerate() {
        let (y, (low, high)) = (at * ROW + 32, span(estimate));
        let label = escape(&format!("{name}: {}", cell(measure, Some(estimate))));
        svg += &format!("<text x=\"{}\" y=\"{}\">{label}</text>", MARGIN + 6.0, y - 14);
        svg += &format!(
            "<path class=\"bar\" d=\"M{} {y}H{}\"/><circle cx=\"{}\" cy=\"{y}\" r=\"6\"/>\n",
            x(low),
            x(high),
            x(estimate.mean)
        );
    }
    svg + "</svg>\n"
}
