//! What an expression can stand for. Values refer to each other by index, so cycles cost nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::code::{self, Expr, Function};
use crate::routers::RouterId;
use crate::sources::FileId;

pub type TableId = usize;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Bool(bool),
    Text(Rc<str>),
    List(usize),
    /// A record, an instance or an inline module.
    Object(TableId),
    Class(TableId),
    Closure(usize),
    Router(RouterId),
    Module(FileId),
    Folder(Rc<str>),
    /// Something from outside the repository, by the way to it: `flask_sqlalchemy.SQLAlchemy().Model`.
    Library(Rc<str>),
    /// Not worked out yet, because that may mean parsing another file.
    Deferred(usize),
}

/// Names and their values: a scope, a class or an object.
#[derive(Default)]
pub struct Table<'a> {
    pub entries: BTreeMap<&'a str, Value>,
    /// The scope around a scope or class, or the class of an object.
    pub parent: Option<TableId>,
    pub file: FileId,
    /// The modules from which a scope imports every name.
    pub globs: Vec<Value>,
    pub class: Option<&'a code::Class>,
    pub bases: Vec<Value>,
}

#[derive(Clone)]
pub struct Closure<'a> {
    pub function: &'a Function,
    pub scope: TableId,
    /// The class that declares a method.
    pub class: Option<TableId>,
    pub this: Option<Value>,
}

#[derive(Clone)]
pub enum Deferred<'a> {
    Member(Value, &'a str),
    /// A name that no enclosing scope declares.
    Free(&'a str),
    Typed(&'a Expr),
    Call(Value, Rc<Call<'a>>),
    Concat(Vec<Value>),
    Either(Vec<Value>),
    Done(Value),
}

/// A call with its arguments evaluated.
#[derive(Clone)]
pub struct Call<'a> {
    pub site: &'a code::Call,
    pub scope: TableId,
    pub args: Vec<Value>,
    pub named: Vec<(&'a str, Value)>,
    /// The function or class that the call decorates.
    pub subject: Option<Value>,
}

impl Call<'_> {
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).cloned().unwrap_or_default()
    }

    pub fn option(&self, name: &str) -> Option<Value> {
        self.named.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone())
    }

    /// An argument that can be given by position or by name.
    pub fn param(&self, index: usize, name: &str) -> Value {
        self.option(name).unwrap_or_else(|| self.arg(index))
    }
}
