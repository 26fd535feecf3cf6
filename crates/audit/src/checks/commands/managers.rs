//! A package manager other than the repository's.

use baba_profile::NODE_LOCKFILES;
use baba_repo::{Role, path};

use super::{Call, Missing, script_of};
use crate::checks::Life;
use crate::document::has;
use crate::tree::Tree;

const PYTHON_LOCKFILES: [(&str, &str); 4] =
    [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("Pipfile.lock", "pipenv"), ("pdm.lock", "pdm")];
/// The subcommands that work on the project, and not on a registry or the machine.
const PROJECT_VERBS: &str =
    "install|i|ci|add|remove|uninstall|sync|lock|run|test|start|build|dev|lint";
/// With one of these, the project's dependencies play no part.
const STANDALONE: &str = "-g|--global|--with|--script|--no-project|--isolated";

/// The managers that the repository shows in use, Node's and Python's, each with its proof.
pub(super) struct Managers([Vec<(&'static str, String)>; 2]);

impl Managers {
    pub fn read(tree: &Tree<'_>) -> Self {
        let locked = |table: &[(&str, &'static str)]| -> Vec<_> {
            let files = tree
                .snapshot
                .files()
                .filter(|file| !matches!(file.role, Role::Fixture | Role::Vendored));
            let manager = |name: &str| table.iter().find(|row| row.0 == name).map(|row| row.1);
            files.filter_map(|file| Some((manager(file.name())?, file.path.clone()))).collect()
        };
        let (mut node, mut python) = (locked(&NODE_LOCKFILES), locked(&PYTHON_LOCKFILES));
        let manifest =
            tree.snapshot.read("package.json").ok().and_then(|text| crate::json::parse(&text));
        let declared =
            manifest.as_ref().and_then(|it| it["packageManager"].as_str()?.split('@').next());
        let declared = NODE_LOCKFILES.iter().find(|row| Some(row.1) == declared);
        node.splice(..0, declared.map(|row| (row.1, "package.json".to_owned())));
        let project = tree.snapshot.read("pyproject.toml").unwrap_or_default();
        let configured =
            PYTHON_LOCKFILES.iter().filter(|row| project.contains(&format!("[tool.{}", row.1)));
        if !python.is_empty() {
            python.extend(configured.map(|row| (row.1, "pyproject.toml".to_owned())));
        }
        Self([node, python])
    }

    pub fn wrong(&self, tree: &Tree<'_>, call: &Call<'_>) -> Option<Missing> {
        let [program, verb, rest @ ..] = call.words else { return None };
        let tables = [&NODE_LOCKFILES[..], &PYTHON_LOCKFILES];
        let (_, used) = tables
            .iter()
            .zip(&self.0)
            .find(|(table, _)| table.iter().any(|row| row.1 == program))?;
        // Bun and uv also run a file by itself, in any project.
        let is_runtime = script_of(call.words).is_some() && has(program, "bun|uv")
            || program == "bun" && has(verb, "test|build");
        if !has(verb, PROJECT_VERBS)
            || is_runtime
            || rest.iter().any(|word| has(word, STANDALONE))
            || used.iter().any(|(manager, _)| manager == program)
        {
            return None;
        }
        let dir = call.folder(tree, None)?;
        let (right, proof) =
            used.iter().find(|(_, proof)| path::strip(&dir, path::parent(proof)).is_some())?;
        let message = format!("this repository uses {right} ({proof}), not {program}");
        let Missing { life, name, problem } =
            Missing::new(Life::Dead, program, message, format!("Give the command for `{right}`"));
        Some(Missing { life, name, problem: problem.warning() })
    }
}
