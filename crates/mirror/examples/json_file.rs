//! A whole adapter, with a JSON file where a team would have its database.
//!
//! `cargo run -p baba-mirror --example json_file -- REPOSITORY rows.json [--apply]`

use std::{fs, io};

use baba_board::evidence::{Circumstances, Tree};
use baba_mirror::{Fields, Item, Marks, Mirror, MirrorError, Options, Result, Role, Severity};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

pub struct JsonFile {
    pub path: Utf8PathBuf,
    pub role: Role,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub task: Option<String>,
    #[serde(flatten)]
    pub fields: Fields,
}

fn failed(cause: impl ToString) -> MirrorError {
    MirrorError::new(Severity::Failed, cause, "check the file of rows")
}

fn item((number, row): (usize, Row)) -> Item {
    Item { key: number.to_string(), task: row.task, fields: row.fields, ..Item::default() }
}

impl JsonFile {
    pub fn load(&self) -> Result<Vec<Row>> {
        match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            bytes => serde_json::from_slice(&bytes.map_err(failed)?).map_err(failed),
        }
    }

    pub fn save(&self, rows: &[Row]) -> Result<()> {
        fs::write(&self.path, serde_json::to_vec_pretty(rows).map_err(failed)?).map_err(failed)
    }
}

impl Mirror for JsonFile {
    fn name(&self) -> String {
        "rows".into()
    }

    fn role(&self) -> Role {
        self.role
    }

    fn read(&mut self) -> Result<Vec<Item>> {
        Ok(self.load()?.into_iter().enumerate().map(item).collect())
    }

    fn create(&mut self, task: &str, fields: &Fields) -> Result<Item> {
        let row = || Row { task: Some(task.to_owned()), fields: fields.clone() };
        let mut rows = self.load()?;
        rows.push(row());
        self.save(&rows)?;
        Ok(item((rows.len() - 1, row())))
    }

    fn update(&mut self, item: &Item, changed: &Fields, _: &Marks) -> Result<()> {
        let (mut rows, number) = (self.load()?, item.key.parse::<usize>().map_err(failed)?);
        let row = rows.get_mut(number).ok_or_else(|| failed("the row is gone"))?;
        row.fields.extend(changed.clone());
        self.save(&rows)
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [root, path, flags @ ..] = &args[..] else {
        return Err("give a repository and a file".into());
    };
    let root = Utf8PathBuf::from(root).canonicalize_utf8()?;
    let circumstances =
        &|| Ok(Circumstances { default_gate: None, tree_hash: Tree::of(&root, &[])?.hash() });
    let options =
        Options { apply: flags == ["--apply"], overwrite: false, secrets: &[], circumstances };
    let mut mirror = JsonFile { path: path.into(), role: Role::Copy };
    let reports = baba_mirror::sync(&root, &mut [&mut mirror], &options)?;
    Ok(serde_json::to_writer_pretty(io::stdout(), &reports)?)
}
