//! The user's settings and the repository's, merged so that the repository can only tighten what
//! the user set.

use std::collections::BTreeMap;

use baba_repo::Role;
use baba_repo::settings::{CustomRule, GuardSettings};

use crate::args::program_name;
use crate::judge::Judge;
use crate::pattern::{PathPattern, Spellings, verdict, wildcard};
use crate::{Call, Decision, Place, RULES, Refusal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    User,
    Repository,
}

/// A setting that has no effect: an unknown rule, a bad pattern, an exception for nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    pub layer: Layer,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct Policy {
    pub(crate) user: Side,
    pub(crate) repository: Side,
}

/// What one settings file says.
#[derive(Debug, Default)]
pub(crate) struct Side {
    switches: BTreeMap<String, Decision>,
    exceptions: Vec<Exception>,
    pub custom: Vec<CustomRule>,
    pub protect: Vec<PathPattern>,
    pub secrets: Vec<PathPattern>,
    pub mcp_servers: Option<Vec<String>>,
}

#[derive(Debug)]
struct Exception {
    rule: String,
    command: Option<Vec<String>>,
    path: Option<PathPattern>,
}

/// A rule that a call ran into.
pub(crate) struct Breach<'a> {
    pub rule: &'a str,
    pub default: Decision,
    /// Whether the user's own settings list what was matched.
    pub users_own: bool,
    /// The simple command, as written and under each of its wrappers.
    pub commands: &'a [Vec<String>],
    pub path: Option<Spellings<'a>>,
}

impl Policy {
    /// What is mistaken is left out, and the rest holds.
    pub fn new(user: &GuardSettings, repository: &GuardSettings) -> (Self, Vec<Mistake>) {
        let custom = user.custom.iter().chain(&repository.custom).map(|rule| rule.id.as_str());
        let ids: Vec<_> = RULES.iter().map(|rule| rule.id).chain(custom).collect();
        let (mut of_user, mut of_repository) = (Vec::new(), Vec::new());
        let policy = Self {
            user: Side::new(user, &ids, &mut of_user),
            repository: Side::new(repository, &ids, &mut of_repository),
        };
        for (id, wanted) in &policy.repository.switches {
            if let Some((held, _)) = policy.decision(id).filter(|(held, _)| held > wanted) {
                of_repository.push(format!(
                    "`{id}` stays at `{}`, because the user's settings set it",
                    held.name()
                ));
            }
        }
        for exception in policy
            .repository
            .exceptions
            .iter()
            .filter(|e| policy.user.decision(&e.rule) > Some(Decision::Allow))
        {
            of_repository.push(format!(
                "the exception to `{}` has no effect, because the user's settings set that rule",
                exception.rule
            ));
        }
        let of = |layer| move |cause| Mistake { layer, cause };
        let mistakes = of_user.into_iter().map(of(Layer::User));
        (policy, mistakes.chain(of_repository.into_iter().map(of(Layer::Repository))).collect())
    }

    /// What a rule does under this policy, and whose settings say so. `None` for an unknown id.
    pub fn decision(&self, rule: &str) -> Option<(Decision, Option<Layer>)> {
        match (self.user.decision(rule), self.repository.decision(rule)) {
            (user, Some(repository)) if Some(repository) > user => {
                Some((repository, Some(Layer::Repository)))
            }
            (Some(user), _) => Some((user, Some(Layer::User))),
            _ => RULES.iter().find(|known| known.id == rule).map(|known| (known.default, None)),
        }
    }

    /// `None` allows the call.
    pub fn judge(&self, call: &Call, place: &Place) -> Option<Refusal> {
        Judge::new(self, place).call(call)
    }

    /// Whether no rule applies. A call that an exception or a switch allows has been decided.
    pub fn is_silent_on(&self, call: &Call, place: &Place) -> bool {
        let mut judge = Judge::new(self, place);
        judge.call(call);
        !judge.has_spoken
    }

    /// As [`Self::judge`], for a call in a sandbox.
    pub fn judge_confined(
        &self,
        call: &Call,
        place: &Place,
        confines: crate::Confines<'_>,
    ) -> Option<Refusal> {
        let mut judge = Judge::new(self, place);
        judge.confines = Some(confines);
        judge.call(call)
    }

    /// Whether a sandbox must hide this file of the repository. The keys that tests are run with
    /// stay, unless the settings list them.
    pub fn withholds(&self, file: &str, place: &Place) -> bool {
        let (judge, path) = (Judge::new(self, place), place.root.join(file));
        judge.secret_layer(&path).is_some()
            && (!matches!(Role::of(file), Role::Test | Role::Fixture)
                || self.hides(&judge.spellings(&path), false).is_some())
    }

    pub(crate) fn decide(&self, breach: &Breach<'_>) -> Decision {
        if self.user.excepts(breach) {
            return Decision::Allow;
        }
        let floor = self
            .user
            .switches
            .get(breach.rule)
            .copied()
            .or(breach.users_own.then_some(breach.default));
        let wanted = if self.repository.excepts(breach) {
            Some(Decision::Allow)
        } else {
            self.repository.switches.get(breach.rule).copied()
        };
        floor.max(wanted).unwrap_or(breach.default)
    }

    /// Whose `protect` list covers a path.
    pub(crate) fn protects(&self, path: &Spellings<'_>) -> Option<Layer> {
        let covers = |side: &Side| verdict(&side.protect, path) == Some(true);
        covers(&self.user)
            .then_some(Layer::User)
            .or(covers(&self.repository).then_some(Layer::Repository))
    }

    /// Whose list makes a path secret, given whether the built-in one does.
    pub(crate) fn hides(&self, path: &Spellings<'_>, built_in: bool) -> Option<Layer> {
        let user = verdict(&self.user.secrets, path);
        let by_default = built_in && user.is_none();
        let pinned = self.user.switches.contains_key(crate::rules::READ_SECRET.id);
        if user == Some(true) || by_default && pinned {
            return Some(Layer::User);
        }
        verdict(&self.repository.secrets, path).unwrap_or(by_default).then_some(Layer::Repository)
    }
}

impl Side {
    fn new(settings: &GuardSettings, ids: &[&str], mistakes: &mut Vec<String>) -> Self {
        let mut side = Self { mcp_servers: settings.mcp_servers.clone(), ..Self::default() };
        side.protect = settings.protect.iter().filter_map(|line| pattern(line, mistakes)).collect();
        side.secrets = settings.secrets.iter().filter_map(|line| pattern(line, mistakes)).collect();
        for (id, decision) in settings.rules.iter().filter(|(id, _)| is_known(id, ids, mistakes)) {
            side.switches.insert(id.clone(), *decision);
        }
        for rule in &settings.custom {
            if RULES.iter().any(|known| known.id == rule.id) {
                mistakes
                    .push(format!("the custom rule `{}` has the id of a built-in rule", rule.id));
            } else if words(&rule.command).is_empty() {
                mistakes.push(format!("the custom rule `{}` names no command", rule.id));
            } else {
                side.custom.push(rule.clone());
            }
        }
        for exception in &settings.exceptions {
            let command = exception.command.as_deref().map(words);
            let path = exception.path.as_ref().map(|line| pattern(line, mistakes));
            if command.is_none() && path.is_none() {
                mistakes.push(format!(
                    "the exception to `{}` names no command or path",
                    exception.rule
                ));
            } else if is_known(&exception.rule, ids, mistakes) && !matches!(path, Some(None)) {
                side.exceptions.push(Exception {
                    rule: exception.rule.clone(),
                    command,
                    path: path.flatten(),
                });
            }
        }
        side
    }

    fn decision(&self, id: &str) -> Option<Decision> {
        let custom = self.custom.iter().filter(|rule| rule.id == id);
        self.switches
            .get(id)
            .copied()
            .or(custom.map(|rule| rule.decision.unwrap_or(Decision::Block)).max())
    }

    fn excepts(&self, breach: &Breach<'_>) -> bool {
        let same = |wanted: &[String], words: &[String]| {
            wanted.len() == words.len() && wanted.iter().zip(words).all(|(a, b)| word_matches(a, b))
        };
        self.exceptions.iter().any(|exception| {
            exception.rule == breach.rule
                && exception
                    .command
                    .as_ref()
                    .is_none_or(|wanted| breach.commands.iter().any(|words| same(wanted, words)))
                && exception.path.as_ref().is_none_or(|wanted| {
                    breach.path.as_ref().is_some_and(|path| wanted.matches(path))
                })
        })
    }
}

/// Whether `args` hold each of the rule's words, in any order.
pub(crate) fn custom_matches(rule: &CustomRule, program: &str, args: &[String]) -> bool {
    let words = words(&rule.command);
    let holds = |wanted: &String| {
        args.iter().any(|arg| {
        let is_bundled = matches!(wanted.as_bytes(), [b'-', letter] if arg.strip_prefix('-').is_some_and(|letters| letters.bytes().all(|b| b.is_ascii_alphabetic()) && letters.as_bytes().contains(letter)));
        is_bundled || word_matches(wanted, arg) || arg.starts_with('-') && arg.split('=').any(|half| word_matches(wanted, half))
    })
    };
    words.split_first().is_some_and(|(name, wanted)| {
        wildcard(&program_name(name), program) && wanted.iter().all(holds)
    })
}

/// Letter case matters in a flag: `-d` is not `-D`.
fn word_matches(wanted: &str, word: &str) -> bool {
    wanted == word || wanted.contains('*') && wildcard(wanted, word)
}

fn words(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect())
}

fn pattern(line: &str, mistakes: &mut Vec<String>) -> Option<PathPattern> {
    PathPattern::new(line)
        .map_err(|why| mistakes.push(format!("`{line}` is not a pattern: {why}")))
        .ok()
}

fn is_known(id: &str, ids: &[&str], mistakes: &mut Vec<String>) -> bool {
    if ids.contains(&id) {
        return true;
    }
    let nearest = ids
        .iter()
        .map(|known| (strsim::jaro_winkler(id, known), known))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest
        .filter(|(score, _)| *score > 0.8)
        .map(|(_, known)| format!("; did you mean `{known}`?"));
    mistakes.push(format!("there is no rule `{id}`{}", hint.unwrap_or_default()));
    false
}
