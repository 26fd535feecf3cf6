use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use super::*;
use crate::state::StateDir;

struct Repo {
    _scratch: tempfile::TempDir,
    root: Utf8PathBuf,
}

impl Repo {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = Snapshot::locate(scratch.path().try_into().unwrap()).unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        fs::write(root.join("guide.md"), b"caf\xe9\r\n").unwrap();
        fs::write(root.join("old.md"), "old\n").unwrap();
        fs::set_permissions(root.join("guide.md"), fs::Permissions::from_mode(0o640)).unwrap();
        Self { _scratch: scratch, root }
    }

    fn plan(&self) -> Plan {
        let mut plan = Plan::new(&self.root);
        plan.append("guide.md", "más\n").unwrap();
        plan.write("a/b/new.md", "new\n").unwrap();
        plan.link("c/alias", "a/b").unwrap();
        plan.remove("old.md").unwrap();
        plan
    }

    #[track_caller]
    fn assert_untouched(&self) {
        let names =
            self.root.read_dir_utf8().unwrap().map(|entry| entry.unwrap().file_name().to_owned());
        let mut names: Vec<_> = names.filter(|name| name != ".matryoshka").collect();
        names.sort();
        assert_eq!(names, ["guide.md", "old.md"]);
        assert_eq!(fs::read(self.root.join("guide.md")).unwrap(), b"caf\xe9\r\n");
        assert_eq!(self.root.join("guide.md").metadata().unwrap().mode() & 0o777, 0o640);
    }
}

#[test]
fn edits_keep_encoding_line_ends_and_mode_and_undo_restores_all() {
    let repo = Repo::new();
    repo.plan().apply().unwrap();
    assert_eq!(fs::read(repo.root.join("guide.md")).unwrap(), b"caf\xe9\r\nm\xe1s\r\n");
    assert_eq!(repo.root.join("guide.md").metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_to_string(repo.root.join("c/alias/new.md")).unwrap(), "new\n");
    assert_eq!(undo(&repo.root).unwrap().unwrap().len(), 4);
    repo.assert_untouched();
    assert_eq!(undo(&repo.root).unwrap(), None);
}

#[test]
fn a_run_stopped_after_any_step_is_recovered() {
    for steps in 0..=4 {
        let repo = Repo::new();
        let plan = repo.plan();
        let journal = plan.begin(&StateDir::open(&repo.root).unwrap()).unwrap();
        let edits = plan.in_safe_order();
        let staged = plan.stage(&edits, &journal.dir).unwrap();
        for ((path, _), staged) in edits.iter().zip(staged).take(steps) {
            apply::put(&repo.root.join(path), staged.as_deref()).unwrap();
        }
        assert_eq!(recover(&repo.root).unwrap().unwrap().len(), steps);
        repo.assert_untouched();
    }
}

#[test]
fn a_failure_halfway_takes_back_the_earlier_edits() {
    let repo = Repo::new();
    let mut plan = repo.plan();
    plan.write("z", "a file").unwrap();
    plan.write("z/child", "cannot be below a file").unwrap();
    assert!(plan.apply().is_err());
    repo.assert_untouched();
}

#[test]
fn a_file_changed_since_it_was_read_stops_everything() {
    let repo = Repo::new();
    let plan = repo.plan();
    fs::write(repo.root.join("old.md"), "fresh work\n").unwrap();
    assert!(matches!(plan.apply(), Err(PlanError::Changed(path)) if path == "old.md"));
    repo.assert_untouched();
}

#[test]
fn two_paths_to_one_file_are_one_edit() {
    let repo = Repo::new();
    symlink("old.md", repo.root.join("alias.md")).unwrap();
    let mut plan = Plan::new(&repo.root);
    plan.append("alias.md", "one\n").unwrap();
    plan.append("old.md", "two\n").unwrap();
    assert_eq!(plan.changes(), [Change { path: "old.md".into(), action: Action::Update }]);
    plan.apply().unwrap();
    assert!(repo.root.join("alias.md").is_symlink());
    assert_eq!(fs::read_to_string(repo.root.join("alias.md")).unwrap(), "old\none\ntwo\n");
}

#[test]
fn hard_links_stay_one_file() {
    let repo = Repo::new();
    fs::hard_link(repo.root.join("old.md"), repo.root.join("twin.md")).unwrap();
    let mut plan = Plan::new(&repo.root);
    plan.append("old.md", "more\n").unwrap();
    plan.append("twin.md", "more\n").unwrap();
    plan.apply().unwrap();
    let inode = |name| repo.root.join(name).metadata().unwrap().ino();
    assert_eq!(inode("old.md"), inode("twin.md"));
}

#[test]
fn nothing_is_written_outside_the_working_tree() {
    let repo = Repo::new();
    symlink("..", repo.root.join("up")).unwrap();
    symlink("../missing.md", repo.root.join("dangling.md")).unwrap();
    symlink(".git/config", repo.root.join("config.md")).unwrap();
    let mut plan = Plan::new(&repo.root);
    for path in ["up/x.md", "dangling.md", "config.md", "../x.md"] {
        assert!(matches!(plan.write(path, "x"), Err(PlanError::Outside(_))), "{path}");
    }
}

#[test]
fn a_journal_that_names_an_outside_path_is_refused() {
    let repo = Repo::new();
    repo.plan().apply().unwrap();
    let journal = repo.root.join(".matryoshka/undo/000001/journal.json");
    let forged = fs::read_to_string(&journal).unwrap().replace("\"old.md\"", "\"../escaped.md\"");
    fs::write(&journal, forged).unwrap();
    assert!(matches!(undo(&repo.root), Err(PlanError::Outside(_))));
    assert!(!repo.root.join("../escaped.md").exists());
}
