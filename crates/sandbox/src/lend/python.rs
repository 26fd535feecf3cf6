//! A virtual environment, made again in the worktree so that editable installs import its code.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Lender, Move, descend, name};
use crate::{files, toolchains};

const NAMES: [&str; 3] = [".venv", "venv", "env"];
const CONFIG: &str = "pyvenv.cfg";

pub(super) fn lend(lender: &mut Lender<'_>, project: &Utf8Path) {
    let Some((source, relative)) = find(lender, project) else { return };
    let Ok(interpreter) = source.join("bin/python").canonicalize_utf8() else { return };
    let is_lent = lender.lend(&source, &relative, |moved, target| {
        files::entries(&source).iter().try_for_each(|(entry, kind)| match name(entry) {
            // uv locks this file, which it must be able to write.
            ".lock" => Ok(()),
            "bin" if kind.is_dir() => descend(entry, target, |program, bin| {
                // The chain of links to the interpreter may pass through what is not visible.
                if program.is_symlink()
                    && program.canonicalize_utf8().is_ok_and(|p| p == interpreter)
                {
                    files::symlink(&interpreter, &bin.join(name(program)))
                } else if name(program).starts_with("python") && !is_script(program) {
                    fs::copy(program, bin.join(name(program))).map(drop)
                } else {
                    moved.copy(program, bin)
                }
            }),
            "lib" | "lib64" if kind.is_dir() => {
                descend(entry, target, |e, to| library(moved, e, to))
            }
            _ => moved.copy(entry, target),
        })
    });
    if !is_lent {
        return;
    }
    let config = fs::read_to_string(source.join(CONFIG)).unwrap_or_default();
    let settings = config.lines().filter_map(|line| line.split_once('='));
    let home = settings.filter(|(key, _)| key.trim() == "home").map(|(_, home)| home.trim().into());
    for bin in home.chain(interpreter.parent()).filter(|bin| bin.ends_with("bin")) {
        for folder in toolchains::installation(&lender.host, bin) {
            lender.show(&folder);
        }
    }
    let target = lender.spec.workdir.join(relative);
    lender.set("VIRTUAL_ENV", target.as_str());
    lender.set("UV_NO_SYNC", "1");
    lender.put_on_path(target.join("bin"));
}

/// The project's own environment, or else for the root the active one, and its place in the worktree.
fn find(lender: &Lender<'_>, project: &Utf8Path) -> Option<(Utf8PathBuf, Utf8PathBuf)> {
    let own = NAMES.iter().filter_map(|name| {
        let relative = project.join(name);
        Some((lender.installed(&relative)?, relative))
    });
    let active = lender.host.folder("VIRTUAL_ENV", &[]).filter(|_| project == "");
    let active = active.and_then(|folder| folder.canonicalize_utf8().ok());
    // `python -m venv .` makes an environment of a whole checkout, or of the home folder.
    let active = active.filter(|f| lender.host.may_show(f) && !f.join(".git").exists());
    own.chain(active.map(|folder| (folder, NAMES[0].into())))
        .find(|(folder, _)| folder.join(CONFIG).is_file())
}

fn is_script(program: &Utf8Path) -> bool {
    let mut start = [0; 2];
    let read =
        fs::File::open(program).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
    program.is_symlink() || read.is_err() || &start == b"#!"
}

/// One entry of `lib`. Only `python3.x/site-packages` needs more than a link.
fn library(moved: &Move<'_>, entry: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
    if entry.is_symlink() || !entry.join("site-packages").is_dir() {
        return moved.link(entry, folder);
    }
    descend(entry, folder, |inner, folder| match name(inner) {
        "site-packages" => descend(inner, folder, |entry, folder| package(moved, entry, folder)),
        _ => moved.link(inner, folder),
    })
}

fn package(moved: &Move<'_>, entry: &Utf8Path, folder: &Utf8Path) -> io::Result<()> {
    // Each build backend has its own way to say where an editable project lies.
    let is_finder = name(entry).starts_with('_') && entry.extension() == Some("py");
    match entry.extension() {
        _ if name(entry) == "__pycache__" => Ok(()),
        Some("pth" | "egg-link") => moved.copy(entry, folder),
        _ if is_finder => moved.copy(entry, folder),
        _ => moved.link(entry, folder),
    }
}
