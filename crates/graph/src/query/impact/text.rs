//! An impact as text.

use std::fmt;

use super::{Broken, Change, Dependent, Impact, List, Relation, TestCommand, Touched};
use crate::query::counted;

fn section<T>(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    list: &List<T>,
    row: impl Fn(&T) -> String,
) -> fmt::Result {
    if list.extent.total == 0 {
        return Ok(());
    }
    writeln!(f, "{title} ({}):", list.extent.total)?;
    list.items.iter().try_for_each(|item| writeln!(f, "  {}", row(item)))?;
    write!(f, "{}", list.extent)
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.files.extent.total == 0 {
            return writeln!(f, "nothing has changed");
        }
        if self.changed.extent.total == 0 {
            section(f, "no definition changed in these files", &self.files, String::clone)?;
        }
        section(f, "changed", &self.changed, |Touched { definition, change, was }| match change {
            Change::Added => format!("added {definition}"),
            Change::Modified => format!("modified {definition}"),
            Change::Deleted => format!("deleted {definition}"),
            Change::Renamed => {
                format!("renamed {} to {definition}", was.as_deref().unwrap_or_default())
            }
        })?;
        section(f, "likely broken", &self.broken, |Broken { name, file, line, uses }| {
            let name = if name == file { "(top level)" } else { name };
            format!("{file}:{line}  {name} still names {uses}")
        })?;
        section(
            f,
            "dependents, by depth",
            &self.dependents,
            |Dependent { definition, depth, relation, on }| {
                let verb = match relation {
                    Relation::Calls => "calls",
                    Relation::MayCall => "may call",
                    Relation::LikelyUses => "likely uses",
                    Relation::Extends => "extends",
                    Relation::Imports => "imports",
                    Relation::IsIn => "is in",
                    Relation::Holds => "holds",
                };
                format!("{depth} {definition} {verb} {on}")
            },
        )?;
        section(f, "routes", &self.routes, |route| {
            format!("{} {}  {}:{}", route.method, route.path, route.file, route.line)
        })?;
        if self.guesses > 0 {
            writeln!(f, "[{} by name alone not followed]", counted(self.guesses, "guess"))?;
        }
        if self.commands.is_empty() {
            return writeln!(f, "no tests to run");
        }
        writeln!(f, "{} affected; run:", counted(self.tests.extent.total, "test"))?;
        for TestCommand { run, whole_because } in &self.commands {
            if let Some(cause) = whole_because {
                writeln!(f, "  # all tests: {cause}")?;
            }
            let missing = "# set `commands.test` in matryoshka.toml to get a command here";
            writeln!(f, "  {}", run.as_deref().unwrap_or(missing))?;
        }
        Ok(())
    }
}
