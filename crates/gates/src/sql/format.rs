//! Fills `%s` and `{}` templates.

use super::code::Site;
use super::text::Text;

/// The text is cut after this many, since a template may be filled again and again.
const MAX_SLOTS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Percent,
    Braces,
}

pub enum Key<'t> {
    Position(usize),
    Name(&'t str),
}

struct Slot<'t> {
    length: usize,
    /// `None` for the next argument.
    key: Option<Key<'t>>,
    is_number: bool,
}

/// `argument` gives the text for a slot, or `None` if there is none and the slot stays as written.
pub fn fill(
    template: &Text,
    style: Style,
    site: Site,
    mut argument: impl FnMut(Key<'_>) -> Option<Text>,
) -> Text {
    let (opener, doubled) = if style == Style::Percent { ('%', "%%") } else { ('{', "{{") };
    let mut filled = Text { characters: "".into(), is_cut: false, ..template.clone() };
    let (mut rest, mut next_position, mut slots) = (&*template.characters, 0, 0);
    while let Some(at) = rest.find(opener) {
        slots += 1;
        if slots > MAX_SLOTS {
            return Text { is_cut: true, ..filled };
        }
        let here = &rest[at..];
        let slot = if style == Style::Percent { percent_slot(here) } else { brace_slot(here) };
        let Some(slot) = slot.filter(|_| !here.starts_with(doubled)) else {
            filled = filled.then(&Text::literal(&rest[..=at]), site);
            rest = here.strip_prefix(doubled).unwrap_or(&here[1..]);
            continue;
        };
        let key = slot.key.unwrap_or(Key::Position(next_position));
        if let Key::Position(position) = key {
            next_position = position.saturating_add(1);
        }
        let part = if slot.is_number { Some(Text::fixed()) } else { argument(key) };
        let part = part.unwrap_or_else(|| Text::literal(&here[..slot.length]));
        filled = filled.then(&Text::literal(&rest[..at]), site).then(&part, site);
        rest = &here[slot.length..];
    }
    filled.then(&Text { is_cut: template.is_cut, ..Text::literal(rest) }, site)
}

fn percent_slot(text: &str) -> Option<Slot<'_>> {
    let (key, rest) = match text.as_bytes().get(1)? {
        b'(' => text[2..].split_once(')').map(|(name, rest)| (Some(Key::Name(name)), rest))?,
        b'[' => {
            let (number, rest) = text[2..].split_once(']')?;
            (Some(Key::Position(number.parse::<usize>().ok()?.checked_sub(1)?)), rest)
        }
        _ => (None, &text[1..]),
    };
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-#.".contains(c));
    let verb = rest.chars().next().filter(char::is_ascii_alphabetic)?;
    Some(Slot { length: text.len() - rest.len() + 1, key, is_number: "difegxXobt".contains(verb) })
}

fn brace_slot(text: &str) -> Option<Slot<'_>> {
    let end = 1 + text[1..].find(['{', '}'])?;
    let inside = text[end..].starts_with('}').then_some(&text[1..end])?;
    let name = inside.split([':', '!', '.', '[']).next()?;
    if !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return None;
    }
    let key = (!name.is_empty()).then(|| name.parse().map_or(Key::Name(name), Key::Position));
    Some(Slot { length: end + 1, key, is_number: is_number_format(inside) })
}

/// Whether the inside of a Python or Rust `{…}` accepts only numbers.
pub fn is_number_format(inside: &str) -> bool {
    inside.rsplit_once(':').is_some_and(|(_, format)| format.ends_with(['d', 'f', 'x']))
}
