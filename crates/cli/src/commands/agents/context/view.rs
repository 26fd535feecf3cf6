//! The clients side by side, and then the files of each.

use std::cmp::Reverse;

use baba_audit::context::{Context, Hidden, Item, Load, Part};
use camino::Utf8Path;

use super::{Change, Client, Document};
use crate::page::Page;
use crate::ui::{BOLD, DIM, GOOD, PLAIN, WARN, paint};

/// The length of each list, unless a client is named.
const SHORT_LIST: usize = 5;
/// Where the text starts, after a column of token counts.
const INDENT: usize = 11;

pub(super) fn render(root: &Utf8Path, document: &Document, is_full: bool) -> String {
    let mut page = Page::titled(root);
    page.blank();
    let since = document.since.as_ref().map(|id| format!("  since {id:.7}")).unwrap_or_default();
    let head = format!(
        "  {:<14}{:>10}{:>11}{:>12}{since}",
        "tokens", "every turn", "on demand", "never read"
    );
    page.line(&paint(DIM, head));
    document.clients.iter().for_each(|client| page.line(&summary(client)));
    let in_use = document.clients.iter().any(|client| client.context.in_use);
    if in_use {
        page.paragraph(2, DIM, "* the repository has files of this client");
    }
    for Client { context, .. } in &document.clients {
        if is_full || context.in_use || has_mistake(context) {
            detail(context, if is_full { usize::MAX } else { SHORT_LIST }, &mut page);
        }
    }
    if document.clients.iter().all(|client| is_empty(&client.context)) && !is_full {
        page.heading(PLAIN, "No client finds any instructions here; `baba fix` writes them.");
    }
    page.finish()
}

fn is_empty(context: &Context) -> bool {
    context.every_turn.files.is_empty()
        && context.on_demand.files.is_empty()
        && context.hidden.is_empty()
}

fn has_mistake(context: &Context) -> bool {
    context.hidden.iter().any(|hidden| hidden.mistake)
}

fn summary(Client { context, change }: &Client) -> String {
    let name = format!("{}{}", context.name, if context.in_use { " *" } else { "" });
    let lost: usize = context.hidden.iter().map(|hidden| hidden.tokens).sum();

    format!(
        "  {name:<14}{:>10}{:>11}{}{}",
        grouped(context.every_turn.tokens),
        grouped(context.on_demand.tokens),
        paint(if has_mistake(context) { WARN } else { PLAIN }, format!("{:>12}", grouped(lost))),
        change.map(compared).unwrap_or_default(),
    )
}

fn compared(Change { before, after }: Change) -> String {
    let (style, sign) = if after < before { (GOOD, '-') } else { (WARN, '+') };
    let difference = before.abs_diff(after);
    let text = match (difference * 100).checked_div(before) {
        _ if difference == 0 => return paint(DIM, "  the same"),
        Some(percent) => format!("  {} → {} ({sign}{percent}%)", grouped(before), grouped(after)),
        None => format!("  0 → {}", grouped(after)),
    };
    paint(style, text)
}

fn detail(context: &Context, limit: usize, page: &mut Page) {
    page.blank();
    let source = match context.tested_version {
        Some(version) => format!("as version {version} behaves"),
        None => "as documented".to_owned(),
    };
    page.line(&format!("{}  {}", paint(BOLD, context.name), paint(DIM, source)));
    if is_empty(context) {
        page.paragraph(2, PLAIN, "It finds no instructions here.");
    }
    let flag = format!("--client {}", context.client);
    list("Every turn", &context.every_turn, limit, &flag, page);
    list("On demand", &context.on_demand, limit, &flag, page);
    if context.hidden.is_empty() {
        return;
    }
    page.paragraph(2, PLAIN, "Never read");
    let mut hidden: Vec<_> = context.hidden.iter().collect();
    hidden.sort_by_key(|hidden| !hidden.mistake);
    let shown = &hidden[..hidden.len().min(limit)];
    for group in shown.chunk_by(|a, b| (&a.reason, &a.remedy) == (&b.reason, &b.remedy)) {
        group.iter().for_each(|hidden| row(hidden.tokens, &place(hidden), page));
        if let [Hidden { reason, remedy, mistake, .. }, ..] = group {
            let reason = reason.strip_prefix("it ").map_or_else(
                || format!("Because {reason}."),
                |does| format!("{} {does}.", context.name),
            );
            page.paragraph(
                INDENT,
                if *mistake { WARN } else { DIM },
                &format!("{reason} {remedy}"),
            );
        }
    }
    page.more(hidden.len() - shown.len(), &flag);
}

fn list(title: &str, load: &Load, limit: usize, flag: &str, page: &mut Page) {
    if load.files.is_empty() {
        return;
    }
    page.paragraph(2, PLAIN, title);
    let mut items: Vec<_> = load.files.iter().collect();
    if items.len() > limit {
        items.sort_by_key(|item| Reverse(item.tokens));
    }
    items.iter().take(limit).for_each(|item| row(item.tokens, &described(item), page));
    page.more(items.len().saturating_sub(limit), flag);
}

fn row(tokens: usize, text: &str, page: &mut Page) {
    page.labelled(DIM, &format!("{:>1$} ", grouped(tokens), INDENT - 2), text);
}

fn described(item: &Item) -> String {
    let part = match item.part {
        Part::Header => Some(format!("{} header", item.kind.name())),
        Part::Start => Some("cut short".to_owned()),
        Part::Whole | Part::Body => None,
    };
    let link = item.links_to.as_ref().filter(|_| item.part == Part::Whole);
    let notes = [
        part,
        link.map(|real| format!("a link to {real}")),
        item.imported_by.as_ref().map(|importer| format!("imported by {importer}")),
        item.when.as_ref().map(|when| format!("when {when}")),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if notes.is_empty() {
        item.file.clone()
    } else {
        format!("{} ({})", item.file, notes.join(", "))
    }
}

fn place(hidden: &Hidden) -> String {
    match hidden.line {
        Some(line) => format!("{} from line {line}", hidden.file),
        None => hidden.file.clone(),
    }
}

/// With commas between the thousands.
fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
