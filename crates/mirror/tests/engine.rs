//! The engine's rules, through an adapter that uses only what the crate exports.
#![allow(clippy::unwrap_used)]

#[allow(dead_code, reason = "its `main` is for people")]
#[path = "../examples/json_file.rs"]
mod json_file;

use std::time::Duration;

use baba_board::evidence::{Circumstances, Closer, Run, Tree};
use baba_board::{Board, Changes, Draft, Status, Task};
use baba_mirror::{Action, Fields, Item, Marks, Mirror, MirrorError, Options, Report, Role};
use baba_mirror::{Severity, State};
use camino::Utf8PathBuf;

use self::json_file::{JsonFile, Row};

struct Team {
    root: Utf8PathBuf,
    rows: JsonFile,
    _scratch: tempfile::TempDir,
}

impl Team {
    fn new(role: Role) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let dir = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        std::fs::create_dir(dir.join("repo")).unwrap();
        let rows = JsonFile { path: dir.join("rows.json"), role };
        Self { root: dir.join("repo"), rows, _scratch: scratch }
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Draft) -> baba_board::Result<T>) -> T {
        Board::edit(&self.root, change).unwrap()
    }

    fn add(&self, description: &str, strategic: bool) -> String {
        let task = Task { description: description.into(), strategic, ..Task::default() };
        self.edit(|draft| draft.add(&task)).id
    }

    fn task(&self, at: usize) -> Task {
        Board::open(&self.root).tasks().unwrap().all()[at].clone()
    }

    fn now(&self) -> baba_board::Result<Circumstances> {
        let tree_hash = Tree::of(&self.root, &[])?.hash();
        Ok(Circumstances { default_gate: Some("exit 0".into()), tree_hash })
    }

    fn verify(&self, id: &str) {
        let run = Run::of("exit 0", &self.root, &[], Duration::from_secs(600)).unwrap();
        self.edit(|draft| draft.record(id, &run));
    }

    fn complete(&self, id: &str) {
        self.verify(id);
        let now = self.now().unwrap();
        self.edit(|draft| draft.complete(id, &now, None, &Closer::Unattended));
    }

    fn run(&self, mirror: &mut dyn Mirror, apply: bool, overwrite: bool) -> Report {
        let options = Options { apply, overwrite, secrets: &[], circumstances: &|| self.now() };
        baba_mirror::sync(&self.root, &mut [mirror], &options).unwrap().remove(0)
    }

    fn adapter(&self) -> JsonFile {
        JsonFile { path: self.rows.path.clone(), role: self.rows.role }
    }

    /// Also asserts that the dry run foretells it, and that a second run is idle.
    #[track_caller]
    fn sync(&self) -> Vec<Action> {
        let actions = |apply| {
            let report = self.run(&mut self.adapter(), apply, false);
            assert_eq!(report.errors, []);
            report.changes.iter().map(|change| change.action).collect::<Vec<_>>()
        };
        let (foretold, done) = (actions(false), actions(true));
        assert_eq!((&foretold, actions(true)), (&done, Vec::new()));
        done
    }

    fn open_row(&self, title: &str) {
        let mut rows = self.rows.load().unwrap();
        rows.push(Row { task: None, fields: State::Open.with_title(title) });
        self.rows.save(&rows).unwrap();
    }

    fn set(&self, row: usize, field: &str, value: &str) {
        let mut rows = self.rows.load().unwrap();
        rows[row].fields.insert(field.into(), value.into());
        self.rows.save(&rows).unwrap();
    }

    fn get(&self, row: usize, field: &str) -> String {
        self.rows.load().unwrap()[row].fields[field].clone()
    }
}

#[test]
fn a_copy_follows_the_board_and_an_edit_there_is_noted_once() {
    let team = Team::new(Role::Copy);
    let id = team.add("Cache prices", false);
    assert_eq!(team.sync(), [Action::Create]);
    team.set(0, "title", "Cache all prices");
    team.complete(&id);
    assert_eq!(team.sync(), [Action::Update, Action::Note]);
    assert_eq!([team.get(0, "title"), team.get(0, "state")], ["Cache all prices", "done"]);
    assert_eq!(team.task(0).notes.matches("[sync] rows disagrees on title:").count(), 1);

    team.set(0, "state", "open");
    assert_eq!(team.sync(), [Action::Note]);
    assert_eq!(team.task(0).status, Status::Completed);
    assert_eq!(team.run(&mut team.adapter(), true, true).disagreements, []);
    assert_eq!([team.get(0, "title"), team.get(0, "state")], ["Cache prices", "done"]);
}

#[test]
fn an_outside_close_completes_only_what_has_fresh_evidence() {
    let team = Team::new(Role::Copy);
    let ids = [("None", false), ("Stale", false), ("Fresh", false), ("Big", true)]
        .map(|(description, strategic)| team.add(description, strategic));
    let sensitive = team.add("Refactor the parser", false);
    team.sync();
    team.verify(&ids[1]);
    std::fs::write(team.root.join("code.txt"), "later").unwrap();
    [&ids[2], &ids[3], &sensitive].into_iter().for_each(|id| team.verify(id));
    (0..5).for_each(|row| team.set(row, "state", "done"));

    assert_eq!(team.sync()[..2], [Action::Complete, Action::Wait]);
    use Status::*;
    let statuses = [0, 1, 2, 3, 4].map(|at| team.task(at).status);
    assert_eq!(statuses, [Planned, Planned, Completed, InProgress, Planned]);
    assert!(team.task(3).is_waiting());
    assert!(team.task(0).notes.contains("disagrees on state"));
}

#[test]
fn a_source_is_followed_and_its_conflicts_fail_closed() {
    let team = Team::new(Role::Source);
    ["One [rationale:other] fine", "Two", "Three"].iter().for_each(|title| team.open_row(title));
    assert_eq!(team.sync(), [Action::Add; 3]);

    team.set(0, "title", "First");
    team.set(1, "title", "Two, and more");
    team.complete(&team.task(1).id);
    team.set(2, "title", "Theirs");
    let ours = Changes { description: Some("Ours".into()), ..Changes::default() };
    team.edit(|draft| draft.update(&team.task(2).id, &ours));
    assert_eq!(team.sync(), [Action::Reword, Action::Note, Action::Note]);
    assert_eq!([0, 1, 2].map(|at| team.task(at).description), ["First", "Two", "Ours"]);
    assert_eq!([team.get(1, "state"), team.get(2, "title")], ["open", "Theirs"]);
    assert_eq!(baba_board::evidence::rationale::given(&team.task(0)).count(), 0);
    assert!(team.run(&mut team.adapter(), false, false).has_conflicts());
}

#[test]
fn what_either_side_reopens_is_not_closed_again() {
    let team = Team::new(Role::Source);
    ["One", "Two"].iter().for_each(|title| team.open_row(title));
    team.sync();
    (0..2).for_each(|at| team.complete(&team.task(at).id));
    assert_eq!(team.sync(), [Action::Update; 2]);

    team.set(0, "state", "open");
    team.edit(|draft| draft.reopen(&team.task(1).id));
    assert_eq!(team.sync(), [Action::Note; 2]);
    assert_eq!([team.get(0, "state"), team.get(1, "state")], ["open", "done"]);
    assert_eq!([team.task(0).status, team.task(1).status], [Status::Completed, Status::Planned]);
}

#[test]
fn two_clones_give_one_item_one_task() {
    let boards = [(); 2].map(|()| {
        let team = Team::new(Role::Source);
        team.open_row("One");
        team.sync();
        std::fs::read_to_string(team.root.join(".project/tasks.json")).unwrap()
    });
    assert_eq!(boards[0], boards[1]);
}

/// Writes to the board during each create, as another agent might, and loses the reply.
struct Unlucky<'t>(&'t Team, JsonFile);

impl Mirror for Unlucky<'_> {
    fn name(&self) -> String {
        self.1.name()
    }

    fn role(&self) -> Role {
        self.1.role()
    }

    fn read(&mut self) -> baba_mirror::Result<Vec<Item>> {
        self.1.read()
    }

    fn create(&mut self, task: &str, fields: &Fields) -> baba_mirror::Result<Item> {
        assert!(!self.0.root.join(".project/tasks.lock").exists());
        self.0.edit(|draft| draft.note(task, "meanwhile"));
        let item = self.1.create(task, fields)?;
        match item.key.as_str() {
            "0" => Ok(item),
            _ => Err(MirrorError::new(Severity::Failed, "no answer", "")),
        }
    }

    fn update(&mut self, item: &Item, changed: &Fields, marks: &Marks) -> baba_mirror::Result<()> {
        self.1.update(item, changed, marks)
    }
}

#[test]
fn a_run_that_is_cut_short_loses_no_write_and_makes_no_duplicate() {
    let team = Team::new(Role::Copy);
    ["One", "Two", "Three"].iter().for_each(|description| drop(team.add(description, false)));
    assert_eq!(team.run(&mut Unlucky(&team, team.adapter()), true, false).errors.len(), 1);
    assert_eq!(team.sync(), [Action::Link, Action::Create]);
    assert_eq!(team.rows.load().unwrap().len(), 3);
    assert_eq!(team.task(0).notes, "meanwhile");
}
