//! A run's events as rows of text, the same in the TUI, in plain lines and in `runs show`.

use anstyle::Style;
use baba_agent::{
    Answer, Check, Event, Item, Opening, Progress, Question, Report, Spend, Status, Verdict,
};

use crate::findings::counted;
use crate::ui::{BAD, BOLD, CODE, DIM, GOOD, PLAIN, WARN, paint};

const IN_PLACE: &str = "none, as the folder is edited in place";
const MAX_DIFF_ROWS: usize = 40;
const MAX_OUTPUT_ROWS: usize = 6;
const MAX_ROW_CHARS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Warning,
    Bad,
    Call,
}

/// One line, with no control character in it.
#[derive(Clone)]
pub struct Row {
    pub tone: Tone,
    pub text: String,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => PLAIN,
            Self::Strong => BOLD,
            Self::Quiet => DIM,
            Self::Good => GOOD,
            Self::Warning => WARN,
            Self::Bad => BAD,
            Self::Call => CODE,
        }
    }
}

pub fn painted(rows: &[Row]) -> String {
    rows.iter().map(|row| paint(row.tone.style(), &row.text) + "\n").collect()
}

/// `lead` goes before the first line, and as many blanks before the others.
pub fn rows(tone: Tone, lead: &str, text: &str) -> Vec<Row> {
    let blanks = " ".repeat(lead.chars().count());
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let row = |(index, line): (usize, &str)| {
        let text = format!("{}{line}", if index == 0 { lead } else { &blanks });
        Row { tone, text: text.trim_end().replace('\t', "    ").replace(is_unsafe, "\u{fffd}") }
    };
    text.lines().enumerate().map(row).collect()
}

pub fn of(event: &Event) -> Vec<Row> {
    match event {
        Event::Opened(opened) => opening(opened),
        Event::Notice { text } => rows(Tone::Warning, "! ", text),
        Event::Said { text } => rows(Tone::Plain, "", text.trim()),
        Event::Heard { text } => rows(Tone::Strong, "you: ", text),
        Event::Calling { tool, .. } if tool == "todo_write" => Vec::new(),
        Event::Calling { tool, subject } => excerpt(
            rows(Tone::Call, "> ", &format!("{tool} {}", subject.trim())),
            MAX_OUTPUT_ROWS,
            0,
        ),
        Event::Called(outcome) => match (&*outcome.tool, outcome.error) {
            (_, Some(_)) => excerpt(rows(Tone::Bad, "  ", &outcome.text), 2, MAX_OUTPUT_ROWS),
            ("todo_write", None) => Vec::new(),
            ("edit_file" | "git", None) => excerpt(diff(&outcome.text), MAX_DIFF_ROWS, 3),
            ("run_shell", None) => {
                let output = outcome.text.strip_suffix("[exit 0]").unwrap_or(&outcome.text);
                excerpt(rows(Tone::Quiet, "  ", output), 0, MAX_OUTPUT_ROWS)
            }
            (_, None) if outcome.text.lines().count() == 1 => {
                excerpt(rows(Tone::Quiet, "  ", &outcome.text), 1, 0)
            }
            (_, None) => rows(Tone::Quiet, "  ", &counted(outcome.text.lines().count(), "line")),
        },
        Event::Checked(checked) => {
            [check(checked), excerpt(rows(Tone::Quiet, "  ", &checked.output), 0, MAX_OUTPUT_ROWS)]
                .concat()
        }
        Event::Compacted { before, after } => rows(
            Tone::Quiet,
            "",
            &format!(
                "Compacted the context from about {} to {} tokens.",
                short(*before),
                short(*after)
            ),
        ),
        Event::Busy { .. }
        | Event::Writing { .. }
        | Event::Replied(_)
        | Event::Planned { .. }
        | Event::Spent(_) => Vec::new(),
    }
}

/// The first and the last rows, each cut to a length that a screen can hold.
fn excerpt(mut all: Vec<Row>, head: usize, tail: usize) -> Vec<Row> {
    if all.len() > head + tail + 1 {
        let gap = Row {
            tone: Tone::Quiet,
            text: format!("  … {}", counted(all.len() - head - tail, "more line")),
        };
        all.splice(head..all.len() - tail, [gap]);
    }
    for row in &mut all {
        row.text = baba_repo::text::shorten(&row.text, MAX_ROW_CHARS);
    }
    all
}

fn diff(text: &str) -> Vec<Row> {
    let mut is_finding = false;
    let row = |line: &str| {
        is_finding |= line.starts_with("New problems");
        let tone = match line.as_bytes().first() {
            _ if is_finding => Tone::Warning,
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            _ => Tone::Quiet,
        };
        rows(tone, "  ", line)
    };
    // The call's own row has named the file.
    text.lines().skip(if text.starts_with("--- ") { 2 } else { 0 }).flat_map(row).collect()
}

fn field(tone: Tone, name: &str, value: &str) -> Vec<Row> {
    rows(tone, &format!("{name:<9}"), value)
}

fn opening(opened: &Opening) -> Vec<Row> {
    let Opening { branch, base, left_out, model, check, sandbox, limits, .. } = opened;
    let branch = branch.as_deref().unwrap_or(IN_PLACE);
    let mut names = left_out.iter().take(5).map(String::as_str).collect::<Vec<_>>().join(", ");
    if left_out.len() > 5 {
        names += &format!(" and {} more", left_out.len() - 5);
    }
    let limits = format!(
        "{}, ${}, {} tokens of context",
        counted(limits.turns as usize, "turn"),
        limits.cost,
        short(limits.context)
    );
    [
        field(
            Tone::Plain,
            "Branch",
            &format!("{branch}{}", if opened.is_resumed { " (resumed)" } else { "" }),
        ),
        field(Tone::Plain, "Base", base),
        if names.is_empty() {
            Vec::new()
        } else {
            field(Tone::Warning, "Left out", &format!("uncommitted work in {names}"))
        },
        field(Tone::Plain, "Model", model),
        match check {
            Some(command) => field(Tone::Plain, "Check", command),
            None => field(Tone::Warning, "Check", "the gates alone; --check names a test command"),
        },
        field(if opened.is_confined { Tone::Plain } else { Tone::Bad }, "Sandbox", sandbox),
        field(Tone::Plain, "Limits", &limits),
        vec![Row { tone: Tone::Plain, text: String::new() }],
    ]
    .concat()
}

pub fn item(item: &Item) -> Row {
    let tone = match item.status {
        Progress::Pending => Tone::Plain,
        Progress::InProgress => Tone::Strong,
        Progress::Done => Tone::Quiet,
    };
    let line = item.to_string().replace('\n', " ");
    rows(tone, "", &line).pop().unwrap_or(Row { tone, text: String::new() })
}

pub fn check(check: &Check) -> Vec<Row> {
    let (tone, mark) = match check.verdict {
        Verdict::Passed => (Tone::Good, "✓ "),
        Verdict::Failed => (Tone::Bad, "✗ "),
        Verdict::FailedBefore | Verdict::Untried => (Tone::Warning, "! "),
    };
    excerpt(rows(tone, mark, &format!("{} {}", check.name, check.verdict.words())), 1, 1)
}

/// Whole, since what is allowed must be what was shown.
pub fn question(question: &Question) -> Vec<Row> {
    [rows(Tone::Strong, "? ", &question.subject), rows(Tone::Warning, "  ", &question.reason)]
        .concat()
}

pub fn choices(question: &Question) -> &'static str {
    if question.offers_always {
        "Allow it? [y] once  [a] always  [n] no, then Enter"
    } else {
        "Go ahead? [y] yes  [n] no, then Enter"
    }
}

pub fn answer(typed: &str, offers_always: bool) -> Option<Answer> {
    match typed.trim().to_lowercase().as_str() {
        "y" | "yes" | "once" => Some(Answer::Once),
        "a" | "always" if offers_always => Some(Answer::Always),
        "n" | "no" => Some(Answer::No),
        _ => None,
    }
}

/// `950`, `12.3k`, `1.2M`.
pub fn short(count: u64) -> String {
    let (scaled, unit) = match count {
        0..1000 => return count.to_string(),
        1000..999_950 => (count as f64 / 1e3, "k"),
        _ => (count as f64 / 1e6, "M"),
    };
    format!("{}{unit}", format!("{scaled:.1}").trim_end_matches(".0"))
}

pub fn cost(cost: Option<f64>) -> String {
    match cost {
        Some(cost) if cost > 0.0 && cost < 0.1 => format!("${cost:.4}"),
        Some(cost) => format!("${cost:.2}"),
        None => "cost unknown".into(),
    }
}

pub fn tokens(spend: &Spend) -> String {
    format!("{} tokens in, {} out", short(spend.tokens.input), short(spend.tokens.output))
}

pub fn tone_of(status: Status) -> Tone {
    match status {
        Status::Done => Tone::Good,
        Status::Failed => Tone::Bad,
        Status::Running => Tone::Call,
        Status::Interrupted | Status::Budget | Status::Cancelled => Tone::Warning,
    }
}

/// The last row has the result. `folder` is the repository, as a command names it.
pub fn ending(report: &Report, folder: &str) -> Vec<Row> {
    let mut all = vec![Row { tone: Tone::Plain, text: String::new() }];
    let tone = if report.status == Status::Done { Tone::Warning } else { tone_of(report.status) };
    all.extend(report.reason.iter().flat_map(|reason| field(tone, "Why", reason)));
    let (added, removed) =
        report.files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    let size = match report.files.len() {
        _ if matches!(report.status, Status::Running | Status::Interrupted) => String::new(),
        0 => ": no change".to_owned(),
        count => format!(": {}, +{added} -{removed}", counted(count, "file")),
    };
    all.extend(field(
        Tone::Plain,
        "Branch",
        &format!("{}{size}", report.branch.as_deref().unwrap_or(IN_PLACE)),
    ));
    let git = if folder == "." { "git".to_owned() } else { format!("git -C {folder}") };
    match (report.status, &report.pr_url) {
        (_, Some(url)) => all.extend(field(Tone::Call, "Review", url)),
        (Status::Done, None) if !report.files.is_empty() => {
            let patch = format!(".agent/runs/{}/changes.patch", report.id);
            let diff = report.branch.as_ref().map(|branch| format!("{git} diff HEAD...{branch}"));
            all.extend(field(Tone::Call, "Review", &diff.unwrap_or(patch)));
        }
        (Status::Done | Status::Running, None) => {}
        (_, None) => all.extend(field(
            Tone::Call,
            "Resume",
            &format!(
                "baba run {folder} --resume {}{}",
                report.id,
                if report.branch.is_some() { "" } else { " --in-place" }
            ),
        )),
    }
    let (turns, spend) = (counted(report.spend.turns as usize, "turn"), &report.spend);
    let result =
        format!("{}: {turns}, {}, {}", report.status.name(), tokens(spend), cost(spend.cost));
    all.extend(rows(tone_of(report.status), "", &result));
    all
}
