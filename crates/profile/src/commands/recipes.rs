//! The targets of a Makefile and the recipes of a justfile.

use std::collections::BTreeMap;

use baba_repo::{Finding, Snapshot, path};

use crate::folder::Folder;

const RUNNERS: [(&str, &[&str]); 2] =
    [("just", &["justfile", ".justfile"]), ("make", &["GNUmakefile", "Makefile"])];

pub(super) struct Recipes {
    /// `make` or `just`.
    pub program: &'static str,
    pub file: String,
    /// The prerequisites and body of each recipe that needs no argument.
    pub bodies: BTreeMap<String, String>,
}

impl Recipes {
    pub fn in_dir(snapshot: &Snapshot, dir: &str, findings: &mut Vec<Finding>) -> Vec<Self> {
        let mut folder = Folder::new(snapshot, dir);
        let mut read = |(program, names): (&'static str, &[&str])| {
            let file = folder.find(names)?;
            let mut text = folder.text(&file)?;
            let includes = text
                .lines()
                .filter_map(|line| line.trim_start_matches('-').strip_prefix("include "));
            let includes = includes
                .flat_map(str::split_whitespace)
                .filter_map(|name| path::resolve(dir, name));
            let included: Vec<_> =
                includes.take(32).filter_map(|file| snapshot.read(&file).ok()).collect();
            text.extend(included.iter().flat_map(|more| ["\n", more]));
            Some(Self { program, file, bodies: parse(&text, program == "just", false) })
        };
        let recipes = RUNNERS.into_iter().filter_map(&mut read).collect();
        findings.append(&mut folder.findings);
        recipes
    }
}

/// Every name that a Makefile or justfile gives a rule, as written.
pub fn recipe_names(text: &str, is_just: bool) -> Vec<String> {
    parse(text, is_just, true).into_keys().collect()
}

/// Each recipe that needs no argument: a line of its prerequisites, and then its body.
pub fn recipe_bodies(text: &str, is_just: bool) -> BTreeMap<String, String> {
    parse(text, is_just, false)
}

fn parse(text: &str, is_just: bool, names_only: bool) -> BTreeMap<String, String> {
    let mut bodies = BTreeMap::<String, String>::new();
    let mut current: Vec<&str> = Vec::new();
    let mut in_definition = false;
    for line in
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
    {
        let mut body = line;
        if in_definition || line.starts_with("define ") {
            in_definition = !line.starts_with("endef");
            continue;
        } else if !line.starts_with([' ', '\t']) {
            let header = line
                .split_once(':')
                .filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='));
            let (head, prerequisites) = header.unwrap_or_default();
            body = prerequisites.split('#').next().unwrap_or_default();
            let most = if names_only { usize::MAX } else { 16 };
            current = head.trim_start_matches('@').split_whitespace().take(most).collect();
            if is_just {
                let is_optional = |parameter: &&str| {
                    parameter.starts_with('*') || parameter.contains(['=', '"', '\''])
                };
                current
                    .truncate(usize::from(names_only || current.iter().skip(1).all(is_optional)));
            } else if head.contains('=') {
                current.clear();
            }
        }
        if names_only {
            bodies.extend(current.drain(..).map(|name| (name.to_owned(), String::new())));
        }
        for name in &current {
            bodies.entry((*name).to_owned()).or_default().extend([body, "\n"]);
        }
    }
    bodies
}
