//! Ends what a command left behind, however it detached itself.

use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::error::Step;

/// From now on, a descendant that loses its parent becomes our child.
pub(super) fn adopt() -> io::Result<()> {
    process::set_child_subreaper(Some(process::getpid())).step("adopting orphans")
}

/// Each round kills our children, whose own children then become ours.
pub(crate) fn end_all() {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => continue,
            Ok(None) => {}
            Err(_) => return,
        }
        if process::getpid().is_init() {
            // In our own namespace, "group 1" is every other process in it.
            let _ = process::kill_process_group(Pid::INIT, Signal::KILL);
            let _ = process::wait(WaitOptions::empty());
            continue;
        }
        let mut outcomes = Vec::new();
        for (child, group) in children() {
            // Its whole group, so that a process cannot stay ahead of us by forking. Every group
            // but ours was made by the command, since we lead the session that it started in.
            if group != process::getpgrp() && !group.is_init() {
                let _ = process::kill_process_group(group, Signal::KILL);
            }
            outcomes.push(process::kill_process(child, Signal::KILL));
        }
        // An unconfined script may leave another user's process, which is not ours to end.
        if outcomes.iter().all(Result::is_err) {
            return;
        }
        let _ = process::wait(WaitOptions::empty());
    }
}

/// With the process group of each. A child that has ended is listed until we reap it.
fn children() -> Vec<(Pid, Pid)> {
    let us = process::getpid();
    let pid = |text: &str| Pid::from_raw(text.parse().ok().filter(|&number| number > 0)?);
    let child = |entry: fs::DirEntry| {
        let child = pid(entry.file_name().to_str()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The name before these fields is any bytes that the process chose.
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(1);
        (pid(fields.next()?)? == us).then_some((child, pid(fields.next()?).unwrap_or(child)))
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
