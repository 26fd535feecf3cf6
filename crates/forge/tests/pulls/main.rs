//! Pull requests, against a stand-in for GitHub on loopback and against a real Gitea.
#![cfg(test)]

mod choice;
mod gitea;
mod github;
mod key;
mod mock;

use baba_forge::{Destination, NewPull, Result, Servers};

type Variables<'a> = &'a [(&'a str, &'a str)];

const PULL: NewPull<'_> =
    NewPull { title: "Fix it", body: "Plan", head: "agent/a#1", base: "main" };

fn env(variables: Variables<'_>) -> impl Fn(&str) -> Option<String> {
    |name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
}

fn find(remote: &str, variables: Variables<'_>) -> Result<Option<Destination>> {
    Destination::find(remote, Servers::default(), &env(variables))
}
