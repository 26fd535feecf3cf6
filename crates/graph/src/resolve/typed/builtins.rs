//! The little that has to be known of the standard libraries: which types hold others, and how.

use super::Resolver;
use super::value::{Outside, Projection, Value};
use crate::extract::program::{INDEX, Space, Step};
use crate::languages::Family;

/// Rust types whose members are those of what they hold. `Guard` stands for any lock's guard.
pub(super) fn is_pointer(name: &str) -> bool {
    name.ends_with("Guard")
        || matches!(name, "Box" | "Arc" | "Rc" | "Pin" | "Cow" | "Ref" | "RefMut" | "NonNull")
        || matches!(name, "ManuallyDrop" | "Lazy" | "LazyLock" | "LazyCell" | "AssertUnwindSafe")
        || matches!(name, "Data" | "State" | "Extension" | "Json" | "Form" | "Query")
}

pub(super) fn is_map(name: &str) -> bool {
    ["map", "Map", "dict", "Dict", "Mapping", "Record"].iter().any(|end| name.ends_with(end))
}

impl<'g> Resolver<'g> {
    /// A type argument of an outside type, such as the `T` of `Option<T>`.
    pub(super) fn wrapped(&mut self, of: &Value<'g>, place: usize) -> Value<'g> {
        of.map(|one| match &one {
            // A lock's result is taken for its guard.
            Value::Outside(it) if it.name == "Guard" => one,
            Value::Outside(it) => it.held(place),
            _ => Value::Unknown,
        })
    }

    pub(super) fn call_method(&mut self, of: &Value<'g>, name: &'g str) -> Option<Value<'g>> {
        let method =
            self.member(of, name, Space::Value).filter(|it| !matches!(it, Value::Outside(_)))?;
        Some(self.step(&method, Step::Result))
    }

    /// Takes what a container, future or context manager holds.
    pub(super) fn unwrap(&mut self, of: &Value<'g>, step: Step) -> Value<'g> {
        match (of, step) {
            (Value::Outside(outside), _) => self.unwrap_outside(of, outside, step),
            (Value::Tuple(items), Step::Item(place)) => {
                items.get(usize::from(place)).cloned().unwrap_or_default()
            }
            (Value::Tuple(items), Step::Element | Step::Index) => {
                Value::union(items.iter().cloned())
            }
            (Value::Projection(projection), _) => {
                let actual = self.project(projection);
                self.step(&actual, step)
            }
            (Value::Generic(_), Step::Await) if self.is_dynamic() => of.clone(),
            (Value::Generic(generic), _) if step != Step::Enter => {
                let bound = self.bound(*generic);
                self.step(&bound, step)
            }
            (Value::Instance(place, env), _) if self.family == Family::Go => {
                let underlying = self.eval(place.file, self.scope(*place).result).substitute(env);
                self.step(&underlying, step)
            }
            (_, Step::Await) if self.family == Family::Rust => self.associated(of, "Output"),
            (_, Step::Await) => of.clone(),
            (_, Step::Enter) => {
                let entered = self.call_method(of, "__enter__").or_else(|| {
                    let pending = self.call_method(of, "__aenter__")?;
                    Some(self.step(&pending, Step::Await))
                });
                entered.unwrap_or_else(|| self.step(of, Step::Assumed))
            }
            (Value::Instance(..) | Value::Object(..), _) => self.unwrap_instance(of, step),
            _ => Value::Unknown,
        }
    }

    pub(super) fn project(&mut self, projection: &Projection<'g>) -> Value<'g> {
        let actual = match &projection.of {
            Value::Generic(_) | Value::Projection(_) => None,
            of @ Value::Outside(_) if projection.name == "Item" => {
                self.step(of, Step::Element).known()
            }
            of @ Value::Outside(_) if projection.name == "Output" => {
                self.step(of, Step::Await).known()
            }
            of => self
                .associated(of, projection.name)
                .known()
                .filter(|it| !matches!(it, Value::Outside(it) if it.name == projection.name)),
        };
        actual.unwrap_or_else(|| projection.declared.clone())
    }

    fn associated(&mut self, of: &Value<'g>, name: &'g str) -> Value<'g> {
        let declared = self.member(of, name, Space::Type).unwrap_or_default();
        self.instance(&declared)
    }

    fn unwrap_instance(&mut self, of: &Value<'g>, step: Step) -> Value<'g> {
        let own = match (self.family, step) {
            (Family::Rust, Step::Element) => self.associated(of, "Item").known(),
            (Family::Rust, Step::Index) => self.associated(of, "Output").known(),
            (Family::Python, Step::Element) => self.call_method(of, "__next__").or_else(|| {
                let iterator = self
                    .call_method(of, "__iter__")
                    .or_else(|| self.call_method(of, "__aiter__"))?;
                self.call_method(&iterator, "__next__").or_else(|| Some(self.wrapped(&iterator, 0)))
            }),
            (_, Step::Index | Step::Item(_)) => self.call_method(of, INDEX),
            _ => None,
        };
        let container = |it: &mut Self| match of {
            _ if it.family == Family::Rust => it.deref(of),
            Value::Instance(place, env) => {
                let is_container = |base: &&Value<'g>| matches!(base, Value::Outside(it) if !it.holds.is_empty() && !matches!(it.name, "Generic" | "Protocol"));
                it.ancestors(*place).iter().find(is_container).map(|base| base.substitute(env))
            }
            _ => None,
        };
        own.or_else(|| container(self).map(|inner| self.step(&inner, step))).unwrap_or_default()
    }

    fn unwrap_outside(&mut self, of: &Value<'g>, it: &Outside<'g>, step: Step) -> Value<'g> {
        let is_future =
            ["Promise", "Future", "Awaitable", "Task"].iter().any(|name| it.name.contains(name));
        match step {
            // What a Go library gives is the library's own.
            _ if self.family == Family::Go && it.holds.is_empty() => Value::outside("", []),
            Step::Try => self.wrapped(of, 0),
            Step::Await if it.name == "Coroutine" => it.held(2),
            Step::Await if is_future => it.held(0),
            Step::Await if it.name == "Guard" => of.clone(),
            _ if self.family == Family::Rust && is_pointer(it.name) => self.step(&it.held(0), step),
            Step::Await if self.family == Family::Rust => Value::Unknown,
            Step::Await | Step::Enter if it.holds.is_empty() => of.clone(),
            Step::Await => of.clone(),
            Step::Key if it.name == "slice" => Value::outside("int", []),
            Step::Element if is_map(it.name) => match self.family {
                Family::Python => it.held(0),
                Family::Go => it.held(1),
                _ => Value::Tuple([it.held(0), it.held(1)].into()),
            },
            Step::Index | Step::Item(_) if is_map(it.name) => it.held(1),
            _ if matches!(it.name, "str" | "string") => of.clone(),
            _ => it.held(0),
        }
    }

    pub(super) fn apply_outside(&mut self, it: &Outside<'g>, holds: Vec<Value<'g>>) -> Value<'g> {
        let first = holds.first().cloned().unwrap_or_default();
        let same = match (self.family, it.name) {
            (Family::Python, "Union") => Value::union(holds),
            (
                Family::Python,
                "Optional" | "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired"
                | "Mapped",
            )
            | (
                Family::Script,
                "Partial" | "Required" | "Readonly" | "NonNullable" | "Omit" | "Pick" | "Exclude"
                | "Extract" | "NoInfer" | "Mocked",
            ) => first,
            (Family::Python, "type" | "Type") => first.type_of(),
            (Family::Python, "tuple" | "Tuple") if holds.last().is_some_and(Value::is_known) => {
                Value::Tuple(holds.into())
            }
            (Family::Script, "ReturnType") => self.step(&first, Step::Result),
            (Family::Script, "InstanceType") => self.instance(&first),
            (Family::Script, "Awaited") => self.step(&first, Step::Await),
            _ => return Value::Outside(Outside { name: it.name, holds, of: it.of.clone() }.into()),
        };
        same.type_of()
    }

    /// For a library's method, the function that it takes: one that is given what the receiver holds.
    pub(super) fn outside_parameter(&mut self, it: &Outside<'g>, place: usize) -> Value<'g> {
        match it.name {
            "Callable" => return self.step(&it.held(0), Step::Item(place as u8)),
            name if self.family == Family::Rust && is_pointer(name) && !it.holds.is_empty() => {
                return self.parameter(&it.held(0), place);
            }
            _ => {}
        }
        let item = match (&it.of, it.name) {
            (_, "catch") => Value::Unknown,
            // A thread-local is taken for its content.
            (_, "with" | "try_with") => it.of.clone(),
            (_, "map_err" | "or_else" | "unwrap_or_else" | "inspect_err") => {
                self.wrapped(&it.of, 1)
            }
            (Value::Outside(of), "forEach") if is_map(of.name) => of.held(1),
            _ => self.step(&it.of, Step::Element),
        };
        let given = match it.name {
            "reduce" | "fold" | "try_fold" => [Value::Unknown, item],
            "sort" | "toSorted" | "sort_by" | "max_by" | "min_by" => [item.clone(), item],
            _ => [item, Value::Unknown],
        };
        Value::outside("Callable", [Value::Tuple(given.into()), Value::Unknown])
    }
}
