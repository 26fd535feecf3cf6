//! The manual against the program.

mod examples;
mod reference;

use std::fs;
use std::path::{Path, PathBuf};

fn top() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page's path from the top, and its text.
fn pages() -> Vec<(String, String)> {
    let mut names = ["README.md", "ARCHITECTURE.md", "AGENTS.md"].map(String::from).to_vec();
    for folder in ["docs", "docs/reference"] {
        let files = top().join(folder).read_dir().unwrap();
        names.extend(files.map(|file| format!("{folder}/{}", file.unwrap().file_name().display())));
    }
    names.retain(|name| name.ends_with(".md"));
    names.sort();
    let read = |name: String| (name.clone(), fs::read_to_string(top().join(name)).unwrap());
    names.into_iter().map(read).collect()
}

/// As GitHub makes them from headings.
fn anchors(text: &str) -> Vec<String> {
    let anchor = |line: &str| {
        let title = line.trim_start_matches('#').trim().to_lowercase();
        title.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    text.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut dead = Vec::new();
    for (name, text) in pages() {
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let page = top().join(&name);
            let file = if file.is_empty() { page } else { page.with_file_name(file) };
            let is_there =
                |text: String| anchor.is_empty() || anchors(&text).iter().any(|it| it == anchor);
            if !fs::read_to_string(file).is_ok_and(is_there) {
                dead.push(format!("{name}: {target}"));
            }
        }
    }
    assert_eq!(dead, Vec::<String>::new());
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(top().join("README.md")).unwrap();
    let mut names: Vec<_> = pages().into_iter().map(|(name, _)| name).collect();
    names.retain(|name| name != "README.md" && !readme.contains(&format!("]({name})")));
    assert_eq!(names, Vec::<String>::new());
}
