//! After any sequence of edits, the stored index answers as a fresh one does.

use std::fs;
use std::time::{Duration, SystemTime};

use baba_graph::{Graph, Options};
use baba_repo::{Snapshot, WalkOptions};
use camino::Utf8Path;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each file has versions that refer to the others in different ways. Some are of equal length.
const FILES: &[(&str, &[&str])] = &[
    (
        "pkg/__init__.py",
        &["", "from pkg.a import f\n", "from pkg.b import f\n", "from .a import *\n"],
    ),
    (
        "pkg/a.py",
        &["def f(): pass\n", "def g(): pass\n", "class A:\n    def f(self): pass\n", "def f(:\n"],
    ),
    (
        "pkg/b.py",
        &["def f(): pass\n", "from pkg.a import A\nclass B(A):\n    def g(self): self.f()\n"],
    ),
    (
        "main.py",
        &["import pkg\npkg.f()\n", "from pkg import f as h\ndef run():\n    h()\n", "\0binary"],
    ),
    (
        "a.ts",
        &["export function f() {}\n", "export default function f() {}\n", "export * from './b'\n"],
    ),
    (
        "b.ts",
        &["import f from './a'\nf()\n", "import { f } from './a'\nexport function g() { f() }\n"],
    ),
    ("p/a.go", &["package p\nfunc F() {}\n", "package p\nfunc G() {}\n"]),
    ("p/b.go", &["package p\nfunc H() { F(); G() }\n", "package p\nfunc F() {}\n"]),
    ("src/lib.rs", &["mod a;\nfn run() { a::f() }\n", "fn run() { a::f() }\n"]),
    ("src/a.rs", &["pub fn f() {}\n", "pub fn g() {}\n"]),
    ("a.sh", &["f() { :; }\n", "source b.sh\nf\n"]),
    ("b.sh", &["f() { :; }\n", "g() { f; }\n"]),
    (".gitignore", &["", "pkg/b.py\n", "p/\n"]),
];

#[derive(Debug, Clone)]
enum Step {
    Write(usize, usize),
    Delete(usize),
    Rename(usize, usize),
    /// Changes one byte of the index, at this share of its length.
    Damage(f64),
    Query,
}

fn step() -> impl Strategy<Value = Step> {
    let file = || 0..FILES.len();
    prop_oneof![
        5 => (file(), 0..12_usize).prop_map(|(file, version)| Step::Write(file, version)),
        1 => file().prop_map(Step::Delete),
        1 => (file(), file()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => (0.0..1.0).prop_map(Step::Damage),
        4 => Just(Step::Query),
    ]
}

fn everything(graph: &Graph<'_>) -> Vec<String> {
    let mut lines = vec![format!("{:?} {:?}", graph.counts(), graph.skipped().collect::<Vec<_>>())];
    for file in graph.files() {
        lines.push(format!(
            "{} {:?} {:?}",
            graph.path(file),
            graph.imports(file),
            graph.calls_in(file)
        ));
        let symbols = graph.symbols_in(file);
        lines.extend(symbols.map(|(id, symbol)| {
            format!("{symbol:?} {:?} {:?}", graph.bases(id), graph.callers(id))
        }));
    }
    lines
}

/// With the same old time on every version, as an archive or a sync tool may leave it.
fn write(root: &Utf8Path, file: usize, version: usize) {
    let (path, versions) = (root.join(FILES[file].0), FILES[file].1);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, versions[version % versions.len()]).unwrap();
    let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    fs::File::options().write(true).open(path).unwrap().set_modified(old).unwrap();
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_edits_give_the_graph_of_a_rebuild(steps in prop::collection::vec(step(), 1..30)) {
        let scratch = tempfile::tempdir().unwrap();
        let scratch = Utf8Path::from_path(scratch.path()).unwrap();
        let (root, cache) = (scratch.join("tree"), scratch.join("cache"));
        (0..FILES.len()).for_each(|file| write(&root, file, 0));
        // So that some files are known by their times, and the newer ones by their content.
        std::thread::sleep(Duration::from_millis(40));
        for step in [Step::Query].into_iter().chain(steps).chain([Step::Query]) {
            match step {
                Step::Write(file, version) => write(&root, file, version),
                Step::Delete(file) => drop(fs::remove_file(root.join(FILES[file].0))),
                Step::Rename(from, to) => drop(fs::rename(root.join(FILES[from].0), root.join(FILES[to].0))),
                Step::Damage(share) => {
                    for stored in cache.join("graph").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                        let mut bytes = fs::read(&stored).unwrap();
                        let at = (bytes.len() as f64 * share) as usize;
                        bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 0x55);
                        fs::write(stored, bytes).unwrap();
                    }
                }
                Step::Query => {
                    let snapshot = Snapshot::walk(&root, &WalkOptions::default()).unwrap();
                    let kept = Graph::open(&snapshot, Options { cache: Some(&cache), ..Options::default() });
                    prop_assert_eq!(everything(&kept), everything(&Graph::open(&snapshot, Options::default())));
                }
            }
        }
    }
}
