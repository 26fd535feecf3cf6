//! The helper's `main`: take the order, confine, run, report.

use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::io::{FdFlags, fcntl_setfd};

use super::{FLAG, Report, supervise, wire};
use crate::error::Step;
use crate::launch::{Order, shell};
use crate::{Confinement, Ending, seatbelt};

/// Linux refuses an argument of 128 KiB.
const MAX_ARGUMENT: usize = 100 << 10;

pub(crate) fn enter_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        std::process::exit(if serve().is_ok() { 0 } else { 2 });
    }
}

fn serve() -> io::Result<()> {
    // No terminal to type into, and no signal meant for the caller's group.
    rustix::process::setsid()?;
    close_inherited()?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let report: Report = obey(wire::receive(&socket)?, &socket).map_err(|error| error.to_string());
    wire::send(&socket, &report)
}

fn obey(order: Order, socket: &UnixStream) -> io::Result<Ending> {
    let (shell, flag) = shell();
    let mut command = Command::new(shell);
    if order.confinement == Confinement::Seatbelt {
        command = Command::new(seatbelt::PROGRAM);
        command.args(seatbelt::arguments(&order.view, order.network)).arg(shell);
    }
    command.arg(flag).current_dir(&order.dir).process_group(0).stdin(Stdio::null());
    command.envs(order.variables.iter().map(|(name, value)| (name, value)));

    // Before any pipe is made: this may fork, and the parent would hold the pipe open.
    #[cfg(target_os = "linux")]
    crate::linux::confine(&order, &mut command)?;

    let mut feeds: Vec<(PipeWriter, Vec<u8>)> = Vec::new();
    let mut script = None;
    if order.command.len() <= MAX_ARGUMENT {
        command.arg(&order.command);
    } else {
        let (reader, writer) = io::pipe()?;
        fcntl_setfd(&reader, FdFlags::empty())?;
        command.arg(format!(r#"eval "$(command -p cat <&{0})" {0}<&-"#, reader.as_raw_fd()));
        feeds.push((writer, order.command.clone().into()));
        script = Some(reader);
    }
    if let Some(bytes) = order.stdin {
        let (reader, writer) = io::pipe()?;
        command.stdin(reader);
        feeds.push((writer, bytes));
    }

    let tether = socket.try_clone()?;
    let child = command.spawn().step(format_args!("starting {shell} in {}", order.dir))?;
    drop((command, script));
    supervise::until_ended(child, tether, || {
        for (mut pipe, bytes) in feeds {
            std::thread::Builder::new().spawn(move || pipe.write_all(&bytes))?;
        }
        Ok(())
    })
}

/// A descriptor that the caller's own parent left open would lead out of any confinement.
#[allow(unsafe_code)]
fn close_inherited() -> io::Result<()> {
    let folder = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let names = std::fs::read_dir(folder)?.flatten();
    let open: Vec<i32> = names.filter_map(|name| name.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: `main` has only begun, so nothing in this process owns a descriptor. The
        // listing's own is closed by now, which makes this call fail harmlessly.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}
