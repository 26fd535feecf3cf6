//! Runs a command that the user has approved, within a deadline and bounded memory.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8Path;

use crate::platform;

/// Of longer output, this much of its start and of its end is kept.
const KEPT_BYTES: usize = 256 << 10;
const POLL: Duration = Duration::from_millis(5);
/// A server that the command left in another process group may hold the pipe open for ever.
const DRAIN: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// `None` if a signal ended it.
    Exit(Option<i32>),
    Deadline,
}

#[derive(Debug)]
pub struct Ran {
    pub ending: Ending,
    /// Both streams, in the order in which they were written.
    pub output: String,
}

impl Ran {
    /// Whether the shell, or a launcher such as `python -m` or `uv run`, found nothing to run.
    pub fn lacks_program(&self) -> bool {
        const SIGNS: [&str; 5] = [
            ": No module named ",
            "could not determine executable to run",
            "error: no such command",
            "Failed to spawn",
            "command not found",
        ];
        // A traceback quotes the module's name, and is the project's own failure.
        let says_so =
            |line: &str| SIGNS.iter().any(|sign| line.contains(sign)) && !line.contains("named '");
        match self.ending {
            Ending::Exit(Some(126 | 127)) => true,
            Ending::Exit(Some(0)) | Ending::Deadline => false,
            Ending::Exit(_) => self.output.lines().next().is_some_and(says_so),
        }
    }
}

/// `variables` are how text reaches the script without being read as part of it.
pub fn run(
    script: &str,
    dir: &Utf8Path,
    variables: &[(&str, &str)],
    deadline: Instant,
) -> io::Result<Ran> {
    let mut command = platform::shell(script);
    command.envs(variables.iter().copied()).stdin(Stdio::null());
    watch(command, dir, deadline)
}

/// As [`run`], but all that the script has started ends with it, or with us if we are killed.
pub fn run_tethered(script: &str, dir: &Utf8Path, deadline: Instant) -> io::Result<Ran> {
    watch(platform::tethered_shell(script), dir, deadline)
}

fn watch(mut command: Command, dir: &Utf8Path, deadline: Instant) -> io::Result<Ran> {
    let (mut reader, writer) = io::pipe()?;
    command.current_dir(dir).env("NO_COLOR", "1").stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.spawn()?;
    // It holds the pipe's other end.
    drop(command);

    let kept = Arc::new(Mutex::new(Vec::new()));
    let (closed, is_closed) = mpsc::channel::<()>();
    let shared = Arc::clone(&kept);
    thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend_from_slice(&chunk[..length]);
            if kept.len() > 3 * KEPT_BYTES {
                kept.drain(KEPT_BYTES..2 * KEPT_BYTES);
            }
        }
        drop(closed);
    });

    let ending = loop {
        if let Some(status) = child.try_wait()? {
            break Ending::Exit(status.code());
        }
        if Instant::now() >= deadline {
            platform::end_group(&mut child);
            child.wait()?;
            break Ending::Deadline;
        }
        thread::sleep(POLL);
    };
    drop(child.stdin.take());
    let _ = is_closed.recv_timeout(DRAIN);
    let kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(Ran { ending, output: String::from_utf8_lossy(&kept).into_owned() })
}
