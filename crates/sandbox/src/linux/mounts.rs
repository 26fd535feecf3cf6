//! Builds a root file system that holds the view and nothing else, and moves into it.
//!
//! Earlier commands could write in some of these folders, so every step goes by descriptor and
//! follows no link.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use camino::Utf8Path;
use rustix::fs::{self, AtFlags, CWD, FileType, OFlags, ResolveFlags};
use rustix::io::Errno;
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MountPropagationFlags, MoveMountFlags,
    OpenTreeFlags, UnmountFlags,
};

use crate::error::Step;
use crate::view::{Mode, View};

pub(super) const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/ptmx", "pts/ptmx"),
];
/// In the new root: the blank files and folders that are laid over hidden ones.
const BLANKS: &str = ".hidden";

const READ_ONLY: MountAttrFlags = MountAttrFlags::MOUNT_ATTR_RDONLY;
const NO_DEVICES: MountAttrFlags = MountAttrFlags::MOUNT_ATTR_NODEV;

enum Source {
    Tree(OwnedFd),
    Blank,
}

pub(super) fn build_root(view: &View) -> io::Result<()> {
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .step("making mounts private")?;
    // All are taken before the new root is attached, or one of them might contain it.
    let mut sources = Vec::new();
    for (path, mode) in with_pins(view) {
        let source = source(view, path, mode).step(format_args!("opening {path}"))?;
        sources.extend(source.map(|source| (path, source)));
    }
    let root = new_file_system("tmpfs", &[("mode", "755")], NO_DEVICES).step("making a root")?;
    attach(&root, &open(CWD, view.temp.as_str())?).step("attaching the root")?;
    mount_kernel_files(&root)?;

    fs::mkdirat(&root, BLANKS, fs::Mode::empty())?;
    let mut blanks = Vec::new();
    for (index, (path, (source, is_folder))) in sources.into_iter().enumerate() {
        let place = make_place(&root, path, is_folder).step(format_args!("placing {path}"))?;
        match source {
            Source::Tree(tree) => attach(&tree, &place),
            Source::Blank => blank(&root, index, is_folder).and_then(|tree| {
                attach(&tree, &place)?;
                blanks.push(tree);
                Ok(())
            }),
        }
        .step(format_args!("mounting {path}"))?;
    }
    let links = view.links.iter().map(|(link, target)| (link.as_path(), target.as_str()));
    for (link, target) in links.chain(DEVICE_LINKS.map(|(link, target)| (link.into(), target))) {
        if let Some((folder, name)) = link.parent().zip(link.file_name()) {
            // In the temporary folder it is there from the last command.
            let _ = make_place(&root, folder, true).and_then(|at| fs::symlinkat(target, at, name));
        }
    }
    // Only now, since they had to take the places of what is mounted in them.
    for tree in blanks.iter().chain([&root]) {
        set_attributes(tree, READ_ONLY, false).step("making the root read-only")?;
    }

    rustix::process::fchdir(&root)?;
    rustix::process::pivot_root(".", ".").step("changing the root")?;
    mount::unmount(".", UnmountFlags::DETACH).step("leaving the old root")?;
    Ok(rustix::process::chdir("/")?)
}

/// The entries, and each writable folder above a protected or hidden one. A mount point cannot be
/// renamed; otherwise the next command would find the file under a name that has no entry.
fn with_pins(view: &View) -> BTreeMap<&Utf8Path, Mode> {
    let mut all = BTreeMap::new();
    for (path, &mode) in &view.entries {
        let above = path.ancestors().skip(1);
        let writable =
            above.take_while(|above| matches!(view.entry(above), Some((_, Mode::Write))));
        all.extend(writable.map(|above| (above, Mode::Write)));
        all.insert(path.as_path(), mode);
    }
    all
}

/// With whether it is a folder. `None` if there is nothing to show or to hide.
fn source(view: &View, path: &Utf8Path, mode: Mode) -> io::Result<Option<(Source, bool)>> {
    let file = match open(CWD, if mode == Mode::Temp { &view.temp } else { path }.as_str()) {
        Ok(file) => file,
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => return Ok(None),
        // We have more rights than a command, but it could open up a folder that it owns.
        Err(Errno::ACCESS) if view.around(path) != Some(Mode::Write) => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    let is_folder = is_folder(&file)?;
    if mode == Mode::Hidden {
        return Ok(Some((Source::Blank, is_folder)));
    }
    let tree = copy_tree(&file, "")?;
    let attributes = if mode == Mode::Read { READ_ONLY | NO_DEVICES } else { NO_DEVICES };
    set_attributes(&tree, attributes, true)?;
    Ok(Some((Source::Tree(tree), is_folder)))
}

/// Read-only, since root needs no capability to write `/proc/sys` or change a device's mode.
fn mount_kernel_files(root: &OwnedFd) -> io::Result<()> {
    let inert = MountAttrFlags::MOUNT_ATTR_NOSUID | MountAttrFlags::MOUNT_ATTR_NOEXEC;
    let processes =
        new_file_system("proc", &[], inert | NO_DEVICES | READ_ONLY).step("mounting /proc")?;
    attach(&processes, &make_place(root, "/proc".into(), true)?)?;
    let terminals =
        new_file_system("devpts", &[("ptmxmode", "666")], inert).step("mounting /dev/pts")?;
    attach(&terminals, &make_place(root, "/dev/pts".into(), true)?)?;
    // Without a controlling terminal, `/dev/tty` leads only to one that a command made itself.
    for device in DEVICES.into_iter().chain(["/dev/tty"]) {
        let Ok(file) = open(CWD, device) else { continue };
        let tree = copy_tree(&file, "")?;
        set_attributes(&tree, READ_ONLY, false).step(device)?;
        attach(&tree, &make_place(root, device.into(), false)?)?;
    }
    Ok(())
}

/// An empty folder, or a file that nobody may open.
fn blank(root: &OwnedFd, index: usize, is_folder: bool) -> rustix::io::Result<OwnedFd> {
    let name = format!("{BLANKS}/{index}");
    create(root, &name, is_folder)?;
    copy_tree(root, &name)
}

/// Opens `path` in the new root, making what is missing of it.
fn make_place(root: &OwnedFd, path: &Utf8Path, folder: bool) -> rustix::io::Result<OwnedFd> {
    let Some((parent, name)) = path.parent().zip(path.file_name()) else { return open(root, ".") };
    let parent = make_place(root, parent, true)?;
    match open(&parent, name) {
        Ok(place) if is_folder(&place)? == folder => return Ok(place),
        Err(Errno::NOENT) => {}
        // A command has put something else here, in the temporary folder.
        Ok(_) if !folder => fs::unlinkat(&parent, name, AtFlags::REMOVEDIR)?,
        Ok(_) | Err(Errno::LOOP) => fs::unlinkat(&parent, name, AtFlags::empty())?,
        Err(error) => return Err(error),
    }
    match create(&parent, name, folder) {
        // Another command may be starting beside this one.
        Ok(()) | Err(Errno::EXIST) => open(&parent, name),
        Err(error) => Err(error),
    }
}

fn create(parent: &OwnedFd, name: &str, is_folder: bool) -> rustix::io::Result<()> {
    if is_folder {
        fs::mkdirat(parent, name, fs::Mode::from_raw_mode(0o755))
    } else {
        fs::mknodat(parent, name, FileType::RegularFile, fs::Mode::empty(), 0)
    }
}

pub(super) fn open(at: impl std::os::fd::AsFd, path: &str) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    fs::openat2(at, path, flags, fs::Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

pub(super) fn is_folder(file: &OwnedFd) -> rustix::io::Result<bool> {
    Ok(FileType::from_raw_mode(fs::fstat(file)?.st_mode) == FileType::Directory)
}

fn copy_tree(at: &OwnedFd, name: &str) -> rustix::io::Result<OwnedFd> {
    let copy = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    mount::open_tree(at, name, copy | OpenTreeFlags::AT_RECURSIVE | OpenTreeFlags::AT_EMPTY_PATH)
}

fn attach(tree: &OwnedFd, place: &OwnedFd) -> rustix::io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    mount::move_mount(tree, "", place, "", flags)
}

fn new_file_system(
    kind: &str,
    options: &[(&str, &str)],
    attributes: MountAttrFlags,
) -> rustix::io::Result<OwnedFd> {
    let context = mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for &(name, value) in options {
        mount::fsconfig_set_string(&context, name, value)?;
    }
    mount::fsconfig_create(&context)?;
    mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)
}

#[allow(unsafe_code)]
fn set_attributes(tree: &OwnedFd, set: MountAttrFlags, recursive: bool) -> io::Result<()> {
    // The kernel's `mount_attr`: what to set, what to clear, propagation, and an id mapping.
    let attributes: [u64; 4] = [set.bits().into(), 0, 0, 0];
    let flags = libc::AT_EMPTY_PATH | if recursive { libc::AT_RECURSIVE } else { 0 };
    let (at, size) = (tree.as_raw_fd(), size_of_val(&attributes));
    // SAFETY: the call only reads the path and `size` bytes of the array, which outlive it.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, at, c"".as_ptr(), flags, attributes.as_ptr(), size)
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
