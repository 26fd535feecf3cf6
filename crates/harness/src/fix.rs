//! `fix`: one plan for everything that can honestly be generated, and what it would leave open.

use std::collections::BTreeSet;

use baba_guides::{
    HARD_LIMIT, Loaded, Migration, Moved, Request, Skipped, TARGET_TOKENS, Writer, Written,
};
use baba_repo::plan::{Action, Change};
use baba_repo::settings::{FixSettings, FormatError, Part};
use baba_repo::state::StateDir;
use baba_repo::{Ledger, Plan, PlanError, Settings, Snapshot, ledger, path, settings};
use baba_score::{Assessment, Config};

use crate::{Survey, ci, gitignore, hooks, report, wire};

pub const GUIDE_PARTS: [Part; 4] = [Part::Agents, Part::Skills, Part::Rules, Part::Bridges];

#[derive(Debug, thiserror::Error)]
pub enum FixError {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Ledger(#[from] FormatError),
}

#[derive(Debug, Clone)]
pub struct Options {
    /// What `[fix]` in the settings is to say from now on.
    pub choices: FixSettings,
    /// For this run only: nothing outside these parts is touched.
    pub within: BTreeSet<Part>,
    pub migration: Migration,
    pub max_tokens: Option<usize>,
    pub force: bool,
}

impl Options {
    /// A run with no flags.
    pub fn remembered(settings: &Settings) -> Self {
        Self {
            choices: settings.fix.clone(),
            within: Part::ALL.iter().copied().collect(),
            migration: if settings.fix.migrate == Some(false) {
                Migration::Never
            } else {
                Migration::WhenLong
            },
            max_tokens: None,
            force: false,
        }
    }

    /// The guides alone. A team's text moves only by `force`.
    pub fn guides(settings: &Settings, force: bool, max_tokens: Option<usize>) -> Self {
        let remembered = Self::remembered(settings);
        let migration = match remembered.migration {
            _ if force => Migration::Always,
            Migration::Never => Migration::Never,
            _ => Migration::OnlyOnRequest,
        };
        Self { within: GUIDE_PARTS.into(), migration, max_tokens, force, ..remembered }
    }
}

pub struct Fix {
    pub plan: Plan,
    pub before: Assessment,
    pub after: Assessment,
    pub skipped: Vec<Skipped>,
    pub moved: Option<Moved>,
    /// The real path of the root guide, if this run looks after it.
    pub guide: Option<String>,
    /// The always-loaded instructions afterwards, and the most that they may cost.
    pub loaded: Option<Loaded>,
    pub max_tokens: usize,
    /// What only a person or an agent can do.
    pub remaining: Vec<String>,
    /// The repository as the plan leaves it.
    pub preview: Snapshot,
    report: Option<String>,
    questions: Vec<String>,
}

impl Fix {
    /// Writes nothing.
    pub fn plan(survey: &Survey<'_>, config: &Config, options: &Options) -> Result<Self, FixError> {
        let fix = Self::plan_as_asked(survey, config, options)?;
        let costs_a_level = fix.moved.is_some() && fix.after.level.index < fix.before.level.index;
        if costs_a_level && options.migration == Migration::WhenLong {
            let keeping = Options { migration: Migration::Never, ..options.clone() };
            return Self::plan_as_asked(survey, config, &keeping);
        }
        Ok(fix)
    }

    fn plan_as_asked(
        survey: &Survey<'_>,
        config: &Config,
        options: &Options,
    ) -> Result<Self, FixError> {
        let Survey { snapshot, settings, .. } = *survey;
        let old_ledger = survey.ledger.clone().map_or_else(|| Ledger::load(snapshot.root()), Ok)?;
        let parts = &options.within - &options.choices.skip;
        let request = Request {
            parts: parts.clone(),
            targets: options.choices.targets.clone(),
            migration: options.migration.clone(),
            max_tokens: options.max_tokens.or(settings.guides.max_tokens),
        };

        let mut writer = Writer::new(snapshot, &old_ledger, options.force);
        hold_back_if_newly_broken(survey, &mut writer);
        let mut written = baba_guides::write(survey.facts(), &request, &mut writer)?;
        let checks_commits = parts.contains(&Part::Hooks)
            && hooks::plan_missing(&request.targets, &mut writer, &mut written.notes);
        if parts.contains(&Part::Mcp) {
            wire::plan_missing(&request.targets, &mut writer, &mut written.notes);
        }
        if parts.contains(&Part::Ci) {
            ci::plan(survey, &mut writer)?;
        }
        if parts.contains(&Part::Gitignore) {
            gitignore::plan(survey, &mut writer, &mut written.notes)?;
        }

        let loaded = baba_guides::loaded(&writer.plan.preview(snapshot));
        let mut wanted = settings.clone();
        wanted.fix = options.choices.clone();
        wanted.guides.max_tokens = budget(survey, &written, loaded.as_ref(), &old_ledger);
        if wanted != *settings && writer.may_write_own(settings::FILE) {
            settings.plan_update(&wanted, &mut writer.plan)?;
        }
        save_ledger(&old_ledger, &mut writer)?;

        let max_tokens = options.max_tokens.or(wanted.guides.max_tokens).unwrap_or(HARD_LIMIT);
        if let Some(Loaded { tokens, files }) =
            loaded.as_ref().filter(|loaded| loaded.tokens > max_tokens)
        {
            written.notes.push(format!(
                "Shorten {}: {tokens} tokens are loaded on every turn, and the budget is {max_tokens}. \
                 `baba agents migrate` moves the team's text to a skill.",
                files.join(" and ")
            ));
        }
        let preview = writer.plan.preview(snapshot);
        let after = baba_score::score(&preview, config);
        let remaining = report::remaining(survey, &preview, &after, checks_commits, written.notes);
        let wants_report = parts.contains(&Part::Report);
        Ok(Self {
            report: wants_report
                .then(|| report::render(survey, &after, &remaining, &writer.skipped)),
            questions: report::questions(survey),
            before: baba_score::score(snapshot, config),
            plan: writer.plan,
            skipped: writer.skipped,
            moved: written.moved,
            guide: written.guide,
            after,
            loaded,
            max_tokens,
            remaining,
            preview,
        })
    }

    /// The changes to files that people read: our own bookkeeping is never out of date by itself,
    /// nor is git's hook, which no fresh clone has.
    pub fn visible_changes(&self) -> Vec<Change> {
        let mut changes = self.plan.changes();
        changes.retain(|Change { path, .. }| {
            ![ledger::FILE, ledger::PRIVATE_FILE].contains(&path.as_str())
                && !self.plan.is_git_hook(path)
        });
        changes
    }

    /// The checks that pass only after the plan.
    pub fn closed_checks(&self) -> BTreeSet<&'static str> {
        let pairs = self.before.checks.iter().zip(&self.after.checks);
        pairs
            .filter(|(before, after)| after.passed && !before.passed)
            .map(|(check, _)| check.id)
            .collect()
    }

    /// The report's open questions, as work for our own agent.
    pub fn task(&self) -> String {
        report::task(&self.questions)
    }

    /// Once applied: the files that this or an earlier `fix` has written.
    pub fn own_paths(&self) -> Vec<String> {
        let ledger = Ledger::load(self.preview.root()).unwrap_or_default();
        let generated = ledger.paths().chain([ledger::FILE]).map(str::to_owned);
        generated.chain(self.plan.changes().into_iter().map(|change| change.path)).collect()
    }

    pub fn has_report(&self) -> bool {
        self.report.is_some()
    }

    pub fn apply(&self) -> Result<(), PlanError> {
        self.plan.apply()?;
        for Change { path: file, action } in self.plan.changes() {
            if action == Action::Delete && path::name(&file) == "SKILL.md" {
                // Fails, rightly, if someone keeps other files in the retired skill's folder.
                let _ = std::fs::remove_dir(self.plan.root().join(path::parent(&file)));
            }
        }
        let Some(text) = &self.report else { return Ok(()) };
        StateDir::open(self.preview.root())?.write(report::NAME, text)
    }

    /// Takes back the last run that changed something, and the report that described it.
    pub fn undo(root: &camino::Utf8Path) -> Result<Option<Vec<Change>>, PlanError> {
        let changes = baba_repo::plan::undo(root)?;
        if changes.is_some() {
            StateDir::open(root)?.remove(report::NAME)?;
        }
        Ok(changes)
    }
}

pub(crate) fn save_ledger(old: &Ledger, writer: &mut Writer<'_>) -> Result<(), PlanError> {
    if writer.ledger == *old {
        return Ok(());
    }
    let is_shared = writer.obstacle(ledger::FILE).is_none();
    let file = if is_shared { ledger::FILE } else { ledger::PRIVATE_FILE };
    writer.plan.write(file, &writer.ledger.to_toml())
}

/// A merge conflict in a manifest must not read as "this project has no stack any more".
fn hold_back_if_newly_broken(survey: &Survey<'_>, writer: &mut Writer<'_>) {
    let broken: BTreeSet<_> =
        survey.profile.findings.iter().map(|finding| finding.file.clone()).collect();
    match broken
        .difference(&writer.ledger.broken)
        .next()
        .filter(|_| !writer.ledger.is_empty())
        .cloned()
    {
        Some(file) => {
            writer.is_frozen = true;
            writer.skip(&file, "it cannot be read, so the generated files stay as they are until it is repaired or excluded");
        }
        None => writer.ledger.broken = broken,
    }
}

/// A team's kept instructions set the budget once. After that it moves only with our own lines.
fn budget(
    survey: &Survey<'_>,
    written: &Written,
    after: Option<&Loaded>,
    old_ledger: &Ledger,
) -> Option<usize> {
    let set = survey.settings.guides.max_tokens;
    let (Some(guide), Some(after)) = (&written.guide, after) else { return set };
    let size = (after.tokens >= TARGET_TOKENS).then_some(after.tokens);
    let before = baba_guides::loaded(survey.snapshot).map_or(0, |loaded| loaded.tokens);
    let is_first_time = old_ledger.get(guide).is_none();
    match set {
        // A figure that is not the old size is one that a person chose.
        _ if written.moved.is_some() && set.is_none_or(|max| max == before) => size,
        None if is_first_time && written.keeps_team_text => size,
        None if written.keeps_team_text && before <= HARD_LIMIT && after.tokens > HARD_LIMIT => {
            size
        }
        Some(max) if written.keeps_team_text && before <= max && after.tokens > max => {
            Some(after.tokens)
        }
        set => set,
    }
}
