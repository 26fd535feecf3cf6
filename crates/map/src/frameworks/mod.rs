//! What each framework's calls mean. A new framework is a file, and a line in [`ALL`].

mod actix;
mod axum;
mod django;
mod express;
mod fastapi;
mod flask;
mod folders;
mod go;
mod inflect;
mod laravel;
mod nestjs;
mod rails;
mod rest_framework;
mod route_file;
mod spring;

pub use django::{SETTINGS as DJANGO_SETTINGS, setting as django_setting};

use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub struct Framework {
    pub id: &'static str,
    /// The modules that it is imported from.
    pub packages: &'static [&'static str],
    /// The types that mark a parameter or a field as a router.
    pub router_types: &'static [&'static str],
    pub joining: Joining,
    /// A call of something in one of the packages, by the path after the package's name.
    pub function: for<'a> fn(&mut Machine<'a>, &str, &Call<'a>) -> Option<Value>,
    /// A call of a method on one of its routers.
    pub method: for<'a> fn(&mut Machine<'a>, RouterId, &str, &Call<'a>) -> Option<Value>,
}

/// How a prefix and a path become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    /// With nothing between them.
    Verbatim,
    /// With one slash between them.
    Slashed,
    /// With one slash between them and none at the end.
    Trimmed,
}

const ALL: &[&Framework] = &[
    &django::DJANGO,
    &rest_framework::REST_FRAMEWORK,
    &fastapi::FASTAPI,
    &flask::FLASK,
    &express::EXPRESS,
    &express::HONO,
    &express::KOA,
    &express::FASTIFY,
    &nestjs::NESTJS,
    &go::NET_HTTP,
    &go::GIN,
    &go::ECHO,
    &go::FIBER,
    &go::CHI,
    &go::GORILLA,
    &axum::AXUM,
    &actix::ACTIX,
];

/// What frameworks remember from one call to another.
#[derive(Default)]
pub struct Notes {
    django: django::Notes,
    nestjs: nestjs::Notes,
}

/// The framework that a library path leads into, and the rest of the path.
fn find(path: &str) -> Option<(&'static Framework, &str)> {
    ALL.iter().find_map(|framework| {
        let rest = framework.packages.iter().find_map(|package| {
            let rest = path.strip_prefix(package)?;
            if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
        })?;
        Some((*framework, rest))
    })
}

fn last_segment(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Whether a name that is declared nowhere may come from `import *` of this module.
pub fn is_library(path: &str) -> bool {
    find(path).is_some() || crate::models::is_library(path)
}

pub fn of_router_type(path: &str) -> Option<&'static Framework> {
    let (framework, rest) = find(path)?;
    framework.router_types.contains(&last_segment(rest)).then_some(framework)
}

pub fn call<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    let (framework, rest) = find(path)?;
    (framework.function)(machine, rest, call)
}

/// Adds the routes that come from declarations and folders, not from calls.
pub fn finish(machine: &mut Machine<'_>) {
    django::finish(machine);
    nestjs::finish(machine);
    spring::finish(machine);
    rails::routes(machine.sources, &mut machine.map);
    laravel::routes(machine.sources, &mut machine.map);
    folders::routes(machine.sources, &mut machine.map);
}

/// Each way to pick one item from each list, up to a number that no real controller reaches.
fn combinations<'l, A, B, C>(
    a: &'l [A],
    b: &'l [B],
    c: &'l [C],
) -> impl Iterator<Item = (&'l A, &'l B, &'l C)> {
    a.iter()
        .flat_map(move |a| b.iter().flat_map(move |b| c.iter().map(move |c| (a, b, c))))
        .take(64)
}
