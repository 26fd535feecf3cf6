//! Picks a real test for an agent to copy.

use std::cmp::Reverse;
use std::collections::HashMap;

use baba_profile::{Ecosystem, Project, language_of};
use baba_repo::{File, Role, Snapshot, path};

/// How many candidates are opened before giving up.
const MAX_FILES_READ: usize = 200;
const MAX_EXAMPLE_BYTES: u64 = 128 << 10;

fn is_test_of(ecosystem: Ecosystem, file: &File) -> bool {
    let name = file.name().to_ascii_lowercase();
    let is_helper =
        name.starts_with("conftest") || name.contains("helper") || name.contains("testcase");
    language_of(&file.path).and_then(Ecosystem::of_language) == Some(ecosystem)
        && match ecosystem {
            // Rust's tests may be anywhere.
            Ecosystem::Rust => matches!(file.role, Role::Test | Role::Source),
            _ => file.role == Role::Test && !is_helper,
        }
}

/// A test of `project` that holds `marker`: the one named `earlier`, else one from where most are.
pub fn test_file(
    snapshot: &Snapshot,
    project: &Project,
    marker: &str,
    earlier: &str,
) -> Option<String> {
    let mut tests: Vec<_> =
        snapshot.under(&project.dir).filter(|file| is_test_of(project.ecosystem, file)).collect();
    let mut neighbours = HashMap::<_, usize>::new();
    for file in &tests {
        *neighbours.entry(path::parent(&file.path)).or_default() += 1;
    }
    let wants_browser = marker.contains("playwright") || marker == "cy.";
    // End-to-end suites have settings of their own, which the plain runner does not read.
    tests.retain(|file| wants_browser || !file.name().contains(".e2e"));
    tests.sort_by_cached_key(|file| {
        let local = path::strip(&file.path, &project.dir).unwrap_or(&file.path);
        let is_browser = ["e2e", "cypress", "playwright"].iter().any(|word| local.contains(word));
        let is_private = file.name().starts_with('_');
        (
            !earlier.contains(local),
            is_browser != wants_browser,
            file.role != Role::Test,
            Reverse(neighbours[path::parent(&file.path)]),
            is_private,
        )
    });
    let holds = |text: String| {
        text.contains(marker) && (wants_browser || !text.contains("@playwright/test"))
    };
    let mut candidates = tests.into_iter().take(MAX_FILES_READ);
    candidates
        .find(|file| snapshot.read_within(&file.path, MAX_EXAMPLE_BYTES).is_ok_and(holds))
        .map(|file| file.path.clone())
}

pub fn has_tests(snapshot: &Snapshot, project: &Project) -> bool {
    let marker = if project.ecosystem == Ecosystem::Rust { "test]" } else { "" };
    let mut tests = snapshot.under(&project.dir).filter(|file| is_test_of(project.ecosystem, file));
    tests.any(|file| {
        marker.is_empty() || snapshot.read(&file.path).is_ok_and(|text| text.contains(marker))
    })
}
