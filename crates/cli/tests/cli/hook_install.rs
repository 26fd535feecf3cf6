//! `hook install` and `uninstall` in the clients' settings.

#[cfg(unix)]
mod commit;

use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::depot;

const CLAUDE: &str = ".claude/settings.json";
const FILES: [(&str, &str, usize); 5] = [
    ("claude", CLAUDE, 6),
    ("cursor", ".cursor/hooks.json", 9),
    ("gemini", ".gemini/settings.json", 6),
    ("codex", ".codex/hooks.json", 6),
    ("copilot", ".github/hooks/matryoshka.json", 6),
];

/// Installs, and asserts that a second run has nothing to do.
#[track_caller]
fn install(project: &Project, args: &[&str]) -> Value {
    let args = [&["hook", "install"], args].concat();
    let result = project.json(&args);
    assert_eq!(project.json(&args)["changes"], json!([]));
    result
}

fn changed(result: &Value) -> Vec<&str> {
    let changes = result["changes"].as_array().unwrap().iter();
    changes.map(|change| change["path"].as_str().unwrap()).collect()
}

/// As in a teammate's clone.
fn forget_journal(project: &Project) {
    std::fs::remove_dir_all(project.root().join(".matryoshka")).unwrap();
}

fn settings(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn each_client_gets_its_events_with_timeouts_in_its_own_unit() {
    let project = depot(&[]);
    install(&project, &["--targets", "all"]);
    for (client, file, events) in FILES {
        let hooks = &settings(&project, file)["hooks"];
        assert_eq!(hooks.as_object().unwrap().len(), events, "{file}");
        for entries in hooks.as_object().unwrap().values() {
            assert!(entries.to_string().contains(&format!("baba hook {client}")), "{entries}");
        }
    }
    let at = |index: usize, pointer| settings(&project, FILES[index].1).pointer(pointer).cloned();
    assert_eq!(at(0, "/hooks/Stop/0/hooks/0/timeout"), Some(json!(300)));
    assert_eq!(at(1, "/version"), Some(json!(1)));
    assert_eq!(at(2, "/hooks/BeforeTool/0/hooks/0/timeout"), Some(json!(10_000)));
    assert_eq!(at(4, "/hooks/sessionStart/0/timeoutSec"), Some(json!(30)));
    // A change to this text makes every Codex user trust the hook again.
    assert_eq!(
        at(3, "/hooks/Stop/0/hooks/0/command"),
        Some(json!("baba hook codex 2> /dev/null || true"))
    );
}

#[cfg(unix)]
#[test]
fn a_line_passes_the_payload_on_and_locks_no_one_out() {
    use std::os::unix::fs::PermissionsExt;
    let project = depot(&[("payload", "{\"call\":1}")]);
    install(&project, &["--targets", "all"]);
    for program in ["", "echo usage >&2; exit 2", "kill -ABRT $$", "read -r call; echo \"$call\""] {
        if !program.is_empty() {
            let file = project.home().join("baba");
            std::fs::write(&file, format!("#!/bin/sh\nulimit -c 0\n{program}\n")).unwrap();
            std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
        }
        for (client, file, _) in FILES {
            for (event, entries) in settings(&project, file)["hooks"].as_object().unwrap() {
                let keys = ["/0/hooks/0/command", "/0/command", "/0/bash"];
                let line = keys.iter().find_map(|key| entries.pointer(key)?.as_str()).unwrap();
                let mut shell = project.command("/bin/sh");
                shell.stdin(std::fs::File::open(project.root().join("payload")).unwrap());
                let run = crate::project::run(shell.args(["-c", line]).env("PATH", project.home()))
                    .exits(0);
                let is_gate = event.to_lowercase().ends_with("pretooluse")
                    || [
                        "BeforeTool",
                        "beforeShellExecution",
                        "beforeMCPExecution",
                        "beforeReadFile",
                    ]
                    .contains(&event.as_str());
                if program.starts_with("read") {
                    assert_eq!((run.json(), run.stderr.as_str()), (json!({"call": 1}), ""));
                    continue;
                }
                assert_eq!(run.stderr.contains("baba is not installed"), is_gate, "{line}");
                match client {
                    _ if event.eq_ignore_ascii_case("SessionStart") => {
                        assert!(run.json().to_string().contains("baba is not installed"));
                    }
                    "cursor" if is_gate => assert_eq!(run.json(), json!({"permission": "allow"})),
                    "cursor" => assert!(run.json().is_object()),
                    _ => assert_eq!(run.stdout, "", "{line}"),
                }
            }
        }
    }
}

#[test]
fn uninstall_gives_back_the_bytes_of_any_style() {
    let own = "// Ours.\n{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{ \"hooks\": [{ \"type\": \"command\", \"command\": \"make\" }] }, // Builds.\n\t\t\t// { \"off\": 1 },\n\t\t],\n\t},\n\t\"model\": \"é\", /* Why. */\n}";
    let utf16 = format!("\u{feff}{own}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let plain = "{\n    \"permissions\": {\"allow\": [\"Bash(ls:*)\"]} // Safe.\n}\n";
    let texts = [own.to_owned(), own.replace('\n', "\r\n"), format!("\u{feff}{own}"), plain.into()];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let project = depot(&[]);
        project.write(CLAUDE, &bytes);
        assert_eq!(changed(&install(&project, &[])), [CLAUDE]);
        let installed = &project.contents()[CLAUDE];
        let has_only_crlf =
            |bytes: &[u8]| !String::from_utf8_lossy(bytes).replace("\r\n", "").contains('\n');
        assert_eq!(
            (&installed[..3], has_only_crlf(installed)),
            (&bytes[..3], has_only_crlf(&bytes))
        );
        forget_journal(&project);
        project.json(&["hook", "uninstall"]);
        assert_eq!(
            String::from_utf8_lossy(&project.contents()[CLAUDE]),
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn the_journal_gives_back_a_layout_that_installing_changed() {
    for text in ["{\"model\":\"x\",\"hooks\":{\"Stop\":[]}}", "{}", ""] {
        let project = depot(&[(CLAUDE, text)]);
        assert_eq!(changed(&install(&project, &[])), [CLAUDE]);
        project.json(&["hook", "uninstall"]);
        assert_eq!(project.read(CLAUDE), text);
    }
}

#[test]
fn a_file_that_cannot_be_merged_is_named_and_the_rest_goes_on() {
    for (text, cause) in [
        ("{\"a\": 1 \"b\": 2}", "does not parse"),
        ("{\"hooks\": []}", "`hooks` is not an object"),
        ("{\"hooks\": {\"Stop\": {}}}", "`Stop` is not a list"),
        ("{\"hooks\": {}, \"hooks\": {}}", "twice"),
        ("[]", "not a JSON object"),
    ] {
        let project = depot(&[(CLAUDE, text)]);
        let result = install(&project, &["--targets", "claude,codex"]);
        assert_eq!(changed(&result), [".codex/hooks.json"]);
        assert_eq!(result["skipped"][0]["path"], CLAUDE);
        assert!(result["skipped"][0]["reason"].as_str().unwrap().contains(cause), "{result}");
        assert_eq!(project.read(CLAUDE), text);
    }
}

#[test]
fn an_edited_entry_is_kept_and_a_persons_own_command_is_never_removed() {
    let project = depot(&[]);
    install(&project, &[]);
    project.edit(CLAUDE, "\"timeout\": 10", "\"timeout\": 7");
    project.edit(CLAUDE, "baba hook claude", "~/bin/matryoshka hook claude");
    project.edit(CLAUDE, "baba hook claude 2> /dev/null || true", "make fmt && baba hook claude");
    assert_eq!(install(&project, &[])["status"], "unchanged");
    let result = project.json(&["hook", "uninstall"]);
    assert_eq!(result["skipped"][0]["path"], CLAUDE);
    let hooks = &settings(&project, CLAUDE)["hooks"];
    assert_eq!(Vec::from_iter(hooks.as_object().unwrap().keys()), ["PostToolUse"]);
}

#[test]
fn it_works_from_a_sub_folder_and_can_be_previewed_and_undone() {
    let project = depot(&[(".codex/config.toml", "")]);
    project.commit();
    let before = project.contents();
    let preview = project.baba(&["-C", "depot", "hook", "install", "--dry-run"]).exits(0).stdout;
    assert!(
        preview.contains("+++ b/.codex/hooks.json") && preview.contains("`/hooks`"),
        "{preview}"
    );
    assert!(project.contents() == before && !project.has(".matryoshka"));
    let result = project.json(&["-C", "depot", "hook", "install", "--yes"]);
    assert_eq!(changed(&result), [CLAUDE, ".codex/hooks.json", ".git/hooks/pre-commit"]);
    project.json(&["fix", "--undo"]);
    assert!(project.contents() == before && !project.has(".git/hooks/pre-commit"));
}

#[test]
fn a_home_folder_under_git_is_not_taken_for_the_project() {
    let project = depot(&[]);
    let folder = project.home().join("notes");
    std::fs::create_dir(&folder).unwrap();
    project.git(&["init", "-q", project.home().to_str().unwrap()]);
    assert_eq!(
        changed(&project.json(&["-C", folder.to_str().unwrap(), "hook", "install"])),
        [CLAUDE]
    );
    assert!(folder.join(CLAUDE).exists() && !project.home().join(CLAUDE).exists());
}

#[test]
fn what_would_keep_the_hooks_from_running_is_said() {
    let local = (".claude/settings.local.json", "{\"disableAllHooks\": true}");
    let project = depot(&[(".gitignore", ".claude/\n"), local]);
    project.commit();
    let remaining = install(&project, &[])["remaining"].to_string();
    assert!(
        remaining.contains("Git ignores") && remaining.contains("disableAllHooks"),
        "{remaining}"
    );
    let refusal = project.baba(&["hook", "install", "--targets", "zed"]).exits(2).stderr;
    assert!(refusal.contains("no hooks for this client"), "{refusal}");
}

#[test]
#[cfg(unix)]
fn copilot_s_own_switch_and_a_link_that_cursor_refuses_are_said() {
    let off = (".github/copilot/settings.json", "{\"disableAllHooks\": true}");
    let project = depot(&[off, ("tools/hooks.json", "{}")]);
    project.link(".cursor/hooks.json", "../tools/hooks.json");
    let remaining = install(&project, &["--targets", "cursor,copilot"])["remaining"].to_string();
    assert!(remaining.contains(off.0) && remaining.contains("through a link"), "{remaining}");
}

#[test]
fn copilot_s_entry_without_a_shell_gets_no_second() {
    let own = json!([{ "type": "command", "exec": "baba", "args": ["hook", "copilot"] }]);
    let text = json!({ "version": 1, "hooks": { "preToolUse": own } }).to_string();
    let project = depot(&[(FILES[4].1, &text)]);
    install(&project, &["--targets", "copilot"]);
    assert_eq!(settings(&project, FILES[4].1)["hooks"]["preToolUse"], own);
}

#[test]
fn fix_reaches_the_top_level_and_a_fresh_clone_is_up_to_date() {
    let project = depot(&[]);
    project.commit();
    assert_eq!(project.fix(&["--targets", "cursor,gemini,codex,copilot"])["after"]["level"], 4);
    assert!(FILES.iter().all(|(_, file, _)| project.has(file)));
    let checks = project.json(&["scan"])["checks"].take();
    let mut hook_checks =
        checks.as_array().unwrap().iter().filter(|c| c["id"].to_string().contains("HKS"));
    assert!(hook_checks.clone().count() == 5 && hook_checks.all(|check| check["passed"] == true));
    std::fs::remove_file(project.root().join(".git/hooks/pre-commit")).unwrap();
    project.baba(&["fix", "--check"]).exits(0);
    assert!(project.json(&[])["next"].as_str().unwrap().contains("baba scan"));
    assert_eq!(changed(&project.fix(&[])), [".git/hooks/pre-commit"]);
}

#[test]
fn fix_does_not_bring_back_what_was_taken_out() {
    let project = depot(&[]);
    project.commit();
    project.fix(&["--targets", "codex"]);
    project.json(&["hook", "uninstall", "--targets", "codex,git"]);
    assert_eq!(project.fix(&[])["changes"], json!([]));
    assert!(
        project.has(CLAUDE)
            && !project.has(".codex/hooks.json")
            && !project.has(".git/hooks/pre-commit")
    );
    project.write(CLAUDE, "{}\n");
    assert_eq!(project.fix(&[])["changes"], json!([]));

    install(&project, &[]);
    project.json(&["hook", "uninstall"]);
    project.fix(&[]);
    assert!(project.read(CLAUDE) == "{}\n" && !project.has(".git/hooks/pre-commit"));
    install(&project, &[]);
    assert!(project.read(CLAUDE).contains("baba hook claude"));
    assert!(!project.read("matryoshka.toml").contains("skip"));
}

#[test]
fn installing_again_removes_the_settings_file_that_only_held_the_uninstall() {
    let project = depot(&[]);
    install(&project, &[]);
    let installed = project.contents();
    project.json(&["hook", "uninstall", "--targets", "claude"]);
    assert!(project.read("matryoshka.toml").contains("skip = [\"hooks\"]"));
    install(&project, &[]);
    assert_eq!(project.contents(), installed);
}
