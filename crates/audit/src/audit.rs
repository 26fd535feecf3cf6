//! Every check over every instruction file of one tree.

use std::collections::BTreeSet;

use baba_guides::Loaded;
use baba_repo::{Finding, Ledger, Snapshot, path};

use crate::checks::commands::Runnable;
use crate::checks::repeats::Repeats;
use crate::checks::{self, Context, Found, Problem, budget, hygiene};
use crate::guide::{Guide, Guides, Kind};
use crate::rule::SHADOWED;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The budget for the always-loaded guide, in place of the built-in one.
    pub max_tokens: Option<usize>,
    /// Files and folders, from the root; none means everything. A file is audited whatever its name.
    pub paths: Vec<String>,
}

/// Which side of a change a tree is on.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    /// No change is in question.
    Alone,
    /// Even doubtful names are reported, so that a change which only removes the doubt adds nothing.
    Before,
    /// With the tree before, which proves that a name was a path or a command.
    After(&'a Snapshot),
}

#[derive(Debug, Default)]
pub struct Audit {
    /// What the root guide costs on every turn, imports included; or the one file that was named.
    pub tokens: usize,
    pub files: BTreeSet<String>,
    /// Each file that could not be read, and why.
    pub unread: Vec<(String, String)>,
    /// By severity, file and line.
    pub findings: Vec<Finding>,
    pub suppressed: usize,
}

/// Whether an audit may look at a file's content, and not only at its name.
pub fn reads(file: &str) -> bool {
    let extension = path::extension(file).to_lowercase();
    crate::guide::is_prose(file)
        || matches!(
            &*extension,
            "" | "json" | "jsonc" | "toml" | "mk" | "make" | "just" | "inc" | "common"
        )
}

impl Options {
    pub fn covers(&self, file: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| path::strip(file, path).is_some())
    }
}

/// What `agents check` counts; without an AGENTS.md, the costliest root guide.
fn root_cost(snapshot: &Snapshot, guides: &Guides) -> Loaded {
    baba_guides::loaded(snapshot).unwrap_or_else(|| {
        let roots =
            guides.all.iter().filter(|guide| guide.kind == Kind::Root).map(|guide| &guide.path);
        let unread = guides.unread.iter().map(|(file, _)| file).filter(|file| !file.contains('/'));
        let costs = roots.chain(unread).map(|file| baba_guides::loaded_from(snapshot, file));
        costs.max_by_key(|loaded| loaded.tokens).unwrap_or_default()
    })
}

impl Audit {
    pub fn run(snapshot: &Snapshot, options: &Options, side: Side<'_>) -> Self {
        let named = options.paths.iter().map(String::as_str);
        let named: Vec<_> = named.filter(|path| snapshot.get(path).is_some()).collect();
        let only = named.first().copied().filter(|_| options.paths.len() == 1);
        let guides = Guides::find(snapshot, &named);
        let mut options = options.clone();
        options.paths.extend(named.iter().map(|file| guides.original(file).to_owned()));

        let mut audit = Self::default();
        let cx = Context::new(snapshot, side);
        let loaded = audit.check_budget(snapshot, &guides, only, options.max_tokens);
        audit.check_guides(&cx, &guides, &loaded, &options);
        for file in checks::hooks::files(snapshot).into_iter().filter(|file| options.covers(file)) {
            let (text, mut found) = (snapshot.read(file).unwrap_or_default(), Found::default());
            checks::hooks::check(&cx, file, &text, &mut found);
            audit.record(file, &text, &found);
            audit.files.insert(file.to_owned());
        }
        for Finding { file, line, severity, message, remediation, .. } in
            crate::context::shadowed(snapshot)
        {
            // Sizes change with every edit.
            let identity = message.replace(|c: char| c.is_ascii_digit() || c == ',', "");
            let problem = Problem::new(&SHADOWED, &identity, message, remediation);
            audit.record_whole(snapshot, &file, line, problem.with_severity(severity));
        }

        audit.unread =
            guides.unread.iter().filter(|(file, _)| options.covers(file)).cloned().collect();
        audit.findings.retain(|finding| options.covers(&finding.file));
        let column = |finding: &Finding| finding.detail.as_ref().map(|detail| detail.column);
        audit.findings.sort_by(|a, b| {
            (a.severity, &a.file, a.line, column(a)).cmp(&(b.severity, &b.file, b.line, column(b)))
        });
        audit
    }

    /// Only what is untrue: dead paths, commands and patterns, and skills that break the format.
    pub fn untruths(snapshot: &Snapshot) -> Vec<Finding> {
        let (guides, cx) = (Guides::find(snapshot, &[]), Context::new(snapshot, Side::Alone));
        let skills: Vec<_> = guides.all.iter().filter(|guide| guide.kind == Kind::Skill).collect();
        let (mut audit, runnable) = (Self::default(), <[Runnable; 2]>::default());
        for guide in &guides.all {
            let mut found = Found::default();
            match guide.kind {
                Kind::Rule => checks::globs::check(&cx, guide, &mut found),
                Kind::Skill => checks::skills::check(guide, &mut found),
                _ => {}
            }
            checks::paths::check(&cx, guide, &skills, &mut found);
            checks::commands::check(&cx, &runnable, guide, &mut found);
            audit.record(&guide.path, &guide.text, &found);
            guides.twins_of(&guide.path).for_each(|twin| audit.record(twin, &guide.text, &found));
        }
        audit.findings.sort();
        audit.findings
    }

    /// Counts the root guide, or the `only` file that was named.
    fn check_budget(
        &mut self,
        snapshot: &Snapshot,
        guides: &Guides,
        only: Option<&str>,
        max_tokens: Option<usize>,
    ) -> Loaded {
        let loaded = only.map_or_else(
            || root_cost(snapshot, guides),
            |file| baba_guides::loaded_from(snapshot, file),
        );
        self.tokens = loaded.tokens;
        let is_on_demand = |guide: &Guide| {
            Some(&*guide.path) == only.map(|file| guides.original(file)) && !guide.is_always_loaded
        };
        // The longest is the one to shorten.
        let size = |file: &&String| snapshot.read(file).map_or(usize::MAX, |text| text.len());
        if !guides.all.iter().any(is_on_demand)
            && let Some(problem) = budget::tokens(&loaded, max_tokens)
            && let Some(file) =
                only.or_else(|| loaded.files.iter().max_by_key(size).map(String::as_str))
        {
            self.record_whole(snapshot, guides.original(file), None, problem);
        }
        loaded
    }

    fn check_guides(
        &mut self,
        cx: &Context<'_>,
        guides: &Guides,
        loaded: &Loaded,
        options: &Options,
    ) {
        let is_counted =
            |guide: &Guide| loaded.files.iter().any(|file| guides.original(file) == guide.path);
        let skills: Vec<_> = guides.all.iter().filter(|guide| guide.kind == Kind::Skill).collect();
        let runnable = <[Runnable; 2]>::default();
        let ledger = Ledger::load(cx.tree.snapshot.root()).unwrap_or_default();
        let mut repeats = Repeats::default();
        let mut ordered: Vec<&Guide> = guides.all.iter().collect();
        ordered.sort_by_key(|guide| !guide.is_always_loaded);
        for guide in ordered {
            let mut found = Found::default();
            // `fix` keeps a team's hard rules in the root guide, and its whole text in this skill.
            if ledger.moved_guide() != Some(&guide.path) {
                repeats.check(guide, &mut found);
            }
            if !options.covers(&guide.path) {
                continue;
            }
            match guide.kind {
                Kind::Root if !is_counted(guide) => {
                    budget::other_root(guide, options.max_tokens, &mut found)
                }
                Kind::Rule => checks::globs::check(cx, guide, &mut found),
                Kind::Skill => checks::skills::check(guide, &mut found),
                Kind::Loose => checks::skills::loose(cx, guide, &mut found),
                Kind::Root | Kind::Nested | Kind::Imported => {}
            }
            if guide.is_always_loaded {
                budget::preload(guide, &mut found);
                hygiene::stamps(guide, &mut found);
            }
            checks::paths::check(cx, guide, &skills, &mut found);
            checks::commands::check(cx, &runnable, guide, &mut found);
            checks::prohibitions::check(guide, &mut found);
            checks::hedges::check(guide, &mut found);
            hygiene::secrets(guide, &mut found);
            hygiene::invisible(guide, &mut found);
            self.record(&guide.path, &guide.text, &found);
            self.files.insert(guide.path.clone());
        }
    }

    fn record(&mut self, file: &str, text: &str, found: &Found) {
        let mut judged = baba_gates::findings(file, text, &found.violations);
        for detail in judged.findings.iter_mut().filter_map(|finding| finding.detail.as_mut()) {
            let excerpt = &mut detail.excerpt;
            for part in [&mut excerpt.before, &mut excerpt.marked, &mut excerpt.after] {
                *part = part.replace(hygiene::is_invisible, "\u{fffd}");
            }
        }
        self.findings.append(&mut judged.findings);
        self.suppressed += judged.suppressed;
    }

    /// Records a problem with a whole line, or with a whole file or folder.
    fn record_whole(
        &mut self,
        snapshot: &Snapshot,
        file: &str,
        line: Option<usize>,
        problem: Problem,
    ) {
        let text = snapshot.read(file).unwrap_or_default();
        let mut lines = text.split_inclusive('\n');
        let start: usize =
            lines.by_ref().take(line.unwrap_or(1).saturating_sub(1)).map(str::len).sum();
        let length =
            lines.next().filter(|_| line.is_some()).map_or(0, |line| line.trim_end().len());
        let (mut found, first) = (Found::default(), self.findings.len());
        found.add(start..start + length, problem);
        self.record(file, &text, &found);
        self.findings[first..].iter_mut().for_each(|finding| finding.line = line);
    }
}
