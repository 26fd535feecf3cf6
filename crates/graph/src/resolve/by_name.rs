//! Resolution by scope and name.

use crate::facts::{Receiver, Site};
use crate::{Confidence, FileId, Graph, Link, SymbolId};

pub(super) struct Memory;

impl Memory {
    pub fn new(_: usize) -> Self {
        Self
    }
}

pub(super) fn targets(graph: &Graph<'_>, file: FileId, site: &Site) -> Vec<Link> {
    let mut all = graph.named(&site.name);
    all.retain(|id| graph.family(id.file) == graph.family(file));
    let is_own = site.receiver == Receiver::None || site.receiver == Receiver::Named("self".into());
    match all.iter().find(|id| is_own && (id.file == file || all.len() == 1)) {
        Some(id) => vec![Link { to: *id, confidence: Confidence::Likely }],
        None => {
            all.into_iter().take(8).map(|to| Link { to, confidence: Confidence::Guess }).collect()
        }
    }
}

pub(super) fn bases(graph: &Graph<'_>, of: SymbolId) -> Vec<Link> {
    let own = graph.body(of.file).bases.iter().filter(|base| base.symbol == of.index);
    own.filter_map(|base| lookup(graph, of, &base.name)).collect()
}

pub(super) fn imports(_: &Graph<'_>, _: FileId) -> Vec<Link> {
    Vec::new()
}

pub(super) fn lookup(graph: &Graph<'_>, from: SymbolId, name: &str) -> Option<Link> {
    let to = graph.named(name.rsplit('.').next()?).into_iter().find(|id| *id != from)?;
    Some(Link { to, confidence: Confidence::Likely })
}
