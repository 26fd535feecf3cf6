//! Repositories that are not a plain clone, and a disk that is full.

use super::{MAKE, board, command, drive, fates, files, text};
use crate::project::{Project, run};
use crate::run::has;

#[test]
fn a_gate_sees_a_submodule_and_its_evidence_holds_after_the_merge() {
    let (project, library) = (board(&[]), Project::with(&[("shared.txt", "x\n")]));
    library.commit();
    let add = ["-c", "protocol.file.allow=always", "submodule", "add"];
    project.git(&[&add[..], &[library.root().to_str().unwrap(), "lib"]].concat());
    project.commit();
    project.add_task(&["Make a", "--id", "a", "--gate", "test -f a && test -f lib/shared.txt"]);

    let summary = drive(&project, MAKE, &[], "done");
    assert_eq!(fates(&summary), "a:candidate");
    assert_eq!(files(&project, &summary), ".gitmodules README.md a lib");
    project.git(&["merge", "-q", text(&summary["branch"])]);
    project.board(&["complete", "a"]).exits(0);
}

#[test]
fn a_branch_in_the_way_is_named_before_anything_begins() {
    let project = board(&["a"]);
    project.git(&["branch", "agent"]);
    has(run(&mut command(&project, MAKE, &[])).exits(2).stderr, "git branch -m agent agent-work");
    project.git(&["branch", "-m", "agent", "agent-work"]);
    assert_eq!(fates(&drive(&project, MAKE, &[], "done")), "a:candidate");
}

#[test]
fn a_start_with_no_room_leaves_nothing_for_git_to_see() {
    let project = board(&["a"]);
    project.commit();
    has(project.without_room(&["loop", "--agent", MAKE]).exits(2).stderr, ".agent");
    assert_eq!(fates(&drive(&project, MAKE, &[], "done")), "a:candidate");
    assert_eq!(project.git(&["status", "--porcelain", "--", ".agent"]), "");
}
