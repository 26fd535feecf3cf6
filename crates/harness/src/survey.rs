//! Everything that is known about a repository, gathered once.

use baba_guides::Facts;
use baba_map::Map;
use baba_profile::Profile;
use baba_repo::{Finding, Ledger, Settings, Snapshot};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Manifests only: the map stays empty.
    Stack,
    /// Also routes, models and controllers.
    Map,
}

pub struct Survey<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub profile: Profile,
    pub map: Map,
    /// `None` if it is damaged. Reading goes on without it, but nothing may be written.
    pub(crate) ledger: Option<Ledger>,
    damage: Option<Finding>,
}

impl<'a> Survey<'a> {
    pub fn of(snapshot: &'a Snapshot, settings: &'a Settings, depth: Depth) -> Self {
        let loaded = Ledger::load(snapshot.root());
        let damage = loaded.as_ref().err().map(|error| {
            let remediation = "Restore it from git; in a merge conflict, take either side.";
            Finding::warning("broken-ledger", &error.file, &error.cause, remediation)
                .at_line(error.line)
        });
        let ledger = loaded.ok();
        let profile =
            Profile::of(snapshot, settings, ledger.as_ref().unwrap_or(&Ledger::default()));
        let map = match depth {
            Depth::Stack => Map::default(),
            Depth::Map => Map::of_profile(snapshot, &profile),
        };
        Self { snapshot, settings, profile, map, ledger, damage }
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts { snapshot: self.snapshot, profile: &self.profile, map: &self.map }
    }

    /// The files that could not be understood.
    pub fn findings(&self) -> Vec<Finding> {
        self.damage
            .iter()
            .chain(&self.profile.findings)
            .chain(&self.map.findings)
            .cloned()
            .collect()
    }

    /// Whether `fix` has written here before.
    pub fn was_fixed(&self) -> bool {
        self.ledger.as_ref().is_none_or(|ledger| !ledger.is_empty())
    }
}
