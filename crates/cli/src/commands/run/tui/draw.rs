//! The plan on top, the stream in the middle, the message and the spend below.

use baba_agent::Progress;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::screen::Screen;
use crate::commands::run::rows::{self, Row, Tone};

fn style(tone: Tone) -> Style {
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    let coloured = |colour| if has_colour { Style::new().fg(colour) } else { Style::new() };
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Quiet => Style::new().dim(),
        Tone::Good => coloured(Color::Green),
        Tone::Warning => coloured(Color::Yellow),
        Tone::Bad => coloured(Color::Red),
        Tone::Call => coloured(Color::Cyan),
    }
}

fn line(tone: Tone, text: &str) -> Line<'static> {
    let row = rows::rows(tone, "", &text.replace('\n', "↵")).pop();
    Line::styled(row.map(|row| row.text).unwrap_or_default(), style(tone))
}

fn rule(label: &str) -> Block<'static> {
    let label = if label.is_empty() {
        Line::default()
    } else {
        line(Tone::Quiet, &format!("─ {label} ─"))
    };
    Block::new().borders(Borders::TOP).border_style(style(Tone::Quiet)).title(label)
}

pub fn draw(frame: &mut Frame<'_>, screen: &mut Screen) {
    let plan_rows = screen.plan.len().min(usize::from(frame.area().height / 3)) as u16;
    let heights = [
        Constraint::Length(1),
        Constraint::Length(plan_rows),
        Constraint::Fill(1),
        Constraint::Length(2),
        Constraint::Length(1),
    ];
    let [title, plan, stream, prompt, status] = Layout::vertical(heights).areas(frame.area());
    frame.render_widget(line(Tone::Strong, &screen.title), title);

    // A long plan shows the part that is being worked on.
    let current =
        screen.plan.iter().position(|item| item.status != Progress::Done).unwrap_or(usize::MAX);
    let first = current
        .saturating_sub(usize::from(plan_rows / 3))
        .min(screen.plan.len() - usize::from(plan_rows));
    let items = screen.plan[first..]
        .iter()
        .map(rows::item)
        .map(|row| Line::styled(row.text, style(row.tone)));
    frame.render_widget(Paragraph::new(items.collect::<Vec<_>>()), plan);

    let done = screen.plan.iter().filter(|item| item.status == Progress::Done).count();
    let block = rule(&if screen.plan.is_empty() {
        String::new()
    } else {
        format!("{done} of {} done", screen.plan.len())
    });
    let lines = visible(screen, block.inner(stream));
    frame.render_widget(Paragraph::new(lines).block(block), stream);
    draw_prompt(frame, screen, prompt);
    draw_status(frame, screen, status);
}

/// Only the rows that end up on the screen are wrapped.
fn visible(screen: &mut Screen, area: Rect) -> Vec<Line<'static>> {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let mut used = 0;
    let mut first_page = screen.rows.iter().take_while(|row| {
        used += wrap(row, width).len();
        used <= height
    });
    let on_first_page = first_page.by_ref().count().max(1);
    screen.back = screen.back.min(screen.rows.len().saturating_sub(on_first_page));
    let mut coming = Vec::new();
    if screen.back == 0 {
        let recent = &screen.writing[screen
            .writing
            .ceil_char_boundary(screen.writing.len().saturating_sub(width * height))..];
        coming = rows::rows(Tone::Plain, "", recent.trim());
        coming.extend(
            screen
                .queued
                .iter()
                .flat_map(|text| rows::rows(Tone::Quiet, "you, at the next turn: ", text)),
        );
    }
    let (mut lines, mut shown) = (Vec::new(), 0);
    for row in screen.rows.iter().chain(&coming).rev().skip(screen.back) {
        if lines.len() >= height {
            break;
        }
        lines.extend(
            wrap(row, width).into_iter().rev().map(|text| Line::styled(text, style(row.tone))),
        );
        shown += 1;
    }
    screen.page = shown.max(2) - 1;
    lines.truncate(height);
    lines.reverse();
    lines
}

/// At a blank where there is one, and under the row's own indentation.
fn wrap(row: &Row, width: usize) -> Vec<String> {
    let indent =
        if row.tone == Tone::Plain && !row.text.starts_with(' ') || width < 20 { "" } else { "  " };
    let lines = textwrap::wrap(&row.text, crate::page::wrapping(width).subsequent_indent(indent));
    lines.into_iter().map(String::from).collect()
}

fn draw_prompt(frame: &mut Frame<'_>, screen: &Screen, area: Rect) {
    let block = rule(&if screen.back > 0 {
        format!("{} more below; End goes there", screen.back)
    } else {
        String::new()
    });
    let inner = block.inner(area);
    let text = match &screen.asking {
        Some(asking) if screen.draft.is_empty() => line(Tone::Warning, asking.choices),
        None if screen.draft.is_empty() => {
            line(Tone::Quiet, "> Type to steer · ↑↓ PgUp PgDn scroll · Ctrl-C stops")
        }
        _ => {
            let (draft, mut used) = (screen.draft.replace('\n', "↵"), 3);
            let fits = |(_, c): &(usize, char)| {
                used += c.width().unwrap_or(1);
                used <= usize::from(inner.width)
            };
            let end = &draft[draft
                .char_indices()
                .rev()
                .take_while(fits)
                .last()
                .map_or(draft.len(), |(at, _)| at)..];
            frame.set_cursor_position((inner.x + 2 + end.width() as u16, inner.y));
            line(Tone::Plain, &format!("> {end}"))
        }
    };
    frame.render_widget(Paragraph::new(text).block(block), area);
}

fn draw_status(frame: &mut Frame<'_>, screen: &Screen, area: Rect) {
    let spend = &screen.spend;
    let figures = screen.limits.map_or(String::new(), |limits| {
        let most = spend.cost.map(|_| format!(" of ${}", limits.cost)).unwrap_or_default();
        format!(
            "turn {}/{} · {} · {}{most}",
            spend.turns,
            limits.turns,
            rows::tokens(spend),
            rows::cost(spend.cost)
        )
    });
    let doing = match &screen.busy {
        _ if screen.is_stopping => "Stopping".to_owned(),
        _ if screen.asking.is_some() => "Waiting for you".to_owned(),
        Some((with, since)) if since.elapsed().as_secs() > 0 => {
            format!("{} s {with}", since.elapsed().as_secs())
        }
        Some((with, _)) => with.clone(),
        None => "Starting".to_owned(),
    };
    let [left, right] =
        Layout::horizontal([Constraint::Length(figures.width() as u16), Constraint::Fill(1)])
            .spacing(2)
            .areas(area);
    frame.render_widget(line(Tone::Plain, &figures), left);
    frame.render_widget(line(Tone::Call, &doing), right);
}
