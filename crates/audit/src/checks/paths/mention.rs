//! The places where a guide may be naming a path.

use std::collections::HashSet;
use std::ops::Range;

use baba_guides::markdown;

use super::shape::{self, path_in};
use crate::checks::commands::is_invocation;
use crate::checks::globs::fixed_dir;
use crate::guide::{Guide, in_skill_root};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Link,
    Import,
    Quoted,
}

pub struct Mention {
    pub range: Range<usize>,
    pub path: String,
    pub form: Form,
}

/// Of a pattern, only the folder is a claim.
fn quoted(text: &str) -> Option<String> {
    let is_path = |path: &str| path.contains('/') || shape::is_file_name(path);
    match text.contains('*') && !text.contains(' ') {
        true => path_in(fixed_dir(text)).filter(|dir| dir.contains('/')).map(|dir| dir + "/"),
        false => path_in(text).filter(|path| is_path(path) && !is_invocation(text)),
    }
}

pub fn all(guide: &Guide) -> Vec<Mention> {
    let (text, document) = (&guide.text, &guide.document);
    let mut mentions = Vec::new();
    let mut add = |range: &Range<usize>, path: Option<String>, form| {
        mentions.extend(path.map(|path| Mention { range: range.clone(), path, form }));
    };
    for link in &document.links {
        add(&link.range, shape::link_target(&link.text), Form::Link);
    }
    let body = guide.front_matter().body;
    for range in markdown::import_ranges(text).iter().filter(|range| range.start >= body) {
        add(range, path_in(&text[range.clone()]), Form::Import);
    }
    // A link's label is judged by where the link leads.
    let is_label =
        |range: &Range<usize>| text[range.end..].trim_start_matches('`').starts_with("](");
    for span in document.code.iter().filter(|span| !is_label(&span.range)) {
        add(&span.range, quoted(&span.text), Form::Quoted);
    }
    for sentence in &document.sentences {
        for index in (0..sentence.len()).filter(|index| sentence.word(*index).contains('/')) {
            let range = sentence.span(index..index + 1);
            let word = &text[range.clone()];
            let stands_alone =
                text[..range.start].chars().next_back().is_none_or(|c| " \n(".contains(c))
                    && !text[range.end..]
                        .trim_start_matches(['/', '-', '_', '.'])
                        .starts_with(['<', '{', '*', '[', '$', ']']);
            let is_pointer = in_skill_root(word).is_some()
                || shape::is_document(word) && word.matches('.').count() == 1;
            add(&range, path_in(word).filter(|_| stands_alone && is_pointer), Form::Quoted);
        }
    }
    let mut seen = HashSet::new();
    mentions.retain(|mention| seen.insert(mention.range.start));
    mentions
}
