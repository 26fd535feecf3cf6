//! The view as Landlock rules, which can only grant: nothing is taken back inside a granted folder.

use std::io;

use camino::Utf8Path;
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::CWD;

use super::mounts::{DEVICES, is_folder, open};
use crate::error::Step;
use crate::files;
use crate::view::{Mode, View};

/// Before this one, any file could be truncated.
const OLDEST: ABI = ABI::V3;
const NEWEST: ABI = ABI::V9;

/// A ruleset that fails on what the kernel lacks, where the default would do without it.
fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Whether Unix sockets can be kept apart from the host's, both abstract and by path.
pub(super) fn governs_sockets() -> bool {
    strict().handle_access(AccessFs::ResolveUnix).is_ok()
}

fn has_scopes() -> bool {
    strict().scope(Scope::Signal).is_ok()
}

pub(crate) fn gaps(view: &View) -> Vec<&'static str> {
    let is_exposed = |mode| {
        view.entries.iter().any(|(path, &m)| m == mode && view.around(path) == Some(Mode::Write))
    };
    let gaps = [
        (true, "Loopback is off, since it would be the host's: tests that start a server fail."),
        (true, "Commands cannot use /tmp ($TMPDIR works), shared memory or pseudo-terminals."),
        (true, "Commands can list your processes, and tell whether a file outside exists."),
        (
            is_exposed(Mode::Read),
            "Commands can change protected files inside the worktree, such as .git.",
        ),
        (is_exposed(Mode::Hidden), "Commands can read secret files that are inside the worktree."),
        (!governs_sockets(), "Commands cannot open Unix sockets, even among themselves."),
        (!has_scopes(), "Commands can signal your other processes."),
    ];
    gaps.into_iter().filter_map(|(applies, gap)| applies.then_some(gap)).collect()
}

pub(super) fn rules(view: &View) -> io::Result<RulesetCreated> {
    let handled = [NEWEST, ABI::V5, OLDEST]
        .map(AccessFs::from_all)
        .into_iter()
        .find(|&all| strict().handle_access(all).is_ok())
        .ok_or_else(|| io::Error::other("it is turned off, or older than Linux 6.2"))?;
    let mut ruleset = strict().handle_access(handled).step("Landlock")?;
    if has_scopes() {
        ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket).step("Landlock")?;
    }
    let mut rules = ruleset.create().step("Landlock")?;

    let read = AccessFs::from_read(OLDEST);
    let write = handled & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev);
    for (path, mode) in &view.entries {
        match mode {
            Mode::Write => grant(&mut rules, path, write)?,
            Mode::Read => grant_around_hidden(&mut rules, view, path, read)?,
            Mode::Hidden | Mode::Temp => {}
        }
    }
    // Landlock itself keeps a command from the environment and memory of processes outside.
    grant(&mut rules, "/proc".into(), AccessFs::ReadFile | AccessFs::ReadDir)?;
    for device in DEVICES {
        grant(&mut rules, device.into(), AccessFs::ReadFile | AccessFs::WriteFile)?;
    }
    Ok(rules)
}

pub(super) fn enforce(rules: RulesetCreated) -> io::Result<()> {
    match rules.restrict_self().map(|status| status.ruleset) {
        Ok(RulesetStatus::FullyEnforced) => Ok(()),
        _ => Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP)),
    }
}

/// For namespaces, where the kernel can: a read-only mount does not stop a connection to a socket
/// in it, and a set-up command shares the host's abstract sockets along with its network.
pub(super) fn fence_sockets(view: &View) -> io::Result<()> {
    if !has_scopes() {
        return Ok(());
    }
    let ruleset = strict().scope(Scope::AbstractUnixSocket).step("Landlock")?;
    if !governs_sockets() {
        return enforce(ruleset.create().step("Landlock")?);
    }
    // Any rule about files forbids moves between folders, unless they are granted too.
    let access = AccessFs::ResolveUnix | AccessFs::Refer;
    let mut rules = ruleset.handle_access(access).and_then(Ruleset::create).step("Landlock")?;
    for (path, _) in view.entries.iter().filter(|(_, mode)| **mode == Mode::Write) {
        grant(&mut rules, path, access)?;
    }
    enforce(rules)
}

/// Grants a folder whole if nothing in it is hidden, and otherwise piece by piece.
fn grant_around_hidden(
    rules: &mut RulesetCreated,
    view: &View,
    path: &Utf8Path,
    access: BitFlags<AccessFs>,
) -> io::Result<()> {
    let hidden: Vec<_> = view.below(path).filter(|(_, mode)| **mode == Mode::Hidden).collect();
    if hidden.is_empty() {
        return grant(rules, path, access);
    }
    if !hidden.iter().any(|(hidden, _)| hidden.is_dir()) {
        grant(rules, path, AccessFs::ReadDir.into())?;
    }
    for (child, kind) in files::entries(path) {
        if !kind.is_symlink() && !view.entries.contains_key(&child) {
            grant_around_hidden(rules, view, &child, access)?;
        }
    }
    Ok(())
}

/// What cannot be opened is not granted.
fn grant(
    rules: &mut RulesetCreated,
    path: &Utf8Path,
    mut access: BitFlags<AccessFs>,
) -> io::Result<()> {
    let Ok(file) = open(CWD, path.as_str()) else { return Ok(()) };
    if !is_folder(&file)? {
        access &= AccessFs::from_file(NEWEST);
    }
    if !access.is_empty() {
        rules.add_rule(PathBeneath::new(file, access)).step(path)?;
    }
    Ok(())
}
