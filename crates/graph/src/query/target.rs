//! What a name, `FILE:LINE` or `FILE:name` stands for.

use baba_repo::{Snapshot, path};
use camino::Utf8Path;
use rayon::prelude::*;

use super::{Candidate, Definition, QueryError, Standing};
use crate::{FileId, Graph, Language, SymbolId};

const MAX_CANDIDATES: usize = 20;
const MAX_SUGGESTIONS: usize = 5;

/// One definition, with its overloads and declarations.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The one whose line was given, or else the one with the body.
    pub id: SymbolId,
    /// In order, `id` among them.
    pub members: Vec<SymbolId>,
}

impl Target {
    /// `here` is the working directory, from the root.
    pub fn find(graph: &Graph<'_>, text: &str, here: &str) -> Result<Self, QueryError> {
        let text = text.trim();
        let is_path = |file: &str| Language::of_file(file).is_some();
        let place = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let place = place.into_iter().find(|(file, _)| is_path(file));
        let Some((file, rest)) = place else {
            let found = definitions(graph, text);
            return match find_file(graph, text, here) {
                Ok(file) if found.is_empty() && is_path(text) => Ok(Self::of(graph, file.module())),
                _ => Self::only(graph, text, found, None),
            };
        };
        let (file, rest) = (find_file(graph, file, here)?, rest.trim_start_matches(':'));
        // A compiler's `FILE:LINE:COLUMN` and an outline's `FIRST-LAST` do too.
        let is_place = rest.chars().all(|c| c.is_ascii_digit() || matches!(c, ':' | '-'));
        match rest.split([':', '-']).next().and_then(|line| line.parse().ok()) {
            Some(line) if is_place => Self::at(graph, file, line),
            _ => {
                let mut found = definitions(graph, rest);
                found.retain(|id| id.file == file);
                if found.iter().any(|id| graph.qualified_name(*id) == rest) {
                    found.retain(|id| graph.qualified_name(*id) == rest);
                }
                Self::only(graph, rest, found, Some(file))
            }
        }
    }

    pub fn of(graph: &Graph<'_>, id: SymbolId) -> Self {
        let members = if id.index == 0 { vec![id] } else { members(graph, id) };
        let size = |id: &SymbolId| (has_body(graph, *id), graph.symbol(*id).bytes.len());
        Self { id: members.iter().copied().max_by_key(size).unwrap_or(id), members }
    }

    fn at(graph: &Graph<'_>, file: FileId, line: u32) -> Result<Self, QueryError> {
        let named_here = graph.symbols_in(file).skip(1).filter(|(_, symbol)| symbol.line == line);
        match named_here.last().map_or_else(|| graph.enclosing(file, line), |(id, _)| id) {
            id if id.index == 0 => {
                Err(QueryError::NoDefinitionAt { file: graph.path(file).to_owned(), line })
            }
            id if has_body(graph, id) => Ok(Self { id, ..Self::of(graph, id) }),
            id => Ok(Self::of(graph, id)),
        }
    }

    fn only(
        graph: &Graph<'_>,
        name: &str,
        found: Vec<SymbolId>,
        within: Option<FileId>,
    ) -> Result<Self, QueryError> {
        // A constructor has its class's name.
        let is_constructor = |id: &SymbolId| {
            graph.symbol(*id).kind.is_function()
                && graph.ancestry(*id).nth(1).is_some_and(|parent| {
                    graph.symbol(parent).kind.is_type() && found.binary_search(&parent).is_ok()
                })
        };
        let all = found.iter().filter(|id| !is_constructor(id));
        let mut targets: Vec<_> = all.map(|id| Self::of(graph, *id)).collect();
        targets.sort_by_cached_key(|target| (Standing::of(graph, target.id), target.id));
        targets.dedup_by_key(|target| target.id);
        let name = name.to_owned();
        match targets.len() {
            0 => Err(QueryError::NoSymbol { suggestions: nearest(graph, &name, within), name }),
            1 => Ok(targets.remove(0)),
            total => {
                let shown = targets.iter().take(MAX_CANDIDATES);
                let candidates = shown.map(|target| candidate(graph, target.id)).collect();
                Err(QueryError::Ambiguous { name, candidates, total })
            }
        }
    }
}

/// The overloads and declarations of a definition, itself among them.
fn members(graph: &Graph<'_>, id: SymbolId) -> Vec<SymbolId> {
    let name = &graph.symbol(id).name;
    let in_file = |file| {
        let mut all = graph.named_in(file, name);
        all.retain(|it| *it == id || graph.qualified_name(*it) == graph.qualified_name(id));
        all
    };
    let is_c = |file: &FileId| matches!(graph.language(*file), Language::C | Language::Cpp);
    if !is_c(&id.file) {
        return in_file(id.file);
    }
    let files = || graph.files_defining(name).filter(is_c);
    let defines = |file: &FileId| in_file(*file).into_iter().any(|it| has_body(graph, it));
    // With several bodies in other files, a prototype can't be told whose it is.
    let has_rivals = files().filter(defines).nth(1).is_some();
    if has_rivals && defines(&id.file) {
        return in_file(id.file);
    }
    files().flat_map(in_file).filter(|it| !has_rivals || !has_body(graph, *it)).collect()
}

fn has_body(graph: &Graph<'_>, id: SymbolId) -> bool {
    let symbol = graph.symbol(id);
    symbol.body_start < symbol.bytes.end
}

fn candidate(graph: &Graph<'_>, id: SymbolId) -> Candidate {
    let definition = Definition::of(graph, id);
    let Definition { name, file, line, .. } = &definition;
    let target = match Target::at(graph, id.file, *line) {
        Ok(target) if target.members.contains(&id) => format!("{file}:{line}"),
        _ => format!("{file}:{name}"),
    };
    Candidate { target, definition }
}

fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['.', ':', '#', '\\', '/']).filter(|segment| !segment.is_empty())
}

/// The symbols whose module path and qualified name end in `text`, in order.
fn definitions(graph: &Graph<'_>, text: &str) -> Vec<SymbolId> {
    let text = text.strip_prefix("crate::").unwrap_or(text);
    let text = text.strip_suffix("()").filter(|_| graph.named(text).is_empty()).unwrap_or(text);
    // A name may itself hold separators: a test's title, an Elixir module.
    let starts = text.match_indices(['.', ':', '#', '\\']).map(|(at, _)| at + 1);
    let mut named: Vec<_> =
        [0].into_iter().chain(starts).flat_map(|at| graph.named(&text[at..])).collect();
    named.sort();
    let text = text.replace('-', "_");
    let wanted: Vec<_> = segments(&text).collect();
    let fits = |id: SymbolId, with_stem: bool| {
        let file = graph.path(id.file);
        let module = match with_stem {
            true => file.rsplit_once('.').map_or(file, |(module, _)| module),
            false => path::parent(file),
        };
        let full = format!("{module}/{}", graph.qualified_name(id)).replace('-', "_");
        let mut own: Vec<_> = segments(&full).collect();
        own.ends_with(&wanted) || {
            own.retain(|segment| *segment != "src");
            own.ends_with(&wanted)
        }
    };
    // Packages, `__init__.py` and `mod.rs` leave the file's name out.
    let by = |with_stem| named.iter().copied().filter(|id| fits(*id, with_stem)).collect();
    Some(by(true)).filter(|found: &Vec<_>| !found.is_empty()).unwrap_or_else(|| by(false))
}

fn nearest(graph: &Graph<'_>, text: &str, within: Option<FileId>) -> Vec<Candidate> {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let name = plain(segments(text).next_back().unwrap_or(text));
    let most = (name.len() / 3).clamp(1, 4);
    let near = |(id, symbol): (SymbolId, &crate::Symbol)| {
        let other = plain(&symbol.name);
        (other.len().abs_diff(name.len()) <= most).then_some(())?;
        let distance = Some(strsim::osa_distance(&other, &name)).filter(|found| *found <= most)?;
        let whole = strsim::osa_distance(&graph.qualified_name(id), text);
        Some((distance, Standing::of(graph, id), whole, id))
    };
    let files: Vec<_> = graph.files().filter(|file| within.is_none_or(|w| w == *file)).collect();
    let mut found: Vec<_> = files
        .into_par_iter()
        .flat_map_iter(|file| graph.symbols_in(file).skip(1).filter_map(near))
        .collect();
    found.sort();
    found.into_iter().take(MAX_SUGGESTIONS).map(|(.., id)| candidate(graph, id)).collect()
}

/// By its path from `here` or the root, its absolute path, or an end that only it has.
pub fn find_file(graph: &Graph<'_>, name: &str, here: &str) -> Result<FileId, QueryError> {
    let given = Utf8Path::new(name);
    let written = name.replace('\\', "/");
    let paths = if given.is_absolute() {
        let folder = given.parent().and_then(|folder| Snapshot::locate(folder).ok());
        let inside = |folder: camino::Utf8PathBuf| {
            let file = folder.join(given.file_name()?);
            let parts: Vec<_> = file.strip_prefix(graph.snapshot().root()).ok()?.iter().collect();
            Some(parts.join("/"))
        };
        [folder.and_then(inside), None]
    } else {
        // Answers give paths from the root, so those must mean the same everywhere.
        let bases = if written.starts_with('.') { [here, ""] } else { ["", here] };
        bases.map(|base| path::resolve(base, &written))
    };
    if let Some(file) = paths.iter().flatten().find_map(|path| graph.file(path)) {
        return match graph.skipped().find(|(path, _)| *path == graph.path(file)) {
            Some((file, cause)) => {
                Err(QueryError::Unreadable { file: file.into(), cause: cause.into() })
            }
            None => Ok(file),
        };
    }
    let ending = format!("/{written}");
    let ends: Vec<_> = graph.files().filter(|file| graph.path(*file).ends_with(&ending)).collect();
    if let [only] = ends[..] {
        return Ok(only);
    }
    let near = |file| {
        let other = graph.path(file);
        let distance = strsim::osa_distance(path::name(other), path::name(&written));
        (distance <= 2).then(|| (distance, strsim::osa_distance(other, &written), other))
    };
    let mut near: Vec<_> = graph.files().filter_map(near).collect();
    near.sort();
    let suggestions = near.iter().take(MAX_SUGGESTIONS).map(|near| near.2.to_owned()).collect();
    Err(QueryError::NoFile { name: name.to_owned(), suggestions })
}
