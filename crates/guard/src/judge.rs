//! The state of judging one call, and the strictest refusal so far.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use baba_repo::git::Entry;
use camino::{Utf8Path, Utf8PathBuf};

use crate::commands::find::Selection;
use crate::commands::git::{Printed, Tree};
use crate::eval::Scope;
use crate::paths::{Depth, SecretRead};
use crate::policy::{Breach, custom_matches};
use crate::rules::{self, Rule};
use crate::{Call, Decision, Layer, Place, Policy, Refusal, Shell, mark, pattern};

/// The work allowed for one call. A byte of expanded text costs 1.
const FUEL: usize = 16 << 20;
/// For all of a call's questions to git together.
const GIT_TIME: Duration = Duration::from_secs(3);
const OWN_SERVERS: [&str; 3] = ["matryoshka", "baba", "bbyg"];

pub(crate) struct Judge<'a> {
    pub policy: &'a Policy,
    pub place: &'a Place,
    /// In a sandbox, the folders that it may write besides the usual ones.
    pub confines: Option<crate::Confines<'a>>,
    pub scope: Scope,
    pub shell: Shell,
    pub depth: usize,
    /// The simple command being judged, as written and under each of its wrappers.
    pub commands: Vec<Vec<String>>,
    /// What earlier commands of this call wrote into files.
    pub written: BTreeMap<Utf8PathBuf, Rc<str>>,
    /// The files and folders that they made, which hold nobody's work.
    pub created: Vec<Utf8PathBuf>,
    pub selections: Vec<Rc<Selection>>,
    pub secrets: Vec<SecretRead>,
    pub tree: Tree,
    pub printed: Printed,
    pub deadline: Instant,
    statuses: BTreeMap<Utf8PathBuf, Option<Rc<[Entry]>>>,
    fuel: usize,
    refusal: Option<Refusal>,
    /// Whether a rule applied, even one that the settings switch to `allow`.
    pub has_spoken: bool,
}

/// What a rule objects to, beyond the current command.
#[derive(Default, Clone, Copy)]
pub(crate) struct Subject<'p> {
    pub path: Option<&'p Utf8Path>,
    /// Whose settings list it.
    pub layer: Option<Layer>,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, place: &'a Place) -> Self {
        Self {
            policy,
            place,
            confines: None,
            scope: Scope::new(place),
            shell: Shell::Posix,
            depth: 0,
            commands: Vec::new(),
            written: BTreeMap::new(),
            created: Vec::new(),
            selections: Vec::new(),
            secrets: Vec::new(),
            tree: Tree::AsFound,
            printed: Printed::default(),
            deadline: Instant::now() + GIT_TIME,
            statuses: BTreeMap::new(),
            fuel: FUEL,
            refusal: None,
            has_spoken: false,
        }
    }

    pub fn call(&mut self, call: &Call) -> Option<Refusal> {
        match call {
            Call::Shell { command, shell } => {
                let printed = self.run_text(&mark::scrub(command), *shell, "");
                self.expose(&printed);
            }
            Call::Read(path) => {
                let content = self.read(&self.tool_path(path));
                self.expose(&content);
            }
            Call::Search { path, glob } => {
                let content = self.search(&self.tool_path(path), glob.as_deref().as_slice());
                self.expose(&content);
            }
            Call::Write(path) => self.write(&self.tool_path(path)),
            Call::Delete(path) => self.delete(&self.tool_path(path), Depth::Tree),
            Call::Mcp { server } => self.mcp(server, |allowed| pattern::wildcard(allowed, server)),
            Call::McpJoined { name, separator } => {
                self.mcp(name, |allowed| {
                    pattern::wildcard(&format!("{allowed}{separator}*"), name)
                });
            }
        }
        self.refusal.take()
    }

    fn tool_path(&self, path: &str) -> String {
        self.expand_tilde(&mark::scrub(if path.is_empty() { "." } else { path }))
    }

    fn mcp(&mut self, name: &str, is_server: impl Fn(&str) -> bool) {
        if OWN_SERVERS.into_iter().any(&is_server) {
            return;
        }
        for (layer, side) in
            [(Layer::User, &self.policy.user), (Layer::Repository, &self.policy.repository)]
        {
            if let Some(servers) = &side.mcp_servers
                && !servers.iter().any(|server| is_server(server))
            {
                let allowed = [&["matryoshka".to_owned()], servers.as_slice()].concat().join(", ");
                self.refuse_for(
                    &rules::MCP_SERVER,
                    Subject { path: None, layer: Some(layer) },
                    format!("{} is not among the allowed MCP servers.", mark::shown(name)),
                    &format!("Use an allowed server ({allowed}), or ask the user to add this one to `guard.mcp_servers`."),
                );
            }
        }
    }

    pub fn custom_rules(&mut self, program: &str, args: &[String]) {
        for (layer, side) in
            [(Layer::User, &self.policy.user), (Layer::Repository, &self.policy.repository)]
        {
            for rule in side.custom.iter().filter(|rule| custom_matches(rule, program, args)) {
                let instead =
                    rule.instead.as_deref().unwrap_or("Do without it, or ask the user to run it.");
                let subject = Subject { path: None, layer: Some(layer) };
                self.record(
                    &rule.id,
                    rule.decision.unwrap_or(Decision::Block),
                    subject,
                    rule.reason.clone(),
                    instead,
                );
            }
        }
    }

    pub fn refuse(&mut self, rule: &Rule, reason: impl Into<String>, instead: &str) {
        self.refuse_for(rule, Subject::default(), reason, instead);
    }

    pub fn refuse_path(&mut self, rule: &Rule, path: &Utf8Path, reason: String, instead: &str) {
        self.refuse_for(rule, Subject { path: Some(path), layer: None }, reason, instead);
    }

    pub fn refuse_for(
        &mut self,
        rule: &Rule,
        subject: Subject<'_>,
        reason: impl Into<String>,
        instead: &str,
    ) {
        self.record(rule.id, rule.default, subject, reason.into(), instead);
    }

    fn record(
        &mut self,
        rule: &str,
        default: Decision,
        subject: Subject<'_>,
        reason: String,
        instead: &str,
    ) {
        self.has_spoken = true;
        let decision = self.policy.decide(&Breach {
            rule,
            default,
            users_own: subject.layer == Some(Layer::User),
            commands: &self.commands,
            path: subject.path.map(|path| self.spellings(path)),
        });
        if decision > self.refusal.as_ref().map_or(Decision::Allow, |refusal| refusal.decision) {
            self.refusal =
                Some(Refusal { decision, rule: rule.into(), reason, instead: instead.into() });
        }
    }

    /// False once the call has used up its work, or nothing stricter can come of going on.
    pub fn spend(&mut self, cost: usize) -> bool {
        if self.fuel > 0 && cost >= self.fuel {
            self.give_up("it expands to more than the guard will follow");
        }
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
            && self.refusal.as_ref().is_none_or(|refusal| refusal.decision < Decision::Block)
    }

    pub fn give_up(&mut self, why: &str) {
        self.refuse(
            &rules::UNPARSABLE,
            format!("The command cannot be checked: {why}."),
            "Mend the quoting, or split it into simpler commands. Put long text in a file with your file tool.",
        );
    }

    /// What is uncommitted or ignored in the work tree at `top`. `None` if git cannot say.
    pub fn status(&mut self, top: &Utf8Path) -> Option<Rc<[Entry]>> {
        let deadline = self.deadline;
        self.statuses
            .entry(top.to_owned())
            .or_insert_with(|| baba_repo::git::status(top, deadline).ok().map(Rc::from))
            .clone()
    }
}
