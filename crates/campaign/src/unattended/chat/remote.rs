//! The remote control. Closing a verified task is its only way to change a task.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use baba_board::evidence::rationale::{self, Sensitivity};
use baba_board::evidence::{Circumstances, Closer};
use baba_board::{Board, Status, Task};
use baba_harness::board::Desk;

use super::telegram::{Failure, Message, Telegram};
use crate::Error;
use crate::unattended::account::OWNER;
use crate::unattended::{Config, Loops, Order, handoff, pick};

const HELP: &str = "/status\n/start loop, or /start ID for one task\n/pause\n/resume\n\
/checkpoint writes the handoff\n/close ID shows a verified task's packet, and asks you to confirm";
const POLL_SECONDS: u64 = 25;
const CODE_LIFE: Duration = Duration::from_secs(300);

pub(super) struct Remote {
    telegram: Telegram,
    loops: Loops,
    config: Config,
    /// `None` until what was sent before we listened is out of the way.
    offset: Option<i64>,
    offer: Option<Offer>,
}

/// A packet that someone has been shown.
struct Offer {
    /// The chat, and who in it.
    to: (i64, Option<i64>),
    code: String,
    task: String,
    packet: String,
    made: Instant,
}

impl Remote {
    pub fn new(telegram: Telegram, loops: Loops, config: Config) -> Self {
        Self { telegram, loops, config, offset: None, offer: None }
    }

    /// Yesterday's `/start` is no order for today.
    pub fn skip_old(&mut self) -> Result<(), Failure> {
        let last = self.telegram.updates(-1, 0)?;
        self.offset = Some(last.last().map_or(0, |update| update.update_id.saturating_add(1)));
        Ok(())
    }

    /// Until the process ends.
    pub fn serve(mut self, complain: &Sender<String>) {
        loop {
            let started = Instant::now();
            let pause = match self.poll() {
                Ok(()) => Duration::from_millis(100).saturating_sub(started.elapsed()),
                Err(failure) => {
                    let _ = complain.send(failure.to_string());
                    failure.retry_after.unwrap_or(Duration::from_secs(10))
                }
            };
            std::thread::sleep(pause);
        }
    }

    fn poll(&mut self) -> Result<(), Failure> {
        let Some(offset) = self.offset else { return self.skip_old() };
        for update in self.telegram.updates(offset, POLL_SECONDS)? {
            self.offset = Some(update.update_id.saturating_add(1));
            let is_order =
                |it: &Message| self.telegram.allows(it.chat.id) && it.forward_origin.is_none();
            let Some(message) = update.message.filter(is_order) else { continue };
            if let Some(text) =
                message.text.as_deref().and_then(|text| text.trim().strip_prefix('/'))
                && self.is_for_us(text)?
            {
                let answer =
                    self.answer(text, &message).unwrap_or_else(|error| error.with_remedy());
                self.telegram.send(message.chat.id, &baba_gates::mask_prose(&answer))?;
            }
        }
        Ok(())
    }

    /// In a group, a command may name its bot, and an administrator hears those for others too.
    fn is_for_us(&self, text: &str) -> Result<bool, Failure> {
        let named = text.split_whitespace().next().and_then(|command| command.split_once('@'));
        named.map_or(Ok(true), |(_, bot)| self.telegram.is_named(bot))
    }

    fn answer(&mut self, text: &str, message: &Message) -> Result<String, Error> {
        let (command, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let command = command.split('@').next().unwrap_or_default().to_lowercase();
        let desk = Desk::open(&self.loops.root, Some(self.loops.home.clone()));
        let order = |order, answer: &str| self.loops.send(&order).map(|()| answer.to_owned());
        match (command.as_str(), argument.trim()) {
            ("status", _) => Ok(self
                .loops
                .summary(None)?
                .map_or("No loop has run yet.".into(), |it| it.headline())),
            ("pause", _) => order(Order::Pause, "It pauses once this slice is over."),
            ("resume", _) => order(Order::Resume, "It goes on."),
            ("start", "loop") => order(Order::Start { task: None }, "It works through the board."),
            // Telegram itself sends a bare `/start` when a chat is opened.
            ("start", given) if !given.is_empty() => {
                let Task { id, status, .. } = desk.board().find_live(given)?;
                if status != Status::Planned {
                    return Ok(format!(
                        "{id} is {status}, and only a planned task can be started."
                    ));
                }
                order(
                    Order::Start { task: Some(id.clone()) },
                    &format!("{id} is next, once it is ready."),
                )
            }
            ("checkpoint", _) => match self.loops.latest()? {
                Some(account) => {
                    handoff::write(&desk, &account, None).map(|()| "The handoff is written.".into())
                }
                None => Ok("No loop has run yet.".into()),
            },
            ("close", given) if !given.is_empty() => self.offer(&desk, given, message),
            ("confirm", code) => self.confirm(&desk, code, message),
            _ => Ok(HELP.into()),
        }
    }

    /// A loop's candidate is judged on its branch, and any other on the checkout.
    fn grounds(
        &self,
        desk: &Desk,
        task: &Task,
    ) -> Result<(Circumstances, Option<Sensitivity>), Error> {
        let board = desk.board();
        let record = board.verifications()?.get(&task.candidate);
        let account =
            task.owner.strip_prefix(OWNER).and_then(|id| self.loops.find(Some(id)).ok()?);
        let Some((record, account)) = record.zip(account) else {
            return Ok((desk.circumstances()?, rationale::found(task, desk.root())));
        };
        let slice = account.slices.iter().rfind(|slice| slice.begun.task == task.id);
        let cause = slice.and_then(|slice| slice.verdict.sensitive.clone());
        let default_gate = Some(pick::gate(desk, &self.config, task)?.command);
        let now = Circumstances { default_gate, tree_hash: record.tree_hash.clone() };
        Ok((now, cause.map(|cause| Sensitivity { kind: "other", cause })))
    }

    /// The packet's text, and whether it advises to close.
    fn packet(&self, desk: &Desk, task: &Task) -> Result<(String, bool), Error> {
        let (now, sensitivity) = self.grounds(desk, task)?;
        let packet = desk.board().packet(task, &now, sensitivity.as_ref())?;
        Ok((packet.to_string(), packet.blocker.is_none()))
    }

    fn offer(&mut self, desk: &Desk, given: &str, message: &Message) -> Result<String, Error> {
        let task = desk.board().find_live(given)?;
        if !task.is_waiting() {
            return Ok(format!("{} is {}, and does not wait to be closed.", task.id, task.status));
        }
        let (packet, is_ripe) = self.packet(desk, &task)?;
        if !is_ripe {
            return Ok(packet);
        }
        let number = getrandom::u32().map_err(|error| Error::new(error, "try again"))?;
        let code = format!("{:06}", number % 1_000_000);
        let answer = format!("{packet}To close it, send /confirm {code} within five minutes.");
        self.offer =
            Some(Offer { to: sender(message), code, task: task.id, packet, made: Instant::now() });
        Ok(answer)
    }

    fn confirm(&mut self, desk: &Desk, code: &str, message: &Message) -> Result<String, Error> {
        let offer = self.offer.take_if(|offer| offer.to == sender(message));
        let Some(offer) = offer.filter(|it| it.code == code && it.made.elapsed() < CODE_LIFE)
        else {
            return Ok("That confirms nothing. Send /close ID for a new code.".into());
        };
        let task = desk.board().find_live(&offer.task)?;
        if !task.is_waiting() || self.packet(desk, &task)?.0 != offer.packet {
            return Ok(format!("{0} has changed since. Send /close {0} again.", task.id));
        }
        let who = message.from.as_ref().unwrap_or(&message.chat);
        let closer = Closer::Person(format!(
            "{} on Telegram",
            who.username.clone().unwrap_or(who.id.to_string())
        ));
        let (now, sensitivity) = self.grounds(desk, &task)?;
        Board::edit(desk.root(), |draft| {
            draft.complete(&task.id, &now, sensitivity.as_ref(), &closer)
        })?;
        Ok(format!("{} is closed.", task.id))
    }
}

fn sender(message: &Message) -> (i64, Option<i64>) {
    (message.chat.id, message.from.as_ref().map(|person| person.id))
}
