//! A program on a pseudo-terminal, and the screen that a person would see.
#![cfg(unix)]

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::project::wait_until;

pub struct Terminal {
    controller: File,
    child: Child,
    parser: Arc<Mutex<vt100::Parser>>,
    reader: JoinHandle<()>,
}

impl Terminal {
    pub fn open(mut command: Command, rows: u16, columns: u16) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let controller = File::from(openpt(flags).unwrap());
        grantpt(&controller).and_then(|()| unlockpt(&controller)).unwrap();
        tcsetwinsize(&controller, size(rows, columns)).unwrap();
        let device = ptsname(&controller, Vec::new()).unwrap().into_string().unwrap();
        let open = || File::options().read(true).write(true).open(&device).unwrap();
        command.stdin(open()).stdout(open()).stderr(open());
        // Else it would find the terminal in which the tests were started.
        #[allow(unsafe_code)]
        // SAFETY: `setsid` is one system call, and may be made between fork and exec.
        unsafe {
            command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?))
        };
        let parser = Arc::new(Mutex::new(vt100::Parser::new(count(rows), count(columns), 0)));
        let (mut output, fed) = (controller.try_clone().unwrap(), Arc::clone(&parser));
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            // It ends with an error once the other side has closed.
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                fed.lock().unwrap().process(&buffer[..length]);
            }
        });
        Self { controller, child: command.spawn().unwrap(), parser, reader }
    }

    pub fn press(&mut self, keys: &str) {
        self.controller.write_all(keys.as_bytes()).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.parser.lock().unwrap().screen().clone()
    }

    /// The screen's text, once it holds `text`.
    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        let mut seen = String::new();
        let is_there = wait_until(|| {
            seen = self.screen().contents();
            seen.contains(text)
        });
        assert!(is_there, "no {text:?} in:\n{seen}");
        seen
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        self.parser.lock().unwrap().screen_mut().set_size(count(rows), count(columns));
        tcsetwinsize(&self.controller, size(rows, columns)).unwrap();
        kill_process(Pid::from_child(&self.child), Signal::WINCH).unwrap();
    }

    /// The exit code and the last screen. The terminal must be as a shell expects it.
    #[track_caller]
    pub fn finish(mut self) -> (i32, String) {
        let code = self.child.wait().unwrap().code().unwrap();
        self.reader.join().unwrap();
        let screen = self.parser.lock().unwrap().screen().clone();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        let modes = tcgetattr(&self.controller).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON));
        (code, screen.contents())
    }
}

fn size(rows: u16, columns: u16) -> Winsize {
    Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}

fn count(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}
