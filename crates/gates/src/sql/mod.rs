//! The `sql` gate: SQL text with a part that is not constant.
//!
//! [`cues`] picks the units worth parsing, [`lower`] turns them into one small language, and [`eval`]
//! runs that to see what each query call receives. A unit's findings depend only on the unit and on the
//! definitions that it names, so leaving out the other units changes nothing.

mod code;
mod cues;
mod embedded;
mod eval;
mod format;
mod library;
mod lower;
mod program;
mod remedy;
mod report;
mod search;
mod shape;
mod text;
mod value;

use std::collections::HashSet;

use baba_syntax::Source;

use self::eval::Evaluator;
use self::program::{Program, Units};
use crate::{Subject, Violation};

pub(crate) fn check(subject: &Subject<'_>, violations: &mut Vec<Violation>) {
    let scan = Scan { include_tests: subject.options.include_tests, nesting: 0 };
    violations.extend(scan.run(&subject.source));
}

#[derive(Clone, Copy)]
struct Scan {
    include_tests: bool,
    /// How many strings are around this source.
    nesting: usize,
}

impl Scan {
    fn run(self, source: &Source<'_>) -> Vec<Violation> {
        let mut pending = search::units_with_cues(source);
        if pending.is_empty() {
            return Vec::new();
        }
        let units: Units = source.units().map(|_| Default::default()).collect();
        let program = Program::new(source, &units, self.include_tests);
        let mut evaluator = Evaluator::new(&program, self.nesting > 0);
        let (mut done, mut followed) = (HashSet::new(), HashSet::new());
        while let Some(unit) = pending.pop() {
            if !done.insert(unit) {
                continue;
            }
            let statements = program.statements(unit);
            evaluator.run(statements);
            if done.len() == units.len() {
                break;
            }
            // A constant takes its cue to every unit that names it.
            for (space, name, definition) in program.defined_in(statements) {
                if evaluator.carries_cue(space, name, definition) && followed.insert(name) {
                    pending.extend(program.units_with(name, |_| true));
                }
            }
        }
        if program.has_stopped_searching() {
            for unit in (0..units.len()).filter(|unit| !done.contains(unit)) {
                evaluator.run(program.statements(unit));
            }
        }
        let mut violations = evaluator.findings.violations(source);
        for guest in evaluator.findings.embedded.values() {
            violations.extend(embedded::violations(source, guest, self));
        }
        violations
    }
}
