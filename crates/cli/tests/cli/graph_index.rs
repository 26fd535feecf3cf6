//! `baba graph index`, `export` and `import`: the index stays current and whole.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::project::Project;

const PRICES: &str = "def total(prices):\n    return sum(prices)\n";
const CART: &str = "from prices import total\n\n\ndef due():\n    return total([3])  # preço\n";

fn project() -> Project {
    Project::with(&[("prices.py", PRICES), ("cart.py", CART), ("notes.md", "total()\n")])
}

/// `file:line` of each call of `total`.
fn callers(project: &Project) -> Vec<String> {
    let answer = project.json(&["graph", "callers", "total"]);
    let place = |row: &Value| format!("{}:{}", row["file"].as_str().unwrap(), row["line"]);
    answer["callers"].as_array().unwrap().iter().map(place).collect()
}

fn parsed(project: &Project, args: &[&str]) -> usize {
    let said = project.baba(&[&["graph"], args].concat()).exits(0).stderr;
    said.rsplit_once("this time: ").unwrap().1.trim().trim_end_matches('.').parse().unwrap()
}

fn stored(project: &Project) -> PathBuf {
    let files = fs::read_dir(project.home().join(".cache/matryoshka/graph")).unwrap();
    files
        .map(|file| file.unwrap().path())
        .find(|path| path.extension().is_some_and(|e| e == "index"))
        .unwrap()
}

#[test]
fn only_what_changed_is_parsed_and_nothing_is_written_in_the_repository() {
    let project = project();
    let before = project.contents();
    assert_eq!(
        project.json(&["graph", "index"]),
        json!({ "files": 2, "symbols": 2, "calls": 2, "skipped": [] })
    );
    assert_eq!(project.contents(), before);
    project.write("prices.py", PRICES);
    assert_eq!(parsed(&project, &["index"]), 0);
    project.edit("cart.py", "[3]", "[4]");
    assert_eq!(parsed(&project, &["index"]), 1);
    assert_eq!(parsed(&project, &["index", "--rebuild"]), 2);
}

#[test]
fn a_query_sees_new_deleted_and_ignored_files_from_any_folder() {
    let project = project();
    project.commit();
    assert_eq!(callers(&project), ["cart.py:5"]);
    project.write("web/api.py", CART);
    fs::remove_file(project.root().join("cart.py")).unwrap();
    assert_eq!(callers(&project), ["web/api.py:5"]);
    assert_eq!(project.json(&["-C", "web", "graph", "index"])["files"], 2);
    project.write(".babaignore", "web/\n");
    assert!(callers(&project).is_empty());
}

#[test]
fn a_damaged_or_outdated_index_is_rebuilt() {
    let project = project();
    let damages: [fn(&mut Vec<u8>); 5] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[15] ^= 1,
        |bytes| bytes[50] ^= 1,
        |bytes| bytes.iter_mut().rev().take(150).for_each(|byte| *byte = 0xFF),
    ];
    for damage in damages {
        project.json(&["graph", "index"]);
        let mut bytes = fs::read(stored(&project)).unwrap();
        damage(&mut bytes);
        fs::write(stored(&project), bytes).unwrap();
        assert_eq!(callers(&project), ["cart.py:5"]);
    }
}

#[test]
fn processes_at_once_all_get_the_right_answer() {
    let project = project();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let project = &project;
            scope.spawn(move || {
                let file = format!("user_{number}.py");
                project.write(&file, CART);
                assert!(callers(project).contains(&format!("{file}:5")));
            });
        }
    });
    assert_eq!(callers(&project).len(), 9);
}

#[test]
fn without_a_usable_cache_it_still_answers() {
    let project = project();
    project.write("../home/.cache", "a file");
    assert_eq!(callers(&project), ["cart.py:5"]);
    assert!(project.baba(&["graph", "index"]).exits(0).stderr.contains("XDG_CACHE_HOME"));
}

#[test]
fn files_as_people_save_them_give_the_same_graph_and_others_are_named() {
    let project = project();
    let windows = format!("\u{feff}{}", CART.replace('\n', "\r\n"));
    project.write("cart.py", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.write("BOM.PY", &windows);
    project.write("blob.py", b"\0\x01\x02\0\0");
    project.write("deep.py", "(".repeat(100_000));
    project.write("huge.py", "x = 1\n".repeat(1 << 20));
    assert_eq!(callers(&project), ["BOM.PY:5", "cart.py:5"]);
    let skipped = project.json(&["graph", "index"])["skipped"].clone();
    let names: Vec<_> = skipped.as_array().unwrap().iter().map(|row| &row["file"]).collect();
    assert_eq!(names, ["blob.py", "deep.py", "huge.py"]);
}

#[test]
fn an_export_spares_another_checkout_the_files_that_are_the_same() {
    let (first, second) = (project(), project());
    first.json(&["graph", "export", "../shared.zst"]);
    second.json(&["graph", "export", "--output", "../shared.zst"]);
    let export = first.root().join("../shared.zst");
    assert_eq!(fs::read(&export).unwrap(), fs::read(second.root().join("../shared.zst")).unwrap());

    let third = project();
    third.write("cart.py", format!("\n{CART}"));
    assert_eq!(parsed(&third, &["import", export.to_str().unwrap()]), 1);
    assert_eq!(parsed(&third, &["index"]), 0);
    assert_eq!(callers(&third), ["cart.py:6"]);
}

#[test]
fn a_wrong_file_is_neither_imported_nor_overwritten() {
    let project = project();
    assert!(
        project.baba(&["graph", "export", "cart.py"]).exits(1).stderr.contains("name another file")
    );
    assert_eq!(project.read("cart.py"), CART);
    project.json(&["graph", "export"]);
    let whole = fs::read(project.root().join("graph.zst")).unwrap();
    project.write("cut.zst", &whole[..whole.len() - 3]);
    for file in ["cart.py", "cut.zst", "missing.zst"] {
        assert!(project.baba(&["graph", "import", file]).exits(2).stderr.contains(file));
    }
    assert_eq!(callers(&project), ["cart.py:5"]);
}

#[test]
fn an_export_of_another_release_is_passed_over() {
    let (project, text) = (project(), b"babagraph 1 0000000000000000");
    // A zstd frame with one uncompressed block.
    let header =
        [0x28, 0xB5, 0x2F, 0xFD, 0x20, text.len() as u8, (text.len() as u8) << 3 | 1, 0, 0];
    project.write("graph.zst", [&header[..], text].concat());
    let run = project.baba(&["graph", "import", "--json"]).exits(0);
    assert!(run.stderr.contains("another release"), "{run:?}");
    assert_eq!(run.json()["files"], 2);
}
