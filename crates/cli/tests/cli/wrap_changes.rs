//! `wrap --staged` and `wrap --since`.

use crate::project::Project;
use crate::samples::QUERY;

const TEST: &str =
    "from depot import find\n\n\ndef test_find():\n    assert find(None, 'a') == 1\n";

fn other_query() -> String {
    QUERY.replace("crates", "boxes")
}

#[test]
fn staged_judges_the_index_even_before_the_first_commit() {
    let project = Project::with(&[("staged.py", QUERY), ("unstaged.py", "")]);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.write("staged.py", "");
    project.write("unstaged.py", QUERY);
    assert_eq!(project.wrap(&["--staged"]), ["staged.py:2 sql"]);
}

#[test]
fn only_what_the_change_brings_is_reported() {
    let project = Project::with(&[
        ("a.py", QUERY),
        ("old.py", QUERY),
        ("same.py", QUERY),
        (".gitignore", "ignored.py\n"),
    ]);
    project.commit();
    project.write("a.py", other_query() + QUERY);
    project.git(&["mv", "old.py", "renamed.py"]);
    project.write("new file.py", other_query());
    project.write("ignored.py", other_query());
    assert_eq!(project.wrap(&["--since", "HEAD"]), ["a.py:2 sql", "new file.py:2 sql"]);
    assert_eq!(project.wrap(&["--since", "HEAD", "a.py"]), ["a.py:2 sql"]);
    assert!(project.wrap(&["--staged"]).is_empty());
}

#[test]
fn a_copy_of_an_accepted_finding_is_still_new() {
    let project = Project::with(&[("a.py", QUERY)]);
    project.baba(&["wrap", "--write-baseline"]).exits(0);
    project.commit();
    project.write("a.py", QUERY.repeat(2));
    assert_eq!(project.wrap(&["--since", "HEAD"]), ["a.py:4 sql"]);
}

#[test]
fn a_weakened_test_is_reported_without_include_tests() {
    let project =
        Project::with(&[("depot.py", "def find(a, b):\n    return 1\n"), ("test_a.py", TEST)]);
    project.commit();
    project.edit("test_a.py", "def test", "@pytest.mark.skip\ndef test");
    assert!(project.wrap(&["--since", "HEAD"])[0].ends_with("tampering"));
    project.git(&["rm", "-qf", "test_a.py"]);
    assert!(project.wrap(&["--staged"])[0].ends_with("tampering"));
    project.git(&["rm", "-q", "depot.py"]);
    assert!(project.wrap(&["--staged"]).is_empty());
}

#[test]
fn tests_that_the_other_branch_added_were_not_deleted_here() {
    let project = Project::with(&[("depot.py", "def find(a, b):\n    return 1\n")]);
    project.commit();
    project.git(&["branch", "feature"]);
    project.write("test_a.py", TEST);
    project.commit();
    project.git(&["switch", "-q", "feature"]);
    assert!(project.wrap(&["--since", "main"]).is_empty());
}

#[test]
fn the_repositorys_git_helpers_are_never_run() {
    let project =
        Project::with(&[("a.py", "x = 1\n"), (".gitattributes", "*.py filter=mark diff=mark\n")]);
    project.commit();
    for key in ["filter.mark.clean", "diff.mark.textconv", "diff.external", "core.fsmonitor"] {
        project.git(&["config", key, "touch ran; cat"]);
    }
    project.git(&["config", "filter.mark.required", "true"]);
    // An index no newer than its files makes git compare their content.
    let index =
        std::fs::File::options().write(true).open(project.root().join(".git/index")).unwrap();
    index.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    project.write("b.py", QUERY);
    assert_eq!(project.wrap(&["--since", "HEAD"]), ["b.py:2 sql"]);
    assert!(project.wrap(&["--staged"]).is_empty() && !project.has("ran"));
}

#[test]
fn a_bad_revision_or_no_repository_is_explained() {
    let project = Project::with(&[("a.py", "")]);
    assert!(project.baba(&["wrap", "--staged"]).exits(2).stderr.contains("not a git repository"));
    project.commit();
    for revision in ["--since=nowhere", "--since=--output=x"] {
        assert!(project.baba(&["wrap", revision]).exits(2).stderr.contains("is not a commit"));
    }
}

#[test]
fn a_rust_test_module_that_is_no_longer_declared_is_reported() {
    let tests = "#[test]\nfn adds() {\n    assert_eq!(super::add(), 2);\n}\n";
    let lib = "pub fn add() -> u8 {\n    2\n}\n#[cfg(test)]\nmod tests;\n";
    for (declaration, count) in [
        ("", 1),
        ("// mod tests;", 1),
        ("#[cfg(any())]\nmod tests;", 1),
        ("#[cfg(all(test, unix))]\nmod tests;", 0),
    ] {
        let project = Project::with(&[("src/lib.rs", lib), ("src/tests.rs", tests)]);
        project.commit();
        project.edit("src/lib.rs", "#[cfg(test)]\nmod tests;", declaration);
        assert_eq!(project.wrap(&["--since", "HEAD"]).len(), count, "{declaration}");
    }
}

#[test]
fn named_files_are_taken_from_the_change_or_listed_as_skipped() {
    let project = Project::with(&[("src/keep.py", "")]);
    project.commit();
    project.write("src/a.py", QUERY);
    project.write("src/b.rb", "");
    project.git(&["add", "-A"]);
    std::fs::remove_file(project.root().join("src/a.py")).unwrap();
    let report = project.json(&["-C", "src", "wrap", "--dry-run", "--staged", "a.py", "b.rb"]);
    assert_eq!(
        [&report["findings"][0]["file"], &report["skipped"][0]["file"]],
        ["src/a.py", "src/b.rb"]
    );
}

#[test]
fn a_merge_brings_only_what_is_new_to_both_sides() {
    let query = |table| {
        format!("def f(c, x):\n    c.execute(f\"SELECT * FROM {table} WHERE a = {{x}}\")\n")
    };
    let project = Project::with(&[("test_a.py", "def test_a():\n    assert f() == 1\n")]);
    project.commit();
    project.git(&["checkout", "-qb", "other"]);
    project.write("theirs.py", query("theirs"));
    project.write("test_a.py", "");
    project.commit();
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "--no-ff", "--no-commit", "other"]);
    project.write("new.py", query("new"));
    project.git(&["add", "-A"]);
    assert_eq!(project.wrap(&["--staged"]), ["new.py:2 sql"]);
}
