//! Models in Go, Rust and Java, which carry a tag, a derive or an annotation.

use std::collections::HashSet;

use baba_syntax::Language::{self, Go, Java, Rust};

use crate::machine::{Machine, TableId, Value};

/// A language, the marks, a module that the file must import, and the library to report.
const MARKS: &[(Language, &[&str], Option<&str>, &str)] = &[
    (Go, &["gorm"], None, "gorm"),
    (Go, &["bun"], None, "bun"),
    (Go, &["db"], None, "sqlx"),
    (Rust, &["DeriveEntityModel"], None, "seaorm"),
    (Rust, &["Queryable", "QueryableByName", "Selectable", "Insertable"], None, "diesel"),
    (Rust, &["AsChangeset", "Identifiable"], None, "diesel"),
    (Rust, &["FromRow"], None, "sqlx"),
    (Java, &["Entity"], None, "jpa"),
    (Java, &["Document", "Table"], Some("org.springframework.data."), "spring-data"),
];

pub(super) fn classify(machine: &mut Machine<'_>, id: TableId) -> Option<()> {
    let class = machine.declaration(id).filter(|class| !class.is_abstract)?;
    let (language, file) = (machine.language_of(id), machine.file_of(id));
    if !machine.sources.files[file].outline.may_declare || class.is_decorated(&["MappedSuperclass"])
    {
        return None;
    }
    let program = machine.sources.program(file);
    // A Go struct has the tags of those that it embeds.
    let marked = if language == Go { machine.declarations(id) } else { vec![(id, class)] };
    let row = MARKS.iter().find(|(of, marks, import, _)| {
        *of == language
            && marked.iter().any(|(_, class)| class.is_decorated(marks))
            && import.is_none_or(|it| program.imports_from(it))
    });
    let is_gorm =
        |base: &Value| matches!(base, Value::Library(path) if path.ends_with("/gorm.Model"));
    let embeds_gorm = language == Go && machine.lineage(id).iter().any(is_gorm);
    let library = if embeds_gorm { "gorm" } else { row?.3 };
    machine.model(&class.name, library, id, class.line);
    Some(())
}

/// Lists the structs that a file hands to `AutoMigrate` or `query_as!`.
pub(super) fn stored_types(machine: &mut Machine<'_>, scope: TableId) {
    let library = if machine.language_of(scope) == Go { "gorm" } else { "sqlx" };
    for kind in &machine.sources.program(machine.file_of(scope)).stored_types {
        let kind = machine.eval(kind, scope);
        if let Value::Class(id) = machine.force(&kind)
            && let Some(class) = machine.declaration(id)
        {
            machine.model(&class.name, library, id, class.line);
        }
    }
}

/// Go has no abstract structs. One that is embedded, and named like a base, is taken for one.
pub(super) fn drop_embedded_bases(machine: &mut Machine<'_>) {
    let structs = machine.classes.iter().filter(|&&id| machine.language_of(id) == Go);
    let embedded = structs.filter_map(|&id| machine.declaration(id)).flat_map(|class| &class.bases);
    let is_base = |name: &&str| {
        let name = name.to_ascii_lowercase();
        matches!(name.as_str(), "model" | "common" | "timestamps")
            || name.starts_with("base")
            || ["base", "mixin", "_model"].iter().any(|it| name.ends_with(it))
    };
    let bases: HashSet<_> = embedded.filter_map(|base| base.last_name()).filter(is_base).collect();
    machine
        .map
        .models
        .retain(|model| !model.file.ends_with(".go") || !bases.contains(model.name.as_str()));
}
