//! Waits for the shell or for the tether to be cut, and then leaves nothing running.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::process::Child;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};

use crate::Ending;

/// `begin` is what remains to do once the shell runs. If it fails, the shell is ended.
pub(super) fn until_ended(
    shell: Child,
    mut tether: UnixStream,
    begin: impl FnOnce() -> io::Result<()>,
) -> io::Result<Ending> {
    let shell = Pid::from_child(&shell);
    let watcher = std::thread::Builder::new().spawn(move || {
        let _ = tether.read_exact(&mut [0]);
        // The shell may have left the group that it led.
        let _ = kill_process(shell, Signal::KILL);
    });
    let ending = watcher.and_then(|_| begin()).and_then(|()| wait_for(shell));
    let _ = kill_process_group(shell, Signal::KILL);
    #[cfg(target_os = "linux")]
    crate::linux::orphans::end_all();
    ending
}

/// Orphans that have become ours are reaped on the way.
fn wait_for(shell: Pid) -> io::Result<Ending> {
    loop {
        if let Some((pid, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
            && pid == shell
        {
            return Ok(match status.terminating_signal() {
                Some(signal) => Ending::Signal(signal),
                None => Ending::Exit(status.exit_status().unwrap_or(-1)),
            });
        }
    }
}
