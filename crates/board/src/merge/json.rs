//! Three versions of one JSON text, merged by key and by id, in the layout of ours.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::{Side, fields};
use crate::json::{self, Item, Sequence, Style};

/// These describe the moment of a checkpoint, so the later one's count.
const MOMENT_KEYS: [&str; 2] = ["timestamp", "context_watch"];
/// Deeper than any record; below it, differing values are a conflict.
const MAX_DEPTH: usize = 8;

/// `None` is a value that a version lacks.
#[derive(Clone, Copy)]
pub(super) struct Versions<'t> {
    pub base: Option<&'t str>,
    pub ours: Option<&'t str>,
    pub theirs: Option<&'t str>,
}

pub(super) struct Merger {
    pub style: Style,
    /// Whose value stands where both sides changed it.
    pub favoured: Side,
    /// Each as the ids and keys that lead to it.
    pub conflicts: Vec<String>,
    pub path: Vec<String>,
}

fn is_same(one: Option<&str>, other: Option<&str>) -> bool {
    let value = |text: Option<&str>| json::read::<Value>(text?).ok();
    one == other || value(one).is_some_and(|one| Some(one) == value(other))
}

/// What identifies each item: its key, its id, or else its value. A repeat gets a number.
fn names(sequence: &Sequence, is_object: bool) -> Vec<(String, usize)> {
    #[derive(Deserialize)]
    struct Identified {
        id: Value,
    }
    let name = |item: &Item| match () {
        () if is_object => item.key(),
        () if item.text.starts_with('{')
            && let Ok(Identified { id }) = json::read(&item.text) =>
        {
            id.as_str().map_or_else(|| id.to_string(), str::to_owned)
        }
        () => json::read::<Value>(&item.text)
            .map_or_else(|_| item.text.to_string(), |v| v.to_string()),
    };
    let mut counts = HashMap::new();
    let numbered = sequence.items.iter().map(name).map(|name| {
        let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
        (name, *count)
    });
    numbered.collect()
}

impl Merger {
    pub fn merge(&mut self, versions: Versions<'_>, indent: Option<&str>) -> Option<String> {
        let Versions { base, ours, theirs } = versions;
        if ours == theirs || base == theirs {
            return ours.map(str::to_owned);
        }
        if base == ours {
            return theirs.map(str::to_owned);
        }
        let chosen = match () {
            () if is_same(ours, theirs) || is_same(base, theirs) => ours,
            () if is_same(base, ours) => theirs,
            () if let Some(merged) =
                fields::settle(&self.path, versions).or_else(|| self.parts(versions, indent)) =>
            {
                return Some(merged);
            }
            () => {
                self.conflicts.push(self.path.join(" "));
                if self.favoured == Side::Ours { ours } else { theirs }
            }
        };
        chosen.map(str::to_owned)
    }

    /// Two objects or two lists, item by item.
    fn parts(&mut self, versions: Versions<'_>, indent: Option<&str>) -> Option<String> {
        (self.path.len() < MAX_DEPTH).then_some(())?;
        let (mut ours, bracket) = [b'{', b'[']
            .into_iter()
            .find_map(|b| Some((Sequence::parse(versions.ours?, b)?, b)))?;
        let theirs = Sequence::parse(versions.theirs?, bracket)?;
        let base = versions.base.and_then(|base| Sequence::parse(base, bracket));
        let is_object = bracket == b'{';
        let value = |item: &'_ Item| {
            if is_object { item.value().to_owned() } else { item.text.to_string() }
        };
        let by_name = |sequence: &Sequence| -> HashMap<_, _> {
            names(sequence, is_object).into_iter().zip(sequence.items.iter().map(value)).collect()
        };
        let (in_base, in_theirs) =
            (base.as_ref().map(by_name).unwrap_or_default(), by_name(&theirs));
        let moment = |sequence: &Sequence| Some(sequence.get("timestamp")?.value().to_owned());
        let theirs_is_later =
            (is_object && self.path.is_empty()).then(|| moment(&theirs) > moment(&ours));

        let is_disputed = is_object
            && base
                .as_ref()
                .is_some_and(|base| fields::is_completion_disputed(base, &ours, &theirs));
        let (holds_records, mut strangers) = (!is_object && self.path.len() == 1, Vec::new());

        let mut merge = |name: &(String, usize), own: Option<&str>, indent: Option<&str>| {
            let (base, theirs) =
                (in_base.get(name).map(String::as_str), in_theirs.get(name).map(String::as_str));
            if let Some(is_later) =
                theirs_is_later.filter(|_| MOMENT_KEYS.contains(&name.0.as_str()))
            {
                return if is_later { theirs.or(own) } else { own.or(theirs) }.map(str::to_owned);
            }
            self.path.push(name.0.clone());
            let merged = match own.zip(theirs) {
                Some((own, theirs)) if is_disputed && name.0 == "status" => {
                    self.conflicts.push(format!(
                        "{}: one completed it, and one changed what that takes",
                        self.path.join(" ")
                    ));
                    Some(if self.favoured == Side::Ours { own } else { theirs }.to_owned())
                }
                Some((own, theirs))
                    if holds_records && base.is_none() && fields::are_strangers(own, theirs) =>
                {
                    let id = format!("{}-theirs", name.0);
                    self.conflicts.push(format!(
                        "{}: they are two records, so theirs is now {id}; check what names it",
                        self.path.join(" ")
                    ));
                    strangers.extend(Sequence::parse(theirs, b'{').map(|record| (record, id)));
                    Some(own.to_owned())
                }
                _ => self.merge(Versions { base, ours: own, theirs }, indent),
            };
            self.path.pop();
            merged
        };
        let (own_names, mut stays) = (names(&ours, is_object), Vec::new());
        for (name, item) in own_names.iter().zip(&mut ours.items) {
            let merged = merge(name, Some(&value(item)), item.indent());
            stays.push(merged.is_some());
            match merged {
                Some(text) if is_object => item.set_value(&text),
                Some(text) => item.text = text.into(),
                None => {}
            }
        }
        ours.retain(|at, _| stays[at]);
        let own_names: HashSet<_> = own_names.into_iter().collect();
        let new = names(&theirs, is_object).into_iter().zip(&theirs.items);
        let new =
            new.filter(|(name, _)| !own_names.contains(name) && merge(name, None, None).is_some());
        for (_, item) in new.collect::<Vec<_>>() {
            ours.push_item(item, &self.style, indent);
        }
        for (mut record, id) in strangers {
            record.set("id", &id.into(), &self.style, None);
            ours.push_text(record.to_string(), &self.style, indent);
        }
        Some(ours.to_string())
    }
}
