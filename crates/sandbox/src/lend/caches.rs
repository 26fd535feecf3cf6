//! The user's downloaded packages, so that builds work without the network.

use super::Lender;
use crate::files;

enum Given {
    /// As a link below the private home, so that the tool can write its locks beside it.
    Link(&'static str),
    Variable(&'static str),
}

struct Cache {
    /// Names the tool's folder.
    variable: &'static str,
    /// Where that folder is otherwise, below the home folder.
    usual: &'static [&'static str],
    part: &'static str,
    given: Given,
}

const fn cargo(part: &'static str, link: &'static str) -> Cache {
    Cache { variable: "CARGO_HOME", usual: &[".cargo"], part, given: Given::Link(link) }
}

const fn named(variable: &'static str, usual: &'static [&'static str]) -> Cache {
    Cache { variable, usual, part: "", given: Given::Variable(variable) }
}

const fn at_home(usual: &'static [&'static str], given: Given) -> Cache {
    Cache { variable: "", usual, part: "", given }
}

const CACHES: &[Cache] = &[
    // Cargo unpacks the crates again, into the private home.
    cargo("registry/index", ".cargo/registry/index"),
    cargo("registry/cache", ".cargo/registry/cache"),
    cargo("git/db", ".cargo/git/db"),
    named("GOMODCACHE", &[]),
    Cache {
        variable: "GOPATH",
        usual: &["go"],
        part: "pkg/mod",
        given: Given::Variable("GOMODCACHE"),
    },
    named("COREPACK_HOME", &[".cache/node/corepack"]),
    at_home(&[".m2/repository"], Given::Link(".m2/repository")),
    at_home(&[".nuget/packages"], Given::Variable("NUGET_FALLBACK_PACKAGES")),
    at_home(&[".yarn/berry/cache"], Given::Link(".yarn/berry/cache")),
    // What `pip install --user` put there.
    at_home(&[".local/lib"], Given::Link(".local/lib")),
];

pub(super) fn lend(lender: &mut Lender<'_>) {
    for cache in CACHES {
        let Some(root) = lender.host.folder(cache.variable, cache.usual) else { continue };
        let source = if cache.part.is_empty() { root } else { root.join(cache.part) };
        if !lender.host.may_show(&source) {
            continue;
        }
        lender.show(&source);
        match cache.given {
            Given::Variable(name) => lender.set(name, source.as_str()),
            // If something is there already, it is ours or a set-up command's.
            Given::Link(name) => drop(
                files::make_room(&lender.spec.home(), name)
                    .and_then(|link| files::symlink(&source, &link)),
            ),
        }
    }
}
