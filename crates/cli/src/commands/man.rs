//! `baba man`: a manual page for each command, made from its help.

use camino::Utf8PathBuf;
use clap_mangen::Man;
use serde_json::json;

use crate::Outcome;
use crate::failure::Failure;
use crate::ui::{Ui, plain};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: Utf8PathBuf,
}

pub fn run(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    std::fs::create_dir_all(&args.folder).map_err(|error| {
        Failure::input(format!("cannot create {}: {error}", args.folder))
            .hint("name a folder that you may write to")
    })?;
    let mut top = crate::command().before_help(None::<&str>).disable_help_subcommand(true);
    top.build();
    let (mut pending, mut pages) = (vec![&top], Vec::new());
    while let Some(command) = pending.pop() {
        pending.extend(command.get_subcommands().filter(|command| !command.is_hide_set()));
        let page = Man::new(command.clone()).source(concat!("baba ", env!("CARGO_PKG_VERSION")));
        let mut roff = Vec::new();
        page.render(&mut roff)?;
        let name = page.get_filename();
        crate::output::write(&args.folder.join(&name), &roff)?;
        pages.push(name);
    }
    pages.sort();
    if ui.wants_json() {
        ui.json(&json!({"pages": pages}))?;
    } else {
        ui.print(&format!("Wrote {} pages to {}\n", pages.len(), plain(&args.folder)))?;
    }
    Ok(Outcome::Fine)
}
