//! What a shell remembers from one command to the next.

use std::collections::BTreeMap;
use std::rc::Rc;

use camino::Utf8Path;

use crate::Place;
use crate::mark::UNKNOWN;
use crate::shell::{Command, Joint};

/// Whose files a command's paths name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Machine {
    Local,
    /// A server or a running container, which we cannot look at.
    Remote,
    /// A new container with nothing mounted.
    Throwaway,
}

#[derive(Clone)]
pub(crate) struct Scope {
    pub machine: Machine,
    pub cwd: Rc<Utf8Path>,
    /// Where the shell was before a `cd` that may fail.
    pub before_cd: Option<Rc<Utf8Path>>,
    /// Where the shell may be instead of `cwd`, having gone on after such a `cd`.
    pub other_cwd: Option<Rc<Utf8Path>>,
    pub pushed: Vec<Rc<Utf8Path>>,
    pub exits_on_error: bool,
    pub variables: BTreeMap<Rc<str>, Rc<str>>,
    pub functions: BTreeMap<Rc<str>, Rc<Command>>,
    pub aliases: BTreeMap<Rc<str>, Rc<str>>,
    /// The last file that was sourced, whose values `env` would print.
    pub loaded: Rc<str>,
    /// `$1` and on, if known.
    pub arguments: Option<Rc<[String]>>,
}

impl Scope {
    pub fn new(place: &Place) -> Self {
        Self {
            machine: Machine::Local,
            cwd: place.cwd.as_path().into(),
            before_cd: None,
            other_cwd: None,
            pushed: Vec::new(),
            exits_on_error: false,
            variables: BTreeMap::new(),
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            loaded: "".into(),
            arguments: None,
        }
    }

    /// What a copy costs.
    pub fn size(&self) -> usize {
        16 * (1
            + self.variables.len()
            + self.functions.len()
            + self.aliases.len()
            + self.pushed.len())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(AsRef::as_ref)
    }

    /// Returns the arguments that they replace.
    pub fn set_arguments(&mut self, arguments: &[String]) -> Option<Rc<[String]>> {
        self.arguments.replace(arguments.into())
    }

    /// `cd x; …` goes on even if there is no `x`. `cd x || …` deals with that itself.
    pub fn allow_for_failed_cd(&mut self, joint: Joint) {
        if let Some(before) = self.before_cd.take()
            && joint == Joint::Always
            && !self.exits_on_error
        {
            self.other_cwd.get_or_insert(before);
        }
    }

    /// Keeps what the branches that may have run agree on.
    pub fn merge(&mut self, outcomes: Vec<Self>) {
        let mut changed = BTreeMap::new();
        for outcome in outcomes {
            if outcome.cwd != self.cwd {
                self.other_cwd = Some(outcome.cwd);
            }
            self.functions.extend(outcome.functions);
            for (name, value) in outcome.variables {
                let before = self.variables.get(&name);
                if !before.is_some_and(|before| Rc::ptr_eq(before, &value)) {
                    let agrees = changed.get(&name).or(before).is_none_or(|other| *other == value);
                    changed.insert(name, if agrees { value } else { UNKNOWN.into() });
                }
            }
        }
        self.variables.extend(changed);
    }
}
