//! Prisma schemas. The language puts each block's header on a line of its own.

use baba_repo::{Snapshot, path};

use crate::{Map, Model, sources};

pub(super) fn collect(snapshot: &Snapshot, map: &mut Map) {
    for file in sources::own_files(snapshot).filter(|file| path::extension(file) == "prisma") {
        match sources::read(snapshot, file) {
            Ok(text) => map.models.extend(models(file, &text)),
            Err(error) => map.findings.push(error.finding(file)),
        }
    }
}

fn models(file: &str, text: &str) -> impl Iterator<Item = Model> {
    let mut is_in_comment = false;
    text.lines().zip(1..).filter_map(move |(text, line)| {
        let text = text.trim();
        if is_in_comment || text.starts_with("/*") {
            is_in_comment = !text.contains("*/");
            return None;
        }
        let mut words = text.split_once('{')?.0.split_whitespace();
        let (Some("model"), Some(name), None) = (words.next(), words.next(), words.next()) else {
            return None;
        };
        Some(Model { name: name.to_owned(), file: file.to_owned(), line, library: "prisma" })
    })
}
