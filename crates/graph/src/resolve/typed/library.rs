//! What the standard libraries' functions return, where that is made of what they are given.

use super::Resolver;
use super::builtins::{is_map, is_pointer};
use super::calls::Arguments;
use super::value::{Outside, Value};
use crate::extract::program::Step;
use crate::languages::Family;

/// What a function returns. "Item" is what a loop over the receiver would give.
#[derive(Clone, Copy)]
enum Returns {
    Receiver,
    /// What the receiver wraps.
    Inner,
    Item,
    Items,
    /// What indexing the receiver would give.
    Entry,
    Keys,
    Values,
    Pairs,
    NumberedItems,
    /// A guard on what the receiver wraps.
    Guard,
    /// The receiver's kind of container, holding what its last argument returns.
    Mapped,
    /// What its last argument returns.
    Chained,
    /// The first argument, or the result of a step from it.
    Argument(Option<Step>),
    ArgumentItems,
    /// A container with the first argument in it.
    Holding(&'static str),
}

/// Names that are separated by spaces, and what those functions return.
type Table = &'static [(&'static str, Returns)];

use Returns::*;

const PYTHON_FUNCTIONS: Table = &[
    ("list set frozenset tuple sorted reversed iter deque chain", ArgumentItems),
    ("next min max choice", Argument(Some(Step::Element))),
    ("deepcopy copy dict replace closing proxy", Argument(None)),
];
const PYTHON_METHODS: Table = &[
    ("get pop setdefault popleft", Entry),
    ("keys", Keys),
    ("values", Values),
    ("items", Pairs),
    ("copy", Receiver),
];
const SCRIPT_FUNCTIONS: Table = &[
    ("from values", ArgumentItems),
    ("assign freeze seal structuredClone", Argument(None)),
    ("resolve", Holding("Promise")),
];
const SCRIPT_METHODS: Table = &[
    ("filter slice concat sort reverse splice toSorted toReversed bind catch finally", Receiver),
    ("find findLast pop shift at get", Entry),
    ("keys", Keys),
    ("values", Values),
    ("entries", Pairs),
    ("map then", Mapped),
    ("flatMap", Chained),
];
const GO_FUNCTIONS: Table =
    &[("make new", Argument(Some(Step::Instance))), ("append", Argument(None))];
const RUST_FUNCTIONS: Table =
    &[("Some Ok Ready", Holding("Option")), ("take replace clone read into_inner", Argument(None))];
const RUST_METHODS: Table = &[
    (
        "clone to_owned to_vec as_ref as_mut as_deref as_deref_mut as_slice as_pin_mut as_ptr",
        Receiver,
    ),
    ("project project_ref by_ref default cloned copied ok ok_or ok_or_else or or_else", Receiver),
    ("map_err context with_context inspect upgrade take filter replace", Receiver),
    ("iter iter_mut into_iter drain rev skip skip_while take_while peekable chain step_by", Items),
    ("par_iter into_par_iter collect", Items),
    ("unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked into_inner", Inner),
    ("get_or_insert get_or_insert_with get_or_init or_insert or_insert_with or_default", Inner),
    ("get_ref get_unchecked_mut assume_init assume_init_ref assume_init_mut load", Inner),
    ("lock try_lock read write borrow borrow_mut", Guard),
    ("next next_back peek find last first last_mut first_mut nth min max pop pop_front", Item),
    ("pop_back front back front_mut back_mut min_by_key max_by_key min_by max_by", Item),
    ("get get_mut remove entry get_unchecked", Entry),
    ("keys into_keys", Keys),
    ("values values_mut into_values", Values),
    ("enumerate", NumberedItems),
    ("map try_with", Mapped),
    ("and_then filter_map flat_map find_map map_or map_or_else with with_borrow", Chained),
];

/// Whether so many calls of this name are of the language's own strings and containers that the
/// name says nothing.
pub(super) fn is_commonplace(family: Family, method: &str) -> bool {
    let (table, others): (Table, _) = match family {
        Family::Python => {
            (PYTHON_METHODS, "append extend add update join split strip format replace")
        }
        Family::Script => {
            (SCRIPT_METHODS, "push forEach includes join split set has toString replace")
        }
        Family::Rust => (
            RUST_METHODS,
            "len is_empty contains starts_with as_str to_string into join count all any then push insert extend",
        ),
        _ => return false,
    };
    find(table, method).is_some() || others.split(' ').any(|name| name == method)
}

fn find(table: Table, name: &str) -> Option<Returns> {
    let has = |names: &str| names.contains(name) && names.split(' ').any(|it| it == name);
    table.iter().find(|(names, _)| has(names)).map(|(_, returns)| *returns)
}

impl<'g> Resolver<'g> {
    pub(super) fn call_outside(
        &mut self,
        callee: &Outside<'g>,
        arguments: Arguments<'g>,
    ) -> Value<'g> {
        // A module or a bare type holds nothing, so what is called on it is a function.
        let is_method = match &callee.of {
            Value::Outside(of) => !of.holds.is_empty(),
            of => of.is_known(),
        };
        let table = match (self.family, is_method) {
            (Family::Python, false) => PYTHON_FUNCTIONS,
            (Family::Python, true) => PYTHON_METHODS,
            (Family::Script, false) => SCRIPT_FUNCTIONS,
            (Family::Script, true) => SCRIPT_METHODS,
            (Family::Rust, false) => RUST_FUNCTIONS,
            (Family::Rust, true) => RUST_METHODS,
            _ if callee.of.is_known() => &[],
            _ => GO_FUNCTIONS,
        };
        if let Some(value) = self.call_special(callee, arguments) {
            return value;
        }
        match find(table, callee.name) {
            Some(returns) => self.returned(returns, callee, arguments),
            None if self.family == Family::Go => Value::outside("", []),
            None if callee.name.starts_with(char::is_uppercase) => {
                Value::outside(callee.name, callee.holds.clone())
            }
            None => Value::Unknown,
        }
    }

    /// The calls that fit no table.
    fn call_special(
        &mut self,
        callee: &Outside<'g>,
        arguments: Arguments<'g>,
    ) -> Option<Value<'g>> {
        let list = |item| Value::outside("list", [item]);
        let items = |it: &mut Self, place| {
            let all = it.argument(arguments, place);
            it.step(&all, Step::Element)
        };
        Some(match (self.family, &callee.of, callee.name) {
            (_, _, "Callable") => callee.held(1),
            (Family::Python, Value::Unknown, "type") => self.argument(arguments, 0).type_of(),
            (Family::Python, Value::Unknown, "filter") => list(items(self, 1)),
            (Family::Python, Value::Unknown, "enumerate") => {
                list(Value::Tuple([Value::Unknown, items(self, 0)].into()))
            }
            (Family::Python, Value::Unknown, "zip") => {
                list(Value::Tuple((0..arguments.1.len()).map(|place| items(self, place)).collect()))
            }
            (Family::Script, Value::Function(..), "call" | "apply") => {
                self.step(&callee.of, Step::Result)
            }
            (Family::Script, Value::Outside(of), "values") if of.name == "Object" => {
                let all = self.argument(arguments, 0);
                list(self.step(&all, Step::Index))
            }
            (Family::Rust, _, name) if is_pointer(name) && !callee.holds.is_empty() => {
                self.call(&callee.held(0), arguments)
            }
            (Family::Rust, _, "collect" | "downcast_ref" | "parse") if !callee.holds.is_empty() => {
                if callee.name == "collect" {
                    callee.held(0)
                } else {
                    Value::outside("Option", [callee.held(0)])
                }
            }
            (Family::Rust, Value::Type(_), "default" | "from" | "clone") => {
                self.instance(&callee.of)
            }
            (
                Family::Rust,
                Value::Outside(of),
                "new" | "new_unchecked" | "pin" | "with_capacity" | "default" | "from",
            ) => {
                let holds = if of.holds.is_empty() {
                    vec![self.argument(arguments, 0)]
                } else {
                    of.holds.clone()
                };
                Value::outside(of.name, holds)
            }
            _ => return None,
        })
    }

    fn returned(
        &mut self,
        returns: Returns,
        callee: &Outside<'g>,
        arguments: Arguments<'g>,
    ) -> Value<'g> {
        let (of, family) = (&callee.of, self.family);
        let container = if let Value::Outside(it) = of { it.name } else { "" };
        let list = |item| Value::outside("list", [item]);
        let optional =
            |it| if family == Family::Rust { Value::outside("Option", [it]) } else { it };
        let is_cell =
            is_pointer(container) || container.ends_with("Cell") && container != "OnceCell";
        match returns {
            Receiver => of.clone(),
            Entry if is_cell || container == "Mutex" => self.wrapped(of, 0),
            Inner => self.wrapped(of, 0),
            Item => optional(self.step(of, Step::Element)),
            Items => list(self.step(of, Step::Element)),
            Entry if callee.name == "get_unchecked" => self.step(of, Step::Index),
            Entry => optional(self.step(of, Step::Index)),
            Keys => list(self.wrapped(of, 0)),
            Values => list(self.step(of, Step::Index)),
            Pairs if is_map(container) => {
                list(Value::Tuple([self.wrapped(of, 0), self.wrapped(of, 1)].into()))
            }
            Pairs | NumberedItems => {
                list(Value::Tuple([Value::Unknown, self.step(of, Step::Element)].into()))
            }
            Guard if container.is_empty() => of.clone(),
            Guard => Value::outside("Guard", [self.wrapped(of, 0)]),
            Mapped | Chained => {
                let function = self.argument(arguments, arguments.1.len().saturating_sub(1));
                let result = self.step(&function, Step::Result);
                match returns {
                    Chained => result,
                    _ if container == "Promise" => {
                        Value::outside(container, [self.step(&result, Step::Await)])
                    }
                    _ => Value::outside(container, [result, self.wrapped(of, 1)]),
                }
            }
            Argument(step) => {
                let first = self.argument(arguments, 0);
                step.map_or(first.clone(), |step| self.step(&first, step))
            }
            ArgumentItems => {
                let first = self.argument(arguments, 0);
                list(self.step(&first, Step::Element))
            }
            Holding(name) => Value::outside(name, [self.argument(arguments, 0)]),
        }
    }
}
