//! The two files that a client can attach by name.

use baba_harness::wrap::DIAGNOSTIC_FILE;

use crate::served::Reach;
use crate::{Served, ToolError, reply};

pub struct Resource {
    pub uri: &'static str,
    pub file: &'static str,
    pub description: &'static str,
    /// What stands in for a file that is not there.
    placeholder: &'static str,
}

pub const ALL: &[Resource] = &[
    Resource {
        uri: "matryoshka://agents",
        file: "AGENTS.md",
        description: "The repository's instructions for coding agents",
        placeholder: "There is no AGENTS.md yet. The tool generate_agents writes one.\n",
    },
    Resource {
        uri: "matryoshka://diagnostic",
        file: DIAGNOSTIC_FILE,
        description: "What to repair, as `baba wrap` last reported it",
        placeholder: "There is no DIAGNOSTIC.md yet. `baba wrap` writes it, and the tool wrap_context gives today's findings.\n",
    },
];

pub fn find(uri: &str) -> Result<&'static Resource, ToolError> {
    ALL.iter().find(|resource| resource.uri == uri).ok_or_else(|| {
        let known: Vec<_> = ALL.iter().map(|resource| resource.uri).collect();
        ToolError::new(format!("there is no resource {uri:?}. There are {}.", known.join(" and ")))
    })
}

impl Resource {
    pub fn read(&self, served: &Served) -> Result<String, ToolError> {
        let snapshot = served.open(None, Reach::WhatGitCarries)?.snapshot;
        let variant =
            || snapshot.all_files().iter().find(|f| f.path.eq_ignore_ascii_case(self.file));
        let Some(file) = snapshot.get(self.file).or_else(variant) else {
            return Ok(self.placeholder.to_owned());
        };
        let text = snapshot.read(&file.path).map_err(|cause| {
            ToolError::with_remedy(format!("{}: {cause}", file.path), "Repair the file.")
        })?;
        Ok(reply::cut(baba_gates::mask_prose(&text)))
    }
}
