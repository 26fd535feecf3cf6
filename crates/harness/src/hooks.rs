//! Which hooks a repository gets, from `fix` or on request, and the memory of those taken out.

use std::collections::BTreeSet;

use baba_guides::{Skipped, Writer};
use baba_hooks::install::{CommitCheck, Placement, Wiring};
use baba_repo::settings::{Client, Part};
use baba_repo::{Ledger, Plan, PlanError, Settings, Snapshot, git, path, settings};

use crate::FixError;
use crate::fix::save_ledger;
use crate::wire::Registry;

/// Something that can call us.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caller {
    Client(Client),
    /// The pre-commit check.
    Git,
}

impl Caller {
    pub fn all() -> impl Iterator<Item = Self> {
        Wiring::ALL.iter().map(|wiring| Self::Client(wiring.client)).chain([Self::Git])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Client(client) => client.name(),
            Self::Git => "git",
        }
    }

    /// While the ledger has this key, `fix` leaves the caller as it is: whoever took our hooks out
    /// meant it.
    pub fn ledger_key(self) -> String {
        format!("hooks:{}", self.name())
    }

    fn is_settled(self, writer: &Writer<'_>) -> bool {
        !writer.force && writer.ledger.get(&self.ledger_key()).is_some()
    }
}

/// The `hooks` part of `fix`. Returns whether the pre-commit check is known to be in place.
pub(crate) fn plan_missing(
    targets: &BTreeSet<Client>,
    writer: &mut Writer<'_>,
    notes: &mut Vec<String>,
) -> bool {
    for wiring in baba_guides::clients_in_use(writer, targets).into_iter().filter_map(Wiring::of) {
        let caller = Caller::Client(wiring.client);
        let is_left = caller.is_settled(writer) || wiring.is_installed(&mut writer.plan);
        if (writer.force || !is_left)
            && writer.may_write(wiring.file)
            && wire(wiring, writer, notes)
        {
            writer.ledger.record(&caller.ledger_key(), "");
        }
        notes.extend(wiring.switched_off(&writer.plan));
    }
    let (check, is_settled) =
        (CommitCheck::of(writer.snapshot.root()), Caller::Git.is_settled(writer));
    if is_settled && !check.is_installed() {
        return false;
    }
    let placement = check.add(writer.snapshot, &mut writer.plan, notes);
    if placement == Placement::NewlyShared {
        writer.ledger.record(&Caller::Git.ledger_key(), "");
    }
    placement != Placement::Missing
}

/// Returns whether anything was added.
fn wire(wiring: &Wiring, writer: &mut Writer<'_>, notes: &mut Vec<String>) -> bool {
    let outcome = wiring.add(&mut writer.plan);
    let has_added =
        outcome.map_err(|cause| writer.skip(wiring.file, cause.to_string())) == Ok(true);
    notes.extend(wiring.first_step.filter(|_| has_added).map(str::to_owned));
    has_added
}

/// What `hook install`, `hook uninstall` or `mcp wire` would do.
pub struct Installation {
    pub plan: Plan,
    pub skipped: Vec<Skipped>,
    /// What only a person can do.
    pub remaining: Vec<String>,
}

impl Installation {
    /// With no `callers`, those that `fix` would choose. Writes nothing.
    pub fn install(
        snapshot: &Snapshot,
        settings: &Settings,
        callers: &BTreeSet<Caller>,
    ) -> Result<Self, FixError> {
        let mut writer = Writer::new(snapshot, &Ledger::load(snapshot.root())?, false);
        let mut remaining = Vec::new();
        let in_use = baba_guides::clients_in_use(&writer, &settings.fix.targets);
        let is_wanted = |wiring: &&Wiring| match callers.is_empty() {
            true => in_use.contains(&wiring.client),
            false => callers.contains(&Caller::Client(wiring.client)),
        };
        for wiring in Wiring::ALL.iter().filter(is_wanted) {
            let file = wiring.file;
            let is_ignored = snapshot.is_ignored(file) || git::user_ignores(file);
            if wire(wiring, &mut writer, &mut remaining)
                && is_ignored
                && !git::tracks(snapshot.root(), file)
            {
                remaining.push(format!(
                    "Git ignores {file}, so only this checkout has its hooks. `git add -f {file}` shares them."
                ));
            }
            remaining.extend(wiring.switched_off(&writer.plan));
        }
        let commit_check = CommitCheck::of(snapshot.root());
        if !commit_check.has_place() {
            remaining.push("Have git track this folder (`git init`, `git add`) and run `baba hook install` again, for the pre-commit check.".into());
        } else if callers.is_empty()
            || callers.contains(&Caller::Git)
            || !Caller::Git.is_settled(&writer)
        {
            commit_check.add(snapshot, &mut writer.plan, &mut remaining);
        }
        remember_skip(settings, false, &mut writer)?;
        Ok(Self { plan: writer.plan, skipped: writer.skipped, remaining })
    }

    /// With no `callers`, all of them. The pre-commit check goes with the last client.
    pub fn uninstall(
        snapshot: &Snapshot,
        settings: &Settings,
        callers: &BTreeSet<Caller>,
    ) -> Result<Self, FixError> {
        let old_ledger = Ledger::load(snapshot.root())?;
        let mut writer = Writer::new(snapshot, &old_ledger, false);
        let is_named = |caller| callers.is_empty() || callers.contains(&caller);
        let (named, kept): (Vec<_>, Vec<_>) =
            Wiring::ALL.iter().partition(|wiring| is_named(Caller::Client(wiring.client)));
        let takes_last = named.iter().any(|wiring| wiring.is_installed(&mut writer.plan))
            && !kept.iter().any(|wiring| wiring.is_installed(&mut writer.plan));
        let is_total = takes_last || Caller::all().all(is_named);
        for wiring in named {
            match wiring.remove(&mut writer.plan) {
                Err(cause) => writer.skip(wiring.file, cause.to_string()),
                Ok(()) if wiring.is_installed(&mut writer.plan) => writer.skip(
                    wiring.file,
                    "a line there calls us among commands of your own; edit it by hand",
                ),
                Ok(()) => {}
            }
        }
        if is_total || is_named(Caller::Git) {
            for (file, cause) in CommitCheck::of(snapshot.root()).remove(&mut writer.plan) {
                writer.skip(&file, format!("{cause}; take the check out by hand"));
            }
        }
        if is_total {
            Caller::all().for_each(|caller| writer.ledger.forget(&caller.ledger_key()));
            remember_skip(settings, true, &mut writer)?;
        } else {
            callers.iter().for_each(|caller| writer.ledger.record(&caller.ledger_key(), ""));
        }
        save_ledger(&old_ledger, &mut writer)?;
        Ok(Self { plan: writer.plan, skipped: writer.skipped, remaining: Vec::new() })
    }

    pub fn apply(&self) -> Result<(), PlanError> {
        self.plan.apply()?;
        let changes = self.plan.changes();
        let is_changed = |file: &&str| changes.iter().any(|change| change.path == *file);
        let hook_files = Wiring::ALL.iter().map(|wiring| wiring.file);
        let files = hook_files.chain(Registry::ALL.iter().map(|registry| registry.file));
        for dir in files.filter(is_changed).flat_map(|file| path::ancestors(path::parent(file))) {
            if !dir.is_empty() && self.plan.real_path(dir).is_ok_and(|real| real == dir) {
                // Fails, rightly, unless a file of ours was all that the folder held.
                let _ = std::fs::remove_dir(self.plan.root().join(dir));
            }
        }
        Ok(())
    }
}

/// Makes `[fix] skip` name the hooks, or no longer.
fn remember_skip(
    settings: &Settings,
    skip: bool,
    writer: &mut Writer<'_>,
) -> Result<(), PlanError> {
    let mut wanted = settings.clone();
    let has_changed = match skip {
        true => wanted.fix.skip.insert(Part::Hooks),
        false => wanted.fix.skip.remove(&Part::Hooks),
    };
    if !has_changed || !writer.may_write_own(settings::FILE) {
        return Ok(());
    }
    settings.plan_update(&wanted, &mut writer.plan)?;
    let text = writer.plan.read(settings::FILE)?.unwrap_or_default();
    let says_nothing = text.split_whitespace().eq(["version", "=", "1", "[fix]"]);
    if says_nothing && !writer.plan.is_link(settings::FILE) {
        writer.plan.remove(settings::FILE)?;
    }
    Ok(())
}
