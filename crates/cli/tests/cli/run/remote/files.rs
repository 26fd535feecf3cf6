//! What travels between the worktree and the machine, and what a machine cannot make us write.

use std::sync::Mutex;

use super::cloud::{Cloud, Maker, raw};
use super::drive;
use crate::run::model::{edit, read, shell};
use crate::run::{calculator, changed, has, on_branch};

#[test]
fn every_kind_of_change_comes_back_byte_for_byte() {
    let project = calculator(&[
        (".gitattributes", "*.txt text eol=crlf\n"),
        ("folder/a", "a\n"),
        ("kept.log", "tracked\n"),
        ("old.bin", "\0\u{1}\n\0"),
    ]);
    project.write(".gitignore", "*.log\n");
    project.commit();
    let make = r#"python3 -c "open('all.bin', 'wb').write(bytes(range(256)) * 99 + b'\ncopy from x')"
        printf 'a \r\nb\r\n' > crlf.txt; printf '\0\2' >> old.bin; echo x > 'é "q".md'; : > empty
        cat kept.log; echo more >> kept.log; echo junk > new.log; chmod +x calc.py; ln -s calc.py link
        mv folder/a moved; rmdir folder; echo file > folder
        git init -q inner; echo in > inner/file; cksum all.bin crlf.txt > sums"#;
    let steps = vec![
        shell(make),
        edit("old.txt", "", "one\r\n"),
        shell("cksum all.bin crlf.txt | cmp - sums && od -An -c old.txt && cat new.log inner/file"),
    ];
    let cloud = Cloud::start(Maker::E2b);
    let (report, heard) = drive(&cloud, &project, steps, &["--check="], "done");
    assert_eq!(heard[0], "tracked\n[exit 0]");
    has(&heard[2], "o   n   e  \\r  \\n\njunk\nin\n[exit 0]");
    assert_eq!(
        changed(&report).join(","),
        "all.bin,calc.py,crlf.txt,empty,folder,folder/a,inner/file,kept.log,link,moved,old.bin,\
         old.txt,sums,é \"q\".md"
    );
    assert_eq!(on_branch(&project, &report, "old.bin"), "\0\u{1}\n\0\0\u{2}");
    project.git(&["checkout", "--quiet", report["branch"].as_str().unwrap()]);
    let all: Vec<u8> = (0..=255).cycle().take(256 * 99).chain(*b"\ncopy from x").collect();
    assert!(std::fs::read(project.root().join("all.bin")).unwrap() == all);
    assert!(project.root().join("link").is_symlink());
    has(project.git(&["ls-files", "--stage", "calc.py"]), "100755");
}

#[test]
fn too_much_is_undone_and_a_secret_file_is_not_kept() {
    let (cloud, project) = (Cloud::start(Maker::Daytona), calculator(&[]));
    let steps = vec![
        shell("truncate -s 65M large"),
        shell("echo ok > small; python3 -c \"open('.' + 'env', 'w').write('A=1')\""),
        shell("ls -A"),
    ];
    let (report, heard) = drive(&cloud, &project, steps, &["--check="], "done");
    has(&heard[0], "over 64 MiB, and were undone; list large and generated files in .gitignore");
    has(&heard[1], "not kept: .env");
    assert_eq!(heard[2], ".git\ncalc.py\nsmall\ntest_calc.py\n[exit 0]");
    assert_eq!(changed(&report), ["small"]);
}

fn creating(path: &str, mode: &str, line: &str) -> String {
    format!(
        "diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n\
         @@ -0,0 +1 @@\n+{line}\n\\ No newline at end of file\n"
    )
}

#[test]
fn a_hostile_patch_writes_nothing_outside_the_worktree_or_in_git() {
    let (cloud, project) = (Cloud::start(Maker::E2b), calculator(&[]));
    let outside = project.home().join("outside");
    std::fs::create_dir_all(&outside).unwrap();
    project.link("out", &outside);
    project.commit();
    let file = |path: &str| creating(path, "100644", "planted");
    let refused = [
        file("../../../../../../../outside/planted"),
        file(&format!("{}/planted", outside.display())),
        file("out/planted"),
        creating("fresh", "120000", outside.to_str().unwrap()) + &file("fresh/planted"),
        file(".git"),
        file(".git/hooks/pre-commit"),
        file("inner/.GIT/config"),
        file("git~1/config"),
        file("\\377/.env")
            .replace("a/\\377/.env", "\"a/\\377/.env\"")
            .replace("b/\\377/.env", "\"b/\\377/.env\""),
        "diff --git a/calc.py b/twin\ncopy from calc.py\ncopy to twin\n".into(),
        "no patch at all\n".into(),
    ];
    let count = refused.len();
    let submodule = creating("module", "160000", &format!("Subproject commit {}", "1".repeat(40)));
    let patches = Mutex::new(refused.into_iter().chain([submodule + &file("sound")]));
    cloud.meddle(move |request, answer| match request.line.contains("result") {
        true => {
            raw(200, "", format!("0 0 0\n{}", patches.lock().unwrap().next().unwrap()).as_bytes())
        }
        false => answer(),
    });
    let mut steps: Vec<_> = (0..=count).map(|number| shell(&format!("echo {number}"))).collect();
    steps.push(read("sound"));
    let (report, heard) = drive(&cloud, &project, steps, &["--check="], "done");
    heard[..count].iter().for_each(|said| has(said, "changes are refused"));
    has(heard.concat(), "is not UTF-8");
    has(&heard[count], "not kept: module");
    has(&heard[count + 1], "planted");
    assert_eq!(changed(&report), ["sound"]);
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}
