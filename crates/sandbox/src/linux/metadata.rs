//! Modes, owners and times, which Landlock does not govern.
//!
//! Seccomp hands these calls to the helper, which makes the change itself if the file is in a
//! writable folder. It never lets the call go on, since the command could change the path meanwhile.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::mpsc;

use camino::Utf8Path;
use libc::c_long;
use rustix::fs::{self, AtFlags, CWD, OFlags, ResolveFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::error::Step;
use crate::view::{Mode, View};

const MAX_PATH: usize = 4096;

/// Which arguments of a call name its file. Those of the change come next.
#[derive(Clone, Copy)]
enum Names {
    Descriptor,
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    Path {
        flags: i32,
    },
    FolderAndPath {
        flags_at: Option<usize>,
    },
}

#[derive(Clone, Copy)]
enum Change {
    Mode,
    Owner,
    Times,
}

const CALLS: &[(c_long, Names, Change)] = &[
    (libc::SYS_fchmod, Names::Descriptor, Change::Mode),
    (libc::SYS_fchmodat, Names::FolderAndPath { flags_at: None }, Change::Mode),
    (452, Names::FolderAndPath { flags_at: Some(3) }, Change::Mode), // fchmodat2
    (libc::SYS_fchown, Names::Descriptor, Change::Owner),
    (libc::SYS_fchownat, Names::FolderAndPath { flags_at: Some(4) }, Change::Owner),
    (libc::SYS_utimensat, Names::FolderAndPath { flags_at: Some(3) }, Change::Times),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Names::Path { flags: 0 }, Change::Mode),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Names::Path { flags: 0 }, Change::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Names::Path { flags: libc::AT_SYMLINK_NOFOLLOW }, Change::Owner),
];

/// Tools do without extended attributes, and C libraries no longer use the old calls for times.
const UNSUPPORTED: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    463, // setxattrat
    466, // removexattrat
    469, // file_setattr
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

/// Binds this thread and all that it starts. The thread that answers starts first, and so is free.
pub(super) fn mediate(view: View) -> io::Result<()> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || receiver.recv().map(|fd| answer(&fd, &view)))?;

    let calls = CALLS.iter().map(|call| call.0).chain(UNSUPPORTED.iter().copied());
    let mut filter = super::seccomp::notifier(calls)?;
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
    let flags =
        libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: `program` describes `filter`, whose instructions have the kernel's layout.
    match unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    } {
        ..0 => Err(io::Error::last_os_error()).step("listening to seccomp"),
        // SAFETY: the call has returned a new descriptor, which nothing else owns.
        fd => sender.send(unsafe { OwnedFd::from_raw_fd(fd as i32) }).step("listening to seccomp"),
    }
}

fn answer(listener: &OwnedFd, view: &View) {
    let listener = listener.as_raw_fd();
    loop {
        // SAFETY: all zeros is a valid request, and what the kernel asks for.
        let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this writes one `seccomp_notif`.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } != 0 {
            match Errno::from_io_error(&io::Error::last_os_error()) {
                Some(Errno::INTR | Errno::NOENT) => continue,
                // Once the listener is closed, the calls fail.
                _ => return,
            }
        }
        let error = change(&request, view).err().map(|e| e.raw_os_error().unwrap_or(libc::EPERM));
        let error = -error.unwrap_or(0);
        let mut reply = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags: 0 };
        // SAFETY: this reads one `seccomp_notif_resp`. It fails only if the caller has died.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) };
    }
}

fn change(request: &libc::seccomp_notif, view: &View) -> io::Result<()> {
    let known = CALLS.iter().find(|call| call.0 == c_long::from(request.data.nr));
    let &(_, names, change) = known.ok_or(Errno::OPNOTSUPP)?;
    let (caller, all) = (Caller(request.pid), &request.data.args);
    let (file, rest) = match names {
        Names::Descriptor => (caller.descriptor(all[0] as i32)?, &all[1..]),
        Names::Path { flags } => (caller.file(libc::AT_FDCWD, all[0], flags)?, &all[1..]),
        Names::FolderAndPath { flags_at } => {
            let flags = flags_at.map_or(0, |index| all[index] as i32);
            (caller.file(all[0] as i32, all[1], flags)?, &all[2..])
        }
    };
    // This name stands for the very file that is judged, even if that is a link.
    let held = format!("/proc/self/fd/{}", file.as_raw_fd());
    let path = std::fs::read_link(&held)?;
    if !matches!(view.entry(Utf8Path::new(&path.to_string_lossy())), Some((_, Mode::Write))) {
        return Err(Errno::PERM.into());
    }
    match change {
        Change::Mode => Ok(fs::chmod(held, fs::Mode::from_raw_mode(rest[0] as u32))?),
        Change::Owner => std::os::unix::fs::chown(held, Some(rest[0] as u32), Some(rest[1] as u32)),
        Change::Times => Ok(fs::utimensat(CWD, held, &caller.times(rest[0])?, AtFlags::empty())?),
    }
}

/// The thread that made the call.
struct Caller(u32);

impl Caller {
    fn descriptor(&self, fd: i32) -> io::Result<OwnedFd> {
        let name = if fd == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{fd}") };
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        Ok(fs::open(format!("/proc/{}/{name}", self.0), flags, fs::Mode::empty())?)
    }

    fn file(&self, folder: i32, address: u64, flags: i32) -> io::Result<OwnedFd> {
        let mut bytes = [0; MAX_PATH];
        if address != 0 {
            self.memory()?.read_at(&mut bytes, address)?;
        }
        let path = std::ffi::CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::NAMETOOLONG)?;
        if address == 0 || (path.is_empty() && flags & libc::AT_EMPTY_PATH != 0) {
            return self.descriptor(folder);
        }
        // C libraries build `lchmod` on this name, which for us would mean our own descriptor.
        let own = path.to_str().ok().and_then(|path| path.strip_prefix("/proc/self/fd/"));
        if let Some(fd) = own.and_then(|fd| fd.parse().ok()) {
            return self.descriptor(fd);
        }
        let mut how = OFlags::PATH | OFlags::CLOEXEC;
        how.set(OFlags::NOFOLLOW, flags & libc::AT_SYMLINK_NOFOLLOW != 0);
        let folder = self.descriptor(if bytes[0] == b'/' { libc::AT_FDCWD } else { folder })?;
        Ok(fs::openat2(folder, path, how, fs::Mode::empty(), ResolveFlags::NO_MAGICLINKS)?)
    }

    fn times(&self, address: u64) -> io::Result<Timestamps> {
        let mut words = [[0; 8]; 4];
        if address != 0 {
            self.memory()?.read_exact_at(words.as_flattened_mut(), address)?;
        }
        let time = |index: usize| {
            let [seconds, nanoseconds] = [index, index + 1].map(|at| i64::from_ne_bytes(words[at]));
            let tv_nsec = if address == 0 { fs::UTIME_NOW } else { nanoseconds as _ };
            Timespec { tv_sec: seconds, tv_nsec }
        };
        Ok(Timestamps { last_access: time(0), last_modification: time(2) })
    }

    fn memory(&self) -> io::Result<File> {
        File::open(format!("/proc/{}/mem", self.0))
    }
}
