//! Confinement on Linux. It is set up in the helper, which starts with one thread.

pub(crate) mod landlock;
mod metadata;
mod mounts;
mod namespaces;
pub(crate) mod orphans;
mod seccomp;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use self::seccomp::Sockets;
use crate::Confinement;
use crate::error::Step;
use crate::launch::Order;

/// Arranges that `command`, when spawned, is confined and cannot shake off its children.
pub(crate) fn confine(order: &Order, command: &mut Command) -> io::Result<()> {
    match order.confinement {
        Confinement::Namespaces => {
            namespaces::enter(order.network)?;
            mounts::build_root(&order.view)?;
            drop_privileges()?;
            landlock::fence_sockets(&order.view)?;
            let filter = seccomp::filter(Sockets { internet: true, unix: true }, false)?;
            seccompiler::apply_filter(&filter).step("applying seccomp")
        }
        Confinement::Landlock => {
            orphans::adopt()?;
            let mut rules = Some(landlock::rules(&order.view)?);
            let sockets = Sockets { internet: order.network, unix: landlock::governs_sockets() };
            let filter = seccomp::filter(sockets, true)?;
            drop_privileges()?;
            metadata::mediate(order.view.clone())?;
            // Only the child is restricted, which puts the helper beyond its signals.
            let restrict = move || {
                landlock::enforce(rules.take().ok_or(io::ErrorKind::InvalidInput)?)?;
                seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())
            };
            // SAFETY: the closure only makes system calls and frees what it owns; it takes no lock.
            #[allow(unsafe_code)]
            unsafe {
                command.pre_exec(restrict)
            };
            Ok(())
        }
        Confinement::Seatbelt | Confinement::None => orphans::adopt(),
        Confinement::E2b | Confinement::Daytona => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// With `no_new_privs`, not even root regains a capability by running a program.
fn drop_privileges() -> io::Result<()> {
    thread::set_no_new_privs(true).step("giving up new privileges")?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    thread::set_capabilities(None, sets).step("dropping capabilities")?;
    // Commands must not trace the helper, nor take its socket through `/proc`.
    set_dumpable_behavior(DumpableBehavior::NotDumpable).step("closing the helper to tracing")
}
