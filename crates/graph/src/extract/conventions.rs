//! What a language's habits say about a definition, where a query can't.

use baba_repo::path;

use crate::facts::{Kind, Symbol};
use crate::languages::Family;

/// The name of the type in a receiver, an `impl` or the left side of an assignment.
pub(super) fn owner(family: Family, text: &str) -> Option<&str> {
    match family {
        Family::Go | Family::Rust => {
            let bare = text.split(['<', '[', '+']).next()?.trim_end_matches([' ', ')', '\n']);
            let name = bare.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            // A tuple or a slice has no name, but its methods are methods still.
            name.filter(|name| !name.is_empty() && !bare.contains(',')).or(Some("_"))
        }
        Family::Script => super::last_name(text.strip_suffix(".prototype").unwrap_or(text))
            .filter(|name| !matches!(*name, "exports" | "module" | "this")),
        _ => super::last_name(text),
    }
}

/// `Cart` of `new Cart(…)`, `(new Cart)`, `Cart(…)`, `Cart{…}` or `Cart.new(…)`, with nothing after it.
pub(super) fn constructed(text: &str) -> Option<&str> {
    let text = Some(text).filter(|text| text.len() <= 400)?;
    let text = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text);
    let (head, arguments) = text.split_at(text.find(['(', '{']).unwrap_or(text.len()));
    let mut open = 0_i32;
    let closes = arguments.bytes().position(|byte| {
        open += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        open == 0
    });
    (closes.map_or(0, |at| at + 1) == arguments.len()).then_some(())?;
    let said = head.strip_prefix("new ").or(head.strip_suffix(".new"));
    super::last_name(said.or(Some(head).filter(|_| !arguments.is_empty()))?)
}

/// Whether nothing stands between a decorator and what it might decorate.
pub(super) fn is_blank(gap: &str) -> bool {
    gap.lines().map(str::trim).all(|line| {
        ["//", "/*", "*", "# "].iter().any(|opener| line.starts_with(opener))
            || matches!(line, "" | "#" | "export" | "export default")
    })
}

/// The last name of each decorator or attribute.
fn names(decorators: &str) -> impl Iterator<Item = &str> {
    let each = decorators.split(['@', '#']).skip(1);
    each.filter_map(|it| it.split(['(', ']', '\n', ' ']).next()?.rsplit(['.', ':', '[']).next())
}

pub(super) fn is_overload(family: Family, decorators: &str) -> bool {
    family == Family::Python && names(decorators).any(|name| name == "overload")
}

pub(super) fn is_test(
    family: Family,
    file: &str,
    symbol: &Symbol,
    around: &Symbol,
    decorators: &str,
) -> bool {
    let (file, name) = (path::name(file), symbol.name.as_str());
    symbol.kind.is_function()
        && match family {
            Family::Python if name.starts_with("test") => {
                let is_collected = file.starts_with("test_")
                    || file.ends_with("_test.py")
                    || file.ends_with("tests.py");
                let is_placed = match around.kind {
                    Kind::Module => is_collected,
                    Kind::Class => is_collected || around.name.contains("Test"),
                    _ => false,
                };
                is_placed && !names(decorators).any(|name| matches!(name, "fixture" | "property"))
            }
            Family::Go if file.ends_with("_test.go") && symbol.owner.is_none() => {
                let mut rest = ["Test", "Benchmark", "Fuzz", "Example"]
                    .iter()
                    .filter_map(|it| name.strip_prefix(it));
                name != "TestMain" && rest.any(|rest| !rest.starts_with(char::is_lowercase))
            }
            Family::Rust => names(decorators).any(|name| {
                matches!(
                    name,
                    "test" | "rstest" | "test_case" | "bench" | "quickcheck" | "proptest"
                ) || name.ends_with("_test")
            }),
            _ => false,
        }
}
