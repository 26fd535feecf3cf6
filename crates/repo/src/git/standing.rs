//! What becomes of a file in a pinned work tree when all is committed.

use super::{GitError, Pinned, list, output};

/// Why a change to a file would not be committed as expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Ignored,
    InSubmodule,
    /// It is committed, and kept off the disk: by a sparse checkout, or as a secret.
    LeftOut,
}

impl Pinned {
    pub fn standing(&self, file: &str) -> Option<Standing> {
        match self.ask(&["ls-files", "-t", "--", file]).ok()?.chars().next() {
            Some('S') => return Some(Standing::LeftOut),
            Some(_) => return None,
            None => {}
        }
        let mut command = self.command();
        // This command takes paths as they are, and refuses to be told so.
        command.args(["--no-literal-pathspecs", "check-ignore", "--", &format!("./{file}")]);
        match output(&mut command) {
            Ok(_) => Some(Standing::Ignored),
            Err(_) => {
                let submodules = self.submodules().ok()?;
                let holds = |folder: &String| crate::path::strip(file, folder).is_some();
                submodules.iter().any(holds).then_some(Standing::InSubmodule)
            }
        }
    }

    /// Their folders are empty in a new work tree.
    pub fn submodules(&self) -> Result<Vec<String>, GitError> {
        if !self.tree.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let entries = self.ask_list(&["ls-files", "-z", "--stage"])?;
        let path =
            |entry: &String| Some(entry.strip_prefix("160000 ")?.split_once('\t')?.1.to_owned());
        Ok(entries.iter().filter_map(path).collect())
    }

    /// Those of `files` that the user's own git would put through a filter, such as git-crypt's or
    /// that of LFS. We run none, so we would commit them as they are.
    pub fn filtered(&self, files: &[String]) -> Result<Vec<String>, GitError> {
        if files.is_empty() || self.blank.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = self.command();
        command.args(["check-attr", "-z", "--stdin", "filter"]);
        let rows =
            list(command.stdin(super::pinned::input((files.join("\0") + "\0").as_bytes())?))?;
        let is_set_up =
            |name: &str| self.blank.iter().any(|key| key.starts_with(&format!("filter.{name}.")));
        let rows = rows.as_chunks().0.iter().filter(|[_, _, name]| is_set_up(name));
        Ok(rows.map(|[file, ..]| file.clone()).collect())
    }
}
