//! The top modules of the source tree, each described in its authors' own first sentence.

use std::collections::BTreeMap;

use baba_profile::language_of;
use baba_repo::{Role, Snapshot, path};

use super::folder;
use crate::Facts;
use crate::markdown::{code, code_list};

const MAX_ENTRIES: usize = 40;
const MAX_CHILDREN: usize = 12;
const MAX_SUMMARY_CHARS: usize = 140;
const MAX_MODULE_BYTES: u64 = 512 << 10;

pub(super) fn render(facts: Facts<'_>) -> String {
    let is_code = |file: &str| {
        language_of(file).is_some() || matches!(path::extension(file), "vue" | "svelte" | "astro")
    };
    let sources = facts.snapshot.files().filter(|file| file.role == Role::Source && !file.linked);
    let files: Vec<_> = sources
        .map(|file| file.path.as_str())
        .filter(|f| is_code(f) && !f.starts_with('.'))
        .collect();

    // Goes down while one folder holds nearly all the code, as `src/` and a package's folder do.
    let mut top = "";
    let mut entries = children(&files, top);
    while let Some((dir, _)) = entries
        .iter()
        .find(|(entry, inside)| !files.contains(entry) && inside.len() * 4 >= files.len() * 3)
    {
        top = dir;
        entries = children(&files, top);
    }

    let mut lines = Vec::new();
    let mut bare = Vec::new();
    for (entry, inside) in &entries {
        let is_file = inside[0] == *entry;
        match summary(facts.snapshot, entry, is_file) {
            Some(summary) if is_file => lines.push(format!("- {}: {summary}\n", code(entry))),
            Some(summary) => lines.push(format!("- {}: {summary}\n", code(&format!("{entry}/")))),
            None if is_file => bare.push(*entry),
            None => lines.push(contents(entry, inside, MAX_CHILDREN)),
        }
    }
    if lines.len() > MAX_ENTRIES {
        return contents(top, &files, MAX_ENTRIES * 2);
    }
    // Files at the root are mostly tools' settings, unless there is little else.
    if !bare.is_empty() && (!top.is_empty() || bare.len() * 2 > files.len()) {
        lines.insert(0, contents(top, &bare, MAX_ENTRIES));
    }
    lines.concat()
}

/// One line that names what is in a folder, subfolders first.
fn contents(dir: &str, files: &[&str], most: usize) -> String {
    let (mut dir, mut entries) = (dir, children(files, dir));
    while let (1, Some((only, inside))) = (entries.len(), entries.first_key_value())
        && inside[0] != *only
    {
        dir = only;
        entries = children(files, dir);
    }
    let shown = entries.iter().filter(|(entry, _)| path::name(entry) != "__init__.py");
    let mut names: Vec<_> =
        shown.map(|(entry, inside)| (inside[0] == *entry, path::name(entry))).collect();
    names.sort();
    // Where there are many files, which come first by name says nothing.
    let folders = names.iter().filter(|(is_file, _)| !is_file).count();
    let count = if names.len() <= most { names.len() } else { folders.clamp(3, most) };
    let more = if names.len() > count { " and more" } else { "" };
    let names = names
        .iter()
        .take(count)
        .map(|(is_file, name)| format!("{name}{}", if *is_file { "" } else { "/" }));
    let line = format!("- {}: {}{more}", code(&folder(dir)), code_list(names));
    format!("{}\n", line.trim_end_matches([':', ' ']))
}

/// The files and folders directly inside `dir`, each with the files that it stands for.
fn children<'f>(files: &[&'f str], dir: &str) -> BTreeMap<&'f str, Vec<&'f str>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(rest) = path::strip(file, dir).filter(|rest| !rest.is_empty()) {
            let end = rest.find('/').map_or(file.len(), |at| file.len() - rest.len() + at);
            children.entry(&file[..end]).or_default().push(*file);
        }
    }
    children
}

fn summary(snapshot: &Snapshot, entry: &str, is_file: bool) -> Option<String> {
    let own_name = format!("{}.go", path::name(entry));
    let heads = ["__init__.py", "mod.rs", "src/lib.rs", "doc.go", &own_name]
        .map(|name| path::join(entry, name));
    let mut files =
        heads.iter().map(String::as_str).filter(|_| !is_file).chain(is_file.then_some(entry));
    files.find_map(|file| {
        first_sentence(&module_doc(file, &snapshot.read_within(file, MAX_MODULE_BYTES).ok()?)?)
    })
}

fn module_doc(file: &str, source: &str) -> Option<String> {
    let lines = source.lines().map(str::trim);
    let doc: Vec<_> = match path::extension(file) {
        "rs" => {
            let from_start = lines.take(80).skip_while(|line| !line.starts_with("//!"));
            from_start.map_while(|line| line.strip_prefix("//!")).collect()
        }
        "go" => {
            let from_start = lines.take(80).skip_while(|line| !line.starts_with("// Package "));
            from_start.map_while(|line| line.strip_prefix("//")).collect()
        }
        "py" => {
            let code: Vec<_> =
                lines.skip_while(|line| line.is_empty() || line.starts_with('#')).take(8).collect();
            return Some(
                code.join("\n").strip_prefix("\"\"\"")?.split("\"\"\"").next()?.to_owned(),
            );
        }
        _ => return None,
    };
    Some(doc.join("\n"))
}

fn first_sentence(doc: &str) -> Option<String> {
    let paragraph: Vec<_> =
        doc.trim().lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    let paragraph = paragraph.join(" ").replace(['[', ']'], "");
    let sentence = paragraph.split_inclusive(". ").next()?.trim();
    let is_prose = sentence.starts_with(char::is_alphabetic)
        && sentence.contains(' ')
        && !sentence.contains(['<', '~', '=']);
    (is_prose
        && !sentence.starts_with("Copyright")
        && sentence.chars().count() <= MAX_SUMMARY_CHARS)
        .then(|| sentence.to_owned())
}
