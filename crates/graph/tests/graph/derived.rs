//! What is kept of the whole tree is used again, and never outlives a change to any file.

use std::fs;
use std::time::{Duration, SystemTime};

use baba_graph::query::{CypherOptions, Page, cypher, map};
use baba_graph::{Graph, Options};
use baba_repo::{Snapshot, WalkOptions};
use camino::{Utf8Path, Utf8PathBuf};

const PAGE: &str = "import { f } from '@/f'\nexport function show() { f() }\n";
const API: &str =
    "from flask import Flask\napp = Flask(__name__)\n@app.get('/a')\ndef a():\n    pass\n";

struct Checkout {
    _scratch: tempfile::TempDir,
    root: Utf8PathBuf,
    cache: Utf8PathBuf,
}

fn alias_to(folder: &str) -> String {
    format!(r#"{{"compilerOptions": {{"paths": {{"@/*": ["./{folder}/*"]}}}}}}"#)
}

fn answers(graph: &Graph<'_>) -> Vec<String> {
    let page = Page::ALL;
    let options = CypherOptions { guesses: true, time: Duration::from_secs(60), page };
    let ask = |text| cypher(graph, text, options).unwrap().to_string();
    vec![
        map(graph, 200).to_string(),
        ask("MATCH (a:Function) OPTIONAL MATCH (a)-[:CALLS]->(b) RETURN a.name, b.file"),
        ask("MATCH (b:Function) OPTIONAL MATCH (b)<-[:CALLS]-(a) RETURN b.file, a.name"),
        ask("MATCH (b:File) OPTIONAL MATCH (b)<-[:IMPORTS]-(a) RETURN b.file, a.file"),
        format!("{:?}", graph.routes()),
    ]
}

impl Checkout {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let (root, cache) = (folder.join("tree"), folder.join("cache"));
        let checkout = Self { _scratch: scratch, root, cache };
        // So many that a query stops asking for each.
        let many: String = (0..200).map(|n| format!("def f{n}(): f{}()\n", n / 2)).collect();
        for (file, text) in [
            ("a_many.py", many.as_str()),
            ("api.py", API),
            ("requirements.txt", "flask\n"),
            ("page.ts", PAGE),
            ("one/f.ts", "export function f() {}\n"),
            ("two/f.ts", "export function f() {}\n"),
            ("tsconfig.json", &alias_to("one")),
        ] {
            checkout.write(file, text);
        }
        checkout
    }

    /// With an old time, as an archive or a sync tool may leave it.
    fn write(&self, file: &str, text: &str) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
        fs::File::options().write(true).open(path).unwrap().set_modified(old).unwrap();
    }

    /// They are those of a graph that keeps nothing.
    #[track_caller]
    fn checked_answers(&self) -> Vec<String> {
        let snapshot = Snapshot::walk(&self.root, &WalkOptions::default()).unwrap();
        let options = Options { cache: Some(&self.cache), ..Options::default() };
        let kept = answers(&Graph::open(&snapshot, options));
        assert_eq!(kept, answers(&Graph::open(&snapshot, Options::default())));
        kept
    }

    /// Nothing is kept of a tree that was written this very moment.
    #[track_caller]
    fn settled_answers(&self) -> Vec<String> {
        std::thread::sleep(Duration::from_millis(50));
        self.checked_answers()
    }

    fn kept(&self) -> Vec<(Utf8PathBuf, SystemTime)> {
        let all = self.cache.join("graph").read_dir_utf8().unwrap().map(Result::unwrap);
        let mut kept: Vec<_> = all
            .filter(|entry| !matches!(entry.path().extension(), Some("index" | "lock")))
            .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap()))
            .collect();
        kept.sort();
        kept
    }
}

#[test]
fn an_unchanged_tree_is_worked_out_once() {
    let checkout = Checkout::new();
    checkout.settled_answers();
    let kept = checkout.kept();
    assert_eq!(kept.len(), 4, "{kept:?}");
    checkout.settled_answers();
    assert_eq!(checkout.kept(), kept);
}

#[test]
fn a_change_to_any_kind_of_file_is_seen() {
    let checkout = Checkout::new();
    let mut before = checkout.settled_answers();
    for (file, text) in [
        ("tsconfig.json", alias_to("two").as_str()),
        ("api.py", &API.replace("/a", "/b")),
        (".gitignore", "two/\n"),
        ("tsconfig.json", &alias_to("one")),
        ("one/f.ts", "export function g() {}\n"),
    ] {
        checkout.write(file, text);
        checkout.checked_answers();
        let after = checkout.settled_answers();
        assert_ne!(after, before, "{file}");
        before = after;
    }
}

#[test]
fn damage_changes_no_answer() {
    let checkout = Checkout::new();
    let before = checkout.settled_answers();
    let flip: fn(&mut Vec<u8>) = |bytes| bytes[2] ^= 1;
    for damage in [flip, |bytes| bytes.truncate(bytes.len() / 2), Vec::clear] {
        for (file, _) in checkout.kept() {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(checkout.checked_answers(), before);
    }
}
