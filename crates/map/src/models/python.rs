//! Python classes, by the library class that they descend from.

use crate::code::{Binding, Class, Expr};
use crate::machine::{Machine, TableId, Value};

/// A package, the names of its base classes, and the library to report.
const MODEL_BASES: &[(&str, &[&str], &str)] = &[
    ("django", &["Model", "AbstractUser", "AbstractBaseUser", "AbstractBaseSession"], "django"),
    ("django", &["User", "Group", "PermissionsMixin"], "django"),
    ("model_utils", &["TimeStampedModel", "SoftDeletableModel", "UUIDModel"], "django"),
    ("django_extensions", &["TimeStampedModel"], "django"),
    ("mptt", &["MPTTModel"], "django"),
    ("polymorphic", &["PolymorphicModel"], "django"),
    ("sqlmodel", &["SQLModel"], "sqlmodel"),
    ("pydantic", &["BaseModel", "RootModel", "GenericModel"], "pydantic"),
    (
        "sqlalchemy",
        &["DeclarativeBase", "DeclarativeBaseNoMeta", "declarative_base()"],
        "sqlalchemy",
    ),
    ("sqlalchemy", &["generate_base()"], "sqlalchemy"),
    ("flask_sqlalchemy", &["Model"], "sqlalchemy"),
    ("tortoise", &["Model"], "tortoise"),
    ("peewee", &["Model"], "peewee"),
];

const VIEW_PACKAGES: &[&str] =
    &["django", "rest_framework", "flask", "flask_restful", "flask_restx", "flask_restplus"];

pub(super) fn classify(machine: &mut Machine<'_>, id: TableId) -> Option<()> {
    let class = machine.declaration(id)?;
    if !machine.sources.files[machine.file_of(id)].is_candidate {
        return None;
    }
    let lineage = machine.lineage(id);
    let bases = || {
        lineage.iter().filter_map(|ancestor| match ancestor {
            Value::Library(path) => Some((path.split('.').next()?, path.rsplit('.').next()?)),
            _ => None,
        })
    };
    let is_view = |(package, name): (&str, &str)| {
        let endings = ["View", "ViewSet", "Resource"];
        VIEW_PACKAGES.contains(&package) && endings.iter().any(|ending| name.ends_with(ending))
    };
    if bases().any(is_view) {
        return machine.controller(&Value::Class(id)).map(drop);
    }
    let inherited = bases().find_map(|(package, name)| {
        let row = MODEL_BASES.iter().find(|row| row.0 == package && row.1.contains(&name))?;
        Some(row.2)
    });
    let program = machine.sources.program(machine.file_of(id));
    let is_mapped =
        has_table(class) && program.imports_from("sqlalchemy") && !class.bases.is_empty();
    let library = inherited.or(is_mapped.then_some("sqlalchemy"))?;
    let own: Vec<_> = machine.declarations(id).into_iter().map(|(_, class)| class).collect();
    let is_base = match library {
        "sqlalchemy" => {
            let is_declarative =
                |base: &Expr| base.last_name().is_some_and(|it| it.starts_with("DeclarativeBase"));
            let has_columns = class.members().any(|it| !matches!(it.value, Expr::Function(_)));
            class.sets("__abstract__")
                || class.bases.iter().any(is_declarative)
                || !(has_columns || own.iter().any(|class| has_table(class)))
        }
        // A class that only sets options for those below it.
        "pydantic" if class.member("model_config").or(class.member("Config")).is_some() => {
            let is_field = |it: &Binding| {
                it.name != "model_config" && !matches!(it.value, Expr::Function(_) | Expr::Class(_))
            };
            !own.iter().any(|class| class.members().any(is_field))
        }
        _ => matches!(class.member("Meta"), Some(Expr::Class(meta)) if meta.sets("abstract")),
    };
    (!is_base).then(|| machine.model(&class.name, library, id, class.line))
}

fn has_table(class: &Class) -> bool {
    class.member("__tablename__").or(class.member("__table__")).is_some()
}
