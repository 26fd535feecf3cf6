//! The always-loaded instructions: the team's own, ours, and the bridges between them.

mod loaded;
mod migrate;
mod root;

use baba_repo::{PlanError, path, text};

pub use self::loaded::{Loaded, loaded, loaded_from};
pub use self::migrate::{Migration, Moved};
pub use self::root::summary;
use self::root::{Pointers, RootGuide};
use crate::{Facts, Request, Skill, Writer, Written, architecture, markdown};

/// A generated guide stays under this.
pub const TARGET_TOKENS: usize = 200;
pub const HARD_LIMIT: usize = 250;

const AGENTS: &str = "AGENTS.md";
const CLAUDE: &str = "CLAUDE.md";
const CURSOR: &str = ".cursorrules";
/// What the path of a file meant for agents says.
const GUIDE_WORDS: [&str; 9] =
    ["agent", "claude", "cursor", "gemini", "copilot", "rule", "instruction", "llm", "ai/"];
/// A file this short that names another guide only points to it.
const MAX_POINTER_TOKENS: usize = 40;

/// One instruction file, under all the names that lead to it.
#[derive(Debug, Clone)]
struct Guide {
    /// Of [`AGENTS`], [`CLAUDE`] and [`CURSOR`].
    names: Vec<&'static str>,
    real: String,
    /// What people wrote in it, with `\n` line ends.
    text: String,
    is_writable: bool,
}

impl Guide {
    fn read(names: Vec<&'static str>, spelt: &str, writer: &mut Writer<'_>) -> Self {
        let real = writer.plan.real_path(spelt).unwrap_or_else(|_| spelt.to_owned());
        let text =
            text::with_unix_newlines(writer.plan.read(&real).ok().flatten().unwrap_or_default());
        let text = writer.ledger.peoples_text(&real, &text);
        // A link to the README makes it a guide, but no less the README.
        let is_borrowed =
            real != spelt && !GUIDE_WORDS.iter().any(|word| real.to_lowercase().contains(word));
        if is_borrowed {
            writer.skip(spelt, format!("it is a link to {real}, which is not only for agents"));
        }
        Self { names, is_writable: !is_borrowed && writer.obstacle(spelt).is_none(), real, text }
    }

    fn is(&self, name: &str) -> bool {
        self.names.contains(&name)
    }

    fn imports(&self, other: &Self) -> bool {
        let imports = markdown::imports(&self.text, path::parent(&self.real));
        imports.iter().any(|file| *file == other.real || other.is(file))
    }

    /// Whether it says nothing but "see that other guide".
    fn only_points_to(&self, other: &Self) -> bool {
        let mentions = |line: &str| other.names.iter().any(|name| line.contains(name));
        let mut lines = self
            .text
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
            .peekable();
        self.real != other.real
            && lines.peek().is_some()
            && lines.all(mentions)
            && baba_tokens::count(&self.text) <= MAX_POINTER_TOKENS
    }
}

/// The repository's instruction files. The first is the root guide, which may not exist yet.
pub(crate) struct Team {
    guides: Vec<Guide>,
}

impl Team {
    pub fn read(writer: &mut Writer<'_>) -> Self {
        let mut guides: Vec<Guide> = Vec::new();
        for name in [AGENTS, CLAUDE, CURSOR] {
            let guide = Guide::read(vec![name], &writer.as_spelt(name), writer);
            match guides.iter_mut().find(|known| known.real == guide.real) {
                Some(known) => known.names.push(name),
                None => guides.push(guide),
            }
        }
        // An AGENTS.md that only points to CLAUDE.md makes that the guide which every client reads.
        let has_text =
            |guide: &Guide| !guide.text.trim().is_empty() && !guide.only_points_to(&guides[0]);
        let is_ours = writer.ledger.get(&guides[0].real).is_some();
        let pointed_to = guides.iter().position(|guide| {
            !is_ours
                && writer.snapshot.has(&guide.real)
                && guides[0].only_points_to(guide)
                && (has_text(guide) || writer.ledger.get(&guide.real).is_some())
        });
        guides.swap(0, pointed_to.unwrap_or(0));
        Self { guides }
    }

    fn root(&self) -> &Guide {
        &self.guides[0]
    }

    /// The other guides that hold instructions of their own.
    fn others(&self) -> impl Iterator<Item = &Guide> {
        self.guides[1..]
            .iter()
            .filter(|guide| !guide.text.trim().is_empty() && !guide.only_points_to(self.root()))
    }

    /// A copy is someone's bridge: it gains the same lines, since an import would load them twice.
    fn is_copy(&self, guide: &Guide) -> bool {
        !guide.text.trim().is_empty() && guide.text.trim() == self.root().text.trim()
    }

    pub fn write_root(
        &self,
        facts: Facts<'_>,
        request: &Request,
        skills: &[Skill],
        writer: &mut Writer<'_>,
        written: &mut Written,
    ) -> Result<(), PlanError> {
        let root = self.root();
        if !root.is_writable {
            writer.may_write(&writer.as_spelt(root.names[0]));
            return Ok(());
        }
        if writer.skipped.iter().any(|skipped| skipped.path == root.real)
            || writer.was_deleted(&root.real)
        {
            return Ok(());
        }
        for guide in &self.guides {
            if guide.real != guide.names[0] && guide.real.eq_ignore_ascii_case(guide.names[0]) {
                written.notes.push(format!(
                    "Rename {} to {}: clients on Linux look for that exact name.",
                    guide.real, guide.names[0]
                ));
            }
        }

        let moved = writer.ledger.moved_guide().map(str::to_owned);
        let moved = moved.and_then(|file| Some((writer.plan.read(&file).ok()??, file)));
        let unseen = self.others().filter(|guide| {
            writer.snapshot.has(&guide.real)
                && !self.is_copy(guide)
                && !guide.names.iter().any(|name| root.text.contains(name))
        });
        let has_map = writer.ledger.get(architecture::FILE).is_some()
            && writer.plan.exists(architecture::FILE);
        let pointers = Pointers {
            skills,
            team_files: unseen
                .map(|guide| guide.real.as_str())
                .chain(moved.as_ref().map(|(_, file)| file.as_str()))
                .collect(),
            moved_text: moved.as_ref().map_or("", |(text, _)| text),
            has_map: has_map && !(facts.map.routes.is_empty() && facts.map.models.is_empty()),
        };
        let guide = RootGuide { facts, pointers, max_tokens: request.max_tokens };

        let is_teams = match writer.ledger.get(&root.real) {
            Some(marks) => !root::is_whole_guide(marks),
            None => !root.text.trim().is_empty(),
        };
        let fresh = if is_teams {
            let imported = markdown::imports(&root.text, path::parent(&root.real));
            let peoples = |file: &String| {
                let text = facts.snapshot.read(file).ok()?;
                Some(writer.ledger.peoples_text(&writer.plan.real_path(file).ok()?, &text))
            };
            let imported: String = imported.iter().filter_map(peoples).collect();
            guide.additions(&format!("{}\n{imported}", root.text))
        } else {
            guide.whole(&root.text)
        };
        if writer.force && !writer.is_frozen && !is_teams && root.text.trim().is_empty() {
            writer.replace(&root.real, &fresh)?;
        }
        for guide in self
            .guides
            .iter()
            .filter(|guide| guide.real == root.real || is_teams && self.is_copy(guide))
        {
            writer.contribute(&guide.real, &fresh)?;
        }
        written.guide = Some(root.real.clone());
        written.keeps_team_text = is_teams || self.others().next().is_some();
        Ok(())
    }

    /// Leads Claude Code, and whatever reads .cursorrules first, to the root guide.
    pub fn bridge(&self, writer: &mut Writer<'_>) -> Result<(), PlanError> {
        let root = self.root();
        if !writer.plan.exists(&root.real) {
            return Ok(());
        }
        let agents = writer.as_spelt(AGENTS);
        let nested = writer.snapshot.read(".claude/CLAUDE.md").unwrap_or_default();
        let nested_bridges = markdown::imports(&nested, ".claude").contains(&agents)
            || writer.plan.real_path(".claude/CLAUDE.md").is_ok_and(|real| real == root.real);
        for guide in
            self.guides[1..].iter().filter(|guide| !self.is_copy(guide) && !guide.is(AGENTS))
        {
            // Git checks a link out as a file holding its target where links are not supported.
            let is_flat_link = guide.text.trim().trim_start_matches("./") == agents;
            if is_flat_link || guide.imports(root) || root.imports(guide) {
                continue;
            }
            if guide.is(CLAUDE) && !nested_bridges && !root.is(CLAUDE) {
                let way = path::relative(path::parent(&guide.real), &agents);
                if guide.is_writable {
                    add_import(&guide.real, &way, writer)?;
                } else {
                    writer.may_write(&writer.as_spelt(CLAUDE));
                }
            } else if guide.is(CURSOR)
                && guide.is_writable
                && !guide.text.trim().is_empty()
                && !guide.text.contains(&agents)
            {
                writer.contribute(&guide.real, &format!("\nAlso follow `{agents}`.\n"))?;
            }
        }
        Ok(())
    }
}

fn add_import(file: &str, target: &str, writer: &mut Writer<'_>) -> Result<(), PlanError> {
    let text = writer.plan.read(file)?.unwrap_or_default();
    // After a code fence that is never closed, it would be code.
    let is_swallowed =
        !markdown::imports(&format!("{text}\n\n@end\n"), "").contains(&"end".to_owned());
    if is_swallowed && writer.ledger.get(file).is_none() {
        writer.ledger.record(file, &format!("@{target}"));
        return writer.plan.write(file, &format!("@{target}{0}{0}{text}", text::newline(&text)));
    }
    writer.contribute(file, &format!("\n@{target}\n"))
}
