//! Whether there is a test that asserts.

use baba_repo::{File, Role, path};

use crate::answer::{Answer, Fault, NO_ASSERTION, Proof};
use crate::evidence::Evidence;
use crate::lists;

/// The most files that are read in search of one test.
const MAX_FILES: usize = 2_000;
const MAX_BYTES: u64 = 1 << 20;

/// Languages that the gates do not parse, whose tests are read by line.
const OTHER_LANGUAGES: &str = "rb php java kt kts scala groovy cs fs swift m dart ex exs erl clj hs ml lua pl t r R jl zig c cc cpp cxx sh bats";
/// In lower case.
const ASSERTIONS: [&str; 16] = [
    "assert",
    "expect(",
    "expect {",
    "expect_",
    "expectation",
    "is_expected",
    "should",
    "must_",
    "refute",
    "verify(",
    "require(",
    "check(",
    "@test ",
    "(is ",
    "is(",
    "ok(",
];
const ALWAYS_TRUE: [&str; 7] =
    ["true", "truetrue", "11", "falsefalse", "truetobetrue", "truetoeqtrue", "1toeq1"];

/// Whether a file is where its language keeps tests, by its name or its folder.
pub fn is_test(file: &File) -> bool {
    let is_named = || {
        let (stem, extension) = file.name().rsplit_once('.').unwrap_or_default();
        ["Test", "Tests", "Spec", "_test", "_spec"].iter().any(|end| stem.ends_with(end))
            && lists(OTHER_LANGUAGES, extension)
            || stem == "test" && lists("py js mjs ts", extension)
    };
    file.role == Role::Test || file.role == Role::Source && is_named()
}

pub fn asserting(evidence: &Evidence<'_>) -> Answer {
    let options = baba_gates::Options {
        assertion_names: evidence.settings.wrap.assertions.clone(),
        ..Default::default()
    };
    let files = || evidence.snapshot.all_files().iter();
    let is_code = |file: &&File| {
        baba_gates::language_of(&file.path).is_some()
            || lists(OTHER_LANGUAGES, path::extension(&file.path))
    };
    // Those that are both named and placed like a test seldom disappoint, so they come first.
    let is_likely = |file: &File| {
        file.role == Role::Test
            && Role::Source.of_file(file.name()) == Role::Test
            && Role::of_dir(path::parent(&file.path)) == Role::Test
    };
    let others = files().filter(|file| is_test(file) && !is_likely(file));
    let named = files()
        .filter(|file| is_likely(file))
        .chain(others)
        .filter(is_code)
        .filter(|file| file.name() != "__init__.py");
    let inline = files().filter(|file| file.role == Role::Source && file.path.ends_with(".rs"));
    let candidates = named.take(MAX_FILES).chain(inline.take(MAX_FILES));
    match Answer::any(candidates.filter_map(|file| judge(evidence, file, &options).transpose())) {
        Answer::Absent => Answer::Fails(match files().find(|file| is_test(file)) {
            Some(file) => NO_ASSERTION.at(&file.path, "it is no test, and no other file is"),
            None => NO_ASSERTION.at(
                evidence.profile.main_project().map_or(".", |it| &it.manifest),
                "there is no test to run",
            ),
        }),
        answer => answer,
    }
}

/// `None` for a source file with no test in it.
fn judge(
    evidence: &Evidence<'_>,
    file: &File,
    options: &baba_gates::Options,
) -> Result<Option<Proof>, Fault> {
    let text = evidence.snapshot.read_within(&file.path, MAX_BYTES).unwrap_or_default();
    if !is_test(file) && !text.contains("test]") && !text.contains("test(") {
        return Ok(None);
    }
    evidence.carried(&file.path)?;
    // The gates do not know QUnit's tests.
    if text.contains("QUnit.test(")
        && text.lines().map(str::trim).any(|line| line.starts_with("assert.") && is_assertion(line))
    {
        return Ok(Some(Proof::new(&file.path, "it has a test that asserts")));
    }
    let parsed = |name: &str| {
        let test = baba_gates::asserting_test(name, &text, options)?;
        Some(Proof::quoting(&file.path, "it has a test that asserts:", &test.name))
    };
    // unittest collects more names than pytest does.
    let is_unittest = file.name().starts_with("test") && file.path.ends_with(".py");
    let by_line = || {
        asserts_by_line(&file.path, &text)
            .then(|| Proof::new(&file.path, "it has a test that asserts"))
    };
    let proof = parsed(if is_unittest { "test_.py" } else { &file.path }).or_else(by_line);
    let fault = || {
        NO_ASSERTION
            .at(&file.path, "no test in it, or in any other file, has an assertion that can fail")
    };
    proof.map(Some).ok_or_else(fault)
}

/// For a language that the gates do not parse, and for a plain script with no test function.
pub fn asserts_by_line(file: &str, text: &str) -> bool {
    let is_parsed = baba_gates::language_of(file).is_some();
    let is_at_top = |line: &&str| line.starts_with("assert") || line.starts_with("expect(");
    match is_parsed {
        true => !file.ends_with(".rs") && text.lines().filter(is_at_top).any(is_assertion),
        false => lists(OTHER_LANGUAGES, path::extension(file)) && text.lines().any(is_assertion),
    }
}

fn is_assertion(line: &str) -> bool {
    let line = line.trim().to_lowercase();
    // Titles and comments may say "should" too.
    let code: String = line.split(['"', '\'']).step_by(2).collect::<Vec<_>>().join("s");
    let is_aside = [
        "#", "//", "*", "/*", "--", "import ", "using ", "use ", "def ", "void ", "public ", "fun ",
    ];
    // A shell test compares with `[` or `test`.
    if ["[ ", "[[ ", "test "].iter().any(|start| code.starts_with(start)) && line.contains('$') {
        return true;
    }
    let Some(at) = ASSERTIONS.iter().filter_map(|word| code.find(word)).min() else { return false };
    let arguments = code[at..].split_once(['(', ' ']).map_or("", |(_, rest)| rest);
    let arguments: String = arguments.chars().filter(|c| c.is_alphanumeric()).collect();
    let is_one_liner = code[..at].contains('{');
    (is_one_liner || !is_aside.iter().any(|start| code.starts_with(start)))
        && !arguments.is_empty()
        && !ALWAYS_TRUE.contains(&&*arguments)
}
