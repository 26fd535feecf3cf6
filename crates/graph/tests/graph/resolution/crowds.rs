//! Trees in which hundreds of definitions share a name.

use baba_graph::query::{CypherOptions, Page, cypher};

use super::{check, tree};

/// `file` for each number, which replaces `@N`.
fn many(count: usize, file: &str) -> String {
    (1..=count).map(|n| file.replace("@N", &n.to_string())).collect()
}

#[test]
fn each_class_has_its_own_builder() {
    check(&many(
        40,
        "
--- Part@N.java
class Part@N {
    static class Builder { void build() {} }
    void make(Builder builder) {
        builder.build(); //> ~Part@N.Builder.build
    }
}",
    ));
}

#[test]
fn a_module_that_every_file_reopens_is_one() {
    let parts = many(40, "\n--- lib/part@N.rb\nmodule Shop\n  def self.price@N; end\nend");
    check(&(parts + "\n--- bin/till.rb\nShop.price40 #> ~Shop.price40\n"));
}

#[test]
fn a_wide_namespaces_variable_is_found_through_an_include() {
    let parts = many(40, "\n--- a@N.h\nnamespace shop { void idle@N(); }");
    let own = r#"
--- till.h
namespace shop {
struct Till { void open() {} };
struct Door { void open() {} };
Till till;
}
--- use.cpp
#include "till.h"
namespace shop {
void start() {
    till.open(); //> ~shop.Till.open
}
}
"#;
    check(&(parts + own));
}

#[test]
fn a_wide_question_gets_the_answers_of_narrow_ones() {
    let file =
        "\n--- m@N.py\nimport base\nclass Part(base.Part):\n    def run(self): base.Part().run()\n";
    let tree = tree(&(many(200, file) + "\n--- base.py\nclass Part:\n    def run(self): pass\n"));
    for (edge, count) in [("INHERITS", 200), ("CALLS", 400)] {
        let text = format!("MATCH (a)<-[:{edge}]-(b) RETURN count(*) AS edges");
        let time = std::time::Duration::from_secs(600);
        let options = CypherOptions { guesses: false, time, page: Page::ALL };
        let answer = cypher(&tree.graph(), &text, options).unwrap().to_string();
        assert!(
            answer.split_whitespace().any(|word| word == count.to_string()),
            "{edge}: {answer}"
        );
    }
}

#[test]
fn an_impl_for_a_namesake_counts_wherever_it_is() {
    check(
        "
--- src/lib.rs
mod disk;
pub struct Error;
impl Error { fn own(&self) {} }
impl disk::Error { fn by_path(&self) {} }
mod inner {
    use crate::disk::Error;
    impl Error { pub fn by_import(&self) {} }
}
fn show(ours: Error, theirs: disk::Error) {
    ours.own(); //> Error.own@src/lib.rs
    theirs.own(); //> Error.own@src/disk.rs
    theirs.by_path(); //> Error.by_path
    theirs.by_import(); //> inner.Error.by_import
}
--- src/disk.rs
pub struct Error;
impl Error { pub fn own(&self) {} }
",
    );
}
