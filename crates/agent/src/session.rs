//! A run from its start to its end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use baba_harness::{Depth, Survey, Workspace};
use baba_model::{Choice, Model};
use baba_repo::git::{self, Pinned};
use baba_repo::settings::{Job, parse_json};
use baba_repo::{Home, home};
use baba_trace::{Exporter, Tracer};
use camino::Utf8Path;
use serde::de::DeserializeOwned;

use crate::agent::{Agent, Halt};
use crate::budget::{self, Budget};
use crate::checks::Gate;
use crate::deliver::Delivery;
use crate::ending::wind_up;
use crate::error::at;
use crate::event::Events;
use crate::hooks::{Hooks, Moment};
use crate::in_place::Shadow;
use crate::origin::{moved_base, origin, resumable, still_there, uncommitted};
use crate::site::{Host, Site};
use crate::store::Log;
use crate::tools::{self, Tools};
use crate::trace::Trace;
use crate::transcript::{Entry, Origin};
use crate::{AgentError, Event, Opening, Options, Person, Report, Runs, Transport};
use crate::{prompt, setup};

pub enum Start {
    /// The run starts from `HEAD`, and those of `carry` that have uncommitted work.
    New { task: String, carry: Vec<String> },
    /// The latest unfinished run, or the one named. `message` is for the model.
    Resume { id: Option<String>, message: Option<String> },
}

/// All that can be found wrong before anything is made or spent.
struct Means {
    options: Options,
    model: Model,
    summariser: Option<Model>,
    hooks: Hooks,
    servers: BTreeMap<String, baba_mcp::Server>,
    delivery: Option<Delivery>,
}

fn flags_file(home: &Home, id: &str) -> camino::Utf8PathBuf {
    home.state.join("runs").join(format!("{id}.json"))
}

/// For a run that will never be resumed.
pub fn forget(home: &Home, id: &str) {
    let _ = std::fs::remove_file(flags_file(home, id));
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub(crate) fn read_json<T: DeserializeOwned>(file: &Utf8Path) -> Result<T, AgentError> {
    let missing = || AgentError::new(format!("there is no file {file}"), "check its path");
    Ok(parse_json(file.as_str(), &home::read(file)?.ok_or_else(missing)?.content)?)
}

/// An error means that nothing was begun. Every later ending is in the report.
pub fn run(
    folder: &Utf8Path,
    start: Start,
    flags: Options,
    person: &dyn Person,
    cancel: Arc<AtomicBool>,
) -> Result<Report, AgentError> {
    let host = host(folder, &flags, cancel)?;
    let runs = Runs::open(host.checkout())?;
    let (resumed, message, task, carry) = match start {
        Start::New { task, carry } => (None, None, task, carry),
        Start::Resume { id, message } => {
            (Some(runs.reopen(&resumable(&runs, id)?)?), message, String::new(), Vec::new())
        }
    };
    let origin = match &resumed {
        Some(log) => still_there(&log.state.origin, &host)?,
        None => {
            let origin = origin(&host, folder, &task, &carry)?;
            match flags.shift.clone() {
                Some(shift) => Origin { id: shift.id, commit: shift.start, branch: None, ..origin },
                None => origin,
            }
        }
    };
    // They name a model's address and commands, so they are kept out of the repository's reach.
    let remembered = flags_file(&host.home, &origin.id);
    let flags = if resumed.is_some() && remembered.exists() {
        flags.or(read_json(&remembered)?)
    } else {
        flags
    };
    let own = serde_json::to_vec(&flags).unwrap_or_default();
    let means = Means::gather(
        flags.or(Options::of(&host.workspace.user.agent, &host.home)),
        &host,
        &origin,
    )?;
    let exporters = Exporter::from_env(&variable)
        .map_err(|error| AgentError::new(&error, format!("correct or unset {}", error.variable)))?;

    let is_resumed = resumed.is_some();
    let ids = if is_resumed { origin.trace.resumed() } else { origin.trace.clone() };
    let mut log = resumed.map_or_else(|| runs.begin(origin), Ok)?;
    let tracer = Tracer::open(&log.trace(), ids, &log.state.report.id, exporters, &variable)
        .map_err(at(&log.trace()))?;
    let keys =
        means.model.key().into_iter().filter(|key| key.len() >= 8).map(str::to_owned).collect();
    let events = Events { person, trace: Some(Trace::new(tracer)), keys };
    let site = home::replace(&remembered, &own)
        .map_err(at(&remembered))
        .and_then(|()| open_site(&host, &means, &mut log, &events));
    let site = site.inspect_err(|_| {
        if !is_resumed {
            let _ =
                host.git.ask(&["branch", "--delete", "--force", &log.state.report.branch_name()]);
            let _ = (git::remove_if_there(log.folder.as_ref()), std::fs::remove_file(&remembered));
        }
    })?;

    let (outcome, pr_url) = work(&site, &means, &mut log, &events, is_resumed, message);
    let ending = wind_up(&site, &means.hooks, &log, &events, outcome, pr_url);
    if let Err(error) = log.append(Entry::Ended(ending)) {
        events.notice(error.with_remedy());
    }
    let report = log.state.report;
    for text in events.trace.into_iter().flat_map(|trace| trace.finish(&means.model, &report)) {
        person.see(&Event::Notice { text });
    }
    Ok(report)
}

pub(crate) fn host(
    folder: &Utf8Path,
    flags: &Options,
    cancel: Arc<AtomicBool>,
) -> Result<Host, AgentError> {
    let home = Home::from_env()
        .ok_or_else(|| AgentError::new("there is no home folder for the worktree", "set HOME"))?;
    let (shadow, git) = match flags.in_place {
        true => Shadow::open(folder, &home).map(|(shadow, git)| (Some(shadow), git))?,
        false => (None, Pinned::of(folder).map_err(|error| {
            AgentError::new(
                format!("{folder} is not in a git work tree: {error}"),
                "a run works on a branch, so run `git init` and commit first, or give --in-place",
            )
        })?),
    };
    let mut workspace = Workspace::open(git.tree(), git.tree().to_owned(), Some(home.clone()));
    if let Some(error) = workspace.unread.pop() {
        return Err(error.into());
    }
    let lender = flags.lender.clone().unwrap_or_else(|| git.tree().to_owned());
    Ok(Host {
        git,
        home,
        workspace,
        exclude: flags.exclude.clone(),
        wanted: flags.sandbox,
        cancel,
        lender,
        shadow,
    })
}

impl Means {
    fn gather(options: Options, host: &Host, origin: &Origin) -> Result<Self, AgentError> {
        if host.is_remote() && options.transport.is_some_and(|by| by != Transport::InProcess) {
            return Err(AgentError::new(
                "a tool server cannot share a remote sandbox's machine",
                "pass --tool-transport in-process, or use a local sandbox",
            ));
        }
        let hooks = options.hooks.as_deref().map(Hooks::of_user).transpose()?;
        let mut hooks = hooks.unwrap_or_default();
        hooks.asks_nothing = options.yes;
        hooks.add_repositorys(host)?;
        let servers =
            options.mcp_config.as_deref().map(tools::servers).transpose()?.unwrap_or_default();
        let delivery = if options.no_pr || origin.in_place {
            None
        } else {
            Delivery::find(host, origin.branch.as_deref())?
        };
        let choice = options.choice()?;
        let model = Model::connect(&choice, &variable, &host.cancel)?;
        let cheaper = |name: &String| {
            Model::connect(
                &Choice { model: name.clone(), price: None, ..choice.clone() },
                &variable,
                &host.cancel,
            )
        };
        let summariser = options.compact_model.as_ref().map(cheaper).transpose()?;
        Ok(Self { options, model, summariser, hooks, servers, delivery })
    }
}

fn open_site<'h>(
    host: &'h Host,
    means: &Means,
    log: &mut Log,
    events: &Events<'_>,
) -> Result<Site<'h>, AgentError> {
    events.busy("Preparing the worktree");
    let (origin, options) = (log.state.origin.clone(), &means.options);
    let setup = setup::choose(options.setup.as_ref(), host, events, !options.yes)?;
    let start = log.state.tip.as_ref().unwrap_or(&origin.commit);
    let plot = host.plot(&origin.id, Some(&log.state.report.branch_name()), start)?;
    let is_prepared = !log.state.system.is_empty();
    if !is_prepared && !origin.carried.is_empty() {
        let carried = plot
            .worktree
            .carry(&origin.carried, "Add the uncommitted files that the task is about");
        carried.inspect_err(|_| drop(plot.clear()))?;
    }
    let site = Site::on(plot, setup)?;
    let mut prepare = || {
        if !is_prepared {
            log.append(prepared(&site, &origin.folder)?)?;
        } else if let Some(base) = moved_base(&site, &log.state) {
            log.append(Entry::Moved { base })?;
        }
        let tools = budget::tokens_of_tools(&tools::own_specs(&site));
        let needed = budget::tokens(&log.state.system) + budget::tokens(&origin.task) + tools;
        let budget = Budget::new(options.limits(), &means.model);
        if needed >= budget.compacts_at() {
            return Err(AgentError::new(
                budget::too_small(budget.limits.context, needed),
                budget::WIDEN,
            ));
        }
        log.append(Entry::Opened {
            model: means.model.name().into(),
            sandbox: site.bench.sandbox.confinement().name().into(),
        })
    };
    match prepare() {
        Ok(()) => Ok(site),
        Err(error) => {
            if site.plot.worktree.is_new {
                let _ = site.plot.clear();
            }
            Err(error)
        }
    }
}

fn prepared(site: &Site<'_>, folder: &str) -> Result<Entry, AgentError> {
    let (host, root) = (site.plot.host(), site.plot.root());
    let settings = &host.workspace.settings;
    let snapshot = host.walk(root)?;
    let survey = Survey::of(&snapshot, settings, Depth::Stack);
    let of_folder = || {
        let snapshot = host.walk(&root.join(folder)).ok()?;
        let own = baba_repo::Settings::load(snapshot.root()).ok()?;
        Survey::of(&snapshot, &own, Depth::Stack)
            .profile
            .command(Job::Test)
            .map(|run| baba_profile::in_dir(folder, run))
    };
    let command = (!folder.is_empty())
        .then(of_folder)
        .flatten()
        .or_else(|| survey.profile.command(Job::Test).map(str::to_owned));
    let system =
        prompt::system(&survey, site.toolbox.served().index(), folder, !site.bench.is_open());
    Ok(Entry::Prepared {
        base: site.git().head()?,
        system,
        detected: command.map(|command| Gate { command }),
    })
}

/// How the work ended, and what came of delivering it.
fn work(
    site: &Site<'_>,
    means: &Means,
    log: &mut Log,
    events: &Events<'_>,
    is_resumed: bool,
    message: Option<String>,
) -> (Result<(), Halt>, Result<Option<String>, Halt>) {
    let options = &means.options;
    let tools = match Tools::connect(site, options.transport.unwrap_or_default(), &means.servers) {
        Ok(tools) => tools,
        Err(error) => return (Err(error.into()), Ok(None)),
    };
    let mut agent = Agent {
        options,
        model: &means.model,
        summariser: means.summariser.as_ref().unwrap_or(&means.model),
        site,
        hooks: &means.hooks,
        events,
        cancel: &site.plot.host().cancel,
        log,
        tools,
        budget: Budget::new(options.limits(), &means.model),
        delivery: means.delivery.as_ref(),
        allowed: BTreeSet::new(),
        strikes: Default::default(),
        base_site: None,
        pending: Vec::from_iter(message),
    };
    let outcome = agent.open(is_resumed).and_then(|()| agent.drive()).and_then(|()| {
        let report = &agent.state().report;
        Ok(site.git().commit(&format!("{}\n\n{}", report.title(), report.summary)).map(drop)?)
    });
    let delivered = if outcome.is_ok() { agent.deliver() } else { Ok(None) };
    (outcome, delivered)
}

impl Agent<'_> {
    fn open(&mut self, is_resumed: bool) -> Result<(), Halt> {
        let (state, events, sandbox) = (self.state(), self.events, &self.site.bench.sandbox);
        let mut left_out = uncommitted(self.site.plot.host());
        left_out.retain(|file| !state.origin.in_place && !state.origin.carried.contains(file));
        events.emit(Event::Opened(Box::new(Opening {
            id: state.report.id.clone(),
            is_resumed,
            task: state.report.task.clone(),
            branch: state.report.branch.clone(),
            base: events.mask(&self.site.git().ask(&[
                "rev-list",
                "-1",
                "--no-commit-header",
                "--format=%h %s",
                &state.origin.commit,
            ])?),
            left_out,
            model: format!("{} ({})", self.model.name(), self.model.provider().name()),
            check: self.test_command().map(|command| events.mask_command(command)),
            sandbox: sandbox.confinement().describe().to_owned(),
            is_confined: sandbox.confinement() != crate::Confinement::None,
            limits: self.budget.limits,
        })));
        sandbox.gaps().iter().chain(&self.hooks.passed_over).for_each(|gap| events.notice(gap));
        if !self.site.secrets.is_empty() {
            events.notice(format!(
                "committed secret files are kept out of the sandbox: {}",
                self.site.secrets.iter().take(5).cloned().collect::<Vec<_>>().join(", ")
            ));
        }
        if self.model.price().is_none() {
            events.notice("this model's price is not known, so the limits on turns and tokens hold in its place; --price IN,OUT names it");
        }
        events.emit(Event::Planned { plan: state.report.plan.clone() });
        events.emit(Event::Spent(state.report.spend));
        let trusted = self.options.shift.as_ref().map(|shift| &shift.trusted);
        self.site.set_up(trusted.unwrap_or(&state.report.base), events)?;

        let context = self.hook(&Moment::Start { is_resumed })?.context;
        if self.state().messages.is_empty() {
            self.hear(&self.state().origin.task.clone())?;
        }
        if context.is_empty()
            || self.state().unanswered().is_some()
            || self.state().asks_to_finish()
        {
            return Ok(());
        }
        self.tell(context.join("\n\n"))
    }
}
