//! A Markdown checklist as the source.

use baba_repo::text::{Encoding, Text};

use super::{Synced, secret};

fn with_list(content: impl AsRef<[u8]>) -> Synced {
    let project = Synced::with(&[("matryoshka.toml", "[board]\nchecklist = './TODO.md'\n")]);
    project.write("TODO.md", content);
    project
}

#[test]
fn only_a_tag_and_a_tick_change_however_the_file_is_saved() {
    let list = "---\ntags:\n- [ ] no\n---\n# Plano\n\n- [ ] Relatório **novo**,\n  em `PDF`  \n\t* [ ] Nested\n\
                - [X] Done\n- [-] Dropped\n- Plain\n- [ ]\n\n```\n- [ ] code\n```\n\n<!--\n- [ ] hidden\n-->\n\n\
                1. [ ] Nested";
    for (encoding, has_bom, newline) in [
        (Encoding::Utf8, false, "\n"),
        (Encoding::Utf8, true, "\r\n"),
        (Encoding::Utf8, false, "\r"),
        (Encoding::Utf16Le, true, "\r\n"),
        (Encoding::Windows1252, false, "\r\n"),
    ] {
        let saved = |text: &str| {
            Text { encoding, has_bom, ..Text::default() }.encode(&text.replace('\n', newline))
        };
        let project = with_list(saved(list));
        assert_eq!(project.settle(0), ["add"; 3]);
        let titles = ["Relatório **novo**, em `PDF`", "Nested", "Nested"];
        assert_eq!(project.each("description"), titles);
        let ids = project.each("id");
        project.complete(&ids[1]);
        assert_eq!(project.settle(0), ["update"]);
        let tag = |at: usize| format!("<!-- baba v1 {} -->", ids[at]);
        let expected = format!("{list} {}", tag(2))
            .replace("`PDF`", &format!("`PDF` {}", tag(0)))
            .replace("* [ ] Nested", &format!("* [x] Nested {}", tag(1)));
        assert_eq!(project.contents()["TODO.md"], saved(&expected));
    }
}

#[test]
fn a_tick_completes_a_task_only_with_evidence_and_does_not_spoil_it() {
    let project = with_list("- [ ] Cache prices\n");
    project.settle(0);
    project.edit("TODO.md", "Cache prices", "Cache all prices");
    assert_eq!(project.settle(0), ["reword"]);
    project.edit("TODO.md", "[ ]", "[x]");
    assert_eq!(project.settle(1), ["note"]);
    assert_eq!(project.each("status"), ["planned"]);

    let id = &project.each("id")[0];
    project.board(&["update", id, "--gate", "exit 0"]);
    project.board(&["verify", id]);
    project.edit("TODO.md", "- [x]", "# Done\n\n- [x]");
    assert_eq!(project.settle(0), ["complete"]);
    assert_eq!(project.each("status"), ["completed"]);
}

#[test]
fn a_claimed_completion_a_copied_line_and_a_removed_one_are_conflicts() {
    let project = with_list("- [ ] One\n- [ ] Two\n- [ ] Three\n");
    project.settle(0);
    let list = project.read("TODO.md");
    let lines: Vec<_> = list.lines().collect();
    let list = [lines[0], lines[1], lines[1]].join("\n");
    project.write("TODO.md", &list);
    project.edit(".project/tasks.json", "planned", "completed");
    project.complete(&project.each("id")[1]);
    assert_eq!(project.settle(1), ["note"; 3]);
    assert_eq!(project.read("TODO.md"), list);
    for (notes, field) in project.each("notes").iter().zip(["state", "duplicate", "item"]) {
        assert!(notes.contains(&format!("disagrees on {field}")), "{notes}");
    }
}

#[test]
fn a_new_line_with_an_archived_task_s_words_is_a_new_task() {
    let project = with_list("- [ ] Release\n");
    project.settle(0);
    project.complete(&project.each("id")[0]);
    project.settle(0);
    project.board(&["archive"]);
    project.write("TODO.md", "- [ ] Release\n");
    assert_eq!(project.settle(0), ["add"]);
    assert!(project.read("TODO.md").starts_with("- [ ] Release <!--"));
}

#[test]
fn a_line_s_secret_stays_off_the_board_and_another_branch_s_line_is_left() {
    let project = with_list(format!("- [ ] Revoke {}\n- [ ] B <!-- baba v1 T-b -->\n", secret()));
    assert_eq!(project.settle(0), ["add"]);
    assert!(!project.read(".project/tasks.json").contains(&secret()));
}

#[test]
fn an_unusable_file_is_named_and_left() {
    for (content, cause) in [
        ("- [ ] A\n<<<<<<< HEAD\n", "TODO.md:2: a merge conflict"),
        ("- [ ] A <!-- baba v2 T-a -->\n", "TODO.md:1: its `baba` tag"),
        ("\0\0\0", "TODO.md is not valid text"),
    ] {
        let project = with_list(content);
        let before = project.contents();
        let stderr = project.sync(&["--apply"]).exits(2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
        assert_eq!(project.contents(), before);
    }
    let stderr = with_list("").sync(&["--checklist", "PLAN.md"]).exits(2).stderr;
    assert!(stderr.contains("PLAN.md does not exist"), "{stderr}");
}

fn listed(text: &str) -> Synced {
    Synced { args: vec!["--checklist=TODO.md".into()], ..Synced::with(&[("TODO.md", text)]) }
}

#[test]
fn obsidians_syntax_a_quoted_tag_and_a_half_typed_item_are_understood() {
    let synced = listed(
        "- [ ] Oil ^b1\n- [ ] Show `<!-- baba v1 ID -->`\n- [ ] Paint\n  -\n\n%%\n- [ ] Hidden\n%%\n",
    );
    synced.settle(0);
    assert_eq!(synced.each("description"), ["Oil", "Show `<!-- baba v1 ID -->`", "Paint"]);
    assert!(synced.read("TODO.md").contains("--> ^b1\n"));
}

#[test]
fn a_line_that_lost_its_tag_finds_its_task_and_a_stray_tag_is_reported() {
    let synced = listed("- [ ] Oil\n");
    synced.settle(0);
    let tagged = synced.read("TODO.md");
    synced.baba(&["fix", "--undo"]).exits(0);
    synced.sync(&["--apply"]).exits(0);
    assert_eq!((synced.tasks().len(), synced.read("TODO.md")), (1, tagged.clone()));
    assert!(listed(&tagged).sync(&[]).stdout.contains("Pull it first"));
}

#[test]
fn the_same_words_under_another_heading_are_another_task() {
    let ids = ["API", "Web"].map(|heading| {
        let synced = listed(&format!("## {heading}\n\n- [ ] Write tests\n"));
        synced.settle(0);
        synced.each("id")
    });
    assert_ne!(ids[0], ids[1]);
}
