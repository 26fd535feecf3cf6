//! The system calls that reach past namespaces or Landlock.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use crate::error::Step;

/// The user's keyrings, the kernel's log and probes, and `io_uring`, which can open sockets itself.
const REFUSED: &[c_long] = &[
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_syslog,
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
];

/// Without an IPC namespace, these reach the host's memory segments, semaphores and queues.
#[cfg(target_pointer_width = "64")]
const HOST_IPC: &[c_long] = &[
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
];
/// There is no filter for these processors, so nothing runs on them.
#[cfg(not(target_pointer_width = "64"))]
const HOST_IPC: &[c_long] = &[];

/// What `chattr` asks, which needs only a file that is open for reading.
const SET_FLAGS: c_int = 0x4008_6602;
const SET_ATTRIBUTES: c_int = 0x401C_5820;

/// The x32 interface has the same calls with this bit set.
const X32: i64 = 0x4000_0000;

/// Every other family is refused. No namespace holds `AF_VSOCK`, for one.
pub(super) struct Sockets {
    pub internet: bool,
    pub unix: bool,
}

pub(super) fn filter(sockets: Sockets, shares_host: bool) -> io::Result<BpfProgram> {
    build(sockets, shares_host).step("building the seccomp filter")
}

fn build(sockets: Sockets, shares_host: bool) -> Result<BpfProgram, BackendError> {
    let argument = |index, test, value: c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64)
    };
    let mut refused: Vec<_> = REFUSED.iter().map(|&call| (call, Vec::new())).collect();

    let mut families = Vec::new();
    if sockets.internet {
        families.extend([libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK]);
    }
    if sockets.unix {
        families.push(libc::AF_UNIX);
    } else {
        // One end of a datagram pair can still send to any address. `SOCK_RAW` means the same.
        let kind = |kind| SeccompRule::new(vec![argument(1, SeccompCmpOp::MaskedEq(0xF), kind)?]);
        refused.push((libc::SYS_socketpair, vec![kind(libc::SOCK_DGRAM)?, kind(libc::SOCK_RAW)?]));
    }
    let is_other = families.into_iter().map(|family| argument(0, SeccompCmpOp::Ne, family));
    let is_other = is_other.collect::<Result<Vec<_>, _>>()?;
    let rules = if is_other.is_empty() { Vec::new() } else { vec![SeccompRule::new(is_other)?] };
    refused.push((libc::SYS_socket, rules));

    if shares_host {
        refused.extend(HOST_IPC.iter().map(|&call| (call, Vec::new())));
        let of_another = SeccompRule::new(vec![argument(0, SeccompCmpOp::Ne, 0)?])?;
        refused.push((libc::SYS_prlimit64, vec![of_another]));
        let is = |request| SeccompRule::new(vec![argument(1, SeccompCmpOp::Eq, request)?]);
        refused.push((libc::SYS_ioctl, vec![is(SET_FLAGS)?, is(SET_ATTRIBUTES)?]));
    }

    compile(refused, SeccompAction::Errno(libc::EPERM as u32))
}

/// A filter that hands `calls` to a listener.
pub(super) fn notifier(calls: impl Iterator<Item = c_long>) -> io::Result<BpfProgram> {
    // The compiler does not know that action, so another stands in for it.
    let calls = calls.map(|call| (call, Vec::new())).collect();
    let mut filter = compile(calls, SeccompAction::Trace(0)).step("building the seccomp filter")?;
    let is_return = |code| u32::from(code) == libc::BPF_RET | libc::BPF_K;
    for step in filter.iter_mut().filter(|s| is_return(s.code) && s.k == libc::SECCOMP_RET_TRACE) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    Ok(filter)
}

/// A call with no rules always gets the action.
fn compile(
    calls: Vec<(c_long, Vec<SeccompRule>)>,
    action: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::new();
    for (call, when) in calls {
        // It is narrower on 32-bit systems.
        #[allow(clippy::useless_conversion)]
        let call = i64::from(call);
        if cfg!(target_arch = "x86_64") {
            rules.insert(call | X32, Vec::new());
        }
        rules.insert(call, when);
    }
    SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?
        .try_into()
}
