//! The checks, and what they share: the tree, and the list that they report to.

pub mod budget;
pub mod commands;
pub mod globs;
pub mod hedges;
pub mod hooks;
pub mod hygiene;
pub mod paths;
pub mod prohibitions;
pub mod repeats;
pub mod skills;

use std::collections::HashMap;
use std::ops::Range;

use baba_gates::{Rule, Violation};
use baba_repo::Severity;

use crate::audit::Side;
use crate::tree::Tree;

/// The most findings of one rule in one file.
const MAX_FINDINGS: usize = 500;

/// What is known of something that a guide names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Life {
    Living,
    /// It is not there, but the text may not claim that it is.
    Doubtful,
    Dead,
}

pub struct Context<'a> {
    pub tree: Tree<'a>,
    /// The tree before the change that is audited.
    pub former: Option<Tree<'a>>,
    reports_doubts: bool,
}

impl<'a> Context<'a> {
    pub fn new(snapshot: &'a baba_repo::Snapshot, side: Side<'a>) -> Self {
        let former = if let Side::After(former) = side { Some(Tree::new(former)) } else { None };
        Self { tree: Tree::new(snapshot), former, reports_doubts: matches!(side, Side::Before) }
    }

    /// What was there before the change, and is not now, is dead beyond doubt.
    pub fn reports(&self, life: Life, lives_in: impl FnOnce(&Tree<'a>) -> bool) -> bool {
        match life {
            Life::Living => false,
            Life::Doubtful => self.reports_doubts || self.former.as_ref().is_some_and(lives_in),
            Life::Dead => true,
        }
    }
}

/// One file's violations.
#[derive(Default)]
pub struct Found {
    pub violations: Vec<Violation>,
    counts: HashMap<&'static str, usize>,
}

/// One violation, before it is given a place.
pub struct Problem {
    rule: &'static Rule,
    severity: Severity,
    identity: String,
    message: String,
    remedy: String,
    related: Vec<Range<usize>>,
}

impl Problem {
    /// `identity` tells it from the file's other violations, and stays when lines move.
    pub fn new(
        rule: &'static Rule,
        identity: &str,
        message: String,
        remedy: impl Into<String>,
    ) -> Self {
        let (identity, remedy) = (identity.to_owned(), remedy.into());
        Self { rule, severity: rule.severity, identity, message, remedy, related: Vec::new() }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn warning(self) -> Self {
        self.with_severity(Severity::Warning)
    }

    /// A comment at `offset` suppresses it too.
    pub fn also_at(mut self, offset: usize) -> Self {
        self.related.push(offset..offset);
        self
    }
}

impl Found {
    pub fn is_full(&self, rule: &Rule) -> bool {
        self.counts.get(rule.id).is_some_and(|count| *count >= MAX_FINDINGS)
    }

    pub fn add(&mut self, range: Range<usize>, problem: Problem) {
        let Problem { rule, severity, identity, message, remedy, related } = problem;
        if !self.is_full(rule) {
            *self.counts.entry(rule.id).or_default() += 1;
            let node_type = "text";
            self.violations.push(Violation {
                rule,
                severity,
                range,
                node_type,
                message,
                remedy,
                related,
                identity,
            });
        }
    }
}

/// The remedy for a dead name.
pub fn suggest(nearest: Option<&str>, otherwise: &str) -> String {
    match nearest {
        Some(name) => format!("The nearest is `{name}`: name that, or {otherwise}"),
        None => format!("Correct it, or {otherwise}"),
    }
}
