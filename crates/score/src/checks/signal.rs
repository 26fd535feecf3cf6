//! The traces by which a tool is known to be set up.

use serde_json::Value;

use super::{Outcome, few};
use crate::inventory::Mark;
use crate::tree::Tree;

pub enum Signal {
    /// One of these paths.
    Root(&'static [&'static str]),
    /// A file of one of these names, at any depth.
    Anywhere(&'static [&'static str]),
    /// Likewise, for any stem with any extension.
    Script {
        stems: &'static [&'static str],
        extensions: &'static [&'static str],
    },
    Marked(Mark),
    /// A file in the root that holds one of these texts.
    Text(&'static str, &'static [&'static str]),
    /// A dependency in the root's `package.json`.
    NodePackage(&'static [&'static str]),
    /// One of these JSON pointers leads somewhere in the root's `package.json`.
    NodeSetting(&'static [&'static str]),
    /// A requirement in any `composer.json`.
    PhpPackage(&'static [&'static str]),
    Other(fn(&Tree<'_>) -> Option<String>),
}

/// A sort of tool, any one of whose signals is enough.
pub struct Tool {
    pub noun: &'static str,
    pub signals: &'static [Signal],
    /// A manifest, and the file in which such a project would set the tool up.
    pub homes: &'static [(&'static str, &'static str)],
    /// The file for any other project.
    pub fallback: Option<&'static str>,
}

impl Tool {
    pub fn detect(&self, tree: &Tree<'_>) -> Option<String> {
        self.signals.iter().find_map(|signal| signal.find(tree))
    }

    pub fn is_set_up(&self, tree: &Tree<'_>) -> Outcome {
        if let Some(trace) = self.detect(tree) {
            return Outcome::found(&[&trace]);
        }
        let absent = format!("No {} that the score knows is set up", self.noun);
        let unread = self.signals.iter().filter_map(|signal| signal.unread_manifest(tree));
        let (mut files, mut causes): (Vec<_>, Vec<_>) =
            unread.map(|(file, cause)| (file.to_owned(), format!("{file} {cause}"))).unzip();
        files.dedup();
        causes.dedup();
        if !causes.is_empty() {
            let evidence = format!("{absent}; {}.", few(&causes, "; "));
            return Outcome::fail_in(evidence, files);
        }
        let home = self.homes.iter().find(|(manifest, _)| tree.has(manifest));
        let file = home.map(|(_, file)| *file).or(self.fallback);
        let files = file.into_iter().map(str::to_owned).collect();
        Outcome::fail_in(format!("{absent}."), files)
    }
}

impl Signal {
    fn find(&self, tree: &Tree<'_>) -> Option<String> {
        let named = |name: &str| tree.inventory.by_name.get(name).map(|path| (*path).to_owned());
        match *self {
            Self::Root(paths) => tree.first_of(paths).map(str::to_owned),
            Self::Anywhere(names) => names.iter().find_map(|name| named(name)),
            Self::Script { stems, extensions } => stems.iter().find_map(|stem| {
                extensions.iter().find_map(|extension| named(&format!("{stem}.{extension}")))
            }),
            Self::Marked(mark) => tree.inventory.by_mark.get(&mark).map(|path| (*path).to_owned()),
            Self::Text(file, texts) => {
                let content = tree.read(file);
                let text = texts.iter().find(|text| content.contains(**text))?;
                Some(format!("`{text}` in {file}"))
            }
            Self::NodePackage(names) => {
                let is_listed = |name: &str, section: &str| {
                    let version = &tree.package()[section][name];
                    !version.is_null() && version != ""
                };
                let sections = ["dependencies", "devDependencies"];
                let name = names.iter().find(|name| sections.iter().any(|s| is_listed(name, s)))?;
                Some(format!("{name} in package.json"))
            }
            Self::NodeSetting(pointers) => {
                let pointer = pointers.iter().find(|at| tree.package().pointer(at).is_some())?;
                Some(format!("{} in package.json", baba_repo::path::name(pointer)))
            }
            Self::PhpPackage(names) => tree.composer().iter().find_map(|(file, manifest)| {
                let name = names.iter().find(|name| requires(manifest, name))?;
                Some(format!("{name} in {file}"))
            }),
            Self::Other(find) => find(tree),
        }
    }

    /// A manifest that might hold the signal, and why it cannot tell.
    fn unread_manifest(&self, tree: &Tree<'_>) -> Option<(&'static str, String)> {
        let file = match *self {
            Self::Text(file, _) => return Some((file, tree.obstacle(file)?.to_owned())),
            Self::NodePackage(_) | Self::NodeSetting(_) => "package.json",
            Self::PhpPackage(_) => "composer.json",
            _ => return None,
        };
        Some((file, tree.has(file).then(|| tree.json(file))?.err()?))
    }
}

fn requires(manifest: &Value, name: &str) -> bool {
    ["require", "require-dev"].iter().any(|section| manifest[section].get(name).is_some())
}
