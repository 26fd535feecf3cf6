//! The room on the disks that we write to, and how much of it our old files take.

use baba_repo::disk::{BLOCK_MB, WARN_MB, free_megabytes};

use super::{Found, Patient, Problem};
use crate::clean::{Fate, Scope, Sweep};
use crate::size;

/// Less is not worth a warning while there is room.
const WORTH_CLEANING: u64 = 1 << 30;

pub(super) fn check(patient: &Patient<'_>) -> Found {
    let own = patient.home.into_iter().flat_map(|home| [&*home.state, &*home.cache]);
    let places = std::iter::once(patient.root).chain(own);
    let tightest =
        places.filter_map(|place| Some((free_megabytes(place)?, place))).min_by_key(|it| it.0);
    let scope = Scope { runs: false, max_bytes: u64::MAX };
    let sweep = patient.home.and_then(|home| Sweep::plan(patient.root, home, &scope).ok());
    let old = sweep.map_or(0, |sweep| sweep.bytes(&Fate::Planned));

    let (remediation, command) = match old {
        0 => ("Free some room; none of it is taken by old files of baba's".into(), None),
        _ => (
            format!("See the {} of baba's old files that can go", size(old)),
            patient.commands.baba(&["doctor", "clean"]),
        ),
    };
    let problem = match tightest {
        Some((free @ ..=BLOCK_MB, place)) => {
            let message = format!(
                "The disk of {place} has {} free, too little to start a loop",
                size(free << 20)
            );
            Some(Problem::error("disk-full", message, &remediation))
        }
        Some((free @ ..=WARN_MB, place)) => {
            let message = format!(
                "The disk of {place} has {} free, which a long run may fill",
                size(free << 20)
            );
            Some(Problem::warning("disk-low", message, &remediation))
        }
        _ => (old >= WORTH_CLEANING).then(|| {
            Problem::warning("old-files", "Old copies and caches have piled up", &remediation)
        }),
    };
    let free = tightest
        .map_or("The free space is unknown".into(), |it| format!("{} free", size(it.0 << 20)));
    let old = if old > 0 {
        format!("; `baba doctor clean` can free {}", size(old))
    } else {
        String::new()
    };
    Found::of(format!("{free}{old}."), problem.map(|problem| problem.run(command)))
}
