//! A `vendor` folder that git ignores: Composer's, Bundler's, Go's or Cargo's.

use camino::Utf8Path;

use super::{Lender, descend, name};
use crate::files;

pub(super) fn lend(lender: &mut Lender<'_>, project: &Utf8Path) {
    let relative = project.join("vendor");
    let Some(source) = lender.installed(&relative) else { return };
    lender.lend(&source, &relative, |moved, target| {
        files::entries(&source).iter().try_for_each(|(entry, kind)| match name(entry) {
            // Composer's loader finds the project's code from where its own files really lie.
            "composer" | "bin" if kind.is_dir() => {
                descend(entry, target, |e, to| moved.copy(e, to))
            }
            _ if kind.is_file() => moved.copy(entry, target),
            _ => moved.link(entry, target),
        })
    });
}
