//! The pre-commit check: through the hook manager in use, or else as a plain git hook.

mod check;
mod config;
mod managers;
mod script;
mod yaml;

use baba_repo::plan::{GitHooks, PRE_COMMIT};
use baba_repo::text::Text;
use baba_repo::{Plan, Snapshot, git, path};
use camino::{Utf8Path, Utf8PathBuf};

use self::check::Check;
use self::config::Schema;
use self::managers::{MANAGERS, Manager};
use super::Obstacle;

const HUSKY_DIR: &str = ".husky";
const MAX_BYTES: u64 = 1 << 20;

/// The way from `git commit` to our check.
enum Route {
    Manager(&'static Manager, Utf8PathBuf),
    /// A script that husky runs with `sh`.
    Husky(Utf8PathBuf),
    /// A script that git runs itself.
    Plain(Utf8PathBuf),
}

impl Route {
    fn file(&self) -> &Utf8Path {
        let (Self::Manager(_, file) | Self::Husky(file) | Self::Plain(file)) = self;
        file
    }
}

/// What became of the check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Missing,
    /// It was there, or goes into a plain hook.
    Present,
    /// It goes into a manager's files, which every clone gets.
    NewlyShared,
}

/// One project's check, and the places where it may go.
pub struct CommitCheck {
    root: Utf8PathBuf,
    top: Utf8PathBuf,
    hooks: Option<GitHooks>,
    check: Check,
    /// The hook that git runs now.
    active_hook: String,
}

/// A file's text, only to look at: it may be outside the project.
fn peek(file: &Utf8Path) -> String {
    let is_small = file.metadata().is_ok_and(|data| data.is_file() && data.len() <= MAX_BYTES);
    let bytes = is_small.then(|| std::fs::read(file).ok()).flatten();
    bytes.and_then(Text::decode).unwrap_or_default().content
}

fn slashed(path: &Utf8Path) -> String {
    path.iter().collect::<Vec<_>>().join("/")
}

impl CommitCheck {
    pub fn of(root: &Utf8Path) -> Self {
        // A folder that merely lies below some work tree has no claim on its hooks.
        let hooks = GitHooks::of(root).filter(|hooks| hooks.top == root || git::tracks(root, "."));
        let top = hooks.as_ref().map_or(root, |hooks| &hooks.top).to_owned();
        let active_hook = hooks.as_ref().map(|hooks| peek(&hooks.active_dir.join(PRE_COMMIT)));
        Self {
            check: Check::new(root.strip_prefix(&top).map(slashed).unwrap_or_default()),
            root: root.to_owned(),
            active_hook: active_hook.unwrap_or_default(),
            top,
            hooks,
        }
    }

    /// A link that came with the clone is not followed out of it. Those in `.git` are the user's.
    fn peek(&self, file: &Utf8Path) -> String {
        let is_carried = file.strip_prefix(&self.top).is_ok_and(|path| !path.starts_with(".git"));
        match (file.canonicalize(), self.top.canonicalize()) {
            (Ok(real), Ok(top)) if !is_carried || real.starts_with(&top) => peek(file),
            _ => String::new(),
        }
    }

    /// Every route that the repository has, the managers' first.
    fn routes(&self) -> Vec<Route> {
        let managed = MANAGERS.iter().filter_map(|manager| {
            let file =
                manager.files.iter().map(|file| self.top.join(file)).find(|f| f.is_file())?;
            let is_its = match (manager.word, manager.support) {
                (Some(word), _) => self.peek(&file).contains(word),
                (_, Some((Schema::Husky, _))) => config::has_husky_hooks(&self.peek(&file)),
                _ => true,
            };
            is_its.then_some(Route::Manager(manager, file))
        });
        let husky = self.active_husky_dir().map_or_else(|| self.top.join(HUSKY_DIR), Into::into);
        let husky = husky.is_dir().then(|| Route::Husky(husky.join(PRE_COMMIT)));
        let plain = self.hooks.iter().map(|hooks| Route::Plain(hooks.active_dir.join(PRE_COMMIT)));
        husky.into_iter().chain(managed).chain(plain).collect()
    }

    /// Husky 9 points git at a generated `_` below its scripts, and earlier ones at the scripts.
    fn active_husky_dir(&self) -> Option<&Utf8Path> {
        let dir = &self.hooks.as_ref()?.active_dir;
        match dir.file_name()? {
            "_" => dir.parent(),
            name => (name == HUSKY_DIR).then_some(dir),
        }
    }

    fn wrote_active_hook(&self, manager: &Manager) -> bool {
        manager.hook_signs.iter().any(|sign| self.active_hook.contains(sign))
    }

    fn is_active(&self, route: &Route) -> bool {
        match route {
            Route::Manager(manager, _) => self.wrote_active_hook(manager),
            Route::Husky(_) => self.active_husky_dir().is_some(),
            Route::Plain(_) => false,
        }
    }

    /// Of several managers, the one that git calls.
    fn route(&self) -> Option<Route> {
        self.routes().into_iter().min_by_key(|route| !self.is_active(route))
    }

    fn shown(&self, file: &Utf8Path) -> String {
        match file.starts_with(&self.top) {
            true => path::relative(&slashed(&self.root), &slashed(file)),
            false => file.to_string(),
        }
    }

    /// The path by which `plan` may change `file`.
    fn reach(&self, file: &Utf8Path, plan: &mut Plan) -> Result<String, Obstacle> {
        match (&self.hooks, file.strip_prefix(&self.root)) {
            (Some(hooks), _) if file.parent() == Some(&hooks.own_dir) => {
                Ok(plan.admit_git_hook(hooks)?)
            }
            (_, Ok(inside)) => Ok(slashed(inside)),
            _ => Err(Obstacle::Unfit("it is outside this project, and others share it")),
        }
    }

    fn add_to(&self, route: &Route, snapshot: &Snapshot, plan: &mut Plan) -> Result<(), Obstacle> {
        let file = &self.reach(route.file(), plan)?;
        if !plan.is_git_hook(file) && snapshot.is_excluded(file) {
            return Err(Obstacle::Unfit("it is excluded"));
        }
        match route {
            Route::Manager(Manager { support: Some((schema, _)), .. }, _) => {
                schema.add(&self.check, file, plan)
            }
            Route::Manager(manager, _) => Err(Obstacle::Managed(manager.name)),
            Route::Husky(_) => script::add(&self.check, file, plan),
            Route::Plain(_) => match MANAGERS.iter().find(|m| self.wrote_active_hook(m)) {
                Some(manager) => Err(Obstacle::Managed(manager.name)),
                None if plan.exists(file) && !snapshot.is_executable(file) => {
                    Err(Obstacle::Unfit("it is not executable, so git does not run it"))
                }
                None => script::add(&self.check, file, plan),
            },
        }
    }

    /// Replaces the exact line of an earlier release.
    fn upgrade(&self, route: &Route, snapshot: &Snapshot, plan: &mut Plan) -> Result<(), Obstacle> {
        let Some(earlier) = self.check.earlier_in(&self.peek(route.file())) else { return Ok(()) };
        let file = &self.reach(route.file(), plan)?;
        if plan.is_git_hook(file) || !snapshot.is_excluded(file) {
            let text = plan.read(file)?.unwrap_or_default();
            plan.write(file, &text.replace(&earlier.line(), &self.check.line()))?;
        }
        Ok(())
    }

    /// Takes out the lines of folders that are gone, each of which prints an error at every commit.
    /// Returns those folders.
    fn remove_stale(&self, route: &Route, plan: &mut Plan) -> Vec<String> {
        let script = self.peek(route.file());
        let stale =
            script::checks_in(&script).filter(|check| !self.top.join(check.folder()).exists());
        let remove = |check: Check| {
            let file = self.reach(route.file(), plan).ok()?;
            script::remove(&check, &file, plan).ok().map(|()| check.folder().to_owned())
        };
        stale.filter_map(remove).collect()
    }

    /// Whether there is a git repository or a hook manager to run it.
    pub fn has_place(&self) -> bool {
        self.route().is_some()
    }

    pub fn is_installed(&self) -> bool {
        self.route().is_some_and(|route| self.check.is_in(&self.peek(route.file())))
    }

    /// Plans the check if it is missing, and notes what a person must do.
    pub fn add(&self, snapshot: &Snapshot, plan: &mut Plan, notes: &mut Vec<String>) -> Placement {
        let Some(route) = self.route() else { return Placement::Missing };
        let is_missing = !self.check.is_in(&self.peek(route.file()));
        if is_missing && let Err(cause) = self.add_to(&route, snapshot, plan) {
            notes.push(format!(
                "The pre-commit check was not added to {}: {cause}. Have `sh` run this before each commit:\n{}",
                self.shown(route.file()),
                self.check.line()
            ));
            return Placement::Missing;
        }
        // Only beside a new line, as after a move: otherwise the folder may be on another branch.
        if is_missing {
            notes.extend(self.remove_stale(&route, plan).iter().map(|folder| {
                format!(
                    "The pre-commit check of {folder} goes, as that folder has. If another branch has it, run `baba hook install` there."
                )
            }));
        }
        // Where it cannot be replaced, the earlier line goes on working.
        let _ = self.upgrade(&route, snapshot, plan);
        let start = match &route {
            Route::Manager(manager, _) => manager.support.map(|(_, command)| command),
            Route::Husky(_) => Some("`npx husky` (before husky 9, `npx husky install`)"),
            Route::Plain(_) => None,
        };
        if let Some(command) = start.filter(|_| !self.is_active(&route)) {
            notes.push(format!(
                "Run {command}: until then, git runs no pre-commit check in this clone."
            ));
        }
        if is_missing && start.is_some() { Placement::NewlyShared } else { Placement::Present }
    }

    /// Takes the check out of every place that has it. Returns each file that keeps it, and why.
    pub fn remove(&self, plan: &mut Plan) -> Vec<(String, Obstacle)> {
        // A manager that came later may have turned git away from our hook.
        let bypassed = self.hooks.iter().filter(|hooks| hooks.own_dir != hooks.active_dir);
        let bypassed = bypassed.map(|hooks| Route::Plain(hooks.own_dir.join(PRE_COMMIT)));
        let mut routes: Vec<_> = self.routes().into_iter().chain(bypassed).collect();
        routes.retain(|route| self.check.is_in(&self.peek(route.file())));
        let mut seen = std::collections::BTreeSet::new();
        routes.retain(|route| seen.insert(route.file().to_owned()));
        let failure =
            |route: Route| Some((self.shown(route.file()), self.remove_from(&route, plan).err()?));
        routes.into_iter().filter_map(failure).collect()
    }

    fn remove_from(&self, route: &Route, plan: &mut Plan) -> Result<(), Obstacle> {
        let file = &self.reach(route.file(), plan)?;
        match route {
            Route::Manager(Manager { support: Some((schema, _)), .. }, _) => {
                let earlier = self.check.earlier_in(&self.peek(route.file()));
                schema.remove(earlier.as_ref().unwrap_or(&self.check), file, plan)?;
            }
            Route::Manager(manager, _) => return Err(Obstacle::Managed(manager.name)),
            Route::Husky(_) | Route::Plain(_) => script::remove(&self.check, file, plan)?,
        }
        match self.check.is_in(&plan.read(file)?.unwrap_or_default()) {
            true => Err(Obstacle::Unfit("it runs `baba wrap` in a line of your own")),
            false => Ok(()),
        }
    }
}
