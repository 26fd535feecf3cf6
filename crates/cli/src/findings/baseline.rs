//! The file of accepted findings, and its flags.

use baba_gates::{BASELINE_FILE, Known};
use baba_repo::Snapshot;
use baba_repo::text::Text;
use camino::{Utf8Path, Utf8PathBuf};

use crate::failure::Failure;
use crate::output;
use crate::ui::{Ui, plain};

const MAX_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Accept today's findings, so that only new ones are reported
    #[arg(long, alias = "update-baseline", conflicts_with = "no_baseline")]
    pub write_baseline: bool,
    /// The file of accepted findings [default: matryoshka-baseline.json]
    #[arg(long, value_name = "FILE", conflicts_with = "no_baseline")]
    baseline: Option<Utf8PathBuf>,
    /// Report accepted findings too
    #[arg(long)]
    no_baseline: bool,
}

pub fn read_text(file: &Utf8Path) -> std::io::Result<String> {
    Ok(Text::decode(baba_repo::read_limited(file, MAX_BYTES).map_err(std::io::Error::other)?)
        .ok_or_else(|| std::io::Error::other("it is not text"))?
        .content)
}

impl Args {
    pub fn read(&self, snapshot: &Snapshot, command: &str) -> Result<Known, Failure> {
        let (name, known) = match self.baseline.as_deref() {
            _ if self.no_baseline => return Ok(Known::default()),
            Some(file) if self.write_baseline && !file.exists() => return Ok(Known::default()),
            Some(file) => {
                let text = read_text(file).map_err(|error| error.to_string());
                (
                    file.as_str(),
                    text.and_then(|text| Known::parse(&text).map_err(|e| e.to_string())),
                )
            }
            None => (BASELINE_FILE, baba_harness::wrap::baseline(snapshot)),
        };
        known.map_err(|cause| {
            Failure::input(format!("cannot use the baseline {name}: {cause}")).hint(format!(
                "restore it from git, or remove it and run `{command} --write-baseline`"
            ))
        })
    }

    pub fn write(&self, snapshot: &Snapshot, known: &Known, ui: &Ui) -> Result<(), Failure> {
        let default = snapshot.root().join(BASELINE_FILE);
        output::write(self.baseline.as_ref().unwrap_or(&default), &known.to_json()?)?;
        let name = self.baseline.as_ref().map_or(BASELINE_FILE, |file| file.as_str());
        ui.note(&plain(format!("Wrote {name}. Commit it, and only new findings are reported.")));
        Ok(())
    }
}
