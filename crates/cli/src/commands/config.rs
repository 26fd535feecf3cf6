//! `baba config`: the settings that hold here, and where each comes from.

use baba_guard::Layer;
use baba_harness::Workspace;
use baba_harness::config::{self, ConfigError, Setting, Source};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{CODE, DIM, Ui, WARN, paint, plain};
use crate::{Outcome, target};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one setting's value
    Get {
        /// Such as hooks.check or guard.rules.force-push
        key: String,
    },
    /// Change a setting, keeping the file's comments
    Set {
        /// Such as commands.test; `config list` has them all
        key: String,
        /// The value, or the items of a list
        #[arg(required = true, allow_negative_numbers = true)]
        value: Vec<String>,
        #[command(flatten)]
        file: File,
    },
    /// Remove a setting, so that its default holds
    Unset {
        /// Such as commands.test; `config list` has them all
        key: String,
        #[command(flatten)]
        file: File,
    },
    /// Show every setting, and where its value comes from
    List,
    /// Approve the commands and servers that this repository's settings name
    Trust {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
        /// Take back every approval for this repository
        #[arg(long)]
        revoke: bool,
    },
    /// Print the JSON Schema of matryoshka.toml, for editors
    Schema,
}

#[derive(clap::Args)]
struct File {
    /// In your own settings, which hold in every repository
    #[arg(long, visible_alias = "global")]
    user: bool,
}

pub fn run(args: Args, ui: &Ui) -> Result<Outcome, Failure> {
    match args.action {
        Action::Get { key } => get(&key, ui)?,
        Action::Set { key, value, file } => set(&key, Some(&value), &file, ui)?,
        Action::Unset { key, file } => set(&key, None, &file, ui)?,
        Action::List => list(&target::workspace(ui)?, ui)?,
        Action::Trust { yes, revoke: false } => return trust(&target::workspace(ui)?, yes, ui),
        Action::Trust { .. } => {
            config::revoke(&target::workspace_as_it_is()?).map_err(failure)?;
            report_approved(&[], "None of this repository's commands is approved now.", ui)?;
        }
        Action::Schema => ui.json(&config::schema())?,
    }
    Ok(Outcome::Fine)
}

fn failure(error: ConfigError) -> Failure {
    let hint = match error {
        ConfigError::Format(error) => return error.into(),
        ConfigError::Plan(error) => return error.into(),
        ConfigError::Unknown { nearest: Some(ref key), .. } => format!("did you mean {key}?"),
        ConfigError::NotForUser(_) => "leave out --user".into(),
        ConfigError::NoHome => "set HOME".into(),
        _ => "`baba config list` shows every setting; nothing was changed".into(),
    };
    Failure::input(error.to_string()).hint(hint)
}

fn find(workspace: &Workspace, key: &str) -> Result<Setting, Failure> {
    let all = config::list(workspace)?;
    let unknown = || failure(ConfigError::unknown(key, all.iter().map(|setting| &*setting.key)));
    all.iter().find(|setting| setting.key == key).cloned().ok_or_else(unknown)
}

/// The bare value, for scripts. Its source goes to stderr.
fn get(key: &str, ui: &Ui) -> Result<(), Failure> {
    let workspace = target::workspace(ui)?;
    let setting = find(&workspace, key)?;
    match &setting.value {
        _ if ui.wants_json() => return Ok(ui.json(&setting)?),
        Value::Null => {}
        Value::String(text) => ui.print(&format!("{}\n", plain(text)))?,
        value => ui.print(&format!("{value}\n"))?,
    }
    ui.note(&paint(DIM, format!("# {}", origin(&setting, &workspace))));
    Ok(())
}

fn set(key: &str, value: Option<&[String]>, file: &File, ui: &Ui) -> Result<(), Failure> {
    let layer = if file.user { Layer::User } else { Layer::Repository };
    config::set(&target::workspace_as_it_is()?, layer, key, value).map_err(failure)?;
    let workspace = target::workspace_as_it_is()?;
    workspace.unread.iter().for_each(|error| ui.warn(&error.to_string()));
    match find(&workspace, key).ok().filter(|_| workspace.unread.is_empty()) {
        Some(setting) if ui.wants_json() => ui.json(&setting)?,
        None if ui.wants_json() => ui.json(&json!({ "key": key }))?,
        Some(setting) => {
            ui.print(&format!("{}\n", line(&setting, &workspace)))?;
            let other = if file.user { Source::Repository } else { Source::User };
            if setting.source == other && value.is_some() {
                ui.warn("the new value is saved, but the other file's holds here");
            }
        }
        None => {}
    }
    Ok(())
}

fn origin(setting: &Setting, workspace: &Workspace) -> String {
    let user = workspace.place.home.as_ref().map(|home| home.settings_file()).unwrap_or_default();
    let repository = baba_repo::settings::FILE;
    match (setting.source, setting.approved) {
        (Source::Default, _) => "default".into(),
        (Source::User, _) => format!("user: {user}"),
        (Source::Repository, None) => repository.into(),
        (Source::Repository, Some(true)) => format!("{repository}, approved"),
        (Source::Repository, Some(false)) => {
            let verb = if setting.key.starts_with("board.") { "used" } else { "run" };
            format!("{repository}, not {verb} until `baba config trust`")
        }
        (Source::Both, _) => format!("{repository} and {user}"),
    }
}

fn line(setting: &Setting, workspace: &Workspace) -> String {
    let value = match &setting.value {
        Value::Null => return paint(DIM, format!("{} is not set", setting.key)),
        value => baba_repo::secret::mask(&value.to_string()).into_owned(),
    };
    let style = if setting.approved == Some(false) { WARN } else { DIM };
    let origin = paint(style, format!("# {}", origin(setting, workspace)));
    format!("{} = {}  {origin}", paint(CODE, &setting.key), plain(value))
}

fn list(workspace: &Workspace, ui: &Ui) -> Result<(), Failure> {
    let settings = config::list(workspace)?;
    if ui.wants_json() {
        return Ok(ui.json(&json!({ "settings": settings }))?);
    }
    let mut page = Page::default();
    settings.iter().for_each(|setting| page.line(&line(setting, workspace)));
    Ok(ui.print(&page.finish())?)
}

fn trust(workspace: &Workspace, yes: bool, ui: &Ui) -> Result<Outcome, Failure> {
    let mut settings = config::list(workspace)?;
    settings.retain(|setting| setting.approved.is_some());
    let commands: Vec<_> =
        settings.iter().filter_map(|s| config::approval(&s.key, s.value.as_str()?)).collect();
    if !ui.wants_json() {
        // Whole and escaped: what is approved is exactly what is shown.
        for setting in &settings {
            let value = setting.value.as_str().unwrap_or_default();
            ui.print(&format!("{} = {value:?}\n", paint(CODE, &setting.key)))?;
        }
    }
    if settings.iter().any(|setting| setting.approved == Some(false)) {
        let question = match settings.iter().any(|setting| setting.key.starts_with("board.")) {
            true => "Send your token to these servers, and run any commands outside a sandbox?",
            false => "Run these on your machine, outside any sandbox?",
        };
        if !yes && ui.confirm(question) == Some(false) {
            return Err(Failure::refusal("nothing was approved"));
        }
        config::approve(workspace, &commands).map_err(failure)?;
    }
    let text = match commands.is_empty() {
        true => "This repository's settings run no command.",
        false => "Approved for this clone. A command that changes must be approved again.",
    };
    report_approved(&commands, text, ui)?;
    Ok(Outcome::Fine)
}

fn report_approved(commands: &[String], text: &str, ui: &Ui) -> std::io::Result<()> {
    if ui.wants_json() {
        ui.json(&json!({ "approved": commands }))
    } else {
        ui.print(&format!("{text}\n"))
    }
}
