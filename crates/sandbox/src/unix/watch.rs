//! Starts the helper, gathers the command's output, and cuts the tether when its time is up.

use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{FLAG, Report, wire};
use crate::capture::Capture;
use crate::error::Step;
use crate::launch::{Order, TICK};
use crate::{Ending, Job, Ran, SandboxError};

/// How long the helper may take to end everything. A process stuck in the kernel cannot be ended.
const GRACE: Duration = Duration::from_secs(10);
const CHUNK: usize = 64 << 10;
/// Enough for the largest pipe, yet an end if a writer has survived.
const LAST_CHUNKS: usize = 64;

/// Helpers that have reported. The kernel takes a while to free their namespaces.
static LEAVING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Stream {
    pipe: Option<PipeReader>,
    kept: Capture,
}

impl Stream {
    fn new() -> io::Result<(Self, io::PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok((Self { pipe: Some(reader), kept: Capture::default() }, writer))
    }

    /// Whether there was anything to read.
    fn read(&mut self, chunk: &mut [u8]) -> bool {
        match self.pipe.as_mut().map(|pipe| pipe.read(chunk)) {
            Some(Ok(0)) => self.pipe = None,
            Some(Ok(length)) => {
                self.kept.push(&chunk[..length]);
                return true;
            }
            _ => {}
        }
        false
    }
}

pub(crate) fn run(order: &Order, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, SandboxError> {
    let started = Instant::now();
    let is_cancelled = || cancel.load(Ordering::Relaxed);
    if is_cancelled() {
        return Ok(Ran::new(Ending::Cancelled, &Capture::default(), &Capture::default(), started));
    }
    let (mut helper, socket, mut streams) = start(order, job.split_stderr)?;
    let mut chunk = vec![0; CHUNK];
    let mut stopped: Option<(Ending, Instant)> = None;

    let report: io::Result<Report> = wire::send(&socket, order).and_then(|()| {
        while !wait(&socket, &streams)? {
            for stream in &mut streams {
                stream.read(&mut chunk);
            }
            match stopped {
                None if is_cancelled() || started.elapsed() >= job.timeout => {
                    let ending = if is_cancelled() { Ending::Cancelled } else { Ending::Timeout };
                    stopped = Some((ending, Instant::now()));
                    let _ = socket.shutdown(Shutdown::Write);
                }
                Some((_, since)) if since.elapsed() > GRACE => {
                    return Err(io::ErrorKind::TimedOut.into());
                }
                _ => {}
            }
        }
        wire::receive(&socket)
    });
    if report.is_err() {
        let _ = helper.kill();
    }
    for stream in &mut streams {
        (0..LAST_CHUNKS).all(|_| stream.read(&mut chunk));
    }
    let mut leaving = LEAVING.lock().unwrap_or_else(PoisonError::into_inner);
    leaving.push(helper);
    leaving.retain_mut(|helper| matches!(helper.try_wait(), Ok(None)));
    drop(leaving);

    let ending = match (stopped, report) {
        (Some((ending, _)), _) | (None, Ok(Ok(ending))) => ending,
        (None, Ok(Err(cause))) => return Err(SandboxError::Start(cause)),
        // Ctrl-C reaches a helper that has not yet left our process group.
        (None, Err(_)) if is_cancelled() => Ending::Cancelled,
        (None, Err(error)) => {
            return Err(SandboxError::Start(format!("the sandbox's helper ended early: {error}")));
        }
    };
    Ok(Ran::new(ending, &streams[0].kept, &streams[1].kept, started))
}

fn start(order: &Order, split_stderr: bool) -> io::Result<(Child, UnixStream, [Stream; 2])> {
    // This name still works after an upgrade has replaced our file.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let (ours, theirs) = UnixStream::pair()?;
    let (output, output_end) = Stream::new()?;
    let (errors, errors_end) =
        if split_stderr { Stream::new()? } else { (Stream::default(), output_end.try_clone()?) };
    let mut command = Command::new(program);
    command.arg0("sandbox").arg(FLAG);
    command.stdin(OwnedFd::from(theirs)).stdout(output_end).stderr(errors_end);
    if !order.inherits {
        command.env_clear();
    }
    Ok((command.spawn().step("starting the sandbox's helper")?, ours, [output, errors]))
}

/// Waits a tick at most for output or the report, and says whether the report has come.
fn wait(socket: &UnixStream, streams: &[Stream]) -> io::Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut watched = vec![PollFd::new(socket, PollFlags::IN)];
    watched.extend(pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
    let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos() as _ };
    match poll(&mut watched, Some(&tick)) {
        Ok(_) | Err(rustix::io::Errno::INTR) => Ok(!watched[0].revents().is_empty()),
        Err(error) => Err(error.into()),
    }
}
