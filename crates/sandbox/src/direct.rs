//! Runs an unconfined command where there is no helper. Only the shell itself can be ended.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::capture::Capture;
use crate::launch::{Order, TICK, shell};
use crate::{Ending, Job, Ran, SandboxError};

/// A process that the command left behind may hold the pipes open for ever.
const DRAIN: Duration = Duration::from_millis(200);

pub(crate) fn run(order: &Order, job: &Job<'_>, cancel: &AtomicBool) -> Result<Ran, SandboxError> {
    let started = Instant::now();
    let ((output, output_end), (errors, errors_end)) = (io::pipe()?, io::pipe()?);
    let (shell, flag) = shell();
    let mut command = Command::new(shell);
    if !order.inherits {
        // Windows programs do not start without it.
        command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    }
    command.args([flag, &order.command]).current_dir(&order.dir).envs(order.variables.clone());
    command.stderr(if job.split_stderr { errors_end } else { output_end.try_clone()? });
    command.stdin(if job.stdin.is_some() { Stdio::piped() } else { Stdio::null() });
    let mut child = command.stdout(output_end).spawn()?;
    drop(command);
    if let Some((mut pipe, bytes)) = child.stdin.take().zip(order.stdin.clone()) {
        thread::spawn(move || pipe.write_all(&bytes));
    }
    let (open, closed) = mpsc::channel();
    let errors = if job.split_stderr { collect(errors, open.clone()) } else { Arc::default() };
    let output = collect(output, open);

    let ending = loop {
        if let Some(status) = child.try_wait()? {
            break Ending::Exit(status.code().unwrap_or(-1));
        }
        let is_cancelled = cancel.load(Ordering::Relaxed);
        if is_cancelled || started.elapsed() >= job.timeout {
            let _ = child.kill();
            child.wait()?;
            break if is_cancelled { Ending::Cancelled } else { Ending::Timeout };
        }
        thread::sleep(TICK);
    };
    let _ = closed.recv_timeout(DRAIN);
    let [output, errors] =
        [&output, &errors].map(|kept| kept.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(Ran::new(ending, &output, &errors, started))
}

fn collect(mut pipe: PipeReader, open: mpsc::Sender<()>) -> Arc<Mutex<Capture>> {
    let kept = Arc::<Mutex<Capture>>::default();
    let shared = Arc::clone(&kept);
    thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            shared.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk[..length]);
        }
        drop(open);
    });
    kept
}

#[cfg(unix)]
#[test]
fn a_script_runs_without_the_helper() {
    let job = Job::new("cat; echo oh >&2; exit 3", Duration::from_secs(60));
    let job = Job { stdin: Some(b"in"), split_stderr: true, ..job };
    let ran = crate::run_on_host(&job, "/".into(), &AtomicBool::new(false)).unwrap();
    assert_eq!((ran.ending, &*ran.output, &*ran.stderr), (Ending::Exit(3), "in", "oh\n"));
}
