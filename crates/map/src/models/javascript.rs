//! Models in JavaScript and TypeScript: decorated classes, and schemas built by calls.

use crate::code::Expr;
use crate::machine::{Call, Machine, TableId, Value};

/// A decorator or base class, and the library to report.
const CLASS_MARKS: &[(&str, &str)] = &[
    ("typeorm.Entity", "typeorm"),
    ("typeorm.ChildEntity", "typeorm"),
    ("typeorm.ViewEntity", "typeorm"),
    ("@mikro-orm/core.Entity", "mikroorm"),
    ("@nestjs/mongoose.Schema", "mongoose"),
    ("sequelize-typescript.Table", "sequelize"),
    ("sequelize.Model", "sequelize"),
    ("sequelize.Sequelize.Model", "sequelize"),
];

const ZOD_OBJECTS: &[&str] = &["object", "strictObject", "looseObject"];
/// The methods that make an object schema from another.
const ZOD_DERIVATIONS: &[&str] = &["extend", "merge", "pick", "omit", "partial", "required"];

pub(super) fn classify(machine: &mut Machine<'_>, id: TableId) -> Option<()> {
    let class =
        machine.declaration(id).filter(|class| !class.is_abstract && !class.name.is_empty())?;
    if !machine.sources.files[machine.file_of(id)].outline.may_declare {
        return None;
    }
    let mut marks: Vec<_> =
        class.decorators.iter().map(|it| machine.eval(&it.callee, id)).collect();
    marks.extend(machine.lineage(id));
    let library = marks.iter().find_map(|mark| {
        let path = machine.library_path(mark)?;
        CLASS_MARKS.iter().find(|(mark, _)| **mark == *path).map(|(_, library)| *library)
    })?;
    machine.model(&class.name, library, id, class.line);
    Some(())
}

/// Lists the model that a library call defines, as in `mongoose.model("User", schema)`.
pub fn call<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) {
    let (library, name) = match (path.split(['.', '(']).next(), path.rsplit('.').next()) {
        (Some("mongoose"), Some("model")) if call.args.len() > 1 => ("mongoose", call.arg(0)),
        (Some("sequelize"), Some("define")) => ("sequelize", call.arg(0)),
        (Some("typeorm"), Some("EntitySchema")) => {
            ("typeorm", machine.field(&call.arg(0), "name").unwrap_or_default())
        }
        _ => return,
    };
    if let Some(name) = machine.text(&name) {
        machine.model(&name, library, call.scope, call.site.line);
    }
}

/// Lists the top-level constants that are Zod objects or Drizzle tables.
pub(super) fn schemas(machine: &mut Machine<'_>, scope: TableId) {
    for statement in &machine.sources.program(machine.file_of(scope)).body {
        if let Expr::Declare(binding) = statement
            && may_be_schema(&binding.value)
            && let Some(value) = machine.entry(scope, &binding.name)
            && let Value::Library(path) = machine.force(&value)
            && let Some(library) = schema_library(&path)
            && binding.name.starts_with(|first| first != '<')
            && binding.name != "default"
        {
            machine.model(&binding.name, library, scope, binding.line);
        }
    }
}

/// Spares following every other call to the file that it leads to.
fn may_be_schema(mut value: &Expr) -> bool {
    while let Expr::Call(call) = value {
        let name = call.name();
        if ZOD_OBJECTS.contains(&name)
            || ZOD_DERIVATIONS.contains(&name)
            || name.ends_with("able")
            || name == "EntitySchema"
        {
            return true;
        }
        let Expr::Member(object, _) = &call.callee else { break };
        value = object;
    }
    false
}

fn schema_library(path: &str) -> Option<&'static str> {
    let (package, _) = path.split_once('.')?;
    if package.starts_with("drizzle-orm") {
        let is_table = ["Table()", "TableCreator()()", ".table()", ".enableRLS()"]
            .iter()
            .any(|it| path.ends_with(it));
        return is_table.then_some("drizzle");
    }
    let first_call = path.split_once('(')?.0.rsplit('.').next()?;
    let is_zod = package == "zod" || package.starts_with("zod/") || package == "@hono/zod-openapi";
    let is_parsed = path.contains(".parse") || path.contains(".safeParse");
    (is_zod && ZOD_OBJECTS.contains(&first_call) && !is_parsed).then_some("zod")
}
