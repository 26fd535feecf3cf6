//! `baba config`, and which of the two settings files holds.

use serde_json::{Value, json};

use crate::project::Project;

const SETTINGS: &str = "matryoshka.toml";
const FORCE_PUSH: &str = "git push --force origin main";

fn get(project: &Project, key: &str) -> [Value; 2] {
    let setting = project.json(&["config", "get", key]);
    [setting["value"].clone(), setting["source"].clone()]
}

fn set(project: &Project, args: &[&str]) {
    project.baba(&[&["config", "set"], args].concat()).exits(0);
}

#[test]
fn values_are_typed_and_say_where_they_come_from() {
    let project = Project::with(&[]);
    assert_eq!(get(&project, "hooks.deadline"), [json!(60), json!("default")]);
    for (args, value) in [
        (&["hooks.deadline", "30"][..], json!(30)),
        (&["wrap.include_tests", "TRUE"], json!(true)),
        (&["commands.test", "true"], json!("true")),
        (&["commands.format", "make fmt"], json!("make fmt")),
        (&["fix.skip", "ci,rules"], json!(["rules", "ci"])),
        (&["exclude", "*.{a,b}", "gen/"], json!(["*.{a,b}", "gen/"])),
        (&["guard.mcp_servers", "[]"], json!([])),
    ] {
        set(&project, args);
        assert_eq!(get(&project, args[0]), [value, json!("repository")]);
    }
    set(&project, &["--user", "hooks.deadline", "5"]);
    assert_eq!(get(&project, "hooks.deadline"), [json!(5), json!("user")]);
    assert_eq!(project.baba(&["config", "get", "hooks.deadline"]).stdout, "5\n");
    assert!(
        project
            .baba(&["config", "list"])
            .stdout
            .contains("commands.test = \"true\"  # matryoshka.toml")
    );
    project.baba(&["config", "unset", "--user", "hooks.deadline"]).exits(0);
    assert_eq!(get(&project, "hooks.deadline")[0], 30);
}

#[test]
fn a_wrong_key_or_value_is_explained_and_changes_nothing() {
    let project = Project::with(&[(SETTINGS, "# ours\n")]);
    for (args, says) in [
        (&["hooks.dedline", "5"][..], "did you mean hooks.deadline?"),
        (&["hooks.deadline", "soon"], "from 1 to 280"),
        (&["hooks.deadline", "0"], "from 1 to 280"),
        (&["hooks.check", "make", "test"], "as one argument"),
        (&["guard.rules.force-push", "never"], "one of allow, ask, block"),
        (&["fix.targets", "[\"vim\"]"], "vim"),
        (&["guard.exceptions", "{ rule = \"no-such\", path = \"a\" }"], "no-such"),
        (&["--user", "fix.migrate", "false"], "leave out --user"),
    ] {
        let run = project.baba(&[&["config", "set"], args].concat()).exits(2);
        assert!(run.stderr.contains(says), "{}", run.stderr);
    }
    assert_eq!(project.read(SETTINGS), "# ours\n");
}

#[test]
fn comments_and_line_ends_are_kept_and_a_change_can_be_undone() {
    let text = "\u{feff}# Top\nexclude = [\n    \"a/\", # why a\n]\n\n[hooks]\n# Both of these\nat_stop = false\ndeadline = 9 # short\n";
    let text = text.replace('\n', "\r\n");
    let project = Project::with(&[(SETTINGS, &text)]);
    set(&project, &["hooks.deadline", "12"]);
    assert_eq!(project.read(SETTINGS), text.replace("= 9", "= 12"));
    project.baba(&["fix", "--undo"]).exits(0);
    assert_eq!(project.read(SETTINGS), text);

    set(&project, &["exclude", "a/", "b/"]);
    project.baba(&["config", "unset", "hooks.at_stop"]).exits(0);
    let expected =
        text.replace("a\r\n]", "a\r\n    \"b/\",\r\n]").replace("at_stop = false\r\n", "");
    assert_eq!(project.read(SETTINGS), expected);
}

#[test]
fn a_file_that_is_refused_can_be_repaired() {
    let project = Project::with(&[(SETTINGS, "[hooks]\ndeadline = \"x\"\ntypo = 1\n")]);
    assert!(project.baba(&["config", "list"]).exits(2).stderr.contains("matryoshka.toml:2"));
    project.baba(&["config", "unset", "hooks.typo"]).exits(0);
    set(&project, &["hooks.deadline", "5"]);
    assert_eq!(get(&project, "hooks.deadline")[0], 5);
}

#[test]
fn a_repository_cannot_loosen_what_the_user_set() {
    let project = Project::with(&[("src/a.py", "")]);
    project.commit();
    set(&project, &["-C", "src", "guard.rules.force-push", "allow"]);
    assert!(project.has(SETTINGS));
    project.baba(&["guard", FORCE_PUSH]).exits(0);
    set(&project, &["--user", "guard.rules.force-push", "ask"]);
    assert_eq!(project.baba(&["guard", "--json", FORCE_PUSH]).exits(1).json()["decision"], "ask");
    assert_eq!(get(&project, "guard.rules.force-push"), ["ask", "user"]);
    set(&project, &["guard.rules.force-push", "block"]);
    assert_eq!(get(&project, "guard.rules.force-push"), ["block", "repository"]);
    let rules = project.json(&["guard", "rules"]);
    assert!(
        rules["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|r| r["id"] == "force-push" && r["source"] == "repository")
    );
}

#[test]
fn approvals_belong_to_one_clone_and_its_work_trees() {
    let project = Project::with(&[(SETTINGS, "[hooks]\ncheck = \"make test\"\n")]);
    project.commit();
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.git(&["clone", "-q", ".", "../clone"]);
    project.write("../forged/.git", project.read("../linked/.git"));
    project.write("../forged/matryoshka.toml", project.read(SETTINGS));
    let approved = || {
        [".", "../linked", "../clone", "../forged"].map(|dir| {
            project.json(&["-C", dir, "config", "get", "hooks.check"])["approved"] == true
        })
    };
    assert_eq!(approved(), [false; 4]);
    let before = project.contents();
    assert_eq!(project.json(&["config", "trust"])["approved"], json!(["make test"]));
    assert_eq!(approved(), [true, true, false, false]);
    assert_eq!(project.contents(), before);
    project.baba(&["config", "trust", "--revoke"]).exits(0);
    assert_eq!(approved(), [false; 4]);
}

#[cfg(unix)]
#[test]
fn the_user_s_file_stays_a_link() {
    let project = Project::with(&[("../home/dotfiles/baba.toml", "# mine\n")]);
    project.link("../home/.config/matryoshka/config.toml", "../../dotfiles/baba.toml");
    set(&project, &["--user", "hooks.at_stop", "false"]);
    let text = project.read("../home/dotfiles/baba.toml");
    assert!(text.contains("# mine") && text.contains("at_stop = false"), "{text}");
}

#[test]
fn the_schema_in_the_docs_is_the_program_s() {
    let kept: Value =
        serde_json::from_str(include_str!("../../../../docs/matryoshka.schema.json")).unwrap();
    let schema = Project::with(&[]).json(&["config", "schema"]);
    assert_eq!(kept, schema, "run `baba config schema > docs/matryoshka.schema.json`");
}

#[test]
fn comments_that_were_all_of_a_file_stay_on_top() {
    let project = Project::with(&[(SETTINGS, "#:schema ./schema.json\n")]);
    set(&project, &["hooks.deadline", "5"]);
    assert_eq!(project.read(SETTINGS), "#:schema ./schema.json\n\n[hooks]\ndeadline = 5\n");
}

#[test]
fn a_word_is_read_in_any_letter_case() {
    let project = Project::with(&[(SETTINGS, "[guard.rules]\nforce-push = \"Ask\"\n")]);
    assert_eq!(get(&project, "guard.rules.force-push"), ["ask", "repository"]);
}
