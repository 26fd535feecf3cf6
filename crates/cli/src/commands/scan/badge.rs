//! The level as an SVG badge. It holds no text from the repository.

use baba_score::{Report, Rubric};
use baba_verify::Verified;

const LABEL_WIDTH: usize = 66;
const GREY: &str = "#6e7781";
const LEVEL_COLOURS: [&str; 5] = ["#cf222e", "#bc4c00", "#9a6700", "#4d7c0f", "#1a7f37"];

pub fn render(report: &Report, verified: Option<&Verified>) -> String {
    let level = verified.map_or(report.maturity.level.index, |verified| verified.level);
    let score = report.maturity.score;
    let colour = LEVEL_COLOURS.get(usize::from(level)).copied().unwrap_or(GREY);
    let (value, width, colour) = match report.maturity.rubric {
        _ if !report.verdicts.maturity.is_complete() => ("incomplete".to_owned(), 140, GREY),
        _ if verified.is_some() => (format!("L{level} verified"), 146, colour),
        Rubric::Standard => (format!("L{level}"), 112, colour),
        Rubric::Classic => (format!("L{level} ({}/{})", score.earned, score.max), 156, colour),
    };
    let (label_middle, value_middle) = (LABEL_WIDTH / 2, (LABEL_WIDTH + width) / 2);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="harness: {value}">
  <title>harness: {value}</title>
  <rect width="{width}" height="20" rx="3" fill="{colour}"/>
  <path d="M3 0H{LABEL_WIDTH}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#424a53"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
    <text x="{label_middle}" y="14">harness</text>
    <text x="{value_middle}" y="14">{value}</text>
  </g>
</svg>
"##
    )
}
