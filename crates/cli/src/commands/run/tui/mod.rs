//! The run on a full screen. The work goes on in a thread, and this one draws and reads keys.

mod draw;
mod screen;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;

use baba_agent::{Answer, Event, Person, Question};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;

use self::screen::{Screen, Wish};
use super::rows;
use crate::ui::Ui;

/// What the main thread has, which the limits on nesting assume.
const STACK_BYTES: usize = 8 << 20;
const FRAME: Duration = Duration::from_millis(40);

enum Update {
    Event(Box<Event>),
    Question(Question, Sender<Answer>),
}

struct Remote {
    updates: SyncSender<Update>,
    typed: Receiver<String>,
}

impl Person for Remote {
    fn see(&self, event: &Event) {
        let _ = self.updates.send(Update::Event(Box::new(event.clone())));
    }

    fn ask(&self, question: &Question) -> Option<Answer> {
        let (sender, answer) = mpsc::channel();
        self.updates.send(Update::Question(question.clone(), sender)).ok()?;
        Some(answer.recv().unwrap_or(Answer::No))
    }

    fn messages(&self) -> Vec<String> {
        self.typed.try_iter().collect()
    }
}

/// Gives the terminal back, however its scope is left.
struct Taken(DefaultTerminal);

impl Drop for Taken {
    fn drop(&mut self) {
        let _ = (
            execute!(io::stdout(), DisableBracketedPaste),
            self.0.show_cursor(),
            ratatui::try_restore(),
        );
    }
}

pub fn show<T: Send>(
    work: impl FnOnce(&dyn Person) -> T + Send,
    cancel: &AtomicBool,
    ui: &Ui,
) -> io::Result<T> {
    let ((updates, received), (typing, typed)) = (mpsc::sync_channel(1024), mpsc::channel());
    let mut screen = Screen::default();
    let done = std::thread::scope(|scope| {
        let terminal = Taken(ratatui::try_init()?);
        execute!(io::stdout(), EnableBracketedPaste)?;
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let worker = thread.spawn_scoped(scope, move || work(&Remote { updates, typed }))?;
        // With the terminal gone, the run still has its work to save.
        if attend(terminal, &mut screen, received, &typing, cancel).is_err() {
            cancel.store(true, Ordering::Relaxed);
        }
        screen.dismiss_question();
        worker.join().map_err(|_| io::Error::other("the run broke off; --resume goes on with it"))
    })?;
    // The screen is gone, so what is worth keeping is said again.
    ui.print(&rows::painted(&screen.parting()))?;
    Ok(done)
}

fn attend(
    mut terminal: Taken,
    screen: &mut Screen,
    updates: Receiver<Update>,
    typing: &Sender<String>,
    cancel: &AtomicBool,
) -> io::Result<()> {
    loop {
        loop {
            match updates.try_recv() {
                Ok(Update::Event(event)) => screen.see(*event),
                Ok(Update::Question(question, answer)) => screen.ask(&question, answer),
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => return Ok(()),
            }
        }
        if cancel.load(Ordering::Relaxed) {
            screen.stop();
        }
        terminal.0.draw(|frame| draw::draw(frame, screen))?;
        let mut wait = FRAME;
        while event::poll(std::mem::take(&mut wait))? {
            match screen.input(event::read()?) {
                Some(Wish::Send(message)) => drop(typing.send(message)),
                Some(Wish::Stop) if cancel.swap(true, Ordering::Relaxed) => {
                    drop(terminal);
                    std::process::exit(130);
                }
                Some(Wish::Stop) | None => {}
            }
        }
    }
}
