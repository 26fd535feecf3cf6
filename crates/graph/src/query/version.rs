//! A file as one side of a change has it, which need not be as the index has it.

use baba_repo::git::Version;

use crate::{Language, Symbol, index};

pub(super) struct Side<'t> {
    pub path: &'t str,
    pub language: Language,
    pub text: &'t str,
    /// As [`crate::Graph::symbols`].
    pub symbols: Vec<Symbol>,
    /// Each symbol's qualified name. The file's own is empty.
    pub names: Vec<String>,
}

impl<'t> Side<'t> {
    /// A file that is not there is empty. `None` if it is no source, or can't be read.
    pub fn of(path: &'t str, version: &'t Version) -> Option<Self> {
        let language = Language::of_file(path)?;
        let text = version.as_ref().map_or(Some(""), |text| text.as_deref().ok())?;
        let (facts, None) = index::facts_of(path, Ok(text)) else { return None };
        let mut names = vec![String::new()];
        for symbol in facts.symbols.iter().skip(1) {
            let outer = names.get(symbol.parent.unwrap_or(0) as usize).map(String::as_str);
            let parts = [outer, symbol.owner.as_deref(), Some(&symbol.name)].into_iter().flatten();
            names.push(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."));
        }
        Some(Self { path, language, text, symbols: facts.symbols, names })
    }
}
