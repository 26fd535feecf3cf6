//! A name and its figures on each line, within 80 columns.

use crate::page::{Page, WIDTH, columns};
use crate::ui::{BOLD, PLAIN, paint};

pub const ALL_ROWS: &str = "--limit 0";

/// The first column takes the room that the others leave.
pub fn table<const N: usize>(
    page: &mut Page,
    titles: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
    limit: usize,
) {
    let count = rows.len();
    if count == 0 {
        return;
    }
    let rows: Vec<_> = [titles.map(str::to_owned)].into_iter().chain(rows.take(limit)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| width(&row[at])).max().unwrap_or(0));
    let room = WIDTH.saturating_sub(widths[1..].iter().map(|width| width + 2).sum());
    page.blank();
    for (number, row) in rows.iter().enumerate() {
        let name = fit(&row[0], room);
        let mut line = format!("{name}{}", " ".repeat(room.saturating_sub(width(&name))));
        for (cell, width) in row.iter().zip(widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        page.line(&paint(if number == 0 { BOLD } else { PLAIN }, line));
    }
    page.more(count.saturating_sub(limit), ALL_ROWS);
}

fn width(text: &str) -> usize {
    text.chars().map(columns).sum()
}

/// Cut in the middle, since a run's id and a model's name are told apart by their ends.
fn fit(text: &str, room: usize) -> String {
    const END: usize = 6;
    let mut chars: Vec<_> =
        text.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if width(text) <= room {
        return String::from_iter(chars);
    }
    let end = String::from_iter(chars.split_off(chars.len().saturating_sub(END)));
    let mut used = width(&end) + 1;
    let fits = |c: &char| {
        used += columns(*c);
        used <= room
    };
    format!("{}…{end}", String::from_iter(chars.into_iter().take_while(fits)))
}
