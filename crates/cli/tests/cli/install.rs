//! What goes with an installation: completions, manual pages, and a `baba` that stays on `PATH`.
#![cfg(unix)]

use crate::project::{Project, run};

const BABA: &str = env!("CARGO_BIN_EXE_baba");

#[test]
fn bash_completes_commands_flags_and_values_under_each_name() {
    let project = Project::with(&[]);
    // `complete -p` names the function, which is then called as readline calls it.
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        [[ $(complete -p "$1") =~ -F\ ([^ ]+) ]] || exit 9
        "${BASH_REMATCH[1]}" "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[*]}""#;
    let cases: [(&str, &[&str], &str); 3] = [
        (BABA, &["baba", "sca"], "scan\n"),
        (env!("CARGO_BIN_EXE_bbyg"), &["bbyg", "hook", "install", "--dry"], "--dry-run\n"),
        (env!("CARGO_BIN_EXE_matryoshka"), &["matryoshka", "wrap", "--format", "s"], "sarif\n"),
    ];
    for (program, words, offered) in cases {
        let result = run(project.command("bash").args(["-c", script, program]).args(words));
        assert_eq!(result.exits(0).stdout, offered);
    }
}

#[test]
fn each_shell_has_a_script_and_another_is_refused() {
    let project = Project::with(&[]);
    for shell in ["elvish", "fish", "powershell", "zsh"] {
        let script = project.baba(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("min-level"), "{shell}");
        assert_eq!(project.json(&["completions", shell])["script"], script);
    }
    assert!(project.baba(&["completions", "csh"]).exits(2).stderr.contains("bash"));
}

#[test]
fn each_visible_command_has_a_manual_page() {
    let project = Project::with(&[("file", "")]);
    let pages = project.json(&["man", "share/man1"])["pages"].to_string();
    assert!(pages.contains("\"baba.1\"") && !pages.contains("\"baba-agent.1\""), "{pages}");
    assert!(project.read("share/man1/baba.1").contains(r"baba\-scan(1)"));
    assert!(project.read("share/man1/baba-hook-install.1").contains(r"\-\-targets"));
    assert!(project.baba(&["man", "file/man1"]).exits(2).stderr.contains("cannot create"));
}

#[test]
fn a_program_that_is_on_path_for_one_run_says_that_hooks_will_miss_it() {
    let cases: [(&[&str], bool); 4] = [
        (&["_npx/1f/node_modules/.bin"], true),
        (&["uv/archive-v0/1f/bin"], true),
        (&["_npx/1f/node_modules/.bin", "bin"], false),
        (&["archive-vault/tools/bin"], false),
    ];
    for (folders, warns) in cases {
        let project = Project::with(&[("app.py", "")]);
        let mut path: Vec<_> = folders.iter().map(|folder| project.home().join(folder)).collect();
        for folder in &path {
            std::fs::create_dir_all(folder).unwrap();
            std::os::unix::fs::symlink(BABA, folder.join("baba")).unwrap();
        }
        path.extend(["/usr/bin".into(), "/bin".into()]);
        let path = std::env::join_paths(path).unwrap();
        for args in ["fix --yes", "hook install", "mcp wire --targets claude", "doctor --json"] {
            let result = run(project.command(BABA).args(args.split(' ')).env("PATH", &path));
            let said = format!("{}{}", result.stdout, result.stderr);
            assert_eq!(said.contains("only for this run"), warns, "{folders:?} {args}: {said}");
        }
    }
}
