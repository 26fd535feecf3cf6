//! New user, mount, process, IPC and network namespaces.
#![allow(unsafe_code)]

use std::os::fd::AsRawFd;
use std::{fs, io};

use rustix::net::{AddressFamily, SocketType};
use rustix::process::{self, Signal, WaitOptions};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::error::Step;

/// Returns in a child that is process 1 of the new namespaces. The caller only waits for it.
pub(super) fn enter(network: bool) -> io::Result<()> {
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    let mut flags =
        UnshareFlags::NEWUSER | UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
    flags.set(UnshareFlags::NEWNET, !network);
    // SAFETY: the danger is in unsharing the descriptor table, which these flags leave alone.
    unsafe { unshare_unsafe(flags) }.step("making namespaces")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")))
        .step("mapping the user")?;
    if !network {
        raise_loopback().step("starting loopback")?;
    }
    // SAFETY: there is one thread, or the kernel would have refused the user namespace.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()).step("starting process 1"),
        0 => Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?),
        _ => {
            let _ = rustix::io::retry_on_intr(|| process::wait(WaitOptions::empty()));
            std::process::exit(0)
        }
    }
}

fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros is a valid `ifreq`.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
    request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_LOOPBACK | libc::IFF_RUNNING) as _;
    // SAFETY: this request reads one `ifreq`, which outlives the call.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
