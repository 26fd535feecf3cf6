//! `node_modules`, as npm, Yarn and pnpm lay it out.

use camino::Utf8Path;

use super::{Lender, descend, name};
use crate::files;

/// Tools make these again, in the worktree.
const CACHES: [&str; 6] = [".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro"];

pub(super) fn lend(lender: &mut Lender<'_>, project: &Utf8Path) {
    let relative = project.join("node_modules");
    let Some(source) = lender.installed(&relative) else { return };
    let is_lent = lender.lend(&source, &relative, |moved, target| {
        files::entries(&source).iter().try_for_each(|(entry, kind)| match name(entry) {
            name if CACHES.contains(&name) => Ok(()),
            // pnpm's launchers are scripts, which find their package from where they lie.
            ".bin" if kind.is_dir() => descend(entry, target, |e, to| moved.copy(e, to)),
            // A scope may hold the workspace's own packages.
            name if name.starts_with('@') && kind.is_dir() => {
                descend(entry, target, |e, to| moved.link(e, to))
            }
            _ if kind.is_file() => moved.copy(entry, target),
            _ => moved.link(entry, target),
        })
    });
    if is_lent {
        // It would find the folder changed, and try to install again.
        lender.set("pnpm_config_verify_deps_before_run", "false");
    }
}
