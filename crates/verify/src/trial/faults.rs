//! The faults that are planted: each is well formed, so that only the sensor in question can object.

use baba_repo::settings::Job;
use baba_repo::{File, Role, path};
use baba_syntax::{Language, Limits, Node, node};

use crate::evidence::Evidence;
use crate::lists;
use crate::scratch::Edit;

/// A sensor may cover only a part of the tree, so faults go everywhere, up to this many files.
const MAX_FILES: usize = 2_000;
/// Breaking one of these would stop the runner, and say nothing of the tests.
const TOOLING: &str =
    "setup.py noxfile.py manage.py conftest.py runtests.py build.rs Gruntfile.js gulpfile.js";

struct Faults {
    extensions: &'static str,
    /// The kinds of syntax node that are functions with a `body`.
    functions: &'static str,
    /// A statement that fails, and that leaves what follows reachable to a compiler.
    throw: &'static str,
    /// Each is added to the end of a file. `NAME` becomes a name of that file's own.
    lint: &'static str,
    types: &'static str,
}

const JAVASCRIPT: Faults = Faults {
    extensions: "js jsx mjs cjs",
    functions: "function_declaration function_expression generator_function_declaration arrow_function method_definition",
    throw: "if (Date.now()) throw new Error('planted');",
    lint: "function NAME(a) {\n  debugger;\n  var unused = { k: 1, k: 2 }\n  if (a == NaN) {}\n  console.log(eval(\"a\"),  undefinedName);\n  a = a;\n  return;\n  a++\n}\n",
    types: "",
};

#[rustfmt::skip]
const FAULTS: [Faults; 8] = [
    Faults {
        extensions: "py",
        functions: "function_definition",
        throw: "raise RuntimeError('planted')",
        lint: "import sys, os\nfrom os import *\ndef NAME(Items=[]):\n    unused=eval( 'Items' )\n    try:\n        print(undefined_name == None)\n    except:\n        pass\n",
        types: "def NAME() -> int:\n    return \"text\"\n",
    },
    JAVASCRIPT,
    Faults {
        extensions: "ts tsx mts cts",
        lint: "function NAME(a: any) {\n  debugger;\n  var unused = { k: 1, k: 2 }\n  let kept = a!;\n  if (kept == NaN) {}\n  console.log(eval(\"a\"),  a);\n  a = a;\n}\n",
        types: "const NAME: number = \"text\";\nvoid NAME;\n",
        ..JAVASCRIPT
    },
    Faults {
        extensions: "go",
        functions: "function_declaration method_declaration",
        throw: "if true { panic(\"planted\") };",
        lint: "func NAME(a int) bool {\n  a = a\n  b := 1\n  b = 2\n  return a == a || b != 1 || b != 2\n  return false\n}\n",
        types: "var _ int = \"text\"\n",
    },
    Faults {
        extensions: "rs",
        functions: "function_item",
        throw: "if true { panic!(\"planted\") }",
        lint: "fn NAME(a: f64) -> bool {\n  let unused = 3.14159;\n  return a == a;\n}\n",
        types: "const _: u8 = \"text\";\n",
    },
    Faults {
        extensions: "rb",
        functions: "method singleton_method",
        throw: "raise 'planted'",
        lint: "def NAME( a )\n      unused = eval( \"a\" ) ;\n  a == a   \nend\n",
        types: "",
    },
    Faults { extensions: "php", functions: "function_definition method_declaration", throw: "throw new \\Exception('planted');", lint: "", types: "" },
    Faults { extensions: "java", functions: "method_declaration", throw: "if (true) throw new IllegalStateException();", lint: "", types: "" },
];

/// None if we cannot plant one in the main language, since the command may read no other.
pub fn plant(evidence: &Evidence<'_>, job: Job, role: Role) -> Vec<Edit> {
    let is_wanted = |file: &&File| {
        let name = file.name();
        let is_tooling = lists(TOOLING, name)
            || name.contains(".config.")
            || name.contains(".d.")
            || file.path.starts_with('.');
        // Rust keeps its tests in the source.
        !file.linked
            && !is_tooling
            && (file.role == role
                || role == Role::Test && file.role == Role::Source && name.ends_with(".rs"))
    };
    let files = evidence.snapshot.files().filter(is_wanted);
    let files: Vec<_> = files
        .filter_map(|file| {
            Some((
                file,
                FAULTS.iter().find(|it| lists(it.extensions, path::extension(&file.path)))?,
            ))
        })
        .collect();
    let spread = files.iter().step_by(files.len().div_ceil(MAX_FILES).max(1));
    let edits = spread.enumerate().filter_map(|(index, (file, faults))| {
        let text =
            evidence.snapshot.read_within(&file.path, Limits::default().bytes as u64).ok()?;
        let add = |fault: &str| {
            (!fault.is_empty()).then(|| {
                format!("{text}\n\n{}", fault.replace("NAME", &format!("planted_fault_{index}")))
            })
        };
        let faulty = match job {
            Job::Test => throwing(&file.path, &text, faults, role),
            Job::Lint => add(faults.lint),
            _ => add(faults.types),
        };
        Some((file.path.clone(), Some(faulty?.into_bytes())))
    });
    let edits: Vec<_> = edits.collect();
    let is_script = |language: &str| lists("javascript typescript", language);
    let main = evidence.profile.languages.first().copied().unwrap_or_default();
    let is_main = |language: &str| language == main || is_script(language) && is_script(main);
    if edits.iter().any(|(file, _)| baba_profile::language_of(file).is_some_and(is_main)) {
        edits
    } else {
        Vec::new()
    }
}

/// `text` with every function of this role failing as it starts.
fn throwing(file: &str, text: &str, faults: &Faults, role: Role) -> Option<String> {
    let language = Language::of_extension(path::extension(file))?;
    let tree = baba_syntax::parse(language, text, Limits::default()).ok()?;
    let inline_tests =
        if language == Language::Rust { crate::red_green::test_items(text) } else { Vec::new() };
    let is_wanted = |function: &Node<'_>| {
        let is_inline_test = inline_tests.iter().any(|item| item.contains(&function.start_byte()));
        let is_constant = node::child_of_kind(*function, "function_modifiers")
            .is_some_and(|it| node::text(it, text).contains("const"));
        !is_constant && (role == Role::Test || !is_inline_test)
    };
    let functions = node::descendants(tree.root_node())
        .filter(|it| it.is_named() && lists(faults.functions, it.kind()));
    let mut insertions = Vec::new();
    for body in
        functions.filter(is_wanted).filter_map(|function| function.child_by_field_name("body"))
    {
        let (start, throw) = (body.start_byte(), faults.throw);
        let indent = &text[text[..start].rfind('\n').map_or(0, |at| at + 1)..start];
        match language {
            Language::Python | Language::Ruby if indent.trim().is_empty() => {
                insertions.push((start, format!("{throw}\n{indent}")))
            }
            Language::Python | Language::Ruby => insertions.push((start, format!("{throw}; "))),
            _ if text[start..].starts_with('{') => {
                insertions.push((start + 1, format!(" {throw} ")))
            }
            _ => insertions.extend([
                (start, format!("{{ {throw} return (")),
                (body.end_byte(), "); }".to_owned()),
            ]),
        }
    }
    insertions.sort_by_key(|(at, _)| *at);
    let (mut faulty, mut copied) = (String::new(), 0);
    for (at, insertion) in &insertions {
        faulty.extend([&text[copied..*at], insertion]);
        copied = *at;
    }
    (!insertions.is_empty()).then(|| faulty + &text[copied..])
}
