//! Links, permissions, owners and shells: all that differs between operating systems.

pub use self::system::HAS_LINKS;
pub(crate) use self::system::*;

/// Whether this user may make files in `folder`.
pub fn is_writable_folder(folder: &camino::Utf8Path) -> bool {
    folder.is_dir() && is_writable(folder)
}

/// False where files have no such permission.
pub fn is_executable(metadata: &std::fs::Metadata) -> bool {
    mode(metadata).is_some_and(|mode| mode & 0o100 != 0)
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::{fs, io};

    use camino::Utf8Path;
    use rustix::process::{Pid, Signal, kill_process_group};

    /// Whether any user may create symbolic links.
    pub const HAS_LINKS: bool = true;

    pub fn mode(metadata: &fs::Metadata) -> Option<u32> {
        Some(metadata.mode() & 0o777)
    }

    pub fn set_mode(file: &Utf8Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(file, fs::Permissions::from_mode(mode & 0o777))
    }

    /// Only root may give a file away, and only root's files would otherwise lock the owner out.
    pub fn copy_owner(from: &Utf8Path, to: &Utf8Path) {
        if let Ok(metadata) = from.metadata() {
            let _ = std::os::unix::fs::lchown(to, Some(metadata.uid()), Some(metadata.gid()));
        }
    }

    /// The same for all names of a file that has several.
    pub fn hard_link_id(file: &Utf8Path) -> Option<(u64, u64)> {
        let metadata = file.symlink_metadata().ok()?;
        (metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
    }

    pub fn symlink(target: &str, link: &Utf8Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    /// In a process group of its own, so that whatever it starts can be ended with it.
    pub fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).process_group(0);
        command
    }

    /// A watcher in the script's process group ends that group when our end of stdin closes.
    pub fn tethered_shell(script: &str) -> Command {
        let mut command = shell(
            r#"exec 3<&0 < /dev/null; (read -r _ <&3; kill -s KILL 0) > /dev/null 2>&1 & exec sh -c "$1" 3<&-"#,
        );
        command.args(["sh", script]).stdin(std::process::Stdio::piped());
        command
    }

    /// Ctrl-C goes to the terminal's whole process group, and must not cut a commit short.
    pub fn shield_from_interrupt(command: &mut Command) {
        command.process_group(0);
    }

    pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
    }

    pub fn end_group(child: &mut Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }

    pub fn is_writable(path: &Utf8Path) -> bool {
        rustix::fs::access(path.as_std_path(), rustix::fs::Access::WRITE_OK).is_ok()
    }

    pub fn free_bytes(path: &Utf8Path) -> Option<u64> {
        let disk = rustix::fs::statvfs(path.as_std_path()).ok()?;
        // Some virtual file systems report no size at all.
        (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
    }
}

#[cfg(not(unix))]
mod system {
    use std::process::{Child, Command};
    use std::{fs, io};

    use camino::Utf8Path;

    /// Whether any user may create symbolic links.
    pub const HAS_LINKS: bool = false;

    pub fn mode(_: &fs::Metadata) -> Option<u32> {
        None
    }

    pub fn set_mode(_: &Utf8Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn copy_owner(_: &Utf8Path, _: &Utf8Path) {}

    pub fn hard_link_id(_: &Utf8Path) -> Option<(u64, u64)> {
        None
    }

    pub fn symlink(_: &str, _: &Utf8Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn shell(script: &str) -> Command {
        let mut command = Command::new("cmd");
        command.args(["/C", script]);
        command
    }

    pub fn tethered_shell(script: &str) -> Command {
        let mut command = shell(script);
        command.stdin(std::process::Stdio::null());
        command
    }

    pub fn shield_from_interrupt(_: &mut Command) {}

    pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub fn end_group(child: &mut Child) {
        let _ = child.kill();
    }

    pub fn is_writable(path: &Utf8Path) -> bool {
        path.metadata().is_ok_and(|found| !found.permissions().readonly())
    }

    pub fn free_bytes(_: &Utf8Path) -> Option<u64> {
        None
    }
}
