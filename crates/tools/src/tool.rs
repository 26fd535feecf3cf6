//! What a tool is: a type that holds its arguments, and what to do with them.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::agent::{Bench, Intent};
use crate::arguments::{self, Arguments, Leniency};
use crate::{Served, ToolError, reply};

/// The most that a call may do to the repository. Caches elsewhere do not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Adds,
    Rewrites,
    /// Runs a command, which may do anything.
    Runs,
}

/// The comments on a call's fields are sent to the model on every turn: keep them short.
pub(crate) trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect = Effect::Reads;
    /// A name that is understood, and not listed.
    const ALIAS: Option<&str> = None;
    const LENIENCY: Leniency = Leniency::NONE;

    fn run(self, served: &Served) -> Result<String, ToolError>;
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub(crate) alias: Option<&'static str>,
    schema: fn() -> Arguments,
    run: fn(&Served, Arguments) -> Result<String, ToolError>,
}

impl Tool {
    pub(crate) const fn of<C: Call>() -> Self {
        Self {
            name: C::NAME,
            description: C::DESCRIPTION,
            effect: C::EFFECT,
            alias: C::ALIAS,
            schema: arguments::schema::<C>,
            run: |served, given| arguments::parse::<C>(given, &C::LENIENCY)?.run(served),
        }
    }

    /// A flat JSON Schema, with no references or unions, which every client takes.
    pub fn schema(&self) -> Arguments {
        (self.schema)()
    }

    /// The reply has at most [`crate::MAX_TOKENS`].
    pub fn call(&self, served: &Served, arguments: Arguments) -> Result<String, ToolError> {
        let bench = crate::agent::has(self.name).then(|| served.bench()).transpose()?;
        // No command may swap a file for a link while any tool writes it.
        let writer = served.own_bench().filter(|_| self.effect == Effect::Rewrites);
        let _turn = bench.or(writer).map(Bench::take_turn);
        bench.map(|bench| bench.admit(|| Intent::of(self.name, &arguments))).transpose()?;
        (self.run)(served, arguments).map(reply::cut)
    }
}
