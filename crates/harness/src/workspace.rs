//! The repository that an agent works in, and the settings that hold there. Nothing here walks.

use baba_guard::{Call, Layer, Place, Policy, Refusal};
use baba_repo::settings::{self, FormatError, UserSettings};
use baba_repo::{Home, Settings, git};
use camino::{Utf8Path, Utf8PathBuf};

use crate::fast_gate::{FastGate, Silence};

pub struct Workspace {
    pub place: Place,
    pub settings: Settings,
    pub user: UserSettings,
    pub policy: Policy,
    /// The settings files that could not be read. The built-in policy holds without them.
    pub unread: Vec<FormatError>,
    /// The single settings that have no effect.
    pub mistakes: Vec<FormatError>,
    fast_gate: Option<FastGate>,
}

impl Workspace {
    /// The policy is that of `project`, where the agent was started, wherever it has gone since.
    pub fn open(project: &Utf8Path, cwd: Utf8PathBuf, home: Option<Home>) -> Self {
        let work_tree = git::top(&cwd).filter(|top| {
            git::top(project) != Some(top)
                && git::main_work_tree(top).is_some_and(|main| git::top(project) == Some(&main))
        });
        let root = Self::root_of(work_tree.unwrap_or(project)).to_owned();
        let mut unread = Vec::new();
        let user = home.as_ref().map(UserSettings::load).transpose();
        let user = user.map_err(|error| unread.push(error)).ok().flatten().unwrap_or_default();
        let settings =
            Settings::load(&root).map_err(|error| unread.push(error)).unwrap_or_default();
        let (policy, mistakes) = Policy::new(&user.guard, &settings.guard);
        let mistakes = mistakes.into_iter().map(|mistake| match (mistake.layer, &home) {
            (Layer::User, Some(home)) => {
                FormatError::of(home.settings_file().as_str(), mistake.cause)
            }
            _ => FormatError::of(settings::FILE, mistake.cause),
        });
        let mut mistakes: Vec<_> = mistakes.collect();
        let fast_gate = FastGate::of(&user.fast_gate, home.as_ref()).unwrap_or_else(|cause| {
            mistakes
                .extend(home.iter().map(|it| FormatError::of(it.settings_file().as_str(), &cause)));
            None
        });
        let temp = Utf8PathBuf::try_from(std::env::temp_dir()).unwrap_or_else(|_| "/tmp".into());
        Self {
            place: Place { cwd, root, home, temp },
            settings,
            user,
            policy,
            unread,
            mistakes,
            fast_gate,
        }
    }

    /// The nearest folder with settings, up to the top of the work tree; else that top.
    pub fn root_of(dir: &Utf8Path) -> &Utf8Path {
        let top = git::top(dir);
        let mut upwards = dir.ancestors().take_while(|above| above.starts_with(top.unwrap_or(dir)));
        upwards.find(|above| above.join(settings::FILE).exists()).or(top).unwrap_or(dir)
    }

    /// The strictest refusal, with its call.
    pub fn judge<'c>(&self, calls: &'c [Call]) -> Option<(&'c Call, Refusal)> {
        self.judge_by_rules(calls).or_else(|| self.consult(calls).ok()?)
    }

    /// What the user's classifier, if they have one, says of the calls that no rule speaks of.
    pub fn consult<'c>(&self, calls: &'c [Call]) -> Result<Option<(&'c Call, Refusal)>, Silence> {
        let Some(gate) = &self.fast_gate else { return Ok(None) };
        let is_asked = |call: &&Call| matches!(call, Call::Shell { .. } | Call::Write(_));
        let is_open = |call: &&Call| self.policy.is_silent_on(call, &self.place);
        gate.judge(calls.iter().filter(is_asked).filter(is_open), &self.place)
    }

    pub fn judge_by_rules<'c>(&self, calls: &'c [Call]) -> Option<(&'c Call, Refusal)> {
        let refused =
            calls.iter().filter_map(|call| Some((call, self.policy.judge(call, &self.place)?)));
        refused.min_by_key(|(_, refusal)| std::cmp::Reverse(refusal.decision))
    }

    /// A path that a tool names, from the root and with links followed. It need not exist.
    pub(crate) fn inside(&self, path: &str) -> Option<String> {
        let absolute = self.place.cwd.join(path);
        let (known, real) = absolute
            .ancestors()
            .find_map(|known| Some((known, known.canonicalize_utf8().ok()?)))?;
        let real = real.join(absolute.strip_prefix(known).ok()?);
        let inside: Vec<_> = real.strip_prefix(&self.place.root).ok()?.iter().collect();
        baba_repo::path::resolve("", &inside.join("/"))
    }
}
